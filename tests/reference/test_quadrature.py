"""An integral whose nodes miss the peak of the integrand never contradicts a value."""

import pytest
from sympy import Integer, Integral, exp, oo, symbols

from poolproof import check, claim, less, real
from poolproof.claims.results import ReasonCode
from poolproof.reference.evaluation import ReferenceEvaluator

x, t = symbols("x t")
GAUSSIAN_MASS = Integral(exp(-(t**2) / 2), (t, -oo, x))


@pytest.mark.parametrize(("exponent", "expected"), [(0, False), (6, True), (20, True), (100, True)])
def test_unresolved_integral_is_heuristic(exponent, expected):
    reference = ReferenceEvaluator({x: Integer(10**exponent)}, get_breakpoints=lambda _: ())
    assert reference.estimate_value(GAUSSIAN_MASS, 40).is_heuristic is expected


@pytest.mark.parametrize("exponent", [20, 50, 100])
def test_distant_bound_causes_no_internal_error(exponent):
    result = check(claim(less(GAUSSIAN_MASS, 1), over={x: real}), at={x: 10**exponent})
    assert result.reason_code is ReasonCode.RELATION_FAILS
