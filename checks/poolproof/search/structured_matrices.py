"""Small matrices at which an inverse fails to exist or an inequality is tight, and a few large ones."""

from collections.abc import Iterator, Sequence
from itertools import islice, product
from math import prod
from random import Random

from flint import fmpq

from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.matrices import MatrixSelector, Pattern
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector, select_exact, select_interior

type Selectors = dict[str, ValueSelector]

SCALAR_VALUES = tuple(
    fmpq(*pair)
    for pair in ((1, 1), (-1, 1), (0, 1), (2, 1), (1, 2), (-1, 2), (-2, 1), (3, 1), (-1, 3), (-1, 4))
)
"""With the values -1/n at which a matrix of equal correlations is singular."""
PATTERNS: tuple[Pattern, ...] = (
    lambda i, j: int(i == j),
    lambda i, j: -int(i == j),
    lambda i, j: 0,
    lambda i, j: 1,
    lambda i, j: (i + 1) * (j + 1),  # Rank one.
    lambda i, j: int(j == i + 1),  # Nilpotent.
    lambda i, j: i + 1 if i == j else 0,
    lambda i, j: int(i == j == 0),
    lambda i, j: j - i,  # Skew-symmetric.
    lambda i, j: fmpq(1, 1000**i) if i == j else 0,
    lambda i, j: 1 + fmpq(int(i == j), 1000),  # Nearly singular.
)
SMALL_ENTRIES = (-1, 0, 1, 2)
SMALL_DIMENSIONS = (2, 3, 4)
LARGE_DIMENSIONS = (5, 6, 7, 12, 16)
"""The random examples repeat their shapes, so they may miss a size below 8."""
MAX_GRID_POINTS = 100
MAX_CONSTANT_PAIRS = 12
MAX_POINTS_PER_DIMENSION = 40
RANDOM_POINT_COUNT = 60
MAX_SIMPLE_SHAPES = 16
POINTS_PER_SIMPLE_SHAPE = 6


def select_structured_matrices(sampler: DomainSampler, constants: Sequence[fmpq] = ()) -> Iterator[Selectors]:
    """The same points for every seed, the cheapest first. `constants` are the numbers in the claim."""
    random, dimensions = Random(0), _get_dimension_names(sampler)
    scalars = [select_exact(value) for value in SCALAR_VALUES]
    multiples = [MatrixSelector(_build_scaled_identity(value)) for value in SCALAR_VALUES]
    matrices = list(map(MatrixSelector, PATTERNS))
    yield from _select_products(sampler, 1, multiples, scalars, MAX_GRID_POINTS, random)
    smallest = dict.fromkeys(dimensions, select_exact(fmpq(1), select_interior))
    for constant, variable in islice(product(constants, _get_other_variables(sampler)), MAX_CONSTANT_PAIRS):
        for value in (constant, -constant, 1 / constant, -1 / constant):
            identity = MatrixSelector(_build_scaled_identity(value))
            yield smallest | {variable.name: identity if variable.is_matrix else select_exact(value)}
    for size in SMALL_DIMENSIONS:
        yield from _select_products(sampler, size, matrices, scalars, MAX_POINTS_PER_DIMENSION, random)
    for _ in range(RANDOM_POINT_COUNT):
        yield _select_small_entries(sampler, [random.randint(1, 4) for _ in dimensions], random)
    for size in LARGE_DIMENSIONS:
        # Each dimension in turn is large, since a Kronecker product multiplies them.
        for large in dimensions:
            yield _select_small_entries(
                sampler, [size if name == large else 2 for name in dimensions], random
            )
        yield _select_small_entries(sampler, [size] * len(dimensions), random)


def select_simple_matrices(sampler: DomainSampler) -> Iterator[Selectors]:
    """Points with small integer entries, in increasing order of their dimensions."""
    random = Random(0)
    shapes = islice(product((1, 2, 3), repeat=len(_get_dimension_names(sampler))), 3**5)
    for sizes in sorted(shapes, key=sum)[:MAX_SIMPLE_SHAPES]:
        for _ in range(POINTS_PER_SIMPLE_SHAPE):
            yield _select_small_entries(sampler, sizes, random)


def _get_dimension_names(sampler: DomainSampler) -> list[str]:
    return [v.name for v in sampler.free_scalars if v.symbol in sampler.dimension_symbols]


def _get_other_variables(sampler: DomainSampler) -> list[VariableConstraints]:
    excluded = {*_get_dimension_names(sampler), *sampler.fixed_values}
    return [variable for variable in sampler.variables if variable.name not in excluded]


def _build_scaled_identity(value: fmpq) -> Pattern:
    return lambda i, j: value if i == j else 0


def _select_products(
    sampler: DomainSampler,
    size: int,
    matrices: Sequence[ValueSelector],
    scalars: Sequence[ValueSelector],
    max_count: int,
    random: Random,
) -> Iterator[Selectors]:
    """Every combination, or those of the first few values and then a random sample."""
    variables = _get_other_variables(sampler)
    names = [variable.name for variable in variables]
    axes = [matrices if variable.is_matrix else scalars for variable in variables]
    if prod(map(len, axes)) <= max_count:
        combinations = list(product(*axes))
    else:
        width = max(2, int((max_count / 2) ** (1 / len(axes))))
        combinations = list(islice(product(*(axis[:width] for axis in axes)), max_count // 2))
        combinations += [tuple(map(random.choice, axes)) for _ in range(max_count - len(combinations))]
    dimensions = dict.fromkeys(_get_dimension_names(sampler), select_exact(fmpq(size), select_interior))
    for combination in combinations:
        yield dimensions | dict(zip(names, combination, strict=True))


def _select_small_entries(sampler: DomainSampler, sizes: Sequence[int], random: Random) -> Selectors:
    selectors = {
        name: select_exact(fmpq(size), select_interior)
        for name, size in zip(_get_dimension_names(sampler), sizes, strict=True)
    }
    for variable in _get_other_variables(sampler):
        if variable.is_matrix:
            selectors[variable.name] = MatrixSelector(lambda i, j: random.choice(SMALL_ENTRIES))
        else:
            selectors[variable.name] = select_exact(fmpq(random.choice(SMALL_ENTRIES)), select_interior)
    return selectors
