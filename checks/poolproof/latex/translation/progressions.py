"""Translate a sum or product with an ellipsis, by the general term that reproduces most written terms."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy
from sympy import Expr

from poolproof.latex import builders
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.parsing.ellipsis import ELLIPSIS_MESSAGE
from poolproof.latex.parsing.tokens import BigOperator
from poolproof.latex.translation.binders import build_series
from poolproof.latex.translation.context import TranslationContext
from poolproof.latex.translation.environment import Environment


@dataclass(frozen=True)
class _Match:
    pattern: ast.TermPattern
    low: Expr
    high: Expr
    remainder: tuple[AstNode, ...]
    """The written operands that are outside the series."""


def translate_progression(
    context: TranslationContext, node: ast.Progression, environment: Environment
) -> Expr:
    matches = (
        match for pattern in node.patterns for match in _match_pattern(context.fork(), pattern, environment)
    )
    best = min(matches, key=lambda match: len(match.remainder), default=None)
    if best is None:
        raise UnsupportedNotationError(ELLIPSIS_MESSAGE)
    pattern = best.pattern
    series = build_series(
        context, node.operator, pattern.body, (pattern.index_name, best.low, best.high), environment
    )
    operands = [series, *(context.translate_node(operand, environment) for operand in best.remainder)]
    return sympy.Add(*operands) if node.operator is BigOperator.SUM else builders.build_product(operands)


def _match_pattern(
    context: TranslationContext, pattern: ast.TermPattern, environment: Environment
) -> Iterator[_Match]:
    def count_matches(operands: Sequence[AstNode], index: Expr, step: int) -> int:
        """How many consecutive terms of `operands` equal the general term at `index`, `index + step`, …"""
        count, size = 0, pattern.operand_count
        while (count + 1) * size <= len(operands) and not (index + count * step).is_negative:
            inner = environment.bind_value(pattern.index_name, index + count * step, is_index=True)
            term = ast.Multiply(tuple(operands[count * size : (count + 1) * size]))
            if context.translate_node(pattern.body, inner) != context.translate_node(term, environment):
                break
            count += 1
        return count

    high = context.translate_node(pattern.last_index, environment)
    upper_count = count_matches(pattern.upper_operands, high + 1, 1)
    for first_index in pattern.first_indices:
        low = context.translate_node(first_index, environment)
        lower_count = count_matches(pattern.lower_operands, low, -1)
        if not lower_count or (high - low).is_nonpositive:
            continue
        lower_rest = pattern.lower_operands[lower_count * pattern.operand_count :]
        remainder = (*lower_rest, *pattern.upper_operands[upper_count * pattern.operand_count :])
        # A neighbour that is not reproduced may show another step, as in 1 + 3 + … + n or n (n - 2) ⋯ 1.
        is_confirmed = lower_count > 1 or upper_count > 0 or not remainder
        if is_confirmed or (pattern.has_subscripted_index and (low in (0, 1) or not lower_rest)):
            yield _Match(pattern, low - lower_count + 1, high + upper_count, remainder)
