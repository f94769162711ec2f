import pytest
from sympy import (
    BlockDiagMatrix,
    BlockMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    Inverse,
    KroneckerProduct,
    Limit,
    MatrixSymbol,
    Trace,
    exp,
    oo,
    sqrt,
    symbols,
)

from poolproof import InvalidInput, at_most, claim, equal, matrix, natural, real
from poolproof.ir.matrix_shapes import get_shape

n, p, t = symbols("n p t")
A, X, x = MatrixSymbol("A", n, n), MatrixSymbol("X", n, p), MatrixSymbol("x", n, 1)
OVER = {n: natural, p: natural, A: matrix(real), X: matrix(real), x: matrix(real)}


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (X.T * Inverse(A), (p, n)),
        (BlockMatrix([[A, X]]), (n, n + p)),
        (BlockDiagMatrix(A, X), (2 * n, n + p)),
        (KroneckerProduct(X, x), (n**2, p)),
        (DiagMatrix(x), (n, n)),
        (X[:, 0], (n, 1)),
        (Derivative(Trace(X.T * X), X), (n, p)),
        (2 * Derivative(t * X, t), (n, p)),
        ((x.T * A * x)[0, 0], ()),
    ],
)
def test_shape_is_inferred(expr, expected):
    assert get_shape(expr) == expected


@pytest.mark.parametrize(
    ("relation", "message"),
    [
        (equal(X * A, X), "n×p and n×n"),
        (equal(X + X.T, X), "n×p and p×n|p×n and n×p"),
        (equal(X, X.T), "n×p and p×n"),
        (equal((X * X)[0, 0], 0), "do not conform"),
        (equal(Trace(X), Determinant(A)), "square"),
        (equal(Inverse(X), X), "square"),
        (equal(exp(x.T * x), 1), "Trace"),
        (equal(sqrt(x.T * x), 1), "Trace"),
        (equal(x.T * x, 1), "Trace"),
        (equal(Derivative(x.T * x, x), 2 * x), "Trace"),
        (equal(A, 0), "ZeroMatrix"),
        (equal(A[-1, 0], 0), "negative index"),
        (at_most(A, 2 * A), "quadratic form"),
        (equal(Limit(Trace(A) / n, n, oo), 0), "varies a dimension"),
    ],
)
def test_malformed_relation_names_the_cause(relation, message):
    with pytest.raises(InvalidInput, match=message):
        claim(relation, over=OVER)
