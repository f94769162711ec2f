"""The concrete syntax tree of one side of a relation."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum, auto
from functools import cached_property, lru_cache
from typing import Self, cast
from weakref import WeakValueDictionary

from poolproof.latex.parsing.tokens import TokenKind


class NodeKind(StrEnum):
    """The rules of grammar.lark."""

    SUM = auto()
    TERM = auto()
    FACTOR = auto()
    SUPERSCRIPT = auto()
    SUBSCRIPT = auto()
    ACCENT = auto()
    FRACTION = auto()
    ROOT = auto()
    GROUP = auto()


class Brackets(StrEnum):
    """The text of a GROUP node."""

    ROUND = "()"
    SQUARE = "[]"
    TEX_GROUP = "{}"
    CURLY = "⦃⦄"
    ANGLE = "⟨⟩"
    FLOOR = "⌊⌋"
    CEILING = "⌈⌉"
    BARS = "||"
    NORM = "‖‖"
    MATRIX = "⟦⟧"
    CASES = "⦇⦈"
    LEFT_OPEN = "(]"
    RIGHT_OPEN = "[)"


WRAPPER_KINDS = (NodeKind.SUM, NodeKind.TERM, NodeKind.FACTOR)
GROUPING_BRACKETS = (Brackets.TEX_GROUP, Brackets.ROUND, Brackets.SQUARE)

memoize_by_node = lru_cache(maxsize=2**14)
"""For a pure function of nodes. The size holds the distinct nodes of a paper."""


_nodes = WeakValueDictionary[Hashable, "ParseNode"]()


@dataclass(frozen=True, init=False, eq=False)
class ParseNode:
    """An inner node has a `NodeKind`, and a leaf has a `TokenKind`.

    Nodes are hash-consed: equal nodes are identical, so hashing and comparison take constant time.
    """

    kind: NodeKind | TokenKind
    text: str
    children: tuple[ParseNode, ...]
    depth: int = field(init=False, repr=False)

    def __new__(
        cls, kind: NodeKind | TokenKind, text: str = "", children: tuple[ParseNode, ...] = ()
    ) -> Self:
        if (node := _nodes.get(key := (kind, text, children))) is None:
            node = _nodes[key] = super().__new__(cls)
            depth = 1 + max((child.depth for child in children), default=-1)
            vars(node).update(kind=kind, text=text, children=children, depth=depth)
        return cast("Self", node)

    @cached_property
    def letters(self) -> frozenset[str]:
        """Every letter in the subtree, including those in subscripts."""
        own_letters = {self.text} if self.kind is TokenKind.LETTER else set()
        return frozenset(own_letters.union(*(child.letters for child in self.children)))

    @cached_property
    def is_factor(self) -> bool:
        return self.kind is NodeKind.FACTOR

    @property
    def atom(self) -> ParseNode:
        """A factor without its scripts. Any other node is its own atom."""
        return self.children[0] if self.is_factor else self

    @cached_property
    def scripts(self) -> tuple[ParseNode, ...]:
        """The subscripts, superscripts and postfix operators of a factor."""
        return self.children[1:]

    @cached_property
    def subscript(self) -> ParseNode | None:
        return self._find_script(NodeKind.SUBSCRIPT)

    @cached_property
    def superscript(self) -> ParseNode | None:
        return self._find_script(NodeKind.SUPERSCRIPT)

    @property
    def items(self) -> tuple[ParseNode, ...]:
        """The children of a group, without the separators."""
        return self.children[::2]

    @property
    def separators(self) -> list[str]:
        return [child.text for child in self.children[1::2]]

    def _find_script(self, kind: NodeKind) -> ParseNode | None:
        return next((script.children[0] for script in self.scripts if script.kind is kind), None)

    def walk(self) -> Iterator[ParseNode]:
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack += reversed(node.children)


ONE = ParseNode(TokenKind.NUMBER, "1")
type Factors = Sequence[ParseNode]
"""The children of a term: factors, and the operators between them."""


@memoize_by_node
def unwrap_node(node: ParseNode, brackets: tuple[Brackets, ...] = (Brackets.TEX_GROUP,)) -> ParseNode:
    """Descend through single-child wrappers, and through groups that have one of `brackets`."""
    while len(node.children) == 1 and (
        node.kind in WRAPPER_KINDS or (node.kind is NodeKind.GROUP and node.text in brackets)
    ):
        node = node.children[0]
    return node


def make_factor(*children: ParseNode) -> ParseNode:
    return ParseNode(NodeKind.FACTOR, "", children)


def make_term(factors: Factors) -> ParseNode:
    """The product of `factors`, which is 1 if there are none."""
    return ParseNode(NodeKind.TERM, "", tuple(factors) or (make_factor(ONE),))


@memoize_by_node
def convert_to_factor(node: ParseNode) -> ParseNode:
    node = unwrap_node(node)
    return node if node.is_factor else make_factor(node)


def get_factors(node: ParseNode) -> Factors:
    """The factors of a product. A sum of several terms has none."""
    node = unwrap_node(node)
    if node.kind is NodeKind.SUM:
        return ()
    return node.children if node.kind is NodeKind.TERM else (convert_to_factor(node),)
