"""Plots the sides of a relation against one variable."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice

from poolproof.ir.exceptions import InconclusiveError
from poolproof.numerics.precision import BudgetExceededError
from poolproof.reporting.plots.evaluation import PlotEvaluator
from poolproof.reporting.plots.model import Plot, PlotKind, Series, typeset_side_label
from poolproof.reporting.plots.sampling import sample_curves
from poolproof.reporting.plots.sweeps import Sweep, generate_sweeps

MAX_EXPONENT = 2
MAX_SIDES = 6
"""The style sheet has this many line styles."""
MAX_SWEPT_VARIABLES = 3
MIN_RELATIVE_VARIATION = 1 / 1000


def plot_sides(evaluator: PlotEvaluator) -> Plot | None:
    """Return a plot in which a side varies and the sides differ, visibly at the witness if possible."""
    if len(evaluator.claim.relation.sides) > MAX_SIDES:
        return None
    fallback = None
    with suppress(BudgetExceededError):
        for sweep in _generate_candidates(evaluator):
            with suppress(InconclusiveError):
                plot = _plot_sweep(sweep)
                if plot.has_coincident_series or not any(map(_has_variation, plot.series)):
                    continue
                if not plot.is_failure_hidden:
                    return plot
                fallback = fallback or plot
    return fallback


def _generate_candidates(evaluator: PlotEvaluator) -> Iterator[Sweep]:
    for sweep in islice(generate_sweeps(evaluator, MAX_EXPONENT), MAX_SWEPT_VARIABLES):
        yield sweep
        if sweep.witness_x is not None:
            yield replace(sweep, x_range=sweep.x_range.zoom_to(sweep.witness_x))


def _has_variation(series: Series) -> bool:
    return series.y_extent > max(map(abs, series.y_values)) * MIN_RELATIVE_VARIATION


def _plot_sweep(sweep: Sweep) -> Plot:
    evaluator = sweep.evaluator
    sides = evaluator.claim.relation.sides
    finite_sides = [side for side in sides if not side.is_infinite]
    functions = [sweep.restrict_function(partial(evaluator.evaluate, side)) for side in finite_sides]
    curves = sample_curves(functions, sweep.x_range, evaluator.budget, sweep.witness_x)
    series = [
        Series(typeset_side_label(sides, side), curve)
        for side, curve in zip(finite_sides, curves, strict=True)
    ]
    if not all(entry.y_values for entry in series):
        raise InconclusiveError(f"a side has no finite sample in the range of {sweep.symbol}")
    return sweep.build_plot(PlotKind.SIDES, series)
