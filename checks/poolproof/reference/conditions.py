"""The conditions of a `Piecewise`, in Kleene's three-valued logic."""

import operator
from typing import Any

import sympy
from gmpy2 import mpq

from poolproof.reference.numbers import MP, Number, UndefinedError, add_numbers, to_float
from poolproof.reference.scope import Scope
from poolproof.reference.walk import Walk

COMPARISONS = {
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
}


def select_case(expr: sympy.Piecewise, walk: Walk, scope: Scope) -> Number:
    for value, condition in expr.args:
        if is_true(condition, walk, scope):
            return walk.evaluate(value, scope)
    raise UndefinedError


def is_true(condition: Any, walk: Walk, scope: Scope) -> bool:
    match condition:
        case sympy.Rel(args=(left, right)):
            return bool(COMPARISONS[type(condition)](compare_values(left, right, walk, scope), 0))
        case sympy.Not():
            return not is_true(condition.args[0], walk, scope)
        case sympy.And() | sympy.Or():
            # A decisive operand decides, even if another is undefined.
            decisive, error = isinstance(condition, sympy.Or), None
            for operand in condition.args:
                try:
                    if is_true(operand, walk, scope) is decisive:
                        return decisive
                except UndefinedError as operand_error:
                    error = operand_error
            if error:
                raise error
            return not decisive
    return bool(condition)


def compare_values(left: sympy.Expr, right: sympy.Expr, walk: Walk, scope: Scope) -> int:
    """The sign of `left - right`."""
    left_value = walk.evaluate(left, scope)
    difference = add_numbers(left_value, -walk.evaluate(right, scope))
    # Rounding decides a guard whose sides are this close, unless they are exact.
    # After rounded matrix arithmetic, `left_value` may itself be a rounded zero.
    walk.is_heuristic |= type(difference) is not mpq and (
        walk.matrices.arithmetic.is_inexact
        or not abs(difference) * 2 ** (MP.prec // 2) > abs(to_float(left_value))
    )
    return int(difference > 0) - int(difference < 0)
