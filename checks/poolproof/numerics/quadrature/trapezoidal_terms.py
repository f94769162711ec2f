"""The terms of the trapezoidal rule, evaluated in batches from the main peak outwards."""

from collections.abc import Callable
from itertools import accumulate, repeat
from math import ceil, log, sqrt
from operator import mul

from flint import arb

from poolproof.numerics.backends.arb_array import BallArray
from poolproof.numerics.precision import get_power_of_two
from poolproof.numerics.quadrature.peak_search import Peak
from poolproof.numerics.quadrature.transformed_integrand import UNUSED_LOGARITHM, TransformedIntegrand
from poolproof.numerics.quadrature.trapezoidal_nodes import Grid

BLOCK_SIZE = 4
"""Nodes are added in multiples of this, so that every second and every fourth node form coarser rules."""
INITIAL_BATCH_SIZE = 48
"""About the shortest tail at 50 digits."""
MAX_BATCH_SIZE = 96
"""Far beyond the end of a tail, a term can overflow or cancel."""
MAX_NODES_PER_BIT = 8
"""With more nodes in one tail, graded panels are faster."""

type TermEvaluator = Callable[[Grid, int, int, int], list[arb]]
"""Takes a grid, and the arguments of its `get_nodes`."""


class TermSequence:
    """If `is_symmetric`, the integrand and `grid` are both even, so only the right tail is evaluated."""

    def __init__(
        self, integrand: TransformedIntegrand, peak: Peak, grid: Grid, target_bits: int, is_symmetric: bool
    ) -> None:
        self._integrand, self._grid, self._target_bits = integrand, grid, target_bits
        self._is_symmetric, self._evaluate = is_symmetric, _build_term_evaluator(integrand, peak)
        self._max_term = arb(0)
        self.node_counts: dict[int, int] = {}
        """In each direction that has been evaluated."""

    def evaluate_until_negligible(self, peak_offsets: list[float]) -> list[arb] | None:
        """All terms from left to right, past each of `peak_offsets`. None if a tail does not end."""
        if self._is_symmetric:
            right = self._evaluate_tail(1, max([0, *map(abs, peak_offsets)]))
            # The zero stands for a term beyond the end of the tail, and completes its block.
            return right and [arb(0), *right[:0:-1], *right]
        right = self._evaluate_tail(1, max([0, *peak_offsets]))
        left = right and self._evaluate_tail(-1, -min([0, *peak_offsets]))
        return right and left and [*reversed(left), *right]

    def get_last_offset(self, direction: int) -> arb:
        count = self.node_counts[direction]
        (offset,) = self._grid.get_nodes(direction, count - 1, count).offsets
        return offset

    def sum_shifted(self, shifts: list[float]) -> arb:
        """Over the same range, with the grid moved by each of `shifts`, which are symmetric about 1/2."""
        terms = [
            term
            for shift in shifts
            for direction, count in self.node_counts.items()
            for term in self._evaluate_batch(self._grid._replace(shift=shift), direction, 0, count)
        ]
        return sum(terms, arb(0)) * (2 if self._is_symmetric else 1)

    def _evaluate_batch(self, grid: Grid, direction: int, start: int, stop: int) -> list[arb]:
        self._integrand.context.budget.charge((stop - start) * self._integrand.sample_work)
        return self._evaluate(grid, direction, start, stop)

    def _evaluate_tail(self, direction: int, min_offset: float) -> list[arb] | None:
        """The terms past `min_offset`, until they are 2^−target_bits of the largest one.

        None if a term is not finite, or the node limit is reached.
        """
        values: list[arb] = []
        tolerance, target_nats = get_power_of_two(-self._target_bits), self._target_bits * log(2)
        batch_size: float = INITIAL_BATCH_SIZE
        if self._integrand.is_gaussian:
            degree = self._integrand.form.gaussian_cofactor_degree
            batch_size = sqrt(2 * target_nats) / self._grid.step + 2 + degree
        while (start := len(values)) < MAX_NODES_PER_BIT * self._target_bits:
            stop = self.node_counts[direction] = start + BLOCK_SIZE * ceil(batch_size / BLOCK_SIZE)
            values += self._evaluate_batch(self._grid, direction, start, stop)
            if not (last_terms := _add_magnitudes(values, stop)).is_finite():
                return None
            self._max_term = max(
                self._max_term, last_terms, *map(arb.abs_lower, values[start :: 4 * BLOCK_SIZE])
            )
            is_negligible = last_terms <= self._max_term * tolerance
            if is_negligible and (not min_offset or abs(self.get_last_offset(direction)) > min_offset):
                return values
            earlier_terms = _add_magnitudes(values, stop - BLOCK_SIZE)
            earlier_drop, drop = (
                float((self._max_term / terms).log()) for terms in (earlier_terms, last_terms)
            )
            batch_size = min(MAX_BATCH_SIZE, _predict_remaining_nodes(earlier_drop, drop, target_nats, stop))
        return None


