"""What the other parts of a chain say about its ambiguous notation: ranges of indices, and scalar names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from poolproof.latex.parsing.identifiers import collect_names
from poolproof.latex.parsing.operator_scope import get_index_name, is_operator
from poolproof.latex.parsing.parse_tree import ONE, Factors, NodeKind, ParseNode, make_term, unwrap_node
from poolproof.latex.parsing.symbol_types import (
    CONVENTIONAL_FUNCTION_NAMES,
    RESERVED_FUNCTION_NAMES,
    SymbolTypes,
)
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes

INDEX_LETTERS = frozenset("ijk")
LENGTH_NAMES = ("n", "N", "m", "M", "K", "k", "D", "J")
WEIGHT_LETTERS = frozenset({"p", "q", "w", "f", "P", "pi"})
"""Terms with these may sum to 1, which a range does not express."""


class SeriesRange(NamedTuple):
    index_name: str
    low: ParseNode
    high: ParseNode
    is_certain: bool = True


@dataclass(frozen=True)
class LocalNotation:
    scalar_names: frozenset[str] = frozenset()
    """The names that the chain uses as scalars, and never before an argument list."""
    written_ranges: Mapping[str, SeriesRange] = field(default_factory=dict)
    """The indices for which the chain writes exactly one range."""
    length_names: tuple[str, ...] = ()
    """The names in the chain that may be a number of terms."""
    unbounded_series: frozenset[tuple[str, str]] = frozenset()
    """The index and the text of each sum or product that has no limits."""
    has_ellipsis: bool = False

    def is_multiplier(self, name: str, group: ParseNode) -> bool:
        """Whether `name` before `group` is a factor, as in b(a + b), although b is a function elsewhere."""
        if name not in self.scalar_names or name in RESERVED_FUNCTION_NAMES or group.separators:
            return False
        is_sum = unwrap_node(group.children[0]).kind is NodeKind.SUM
        return is_sum and (name not in CONVENTIONAL_FUNCTION_NAMES or name in collect_names(group))

    def find_range(self, series: Factors) -> SeriesRange | None:
        """The range of a sum or product, given as its operator followed by its body."""
        if written := _match_written_range(series):
            return written
        name = _infer_index_name(series)
        if name is None or series[0].superscript:
            return None
        if name in self.written_ranges:
            return self.written_ranges[name]
        body = make_term(series[1:])
        uses_index_value = name in collect_names(body)
        if uses_index_value and name not in ("i", "j"):
            return None
        lengths = [length for length in self.length_names if length != name]
        is_certain = (
            not uses_index_value
            and len(lengths) <= 1
            and {index for index, _ in self.unbounded_series} == {name}
            and not body.letters & WEIGHT_LETTERS
        )
        length = next(iter(lengths), "N" if name == "n" else "n")
        return SeriesRange(name, ONE, ParseNode(TokenKind.LETTER, length), is_certain)

    def is_abbreviation(self, series: Factors) -> bool:
        """Whether it is the chain's only sum with no index and no range, which then acts as a name."""
        is_bare = not series[0].scripts and _infer_index_name(series) not in self.written_ranges
        return is_bare and not self.has_ellipsis and len(self.unbounded_series) <= 1


def collect_local_notation(trees: Sequence[ParseNode]) -> LocalNotation:
    types, names = SymbolTypes(), set[str]()
    ranges: dict[str, dict[str, SeriesRange]] = defaultdict(dict)
    unbounded = set[tuple[str, str]]()
    for tree in trees:
        types.record_expression(tree)
        names |= collect_names(tree)
        for series in _find_series(tree):
            if written := _match_written_range(series):
                ranges[written.index_name][unparse_nodes((written.low, written.high))] = written
            elif name := _infer_index_name(series):
                unbounded.add((name, unparse_nodes(series)))
    return LocalNotation(
        frozenset(types.scalar_names - types.function_names),
        {name: next(iter(written.values())) for name, written in ranges.items() if len(written) == 1},
        tuple(name for name in LENGTH_NAMES if name in names and name not in ranges),
        frozenset(unbounded),
        any(node.kind is TokenKind.ELLIPSIS for tree in trees for node in tree.walk()),
    )


def _find_series(tree: ParseNode) -> Iterator[Factors]:
    for term in tree.walk():
        if term.kind is NodeKind.TERM:
            for start, factor in enumerate(term.children):
                if is_operator(factor, BigOperator.SUM, BigOperator.PRODUCT):
                    yield term.children[start:]


def _match_written_range(series: Factors) -> SeriesRange | None:
    subscript, superscript = series[0].subscript, series[0].superscript
    if subscript is None:
        return None
    name = get_index_name(series[0])
    is_index = name in subscript.letters
    match subscript.separators, superscript:
        case [RelationOperator.EQUAL], ParseNode() as high if is_index:
            return SeriesRange(name, subscript.items[1], high)
        case [RelationOperator.AT_LEAST], None if is_index:
            return SeriesRange(name, subscript.items[1], ParseNode(TokenKind.INFINITY, "∞"))
        case [RelationOperator.AT_MOST, RelationOperator.AT_MOST], None if is_index:
            return SeriesRange(name, subscript.items[0], subscript.items[2])
        case [], ParseNode() as high if name in ("i", "j"):
            return SeriesRange(name, ONE, high)
        case [], ParseNode() as high if name.isdecimal():
            if index_name := _find_subscripted_index(series):
                return SeriesRange(index_name, subscript, high)
    return None


def _infer_index_name(series: Factors) -> str | None:
    """The i of `Σ_i t_i` or of `Σ t_i`."""
    subscript = series[0].subscript
    if subscript is None:
        return _find_subscripted_index(series)
    name = unparse_node(subscript)
    return name if name in ("i", "j") or name in _collect_subscript_letters(series) else None


def _find_subscripted_index(series: Factors) -> str | None:
    letters = _collect_subscript_letters(series) & INDEX_LETTERS
    return min(letters) if len(letters) == 1 else None


def _collect_subscript_letters(series: Factors) -> frozenset[str]:
    nodes = make_term(series[1:]).walk()
    return frozenset().union(*(node.letters for node in nodes if node.kind is NodeKind.SUBSCRIPT))
