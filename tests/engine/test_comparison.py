"""The precision at which a point is decided, where a side cancels."""

import pytest
from flint import fmpq
from sympy import Integral, Rational, Sum, cos, erf, exp, oo, pi, sin, sqrt, symbols, zeta

from poolproof import claim, equal, positive
from poolproof.engine.example_result import Status
from poolproof.engine.runner import ClaimRunner
from poolproof.numerics.precision import get_precision_bits, working_precision
from poolproof.settings import Settings

a, k, x = symbols("a k x")
BITS = get_precision_bits(Settings.digits)
DENSITY = exp(-(x**2)) / sqrt(pi)


def compare_sides(*sides, value):
    with working_precision(BITS):
        runner = ClaimRunner(claim(equal(*sides), over={a: positive}), Settings())
        return runner.confirm_failure(runner.compare_at({"a": fmpq(value)}))


@pytest.mark.parametrize(
    ("left", "right", "value", "expected_bits"),
    [
        # The formula cancels 150 bits, and the integral none.
        (Integral(DENSITY, (x, a, oo)), (1 - erf(a)) / 2, 10, BITS),
        # The integral cancels 23 bits.
        (Integral(cos(a * x) * DENSITY, (x, -oo, oo)), exp(-(a**2) / 4), 8, BITS + 64),
        # The tail of the series is 300 bits below its head.
        (Sum(k**-a, (k, 1, oo)), zeta(a), 40, BITS),
    ],
    ids=str,
)
def test_cancellation_costs_only_missing_bits(left, right, value, expected_bits):
    result = compare_sides(left, right, value=value)
    assert (result.status, result.bits) == (Status.HOLDS, expected_bits)
    assert result.digits >= Settings.digits
    assert compare_sides(left, right * (1 + Rational(1, 10**48)), value=value).status is Status.FAILS


def test_chain_of_cancelling_integrals_is_compared_at_each_link():
    first, second = (Integral(factor * DENSITY, (x, -oo, oo)) for factor in (a * x**3, sin(a * x)))
    assert compare_sides(first, second, first, value=1).status is Status.HOLDS
    assert compare_sides(first, second, Rational(1, 10**20), value=1).status is Status.FAILS
