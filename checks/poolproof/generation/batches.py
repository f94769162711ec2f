"""Runs Hypothesis's engine on a domain's strategy: to draw a batch of examples, or to shrink one of them."""

import gc
import warnings
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count
from random import Random

from hypothesis import Phase, Verbosity, currently_in_test_context, find, settings
from hypothesis.errors import Flaky, HypothesisWarning, NoSuchExample, Unsatisfiable

from poolproof.generation.point_strategy import Example, build_example_strategy
from poolproof.generation.points import Point, get_point_key
from poolproof.generation.provider import BACKEND_NAME, provider_seed
from poolproof.generation.sampler import DomainSampler
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import BudgetExceededError, WorkBudget

BATCH_SIZE = 50
REDUCED_BATCH_SIZE = 20
"""For a check that is not thorough, such as the screening of a step, which often needs no more."""
BATCH_WORK = 5e6
"""For solving and testing the conditions of one batch."""
MAX_SHRINK_CALLS = 150

_run_indices = count()


@dataclass(frozen=True)
class Batch:
    """Equal batches have the same examples, so claims with the same domain share them."""

    sampler: DomainSampler = field(compare=False)
    domain_key: Hashable
    seed: str
    max_exponent: int
    integer_count: int
    size: int


class _StopShrinking(BaseException):
    """Not an Exception, which Hypothesis would take for a failure and shrink."""


@lru_cache(maxsize=256)
def draw_examples(batch: Batch) -> tuple[list[Example], float]:
    """The examples, and the work that they took: a cached batch must cost a claim the same."""
    examples: list[Example] = []

    def record_example(example: Example) -> bool:
        examples.append(example)
        return False

    budget = WorkBudget(BATCH_WORK)
    _find_example(batch, record_example, [Phase.generate], budget)
    return examples, budget.spent


def shrink_example(batch: Batch, failing_point: Point, is_failure: Callable[[Point], bool]) -> Point:
    """The simplest failing point that Hypothesis reaches from `failing_point`, an example of `batch`."""
    failing_key, simplest, call_count = get_point_key(failing_point), failing_point, 0
    outcomes = {failing_key: True}

    def test_example(example: Example) -> bool:
        nonlocal simplest, call_count
        key = get_point_key(example.point)
        # The engine first repeats the batch, whose earlier examples are known not to fail.
        if not call_count and key != failing_key:
            return False
        if (call_count := call_count + 1) > MAX_SHRINK_CALLS:
            raise _StopShrinking
        if key not in outcomes:
            outcomes[key] = is_failure(example.point)
        if outcomes[key]:
            simplest = example.point
        return outcomes[key]

    _find_example(batch, test_example, [Phase.generate, Phase.shrink], WorkBudget(2 * BATCH_WORK))
    return simplest


def _find_example(
    batch: Batch, condition: Callable[[Example], bool], phases: Sequence[Phase], budget: WorkBudget
) -> None:
    sampler = copy(batch.sampler)
    sampler.evaluator = Evaluator(budget)
    strategy = build_example_strategy(sampler, batch.max_exponent, batch.integer_count)
    # Every setting that matters is explicit, since the user's profile supplies the others.
    engine_settings = settings(
        max_examples=batch.size,
        database=None,
        deadline=None,
        derandomize=False,
        phases=phases,
        verbosity=Verbosity.quiet,
        backend=BACKEND_NAME,
    )

    def run_engine() -> None:
        # A strategy that runs out of budget does not repeat its draws, which Hypothesis calls flaky.
        with (
            suppress(NoSuchExample, Unsatisfiable, BudgetExceededError, Flaky, _StopShrinking),
            provider_seed.set(batch.seed),
        ):
            find(strategy, condition, settings=engine_settings, random=Random(batch.seed))

    with _freeze_heap():
        if currently_in_test_context():
            # Hypothesis fails a test that starts another in its own thread.
            with ThreadPoolExecutor(1) as executor:
                executor.submit(run_engine).result()
        else:
            run_engine()


@contextmanager
def _freeze_heap() -> Iterator[None]:
    """Hypothesis's first run collects garbage, which over SymPy's heap takes as long as a whole claim."""
    # Counting the frozen objects visits each of them, so only the first run may do it.
    needs_freeze = next(_run_indices) == 0 and not gc.get_freeze_count()
    if needs_freeze:
        gc.freeze()
    try:
        # It then finds no referrer to its own generator, since a frozen one is not listed.
        with warnings.catch_warnings(action="ignore", category=HypothesisWarning):
            yield
    finally:
        if needs_freeze:
            gc.unfreeze()
