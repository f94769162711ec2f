"""Definitions, conditions, comments and verdicts."""

import pickle

import pytest
from click.testing import CliRunner
from document_helpers import check_text, get_verdicts, load_text

from poolproof.claims.results import ReasonCode
from poolproof.cli.options import main
from poolproof.engine.internal_errors import RAISE_VARIABLE
from poolproof.settings import Settings


def test_mentions_settings_definitions_and_conditions_are_not_steps():
    assert (
        load_text(r"Take $x^2$, $t = 1$, $f(x) = 2x$, $0 < p < 1$, $n \in \mathbb{N}$ and $X \sim N(0, 1)$.")
        == []
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$g(u) = u^2 + 1$, so $g(2 x) - 1 = 4 x^2$.", "tested"),
        ("$g(u) = u^2 + 1$, so $g(2 x) - 1 = 2 x^2$.", "suspect"),
        ("$g(u) = u^2$, so $g'(3) = 6$ and $g(3) = 8$.", "proved refuted"),
        ("We have $2 c = 2 a + 2 b$, where $c = a + b$.", "tested"),
        ("$r_k = 2^{-k}$ gives $r_1 + r_2 = 3/4$.", "proved"),
        ("Let $a = 3$ and $b = 4$. Then $a^2 + b^2 = 25$ and $a b + 1 = 12$.", "proved refuted"),
        ("Let $b = 0$.\n\nIn general $(a + b)^2 = a^2 + b^2$.", "suspect"),
        ("$$h = (x + 1)^2$$\n\nExpanding,\n\n$$h = x^2 + 2x + 1$$", "tested"),
        ("$$h = (x + 1)^2$$\n\nExpanding,\n\n$$h = x^2 + x + 1$$", "suspect"),
        ("$$h = (x + 1)^2$$\n\nAgain,\n\n$$h = (x+1)^2$$", "undecided"),
        ("Let $h = x + 1$. Now let $h = x + 2$.", ""),
        ("**Theorem.** $$h = 2 x$$\n\n**Proof.** $$h = x + x + x = 3 x$$", "suspect tested"),
        (r"$y = x^2$, so $\frac{d}{dx} (x y) = 3 y$ but $\frac{d}{dx} (x y) = y$.", "tested undecided"),
        (r"$$y = 2 x + 1 \\ y - 1 = 2 x \\ x = (y - 1)/2$$", "tested tested"),
        (r"$$y = 2 x + 1 \\ y + 1 = 2 x \\ x = (y + 1)/2$$", "suspect suspect"),
        ("$f(x) = x^2$, so $f(x + 1) = x^2 + x + 1$.", "suspect"),
        ("$f(x) = x^2$, so $f'(x) = 2 x$ and $f''(x) = 2 x$.", "tested suspect"),
        (r"$$e^{2 x} = y \implies 2 x = \ln y \implies x = 2 \ln y$$", "undecided tested suspect"),
        (r"$\int_0^1 dx/x < \infty$", "refuted"),
        (r"$$\int_0^\infty e^{c x} dx = 1/c$$", "suspect"),
        (r"$$\int_{-\infty}^\infty \mathrm{Gam}(x; a, b) \, dx = 1$$", "tested"),
        ("For matrices, $A B = B A$.", "undecided"),
        (r"The iteration ends at $x = \cos x$.", "undecided"),
        ("For small $x > 0$, $x^2 < x$.", "undecided"),
        (r"$$\sin(-x) = -\sin x \\ \cos(-x) = -\cos x$$", "tested suspect"),
        (r"$\Delta x = b - a$, so $2 \Delta x + 2 a = 2 b$.", "tested"),
        ("Given $u$, we have $g = (u + 1)^2 = v^2 + 2 v + 1$.", "suspect"),
        ("Given $u$ and $v$, we have $g = (u + 1)^2 = v^2 + 2 v + 1$.", "undecided"),
        ("The root is $x = c$.\n\nNow $f(x) = (x - c) (x + 1) = (x - c) (x + 2)$.", "suspect"),
        ("Solve $2 x + 1 = x + 3$.", "undecided"),
        ("If $p + q = 1$, then $p^2 + p q = p$.", "tested"),
        (r"$u = x/(1 + x)$. As $x \to \infty$, $u \to 1$. As $x \downarrow 0$, $u \to 1$.", "proved refuted"),
        (r"$u = 1/x$, and $u \to 0$.", "unread"),
    ],
)
def test_steps_are_read_in_their_context(text, expected):
    assert get_verdicts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("For $x > 1$, we have $x^2 > x$.", "proved"),
        ("For $x > 0$, we have $x^2 > x$.", "refuted"),
        (r"For $x \ge 1$, we have $x^2 > x$.", "refuted"),
        (r"For $x \in (0, 1]$, we have $x^2 < x$.", "refuted"),
        ("Let $x = 2$ first. For $x > 0$, we have $x^2 > x$.", "refuted"),
        (r"For $x \ge 0$, we have $\ln(x^2) = 2 \ln x$.", "tested"),
        (r"For $x \in \mathbb{R}$, we have $\ln(x^2) = 2 \ln x$.", "undecided"),
        ("We have $x^2 > x$.", "undecided"),
        ("We have $x^2 + 1 < x$.", "suspect"),
        (r"$$x^2 < x \quad \text{for } 0 < x < 1$$", "proved"),
        ("We have $|x| + x = 2 x$ for $x > 0$, and $|x| - x = -2 x$ for $x < 0$.", "proved proved"),
        ("For $0 < a < b$, we have $a^2 < b^2$.", "proved"),
        ("For $a, b > 0$ with $a + b < 1$, we have $4 a b < 1$.", "proved"),
        (r"For $k \ge 1$, $(1/k, 2) \subset (0, 2)$ and $(1/k, 2) \subset (1/9, 3)$.", "proved refuted"),
        ("Let $I = (2, 3)$. On $I$, we have $x^2 > 4$.", "proved"),
    ],
)
def test_conditions_set_the_domain(text, expected):
    assert get_verdicts(text) == expected


