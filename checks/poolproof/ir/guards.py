"""Lowering of the conditions of a Piecewise to switches, in Kleene's strong three-valued logic.

A false conjunct makes And false, and a true disjunct makes Or true, even if another operand is undefined.

S. C. Kleene, "Introduction to Metamathematics" (1952), §64.
"""

from collections.abc import Callable

import sympy
from sympy import Add, Expr, Mul, Pow, floor

from poolproof.ir.functions import get_spec
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.ir.nodes import UNDEFINED, SignSwitch, apply_function, build_guard
from poolproof.ir.traversal import Binder, get_subexpressions

ACCEPTED_SIGNS = {
    sympy.Lt: frozenset({-1}),
    sympy.Le: frozenset({-1, 0}),
    sympy.Eq: frozenset({0}),
    sympy.Ne: frozenset({-1, 1}),
    sympy.Ge: frozenset({0, 1}),
    sympy.Gt: frozenset({1}),
}
"""The signs of lhs − rhs at which each of SymPy's relations holds."""


def is_partial_operation(node: Expr) -> bool:
    """Whether the IR node may be undefined at a point where all of its operands are defined."""
    if isinstance(node, Pow):
        return not _is_positive(node.base) and not (node.exp.is_Integer and node.exp >= 0)
    if spec := get_spec(type(node)):
        return spec.is_primitive and spec.get_sufficient_conditions(*node.args) != []
    return isinstance(node, Binder | sympy.Indexed | MatrixScalar)


def _is_positive(expr: Expr) -> bool:
    spec = get_spec(type(expr))
    return bool(expr.is_NumberSymbol or (expr.is_Rational and expr > 0) or (spec and spec.is_positive))


def lower_guard(
    guard: Expr, lower: Callable[[Expr], Expr], if_true: Expr, if_false: Expr, if_undefined: Expr = UNDEFINED
) -> Expr:
    """The switch that selects a value by the truth of `guard`. `lower` lowers the sides of its relations."""
    match guard:
        case sympy.Rel():
            test = lower(guard.lhs) - lower(guard.rhs)
            switch = build_guard(test, ACCEPTED_SIGNS[type(guard)], if_true, if_false)
            return switch if if_undefined == UNDEFINED else _guard_domain(test, switch, if_undefined)
        case sympy.Not():
            return lower_guard(guard.args[0], lower, if_false, if_true, if_undefined)
        case sympy.And() | sympy.Or():
            is_conjunction = isinstance(guard, sympy.And)
            result, decided = (if_true, if_false) if is_conjunction else (if_false, if_true)

            def prepend_operand(operand: Expr, undecided: Expr, undefined: Expr) -> Expr:
                arms = (undecided, decided) if is_conjunction else (decided, undecided)
                return lower_guard(operand, lower, *arms, undefined)

            # The operand that is likeliest to be undefined is tested last, where it needs no domain test.
            for operand in sorted(guard.args, key=lambda operand: -_count_partial_operations(operand, lower)):
                result, if_undefined = (
                    prepend_operand(operand, result, if_undefined),
                    prepend_operand(operand, if_undefined, if_undefined),
                )
            return result
    return if_true if guard else if_false


def _count_partial_operations(guard: Expr, lower: Callable[[Expr], Expr]) -> int:
    if isinstance(guard, sympy.Rel):
        return sum(map(is_partial_operation, get_subexpressions(lower(guard.lhs) - lower(guard.rhs))))
    return sum(_count_partial_operations(operand, lower) for operand in guard.args)


def _guard_domain(expr: Expr, inside: Expr, outside: Expr) -> Expr:
    """`outside` where a power or a call in `expr` is outside its domain, and otherwise `inside`."""
    if isinstance(expr, SignSwitch):
        return _guard_domain(expr.test, inside, outside)
    if not (isinstance(expr, Add | Mul | Pow) or expr.is_Function):
        return inside
    if is_partial_operation(expr):
        guard_operation = _guard_power if isinstance(expr, Pow) else _guard_call
        inside = guard_operation(expr, inside, outside)
    for operand in expr.args:
        inside = _guard_domain(operand, inside, outside)
    return inside


def _guard_power(power: Pow, inside: Expr, outside: Expr) -> Expr:
    base, exponent = power.args
    at_negative_base = SignSwitch(_get_fractional_part(exponent), outside, inside, outside)
    return SignSwitch(base, at_negative_base, SignSwitch(exponent, outside, inside, inside), inside)


def _guard_call(call: Expr, inside: Expr, outside: Expr) -> Expr:
    spec, argument = get_spec(type(call)), call.args[-1]
    assert spec is not None
    domain = spec.domain
    at_bound = inside if domain.is_closed else outside
    if domain.low is not None:
        inside = SignSwitch(argument - domain.low, outside, at_bound, inside)
        at_bound = inside if domain.is_closed else outside
    if domain.high is not None:
        inside = SignSwitch(argument - domain.high, inside, at_bound, outside)
    for pole in domain.poles:
        inside = SignSwitch(argument - pole, inside, outside, inside)
    if domain.has_gamma_poles:
        below_zero = SignSwitch(_get_fractional_part(argument), inside, outside, inside)
        inside = SignSwitch(argument, below_zero, outside, inside)
    return inside


def _get_fractional_part(expr: Expr) -> Expr:
    return expr - apply_function(floor, expr)
