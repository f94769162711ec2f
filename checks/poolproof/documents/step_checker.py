"""The verdict policy for a step: screen each interpretation, then let the engine confirm or refute one.

Only the engine issues `proved` and `tested`. This module can weaken its verdict, but never strengthen it.
"""

from dataclasses import dataclass, replace

import sympy

from poolproof.cache.memoization import run_cached_claim
from poolproof.claims.printing import format_point, format_value
from poolproof.claims.relations import Sign, equal
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.documents import diagnostics, policy
from poolproof.documents.blocking_rules import find_blocking_reason
from poolproof.documents.diagnostics import annotate_result, create_undecided_result
from poolproof.documents.false_positive_filters import FailedStep, find_suppression_reason
from poolproof.documents.screening import Extent, ScreeningResult, get_screening_settings, screen_claim
from poolproof.engine.internal_errors import guard_internal_errors
from poolproof.errors import InvalidInput
from poolproof.ir.traversal import contains_node
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.extraction.cues import Cue
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.translation.domain_inference import StepDomain, infer_domain
from poolproof.latex.translation.interpretations import generate_interpretations, get_default_interpretation
from poolproof.latex.translation.step_translation import Interpretation
from poolproof.settings import Settings

EXPENSIVE_OPERATORS = (sympy.Integral, sympy.Sum, sympy.Product)
MIN_EXAMPLES = 10
"""An inferred equation that exhausts its budget is checked again at this many examples."""
EXHAUSTION_CODES = (ReasonCode.TOO_FEW_EXAMPLES, ReasonCode.BUDGET_EXCEEDED)


@dataclass(frozen=True)
class _ScreenedInterpretation:
    domain: StepDomain
    screening: ScreeningResult
    extent: Extent
    remark: str = ""


class _EngineError(Exception):
    """The engine reported its own failure, which ends the step's check."""

    def __init__(self, result: Result) -> None:
        super().__init__(result.reason)
        self.result = result


def check_step(document: Document, step: Step, settings: Settings) -> Result:
    def compute_result() -> Result:
        try:
            return _StepChecker(document, step, settings).compute_result()
        except _EngineError as error:
            return error.result
        except (InvalidInput, UnsupportedNotationError) as error:
            # A point given with --at is inside the domain of some steps and outside that of others.
            return Result(Verdict.UNDECIDED, str(error), reason_code=ReasonCode.UNSUPPORTED)

    return guard_internal_errors(compute_result)


def _run_engine(domain: StepDomain, settings: Settings) -> Result:
    result = run_cached_claim(domain.build_claim(), settings)
    if result.reason_code.is_error:
        raise _EngineError(result)
    return result


