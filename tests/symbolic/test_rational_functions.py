"""Rational function arithmetic against exact evaluation at a point."""

import operator

import pytest
from flint import fmpq

from poolproof.ir.exceptions import InconclusiveError
from poolproof.symbolic.rational_functions import MAX_GENERATORS, ONE, ZERO, RationalFunction

a, b = RationalFunction.from_generator(0), RationalFunction.from_generator(1)
POINT = [fmpq(index + 2, 7) for index in range(MAX_GENERATORS)]


def evaluate_at_point(function):
    return function.numerator(*POINT) / function.denominator(*POINT)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_arithmetic_commutes_with_evaluation(operation):
    left, right = (a + ONE) / b.scale(3), (a - b) ** -2
    expected = operation((POINT[0] + 1) / (3 * POINT[1]), (POINT[0] - POINT[1]) ** -2)
    assert evaluate_at_point(operation(left, right)) == expected


def test_key_is_canonical():
    assert ((a**2 - b**2) / (b - a).scale(2)).key == ((a + b) / ONE.scale(-2)).key
    assert (a / b).key != (b / a).key


def test_division_by_zero_is_inconclusive():
    with pytest.raises(InconclusiveError):
        a / ZERO
