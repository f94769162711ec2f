"""Adaptive sampling of functions for plots: jittered grids, and bisection to detect discontinuities."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from statistics import median

from flint import fmpq

from poolproof.ir.exceptions import InconclusiveError
from poolproof.numerics.backends.float64 import to_float
from poolproof.numerics.precision import WorkBudget
from poolproof.reporting.plots.axes import AxisRange
from poolproof.reporting.plots.model import VISUAL_RESOLUTION, Point2D

type SampledFunction = Callable[[fmpq], float]
"""Returns NaN where the value is undefined or unknown."""

MIN_INTERVALS = 16
MAX_INTERVALS = 64
MIN_FINITE_SAMPLES = 3
GRID_BUDGET_FRACTION = 1 / 3
MAX_BISECTIONS = 8
JUMP_FRACTION = 1 / 16
JUMP_MEDIAN_RATIO = 2.5
"""A step is bisected if it exceeds both this multiple of the median and `JUMP_FRACTION` of the y range."""
MIN_SAMPLES_PER_EXTREMUM = 8


def sample_functions(
    functions: Sequence[SampledFunction], x_range: AxisRange, budget: WorkBudget, extra_x: fmpq | None = None
) -> list[list[Point2D]]:
    """Sample `functions` at `extra_x` and on a common grid, which is refined while `budget` allows."""
    rows: dict[fmpq, list[float]] = {}
    initial_work = budget.spent
    max_work = (budget.limit - initial_work) * GRID_BUDGET_FRACTION
    interval_count = MIN_INTERVALS
    while True:
        fractions = (_jitter_fraction(index / interval_count, x_range) for index in range(interval_count + 1))
        for x in (*map(x_range.interpolate, fractions), extra_x):
            if x is not None and x not in rows:
                rows[x] = [function(x) for function in functions]
        if interval_count == MAX_INTERVALS or 2 * (budget.spent - initial_work) > max_work:
            break
        interval_count *= 2
    return [
        [
            Point2D(to_float(x), row[index] if math.isfinite(row[index]) else math.nan)
            for x, row in sorted(rows.items())
        ]
        for index in range(len(functions))
    ]


def sample_curves(
    functions: Sequence[SampledFunction], x_range: AxisRange, budget: WorkBudget, extra_x: fmpq | None = None
) -> list[list[Point2D]]:
    """Call `sample_functions`, and insert a gap at each jump or pole.

    Raises InconclusiveError if the samples do not resolve the functions.
    """
    curves = sample_functions(functions, x_range, budget, extra_x)
    if all(sum(math.isfinite(y) for _, y in curve) < MIN_FINITE_SAMPLES for curve in curves):
        raise InconclusiveError(f"no function has {MIN_FINITE_SAMPLES} finite samples")
    if x_range.is_integer:
        return curves
    if any(map(_is_undersampled, curves)):
        raise InconclusiveError("a function oscillates faster than the sampling rate")
    return [_insert_gaps(curve, function) for curve, function in zip(curves, functions, strict=True)]


def _jitter_fraction(fraction: float, x_range: AxisRange) -> float:
    """Perturb interior points deterministically, so that a periodic function cannot alias with the grid."""
    if x_range.is_integer or fraction in (0, 1):
        return fraction
    return fraction + math.sin(1e4 * fraction**2) / (3 * MAX_INTERVALS)


def _compute_y_scale(curve: list[Point2D]) -> float:
    """Return the y range, bounded below so that rounding error does not count as variation."""
    values = [y for _, y in curve if math.isfinite(y)] or [0]
    return max(max(values) - min(values), max(map(abs, values)) * VISUAL_RESOLUTION)


def _is_undersampled(curve: list[Point2D]) -> bool:
    noise = _compute_y_scale(curve) * VISUAL_RESOLUTION
    is_increasing = [right.y > left.y for left, right in pairwise(curve) if abs(right.y - left.y) > noise]
    extremum_count = sum(previous != current for previous, current in pairwise(is_increasing))
    return extremum_count > max(2, len(curve) / MIN_SAMPLES_PER_EXTREMUM)


def _insert_gaps(curve: list[Point2D], function: SampledFunction) -> list[Point2D]:
    steps = [abs(right.y - left.y) for left, right in pairwise(curve) if math.isfinite(right.y - left.y)]
    max_step = max(_compute_y_scale(curve) * JUMP_FRACTION, JUMP_MEDIAN_RATIO * median(steps or [0]))
    points = curve[:1]
    for left, right in pairwise(curve):
        points += _bisect_step(left, right, function, max_step, MAX_BISECTIONS)
    return points


def _bisect_step(
    left: Point2D, right: Point2D, function: SampledFunction, max_step: float, remaining_depth: int
) -> list[Point2D]:
    """Return the points in (left, right]. A step that bisection cannot reduce to `max_step` is a gap."""
    step = abs(right.y - left.y)
    if math.isnan(step) or step <= max_step:
        return [right]
    x = (left.x + right.x) / 2
    middle = Point2D(x, function(fmpq(*x.as_integer_ratio())) if remaining_depth else math.nan)
    # Samples closer to a pole would dominate the y range.
    if not min(left.y, right.y) - max_step <= middle.y <= max(left.y, right.y) + max_step:
        return [Point2D(x, math.nan), right]
    return [
        *_bisect_step(left, middle, function, max_step, remaining_depth - 1),
        *_bisect_step(middle, right, function, max_step, remaining_depth - 1),
    ]
