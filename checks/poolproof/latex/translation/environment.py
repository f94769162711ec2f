"""The environment of bound names, and the free symbols that stand for unresolved notation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from sympy import Expr, Symbol

from poolproof.claims.notation import format_expression
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import UnknownDependencyError
from poolproof.latex.parsing.ast import Source
from poolproof.latex.parsing.parse_tree import NodeKind, ParseNode, convert_to_factor, unwrap_node
from poolproof.latex.parsing.symbol_types import get_argument_group
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes

INDEX_PLACEHOLDER = "•"


@dataclass(frozen=True)
class VectorIndex:
    """The one-based vector index that a summation index selects, and the vector's length."""

    index: Expr
    length: Expr


@dataclass(frozen=True)
class SymbolOrigin:
    """The notation that a free symbol stands for."""

    source: Source
    index_name: str | None = None
    """For a vector, the name in `source` that selects the entry."""

    @property
    def is_probability(self) -> bool:
        match self.source:
            case [function, arguments] if unparse_node(function) in ("P", "Pr"):
                return get_argument_group(convert_to_factor(arguments)) is not None
        return False

    @property
    def vector_name(self) -> str | None:
        """y, for the vector of the y_i."""
        match self.source:
            case [ParseNode(NodeKind.FACTOR, _, [atom, ParseNode(NodeKind.SUBSCRIPT, _, [subscript])])]:
                return unparse_node(atom) if unparse_node(subscript) == self.index_name else None
        return None

    def has_entry(self, other: SymbolOrigin) -> bool:
        """Whether `other` is this vector's notation with some expression for the index."""
        return self._match_nodes(self.source, other.source)

    def _match_nodes(self, patterns: Source, nodes: Source) -> bool:
        return len(patterns) == len(nodes) and all(map(self._match_node, patterns, nodes, strict=True))

    def _match_node(self, pattern: ParseNode, node: ParseNode) -> bool:
        if unparse_node(pattern) == self.index_name:
            return True
        pattern, node = unwrap_node(pattern), unwrap_node(node)
        is_same_label = pattern.kind is NodeKind.GROUP or pattern.text == node.text
        return (
            pattern.kind is node.kind and is_same_label and self._match_nodes(pattern.children, node.children)
        )


@dataclass(frozen=True)
class Environment:
    values: Mapping[str, Expr] = field(default_factory=dict)
    index_names: frozenset[str] = frozenset()
    """The names that are also substituted in subscripts."""
    bound_symbols: frozenset[Symbol] = frozenset()
    vector_indices: Mapping[Symbol, VectorIndex] = field(default_factory=dict)

    def bind_value(self, name: str, value: Expr, is_index: bool = False) -> Environment:
        index_names = self.index_names | {name} if is_index else self.index_names - {name}
        return replace(self, values={**self.values, name: value}, index_names=index_names)

    def bind_variable(self, name: str, is_index: bool = False) -> tuple[Symbol, Environment]:
        """Bind `name` to a fresh symbol, which is primed as often as it takes to avoid capture."""
        used_symbols = self.bound_symbols.union(*map(get_free_symbols, self.values.values()))
        symbol = Symbol(name)
        while symbol in used_symbols:
            symbol = Symbol(f"{symbol.name}'")
        inner = self.bind_value(name, symbol, is_index)
        return symbol, replace(inner, bound_symbols=self.bound_symbols | {symbol})

    def bind_vector_index(self, symbol: Symbol, index: VectorIndex) -> Environment:
        return replace(self, vector_indices={**self.vector_indices, symbol: index})

    def depends_on_bound_symbol(self, expr: Expr) -> bool:
        return bool(get_free_symbols(expr) & self.bound_symbols)

    def get_renames(self, indices_only: bool) -> dict[str, str]:
        """The printed value of each bound name."""
        return {
            name: format_expression(value) if value.is_Atom else f"({format_expression(value)})"
            for name, value in self.values.items()
            if name in self.index_names or not indices_only
        }

    def create_label(self, source: Source, indices_only: bool) -> tuple[str, str | None]:
        """Return a symbol name for `source`, and the summation index that it depends on, if any.

        Raises UnknownDependencyError if it depends on any bound symbol but the index of one finite sum.
        """
        renames, text = self.get_renames(indices_only), unparse_nodes(source)
        dependencies = [
            name
            for name in renames
            if self.depends_on_bound_symbol(self.values[name])
            and unparse_nodes(source, {name: INDEX_PLACEHOLDER}) != text
        ]
        match dependencies:
            case []:
                return unparse_nodes(source, renames), None
            case [name] if self.values[name] in self.vector_indices:
                return unparse_nodes(source, {**renames, name: INDEX_PLACEHOLDER}), name
        raise UnknownDependencyError
