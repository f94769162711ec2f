"""Finite joint distributions, and their restrictions to independent variables."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations, product

from sympy import Add, Expr, Mul

type Outcome = tuple[int, ...]
"""For each variable, the index of its value."""
type Masses = Mapping[Outcome, Expr]


@dataclass(frozen=True)
class Independence:
    """`variables` are mutually independent, given `conditions`."""

    variables: tuple[str, ...]
    conditions: tuple[str, ...] = ()

    def __str__(self) -> str:
        given = f" given {', '.join(self.conditions)}" if self.conditions else ""
        return f"{', '.join(self.variables[:-1])} and {self.variables[-1]} are independent{given}"


def list_outcomes(sizes: Mapping[str, int]) -> list[Outcome]:
    return list(product(*map(range, sizes.values())))


def generate_independences(names: Collection[str]) -> Iterator[Independence]:
    """Those of fewer variables come first. The last, of all `names`, implies every other."""
    for count in range(2, len(names) + 1):
        for variables in combinations(names, count):
            others = [name for name in names if name not in variables]
            for condition_count in range(len(others) + 1):
                for conditions in combinations(others, condition_count):
                    yield Independence(variables, conditions)


def impose_independence(masses: Masses, names: list[str], independence: Independence) -> Masses:
    """Replace the factor p(a, b | c) of `masses` by p(a | c) p(b | c).

    A distribution that has the independence is unchanged, so the results range over all of those.
    """
    conditions = independence.conditions
    joint = _marginalize_masses(masses, names, independence.variables + conditions)
    given = _marginalize_masses(masses, names, conditions)
    factors = [_marginalize_masses(masses, names, (name, *conditions)) for name in independence.variables]
    return {
        outcome: Mul(
            *(factor[outcome] / given[outcome] for factor in factors), given[outcome], mass / joint[outcome]
        )
        for outcome, mass in masses.items()
    }


def _marginalize_masses(masses: Masses, names: list[str], kept_names: Collection[str]) -> Masses:
    """For each outcome, the total mass of those that agree with it on `kept_names`."""
    keys = {outcome: tuple(outcome[names.index(name)] for name in kept_names) for outcome in masses}
    totals = {
        key: Add(*(mass for outcome, mass in masses.items() if keys[outcome] == key))
        for key in set(keys.values())
    }
    return {outcome: totals[key] for outcome, key in keys.items()}
