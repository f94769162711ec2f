"""Integrals over the joint density of a model. A plate becomes a product of integrals over one member."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, Protocol, Self

from sympy import Add, Eq, Expr, Ge, Indexed, IndexedBase, MatrixSymbol, Ne, Product, S, Symbol, Tuple

from poolproof.errors import InvalidInput
from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.probability.components import Component, Measure
from poolproof.probability.conditions import Condition, guard_value, require_integer
from poolproof.probability.elimination import eliminate_latents
from poolproof.probability.terms import Term

MAX_TERMS = 512

type Substitute = Callable[[Expr], Expr]
type Member = tuple[Symbol, Expr]
"""The index symbol of a plate, and the index of one of its members."""
type Group = tuple[Member, ...]
"""Members that are taken to be the same one."""


class NormalParameters(NamedTuple):
    """Scalars for a scalar variable, and matrices for a vector."""

    mean: Expr
    covariance: Expr
    validity: tuple[Condition, ...]


class Source(Protocol):
    is_normalized: bool

    @property
    def expressions(self) -> tuple[Expr, ...]:
        """Those in which other variables can appear."""

    def get_components(self, variable: Symbol, substitute: Substitute) -> list[Component]: ...

    def get_normal_parameters(self, values: Mapping[Expr, Expr]) -> NormalParameters | None: ...

    def generate_variants(self) -> Iterable[tuple[str, Self]]: ...


def create_symbol(name: object, expressions: Iterable[Expr]) -> Symbol:
    """A primed symbol that is neither free nor bound in `expressions`."""
    parts = (part for expr in expressions for part in get_subexpressions(expr))
    used = {part.name for part in parts if isinstance(part, Symbol | MatrixSymbol)}
    text = f"{name}'"
    while text in used:
        text += "'"
    return Symbol(text)


def _validate_atoms(key: Expr, components: list[Component], declared: list[Component]) -> None:
    """Reject an observed `key` whose likelihood would be a mass in one term and a density in another.

    `components` are those of one term, and `declared` those before latent variables are substituted.
    """
    atoms, declared_atoms = (
        [part.low for part in parts if part.measure is Measure.ATOM] for parts in (components, declared)
    )
    if atoms != declared_atoms and any(part.measure is Measure.CONTINUOUS for part in declared):
        raise InvalidInput(
            f"{key} has a density and a point mass that depends on a latent variable, so its likelihood "
            "is not supported. Use a Mixture with a fixed PointMass, whose weights use that variable."
        )


@dataclass(frozen=True)
class Joint:
    variables: Mapping[Expr, Source]
    plates: Mapping[Symbol, Expr]
    observations: Mapping[Expr, Expr]
    """By symbol, or by IndexedBase for a plate."""

    @property
    def expressions(self) -> list[Expr]:
        parameters = [expr for source in self.variables.values() for expr in source.expressions]
        return [*parameters, *self.plates.values(), *self.observations.values()]

    @property
    def latent_symbols(self) -> set[Expr]:
        symbols = {key.base if isinstance(key, Indexed) else key for key in self.variables}
        return symbols - self.observations.keys()

    @property
    def latent_plates(self) -> dict[IndexedBase, Symbol]:
        keys = (key for key in self.variables if isinstance(key, Indexed))
        return {key.base: key.indices[0] for key in keys if key.base not in self.observations}

    def integrate(
        self, query: Sequence[Expr], transform: Callable[[Term], Iterable[Term]], others: Sequence[Expr] = ()
    ) -> Expr:
        """The sum of the terms after `transform`, which uses the variables of `query`, and `others`."""

        def integrate_groups(groups: list[Group], members: list[Member]) -> Expr:
            if not members:
                terms = self._build_terms(groups, [*query, *others])
                return Add(*(eliminate_latents(new) for term in terms for new in transform(term)))
            member, *rest = members
            value = integrate_groups([*groups, (member,)], rest)
            for index, group in enumerate(groups):
                is_same = Condition(member[1] - group[0][1], Eq)
                if member[0] == group[0][0] and is_same.truth is not False:
                    merged = [*groups[:index], (*group, member), *groups[index + 1 :]]
                    value = guard_value(integrate_groups(merged, rest), [is_same], value)
            return value

        return integrate_groups([], self._find_members(query))

    def get_terms(self, query: Sequence[Expr]) -> list[Term]:
        return self._build_terms([(member,) for member in self._find_members(query)], query)

    def _find_members(self, query: Sequence[Expr]) -> list[Member]:
        """The members of plates that `query`, or a variable outside the plates, selects."""
        sources = (source for key, source in self.variables.items() if not isinstance(key, Indexed))
        plates, members = self.latent_plates, []
        for expr in (*query, *(expr for source in sources for expr in source.expressions)):
            for part in get_subexpressions(expr):
                if isinstance(part, Indexed) and part.base in plates:
                    symbols = get_free_symbols(part.indices[0])
                    if not symbols <= get_free_symbols(expr) or symbols & self.variables.keys():
                        raise InvalidInput(
                            f"The index of {part} is random or runs over its plate. A sum over a plate is "
                            "supported only as a polynomial in expectation, variance and covariance."
                        )
                    members.append((plates[part.base], part.indices[0]))
        return list(dict.fromkeys(members))

    def _build_terms(self, groups: list[Group], query: Sequence[Expr]) -> list[Term]:
        scope = [*self.expressions, *query]
        data = {key: value for key, value in self.observations.items() if isinstance(key, IndexedBase)}
        term = Term(values=data)
        for plate, index in (group[0] for group in groups):
            bounds = Condition(index - 1, Ge), Condition(self.plates[plate] - index, Ge)
            term = term.require(require_integer(index), *bounds)
        terms = [term]
        for key in self.variables:
            if not isinstance(key, Indexed):
                terms = self._add_variable(terms, key, [], scope)
            for group in groups:
                if isinstance(key, Indexed) and group[0][0] == key.indices[0]:
                    terms = self._add_variable(terms, key, [index for _, index in group], scope)
        return [
            term.multiply(*(self._build_product(term, plate, groups, scope) for plate in self.plates))
            for term in terms
        ]

    def _build_product(self, term: Term, plate: Symbol, groups: list[Group], scope: list[Expr]) -> Expr:
        """Over the members of `plate` that are in none of `groups`."""
        index = create_symbol(plate, scope)
        terms = [Term(values=term.values, signs=term.signs)]
        for key in self.variables:
            if isinstance(key, Indexed) and key.indices[0] == plate:
                terms = self._add_variable(terms, key, [index], scope)
        others = [Condition(index - group[0][1], Ne) for group in groups if group[0][0] == plate]
        member = guard_value(Add(*map(eliminate_latents, terms)), others, S.One)
        return S.One if member == 1 else build_inert(Product, member, Tuple(index, 1, self.plates[plate]))

    def _add_variable(
        self, terms: list[Term], key: Expr, indices: list[Expr], scope: list[Expr]
    ) -> list[Term]:
        """For a plate's variable, `indices` are the equal indices of one member."""
        selection = {key.indices[0]: indices[0]} if indices else {}
        member, value = replace_parts(key, selection), self.observations.get(key.base if indices else key)
        symbol = create_symbol(f"{key.base}({indices[0]})" if indices else key, scope)

        def substitute(term: Term, expr: Expr) -> Expr:
            return term.substitute(replace_parts(expr, selection))

        observed = Term(values=self.observations)
        declared = self.variables[key].get_components(symbol, partial(substitute, observed))
        extended: list[Term] = []
        for term in terms:
            components = self.variables[key].get_components(symbol, partial(substitute, term))
            if value is None:
                extended += term.add_latent(member, symbol, components)
            else:
                _validate_atoms(key, components, declared)
                extended += term.add_observation(
                    member, symbol, components, value[indices[0]] if indices else value
                )
        if len(extended) > MAX_TERMS:
            raise InvalidInput(f"The model has over {MAX_TERMS} combinations of components. Use a plate.")
        aliases = [key.base[index] for index in indices[1:]]
        return [replace(t, values={**t.values, **dict.fromkeys(aliases, t.values[member])}) for t in extended]
