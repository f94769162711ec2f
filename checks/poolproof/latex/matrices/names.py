"""Decide which names of a step are scalars, vectors and matrices, from their type, use and description."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

from poolproof.latex.parsing.identifiers import (
    collect_names,
    get_stem,
    is_transposed,
    match_identifier,
    split_identifier,
)
from poolproof.latex.parsing.parse_tree import (
    GROUPING_BRACKETS,
    Brackets,
    NodeKind,
    ParseNode,
    make_factor,
    unwrap_node,
)
from poolproof.latex.parsing.symbol_types import MATRIX_FUNCTION_NAMES, MATRIX_STEMS
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.descriptions import NOUNS, Attribute, Description
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.statements import Statement

MAX_SPAN_DISTANCE = 60
"""How many formulas away, in the same section, a description or a definition still applies."""
MAX_RESTRICTION_DISTANCE = 20
"""The same for a restriction such as "symmetric", which would hide a missing transpose if it were stale."""
RESTRICTIONS = frozenset({Attribute.SYMMETRIC, Attribute.POSITIVE_DEFINITE})
COUNT_STEMS = ("D", "K", "L", "M", "N")
"""Scalars in a formula whose matrices are bold."""
SCALE_STEMS = ("sigma", "tau", "lambda")
"""Scalars even where a vector could stand, as in (XᵀX)⁻¹σ."""
ARRAY_ATTRIBUTES = frozenset({Attribute.MATRIX, Attribute.VECTOR, Attribute.SYMMETRIC})


class Rank(Enum):
    SCALAR = auto()
    VECTOR = auto()
    MATRIX = auto()


def is_nearby(other: Statement, statement: Statement, max_distance: int = MAX_SPAN_DISTANCE) -> bool:
    """Whether `other` shortly precedes `statement` in its section, or follows it in its sentence."""
    distance = statement.context.span_index - other.context.span_index
    is_before = other.context.section == statement.context.section and 0 <= distance <= max_distance
    return is_before or other.is_in_sentence_of(statement)


def is_bold(node: ParseNode) -> bool:
    return any(part.kind is NodeKind.ACCENT and part.text == "bold" for part in node.atom.walk())


def is_matrix_function(node: ParseNode) -> bool:
    return node.atom.kind is TokenKind.WORD and node.atom.text.lower() in MATRIX_FUNCTION_NAMES


def remove_prime(factor: ParseNode) -> ParseNode:
    return make_factor(*(node for node in factor.children if unparse_node(node) not in ("'", "^'")))


def get_side_trees(document: Document, step: Step) -> list[ParseNode]:
    """The sides of `step`, in which a word such as ABC is a product if each letter is a known matrix."""
    trees = [step.relation.left.require_tree(), step.relation.right.require_tree()]
    letters = document.symbols.types.array_names.union(*(tree.letters for tree in trees))

    def split_word(node: ParseNode) -> Iterator[ParseNode]:
        word = node.atom.text
        if node.is_factor and node.atom.kind is TokenKind.WORD and word.isupper() and set(word) <= letters:
            *leading, last = (ParseNode(TokenKind.LETTER, letter) for letter in word)
            yield from map(make_factor, leading)
            yield make_factor(last if leading else node.atom, *node.scripts)
        else:
            yield split_words(node)

    def split_words(node: ParseNode) -> ParseNode:
        if node.kind is NodeKind.SUBSCRIPT:
            return node
        return replace(node, children=tuple(part for child in node.children for part in split_word(child)))

    return list(map(split_words, trees))


class NameTable:
    """The names in `trees`, which are the sides of `statement` and the definitions that it uses."""

    def __init__(self, document: Document, statement: Statement, trees: Sequence[ParseNode]) -> None:
        self.document, self.statement = document, statement
        nodes = [node for tree in trees for node in tree.walk()]
        self.factors = [node for node in nodes if node.is_factor]
        self.pairs = [
            (left, right)
            for node in nodes
            if node.kind is NodeKind.TERM
            for left, right in pairwise(part for part in node.children if part.kind is not TokenKind.TIMES)
            if left.is_factor and right.is_factor
        ]
        self.primes_transpose = not any(map(is_transposed, self.factors)) and any(
            remove_prime(left) != left for left, _ in self.pairs
        )
        self.bold_stems = {get_stem(factor) for factor in self.factors if is_bold(factor)}
        self.transposed = self._get_names(filter(self._is_transposed, self.factors))
        self.vector_uses = self._find_vector_uses(nodes)

    def get_name(self, identifier: ParseNode) -> str:
        return unparse_node(remove_prime(identifier) if self.primes_transpose else identifier)

    def find_descriptions(self, name: str) -> list[Description]:
        """Those nearby, nearest first."""
        descriptions = self.document.symbols.descriptions.get(name, [])
        return [other for other in descriptions[::-1] if is_nearby(other.statement, self.statement)]

    def get_attributes(self, name: str) -> frozenset[Attribute]:
        attributes = set[Attribute]()
        for other in self.find_descriptions(name):
            distance = self.statement.context.span_index - other.statement.context.span_index
            is_stale = distance > MAX_RESTRICTION_DISTANCE
            attributes |= other.attributes - RESTRICTIONS if is_stale else other.attributes
        return frozenset(attributes)

    def has_explicit_arrays(self) -> bool:
        """Whether the notation or a description, and not only a guess, shows that there is an array."""
        return (
            bool(self.bold_stems)
            or any(is_transposed(factor) or is_matrix_function(factor) for factor in self.factors)
            or any(factor.atom.text in (Brackets.MATRIX, Brackets.NORM, "⊗") for factor in self.factors)
            or any(self.get_attributes(name) & ARRAY_ATTRIBUTES for name in self._get_names(self.factors))
        )

    def has_arrays(self) -> bool:
        types = self.document.symbols.types
        return (
            self.has_explicit_arrays()
            or any(types.can_be_matrix_product(*pair) for pair in self.pairs)
            or not types.array_names.isdisjoint(self._get_names(self.factors))
        )

    def get_rank(self, identifier: ParseNode) -> Rank:
        name, stem = self.get_name(identifier), get_stem(identifier)
        is_capital = stem[0].isupper()
        for description in self.find_descriptions(name):
            match next((noun for noun in NOUNS if noun in description.attributes), None):
                case Attribute.MATRIX:
                    return Rank.MATRIX
                case Attribute.VECTOR:
                    return Rank.VECTOR
                case Attribute.SCALAR | Attribute.DIMENSION if not is_bold(identifier):
                    return Rank.SCALAR
        if is_bold(identifier) or name in self.transposed or stem in MATRIX_STEMS:
            return Rank.MATRIX if is_capital else Rank.VECTOR
        if is_capital:
            is_count = stem == "N" or (stem in COUNT_STEMS and bool(self.bold_stems))
            return Rank.SCALAR if is_count and identifier.atom.kind is TokenKind.LETTER else Rank.MATRIX
        has_bold_vectors = any(stem[0].islower() for stem in self.bold_stems)
        is_vector = name in self.vector_uses and stem not in SCALE_STEMS and not has_bold_vectors
        return Rank.VECTOR if is_vector else Rank.SCALAR

    def _is_transposed(self, factor: ParseNode) -> bool:
        return is_transposed(factor) or (self.primes_transpose and remove_prime(factor) != factor)

    def _get_names(self, factors: Iterable[ParseNode]) -> set[str]:
        return {self.get_name(split.identifier) for split in map(split_identifier, factors) if split}

    def _find_vector_uses(self, nodes: Sequence[ParseNode]) -> set[str]:
        """The names that follow a matrix or a row, or are terms of a transposed sum or of a norm."""
        uses = [
            part
            for left, right in self.pairs
            if self._is_transposed(left) or self._can_be_matrix(left)
            for part in _get_terms(right)
        ]
        for factor in self.factors:
            if factor.atom.text == Brackets.NORM:
                uses += _get_terms(factor.atom.children[0])
            elif self._is_transposed(factor):
                uses += _get_terms(factor.atom)
        names = self._get_names(filter(match_identifier, uses)) | self.transposed
        for node in nodes:
            if node.kind is NodeKind.SUM:
                terms = self._get_names(filter(match_identifier, _get_terms(node)))
                names |= terms if terms & names else set()
        return names

    def _can_be_matrix(self, factor: ParseNode) -> bool:
        if factor.atom.kind is NodeKind.GROUP:
            return any(name[0].isupper() and name[0] != "N" for name in collect_names(factor.atom))
        stem = get_stem(factor)
        return split_identifier(factor) is not None and stem[0].isupper() and stem != "N"


def _get_terms(node: ParseNode) -> Iterator[ParseNode]:
    content = unwrap_node(node, GROUPING_BRACKETS)
    yield from content.children if content.kind is NodeKind.SUM else (content,)
