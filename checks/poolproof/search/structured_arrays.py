"""Arrays with the patterns at which claims about data are extreme: an outlier, two clusters, ties, a ramp."""

from collections.abc import Callable, Iterator
from itertools import count, product
from math import prod

from flint import fmpq

from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Value
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector, select_boundary, select_exact, select_interior

type Pattern = Callable[[int, int], fmpq]
"""From an entry's index and the array's length to its position between two values."""

LENGTHS = (*range(1, 14), 20, 33, 50, 100, 300)
MAX_TABLE_LENGTH = 6
"""For data with several indices, whose size is the product of its lengths."""
PATTERNS: tuple[Pattern, ...] = (
    lambda index, length: fmpq(index == 0),
    lambda index, length: fmpq(index == length - 1),
    lambda index, length: fmpq(0),
    lambda index, length: fmpq(2 * index < length),
    lambda index, length: fmpq(index % 2),
    lambda index, length: fmpq(index, length),
)


def select_structured_arrays(sampler: DomainSampler) -> Iterator[dict[str, ValueSelector]]:
    arrays = [
        variable
        for variable in sampler.variables
        if variable.shape and not variable.is_matrix and variable.name not in sampler.fixed_values
    ]
    if not arrays:
        return
    simple = (select_exact(fmpq(0), select_boundary(-1, 1)), select_interior)
    extreme = (select_boundary(-1, 6), select_boundary(1, 6))
    lengths = LENGTHS if sampler.length_variables else LENGTHS[:1]
    if any(len(variable.shape) > 1 for variable in arrays):
        lengths = lengths[:MAX_TABLE_LENGTH]
    for length, pattern, (first, second) in product(lengths, PATTERNS, (simple, extreme, extreme[::-1])):
        selectors = {variable.name: select_exact(fmpq(length)) for variable in sampler.length_variables}
        if (base := sampler.build_point(selectors)) is None:
            continue
        patterned = {
            v.name: _select_pattern(pattern, prod(sampler.get_shape(v, base)), first, second) for v in arrays
        }
        yield selectors | patterned
        if len(arrays) > 1 and (first, second) == simple:
            for variable in arrays:
                yield selectors | {
                    variable.name: _select_pattern(
                        pattern, prod(sampler.get_shape(variable, base)), first, second
                    )
                }


def _select_pattern(
    pattern: Pattern, length: int, first: ValueSelector, second: ValueSelector
) -> ValueSelector:
    indices = count()

    def select_entry(interval: NumericInterval) -> Value | None:
        start, end = first(interval), second(interval)
        if not isinstance(start, fmpq) or not isinstance(end, fmpq):
            return None
        value = start + (end - start) * pattern(next(indices), max(length, 1))
        return fmpq(value.floor()) if interval.is_integer else value

    return select_entry
