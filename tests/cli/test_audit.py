import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest
from source_files import write_source

from poolproof.claims.results import ReasonCode
from poolproof.engine.internal_errors import RAISE_VARIABLE
from poolproof.engine.runner import ClaimRunner


def parse_records(result):
    return {record["id"]: record for record in json.loads(result.stdout)["claims"]}


def test_failure_shows_location_witness_and_values(run_cli):
    result = run_cli("audit", "bounds.py::fails")
    assert result.exit_code == 1
    assert "bounds.py:3: refuted" in result.stdout
    assert "at:       t = 1\n  left:     1\n  right:    1" in result.stdout
    assert "\x1b" not in result.stdout


def test_replay_command_reproduces_failure(run_cli):
    output = run_cli("audit", "bounds.py::fails").stdout
    _, *arguments = shlex.split(output.partition("replay:")[2].splitlines()[0])
    [record] = parse_records(run_cli(*arguments, "--json")).values()
    assert (record["verdict"], record["witness"], record["examples"]) == ("refuted", {"t": "1"}, 1)


def test_json_has_documented_keys(run_cli):
    result = run_cli("audit", "bounds.py", "--json")
    assert json.loads(result.stdout)["schema"] == 1
    records = parse_records(result)
    record = records["bounds::holds"]
    assert record.keys() >= {"id", "file", "line", "verdict", "examples", "witness", "reason", "seconds"}
    assert (record["file"], record["line"], record["witness"]) == ("bounds.py", 2, None)
    assert record["reason_code"] == "proof"
    assert records["bounds::fails"]["reason_code"] == "relation_fails"


def test_module_output_does_not_corrupt_json(run_cli):
    write_source("verbose.py", "print('importing')\nholds = claim(less(0, 1))")
    assert list(parse_records(run_cli("audit", "verbose.py", "--json"))) == ["verbose::holds"]


@pytest.mark.parametrize(
    ("arguments", "expected_status"),
    [
        ("bounds.py -k holds", 0),
        ("bounds.py::holds", 0),
        ("bounds.py::fails --at t=3/2", 0),
        ("bounds.py -k nothing", 1),
        ("bounds.py -k nothing --min-checked 0", 0),
        ("bounds.py -k holds --min-checked 2", 1),
    ],
)
def test_exit_status_reflects_selection(run_cli, arguments, expected_status):
    assert run_cli("audit", *arguments.split()).exit_code == expected_status


def test_undecided_claim_fails_run(run_cli):
    write_source("empty.py", "vacuous = claim(less(0, x), over={x: positive}, given=[less(x, 0)])")
    result = run_cli("audit", "bounds.py::holds", "empty.py", "--json")
    assert result.exit_code == 1
    assert parse_records(result)["empty::vacuous"]["reason_code"] == ReasonCode.EMPTY_DOMAIN


@pytest.mark.parametrize(
    ("arguments", "invalid_value"),
    [
        ("missing.py", "missing.py"),
        ("bounds.py::other", "other"),
        ("bounds.py --digits 0", "digits"),
        ("bounds.py --examples 99999999", "99999999"),
        ("bounds.py --at t=oo", "t = oo"),
        ("bounds.py --at t=-1", "t = -1"),
        ("bounds.py --at unknown=1", "unknown"),
        ("bounds.py --at t=1,t=2", "t=2"),
        ("bounds.py --at t=9**9**9", "9**9**9"),
        ("bounds.py --at t=open('executed','w')", "open("),
        ("bounds.py --junit bounds.py", "bounds.py"),
        ("bounds.py --html absent/report.html", "absent"),
        ("bounds.py --html same.out --junit same.out", "same.out"),
        ("bounds.py --json --format github", "--format"),
    ],
)
def test_invalid_argument_exits_2_and_is_named(run_cli, arguments, invalid_value):
    result = run_cli("audit", *arguments.split())
    assert result.exit_code == 2
    assert invalid_value in result.stderr
    assert not Path("executed").exists()


def test_junit_escapes_user_text(run_cli):
    run_cli("audit", "bounds.py", "--junit", "out.xml")
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "0")
    assert "<b>enlarges</b>" in suite.find("testcase/failure").text


def test_github_annotation_is_single_escaped_line(run_cli):
    annotation, _totals = run_cli("audit", "bounds.py", "--format", "github").stdout.splitlines()
    assert annotation.startswith("::error file=bounds.py,line=3,")
    assert "100%25" in annotation


def test_options_override_project_config(run_cli):
    write_source("pyproject.toml", '[tool.poolproof]\nexamples = 7\npaths = ["bounds.py"]')
    assert parse_records(run_cli("audit", "--json"))["bounds::holds"]["examples"] == 7
    assert parse_records(run_cli("audit", "--json", "--examples", "9"))["bounds::holds"]["examples"] == 9


def test_unknown_config_key_suggests_closest_key(run_cli):
    write_source("pyproject.toml", "[tool.poolproof]\nexample = 7")
    result = run_cli("audit", "bounds.py")
    assert result.exit_code == 2
    assert "'examples'" in result.stderr


@pytest.mark.parametrize("target", ["bounds.py::holds", "notes.md"])
def test_internal_error_fails_run_in_every_format(run_cli, monkeypatch, target):
    write_source("notes.md", "For $x > 0$, we have $(x + 1)^2 = x^2 + 2x + 1$.")
    arguments = ["audit", target, "--min-checked", "0"]
    assert run_cli(*arguments).exit_code == 0

    def raise_error(*args, **kwargs):
        raise KeyError("injected")

    monkeypatch.delenv(RAISE_VARIABLE)
    monkeypatch.setattr(ClaimRunner, "compare_at", raise_error)
    text, as_json, github = (
        run_cli(*arguments, *options)
        for options in (["--junit", "out.xml", "--html", "out.html"], ["--json"], ["--format", "github"])
    )
    assert [result.exit_code for result in (text, as_json, github)] == [1, 1, 1]
    assert "injected" in text.stdout
    assert [record["reason_code"] for record in parse_records(as_json).values()] == [
        ReasonCode.INTERNAL_ERROR
    ]
    assert github.stdout.startswith("::error file=")
    suite = ElementTree.parse("out.xml").find("testsuite")
    assert (suite.get("errors"), suite.get("skipped")) == ("1", "0")
    assert "<title>poolproof audit: failed</title>" in Path("out.html").read_text(encoding="utf-8")


def test_declarations_are_counted_and_listed(run_cli):
    Path("notes.md").write_text("Let $f(x) = x^2$ and $t = 1$.\n\nFor $x > 0$, $f(2 x) = 4 f(x)$.\n")
    assert "Not claims: 1 condition, 1 definition, 1 setting." in run_cli("audit", "notes.md").stdout
    assert "notes.md:1: definition: f(x) = x^2" in run_cli("audit", "notes.md", "-v").stdout
    records = json.loads(run_cli("audit", "notes.md", "--json").stdout)["declarations"]
    assert [(record["line"], record["kind"]) for record in records] == [
        (1, "definition"),
        (1, "setting"),
        (3, "condition"),
    ]
