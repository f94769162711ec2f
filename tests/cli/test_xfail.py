import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from source_files import write_source


@pytest.fixture(autouse=True)
def xfail_module(working_directory):
    write_source(
        "errata.py",
        """
        refuted = claim(less(1, x), over={x: positive}, xfail="erratum 12")
        proved = claim(less(0, x), over={x: positive}, xfail="erratum 12")
        undecided = claim(less(0, x), over={x: positive}, given=[less(x, 0)], xfail="erratum 12")
        """,
    )


@pytest.mark.parametrize("format_options", [[], ["--json"], ["--format", "github"]])
@pytest.mark.parametrize(("name", "expected_status"), [("refuted", 0), ("proved", 1), ("undecided", 1)])
def test_xfail_accepts_only_refuted(run_cli, format_options, name, expected_status):
    result = run_cli("audit", f"errata.py::{name}", *format_options)
    assert result.exit_code == expected_status
    assert "erratum 12" in result.stdout


def test_json_has_xfail_reason(run_cli):
    records = json.loads(run_cli("audit", "errata.py::refuted", "bounds.py::holds", "--json").stdout)[
        "claims"
    ]
    assert [record["xfail"] for record in records] == ["erratum 12", None]


def test_junit_reports_xfail_like_pytest(run_cli):
    run_cli("audit", "errata.py", "--junit", "out.xml")
    refuted, proved, undecided = ElementTree.parse("out.xml").iter("testcase")
    assert refuted.find("skipped").attrib == {"type": "pytest.xfail", "message": "erratum 12"}
    assert [element.tag for element in (*proved, *undecided)] == ["properties", "failure"] * 2


def test_expected_refutation_has_no_error_annotation(run_cli):
    assert "::error" not in run_cli("audit", "errata.py::refuted", "--format", "github").stdout
    assert "::error" in run_cli("audit", "errata.py::proved", "--format", "github").stdout


def test_html_shows_xfail_reason(run_cli):
    run_cli("audit", "errata.py::refuted", "--html", "out.html")
    assert "erratum 12" in Path("out.html").read_text(encoding="utf-8")
