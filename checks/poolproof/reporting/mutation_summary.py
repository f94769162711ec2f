"""The results of mutation testing, independent of the output format."""

from dataclasses import dataclass

from poolproof.claims.results import Result, Verdict
from poolproof.collection.items import CheckItem
from poolproof.engine.mutation import Mutant, has_identical_sides
from poolproof.reporting.text import format_count


@dataclass(frozen=True)
class MutantResult:
    mutant: Mutant
    verdict: Verdict
    has_error: bool

    @classmethod
    def from_result(cls, mutant: Mutant, result: Result | None) -> MutantResult:
        """A `result` of None means that the worker process crashed."""
        if result is None:
            return cls(mutant, Verdict.UNDECIDED, has_error=True)
        return cls(mutant, result.verdict, result.reason_code.is_error)

    @property
    def is_killed(self) -> bool:
        return self.verdict is Verdict.REFUTED


@dataclass(frozen=True)
class ClaimMutations:
    item: CheckItem
    results: list[MutantResult]

    @property
    def killed_count(self) -> int:
        return sum(result.is_killed for result in self.results)

    @property
    def error(self) -> str | None:
        """Why this claim fails the run, if it does."""
        if any(result.has_error for result in self.results):
            return "has a mutant on which the checker itself failed"
        if self.item.claim is not None and has_identical_sides(self.item.claim):
            return "has two identical sides, so it checks nothing"
        if not any(result.is_killed and result.mutant.is_inside for result in self.results):
            return "kills no mutant of a side"
        return None


@dataclass(frozen=True)
class MutationSummary:
    claims: list[ClaimMutations]
    seconds: float

    @property
    def errors(self) -> list[str]:
        if not self.claims:
            return ["No claim of a theorem module was found."]
        return [
            f"{claim.item.location}: {claim.item.id} {claim.error}." for claim in self.claims if claim.error
        ]

    def format_totals(self) -> str:
        results = [result for claim in self.claims for result in claim.results]
        killable = [result for result in results if result.mutant.is_inside and not result.mutant.may_survive]
        return (
            f"Killed {sum(result.is_killed for result in results)} of {format_count(len(results), 'mutant')} "
            f"in {format_count(len(self.claims), 'claim')}, in {self.seconds:.1f} s. "
            "In equalities between finite values: "
            f"{sum(result.is_killed for result in killable)} of {len(killable)}."
        )
