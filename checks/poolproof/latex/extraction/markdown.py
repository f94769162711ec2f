"""Reduce Markdown's blocks to prose with math, raw LaTeX and inclusions, preserving line numbers."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin

from poolproof.latex.extraction.front_matter import read_headers
from poolproof.latex.extraction.inclusions import Inclusion, InclusionKind
from poolproof.latex.extraction.source_text import CODE_MARKER, Origin, SourceText, create_source
from poolproof.latex.limits import MAX_NESTING_DEPTH

DIRECTIVE = re.compile(r"\{(?P<name>[^\s,}]*)(?P<options>[^}]*)\}\s*(?P<argument>.*)")
PROSE_DIRECTIVE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|prf:.*|theorem|lemma"
    r"|corollary|proposition|conjecture|definition|example|remark|proof|exercise|solution|margin|sidebar|aside"
    r"|topic|dropdown|toggle|card|grid.*|tab-.*|figure|(?:list-)?table|epigraph|div|container|only|block2?|asis"
)
"""Any other name after backticks is taken as a programming language."""
CODE_DIRECTIVE = re.compile(r"code.*|literalinclude|mermaid|raw")
DIRECTIVE_OPTIONS = re.compile(r"---\n.*?\n---(?=\n)|(?::[\w-]+:[^\n]*(?:\n|\Z))+", re.DOTALL)
CHILD_OPTION = re.compile(r"""(?:\bchild\s*=|#\| child:)\s*(c\([^()]*\)|['"][^'"]*['"]|[^\s,}]+)""")
INCLUDE_SHORTCODE = re.compile(r"""\s*\{\{< +include +["']?(?P<name>[^"'>]*[^"'> ])["']? +>\}\}\s*""")
MATH_OPENER, MATH_CLOSER = r"\begin{displaymath}", r"\end{displaymath}"
type Part = SourceText | Inclusion


def _create_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").use(admon_plugin).use(colon_fence_plugin).use(deflist_plugin)
    return parser.use(footnote_plugin, inline=False, move_to_end=False).disable(["inline", "text_join"])


BODY_PARSER = _create_parser()
DOCUMENT_PARSER = _create_parser().use(front_matter_plugin)


def split_markdown(
    file: str, content: str, line_numbers: Sequence[int], *, allows_front_matter: bool
) -> Iterator[Part]:
    rewriter = _BlockRewriter(file, content.split("\n"), line_numbers)
    rewriter.rewrite_blocks(DOCUMENT_PARSER if allows_front_matter else BODY_PARSER, content, 0, 0)
    start = 0
    for index, parts in [*sorted(rewriter.parts.items()), (len(rewriter.lines), [])]:
        if index > start:
            text = "\n".join(rewriter.lines[start:index])
            yield create_source(file, text, line_numbers[start:index], is_tex=False)
        yield from parts
        start = index


class _BlockRewriter:
    def __init__(self, file: str, lines: list[str], line_numbers: Sequence[int]) -> None:
        self.file, self.lines, self.line_numbers = file, lines, line_numbers
        self.parts: dict[int, list[Part]] = {}
        """What is not Markdown, by the index of the line at which it occurs."""

    def rewrite_blocks(self, parser: MarkdownIt, content: str, first_index: int, depth: int) -> None:
        for token in parser.parse(content):
            if not token.map:
                continue
            start, end = first_index + token.map[0], min(first_index + token.map[1], len(self.lines))
            match token.type:
                case "code_block":
                    self.lines[start:end] = [CODE_MARKER + line for line in self.lines[start:end]]
                case "front_matter":
                    self.lines[start:end] = [""] * (end - start)
                    self.parts[start] = list(
                        read_headers(self.file, token.content, self.line_numbers[1:] or [1])
                    )
                case "fence" | "colon_fence":
                    self.lines[start:end] = [""] * (end - start)
                    self._rewrite_fence(token, start, depth)
                case "inline":
                    for index in range(start, end):
                        if shortcode := INCLUDE_SHORTCODE.fullmatch(self.lines[index]):
                            self.lines[index] = ""
                            self._add_inclusion(shortcode["name"], index)

    def _rewrite_fence(self, token: Token, start: int, depth: int) -> None:
        info, body = token.info.strip(), token.content.removesuffix("\n")
        directive = DIRECTIVE.fullmatch(info)
        name, argument = (directive["name"], directive["argument"]) if directive else ("", "")
        if directive and (options := DIRECTIVE_OPTIONS.match(token.content)):
            body = "\n" * options[0].count("\n") + body[options.end() :]
        is_container = token.type == "colon_fence" and not CODE_DIRECTIVE.fullmatch(name)
        if name == "math" or info == "math":
            # In a MyST directive, a blank line separates formulas.
            formulas = re.sub(r"(?<=\S)(\n\s*\n)(?=\S)", lambda gap: MATH_CLOSER + gap[0] + MATH_OPENER, body)
            is_split = name == "math" and r"\begin" not in body
            text = f"{argument}\n{formulas if is_split else body}" if body else argument
            self._write_lines(start, MATH_OPENER + text + MATH_CLOSER)
        elif name in ("=latex", "=tex") or (name == "raw" and argument in ("latex", "tex")):
            lines = self.line_numbers[start : start + body.count("\n") + 2]
            self.parts[start] = [create_source(self.file, f"\n{body}", lines, is_tex=True)]
        elif name == "include":
            self._add_inclusion(argument, start)
        elif name == "r" and (child := CHILD_OPTION.search(info) or CHILD_OPTION.match(body)):
            for child_name in re.findall(r"""['"]([^'"]+)['"]""", child[1]) or [child[1]]:
                self._add_inclusion(child_name, start)
        elif is_container or PROSE_DIRECTIVE.fullmatch(name):
            self._write_lines(start, f"{name.removeprefix('prf:')} {argument}\n{body}")
            if depth < MAX_NESTING_DEPTH:
                self.rewrite_blocks(BODY_PARSER, body, start + 1, depth + 1)

    def _write_lines(self, start: int, text: str) -> None:
        lines = text.split("\n")[: len(self.lines) - start]
        self.lines[start : start + len(lines)] = lines

    def _add_inclusion(self, name: str, index: int) -> None:
        kind = InclusionKind.TEX if name.endswith((".tex", ".sty")) else InclusionKind.MARKDOWN
        self.parts.setdefault(index, []).append(
            Inclusion(name, kind, Origin(self.file, self.line_numbers[index]))
        )
