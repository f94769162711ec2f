"""Limits and the comparison test against textbook results."""

import pytest
from symbolic_reference import ConstantOracle, evaluate_reference, is_close, x
from sympy import E, Integral, Rational, S, Sum, cos, exp, floor, gamma, log, oo, pi, sin, sqrt, symbols

from poolproof.ir.exceptions import InconclusiveError, NoLimitError
from poolproof.ir.lowering import lower
from poolproof.symbolic.asymptotics.limits import (
    Decay,
    classify_integral_tail,
    compute_limit,
    transform_integrand_to_infinity,
    transform_to_infinity,
)

k = symbols("k")


def get_limit(expr, point=oo, direction=-1):
    return compute_limit(transform_to_infinity(lower(expr), x, S(point), direction), ConstantOracle()).value


def classify_tail(integrand, point=oo, direction=-1):
    transformed = transform_integrand_to_infinity(lower(integrand), x, S(point), direction)
    return classify_integral_tail(transformed, ConstantOracle())


@pytest.mark.parametrize(
    ("expr", "point", "direction", "expected"),
    [
        ((1 + 2 / x) ** x, oo, -1, E**2),
        (sqrt(x**2 + x) + x, -oo, 1, -S.Half),
        (gamma(x + 1) * exp(x) / x ** (x + S.Half), oo, -1, sqrt(2 * pi)),
        ((x - sin(x)) / x**3, 0, 1, Rational(1, 6)),
        (x**x, 0, 1, S.One),
        (floor(x), 1, -1, S.Zero),
        (floor(x) / x, oo, -1, S.One),
        (sin(x) / x, oo, -1, S.Zero),
        (Sum(1 / k, (k, 1, x)) / log(x), oo, -1, S.One),
        (x * exp(x**2) * Integral(exp(-(k**2)), (k, x, oo)), oo, -1, S.Half),
    ],
    ids=str,
)
def test_finite_limit_matches_known_value(expr, point, direction, expected):
    assert is_close(evaluate_reference(get_limit(expr, point, direction)), evaluate_reference(expected))


def test_infinite_limit_has_sign_of_direction():
    assert [get_limit(1 / x, 0, direction) for direction in (1, -1)] == [oo, -oo]


@pytest.mark.parametrize("expr", [sin(x), x * cos(x), x - floor(x)], ids=str)
def test_oscillating_expression_has_no_limit(expr):
    with pytest.raises(NoLimitError):
        get_limit(expr)


def test_correlated_phases_are_inconclusive():
    with pytest.raises(InconclusiveError):
        get_limit(sin(2 * x) - 2 * sin(x) * cos(x))


@pytest.mark.parametrize(
    ("integrand", "point", "direction", "expected"),
    [
        (1 / x, oo, -1, oo),
        (x ** Rational(-101, 100), oo, -1, 0),
        (1 / (x * log(x)), oo, -1, oo),
        (1 / (x * log(x) * log(log(x)) ** 2), oo, -1, 0),
        (1 / x - 1 / (x + 1), oo, -1, 0),
        (sin(x) ** 2 / x, oo, -1, oo),
        (1 / sqrt(x), 0, 1, 0),
        (1 / log(x), 1, -1, -oo),
    ],
    ids=str,
)
def test_comparison_test_matches_known_convergence(integrand, point, direction, expected):
    assert classify_tail(integrand, point, direction).value == expected


@pytest.mark.parametrize(
    ("integrand", "decay", "is_logarithmic"),
    [
        (1 / (x * log(x) ** 2), Decay.POWER, True),
        (log(x) / x**2, Decay.POWER, False),
        (x**5 * exp(-x), Decay.BEYOND_POWERS, False),
        (exp(-(x**2)), Decay.BEYOND_EXPONENTIAL, False),
    ],
    ids=str,
)
def test_convergent_tail_reports_decay(integrand, decay, is_logarithmic):
    result = classify_tail(integrand)
    assert (result.decay, result.is_logarithmic) == (decay, is_logarithmic)
