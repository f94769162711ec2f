import math
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from sympy import (
    Determinant,
    Inverse,
    Matrix,
    MatrixSymbol,
    Max,
    Piecewise,
    Rational,
    Sum,
    cosh,
    exp,
    floor,
    log,
    pi,
    sin,
    symbols,
)

from poolproof import (
    at_most,
    between,
    check,
    claim,
    computes,
    full_rank,
    less,
    matrix,
    natural,
    positive,
    positive_definite,
    real,
    vector,
)
from poolproof.claims.literal_parser import parse_value
from poolproof.errors import InvalidInput
from poolproof_bayes.model import Group, Groups, J, j, s2, tau2, unit, v, y

pytestmark = pytest.mark.slow

n, t, x = symbols("n t x")
A, z = MatrixSymbol("A", n, n), MatrixSymbol("z", n, 1)
groups = {J: natural, y: vector(between(-100, 100), J), v: vector(between(1, 400), J)}
weights, squares = Sum(1 / v[j], (j, 1, J)), Sum(1 / v[j] ** 2, (j, 1, J))
dersimonian_laird = Max(0, (Groups(J, 0).misfit - (J - 1)) / (weights - squares / weights))


def estimate_untruncated(J, y, v):
    w = 1 / v
    return ((w * (y - (w * y).sum() / w.sum()) ** 2).sum() - (J - 1)) / (w.sum() - (w**2).sum() / w.sum())


def compute_density(x, variance):
    return np.exp(-(x**2) / (2 * variance)) / np.sqrt(2 * np.pi * variance)


@pytest.mark.parametrize(
    ("function", "formula", "domain"),
    [
        (lambda x: np.log1p(x), log(1 + x), positive),
        (lambda x: np.sin(x), sin(x), real),
        (lambda x: np.exp(x), exp(x), real),
        (lambda x: math.exp(x), exp(x), real),
        (lambda x: np.log(x * x * x) / 3, log(x), between(1, 2)),
    ],
    ids=["stable", "ill-conditioned", "overflow and underflow", "overflow raises", "backward stable"],
)
def test_sound_code_passes(function, formula, domain):
    assert check(claim(computes(function, formula), over={x: domain})).verdict == "tested"


@pytest.mark.parametrize(
    ("function", "formula", "over", "expected_message"),
    [
        (lambda x: np.log(1 + x), log(1 + x), {x: positive}, "of 16 digits"),
        (lambda x: np.float32(x) / 3, x / 3, {x: between(1, 2)}, "of 16 digits"),
        (lambda x: 1 / float(x) * x * x, x, {x: real}, "raises ZeroDivisionError"),
        (
            lambda s2, tau2: (1 - tau2 / (tau2 + s2)) * tau2,
            Group().variance,
            {s2: positive, tau2: positive},
            "of 16 digits",
        ),
        (
            lambda x: compute_density(x, 5) / (compute_density(x, 2) + compute_density(x, 5)),
            unit(4, x).marginal / (unit(1, x).marginal + unit(4, x).marginal),
            {x: real},
            "gives nan",
        ),
    ],
    ids=["cancellation", "float32", "exception", "one minus the weight", "densities underflow"],
)
def test_faulty_code_is_refuted(function, formula, over, expected_message):
    result = check(claim(computes(function, formula), over=over))
    assert result.verdict == "refuted"
    assert expected_message in result.reason


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("function", "formula", "domain"),
    [
        (lambda x: x if x > 20 else np.log1p(np.exp(x)), log(1 + exp(x)), real),
        (lambda x: np.exp(x) if x < -22 else np.logaddexp(0, x), log(1 + exp(x)), real),
        (lambda x: x - np.log(2) if x > 11 else np.log(np.cosh(x)), log(cosh(x)), between(1, 1000)),
        (lambda x: 1.0 if x < 4e-6 else np.sin(x) / x, sin(x) / x, positive),
    ],
    ids=["softplus above", "softplus below", "log cosh", "series"],
)
def test_early_switch_to_approximation_is_refuted(function, formula, domain, seed):
    assert check(claim(computes(function, formula), over={x: domain}), seed=seed).verdict == "refuted"


def test_fault_on_diagonal_is_found_for_costly_formula():
    def sum_with_fault(a, b):
        return math.nan if a == b == 2 / 3 else math.fsum(1 / (a + b * k) for k in range(401))

    a, b, k = symbols("a b k")
    over = dict.fromkeys((a, b), between(Rational(1, 10**9), 10**4))
    assert (
        check(claim(computes(sum_with_fault, Sum(1 / (a + b * k), (k, 0, 400))), over=over)).verdict
        == "refuted"
    )


def test_variance_estimate_must_be_truncated_at_zero():
    def check_function(function):
        return check(claim(computes(function, dersimonian_laird, 9), over=groups, given=[at_most(2, J)]))

    wrong = check_function(estimate_untruncated)
    assert (wrong.verdict, wrong.witness["J"]) == ("refuted", 2)
    assert check_function(lambda J, y, v: max(0, estimate_untruncated(J, y, v))).verdict == "tested"


