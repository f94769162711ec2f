"""The queries of a scalar distribution, and equality in distribution."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, Self

from sympy import Eq, Expr, Limit, MatrixExpr, MatrixSymbol, Min, Ne, Rel, S, Symbol, oo, together

from poolproof.claims.abbreviations import (
    CompoundRelation,
    CompoundSide,
    Expansion,
    Label,
    abbreviate,
    join_labels,
    map_variants,
)
from poolproof.claims.domains import Interval, real
from poolproof.claims.expansion import expand_abbreviations
from poolproof.claims.printing import Domains
from poolproof.claims.relations import Chain, Sign, equal, to_exact
from poolproof.claims.validation import validate_expression
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_contraction import contract_entries
from poolproof.ir.matrix_shapes import USE_SCALAR, format_shape, get_shape
from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols, get_subexpressions
from poolproof.probability.change_of_variables import find_singularities, fix_value, restrict_at_most
from poolproof.probability.components import Measure
from poolproof.probability.conditions import UNDEFINED, Condition, guard_value
from poolproof.probability.joint import Joint, create_symbol
from poolproof.probability.logarithms import build_logarithm, remove_nonzero_factors
from poolproof.probability.terms import Term


def parse_operand(value: Any) -> Expr:
    """A scalar or a matrix."""
    validate_expression(expr := expand_abbreviations(to_exact(value)))
    return contract_entries(expr)


def parse_expression(value: Any) -> Expr:
    if shape := get_shape(expr := parse_operand(value)):
        raise InvalidInput(
            f"{expr} is a {format_shape(shape)} matrix, where a scalar is required. {USE_SCALAR}"
        )
    return expr


@dataclass(frozen=True)
class Posterior:
    joint: Joint
    is_normalized: bool
    is_proper: bool
    """Whether the evidence is known to be finite, from the priors alone."""

    def compute_evidence(self) -> Expr:
        return self.joint.integrate([], lambda term: [term])

    def compute_mean(self, weight: Expr) -> Expr:
        return self.normalize(self.joint.integrate([weight], lambda t: [t.multiply(t.substitute(weight))]))

    def generate_variants(self) -> Iterator[tuple[str, Posterior]]:
        variables = self.joint.variables
        for key, source in variables.items():
            for change, variant in source.generate_variants():
                joint = replace(self.joint, variables={**variables, key: variant})
                yield f"for {key}, {change}", replace(self, joint=joint)

    def normalize(self, integral: Expr) -> Expr:
        if self.is_normalized:
            return integral
        evidence = self.compute_evidence()
        if evidence == 0:
            return UNDEFINED
        # A finite integral over an infinite evidence is undefined, not 0.
        return guard_value(integral / evidence, [] if self.is_proper else [Condition(1 / evidence)])


class Distribution(CompoundSide):
    """The distribution of a function of a model's variables."""

    label: Label

    @abstractmethod
    def get_source(self) -> tuple[Posterior, Expr]: ...

    def generate_variants(self) -> Iterable[tuple[str, Self]]:
        """For mutation testing: the usual slips in its parameters."""
        return ()

    def get_sample_space(self) -> Interval | None:
        """An interval that has all of the mass, if the bounds are explicit."""
        return None

    def density(self, x: Any) -> Expr:
        """The density or the mass at `x`, which is 0 outside the support."""
        label = self._label_function("density", x)
        return self._abbreviate(label, lambda side: side.build_point_density(x))

    def cdf(self, x: Any) -> Expr:
        """The probability of a value of at most `x`."""
        return self._abbreviate(
            self._label_function("cdf", x), lambda side: side.build_cdf(parse_expression(x))
        )

    @property
    def entropy(self) -> Expr:
        """In nats."""
        label = Label("H[@]", r"\operatorname{H}\left[@\right]").fill(self.label)
        return self._abbreviate(label, lambda side: side.build_entropy())

    def build_entropy(self) -> Expr:
        return self.build_average(lambda x: -self.build_log_density(x))

    def build_divergence(self, other: Distribution) -> Expr:
        return _build_divergence(self, other)

    def _label_function(self, name: str, x: Any) -> Label:
        template = Label(f"{name}[@](@)", rf"\operatorname{{{name}}}\left[@\right]\left(@\right)")
        return template.fill(self.label, to_exact(x))

    def _abbreviate(self, label: Label, build: Callable[[Distribution], Expr]) -> Expr:
        return abbreviate(build(self), label, lambda: map_variants(build, self.generate_variants()))

    def get_continuity(self) -> set[bool]:
        """True for a continuous part, and False for a discrete one."""
        posterior, function = self.get_source()
        terms = posterior.joint.get_terms([function])
        possible = [term for term in terms if all(condition.truth is not False for condition in term.support)]
        return {bool(term.find_latents(term.substitute(function), Measure.CONTINUOUS)) for term in possible}

    def build_density(self, x: Expr) -> Expr:
        if len(self.get_continuity()) > 1:
            raise InvalidInput(
                f"{self.label.text} has both point masses and a density. Use .cdf(x) or model.probability()."
            )

        def restrict_term(term: Term, value: Expr) -> list[Term]:
            if term.find_latents(value, Measure.CONTINUOUS):
                return fix_value(term, value, x)
            return [term.restrict(Condition(value - x, Eq))]

        return self._integrate(restrict_term, x)

    def build_point_density(self, x: Any) -> Expr:
        """The density, extended by its limit to the singular points of the change of variables."""
        density = self.build_density(x := parse_expression(x))
        posterior, function = self.get_source()
        singularities = dict.fromkeys(
            singularity
            for term in posterior.joint.get_terms([function])
            if term.find_latents(value := term.substitute(function), Measure.CONTINUOUS)
            for singularity in find_singularities(term, value, x)
        )
        if not singularities:
            return density
        variable = create_symbol("value", [x, function, *posterior.joint.expressions])
        body = self.build_density(variable)
        for point, conditions in singularities:
            # At a bound of the support the lesser limit is 0, as in the families that exclude their bounds.
            limit = Min(*(Limit(body, variable, point, direction) for direction in "-+"), evaluate=False)
            density = guard_value(limit, conditions, density)
        return density

    def build_log_density(self, x: Expr) -> Expr:
        return build_logarithm(self.build_density(x), is_continuous=self.get_continuity() == {True})

    def build_cdf(self, x: Expr) -> Expr:
        return self._integrate(lambda term, value: restrict_at_most(term, value, x), x)

    def build_average(self, function: Callable[[Expr], Expr]) -> Expr:
        """The mean of `function`, which need not be defined at a value that has no mass."""
        is_discrete = self.get_continuity() == {False}

        def weight_term(term: Term, value: Expr) -> list[Term]:
            has_mass = [Condition(self.build_density(value), Ne)] if is_discrete else []
            return [term.multiply(guard_value(function(value), has_mass, S.Zero))]

        return self._integrate(weight_term)

    def _integrate(self, transform: Callable[[Term, Expr], Iterable[Term]], *points: Expr) -> Expr:
        posterior, function = self.get_source()
        return posterior.normalize(
            posterior.joint.integrate([function], lambda t: transform(t, t.substitute(function)), points)
        )

    def build_relation(self, chain: Chain) -> CompoundRelation:
        if chain.sign is not Sign.EQUAL or not all(isinstance(side, Distribution) for side in chain.sides):
            raise InvalidInput(
                "A distribution can only be equal to another one. For a number, use .density(x), .cdf(x) "
                "or model.expectation(...)."
            )
        return EqualityInDistribution(chain.sides)

    def __repr__(self) -> str:
        return self.label.text

    def _repr_latex_(self) -> str:
        return f"${self.label.latex}$"


