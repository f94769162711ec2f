"""Plots the partial sums of a series, or an improper integral over a growing range."""

import math

from sympy import Expr, Integral, S, Sum, Symbol, oo, sign

from poolproof.claims.notation import typeset_expression
from poolproof.reporting.plots.axes import AxisRange
from poolproof.reporting.plots.convergence import (
    TERM_COUNT_RANGE,
    build_function,
    build_reference_lines,
    create_fresh_symbol,
)
from poolproof.reporting.plots.evaluation import PlotEvaluator
from poolproof.reporting.plots.model import Plot, PlotKind, Series
from poolproof.reporting.plots.sampling import sample_curves

CUTOFF_RANGE = AxisRange(1, 1e6, is_logarithmic=True)


def plot_partial_sums(evaluator: PlotEvaluator, side: Integral | Sum) -> Plot | None:
    """Plot truncations of `side` against a cutoff n. They tend to `side` as n tends to infinity."""
    _, low, high = side.limits[-1]
    cutoff = create_fresh_symbol(evaluator.claim, "nm")
    if isinstance(side, Integral):
        truncations, x_range = _truncate_integral(evaluator, side, cutoff), CUTOFF_RANGE
    elif high == oo and low != -oo:
        truncations = [_replace_bounds(side, low, cutoff if low in (0, 1) else low + cutoff)]
        x_range = TERM_COUNT_RANGE
    else:
        return None
    functions = [build_function(evaluator, truncation, cutoff) for truncation in truncations]
    curves = sample_curves(functions, x_range, evaluator.budget)
    series = [Series(_typeset_bounds(expr), curve) for expr, curve in zip(truncations, curves, strict=True)]
    if not all(entry.y_values for entry in series):
        return None
    return Plot(
        PlotKind.PARTIAL_SUMS,
        typeset_expression(cutoff),
        series + build_reference_lines(evaluator, side, x_range),
        has_log_x=True,
        has_integer_x=x_range.is_integer,
        fixed_values=evaluator.typeset_fixed_values(evaluator.claim.relation.sides),
    )


def _truncate_integral(evaluator: PlotEvaluator, integral: Integral, cutoff: Symbol) -> list[Expr]:
    """Truncate at the divergent endpoints or, if there are none, at one endpoint."""
    _, low, high = integral.limits[-1]
    middle = _select_split_point(low, high)
    is_finite = math.isfinite(evaluator.evaluate(integral, evaluator.base_point))

    def is_divergent(start: Expr, end: Expr) -> bool:
        half = _replace_bounds(integral, start, end)
        return not is_finite and math.isinf(evaluator.evaluate(half, evaluator.base_point))

    diverges_at_low, diverges_at_high = is_divergent(low, middle), is_divergent(middle, high)
    if diverges_at_low and (diverges_at_high or high.is_infinite):
        # Two curves, because opposite infinities could cancel in a single truncation.
        return [
            _replace_bounds(integral, _truncate_endpoint(low, middle, cutoff), middle),
            _replace_bounds(integral, middle, _truncate_endpoint(high, middle, cutoff)),
        ]
    if diverges_at_low or not (diverges_at_high or high.is_infinite):
        return [_replace_bounds(integral, _truncate_endpoint(low, high, cutoff), high)]
    return [_replace_bounds(integral, low, _truncate_endpoint(high, low, cutoff))]


def _replace_bounds(expr: Integral | Sum, low: Expr, high: Expr) -> Expr:
    *inner_limits, (variable, _, _) = expr.limits
    return expr.func(expr.function, *inner_limits, (variable, low, high))


def _select_split_point(low: Expr, high: Expr) -> Expr:
    if low.is_infinite and high.is_infinite:
        return S.Zero
    if low.is_infinite:
        return high + sign(low)
    if high.is_infinite:
        return low + sign(high)
    return (low + high) / 2


def _truncate_endpoint(endpoint: Expr, opposite: Expr, cutoff: Symbol) -> Expr:
    """Return a bound that tends to `endpoint`, from the side of `opposite`, as `cutoff` tends to infinity."""
    if endpoint.is_infinite:
        offset = 0 if opposite.is_infinite or opposite in (0, sign(endpoint)) else opposite
        return sign(endpoint) * cutoff + offset
    initial_distance = sign(opposite) if opposite.is_infinite else opposite - endpoint
    return endpoint + initial_distance / cutoff


def _typeset_bounds(expr: Integral | Sum) -> str:
    """Elide the summand or integrand, which the claim above the plot shows."""
    variable, low, high = map(typeset_expression, expr.limits[-1])
    if isinstance(expr, Sum):
        return rf"\sum_{{{variable} = {low}}}^{{{high}}} \cdots"
    return rf"\int_{{{low}}}^{{{high}}} \cdots \, d{variable}"
