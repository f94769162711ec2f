"""Tokens, and the enumerations of their text."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class TokenKind(Enum):
    """The names are the terminals of grammar.lark, as far as the grammar uses them."""

    NUMBER = auto()
    LETTER = auto()
    WORD = auto()
    INFINITY = auto()
    MARK = auto()
    """A decoration in a script, such as the star of x^*."""
    ELLIPSIS = auto()
    FUNCTION = auto()
    OPERATOR = auto()
    ARRAY_OPERATOR = auto()
    """∇, ⊗ or ⊙."""
    DIFFERENTIAL = auto()
    EVALUATION_BAR = auto()
    ACCENT = auto()
    FRACTION = auto()
    ROOT = auto()
    INDEXED_ROOT = auto()
    OPEN = auto()
    CLOSE = auto()
    SEPARATOR = auto()
    RELATION = auto()
    PLUS = auto()
    MINUS = auto()
    TIMES = auto()
    SLASH = auto()
    POSTFIX = auto()
    CARET = auto()
    UNDERSCORE = auto()
    # These are resolved or removed before parsing.
    BAR = auto()
    NULL_DELIMITER = auto()
    ROW_BREAK = auto()
    ALIGNMENT = auto()
    WIDE_SPACE = auto()
    PERIOD = auto()
    TEXT = auto()
    UNKNOWN = auto()


SCRIPT_KINDS = (TokenKind.CARET, TokenKind.UNDERSCORE)


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int
    end: int
    annotation: tuple[Token, ...] = ()
    """The subscript of a ∝ sign."""


class BigOperator(StrEnum):
    """The text of an OPERATOR token."""

    SUM = "sum"
    PRODUCT = "prod"
    INTEGRAL = "int"
    LIMIT = "lim"


class RelationOperator(StrEnum):
    """The text of a RELATION token."""

    EQUAL = "="
    LESS = "<"
    GREATER = ">"
    AT_MOST = "≤"
    AT_LEAST = "≥"
    APPROXIMATELY = "≈"
    NOT_EQUAL = "≠"
    IDENTICAL = "≡"
    TENDS_TO = "→"
    DECREASES_TO = "↓"
    INCREASES_TO = "↑"
    ELEMENT_OF = "∈"
    NOT_ELEMENT_OF = "∉"
    SUBSET = "⊂"
    SUPERSET = "⊃"
    DISTRIBUTED_AS = "∼"
    PROPORTIONAL = "∝"
    ASYMPTOTIC = "≃"
    MUCH_LESS = "≪"
    MUCH_GREATER = "≫"
    ANNOTATED_EQUAL = "≟"
    """An equation to solve, or equality in distribution."""

    @property
    def is_inequality(self) -> bool:
        return self.is_strict or self in (RelationOperator.AT_MOST, RelationOperator.AT_LEAST)

    @property
    def is_strict(self) -> bool:
        return self in (RelationOperator.LESS, RelationOperator.GREATER)

    @property
    def is_descending(self) -> bool:
        return self in (RelationOperator.GREATER, RelationOperator.AT_LEAST)

    @property
    def is_arrow(self) -> bool:
        return self in (
            RelationOperator.TENDS_TO,
            RelationOperator.DECREASES_TO,
            RelationOperator.INCREASES_TO,
        )
