"""Transseries arithmetic against mpmath values at a large argument."""

import pytest
from symbolic_reference import MP, ConstantOracle, evaluate_reference, is_close, x
from sympy import Rational, S, diff

from poolproof.ir.exceptions import DomainError
from poolproof.symbolic.asymptotics.transseries import (
    ONE,
    InsufficientTermsError,
    Transseries,
    TransseriesRing,
    X,
    build_monomial_expression,
)

POINT = {x: 10**4}
RECIPROCAL, LOG_X, EXP_X = ((1, S.NegativeOne),), ((2, S.One),), ((X, S.One),)
SERIES = Transseries(((X, S(3)), (ONE, S(-2)), (RECIPROCAL, S(5))))


@pytest.fixture
def ring():
    return TransseriesRing(ConstantOracle(), 4)


def evaluate_monomial(monomial):
    return evaluate_reference(build_monomial_expression(monomial, x), POINT)


def evaluate_series(series):
    return MP.fsum(evaluate_reference(c) * evaluate_monomial(monomial) for monomial, c in series.terms)


@pytest.mark.parametrize(
    ("compute_series", "compute_reference"),
    [
        (lambda ring: ring.multiply(SERIES, SERIES), lambda value: value**2),
        (lambda ring: ring.compute_power(SERIES, S(-1)), lambda value: 1 / value),
        (lambda ring: ring.compute_power(SERIES, Rational(1, 3)), MP.cbrt),
        (lambda ring: ring.compute_exp(SERIES), MP.exp),
        (lambda ring: ring.compute_log(SERIES), MP.log),
        (lambda ring: ring.add(SERIES, ring.compute_log(SERIES)), lambda value: value + MP.log(value)),
    ],
    ids=["multiply", "reciprocal", "root", "exp", "log", "add"],
)
def test_operation_is_accurate_to_its_error_term(ring, compute_series, compute_reference):
    result = compute_series(ring)
    assert len(result.terms) == ring.max_terms
    error = abs(evaluate_series(result) - compute_reference(evaluate_series(SERIES)))
    assert error <= 100 * evaluate_monomial(result.error)


def test_monomials_are_ordered_by_growth(ring):
    increasing = [((X, S.NegativeOne),), RECIPROCAL, ONE, ((3, S.One),), LOG_X, X, EXP_X, ((EXP_X, S.One),)]
    for i, left in enumerate(increasing):
        for j, right in enumerate(increasing):
            assert ring.compare_monomials(left, right) == (i > j) - (i < j)


@pytest.mark.parametrize("monomial", [X, RECIPROCAL, ((1, S(-3)),), EXP_X, ((((1, S(2)),), S(-1)),)], ids=str)
def test_integrated_term_differentiates_to_term(ring, monomial):
    ((result, coefficient),) = ring.integrate_term(monomial, S(7)).terms
    derivative = diff(coefficient * build_monomial_expression(result, x), x)
    assert is_close(evaluate_reference(derivative, POINT) / evaluate_monomial(monomial), 7, tolerance=1e-6)


def test_cancelled_series_has_no_sign(ring):
    logarithm = ring.compute_log(SERIES)
    with pytest.raises(InsufficientTermsError):
        ring.get_eventual_sign(ring.add(logarithm, ring.scale(logarithm, S.NegativeOne)))


def test_negative_series_has_no_logarithm_or_root(ring):
    negative = ring.scale(SERIES, S.NegativeOne)
    with pytest.raises(DomainError):
        ring.compute_log(negative)
    with pytest.raises(DomainError):
        ring.compute_power(negative, S.Half)
