"""The verdict policy that scalar steps and dialects share: the engine's settings, and which failure alarms.

Throughout, `is_inferred` says that a part of the claim's domain is guessed.
"""

from collections.abc import Callable
from dataclasses import replace

from poolproof.claims.printing import format_point
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.documents.screening import ScreeningResult
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.semantics.document import Step
from poolproof.settings import Settings, UndefinedPolicy

EXPENSIVE_STEP_DIVISOR = 4
"""Divides the examples and the work budget of an expensive step: a page has many steps."""
MIN_REDUCED_EXAMPLES = 25
"""The first examples are boundary points, at which a false identity often holds."""
INFERRED_MAX_EXPONENT = 2
"""An inferred domain says nothing about extreme magnitudes."""


def needs_full_check(step: Step, has_variables: bool) -> bool:
    """Any other step may be checked with reduced settings."""
    return step.statement.kind is SpanKind.CHECK or not has_variables


def reduce_work(settings: Settings) -> Settings:
    examples = min(settings.examples, max(settings.examples // EXPENSIVE_STEP_DIVISOR, MIN_REDUCED_EXAMPLES))
    return replace(settings, examples=examples, budget_scale=settings.budget_scale / EXPENSIVE_STEP_DIVISOR)


def restrict_to_sampling(settings: Settings, max_exponent: int = INFERRED_MAX_EXPONENT) -> Settings:
    return replace(settings, max_exponent=min(settings.max_exponent, max_exponent), is_thorough=False)


def apply_undefined_policy(settings: Settings, step: Step, is_inferred: bool) -> Settings:
    if is_inferred:
        return replace(settings, undefined_policy=UndefinedPolicy.SKIP_WITH_DIVERGENT)
    is_directive = step.statement.kind is SpanKind.CHECK
    return replace(
        settings, undefined_policy=UndefinedPolicy.REFUTE if is_directive else UndefinedPolicy.SKIP
    )


def describe_unevaluated(screening: ScreeningResult) -> str:
    return f"it could not be evaluated: {screening.first_reason or 'its domain may be empty'}"


def describe_excused_failure(result: Result, is_inferred: bool, find_caveat: Callable[[], str]) -> str:
    """For a claim that passed screening, why the engine's failure is no alarm. Otherwise ""."""
    if not result.verdict.is_failure:
        return ""
    caveat = "that may be outside the intended domain" if is_inferred else find_caveat()
    return caveat and f"it mostly holds but fails at {format_point(result.witness or {})}; {caveat}"


def describe_unconfirmed_failure(result: Result, is_inferred: bool, settings: Settings) -> str:
    """For a claim that failed screening, why the engine's result is not the step's. Otherwise ""."""
    holds_at_fixed_point = result.verdict.holds and settings.at
    if result.reason_code.is_error or holds_at_fixed_point or has_counterexample(result, is_inferred):
        return ""
    return f"it seems to fail, but that could not be confirmed: {result.reason}"


def has_counterexample(result: Result, is_inferred: bool) -> bool:
    """Whether the relation fails at a point where both sides are defined and, if inferred, finite."""
    is_divergent = result.reason_code is ReasonCode.DIVERGENT and is_inferred
    return result.verdict.is_failure and result.reason_code is not ReasonCode.UNDEFINED and not is_divergent


def weaken_refutation(result: Result, is_inferred: bool) -> Result:
    """A counterexample in a guessed domain makes a step suspect, and does not refute it."""
    if result.verdict.is_failure and is_inferred:
        return replace(result, verdict=Verdict.SUSPECT, reason="it fails almost everywhere")
    return result
