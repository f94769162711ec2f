"""Terms by recurrence against SymPy's exact values."""

import pytest
from evaluation import assert_encloses, create_context
from sympy import Rational, binomial, gamma, symbols

from poolproof.numerics.summation.recurrence import find_recurrence

k = symbols("k")
THIRD = Rational(1, 3)


@pytest.mark.parametrize(
    "term",
    [
        (k - 2) ** 2 * 5**k / gamma(k + 1),
        binomial(k + THIRD, k) * THIRD ** (2 * k + 1),
        binomial(k + 4, 3) ** -2 * gamma(k + THIRD) / gamma(2 * k + 1),
    ],
    ids=str,
)
def test_recurrence_matches_exact_terms(term):
    terms = find_recurrence(term, k).evaluate_terms(range(3, 43), create_context())
    for index in (3, 4, 34, 35, 42):
        assert_encloses(terms[index - 3], term.subs(k, index))


@pytest.mark.parametrize("term", [1 / gamma(k - 3), binomial(k, 5), (-2) ** k / gamma(k + 1)], ids=str)
def test_recurrence_rejects_nonpositive_condition(term):
    assert find_recurrence(term, k).evaluate_terms(range(20), create_context()) is None


@pytest.mark.parametrize("term", [2**k / k, gamma(9 - k), binomial(9, k), gamma(k**2)], ids=str)
def test_recurrence_requires_unit_slope_gamma(term):
    assert find_recurrence(term, k) is None
