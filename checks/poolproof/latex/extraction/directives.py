"""Resolve `skip` directives to the formulas that they exclude."""

from bisect import bisect
from collections.abc import Sequence

from poolproof.errors import InvalidInput
from poolproof.latex.extraction.spans import MathSpan, SpanKind
from poolproof.latex.extraction.text_context import TextContext


def find_skipped_spans(spans: Sequence[MathSpan], contexts: Sequence[TextContext]) -> set[int]:
    """The indices of the `skip` directives and of their targets."""
    formula_indices = [index for index, span in enumerate(spans) if not span.kind.is_directive]
    skipped = set()
    for index, span in enumerate(spans):
        if span.kind is SpanKind.SKIP:
            target = _find_target(spans, contexts, formula_indices, index)
            if target is None:
                raise InvalidInput(f"{span.location}: `poolproof skip` has no formula after it.")
            skipped |= {index, target}
    return skipped


def _find_target(
    spans: Sequence[MathSpan], contexts: Sequence[TextContext], formula_indices: list[int], index: int
) -> int | None:
    """The next formula or, for a directive at the end of its line or paragraph, the previous one."""
    split = bisect(formula_indices, index)
    previous = formula_indices[split - 1] if split else None
    following = formula_indices[split] if split < len(formula_indices) else None
    line, paragraph = spans[index].line_numbers[0], contexts[index].paragraph
    if previous is None or contexts[previous].paragraph != paragraph:
        return following
    follows_prose = bool(spans[index].preceding_text.strip(" .,;"))
    if following is not None and spans[following].line_numbers[0] <= line and follows_prose:
        return following
    ends_paragraph = following is None or contexts[following].paragraph != paragraph
    return previous if ends_paragraph or spans[previous].line_numbers[-1] == line else following
