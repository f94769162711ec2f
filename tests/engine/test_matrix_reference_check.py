"""The fast path's matrices against the reference evaluator's."""

import pytest
from evaluation import TEST_BITS, create_context
from matrix_trees import MatrixTreeGenerator
from sympy import (
    Derivative,
    Determinant,
    Identity,
    Integral,
    Inverse,
    KroneckerProduct,
    Limit,
    MatrixSymbol,
    Trace,
    log,
    oo,
    symbols,
)

from poolproof import check, claim, equal, less, matrix, natural, positive_definite, real
from poolproof.engine.internal_errors import InconsistencyError
from poolproof.generation.points import from_sympy
from poolproof.ir.lowering import lower
from poolproof.ir.matrix_nodes import TransposeNode
from poolproof.ir.matrix_shapes import COLUMN, ROW, get_shape
from poolproof.numerics.matrices.numeric import NumericInterpreter
from poolproof.numerics.precision import working_precision
from poolproof.reference.evaluation import evaluate_reference
from poolproof.reference.matrices import select_entry
from poolproof.reference.numbers import AbstentionError, UndefinedError

n, p, t = symbols("n p t")
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, p)


def compare_random_tree(seed, depth):
    """Assert that both evaluators agree at a random entry. False if the reference has no value there."""
    generator = MatrixTreeGenerator(seed)
    side, point = generator.generate_side(depth), generator.generate_point()
    dimensions = {symbol: value for symbol, value in point.items() if not isinstance(value, tuple)}
    shape = [int(size.subs(dimensions)) for size in get_shape(side)] or [1, 1]
    row, column = map(generator.random.randrange, shape)
    try:
        expected = evaluate_reference(select_entry(side, row, column), point, TEST_BITS)
    except AbstentionError, UndefinedError:
        return False
    if expected.error > 1e-15 * max(abs(expected.value), 1):
        return False
    values = {symbol.name: from_sympy(value) for symbol, value in point.items()}
    with working_precision(4 * TEST_BITS):
        actual = create_context(**values, **{ROW.name: row, COLUMN.name: column}).evaluate(lower(side))
    assert float(actual) == pytest.approx(float(expected.value), rel=1e-12, abs=1e-12), (seed, side)
    return True


@pytest.mark.parametrize(("depth", "tree_count"), [(2, 25), pytest.param(3, 200, marks=pytest.mark.slow)])
def test_random_trees_match_the_reference(depth, tree_count):
    assert sum(compare_random_tree(seed, depth) for seed in range(tree_count)) > 0.8 * tree_count


@pytest.mark.parametrize(
    "relation",
    [
        less(0, Trace(Inverse(A))),
        equal(Inverse(A + B), Inverse(A) * Inverse(Inverse(A) + Inverse(B)) * Inverse(B)),
        equal(Inverse(A) * (A + B), Identity(n) + Inverse(A) * B + A * B - B * A),
    ],
    ids=["scalar", "entry", "witness"],
)
def test_wrong_inverse_is_detected(monkeypatch, relation):
    invert = NumericInterpreter.invert
    monkeypatch.setattr(NumericInterpreter, "invert", lambda self, value: invert(self, value) * 2)
    over = {n: natural} | {symbol: positive_definite for symbol in (A, B) if relation.sides[-1].has(symbol)}
    with pytest.raises(InconsistencyError):
        check(claim(relation, over=over), examples=10)


def test_wrong_off_diagonal_entry_is_detected(monkeypatch):
    """Without transposition the claim still holds, and each diagonal entry is right."""
    apply_operation = NumericInterpreter.apply_operation

    def skip_transpose(self, node):
        return self.evaluate(node.args[0]) if isinstance(node, TransposeNode) else apply_operation(self, node)

    monkeypatch.setattr(NumericInterpreter, "apply_operation", skip_transpose)
    relation = equal(A.T * (B + Identity(n)), A.T * B + A.T)
    with pytest.raises(InconsistencyError):
        check(claim(relation, over={n: natural, A: matrix(real), B: matrix(real)}), examples=30)


def test_false_singularity_is_detected(monkeypatch):
    invert = NumericInterpreter.invert
    monkeypatch.setattr(NumericInterpreter, "invert", lambda self, value: invert(self, value * 0))
    with pytest.raises(InconsistencyError):
        check(claim(equal(Inverse(A).T, Inverse(A)), over={n: natural, A: positive_definite}), examples=5)


@pytest.mark.slow
@pytest.mark.parametrize(
    "relation",
    [
        equal(Derivative(Trace(X.T * A * X), X), 2 * A * X),
        equal(Limit(Inverse(A + Identity(n) / t) * X, t, oo), Inverse(A) * X),
    ],
    ids=["gradient", "limit"],
)
def test_matrix_operator_is_confirmed(relation):
    over = {n: natural, p: natural, A: positive_definite, X: matrix(real)}
    result = check(claim(relation, over=over), examples=10)
    assert result.verdict == "tested"
    assert result.by_mpmath >= 2


def test_large_example_is_reported_as_an_abstention():
    relation = equal(Determinant(KroneckerProduct(A, Identity(40))), Determinant(A) ** 40)
    result = check(claim(relation, over={n: natural, A: positive_definite}), examples=5)
    assert result.verdict == "tested"
    assert result.by_mpmath == 0
    assert "abstained at" in result.reason


@pytest.mark.slow
def test_integrand_with_matrices_is_confirmed():
    integral = Integral(Trace(Inverse(A + t * Identity(n))), (t, 0, 1))
    relation = equal(integral, log(Determinant(A + Identity(n)) / Determinant(A)))
    result = check(claim(relation, over={n: natural, A: positive_definite}), examples=5)
    assert result.verdict == "tested"
    assert "abstained" not in result.reason


def test_second_derivative_of_a_power_is_confirmed():
    relation = equal(Derivative((A + t * B) ** 2, t, 2), 2 * B**2)
    result = check(claim(relation, over={n: natural, t: real, A: matrix(real), B: matrix(real)}), examples=5)
    assert result.verdict == "tested"
    assert result.by_mpmath >= 2