@dataclass(frozen=True)
class EqualityInDistribution(CompoundRelation):
    distributions: tuple[Distribution, ...]

    def generate_variants(self) -> Iterator[tuple[str, CompoundRelation]]:
        for index, side in enumerate(self.distributions):
            for change, variant in side.generate_variants():
                sides = (*self.distributions[:index], variant, *self.distributions[index + 1 :])
                yield f"side {index + 1}: {change}", replace(self, distributions=sides)

    def expand(self, over: Domains, given: list[Chain]) -> Expansion:
        """Compare at a further symbol. Distributions that agree on the support of one of them are equal."""
        label = join_labels((side.label for side in self.distributions), " ~ ", r" \sim ")
        sources = [side.get_source() for side in self.distributions]
        expressions = [e for posterior, function in sources for e in (function, *posterior.joint.expressions)]
        used = {
            str(part)
            for expr in (*over, *expressions)
            for part in get_subexpressions(expr)
            if isinstance(part, Symbol | MatrixSymbol)
        }
        names = (f"x{index or ''}" for index in count())
        x = Symbol(next(name for name in names if name not in used | label.bound_names))
        continuity = set().union(*(side.get_continuity() for side in self.distributions))
        spaces = filter(None, (side.get_sample_space() for side in self.distributions))
        space = next((space for space in spaces if continuity == {not space.is_integer}), None)
        if continuity == {True} or space:
            name = "density"
            sides = [Distribution.build_density(side, x) for side in self.distributions]
            if continuity == {True}:
                sides = _ignore_boundaries(sides, x)
        else:
            name, sides = "CDF", [side.build_cdf(x) for side in self.distributions]
        label = Label(f"@ ({name} at @)", rf"@ \quad(\text{{{name} at }} @)").fill(label, x)
        return Expansion(equal(*sides), {**over, x: space or real}, given, label)


