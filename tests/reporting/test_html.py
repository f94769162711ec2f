import hashlib

import pytest

from poolproof.engine.internal_errors import RAISE_VARIABLE
from poolproof.reporting.html import view_model

CLAIMS = """
from page_model import square
holds = claim(at_most(0, square), over={x: real}, says="No square is negative.")
sampled = claim(equal(besselk(S.Half, t), sqrt(pi / (2 * t)) * exp(-t)), over={t: between(1, 2)})
fails = claim(less(t, t**2), over={t: positive})
known_false = counterexample(claim(less(0, x), over={x: between(-7, 7)}), at={x: -1})
constants = claim(less(E, pi))
"""
NOTES = r"""
For $t > 0$, we have $(t + 1)^2 = t^2 + 2t + 1$.

For $t > 0$, we have $(t + 2)^2 = t^2 + 4$.

Also $\mystery{t} + 1 = t \pm 2$.
"""


@pytest.fixture(scope="module")
def report(build_report):
    model = "from sympy import Symbol\nsquare = Symbol('x') ** 2\n"
    return build_report({"page_claims.py": CLAIMS, "page_model.py": model, "notes.md": NOTES}, "--seed", "7")


def test_header_has_counts_and_links_to_failures(report):
    header = report.root.find(".//header")
    assert report.exit_status == 1
    assert report.get_text(header.find("h1")) == "2 of 8 did not pass"
    assert "2 ✗ refuted" in report.get_text(header.find("fieldset"))
    failure_ids = [report.articles[name].get("id") for name in ("Line 3", "fails")]
    assert [link.get("href") for link in header.iter("a")] == [f"#{element_id}" for element_id in failure_ids]


def test_claim_shows_description_formula_domain_and_location(report):
    text = report.get_text(report.articles["holds"])
    for expected in ("proved", "No square is negative.", "0≤x2", "for x∈ℝ", "page_claims.py:3"):
        assert expected in text


def test_tested_claim_is_not_shown_as_proved(report):
    text = report.get_text(report.articles["sampled"])
    assert "evidence, not proof" in text
    assert "the sides agreed to at least" in text
    assert "proved" not in text


def test_failure_shows_witness_values_and_replay_command(report):
    text = report.get_text(report.articles["fails"])
    for expected in ("Att=1", "Left1", "Right1", "poolproof audit page_claims.py::fails --at t=1"):
        assert expected in text


def test_counterexample_shows_point_and_domain(report):
    text = report.get_text(report.articles["known_false"])
    assert "is false at x=−1" in text
    assert "−7<x<7" in text


def test_constant_sides_are_evaluated(report):
    assert "2.71828, 3.14159" in report.get_text(report.articles["constants"])


def test_steps_show_source_and_interpretation_in_order(report):
    steps = [article for name, article in report.articles.items() if name.startswith("Line")]
    assert [article.get("class").split()[1] for article in steps] == ["proved", "refuted", "unread"]
    source, interpretation = steps[1].find("div[@class='pair']")
    assert source.find("pre").text == "(t + 2)^2 = t^2 + 4"
    assert "for t>0" in report.get_text(interpretation)
    assert r"\mystery{t}" in report.get_text(steps[2])
    assert steps[2].find(".//math") is None


def test_footer_records_options_versions_and_hashes(report):
    text = report.get_text(report.root.find(".//footer"))
    assert "--examples 12 --digits 50 --seed 7" in text
    assert "sympy 1." in text
    for name in ("page_claims.py", "page_model.py", "notes.md"):
        assert name + hashlib.sha256(report.path.with_name(name).read_bytes()).hexdigest() in text


def test_header_shows_fixed_values(build_report):
    report = build_report({"fixed.py": "c = claim(less(t, t**2), over={t: positive})"}, "--at", "t=3")
    assert "Checked only at t = 3" in report.get_text(report.root.find(".//header"))


def test_empty_run_is_shown_as_failed(build_report):
    report = build_report({"empty.md": "No mathematics."})
    assert report.get_text(report.root.find(".//title")) == "poolproof audit: failed"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*is multi-threaded")  # The threads are xdist's.
def test_report_is_independent_of_jobs(build_report):
    files = {"notes.md": NOTES}
    serial, parallel = build_report(files), build_report(files, "--jobs", "2")
    path_data = [[path.get("d") for path in report.root.iter("path")] for report in (serial, parallel)]
    assert path_data[0] == path_data[1] != []
    assert serial.get_text(serial.root.find(".//main")) == parallel.get_text(parallel.root.find(".//main"))


def test_user_text_is_escaped(build_report):
    claims = """
    symbol = Symbol(r"\\text{<img src=x>}")
    c = claim(less(0, symbol), over={symbol: positive}, says="<script>says()</script>")
    """
    notes = r"""
    $\frac{\text{<script>step()</script>}}{2} + 1 = 2 \pm 1$

    $\href{javascript:go()}{x} \pm 1 = \style{position:fixed}{2} + \text{&#x3C;iframe&#x3E;} + 1$
    """
    report = build_report({"markup.py": claims, "<video> & co.md": notes})
    assert not {"script", "img", "iframe", "video"} & {node.tag for node in report.root.iter()}
    for node in report.root.iter():
        assert not {"src", "style"} & set(node.attrib)
        assert node.get("href", "#").startswith("#")
    assert "<script>step()</script>" in [node.text for node in report.root.iter("mtext")]
    for expected in ("<script>says()</script>", "<video> & co.md", "<img src=x>"):
        assert expected in report.get_text(report.root)


def test_wide_subexpression_is_extracted_completely(build_report):
    claims = "c = claim(less(0, 1 / sum(exp(m * x) for m in range(101, 131))), over={x: real})"
    report = build_report({"wide_formula.py": claims})
    article = report.articles["c"]
    assert report.get_text(article.find("div[@class='formula ']")) == "0<1#1"
    definition = report.get_text(article.find("div[@class='formula definition']"))
    assert definition.startswith("where #1 is")
    assert sorted(definition.removeprefix("where #1 is").split("+")) == [f"e{m}x" for m in range(101, 131)]


def test_plot_error_is_raised_or_omits_only_the_plot(build_report, monkeypatch):
    def raise_error(plot):
        raise KeyError("injected")

    files = {"plotted.py": "c = claim(less(0, t), over={t: positive})"}
    monkeypatch.setattr(view_model, "render_svg", raise_error)
    with pytest.raises(KeyError):
        build_report(files)
    monkeypatch.delenv(RAISE_VARIABLE)
    article = build_report(files).articles["c"]
    assert article.find(".//figure") is None
    assert article.find(".//math") is not None
