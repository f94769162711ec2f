"""Depth-first enumeration of a small finite domain."""

from collections.abc import Iterator
from itertools import islice

from flint import fmpq

from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.points import Point, Value
from poolproof.generation.sampler import DomainSampler
from poolproof.ir.exceptions import EvaluationError, InconclusiveError

MAX_DIMENSION_VALUES = 16
MAX_TRUNCATED_POINTS = 100
"""A claim whose only symbols are dimensions has too few affordable points to sample from."""


def enumerate_domain(sampler: DomainSampler, max_points: int) -> list[Point] | None:
    """Every point of the domain, or None if there may be more than `max_points`.

    A matrix dimension without an upper bound takes its first few values only.
    """
    try:
        points = list(islice(_extend_point(sampler, {}, max_points), max_points + 1))
        return [point for point in points if sampler.contains(point)] if len(points) <= max_points else None
    except EvaluationError:
        return None


def _extend_point(sampler: DomainSampler, point: Point, max_points: int) -> Iterator[Point]:
    if len(point) == len(sampler.variables):
        yield point
        return
    variable = sampler.variables[len(point)]
    for value in dict.fromkeys(_iterate_values(sampler, variable, point, max_points)):
        yield from _extend_point(sampler, point | {variable.name: value}, max_points)


def _iterate_values(
    sampler: DomainSampler, variable: VariableConstraints, earlier: Point, max_count: int
) -> Iterator[Value]:
    if variable.name in sampler.fixed_values:
        yield sampler.fixed_values[variable.name]
        return
    for interval in sampler.get_intervals(variable, earlier):
        first, last = interval.first_integer, interval.last_integer
        last = _find_implied_maximum(sampler, variable) if last is None else last
        if last is None and first is not None and variable.symbol in sampler.size_symbols:
            values_per_symbol = int(min(max_count, MAX_TRUNCATED_POINTS) ** (1 / len(sampler.free_scalars)))
            last = first + max(2, min(values_per_symbol, MAX_DIMENSION_VALUES)) - 1
        if not variable.shape and interval.only_value is not None:
            yield interval.only_value
        elif (
            not variable.shape
            and interval.is_integer
            and first is not None
            and last is not None
            and last - first < max_count
        ):
            yield from map(fmpq, range(first, last + 1))
        else:
            raise InconclusiveError(f"{variable.name} has more than {max_count} values")


def _find_implied_maximum(sampler: DomainSampler, variable: VariableConstraints) -> int | None:
    """The upper bound that a later symbol imposes, as k ≤ n ≤ 5 does on k."""
    for later in sampler.variables:
        is_above = not later.shape and any(
            root == variable.symbol and slope == 1 for slope, root, _ in later.linear
        )
        maxima = [root for slope, root, _ in later.linear if slope == -1 and root.is_Rational]
        if is_above and maxima:
            return int(min(maxima).floor())
    return None
