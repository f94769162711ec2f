"""Sign inference against the signs of mpmath values."""

from contextlib import suppress
from itertools import product
from random import Random

import pytest
from symbolic_reference import UndefinedError, draw_expression, draw_rational, get_reference_sign, x, y
from sympy import Rational, cosh, erfc, exp, gamma, pi, sqrt

from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.lowering import lower
from poolproof.ir.nodes import apply_unevaluated
from poolproof.symbolic.sign_inference import (
    ALL_SIGNS,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    infer_signs,
)


def test_inferred_signs_contain_actual_sign():
    rng, informative_count = Random(2), 0
    for _ in range(300):
        expr = lower(draw_expression(rng, 2))
        point = {symbol: rng.choice([0, draw_rational(rng), draw_rational(rng)]) for symbol in (x, y)}
        known = {symbol: frozenset({get_reference_sign(symbol, point)}) for symbol in point}
        known[y] |= {rng.choice([-1, 0, 1])}
        try:
            actual = get_reference_sign(expr, point)
        except UndefinedError:
            continue
        signs = infer_signs(expr, known.get)
        assert actual in signs, (expr, point)
        informative_count += signs != ALL_SIGNS
    assert informative_count >= 80


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (pi * x + y**2, POSITIVE),
        (-exp(y) * cosh(y) * erfc(y), NEGATIVE),
        (gamma(x), POSITIVE),
        (gamma(y), ALL_SIGNS),
        (sqrt(y), NONNEGATIVE),
        (1 / y, NONZERO),
        (x**y, POSITIVE),
        (y**x, ALL_SIGNS),
        (x - 1, ALL_SIGNS),
    ],
    ids=str,
)
def test_transfer_functions_with_positive_x(expr, expected):
    assert infer_signs(expr, {x: POSITIVE}.get) == expected


def test_known_signs_intersect_with_inferred_signs():
    assert infer_signs(y**2, {y**2: NONZERO}.get) == POSITIVE


@pytest.mark.parametrize(
    "expr",
    [
        *(x**exponent for exponent in (-2, -1, 3, Rational(1, 2), Rational(-1, 3), y)),
        *(
            apply_unevaluated(spec.function, *(y, x)[-len(spec.sample_arguments) :])
            for spec in FUNCTION_TABLE.values()
            if spec.is_positive or spec.is_positive_above_zero
        ),
    ],
    ids=str,
)
def test_transfer_function_holds_at_special_points(expr):
    compared_count = 0
    for values in product([-2, -1, Rational(-1, 2), 0, Rational(1, 2), 1], repeat=2):
        point = dict(zip((x, y), values, strict=True))
        known = {symbol: frozenset({get_reference_sign(symbol, point)}) for symbol in point}
        with suppress(UndefinedError):
            assert get_reference_sign(expr, point) in infer_signs(expr, known.get), point
            compared_count += 1
    assert compared_count >= 6
