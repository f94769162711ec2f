"""Inputs for floating-point code: extreme scales, onsets of overflow, matrix sizes and random draws."""

from collections.abc import Callable, Hashable, Iterator
from functools import partial
from itertools import cycle, islice, pairwise, product
from random import Random

from flint import fmpq

from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.matrices import (
    MAX_SAMPLED_DIMENSION,
    MatrixSelector,
    draw_matrix_selector,
    select_dimension,
)
from poolproof.generation.points import Point
from poolproof.generation.random_selector import RandomSelector
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector, select_boundary, select_exact
from poolproof.search.cancellation import select_lengths

type Classify = Callable[[Point], Hashable]

ARRAY_LENGTH = 2
ONSET_EXPONENT_STEP = 16
"""Of the scan that brackets an onset. Bisection then finds its power of ten."""
MATRIX_SIZES = (*range(1, MAX_SAMPLED_DIMENSION + 1), 12, 16, 20)
SWEEP_VALUES = (*(fmpq(1, 2**n) for n in range(1, 41)), *(fmpq(round(10 * 1.12**n), 10) for n in range(61)))
"""Closely spaced from 1 to 1000, where exponentials make code switch between formulas."""
SWEEP_STRIDE = 8


def get_real_variables(sampler: DomainSampler) -> list[VariableConstraints]:
    return [v for v in sampler.variables if not v.is_integer and v.name not in sampler.fixed_values]


def generate_extreme_points(sampler: DomainSampler, max_exponent: int) -> Iterator[Point | None]:
    """All scalars and vectors together, then each alone, at both ends of the domain and next to zero."""
    names = tuple(v.name for v in get_real_variables(sampler) if not v.is_matrix)
    groups = dict.fromkeys([names, *((name,) for name in names)])
    for divisor, group in product((1, 3, 10, 30), groups):
        exponent = max_exponent // divisor
        tiny = fmpq(1, 10**exponent)
        for selector in (select_boundary(1, exponent), select_boundary(-1, exponent), select_exact(tiny)):
            yield sampler.build_point(select_lengths(sampler, ARRAY_LENGTH) | dict.fromkeys(group, selector))


def generate_onset_points(sampler: DomainSampler, max_exponent: int, classify: Classify) -> Iterator[Point]:
    """Going outwards from ±1 along each axis, the first power of ten at which `classify` changes."""
    magnitudes = [*range(0, max_exponent, ONSET_EXPONENT_STEP), max_exponent]
    for direction, sign, variable in product((1, -1), (1, -1), get_real_variables(sampler)):
        build_point = partial(_build_scaled_point, sampler, variable, sign, direction)
        scan = [(n, point, classify(point)) for n in magnitudes if (point := build_point(n)) is not None]
        for (inner, _, inner_class), (outer, onset, outer_class) in pairwise(scan):
            if inner_class == outer_class:
                continue
            while outer - inner > 1 and (point := build_point(middle := (inner + outer) // 2)) is not None:
                if classify(point) == inner_class:
                    inner = middle
                else:
                    outer, onset = middle, point
            yield onset


def _build_scaled_point(
    sampler: DomainSampler, variable: VariableConstraints, sign: int, direction: int, magnitude: int
) -> Point | None:
    value = sign * fmpq(10) ** (direction * magnitude)
    selector = (
        MatrixSelector(lambda i, j: value if i == j else 0) if variable.is_matrix else select_exact(value)
    )
    return sampler.build_point(select_lengths(sampler, ARRAY_LENGTH) | {variable.name: selector})


def generate_sized_points(sampler: DomainSampler, random: Random) -> Iterator[Point | None]:
    """Dense matrices of each size: an indexing fault may show only from some size on."""
    dense = MatrixSelector(lambda i, j: fmpq(random.randrange(-30, 31), 10))
    if matrices := {variable.name: dense for variable in sampler.matrix_variables}:
        for size in MATRIX_SIZES:
            yield sampler.build_point(select_lengths(sampler, size) | matrices)


def draw_points(
    sampler: DomainSampler, max_exponent: int, random: Random, draw_count: int
) -> Iterator[Point | None]:
    """The scales alternate, so that every prefix covers them all."""
    # Drawing this many through Hypothesis's engine would cost more than comparing them.
    for exponent in islice(cycle((max_exponent, 3, 12, 30, 12)), draw_count):
        selectors: dict[str, ValueSelector] = {
            symbol.name: partial(select_dimension, random.randrange)
            for symbol in sampler.free_scalars
            if symbol.symbol in sampler.dimension_symbols
        }
        for variable in sampler.matrix_variables:
            selectors[variable.name] = draw_matrix_selector(random.randrange, exponent)
        yield sampler.build_point(selectors, RandomSelector(random.randrange, exponent))


def generate_sweep_points(sampler: DomainSampler) -> Iterator[Point | None]:
    """Each real scalar through `SWEEP_VALUES`, in interleaved passes that each span the whole range."""
    names = [variable.name for variable in sampler.free_scalars if not variable.is_integer]
    for start in range(SWEEP_STRIDE):
        for value, name, sign in product(SWEEP_VALUES[start::SWEEP_STRIDE], names, (1, -1)):
            yield sampler.build_point({name: select_exact(sign * value)})
