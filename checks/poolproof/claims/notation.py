"""The two notations in which claims are printed: plain text and LaTeX."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from flint import fmpq, fmpz
from sympy import Dummy, Expr, Pow, Rational, Symbol, latex

from poolproof.claims.matrix_notation import MatrixLatexPrinter, MatrixTextPrinter, name_dummy_indices
from poolproof.ir.matrix_contraction import contract_entries
from poolproof.ir.traversal import get_subexpressions, memoize_by_expression

MAX_ROOT_DEGREE = 10**100
"""A root of higher degree is typeset as a power. Python can always print an integer of this size."""
SQUARED_SCALE = re.compile(r"(s|sigma|tau)2")
"""Statisticians write a variance as the square of a scale, and SymPy would print the 2 as a subscript."""


class TextPrinter(MatrixTextPrinter):
    """Prints numbers with FLINT, since `str(int)` raises above `sys.get_int_max_str_digits()` digits."""

    _default_settings = MatrixTextPrinter._default_settings | {"symbol_names": {}}

    def _print_Dummy(self, dummy: Dummy) -> str:
        return str(self._settings["symbol_names"].get(dummy) or super()._print_Dummy(dummy))

    def _print_Rational(self, number: Rational) -> str:
        return str(fmpq(number.p, number.q))

    _print_Integer = _print_Rational


class FormulaPrinter(MatrixLatexPrinter):
    """The LaTeX counterpart of `TextPrinter`."""

    def _print_Rational(self, number: Rational) -> str:
        if number.q == 1:
            return str(fmpz(number.p))
        sign = "- " if number.p < 0 else ""
        return rf"{sign}\frac{{{fmpz(abs(number.p))}}}{{{fmpz(number.q)}}}"

    def _print_Piecewise(self, expr: Expr, exp: str | None = None) -> str:
        # SymPy passes the exponent of a function's power, which its own method does not accept.
        cases = super()._print_Piecewise(expr)
        return str(cases) if exp is None else rf"\left({cases}\right)^{{{exp}}}"

    def _print_Pow(self, power: Pow) -> str:
        # SymPy formats the degree of a root with %d, not with `_print_Rational`.
        if power.exp.is_Rational and power.exp.q > MAX_ROOT_DEGREE:
            return rf"\left({self._print(power.base)}\right)^{{{self._print(power.exp)}}}"
        return str(super()._print_Pow(power))


@memoize_by_expression
def format_expression(expr: Expr) -> str:
    expr = contract_entries(expr)
    # Sorting the terms would evaluate them.
    return str(TextPrinter({"order": "none", "symbol_names": name_dummy_indices(expr)}).doprint(expr))


@memoize_by_expression
def typeset_expression(expr: Expr) -> str:
    expr = contract_entries(expr)
    indices = {dummy: latex(Symbol(name)) for dummy, name in name_dummy_indices(expr).items()}
    symbols = {part.name: part for part in get_subexpressions(expr) if isinstance(part, Symbol)}
    squares = {
        symbol: f"{latex(Symbol(match[1]))}^{{2}}"
        for name, symbol in symbols.items()
        if (match := SQUARED_SCALE.fullmatch(name)) and f"{match[1]}1" not in symbols
    }
    return str(FormulaPrinter({"order": "none", "symbol_names": squares | indices}).doprint(expr))


@dataclass(frozen=True)
class Notation:
    format_expression: Callable[[Expr], str]
    in_naturals: str
    in_integers: str
    in_reals: str
    at_least: str
    at_most: str
    up_to: str
    with_unit_sum: str
    times: str
    format_words: Callable[[str], str]


TEXT = Notation(format_expression, "∈ ℕ", "∈ ℤ", "∈ ℝ", "≥", "≤", " up to ", " with sum 1", "×", str)
LATEX = Notation(
    typeset_expression,
    r"\in \mathbb{N}",
    r"\in \mathbb{Z}",
    r"\in \mathbb{R}",
    r"\ge",
    r"\le",
    r"\text{ up to }",
    r"\text{ with sum } 1",
    r"\times",
    lambda words: rf"\text{{{words}}}",
)
