import pytest
from evaluation import TARGET_BITS, assert_encloses, create_context
from sympy import Integral, Rational, S, besselj, exp, log, pi, sqrt, symbols

from poolproof.ir.nodes import Expm1, Log1p
from poolproof.numerics.quadrature.ball_integration import MEROMORPHIC_FUNCTIONS, enclose_integral
from poolproof.numerics.quadrature.subinterval import Subinterval

x = symbols("x")


def enclose(expr, low, high):
    return enclose_integral(Subinterval(expr, x, S(low), S(high), create_context(), TARGET_BITS))


@pytest.mark.parametrize(
    ("expr", "low", "high", "expected"),
    [
        (sqrt(x), 1, 4, Rational(14, 3)),
        (x ** Rational(3, 2), 1, 4, Rational(62, 5)),
        (log(x), 1, 100, 100 * log(100) - 99),
        (Log1p(x), 0, 99, 100 * log(100) - 99),
        (Expm1(x), 0, 1, exp(1) - 2),
        (1 / (1 + x**2), 0, 1, pi / 4),
        (1 + exp(-(10**12) * (x - Rational(1, 3)) ** 2), 0, 1, 1 + sqrt(pi) / 10**6),
    ],
    ids=str,
)
def test_enclosure_contains_closed_form(expr, low, high, expected):
    assert_encloses(enclose(expr, low, high).ball, expected)


@pytest.mark.parametrize("function", [f for f in MEROMORPHIC_FUNCTIONS if f is not Expm1], ids=str)
def test_meromorphic_function_matches_mpmath(function):
    expected = Integral(function(x), (x, 1, 3)).evalf(20)
    assert float(enclose(function(x), 1, 3).ball) == pytest.approx(float(expected), rel=1e-14)


@pytest.mark.parametrize(
    ("expr", "low", "high"), [(1 / sqrt(x), 0, 1), (besselj(0, x), 0, 1), (sqrt(x), -2, -1)], ids=str
)
def test_singular_unvetted_or_complex_integrand_is_declined(expr, low, high):
    assert enclose(expr, low, high) is None
