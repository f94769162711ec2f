"""Exact decompositions of a series whose terms have no smooth continuation into series whose terms do.

Floors of linear functions are removed by splitting the indices into residue classes, and binomial
coefficients by upper negation. R. Graham, D. Knuth and O. Patashnik, "Concrete Mathematics", 5.1.
"""

import math
from itertools import count

from flint import fmpq
from sympy import Expr, Integer, S, Symbol, binomial, floor, gamma, oo

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.nodes import (
    ReciprocalGamma,
    SumNode,
    apply_function,
    apply_unevaluated,
    depends_on,
    derive_symbol,
    map_arguments,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, get_free_symbols, get_subexpressions
from poolproof.numerics.approximation import Estimate, sum_estimates
from poolproof.numerics.compiler import validate_index_range
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.singularities import get_bound_variables
from poolproof.numerics.summation.terms import UndefinedTermError
from poolproof.symbolic.laurent_polynomials import get_linear_coefficients

MAX_PERIOD = 128
"""Each residue class is a series of its own, and more than this would exceed the budget of an example."""


def sum_by_decomposition(node: SumNode, context: EvaluationContext) -> Estimate | None:
    """The sum of `node`, whose upper bound is ∞, or None if no decomposition applies."""
    return _sum_residue_classes(node, context) or _sum_binomial_series(node, context)


def _find_calls(node: SumNode, function: type) -> list[Expr]:
    """The calls of `function` that depend on the index, and on no variable of an inner binder."""
    bound_variables = get_bound_variables(node.body)
    return [
        call
        for call in get_subexpressions(node.body)
        if isinstance(call, function)
        and depends_on(call, node.variable)
        and not get_free_symbols(call) & bound_variables
    ]


def _get_first_index(node: SumNode, context: EvaluationContext) -> int:
    first = context.evaluate_integer(node.low)
    return validate_index_range(first, first)[0]


def _sum_residue_classes(node: SumNode, context: EvaluationContext) -> Estimate | None:
    variable = node.variable
    forms = [get_linear_coefficients(call.args[0], variable) for call in _find_calls(node, floor)]
    slopes = [context.evaluate_exact_or_ball(form[1]) for form in forms if form]
    denominators = [int(slope.q) for slope in slopes if isinstance(slope, fmpq)]
    if not denominators or (period := math.lcm(*denominators)) > MAX_PERIOD:
        return None
    # A symbolic residue keeps SymPy from simplifying 0 · (an undefined term) to 0.
    candidates = (derive_symbol("residue", index) for index in count())
    residue = next(symbol for symbol in candidates if not depends_on(node, symbol))
    body = substitute_variable(node.body, variable, period * variable + residue)
    series = SumNode(_remove_linear_floors(body, variable, context), variable, S.Zero, oo)
    if len(_find_calls(series, floor)) >= len(_find_calls(node, floor)):
        return None
    first = _get_first_index(node, context)
    try:
        total = sum_estimates(
            context.bind_values({residue: fmpq(index)}).estimate_binder(series)
            for index in range(first, first + period)
        )
    except UndefinedTermError:
        # The index in the original message counts within the residue class.
        raise UndefinedTermError(f"a term is undefined in a residue class modulo {period}") from None
    except DomainError:
        raise InconclusiveError(f"a sum does not converge on a residue class modulo {period}") from None
    if total.ball.is_nan():
        raise InconclusiveError(f"the residue classes of a sum modulo {period} diverge to both ∞ and −∞")
    return total


def _remove_linear_floors(expr: Expr, variable: Symbol, context: EvaluationContext) -> Expr:
    """Applies floor(a + b·k) = floor(a) + b·k wherever b is an integer."""
    if not depends_on(expr, variable) or isinstance(expr, Binder):
        return expr
    expr = map_arguments(expr, lambda argument: _remove_linear_floors(argument, variable, context))
    if isinstance(expr, floor) and (form := get_linear_coefficients(expr.args[0], variable)):
        intercept, slope = form
        if (integer_slope := context.evaluate_integer(slope)) is not None:
            return apply_function(floor, intercept) + integer_slope * variable
    return expr


def _sum_binomial_series(node: SumNode, context: EvaluationContext) -> Estimate | None:
    """For integers m > max(a, 0): C(m − a − 1, m) = (−1)^m C(a, m) = Γ(m − a) / (Γ(−a) Γ(m + 1))."""
    variable = node.variable
    for call in _find_calls(node, binomial):
        top, bottom = call.args
        is_negated = depends_on(top, variable)
        upper = bottom - top - 1 if is_negated else top
        form = get_linear_coefficients(bottom, variable)
        if not form or depends_on(upper, variable) or (is_negated and context.get_sign(upper) < 0):
            continue
        intercept, slope = map(context.evaluate_integer, form)
        if intercept is None or slope is None or slope <= 0:
            continue
        sign = S.One if is_negated else S.NegativeOne**bottom
        gamma_ratio = apply_function(gamma, bottom - upper) / apply_function(gamma, bottom + 1)
        replacement = sign * apply_unevaluated(ReciprocalGamma, -upper) * gamma_ratio
        threshold = (max(context.get_floor(upper), 0) - intercept) // slope + 1
        tail_start = Integer(max(_get_first_index(node, context), threshold))
        head = context.evaluate(SumNode(node.body, variable, node.low, tail_start - 1))
        tail = SumNode(_replace_call(node.body, call, replacement), variable, tail_start, oo)
        return sum_estimates([Estimate(head, head.abs_upper()), context.estimate_binder(tail)])
    return None


def _replace_call(expr: Expr, call: Expr, replacement: Expr) -> Expr:
    """Unlike `xreplace`, this does not evaluate the functions that contain `call`."""
    if expr == call:
        return replacement
    return map_arguments(expr, lambda argument: _replace_call(argument, call, replacement))
