"""Nested bindings of symbols, each with a cache of the subexpressions that depend on it."""

from typing import Any

from sympy import Expr

from poolproof.reference.numbers import Number


class Scope:
    """The keys of both caches identify an expression and a precision."""

    __slots__ = ("_symbols", "cache", "matrix_cache", "parent", "values")

    def __init__(self, values: dict[Any, Any], parent: Scope | None = None) -> None:
        self.values, self.parent = values, parent
        self.cache: dict[tuple[frozenset[Expr], int], Number] = {}
        self.matrix_cache: dict[tuple[Expr, int], Any] = {}
        # Two sets are compared by their stored hashes, and SymPy's hash is a Python function.
        self._symbols = frozenset(values)

    def find_owner(self, symbols: frozenset[Any]) -> Scope:
        """The innermost scope that binds one of `symbols`, or else the outermost scope."""
        scope = self
        while scope.parent and symbols.isdisjoint(scope._symbols):
            scope = scope.parent
        return scope
