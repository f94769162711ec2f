"""Find the formulas and directives in a text, in one linear scan."""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Iterator, Sequence

from poolproof.errors import InvalidInput
from poolproof.latex.extraction.segments import Segment
from poolproof.latex.extraction.source_text import CODE_MARKER
from poolproof.latex.extraction.spans import MathSpan, SpanKind
from poolproof.latex.extraction.tex_syntax import MATH_ENVIRONMENT, TEX_COMMENT, ArgumentReader

MATH_OPENER = rf"(?P<math>\$\$|\$|\\\[|\\\(|\\begin\{{{MATH_ENVIRONMENT}\}})|\\[\\$%`]"
MARKDOWN_OPENER = re.compile(
    r"(?P<comment><!--)|(?P<role>\{math\}`+)|(?P<backticks>`+)|(?P<raw><(?:pre|code|script|style)\b)"
    rf"|(?P<code>{CODE_MARKER}.*)|{MATH_OPENER}"
)
TEX_OPENER = re.compile(rf"(?P<comment>%)|(?P<ensuremath>\\ensuremath(?=\{{))|{MATH_OPENER}")
CLOSERS = {r"\[": r"\]", r"\(": r"\)"}
ENVIRONMENT_ARGUMENTS = (
    (
        re.compile(r"alignat|IEEEeqnarray|empheq"),
        re.compile(r"(?:\s*\[[^\]]{0,200}\])?\s*\{(?:[^{}]|\{[^{}]*\})*+\}"),
    ),
    (re.compile(r"dmath"), re.compile(r"\[[^\]]{0,200}\]")),
)
"""The environments that take options or a column specification, and the pattern of those."""
UNCLOSED_MESSAGE = "this $ is never closed. Close it, or write \\$ for a dollar sign"
INLINE_BODY = re.compile(r"(?:\\(?:text|mbox)\{[^{}]*\}|\\.|[^$\\\n]|\n(?![ \t]*\n))*+\$", re.DOTALL)
PROSE_WORD = re.compile(r"(?<![\\\w{])[a-zA-Z]{2,}[,.;:]?\s")
PROSE_PARAGRAPH = re.compile(r"\n[ \t]*\n[#*> ]*[A-Za-z]{2,}[,:]? [a-z]{2,}")
PRICE = re.compile(r" ?\.?\d[\d,.]*+(?! ?[=<>^\\])")
BLOCK_QUOTE = re.compile(r" {0,3}>")
DIRECTIVE = re.compile(r"\s*poolproof\b:?\s*(\w*)\s*(.*?)\s*", re.DOTALL)
DIRECTIVE_START = re.compile(r"\s*poolproof\b")
DIRECTIVE_FORMULA = re.compile(r"\$\$?([^$]+)\$\$?")
USAGE = "Write `poolproof for $...$`, `poolproof let $...$`, `poolproof check $...$` or `poolproof skip`."
EXCERPT_LENGTH = 40
type ScanResult = tuple[int, list[MathSpan]]
"""The offset at which scanning resumes, and the spans found."""


def scan_segments(segments: Sequence[Segment]) -> Iterator[MathSpan]:
    prose = ""
    for segment in segments:
        scanner = _Scanner(segment, prose)
        yield from scanner.scan_spans()
        # Each segment, such as a notebook cell, starts a paragraph.
        prose = "".join([*scanner.pending_prose, "\n\n"])


