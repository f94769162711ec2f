"""The published strategies. SymPy's own comparisons are the reference for membership."""

import pytest
from hypothesis import find, given, settings
from sympy import IndexedBase, Rational, Sum, pi, symbols

import poolproof
from poolproof import InvalidInput, at_most, between, claim, equal, less, vector
from poolproof.strategies import from_claim, from_domain

x, y, n, k = symbols("x y n k")
v = IndexedBase("v")


@pytest.mark.parametrize(
    ("domain", "is_member"),
    [
        (poolproof.real, lambda value: value.is_Rational),
        (poolproof.positive, lambda value: value > 0),
        (poolproof.natural, lambda value: value.is_Integer and value >= 0),
        (between(3, pi), lambda value: 3 < value < pi),
        (between(-pi, 0, closed=True), lambda value: -pi <= value <= 0),
        (vector(poolproof.integer, 40), lambda value: len(value) == 40 and all(e.is_Integer for e in value)),
        (poolproof.simplex(3), lambda value: sum(value) == 1 and min(value) > 0),
        (poolproof.observed([2, 7]), lambda value: value == (2, 7)),
    ],
)
def test_domain_values_are_members(domain, is_member):
    @settings(max_examples=30)
    @given(from_domain(domain))
    def require_member(value):
        assert is_member(value)

    require_member()


@pytest.mark.parametrize(
    ("domain", "is_extreme"),
    [
        (poolproof.positive, lambda value: value < Rational(1, 10**10)),
        (poolproof.real, lambda value: value < -(10**10)),
        (poolproof.real, lambda value: value == 0),
        (poolproof.natural, lambda value: value > 10**9 and value % 2),
        (between(0, 1), lambda value: value > 1 - Rational(1, 10**9)),
        (between(0, pi, closed=True), lambda value: value == pi),
    ],
)
def test_domain_extremes_are_drawn(domain, is_extreme):
    assert is_extreme(find(from_domain(domain), is_extreme, settings=settings(max_examples=2000)))


@pytest.mark.parametrize(
    ("domain", "is_failure", "expected"),
    [
        (poolproof.real, lambda value: value > 3, 4),
        (poolproof.natural, lambda value: value > 5, 6),
        (vector(poolproof.positive, 2), lambda value: value[1] > 2, (1, 3)),
    ],
)
def test_failure_shrinks_to_simple_value(domain, is_failure, expected):
    assert find(from_domain(domain), is_failure) == expected


def test_claim_points_satisfy_narrow_conditions():
    conditions = [less(x, y), at_most(y, x + Rational(1, 10**9))]

    @given(from_claim(claim(less(x, y), over={x: poolproof.real, y: poolproof.real}, given=conditions)))
    def require_conditions(point):
        assert 0 < point["y"] - point["x"] <= Rational(1, 10**9)

    require_conditions()


def test_claim_points_have_dependent_lengths_and_vector_conditions():
    total = Sum(v[k], (k, 1, n))
    over = {n: poolproof.natural, v: vector(poolproof.real, n)}

    @settings(max_examples=30)
    @given(from_claim(claim(less(0, 2 * total), over=over, given=[less(0, total)])))
    def require_conditions(point):
        assert len(point["v"]) == point["n"]
        assert sum(point["v"]) > 0

    require_conditions()


@pytest.mark.parametrize("domain", [between(0, x), vector(poolproof.real, n), "positive"])
def test_from_domain_rejects_dependent_domain_or_other_object(domain):
    with pytest.raises(InvalidInput):
        from_domain(domain)


def test_from_claim_rejects_relation():
    with pytest.raises(InvalidInput):
        from_claim(equal(1, 1))
