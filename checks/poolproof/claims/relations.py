"""Inert relations. SymPy's own decide themselves when built, sometimes wrongly."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from itertools import pairwise
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike
from sympy import And, Eq, Expr, Ge, Gt, Le, Lt, MatrixBase, Rational, Symbol, Tuple

from poolproof.errors import InvalidInput

DEFAULT_DIGITS = {np.float64: 12, np.float32: 4}
"""For each dtype of `computes`. They leave three or four digits for the accumulated rounding error."""


class Sign(StrEnum):
    EQUAL = "="
    LESS = "<"
    AT_MOST = "≤"

    def accepts_sign(self, difference_sign: int) -> bool:
        """Whether the relation holds when right − left has the sign `difference_sign`."""
        return (
            self is not Sign.LESS if difference_sign == 0 else difference_sign > 0 and self is not Sign.EQUAL
        )


@dataclass(frozen=True)
class Chain:
    sign: Sign
    sides: tuple[Expr, ...]

    @property
    def links(self) -> list[tuple[Expr, Expr]]:
        return list(pairwise(self.sides))

    def replace_sides(self, sides: tuple[Expr, ...]) -> Chain:
        return replace(self, sides=sides)

    def __bool__(self) -> NoReturn:
        raise InvalidInput(
            "A relation has no truth value. Pass it to claim(), and list conditions in given=[...]."
        )


@dataclass(frozen=True)
class Computes:
    function: Callable[..., Any]
    formula: Expr | tuple[Expr, ...]
    digits: int
    dtype: DTypeLike = np.float64

    @property
    def sides(self) -> tuple[Expr, ...]:
        return self.formula if isinstance(self.formula, tuple) else (self.formula,)

    def replace_sides(self, sides: tuple[Expr, ...]) -> Computes:
        return replace(self, formula=sides if isinstance(self.formula, tuple) else sides[0])


DRAW = Symbol("drawn value")
"""The argument of a sampler's CDF."""


@dataclass(frozen=True)
class SamplesFrom:
    function: Callable[..., Any]
    cdf: Expr
    """At DRAW."""

    @property
    def sides(self) -> tuple[Expr, ...]:
        return (self.cdf,)

    def replace_sides(self, sides: tuple[Expr, ...]) -> SamplesFrom:
        return replace(self, cdf=sides[0])


CodeRelation = Computes | SamplesFrom
"""The relations that call a user's function."""
Relation = Chain | CodeRelation


def to_exact(value: Any) -> Any:
    """Python's exact numbers as SymPy's, and a matrix as immutable. claim() validates anything else."""
    if isinstance(value, MatrixBase):
        return value.as_immutable()
    return Rational(value) if type(value) in (int, Fraction) else value


def equal(*sides: Any) -> Chain:
    """Each side equals the next. Distributions are equal in distribution."""
    return Chain(Sign.EQUAL, tuple(map(to_exact, sides)))


def less(*sides: Expr | int | Fraction) -> Chain:
    """Each side is strictly less than the next."""
    return Chain(Sign.LESS, tuple(map(to_exact, sides)))


def at_most(*sides: Expr | int | Fraction) -> Chain:
    """Each side is less than or equal to the next."""
    return Chain(Sign.AT_MOST, tuple(map(to_exact, sides)))


def convert_relation(relation: Any) -> list[Any]:
    """The chains of an unevaluated SymPy relation or conjunction. Other values, and `Ne`, are unchanged."""
    match relation:
        case And():
            return [chain for operand in relation.args for chain in convert_relation(operand)]
        case Lt() | Gt():
            return [less(relation.lts, relation.gts)]
        case Le() | Ge():
            return [at_most(relation.lts, relation.gts)]
        case Eq():
            return [equal(relation.lhs, relation.rhs)]
        case _:
            return [relation]


def computes(
    function: Callable[..., Any],
    expression: Expr | tuple[Expr, ...],
    digits: int | None = None,
    *,
    dtype: DTypeLike = np.float64,
) -> Computes:
    """`function`, called with a `dtype` value for each symbol, agrees with `expression` to `digits` digits.

    `expression` is a scalar, a matrix or a tuple of them. `digits` defaults to 12, or to 4 for float32.
    """
    if isinstance(expression, tuple | list | Tuple):
        formula = tuple(map(to_exact, expression))
    else:
        formula = to_exact(expression)
    if digits is None:
        digits = DEFAULT_DIGITS[find_float_type(dtype) or np.float64]
    return Computes(function, formula, digits, dtype)


def find_float_type(dtype: Any) -> type | None:
    """None unless `computes` supports `dtype`. claim() reports that."""
    try:
        float_type: type = np.dtype(dtype).type
    except TypeError, ValueError:
        return None
    return float_type if float_type in DEFAULT_DIGITS else None
