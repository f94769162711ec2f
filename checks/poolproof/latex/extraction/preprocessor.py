"""Process a document in TeX's order: inclusions, definitions, groups, conditionals and verbatim text.

The result is the text that would be typeset, with a source map and the macros in scope at each offset.
"""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from poolproof.errors import InvalidInput
from poolproof.latex import limits
from poolproof.latex.errors import LimitExceededError
from poolproof.latex.extraction.conditionals import ConditionalStack
from poolproof.latex.extraction.definitions import Definition, parse_definition
from poolproof.latex.extraction.inclusions import (
    TEX_INCLUSION,
    Inclusion,
    InclusionError,
    InclusionKind,
    find_project_directory,
    parse_inclusions,
    resolve_inclusion,
)
from poolproof.latex.extraction.macro_table import MacroTable
from poolproof.latex.extraction.prose_macros import (
    MATH_CLOSER,
    MATH_OPENER,
    ProseMacroExpander,
    substitute_arguments,
)
from poolproof.latex.extraction.readers import MEGABYTE, read_parts
from poolproof.latex.extraction.segments import Omission, ScopeChange, Segment
from poolproof.latex.extraction.source_text import CODE_MARKER, Origin, SourceText, join_sources
from poolproof.latex.extraction.tex_syntax import COMMAND, URL, ArgumentReader
from poolproof.latex.parsing.macros import Macro

COMMON_TOKEN = rf"\\(?:begin|end) ?\{{[^{{}}\n]*\}}|{COMMAND}|\$\$?|(?P<blank_line>\n(?=[ \t]*\n))"
TEX_TOKEN = re.compile(
    rf"(?P<comment>%.*)|(?P<verbatim>{URL}|\\(?:verb\*?|lstinline)(?P<mark>[^a-zA-Z\s\[{{]).{{0,1000}}?(?P=mark)"
    r"|\\(?:lstinline|mintinline\{\w*\})\{[^{}\n]*\}"
    r"|\\begin\{(?P<name>(?:[BL]?[vV]erbatim|lstlisting|minted|comment|filecontents)\*?)\}(?s:.*?)(?:\\end\{(?P=name)\}|\Z))"
    rf"|{COMMON_TOKEN}|[{{}}]"
)
MARKDOWN_TOKEN = re.compile(
    rf"(?P<comment>{CODE_MARKER}.*|<!--(?s:.{{0,2000}}?)-->|(?<!`)(?P<mark>`++).{{1,2000}}?(?P=mark))|{COMMON_TOKEN}"
)
LINE_END = re.compile(r"[ \t]*\n(?![ \t]*\n)")
"""TeX skips it after a command, so a conditional on its own line is no paragraph break."""
GROUP_OPENER = re.compile(r"\{|\\begingroup|\\bgroup|\\begin\{.*")
GROUP_CLOSER = re.compile(r"\}|\\endgroup|\\egroup|\\end\{.*")
AMBIGUOUS_MESSAGE = "has several definitions, under a conditional that cannot be evaluated"


@dataclass(frozen=True)
class PreprocessedDocument:
    segments: list[Segment]
    included_files: list[Path]


def preprocess_document(path: Path) -> PreprocessedDocument:
    preprocessor = _Preprocessor(path)
    preprocessor.process_file(path, is_tex=path.suffix.lower() == ".tex")
    return PreprocessedDocument(preprocessor.segments, preprocessor.included_files)


