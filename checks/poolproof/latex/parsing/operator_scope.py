"""Regroup a sum so that each big operator's body is within one term and each differential is a factor."""

from collections.abc import Sequence

from poolproof.latex.parsing.identifiers import split_identifier
from poolproof.latex.parsing.parse_tree import (
    Brackets,
    Factors,
    NodeKind,
    ParseNode,
    get_factors,
    make_factor,
    make_term,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node

DIFFERENTIAL = make_factor(ParseNode(TokenKind.DIFFERENTIAL, "d"))


def is_operator(node: ParseNode, *operators: BigOperator) -> bool:
    return node.atom.kind is TokenKind.OPERATOR and node.atom.text in operators


def is_integral_sign(node: ParseNode) -> bool:
    return is_operator(node, BigOperator.INTEGRAL)


def is_differential(node: ParseNode) -> bool:
    return node.atom.kind is TokenKind.DIFFERENTIAL


def can_be_differential(node: ParseNode) -> bool:
    """Whether `node` is an upright or italic d without a subscript."""
    return node.is_factor and node.atom.text == "d" and node.subscript is None


def get_index_name(operator: ParseNode) -> str:
    subscript = operator.subscript
    if subscript is None:
        return ""
    if subscript.separators == [RelationOperator.AT_MOST] * 2:
        return unparse_node(subscript.items[1])
    return unparse_node(subscript.children[0] if subscript.kind is NodeKind.GROUP else subscript)


def can_bind_index(operator: ParseNode, index_name: str) -> bool:
    """A sum or product with no written index may bind any."""
    name = get_index_name(operator)
    return name == index_name or not name.isalpha() or not index_name.isalpha()


def has_free_index(root: ParseNode, index_name: str) -> bool:
    return index_name in root.letters and not any(
        node.is_factor
        and is_operator(node, BigOperator.SUM, BigOperator.PRODUCT)
        and can_bind_index(node, index_name)
        for node in root.walk()
    )


def regroup_terms(nodes: Sequence[ParseNode]) -> list[ParseNode]:
    """Take the terms and signs of a sum, and move into each operator's body the later terms in its scope."""
    has_integral = any(is_integral_sign(factor) for node in nodes for factor in node.children)
    output: list[ParseNode] = []
    for node in nodes:
        if node.kind is not NodeKind.TERM:
            output.append(node)
            continue
        factors = _convert_inline_derivative(node.children)
        if _ends_with_negated_operand(output):
            factors = [*output.pop(-2).children, output.pop(), *factors]
        output.append(make_term(_extract_differentials(factors) if has_integral else factors))
        _extend_integral(output)
        _extend_summation(output)
    return output


def _ends_with_negated_operand(nodes: list[ParseNode]) -> bool:
    """In `Σ -x`, the minus sign belongs to the summand."""
    match nodes:
        case [*_, ParseNode(children=[*_, last_factor]), ParseNode(TokenKind.MINUS)]:
            return last_factor.atom.kind is TokenKind.OPERATOR
    return False


def _make_fraction(numerator: ParseNode, denominator: ParseNode) -> ParseNode:
    return make_factor(ParseNode(NodeKind.FRACTION, "frac", (numerator, denominator)))


def _make_group(nodes: Sequence[ParseNode]) -> ParseNode:
    content = ParseNode(NodeKind.SUM, "", tuple(nodes))
    return make_factor(ParseNode(NodeKind.GROUP, Brackets.TEX_GROUP, (content,)))


def _convert_inline_derivative(factors: Factors) -> Factors:
    """Rewrite `dy/dx` as a fraction."""
    for slash in range(1, len(factors) - 2):
        denominator = factors[slash + 1 : slash + 3]
        is_slash = factors[slash].kind is TokenKind.SLASH
        if is_slash and can_be_differential(denominator[0]) and split_identifier(denominator[1]):
            start = next((index for index in range(slash) if can_be_differential(factors[index])), None)
            if start is not None:
                fraction = _make_fraction(make_term(factors[start:slash]), make_term(denominator))
                return [*factors[:start], fraction, *factors[slash + 3 :]]
    return factors


def _extract_differentials(factors: Factors) -> Factors:
    """Move differentials out of numerators, and convert an italic d for each integral that lacks one."""
    output: list[ParseNode] = []
    for factor in factors:
        atom = factor.atom
        is_fraction = atom.kind is NodeKind.FRACTION and not factor.scripts
        numerator, denominator = map(get_factors, atom.children) if is_fraction else ((), ())
        is_derivative = bool(denominator) and can_be_differential(denominator[0])
        if len(numerator) > 1 and can_be_differential(numerator[-2]) and not is_derivative:
            output += [_make_fraction(make_term(numerator[:-2]), atom.children[1]), *numerator[-2:]]
        else:
            output.append(factor)
    missing_count = _count_open_integrals(output) if any(map(is_integral_sign, output)) else 1
    for index in reversed(range(len(output) - 1)):
        is_italic_d = output[index].atom.kind is TokenKind.LETTER and unparse_node(output[index]) == "d"
        if missing_count > 0 and is_italic_d and output[index + 1].is_factor:
            output[index] = DIFFERENTIAL
            missing_count -= 1
    return output


def _count_open_integrals(factors: Factors) -> int:
    return sum(is_integral_sign(factor) - is_differential(factor) for factor in factors)


def _extend_integral(nodes: list[ParseNode]) -> None:
    """If the last term has an unmatched differential, merge the terms back to its integral sign."""
    last = nodes[-1].children
    if _count_open_integrals(last) >= 0:
        return
    for start in reversed(range(len(nodes) - 1)):
        first = nodes[start].children
        if _count_open_integrals(first) > 0:
            body_start = max(index for index, factor in enumerate(first) if is_integral_sign(factor)) + 1
            body_end = next(index for index, factor in enumerate(last) if is_differential(factor))
            first_terms = [make_term(first[body_start:])] if first[body_start:] else []
            body = _make_group([*first_terms, *nodes[start + 1 : -1], make_term(last[:body_end])])
            nodes[start:] = [make_term([*first[:body_start], body, *last[body_end:]])]
            return


def _extend_summation(nodes: list[ParseNode]) -> None:
    """A summation ends at + or -, unless the next term uses its index."""
    if len(nodes) < 3:
        return
    first, sign, last = nodes[-3:]
    factors = first.children
    ends = [index + 1 for index, factor in enumerate(factors) if is_operator(factor, BigOperator.SUM)]
    if ends and ends[-1] < len(factors) and has_free_index(last, get_index_name(factors[ends[-1] - 1])):
        summand = make_term(factors[ends[-1] :])
        content = unwrap_node(summand)
        terms = content.children if content.kind is NodeKind.SUM else (summand,)
        nodes[-3:] = [make_term([*factors[: ends[-1]], _make_group([*terms, sign, last])])]
