"""Runs one item, identically for the command line and for pytest."""

from dataclasses import replace

from poolproof.cache.memoization import ResultCache, activate_cache, find_cached_result
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.collection.items import CheckItem
from poolproof.engine.internal_errors import guard_internal_errors
from poolproof.errors import InvalidInput
from poolproof.settings import Settings


def run_item(item: CheckItem, settings: Settings) -> Result:
    """Check `item`. The message of an `InvalidInput` is prefixed with the item's location and name."""
    try:
        return guard_internal_errors(lambda: item.run(settings))
    except InvalidInput as error:
        raise InvalidInput(f"{item.location}: {item.name}: {error}") from None


def run_cached_item(item: CheckItem, settings: Settings, cache: ResultCache) -> Result:
    """`run_item`, with its engine calls memoized in `cache`."""
    with activate_cache(cache) as session:
        result = run_item(item, settings)
    return replace(result, is_cached=session.has_only_hits)


def find_item_result(item: CheckItem, settings: Settings, cache: ResultCache) -> Result | None:
    """Look up a module's claim without running it. A document step has no entry of its own."""
    if item.is_step or item.claim is None:
        return None
    return find_cached_result(cache, item.claim, settings)


def build_crash_result(item: CheckItem) -> Result:
    return Result(
        Verdict.UNDECIDED,
        "The worker process exited on both attempts to check it: it crashed, or the function of computes() "
        "terminated it or could not be interrupted at its timeout.",
        statement="" if item.claim is None else repr(item.claim),
        reason_code=ReasonCode.WORKER_CRASH,
    )
