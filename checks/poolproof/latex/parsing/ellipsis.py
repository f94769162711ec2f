r"""Propose general terms for a sum or product that is written with an ellipsis, as `t_1 + \dots + t_n` is.

One comes from the anti-unification of the terms next to the ellipsis (Plotkin, "A note on inductive
generalization", 1970), and others from varying a count in the last term. Translation verifies them.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from poolproof.latex.parsing.parse_tree import GROUPING_BRACKETS, NodeKind, ParseNode, unwrap_node
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node

COUNT_LETTERS = frozenset("jklmnrKMN")
SMALL_INDICES = tuple(ParseNode(TokenKind.NUMBER, str(value)) for value in range(6))
INDEX_NAME = "ι"
"""The lexer spells Greek letters out, so no document has this name."""
ELLIPSIS_MESSAGE = "the general term of an ellipsis could not be inferred"


@dataclass(frozen=True)
class GeneralTerm:
    body: ParseNode
    index_name: str
    first_indices: tuple[ParseNode, ...]
    """The values that the index may have in the first term."""
    last_index: ParseNode

    @property
    def has_subscripted_index(self) -> bool:
        subscripts = (node for node in self.body.walk() if node.kind is NodeKind.SUBSCRIPT)
        return any(self.index_name in node.letters for node in subscripts)


def is_ellipsis(node: ParseNode) -> bool:
    return unwrap_node(node).kind is TokenKind.ELLIPSIS


def propose_general_terms(first: ParseNode, last: ParseNode) -> Iterator[GeneralTerm]:
    name = INDEX_NAME
    while name in first.letters | last.letters:
        name += INDEX_NAME
    index = ParseNode(TokenKind.LETTER, name)
    for letter in sorted(last.letters & COUNT_LETTERS):
        count = ParseNode(TokenKind.LETTER, letter)
        yield GeneralTerm(_replace_leaf(last, count, index), name, SMALL_INDICES, count)
    differences: list[tuple[ParseNode, ParseNode]] = []
    body = _anti_unify(first, last, index, differences)
    if len({(unparse_node(low), unparse_node(high)) for low, high in differences}) == 1:
        low, high = differences[0]
        term = GeneralTerm(body, name, (low,), high)
        if low.kind is TokenKind.NUMBER or term.has_subscripted_index:
            yield term


def _replace_leaf(node: ParseNode, old: ParseNode, new: ParseNode) -> ParseNode:
    if node == old:
        return new
    return replace(node, children=tuple(_replace_leaf(child, old, new) for child in node.children))


def _anti_unify(
    first: ParseNode, last: ParseNode, index: ParseNode, differences: list[tuple[ParseNode, ParseNode]]
) -> ParseNode:
    """`last`, with `index` for each subtree that differs from `first`. Appends those to `differences`."""
    if unparse_node(first) == unparse_node(last):
        return last
    if first.kind is last.kind and first.text == last.text and len(first.children) == len(last.children) > 0:
        pairs = zip(first.children, last.children, strict=True)
        return replace(last, children=tuple(_anti_unify(*pair, index, differences) for pair in pairs))
    differences.append((unwrap_node(first, GROUPING_BRACKETS), unwrap_node(last, GROUPING_BRACKETS)))
    return _wrap_index(index, last.kind)


def _wrap_index(index: ParseNode, kind: NodeKind | TokenKind) -> ParseNode:
    """`index` as a node that can replace one of `kind`."""
    wrappers = (NodeKind.FACTOR, NodeKind.TERM, NodeKind.SUM)
    if kind in wrappers:
        for wrapper in wrappers[: wrappers.index(kind) + 1]:
            index = ParseNode(wrapper, "", (index,))
    return index
