"""The output of the preprocessor, which the scanner reads."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from poolproof.latex.extraction.source_text import Origin, SourceText
from poolproof.latex.parsing.macros import Macro


class Omission(NamedTuple):
    """A command that could not be followed, which is reported as `unread`."""

    offset: int
    origin: Origin
    command: str
    message: str


class ScopeChange(NamedTuple):
    offset: int
    macros: Mapping[str, Macro]
    is_definition: bool
    """False for the end of a group."""


@dataclass(frozen=True)
class Segment:
    """Preprocessed text in one language: LaTeX or Markdown."""

    source: SourceText
    scope_changes: Sequence[ScopeChange]
    """Sorted by offset. The first is at offset 0."""
    omissions: Sequence[Omission]

    def get_macros(self, start: int, end: int) -> Mapping[str, Macro]:
        """The macros of the formula from `start` to `end`, including those that it defines."""
        first, last = (
            bisect_right(self.scope_changes, offset, key=attrgetter("offset")) for offset in (start, end)
        )
        definitions = [change for change in self.scope_changes[first:last] if change.is_definition]
        return (definitions[-1] if definitions else self.scope_changes[first - 1]).macros
