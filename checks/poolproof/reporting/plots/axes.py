"""Selection of the range of a plot's horizontal axis."""

import math
from dataclasses import dataclass

from flint import fmpq

from poolproof.generation.intervals import NumericInterval
from poolproof.numerics.backends.float64 import to_float

INTEGER_RANGE_LENGTH = 16
MIN_LOG_INTEGER_RATIO = 100
MIN_RADIUS = 4
MAX_UNCLIPPED_WIDTH = 20


def to_rational(value: float) -> fmpq:
    return fmpq(*value.as_integer_ratio())


@dataclass(frozen=True)
class AxisRange:
    low: float
    high: float
    is_logarithmic: bool = False
    is_integer: bool = False

    def interpolate(self, fraction: float) -> fmpq:
        """Return the value at `fraction` of the range. As an exact float64, it needs no rounding."""
        if self.is_logarithmic:
            value = self.low ** (1 - fraction) * self.high**fraction
        else:
            value = self.low + fraction * (self.high - self.low)
        return to_rational(round(value) if self.is_integer else value)

    def zoom_to(self, value: fmpq) -> AxisRange:
        """Return a linear subrange around `value`."""
        center = to_float(value)
        radius = max(abs(center), MIN_RADIUS) if self.is_integer else abs(center) or 1
        low = 0 if self.is_logarithmic and not self.is_integer else self.low
        return AxisRange(
            max(low, center - radius), min(self.high, center + radius), is_integer=self.is_integer
        )


def select_axis_range(value: fmpq, interval: NumericInterval, max_exponent: int) -> AxisRange:
    """Return all of `interval` if it is short, and otherwise a subrange that contains `value`.

    A logarithmic range spans 10^±`max_exponent`, extended to include `value`.
    """
    center = to_float(value)
    if interval.is_integer:
        return _select_integer_range(center, interval)
    low = -math.inf if interval.low is None else to_float(interval.low)
    high = math.inf if interval.high is None else to_float(interval.high)
    scale = 10.0**max_exponent
    spans_all_scales = low * scale < 1 and high > scale
    is_extreme_value = (center * scale < min(1, high) or center > scale) and high > scale * low
    if center > 0 and low >= 0 and (spans_all_scales or is_extreme_value):
        return AxisRange(
            max(low, min(center / 10, 1 / scale)), min(high, max(center * 10, scale)), is_logarithmic=True
        )
    if high - low <= MAX_UNCLIPPED_WIDTH + 4 * abs(center):
        return AxisRange(low, high)
    radius = max(MIN_RADIUS, 2 * abs(center))
    return AxisRange(max(low, -radius), min(high, radius))


def _select_integer_range(center: float, interval: NumericInterval) -> AxisRange:
    first = interval.first_integer
    if first is None:
        first = int(center) - INTEGER_RANGE_LENGTH // 2
    last = max(first + INTEGER_RANGE_LENGTH, center + 2)
    if interval.last_integer is not None:
        last = min(last, max(interval.last_integer, center))
    return AxisRange(first, last, is_logarithmic=0 < MIN_LOG_INTEGER_RATIO * first < last, is_integer=True)
