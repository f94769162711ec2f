"""Plots the convergence of the body of a limit."""

import math

from sympy import Expr, Limit, Product, Subs, Sum, Symbol, sign

from poolproof.claims.notation import typeset_expression
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.reporting.plots.axes import AxisRange, to_rational
from poolproof.reporting.plots.convergence import (
    TERM_COUNT_RANGE,
    build_function,
    build_reference_lines,
    create_fresh_symbol,
)
from poolproof.reporting.plots.evaluation import PlotEvaluator
from poolproof.reporting.plots.model import MAX_LABEL_LENGTH, Plot, PlotKind, Series
from poolproof.reporting.plots.sampling import SampledFunction, sample_curves

# A scale s stands for x = s if the limit is at infinity, and for the distance 1/s otherwise.
CANDIDATE_SCALES = (1e3, 1e6, 1e12)
OPPOSITE_END_SCALES = tuple(1 / divisor for divisor in (1000, 700, 300, 110, 47, 19, 7, 3))
CONVERGENCE_TOLERANCE = 1 / 50
"""As a fraction of the initial distance from the limit."""


def plot_limit(evaluator: PlotEvaluator, limit: Limit) -> Plot | None:
    """Plot the body of `limit` against its variable or, for a finite target, the distance from the target."""
    body, variable, target, direction = limit.args
    is_at_infinity = bool(target.is_infinite)
    if is_at_infinity:
        origin, signs = 0, [sign(target)]
    else:
        origin, signs = target, [1 if side == "+" else -1 for side in str(direction)]
    if origin == 0 and signs == [1]:
        distance = variable
    else:
        distance = create_fresh_symbol(evaluator.claim, "ru" if is_at_infinity else "hu")
    arguments = [origin + side_sign * distance for side_sign in signs]
    functions = [
        build_function(evaluator, body if argument == variable else Subs(body, variable, argument), distance)
        for argument in arguments
    ]
    if is_at_infinity and _is_summation_bound(variable, body):
        x_range = TERM_COUNT_RANGE
    else:
        x_range = _select_range(functions[0], evaluator.evaluate(limit, evaluator.base_point), is_at_infinity)
    curves = sample_curves(functions, x_range, evaluator.budget)
    series = [
        Series(_typeset_label(body, variable, argument), curve)
        for argument, curve in zip(arguments, curves, strict=True)
    ]
    if not all(entry.y_values for entry in series):
        return None
    x_label = typeset_expression(distance)
    return Plot(
        PlotKind.LIMIT,
        x_label,
        series + build_reference_lines(evaluator, limit, x_range),
        has_log_x=True,
        has_integer_x=x_range.is_integer,
        fixed_values=evaluator.typeset_fixed_values(evaluator.claim.relation.sides),
        limit_label=rf"{x_label} \to \infty" if is_at_infinity else rf"{x_label} \to 0",
    )


def _typeset_label(body: Expr, variable: Symbol, argument: Expr) -> str:
    label = typeset_expression(body)
    if len(label) >= MAX_LABEL_LENGTH:
        label = r"\text{the expression in the limit}"
    if argument == variable:
        return label
    return rf"{label}\text{{ at }} {typeset_expression(variable)} = {typeset_expression(argument)}"


def _is_summation_bound(variable: Symbol, body: Expr) -> bool:
    operators = (node for node in get_subexpressions(body) if isinstance(node, Sum | Product))
    return any(variable in get_free_symbols(bounds) for node in operators for bounds in node.limits)


def _select_range(function: SampledFunction, limit_value: float, is_at_infinity: bool) -> AxisRange:
    """Select a range that shows convergence to `limit_value`, and any plateau at the opposite end."""

    def evaluate_at_scale(scale: float) -> float:
        return function(to_rational(scale if is_at_infinity else 1 / scale))

    max_scale = CANDIDATE_SCALES[0]
    if math.isfinite(limit_value):
        tolerance = CONVERGENCE_TOLERANCE * abs(evaluate_at_scale(1) - limit_value)
        converged_scales = (
            scale for scale in CANDIDATE_SCALES if abs(evaluate_at_scale(scale) - limit_value) <= tolerance
        )
        max_scale = next(converged_scales, CANDIDATE_SCALES[-1])
    values = [evaluate_at_scale(scale) for scale in OPPOSITE_END_SCALES]
    is_monotonic = values in (sorted(values), sorted(values, reverse=True))
    last_decade_change = abs(values[0] - values[3])
    has_plateau = last_decade_change <= CONVERGENCE_TOLERANCE * abs(values[0] - limit_value) < math.inf
    min_scale = OPPOSITE_END_SCALES[0] if is_monotonic and has_plateau else 1
    if is_at_infinity:
        return AxisRange(min_scale, max_scale, is_logarithmic=True)
    return AxisRange(1 / max_scale, 1 / min_scale, is_logarithmic=True)
