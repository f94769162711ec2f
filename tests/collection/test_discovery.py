import re
from pathlib import Path

import pytest
from source_files import write_source

from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.collection.discovery import collect_items
from poolproof.errors import InvalidInput

MODULE = "holds = claim(less(0, 1))"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def collect_ids(*targets):
    return [item.id for item in collect_items(targets).items]


@pytest.mark.parametrize(
    ("source", "expected_prefix"),
    [
        ("c = claim(less(x, 0.5), over={x: real})", "invalid.py:2: c: "),
        ("c = claim(less(0, 1))\nimport nonexistent", "invalid.py:3: "),
        ("c = claim(less(0, 1)", "invalid.py:2: "),
        ("c = claim(0 < x < 1, over={x: real})", "invalid.py:2: "),
        ("c = claim(less(1, 0))\nc = claim(less(0, 1))", "invalid.py:2: line2: "),
    ],
    ids=["float", "import error", "syntax error", "SymPy relational", "rebound name"],
)
def test_invalid_module_reports_line(source, expected_prefix):
    write_source("invalid.py", source)
    with pytest.raises(InvalidInput, match=f"^{re.escape(expected_prefix)}"):
        collect_items(["invalid.py"])


def test_duplicate_id_is_rejected():
    write_source("first/bounds.py", MODULE)
    write_source("second/bounds.py", MODULE)
    with pytest.raises(InvalidInput, match="bounds::holds"):
        collect_items(["."])


def test_directory_search_skips_unrelated_files():
    write_source("bounds.py", MODULE)
    write_source(".hidden/other.py", MODULE)
    write_source("script.py", "open('executed', 'w')")
    collection = collect_items(["."])
    assert ([item.id for item in collection.items], collection.skipped_file_count) == (["bounds::holds"], 1)
    assert not Path("executed").exists()


def test_overlapping_targets_collect_each_item_once():
    write_source("bounds.py", MODULE)
    assert collect_ids("bounds.py::holds", ".", "bounds.py") == ["bounds::holds"]


def test_claims_in_containers_are_named_by_subscript():
    write_source("nested.py", "group = {'low': [claim(less(0, 1))]}")
    assert collect_ids("nested.py") == ["nested::group[low][0]"]


def test_sibling_imports_are_isolated_by_directory():
    for directory, value in (("first", 1), ("second", 2)):
        write_source(f"{directory}/sibling.py", f"VALUE = {value}")
        write_source(f"{directory}/{directory}.py", "from sibling import VALUE\nc = claim(less(0, VALUE))")
    assert [item.claim.relation.sides[1] for item in collect_items(["."]).items] == [1, 2]


@pytest.mark.parametrize(
    ("reason_code", "is_failure"),
    [(ReasonCode.UNSUPPORTED, False), (ReasonCode.INTERNAL_ERROR, True), (ReasonCode.WORKER_CRASH, True)],
)
def test_undecided_step_fails_only_on_error(reason_code, is_failure):
    write_source("notes.md", "For $x > 0$, we have $x + x = 2x$.")
    [step] = collect_items(["notes.md"]).items
    assert step.is_step
    assert step.fails(Result(Verdict.UNDECIDED, "", reason_code=reason_code)) is is_failure
