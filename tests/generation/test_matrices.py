from itertools import islice, product

import pytest
from flint import fmpq
from hypothesis import given, settings
from sympy import Identity, ImmutableMatrix, IndexedBase, MatrixSymbol, Rational, Trace, symbols

from poolproof import (
    at_most,
    between,
    claim,
    equal,
    full_rank,
    less,
    matrix,
    natural,
    positive,
    positive_definite,
    real,
    simplex,
    vector,
)
from poolproof.generation.examples import ExampleGenerator
from poolproof.generation.points import convert_point
from poolproof.generation.sampler import DomainSampler
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget
from poolproof.search.structured_matrices import select_structured_matrices
from poolproof.settings import Settings
from poolproof.strategies import from_domain

i, n, p = symbols("i n p")
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, p)
TRIVIAL_RELATION = equal(1, 1)


def build_sampler(over, conditions=(), relation=TRIVIAL_RELATION):
    return DomainSampler(claim(relation, over, conditions), Evaluator(WorkBudget(1e8)), {})


def generate_points(sampler, count=100):
    examples = ExampleGenerator(sampler, Settings(), is_cheap=True).generate_examples(lambda: 12)
    return [convert_point(example.point) for example in islice(examples, count)]


def test_dimensions_are_independent_and_cover_range():
    points = generate_points(build_sampler({n: natural, p: natural, X: matrix(real)}), 200)
    assert {point["n"] for point in points} == {point["p"] for point in points} == set(range(1, 9))
    assert {point["n"] - point["p"] for point in points} >= {-1, 0, 1}
    assert all(point["X"].shape == (point["n"], point["p"]) for point in points)


@pytest.mark.parametrize("scalars", [(n, i), (i, n)])
def test_index_covers_range(scalars):
    points = generate_points(build_sampler(dict.fromkeys(scalars, natural) | {A: full_rank}, [less(i, n)]))
    assert all(point["i"] < point["n"] <= 16 for point in points)
    assert {point["i"] for point in points} >= {0, 1, 2, 3}
    assert any(point["i"] == point["n"] - 1 > 0 for point in points)


@pytest.mark.parametrize(
    ("entries", "is_member"),
    [
        (positive, lambda entry: entry > 0),
        (natural, lambda entry: entry.is_Integer and entry >= 0),
        (between(Rational(1, 3), 1), lambda entry: Rational(1, 3) < entry < 1),
    ],
)
def test_entries_are_in_entry_domain(entries, is_member):
    points = generate_points(build_sampler({n: natural, A: matrix(entries)}), 40)
    assert len(points) == 40
    assert all(is_member(entry) for point in points for entry in point["A"])


def test_dimension_without_matrix_symbol_starts_at_one():
    sampler = build_sampler({n: natural}, relation=equal(Trace(Identity(n)), n))
    assert [point["n"] for point in generate_points(sampler)] == list(range(1, 17))


def test_nested_vector_has_rows_in_inner_domain():
    points = generate_points(build_sampler({n: natural, IndexedBase("y"): vector(simplex(3), n)}), 30)
    tables = [point["y"] for point in points if point["n"]]
    assert tables
    assert all(table.cols == 3 and sum(row) == 1 for table in tables for row in table.tolist())


@settings(max_examples=20, derandomize=True, deadline=None)
@given(from_domain(positive_definite))
def test_from_domain_draws_positive_definite_matrices(value):
    assert isinstance(value, ImmutableMatrix)
    assert value == value.T
    assert all(value[:size, :size].to_DM().det() > 0 for size in range(1, value.rows + 1))


def test_structured_matrices_include_cancelling_pairs_and_large_dimensions():
    sampler = build_sampler({n: natural, A: full_rank, B: full_rank}, [at_most(2, n)])
    points = list(filter(None, map(sampler.build_point, select_structured_matrices(sampler))))
    assert {point["n"] for point in points} >= set(map(fmpq, (2, 3, 4, 12, 16)))
    assert any(
        all(point["A"][row][column] == -point["B"][row][column] for row, column in product((0, 1), repeat=2))
        for point in points
    )