def _add_magnitudes(values: list[arb], stop: int) -> arb:
    """Of the two terms before `stop`, since one can be near a root."""
    return (values[stop - 1].abs_upper() + values[stop - 2].abs_upper()).mid()


def _predict_remaining_nodes(earlier_drop: float, drop: float, target_nats: float, node_count: int) -> float:
    """From the drops in nats at the ends of the last block. A double exponential tail is the shortest."""
    if not 1 < earlier_drop < drop < target_nats:
        return 2 * BLOCK_SIZE + node_count / 4
    return BLOCK_SIZE * (log(target_nats / drop) / log(drop / earlier_drop) + 1)


def _build_term_evaluator(integrand: TransformedIntegrand, peak: Peak) -> TermEvaluator:
    if integrand.is_gaussian:
        return _build_gaussian_evaluator(integrand, peak)
    sample, center = integrand.ball_sampler, peak.position
    scale = peak.width if integrand.is_real_line else center.exp()
    needs_u = not integrand.is_bounded and integrand.form.needs_logarithm

    def evaluate_terms(grid: Grid, direction: int, start: int, stop: int) -> list[arb]:
        nodes = grid.get_nodes(direction, start, stop)
        values: BallArray
        if integrand.is_real_line:
            points = center + scale * nodes.offsets
            values = sample(points, points)
        else:
            values = sample(
                center + nodes.offsets if needs_u else UNUSED_LOGARITHM, scale * nodes.exp_offsets
            )
        return values.balls if grid.is_uniform else list(map(mul, values, nodes.weights, strict=True))

    return evaluate_terms


def _build_gaussian_evaluator(integrand: TransformedIntegrand, peak: Peak) -> TermEvaluator:
    """At equispaced nodes the ratios of a Gaussian's values are geometric, which saves the exponentials."""
    form, center, scale = integrand.form, peak.position, peak.width
    constant, linear, quadratic = (
        integrand.context.evaluate(coefficient) for coefficient in form.gaussian_coefficients
    )
    sample_cofactor = None
    if form.gaussian_cofactor != 1:
        sample_cofactor = integrand.context.prepare_function(form.gaussian_cofactor, form.distance)

    def evaluate_terms(grid: Grid, direction: int, start: int, stop: int) -> list[arb]:
        first, second = grid.get_nodes(direction, start, start + 2).offsets
        origin, step, count = center + scale * first, scale * (second - first), stop - start
        first_ratio = arb.exp((linear + quadratic * (2 * origin + step)) * step)
        ratio_factor = arb.exp(2 * quadratic * step * step)
        ratios = accumulate(repeat(ratio_factor, count - 2), mul, initial=first_ratio)
        values = accumulate(ratios, mul, initial=arb.exp((quadratic * origin + linear) * origin + constant))
        if sample_cofactor is None:
            return list(values)
        points = BallArray(accumulate(repeat(step, count - 1), initial=origin))
        return list(BallArray(values) * sample_cofactor(points))

    return evaluate_terms
