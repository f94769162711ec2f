"""Documents that declare a model, and their true, false and uncertain steps."""

import pytest
from document_helpers import load_text

from poolproof.errors import InvalidInput
from poolproof.settings import Settings

NORMAL = r"Let $\theta \sim N(\mu, \tau^2)$ and $y \mid \theta \sim N(\theta, \sigma^2)$." + "\n\n"
BETA = r"Let $q \sim \mathrm{Beta}(a, b)$ and $y | q \sim \mathrm{Bin}(n, q)$." + "\n\n"
COUNTS = (
    r"Let $\lambda \sim \mathrm{Gamma}(a, b)$ and $y_i \mid \lambda \sim \mathrm{Poisson}(\lambda)$ "
    r"for $i = 1, \ldots, n$." + "\n\n"
)
COMMENTS = (
    r"<!-- poolproof let $s \sim \frac13 \delta_1 + \frac23 \delta_9$ -->" + "\n"
    r"<!-- poolproof let $z \mid s \sim N(0, s)$ -->" + "\n"
    r"<!-- poolproof let $x \mid z \sim N(z, 1)$ -->" + "\n\n"
)
PAIR = r"Let $X \sim N(0, \sigma^2)$ and $Y \sim N(0, \tau^2)$"


def check_last_step(text):
    return list(load_text(text))[-1].run(Settings(examples=10))


@pytest.mark.parametrize(
    ("model", "template", "correct", "incorrect"),
    [
        (NORMAL, r"Marginally, $y \sim N(\mu, \sigma^2 + @)$.", r"\tau^2", r"2\tau^2"),
        (NORMAL, r"$\mathrm{Cov}(y, \theta) = @$", r"\tau^2", r"\sigma^2"),
        (NORMAL, r"$E[y \mid \theta] = @$", r"\theta", r"\mu"),
        (NORMAL, r"$p(y) = N(y; \mu, \sigma^2 @ \tau^2)$", "+", r"\cdot"),
        (BETA, r"$E[q \mid y] = \frac{a + y}{a + b @}$", "+ n", "+ n + 1"),
        (BETA, r"$p(q \mid y) = \mathrm{Beta}(a + y, b + @)$", "n - y", "n"),
        (BETA, r"$p(q \mid y) \propto q^{a + y @} (1 - q)^{b + n - y - 1}$", "- 1", ""),
        (COMMENTS, r"$z \mid s = 9, x = 0 \sim N(0, @)$", "9/10", "8/10"),
        (COMMENTS, r"$\mathrm{Var}(x) = @$", "22/3", "19/3"),
        (r"Let $X \sim \mathrm{Exp}(\lambda)$. ", r"Then $P(X > t) = e^{@ t}$.", r"-\lambda", r"-2\lambda"),
        (r"Let $X \sim \mathrm{Pois}(r)$. ", r"Then $P(X = k) = e^{-r} r^k / @$.", "k!", "(k+1)!"),
        (r"Let $X \sim U(a, b)$. ", r"Then $f_X(x) = 1/(b @ a)$.", "-", "+"),
        (r"Let $X \sim N(0, 1)$ and $W = X^2$. ", r"Then $W \sim \chi^2_@$.", "1", "2"),
        (r"Let $\sigma^2 \sim \mathrm{IG}(a, b)$. ", r"Then $E[1/\sigma^2] = @$.", "a/b", "b/a"),
        (PAIR + " be independent. ", r"So $\mathrm{Var}(X - Y) = \sigma^2 @ \tau^2$.", "+", "-"),
        (r"Let $X \sim \mathrm{Gamma}(a, b)$, with scale $b$. ", r"Then $E[X] = @$.", "a b", "a b^2"),
        (r"Let $X \sim N(\mu, \sigma)$. ", r"Then $\mathrm{Var}(X) = \sigma^@$.", "2", "3"),
        pytest.param(
            COUNTS,
            r"$\lambda \mid y_1, \dots, y_n \sim \mathrm{Gamma}(a + \sum_i y_i, b + @)$",
            "n",
            "1",
        ),
        pytest.param(COUNTS, r"$E[\lambda \mid y_{1:n}] = \frac{a + @ \bar{y}}{b + n}$", "n", ""),
        (COUNTS, r"$E[\lambda \mid y_i] = \frac{a + y_i}{b + @}$", "1", "2"),
        pytest.param(
            r"Let $X_1, \ldots, X_n \sim N(\mu, \sigma^2)$ be iid. ",
            r"Then $\mathrm{Var}(\bar{X}) = \sigma^2 / @$.",
            "n",
            "n^2",
        ),
    ],
)
@pytest.mark.slow
def test_model_step_passes_and_its_mutant_fails(model, template, correct, incorrect):
    result = check_last_step(model + template.replace("@", correct))
    assert result.verdict.holds, result.reason
    result = check_last_step(model + template.replace("@", incorrect))
    assert result.verdict.is_failure, result.reason


