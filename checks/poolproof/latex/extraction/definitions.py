"""Parse the commands that define macros and environments."""

import re
from dataclasses import dataclass, replace

from poolproof.latex.extraction.macro_table import MacroTable
from poolproof.latex.extraction.tex_syntax import COMMAND, ArgumentReader
from poolproof.latex.limits import MAX_MACRO_LENGTH
from poolproof.latex.parsing.macros import Macro

DEFINITION_COMMAND = re.compile(
    r"(?P<global>\\global\s*)?(?:\\long\s*)?\\(?:(?P<def>[gex]?def)|(?P<let>let|LetLtxMacro|(?:New|Renew|Declare)CommandCopy)"
    r"|(?P<command>(?:new|renew|provide)command|DeclareRobustCommand)|(?P<environment>(?:re)?newenvironment)"
    r"|(?P<xparse>(?:New|Renew|Provide|Declare)DocumentCommand)"
    r"|(?P<operator>DeclareMathOperator)|(?P<delimiter>DeclarePairedDelimiter))(?![a-zA-Z@])\*?"
)
STANDARD_COMMAND = re.compile(
    r"\\(?:(?:arc)?(?:sin|cos|tan)|sinh|cosh|tanh|coth?|sec|csc|exp|ln|log|lim|min|max|sup|inf|det|Pr|sum|prod|int"
    r"|[dt]?frac|binom|sqrt|[lg]eq?|cdot|times|infty|(?:var)?(?:epsilon|theta|pi|rho|sigma|phi)|alpha|beta|zeta"
    r"|eta|iota|kappa|mu|nu|tau|chi|[gG]amma|[dD]elta|[lL]ambda|[xX]i|[pP]si|[oO]mega|Theta|Pi|Sigma|Phi)"
)
"""The commands of LaTeX and amsmath that have a mathematical meaning before any definition."""
LAYOUT_COMMAND = re.compile(r"\\(?:[\\,;:! ]|begin|end|left|right|label|tag|nonumber|notag|eqref|ref|q?quad)")
"""Styles redefine these for their appearance alone, so the built-in meaning is kept."""
UNDEFINED_MEANING = re.compile(r"\\(?:relax|@?undefined)")
PARAMETER_TEXT = re.compile(r"\s*([^{}]{0,200})(?=\{)")
SUPPORTED_PARAMETERS = re.compile(r"(?:(?:#\d)+(?P<terminator>\\[a-zA-Z]+)?)?\s*")
XPARSE_PARAMETERS = re.compile(r"\s*(?:O\{(?P<default>[^{}]*)\})?(?P<required>[m\s]*)")
LET_SEPARATOR = re.compile(r"\s*=?")
COMPUTED_NAME = re.compile(r"\s*([a-zA-Z@]+)\s*\\endcsname|.{0,200}?\\endcsname")
PARAMETER_MESSAGE = "has parameters of a kind that is not supported"


@dataclass(frozen=True)
class Definition:
    meanings: dict[str, Macro | None]
    r"""By name. An environment defines `\begin{name}` and `\end{name}`. None is undefined."""
    end: int
    is_global: bool


def parse_definition(reader: ArgumentReader, start: int, table: MacroTable) -> Definition | None:
    """Return None if no well-formed definition starts at `start`."""
    if not (match := DEFINITION_COMMAND.match(reader.content, start)):
        return None
    parser = _DefinitionParser(reader, match.end(), table)
    try:
        meanings = parser.parse_meanings(match)
    except _MissingArgumentError:
        return None
    return Definition(meanings, parser.offset, bool(match["global"]) or match["def"] in ("gdef", "xdef"))


def is_defined(name: str, table: MacroTable) -> bool:
    return table.get_macro(name) is not None or bool(STANDARD_COMMAND.fullmatch(name))


class _MissingArgumentError(Exception):
    pass


