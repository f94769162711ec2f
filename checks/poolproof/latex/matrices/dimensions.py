"""Unification of dimension variables (Robinson, 1965), extended to the sums and products of dimensions."""

from collections.abc import Hashable

from sympy import Expr, Symbol, expand, fraction

from poolproof.latex.errors import UnsupportedNotationError


class Dimensions:
    """A dimension is a number, a symbol that the document names, or a variable that can be bound."""

    def __init__(self) -> None:
        self.variables: dict[Hashable, Symbol] = {}
        self.bindings: dict[Symbol, Expr] = {}
        self.deferred: list[tuple[Expr, Expr]] = []

    def get_size(self, key: Hashable) -> Expr:
        """The value of the variable for `key`, which is created on first use."""
        return self.resolve_size(self.variables.setdefault(key, Symbol(f"dim{len(self.variables) + 1}")))

    def resolve_size(self, size: Expr) -> Expr:
        return size.xreplace(self.bindings)

    def get_unbound_variables(self) -> list[Symbol]:
        return [variable for variable in self.variables.values() if variable not in self.bindings]

    def unify_sizes(self, first: Expr, second: Expr) -> None:
        """An equation that has no single solution yet, such as ab = cd, waits for `solve_deferred`."""
        if not self._solve_equation(first, second):
            self.deferred.append((first, second))

    def solve_deferred(self) -> None:
        while self.deferred:
            remaining = [sizes for sizes in self.deferred if not self._solve_equation(*sizes)]
            if len(remaining) == len(self.deferred):
                first, second = map(self.resolve_size, remaining[0])
                raise UnsupportedNotationError(f"the dimensions {first} and {second} do not match")
            self.deferred = remaining

    def _solve_equation(self, first: Expr, second: Expr) -> bool:
        first, second = self.resolve_size(first), self.resolve_size(second)
        if first == second or expand(first - second) == 0:
            return True
        first, second = fraction(first / second)
        for variable in reversed(self.get_unbound_variables()):
            for size, value in ((first, second), (second, first)):
                if size == variable and not value.has(variable):
                    self.bindings = {
                        other: bound.xreplace({variable: value}) for other, bound in self.bindings.items()
                    } | {variable: value}
                    return True
        return False
