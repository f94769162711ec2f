import sysconfig
from pathlib import Path

import pytest
from source_files import write_source

from poolproof.reporting.html.path_shortener import PathShortener

CLAIMS = '''
__doc__ = """A <b>model</b>.

    y ~ N(0, 1)

Assumed: independence."""
tenth = claim(less(0, exp(x)), over={x: real}, citation="¶10")
second = claim(at_most(0, x**2), over={x: real}, citation="¶2", says="No square is negative.")
converse = counterexample(claim(less(x, x**2), over={x: positive}), at={x: 1}, citation="¶2")
unconfirmed = counterexample(claim(less(0, x), over={x: positive}), at={x: 1}, citation="¶11 <video>")
'''
NOTES = r"""
Let $f(x) = x^2$.

For any random variable, $Var[X] = E[X^2] - E[X]^2$.

Also $P(\Omega) = 1$.
"""


@pytest.fixture(scope="module")
def report(build_report):
    return build_report({"outlined.py": CLAIMS, "notes.md": NOTES})


def test_contents_link_to_sections(report):
    headings = {f"#{heading.get('id')}": heading.text for heading in report.root.iter("h2")}
    links = report.root.findall(".//nav//a")
    assert [headings[link.get("href")] for link in links[:-1]] == ["Citations", "notes.md", "outlined"]
    assert "1 ¬ counterexample" in report.get_text(report.root.find(".//nav"))


def test_docstring_is_shown_as_text(report):
    paragraphs = [(node.tag, node.text) for node in report.root.find(".//div[@class='docstring']")]
    assert paragraphs == [
        ("p", "A <b>model</b>."),
        ("pre", "    y ~ N(0, 1)"),
        ("p", "Assumed: independence."),
    ]


def test_citations_are_in_natural_order_with_verdicts(report):
    assert [report.get_text(group) for group in report.root.iter("tbody")] == [
        "¶2outlined::second No square is negative. ∎ proved outlined::converse ¬ counterexample (proved)",
        "¶10outlined::tenth ∎ proved",
        "¶11 <video>outlined::unconfirmed ✗ refuted",
    ]


def test_only_confirmed_counterexample_has_badge(report):
    names = [name for name, article in report.articles.items() if "¬" in report.get_text(article)]
    assert names == ["converse"]


def test_declarations_are_counted_and_collapsed(report):
    details = report.root.find(".//details[@class='declarations']")
    assert "open" not in details.attrib
    assert details.find("summary").text.startswith("1 declaration,")
    assert [code.text for code in details.iter("code")] == ["f(x) = x^2"]


def test_probability_rule_is_shown_without_expansion(report):
    _, interpretation = report.articles["Line 3"].find("div[@class='pair']")
    assert report.get_text(interpretation) == "As read Var(X) = E(X^2)-E(X)^2"


def test_only_undecided_item_suggests_next_step(report):
    names = [name for name, article in report.articles.items() if "Next step" in report.get_text(article)]
    assert names == ["Line 5"]


def test_report_omits_directories_of_external_file(build_report, tmp_path):
    path = tmp_path / "external_claims.py"
    source = """
    def raise_error(x):
        raise ValueError(__file__)
    raises = claim(computes(raise_error, x), over={x: positive})
    """
    write_source(path, source)
    report = build_report({}, str(path))
    assert tmp_path.name not in report.path.read_text(encoding="utf-8")
    text = report.get_text(report.articles["raises"])
    assert "poolproof audit external_claims.py::raises" in text
    assert "from the directory that contains external_claims.py" in text


def test_shortened_paths_stay_distinct(tmp_path):
    files = [str(tmp_path / name / "index.md") for name in ("first", "second")]
    shortened = map(PathShortener(files).shorten_paths, files)
    assert list(map(Path, shortened)) == [Path("first/index.md"), Path("second/index.md")]


def test_library_directory_is_removed_from_relative_path(monkeypatch):
    library = Path(sysconfig.get_path("purelib"))
    monkeypatch.chdir(library.parent)
    file = str(Path(library.name, "package", "module.py"))
    shortener = PathShortener([file])
    assert Path(shortener.shorten_paths(file)) == Path("package/module.py")
    assert shortener.is_relocated(file)


def test_proof_lists_rule_with_its_result(build_report):
    claims = """
    holds = claim(less(Integral(x**2, (x, 0, t)), t**3), over={t: positive})
    fails = claim(less(t, t**2), over={t: positive})
    """
    report = build_report({"proofs.py": claims})
    steps = report.articles["holds"].findall("details[@class='proof']/ol/li")
    assert all(step.find(".//math") is not None for step in steps)
    texts = [report.get_text(step) for step in steps]
    assert any(text.startswith("Rule.") and "∫" in text and text.endswith("=t33") for text in texts)
    assert texts[-1].startswith("Conclusion.")
    assert report.articles["fails"].find("details") is None
