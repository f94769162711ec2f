import pytest
from evaluation import assert_encloses, create_context
from flint import arb, fmpq
from sympy import (
    E,
    Mod,
    Product,
    Rational,
    S,
    Sum,
    binomial,
    cos,
    coth,
    factorial,
    floor,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from poolproof.ir.exceptions import ConvergentValueUnknownError, DomainError
from poolproof.ir.lowering import lower
from poolproof.numerics.evaluator import Method
from poolproof.numerics.summation.gregory import get_central_coefficients, get_gregory_coefficients

k = symbols("k")


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(
    ("series", "expected"),
    [
        (Sum(1 / factorial(k), (k, 0, oo)), E),
        (Sum(1 / k**2, (k, 1, oo)), pi**2 / 6),
        (Sum(1 / (k * (k + 1)), (k, 1, 10**9)), Rational(10**9, 10**9 + 1)),
        (Sum(1 / (1 + k**2), (k, -oo, oo)), pi * coth(pi)),
        (Sum((-1) ** k / k, (k, 1, oo)), -log(2)),
        (Sum(sin(k) / k, (k, 1, oo)), (pi - 1) / 2),
        (Product(1 - 1 / k**2, (k, 2, oo)), S.Half),
        (Sum(1 / (floor(k / 2) + 1) ** 2, (k, 0, oo)), pi**2 / 3),
        (Sum(floor(k / 200) / 2**k, (k, 0, oo)), Rational(2, 2**200 - 1)),
        (Sum(binomial(S.Half, k) / 2**k, (k, 0, oo)), sqrt(Rational(3, 2))),
        (Product(cos(1 / 2**k), (k, 1, oo)), sin(1)),
    ],
    ids=str,
)
def test_error_estimate_covers_true_error(series, expected, method):
    context = create_context(method)
    assert_encloses(context.evaluate(lower(series)), expected)


def test_harmonic_series_diverges():
    assert create_context().evaluate(lower(Sum(1 / k, (k, 1, oo)))) == arb.pos_inf()


@pytest.mark.parametrize(
    "term", [(-1) ** k, 1 / (k - 3) ** 2, 1 / (k - 10**6), 1 / (2**k * Mod(k, 5))], ids=str
)
def test_undefined_series_raises_domain_error(term):
    with pytest.raises(DomainError):
        create_context().evaluate(lower(Sum(term, (k, 1, oo))))


def test_convergence_is_reported_when_budget_runs_out():
    with pytest.raises(ConvergentValueUnknownError):
        create_context(work=20_000).evaluate(lower(Sum(sin(k / 100) / k**2, (k, 1, oo))))


def test_gregory_coefficients_match_published_values():
    assert get_gregory_coefficients(5) == [fmpq(1, 2), fmpq(1, 12), fmpq(1, 24), fmpq(19, 720), fmpq(3, 160)]


def test_central_coefficients_match_published_values():
    assert get_central_coefficients(3) == [fmpq(1, 24), fmpq(-17, 5760), fmpq(367, 967680)]
