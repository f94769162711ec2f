"""Exact points: an assignment of a value to each symbol of a claim."""

from collections.abc import Callable, Hashable, Iterator
from typing import Any

from flint import fmpq
from sympy import Expr, MatrixBase

from poolproof.claims.matrix_domains import convert_rows
from poolproof.ir.nodes import substitute_variable
from poolproof.ir.traversal import get_free_symbols, get_symbol_name
from poolproof.numerics.context import EvaluationContext, to_sympy_rational
from poolproof.numerics.evaluator import Evaluator

type Scalar = fmpq | Expr
"""A rational, or an irrational constant such as a bound at π/2."""
type Value = Scalar | tuple[Value, ...]
"""The entries of an array are rational."""
Point = dict[str, Value]

MAX_SIMPLE_BITS = 7
"""Numerators and denominators below 128 are where a claim's author is likely to have missed a case."""


def map_entries(transform: Callable[[Any], Any], value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map_entries(transform, entry) for entry in value)
    return transform(value)


def iterate_entries(value: Any) -> Iterator[Any]:
    if isinstance(value, tuple):
        for entry in value:
            yield from iterate_entries(entry)
    else:
        yield value


def count_entries(point: Point) -> int:
    return sum(1 for _ in iterate_entries(tuple(point.values())))


def from_sympy(value: Any) -> Value:
    if isinstance(value, MatrixBase):
        value = tuple(map(tuple, value.tolist()))
    return map_entries(lambda entry: fmpq(entry.p, entry.q) if entry.is_Rational else entry, value)


def to_sympy(value: Value) -> Any:
    return map_entries(lambda entry: to_sympy_rational(entry) if isinstance(entry, fmpq) else entry, value)


def convert_point(point: Point) -> dict[str, Any]:
    """`point` with SymPy values, as users see it."""
    return {name: convert_rows(to_sympy(value)) for name, value in point.items()}


def get_point_key(point: Point) -> Hashable:
    # Hashing an fmpq goes through Fraction, which is slow.
    return tuple([(value.p, value.q) if isinstance(value, fmpq) else str(value) for value in point.values()])


def is_simple(point: Point) -> bool:
    entries = iterate_entries(tuple(point.values()))
    return all(not isinstance(entry, fmpq) or entry.height_bits() <= MAX_SIMPLE_BITS for entry in entries)


class PointContext:
    """The evaluation context of a point. Its irrational values are substituted into each expression."""

    def __init__(self, evaluator: Evaluator, point: Point) -> None:
        self.irrational_values = {name: value for name, value in point.items() if isinstance(value, Expr)}
        rational_values = {name: value for name, value in point.items() if name not in self.irrational_values}
        self.context = EvaluationContext(evaluator, rational_values)

    def substitute_irrationals(self, expr: Expr) -> Expr:
        if not self.irrational_values:
            return expr
        for symbol in sorted(get_free_symbols(expr), key=str):
            if (value := self.irrational_values.get(get_symbol_name(symbol))) is not None:
                expr = substitute_variable(expr, symbol, value)
        return expr

    def get_sign(self, expr: Expr) -> int:
        return self.context.get_sign(self.substitute_irrationals(expr))
