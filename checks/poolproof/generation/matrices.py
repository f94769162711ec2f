"""Matrices with short entries, since the size of an exact inverse grows with that of the entries."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from flint import fmpq

from poolproof.claims.matrix_domains import Rows
from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Value
from poolproof.generation.random_selector import Choose
from poolproof.generation.selectors import select_interior

type Pattern = Callable[[int, int], int | fmpq]
"""From an entry's row and column index to its value. It is called in row-major order."""
type Style = Callable[[Random, fmpq], Pattern]
"""From a random generator and a scale to a pattern."""

MAX_SAMPLED_DIMENSION = 8
DIMENSION_OFFSETS = (0, 1, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 7)
"""From a dimension's least value. Most errors show at 2 or 3, and the cost grows with the cube."""
MAX_SCALE_EXPONENT = 6


@dataclass(frozen=True)
class MatrixSelector:
    """A `ValueSelector` that selects all entries of a matrix together."""

    pattern: Pattern

    def __call__(self, interval: NumericInterval) -> Value:
        return select_interior(interval)

    def select_rows(self, interval: NumericInterval, shape: tuple[int, ...]) -> Rows:
        return tuple(
            tuple(map_into_interval(fmpq(self.pattern(i, j)), interval) for j in range(shape[1]))
            for i in range(shape[0])
        )


def map_into_interval(value: fmpq, interval: NumericInterval) -> fmpq:
    """`value` if it is a member, and otherwise a member that depends on it and is about as short."""
    if value in interval:
        return value
    low, high = interval.low, interval.high
    if interval.is_integer:
        integers = interval.get_sampled_integers(int(abs(value.p)))
        return fmpq(integers.start + int(value.p) % (integers.stop - integers.start))
    distance = abs(value) or fmpq(1)
    if low is None or high is None:
        return high - distance if low is None else low + distance
    if distance < fmpq(1, 10):
        return low + (high - low) * distance if value > 0 else high - (high - low) * distance
    return low + (high - low) * fmpq(int(value.p) % 19 + 1, 20)


def select_dimension(choose: Choose, interval: NumericInterval) -> Value:
    integers = interval.get_sampled_integers(MAX_SAMPLED_DIMENSION)
    # A lower bound from another dimension, as in p ≤ n, must not double the size.
    count = min(integers.stop - integers.start, max(3, MAX_SAMPLED_DIMENSION + 1 - integers.start))
    return fmpq(integers.start + DIMENSION_OFFSETS[choose(len(DIMENSION_OFFSETS))] % count)


def draw_matrix_selector(choose: Choose, max_exponent: int) -> MatrixSelector:
    """The entries follow from a drawn seed, since Hypothesis limits an example's size."""
    style, exponent = STYLES[choose(len(STYLES))], 0
    if max_exponent > 1:
        exponent = choose(min(max_exponent, MAX_SCALE_EXPONENT) + 1) * (-1) ** choose(2)
    return MatrixSelector(style(Random(100 * choose(100) + choose(100)), fmpq(10) ** exponent))


def _build_identity(random: Random, scale: fmpq) -> Pattern:
    return lambda i, j: scale if i == j else 0


def _build_integers(random: Random, scale: fmpq) -> Pattern:
    return lambda i, j: random.randrange(-9, 10)


def _build_decimals(random: Random, scale: fmpq) -> Pattern:
    return lambda i, j: fmpq(random.randrange(-30, 31), 10)


def _build_scaled(random: Random, scale: fmpq) -> Pattern:
    return lambda i, j: scale * random.randrange(-9, 10)


def _build_sparse(random: Random, scale: fmpq) -> Pattern:
    return lambda i, j: random.randrange(-9, 10) if random.randrange(3) == 0 else 0


def _build_scaled_row(random: Random, scale: fmpq) -> Pattern:
    return lambda i, j: random.randrange(-9, 10) * (scale if i == 0 else 1)


def _build_nearly_dependent(random: Random, scale: fmpq) -> Pattern:
    return _build_dependent_rows(random, min(scale, 1 / scale) / 10)


def _build_rank_deficient(random: Random, scale: fmpq) -> Pattern:
    return _build_dependent_rows(random, fmpq(0))


def _build_dependent_rows(random: Random, perturbation: fmpq) -> Pattern:
    """Row 1 is row 0 plus noise of the size `perturbation`, and likewise column 1, for tall matrices."""
    entries: dict[tuple[int, int], int] = {}

    def get_entry(i: int, j: int) -> fmpq:
        entry = entries.setdefault((0 if i == 1 else i, 0 if j == 1 else j), random.randrange(-9, 10))
        return entry + perturbation * (random.randrange(-9, 10) if 1 in (i, j) else 0)

    return get_entry


STYLES: tuple[Style, ...] = (
    _build_identity,
    *[_build_integers] * 4,
    *[_build_decimals] * 2,
    *[_build_scaled] * 2,
    _build_sparse,
    _build_scaled_row,
    _build_nearly_dependent,
    _build_rank_deficient,
)
"""Repeated in proportion to their weights. Hypothesis shrinks towards the first."""
