"""Line breaking for MathML, which browsers do not wrap.

A formula is split into segments that wrap as flex items. A subexpression that is wider than a printed page
is replaced by a numbered placeholder and defined below the formula. Widths are estimates in ems.
"""

import re
from dataclasses import dataclass
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from poolproof.reporting.html.mathml import TypesettingError, convert_latex, serialize_elements

PAGE_WIDTH = 36
PHONE_WIDTH = 17
MIN_EXTRACTED_WIDTH = 7
SCRIPT_SCALE = 0.75
MAX_TOKEN_LENGTH = 30
TOKEN_CHUNK = re.compile(rf".{{1,{MAX_TOKEN_LENGTH}}}(?:\s|$)|.{{1,{MAX_TOKEN_LENGTH}}}")
RELATION_OPERATORS = frozenset("=<>≤≥≈∼→⊂")
ADDITIVE_OPERATORS = frozenset("+−")
CLAUSE_SPACE_WIDTH = 1
"""The width of \\quad, which precedes a clause such as "where ..."."""
LIST_ITEM = Markup('<span class="list-item">{}</span>')
LINE_BREAK = Markup('<span class="line-break"></span>')


@dataclass(frozen=True)
class FormulaLayout:
    segments: list[Markup]
    definitions: list[list[Markup]]
    """The segments of the subexpression of each placeholder, in order from #1."""


def lay_out_formula(latex: str, is_list: bool = False) -> FormulaLayout | None:
    """Return None if `latex` cannot be typeset. With `is_list`, break at every top-level comma."""
    extractor = _SubexpressionExtractor()
    try:
        segments = _split_clauses(extractor.fit_row(convert_latex(latex)), is_list)
        # Fitting one subexpression can append others, which the iteration then reaches.
        definitions = [_split_row(extractor.fit_row(row), is_list=False) for row in extractor.extracted_rows]
    except TypesettingError, RecursionError:
        return None
    return FormulaLayout(segments, definitions)


class _SubexpressionExtractor:
    """Replaces wide subexpressions by placeholders. Equal subexpressions share a number."""

    def __init__(self) -> None:
        self.extracted_rows: list[list[Element]] = []
        self._numbers: dict[bytes, int] = {}

    def fit_row(self, row: list[Element]) -> list[Element]:
        return [self._fit_element(element, PAGE_WIDTH) for element in row]

    def _fit_element(self, element: Element, max_width: float) -> Element:
        """Extract only groups (inside brackets, roots, fractions and powers), which preserves precedence."""
        if _estimate_width(element) <= max(max_width, MIN_EXTRACTED_WIDTH):
            return element
        if _is_matrix(element):
            # Each cell is a group, and the brackets stay with the table.
            for row in element[1]:
                for cell in row:
                    cell[:] = self._extract_if_wide(cell[:], (max_width - 1) / len(row) - 1)
        elif _is_bracketed(element):
            element[1:-1] = self._extract_if_wide(element[1:-1], max_width - 1)
        elif element.tag == "msqrt":
            element[:] = self._extract_if_wide(element[:], max_width - 1)
        elif element.tag in ("mfrac", "msup"):
            child_width = max_width if element.tag == "mfrac" else max_width / 2
            element[:] = [self._fit_operand(child, child_width) for child in element]
        else:
            element[:] = [self._fit_element(child, max_width / len(element)) for child in element]
        return element

    def _fit_operand(self, operand: Element, max_width: float) -> Element:
        if _is_bracketed(operand):
            return self._fit_element(operand, max_width)
        return self._extract_if_wide([operand], max_width)[0]

    def _extract_if_wide(self, row: list[Element], max_width: float) -> list[Element]:
        if sum(map(_estimate_width, row)) <= max(max_width, MIN_EXTRACTED_WIDTH):
            return row
        if len(row) == 1 and row[0].tag == "mrow" and not _is_bracketed(row[0]):
            row = list(row[0])
        key = b"".join(map(tostring, row))
        if key not in self._numbers:
            self.extracted_rows.append(row)
            self._numbers[key] = len(self.extracted_rows)
        placeholder = Element("mtext", {"class": "placeholder"})
        placeholder.text = f"#{self._numbers[key]}"
        return [placeholder]