@pytest.mark.parametrize(
    "text",
    [
        pytest.param(r"Let $X \sim \mathrm{Gamma}(a, b)$. Then $E[X] = a b$.", id="other convention"),
        pytest.param(PAIR + r". Then $\mathrm{Var}(X + Y) = \sigma^2 + \tau^2$.", id="independence needed"),
        pytest.param(PAIR + r". Then $\mathrm{Cov}(X, Y) = \sigma \tau$.", id="independence not stated"),
        pytest.param(NORMAL + r"Or let $\theta \sim N(0, 1)$. Then $E[y] = \mu$.", id="declared twice"),
        pytest.param(NORMAL + r"$E[y] = \theta$", id="implicit condition"),
        pytest.param(
            r"Let $u \sim N(0, 1)$ and $v | u \sim N(u, 1)$. So $u | v = 2 \sim N(1, 1/2)$, and $E[u] = 1$.",
            id="omitted condition",
        ),
        pytest.param(r"Let $u \sim U(0, 1)$. Then $P(a < u < b) = P(a + c < u < b + c)$.", id="free event"),
        pytest.param(r"Let a discrete $X \sim U(a, b)$. Then $f_X(x) = 1/(b - a + 1)$.", id="discrete"),
        pytest.param(r"Let $u \sim \mathrm{Gamma}(999999999, 1)$. Then $E[u] = 1$.", id="size limit"),
        pytest.param(NORMAL + r"$E[y] = 3$", id="particular values"),
        pytest.param(NORMAL + r"$\theta \mid w \sim N(\mu, \tau^2)$", id="undeclared condition"),
        pytest.param(NORMAL + r"So approximately $y \sim N(\mu, \sigma^2)$.", id="approximation"),
        pytest.param(r"Let $x \sim N(m, s V)$. Then $\mathrm{Var}(x) = V s$.", id="vector"),
        pytest.param(r"The total therefore has $T \sim N(0, 2)$.", id="undeclared subject"),
        pytest.param("Let $X \\sim N(0, 1)$.\n\n# Other\n\nHere $E[X] = 0$.", id="other section"),
    ],
)
def test_uncertain_step_is_neither_pass_nor_alarm(text):
    verdict = check_last_step(text).verdict
    assert not verdict.holds
    assert not verdict.is_failure


def test_declarations_are_not_steps():
    assert not list(load_text(NORMAL + BETA + COUNTS + COMMENTS))


def test_nearest_declaration_is_in_force():
    text = "Let $\\mu \\sim N(a, 1)$.\n\n# Other\n\nLet $\\mu \\sim N(2a, 1)$. Then $E[\\mu] = @$."
    assert check_last_step(text.replace("@", "2a")).verdict.holds
    assert check_last_step(text.replace("@", "a")).verdict.is_failure


def test_let_comment_overrides_text():
    text = "<!-- poolproof let $u_i \\sim N(c, 1), i = 1, \\dots, m$ -->\n\nLet $u_i \\sim N(0, 1)$. "
    assert check_last_step(text + r"Then $E[\sum_{i=1}^m u_i] = m c$.").verdict.holds


def test_let_comment_rejects_function_of_variables():
    with pytest.raises(InvalidInput):
        load_text(r"<!-- poolproof let $x + y \sim N(0, 1)$ -->")
