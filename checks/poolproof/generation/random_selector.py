"""A random value of an interval, built from small integer choices. Lesser choices give simpler values."""

from collections.abc import Callable
from dataclasses import dataclass

from flint import fmpq

from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Value
from poolproof.generation.selectors import select_boundary

type Choose = Callable[[int], int]
"""Returns an integer in `range(n)`."""

VARIANT_COUNT = 24
ZERO_VARIANT, LOW_VARIANT, HIGH_VARIANT = 21, 22, 23
MAX_ROUND_INTEGER = 100
MAX_UNIFORM_INTEGERS = 20


@dataclass(frozen=True)
class RandomSelector:
    choose: Choose
    max_exponent: int
    """How far from 1 its values may lie, in powers of ten. At 1 they are moderate, and avoid the bounds."""
    integer_count: int = 0
    """If not 0, an integer is one of the first this many."""
    is_short: bool = False
    """Whether a value has at most two significant digits, and a bounded integer is uniform."""

    def __call__(self, interval: NumericInterval) -> Value:
        variant = self.choose(VARIANT_COUNT)
        if self.max_exponent > 1 and (special := _get_special_value(interval, variant)) is not None:
            return special
        # In the order 0, -1, 1, -2, …. One value in four is moderate even beside extreme ones.
        rank = self.choose(2 if variant % 4 == 3 else 2 * self.max_exponent)
        exponent = -(rank + 1) // 2 if rank % 2 else rank // 2
        leading_digit, is_negative = divmod(self.choose(20), 2)
        decimals = 100 * self.choose(100) + (self.choose(100) if variant % 3 == 2 else 0)
        if self.is_short:
            decimals -= decimals % 1000
        # Decimals are subtracted, so that a value above a threshold stays above it when they shrink to 0.
        mantissa = leading_digit + 1 - fmpq(decimals, 10_000)
        sign, is_uniform = -1 if is_negative else 1, variant % 3 == 1
        if interval.is_integer:
            if self.is_short and (integers := _get_small_range(interval)):
                return fmpq(integers[self.choose(len(integers))])
            return self._select_integer(interval, sign, mantissa, exponent, is_uniform)
        return _select_real(interval, sign, mantissa, exponent, is_uniform)

    def _select_integer(
        self, interval: NumericInterval, sign: int, mantissa: fmpq, exponent: int, is_uniform: bool
    ) -> fmpq:
        scale = (10 if self.max_exponent > 1 else 3) ** abs(exponent)
        distance = int((mantissa * (fmpq(self.integer_count, 10) or scale)).ceil()) - 1
        if distance > MAX_ROUND_INTEGER:
            # Otherwise all large integers would be multiples of ten.
            distance += 1 + self.choose(30)
        integers = interval.get_sampled_integers(distance)
        is_bounded = interval.cap is not None or (interval.low is not None and interval.high is not None)
        for value in (interval.origin + sign * distance, interval.origin - sign * distance):
            if value in integers and not (is_bounded and is_uniform and self.max_exponent > 1):
                return fmpq(value)
        return fmpq(integers.start - 1 + ((integers.stop - integers.start) * mantissa / 10).ceil())


def _get_small_range(interval: NumericInterval) -> range | None:
    """The integers of a short bounded interval, such as the indices of a matrix."""
    first, last = interval.first_integer, interval.last_integer
    if first is None or last is None or last - first >= MAX_UNIFORM_INTEGERS:
        return None
    return range(first, last + 1)


def _get_special_value(interval: NumericInterval, variant: int) -> Value | None:
    """Zero or a bound, if it is a member. The exponents reach the other extremes, and shrink by steps."""
    if variant == ZERO_VARIANT and fmpq(0) in interval:
        return fmpq(0)
    if variant == LOW_VARIANT and interval.low is not None and interval.low in interval:
        return select_boundary(-1, 1)(interval)
    if variant == HIGH_VARIANT and interval.high is not None and interval.high in interval:
        return select_boundary(1, 1)(interval)
    return None


def _select_real(
    interval: NumericInterval, sign: int, mantissa: fmpq, exponent: int, is_relative: bool
) -> fmpq:
    """With `is_relative`, the unit is the interval's bound or width instead of 1."""
    low, high, size = interval.low, interval.high, mantissa * fmpq(10) ** exponent
    if low is None and high is None:
        return sign * size
    if low is None or high is None:
        end = high if low is None else low
        step = size * abs(end) if end and is_relative else size
        return high - step if low is None else low + step
    if not is_relative and low < sign * size < high:
        return sign * size
    fraction = size if exponent < -1 else mantissa / 10
    offset = (high - low) * (fraction if fraction < 1 else fmpq(1, 2))
    return low + offset if sign > 0 else high - offset
