"""Sums, products and powers: exact for rationals of moderate size, and otherwise by mpmath."""

from collections.abc import Callable
from functools import reduce
from operator import add, mul
from random import Random

from gmpy2 import mpq
from mpmath.libmp import mpf_pow

from poolproof.reference.numbers import (
    GUARD_BITS,
    MP,
    AbstentionError,
    Number,
    UndefinedError,
    add_rationals,
    get_magnitude,
    is_finite,
    to_float,
)

ZERO, ONE = mpq(0), mpq(1)
MAX_EXACT_BITS = 20_000
LONG_SUM_TERMS = 8
MAX_ARGUMENT_BITS = 300
"""mpmath raises its precision by the magnitude of an argument, and can exhaust the memory doing so."""


class ScalarArithmetic:
    """With `variant` ±1, each inexact result is perturbed."""

    def __init__(self, variant: int, charge: Callable[[float], None]) -> None:
        self.variant, self.charge = variant, charge
        self.is_heuristic = False
        """Whether a method was used that can converge to a wrong value."""
        self._random = Random(0) if variant else None

    def perturb(self, value: Number) -> Number:
        if self._random is None or type(value) is mpq:
            return value
        return value * (1 + MP.ldexp(self.variant * self._random.uniform(-1, 1), GUARD_BITS - MP.prec))

    def round(self, value: Number) -> Number:
        if self.variant and type(value) is mpq:
            is_exact = value.denominator.bit_count() == 1 and value.numerator.bit_length() < MP.prec
            return to_float(value) if is_exact else self.perturb(to_float(value))
        return to_float(value)

    def add(self, terms: list[Number]) -> Number:
        """The rational terms are added exactly, because they may cancel."""
        exact = [term for term in terms if type(term) is mpq]
        total = sum(exact, ZERO) if len(exact) < LONG_SUM_TERMS else add_rationals(exact)
        if len(exact) == len(terms):
            return total
        floats = [term for term in terms if type(term) is not mpq]
        if exact:
            floats.append(self.round(total))
        return self.perturb(reduce(add, floats))

    def multiply(self, factors: list[Number]) -> Number:
        for factor in factors:
            if type(factor) is not mpq:
                return self.perturb(reduce(mul, map(self.round, factors)))
        return reduce(mul, factors, ONE)

    def compute_power(self, base: Number, exponent: Number) -> Number:
        is_integer = exponent.denominator == 1 if type(exponent) is mpq else MP.isint(exponent)
        if (not base and exponent < 0) or (not is_integer and base < 0):
            raise UndefinedError(base, exponent)
        if type(base) is type(exponent) is mpq and is_integer:
            bit_count = max(base.numerator.bit_length(), base.denominator.bit_length())
            if bit_count * abs(exponent) < MAX_EXACT_BITS:
                return base**exponent.numerator
        base, exponent = self.round(base), self.round(exponent)
        magnitude = get_magnitude(exponent)
        if not (is_finite(base) and is_finite(exponent)) or magnitude > MAX_ARGUMENT_BITS:
            raise AbstentionError
        # The exponential amplifies the rounding error of log(base) by |exponent · log(base)|.
        lost_bits = max(0, magnitude + get_magnitude(base).bit_length())
        return self.perturb(MP.make_mpf(mpf_pow(base._mpf_, exponent._mpf_, MP.prec + lost_bits, "n")))
