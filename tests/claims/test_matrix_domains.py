from itertools import product

import pytest
from flint import fmpq
from sympy import (
    Identity,
    ImmutableMatrix,
    IndexedBase,
    KroneckerProduct,
    Matrix,
    MatrixSymbol,
    Rational,
    Trace,
    symbols,
)

from poolproof import (
    InvalidInput,
    check,
    claim,
    equal,
    full_rank,
    less,
    matrix,
    natural,
    observed,
    positive,
    positive_definite,
    real,
    symmetric,
    vector,
)
from poolproof.claims.claim import parse_point
from poolproof.claims.literal_parser import parse_value
from poolproof.claims.printing import format_value
from poolproof.claims.results import ReasonCode
from poolproof.generation.points import to_sympy
from poolproof.ir.matrix_shapes import MAX_DIMENSION

n, p = symbols("n p")
A, X, v = MatrixSymbol("A", n, n), MatrixSymbol("X", n, p), MatrixSymbol("v", n, 1)


@pytest.mark.parametrize(
    ("domain", "is_member"),
    [
        (symmetric, lambda value: value == value.T),
        (full_rank, lambda value: value.det() != 0),
        (positive_definite, lambda value: value == value.T and value[0, 0] > 0 and value.det() > 0),
    ],
)
def test_build_value_projects_onto_domain(domain, is_member):
    for entries in product(map(fmpq, (-1, 0, 1)), repeat=4):
        rows = (entries[:2], entries[2:])
        projected = domain.build_value((2, 2), iter(entries).__next__)
        expected = bool(is_member(Matrix(to_sympy(rows))))
        assert domain.has_structure(rows, (2, 2)) == expected
        assert (projected == rows) == expected
        assert is_member(Matrix(to_sympy(projected)))


@pytest.mark.parametrize(
    "over",
    [
        {n: natural, p: natural, X: positive_definite},
        {n: positive, A: full_rank},
        {A: full_rank, n: natural},
        {n: natural, A: real},
        {n: natural, A: vector(real, n)},
        {n: natural, A: matrix(full_rank)},
        {n: matrix(real)},
        {IndexedBase("y"): matrix(real)},
        {IndexedBase("y"): vector(matrix(real), 2)},
        {IndexedBase("y"): vector(observed([1]), 2)},
        {MatrixSymbol("B", 101, 1): matrix(real)},
    ],
)
def test_claim_rejects_malformed_domain(over):
    with pytest.raises(InvalidInput):
        claim(equal(1, 1), over=over)


def test_claim_limits_dimension_of_result():
    def build_claim(size):
        product = KroneckerProduct(Identity(10), MatrixSymbol("B", size, size))
        return claim(equal(product, product.T), over={product.args[1]: symmetric})

    assert build_claim(10).error is None
    with pytest.raises(InvalidInput):
        build_claim(11)


def test_check_names_dimension_limit_for_empty_domain():
    result = check(claim(equal(A, A.T), over={n: natural, A: symmetric}, given=[less(MAX_DIMENSION, n)]))
    assert result.reason_code is ReasonCode.EMPTY_DOMAIN
    assert str(MAX_DIMENSION) in result.reason


def test_claim_rejects_real_dimension_without_matrix_symbol():
    with pytest.raises(InvalidInput):
        claim(equal(Trace(Identity(n)), n), over={n: positive})


@pytest.mark.parametrize("value", [[1, 2], [[1], [2]], Matrix([1, 2]), ImmutableMatrix([1, 2])])
def test_parse_point_accepts_column_and_infers_dimension(value):
    statement = claim(equal(v, v), over={n: natural, v: matrix(real)})
    assert parse_point(statement, {v: value}) == {"n": 2, "v": ImmutableMatrix([1, 2])}


def test_format_value_round_trips_matrix():
    value = ImmutableMatrix([[1, Rational(-1, 2)], [3, 4]])
    assert format_value(value) == "[[1, -1/2], [3, 4]]"
    assert ImmutableMatrix(parse_value(format_value(value))) == value
