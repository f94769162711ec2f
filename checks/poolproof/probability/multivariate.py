"""Distributions of a tuple of symbols, as a chain of scalar kernels whose product is the joint density."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from sympy import Add, Expr, Ge, Mul, S, Symbol, factorial, gamma

from poolproof.claims.abbreviations import Label
from poolproof.probability.components import Component, Measure, build_atom
from poolproof.probability.conditions import Condition, require_integer
from poolproof.probability.distribution import parse_expression
from poolproof.probability.priors import (
    VALUE,
    ExplicitPrior,
    bind_keywords,
    label_call,
    parse_list,
    require_weights,
)


class ConstantSumPrior(ABC):
    """Nonnegative entries with the sum `total`, so the last is a function of the others."""

    label: Label
    measure: Measure
    total: Expr
    parameters: list[Expr]
    """One for each entry."""
    constant: Expr
    validity: tuple[Condition, ...]

    @abstractmethod
    def build_kernel(self, value: Expr, parameter: Expr) -> Expr: ...

    def split_entries(self, symbols: Sequence[Symbol]) -> list[ExplicitPrior]:
        components, remainder = [], self.total
        for symbol, parameter in zip(symbols[:-1], self.parameters, strict=False):
            kernel = self.build_kernel(VALUE, parameter)
            components.append(Component(self.measure, kernel, S.Zero, remainder, is_normalized=False))
            remainder -= symbol
        weight = self.constant * self.build_kernel(remainder, self.parameters[-1])
        components.append(build_atom(remainder, weight, self.validity))
        return [ExplicitPrior(self.label, [component], is_normalized=False) for component in components]

    def __repr__(self) -> str:
        return self.label.text


class Dirichlet(ConstantSumPrior):
    """`Dirichlet(concentration=[...])`"""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        keywords = bind_keywords("Dirichlet", [["concentration"]], positional, keywords)
        self.parameters = list(map(parse_expression, parse_list("concentration", keywords["concentration"])))
        self.label, self.measure, self.total = label_call("Dirichlet", keywords), Measure.CONTINUOUS, S.One
        self.constant = gamma(Add(*self.parameters)) / Mul(*map(gamma, self.parameters))
        self.validity = tuple(map(Condition, self.parameters))

    def build_kernel(self, value: Expr, parameter: Expr) -> Expr:
        return value ** (parameter - 1)


class Multinomial(ConstantSumPrior):
    """`Multinomial(n=..., p=[...])`"""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        keywords = bind_keywords("Multinomial", [["n"], ["p"]], positional, keywords)
        self.parameters = list(map(parse_expression, parse_list("p", keywords["p"])))
        self.total = parse_expression(keywords["n"])
        self.label, self.measure = label_call("Multinomial", keywords), Measure.LATTICE
        self.constant = factorial(self.total)
        self.validity = (
            require_integer(self.total),
            Condition(self.total, Ge),
            *require_weights(self.parameters),
        )

    def build_kernel(self, value: Expr, parameter: Expr) -> Expr:
        return parameter**value / factorial(value)
