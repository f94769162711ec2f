"""The verdict policy for the readings of a dialect. Only the engine issues `proved` and `tested`."""

from dataclasses import dataclass, replace
from itertools import islice

from poolproof.cache.memoization import run_cached_claim
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.documents import policy
from poolproof.documents.diagnostics import attach_interpretation
from poolproof.documents.screening import Extent, ScreeningResult, get_screening_settings, screen_claim
from poolproof.errors import InvalidInput
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.matrices.dialect import read_matrix_step
from poolproof.latex.models.dialect import generate_model_readings
from poolproof.latex.probability_rules.dialect import generate_rule_readings
from poolproof.latex.readings import Dialect, Reading
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.translation.scalar_proportionality import read_proportionality
from poolproof.settings import Settings

DIALECTS: tuple[Dialect, ...] = (
    generate_model_readings,
    read_matrix_step,
    generate_rule_readings,
    read_proportionality,
)
MAX_READINGS = 8


@dataclass(frozen=True)
class DialectResult:
    result: Result
    holds_if_assumed: bool = False

    @property
    def is_final(self) -> bool:
        return self.result.verdict.holds or self.result.verdict.is_failure or self.result.reason_code.is_error


def check_dialects(document: Document, step: Step, settings: Settings) -> DialectResult | None:
    """The first pass or alarm, or else the most informative result. None if no dialect applies."""
    results = []
    for dialect in DIALECTS:
        if outcome := _check_dialect(dialect, document, step, settings):
            if outcome.is_final or outcome.holds_if_assumed:
                return outcome
            results.append(outcome)
    return min(results, key=lambda outcome: outcome.result.verdict is Verdict.UNREAD, default=None)


def _check_dialect(
    dialect: Dialect, document: Document, step: Step, settings: Settings
) -> DialectResult | None:
    failed: list[tuple[Reading, ScreeningResult]] = []
    try:
        for reading in islice(dialect(document, step), MAX_READINGS):
            screening = screen_claim(reading.claim, get_screening_settings(settings))
            if screening.extent is not Extent.EVERYWHERE:
                failed.append((reading, screening))
            elif reading.assumption:
                result = _create_undecided_result(reading, f"it holds if {reading.assumption}")
                return DialectResult(result, holds_if_assumed=True)
            else:
                return DialectResult(_confirm_reading(reading, step, settings))
    except (UnsupportedNotationError, InvalidInput) as error:
        if not failed:
            return DialectResult(Result(Verdict.UNREAD, str(error), reason_code=ReasonCode.UNSUPPORTED))
        return DialectResult(
            _create_undecided_result(failed[0][0], f"another reading is not supported: {error}")
        )
    return DialectResult(_classify_failure(failed, step, settings)) if failed else None


def _run_engine(reading: Reading, step: Step, settings: Settings) -> Result:
    """A reading has a model, matrices or a joint distribution, so it counts as expensive."""
    if not policy.needs_full_check(step, bool(reading.claim.over)):
        settings = policy.restrict_to_sampling(policy.reduce_work(settings))
    return run_cached_claim(reading.claim, policy.apply_undefined_policy(settings, step, reading.is_inferred))


def _confirm_reading(reading: Reading, step: Step, settings: Settings) -> Result:
    result = _run_engine(reading, step, settings)
    if reason := policy.describe_excused_failure(
        result, reading.is_inferred, lambda: _find_caveat(reading, step)
    ):
        return _create_undecided_result(reading, reason)
    return _annotate_result(result, reading)


def _classify_failure(
    failed: list[tuple[Reading, ScreeningResult]], step: Step, settings: Settings
) -> Result:
    reading = failed[0][0]
    for other, screening in failed:
        if screening.extent is Extent.UNKNOWN:
            return _create_undecided_result(
                other, policy.describe_unevaluated(screening), ReasonCode.TOO_FEW_EXAMPLES
            )
        if screening.extent is Extent.PARTIAL and other.is_inferred:
            return _create_undecided_result(other, "it holds on a part of the guessed domain only")
    if caveat := _find_caveat(reading, step):
        return _create_undecided_result(reading, caveat)
    result = _run_engine(reading, step, settings)
    if reason := policy.describe_unconfirmed_failure(result, reading.is_inferred, settings):
        return _create_undecided_result(reading, reason)
    return _annotate_result(policy.weaken_refutation(result, reading.is_inferred), reading)


def _find_caveat(reading: Reading, step: Step) -> str:
    return reading.caveat or (step.suppression.message if step.suppression else "")


def _create_undecided_result(
    reading: Reading, reason: str, code: ReasonCode = ReasonCode.AMBIGUOUS_STEP
) -> Result:
    return _annotate_result(Result(Verdict.UNDECIDED, reason, reason_code=code), reading)


def _annotate_result(result: Result, reading: Reading) -> Result:
    # A worker process returns the claim, and cannot pickle the closure that generates its mutants.
    claim = replace(reading.claim, generate_variants=tuple)
    if not reading.general_statement:
        return attach_interpretation(result, claim, reading.notes)
    if result.verdict is Verdict.PROVED:
        result = replace(result, verdict=Verdict.TESTED, reason="It holds at one size, which is not a proof")
    return replace(
        attach_interpretation(result, claim, reading.notes),
        statement=reading.general_statement,
        has_general_statement=True,
        proof_steps=(),
    )
