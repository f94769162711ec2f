"""Segment the prose into sections, paragraphs and sentences, and locate each span in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from poolproof.latex.extraction.cues import Cue, detect_cues
from poolproof.latex.extraction.spans import MathSpan, SpanKind

PARAGRAPH_BREAK = re.compile(r"\n[ \t]*\n|\n[ \t]*(?:[-*+] |\d+[.)] |\\item\b)")
SENTENCE_END = re.compile(r"(?<!i\.e)(?<!e\.g)(?<!\b[Ee]q)(?<!\bcf)[.!?](?:\s|$)")
HEADING = re.compile(r"^#{1,6} |\\(?:chapter|(?:sub)*section)\b", re.MULTILINE)
LINK_TARGET = re.compile(r"\]\([^()\s]*\)")
THEOREM_BOUNDARY = re.compile(
    r"(?:^[#*_> ]*|\\begin\{)(?:(?P<theorem>theorem|lemma|proposition|corollary)|proof)\b"
    r"|\\end\{(?:theorem|lemma|prop|cor)",
    re.IGNORECASE | re.MULTILINE,
)
MAX_PREFIX_LENGTH = 200
MAX_SENTENCE_LENGTH = 300
MAX_RECENT_PROSE_LENGTH = 600


@dataclass(frozen=True)
class TextContext:
    span_index: int
    section: int
    paragraph: int
    sentence: int
    cues: frozenset[Cue]
    is_in_theorem_statement: bool
    file: str
    sentence_words: str
    """The lowercase words of the sentence, up to the span."""
    recent_prose: str
    """The end of the prose before the span, in lowercase."""
    preceding_text: str = field(kw_only=True, repr=False)
    """The prose since the previous span."""


def compute_contexts(spans: Sequence[MathSpan]) -> Iterator[TextContext]:
    section = paragraph = sentence = 0
    recent_prose = ""
    sentence_words, is_in_theorem_statement = "", False
    for index, span in enumerate(spans):
        prose = LINK_TARGET.sub("]", span.preceding_text)
        previous = spans[index - 1] if index else None
        for boundary in THEOREM_BOUNDARY.finditer(prose):
            is_in_theorem_statement = boundary["theorem"] is not None
        section += bool(HEADING.search(prose))
        paragraphs = _split_paragraphs(prose, previous, span)
        sentences = SENTENCE_END.split(paragraphs[-1])
        follows_period = previous and previous.text.rstrip().endswith(".") and prose.lstrip()[:1].isupper()
        paragraph += len(paragraphs) > 1
        if len(paragraphs) > 1 or len(sentences) > 1 or follows_period:
            sentence, sentence_words = sentence + 1, ""
        prefix = " ".join(re.findall(r"[a-z]+|,", sentences[-1].lower()))[-MAX_PREFIX_LENGTH:]
        sentence_words = f"{sentence_words} {prefix}"[-MAX_SENTENCE_LENGTH:]
        cues = detect_cues(prefix, sentence_words)
        recent_prose = f"{recent_prose} {prose.lower()}"[-MAX_RECENT_PROSE_LENGTH:]
        yield TextContext(
            index,
            section,
            paragraph,
            sentence,
            cues,
            is_in_theorem_statement,
            span.file,
            sentence_words,
            recent_prose,
            preceding_text=prose,
        )


def _split_paragraphs(prose: str, previous: MathSpan | None, span: MathSpan) -> list[str]:
    """A display belongs to the paragraph that introduces it, and lowercase text after it continues that."""
    follows_display = previous is not None and previous.kind is SpanKind.DISPLAY
    if span.kind is SpanKind.DISPLAY and (prose.strip() or not follows_display):
        prose = prose.rstrip()
    if follows_display and prose.lstrip()[:1].islower():
        prose = prose.lstrip()
    return PARAGRAPH_BREAK.split(prose)
