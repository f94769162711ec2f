"""Rounds an exact point to floating-point arguments that are still in the claim's domain."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from flint import fmpq

from poolproof.claims.relations import Sign
from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Point, PointContext, Scalar, Value, iterate_entries, map_entries
from poolproof.generation.sampler import DomainSampler
from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.numerics.backends.float64 import to_float
from poolproof.numerics.context import EvaluationContext

MAX_EXACT_INTEGER = 2**53


class FloatFormat:
    def __init__(self, dtype: Any) -> None:
        info = np.finfo(dtype)
        self.type, self.name = info.dtype.type, info.dtype.name
        self.min_normal, self.max_value = float(info.smallest_normal), float(info.max)
        self.digits: int = info.precision + 1
        """Of the significand, rounded to decimal digits: 16 for float64, and 7 for float32."""


class ArgumentRounder:
    def __init__(self, sampler: DomainSampler, float_format: FloatFormat) -> None:
        self.sampler, self.format = sampler, float_format
        # Floats seldom satisfy an equation exactly, so it holds up to rounding, as a simplex's sum does.
        self._inequalities = [c for c in sampler.constraints if c.sign is not Sign.EQUAL]

    def round_point(self, point: Point) -> Point | None:
        """The exact values of floats next to `point` that are in the domain, or None if none is found."""
        nearest = {
            v.name: map_entries(partial(self._round_entry, v.is_integer), point[v.name])
            for v in self.sampler.variables
        }
        if nearest == point or self._contains(nearest):
            return nearest
        return next(filter(self._contains, self._generate_neighbours(nearest)), None)

    def build_arguments(self, inputs: Point) -> dict[str, Any]:
        """In the order of `over`. The arrays are new, since the function may overwrite them."""
        arguments = {}
        for variable in self.sampler.variables:
            value = inputs[variable.name]
            if variable.is_integer:
                integers = map_entries(int, value)
                arguments[variable.name] = np.array(integers, dtype=np.int64) if variable.shape else integers
            else:
                arguments[variable.name] = np.array(map_entries(to_float, value), dtype=self.format.type)[()]
        return arguments

    def shorten_point(self, point: Point) -> Point:
        """The shortest decimals that round as `point` does, or `point` if they are outside the domain."""
        if (inputs := self.round_point(point)) is None:
            return point
        decimals = {
            v.name: point[v.name] if v.is_integer else map_entries(self._shorten_entry, inputs[v.name])
            for v in self.sampler.variables
        } | self.sampler.observed_values
        is_equivalent = self.sampler.contains(decimals) and self.round_point(decimals) == inputs
        return decimals if is_equivalent else point

    def _shorten_entry(self, entry: fmpq) -> fmpq:
        return fmpq(*Fraction(str(self.format.type(to_float(entry)))).as_integer_ratio())

    def _round_entry(self, is_integer: bool, entry: Scalar) -> fmpq:
        if not isinstance(entry, fmpq):
            entry = EvaluationContext(self.sampler.evaluator, {}).evaluate(entry)
        if is_integer:
            if abs(entry) > MAX_EXACT_INTEGER:
                raise InconclusiveError("an integer is too large for float64")
            return entry
        number = to_float(entry)
        if entry != 0 and not self.format.min_normal < abs(number) < self.format.max_value:
            raise InconclusiveError(f"an input is outside {self.format.name}'s range")
        return fmpq(*self.format.type(number).as_integer_ratio())

    def _get_adjacent_floats(self, entry: fmpq) -> list[fmpq]:
        number = self.format.type(to_float(entry))
        adjacent = (float(np.nextafter(number, self.format.type(limit))) for limit in (-math.inf, math.inf))
        return [
            fmpq(*value.as_integer_ratio())
            for value in adjacent
            if self.format.min_normal <= abs(value) <= self.format.max_value
        ]

    def _generate_neighbours(self, nearest: Point) -> Iterator[Point]:
        """Each entry moved into its own interval, and then each scalar moved alone, for `given`."""
        variables = [v for v in self.sampler.variables if not v.is_integer]
        clamped = dict(nearest)
        for variable in variables:
            try:
                intervals = self.sampler.get_intervals(variable, clamped)
            except DomainError:
                continue
            clamped[variable.name] = map_entries(
                partial(self._clamp_entry, intervals), clamped[variable.name]
            )
        yield clamped
        for variable in variables:
            if isinstance(value := clamped[variable.name], fmpq):
                yield from (clamped | {variable.name: other} for other in self._get_adjacent_floats(value))

    def _clamp_entry(self, intervals: list[NumericInterval], entry: fmpq) -> fmpq:
        candidates = (entry, *self._get_adjacent_floats(entry))
        return next((c for c in candidates if any(c in interval for interval in intervals)), entry)

    def _contains(self, inputs: Point) -> bool:
        context = PointContext(self.sampler.evaluator, inputs)
        arrays = (v for v in self.sampler.variables if v.shape and v.name not in self.sampler.observed_values)
        try:
            return all(self._contains_array(v, inputs[v.name], inputs) for v in arrays) and all(
                constraint.is_satisfied(context) for constraint in self._inequalities
            )
        except DomainError:
            return False

    def _contains_array(self, variable: VariableConstraints, value: Value, inputs: Point) -> bool:
        if variable.is_matrix and not variable.domain.has_structure(
            value, self.sampler.get_shape(variable, inputs)
        ):
            return False
        intervals = self.sampler.get_intervals(variable, inputs)
        return all(any(entry in interval for interval in intervals) for entry in iterate_entries(value))
