"""The `poolproof mutate` command."""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from time import perf_counter

from poolproof.claims.results import Result
from poolproof.cli.session import collect_targets, run_with_progress
from poolproof.collection.items import CheckItem
from poolproof.config import read_config
from poolproof.engine.mutation import Mutant, generate_mutants
from poolproof.reporting.json import format_mutation_json
from poolproof.reporting.mutation_summary import ClaimMutations, MutantResult, MutationSummary
from poolproof.reporting.terminal import print_mutation_summary
from poolproof.settings import Settings


def run_mutate(
    *,
    paths: Sequence[str],
    keywords: Sequence[str],
    jobs: int | None,
    as_json: bool,
    **setting_overrides: int | None,
) -> bool:
    """Check the mutants of the selected claims, print the report, and return whether the run passed."""
    start_time = perf_counter()
    config = read_config(Path.cwd())
    settings = config.override_settings(**setting_overrides)
    mutants_by_item = {
        item: _generate_item_mutants(item)
        for item in collect_targets(paths, keywords, config).items
        if item.claim is not None and not item.is_step
    }
    tasks = [
        partial(_run_mutant, item, index, settings)
        for item, mutants in mutants_by_item.items()
        for index in range(len(mutants))
    ]
    results = iter(run_with_progress(tasks, lambda _: None, jobs=jobs or config.jobs))
    claims = [
        ClaimMutations(item, [MutantResult.from_result(mutant, next(results)) for mutant in mutants])
        for item, mutants in mutants_by_item.items()
    ]
    summary = MutationSummary(claims, perf_counter() - start_time)
    if as_json:
        print(format_mutation_json(summary))
    else:
        print_mutation_summary(summary)
    return not summary.errors


@cache
def _generate_item_mutants(item: CheckItem) -> list[Mutant]:
    return [] if item.claim is None else generate_mutants(item.claim)


def _run_mutant(item: CheckItem, index: int, settings: Settings) -> Result:
    """A mutant may contain a lambda, so a worker process generates it again from `item`."""
    return _generate_item_mutants(item)[index].run(settings)
