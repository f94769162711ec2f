"""The Hypothesis strategy for the points of a claim's domain.

Each primitive draw is below 100. In a user's test, Hypothesis mixes larger constants from the user's own
modules into its draws, so an unrelated edit would otherwise move the points.
"""

from dataclasses import dataclass
from functools import cache, partial
from random import Random

from hypothesis import reject
from hypothesis import strategies as st

from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.intervals import NumericInterval
from poolproof.generation.matrices import draw_matrix_selector, select_dimension
from poolproof.generation.points import Point, Value
from poolproof.generation.random_selector import Choose, RandomSelector
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector

MAX_ATTEMPTS = 8
"""For conditions that the sampler cannot solve, such as one on the sum of a vector."""
MAX_DRAWN_ENTRIES = 4
"""The other entries of an array follow from a drawn seed, since Hypothesis limits an example's size."""
INTERVAL_CHOICES = 12


@dataclass(frozen=True)
class Example:
    point: Point
    is_planned: bool
    """Selected deterministically, as opposed to at random."""
    is_moderate: bool = False


def build_example_strategy(
    sampler: DomainSampler, max_exponent: int, integer_count: int = 0
) -> st.SearchStrategy[Example]:
    return _draw_example(sampler, max_exponent, integer_count)


@st.composite
def _draw_example(draw: st.DrawFn, sampler: DomainSampler, max_exponent: int, integer_count: int) -> Example:
    def choose(count: int) -> int:
        return draw(_get_choice_strategy(count))

    has_several_intervals = any(variable.nonlinear for variable in sampler.variables)
    for _ in range(MAX_ATTEMPTS):
        # Half of the examples are moderate in all symbols, so that several terms matter at once.
        is_moderate = max_exponent == 1 or not choose(2)
        selectors = {
            variable.name: _create_selector(
                sampler, variable, choose, 1 if is_moderate else max_exponent, integer_count
            )
            for variable in sampler.variables
        }
        interval_index = choose(INTERVAL_CHOICES) if has_several_intervals else 0
        if (point := sampler.build_point(selectors, interval_index=interval_index)) is not None:
            return Example(point, is_planned=False, is_moderate=is_moderate)
    return reject()


@cache
def _get_choice_strategy(count: int) -> st.SearchStrategy[int]:
    return st.integers(0, count - 1)


def _create_selector(
    sampler: DomainSampler,
    variable: VariableConstraints,
    choose: Choose,
    max_exponent: int,
    integer_count: int,
) -> ValueSelector:
    if variable.is_matrix:
        return draw_matrix_selector(choose, max_exponent)
    if variable.symbol in sampler.dimension_symbols:
        return partial(select_dimension, choose)
    # A long scalar would lengthen every entry of the matrices that it meets.
    is_short = bool(sampler.matrix_variables)
    selector, entry_count = RandomSelector(choose, max_exponent, integer_count, is_short), 0

    def select_value(interval: NumericInterval) -> Value:
        nonlocal selector, entry_count
        if entry_count == MAX_DRAWN_ENTRIES:
            random = Random(100 * choose(100) + choose(100))
            selector = RandomSelector(random.randrange, max_exponent, integer_count, is_short)
        entry_count += 1
        return selector(interval)

    return select_value
