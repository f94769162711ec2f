"""The relation that a ratio is positive, finite and free of some symbols."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sympy import Expr, MatrixSymbol, Symbol, Tuple, oo

from poolproof.claims.abbreviations import (
    CompoundRelation,
    Expansion,
    Label,
    generate_expression_variants,
    join_labels,
)
from poolproof.claims.domains import Domain, Interval
from poolproof.claims.printing import Domains
from poolproof.claims.relations import Chain, equal, to_exact
from poolproof.errors import InvalidInput
from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import get_free_symbols
from poolproof.probability.conditions import Condition, guard_value
from poolproof.probability.distribution import parse_expression
from poolproof.probability.joint import create_symbol


@dataclass(frozen=True)
class Proportionality(CompoundRelation):
    a: Expr
    b: Expr
    variables: Any

    def generate_variants(self) -> Iterator[tuple[str, CompoundRelation]]:
        for change, a in generate_expression_variants(self.a):
            yield f"side 1: {change}", replace(self, a=a)
        for change, b in generate_expression_variants(self.b):
            yield f"side 2: {change}", replace(self, b=b)

    def expand(self, over: Domains, given: list[Chain]) -> Expansion:
        """The ratio is the same at a second, primed value of the variables."""
        is_list = isinstance(self.variables, list | tuple) and self.variables
        if not is_list or not all(self._can_vary(variable, over) for variable in self.variables):
            raise InvalidInput(
                "variables must list scalar symbols of over, or matrices whose domains use none of the "
                f"variables, not {self.variables!r}."
            )
        ratio = parse_expression(self.a) / parse_expression(self.b)
        primed = {symbol: _copy_variable(symbol, [ratio, *over]) for symbol in self.variables}
        constraints = [c for s, domain in over.items() for c in domain.get_constraints(s)] + given
        copies = [
            chain.replace_sides(tuple(replace_parts(side, primed) for side in chain.sides))
            for chain in constraints
            if isinstance(chain, Chain)
            and any(isinstance(side, Expr) and get_free_symbols(side) & primed.keys() for side in chain.sides)
        ]
        domains = dict(over)
        for symbol, copy in primed.items():
            domains[copy] = over[symbol] if isinstance(symbol, MatrixSymbol) else _relax_domain(over[symbol])
        is_positive_and_finite = [Condition(ratio), Condition(1 / ratio)]
        relation = equal(guard_value(ratio, is_positive_and_finite), replace_parts(ratio, primed))
        template = Label("@ ∝ @ in @", r"@ \propto @ \text{ in } @")
        return Expansion(
            relation, domains, given + copies, template.fill(self.a, self.b, join_labels(self.variables))
        )

    def _can_vary(self, variable: Any, over: Domains) -> bool:
        if not isinstance(variable, MatrixSymbol):
            return isinstance(variable, Symbol) and isinstance(over.get(variable), Interval)
        if not isinstance(domain := over.get(variable), Domain):
            return False
        parameters = Tuple(*variable.shape, domain.entries.low, domain.entries.high)
        return not any(symbol in self.variables for symbol in get_free_symbols(parameters))


def _copy_variable(variable: Symbol | MatrixSymbol, scope: list[Expr]) -> Expr:
    symbol = create_symbol(variable, scope)
    return MatrixSymbol(symbol.name, *variable.shape) if isinstance(variable, MatrixSymbol) else symbol


def _relax_domain(domain: Any) -> Interval:
    """The copied constraints replace a bound that depends on a symbol."""
    is_constant = not get_free_symbols(domain.low) | get_free_symbols(domain.high)
    return domain if is_constant else Interval(-oo, oo, is_integer=domain.is_integer)


def proportional(a: Any, b: Any, variables: Sequence[Symbol]) -> Proportionality:
    """a/b is positive, finite and free of `variables`. It may depend on the other symbols."""
    return Proportionality(to_exact(a), to_exact(b), variables)
