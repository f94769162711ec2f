"""The manual's examples run, and print what it shows.

A block after `<!-- file: NAME -->` is saved under that name. In a console block, `...` on a line of its
own stands for any lines.
"""

import doctest
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from poolproof.ir.functions import FUNCTION_TABLE

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
BLOCK = re.compile(r"^(?:<!-- file: (\S+) -->\n)?```(\w+)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNABLE = [name for name, page in PAGES.items() if re.search("```(console|pycon)", page.read_text("utf-8"))]


def normalize_output(text):
    """Without timings, or the padding that depends on a terminal's width."""
    return (
        "\n".join(" ".join(line.split()) for line in re.sub(r"\d+\.\d+ ?s\b", "", text).splitlines()) + "\n"
    )


def build_pattern(expected):
    return "".join(
        r"(.*\n)*?" if line == "..." else re.escape(line) + "\n"
        for line in normalize_output(expected).splitlines()
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", RUNNABLE)
def test_examples_print_what_is_shown(name, tmp_path):
    for file, language, text in BLOCK.findall(PAGES[name].read_text("utf-8")):
        if file:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text, encoding="utf-8")
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(text, {}, name, name, 0)
            assert not doctest.DocTestRunner().run(session).failed
        for command, expected in re.findall(
            r"^\$ (.*)\n((?:[^$].*\n|\n)*)", text * (language == "console"), re.M
        ):
            words = [sys.executable, "-m", *shlex.split(command)]
            process = subprocess.run(words, cwd=tmp_path, capture_output=True, encoding="utf-8")
            assert process.returncode in (0, 1), process.stderr
            assert "Traceback" not in process.stderr
            assert re.fullmatch(build_pattern(expected), normalize_output(process.stdout)), process.stdout


@pytest.mark.parametrize("name", PAGES)
def test_links_and_anchors_exist(name):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", PAGES[name].read_text("utf-8")):
        path = PAGES[name].parent / target if target else PAGES[name]
        assert path.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_reference_lists_every_function():
    names = {spec.name for spec in FUNCTION_TABLE.values() if not spec.is_internal}
    assert names <= set(re.findall(r"\w+", PAGES["reference.md"].read_text("utf-8")))
