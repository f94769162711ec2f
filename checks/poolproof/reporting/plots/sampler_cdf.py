"""Plots the empirical CDF of a sampler's draws beside the CDF of its distribution."""

import math
from contextlib import suppress

import numpy as np

from poolproof.claims.relations import SamplesFrom
from poolproof.engine.sampler_calls import InvalidDrawsError
from poolproof.engine.sampler_comparison import SamplerComparator
from poolproof.engine.user_function import UserFunctionError
from poolproof.ir.exceptions import EvaluationError
from poolproof.reporting.plots.evaluation import PlotEvaluator
from poolproof.reporting.plots.model import Plot, PlotKind, Point2D, Series

SAMPLE_SIZE = 2**14
POINT_COUNT = 41
TAIL_PROBABILITY = 0.01
"""The share of the draws that is left out at each end, so that a heavy tail does not set the scale."""


def plot_sampler_cdf(evaluator: PlotEvaluator, relation: SamplesFrom, seed: int) -> Plot | None:
    comparator = SamplerComparator(evaluator.claim, relation, evaluator.sampler.evaluator, seed)
    sampler, inputs = comparator.bind_sampler(evaluator.base_point)
    try:
        sampler.require_repeatable(POINT_COUNT)
        draws = np.sort(sampler.draw_sample(SAMPLE_SIZE, "plot").draws)
    except InvalidDrawsError, UserFunctionError:
        return None
    low, high = map(float, np.quantile(draws, [TAIL_PROBABILITY, 1 - TAIL_PROBABILITY], method="lower"))
    has_integer_x = bool(np.all(draws == np.floor(draws)))
    if has_integer_x or low == high:
        low, high = low - 1, high + 1
    if not 0 < high - low < math.inf:
        return None
    grid = np.linspace(low, high, POINT_COUNT)
    expected, actual = [], []
    for x in map(float, np.unique(np.round(grid) if has_integer_x else grid)):
        actual.append(Point2D(x, int(np.searchsorted(draws, x, side="right")) / SAMPLE_SIZE))
        probability = math.nan
        with suppress(EvaluationError):
            probability = float(comparator.evaluate_cdf(inputs, x))
        expected.append(Point2D(x, probability))
    return Plot(
        PlotKind.SAMPLER_CDF,
        r"\text{drawn value}",
        [Series(r"\text{distribution}", expected), Series(rf"\text{{{SAMPLE_SIZE} draws}}", actual)],
        has_log_x=False,
        has_integer_x=has_integer_x,
        fixed_values=evaluator.typeset_fixed_values(evaluator.claim.over),
    )
