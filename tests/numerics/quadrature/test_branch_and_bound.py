import math

import pytest
from evaluation import create_context
from flint import arb
from sympy import S, cos, exp, oo, symbols

from poolproof.ir.exceptions import InconclusiveError
from poolproof.numerics.quadrature import branch_and_bound
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand

x = symbols("x")


def find_feature_positions(expr, low, high):
    integrand = TransformedIntegrand(expr, x, S(low), S(high), create_context())
    seeds = branch_and_bound.FeatureSearch(integrand, arb.neg_inf()).find_seeds()
    return sorted(float(integrand.invert_transform(position)) for position, _ in seeds)


def test_search_finds_each_maximum_of_periodic_exponent():
    positions = find_feature_positions(exp(10**6 * cos(x)), 1, 20)
    for index in (1, 2, 3):
        assert any(abs(position - 2 * math.pi * index) < 0.01 for position in positions)


def test_monotone_argument_has_no_feature():
    assert find_feature_positions(exp(-x - exp(-x)), -oo, oo) == []


def test_search_gives_up_when_mass_may_remain(monkeypatch):
    monkeypatch.setattr(branch_and_bound, "MAX_CELLS", 50)
    with pytest.raises(InconclusiveError):
        find_feature_positions(exp(10**6 * cos(x)), 0, 1000)
