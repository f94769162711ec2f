"""Laurent polynomials against SymPy's expansion."""

import pytest
from symbolic_reference import evaluate_reference, is_close, x, y
from sympy import Rational, Sum, exp, expand, sqrt, symbols

from poolproof.ir.lowering import lower
from poolproof.symbolic.laurent_polynomials import (
    MAX_DEGREE,
    build_horner_form,
    get_coefficients,
    get_linear_coefficients,
    solve_quadratic,
)

k = symbols("k")


@pytest.mark.parametrize("expr", [(x + y) ** 4, (x - y / x) ** 3 * (1 + x**2), exp(y) / x**5 + 2], ids=str)
def test_coefficients_and_horner_form_match_expansion(expr):
    coefficients = get_coefficients(expr, x)
    assert not any(value.has(x) for value in coefficients.values())
    assert expand(sum(value * x**degree for degree, value in coefficients.items()) - expr) == 0
    assert expand(build_horner_form(coefficients, x).doit() - expr) == 0


def test_coefficients_distribute_over_finite_sum():
    coefficients = get_coefficients(lower(Sum((x - k) ** 2, (k, 1, 4))), x)
    for degree, expected in {0: 30, 1: -20, 2: 4}.items():
        assert is_close(evaluate_reference(coefficients[degree]), expected)


@pytest.mark.parametrize("expr", [sqrt(x), 1 / (1 + x), exp(x), x ** (MAX_DEGREE + 1), Sum(k, (k, x, x + 2))])
def test_coefficients_reject_non_polynomial(expr):
    assert get_coefficients(lower(expr), x) is None


def test_linear_coefficients_require_degree_one():
    assert get_linear_coefficients(y * (x - 3), x) == (-3 * y, y)
    assert [get_linear_coefficients(expr, x) for expr in (y, x**2 + x, x + 1 / x)] == [None] * 3


@pytest.mark.parametrize("sign", [-1, 1])
def test_quadratic_roots_satisfy_equation(sign):
    centre, discriminant = solve_quadratic(y, Rational(5, 3), k)
    root = centre + sign * sqrt(discriminant)
    assert expand(y + Rational(5, 3) * root + k * root**2) == 0
