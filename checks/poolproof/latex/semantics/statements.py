"""Statements: the parsed relation chains of a document, each with its context in the prose."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from poolproof.errors import InvalidInput
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import MathSpan, SpanKind
from poolproof.latex.extraction.text_context import TextContext
from poolproof.latex.parsing.conditioning import group_conditioned_subjects
from poolproof.latex.parsing.delimiters import normalize_delimiters
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES, collect_names
from poolproof.latex.parsing.lexer import tokenize_lexemes
from poolproof.latex.parsing.local_notation import LocalNotation, collect_local_notation
from poolproof.latex.parsing.macros import Macro, expand_macros
from poolproof.latex.parsing.parse_tree import ParseNode
from poolproof.latex.parsing.parser import parse_tokens
from poolproof.latex.parsing.relation_chains import TokenChain, split_chains
from poolproof.latex.parsing.tokens import RelationOperator, Token, TokenKind
from poolproof.latex.parsing.unparser import unparse_node

MAX_EXCERPT_LENGTH = 200
MAX_LISTED_SUBJECTS = 21
VALUE_START_KINDS = (TokenKind.NUMBER, TokenKind.UNKNOWN, TokenKind.ELLIPSIS, TokenKind.MINUS)
DEFINING_OPERATOR = re.compile(r":=|=:|coloneq|eqq?colon|triangleq|def", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Side:
    tree: ParseNode | None
    source: str
    error_message: str = ""
    """Why `tree` is None."""

    @cached_property
    def names(self) -> frozenset[str]:
        return collect_names(self.tree) if self.tree else frozenset()

    @cached_property
    def canonical_text(self) -> str:
        return unparse_node(self.tree) if self.tree else ""

    def require_tree(self) -> ParseNode:
        if self.tree is None:
            raise UnsupportedNotationError(self.error_message)
        return self.tree


@dataclass(frozen=True, eq=False)
class BinaryRelation:
    left: Side
    operator: RelationOperator
    right: Side
    line: int
    source: str
    annotation: Side | None = None
    """The subscript of a ∝ sign."""
    is_defining: bool = False
    """Whether its operator is marked as a definition, as := is."""

    @property
    def names(self) -> frozenset[str]:
        return self.left.names | self.right.names

    @property
    def variable_names(self) -> frozenset[str]:
        return self.names - CONSTANT_NAMES

    @property
    def is_equation(self) -> bool:
        return self.operator is RelationOperator.EQUAL

    @property
    def is_parsed(self) -> bool:
        return bool(self.left.tree and self.right.tree)


@dataclass(frozen=True, eq=False)
class Statement:
    sides: tuple[Side, ...]
    relations: tuple[BinaryRelation, ...]
    kind: SpanKind
    context: TextContext
    line: int
    chain_index: int = 0
    """The index among the chains of its span."""
    connective: str = ""
    is_conditional: bool = False
    listed_subjects: tuple[Side, ...] = ()
    """The a and b of `a, b, c > 0`."""
    has_value_list: bool = False
    """Whether more values follow, as in `t = 1, 4`."""

    @cached_property
    def local_notation(self) -> LocalNotation:
        """Shared by every interpretation of every step of the chain."""
        return collect_local_notation([side.tree for side in self.sides if side.tree])

    @property
    def is_assumed(self) -> bool:
        is_introduced = self.kind is SpanKind.INLINE and self.has_cue(Cue.ASSUMPTION) and not self.chain_index
        return self.kind is SpanKind.FOR or self.is_conditional or is_introduced

    @property
    def is_implied(self) -> bool:
        """Whether an implication or an equivalence connects it to the previous chain."""
        return self.connective in ("so", "iff")

    @property
    def first_operator(self) -> RelationOperator | None:
        return self.relations[0].operator if self.relations else None

    @property
    def position(self) -> tuple[int, int]:
        return self.context.span_index, self.chain_index

    def has_cue(self, cue: Cue) -> bool:
        return cue in self.context.cues

    def is_in_sentence_of(self, other: Statement) -> bool:
        return self.context.sentence == other.context.sentence

    def is_in_paragraph_of(self, other: Statement) -> bool:
        return self.context.paragraph == other.context.paragraph


def parse_statements(
    file: str, span: MathSpan, context: TextContext, macros: Mapping[str, Macro]
) -> list[Statement]:
    """A span that cannot be tokenized gives one statement whose sides carry the error message."""
    message = span.error_message
    if span.kind is not SpanKind.UNREADABLE:
        try:
            tokens = normalize_delimiters(tokenize_lexemes(expand_macros(span.text, macros)))
            return list(_parse_chains(split_chains(group_conditioned_subjects(tokens)), span, context))
        except UnsupportedNotationError as error:
            message = str(error)
    line = span.line_numbers[0]
    if span.kind in (SpanKind.FOR, SpanKind.LET):
        raise InvalidInput(f"{file}:{line:d}: cannot read the comment: {message}.")
    side = Side(None, span.text.strip()[:MAX_EXCERPT_LENGTH], message)
    relation = BinaryRelation(side, RelationOperator.EQUAL, side, line, side.source)
    return [Statement((side, side), (relation,), span.kind, context, line)]


def _parse_chains(chains: list[TokenChain], span: MathSpan, context: TextContext) -> Iterator[Statement]:
    line_ends = [offset for offset, character in enumerate(span.text) if character == "\n"]
    subjects: list[Side] = []
    for index, (chain, next_chain) in enumerate(zip(chains, [*chains[1:], TokenChain()], strict=False)):
        sides = tuple(_parse_side(tokens, span.text) for tokens in chain.sides)
        relations = []
        for left, token, right in zip(sides, chain.operators, sides[1:], strict=False):
            line = span.line_numbers[min(bisect_left(line_ends, token.start), len(span.line_numbers) - 1)]
            operator_source = _extract_source([token], span.text)
            source = f"{left.source} {operator_source} {right.source}".strip()
            is_defining = bool(DEFINING_OPERATOR.search(operator_source))
            annotation = _parse_side(list(token.annotation), span.text) if token.annotation else None
            operator = RelationOperator(token.text)
            relations.append(BinaryRelation(left, operator, right, line, source, annotation, is_defining))
        if len(chains) == 1 and span.kind is SpanKind.INLINE and not any(chain.sides):
            continue  # The prose mentions an operator, as in "we write $\approx$".
        precedes_comma = next_chain.connective == ","
        yield Statement(
            sides,
            tuple(relations),
            span.kind,
            context,
            span.line_numbers[0],
            index,
            chain.connective,
            chain.is_conditional,
            listed_subjects=tuple(subjects) if relations else (),
            has_value_list=precedes_comma and _is_value(next_chain),
        )
        subjects = [*subjects, sides[0]][-MAX_LISTED_SUBJECTS:] if precedes_comma and not relations else []


def _is_value(chain: TokenChain) -> bool:
    return not chain.operators and chain.sides[0][0].kind in VALUE_START_KINDS


def _parse_side(tokens: list[Token], text: str) -> Side:
    source = _extract_source(tokens, text)
    try:
        return Side(parse_tokens(tokens), source)
    except UnsupportedNotationError as error:
        return Side(None, source, str(error))


def _extract_source(tokens: list[Token], text: str) -> str:
    source = text[tokens[0].start : tokens[-1].end] if tokens else ""
    # A token may start or end inside the braces of a font command, so the braces are rebalanced.
    braces = re.findall(r"(?<!\\)[{}]", source)
    depths = list(accumulate((1 if brace == "{" else -1 for brace in braces), initial=0))
    missing_openers = -min(depths)
    source = "{" * missing_openers + source + "}" * (depths[-1] + missing_openers)
    return " ".join(source.replace("\\\\", " ").replace("&", " ").split())
