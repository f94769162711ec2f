"""Create the SymPy symbol of each name in a matrix step, and record what is known about it."""

from collections.abc import Hashable
from dataclasses import dataclass

from sympy import Expr, Identity, MatrixSymbol, OneMatrix, S, Symbol, ZeroMatrix

from poolproof.latex.builders import build_number
from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.limits import MAX_STEP_NAMES
from poolproof.latex.matrices.algebra import Algebra, Value
from poolproof.latex.matrices.names import NameTable, Rank
from poolproof.latex.parsing.identifiers import collect_names, get_stem, match_identifier
from poolproof.latex.parsing.parse_tree import ParseNode, get_factors, make_term, unwrap_node
from poolproof.latex.parsing.symbol_types import MATRIX_STEMS
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes
from poolproof.latex.semantics.descriptions import Attribute

SQUARE_ATTRIBUTES = frozenset({Attribute.SQUARE, Attribute.SYMMETRIC, Attribute.POSITIVE_DEFINITE})


@dataclass
class Variable:
    symbol: Symbol | MatrixSymbol
    name: str
    """As in `collect_names`."""
    attributes: frozenset[Attribute]
    is_opaque: bool
    """Whether it stands for the value of an unknown function."""
    source_names: frozenset[str]
    """Its own name, and those in its arguments."""


class VariableTable:
    def __init__(self, names: NameTable, algebra: Algebra) -> None:
        self.names, self.algebra, self.dimensions = names, algebra, algebra.dimensions
        self.variables: dict[str, Variable] = {}
        self.sizes: set[Symbol] = set()
        """The names that are dimensions."""
        self.indices: dict[str, tuple[Symbol, Expr]] = {}
        """The symbol and the upper limit of each enclosing sum's index."""
        self.anonymous_count = 0

    def create_size(self) -> Expr:
        self.anonymous_count += 1
        return self.dimensions.get_size(self.anonymous_count)

    def translate_size(self, node: ParseNode) -> Expr:
        if (text := unwrap_node(node).text).isdecimal():
            return build_number(text)
        if match_identifier(node) is None:
            raise UnsupportedNotationError(f"the dimension {unparse_node(node)} is not a name or a number")
        self.sizes.add(size := Symbol(unparse_node(node)))
        return size

    def create_identity(self, subscript: ParseNode | None) -> Value:
        size = (
            self.translate_size(get_factors(subscript)[0]) if subscript and get_factors(subscript) else None
        )
        if subscript and len({*map(unparse_node, get_factors(subscript))} - {"*"}) != 1:
            raise UnsupportedNotationError(f"I with the subscript {unparse_node(subscript)} is not supported")
        size = self.create_size() if size is None else size
        return Value(Identity(size), (size, size))

    def create_constant_vector(self, entry: str, length: ParseNode) -> Value:
        """The 0ₙ or 1ₙ whose `entry` is "0" or "1"."""
        shape = self.translate_size(length), S.One
        return Value(OneMatrix(*shape) if entry == "1" else ZeroMatrix(*shape), shape)

    def create_zero(self) -> Value:
        shape = self.create_size(), self.create_size()
        return Value(ZeroMatrix(*shape), shape)

    def get_value(self, source: tuple[ParseNode, ...], rank: Rank) -> Value:
        """The variable for an identifier, or for a call. Under a sum, xᵢ is column i of a matrix."""
        name = self.names.get_name(source[0]) if len(source) == 1 else unparse_nodes(source)
        used = [index for index in self.indices if any(index in node.letters for node in source)]
        attributes = self.names.get_attributes(name)
        if rank is Rank.MATRIX and get_stem(source[0]) in MATRIX_STEMS:
            attributes |= {Attribute.POSITIVE_DEFINITE}
        if _is_off_diagonal_block(source[0]):
            attributes -= SQUARE_ATTRIBUTES
        if used and (rank is Rank.MATRIX or len(used) > 1):
            raise UnsupportedNotationError(f"a sum over the matrices {name} is not supported")
        shape = self._infer_shape(name, rank, attributes)
        if used:
            # Sums over different indices share their data.
            name = unparse_nodes(source, {used[0]: "*"})
            name += f"[:{self.indices[used[0]][1]}]"
            rows = self.dimensions.get_size((name, 0)) if shape else S.One
            if shape:
                self.dimensions.unify_sizes(rows, shape[0])
            shape = rows, self.indices[used[0]][1]
        label = name.replace("bold", "")
        if any(other.symbol.name == label and other.name != name for other in self.variables.values()):
            label = name
        symbol = MatrixSymbol(label, *shape) if shape else Symbol(name)
        variable = self.variables.setdefault(
            name, Variable(symbol, name, attributes, len(source) > 1, collect_names(make_term(source)))
        )
        if len(self.variables) > MAX_STEP_NAMES:
            raise LimitExceededError(f"the step has more than {MAX_STEP_NAMES} names")
        value = Value(variable.symbol, shape)
        return self.algebra.select_column(value, self.indices[used[0]][0]) if used else value

    def _infer_shape(self, name: str, rank: Rank, attributes: frozenset[Attribute]) -> tuple[Expr, ...]:
        if rank is Rank.SCALAR:
            return ()
        keys: list[Hashable] = [(name, 0), (name, 1)]
        shape = self.dimensions.get_size(keys[0]), S.One
        if rank is Rank.MATRIX:
            shape = shape[0], self.dimensions.get_size(keys[1])
            if attributes & SQUARE_ATTRIBUTES:
                self.dimensions.unify_sizes(*shape)
        stated = next((other.shape for other in self.names.find_descriptions(name) if other.shape), ())
        for size, node in zip(shape, stated, strict=False):
            self.dimensions.unify_sizes(size, self.translate_size(node))
        return tuple(map(self.dimensions.resolve_size, shape))


def _is_off_diagonal_block(identifier: ParseNode) -> bool:
    """Whether the subscript has two different indices, as in Σ₁₂ or Σ_xy."""
    if not identifier.is_factor or identifier.subscript is None:
        return False
    leaves = [
        node for node in identifier.subscript.walk() if node.kind in (TokenKind.LETTER, TokenKind.NUMBER)
    ]
    indices = {part for node in leaves for part in (node.text if node.text.isdecimal() else [node.text])}
    return len(indices) > 1
