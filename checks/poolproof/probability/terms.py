"""A joint density as a sum of terms, one for each choice of a component of each variable."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from sympy import Dummy, Expr, Ge, Ne, S, Symbol

from poolproof.errors import InvalidInput
from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import get_free_symbols
from poolproof.probability.components import Component, Measure, build_atom
from poolproof.probability.conditions import Condition, Signs, simplify_condition

MAX_ENUMERATED_VALUES = 3
"""A latent integer with this few values becomes point masses, so a product with it can be a point mass."""


@dataclass(frozen=True)
class Term:
    """The integral over `latents` of their densities and `factors`, within `support`."""

    latents: Mapping[Symbol, Component] = field(default_factory=dict)
    """Each may depend on the earlier ones."""
    factors: tuple[Expr, ...] = ()
    support: tuple[Condition, ...] = ()
    validity: tuple[Condition, ...] = ()
    """The term is undefined where one of these fails inside the support."""
    requirements: tuple[Condition, ...] = ()
    """The term is undefined wherever one of these fails."""
    values: Mapping[Expr, Expr] = field(default_factory=dict)
    """For each of the model's variables: its observation, its point mass or its latent symbol."""
    signs: Signs = field(default_factory=dict)

    def substitute(self, expr: Expr) -> Expr:
        return replace_parts(expr, self.values)

    def multiply(self, *factors: Expr) -> Term:
        return replace(self, factors=(*self.factors, *factors))

    def restrict(self, *conditions: Condition) -> Term:
        return replace(self, support=(*self.support, *conditions))

    def require(self, *conditions: Condition) -> Term:
        term = self
        for condition in (simplify_condition(condition, self.signs) for condition in conditions):
            if not get_free_symbols(condition.expr) & self.signs.keys():
                term = replace(term, requirements=(*term.requirements, condition))
            elif not self._is_in_support(condition):
                term = replace(term, validity=(*term.validity, condition))
        return term

    def _is_in_support(self, condition: Condition) -> bool:
        return any(
            bound.expr == condition.expr
            and (bound.operator is condition.operator or condition.operator is Ge)
            for symbol, latent in self.latents.items()
            for bound in latent.get_support(symbol)
        )

    def find_latents(self, expr: Expr, measure: Measure) -> list[Symbol]:
        symbols = get_free_symbols(expr)
        return [s for s, latent in self.latents.items() if s in symbols and latent.measure is measure]

    def add_latent(self, key: Expr, symbol: Symbol, components: list[Component]) -> Iterator[Term]:
        for component in (part for original in components for part in _enumerate_values(original, symbol)):
            term = self.require(*component.validity).multiply(component.weight)
            if component.measure is Measure.ATOM:
                yield replace(term, values={**term.values, key: component.low})
            else:
                yield replace(
                    term,
                    latents={**term.latents, symbol: component},
                    values={**term.values, key: symbol},
                    signs={**term.signs, symbol: term._abstract_support(component)},
                )

    def _abstract_support(self, component: Component) -> Expr:
        low, positive = component.low, Dummy(positive=True)
        if not Condition(low, Ge).truth and Condition(low) not in self.requirements:
            return Dummy(real=True)
        if component.measure is Measure.LATTICE:
            return Dummy(nonnegative=True)
        return positive / (1 + positive) if Condition(1 - component.high, Ge).truth else positive

    def add_observation(
        self, key: Expr, symbol: Symbol, components: list[Component], value: Expr
    ) -> Iterator[Term]:
        """The likelihood is a mass at a point mass, and a density elsewhere."""
        atoms = [component.low for component in components if component.measure is Measure.ATOM]
        measures = {component.measure for component in components}
        if {Measure.CONTINUOUS, Measure.LATTICE} <= measures:
            raise InvalidInput(f"{key} mixes a density with a count, so it has no likelihood to observe.")
        if any(self.find_latents(atom, Measure.CONTINUOUS) for atom in atoms):
            raise InvalidInput(
                f"{key} is a function of a continuous variable, so it has no likelihood to observe. "
                "Give it a distribution with a density."
            )
        for component in components:
            support = component.get_support(value)
            if component.measure is Measure.CONTINUOUS:
                support += [Condition(value - atom, Ne) for atom in atoms]
            term = self.require(*component.validity).restrict(*support)
            term = term.multiply(component.weight, replace_parts(component.density, {symbol: value}))
            yield replace(term, values={**term.values, key: value})


def _enumerate_values(component: Component, symbol: Symbol) -> list[Component]:
    low, high = component.low, component.high
    is_finite = component.measure is Measure.LATTICE and low.is_Integer and high.is_Integer
    if not is_finite or not 0 <= high - low < MAX_ENUMERATED_VALUES:
        return [component]
    masses = {S(n): replace_parts(component.density, {symbol: S(n)}) for n in range(low, high + 1)}
    # A value without mass may be an invalid parameter of a later variable.
    possible = {value: mass for value, mass in masses.items() if mass != 0} or masses
    return [
        build_atom(value, component.weight * mass, component.validity) for value, mass in possible.items()
    ]
