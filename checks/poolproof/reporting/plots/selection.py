"""Selects the plot of a claim: the first applicable kind that can be computed within the work budget."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from sympy import Integral, Limit, Sum

from poolproof.claims.claim import Claim
from poolproof.claims.relations import Computes, SamplesFrom, Sign
from poolproof.claims.results import Result
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.matrix_shapes import has_matrices
from poolproof.numerics.precision import BudgetExceededError, working_precision
from poolproof.reporting.plots.evaluation import PRECISION_BITS, PlotEvaluator
from poolproof.reporting.plots.limit import plot_limit
from poolproof.reporting.plots.model import Plot
from poolproof.reporting.plots.parameter import plot_sides
from poolproof.reporting.plots.partial_sums import plot_partial_sums
from poolproof.reporting.plots.rounding_error import plot_rounding_error
from poolproof.reporting.plots.sampler_cdf import plot_sampler_cdf
from poolproof.settings import Settings


def illustrate_claim(
    claim: Claim, result: Result, settings: Settings
) -> tuple[tuple[float, ...], Plot | None]:
    """Return the values of the sides, if they are constants that `result` omits, and a plot."""
    constant_sides: tuple[float, ...] = ()
    if any(map(has_matrices, [*claim.relation.sides, *claim.over])):
        return constant_sides, None
    # The candidates share one budget, so exceeding it ends the search. So does having no base point.
    with working_precision(PRECISION_BITS), suppress(BudgetExceededError, EvaluationError):
        evaluator = PlotEvaluator(claim, result.witness, settings)
        if not result.values:
            constant_sides = evaluator.evaluate_constant_sides()
        for build_plot in _generate_candidates(evaluator, result, settings.seed):
            with suppress(EvaluationError):
                if plot := build_plot():
                    return constant_sides, plot
    return constant_sides, None


def _generate_candidates(
    evaluator: PlotEvaluator, result: Result, seed: int
) -> Iterator[Callable[[], Plot | None]]:
    relation = evaluator.claim.relation
    if isinstance(relation, Computes):
        yield partial(plot_rounding_error, evaluator, relation)
        return
    if isinstance(relation, SamplesFrom):
        yield partial(plot_sampler_cdf, evaluator, relation, seed)
        return
    yield from (partial(plot_limit, evaluator, side) for side in relation.sides if isinstance(side, Limit))
    sums = [side for side in relation.sides if isinstance(side, Integral | Sum)]
    unbounded_sums = [side for side in sums if any(bound.is_infinite for bound in side.limits[-1][1:])]
    if any(side.is_infinite for side in relation.sides):
        plotted_sums = sums if relation.sign is Sign.EQUAL else unbounded_sums
        yield from (partial(plot_partial_sums, evaluator, side) for side in plotted_sums)
    # The sides of an equation that holds coincide, which takes no sampling to find.
    if relation.sign is not Sign.EQUAL or not result.verdict.holds or evaluator.claim.is_counterexample:
        yield partial(plot_sides, evaluator)
    if not evaluator.claim.over:
        yield from (partial(plot_partial_sums, evaluator, side) for side in unbounded_sums)
