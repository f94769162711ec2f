"""Screen a claim at low precision on a few examples, to estimate on how much of its domain it holds."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from sympy import oo

from poolproof.cache.memoization import memoize_calls
from poolproof.claims.claim import Claim
from poolproof.claims.matrix_domains import get_matrix_shape
from poolproof.claims.relations import Chain, Sign
from poolproof.engine.example_result import Evidence, ExampleResult, Obstacle, Status
from poolproof.engine.verdict import sample_results
from poolproof.generation.points import Value, iterate_entries
from poolproof.settings import Settings

SCREENING_EXAMPLES = 100
SCREENING_DIGITS = 20
SCREENING_BUDGET_SCALE = 0.05
EQUATION_SAMPLE_SIZE = 10
"""A false equation fails at almost every generic point, so few are needed."""
INEQUALITY_SAMPLE_SIZE = 40
"""A false inequality may fail on a small part of its domain only."""
MIN_SAMPLE_SIZE = 3
"""The fewest points from which any conclusion is drawn."""
MAX_EXCESS_UNDECIDED = 20
MAX_COINCIDENCE_RATIO = 0.15
"""Holding points per failing point of a false step. Small integers cause such coincidences."""
MIN_FREQUENT_RATIO = 1 / 3
"""Holding points per failing point above which a step is taken to hold on a region."""


class Extent(Enum):
    """Where a claim holds."""

    EVERYWHERE = auto()
    PARTIAL = auto()
    NOWHERE = auto()
    """Except at special points."""
    UNKNOWN = auto()


@dataclass
class ScreeningResult:
    has_variables: bool = True
    holding_count: int = 0
    vanishing_count: int = 0
    """The holding points at which both sides are zero, although neither is written as 0."""
    generic_holding_count: int = 0
    generic_failing_count: int = 0
    failures: list[ExampleResult] = field(default_factory=list)
    undefined_count: int = 0
    undecided_count: int = 0
    first_reason: str = ""
    """The reason of the first undefined or undecided example."""

    @property
    def decided_count(self) -> int:
        return self.holding_count + len(self.failures)

    @property
    def extent(self) -> Extent:
        if self.decided_count < (MIN_SAMPLE_SIZE if self.has_variables else 1):
            return Extent.UNKNOWN
        if not self.failures:
            return Extent.EVERYWHERE
        holding, failing = self.generic_holding_count, self.generic_failing_count
        holds_rarely = failing >= MIN_SAMPLE_SIZE and holding <= MAX_COINCIDENCE_RATIO * failing
        holds_at_special_points = (
            not holding and len(self.failures) > self.holding_count - self.vanishing_count
        )
        return Extent.NOWHERE if holds_rarely or holds_at_special_points else Extent.PARTIAL

    @property
    def holds_often(self) -> bool:
        holding, failing = self.generic_holding_count, self.generic_failing_count
        return holding >= MIN_SAMPLE_SIZE and holding > MIN_FREQUENT_RATIO * failing


def get_screening_settings(settings: Settings) -> Settings:
    return replace(
        settings,
        examples=SCREENING_EXAMPLES,
        digits=min(settings.digits, SCREENING_DIGITS),
        max_exponent=1,
        is_thorough=False,
        budget_scale=SCREENING_BUDGET_SCALE,
        at=(),
    )


@memoize_calls(ScreeningResult, ExampleResult, Status, Obstacle, Evidence)
def screen_claim(claim: Claim, settings: Settings) -> ScreeningResult:
    assert isinstance(claim.relation, Chain)
    screening = ScreeningResult(has_variables=bool(claim.over))
    is_equation = claim.relation.sign == Sign.EQUAL
    sample_size = EQUATION_SAMPLE_SIZE if is_equation else INEQUALITY_SAMPLE_SIZE
    allows_infinity = not claim.over or bool({oo, -oo} & set(claim.relation.sides))
    has_zero_side = 0 in claim.relation.sides
    for example in sample_results(claim, settings):
        # An integral that diverges for some parameters shows only that the inferred domain is too wide.
        is_divergent = not allows_infinity and not all(value.is_finite() for value in example.values)
        is_generic = not is_equation or _is_generic_point(example)
        if example.status is Status.UNDECIDED:
            screening.undecided_count += 1
            screening.first_reason = screening.first_reason or example.reason
        elif example.status is Status.UNDEFINED or is_divergent:
            screening.undefined_count += 1
            reason = "a side is infinite" if is_divergent else example.reason
            screening.first_reason = screening.first_reason or reason
        elif example.status is Status.HOLDS:
            is_vanishing = is_equation and not has_zero_side and _has_only_zeros(example)
            screening.holding_count += 1
            screening.vanishing_count += is_vanishing
            screening.generic_holding_count += is_generic and not is_vanishing
        else:
            screening.failures.append(example)
            screening.generic_failing_count += is_generic
        is_complete = screening.generic_holding_count + screening.generic_failing_count >= sample_size
        if is_complete or screening.undecided_count > MAX_EXCESS_UNDECIDED + screening.decided_count:
            break
    return screening


def _has_only_zeros(example: ExampleResult) -> bool:
    return bool(example.values) and all(value == 0 for value in example.values)


def _is_sparse_matrix(array: tuple[Value, ...]) -> bool:
    """At least half of its entries are zero, as in an identity matrix."""
    entries = list(iterate_entries(array))
    return get_matrix_shape(array) is not None and 2 * entries.count(0) >= len(entries)


def _is_generic_point(example: ExampleResult) -> bool:
    """False equations often hold at 0 and ±1, at equal values, at constant vectors and at sparse matrices."""
    vectors = [value for value in example.point.values() if isinstance(value, tuple)]
    scalars = [value for value in example.point.values() if not isinstance(value, tuple)]
    if any(len(set(entries)) < 2 or _is_sparse_matrix(entries) for entries in vectors):
        return False
    return len(set(scalars)) == len(scalars) and not any(abs(value) in (0, 1) for value in scalars)
