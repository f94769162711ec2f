"""The normal form against mpmath values at random rational points."""

from itertools import product
from random import Random

import pytest
from symbolic_reference import (
    UndefinedError,
    draw_expression,
    draw_rational,
    evaluate_reference,
    get_reference_sign,
    is_close,
    x,
    y,
)
from sympy import Rational, binomial, cosh, erf, erfc, exp, gamma, hyper, log, loggamma, oo, sinh, sqrt

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.lowering import lower
from poolproof.ir.nodes import apply_unevaluated
from poolproof.symbolic.normal_form import is_identically_zero, normalize_expression

HALF = Rational(1, 2)
POSITIVE_POINT = {x: Rational(17, 7), y: Rational(5, 11)}


def get_no_sign(expr):
    return None


def get_sign_at_positive_point(expr):
    return get_reference_sign(expr, POSITIVE_POINT)


@pytest.mark.parametrize("has_signs", [False, True])
def test_normal_form_preserves_values(has_signs):
    rng, compared_count = Random(1), 0
    for _ in range(80):
        expr, point = lower(draw_expression(rng, 3)), {x: draw_rational(rng), y: draw_rational(rng)}
        get_sign = (lambda part, point=point: get_reference_sign(part, point)) if has_signs else get_no_sign
        try:
            expected = evaluate_reference(expr, point)
            normal_form = normalize_expression(expr, get_sign)
        except UndefinedError, InconclusiveError:
            continue
        assert is_close(evaluate_reference(normal_form, point), expected), (expr, point)
        assert expected == 0 or not is_identically_zero(expr, get_sign), (expr, point)
        compared_count += 1
    assert compared_count >= 35


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((x + y) ** 3, x**3 + 3 * x * y * (x + y) + y**3),
        (cosh(x) ** 2, 1 + sinh(x) ** 2),
        (log(12 * x**2 / y), 2 * log(2 * x) + log(3) - log(y)),
        (sqrt(x**2 + 2 * x * y + y**2), x + y),
        ((x * y) ** y, exp(y * log(x)) * y**y),
        (gamma(x + 2), x * (x + 1) * gamma(x)),
        (loggamma(x + 1), loggamma(x) + log(x)),
        (binomial(x, y), binomial(x, x - y)),
        (erfc(x - y) + erfc(y - x), Rational(2)),
        (erf(x / (x + 1)), -erf(1 / (x + 1) - 1)),
    ],
    ids=str,
)
def test_zero_test_accepts_identity_and_rejects_perturbation(left, right):
    assert is_close(evaluate_reference(left, POSITIVE_POINT), evaluate_reference(right, POSITIVE_POINT))
    assert is_identically_zero(lower(left) - lower(right), get_sign_at_positive_point)
    perturbed = lower(right) * (1 + Rational(1, 10**40))
    assert not is_identically_zero(lower(left) - perturbed, get_sign_at_positive_point)


@pytest.mark.parametrize("expr", [sqrt(x**2) - x, abs(x) - x, (x**2) ** y - x ** (2 * y)], ids=str)
def test_zero_test_requires_sign_of_base(expr):
    assert is_identically_zero(lower(expr), get_sign_at_positive_point)
    assert not is_identically_zero(lower(expr), get_no_sign)


def test_zero_test_treats_tuple_argument_as_opaque():
    call = hyper([HALF], [y], x * (x + 1))
    assert is_identically_zero(call - hyper([HALF], [y], x**2 + x), get_no_sign)
    assert not is_identically_zero(call - hyper([y], [HALF], x**2 + x), get_no_sign)


@pytest.mark.parametrize("expr", [x + oo, (x + y + 1) ** 500, 1 / (x * (x + 1) - x**2 - x)], ids=str)
def test_normal_form_rejects_infinite_or_oversized_input(expr):
    with pytest.raises(InconclusiveError):
        normalize_expression(expr, get_no_sign)
    assert not is_identically_zero(expr, get_no_sign)


REWRITES = [
    exp(y) * sqrt(x**2),
    sqrt(x * y) * sqrt(x),
    (x**2) ** Rational(-1, 2),
    x ** Rational(1, 3) + x**y,
    (x**2) ** y,
    log(x * y),
    log(x**2 / (1 + exp(y))),
    gamma(x - 1) / gamma(y + 2),
    loggamma(x * y),
    erfc(x) * erfc(-x),
    abs(x) * y,
    *(
        apply_unevaluated(spec.function, *(y, x)[-len(spec.sample_arguments) :])
        for spec in FUNCTION_TABLE.values()
        if spec.elementary_form and len(spec.sample_arguments) <= 2
    ),
]


@pytest.mark.parametrize("has_signs", [False, True])
@pytest.mark.parametrize("expr", REWRITES, ids=str)
def test_rewrite_preserves_value_at_special_points(expr, has_signs):
    """The normal form must also be defined wherever the expression is."""
    expr, compared_count = lower(expr), 0
    for values in product([-2, -HALF, 0, HALF, 1, 2], repeat=len(expr.free_symbols)):
        point = dict(zip(sorted(expr.free_symbols, key=str), values, strict=True))
        try:
            expected = evaluate_reference(expr, point)
        except UndefinedError:
            continue
        get_sign = (lambda part, point=point: get_reference_sign(part, point)) if has_signs else get_no_sign
        assert is_close(evaluate_reference(normalize_expression(expr, get_sign), point), expected), point
        compared_count += 1
    assert compared_count >= 2


def test_logarithm_of_long_integer_splits_into_small_primes():
    assert is_identically_zero(log(10**60) - 60 * log(10), get_no_sign)
