"""Harmonic decompositions against mpmath values."""

import pytest
from symbolic_reference import evaluate_reference, is_close, x, y
from sympy import Rational, cos, exp, sin

from poolproof.symbolic.trigonometric_polynomials import get_envelope, get_harmonics, is_oscillating

POINT = {x: Rational(9, 7), y: Rational(-4, 11)}


@pytest.mark.parametrize("left", [sin(x), cos(3 * x + 1), sin(y * x - 2) ** 3 / x], ids=str)
@pytest.mark.parametrize("right", [sin(2 * x + y), cos(x) ** 2, exp(-x) + cos(5 * x)], ids=str)
def test_harmonics_sum_to_product(left, right):
    harmonics = get_harmonics(left * right, x)
    assert not any(is_oscillating(harmonic.amplitude, x) for harmonic in harmonics)
    total = sum(harmonic.amplitude * harmonic.function(harmonic.frequency * x) for harmonic in harmonics)
    assert is_close(evaluate_reference(total, POINT), evaluate_reference(left * right, POINT))


def test_harmonics_of_equal_frequency_cancel():
    (harmonic,) = get_harmonics(sin(x) ** 2 + cos(x) ** 2, x)
    assert (harmonic.amplitude, harmonic.function, harmonic.frequency) == (1, cos, 0)


@pytest.mark.parametrize("expr", [sin(x**2), 1 / (2 + cos(x)), exp(sin(x))], ids=str)
def test_harmonics_reject_non_polynomial(expr):
    assert get_harmonics(expr, x) is None


def test_envelope_removes_only_bounded_factors():
    assert get_envelope(sin(y) * sin(x) ** 2 * exp(-x) / cos(x), x) == sin(y) * exp(-x) / cos(x)
