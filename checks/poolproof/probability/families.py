"""A parametric family of distributions: one row of the table in `poolproof.distributions`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from sympy import Expr, Ge, Symbol, oo

from poolproof.ir.substitution import replace_parts
from poolproof.probability.components import Component, Measure, build_atom
from poolproof.probability.conditions import Condition, require_integer
from poolproof.probability.distribution import parse_expression
from poolproof.probability.joint import NormalParameters, Substitute
from poolproof.probability.priors import Prior, bind_keywords, label_call

type Constraint = Callable[[Expr], list[Condition]]


def accept_real(value: Expr) -> list[Condition]:
    return []


def require_positive(value: Expr) -> list[Condition]:
    return [Condition(value)]


def require_nonnegative(value: Expr) -> list[Condition]:
    return [Condition(value, Ge)]


def require_probability(value: Expr) -> list[Condition]:
    return [Condition(value, Ge), Condition(1 - value, Ge)]


def require_count(value: Expr) -> list[Condition]:
    return [require_integer(value), Condition(value, Ge)]


@dataclass(frozen=True, eq=False, repr=False)
class Family:
    """Its functions take the parameters in the order of `parameters`."""

    name: str
    parameters: Mapping[str, Constraint]
    formula: Callable[..., Expr]
    """The density on the support, as a function of the value and the parameters."""
    get_bounds: Callable[..., tuple[Any, Any]] = lambda *_: (-oo, oo)
    measure: Measure = Measure.CONTINUOUS
    is_closed: bool = False
    alternatives: Mapping[str, Callable[[Expr], Expr]] = field(default_factory=dict)
    """Other keywords for the last parameter, each with its conversion."""
    get_conditions: Callable[..., list[Condition]] = lambda *_: []
    get_atom: Callable[..., Expr | None] = lambda *_: None
    """The point mass that the distribution is, if the parameters are literally degenerate."""
    is_normal: bool = False
    """Whether the parameters are the mean and the variance of a normal distribution."""

    def __call__(self, *positional: Any, **keywords: Any) -> Prior:
        names = [[name] for name in self.parameters]
        names[-1] += self.alternatives
        return _FamilyMember(self, bind_keywords(self.name, names, positional, keywords))

    def __repr__(self) -> str:
        return self.name


class _FamilyMember(Prior):
    def __init__(self, family: Family, keywords: dict[str, Any]) -> None:
        self.family, self.expressions = family, tuple(map(parse_expression, keywords.values()))
        self.keywords, self.label = keywords, label_call(family.name, keywords)
        self.convert_last = family.alternatives.get(list(keywords)[-1], lambda value: value)

    def generate_variants(self) -> Iterator[tuple[str, Self]]:
        family, (*names, last) = self.family, self.keywords
        for other in (list(family.parameters)[-1], *family.alternatives):
            if other != last:
                keywords = dict(zip([*names, other], self.keywords.values(), strict=True))
                yield f"{last} became {other}", type(self)(family, keywords)
        if names:
            swapped = {names[-1]: self.keywords[last], last: self.keywords[names[-1]]}
            yield f"swapped {names[-1]} and {last}", type(self)(family, self.keywords | swapped)

    def get_normal_parameters(self, values: Mapping[Expr, Expr]) -> NormalParameters | None:
        if not self.family.is_normal:
            return None
        mean, spread = (replace_parts(expr, values) for expr in self.expressions)
        if spread == 0:
            return None
        return NormalParameters(mean, self.convert_last(spread), tuple(require_positive(spread)))

    def get_components(self, variable: Symbol, substitute: Substitute) -> list[Component]:
        family, written = self.family, list(map(substitute, self.expressions))
        values = [*written[:-1], self.convert_last(written[-1])]
        if (atom := family.get_atom(*values)) is not None:
            return [build_atom(atom)]
        pairs = zip(family.parameters.values(), written, strict=True)
        validity = (*(c for require, value in pairs for c in require(value)), *family.get_conditions(*values))
        low, high = map(parse_expression, family.get_bounds(*values))
        density = family.formula(variable, *values)
        return [Component(family.measure, density, low, high, validity, is_closed=family.is_closed)]
