"""Points that the structure of a claim singles out: roots, diagonals, its constants and extreme scales."""

from collections.abc import Iterator
from itertools import chain, islice, permutations, product

from flint import fmpq
from sympy import E, Expr, Integer

from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.points import Point, Value, from_sympy
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import (
    ValueSelector,
    select_boundary,
    select_exact,
    select_existing,
    select_interior,
)
from poolproof.ir.traversal import get_subexpressions
from poolproof.search.critical_points import CriticalPointFinder, find_entry_values
from poolproof.search.structured_arrays import select_structured_arrays
from poolproof.search.structured_matrices import select_structured_matrices

type Selectors = dict[str, ValueSelector]

SIMPLE_VALUES = tuple(
    fmpq(*pair) for pair in ((0, 1), (1, 1), (2, 1), (1, 2), (-1, 1), (3, 1), (-2, 1), (1, 3), (4, 1))
)
GENERIC_VALUES = tuple(fmpq(*pair) for pair in ((2, 3), (3, 2), (2, 5), (5, 2), (3, 7), (7, 3)))
"""Small values at which few expressions vanish or coincide."""
EXTREME_EXPONENTS = (20, 30, 45, 70, 100, 300, 1000)
ROOT_OFFSETS = (fmpq(1, 10**3), fmpq(1, 10**9), fmpq(1, 10**30))
LARGE_INTEGERS = tuple(round(1000 * 1.5**n) for n in range(1, 13))
"""Beyond the cap on counts, and close enough together to hit a window of failure."""
MAX_GRID_POINTS = 400
MAX_ROOT_PAIRS = 8
MAX_POINTS_BESIDE_MATRICES = 12
"""Of each family, since a point of a matrix claim costs as much as many scalar ones."""


def get_base_points(sampler: DomainSampler) -> list[Point]:
    """A generic point and the simplest one, along whose axes the search moves."""
    generic = {
        variable.name: select_exact(GENERIC_VALUES[index % len(GENERIC_VALUES)], select_interior)
        for index, variable in enumerate(sampler.free_scalars)
    }
    return [point for point in (sampler.build_point(generic), sampler.build_point({})) if point is not None]


def generate_special_points(sampler: DomainSampler, sides: list[Expr]) -> Iterator[Point]:
    """In decreasing order of how often each family refutes a claim."""
    scalars = [v for v in sampler.free_scalars if v.symbol not in sampler.dimension_symbols]
    bases = get_base_points(sampler)
    parts = list(dict.fromkeys(part for side in sides for part in get_subexpressions(side)))
    families = [
        _select_roots(CriticalPointFinder(sampler, parts), scalars, bases),
        _select_entry_roots(sampler, parts, bases),
        select_structured_arrays(sampler),
        _select_diagonals(scalars, bases),
        _select_grid(scalars),
        _select_constants(scalars, parts, bases),
        _select_large_integers(sampler, bases),
        _select_extremes(scalars, bases),
    ]
    if sampler.dimensions:
        roots, *others = families
        constants = [fmpq(part.p, part.q) for part in parts if part.is_Rational and part not in (0, 1, -1)]
        families = [
            islice(roots, 4 * MAX_POINTS_BESIDE_MATRICES),
            select_structured_matrices(sampler, constants),
            *(islice(family, MAX_POINTS_BESIDE_MATRICES) for family in others),
        ]
    for selectors in chain.from_iterable(families):
        if (point := sampler.build_point(selectors)) is not None:
            yield point


def _move_point(base: Point, name: str, selector: ValueSelector) -> Selectors:
    """Arrays are selected afresh, since their shape may change."""
    scalars = {key: value for key, value in base.items() if not isinstance(value, tuple)}
    return select_existing(scalars) | {name: selector}


