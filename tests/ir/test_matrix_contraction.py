from random import Random

import pytest
from sympy import DiagMatrix, Identity, ImmutableMatrix, Inverse, MatrixSymbol, OneMatrix, Sum, symbols

from poolproof import check, claim, equal, matrix, natural, real
from poolproof.ir.matrix_contraction import contract_entries

n, p = symbols("n p")
SHAPES = {"A": (n, n), "X": (n, p), "x": (n, 1), "u": (n, 1)}
SIZES = {n: 3, p: 2}


@pytest.mark.parametrize(
    "build_entry",
    [
        lambda A, X, x, u: (x.T * A * u)[0, 0],
        lambda A, X, x, u: (x.T * x)[0, 0],
        lambda A, X, x, u: (X * Inverse(X.T * X) * X.T * A)[1, 2],
        lambda A, X, x, u: (x.T * (A * A.T + A) * A**2 * u)[0, 0],
        lambda A, X, x, u: (x.T * DiagMatrix(u) * x)[0, 0],
        lambda A, X, x, u: ((x - u).T * (2 * A + Identity(A.rows) + OneMatrix(*A.shape)) * X)[0, 1],
    ],
)
def test_contracted_entry_matches_explicit_matrices(build_entry):
    random, matrices = Random(1), [MatrixSymbol(name, *shape) for name, shape in SHAPES.items()]
    values = [
        ImmutableMatrix(rows.subs(SIZES), columns.subs(SIZES), lambda *_: random.randint(-9, 9))
        for rows, columns in (symbol.shape for symbol in matrices)
    ]
    entry = build_entry(*matrices)
    assert entry.has(Sum)
    assert not contract_entries(entry).has(Sum)
    over = {n: natural, p: natural} | dict.fromkeys(matrices, matrix(real))
    point = SIZES | dict(zip(matrices, values, strict=True))
    assert check(claim(equal(entry, build_entry(*values).doit()), over=over), at=point)
