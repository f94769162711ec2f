"""Dependence analysis: whether the definedness of an IR expression depends on the value of a variable."""

from functools import cache

from sympy import Add, Expr, Mul, Pow, Symbol

from poolproof.ir.functions import get_spec
from poolproof.ir.guards import is_partial_operation
from poolproof.ir.nodes import UNDEFINED, SignSwitch, SumNode, depends_on
from poolproof.ir.traversal import get_subexpressions


def restrict_to_independent_domain(expr: Expr, variable: Symbol) -> Expr:
    """`expr`, with UNDEFINED for each branch whose definedness may depend on `variable`.

    If the result is defined at one value of `variable`, then `expr` is defined at every value.
    """

    @cache
    def restrict_node(node: Expr) -> Expr:
        if isinstance(node, SignSwitch) and not depends_on(node.test, variable):
            return SignSwitch(node.test, *map(restrict_node, node.arms))
        if isinstance(node, SumNode) and node.is_bounded:
            has_dependent_bound = depends_on(node.low, variable) or depends_on(node.high, variable)
            return UNDEFINED if has_dependent_bound else node.replace_body(restrict_node(node.body))
        dependent_parts = (part for part in get_subexpressions(node) if depends_on(part, variable))
        return node if all(map(_is_total_operation, dependent_parts)) else UNDEFINED

    return restrict_node(expr)


def _is_total_operation(node: Expr) -> bool:
    if isinstance(node, Symbol | Add | Mul):
        return True
    spec = get_spec(type(node))
    is_primitive = isinstance(node, Pow) or (spec is not None and spec.is_primitive)
    return is_primitive and not is_partial_operation(node)
