"""Points whose real entries share a large offset and nearly coincide, so that their differences cancel."""

from collections.abc import Iterator
from itertools import combinations, islice, product
from random import Random

from flint import fmpq

from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Point, Value
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector, select_boundary, select_exact, select_interior

SPREAD_EXPONENTS = (6, 9, 3, 5, 12)
"""At a relative spread of 10^-k, a difference loses k digits and a difference of squares loses 2k."""
OFFSET_SELECTORS = (select_boundary(1, 9), select_interior, select_boundary(-1, 9), select_boundary(1, 3))
LENGTHS = (3, 8)
MAX_PAIRS = 15


def generate_clustered_points(sampler: DomainSampler, random: Random) -> Iterator[Point | None]:
    """All real symbols in one cluster, then the entries of each array, then each pair of symbols."""
    reals = [v for v in sampler.variables if not v.is_integer and v.name not in sampler.fixed_values]
    names = tuple(variable.name for variable in reals)
    arrays = [(variable.name,) for variable in reals if variable.shape]
    if not arrays and len(names) < 2:
        return
    groups = dict.fromkeys([names, *arrays, *islice(combinations(names, 2), MAX_PAIRS)])
    lengths = LENGTHS if sampler.length_variables else LENGTHS[:1]
    for length, exponent, group, select_offset in product(
        lengths, SPREAD_EXPONENTS, groups, OFFSET_SELECTORS
    ):
        cluster = _create_cluster_selector(select_offset, fmpq(1, 10**exponent), random)
        yield sampler.build_point(select_lengths(sampler, length) | dict.fromkeys(group, cluster))


def select_lengths(sampler: DomainSampler, length: int) -> dict[str, ValueSelector]:
    """Each length and dimension is `length`, where its domain allows it."""
    return {v.name: select_exact(fmpq(length), select_interior) for v in sampler.length_variables}


def _create_cluster_selector(select_offset: ValueSelector, spread: fmpq, random: Random) -> ValueSelector:
    offsets: list[fmpq] = []

    def select_entry(interval: NumericInterval) -> Value | None:
        step = spread * fmpq(random.randrange(1, 1000), 1000)
        # An interval that excludes the earlier offsets starts its own cluster.
        if isinstance(own_offset := select_offset(interval), fmpq) and own_offset not in offsets:
            offsets.append(own_offset)
        candidates = (offset * (1 + sign * step) for offset, sign in product(offsets, (-1, 1)))
        return next((value for value in candidates if value in interval), select_interior(interval))

    return select_entry