class _Scanner:
    def __init__(self, segment: Segment, preceding_text: str) -> None:
        self.segment = segment
        self.source = segment.source
        self.content = segment.source.content
        self.line_starts = [0, *(match.end() for match in re.finditer("\n", self.content))]
        self.arguments = ArgumentReader(self.content, is_tex=self.source.is_tex)
        self.pending_prose = [preceding_text]
        self.missing_closers: set[str] = set()

    def scan_spans(self) -> Iterator[MathSpan]:
        offset, omissions = 0, deque(self.segment.omissions)
        while True:
            opener = (TEX_OPENER if self.source.is_tex else MARKDOWN_OPENER).search(self.content, offset)
            start = opener.start() if opener else len(self.content)
            while omissions and omissions[0].offset <= start:
                omission = omissions.popleft()
                self.pending_prose.append(self.content[offset : omission.offset])
                offset = max(offset, omission.offset)
                file, line = omission.origin
                yield MathSpan(
                    SpanKind.UNREADABLE,
                    omission.command,
                    (line,),
                    self._pop_prose(),
                    file,
                    error_message=omission.message,
                )
            self.pending_prose.append(self.content[offset:start])
            if not opener:
                return
            offset, spans = self._read_construct(opener)
            yield from spans

    def _read_construct(self, opener_match: re.Match[str]) -> ScanResult:
        opener, start = opener_match.group(), opener_match.end()
        match opener_match.lastgroup:
            case "comment":
                return self._read_tex_comment(start) if self.source.is_tex else self._read_html_comment(start)
            case "math":
                return self._read_inline(start) if opener == "$" else self._read_delimited(opener, start)
            case "backticks":
                code_pattern = re.compile(rf"(?:[^\n]|\n(?!\s*\n)){{1,2000}}?(?<!`){opener}(?!`)")
                code = code_pattern.match(self.content, start)
                return code.end() if code else start, []
            case "code":
                return start, []
            case "role":
                closer = opener.removeprefix("{math}")
                if (end := self._find_end(closer, start)) is not None:
                    body = self.content[start : end - len(closer)]
                    return end, self._create_formula_spans(SpanKind.INLINE, body, start)
            case "ensuremath":
                if argument := self.arguments.read_required(start):
                    body = self.content[argument.start : argument.end]
                    return argument.next_offset, self._create_formula_spans(
                        SpanKind.INLINE, body, argument.start
                    )
            case "raw":
                return self._find_end(_get_closer(opener), start) or start, []
        self.pending_prose.append(opener)
        return start, []

    def _find_end(self, closer: str, start: int) -> int | None:
        """The offset after the next `closer`. A miss is cached, which keeps the scan linear."""
        offset = -1 if closer in self.missing_closers else self.content.find(closer, start)
        if offset < 0:
            self.missing_closers.add(closer)
            return None
        return offset + len(closer)

    def _read_inline(self, start: int) -> ScanResult:
        if match := INLINE_BODY.match(self.content, start):
            body = match.group()[:-1]
            if self.source.is_tex or self._is_inline_math(body, match.end()):
                return match.end(), self._create_formula_spans(SpanKind.INLINE, body.strip("`"), start)
        excerpt = self.content[start : start + EXCERPT_LENGTH]
        if not self.source.is_tex and PRICE.match(excerpt):
            return start, []
        return start, [
            self._create_span(SpanKind.UNREADABLE, "$" + excerpt.split("\n")[0], start, UNCLOSED_MESSAGE)
        ]

    def _is_inline_math(self, body: str, end: int) -> bool:
        """Whether the dollar signs around `body` are a pair, and not two prices or two openers."""
        is_between_prices = self.content[end : end + 1].isdigit() and re.match(r" ?\d", body)
        if is_between_prices and not re.search(r"[=\\]", body):
            return False
        return not (body[-1].isspace() and PROSE_WORD.search(body) and not re.match(r" \D", body))

    def _read_delimited(self, opener: str, start: int) -> ScanResult:
        closer = _get_closer(opener)
        for environment, arguments in ENVIRONMENT_ARGUMENTS:
            if environment.search(opener) and (match := arguments.match(self.content, start)):
                start = match.end()
        end = self._find_end(closer, start)
        body = self.content[start : end - len(closer)] if end else ""
        # Display math contains no paragraph of prose, so such a closer belongs to a later formula.
        if end is None or PROSE_PARAGRAPH.search(body):
            if not self.source.is_tex and opener in (r"\[", r"\("):
                return start, []  # In Markdown these are also escaped brackets.
            raise InvalidInput(f"{self._format_location(start)}: {opener} is never closed. Add {closer}.")
        kind = SpanKind.INLINE if opener == r"\(" else SpanKind.DISPLAY
        return end, self._create_formula_spans(kind, body, start)

    def _create_formula_spans(self, kind: SpanKind, body: str, start: int) -> list[MathSpan]:
        directives = []
        if self.source.is_tex:
            for comment in TEX_COMMENT.finditer(body):
                directives += self._parse_directive(comment[2].lstrip("%"), start + comment.start(2))
            body = TEX_COMMENT.sub(lambda comment: comment[1].ljust(len(comment[0])), body)
        elif BLOCK_QUOTE.match(self.content, self.line_starts[self._get_line_index(start)]):
            body = re.sub(r"(?<=\n)(?: {0,3}>)+", lambda prefix: " " * len(prefix[0]), body)
        return [*directives, self._create_span(kind, body.replace(CODE_MARKER, " "), start)]

    def _read_tex_comment(self, start: int) -> ScanResult:
        end = self._find_end("\n", start) or len(self.content)
        # A comment consumes its newline. After text it is restored, so that a following blank line counts.
        if self.content[self.line_starts[self._get_line_index(start)] : start - 1].strip():
            self.pending_prose.append("\n")
        return end, self._parse_directive(self.content[start:end].lstrip("%"), start)

    def _read_html_comment(self, start: int) -> ScanResult:
        if (end := self._find_end("-->", start)) is not None:
            return end, self._parse_directive(self.content[start:end].removesuffix("-->").strip("-"), start)
        if DIRECTIVE_START.match(self.content, start):
            raise InvalidInput(f"{self._format_location(start)}: the comment is never closed. Add -->.")
        return start, []

    def _parse_directive(self, comment: str, start: int) -> list[MathSpan]:
        if not (match := DIRECTIVE.fullmatch(comment.rstrip())):
            return []
        keyword, arguments = match.groups()
        if keyword == SpanKind.SKIP and "$" not in arguments:
            return [self._create_span(SpanKind.SKIP, "", start)]
        formulas = list(DIRECTIVE_FORMULA.finditer(arguments))
        extra_words = set(DIRECTIVE_FORMULA.sub(" ", arguments).replace(",", " ").split()) - {"and"}
        if keyword not in (SpanKind.FOR, SpanKind.LET, SpanKind.CHECK) or not formulas or extra_words:
            location = self._format_location(start)
            raise InvalidInput(f"{location}: cannot read the comment `{comment.strip()}`. {USAGE}")
        start += match.start(2)
        return [
            self._create_span(SpanKind(keyword), formula[1], start + formula.start(1)) for formula in formulas
        ]

    def _create_span(self, kind: SpanKind, text: str, start: int, error_message: str = "") -> MathSpan:
        # A line is located at its end, because its start may come from the macro that opens the formula.
        line_ends = [start + match.start() for match in re.finditer(r"\n|\Z", text)]
        line_numbers = tuple(self.source.get_origin(max(start, end - 1)).line for end in line_ends)
        file = self.source.get_origin(start + len(text) - len(text.lstrip())).file
        macros = self.segment.get_macros(start, start + len(text))
        return MathSpan(kind, text, line_numbers, self._pop_prose(), file, macros, error_message)

    def _pop_prose(self) -> str:
        prose, self.pending_prose = "".join(self.pending_prose), [" "]
        return prose

    def _get_line_index(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset) - 1

    def _format_location(self, offset: int) -> str:
        return str(self.source.get_origin(offset))


def _get_closer(opener: str) -> str:
    return CLOSERS.get(opener) or opener.replace("begin", "end").replace("<", "</")
