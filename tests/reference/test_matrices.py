import numpy as np
import pytest
import sympy
from sympy import (
    Adjoint,
    BlockDiagMatrix,
    BlockMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    Eq,
    HadamardPower,
    HadamardProduct,
    Identity,
    ImmutableMatrix,
    Integral,
    Inverse,
    KroneckerProduct,
    Limit,
    MatAdd,
    MatMul,
    MatPow,
    MatrixSymbol,
    Mul,
    OneMatrix,
    Piecewise,
    Rational,
    S,
    Sum,
    Trace,
    ZeroMatrix,
    log,
    oo,
    sqrt,
    symbols,
)

from poolproof.reference.evaluation import ReferenceEvaluator, evaluate_reference
from poolproof.reference.matrices import select_entry
from poolproof.reference.numbers import AbstentionError, UndefinedError

n, p, k, s, t = symbols("n p k s t")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
X, v = MatrixSymbol("X", n, p), MatrixSymbol("v", n, 1)
a = np.array([[0, 2, 1], [3, 1, -1], [2, 5, 7]])
b = np.array([[1, -2, 4], [2, 3, 1], [-1, 1, 2]])
x, column = np.array([[1, 2], [3, -4], [5, 7]]), np.array([[2], [-1], [3]])
SINGULAR = np.array([[1, 2, 3], [4, 5, 6], [7, 8, 9]])
inv = np.linalg.inv


def create_point(scale, first=a):
    arrays = {A: first, B: b, X: x, v: column}
    matrices = {
        symbol: tuple(tuple(map(S, row)) for row in array.tolist()) for symbol, array in arrays.items()
    }
    return {n: S(len(first)), p: S(2), t: scale} | matrices


NODES = {
    "sum": (t * A + B, lambda t: t * a + b),
    "product": (MatMul(X.T, t * A, B), lambda t: t * x.T @ a @ b),
    "adjoint": (Adjoint(X), lambda t: x.T),
    "inverse": (Inverse(A + t * B), lambda t: inv(a + t * b)),
    "power": (MatPow(A + t * B, n + 3), lambda t: np.linalg.matrix_power(a + t * b, 6)),
    "negative power": (MatPow(A + t * B, -n), lambda t: np.linalg.matrix_power(a + t * b, -3)),
    "zeroth power": (MatPow(A, n - 3), lambda t: np.eye(3)),
    "constants": (MatAdd(t * Identity(n), OneMatrix(n, n), ZeroMatrix(n, n)), lambda t: t * np.eye(3) + 1),
    "explicit": (Inverse(ImmutableMatrix([[t, 1], [2, n]])), lambda t: inv([[t, 1], [2, 3]])),
    "blocks": (
        Inverse(BlockMatrix([[t * A, X], [X.T, Identity(p)]])),
        lambda t: inv(np.block([[t * a, x], [x.T, np.eye(2)]])),
    ),
    "block diagonal": (
        BlockDiagMatrix(t * X, A),
        lambda t: np.block([[t * x, np.zeros((3, 3))], [np.zeros((3, 2)), a]]),
    ),
    "kronecker": (KroneckerProduct(X, A + t * B), lambda t: np.kron(x, a + t * b)),
    "hadamard": (HadamardProduct(A, t * B), lambda t: a * b * t),
    "hadamard power": (HadamardPower(t * B, -2), lambda t: (t * b) ** -2),
    "diagonal": (DiagMatrix(v), lambda t: np.diag(column[:, 0])),
    "slice": (A[1:n, :p], lambda t: a[1:, :2]),
    "determinant": (Determinant(A + t * B), lambda t: np.linalg.det(a + t * b)),
    "pivoted determinant": (Determinant(A), lambda t: np.linalg.det(a)),
    "trace": (Trace(A * Inverse(A + t * B)), lambda t: np.trace(a @ inv(a + t * b))),
    "nested sums": ((v.T * Inverse(A) * X)[0, 1], lambda t: (column.T @ inv(a) @ x)[0, 1]),
    "kronecker delta": ((A + t * Identity(n))[p, n - 1], lambda t: a[2, 2] + t),
    "gradient": (Derivative(log(Determinant(A + t * B) ** 2), A), lambda t: 2 * inv(a + t * b).T),
    "scaled gradient": (Mul(t, Derivative(Trace(X.T * A * X), X)), lambda t: t * (a + a.T) @ x),
    "derivative by entry": (Derivative(Trace(A * B), A[0, p]), lambda t: b[2, 0]),
    "derivative by scalar": (
        Derivative(Inverse(A + t * B), t),
        lambda t: -inv(a + t * b) @ b @ inv(a + t * b),
    ),
    "substitution": (sympy.Subs(Derivative(s**2 * X, s), s, t), lambda t: 2 * t * x),
    "limit": (Limit(Inverse(t * A + B / s), s, oo), lambda t: inv(t * a)),
    "finite sum": (Sum(MatPow(t * A, k), (k, 1, p)), lambda t: t * a + t**2 * a @ a),
    "double sum": (Sum(k * s * A, (s, 1, k), (k, 1, n)), lambda t: 25 * a),
    "integral": (Integral(s * v, (s, 0, t)), lambda t: t**2 / 2 * column),
}


