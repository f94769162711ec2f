"""Recognise the patterns in a list of factors that are not plain products."""

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES, can_be_vector, collect_names, is_transposed
from poolproof.latex.parsing.operator_scope import can_be_differential
from poolproof.latex.parsing.parse_tree import (
    Factors,
    NodeKind,
    ParseNode,
    convert_to_factor,
    get_factors,
    make_term,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node

MATRIX_MESSAGE = "vector or matrix algebra is not supported"


def get_written_limits(factor: ParseNode) -> list[ParseNode]:
    return [limit for limit in (factor.subscript, factor.superscript) if limit]


def is_derivative(atom: ParseNode) -> bool:
    if atom.kind is not NodeKind.FRACTION or atom.text != "frac":
        return False
    numerator, denominator = map(get_factors, atom.children)
    if not numerator or len(denominator) < 2:
        return False
    return can_be_differential(numerator[0]) and unparse_node(denominator[0]) == "d"


def is_simple_factor(node: ParseNode) -> bool:
    return node.is_factor and node.atom.kind in (TokenKind.LETTER, NodeKind.ACCENT, TokenKind.NUMBER)


def reject_adjacent_numbers(factors: Factors, index: int) -> None:
    r"""`1 000`, `x^10` and `2\frac12` parse as products, which their authors do not intend."""
    if not index or not factors[index - 1].is_factor:
        return
    previous, atom = factors[index - 1], factors[index].atom
    preceding_node = (previous.children[-1].children or previous.children)[-1]
    if atom.kind is TokenKind.NUMBER and preceding_node.kind is TokenKind.NUMBER:
        raise UnsupportedNotationError("two numbers are adjacent")
    if atom.text == "frac" and all(
        unwrap_node(node).kind is TokenKind.NUMBER for node in (previous, *atom.children)
    ):
        raise UnsupportedNotationError("an integer before a fraction may be a product or a mixed number")


def find_quadratic_form_end(factors: Factors, start: int) -> int:
    """The index after the scalar product xᵀ … y that begins at `start`."""
    end = start + 1
    while end < len(factors) and factors[end].atom.kind in (
        TokenKind.LETTER,
        NodeKind.ACCENT,
        NodeKind.GROUP,
    ):
        end += 1
    while end > start + 1 and (is_transposed(factors[end - 1]) or not can_be_vector(factors[end - 1])):
        end -= 1
    if end == start + 1 or not can_be_vector(factors[start]):
        raise UnsupportedNotationError(MATRIX_MESSAGE)
    return end


def trim_operators(factors: Factors, start: int, end: int) -> int:
    """Decrease `end`, but not below `start`, until `factors[start:end]` ends with a factor."""
    while end > start and not factors[end - 1].is_factor:
        end -= 1
    return end


def infer_evaluation_variable(source: Factors, integration_variables: set[str]) -> str:
    """The variable of [F]_a^b or F|_{x=a}. The last factor of `source` carries the limits."""
    limits = get_written_limits(source[-1])
    names = {unparse_node(limit.items[0]) for limit in limits if limit.separators == [RelationOperator.EQUAL]}
    if not names and len(limits) == 2:
        body_names = collect_names(make_term([*source[:-1], convert_to_factor(source[-1].atom)]))
        body_names -= CONSTANT_NAMES
        names = set(body_names & integration_variables or body_names)
        if len(names) > 1:
            names = names.difference(*map(collect_names, limits))
    if len(names) != 1:
        raise UnsupportedNotationError("the variable of the limits is ambiguous. Write them as _{x=a}^{b}")
    return names.pop()