@pytest.mark.parametrize(
    ("function", "formula", "verdict"),
    [
        (lambda x: np.sin(np.pi * x), sin(pi * x), "tested"),
        (lambda x: np.sin(np.pi * x) if x > 0 else 0, Piecewise((sin(pi * x), x > 0), (0, True)), "tested"),
        (lambda x: np.sin(np.pi * x) if abs(x) < 1e15 else 1.001, sin(pi * x), "refuted"),
        (lambda x: np.floor(x) if x != 1 else 0.5, floor(x), "refuted"),
    ],
    ids=["oscillation", "oscillation in a branch", "beyond the maximum", "inside a jump"],
)
def test_tolerance_covers_exactly_the_range_of_the_formula(function, formula, verdict):
    assert check(claim(computes(function, formula), over={x: real}), examples=20).verdict == verdict


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_arguments_stay_in_domain_after_rounding(dtype):
    arguments = []
    statement = claim(
        computes(lambda x, t: arguments.append((x, t)) or x, x, dtype=dtype),
        over={x: between(0, 1), t: between(0, 1)},
        given=[less(x, t)],
    )
    near_one = 1 - Rational(1, 10**30)
    assert check(statement, at={x: Rational(1, 2), t: near_one})
    assert check(statement, at={x: Rational(1, 2), t: near_one / 2 + Rational(1, 10**30)})
    assert check(statement, examples=20)
    assert all(0 < first < second < 1 and type(first) is dtype for first, second in arguments)


def solve_in_place(n, A, z):
    solution = np.linalg.solve(A, z[:, 0])
    A[:] = z[:] = 0
    return solution


def compute_log_determinant(n, A, z):
    return 2 * np.log(np.diag(np.linalg.cholesky(A))).sum()


@pytest.mark.parametrize(
    ("function", "formula", "domain", "verdict"),
    [
        (solve_in_place, Inverse(A) * z, full_rank, "tested"),
        (lambda n, A, z: np.linalg.inv(A), Inverse(A), positive_definite, "tested"),
        (lambda n, A, z: (np.linalg.det(A), A @ z), (Determinant(A), A * z), full_rank, "tested"),
        (compute_log_determinant, log(Determinant(A)), positive_definite, "tested"),
        (lambda n, A, z: np.linalg.solve(A.T, z), Inverse(A) * z, full_rank, "refuted"),
        (lambda n, A, z: np.linalg.inv(A + 1e-9 * np.eye(n)), Inverse(A), positive_definite, "refuted"),
        (lambda n, A, z: (np.linalg.det(A), A.T @ z), (Determinant(A), A * z), full_rank, "refuted"),
    ],
    ids=["solve", "inverse", "tuple", "Cholesky", "transposed", "jitter", "second entry"],
)
def test_matrix_code_is_judged_normwise(function, formula, domain, verdict):
    statement = claim(computes(function, formula), over={n: natural, A: domain, z: matrix(between(1, 2))})
    assert check(statement, examples=20).verdict == verdict


@pytest.mark.parametrize("size", [6, 10, 12, 16, 20])
def test_inverse_of_hilbert_matrix_is_not_refuted(size):
    hilbert = [[Rational(1, i + j + 1) for j in range(size)] for i in range(size)]
    statement = claim(computes(lambda n, A: np.linalg.inv(A), Inverse(A)), over={n: natural, A: full_rank})
    result = check(statement, at={A: hilbert})
    assert (result.examples, result.witness) == (1, None)


@pytest.mark.parametrize("convert", [int, Fraction, Decimal, mpmath.mpf, lambda value: np.array([value])])
def test_result_types_are_converted(convert):
    def check_offset(offset):
        relation = computes(lambda n: convert(3**n * offset), 3**n)
        return check(claim(relation, over={n: natural}), at={n: 100}).verdict

    assert (check_offset(1), check_offset(2)) == ("tested", "refuted")


@pytest.mark.parametrize("value", [None, "1", [1, 1, 1], [[1], [1, 1]], {}, object(), 1 + 1j])
@pytest.mark.parametrize("formula", [1, (1, 1), Matrix([1, 1])])
def test_malformed_result_is_refuted(value, formula):
    assert check(claim(computes(lambda: value, formula))).verdict == "refuted"


def test_positional_function_gets_symbols_in_order_of_over():
    relation = computes(np.subtract, x - t)
    assert check(claim(relation, over={x: between(1, 2), t: between(3, 4)}), examples=10)
    assert not check(claim(relation, over={t: between(3, 4), x: between(1, 2)}), examples=10)
    assert check(claim(computes(math.log, log(x)), over={x: positive}), examples=10)


@pytest.mark.parametrize(
    "relation",
    [
        computes(np.sin, sin(x), 7, dtype=np.float32),
        computes(np.sin, sin(x), dtype=int),
        computes(np.sin, ()),
        computes(np.hypot, x),
    ],
    ids=["digits", "dtype", "empty tuple", "argument count"],
)
def test_invalid_relation_is_rejected(relation):
    with pytest.raises(InvalidInput):
        claim(relation, over={x: real})


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_witness_prints_as_float_and_replays(dtype):
    statement = claim(computes(lambda x: np.log(1 + x), log(1 + x), dtype=dtype), over={x: positive})
    result = check(statement)
    text = result.witness_text["x"]
    assert text == repr(float(text))
    for value in (result.witness["x"], float(text), parse_value(text)):
        assert check(statement, at={x: value}).witness == result.witness
