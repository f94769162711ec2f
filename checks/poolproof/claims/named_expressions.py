"""Expressions that a claim prints by name, and defines once in a `where` clause."""

from dataclasses import replace
from fractions import Fraction

from sympy import Expr, Symbol

from poolproof.claims.abbreviations import (
    Definition,
    abbreviate,
    generate_expression_variants,
    get_label,
    map_variants,
)
from poolproof.claims.expansion import expand_abbreviations
from poolproof.claims.relations import to_exact
from poolproof.errors import InvalidInput


def name_expression(name: str, expression: Expr | int | Fraction) -> Expr:
    """An expression that is checked as `expression`, and is printed as a symbol called `name`.

    The symbols of `expression` stay free, so an enclosing `Integral`, `Sum` or `Limit` can bind them.
    """
    if not isinstance(name, str) or not name.isidentifier():
        raise InvalidInput(f'name must be an identifier, as in name_expression("q", 1 / t), not {name!r}.')
    if not isinstance(expression := to_exact(expression), Expr):
        raise InvalidInput(
            f"{name} must name a SymPy expression or an exact number such as Rational(1, 3), "
            f"not {expression!r}."
        )
    symbol, body = get_label(Symbol(name)), get_label(expression)
    definition = Definition(name, f"{name} = {body.text_template}", f"{symbol.latex} = {body.latex_template}")
    label = replace(
        body, text_template=name, latex_template=symbol.latex, definitions=(definition, *body.definitions)
    )
    return abbreviate(
        expand_abbreviations(expression),
        label,
        lambda: map_variants(expand_abbreviations, generate_expression_variants(expression)),
    )
