"""The output of the scanner."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Self, override

from poolproof.latex.parsing.macros import Macro


class SpanKind(StrEnum):
    """The origin of a span, and of the statements in it. A directive's value is its keyword."""

    INLINE = auto()
    DISPLAY = auto()
    UNREADABLE = auto()
    """An unclosed formula, or a command that could not be followed."""
    FOR = auto()
    LET = auto()
    CHECK = auto()
    SKIP = auto()

    @property
    def is_directive(self) -> bool:
        return self in (SpanKind.FOR, SpanKind.LET, SpanKind.CHECK, SpanKind.SKIP)


@dataclass(frozen=True)
class MathSpan:
    """A formula, or the argument of a directive."""

    kind: SpanKind
    text: str
    line_numbers: tuple[int, ...]
    """The line in the file of each line of `text`."""
    preceding_text: str = ""
    """The prose since the previous span."""
    file: str = ""
    macros: Mapping[str, Macro] = field(default_factory=dict)
    """The macros in scope."""
    error_message: str = ""
    """Why a span of kind UNREADABLE cannot be parsed."""

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line_numbers[0]:d}"


class QualifiedLine(int):
    """A line number in a document of several files. Messages format it with its file: `12 of model.tex`."""

    file: str

    def __new__(cls, line: int, file: str = "") -> Self:
        instance = super().__new__(cls, line)
        instance.file = file
        return instance

    @override
    def __str__(self) -> str:
        return f"{int(self)} of {self.file}"
