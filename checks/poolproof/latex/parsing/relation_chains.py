"""Split a formula into chains: sides joined by relation operators, across rows and between connectives."""

from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from poolproof.latex.parsing.tokens import Token, TokenKind

INFIX_KINDS = (TokenKind.PLUS, TokenKind.MINUS, TokenKind.TIMES, TokenKind.SLASH, TokenKind.RELATION)
CONDITIONAL_WORDS = ("for", "if", "where", "with", "when", "as", "on", "at", "provided", "whenever", "given")
MIN_BRACKETED_RELATION_TOKENS = 5


class _RowToken(NamedTuple):
    token: Token
    is_top_level: bool


type _Row = list[_RowToken]


@dataclass
class TokenChain:
    connective: str = ""
    """The text of the word or punctuation token that precedes the chain."""
    is_conditional: bool = False
    """Whether it follows one of CONDITIONAL_WORDS in its row."""
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    operators: list[Token] = field(default_factory=list)

    def add_token(self, token: Token, is_top_level: bool) -> None:
        # An operator that ends one row is often repeated at the start of the next.
        side = self.sides[-1]
        if token.kind is TokenKind.RELATION and is_top_level:
            if not (self.operators and not side and self.operators[-1].text == token.text):
                self.operators.append(token)
                self.sides.append([])
        elif not (token.kind is TokenKind.TIMES and side and side[-1].kind is TokenKind.TIMES):
            side.append(token)

    @property
    def is_empty(self) -> bool:
        return not (self.operators or self.sides[0])

    @property
    def is_incomplete(self) -> bool:
        return self.sides[-1][-1].kind in INFIX_KINDS if self.sides[-1] else bool(self.operators)


def split_chains(tokens: list[Token]) -> list[TokenChain]:
    rows = _split_rows(tokens)
    chains: list[TokenChain] = []
    main_chain: TokenChain | None = None
    for row, next_row in zip(rows, [*rows[1:], []], strict=False):
        if main_chain is None or not _is_continuation(row, next_row, main_chain):
            main_chain = TokenChain()
            chains.append(main_chain)
        chain = main_chain
        content = [entry for entry in row if entry.token.kind is not TokenKind.ALIGNMENT]
        kinds = [None, *(entry.token.kind for entry in content), None]
        for index, (token, is_top_level) in enumerate(content):
            previous_kind, next_kind = kinds[index], kinds[index + 2]
            if token.kind is TokenKind.WIDE_SPACE and (
                not is_top_level or not index or chain.is_incomplete or next_kind in INFIX_KINDS
            ):
                continue
            if is_top_level and _is_chain_separator(token, previous_kind, next_kind):
                chain = _start_chain(token, chain, chains)
                continue
            chain.add_token(token, is_top_level)
            if token.kind is TokenKind.RELATION and is_top_level and not chain.is_conditional:
                main_chain = chain
    return [_unwrap_chain(chain) for chain in chains if not chain.is_empty]


def _is_chain_separator(token: Token, previous_kind: TokenKind | None, next_kind: TokenKind | None) -> bool:
    """A period or a colon inside a number, an ellipsis or a ratio is not a separator."""
    if token.kind is TokenKind.PERIOD:
        ends_clause = next_kind in (None, TokenKind.WIDE_SPACE, TokenKind.TEXT)
        return ends_clause and previous_kind is not TokenKind.PERIOD
    if token.text == ":":
        return not previous_kind == next_kind == TokenKind.NUMBER
    return token.kind in (TokenKind.WIDE_SPACE, TokenKind.TEXT) or token.text in (",", ";")


def _start_chain(separator: Token, chain: TokenChain, chains: list[TokenChain]) -> TokenChain:
    if not chain.is_empty:
        chain = TokenChain(is_conditional=chain.is_conditional)
        chains.append(chain)
    if separator.kind is TokenKind.TEXT or not chain.connective:
        chain.connective = separator.text
    if separator.kind is TokenKind.TEXT and separator.text != "and":
        chain.is_conditional = any(word in CONDITIONAL_WORDS for word in separator.text.split())
    return chain


def _unwrap_chain(chain: TokenChain) -> TokenChain:
    """Remove the brackets around a condition such as `(x > 0)`, or the braces around a chain."""
    side = chain.sides[0]
    if chain.operators or side[0].text not in ("(", "{") or len(side) < MIN_BRACKETED_RELATION_TOKENS:
        return chain
    if any(entry.is_top_level for entry in _mark_top_level(side)[1:-1]):
        return chain
    inner = TokenChain(chain.connective, chain.is_conditional or side[0].text == "(")
    for token, is_top_level in _mark_top_level(side[1:-1]):
        inner.add_token(token, is_top_level)
    return inner if inner.operators else chain


def _mark_top_level(tokens: list[Token]) -> _Row:
    """Flag the tokens outside all bracket pairs. An unclosed bracket is ignored, and no pair spans `&=`."""
    depth_changes, openers = [0] * len(tokens), list[int]()
    for index, token in enumerate(tokens):
        if token.kind is TokenKind.OPEN:
            openers.append(index)
        elif token.kind is TokenKind.CLOSE and openers:
            depth_changes[openers.pop() + 1] += 1
            depth_changes[index] -= 1
        elif token.kind is TokenKind.RELATION and index and tokens[index - 1].kind is TokenKind.ALIGNMENT:
            openers.clear()
    return [
        _RowToken(token, depth == 0) for token, depth in zip(tokens, accumulate(depth_changes), strict=True)
    ]


def _split_rows(tokens: list[Token]) -> list[_Row]:
    rows: list[_Row] = [[]]
    for token, is_top_level in _mark_top_level(tokens):
        if token.kind is TokenKind.ROW_BREAK:
            if is_top_level:
                rows.append([])
            continue
        # An `&` after a complete relation starts a remark or another equation.
        if token.kind is TokenKind.ALIGNMENT and is_top_level and _has_complete_relation(rows[-1]):
            token = token._replace(kind=TokenKind.WIDE_SPACE)
        rows[-1].append(_RowToken(token, is_top_level))
    return [row for row in rows if _get_first_kind(row)]


def _has_complete_relation(row: _Row) -> bool:
    return _has_relation(row) and row[-1].token.kind not in INFIX_KINDS


def _has_relation(row: _Row) -> bool:
    return any(token.kind is TokenKind.RELATION and is_top_level for token, is_top_level in row)


def _is_layout(token: Token) -> bool:
    return token.kind in (TokenKind.ALIGNMENT, TokenKind.WIDE_SPACE)


def _get_first_kind(row: _Row) -> TokenKind | None:
    return next((token.kind for token, _ in row if not _is_layout(token)), None)


def _is_continuation(row: _Row, next_row: _Row, chain: TokenChain) -> bool:
    first_kind, is_indented = _get_first_kind(row), _is_layout(row[0].token)
    if first_kind is TokenKind.RELATION or chain.is_incomplete:
        return True
    if _has_relation(row):
        return first_kind in INFIX_KINDS and (is_indented or first_kind is not TokenKind.MINUS)
    return is_indented or first_kind in INFIX_KINDS or _get_first_kind(next_row) is not TokenKind.RELATION
