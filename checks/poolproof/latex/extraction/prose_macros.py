"""Expand the macros that affect which math a document contains. The others are expanded within formulas."""

import re

from poolproof.latex.extraction.macro_table import MacroTable
from poolproof.latex.extraction.source_text import SourceText, join_sources
from poolproof.latex.extraction.tex_syntax import COMMAND, MATH_ENVIRONMENT, ArgumentReader
from poolproof.latex.parsing.macros import Macro

BODY_TOKEN = re.compile(rf"\\(?:begin|end)\{{[^{{}}]*\}}|{COMMAND}|\$\$?")
MATH_CLOSER = re.compile(rf"\\end\{{{MATH_ENVIRONMENT}\}}|\\[\])]|\$\$")
MATH_OPENER = re.compile(rf"\\begin\{{{MATH_ENVIRONMENT}\}}|\\[\[(]")
STRUCTURAL_COMMAND = re.compile(
    r"\$|\\(?:ensuremath|input|include|subfile|(?:sub)?import|let|g?def|(?:re)?newcommand|if(?!f$).*|fi"
    r"|chapter|(?:sub)*section)"
)
PRESERVED_COMMAND = re.compile(r"\\(?:begin|end|item|chapter|(?:sub)*section|[^a-zA-Z])")
"""Later stages recognize these by name, whatever a document class defines them as."""


class ProseMacroExpander:
    def __init__(self, table: MacroTable) -> None:
        self.table = table
        self._tokens_by_name: dict[str, set[str]] = {}
        self._cached_version = 0

    def is_structural(self, name: str, macro: Macro, *, is_in_math: bool) -> bool:
        """Whether a call delimits math or, in prose, changes the structure or discards text."""
        if macro.error_message or PRESERVED_COMMAND.fullmatch(name):
            return False
        tokens = self._collect_tokens(name)
        # The internals of packages, whose names contain @, need more of TeX than is implemented.
        if any("@" in token for token in tokens):
            return False
        if macro.body.strip() == "$" or any(map(MATH_CLOSER.fullmatch, tokens)):
            return True
        if is_in_math:
            return False
        discards_argument = macro.parameter_count > 0 and not macro.body.strip()
        return discards_argument or any(
            MATH_OPENER.fullmatch(token) or STRUCTURAL_COMMAND.fullmatch(token) for token in tokens
        )

    def _collect_tokens(self, name: str) -> set[str]:
        """The commands and math delimiters that the expansion of `name` can reach."""
        if self._cached_version != self.table.version:
            self._tokens_by_name, self._cached_version = {}, self.table.version
        if name not in self._tokens_by_name:
            tokens, pending = set[str](), [name]
            while pending:
                if macro := self.table.get_macro(pending.pop()):
                    new_tokens = set(BODY_TOKEN.findall(macro.body)) - tokens
                    tokens |= new_tokens
                    pending += new_tokens
            self._tokens_by_name[name] = tokens
        return self._tokens_by_name[name]


def substitute_arguments(
    macro: Macro, call: re.Match[str], source: SourceText, reader: ArgumentReader
) -> tuple[SourceText, int] | None:
    """Return the expansion and the offset after the call, or None if an argument is missing."""
    offset, arguments = call.end(), dict[str, SourceText]()
    for number in range(1, macro.parameter_count + 1):
        if number == 1 and macro.default_argument is not None:
            if not (argument := reader.read_optional(offset)):
                arguments["#1"] = source.create_insertion(macro.default_argument, call.start())
                continue
        elif number == macro.parameter_count and macro.terminator:
            argument = reader.read_delimited(offset, macro.terminator)
        else:
            argument = reader.read_required(offset)
        if not argument:
            return None
        arguments[f"#{number}"] = source.extract_range(argument.start, argument.end)
        offset = argument.next_offset
    # The space ends a command that precedes a parameter.
    body = re.sub(r"(\\[a-zA-Z]+)(?=#|\Z)", r"\1 ", macro.body)
    pieces, origin = [], source.get_origin(call.start())
    for text in re.split(r"(#[#\d])", body):
        piece = arguments.get(text) or SourceText(text.replace("##", "#"), source.is_tex, [0], [origin])
        pieces.append(piece)
        # The body continues on the line where an argument ends.
        origin = piece.origins[-1]
    return join_sources(pieces, is_tex=source.is_tex), offset
