"""Citations, sentences and docstrings of the bundled theorems, and the page that lists them."""

import re
from pathlib import Path

import pytest

from poolproof import InvalidInput, check, claim, counterexample, less
from poolproof.collection.discovery import collect_items
from poolproof_bayes.citations import cite_paragraph

PAGE = (Path(__file__).parents[2] / "docs" / "traceability.md").read_text("utf-8")
CORE_MODULES = {"evidence", "divergence", "mixture", "shrinkage"}


@pytest.fixture(scope="module")
def items():
    return {item.id: item for item in collect_items([]).items}


@pytest.mark.slow
def test_bundled_claims_have_sentence_and_premises(items):
    assert [key for key, item in items.items() if not item.claim.says] == []
    assert [key for key, item in items.items() if "Assumed, not checked" not in item.module_docstring] == []
    assert all(item.claim.citation for item in items.values() if item.module_name == "published")


@pytest.mark.slow
def test_paragraph_table_matches_core_citations(items):
    rows = re.findall(r"^\| ¶(\d) \|.*\| (`.*`) \|$", PAGE, re.MULTILINE)
    expected = {
        (cite_paragraph(number), name) for number, names in rows for name in re.findall(r"\w+", names)
    }
    core_items = [item for item in items.values() if item.module_name in CORE_MODULES]
    assert {(item.claim.citation, item.module_name) for item in core_items} == expected
    assert "".join(number for number, _ in rows) == "123456789"


@pytest.mark.slow
def test_headline_table_matches_theorems(items):
    rows = re.findall(r"`(\w+::\w+)` \| ¶(\d) \| (\w+) \|", PAGE)
    assert {items[key].module_name for key, _, _ in rows} == CORE_MODULES
    for key, number, verdict in rows:
        assert items[key].claim.citation == cite_paragraph(number)
        assert check(items[key].claim).verdict == verdict


def test_counterexample_inherits_or_overrides_citation():
    statement = claim(less(1, 0), citation="Lemma 7")
    assert counterexample(statement).citation == "Lemma 7"
    assert counterexample(statement, citation="Erratum").citation == "Erratum"


def test_citation_must_be_string():
    with pytest.raises(InvalidInput):
        claim(less(0, 1), citation=7)
