"""Vectorised random search for the least margin of a claim in float64. It only proposes points."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import numpy as np
from flint import fmpq
from numpy.random import default_rng
from numpy.typing import NDArray
from sympy import Expr

from poolproof.claims.relations import Sign
from poolproof.generation.points import Point
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import select_exact
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import IntegralNode, SignSwitch, map_arguments
from poolproof.ir.traversal import contains_node, get_free_symbols, get_subexpressions
from poolproof.numerics.backends.float64 import FLOAT64
from poolproof.symbolic.integration import substitute_closed_forms

type Floats = NDArray[np.float64]

SCALES = (1.5, 4, 15, 150)
"""Standard deviations of the coordinates, which are roughly the logarithms of the values."""
POINTS_PER_SCALE = 1000
CONSECUTIVE_INTEGERS = 20_000
MAX_FEASIBLE_INTEGERS = 20
MAX_STARTS = 6
POINTS_PER_REFINEMENT = 60
REFINEMENT_COUNT = 22
REFINEMENT_RATE = 0.45
ROUNDING_MARGIN = 1e-11
"""A relative margin below this is within the rounding error of float64, so its sign means nothing."""
DENOMINATORS = (10, 1000, 10**6, 10**15)


class RandomSearch:
    """Each symbol has a coordinate on the real line, which its linear constraints map into its interval."""

    def __init__(self, sampler: DomainSampler, sides: list[Expr], sign: Sign, seed: int) -> None:
        self.sampler, self.sign = sampler, sign
        self.sides = [_assume_closed_forms(substitute_closed_forms(side)) for side in sides]
        self.symbols = frozenset(variable.symbol for variable in sampler.variables)
        self.integer_symbols = {variable.symbol for variable in sampler.variables if variable.is_integer}
        self.generator = default_rng(seed)

    def find_minimal_margins(self) -> Iterator[list[Point]]:
        """For each local minimum of the margin, its rational approximations from coarse to fine."""
        if len(self.sampler.free_scalars) < len(self.symbols):
            return
        try:
            with np.errstate(all="ignore"):
                minima = [*self._refine_locally(self._select_starts()), *self._scan_integers()]
                points = [self._compute_values(minimum[:, None]) for minimum in minima]
        except EvaluationError:
            return
        for values in points:
            approximations = (self._round_point(values, denominator) for denominator in DENOMINATORS)
            yield [point for point in approximations if point is not None]

    def _select_starts(self) -> Floats:
        scales = np.repeat(SCALES, POINTS_PER_SCALE)
        coordinates = self.generator.normal(size=(len(self.symbols), len(scales))) * scales
        margins = self._compute_margins(coordinates)
        order = np.argsort(margins, kind="stable")
        # The least margins tend to cluster at one end of the domain, so take the best of each scale and sign.
        groups = [scales == scale for scale in SCALES]
        groups += [(scales == SCALES[0]) & (sign * coordinates[0] > 0) for sign in (1, -1)]
        best = dict.fromkeys(order[group[order]][0] for group in groups)
        return np.asarray(
            coordinates[:, [index for index in best if np.isfinite(margins[index])][:MAX_STARTS]]
        )

    def _scan_integers(self) -> Iterator[Floats]:
        """If a side is periodic or has steps, adjacent integers are unrelated, so try each in turn."""
        expressions = [*self.sides, *(constraint.difference for constraint in self.sampler.constraints)]
        specs = (get_spec(type(part)) for expr in expressions for part in get_subexpressions(expr))
        if not any(spec and (spec.is_periodic or not spec.is_continuous) for spec in specs):
            return
        for index, variable in enumerate(self.sampler.variables):
            if variable.is_integer:
                coordinates = self.generator.normal(size=(len(self.symbols), CONSECUTIVE_INTEGERS))
                coordinates[index] = np.log(np.arange(CONSECUTIVE_INTEGERS) + 0.25)
                margins = self._compute_margins(coordinates)
                # A step is inexact in float64, and a periodic condition leaves the examples few points.
                first_feasible = np.flatnonzero(np.isfinite(margins))[:MAX_FEASIBLE_INTEGERS]
                yield from coordinates[:, [margins.argmin(), *first_feasible]].T

    def _refine_locally(self, centres: Floats) -> list[Floats]:
        start_count = centres.shape[1]
        if not start_count or self.sign is Sign.EQUAL:
            return list(centres.T)
        for step in range(REFINEMENT_COUNT):
            offsets = (
                self.generator.normal(size=(*centres.shape, POINTS_PER_REFINEMENT)) * REFINEMENT_RATE**step
            )
            candidates = centres[:, :, None] + offsets
            candidates[:, :, 0] = centres
            margins = self._compute_margins(candidates.reshape(len(centres), -1)).reshape(start_count, -1)
            centres = candidates[:, np.arange(start_count), margins.argmin(axis=1)]
        return list(centres.T)

    def _evaluate(self, expr: Expr, values: dict[str, Floats]) -> Floats:
        return np.asarray(
            self.sampler.evaluator.compile_expression(expr, FLOAT64, self.symbols)(dict(values))
        )

    def _compute_values(self, coordinates: Floats) -> dict[str, Floats]:
        values: dict[str, Floats] = {}
        for variable, u in zip(self.sampler.variables, coordinates, strict=True):
            low, high = np.full_like(u, -np.inf), np.full_like(u, np.inf)
            for slope, root, sign in variable.linear:
                is_lower, bound = self._evaluate(slope, values) > 0, self._evaluate(root, values)
                low = np.where(is_lower | (sign is Sign.EQUAL), np.maximum(low, bound), low)
                high = np.where(~is_lower | (sign is Sign.EQUAL), np.minimum(high, bound), high)
            value = np.select(
                [np.isfinite(low) & np.isfinite(high), np.isfinite(low), np.isfinite(high)],
                [low + (high - low) / (1 + np.exp(-u)), low + np.exp(u), high - np.exp(u)],
                np.sinh(u),
            )
            if variable.is_integer:
                value = np.round(value)
            values[variable.name] = value
        return values

    def _compute_margins(self, coordinates: Floats) -> Floats:
        """The least relative difference between adjacent sides. Negative where the claim seems to fail."""
        values = self._compute_values(coordinates)
        margins = np.full(coordinates.shape[1], np.inf)
        for left, right in pairwise(self._evaluate(side, values) for side in self.sides):
            difference = right - left
            margin = difference / (abs(left) + abs(right) + 1e-300)
            # Against zero every relative difference is 1, so the absolute one breaks the tie.
            tie_breaker = 2 + np.arctan(np.log(abs(difference) + 1e-300) / 50)
            margin = np.where(abs(margin) > 0.999, margin * tie_breaker, margin)
            if self.sign is Sign.EQUAL:
                margin = -abs(margin)
            else:
                margin = np.where(abs(margin) < ROUNDING_MARGIN, abs(margin), margin)
            margins = np.minimum(margins, np.where(np.isfinite(margin), margin, np.inf))
        for constraint in self.sampler.constraints:
            difference = self._evaluate(constraint.difference, values)
            if constraint.sign is not Sign.EQUAL:
                is_satisfied = difference > 0 if constraint.sign is Sign.LESS else difference >= 0
                margins = np.where(is_satisfied, margins, np.inf)
            elif get_free_symbols(constraint.difference) <= self.integer_symbols:
                margins = np.where(abs(difference) < ROUNDING_MARGIN, margins, np.inf)
        return margins

    def _round_point(self, values: dict[str, Floats], denominator: int) -> Point | None:
        if not all(np.isfinite(value[0]) for value in values.values()):
            return None
        return self.sampler.build_point(
            {name: select_exact(_round_value(float(value[0]), denominator)) for name, value in values.items()}
        )


def _round_value(value: float, denominator: int) -> fmpq:
    """A moderate `value` to a fraction, and an extreme one to as many digits as `denominator` has."""
    fraction = Fraction(value).limit_denominator(denominator)
    if not 1e-3 < abs(value) < 1e6 and (denominator > 10 or abs(value) > 1):
        fraction = Fraction(f"{value:.{len(str(denominator)) - 2}e}")
    return fmpq(fraction.numerator, fraction.denominator)


def _assume_closed_forms(expr: Expr) -> Expr:
    """Drop the side conditions of each closed form, which is harmless in a search."""
    if isinstance(expr, SignSwitch) and isinstance(expr.get_arm(-1), IntegralNode):
        return _assume_closed_forms(expr.get_arm(1))
    if isinstance(expr, IntegralNode) or not contains_node(expr, IntegralNode):
        return expr
    return map_arguments(expr, _assume_closed_forms)
