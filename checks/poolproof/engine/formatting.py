"""Decimal text for the values of sides."""

import math
from itertools import pairwise

from flint import arb

from poolproof.numerics.precision import is_infinite

MIN_DIGITS = 12
DIGITS_AFTER_DIFFERENCE = 4


def format_values(values: tuple[arb, ...]) -> tuple[str, ...]:
    """With enough digits to show where adjacent values differ."""
    shared_digits = [
        float((abs(left) / abs(left - right)).log()) / math.log(10)
        for left, right in pairwise(values)
        if left.is_finite() and right.is_finite() and left != right and left != 0
    ]
    digits = int(max([MIN_DIGITS, *(count + DIGITS_AFTER_DIFFERENCE for count in shared_digits)]))
    return tuple(format_ball(value, digits) for value in values)


def format_ball(value: arb, digits: int = MIN_DIGITS) -> str:
    if is_infinite(value):
        return "oo" if value > 0 else "-oo"
    if not value.is_finite():
        return "finite"
    if value.contains(0):
        return "0"
    mantissa, _, exponent = str(value.mid().str(digits, radius=False)).partition("e")
    mantissa = mantissa.rstrip("0").rstrip(".") if "." in mantissa else mantissa
    return f"{mantissa}e{exponent}" if exponent else mantissa
