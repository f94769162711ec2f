"""The results of an audit, independent of the output format."""

import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path

from poolproof.claims.printing import format_point_lines
from poolproof.claims.results import COUNTEREXAMPLE_LABEL, Result, Verdict
from poolproof.collection.items import CheckItem, DeclarationRecord
from poolproof.config import SETTINGS_KEYS
from poolproof.reporting.next_steps import get_next_step
from poolproof.reporting.text import format_count, format_line, sanitize_text
from poolproof.settings import Settings

FIELD_INDENT = 12
"""The column at which the text of a labelled line starts."""
LINE_CONTINUATION = "\n" + " " * FIELD_INDENT


class ItemKind(StrEnum):
    CLAIM = auto()
    COUNTEREXAMPLE = auto()
    STEP = auto()


@dataclass(frozen=True)
class ItemResult:
    item: CheckItem
    result: Result
    settings: Settings

    @property
    def kind(self) -> ItemKind:
        if self.item.is_step:
            return ItemKind.STEP
        is_counterexample = self.item.claim is not None and self.item.claim.is_counterexample
        return ItemKind.COUNTEREXAMPLE if is_counterexample else ItemKind.CLAIM

    @property
    def says(self) -> str:
        return "" if self.item.claim is None else self.item.claim.says

    @property
    def citation(self) -> str:
        return "" if self.item.claim is None else self.item.claim.citation

    @property
    def label(self) -> str:
        """The verdict, or "counterexample" for a confirmed one. `Result.format_verdict` gives both."""
        return self.result.label

    @property
    def next_step(self) -> str:
        """The suggested action for an `undecided` verdict, or an empty string for any other."""
        if self.result.verdict is not Verdict.UNDECIDED:
            return ""
        return get_next_step(self.result.reason_code, is_step=self.item.is_step)

    @property
    def xfail(self) -> str:
        """Why the claim is expected to be refuted, or an empty string if it is not."""
        return "" if self.item.claim is None else self.item.claim.xfail

    @property
    def is_expected_failure(self) -> bool:
        return bool(self.xfail) and self.result.verdict is Verdict.REFUTED

    @property
    def is_failure(self) -> bool:
        """Whether the item fails the run. `xfail` is strict: it accepts no verdict but `refuted`."""
        return not self.is_expected_failure if self.xfail else self.item.fails(self.result)

    @property
    def xfail_message(self) -> str:
        if self.xfail and self.is_failure:
            return f"The verdict is {self.result.verdict}, but xfail requires refuted: {self.xfail}"
        return self.xfail

    @property
    def replay_command(self) -> str:
        """The shell command that checks this item again, at its witness if it has one."""
        arguments = ["poolproof", "audit", f"{self.item.entry_file}::{self.item.name}"]
        for name, value in (self.result.witness_text or {}).items():
            arguments += ["--at", f"{name}={value}"]
        relevant_options = ("digits",) if self.result.witness else SETTINGS_KEYS
        for option in sorted(relevant_options):
            if (value := getattr(self.settings, option)) != getattr(Settings(), option):
                arguments += [f"--{option}", str(value)]
        return shlex.join(arguments)

    def format_heading(self) -> str:
        heading = f"{self.item.location}: {self.result.format_verdict()}"
        return format_line(heading if self.item.is_step else f"{heading}: {self.item.id}")

    def format_expected_failure(self) -> str:
        return f"{self.format_heading()} (xfail: {format_line(self.xfail)})"

    def format_fields(self) -> str:
        """Format the labelled lines that explain the verdict."""
        item, result = self.item, self.result
        fields = {
            "step": item.source,
            "kind": COUNTEREXAMPLE_LABEL if self.kind is ItemKind.COUNTEREXAMPLE else "",
            "says": self.says,
            "cites": self.citation,
            "read as" if item.is_step else "claim": result.statement,
            # The whitespace of a witness aligns the rows of its matrices.
            "at": format_point_lines(result.printed_witness),
            **result.values_by_side,
            "why": result.reason,
            "xfail": self.xfail_message,
            "explored": "" if result.verdict.is_failure else result.explored,
            "next": self.next_step,
            # Whitespace inside a quoted argument is significant.
            "replay": [self.replay_command] if self.is_failure else [],
        }
        return format_labelled_lines(fields)

    def format_caveats(self) -> str:
        """Format the labelled lines on what was left unchecked, if anything was."""
        result = self.result
        if result.verdict in (Verdict.UNDECIDED, Verdict.UNREAD):
            return format_labelled_lines({"why": result.reason, "next": self.next_step})
        if result.verdict is not Verdict.TESTED:
            return ""
        examples = self._format_example_counts() if result.undecided else ""
        return format_labelled_lines({"examples": examples, "narrowed": "; ".join(result.narrowed)})

    def format_evidence(self) -> str:
        """Format the labelled lines with the formula, the evidence and the proof steps."""
        result = self.result
        fields = {
            "read as" if self.item.is_step else "claim": result.statement,
            **result.values_by_side,
            "why": result.reason,
            "examples": self._format_example_counts() if result.examples or result.undecided else "",
            "digits": "" if result.digits is None else str(result.digits),
            "explored": result.explored,
            "narrowed": "; ".join(result.narrowed),
            "proof": [
                format_line(f"{number}. {step.title}: {step.text}")
                for number, step in enumerate(result.proof_steps, start=1)
            ],
            "next": self.next_step,
        }
        return format_labelled_lines(fields)

    def _format_example_counts(self) -> str:
        decided = f"{self.result.examples} decided"
        return f"{decided}, {self.result.undecided} undecided" if self.result.undecided else decided

    def format_details(self) -> str:
        return f"{self.format_heading()}\n{self.format_fields()}"


