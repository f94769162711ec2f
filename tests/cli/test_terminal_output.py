import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from flint import fmpq
from source_files import write_source

from poolproof.claims.results import ProofStep, ReasonCode, Result, StepKind, Verdict
from poolproof.engine.statistics import RunStatistics
from poolproof.reporting.next_steps import get_next_step
from poolproof.reporting.terminal import MAX_LISTED_STEPS

SENTENCE = "Exponentials stay [bold]above[/bold] zero" + ", however small the argument is" * 6


@pytest.fixture(autouse=True)
def lemmas_module(working_directory):
    write_source(
        "lemmas.py",
        f"""
        bound = claim(less(0, exp(x)), over={{x: real}}, says="{SENTENCE}", citation="Lemma 7\\x1b[2J")
        converse = counterexample(claim(less(x, x**2), over={{x: positive}}), at={{x: 1}})
        """,
    )


def test_default_output_has_one_line_per_module(run_cli):
    lines = run_cli("audit", "lemmas.py", "bounds.py::holds").stdout.splitlines()
    assert sorted(lines[:-1]) == ["", "bounds  1 proved", "lemmas  1 proved, 1 counterexample"]
    assert lines[-1].endswith("2 proved, 1 counterexample.")


def test_verbose_row_has_full_sanitized_sentence_and_citation(run_cli):
    output = run_cli("audit", "lemmas.py", "-v").stdout
    assert f"lemmas::bound: {SENTENCE} [Lemma 7" in output
    assert "counterexample (proved)  lemmas::converse" in output
    assert "\x1b" not in output
    assert "explored:" not in output


def test_double_verbose_output_has_evidence(run_cli):
    output = run_cli("audit", "lemmas.py::bound", "-vv").stdout
    [record] = json.loads(run_cli("audit", "lemmas.py::bound", "--json").stdout)["claims"]
    for text in (record["statement"], record["reason"], record["explored"]):
        assert text in output


def test_proof_steps_are_listed_in_order(run_cli, monkeypatch):
    steps = (
        ProofStep(StepKind.CONDITION, "Defined", "0 < x", "0 < x"),
        ProofStep(StepKind.CONCLUSION, "By z3", "0 < 2*x", "0 < 2 x"),
    )
    result = Result(Verdict.PROVED, "By z3.", proof_steps=steps, reason_code=ReasonCode.PROOF)
    monkeypatch.setattr("poolproof.cli.audit.run_with_progress", lambda *args, **kwargs: [result])
    output = run_cli("audit", "lemmas.py::bound", "-vv").stdout
    assert "proof: 1. Defined: 0 < x 2. By z3: 0 < 2*x" in " ".join(output.split())
    [record] = json.loads(run_cli("audit", "lemmas.py::bound", "--json").stdout)["claims"]
    assert [step["kind"] for step in record["proof"]] == ["condition", "conclusion"]


def test_json_and_junit_distinguish_counterexample(run_cli):
    records = json.loads(run_cli("audit", "lemmas.py", "--json", "--junit", "out.xml").stdout)["claims"]
    assert [(record["kind"], record["verdict"], record["says"]) for record in records] == [
        ("claim", "proved", SENTENCE),
        ("counterexample", "proved", None),
    ]
    properties = ElementTree.parse("out.xml").findall(".//property[@name='kind']")
    assert [element.get("value") for element in properties] == ["claim", "counterexample"]


def test_invalid_counterexample_is_counted_as_refuted(run_cli):
    write_source("invalid.py", "point = counterexample(claim(less(x, x**2), over={x: positive}), at={x: 2})")
    result = run_cli("audit", "invalid.py")
    assert result.exit_code == 1
    assert result.stdout.endswith(": 1 refuted.\n")


@pytest.mark.parametrize("options", [(), ("-v",), ("--json",), ("--format", "github")])
def test_undecided_claim_suggests_next_step(run_cli, options):
    write_source("empty.py", "vacuous = claim(less(0, x), over={x: positive}, given=[less(x, 0)])")
    expected = get_next_step(ReasonCode.EMPTY_DOMAIN, is_step=False)
    assert expected in run_cli("audit", "empty.py", *options).stdout


def test_unchecked_steps_are_limited_unless_verbose(run_cli):
    step_count = MAX_LISTED_STEPS + 2
    Path("notes.md").write_text("We have $A \\cup B = B$.\n\n" * step_count)
    output = run_cli("audit", "notes.md").stdout
    assert output.count(r"A \cup B") == MAX_LISTED_STEPS
    assert "Not shown: 2 " in output
    assert run_cli("audit", "notes.md", "-v").stdout.count(r"A \cup B") == step_count


def test_undecided_examples_and_narrowed_range_are_shown(run_cli, monkeypatch):
    statistics = RunStatistics(
        caps={},
        decided_magnitudes={"x": (fmpq(1), fmpq(5))},
        undecided_magnitudes={"x": (fmpq(900), fmpq(1000))},
    )
    statistics.undecided_reasons[None, "overflow"] = 3
    result = statistics.build_result(Verdict.TESTED, ReasonCode.EXAMPLES_HOLD, "")
    monkeypatch.setattr("poolproof.cli.audit.run_with_progress", lambda *args, **kwargs: [result])
    assert "1 tested; 3 undecided examples; 1 narrowed range" in run_cli("audit", "bounds.py::holds").stdout
    assert "|x| above 5" in run_cli("audit", "bounds.py::holds", "-v").stdout
