"""Scalar ∝ steps: where the variable comes from, and when a step passes or raises an alarm."""

import pytest
from document_helpers import check_text

from poolproof.latex.pipeline import read_document
from poolproof.latex.translation.proportionality import find_proportionality_names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"$$p(\mu \mid y) = a d \underset{a, d}{\propto} d a$$", [{"a", "d"}]),
        (r"$$2 t \propto_t t$$", [{"t"}]),
        (r"$$p(\mu, \sigma^2 \mid y) \propto \mu \sigma$$", [{"mu", "sigma"}]),
        (r"$$p(y \mid \theta, n) \propto \theta^y$$", [{"y"}, {"theta"}]),
        (r"As a function of $0 < t < 1$ and $u$, $$a t u \propto t u$$", [{"t", "u"}]),
        (r"We have $a t \propto t$ as a function of $t$.", [{"t"}]),
        (r"$$a t \propto t$$", []),
    ],
)
def test_variables_come_from_sign_first_side_or_prose(tmp_path, text, expected):
    path = tmp_path / "notes.md"
    path.write_text(text)
    document = read_document(path)
    assert find_proportionality_names(document, document.steps[-1]) == expected


@pytest.mark.parametrize(
    ("step", "true_value", "false_value"),
    [
        (r"e^{-(u - c)^2} \propto_u e^{@ c u - u^2}", "2", "3"),
        (r"p(\theta \mid y) \propto \theta^y \theta^{a} / \Gamma(a) \propto \theta^{y + a @}", "", "+ 1"),
        (r"p(\mu \mid y) \propto K(y) e^{y \mu} e^{\mu} \propto e^{(y @ 1) \mu}", "+", "-"),
        (r"L(r) \propto \prod_{i=1}^n c r e^{-r u_i} \propto r^n e^{@ r \sum u_i}", "-", ""),
        (r"\frac{b^a}{\Gamma(a)} t^{a} t e^{-b t} \propto t^{a @ 1} e^{-b t}", "+", "-"),
    ],
)
def test_true_kernel_holds_and_false_twin_fails(step, true_value, false_value):
    true = check_text(f"$${step.replace('@', true_value)}$$")[-1]
    false = check_text(f"$${step.replace('@', false_value)}$$")[-1]
    assert true.verdict.holds, true.reason
    assert false.verdict.is_failure, false.reason


def test_likelihood_holds_as_function_of_parameter():
    step = (
        r"p(y \mid \theta) = \binom{n}{y} \theta^y (1 - \theta)^{n - y} \propto \theta^y (1 - \theta)^{n - y}"
    )
    assert check_text(f"$${step}$$")[-1].verdict.holds


@pytest.mark.parametrize(
    "step",
    [
        r"q(t) t \propto_t t",
        r"e^{-(t - a)^2} e^{-t^2} \propto_t e^{-2 (t - c)^2}",
        r"\ln c - t^2 \propto_t -t^2",
        r"p(x \mid \theta) \propto x^{\theta - 1} \propto x^{\theta + 1}",
        r"a \cdot 0 \propto_t t",
    ],
)
def test_ambiguous_step_neither_holds_nor_fails(step):
    verdict = check_text(f"$${step}$$")[-1].verdict
    assert not verdict.holds
    assert not verdict.is_failure
