"""Rewrite the body of a `cases` environment as a group: value & condition ; value & condition ; value."""

from itertools import groupby

from poolproof.latex.parsing.parse_tree import Brackets
from poolproof.latex.parsing.tokens import Token, TokenKind

CASES_ENVIRONMENTS = ("cases", "dcases")
BRANCH_SEPARATOR = "\\\\"
CONDITION_SEPARATOR = "&"
CONDITION_WORDS = ("if", "for", "when")
DEFAULT_WORDS = ("otherwise", "else", "elsewhere", "o.w.")


def convert_cases(body: list[Token]) -> list[tuple[TokenKind, str]]:
    values: list[tuple[TokenKind, str]] = []
    for is_break, row in groupby(body, lambda token: token.kind is TokenKind.ROW_BREAK):
        if is_break:
            continue
        tokens = [token for token in row if token.kind is not TokenKind.WIDE_SPACE]
        split = next(
            (index for index, token in enumerate(tokens) if token.kind is TokenKind.ALIGNMENT), len(tokens)
        )
        if values:
            values.append((TokenKind.SEPARATOR, BRANCH_SEPARATOR))
        values += [(token.kind, token.text) for token in _strip_filler(tokens[:split])]
        condition = _strip_filler(tokens[split + 1 :])
        if len(condition) != 1 or condition[0].text not in DEFAULT_WORDS:
            values.append((TokenKind.SEPARATOR, CONDITION_SEPARATOR))
            for token in condition:
                is_conjunction = token.text in ("and", ",")
                values.append((TokenKind.SEPARATOR, ",") if is_conjunction else (token.kind, token.text))
    return [(TokenKind.OPEN, Brackets.CASES[0]), *values, (TokenKind.CLOSE, Brackets.CASES[1])]


def _strip_filler(tokens: list[Token]) -> list[Token]:
    """Remove the punctuation and the "if" at either end."""
    fillers = (",", ";", ".", *CONDITION_WORDS)
    indices = [index for index, token in enumerate(tokens) if token.text not in fillers]
    return tokens[indices[0] : indices[-1] + 1] if indices else []