def test_partial_step_reports_required_domain():
    (result,) = check_text(r"$\sqrt{x^2} + y = x + y$")
    assert result.verdict == "undecided"
    assert "seems to need x > 0" in result.reason


def test_inferred_domain_is_reported():
    (result,) = check_text(r"$\ln(1 - p) + \ln p = \ln(p - p^2)$")
    assert result.verdict.holds
    assert "guessed 0 < p < 1" in result.reason


@pytest.mark.parametrize(
    ("step", "remark"),
    [("x - y = y - x", "differ in sign"), ("2 (x + y) = 3 x + 3 y", "3/2 times the left")],
)
def test_failure_has_witness_values_and_discrepancy(step, remark):
    (result,) = check_text(f"${step}$")
    assert result.verdict == "suspect"
    assert remark in result.reason
    assert set(result.witness) == {"x", "y"}
    assert len(result.values) == 2
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<!-- poolproof for $x > 1$ -->\n\n$x^2 > x$", "proved"),
        ("$x^2 > x$ <!-- poolproof for $x > 0$ -->", "refuted"),
        ("<!-- poolproof for $x > 1$ -->\n\n# Next\n\n$x^2 > x$", "undecided"),
        ("<!-- poolproof for $p + q = 1$ -->\n$p^2 + p q = p$", "tested"),
        ("$2 q(t) = 2/t$ <!-- poolproof let $q(t) = 1/t$ -->", "tested"),
        ("<!-- poolproof let $q(t) = 1/t$ -->\n$q(t) = 2/t$", "suspect"),
        ("<!-- poolproof skip -->\n$1 + 1 = 3$\n\n$1 + 1 = 2$", "proved"),
        ("$1 + 1 = 3$ <!-- poolproof skip -->\n$1 + 1 = 2$", "proved"),
        (r"<!-- poolproof for $x \ge 0$ --> <!-- poolproof check $\ln(x^2) = 2 \ln x$ -->", "refuted"),
        ("$c = 2 + 3$ <!-- poolproof check $c = 6$ -->", "refuted"),
    ],
)
def test_directives_change_verdicts(text, expected):
    assert get_verdicts(text) == expected


def test_directives_work_in_latex():
    assert get_verdicts("% poolproof for $0 < t < 1$\n\\[ t^2 < t \\]", "paper.tex") == "proved"


def test_undecided_step_fails_only_if_declared():
    items = load_text("$2 f(x) = 1$\n\n<!-- poolproof check $2 f(x) = 1$ -->")
    assert [item.fails(item.run(Settings())) for item in items] == [False, True]


def test_audit_command_reports_line_and_fails(tmp_path):
    path = tmp_path / "notes.md"
    path.write_text("$1 + 1 = 2$\n\n$(x + 1)^2 = x^2 + 1$\n")
    run = CliRunner().invoke(main, ["audit", str(path), "--jobs", "1"])
    assert run.exit_code == 1
    assert "notes.md:3: suspect" in run.output


def test_fixed_point_is_witness_only_inside_domain():
    items = load_text("$(x + 1)^2 = x^2 + 1$\n\nFor $x < 0$, we have $x^3 < 0$.")
    wrong, elsewhere = (item.run(Settings(at=(("x", "7/2"),))) for item in items)
    assert wrong.witness_text == {"x": "7/2"}
    assert elsewhere.verdict == "undecided"


def raise_error(*_, **__):
    raise ZeroDivisionError


@pytest.mark.parametrize("text", ["$(a + b)^2 = a^2 + 2 a b + b^2$", "$(a + b)^2 = a^2 + b^2$"])
@pytest.mark.parametrize(
    "target",
    ["engine.statistics.RunStatistics.__init__", "engine.runner.ClaimRunner._apply_undefined_policy"],
    ids=["verdict", "screening"],
)
def test_internal_error_is_reported_and_fails_run(monkeypatch, text, target):
    monkeypatch.delenv(RAISE_VARIABLE, raising=False)
    monkeypatch.setattr(f"poolproof.{target}", raise_error)
    (item,) = load_text(text)
    result = item.run(Settings())
    assert result.reason_code is ReasonCode.INTERNAL_ERROR
    assert item.fails(result)


def test_undefined_boundary_is_skipped_by_engine():
    (result,) = check_text(r"For $x \ge 0$, we have $\ln(x^2) = 2 \ln x$.")
    assert result.reason_code is ReasonCode.EXAMPLES_HOLD
    assert result.skipped > 0
    assert result.by_mpmath > 0