def _is_bracketed(element: Element) -> bool:
    return (
        element.tag == "mrow"
        and len(element) > 2
        and (element[0].get("form"), element[-1].get("form")) == ("prefix", "postfix")
    )


def _is_matrix(element: Element) -> bool:
    return _is_bracketed(element) and len(element) == 3 and element[1].tag == "mtable"


def _estimate_width(element: Element) -> float:
    """Overestimate the rendered width from typical glyph widths and padding."""
    widths = list(map(_estimate_width, element))
    match element.tag:
        case "mfrac" | "mtable":
            return 0.4 + max(widths, default=0)
        case "munder" | "mover" | "munderover":
            return max(widths[0], SCRIPT_SCALE * max(widths[1:])) + 0.3
        case "msub" | "msup" | "msubsup":
            return widths[0] + SCRIPT_SCALE * max(widths[1:])
        case "msqrt" | "mroot" | "mtd":
            return 1 + sum(widths)
        case "mo":
            return 0.6 if element.get("stretchy") else max(1.3, 0.6 * len(element.text or ""))
        case "mspace":
            return float(element.get("width", "0").removesuffix("em"))
    return sum(widths) + 0.65 * len(element.text or "")


def _split_clauses(row: list[Element], is_list: bool) -> list[Markup]:
    """Break each clause as a list. If `row` is wider than `PAGE_WIDTH`, each clause starts a line."""
    is_wide = sum(map(_estimate_width, row)) > PAGE_WIDTH
    space_indices = {
        index
        for index, element in enumerate(row)
        if element.tag == "mspace" and _estimate_width(element) >= CLAUSE_SPACE_WIDTH
    }
    relation, *clauses = _split_at(row, space_indices) or [row]
    segments = _split_row(relation, is_list)
    for space, *clause in clauses:
        segments.append(LINE_BREAK if is_wide else serialize_elements([space]))
        segments += _split_row(clause, is_list=True)
    return segments


def _split_row(row: list[Element], is_list: bool) -> list[Markup]:
    """Each item of a list is a nested flex container, so a line breaks at a comma before any other point."""
    if not is_list:
        return _split_expression(row)
    items = _split_at(row, {index + 1 for index, element in enumerate(row) if element.text == ","})
    return [LIST_ITEM.format(Markup().join(_split_expression(item))) for item in items]


def _split_expression(row: list[Element]) -> list[Markup]:
    """Split segments wider than `PHONE_WIDTH` at relations, then between terms, then between factors."""
    segments = [[chunk for element in row for chunk in _split_long_token(element)]]
    for operators in (RELATION_OPERATORS, ADDITIVE_OPERATORS, None):
        segments = [part for segment in segments for part in _split_if_wide(segment, operators)]
    for segment in segments[1:]:
        if segment[0].text in ADDITIVE_OPERATORS:
            segment[0].set("form", "infix")
    return [serialize_elements(segment) for segment in segments]


def _split_long_token(element: Element) -> list[Element]:
    text = element.text or ""
    if element.tag not in ("mn", "mtext") or len(text) <= MAX_TOKEN_LENGTH:
        return [element]
    chunks = []
    for chunk_text in TOKEN_CHUNK.findall(text):
        chunk = Element(element.tag, element.attrib)
        chunk.text = chunk_text
        chunks.append(chunk)
    return chunks


def _split_if_wide(segment: list[Element], operators: frozenset[str] | None) -> list[list[Element]]:
    """Break before each of `operators`, or before any element if it is None, but never after an operator."""
    if sum(map(_estimate_width, segment)) <= PHONE_WIDTH:
        return [segment]
    break_indices = {
        index
        for index, (previous, current) in enumerate(pairwise(segment), 1)
        if not _is_operator(previous)
        and current.text != ","
        and (operators is None or (current.tag == "mo" and current.text in operators))
    }
    return _split_at(segment, break_indices)


def _is_operator(element: Element) -> bool:
    has_limits = element.tag in ("munder", "munderover", "msubsup")
    return element.tag == "mo" or (has_limits and element[0].tag == "mo")


def _split_at(row: list[Element], break_indices: set[int]) -> list[list[Element]]:
    return [row[start:end] for start, end in pairwise(sorted({0, *break_indices, len(row)}))]
