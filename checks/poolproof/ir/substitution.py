"""Substitution in a user's SymPy tree that leaves its operators and guards as they are written."""

from collections.abc import Mapping
from typing import Any

from sympy import (
    Basic,
    Determinant,
    Indexed,
    IndexedBase,
    Limit,
    MatrixBase,
    MatrixExpr,
    Piecewise,
    Pow,
    Rel,
    Subs,
    Trace,
)
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols

INERT_NODES = (ExprWithLimits, Piecewise, ExprCondPair, Rel, MatrixExpr, MatrixElement, Trace, Determinant)


def build_inert(node_type: type, *arguments: Any) -> Any:
    """A node without its constructor's rewriting, which would fold the guards out of an integrand."""
    node = Basic.__new__(node_type, *arguments)
    if isinstance(node, ExprWithLimits):
        node.is_commutative = True
    return node


def replace_parts(expr: Any, values: Mapping[Any, Any]) -> Any:
    """Replace each key of `values` at once. A symbol that an operator binds is left alone."""
    if expr in values:
        return values[expr]
    if isinstance(expr, IndexedBase) or not expr.args:
        return expr
    if isinstance(expr, ExprWithLimits | Limit | Subs):
        bound = frozenset().union(*map(get_free_symbols, expr.args)) - get_free_symbols(expr)
        values = {key: value for key, value in values.items() if key not in bound}
    arguments = tuple(replace_parts(argument, values) for argument in expr.args)
    if arguments == expr.args:
        return expr
    if isinstance(expr, MatrixBase):
        return type(expr)(*expr.shape, [replace_parts(entry, values) for entry in expr.flat()])
    if isinstance(expr, INERT_NODES):
        return build_inert(type(expr), *arguments)
    if (
        expr.is_Pow
        and expr.exp.is_Rational
        and arguments[0].is_Add
        and contains_node(arguments[0], *OPERATORS)
    ):
        # SymPy would query the sign of each integral, which is slow and changes nothing.
        return Pow(*arguments, evaluate=False)
    return Indexed(*arguments) if isinstance(expr, Indexed) else expr.func(*arguments)
