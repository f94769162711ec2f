"""Distributions that a model's variable can have, and those that users build from parts."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sympy import Add, Eq, Expr, Ge, S, Symbol, oo

from poolproof.claims.abbreviations import Label, get_label, join_labels
from poolproof.claims.domains import Interval
from poolproof.claims.relations import to_exact
from poolproof.errors import InvalidInput
from poolproof.ir.substitution import replace_parts
from poolproof.probability.components import Component, Measure, build_atom
from poolproof.probability.conditions import Condition
from poolproof.probability.distribution import Distribution, Posterior, parse_expression
from poolproof.probability.joint import Joint, NormalParameters, Substitute

VALUE = Symbol("random value")
"""Stands for the variable of a distribution, whatever a model calls it."""


def bind_keywords(
    name: str, parameters: Sequence[Sequence[str]], positional: Sequence[Any], keywords: Mapping[str, Any]
) -> dict[str, Any]:
    """`parameters` has the alternative names of each parameter, of which a call must give exactly one."""
    usage = f"{name}({', '.join(' or '.join(f'{key}=...' for key in names) for names in parameters)})"
    if positional:
        raise InvalidInput(f"{name} takes keywords only, since books order them differently. Write {usage}.")
    if unknown := keywords.keys() - {key for names in parameters for key in names}:
        raise InvalidInput(f"{name} has no parameter {min(unknown)}. Write {usage}.")
    for names in parameters:
        if len(present := [key for key in names if key in keywords]) != 1:
            problem = f"got both {' and '.join(present)}" if present else f"needs {' or '.join(names)}"
            raise InvalidInput(f"{name} {problem}. Write {usage}.")
    return {key: keywords[key] for names in parameters for key in names if key in keywords}


def parse_list(name: str, values: Any) -> list[Any]:
    if not isinstance(values, list | tuple) or not values:
        raise InvalidInput(f"{name} must be a list that is not empty, not {values!r}.")
    return list(values)


def label_call(name: str, keywords: Mapping[str, Any]) -> Label:
    arguments = (Label(f"{key}=@", rf"\text{{{key}}}=@").fill(_label_value(v)) for key, v in keywords.items())
    return Label(f"{name}(@)", rf"\operatorname{{{name}}}\left(@\right)").fill(join_labels(arguments))


def _label_value(value: Any) -> Label:
    if isinstance(value, Mapping):
        entries = (Label("@: @", "@: @").fill(*map(_label_value, entry)) for entry in value.items())
        return Label("{@}", r"\{@\}").fill(join_labels(entries))
    if isinstance(value, list | tuple):
        return Label("[@]", "[@]").fill(join_labels(map(_label_value, value)))
    return value.label if isinstance(value, Distribution) else get_label(to_exact(value))


def require_weights(weights: Iterable[Expr]) -> tuple[Condition, ...]:
    weights = list(weights)
    return (*(Condition(weight, Ge) for weight in weights), Condition(Add(*weights) - 1, Eq))


class Prior(Distribution):
    """A distribution with explicit components."""

    expressions: tuple[Expr, ...]
    is_normalized = is_proper = True

    @abstractmethod
    def get_components(self, variable: Symbol, substitute: Substitute) -> list[Component]: ...

    def get_normal_parameters(self, values: Mapping[Expr, Expr]) -> NormalParameters | None:
        """After the substitution of `values`. None unless the distribution is normal."""
        return None

    def get_source(self) -> tuple[Posterior, Expr]:
        return Posterior(Joint({VALUE: self}, {}, {}), self.is_normalized, self.is_proper), VALUE

    def get_sample_space(self) -> Interval | None:
        first, *others = self.get_components(VALUE, lambda expr: expr)
        is_lattice = first.measure is Measure.LATTICE
        # With symbolic bounds, an invalid parameter would empty the domain instead of refuting the claim.
        low = first.low if first.low.is_Number else -oo
        high = first.high if first.high.is_Number else oo
        if others or first.measure is Measure.ATOM or not Condition(high - low).truth:
            return None
        return Interval(low, high, is_lattice and low != -oo, is_lattice, is_lattice and high != oo)

    def build_density(self, x: Expr) -> Expr:
        """As written, so an improper prior has a density too."""
        return Joint({VALUE: self}, {}, {VALUE: x}).integrate([], lambda term: [term])


@dataclass(repr=False, eq=False)
class ExplicitPrior(Prior):
    """Components in terms of `VALUE`."""

    label: Label
    components: list[Component]
    is_normalized: bool = True
    is_proper: bool = True

    def __post_init__(self) -> None:
        self.expressions = tuple(
            expr
            for part in self.components
            for expr in (part.density, part.low, part.high, part.weight, *(c.expr for c in part.validity))
        )

    def get_components(self, variable: Symbol, substitute: Substitute) -> list[Component]:
        return [
            replace(
                part,
                density=substitute(replace_parts(part.density, {VALUE: variable})),
                low=substitute(part.low),
                high=substitute(part.high),
                weight=substitute(part.weight),
                validity=tuple(Condition(substitute(c.expr), c.operator) for c in part.validity),
            )
            for part in self.components
        ]


class Mixture(Prior):
    """`Mixture(weights=[...], components=[...])`"""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        keywords = bind_keywords("Mixture", [["weights"], ["components"]], positional, keywords)
        self.weights = list(map(parse_expression, parse_list("weights", keywords["weights"])))
        self.parts: list[Prior] = parse_list("components", keywords["components"])
        if len(self.parts) != len(self.weights) or not all(isinstance(part, Prior) for part in self.parts):
            raise InvalidInput("Mixture needs one distribution from poolproof.distributions for each weight.")
        self.label = label_call("Mixture", keywords)
        self.expressions = (*self.weights, *(expr for part in self.parts for expr in part.expressions))
        self.is_normalized = all(part.is_normalized for part in self.parts)
        self.is_proper = all(part.is_proper for part in self.parts)

    def get_components(self, variable: Symbol, substitute: Substitute) -> list[Component]:
        weights = list(map(substitute, self.weights))
        return [
            replace(inner, weight=weight * inner.weight, validity=require_weights(weights) + inner.validity)
            for weight, part in zip(weights, self.parts, strict=True)
            for inner in part.get_components(variable, substitute)
        ]


class PointMass(ExplicitPrior):
    """`PointMass(value=...)`"""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        keywords = bind_keywords("PointMass", [["value"]], positional, keywords)
        super().__init__(label_call("PointMass", keywords), [build_atom(parse_expression(keywords["value"]))])


class Discrete(ExplicitPrior):
    """`Discrete(masses={value: mass})`"""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        masses = bind_keywords("Discrete", [["masses"]], positional, keywords)["masses"]
        if not isinstance(masses, Mapping) or not masses:
            raise InvalidInput(f"masses must map each value to its probability, not {masses!r}.")
        pairs = [tuple(map(parse_expression, pair)) for pair in masses.items()]
        validity = require_weights(mass for _, mass in pairs)
        super().__init__(label_call("Discrete", keywords), [build_atom(v, m, validity) for v, m in pairs])


class Flat(ExplicitPrior):
    """The improper density 1 on the real line."""

    def __init__(self) -> None:
        component = Component(Measure.CONTINUOUS, S.One, -oo, oo, is_normalized=False)
        super().__init__(label_call("Flat", {}), [component], is_normalized=False, is_proper=False)


class Density(ExplicitPrior):
    """`Density(kernel=..., variable=..., low=..., high=...)`. It is not normalised, and may be improper."""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        keywords = bind_keywords(
            "Density", [["kernel"], ["variable"], ["low"], ["high"]], positional, keywords
        )
        kernel, variable, low, high = map(parse_expression, keywords.values())
        if not isinstance(variable, Symbol):
            raise InvalidInput(f"variable must be the symbol of the kernel, not {variable}.")
        kernel = replace_parts(kernel, {variable: VALUE})
        validity = () if low == -oo or high == oo else (Condition(high - low),)
        component = Component(Measure.CONTINUOUS, kernel, low, high, validity, is_normalized=False)
        super().__init__(label_call("Density", keywords), [component], is_normalized=False, is_proper=False)
