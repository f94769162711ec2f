"""True matrix identities, each with a false twin. Model-labelled."""

import pytest
from sympy import (
    BlockDiagMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    HadamardProduct,
    Identity,
    ImmutableMatrix,
    Integral,
    Inverse,
    Limit,
    MatMul,
    MatrixSymbol,
    Rational,
    Sum,
    Trace,
    cos,
    log,
    oo,
    sin,
    sqrt,
    symbols,
)

from poolproof import (
    at_most,
    check,
    claim,
    equal,
    full_rank,
    matrix,
    natural,
    positive,
    positive_definite,
    real,
)
from poolproof.engine import shrinking

i, j, k, n, t = symbols("i j k n t")
A, B, P, Q, F = (MatrixSymbol(name, n, n) for name in "ABPQF")
x, y = MatrixSymbol("x", n, 1), MatrixSymbol("y", n, 1)
IDENTITY = Identity(n)
ROTATION = ImmutableMatrix([[cos(t), -sin(t)], [sin(t), cos(t)]])
DOMAINS = {k: natural, t: positive, P: positive_definite, Q: positive_definite, F: full_rank}
DOMAINS |= dict.fromkeys((A, B, x, y), matrix(real))
IDENTITIES = {
    "push-through": (
        Inverse(IDENTITY + P * Q) * P,
        P * Inverse(IDENTITY + Q * P),
        P * Inverse(IDENTITY + P * Q),
    ),
    "irrational entries": (Inverse(ROTATION), ROTATION.T, ROTATION),
    "irrational scale": (
        Inverse(sqrt(t) * P + Q / sqrt(t)),
        sqrt(t) * Inverse(t * P + Q),
        Inverse(t * P + Q),
    ),
    "hadamard": (DiagMatrix(x) * A * DiagMatrix(y), HadamardProduct(A, x * y.T), HadamardProduct(A, y * x.T)),
    "block diagonal": (
        Inverse(BlockDiagMatrix(P, F)),
        BlockDiagMatrix(Inverse(P), Inverse(F)),
        BlockDiagMatrix(Inverse(P), Inverse(F).T),
    ),
    "sum of entries": (Sum(A[i, j] * B[j, i], (i, 0, n - 1), (j, 0, n - 1)), Trace(A * B), Trace(A * B.T)),
    "sum of matrices": (Sum(j * A, (j, 0, k)), k * (k + 1) / 2 * A, k * (k - 1) / 2 * A),
    "gradient of a form": (Derivative((x.T * A * x)[0, 0], x), (A + A.T) * x, 2 * A * x),
    "gradient of a power": (Derivative(Trace(A**3), A), 3 * (A * A).T, 3 * A * A),
    "gradient of a determinant": (
        Derivative(Determinant(F), F),
        Determinant(F) * Inverse(F).T,
        Determinant(F) * Inverse(F),
    ),
    "derivative by an entry": (Derivative(Trace(A * B), A[0, n - 1]), B[n - 1, 0], B[0, n - 1]),
    "derivative of an inverse": (
        Derivative(Inverse(P + t * Q), t),
        -Inverse(P + t * Q) * Q * Inverse(P + t * Q),
        -((P + t * Q) ** -2) * Q,
    ),
    "derivative of a power": (
        Derivative(Trace((P + t * Q) ** k), t),
        k * Trace((P + t * Q) ** (k - 1) * Q),
        k * Trace((P + t * Q) ** k * Q),
    ),
    "limit of a matrix": (Limit(t * P * Inverse(t * P + Q) * y, t, oo), y, P * y),
    "limit of a scalar": (Limit(log(Determinant(IDENTITY + t * P)) / t, t, 0), Trace(P), Trace(P) / n),
    "integral": (
        Integral(Trace(Inverse(IDENTITY + t * P) * P), (t, 0, 1)),
        log(Determinant(IDENTITY + P)),
        log(1 + Trace(P)),
    ),
}


def check_equality(*sides):
    used = set().union(*(side.free_symbols for side in sides))
    over = {n: natural} | {symbol: domain for symbol, domain in DOMAINS.items() if symbol in used}
    return check(claim(equal(*sides), over=over, given=[at_most(k, 6)] if k in over else []), examples=15)


@pytest.mark.slow
@pytest.mark.parametrize("name", IDENTITIES)
def test_identity_holds_and_twin_is_refuted(name):
    left, right, mistaken = IDENTITIES[name]
    assert check_equality(left, right).verdict == "tested"
    assert check_equality(left, mistaken).reason_code == "relation_fails"


def test_failure_names_the_entry():
    result = check(claim(equal(ImmutableMatrix([[1, 2], [3, 4]]), ImmutableMatrix([[1, 2], [5, 4]]))))
    assert "[1, 0]" in result.reason
    assert result.values == ("3", "5")


def test_rational_matrices_are_compared_exactly():
    assert check_equality(P, P * (1 + Rational(1, 10**80))).verdict == "refuted"


def test_singular_inverse_is_undefined():
    assert check_equality(MatMul(Inverse(A), A), IDENTITY).reason_code == "undefined"


def test_index_outside_the_matrix_is_undefined():
    assert check_equality(A[1, 1], A.T[1, 1]).reason_code == "undefined"


@pytest.mark.parametrize(("corner", "holds"), [(-2, True), (2, False)])
def test_irrational_singular_point_is_found(corner, holds):
    pencil = ImmutableMatrix([[t, corner], [1, t]])
    assert bool(check_equality(MatMul(Inverse(pencil), pencil), Identity(2))) is holds


@pytest.mark.slow
@pytest.mark.parametrize(("offset", "verdict"), [(0, "tested"), (Rational(1, 10**9), "refuted")])
def test_large_nested_inverse_is_decided(offset, verdict):
    first, second = MatrixSymbol("P", 24, 24), MatrixSymbol("Q", 24, 24)
    left = Inverse(Inverse(first) + Inverse(second))
    right = first * Inverse(first + second) * second * (1 + offset)
    over = dict.fromkeys((first, second), positive_definite)
    assert check(claim(equal(left, right), over=over), examples=12).verdict == verdict


def test_infinite_entry_does_not_agree_with_finite_one():
    divergent = Limit(t * Identity(1), t, oo)
    assert check(claim(equal(divergent, ImmutableMatrix([[1]])))).verdict == "refuted"
    left = Limit(ImmutableMatrix([[t, 1]]), t, oo)
    assert check(claim(equal(left, ImmutableMatrix([[1, 1]])))).verdict == "refuted"


def test_shrinking_of_large_matrix_builds_bounded_candidates(monkeypatch):
    measured_points = []
    monkeypatch.setattr(shrinking, "MAX_CANDIDATE_ENTRIES", 10 * 12**2)
    monkeypatch.setattr(shrinking, "_measure_point", lambda point: measured_points.append(point) or 0)
    large = MatrixSymbol("large", 12, 12)
    assert check(claim(equal(large, 2 * large), over={large: positive_definite})).verdict == "refuted"
    # One for each simple matrix, and one for each candidate. Its entries alone have hundreds of candidates.
    assert 10 <= len(measured_points) < 200