@dataclass(frozen=True)
class AuditSummary:
    item_results: list[ItemResult]
    settings: Settings
    files: list[Path]
    skipped_file_count: int
    min_checked: int
    seconds: float
    declarations: Sequence[DeclarationRecord] = ()

    @property
    def verdict_counts(self) -> dict[Verdict, int]:
        counts = Counter(item_result.result.verdict for item_result in self.item_results)
        return {verdict: counts[verdict] for verdict in Verdict if counts[verdict]}

    @property
    def checked_count(self) -> int:
        counts = self.verdict_counts
        return sum(counts[verdict] for verdict in counts if verdict.holds or verdict.is_failure)

    @property
    def cached_count(self) -> int:
        return sum(item_result.result.is_cached for item_result in self.item_results)

    @property
    def minimum_count_error(self) -> str | None:
        """The error message if fewer than `min_checked` items were checked."""
        if self.checked_count >= self.min_checked:
            return None
        if self.checked_count:
            return f"Only {self.checked_count} checked, and at least {self.min_checked} must be."
        return "Nothing was checked."

    @property
    def failures(self) -> list[ItemResult]:
        return [item_result for item_result in self.item_results if item_result.is_failure]

    @property
    def expected_failures(self) -> list[ItemResult]:
        return [item_result for item_result in self.item_results if item_result.is_expected_failure]

    @property
    def has_passed(self) -> bool:
        return self.checked_count >= self.min_checked and not self.failures

    def format_totals(self) -> str:
        has_steps = any(item_result.item.is_step for item_result in self.item_results)
        total = format_count(len(self.item_results), "relation" if has_steps else "claim")
        counts = format_label_counts(self.item_results)
        text = f"Checked {self.checked_count} of {total} in {self.seconds:.1f} s: {counts or 'none found'}."
        if self.cached_count:
            text += f" Reused {format_count(self.cached_count, 'cached result')}."
        if self.expected_failures:
            text += f" {len(self.expected_failures)} refuted as expected (xfail)."
        if unmet_count := sum(bool(failure.xfail) for failure in self.failures):
            text += f" {unmet_count} not refuted despite xfail."
        if kind_counts := Counter(declaration.kind for declaration in self.declarations):
            listing = ", ".join(format_count(count, kind) for kind, count in sorted(kind_counts.items()))
            text += f" Not claims: {listing}."
        if self.skipped_file_count:
            skipped_files = format_count(self.skipped_file_count, "Python file")
            text += f" Skipped {skipped_files} with no import of poolproof."
        return text


def format_label_counts(item_results: Sequence[ItemResult]) -> str:
    counts = Counter(item_result.label for item_result in item_results)
    parts = [f"{counts[verdict]} {verdict}" for verdict in Verdict if counts[verdict]]
    if counts[COUNTEREXAMPLE_LABEL]:
        parts.append(format_count(counts[COUNTEREXAMPLE_LABEL], COUNTEREXAMPLE_LABEL))
    return ", ".join(parts)


def format_labelled_lines(fields: Mapping[str, Sequence[str]]) -> str:
    """Format the nonempty `fields`. A string collapses to one line, and a list keeps its whitespace."""
    return "\n".join(
        f"  {label}:".ljust(FIELD_INDENT)
        + (format_line(value) if isinstance(value, str) else sanitize_text(LINE_CONTINUATION.join(value)))
        for label, value in fields.items()
        if value
    )
