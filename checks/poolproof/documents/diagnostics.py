"""Explain a step's result: its interpretation, its inferred domain, and how its sides differ."""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from flint import arb

from poolproof.claims.claim import Claim
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.documents.screening import MIN_SAMPLE_SIZE
from poolproof.engine.example_result import ExampleResult
from poolproof.latex.translation.domain_inference import StepDomain

MAX_CONSTANT_MAGNITUDE = 1e9
CONSTANT_TOLERANCE = 1e-10
MAX_SIMPLE_DENOMINATOR = 100
MIN_DISTANCE_FROM_ONE = 1e-5
"""A constant nearer to 1 would be printed as 1."""


def annotate_result(result: Result, domain: StepDomain, *remarks: str) -> Result:
    """Add `remarks`, the interpretation's notes and the inferred intervals to the reason."""
    notes = [*remarks, *domain.interpretation.notes]
    if domain.is_inferred:
        notes.append(f"guessed {domain.format_intervals(domain.inferred_variables)}")
    return attach_interpretation(result, domain.build_claim(), notes)


def attach_interpretation(result: Result, claim: Claim, notes: Iterable[str]) -> Result:
    reason = "; ".join(dict.fromkeys(part.rstrip(".") for part in (result.reason, *notes) if part))
    return replace(result, reason=reason, statement=repr(claim), latex=claim.latex, interpretation=claim)


def create_undecided_result(
    domain: StepDomain, reason: str, reason_code: ReasonCode = ReasonCode.AMBIGUOUS_STEP
) -> Result:
    result = Result(Verdict.UNDECIDED, reason, reason_code=reason_code)
    return annotate_result(result, replace(domain, inferred_variables=()))


def describe_undefined_names(names: Iterable[str]) -> str:
    return f"it depends on {', '.join(names)}, for which no usable definition was found"


def describe_required_positivity(domain: StepDomain, failures: list[ExampleResult]) -> str:
    """The intervals of the variables that are nonpositive in every failure on the widened domain."""
    variables = [
        variable
        for variable in domain.assumed_positive
        if all(_has_nonpositive_entry(failure.point[str(variable)]) for failure in failures)
    ]
    return domain.format_intervals(variables or domain.assumed_positive)


def _has_nonpositive_entry(value: Any) -> bool:
    return any(entry <= 0 for entry in value) if isinstance(value, tuple) else bool(value <= 0)


def describe_changed_intervals(domain: StepDomain, alternative: StepDomain) -> str:
    return alternative.format_intervals(
        variable
        for variable in alternative.inferred_variables
        if alternative.intervals[variable] != domain.intervals[variable]
    )


def describe_discrepancy(failures: list[ExampleResult], is_constant: bool) -> str:
    """The constant factor, sign or term by which the sides differ, or "" if there is none."""
    pairs = [
        failure.values
        for failure in failures
        if len(failure.values) == 2 and all(value.is_finite() for value in failure.values)
    ]
    if len(pairs) < (1 if is_constant else MIN_SAMPLE_SIZE):
        return ""
    if all(left != 0 and right != 0 for left, right in pairs):
        factor = _find_common_value([right / left for left, right in pairs])
        if factor == -1:
            return "the sides differ in sign"
        # Any two constants have a ratio, so only a simple one is informative.
        if isinstance(factor, Fraction) or (factor and not is_constant):
            return f"the right side is {_format_constant(factor)} times the left"
    term = _find_common_value([right - left for left, right in pairs])
    return (
        f"the right side minus the left is always {_format_constant(term)}"
        if term and not is_constant
        else ""
    )


def _find_common_value(values: list[arb]) -> Fraction | float | None:
    first = float(values[0])
    if not 1 / MAX_CONSTANT_MAGNITUDE < abs(first) < MAX_CONSTANT_MAGNITUDE:
        return None
    if any(abs(float(value) / first - 1) > CONSTANT_TOLERANCE for value in values):
        return None
    fraction = Fraction(first).limit_denominator(MAX_SIMPLE_DENOMINATOR)
    if abs(fraction / first - 1) < CONSTANT_TOLERANCE:
        return fraction
    return None if abs(first - 1) < MIN_DISTANCE_FROM_ONE else first


def _format_constant(value: Fraction | float) -> str:
    return str(value) if isinstance(value, Fraction) else f"{value:.6g}"
