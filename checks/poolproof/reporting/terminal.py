"""Terminal output with Rich. Output to a pipe has the same layout, without colour."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from textwrap import indent

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn
from rich.table import Table
from rich.text import Text

from poolproof.claims.results import COUNTEREXAMPLE_LABEL, Verdict
from poolproof.reporting.audit_summary import (
    AuditSummary,
    ItemResult,
    format_label_counts,
    format_labelled_lines,
)
from poolproof.reporting.mutation_summary import MutationSummary
from poolproof.reporting.text import format_count, format_line

LABEL_STYLES: dict[str, str] = {
    COUNTEREXAMPLE_LABEL: "magenta",
    Verdict.PROVED: "bold green",
    Verdict.TESTED: "green",
    Verdict.REFUTED: "bold red",
    Verdict.SUSPECT: "red",
    Verdict.UNDECIDED: "yellow",
    Verdict.UNREAD: "dim",
}
PIPE_WIDTH = 140
MAX_LISTED_STEPS = 5
"""Without -v. A paper can have hundreds of unchecked steps, which would hide its failures."""
MAX_SOURCE_WIDTH = 70
SURVIVOR_HEADINGS = {False: "Survived", True: "Survived, as a weaker or equivalent claim rightly may"}
"""Keyed by `Mutant.may_survive`."""


@contextmanager
def show_progress(task_count: int) -> Iterator[Callable[[], None]]:
    """Show a progress bar on standard error, and yield the function that advances it."""
    console = Console(stderr=True)
    with Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        console=console,
        transient=True,
        auto_refresh=False,
        disable=not console.is_terminal,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as progress:
        task_id = progress.add_task("", total=task_count)
        yield lambda: progress.update(task_id, advance=1, refresh=True)


def print_audit(summary: AuditSummary, verbosity: int = 0) -> None:
    """Print a line for each file, the failures and the totals. `verbosity` 1 adds rows, and 2 evidence."""
    console = _create_console()
    if verbosity:
        for declaration in summary.declarations:
            source = format_line(declaration.source, MAX_SOURCE_WIDTH)
            line = format_line(f"{declaration.file}:{declaration.line}: {declaration.kind}: {source}")
            console.print(line, style="dim")
    _print_files(console, summary.item_results, verbosity)
    if not verbosity:
        _print_unchecked_steps(console, summary.item_results)
    for item_result in summary.expected_failures:
        console.print(item_result.format_expected_failure(), style=_get_style(item_result))
    for item_result in summary.item_results:
        if item_result.is_failure or (summary.settings.at and not item_result.item.is_step):
            heading = (item_result.format_heading(), _get_style(item_result))
            console.print(Text.assemble(heading, f"\n{item_result.format_fields()}\n"))
    sentences = filter(None, (summary.format_totals(), summary.minimum_count_error))
    console.print(" ".join(sentences), style="bold")


def _print_files(console: Console, item_results: Sequence[ItemResult], verbosity: int) -> None:
    results_by_file = defaultdict(list)
    for item_result in item_results:
        results_by_file[item_result.item.entry_file].append(item_result)
    names = {
        file: format_line(results[0].item.module_name or file) for file, results in results_by_file.items()
    }
    name_width = 0 if verbosity else max(map(len, names.values()), default=0)
    for file, results in results_by_file.items():
        style = "red" if any(item_result.is_failure for item_result in results) else ""
        counts = "; ".join([format_label_counts(results), *_describe_file_gaps(results)])
        console.print(Text.assemble((names[file].ljust(name_width), "bold"), "  ", (counts, style)))
        if verbosity:
            _print_rows(console, results, show_evidence=verbosity > 1)
            console.print()
    if results_by_file and not verbosity:
        console.print()


def _describe_file_gaps(item_results: Sequence[ItemResult]) -> Iterator[str]:
    """Count the gaps in the evidence of `tested` items. A proof does not depend on the examples."""
    tested = [entry.result for entry in item_results if entry.result.verdict is Verdict.TESTED]
    if undecided_count := sum(result.undecided for result in tested):
        yield format_count(undecided_count, "undecided example")
    if narrowed_count := sum(bool(result.narrowed) for result in tested):
        yield format_count(narrowed_count, "narrowed range")


def _print_rows(console: Console, item_results: Sequence[ItemResult], *, show_evidence: bool) -> None:
    verdict_width = max(len(item_result.result.format_verdict()) for item_result in item_results)
    for item_result in item_results:
        item, result = item_result.item, item_result.result
        verdict = (result.format_verdict().ljust(verdict_width), _get_style(item_result))
        # A claim with no sentence is identified by its formula, which the evidence has in full.
        text = item.source or item_result.says or format_line(result.statement, MAX_SOURCE_WIDTH)
        citation = f" [{format_line(item_result.citation)}]" if item_result.citation else ""
        name = format_line(item.location if item.is_step else item.id)
        console.print(Text.assemble("  ", verdict, f"  {name}: {format_line(text)}", (citation, "cyan")))
        if fields := item_result.format_evidence() if show_evidence else item_result.format_caveats():
            console.print(indent(fields, "  "))


def _print_unchecked_steps(console: Console, item_results: Sequence[ItemResult]) -> None:
    """List the first steps that are `undecided` or `unread` without failing the run, and count the rest."""
    steps = [
        entry
        for entry in item_results
        if entry.item.is_step and not entry.is_failure and not entry.result.verdict.holds
    ]
    steps.sort(key=lambda step: step.result.verdict is Verdict.UNREAD)
    for step in steps[:MAX_LISTED_STEPS]:
        source = format_line(step.item.source, MAX_SOURCE_WIDTH)
        line = format_line(f"{step.format_heading()}: {source}: {step.result.reason}")
        console.print(line, style=_get_style(step))
        if step.next_step:
            console.print(format_labelled_lines({"next": step.next_step}))
    if omitted_steps := steps[MAX_LISTED_STEPS:]:
        console.print(f"Not shown: {format_label_counts(omitted_steps)}. -v lists every step.")
    if steps:
        console.print()


def print_mutation_summary(summary: MutationSummary) -> None:
    console = _create_console()
    table = _create_table(["claim"], ["killed", "mutants"])
    for claim in summary.claims:
        table.add_row(format_line(claim.item.id), str(claim.killed_count), str(len(claim.results)))
    console.print(table, end="", soft_wrap=False)
    for may_survive, heading in SURVIVOR_HEADINGS.items():
        lines = [
            format_line(f"{claim.item.id}: {result.mutant.change} ({result.verdict})")
            for claim in summary.claims
            for result in claim.results
            if not result.is_killed and result.mutant.may_survive is may_survive
        ]
        if lines:
            console.print(f"\n{heading}:", style="bold")
            console.print("\n".join(f"  {line}" for line in lines))
    console.print()
    for error in summary.errors:
        console.print(format_line(error), style="bold red")
    console.print(summary.format_totals(), style="bold")


def _get_style(item_result: ItemResult) -> str:
    if item_result.xfail:
        return "bold red" if item_result.is_failure else "yellow"
    return LABEL_STYLES[item_result.label]


def _create_console() -> Console:
    console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    return console


def _create_table(text_columns: Sequence[str], numeric_columns: Sequence[str]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in text_columns:
        table.add_column(heading, justify="left", no_wrap=True)
    for heading in numeric_columns:
        table.add_column(heading, justify="right", no_wrap=True)
    return table