class _DefinitionParser:
    def __init__(self, reader: ArgumentReader, offset: int, table: MacroTable) -> None:
        self.reader, self.offset, self.table = reader, offset, table

    def parse_meanings(self, command: re.Match[str]) -> dict[str, Macro | None]:
        name = self._read_required().strip()
        if name == r"\csname":
            name = "\\" + (self._read_pattern(COMPUTED_NAME)[1] or "")
        macro: Macro | None
        match command.lastgroup:
            case "environment":
                begin, end = self._parse_command(), Macro(0, None, self._read_required())
                return {rf"\begin{{{name}}}": begin, rf"\end{{{name}}}": end}
            case "def":
                macro = self._parse_def(is_expanded=command["def"] in ("edef", "xdef"))
            case "let":
                macro = self._parse_let()
            case "command":
                macro = self._parse_command()
            case "xparse":
                macro = self._parse_xparse_command()
            case "operator":
                macro = Macro(0, None, rf"\operatorname{{{self._read_required()}}}")
            case _:
                left, right = self._read_required(), self._read_required()
                macro = Macro(1, None, rf"\left{left} #1 \right{right}", is_paired_delimiter=True)
        is_fallback = command[0].lower().startswith(r"\provide")
        if not re.fullmatch(COMMAND, name) or LAYOUT_COMMAND.fullmatch(name):
            return {}
        if is_fallback and is_defined(name, self.table):
            return {}
        if macro and len(macro.body) > MAX_MACRO_LENGTH:
            macro = Macro(0, None, "", error_message=f"is longer than {MAX_MACRO_LENGTH} characters")
        return {name: macro}

    def _parse_command(self) -> Macro:
        count = (self._read_optional() or "0").strip()
        default = self._read_optional()
        body = self._read_required()
        if not re.fullmatch("[0-9]", count):
            return Macro(0, None, body, error_message=PARAMETER_MESSAGE)
        return Macro(int(count), default, body)

    def _parse_xparse_command(self) -> Macro:
        parameters, body = XPARSE_PARAMETERS.fullmatch(self._read_required()), self._read_required()
        if not parameters:
            return Macro(0, None, body, error_message=PARAMETER_MESSAGE)
        count = parameters["required"].count("m") + (parameters["default"] is not None)
        return Macro(count, parameters["default"], body)

    def _parse_def(self, *, is_expanded: bool) -> Macro:
        self.offset = self.reader.skip_spaces(self.offset)
        parameters = SUPPORTED_PARAMETERS.fullmatch(self._read_pattern(PARAMETER_TEXT)[1])
        macro = Macro(0, None, self._read_required())
        if not parameters:
            return replace(macro, error_message=PARAMETER_MESSAGE)
        if is_expanded and any(map(self.table.get_macro, re.findall(COMMAND, macro.body))):
            return replace(
                macro, error_message=r"is defined by \edef from other macros, which is not supported"
            )
        return replace(
            macro, parameter_count=parameters[0].count("#"), terminator=parameters["terminator"] or ""
        )

    def _parse_let(self) -> Macro | None:
        self._read_pattern(LET_SEPARATOR)
        target = self._read_required().strip()
        if UNDEFINED_MEANING.fullmatch(target):
            return None
        return self.table.get_macro(target) or Macro(0, None, target, is_primitive=True)

    def _read_required(self) -> str:
        if not (argument := self.reader.read_required(self.offset)):
            raise _MissingArgumentError
        self.offset = argument.next_offset
        return self.reader.get_text(argument)

    def _read_optional(self) -> str | None:
        if not (argument := self.reader.read_optional(self.offset)):
            return None
        self.offset = argument.next_offset
        return self.reader.get_text(argument)

    def _read_pattern(self, pattern: re.Pattern[str]) -> re.Match[str]:
        if not (match := pattern.match(self.reader.content, self.offset)):
            raise _MissingArgumentError
        self.offset = match.end()
        return match
