"""Documents that consist of several files."""

from pathlib import Path

import pytest

from poolproof.collection.discovery import collect_items
from poolproof.execution.serialization import deserialize_value, serialize_value
from poolproof.reporting.audit_summary import ItemResult
from poolproof.settings import Settings

SETTINGS = Settings(examples=20)
PROJECT = {
    "main.tex": "\\usepackage{amsmath,notation}\nLet $f(x) = x^2$.\n\\include{parts/one}\n$2 + 2 = 4$",
    "notation.sty": r"\newcommand{\two}{2} $1 = 5$",
    "parts/one.tex": "\nThen $f(\\two x) = 4 x^2$.\n\\input parts/two",
    "parts/two.tex": r"$\two + 1 = 4$",
}


@pytest.fixture(autouse=True)
def project_directory(tmp_path, monkeypatch):
    (tmp_path / "project" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "project")


def write_files(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(content)


def get_outcomes(*targets):
    return [(item.id, item.run(SETTINGS).verdict) for item in collect_items(targets).items]


@pytest.mark.parametrize("targets", [["main.tex"], ["."], ["parts/two.tex", "main.tex"]])
def test_included_step_is_collected_once(targets):
    write_files(PROJECT)
    assert [item.id for item in collect_items(targets).items] == [
        "parts/one.tex:2",
        "parts/two.tex:1",
        "main.tex:4",
    ]


def test_included_step_uses_main_document_and_replays():
    write_files(PROJECT)
    first, second, _ = collect_items(["main.tex"]).items
    result = first.run(SETTINGS)
    assert result.verdict.holds
    assert "line 2 of main.tex" in repr(result)
    assert deserialize_value(serialize_value(second)).claim is not None
    assert "main.tex::parts/two.tex:1" in ItemResult(second, second.run(SETTINGS), SETTINGS).format_details()
    assert get_outcomes("main.tex::parts/two.tex:1") == [("parts/two.tex:1", "refuted")]


@pytest.mark.parametrize("name", ["missing", "main", "../outside", "link"])
def test_unfollowed_file_is_unread(name):
    write_files({"main.tex": f"Let\n\\input{{{name}}}", "../outside.tex": "$1 + 1 = 3$"})
    Path("link.tex").symlink_to("../outside.tex")
    assert get_outcomes("main.tex") == [("main.tex:2", "unread")]


def test_inclusion_cycle_keeps_each_step():
    write_files({"a.tex": "$1 + 1 = 3$\n\\input{b}", "b.tex": "$1 + 2 = 4$\n\\input{a}"})
    assert get_outcomes(".") == [("a.tex:1", "refuted"), ("b.tex:1", "refuted"), ("b.tex:2", "unread")]


def test_shared_file_is_collected_once():
    write_files({"a.tex": r"\input{c} \input{c}", "b.tex": r"\subfile{c}", "c.tex": "$1 + 1 = 3$"})
    assert get_outcomes(".") == [("c.tex:1", "refuted")]


def test_size_limit_covers_included_files(monkeypatch):
    monkeypatch.setattr("poolproof.latex.limits.MAX_FILE_BYTES", 100)
    write_files({"main.tex": "\\input{a}\n\\input{b}", "a.tex": "a" * 60, "b.tex": "b" * 60})
    assert get_outcomes("main.tex") == [("main.tex:2", "unread")]


@pytest.mark.parametrize(
    "header",
    [
        "---\noutput:\n  pdf_document:\n    includes:\n      in_header: macros.tex\n---",
        "---\ninclude-in-header:\n  - file: macros.tex\n---",
        "---\nheader-includes: |\n  \\input{macros}\n---",
        "{{< include _macros.qmd >}}",
        "```{include} _macros.qmd\n```",
        "```{r, child='_macros.qmd'}\n```",
    ],
)
def test_markdown_header_defines_macros(header):
    macros = r"\newcommand{\two}{2}"
    write_files(
        {"a.qmd": header + "\n\n$\\two + 1 = 4$", "macros.tex": macros, "_macros.qmd": f"$${macros}$$"}
    )
    assert [verdict for _, verdict in get_outcomes("a.qmd")] == ["refuted"]
