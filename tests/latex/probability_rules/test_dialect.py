import pytest
from document_helpers import check_text

from poolproof.claims.results import Verdict

ANY = "For any random variables $X$ and $Y$,"


def check_formula(prose, formula):
    results = check_text(f"{prose}\n\n$$\n{formula}\n$$\n")
    assert results
    return results[-1]


@pytest.mark.parametrize(
    "formula",
    [
        r"\mathrm{Cov}(X, Y) = E[XY] - E[X] E[Y]",
        r"\mathrm{Var}(aX + b) = a^2 \mathrm{Var}(X)",
        r"\mathbb{E}\{ Y \, \mathbb{E}(X \mid Y) \} = \mathbb{E}\{XY\}",
        r"E[X - E[X]] + E[Y] = E[Y]",
        r"p(s | y_1, \dots, y_n) \propto p(y_1, \dots, y_n | s) p(s)",
        r"P(A) + P(A^c) = 1",
        r"E[g(Y) X | Y] = g(Y) E[X | Y]",
        r"E_s (u - E_s u)^2 = E_s u^2 - (E_s u)^2",
        r"E_Y[E_{X|Y}[X]] = E[X]",
        r"E[X] = \sum_y E[X \mid Y = y] P(Y = y)",
        r"E[h(X)] = \int_{-\infty}^{\infty} h(x) f_X(x) dx",
        r"E[\mathbf{1}\{X > 2\}] = P(X > 2)",
        r"P(A \cup B) = P(A) + P(B) - P(A \cap B)",
        r"P(A) = P(A | B) P(B) + P(A | B^c) P(B^c)",
        r"p(z \mid x) = \frac{p(x \mid z) p(z)}{\sum_{z'} p(x \mid z') p(z')}",
        r"p(\mathbf{w} \mid D) \propto p(D \mid \mathbf{w}) p(\mathbf{w})",
        r"p(u \mid v) = \int p(u \mid \phi, v) p(\phi \mid v) \, d\phi",
        r"\pi(z \mid x) \propto f(x \mid z) \pi(z)",
        r"E_{p(z)}[p(x | z)] = p(x)",
        r"E_{z \sim q(z)}[\log p(x, z) - \log p(z | x)] = \log p(x)",
        r"\log p(x) = \log p(x, z) - \log p(z \mid x)",
    ],
)
def test_general_rule_passes(formula):
    assert check_formula("We have", formula).verdict is Verdict.TESTED


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (ANY, r"E[XY] = E[X] E[Y]"),
        (ANY, r"E[Y | X] = E[Y] + \frac{Cov(X, Y)}{Var(X)} E[X - E[X] | X]"),
        ("We have", r"Var(X - Y) = Var(X) + Var(Y) + 2 Cov(X, Y)"),
        ("For any events,", r"P(A \cup B) = P(A) + P(B) + P(A \cap B)"),
        ("By Bayes' theorem,", r"p(z \mid x) = \frac{p(x \mid z) p(x)}{p(z)}"),
        ("We have", r"p(a, b \mid c) = p(a \mid b, c) p(a \mid c)"),
    ],
)
@pytest.mark.slow
def test_misstated_rule_fails(prose, formula):
    assert check_formula(prose, formula).verdict.is_failure


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("We have", r"E[XY] = E[X] E[Y]"),
        ("By Bayes' rule,", r"p(z \mid x, y) \propto p(x \mid z) p(y \mid z) p(z)"),
        ("If $X$ and $Z$ are independent, then", r"E[XY] = E[X] E[Y]"),
        ("If $X$ and $Y$ are independent given $Z$, then", r"E[XY] = E[X] E[Y]"),
        ("We have", r"E[X^2] = E[X] + E[X]^2"),
        ("We have", r"P(A \cup B) = P(A) + P(B)"),
        ("We have", r"p(z \mid x) = \frac{p(x \mid z)}{\int p(x \mid z) dz}"),
        ("With a flat prior, Bayes' rule gives", r"p(z \mid x) = \frac{p(x \mid z)}{p(x)}"),
        ("By total variance,", r"Var(X) + 0 = E[Y] + Var(E[X | Y])"),
        (ANY, r"E[(X - \mu)^2] = E[X^2] - \mu^2"),
        ("We have", r"E_t[E_s[X]] = E_s[X]"),
        ("We have", r"E_{p(z|x)}[\log p(z)] = E_{p(z)}[\log p(z)]"),
        ("By Bayes' rule,", r"p(z | x) = \frac{p(x | z) p(z)}{m(x)}"),
        ("We have", r"P(A) = \sum_{i=1}^n P(A | B_i) P(B_i)"),
        ("We have", r"E_X[XY] = E_Y[XY]"),
        ("We have", r"\int_0^1 p(x, y) dy = p(x)"),
    ],
)
def test_special_case_is_inconclusive(prose, formula):
    assert check_formula(prose, formula).verdict in (Verdict.UNDECIDED, Verdict.UNREAD)


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("If $X$ and $Y$ are independent, then", r"Var(X + Y) = Var(X) + Var(Y)"),
        ("For a partition,", r"P(B_k | A) = \frac{P(A | B_k) P(B_k)}{\sum_{j=1}^n P(A | B_j) P(B_j)}"),
        ("Since $x$ and $y$ are independent given $z$,", r"p(x, y \mid z) = p(x \mid z) p(y \mid z)"),
    ],
)
def test_stated_assumption_passes(prose, formula):
    assert check_formula(prose, formula).verdict.holds
