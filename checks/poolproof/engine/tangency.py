"""Detection, by interval halving, of a strict inequality whose sides meet at an irrational point."""

from collections.abc import Callable
from itertools import pairwise

from flint import arb, fmpq

from poolproof.engine.example_result import ExampleResult, Obstacle, Status
from poolproof.generation.points import Point
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import select_exact

MAX_HALVINGS = 150
MIN_EDGE_RATIO = 1.5
"""Near a tangency the gap is quadratic, so it is several times wider at the edge than at the best point."""
TANGENCY_RATIO = 1e-30
"""A gap that has fallen steadily by this factor has no positive minimum that an author would intend."""


def detect_tangency(
    point: Point, sampler: DomainSampler, compare_at: Callable[[Point], ExampleResult]
) -> ExampleResult | None:
    """Minimise the gap along each symbol. A failure or a tie if it closes, and otherwise None."""
    for name, value in point.items():
        if isinstance(value, fmpq) and value and (result := _minimize_gap(point, name, sampler, compare_at)):
            return result
    return None


def _minimize_gap(
    point: Point, name: str, sampler: DomainSampler, compare_at: Callable[[Point], ExampleResult]
) -> ExampleResult | None:
    centre = fmpq(point[name])
    radius, initial_gap = abs(centre) / 1000, None
    for _ in range(MAX_HALVINGS):
        values = [centre + offset * radius / 2 for offset in range(-2, 3)]
        points = [
            sampler.build_point({n: select_exact(v) for n, v in (point | {name: x}).items()}) for x in values
        ]
        results = [compare_at(candidate) for candidate in points if candidate is not None]
        if failure := next((result for result in results if result.is_failure), None):
            return failure
        if len(results) < len(values) or not all(result.values for result in results):
            return None
        gaps = list(map(_get_min_gap, results))
        best_index, edge_gap = gaps.index(min(gaps)), min(gaps[0], gaps[-1])
        initial_gap = edge_gap if initial_gap is None else initial_gap
        if not MIN_EDGE_RATIO * gaps[best_index] < edge_gap:
            return None
        if edge_gap < initial_gap * TANGENCY_RATIO:
            reason = "the sides of a strict inequality seem to meet, at a point that is not rational"
            return ExampleResult(Status.UNDECIDED, point, reason=reason, obstacle=Obstacle.TIE)
        centre, radius = values[best_index], radius / 2
    return None


def _get_min_gap(result: ExampleResult) -> arb:
    return min((right - left).mid() for left, right in pairwise(result.values))
