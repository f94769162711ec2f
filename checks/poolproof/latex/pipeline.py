"""The driver of the front end: extraction, macro expansion, parsing and semantic analysis of one document."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from poolproof.errors import InvalidInput
from poolproof.latex.extraction.cues import has_matrix_cue
from poolproof.latex.extraction.directives import find_skipped_spans
from poolproof.latex.extraction.preprocessor import preprocess_document
from poolproof.latex.extraction.scanner import scan_segments
from poolproof.latex.extraction.spans import MathSpan, QualifiedLine
from poolproof.latex.extraction.text_context import compute_contexts
from poolproof.latex.semantics.classification import classify_statements
from poolproof.latex.semantics.descriptions import find_descriptions
from poolproof.latex.semantics.document import Document
from poolproof.latex.semantics.statements import Statement, parse_statements
from poolproof.latex.semantics.symbol_table import build_symbol_table
from poolproof.latex.semantics.type_inference import infer_symbol_types


def read_document(path: Path) -> Document:
    file, segments = str(path), preprocess_document(path).segments
    statements = list(_parse_spans(_qualify_lines(list(scan_segments(segments)))))
    mentions_matrices = any(has_matrix_cue(segment.source.content) for segment in segments)
    descriptions = find_descriptions(statements)
    symbol_types = infer_symbol_types(statements, descriptions, mentions_matrices)
    return classify_statements(file, statements, build_symbol_table(statements, symbol_types, descriptions))


def _qualify_lines(spans: list[MathSpan]) -> list[MathSpan]:
    """If the formulas come from several files, a message that cites a line names its file."""
    if len({span.file for span in spans}) < 2:
        return spans
    return [
        replace(span, line_numbers=tuple(QualifiedLine(line, span.file) for line in span.line_numbers))
        for span in spans
    ]


def _parse_spans(spans: list[MathSpan]) -> Iterator[Statement]:
    contexts = list(compute_contexts(spans))
    skipped_indices = find_skipped_spans(spans, contexts)
    for span, context in zip(spans, contexts, strict=True):
        if context.span_index in skipped_indices:
            continue
        statements = parse_statements(span.file, span, context, span.macros)
        if span.kind.is_directive and not any(statement.relations for statement in statements):
            raise InvalidInput(f"{span.location}: `poolproof {span.kind}` needs a relation.")
        yield from statements