def _select_roots(
    finder: CriticalPointFinder, variables: list[VariableConstraints], bases: list[Point]
) -> Iterator[Selectors]:
    roots: list[tuple[Point, VariableConstraints]] = []
    # Bisection comes last, since it may exhaust the budget of the search.
    searches = [*product(bases, variables, [False]), *product(bases[:1], variables, [True])]
    for base, variable, use_bisection in searches:
        for value in finder.find_values(variable, base, use_bisection):
            yield _move_point(base, variable.name, select_exact(value))
            roots.append((base | {variable.name: value}, variable))
            if isinstance(value, fmpq):
                for offset, sign in product(ROOT_OFFSETS, (1, -1)):
                    yield _move_point(base, variable.name, select_exact(value + sign * offset))
    # A claim may fail only where two parts vanish at once.
    for (base, first), second in product(roots[:MAX_ROOT_PAIRS], variables):
        if second is not first:
            yield from (
                _move_point(base, second.name, select_exact(v)) for v in finder.find_values(second, base)
            )


def _select_entry_roots(sampler: DomainSampler, parts: list[Expr], bases: list[Point]) -> Iterator[Selectors]:
    for base, variable in product(bases[:1], sampler.variables):
        if variable.shape and not variable.is_matrix and variable.name not in sampler.fixed_values:
            for value in find_entry_values(sampler, parts, variable, base):
                yield _move_point(base, variable.name, select_exact(value))


def _select_diagonals(variables: list[VariableConstraints], bases: list[Point]) -> Iterator[Selectors]:
    for value in (*SIMPLE_VALUES[:4], GENERIC_VALUES[0]):
        yield {variable.name: select_exact(value, select_interior) for variable in variables}
    for base, (first, second) in product(bases[:1], permutations(variables, 2)):
        if isinstance(value := base[first.name], fmpq):
            for related in (value, -value, 1 - value, 1 / value if value else value, value + fmpq(1, 1000)):
                yield _move_point(base, second.name, select_exact(related))


def _select_grid(variables: list[VariableConstraints]) -> Iterator[Selectors]:
    width = max(2, int(MAX_GRID_POINTS ** (1 / max(1, len(variables)))))
    integers = [select_exact(fmpq(n)) for n in range(width)]
    reals = list(map(select_exact, SIMPLE_VALUES))
    if width > 4:
        reals = [select_boundary(-1, 12), select_boundary(1, 12), *reals]
    axes = [(integers if variable.is_integer else reals)[:width] for variable in variables]
    for selectors in islice(product(*axes), MAX_GRID_POINTS):
        yield {variable.name: selector for variable, selector in zip(variables, selectors, strict=True)}


def _select_constants(
    variables: list[VariableConstraints], parts: list[Expr], bases: list[Point]
) -> Iterator[Selectors]:
    values: list[Value] = [E, 1 / E] if any(part.is_Function for part in parts) else []
    for size in (abs(part) for part in parts if part.is_Rational and part not in (0, 1, -1)):
        bit_count = Integer(max(size.p, size.q).bit_length())
        values += map(from_sympy, (size, -size, 1 / size, 2 * size, size + 1, size**2, size**-2, bit_count))
    for value, base, variable in product(dict.fromkeys(values), bases[:1], variables):
        if isinstance(value, fmpq) or not variable.is_integer:
            yield _move_point(base, variable.name, select_exact(value))


def _select_large_integers(sampler: DomainSampler, bases: list[Point]) -> Iterator[Selectors]:
    for value, base, variable, sign in product(LARGE_INTEGERS, bases[:1], sampler.free_scalars, (1, -1)):
        if variable.is_integer and variable not in sampler.length_variables:
            yield _move_point(base, variable.name, select_exact(fmpq(sign * value)))


def _select_extremes(variables: list[VariableConstraints], bases: list[Point]) -> Iterator[Selectors]:
    for exponent, base, variable, sign in product(EXTREME_EXPONENTS, bases[:1], variables, (1, -1)):
        if variable.is_integer:
            # Beyond the cap too: a long sum or a high power may still be within the budget.
            yield _move_point(
                base, variable.name, select_exact(fmpq(10 ** (exponent // (4 if sign > 0 else 2))))
            )
        else:
            yield _move_point(base, variable.name, select_boundary(sign, exponent))
            yield _move_point(base, variable.name, select_exact(sign * fmpq(1, 10**exponent)))
