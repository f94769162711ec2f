"""The reference evaluator's numbers: exact rationals, and mpmath's floats."""

from typing import Any

from gmpy2 import lcm, mpfr, mpq, mpz
from mpmath.ctx_mp import MPContext
from mpmath.libmp import finf, fnan, fninf, from_man_exp

type Number = Any

MP = MPContext()
GUARD_BITS = 24
"""Rounding errors are this far below the perturbations, so the perturbations dominate the error estimate."""


class UndefinedError(Exception):
    """An operation has no real value at `operands`."""

    def __init__(self, *operands: Number) -> None:
        super().__init__()
        self.operands = operands


class AbstentionError(Exception):
    """The reference evaluator cannot compute the value."""


def to_float(value: Number) -> Number:
    """MPFR rounds a rational at a fraction of the cost of mpmath's `from_rational`."""
    if type(value) is not mpq:
        return value
    mantissa, exponent = mpfr(value, MP.prec).as_mantissa_exp()
    return MP.make_mpf(from_man_exp(mantissa, int(exponent)))


def is_finite(value: Number) -> bool:
    """For a float. `MP.isfinite` accepts every type, and costs as much as a multiplication."""
    return value._mpf_ not in (finf, fninf, fnan)


def get_magnitude(value: Number) -> int:
    """The least n with |value| < 2ⁿ, for a finite float. It is 0 for zero."""
    _, _, exponent, bit_count = value._mpf_
    return int(exponent + bit_count)


def add_numbers(first: Number, second: Number) -> Number:
    return first + second if type(first) is type(second) else to_float(first) + to_float(second)


def add_rationals(terms: list[Number]) -> Number:
    """Over a common denominator. For a long sum, reducing each partial sum would be most of the cost."""
    numerator, denominator = mpz(0), mpz(1)
    for term in terms:
        common = lcm(denominator, term.denominator)
        numerator = numerator * (common // denominator) + term.numerator * (common // term.denominator)
        denominator = common
    return mpq(numerator, denominator)


def to_integer(value: Number) -> int:
    if type(value) is not mpq or value.denominator != 1:
        raise AbstentionError
    return int(value.numerator)
