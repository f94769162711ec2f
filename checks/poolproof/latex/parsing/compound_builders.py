"""Build the nodes for a sum or product with an ellipsis, and for a `cases` environment."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import NamedTuple

from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.parsing.cases import BRANCH_SEPARATOR, CONDITION_SEPARATOR
from poolproof.latex.parsing.ellipsis import ELLIPSIS_MESSAGE, propose_general_terms
from poolproof.latex.parsing.parse_tree import (
    Factors,
    ParseNode,
    make_term,
)
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind

MAX_TERM_OPERANDS = 4
type ExpressionBuilder = Callable[[ParseNode], AstNode]


class WrittenOperand(NamedTuple):
    node: AstNode
    source: Factors | None = None
    """None if it cannot be a part of a general term."""


def build_progression(
    build: ExpressionBuilder,
    operator: BigOperator,
    before: Sequence[WrittenOperand],
    after: Sequence[WrittenOperand],
    is_negated: bool = False,
) -> ast.Progression:
    """`before` and `after` are the operands on either side of the ellipsis. The index may also descend."""
    candidates = []
    max_count = min(len(before), len(after), 1 if operator is BigOperator.SUM else MAX_TERM_OPERANDS)
    for count in range(1, max_count + 1):
        left, right = _join_operands(before[-count:]), _join_operands(after[:count])
        if left is None or right is None:
            break
        for first, last, lower, upper in (
            (left, right, before[::-1], after),
            (right, left, after, before[::-1]),
        ):
            for term in propose_general_terms(first, last):
                try:
                    body, last_index = build(term.body), build(term.last_index)
                    first_indices = tuple(map(build, term.first_indices))
                except LimitExceededError:
                    raise
                except UnsupportedNotationError:
                    continue
                pattern = ast.TermPattern(
                    ast.Negate(body) if is_negated else body,
                    term.index_name,
                    first_indices,
                    last_index,
                    count,
                    tuple(operand.node for operand in lower),
                    tuple(operand.node for operand in upper[count:]),
                    term.has_subscripted_index,
                )
                candidates.append(pattern)
    if not candidates:
        raise UnsupportedNotationError(ELLIPSIS_MESSAGE)
    return ast.Progression(operator, tuple(candidates))


def _join_operands(operands: Sequence[WrittenOperand]) -> ParseNode | None:
    factors: list[ParseNode] = []
    for operand in operands:
        # Each candidate is built anew, so nested ellipses would take exponential time.
        if operand.source is None or any(isinstance(node, ast.Progression) for node in operand.node.walk()):
            return None
        factors += [ParseNode(TokenKind.TIMES, "*"), *operand.source]
    return make_term(factors[1:])


def build_cases(build: ExpressionBuilder, group: ParseNode) -> ast.Cases:
    branches = []
    for value, *rest in _split_nodes(group.children, BRANCH_SEPARATOR):
        if rest and rest[0].text != CONDITION_SEPARATOR:
            raise UnsupportedNotationError("each case must have one value")
        conditions = (
            comparison
            for chain in _split_nodes(rest[1:], ",")
            for comparison in _build_comparisons(build, chain)
        )
        branches.append(ast.Branch(build(value), tuple(conditions)))
    return ast.Cases(tuple(branches))


def _split_nodes(nodes: Factors, separator: str) -> list[list[ParseNode]]:
    runs = groupby(nodes, lambda node: node.kind is TokenKind.SEPARATOR and node.text == separator)
    return [list(run) for is_separator, run in runs if not is_separator]


def _build_comparisons(build: ExpressionBuilder, chain: Factors) -> list[ast.Comparison]:
    """An equality is rejected: sampling would rarely reach its branch, so an error there would pass."""
    signs = chain[1::2]
    if not signs or not all(
        sign.kind is TokenKind.RELATION and RelationOperator(sign.text).is_inequality for sign in signs
    ):
        raise UnsupportedNotationError("the condition of a case must be an inequality")
    sides = list(map(build, chain[::2]))
    return [
        ast.Comparison(left, RelationOperator(sign.text), right)
        for left, sign, right in zip(sides, signs, sides[1:], strict=False)
    ]
