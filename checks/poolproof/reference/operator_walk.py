"""Integrals, sums, products, derivatives and limits: each passes its body to a numerical method."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any

import sympy
from gmpy2 import mpq
from sympy import Expr
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.reference import operators
from poolproof.reference.conditions import is_true
from poolproof.reference.matrices import Entry
from poolproof.reference.numbers import MP, AbstentionError, Number
from poolproof.reference.quadrature import compute_integral
from poolproof.reference.scope import Scope
from poolproof.reference.tensor_quadrature import TensorQuadrature, get_integral_depth
from poolproof.reference.walk import Walk

NODE_WORK = 6


def evaluate_operator(expr: Expr, walk: Walk, scope: Scope) -> Number:
    if (value := scope.values.get(expr)) is not None:
        return walk.perturb(value)
    match expr:
        case sympy.Subs():
            return walk.evaluate(expr.expr, walk.bind_substitutions(expr, scope))
        case sympy.Integral() if get_integral_depth(expr) > 1:
            return _integrate_nested(expr, walk, scope)
        case sympy.Derivative() | sympy.Limit() if get_integral_depth(expr) > 1:
            # Both need more digits than float64 has.
            raise AbstentionError
        case sympy.Derivative():
            slope = _differentiate(expr.expr, list(expr.variable_count), walk, scope)
            # A finite difference this small may be rounding error alone.
            walk.is_heuristic |= bool(abs(slope) * 2 ** (MP.prec // 2) < 1)
            return slope
        case sympy.Limit(args=(body, variable, point, side)):
            walk.is_heuristic = True
            function = _build_function(partial(walk.evaluate, body), 1, variable, walk, scope)
            get_point = partial(walk.evaluate, point, scope)
            return operators.compute_limit(function, get_point, side.name, walk.variant)
    return _evaluate_range(expr, list(expr.limits), walk, scope)


def _build_function(
    evaluate: Callable[[Scope], Number], node_count: int, variable: Expr, walk: Walk, scope: Scope
) -> operators.Function:
    """`evaluate` as a function of the value of `variable`."""
    is_matrix_entry = isinstance(variable, MatrixElement | Entry)

    def evaluate_at(value: Number) -> Number:
        walk.charge(NODE_WORK * node_count)
        if is_matrix_entry:
            return evaluate(walk.matrices.bind_entry(variable, scope, value))
        return evaluate(Scope({variable: value}, scope))

    return evaluate_at


def _evaluate_range(expr: Expr, limits: list[Any], walk: Walk, scope: Scope) -> Number:
    *inner_limits, (variable, *bounds) = limits
    low, high = (walk.evaluate(bound, scope) for bound in bounds)
    body = expr.function
    evaluate = (
        partial(_evaluate_range, expr, inner_limits, walk) if inner_limits else partial(walk.evaluate, body)
    )
    function = _build_function(evaluate, _count_nodes(body, variable), variable, walk, scope)
    if isinstance(expr, sympy.Integral):
        breakpoints = walk.get_breakpoints(expr) if scope.parent is None else None
        value, is_resolved = compute_integral(function, low, high, breakpoints or (), walk.variant)
        walk.is_heuristic |= breakpoints is None or not is_resolved
        return value
    is_sum = isinstance(expr, sympy.Sum)
    if type(low) is type(high) is mpq:
        terms = list(map(function, operators.get_indices(low, high)))
        return walk.add(terms) if is_sum else walk.multiply(terms)
    walk.is_heuristic = True
    return operators.compute_series(function, low, high, is_sum, walk.variant)


def _integrate_nested(integral: sympy.Integral, walk: Walk, scope: Scope) -> Number:
    quadrature = TensorQuadrature(
        walk.variant,
        walk.charge,
        lambda expr, indices: walk.evaluate(expr, Scope(indices, scope)),
        lambda condition, indices: is_true(condition, walk, Scope(indices, scope)),
    )
    value = quadrature.compute_integral(integral)
    walk.is_heuristic |= quadrature.is_heuristic
    return walk.perturb(value)


def _differentiate(expr: Expr, variables: list[Any], walk: Walk, scope: Scope) -> Number:
    if not variables:
        return walk.evaluate(expr, scope)
    variable, order = variables[-1]
    evaluate = partial(_differentiate, expr, variables[:-1], walk)
    function = _build_function(evaluate, _count_nodes(expr, variable), variable, walk, scope)
    return operators.compute_derivative(function, walk.evaluate(variable, scope), int(order), walk.variant)


@lru_cache(maxsize=4096)
def _count_nodes(expr: Expr, variable: Expr) -> int:
    return 1 + sum(variable in get_free_symbols(part) for part in get_subexpressions(expr))
