"""The parts of a scalar distribution: densities on an interval or on the integers, and point masses."""

from dataclasses import dataclass
from enum import Enum, auto

from sympy import Eq, Expr, Ge, Gt, S, oo

from poolproof.probability.conditions import Condition, require_integer


class Measure(Enum):
    CONTINUOUS = auto()
    LATTICE = auto()
    ATOM = auto()
    """All of the mass is at `low`."""


@dataclass(frozen=True)
class Component:
    measure: Measure
    density: Expr
    low: Expr
    high: Expr
    validity: tuple[Condition, ...] = ()
    """On the parameters."""
    weight: Expr = S.One
    is_normalized: bool = True
    is_closed: bool = False
    """Whether the formula of a continuous density holds at the bounds too."""

    def get_support(self, value: Expr) -> list[Condition]:
        if self.measure is Measure.ATOM:
            return [Condition(value - self.low, Eq)]
        is_lattice = self.measure is Measure.LATTICE
        operator = Ge if is_lattice or self.is_closed else Gt
        conditions = [require_integer(value)] if is_lattice else []
        if self.low != -oo:
            conditions.append(Condition(value - self.low, operator))
        if self.high != oo:
            conditions.append(Condition(self.high - value, operator))
        return conditions


def build_atom(value: Expr, weight: Expr = S.One, validity: tuple[Condition, ...] = ()) -> Component:
    return Component(Measure.ATOM, S.One, value, value, validity, weight)
