import pytest
from sympy import (
    BlockMatrix,
    Determinant,
    Identity,
    Inverse,
    MatAdd,
    MatMul,
    MatrixSymbol,
    OneMatrix,
    Trace,
    Transpose,
    ZeroMatrix,
    symbols,
)

from poolproof import Verdict, claim, equal, full_rank, matrix, natural, real
from poolproof.claims.notation import format_expression
from poolproof.claims.validation import validate_claim
from poolproof.engine.mutation import generate_mutants, has_identical_sides
from poolproof.settings import Settings

pytestmark = pytest.mark.poolproof_no_autocheck

n, p = symbols("n p")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
X, x = MatrixSymbol("X", n, p), MatrixSymbol("x", n, 1)
SQUARE = {n: natural, A: full_rank, B: full_rank}


def get_left_mutants(statement):
    """Maps the text of each mutated left side to whether it may survive."""
    return {
        format_expression(mutant.claim.relation.sides[0]): mutant.may_survive
        for mutant in generate_mutants(statement)
        if mutant.change.startswith("side 1")
    }


def test_product_mutants_drop_transpose_drop_inverse_and_swap():
    assert get_left_mutants(claim(equal(MatMul(A.T, Inverse(B)), A), over=SQUARE)) == {
        "2*A.T*Inverse(B)": False,
        "-A.T*Inverse(B)": False,
        "A.T*B": False,
        "A*Inverse(B)": True,
        "Inverse(B)*A.T": True,
    }


def test_mutants_keep_other_factors_unevaluated():
    mutants = get_left_mutants(claim(equal(MatMul(Inverse(A), A, B.T), B.T), over=SQUARE))
    assert {"2*Inverse(A)*A*B.T", "Inverse(A)*A*B"} <= set(mutants)


def test_mutants_with_mismatched_shapes_are_discarded():
    statement = claim(equal(X.T * X, Identity(p)), over={n: natural, p: natural, X: matrix(real)})
    assert set(get_left_mutants(statement)) == {"2*X.T*X", "-X.T*X"}
    for mutant in generate_mutants(statement):
        validate_claim(mutant.claim.relation, mutant.claim.over, [], "")


def test_zero_matrix_becomes_ones():
    statement = claim(equal(ZeroMatrix(n, n), A * B), over=SQUARE)
    assert list(get_left_mutants(statement)) == [format_expression(OneMatrix(n, n))]


def test_blocks_and_entries_are_mutated():
    blocks = claim(equal(BlockMatrix([[MatAdd(A, B), B.T]]), BlockMatrix([[A, B]])), over=SQUARE)
    assert {"BlockMatrix([[A - B, B.T]])", "BlockMatrix([[A + B, B]])"} <= set(get_left_mutants(blocks))
    entry = claim(equal((x.T * Inverse(A) * x)[0, 0], Trace(B)), over=SQUARE | {x: matrix(real)})
    assert "(x.T*A*x)[0, 0]" in get_left_mutants(entry)


def test_equal_entries_are_identical_sides():
    over = {n: natural, A: full_rank, x: matrix(real)}
    assert has_identical_sides(claim(equal((x.T * A * x)[0, 0], (x.T * A * x)[0, 0]), over=over))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("relation", "survivor_count"),
    [
        (equal(Transpose(Inverse(A * B)), MatMul(Inverse(A.T), Inverse(B.T))), 0),
        (equal(Determinant(MatMul(A.T, B)), Determinant(A) * Determinant(B)), 2),
    ],
)
def test_only_equivalent_mutants_survive(relation, survivor_count):
    mutants = generate_mutants(claim(relation, over=SQUARE))
    survivors = [mutant for mutant in mutants if mutant.run(Settings()).verdict is not Verdict.REFUTED]
    assert len(survivors) == survivor_count
    assert all(mutant.may_survive for mutant in survivors)
