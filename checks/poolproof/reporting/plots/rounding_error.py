"""Plots the forward error of a user's function, in decimal digits, against the magnitude of one input."""

import math
from contextlib import suppress
from dataclasses import replace

from poolproof.claims.relations import Computes
from poolproof.engine.backward_error import BackwardErrorComparator
from poolproof.generation.points import Point
from poolproof.ir.exceptions import EvaluationError
from poolproof.numerics.precision import BudgetExceededError
from poolproof.reporting.plots.evaluation import PRECISION_DIGITS, PlotEvaluator
from poolproof.reporting.plots.model import Plot, PlotKind, Series
from poolproof.reporting.plots.sampling import sample_functions
from poolproof.reporting.plots.sweeps import generate_sweeps

MAX_EXPONENT = 16


def plot_rounding_error(evaluator: PlotEvaluator, relation: Computes) -> Plot | None:
    """Plot against the input for which the error is largest and varies most."""
    comparator = BackwardErrorComparator(relation, evaluator.sampler, PRECISION_DIGITS)
    total_digits = comparator.format.digits

    def count_lost_digits(point: Point) -> float:
        try:
            return max(0, total_digits - comparator.count_correct_digits(point))
        except EvaluationError:
            return math.nan

    plots = []
    with suppress(BudgetExceededError):
        for sweep in generate_sweeps(evaluator, MAX_EXPONENT, prefer_positive=True):
            function = sweep.restrict_function(count_lost_digits)
            [points] = sample_functions([function], sweep.x_range, evaluator.budget, sweep.witness_x)
            series = Series(r"\text{digits lost}", points)
            if series.y_values:
                plot = sweep.build_plot(PlotKind.ROUNDING_ERROR, [series])
                plots.append(replace(plot, max_digits_lost=total_digits - relation.digits))
    return max(plots, key=lambda plot: sum(plot.y_values) * plot.series[0].y_extent, default=None)
