"""Free symbols and subexpressions, of SymPy trees and of the IR alike."""

from functools import lru_cache

import sympy
from sympy import Basic, Dummy, Expr, IndexedBase, Limit, MatrixSymbol, Subs, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits

OPERATORS = (sympy.Integral, sympy.Sum, sympy.Product, Limit, sympy.Derivative, Subs)
"""SymPy's nodes that bind or vary a symbol."""

memoize_by_expression = lru_cache(maxsize=2**14, typed=True)
"""SymPy's own `cacheit` holds 1,000 entries, which one large expression evicts."""


class Binder(Expr):  # type: ignore[misc]
    """An IR node (body, variable, ...) that binds `variable` in `body` and nowhere else."""

    is_commutative = True

    @property
    def body(self) -> Expr:
        return self.args[0]

    @property
    def variable(self) -> Symbol:
        return self.args[1]


def get_symbol_name(symbol: Symbol | IndexedBase) -> str:
    """The key of `symbol` in an environment. Two `Dummy` symbols can share a printed name."""
    return f"{symbol.name}#{symbol.dummy_index}" if isinstance(symbol, Dummy) else str(symbol.name)


@memoize_by_expression
def get_free_symbols(expr: Basic) -> frozenset[Symbol | IndexedBase]:
    """With the dimensions of matrices. SymPy's `free_symbols` is uncached, and counts a vector's entries."""
    match expr:
        case Symbol() | IndexedBase():
            return frozenset({expr})
        case MatrixSymbol():
            return frozenset({expr}).union(*map(get_free_symbols, expr.args))
        case Limit():
            body, variable, point, _ = expr.args
            return frozenset(get_free_symbols(body) - {variable} | get_free_symbols(point))
        case Binder():
            inner = get_free_symbols(expr.body) - {expr.variable}
            return frozenset(inner.union(*map(get_free_symbols, expr.args[2:])))
        case Subs():
            return frozenset(get_free_symbols(expr.expr) - set(expr.variables) | get_free_symbols(expr.point))
        case ExprWithLimits():
            symbols = get_free_symbols(expr.function)
            for variable, *bounds in expr.limits:
                symbols = (symbols - {variable}).union(*map(get_free_symbols, bounds))
            return frozenset(symbols)
    return frozenset().union(*map(get_free_symbols, expr.args))


@memoize_by_expression
def get_subexpressions(expr: Basic) -> tuple[Expr, ...]:
    """Each distinct subexpression once, children first, in an order that does not depend on hashing."""
    return (*dict.fromkeys(part for arg in expr.args for part in get_subexpressions(arg)), expr)


@memoize_by_expression
def contains_node(expr: Basic, *node_types: type) -> bool:
    return any(isinstance(part, node_types) for part in get_subexpressions(expr))
