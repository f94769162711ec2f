"""Expand a rule into finite sums, by enumerating the outcomes of a joint distribution."""

from collections.abc import Callable, Mapping
from math import prod

import sympy
from sympy import Add, Expr, S

from poolproof.latex import builders
from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.probability_rules import nodes
from poolproof.latex.probability_rules.joint_distribution import Masses, Outcome
from poolproof.latex.probability_rules.variables import Variables

MAX_EVALUATIONS = 5000
"""Nested sums take exponential time."""
CONSTANTS: dict[str, Expr] = {"e": sympy.E, "pi": sympy.pi}

type Bindings = Mapping[str, int]
"""The index of each name's value. An unbound name has index 0, which is as general as any other."""
type EntryLookup = Callable[[str, int, int], Expr]
"""From the name of a vector, an index and the vector's length, to the entry."""


class Evaluator:
    def __init__(self, variables: Variables, masses: Masses, get_entry: EntryLookup) -> None:
        self.variables, self.masses, self.get_entry = variables, masses, get_entry
        self.axes = {variable: axis for axis, variable in enumerate(variables.sizes)}
        self.moments: dict[tuple[int, tuple[Outcome, ...], frozenset[tuple[str, int]]], Expr] = {}
        self.evaluation_count = 0

    def evaluate_node(self, node: AstNode, bindings: Bindings, outcome: Outcome | None = None) -> Expr:
        """`outcome` is that of the innermost enclosing moment."""
        self.evaluation_count += 1
        if self.evaluation_count > MAX_EVALUATIONS:
            raise LimitExceededError(f"the sums have more than {MAX_EVALUATIONS} terms and factors")

        def evaluate_child(child: AstNode) -> Expr:
            return self.evaluate_node(child, bindings, outcome)

        match node:
            case ast.Number(text):
                return builders.build_number(text)
            case ast.Add(terms):
                return Add(*map(evaluate_child, terms))
            case ast.Multiply(factors):
                return builders.build_product(list(map(evaluate_child, factors)))
            case ast.Negate(operand):
                return -evaluate_child(operand)
            case ast.Reciprocal(operand):
                return 1 / evaluate_child(operand)
            case ast.Power(base, exponent):
                return builders.build_power(evaluate_child(base), evaluate_child(exponent))
            case ast.Logarithm(argument, None):
                return sympy.log(evaluate_child(argument))
            case ast.Apply(sympy.exp | sympy.log as function, arguments):
                return builders.build_application(function, list(map(evaluate_child, arguments)))
            case ast.Name(identifier):
                name = unparse_node(identifier)
                if name in CONSTANTS and name not in self.variables.by_name:
                    return CONSTANTS[name]
                return self._get_table_entry(self.variables.by_name.get(name, name), (name,), bindings)
            case nodes.ArbitraryFunction(name, names):
                signature = ",".join(self.variables.by_name.get(other, other) for other in names)
                return self._get_table_entry(f"{name}({signature})", names, bindings)
            case nodes.Indicator(event) if outcome is not None:
                return S(int(self._contains_outcome(event, outcome, bindings)))
            case nodes.Probability(event, condition, label):
                given = self._select_outcomes(condition, bindings)
                given = [other for other in given if not label or other[self.axes[label]] == 0]
                selected = [other for other in given if self._contains_outcome(event, other, bindings)]
                return self._sum_masses(selected) / self._sum_masses(given)
            case nodes.Marginalization(name, body):
                indices = range(self.variables.sizes[self.variables.by_name[name]])
                return Add(
                    *(self.evaluate_node(body, {**bindings, name: index}, outcome) for index in indices)
                )
            case nodes.Moment():
                return self._evaluate_moment(node, bindings)
        raise UnsupportedNotationError("an operator is not supported in a rule of probability")

    def _get_table_entry(self, table_name: str, names: tuple[str, ...], bindings: Bindings) -> Expr:
        variables = self.variables
        sizes = [
            variables.sizes[variables.by_name[name]] if name in variables.by_name else 1 for name in names
        ]
        if prod(sizes) > len(self.masses):
            raise UnsupportedNotationError(f"{table_name} has a repeated argument")
        index = 0
        for name, size in zip(names, sizes, strict=True):
            index = index * size + bindings.get(name, 0)
        return self.get_entry(table_name, index, prod(sizes))

    def _contains_outcome(self, event: AstNode, outcome: Outcome, bindings: Bindings) -> bool:
        match event:
            case nodes.Intersection(events):
                return all(self._contains_outcome(other, outcome, bindings) for other in events)
            case nodes.Complement(other):
                return not self._contains_outcome(other, outcome, bindings)
        assert isinstance(event, nodes.Assignment | nodes.OpaqueEvent)
        name = event.value_name if isinstance(event, nodes.Assignment) else event.text
        return outcome[self.axes[self.variables.by_name[name]]] == bindings.get(name, 0)

    def _select_outcomes(self, event: AstNode, bindings: Bindings) -> list[Outcome]:
        return [outcome for outcome in self.masses if self._contains_outcome(event, outcome, bindings)]

    def _sum_masses(self, outcomes: list[Outcome]) -> Expr:
        return S.One if len(outcomes) == len(self.masses) else Add(*map(self.masses.__getitem__, outcomes))

    def _evaluate_moment(self, moment: nodes.Moment, bindings: Bindings) -> Expr:
        outcomes = self._select_outcomes(moment.condition, bindings)
        random_names = moment.averaged_names or self.variables.random_names
        axes = {name: self.axes[self.variables.by_name[name]] for name in random_names}
        fixed = {name: index for name, index in bindings.items() if name not in random_names}
        key = (id(moment), tuple(outcomes), frozenset(fixed.items()))
        if key not in self.moments:
            columns = [
                [
                    self.evaluate_node(
                        argument, fixed | {name: outcome[axis] for name, axis in axes.items()}, outcome
                    )
                    for outcome in outcomes
                ]
                for argument in moment.arguments
            ]
            value = self._compute_mean(columns[0], outcomes)
            if moment.kind is not nodes.MomentKind.EXPECTATION:
                products = [first * second for first, second in zip(columns[0], columns[-1], strict=True)]
                value = self._compute_mean(products, outcomes) - value * self._compute_mean(
                    columns[-1], outcomes
                )
            self.moments[key] = value
        return self.moments[key]

    def _compute_mean(self, values: list[Expr], outcomes: list[Outcome]) -> Expr:
        by_value: dict[Expr, list[Outcome]] = {}
        for value, outcome in zip(values, outcomes, strict=True):
            by_value.setdefault(value, []).append(outcome)
        total = Add(*(value * self._sum_masses(group) for value, group in by_value.items()))
        return total / self._sum_masses(outcomes)
