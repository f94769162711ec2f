"""Exact values of the arguments of `computes`, to and from the decimal literals of floats."""

import sys
from fractions import Fraction
from typing import Any

from sympy import Rational, Symbol

from poolproof.claims.matrix_domains import convert_rows

MAX_PLAIN_INTEGER = 10**16
"""From here on, Python prints a float with an exponent."""


class FloatLiteral(Symbol):  # type: ignore[misc]
    """Prints as its name, such as 1e-17. SymPy's Float would pad or round the digits."""

    def _sympystr(self, printer: Any) -> str:
        return str(self.name)

    def _latex(self, printer: Any) -> str:
        return rf"\mathtt{{{self.name}}}".replace("-", "{-}").replace("+", "{+}")


def convert_to_literals(value: Any) -> Any:
    """For printing only: `value`, with each rational that equals the repr of a float as that literal."""
    if isinstance(value, tuple):
        return convert_rows(tuple(map(convert_to_literals, value)))
    if value.is_Matrix:
        return value.applyfunc(convert_to_literals)
    if not value.is_Rational or abs(exact := Fraction(value.p, value.q)) > sys.float_info.max:
        return value
    text = repr(float(exact))
    is_plain_integer = value.is_Integer and abs(exact) < MAX_PLAIN_INTEGER
    return FloatLiteral(text) if Fraction(text) == exact and not is_plain_integer else value


def parse_floats(value: Any) -> Any:
    """`value`, with each finite float as the rational that its literal denotes."""
    if isinstance(value, list | tuple):
        return tuple(map(parse_floats, value))
    if isinstance(value, float) and abs(value) <= sys.float_info.max:
        return Rational(Fraction(str(value)))
    return value
