"""Deterministic ways to select a value from an interval."""

from collections.abc import Callable

from flint import fmpq

from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Point, Value

ValueSelector = Callable[[NumericInterval], Value | None]
INTERIOR_CANDIDATES = (fmpq(1), fmpq(2), fmpq(1, 2), fmpq(3), fmpq(-1))


def select_interior(interval: NumericInterval) -> Value:
    """The simplest value that is neither zero nor a bound."""
    low, high = interval.low, interval.high
    for value in INTERIOR_CANDIDATES:
        if value in interval and value != low and value != high:
            return value
    if interval.is_integer:
        neighbours = (fmpq(interval.origin + offset) for offset in (1, -1, 0))
        return next(value for value in neighbours if value in interval)
    if low is None:
        return fmpq(1 if high is None else high.ceil() - 1)
    return fmpq(low.floor() + 1) if high is None else (low + high) / 2


def select_exact(value: Value, fallback: ValueSelector | None = None) -> ValueSelector:
    """Selects `value`, unless it is a rational outside the interval. The sampler tests other values."""

    def select_value(interval: NumericInterval) -> Value | None:
        if not isinstance(value, fmpq) or value in interval:
            return value
        return fallback(interval) if fallback else None

    return select_value


def select_existing(point: Point) -> dict[str, ValueSelector]:
    """Each symbol keeps its value, or takes an interior one if a change elsewhere has excluded it."""
    return {name: select_exact(value, select_interior) for name, value in point.items()}


def select_boundary(direction: int, max_exponent: int) -> ValueSelector:
    """Selects the upper (`direction` 1) or lower bound, or its neighbour at the scale 10^±max_exponent."""
    scale = fmpq(10) ** max_exponent

    def select_value(interval: NumericInterval) -> Value:
        if interval.is_integer:
            return fmpq(interval.get_sampled_integers(int(scale))[0 if direction < 0 else -1])
        if direction < 0:
            bound, opposite, is_closed, exact = (
                interval.low,
                interval.high,
                interval.is_lower_closed,
                interval.exact_low,
            )
        else:
            bound, opposite, is_closed, exact = (
                interval.high,
                interval.low,
                interval.is_upper_closed,
                interval.exact_high,
            )
        if bound is None:
            return (
                direction * scale
                if opposite is None or 2 * direction * opposite < scale
                else opposite * scale
            )
        if is_closed:
            return bound if exact is None else exact
        width = fmpq(1) if opposite is None else min(fmpq(1), abs(opposite - bound))
        return bound - direction * width / scale

    return select_value
