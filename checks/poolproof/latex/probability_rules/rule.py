"""A rule of probability: its claim for the engine, and a floating-point probe that selects among readings."""

import cmath
from dataclasses import dataclass
from random import Random

from sympy import Expr, Float, IndexedBase, Symbol

from poolproof.claims.claim import Claim, claim
from poolproof.claims.domains import Domain, Variable, real, simplex, vector
from poolproof.claims.relations import equal
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.probability_rules.evaluator import EntryLookup, Evaluator
from poolproof.latex.probability_rules.joint_distribution import (
    Independence,
    Masses,
    impose_independence,
    list_outcomes,
)
from poolproof.latex.probability_rules.variables import Variables

PROBE_TOLERANCE = 1e-9
"""Far above the rounding error of a few dozen operations. The probe never issues a verdict."""
MASS_NAME = "mass"


@dataclass(frozen=True)
class Rule:
    left: AstNode
    right: AstNode
    variables: Variables
    varying_names: tuple[str, ...] = ()
    """The variables of a proportionality. An equation has none."""

    def build_claim(self, independence: Independence | None = None) -> Claim:
        domains: dict[Variable, Domain] = {}

        def get_entry(name: str, index: int, length: int) -> Expr:
            if length == 1:
                domains[Symbol(name)] = real
                return Symbol(name)
            domains[IndexedBase(name)] = vector(real, length)
            return IndexedBase(name)[index + 1]

        outcomes = list_outcomes(self.variables.sizes)
        masses = {outcome: IndexedBase(MASS_NAME)[index] for index, outcome in enumerate(outcomes, 1)}
        sides = self._evaluate_sides(self._restrict_masses(masses, independence), get_entry)
        if any(side.has(IndexedBase(MASS_NAME)) for side in sides):
            domains[IndexedBase(MASS_NAME)] = simplex(len(outcomes))
        used_domains = {
            variable: domain
            for variable, domain in domains.items()
            if any(side.has(variable) for side in sides)
        }
        return claim(equal(*sides), used_domains)

    def probe_sides(
        self,
        independence: Independence | None = None,
        uniform_variable: str = "",
        is_centered: bool = False,
    ) -> tuple[complex, complex]:
        """The two sides at one pseudo-random distribution, in which `uniform_variable` is uniform.

        With `is_centered`, every variable has mean zero.
        """
        names = list(self.variables.sizes)
        weights = {}
        for outcome in list_outcomes(self.variables.sizes):
            key = [index for name, index in zip(names, outcome, strict=True) if name != uniform_variable]
            weights[outcome] = _draw_number(str(key))
        total = sum(weights.values())
        masses = self._restrict_masses(
            {outcome: weight / total for outcome, weight in weights.items()}, independence
        )

        def get_entry(name: str, index: int, length: int) -> Expr:
            value = _draw_number(f"{name} {index}")
            if is_centered and name in names:
                axis = names.index(name)
                value -= sum(
                    mass * _draw_number(f"{name} {outcome[axis]}") for outcome, mass in masses.items()
                )
            return value

        left, right = self._evaluate_sides(masses, get_entry)
        return complex(left), complex(right)

    def _restrict_masses(self, masses: Masses, independence: Independence | None) -> Masses:
        return (
            impose_independence(masses, list(self.variables.sizes), independence) if independence else masses
        )

    def _evaluate_sides(self, masses: Masses, get_entry: EntryLookup) -> tuple[Expr, Expr]:
        """A proportionality L ∝ R becomes L(v)/L(v') = R(v)/R(v'), for two values v and v'."""
        evaluator = Evaluator(self.variables, masses, get_entry)
        left, right = evaluator.evaluate_node(self.left, {}), evaluator.evaluate_node(self.right, {})
        if not self.varying_names:
            return left, right
        bindings = dict.fromkeys(self.varying_names, 1)
        return left / evaluator.evaluate_node(self.left, bindings), right / evaluator.evaluate_node(
            self.right, bindings
        )


def are_close(left: complex, right: complex) -> bool:
    return cmath.isclose(left, right, rel_tol=PROBE_TOLERANCE, abs_tol=PROBE_TOLERANCE)


def _draw_number(seed: str) -> Expr:
    return Float(Random(seed).uniform(0.5, 2))