class _Preprocessor:
    def __init__(self, path: Path) -> None:
        self.project_directory = find_project_directory(path)
        self.table = MacroTable()
        self.conditionals = ConditionalStack(self.table)
        self.expander = ProseMacroExpander(self.table)
        self.segments: list[Segment] = []
        self.included_files: list[Path] = []
        self.open_files: list[Path] = []
        self.total_size = self.expansion_count = self.expansion_depth = 0
        self.is_in_math = self.is_in_package = False
        self._start_segment()

    def process_file(self, path: Path, *, is_tex: bool, is_inline: bool = False) -> None:
        """If `is_inline`, the text continues the current segment."""
        parts = read_parts(path, is_tex=is_tex)
        self.total_size += sum(len(part.content) for part in parts if isinstance(part, SourceText))
        if self.open_files and self.total_size > limits.MAX_FILE_BYTES:
            raise InclusionError(f"the document would be larger than {limits.MAX_FILE_BYTES // MEGABYTE} MB")
        self.open_files.append(path)
        try:
            for part in parts:
                self._process_part(part, is_inline=is_inline)
        finally:
            self.open_files.pop()

    def _process_part(self, part: SourceText | Inclusion, *, is_inline: bool) -> None:
        if isinstance(part, Inclusion):
            self._include_file(part, is_inline=False)
            self._finish_segment(is_tex=True)
            return
        branch_count = len(self.conditionals.branches)
        self._process_text(part)
        self._close_conditionals(branch_count)
        if not is_inline:
            self._finish_segment(is_tex=part.is_tex)

    def _process_text(self, source: SourceText) -> None:
        reader = ArgumentReader(source.content, is_tex=source.is_tex)
        pattern, offset = TEX_TOKEN if source.is_tex else MARKDOWN_TOKEN, 0
        while token := pattern.search(source.content, offset):
            self._emit_range(source, offset, token.start())
            offset = self._process_token(token, source, reader)
        self._emit_range(source, offset, len(source.content))

    def _process_token(self, token: re.Match[str], source: SourceText, reader: ArgumentReader) -> int:
        """Return the offset at which processing resumes."""
        if token.lastgroup == "verbatim":
            return token.end()
        text = re.sub(r"^(\\begin|\\end) ", r"\1", token[0])
        if text.startswith("\\") and (end := self._process_command(text, token, source, reader)) is not None:
            return end
        if not self.conditionals.is_skipping:
            self._emit_source(source.create_insertion(text, token.start()))
            self._track_math_mode(text)
            # MathJax's definitions are global.
            if source.is_tex:
                self._track_groups(text)
        return token.end()

    def _process_command(
        self, command: str, token: re.Match[str], source: SourceText, reader: ArgumentReader
    ) -> int | None:
        """Return the offset after the command's arguments, or None if it is to be copied."""
        origin = source.get_origin(token.start())
        if source.is_tex:
            end = self.conditionals.process_command(command, source.content, token.end(), origin)
            if end is not None:
                line_end = LINE_END.match(source.content, end)
                return line_end.end() if line_end else end
            if self.conditionals.is_skipping:
                return None
            if command in (r"\endinput", r"\end{document}") and not self.conditionals.is_uncertain:
                self._track_groups(command)
                return len(source.content)
        if definition := parse_definition(reader, token.start(), self.table):
            self._apply_definition(definition)
            # The tie keeps `$\def...$` from becoming `$$`, and a line from becoming blank.
            self._emit_source(source.create_insertion("~", token.start()))
            return definition.end
        if match := TEX_INCLUSION.match(source.content, token.start()):
            self._process_inclusions(match, source)
            return match.end()
        macro = self.table.get_macro(command)
        is_delimiter = MATH_OPENER.fullmatch(command) or MATH_CLOSER.fullmatch(command)
        if (
            macro
            and not is_delimiter
            and self.expander.is_structural(command, macro, is_in_math=self.is_in_math)
        ):
            return self._expand_call(command, macro, token, source, reader)
        return None

    def _apply_definition(self, definition: Definition) -> None:
        for name, macro in definition.meanings.items():
            if self.conditionals.is_uncertain and self.table.get_macro(name) not in (None, macro):
                self.table.define_macro(name, Macro(0, None, "", error_message=AMBIGUOUS_MESSAGE))
            else:
                self.table.define_macro(name, macro, is_global=definition.is_global)
        self.scope_changes.append(ScopeChange(self.length, self.table.create_snapshot(), is_definition=True))

    def _expand_call(
        self, command: str, macro: Macro, token: re.Match[str], source: SourceText, reader: ArgumentReader
    ) -> int | None:
        if not (call := substitute_arguments(macro, token, source, reader)):
            return None
        expansion, end = call
        self.expansion_count += 1
        self.expansion_depth += 1
        self.total_size += max(0, len(expansion.content) - (end - token.start()))
        if command.startswith(r"\begin{"):
            self._track_groups(command)
        try:
            self._check_limits()
            self._process_text(expansion)
        except LimitExceededError as error:
            if self.expansion_depth > 1:
                raise
            self._add_omission(source.get_origin(token.start()), command, f"it was not expanded: {error}")
        finally:
            self.expansion_depth -= 1
        if command.startswith(r"\end{"):
            self._track_groups(command)
        return end

    def _process_inclusions(self, match: re.Match[str], source: SourceText) -> None:
        for inclusion in parse_inclusions(match, source.get_origin(match.start())):
            name = re.sub(rf"({COMMAND})\s*", self._get_macro_text, inclusion.name)
            if not source.is_tex:
                self._finish_segment(is_tex=False)
            is_followed = self._include_file(replace(inclusion, name=name), is_inline=source.is_tex)
            if not is_followed and self.is_in_math:
                # The unknown command makes the incomplete formula unread.
                self._emit_range(source, *match.span())

    def _get_macro_text(self, command: re.Match[str]) -> str:
        macro = self.table.get_macro(command[1])
        return macro.body if macro else command[0]

    def _include_file(self, inclusion: Inclusion, *, is_inline: bool) -> bool:
        """Return False if the file is reported as omitted."""
        was_in_package = self.is_in_package
        try:
            path = resolve_inclusion(inclusion, self.open_files, self.project_directory)
            is_package = inclusion.kind is InclusionKind.PACKAGE
            if path is None or (is_package and path in self.included_files):
                return True
            if path.resolve() in map(Path.resolve, self.open_files):
                raise InclusionError("it includes itself")
            self._check_limits()
            self.included_files.append(path)
            self.is_in_package |= is_package
            self.process_file(path, is_tex=inclusion.kind is not InclusionKind.MARKDOWN, is_inline=is_inline)
        except (InclusionError, LimitExceededError, InvalidInput) as error:
            self._add_omission(inclusion.origin, inclusion.name, f"the file was not read: {error}")
            return False
        finally:
            self.is_in_package = was_in_package
        return True

    def _check_limits(self) -> None:
        for value, limit, unit in (
            (
                len(self.open_files) + self.expansion_depth,
                limits.MAX_NESTING_DEPTH,
                "nested files and macros",
            ),
            (len(self.included_files), limits.MAX_INCLUSIONS, "included files"),
            (self.expansion_count, limits.MAX_PROSE_EXPANSIONS, "macro expansions"),
            (self.total_size, limits.MAX_FILE_BYTES, "characters"),
        ):
            if value > limit:
                raise LimitExceededError(f"the document has more than {limit} {unit}")

    def _close_conditionals(self, branch_count: int) -> None:
        for branch in self.conditionals.branches[branch_count:]:
            if branch.is_taken is False:
                self._add_omission(
                    branch.origin, r"\if", r"the conditional has no \fi, so the text after it was not read"
                )
                break
        del self.conditionals.branches[branch_count:]

    def _track_math_mode(self, text: str) -> None:
        if text in ("$", "$$"):
            self.is_in_math = not self.is_in_math
        elif MATH_OPENER.fullmatch(text):
            self.is_in_math = True
        elif text == "\n" or MATH_CLOSER.fullmatch(text):
            self.is_in_math = False

    def _track_groups(self, text: str) -> None:
        if GROUP_OPENER.fullmatch(text):
            self.table.open_group()
        elif GROUP_CLOSER.fullmatch(text):
            version = self.table.version
            self.table.close_group()
            if self.table.version != version:
                self.scope_changes.append(
                    ScopeChange(self.length, self.table.create_snapshot(), is_definition=False)
                )

    def _emit_range(self, source: SourceText, start: int, end: int) -> None:
        if start < end and not self.conditionals.is_skipping:
            self._emit_source(source.extract_range(start, end))

    def _emit_source(self, source: SourceText) -> None:
        if not self.is_in_package:
            self.pieces.append(source)
            self.length += len(source.content)

    def _add_omission(self, origin: Origin, command: str, message: str) -> None:
        self.omissions.append(Omission(self.length, origin, command, message.removesuffix(".")))

    def _start_segment(self) -> None:
        self.pieces: list[SourceText] = []
        self.omissions: list[Omission] = []
        self.scope_changes = [ScopeChange(0, self.table.create_snapshot(), is_definition=False)]
        self.length = 0

    def _finish_segment(self, *, is_tex: bool) -> None:
        text = join_sources(self.pieces, is_tex=is_tex)
        self.segments.append(Segment(text, self.scope_changes, self.omissions))
        self.is_in_math = False
        self._start_segment()
