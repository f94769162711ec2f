"""The relation between an expression and a published decimal figure."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from sympy import Expr, Rational

from poolproof.claims.abbreviations import (
    CompoundRelation,
    Expansion,
    Label,
    generate_expression_variants,
    join_labels,
)
from poolproof.claims.decimals import convert_decimal, parse_decimal
from poolproof.claims.expansion import expand_abbreviations
from poolproof.claims.printing import Domains
from poolproof.claims.relations import Chain, at_most, to_exact
from poolproof.claims.validation import validate_expression
from poolproof.errors import InvalidInput


@dataclass(frozen=True)
class Figure:
    """The closed interval that a figure denotes, and its printed form."""

    low: Rational
    high: Rational
    label: Label


@dataclass(frozen=True)
class RoundsTo(CompoundRelation):
    expression: Expr
    figures: tuple[str, ...]

    def expand(self, over: Domains, given: list[Chain]) -> Expansion:
        if not self.figures:
            raise InvalidInput('rounds_to needs a figure, as in rounds_to(expression, "0.613").')
        figures = [_parse_figure(figure) for figure in self.figures]
        validate_expression(value := expand_abbreviations(self.expression))
        if value.is_Matrix:
            raise InvalidInput(f"rounds_to takes a scalar, not the matrix {value}. Give one of its entries.")
        low, high = max(figure.low for figure in figures), min(figure.high for figure in figures)
        predicates = join_labels((figure.label for figure in figures), " and ", r" \text{ and} ")
        label = Label("@ @", "@ @").fill(self.expression, predicates)
        return Expansion(at_most(low, value, high), over, given, label)

    def generate_variants(self) -> Iterable[tuple[str, RoundsTo]]:
        for change, variant in generate_expression_variants(self.expression):
            yield change, replace(self, expression=variant)


def rounds_to(expression: Expr | int | Fraction, *figures: str) -> RoundsTo:
    """`expression` is within half a unit in the last digit of each of `figures`, such as "0.613".

    A tie may round either way. A figure such as "6.15 ± 0.22", or "6.15 +- 0.22", states its own tolerance.
    """
    return RoundsTo(to_exact(expression), figures)


def _parse_figure(figure: Any) -> Figure:
    if not isinstance(figure, str):
        raise InvalidInput(
            f"rounds_to takes a figure as a string, which keeps its digits, not {figure!r}. "
            'Put it in quotes, as in rounds_to(expression, "0.613").'
        )
    center_text, separator, tolerance_text = map(str.strip, figure.replace("+-", "±").partition("±"))
    center = parse_decimal(center_text)
    if separator:
        tolerance = convert_decimal(parse_decimal(tolerance_text))
        if tolerance <= 0:
            raise InvalidInput(f'The tolerance in {figure!r} must be positive, as in "6.15 ± 0.22".')
        text = f"is within {tolerance_text} of {center_text}"
    else:
        tolerance = Rational(10) ** center.as_tuple().exponent / 2
        text = f"rounds to {center_text}"
    value = convert_decimal(center)
    return Figure(value - tolerance, value + tolerance, Label(text, rf"\text{{ {text}}}"))
