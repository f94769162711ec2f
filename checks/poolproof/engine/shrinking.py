"""Shrinking of a failing point to one that a person can check by hand.

Hypothesis shrinks the points that it drew. A greedy pass then simplifies the result, and also the
failures from boundary values, the search and z3, where Hypothesis's shrinker cannot start. The entries
of a matrix follow from a seed, which does not shrink, so fresh small matrices are tried instead.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, permutations

from flint import fmpq

from poolproof.claims.matrix_domains import Rows, get_matrix_shape
from poolproof.engine.example_result import ExampleResult
from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.examples import ExampleGenerator
from poolproof.generation.points import (
    Point,
    Value,
    count_entries,
    get_point_key,
    iterate_entries,
    map_entries,
    to_sympy,
)
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import select_existing
from poolproof.numerics.precision import BudgetExceededError
from poolproof.search.special_points import SIMPLE_VALUES
from poolproof.search.structured_matrices import select_simple_matrices

MAX_ATTEMPTS = 600
MAX_CANDIDATE_ENTRIES = 500_000
"""Over all candidates. A large array has several for each entry, and most are rejected with no comparison."""
ENTRY_COMPLEXITY = 1000
"""So that a shorter array is simpler, whatever its entries are."""
IRRATIONAL_COMPLEXITY = 12
MAX_PRINTABLE_BITS = 2000


def shrink_counterexample(
    failure: ExampleResult, generator: ExampleGenerator, compare_at: Callable[[Point], ExampleResult]
) -> ExampleResult:
    budget, results = generator.sampler.evaluator.budget, {get_point_key(failure.point): failure}

    def is_failure(point: Point) -> bool:
        if budget.is_exhausted:
            return False
        result = results[get_point_key(point)] = compare_at(point)
        return result.status is failure.status

    with budget.limit_to((budget.limit - budget.spent) / 2):
        if generator.sampler.matrix_variables:
            point = _find_simple_matrices(failure.point, generator.sampler, is_failure)
        else:
            point = generator.shrink_point(failure.point, is_failure)
    return _simplify_greedily(results[get_point_key(point)], generator.sampler, compare_at)


def _find_simple_matrices(start: Point, sampler: DomainSampler, is_failure: Callable[[Point], bool]) -> Point:
    complexity = _measure_point(start)
    with suppress(BudgetExceededError):
        for point in map(sampler.build_point, select_simple_matrices(sampler)):
            if point is not None and _measure_point(point) < complexity and is_failure(point):
                return point
    return start


def _simplify_greedily(
    failure: ExampleResult, sampler: DomainSampler, compare_at: Callable[[Point], ExampleResult]
) -> ExampleResult:
    attempted, has_improved = {get_point_key(failure.point)}, True
    remaining_entries = MAX_CANDIDATE_ENTRIES
    with suppress(BudgetExceededError):
        while has_improved:
            has_improved, complexity = False, _measure_point(failure.point)
            entry_count = count_entries(failure.point)
            for changes in _generate_changes(failure.point, sampler):
                if (remaining_entries := remaining_entries - entry_count) < 0:
                    return failure
                point = sampler.build_point(select_existing(failure.point | changes))
                if point is None or _measure_point(point) >= complexity or get_point_key(point) in attempted:
                    continue
                if len(attempted) > MAX_ATTEMPTS or sampler.evaluator.budget.is_exhausted:
                    return failure
                attempted.add(get_point_key(point))
                if (result := compare_at(point)).status is failure.status:
                    failure, has_improved = result, True
                    break
    return failure


def _measure_point(point: Point) -> float:
    return sum(map(measure_complexity, point.values()))


def measure_complexity(value: Value) -> float:
    """The shrink order: significant digits first, then length, leading digits and sign."""
    if isinstance(value, tuple):
        return sum(ENTRY_COMPLEXITY + measure_complexity(entry) for entry in value)
    if not isinstance(value, fmpq):
        return IRRATIONAL_COMPLEXITY
    if value.height_bits() > MAX_PRINTABLE_BITS:
        return 10 * ENTRY_COMPLEXITY
    numerator, denominator = str(abs(value.p)), str(value.q)
    significant_digits = len(numerator.rstrip("0")) + len(denominator.rstrip("0"))
    leading_digits = int(numerator[0]) + 1.5 * int(denominator[0])
    return float(
        2 * significant_digits + len(numerator + denominator) / 4 + leading_digits / 40 + 0.04 * (value < 0)
    )


def _generate_changes(point: Point, sampler: DomainSampler) -> Iterator[Point]:
    for variable in sampler.length_variables:
        yield from _delete_entries(point, variable, sampler)
    scalars = [variable.name for variable in sampler.variables if not variable.shape]
    for simple in SIMPLE_VALUES[:4]:
        yield dict.fromkeys(scalars, simple)
    for name, value in point.items():
        equal_names = [other for other in scalars if point[other] == value]
        for candidate in _generate_candidates(value):
            yield {name: candidate}
            if len(equal_names) > 1:
                yield dict.fromkeys(equal_names, candidate)
    # The failure may depend on a product, a ratio or a difference of two symbols.
    for first, second in permutations(scalars, 2):
        if isinstance(a := point[first], fmpq) and isinstance(b := point[second], fmpq) and a:
            moves = ((1, b * a), (1, b / a), (0, b - a), (1, b - a + 1))
            yield from ({first: fmpq(simple), second: adjusted} for simple, adjusted in moves)


def _delete_entries(
    point: Point, length_variable: VariableConstraints, sampler: DomainSampler
) -> Iterator[Point]:
    """Either half of the indices, or one of them, from every axis that has this length."""
    axes = {v.name: [n == length_variable.symbol for n in v.shape] for v in sampler.variables if v.shape}
    if not any(map(any, axes.values())):
        return
    length = int(to_sympy(point[length_variable.name]))
    for start, stop in [(length // 2, length), (0, length // 2), *((n, n + 1) for n in range(length))]:
        remaining: Point = {name: _delete_range(point[name], axes[name], start, stop) for name in axes}
        yield remaining | {length_variable.name: fmpq(length - stop + start)}


def _delete_range(value: Value, is_shortened: list[bool], start: int, stop: int) -> Value:
    if not isinstance(value, tuple):
        return value
    entries = (*value[:start], *value[stop:]) if is_shortened[0] else value
    return tuple(_delete_range(entry, is_shortened[1:], start, stop) for entry in entries)


def _generate_matrix_candidates(rows: Rows) -> Iterator[Value]:
    """The identity, a rescaling, and changes to one entry that keep a symmetric matrix symmetric."""
    row_indices, column_indices = range(len(rows)), range(len(rows[0]))
    yield tuple(tuple(fmpq(int(i == j)) for j in column_indices) for i in row_indices)
    if magnitudes := [abs(entry) for entry in iterate_entries(rows) if entry]:
        for unit in (max(magnitudes), max(magnitudes) / 9, min(magnitudes)):
            yield tuple(tuple(fmpq((entry / unit).round()) for entry in row) for row in rows)
    if rows != tuple(zip(*rows, strict=True)):
        return
    for row, column in combinations(row_indices, 2):
        for simpler in _generate_candidates(rows[row][column]):
            yield tuple(
                tuple(simpler if {i, j} == {row, column} else rows[i][j] for j in column_indices)
                for i in row_indices
            )


def _generate_candidates(value: Value) -> Iterator[Value]:
    if isinstance(value, tuple):
        yield from (map_entries(lambda _: simple, value) for simple in SIMPLE_VALUES[:2])  # noqa: B023
        if get_matrix_shape(value):
            yield from _generate_matrix_candidates(value)
        for index, entry in enumerate(value):
            yield from (
                (*value[:index], simpler, *value[index + 1 :]) for simpler in _generate_candidates(entry)
            )
        return
    candidates: list[Value] = [*SIMPLE_VALUES, *map(fmpq, range(5, 11))]
    if isinstance(value, fmpq) and value and value.height_bits() < 2 * MAX_PRINTABLE_BITS:
        exact = Fraction(int(value.p), int(value.q))
        exponent, sign = len(str(abs(exact.numerator))) - len(str(exact.denominator)), 1 if exact > 0 else -1
        exponents = (exponent // 2, exponent * 3 // 4, exponent - 1, exponent, exponent + 1)
        fractions = [sign * Fraction(10) ** n for n in exponents]
        fractions += [round(exact, digits - exponent) for digits in (0, 1, 2, 4, 8)]
        fractions += [exact.limit_denominator(10**n) for n in (0, 1, 2, 4)]
        fractions += [-exact, exact - 1, Fraction(exact // 2)]
        candidates += [fmpq(fraction.numerator, fraction.denominator) for fraction in fractions]
    complexity = measure_complexity(value)
    yield from sorted((c for c in candidates if measure_complexity(c) < complexity), key=measure_complexity)
