"""Exact conversion between decimal strings and rationals."""

import re
from decimal import Decimal

from sympy import Rational

from poolproof.errors import InvalidInput

DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]{1,3})?")
MAX_DECIMAL_PLACES = 40
"""A rational that needs more decimal places than this is printed as a fraction."""


def parse_decimal(text: str) -> Decimal:
    """Trailing zeros are kept. The minus sign of typeset tables, U+2212, is accepted."""
    if not DECIMAL.fullmatch(normalized := text.strip().replace("\u2212", "-")):
        raise InvalidInput(f'{text!r} is not a decimal number. Write it like "0.613", "-12" or "6.0e-5".')
    return Decimal(normalized)


def convert_decimal(number: Decimal) -> Rational:
    return Rational(*number.as_integer_ratio())


def format_decimal(number: Rational) -> str | None:
    """The exact decimal expansion of `number`, or None if it exceeds `MAX_DECIMAL_PLACES`."""
    scale = 10**MAX_DECIMAL_PLACES
    if scale % number.q:
        return None
    integer_part, fraction = divmod(abs(number.p) * scale // number.q, scale)
    sign = "-" if number.p < 0 else ""
    return f"{sign}{Decimal(integer_part)}.{fraction:0{MAX_DECIMAL_PLACES}}".rstrip("0").rstrip(".")
