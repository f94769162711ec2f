"""Patterns of LaTeX source text, and the arguments of its commands."""

import re
from functools import cached_property
from typing import NamedTuple

from poolproof.latex.limits import MAX_FORMULA_LEXEMES

COMMAND = r"\\(?:[a-zA-Z@]+|[^a-zA-Z@])"
MATH_ENVIRONMENT = (
    r"(?:equation|align|x{0,2}alignat|flalign|gather|multline|(?:sub|IEEE)?eqnarray|displaymath|math|dmath"
    r"|empheq)\*?"
)
TEX_COMMENT = re.compile(r"(?<!\\)((?:\\\\)*)%(.*)")
SPACE = re.compile(r"(?:\s|%.*)*+")
SINGLE_TOKEN = re.compile(rf"{COMMAND}|[^{{}}]")
OPTIONAL_ARGUMENT = re.compile(r"\[((?:[^\]{}]|\{[^{}]{0,200}\}){0,200}+)\]")
URL = r"\\(?:url|href|nolinkurl)\{[^{}\n]*\}"


class Argument(NamedTuple):
    start: int
    end: int
    """Excludes the closing delimiter."""
    next_offset: int


class ArgumentReader:
    """Each method returns None if no argument starts at `offset`, after spaces and comments."""

    def __init__(self, content: str, *, is_tex: bool) -> None:
        self.content = content
        self.is_tex = is_tex

    @cached_property
    def closing_braces(self) -> dict[int, int]:
        """By the offset of the opening brace. Matching them in one pass keeps unbalanced text linear."""
        pattern = rf"{URL}|\\.|%.*|[{{}}]" if self.is_tex else r"\\.|[{}]"
        closers, openers = {}, []
        for match in re.finditer(pattern, self.content):
            if match[0] == "{":
                openers.append(match.start())
            elif match[0] == "}" and openers:
                closers[openers.pop()] = match.start()
        return closers

    def skip_spaces(self, offset: int) -> int:
        match = SPACE.match(self.content, offset)
        return match.end() if match else offset

    def read_required(self, offset: int) -> Argument | None:
        start = self.skip_spaces(offset)
        if token := SINGLE_TOKEN.match(self.content, start):
            return Argument(start, token.end(), token.end())
        end = self.closing_braces.get(start)
        return None if end is None else Argument(start + 1, end, end + 1)

    def read_optional(self, offset: int) -> Argument | None:
        match = OPTIONAL_ARGUMENT.match(self.content, self.skip_spaces(offset))
        return Argument(*match.span(1), match.end()) if match else None

    def read_delimited(self, offset: int, terminator: str) -> Argument | None:
        pattern = re.compile(rf"{re.escape(terminator)}(?![a-zA-Z])")
        match = pattern.search(self.content, offset, offset + MAX_FORMULA_LEXEMES)
        return Argument(offset, *match.span()) if match else None

    def get_text(self, argument: Argument) -> str:
        """The text of `argument` on one line, without comments."""
        text = self.content[argument.start : argument.end]
        return re.sub(r"(\\.)|%.*\s*", r"\1", text).replace("\n", " ")
