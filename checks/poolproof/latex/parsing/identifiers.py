"""Identifiers: a letter or a word with its accents, subscript and marks, but without its exponent."""

from typing import NamedTuple

from poolproof.latex.parsing.parse_tree import (
    GROUPING_BRACKETS,
    Brackets,
    NodeKind,
    ParseNode,
    convert_to_factor,
    make_factor,
    memoize_by_node,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import BigOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes

CONSTANT_NAMES = frozenset({"e", "pi"})


class ScriptedIdentifier(NamedTuple):
    identifier: ParseNode
    scripts: tuple[ParseNode, ...]
    """The exponents and factorials that follow the identifier."""

    @property
    def name(self) -> str:
        return unparse_node(self.identifier)


class Variable(NamedTuple):
    """`x`, or `σ²`, which statisticians also treat as a variable."""

    identifier: ParseNode
    is_squared: bool

    @property
    def name(self) -> str:
        return unparse_node(self.identifier)


@memoize_by_node
def split_identifier(node: ParseNode) -> ScriptedIdentifier | None:
    factor = convert_to_factor(node)
    atom, scripts = unwrap_node(factor.atom), factor.scripts
    if atom.kind is NodeKind.ACCENT and (base := match_identifier(atom.children[0])):
        atom, scripts = ParseNode(NodeKind.ACCENT, atom.text, (base.atom,)), (*base.scripts, *scripts)
    elif atom.kind not in (TokenKind.LETTER, TokenKind.WORD):
        return None
    return ScriptedIdentifier(
        make_factor(atom, *filter(_is_part_of_identifier, scripts)),
        tuple(script for script in scripts if not _is_part_of_identifier(script)),
    )


def _is_part_of_identifier(script: ParseNode) -> bool:
    if script.kind is not NodeKind.SUPERSCRIPT:
        return script.text != "!"
    content = unwrap_node(script.children[0])
    match content.kind:
        case NodeKind.GROUP:  # A label, as in x^{(k)}.
            return content.text == Brackets.ROUND and not unwrap_node(content, GROUPING_BRACKETS).children
        case TokenKind.WORD:
            return content.text != "T"
    return content.kind is TokenKind.MARK


def match_identifier(node: ParseNode) -> ParseNode | None:
    """The identifier that `node` consists of, if it has no exponent or factorial."""
    split = split_identifier(node)
    return split.identifier if split and not split.scripts else None


@memoize_by_node
def match_variable(node: ParseNode) -> Variable | None:
    split = split_identifier(unwrap_node(node, GROUPING_BRACKETS))
    if split and unparse_nodes(split.scripts) in ("", "^2"):
        return Variable(split.identifier, bool(split.scripts))
    return None


def get_stem(identifier: ParseNode) -> str:
    """The letter or word, without accents and scripts."""
    node = identifier
    while node.children:
        node = node.children[0]
    return node.text


@memoize_by_node
def collect_names(root: ParseNode) -> frozenset[str]:
    """The name of every identifier under `root`, outside subscripts."""
    names, stack = set(), [root]
    while stack:
        node = stack.pop()
        can_be_identifier = node.kind in (NodeKind.FACTOR, NodeKind.ACCENT, TokenKind.LETTER, TokenKind.WORD)
        if can_be_identifier and (split := split_identifier(node)):
            names.add(split.name)
            stack += split.scripts
        elif node.kind is not NodeKind.SUBSCRIPT:
            stack += node.children
    return frozenset(names)


@memoize_by_node
def is_transposed(factor: ParseNode) -> bool:
    """Whether `factor` has the superscript T, other than as an exponent of e or as an upper limit."""
    if not factor.is_factor or factor.superscript is None or unparse_node(factor.superscript) != "T":
        return False
    return unparse_node(factor.atom) not in ("e", BigOperator.INTEGRAL, BigOperator.SUM)


def can_be_vector(factor: ParseNode) -> bool:
    """Whether `factor` is a lowercase identifier, or a group with one as a term, as in (y - Xβ)."""
    if split := split_identifier(factor):
        return get_stem(split.identifier)[0].islower()
    content = unwrap_node(convert_to_factor(factor).atom, GROUPING_BRACKETS)
    terms = content.children if content.kind is NodeKind.SUM else (content,)
    return any(
        identifier and get_stem(identifier)[0].islower() for identifier in map(match_identifier, terms)
    )
