"""Translate a `cases` environment whose conditions are inequalities."""

import sympy
from sympy import Expr

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.translation.context import TranslationContext
from poolproof.latex.translation.environment import Environment


def translate_cases(context: TranslationContext, node: ast.Cases, environment: Environment) -> Expr:
    def translate_comparison(comparison: ast.Comparison) -> sympy.Basic:
        sides = [context.translate_node(side, environment) for side in (comparison.left, comparison.right)]
        if comparison.operator.is_descending:
            sides.reverse()
        try:
            return (sympy.Lt if comparison.operator.is_strict else sympy.Le)(*sides)
        except TypeError:
            raise UnsupportedNotationError("a condition compares values that are not real") from None

    branches = [
        (
            context.translate_node(branch.value, environment),
            sympy.And(*map(translate_comparison, branch.conditions)),
        )
        for branch in node.branches
    ]
    return sympy.Piecewise(*branches)
