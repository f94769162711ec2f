"""Text with a source map, so that each offset keeps its file and line through inclusion and expansion."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

CODE_MARKER = "\0"
"""Starts a line of indented Markdown code, which is code only outside display math. No file contains it."""


class Origin(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


@dataclass(frozen=True)
class SourceText:
    content: str
    is_tex: bool
    offsets: Sequence[int]
    """The sorted offsets, from 0, at which each of `origins` starts to apply."""
    origins: Sequence[Origin]

    def get_origin(self, offset: int) -> Origin:
        return self.origins[bisect_right(self.offsets, offset) - 1]

    def create_insertion(self, text: str, offset: int) -> SourceText:
        """`text`, located where `offset` is."""
        return SourceText(text, self.is_tex, [0], [self.get_origin(offset)])

    def extract_range(self, start: int, end: int) -> SourceText:
        first, last = bisect_right(self.offsets, start), bisect_left(self.offsets, end)
        offsets = [0, *(offset - start for offset in self.offsets[first:last])]
        origins = [self.origins[first - 1], *self.origins[first:last]]
        return SourceText(self.content[start:end], self.is_tex, offsets, origins)


def create_source(file: str, content: str, line_numbers: Iterable[int], *, is_tex: bool) -> SourceText:
    offsets = [0, *(match.end() for match in re.finditer("\n", content))]
    origins = [Origin(file, line) for _, line in zip(offsets, line_numbers, strict=False)]
    return SourceText(content, is_tex, offsets[: len(origins)], origins)


def join_sources(sources: Sequence[SourceText], *, is_tex: bool) -> SourceText:
    offsets, origins, length = list[int](), list[Origin](), 0
    for source in sources:
        offsets += [length + offset for offset in source.offsets]
        origins += source.origins
        length += len(source.content)
    return SourceText("".join(source.content for source in sources), is_tex, offsets, origins)
