"""A step of a document as a check item."""

from dataclasses import dataclass, replace
from functools import partial
from time import perf_counter
from typing import ClassVar, override

from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.collection.items import CheckItem
from poolproof.documents.dialects import check_dialects
from poolproof.documents.step_checker import check_step
from poolproof.engine.internal_errors import guard_internal_errors
from poolproof.errors import InvalidInput
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.translation.domain_inference import infer_domain
from poolproof.latex.translation.interpretations import get_default_interpretation
from poolproof.settings import Settings


@dataclass(frozen=True, kw_only=True, eq=False)
class StepItem(CheckItem):
    is_step: ClassVar[bool] = True
    document: Document
    step: Step
    static_result: Result | None
    """The result of a step that has no scalar claim to check."""

    @override
    def run(self, settings: Settings) -> Result:
        start = perf_counter()
        result = guard_internal_errors(partial(self._compute_result, settings))
        return replace(result, seconds=perf_counter() - start)

    def _compute_result(self, settings: Settings) -> Result:
        dialect = check_dialects(self.document, self.step, settings)
        if dialect and dialect.is_final:
            return dialect.result
        result = self.static_result
        if result is None:
            result = check_step(self.document, self.step, settings)
            result = replace(result, statement=result.statement or repr(self.claim))
        if dialect is None or result.verdict.holds or result.reason_code.is_error:
            return result
        if result.verdict.is_failure:
            return dialect.result if dialect.holds_if_assumed else result
        is_scalar_better = dialect.result.verdict is Verdict.UNREAD and result.verdict is not Verdict.UNREAD
        return result if is_scalar_better else dialect.result


def create_step_item(document: Document, step: Step, item_id: str) -> StepItem:
    claim = static_result = None
    if step.unchecked_reason:
        static_result = Result(
            Verdict.UNDECIDED, step.unchecked_reason, reason_code=ReasonCode.AMBIGUOUS_STEP
        )
    else:
        try:
            claim = infer_domain(get_default_interpretation(document, step)).build_claim()
        except (UnsupportedNotationError, InvalidInput) as error:
            static_result = Result(Verdict.UNREAD, str(error), reason_code=ReasonCode.UNSUPPORTED)
    file = step.statement.context.file
    return StepItem(
        id=item_id,
        file=file,
        line=int(step.relation.line),
        included_from="" if file == document.file else document.file,
        claim=claim,
        source=step.relation.source,
        declared=step.statement.kind is SpanKind.CHECK,
        document=document,
        step=step,
        static_result=static_result,
    )
