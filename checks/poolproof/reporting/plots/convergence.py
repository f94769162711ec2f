"""Shared parts of the convergence plots: those of limits and of partial sums."""

import math
from itertools import count

from sympy import Expr, Symbol

from poolproof.claims.claim import Claim
from poolproof.ir.traversal import get_subexpressions, get_symbol_name
from poolproof.reporting.plots.axes import AxisRange
from poolproof.reporting.plots.evaluation import PlotEvaluator
from poolproof.reporting.plots.model import Point2D, Series, typeset_side_label
from poolproof.reporting.plots.sampling import SampledFunction

TERM_COUNT_RANGE = AxisRange(1, 1000, is_logarithmic=True, is_integer=True)


def build_function(evaluator: PlotEvaluator, expr: Expr, variable: Symbol) -> SampledFunction:
    """Return `expr` as a function of `variable`, with the claim's variables at the base point."""
    return lambda x: evaluator.evaluate(expr, evaluator.base_point | {get_symbol_name(variable): x})


def build_reference_lines(evaluator: PlotEvaluator, plotted_side: Expr, x_range: AxisRange) -> list[Series]:
    """Return a horizontal line for each finite side other than `plotted_side`."""
    sides = evaluator.claim.relation.sides
    return [
        Series(typeset_side_label(sides, side), [Point2D(x_range.low, value), Point2D(x_range.high, value)])
        for side in sides
        if side != plotted_side and math.isfinite(value := evaluator.evaluate(side, evaluator.base_point))
    ]


def create_fresh_symbol(claim: Claim, letters: str) -> Symbol:
    """Return a symbol that `claim` does not use: one of `letters`, with a numeric suffix if necessary."""
    nodes = [*claim.over, *(node for side in claim.relation.sides for node in get_subexpressions(side))]
    used_names = {str(node.name) for node in nodes if hasattr(node, "name")}
    candidates = (f"{letter}{suffix or ''}" for suffix in count() for letter in letters)
    return Symbol(next(name for name in candidates if name not in used_names))