@pytest.mark.parametrize("scale", [Rational(2, 7), sqrt(2)], ids=["exact", "mpmath"])
@pytest.mark.parametrize("name", NODES)
def test_node_matches_numpy(name, scale):
    expr, compute_expected = NODES[name]
    expected = np.atleast_2d(compute_expected(float(scale)))
    reference = ReferenceEvaluator(create_point(scale))
    for index in np.ndindex(expected.shape):
        value = reference.compute_value(select_entry(expr, *index), 50)
        assert float(value) == pytest.approx(expected[index], rel=1e-9, abs=1e-12)


@pytest.mark.parametrize(
    "expr", [Trace(Inverse(A)), Trace(MatPow(A, -2)), 1 / Determinant(A), A[n, 0]], ids=str
)
def test_exactly_undefined_value_is_detected(expr):
    with pytest.raises(UndefinedError):
        evaluate_reference(expr, create_point(S.One, SINGULAR), 50)


@pytest.mark.parametrize("matrix", [SINGULAR, np.outer([1, 3, 7], [5, 11, 13]), a * [0, 1, 1]], ids=str)
@pytest.mark.parametrize(
    "expr",
    [
        Trace(Inverse(MatMul(t, A))),
        Piecewise((1, Determinant(MatMul(t, A)) > 0)),
        sympy.sign(Determinant(MatMul(t, A))),
    ],
    ids=str,
)
def test_rounded_singular_matrix_cannot_contradict(expr, matrix):
    try:
        estimate = evaluate_reference(expr, create_point(sqrt(2), matrix), 50)
    except AbstentionError:
        estimate = None
    assert estimate is None or estimate.is_heuristic


def test_symmetry_guard_is_exact_or_abstains():
    inverse = Inverse(MatAdd(A * A.T, t * Identity(n)))
    asymmetry = MatAdd(inverse, MatMul(-1, sympy.Transpose(inverse)))
    guarded = Piecewise((1, Eq(Trace(MatMul(asymmetry, asymmetry)), 0, evaluate=False)))
    assert evaluate_reference(guarded, create_point(Rational(1, 3)), 50).value == 1
    with pytest.raises(AbstentionError):
        evaluate_reference(guarded, create_point(sqrt(2)), 50)


def test_ill_conditioning_shows_in_the_error_estimate():
    estimate = evaluate_reference(Trace(Inverse(A + t * B)), create_point(sqrt(2) / 10**9, SINGULAR), 100)
    assert 2**-80 < estimate.error / abs(estimate.value) < 2**-50


def test_large_operation_abstains_before_spending_work():
    reference = ReferenceEvaluator({n: S(100)}, remaining_work=1e5)
    with pytest.raises(AbstentionError):
        reference.compute_value(Determinant(OneMatrix(n, n)), 50)
    assert reference.remaining_work > 9e4