def _ignore_boundaries(densities: list[Expr], x: Symbol) -> list[Expr]:
    """Densities of one distribution may differ at isolated points, so all are 0 where a guard switches."""
    guards = (
        part.lhs
        for density in densities
        for part in get_subexpressions(density)
        if isinstance(part, Rel) and {x} <= get_free_symbols(part) <= get_free_symbols(density)
    )
    numerators = (
        together(guard).as_numer_denom()[0].as_independent(x, as_Add=False)[1]
        for guard in guards
        if not contains_node(guard, MatrixExpr, *OPERATORS) and guard.is_rational_function(x)
    )
    conditions = [Condition(numerator, Ne) for numerator in numerators]
    return [guard_value(density, conditions, S.Zero) for density in densities]


def kl_divergence(p: Distribution, q: Distribution) -> Expr:
    """The Kullback–Leibler divergence of `p` from `q`: the mean under `p` of log(p/q)."""
    if not isinstance(p, Distribution) or not isinstance(q, Distribution):
        raise InvalidInput(f"kl_divergence() takes two distributions, not {p!r} and {q!r}.")

    def generate_variants() -> Iterator[tuple[str, Expr]]:
        for change, value in map_variants(lambda variant: variant.build_divergence(q), p.generate_variants()):
            yield f"in p, {change}", value
        for change, value in map_variants(p.build_divergence, q.generate_variants()):
            yield f"in q, {change}", value

    label = Label("KL[@ || @]", r"\operatorname{KL}\left[@ \,\middle\|\, @\right]")
    return abbreviate(p.build_divergence(q), label.fill(p.label, q.label), generate_variants)


def _build_divergence(p: Distribution, q: Distribution) -> Expr:
    if p.get_continuity() != q.get_continuity():
        raise InvalidInput("kl_divergence() takes two continuous distributions, or two discrete ones.")

    def build_log_ratio(x: Expr) -> Expr:
        return p.build_log_density(x) - q.build_log_density(x)

    def indicate_zero(x: Expr) -> Expr:
        density = q.build_density(x)
        if q.get_continuity() == {True}:
            density = remove_nonzero_factors(density)
        guards = (part for part in get_subexpressions(density) if isinstance(part, Rel))
        has_support = x.is_number or any(get_free_symbols(guard) & get_free_symbols(x) for guard in guards)
        return guard_value(S.One, [Condition(density, Eq)], S.Zero) if has_support else S.Zero

    # The divergence is infinite if p has mass outside the support of q.
    return guard_value(p.build_average(build_log_ratio), [Condition(p.build_average(indicate_zero), Eq)], oo)
