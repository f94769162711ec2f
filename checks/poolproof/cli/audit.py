"""The `poolproof audit` command."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from time import perf_counter

from poolproof.cache.memoization import ResultCache
from poolproof.claims.literal_parser import parse_value
from poolproof.claims.results import Result
from poolproof.cli.output_files import validate_output_paths, write_reports
from poolproof.cli.session import collect_targets, run_with_progress
from poolproof.collection.items import CheckItem
from poolproof.config import read_config
from poolproof.errors import InvalidInput
from poolproof.execution.item_runner import build_crash_result, find_item_result, run_cached_item, run_item
from poolproof.execution.user_cache import locate_user_cache
from poolproof.reporting.audit_summary import AuditSummary, ItemResult
from poolproof.reporting.github import format_annotations
from poolproof.reporting.json import format_audit_json
from poolproof.reporting.junit import format_junit_xml
from poolproof.reporting.terminal import print_audit
from poolproof.settings import Settings
lazy from poolproof.reporting.html.render import render_report

ASSIGNMENT_SEPARATOR = re.compile(r",(?=[^,=]*=)")
"""A comma that precedes `NAME=`. Other commas separate the entries of a vector."""


def run_audit(
    *,
    paths: Sequence[str],
    keywords: Sequence[str],
    jobs: int | None,
    as_json: bool,
    assignments: Sequence[str],
    min_checked: int | None,
    output_format: str,
    junit_path: Path | None,
    html_path: Path | None,
    verbosity: int,
    no_cache: bool,
    **setting_overrides: int | None,
) -> bool:
    """Check the selected items, write the reports, and return whether the run passed."""
    start_time = perf_counter()
    config = read_config(Path.cwd())
    settings = config.override_settings(at=_parse_assignments(assignments), **setting_overrides)
    if as_json and output_format != "text":
        raise InvalidInput("--json and --format both print to standard output. Choose one.")
    validate_output_paths([path for path in (junit_path, html_path) if path])
    if min_checked is None:
        # The configured minimum applies to the whole project, not to a selection from it.
        min_checked = min(1, config.min_checked) if paths or keywords else config.min_checked

    cache = None if no_cache else locate_user_cache()
    collection = collect_targets(paths, keywords, config)
    items = collection.items
    _validate_assigned_names(settings, items)
    jobs = jobs or config.jobs
    results = _check_items(items, settings, cache, jobs)
    summary = AuditSummary(
        item_results=[ItemResult(item, results[item], settings) for item in items],
        settings=settings,
        files=collection.files,
        skipped_file_count=collection.skipped_file_count,
        min_checked=min_checked,
        declarations=collection.declarations,
        seconds=perf_counter() - start_time,
    )

    if as_json:
        print(format_audit_json(summary))
    elif output_format == "github":
        print(format_annotations(summary))
    else:
        print_audit(summary, verbosity)
    renderers: dict[Path, Callable[[], str]] = {}
    if junit_path:
        renderers[junit_path] = partial(format_junit_xml, summary)
    if html_path:
        renderers[html_path] = partial(render_report, summary, partial(run_with_progress, jobs=jobs))
    write_reports(renderers)
    return summary.has_passed


def _check_items(
    items: Sequence[CheckItem], settings: Settings, cache: ResultCache | None, jobs: int | None
) -> dict[CheckItem, Result]:
    """Cached claims are resolved in this process, so they start no worker."""
    lookups = {item: find_item_result(item, settings, cache) for item in items} if cache else {}
    hits = {item: result for item, result in lookups.items() if result is not None}
    pending = [item for item in items if item not in hits]
    tasks = [
        partial(run_cached_item, item, settings, cache) if cache else partial(run_item, item, settings)
        for item in pending
    ]
    results = run_with_progress(tasks, lambda index: build_crash_result(pending[index]), jobs=jobs)
    return hits | dict(zip(pending, results, strict=True))


def _parse_assignments(arguments: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """Split the `--at` arguments into (name, literal) pairs, and validate each literal."""
    literals = {}
    for argument in arguments:
        for assignment in ASSIGNMENT_SEPARATOR.split(argument):
            name, separator, literal = (part.strip() for part in assignment.partition("="))
            if not separator or name in literals:
                raise InvalidInput(f"--at takes each NAME=VALUE once, as in --at t=1/2, not {assignment!r}.")
            parse_value(literal)
            literals[name] = literal
    return tuple(literals.items())


def _validate_assigned_names(settings: Settings, items: Sequence[CheckItem]) -> None:
    # The symbols of a document step depend on its interpretation, which is chosen during the check.
    if any(item.is_step for item in items):
        return
    symbol_names = {str(symbol) for item in items if item.claim is not None for symbol in item.claim.over}
    for name, _ in settings.at:
        if name not in symbol_names:
            listing = ", ".join(sorted(symbol_names)) or "none"
            raise InvalidInput(f"--at names {name}, but the claims' symbols are: {listing}.")
