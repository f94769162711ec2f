"""The search for singular matrices, shrinking and replay, through `check`."""

import pytest
from sympy import (
    Determinant,
    Identity,
    ImmutableMatrix,
    IndexedBase,
    Inverse,
    MatrixSymbol,
    OneMatrix,
    Sum,
    Trace,
    symbols,
)

from poolproof import (
    InvalidInput,
    Verdict,
    at_most,
    between,
    check,
    claim,
    counterexample,
    equal,
    full_rank,
    less,
    matrix,
    natural,
    positive,
    positive_definite,
    real,
    symmetric,
    vector,
)
from poolproof.claims.results import ReasonCode

i, j, n, p, s, t = symbols("i j n p s t")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
IDENTITY, ONES = Identity(n), OneMatrix(n, n)


def build_commutation_claim(domain):
    return claim(equal(A * B, B * A), over={n: natural, A: domain, B: domain})


@pytest.mark.parametrize(
    ("operand", "over"),
    [
        (A + B, {A: full_rank, B: full_rank}),
        (A - 17 * IDENTITY, {A: positive_definite}),
        (IDENTITY - 37 * t * ONES, {t: real}),
        (s * IDENTITY + t * ONES, {s: positive, t: real}),
        ((1 - t) * IDENTITY + t * ONES, {t: between(-1, 1)}),
    ],
)
def test_search_finds_singular_operand(operand, over):
    result = check(claim(equal(Inverse(operand), Inverse(operand)), over={n: natural} | over), examples=10)
    assert result.reason_code is ReasonCode.UNDEFINED


@pytest.mark.slow
def test_margin_search_refutes_monotonicity_of_square():
    x = MatrixSymbol("x", n, 1)
    relation = at_most(Trace(x.T * A * A * x), Trace(x.T * (A + B) * (A + B) * x))
    over = {n: natural, A: positive_definite, B: positive_definite, x: matrix(real)}
    assert check(claim(relation, over), examples=10).reason_code is ReasonCode.RELATION_FAILS


def test_search_reaches_large_dimensions():
    result = check(claim(less(Trace(IDENTITY), 10), over={n: natural, A: matrix(real)}), examples=10)
    assert result.witness["n"] == 10


@pytest.mark.parametrize("domain", [matrix(real), symmetric, positive_definite, full_rank])
def test_witness_is_small_and_replays(domain):
    statement = build_commutation_claim(domain)
    witness = check(statement).witness
    assert witness["n"] == 2
    assert isinstance(witness["A"], ImmutableMatrix)
    assert witness["A"] * witness["B"] != witness["B"] * witness["A"]
    assert all(entry.is_Integer and abs(entry) <= 5 for name in "AB" for entry in witness[name])
    assert check(statement, at=witness).verdict is Verdict.REFUTED
    assert check(counterexample(statement, at=witness)).verdict.holds


@pytest.mark.parametrize("value", [[[1, 2], [2, 1]], [[1, 0], [0]], [[1, 0, 0], [0, 1, 0]], 1, []])
def test_check_rejects_point_outside_domain(value):
    with pytest.raises(InvalidInput):
        check(build_commutation_claim(positive_definite), at={n: 2, A: value, B: [[1, 0], [0, 1]]})


def test_check_rejects_oversized_dimension():
    with pytest.raises(InvalidInput):
        check(claim(equal(Trace(IDENTITY), n), over={n: natural}), at={n: 10**6})


def test_scalar_condition_on_matrix_is_met_by_rejection():
    relation, over = equal(Inverse(A) * A, IDENTITY), {n: natural, A: matrix(real)}
    assert check(claim(relation, over, given=[less(0, Determinant(A))]), examples=10).verdict.holds


@pytest.mark.slow
def test_two_index_data_shrinks_along_both_axes():
    y = IndexedBase("y")
    total = Sum(y[i, j], (i, 1, n), (j, 1, p))
    squares = Sum(y[i, j] ** 2, (i, 1, n), (j, 1, p))
    over = {n: natural, p: natural, y: vector(vector(real, p), n)}
    assert check(claim(at_most(total**2, n * p * squares), over), examples=20).verdict.holds
    assert check(claim(at_most(total**2, n * squares), over)).witness["y"].shape == (1, 2)
