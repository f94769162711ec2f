import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from source_files import write_source

from poolproof.engine.internal_errors import RAISE_VARIABLE

FORMAT_OPTIONS = [[], ["--json"], ["--format", "github"]]
requires_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="requires /dev/full")


def run_audit(*arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **variables):
    command = [sys.executable, "-m", "poolproof", "audit", "--jobs", "1", *arguments]
    return subprocess.run(command, stdout=stdout, stderr=stderr, env=os.environ | variables)


@pytest.mark.slow
@pytest.mark.parametrize("format_options", FORMAT_OPTIONS)
@pytest.mark.parametrize(("name", "expected_status"), [("holds", 0), ("fails", 1)])
def test_closed_pipe_preserves_report_and_status(format_options, name, expected_status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        process = run_audit(
            f"bounds.py::{name}", "--junit", "out.xml", *format_options, stdout=pipe, stderr=pipe
        )
    assert process.returncode == expected_status
    assert f"bounds::{name}" in Path("out.xml").read_text(encoding="utf-8")


@pytest.mark.slow
@requires_full_device
@pytest.mark.parametrize("format_options", FORMAT_OPTIONS)
def test_full_stdout_exits_2_and_writes_report(format_options):
    with open("/dev/full", "wb") as device:
        process = run_audit("bounds.py::holds", "--junit", "out.xml", *format_options, stdout=device)
    assert process.returncode == 2
    assert len(process.stderr.splitlines()) == 1
    assert Path("out.xml").exists()


@requires_full_device
def test_unwritable_report_does_not_prevent_other_report(run_cli):
    assert run_cli("audit", "bounds.py::holds", "--junit", "/dev/full", "--html", "out.html").exit_code == 2
    assert Path("out.html").exists()


@pytest.mark.parametrize("options", [[], ["--junit"], ["--html"]])
@pytest.mark.parametrize("suffix", [".py", ".md", ".xml", "/out.xml"])
def test_overlong_file_name_exits_2(run_cli, options, suffix):
    assert run_cli("audit", "bounds.py::holds", *options, "a" * 300 + suffix).exit_code == 2


def test_report_name_may_have_maximum_length(run_cli):
    assert run_cli("audit", "bounds.py::holds", "--junit", "a" * 255).exit_code == 0
    assert Path("a" * 255).exists()


@pytest.mark.slow
@pytest.mark.parametrize("format_options", [[], ["--format", "github"]])
def test_legacy_encoding_escapes_missing_characters(format_options):
    write_source("greek.py", 'bound = claim(at_most(1, x), over={x: real}, says="θ ≤ é")')
    process = run_audit("greek.py", *format_options, PYTHONIOENCODING="cp1252")
    assert (process.returncode, process.stderr) == (1, b"")
    assert r"\u03b8 <= é" in process.stdout.decode("cp1252")


def test_long_integer_witness_is_reported_and_replayed(run_cli):
    write_source("large.py", "B = factorial(2000)\nbound = claim(less(x, B), over={x: between(B, B + 1)})")
    [record] = json.loads(run_cli("audit", "large.py", "--json").stdout)["claims"]
    assert len(record["witness"]["x"]) > sys.get_int_max_str_digits() > 0
    result = run_cli(*shlex.split(record["replay"])[1:], "--junit", "out.xml", "--html", "out.html")
    assert result.exit_code == 1
    assert f"x = {record['witness']['x']}" in result.stdout


def test_document_loading_fault_fails_without_traceback(run_cli, monkeypatch):
    def raise_error(path):
        raise RuntimeError("injected fault")

    monkeypatch.delenv(RAISE_VARIABLE, raising=False)
    monkeypatch.setattr("poolproof.collection.documents.read_document", raise_error)
    write_source("notes.md", "Thus $2+2=4$.")
    result = run_cli("audit", "notes.md")
    assert result.exit_code != 0
    assert "injected fault" in result.output
    assert "notes.md" in result.output
    assert "Traceback" not in result.output


@pytest.mark.parametrize(
    ("workspace", "work_trees", "expected_path"),
    [
        (".", [], "project/paper/claims.py"),
        (".", ["project"], "paper/claims.py"),
        (".", [".", "project"], "project/paper/claims.py"),
        (None, ["project"], "paper/claims.py"),
    ],
)
def test_annotation_path_is_relative_to_repository(
    run_cli, monkeypatch, workspace, work_trees, expected_path
):
    write_source("project/paper/claims.py", "false_claim = claim(less(1, 0))")
    for directory in work_trees:
        Path(directory, ".git").mkdir()
    monkeypatch.setenv("GITHUB_WORKSPACE", os.path.abspath(workspace) if workspace else "")
    monkeypatch.chdir("project/paper")
    assert f"::error file={expected_path}," in run_cli("audit", "claims.py", "--format", "github").stdout