class _StepChecker:
    def __init__(self, document: Document, step: Step, settings: Settings) -> None:
        self.document, self.step, self.settings = document, step, settings
        self.screening_settings = get_screening_settings(settings)

    def compute_result(self) -> Result:
        step = self.step
        if step.first_row and _StepChecker(self.document, step.first_row, self.settings).is_identity():
            return _StepChecker(
                self.document, Step(step.statement, step.relation), self.settings
            ).compute_result()
        failed: list[_ScreenedInterpretation] = []
        for interpretation in generate_interpretations(self.document, step):
            try:
                screened = self._screen_interpretation(interpretation)
            except InvalidInput:
                continue
            if screened.extent is not Extent.EVERYWHERE:
                failed.append(screened)
            elif interpretation.caveat:
                return create_undecided_result(screened.domain, interpretation.caveat)
            else:
                return self._confirm_step(screened)
        return self._classify_failure(failed)

    def is_identity(self) -> bool:
        try:
            interpretation = get_default_interpretation(self.document, self.step)
            return self._screen_interpretation(interpretation).extent is Extent.EVERYWHERE
        except UnsupportedNotationError, InvalidInput:
            return False

    def _screen_domain(self, domain: StepDomain) -> ScreeningResult:
        return screen_claim(domain.build_claim(), self.screening_settings)

    def _screen_interpretation(self, interpretation: Interpretation) -> _ScreenedInterpretation:
        domain = infer_domain(interpretation)
        if remark := find_blocking_reason(self.document, self.step, interpretation):
            return _ScreenedInterpretation(domain, ScreeningResult(), Extent.UNKNOWN, remark)
        screening = self._screen_domain(domain)
        for alternative in domain.get_alternatives():
            if screening.extent is Extent.UNKNOWN and screening.undefined_count > screening.undecided_count:
                domain, screening = alternative, self._screen_domain(alternative)
        if screening.extent is not Extent.EVERYWHERE or not domain.assumed_positive:
            return _ScreenedInterpretation(domain, screening, screening.extent)
        wide_domain = domain.widen()
        wide = self._screen_domain(wide_domain)
        if wide.failures:
            remark = f"it seems to need {diagnostics.describe_required_positivity(domain, wide.failures)}"
            return _ScreenedInterpretation(wide_domain, wide, Extent.PARTIAL, remark)
        can_widen = wide.extent is Extent.EVERYWHERE and not wide.undefined_count and not wide.undecided_count
        return _ScreenedInterpretation(wide_domain if can_widen else domain, screening, Extent.EVERYWHERE)

    def _get_engine_settings(self, domain: StepDomain) -> Settings:
        settings, max_exponent = self.settings, policy.INFERRED_MAX_EXPONENT
        if policy.needs_full_check(self.step, bool(domain.intervals)):
            return settings
        if any(contains_node(side, *EXPENSIVE_OPERATORS) for side in domain.interpretation.sides):
            settings, max_exponent = policy.reduce_work(settings), 1
        return (
            policy.restrict_to_sampling(settings, max_exponent) if _is_inferred_equation(domain) else settings
        )

    def _confirm_step(self, screened: _ScreenedInterpretation) -> Result:
        domain = screened.domain
        settings = policy.apply_undefined_policy(
            self._get_engine_settings(domain), self.step, domain.is_inferred
        )
        if domain.is_inferred and screened.screening.undefined_count:
            settings = policy.restrict_to_sampling(settings)
        result = _run_engine(domain, settings)
        can_retry = _is_inferred_equation(domain) and settings.examples > MIN_EXAMPLES
        if can_retry and result.reason_code in EXHAUSTION_CODES and result.examples >= MIN_EXAMPLES:
            result = _run_engine(domain, replace(settings, examples=MIN_EXAMPLES))
        is_vanishing = screened.screening.vanishing_count == screened.screening.holding_count
        if result.verdict is Verdict.TESTED and is_vanishing and domain.intervals:
            return create_undecided_result(domain, "both sides are zero at every screened point")
        if reason := policy.describe_excused_failure(
            result, domain.is_inferred, lambda: self._find_caveat(screened)
        ):
            return create_undecided_result(domain, reason)
        return annotate_result(result, domain)

    def _classify_failure(self, failed: list[_ScreenedInterpretation]) -> Result:
        refutable = [screened for screened in failed if screened.domain.interpretation.can_refute]
        if not refutable:
            reason = "it cannot be stated as a claim about real numbers"
            return Result(Verdict.UNDECIDED, reason, reason_code=ReasonCode.UNSUPPORTED)
        primary = refutable[-1]  # It expands the most definitions.
        if primary.extent is Extent.UNKNOWN and not primary.remark:
            return self._classify_unevaluated(primary)
        is_stated = not primary.domain.is_inferred and not self.step.statement.has_cue(Cue.JUSTIFICATION)
        considered = failed if self.step.relation.is_equation else [primary]
        for screened in considered:
            if screened.extent is Extent.PARTIAL and not (screened is primary and is_stated):
                return create_undecided_result(
                    screened.domain, screened.remark or self._describe_partial(screened)
                )
        caveat = ""
        for screened in refutable:
            if screened.extent is Extent.UNKNOWN or (
                screened.extent is Extent.PARTIAL and screened is not primary
            ):
                continue
            caveat = self._find_caveat(screened)
            if not caveat:
                return self._refute_step(screened)
        return create_undecided_result(
            primary.domain, primary.remark if primary.extent is Extent.UNKNOWN else caveat
        )

    def _classify_unevaluated(self, screened: _ScreenedInterpretation) -> Result:
        """A side that is undefined everywhere, such as ln ln(1 - x²), cannot equal one that is defined."""
        domain, screening = infer_domain(screened.domain.interpretation), screened.screening
        sides = domain.interpretation.sides
        is_undefined = (
            screening.undefined_count and not screening.decided_count and not screening.undecided_count
        )
        # An integral over ℝ is often written for a density whose support is a half-line.
        has_nominal_limit = sum(map(_has_infinite_lower_limit, sides)) == 1
        if (
            is_undefined
            and not has_nominal_limit
            and any(self._is_mostly_defined(domain, side) for side in sides)
            and not self._find_caveat(replace(screened, domain=domain))
        ):
            result = _run_engine(domain, replace(self.screening_settings, at=self.settings.at))
            if result.verdict.is_failure:
                result = replace(result, verdict=Verdict.SUSPECT if domain.is_inferred else Verdict.REFUTED)
                return annotate_result(result, domain, "no point was found where both sides are defined")
        return create_undecided_result(
            domain, policy.describe_unevaluated(screening), ReasonCode.TOO_FEW_EXAMPLES
        )

    def _is_mostly_defined(self, domain: StepDomain, side: sympy.Expr) -> bool:
        screening = screen_claim(domain.build_claim(equal(side, side)), self.screening_settings)
        return screening.holding_count > screening.undefined_count + screening.undecided_count

    def _find_caveat(self, screened: _ScreenedInterpretation) -> str:
        """The message of the first suppression rule that applies, or ""."""
        failure = FailedStep(
            self.document, self.step, screened.domain, screened.screening, self.screening_settings
        )
        reason = find_suppression_reason(failure)
        return reason.message if reason else ""

    def _describe_partial(self, screened: _ScreenedInterpretation) -> str:
        for alternative in screened.domain.get_alternatives():
            if self._screen_domain(alternative).extent is Extent.EVERYWHERE:
                return (
                    f"it seems to need {diagnostics.describe_changed_intervals(screened.domain, alternative)}"
                )
        point = format_point(screened.screening.failures[0].point)
        return f"it holds on a part of the guessed domain, but fails at {point}"

    def _describe_plausible_alternative(self, domain: StepDomain) -> str | None:
        for alternative in domain.get_alternatives():
            screening = self._screen_domain(alternative)
            intervals = diagnostics.describe_changed_intervals(domain, alternative)
            if screening.extent is Extent.EVERYWHERE and screening.generic_holding_count:
                return f"it seems to need {intervals}"
            if _is_equation(domain):
                holds_on_region = screening.holds_often and alternative == domain.widen()
            else:
                holds_on_region = screening.holding_count > 0
            if holds_on_region:
                return f"it holds at some points with {intervals}"
        return None

    def _refute_step(self, screened: _ScreenedInterpretation) -> Result:
        domain, failures = screened.domain, screened.screening.failures
        if reason := self._describe_plausible_alternative(domain):
            return create_undecided_result(domain, reason)
        settings = replace(self._get_engine_settings(domain), is_thorough=False)
        result = _run_engine(domain, settings)
        if not settings.at and not policy.has_counterexample(result, domain.is_inferred):
            point = tuple((name, format_value(value)) for name, value in failures[0].point.items())
            result = _run_engine(domain, replace(settings, at=point))
        if reason := policy.describe_unconfirmed_failure(result, domain.is_inferred, settings):
            return create_undecided_result(domain, reason)
        result = policy.weaken_refutation(result, domain.is_inferred)
        if result.verdict.holds or not _is_equation(domain):
            return annotate_result(result, domain)
        return annotate_result(
            result, domain, diagnostics.describe_discrepancy(failures, not domain.intervals)
        )


def _has_infinite_lower_limit(side: sympy.Expr) -> bool:
    return any(limit[1] == -sympy.oo for integral in side.atoms(sympy.Integral) for limit in integral.limits)


def _is_equation(domain: StepDomain) -> bool:
    return domain.interpretation.relation.sign == Sign.EQUAL


def _is_inferred_equation(domain: StepDomain) -> bool:
    return domain.is_inferred and _is_equation(domain)
