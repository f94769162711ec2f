"""Nested integrals against their known values."""

import pytest
from sympy import Derivative, Integral, Piecewise, Product, Rational, cosh, exp, log, oo, pi, sqrt, symbols

from poolproof.reference.evaluation import ReferenceEvaluator, evaluate_reference
from poolproof.reference.numbers import AbstentionError

a, j, w, x, y, z = symbols("a j w x y z")
LINE, HALF_LINE, UNIT = (-oo, oo), (0, oo), (0, 1)
BITS = 50


@pytest.mark.parametrize(
    ("integral", "expected"),
    [
        (Integral(x * y, (x, 0, y), (y, *UNIT)), Rational(1, 8)),
        (Integral(x * y, (x, y, 0), (y, *UNIT)), Rational(-1, 8)),
        (Integral(exp(x - y), (x, -oo, 0), (y, *HALF_LINE)), 1),
        (Integral(x * Integral(x, (x, 0, x)), (x, *UNIT)), Rational(1, 8)),
        (Integral(exp(-((x - 1) ** 2) / y**2 - y) / y, (x, *LINE), (y, *HALF_LINE)), sqrt(pi)),
        (Integral(1 / ((1 + x**2) * (1 + y**2)), (x, *LINE), (y, *LINE)), pi**2),
        (Integral(Product(Integral(x**j, (x, 0, y)), (j, 1, 2)), (y, *UNIT)), Rational(1, 36)),
        (Integral(exp(-(x**2) - (x - y) ** 2 - (y - z) ** 2), (z, *LINE), (y, *LINE), (x, *LINE)), pi**1.5),
    ],
)
def test_smooth_integral_is_accurate(integral, expected):
    estimate = evaluate_reference(integral, {}, BITS)
    assert not estimate.is_heuristic
    assert abs(estimate.value - float(expected)) <= estimate.error < 1e-5 * abs(float(expected))


@pytest.mark.parametrize(
    "integrand",
    [
        1 + 1 / (1 + 10**12 * (x - Rational(1, 3)) ** 2),
        1 + exp(-16 * a * (a * x - 5) ** 2),
        Piecewise((2, (x - y) ** 8 < (x * y / 16) ** 16), (1, True)),
    ],
    ids=["large constant", "additive peak", "jump"],
)
def test_feature_between_nodes_cannot_contradict(integrand):
    assert evaluate_reference(
        Integral(integrand, (x, *UNIT), (y, *UNIT)), {a: Rational(16)}, BITS
    ).is_heuristic


@pytest.mark.parametrize("integrand", [y / x, y * x ** Rational(-15, 16)], ids=["divergent", "slow"])
def test_truncated_tail_has_a_large_error(integrand):
    estimate = evaluate_reference(Integral(integrand, (x, *UNIT), (y, *UNIT)), {}, BITS)
    assert estimate.error > estimate.value / 100


def test_diagonal_ridge_is_within_the_error():
    estimate = evaluate_reference(Integral(1 / (cosh(x - y) * (1 + y**2)), (x, *LINE), (y, *LINE)), {}, BITS)
    assert abs(estimate.value - float(pi**2)) <= estimate.error


def test_undefined_integrand_abstains():
    with pytest.raises(AbstentionError):
        evaluate_reference(Integral(log(x - y), (x, *UNIT), (y, *UNIT)), {}, BITS)


@pytest.mark.parametrize(
    "expr",
    [
        Integral(w * x * y * z, (w, *UNIT), (x, *UNIT), (y, *UNIT), (z, *UNIT)),
        Derivative(a * Integral(a * x * y, (x, *UNIT), (y, *UNIT)), a),
    ],
    ids=["depth", "derivative"],
)
def test_unsupported_nesting_abstains_without_work(expr):
    reference = ReferenceEvaluator({a: Rational(1)}, remaining_work=1e6)
    with pytest.raises(AbstentionError):
        reference.estimate_value(expr, BITS)
    assert reference.remaining_work == 1e6
