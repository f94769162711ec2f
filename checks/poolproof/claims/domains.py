"""The sets that symbols range over. Other packages use a domain only through the `Domain` interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, cast

from sympy import Expr, IndexedBase, MatrixSymbol, S, Symbol, oo

from poolproof.claims.decimals import convert_decimal, format_decimal, parse_decimal
from poolproof.claims.expansion import expand_abbreviations
from poolproof.claims.notation import Notation
from poolproof.claims.relations import Chain, at_most, less, to_exact
from poolproof.errors import InvalidInput

MAX_BOUND_NUMERATOR = 10**6
"""A bound with a larger numerator is printed as a decimal, if it is one."""

type Variable = Symbol | IndexedBase | MatrixSymbol


class Domain(ABC):
    """What a symbol ranges over: an array of a given shape, with each entry in an interval.

    A scalar has the empty shape, and the value of an array is a tuple. Random examples, boundary values
    and shrink candidates all come from `build_value`, with different selectors for the entries.
    """

    @property
    @abstractmethod
    def entries(self) -> Interval: ...

    @property
    @abstractmethod
    def shape(self) -> tuple[Expr, ...]: ...

    @property
    @abstractmethod
    def symbol_type(self) -> type | tuple[type, ...]:
        """The SymPy classes of the symbols that can range over this domain."""

    def bind_symbol(self, symbol: Variable) -> Domain:
        """This domain, with whatever it takes from `symbol`, such as the shape of a matrix."""
        return self

    @property
    def fixed_value(self) -> Any | None:
        """The only member, if the domain is one point."""
        return None

    @abstractmethod
    def get_constraints(self, symbol: Variable) -> list[Chain]:
        """Relations on `symbol` that every member satisfies, beside the bounds on each entry of an array."""

    @abstractmethod
    def build_value(self, shape: tuple[int, ...], select_entry: Callable[[], Any]) -> Any:
        """A member of this `shape`, from calls of `select_entry`, which gives rationals in `entries`."""

    @abstractmethod
    def has_structure(self, value: Any, shape: tuple[int, ...]) -> bool:
        """Whether `value` is a member of this `shape`, given that its entries are in `entries`."""

    @abstractmethod
    def format_membership(self, symbol: Variable, notation: Notation) -> str: ...


@dataclass(frozen=True)
class Interval(Domain):
    low: Expr
    high: Expr
    is_lower_closed: bool = False
    is_integer: bool = False
    is_upper_closed: bool = False

    @property
    def entries(self) -> Interval:
        return self

    @property
    def shape(self) -> tuple[Expr, ...]:
        return ()

    @property
    def symbol_type(self) -> type:
        return Symbol  # type: ignore[no-any-return]

    def get_constraints(self, symbol: Variable) -> list[Chain]:
        constraints = []
        if self.low != -oo:
            constraints.append((at_most if self.is_lower_closed else less)(self.low, symbol))
        if self.high != oo:
            constraints.append((at_most if self.is_upper_closed else less)(symbol, self.high))
        return constraints

    def build_value(self, shape: tuple[int, ...], select_entry: Callable[[], Any]) -> Any:
        return select_entry()

    def has_structure(self, value: Any, shape: tuple[int, ...]) -> bool:
        return not isinstance(value, tuple)

    def format_membership(self, symbol: Variable, notation: Notation) -> str:
        name = notation.format_expression(symbol)
        low, high = (_format_bound(bound, notation) for bound in (self.low, self.high))
        if self == natural:
            return f"{name} {notation.in_naturals}"
        if (self.low, self.high) == (-oo, oo):
            return f"{name} {notation.in_integers if self.is_integer else notation.in_reals}"
        if self.is_integer:
            name = f"{name} {notation.in_integers}"
        if self.high == oo:
            return f"{name} {notation.at_least if self.is_lower_closed else '>'} {low}"
        upper = f"{name} {notation.at_most if self.is_upper_closed else '<'} {high}"
        return (
            upper if self.low == -oo else f"{low} {notation.at_most if self.is_lower_closed else '<'} {upper}"
        )


@dataclass(frozen=True)
class Vector(Domain):
    entry_domain: Interval | Vector
    length: Expr

    @property
    def entries(self) -> Interval:
        # Any other argument of vector() is returned for validation to reject.
        is_nested = isinstance(self.entry_domain, Vector) and self.entry_domain.fixed_value is None
        return self.entry_domain.entries if is_nested else cast(Interval, self.entry_domain)

    @property
    def shape(self) -> tuple[Expr, ...]:
        return (self.length, *self.entry_domain.shape)

    @property
    def symbol_type(self) -> type:
        return IndexedBase  # type: ignore[no-any-return]

    def get_constraints(self, symbol: Variable) -> list[Chain]:
        return []

    def build_value(self, shape: tuple[int, ...], select_entry: Callable[[], Any]) -> Any:
        return tuple(self.entry_domain.build_value(shape[1:], select_entry) for _ in range(shape[0]))

    def has_structure(self, value: Any, shape: tuple[int, ...]) -> bool:
        return (
            isinstance(value, tuple)
            and len(value) == shape[0]
            and all(self.entry_domain.has_structure(entry, shape[1:]) for entry in value)
        )

    def format_membership(self, symbol: Variable, notation: Notation) -> str:
        first = self.entries.format_membership(symbol[(1,) * len(self.shape)], notation)
        text = f"{first}{notation.up_to}{notation.format_expression(symbol[self.shape])}"
        if isinstance(self.entry_domain, Simplex):
            return text + notation.format_words(", each row") + notation.with_unit_sum
        return text


@dataclass(frozen=True)
class Observed(Vector):
    values: tuple[Expr, ...]

    @property
    def fixed_value(self) -> tuple[Expr, ...]:
        return self.values

    def format_membership(self, symbol: Variable, notation: Notation) -> str:
        values = (_format_number(value, notation) for value in self.values)
        return f"{notation.format_expression(symbol)} = ({', '.join(values)})"


@dataclass(frozen=True)
class Simplex(Vector):
    def build_value(self, shape: tuple[int, ...], select_entry: Callable[[], Any]) -> Any:
        weights = super().build_value(shape, select_entry)
        total = sum(weights)
        return tuple(weight / total for weight in weights) if total else weights

    def has_structure(self, value: Any, shape: tuple[int, ...]) -> bool:
        return super().has_structure(value, shape) and bool(sum(value) == 1)

    def format_membership(self, symbol: Variable, notation: Notation) -> str:
        return f"{super().format_membership(symbol, notation)}{notation.with_unit_sum}"


real = Interval(-oo, oo)
positive = Interval(S.Zero, oo)
nonnegative = Interval(S.Zero, oo, is_lower_closed=True)
natural = Interval(S.Zero, oo, is_lower_closed=True, is_integer=True)
integer = Interval(-oo, oo, is_integer=True)


def between(lo: Expr | int | Fraction, hi: Expr | int | Fraction, *, closed: bool = False) -> Interval:
    """The open interval, unless `closed`. Its bounds may use symbols that come earlier in `over`."""
    low, high = _convert_argument(lo), _convert_argument(hi)
    return Interval(low, high, is_lower_closed=closed and low != -oo, is_upper_closed=closed and high != oo)


def vector(entries: Interval | Vector, length: Expr | int) -> Vector:
    """The domain of an `IndexedBase` y, whose entries are y[1] to y[length].

    Over `vector(vector(real, m), n)`, they are y[1, 1] to y[n, m].
    """
    return Vector(entries, _convert_argument(length))


def simplex(length: Expr | int) -> Vector:
    """The domain of an `IndexedBase` whose `length` entries are positive and sum to 1."""
    return Simplex(positive, _convert_argument(length))


def observed(values: Iterable[Expr | int | Fraction | str]) -> Vector:
    """The domain of an `IndexedBase` that holds `values` and nothing else. A string is an exact decimal."""
    if isinstance(values, str):
        raise InvalidInput(f'observed takes a list, as in observed(["0.03", "0.12"]), not {values!r}.')
    entries = tuple(
        convert_decimal(parse_decimal(value)) if isinstance(value, str) else _convert_argument(value)
        for value in values
    )
    return Observed(real, S(len(entries)), entries)


def _convert_argument(value: Any) -> Any:
    return expand_abbreviations(to_exact(value))


def _format_number(value: Expr, notation: Notation) -> str:
    decimal_text = format_decimal(value) if value.is_Rational else None
    return decimal_text or notation.format_expression(value)


def _format_bound(bound: Expr, notation: Notation) -> str:
    is_long = bound.is_Rational and abs(bound.p) > MAX_BOUND_NUMERATOR
    return _format_number(bound, notation) if is_long else notation.format_expression(bound)
