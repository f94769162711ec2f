"""Plain numerical methods for series, limits and derivatives. Each `variant` has its own nodes."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import comb

from gmpy2 import mpq

from poolproof.reference.numbers import (
    GUARD_BITS,
    MP,
    AbstentionError,
    Number,
    UndefinedError,
    add_numbers,
    to_float,
    to_integer,
)

type Function = Callable[[Number], Number]

MIN_SERIES_TERMS = 40
MAX_SERIES_TERMS = 400
NEGLIGIBLE_RUN = 12


def get_indices(low: Number, high: Number) -> Iterator[Number]:
    first, last = to_integer(low), to_integer(high)
    if last < first - 1:
        raise AbstentionError
    return map(mpq, range(first, last + 1))


def compute_series(function: Function, low: Number, high: Number, is_sum: bool, variant: int) -> Number:
    """Term by term until the terms are negligible, or else by Richardson extrapolation."""
    if high != MP.inf:
        if low != MP.ninf:
            raise AbstentionError
        return compute_series(lambda index: function(-index), -high, MP.inf, is_sum, variant)
    if low == MP.ninf:
        lower = compute_series(function, low, mpq(-1), is_sum, variant)
        upper = compute_series(function, mpq(0), high, is_sum, variant)
        return lower + upper if is_sum else lower * upper
    first, total, negligible_count, partials = to_integer(low), MP.mpf(not is_sum), 0, []
    for count in range(MAX_SERIES_TERMS * (2 + variant)):
        term = to_float(function(mpq(first + count)))
        previous, total = total, total + term if is_sum else total * term
        partials.append(total)
        negligible_count = (
            negligible_count + 1 if total and abs(total - previous) <= abs(total) * MP.eps else 0
        )
        if negligible_count >= NEGLIGIBLE_RUN and count >= MIN_SERIES_TERMS * (2 + variant):
            return total
    # Extrapolation in 1/n of the partial results at n = 2, 4, 8, ..., which an alternating series also suits.
    values = [partials[2**power - 1] for power in range(2, len(partials).bit_length())]
    for order in range(1, len(values)):
        values = [(2**order * fine - coarse) / (2**order - 1) for coarse, fine in pairwise(values)]
    return values[0]


def compute_limit(function: Function, get_point: Callable[[], Number], side: str, variant: int) -> Number:
    """The value at one point very near the limit point."""
    bits = (MP.prec - GUARD_BITS) * (3 + variant) // 2
    direction = -1 if side == "-" or (side == "+-" and variant < 0) else 1
    with MP.workprec(MP.prec + 3 * bits):
        point = get_point()
        if type(point) is not mpq and MP.isinf(point):
            return to_float(function(int(MP.sign(point)) * mpq(2**bits + (variant > 0))))
        return to_float(function(add_numbers(point, mpq(direction, 2**bits))))


def compute_derivative(function: Function, point: Number, order: int, variant: int) -> Number:
    """A central finite difference, or a forward or backward one for `variant` 1 or -1."""
    function(point)
    step_bits = MP.prec + (abs(MP.mag(to_float(point))) if point else 0)
    step, start = mpq(1, 2**step_bits), mpq(order * (variant - 1), 2)
    with MP.workprec(MP.prec + (order + 1) * step_bits):
        try:
            values = [to_float(function(add_numbers(point, (start + n) * step))) for n in range(order + 1)]
        except UndefinedError:
            raise AbstentionError from None
        terms = ((-1) ** (order - n) * comb(order, n) * value for n, value in enumerate(values))
        return MP.ldexp(MP.fsum(terms), order * step_bits)
