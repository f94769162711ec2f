"""Counts and ranges over the examples of one claim."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from flint import arb, fmpq

from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.engine.example_result import ExampleResult, Obstacle, Status
from poolproof.engine.formatting import format_ball
from poolproof.engine.reference_check import Coverage
from poolproof.generation.points import Point, iterate_entries

NARROWING_FACTOR = 10
"""A range counts as narrowed if examples this much further out were tried, and none was decided."""


@dataclass
class RunStatistics:
    caps: dict[str, int]
    decided_count: int = 0
    perturbed_count: int | None = None
    """None unless the relation is `computes`."""
    incomplete_stage: str | None = None
    """The stage of the search, if any, that exceeded its budget."""
    has_reduced_exponent: bool = False
    """Whether extreme values were too costly, so that the later examples are moderate."""
    has_solver_timeout: bool = False
    coverage_counts: Counter[Coverage] = field(default_factory=Counter)
    min_digits: float | None = None
    undecided_reasons: Counter[tuple[Obstacle, str]] = field(default_factory=Counter)
    skipped_reasons: Counter[str] = field(default_factory=Counter)
    ranges: dict[str, tuple[fmpq, fmpq]] = field(default_factory=dict)

    undecided_magnitudes: dict[str, tuple[fmpq, fmpq]] = field(default_factory=dict)
    decided_magnitudes: dict[str, tuple[fmpq, fmpq]] = field(default_factory=dict)

    def record_result(self, result: ExampleResult) -> None:
        if result.status is Status.UNDECIDED:
            self.undecided_reasons[result.obstacle, result.reason] += 1
            _extend_ranges(self.undecided_magnitudes, result.point, _get_magnitude)
            return
        if result.status is Status.SKIPPED:
            self.skipped_reasons[result.reason] += 1
            return
        self.decided_count += 1
        if self.perturbed_count is not None:
            self.perturbed_count += result.needs_perturbation
        if result.digits is not None:
            self.min_digits = min(result.digits, self.min_digits or result.digits)
        _extend_ranges(self.ranges, result.point, lambda entry: entry)
        _extend_ranges(self.decided_magnitudes, result.point, _get_magnitude)

    def describe_gaps(self) -> str:
        """Sentences on what the decided examples did not cover."""
        sentences = []
        if count := self.undecided_reasons.total():
            cause = self.undecided_reasons.most_common(1)[0][0][1]
            sentences.append(f"{count} more {'was' if count == 1 else 'were'} undecided: {cause}.")
        sentences += [f"No example with {region} was decided." for region in self._find_undecided_regions()]
        if count := self.coverage_counts[Coverage.NONE]:
            sentences.append(f"The mpmath reference abstained at {count} of the examples.")
        elif self.coverage_counts and not self.coverage_counts[Coverage.FULL]:
            sentences.append("The mpmath reference abstained on the integrals, series and limits themselves.")
        return " ".join(sentences)

    def _find_undecided_regions(self) -> Iterator[str]:
        for name, (least, greatest) in self.decided_magnitudes.items():
            undecided_least, undecided_greatest = self.undecided_magnitudes.get(name, (least, greatest))
            if undecided_greatest > NARROWING_FACTOR * greatest:
                yield f"|{name}| above {format_ball(arb(greatest), 3)}"
            if undecided_least * NARROWING_FACTOR < least:
                yield f"0 < |{name}| < {format_ball(arb(least), 3)}"

    def build_result(self, verdict: Verdict, reason_code: ReasonCode, reason: str) -> Result:
        if self.perturbed_count is not None:
            fraction = f"{self.perturbed_count} of {self.decided_count}"
            reason += f" {fraction} examples passed only by perturbing the input."
        narrowed = [f"none decided with {region}" for region in self._find_undecided_regions()]
        if self.has_reduced_exponent:
            narrowed.append("later examples moderate")
        return Result(
            verdict,
            reason,
            self.decided_count,
            undecided=self.undecided_reasons.total(),
            skipped=self.skipped_reasons.total(),
            by_mpmath=self.coverage_counts[Coverage.FULL],
            digits=None if self.min_digits is None else int(self.min_digits),
            explored=", ".join(map(self._format_range, self.ranges)),
            narrowed=tuple(narrowed),
            perturbed=self.perturbed_count,
            has_solver_timeout=self.has_solver_timeout,
            reason_code=reason_code,
        )

    def _format_range(self, name: str) -> str:
        low, high = self.ranges[name]
        text = f"{name} from {format_ball(arb(low))} to {format_ball(arb(high))}"
        if name in self.caps and high - low == self.caps[name]:
            text += f" (capped at {self.caps[name]} from its least value)"
        return text


def _get_magnitude(entry: fmpq) -> fmpq:
    """Zero has no scale, so it counts as 1."""
    return abs(entry) or fmpq(1)


def _extend_ranges(
    ranges: dict[str, tuple[fmpq, fmpq]], point: Point, measure: Callable[[fmpq], fmpq]
) -> None:
    for name, value in point.items():
        for entry in iterate_entries(value):
            if isinstance(entry, fmpq):
                measured = measure(entry)
                low, high = ranges.setdefault(name, (measured, measured))
                if measured < low:
                    ranges[name] = (measured, high)
                elif measured > high:
                    ranges[name] = (low, measured)
