"""Mutation operators for matrix expressions.

SymPy's `*`, `+` and `.T` rewrite their matrix operands, so mutants are built with the constructors.
"""

from collections.abc import Iterator
from contextlib import suppress

from sympy import (
    Adjoint,
    Expr,
    ImmutableMatrix,
    Inverse,
    MatAdd,
    MatMul,
    MatPow,
    MatrixExpr,
    OneMatrix,
    S,
    Transpose,
    ZeroMatrix,
)

from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import get_shape
from poolproof.ir.substitution import build_inert


def has_same_shape(mutant: Expr, original: Expr) -> bool:
    """False also if the operands inside `mutant` have mismatched shapes."""
    with suppress(InvalidInput):
        return bool(get_shape(mutant) == get_shape(original))
    return False


def scale_matrix_side(side: MatrixExpr) -> Iterator[tuple[Expr, str]]:
    if isinstance(side, ZeroMatrix) or (isinstance(side, ImmutableMatrix) and side.is_zero_matrix):
        yield OneMatrix(*side.shape), "zeros became ones"
    else:
        yield _scale_matrix(S(2), side), "doubled"
        yield _scale_matrix(S.NegativeOne, side), "negated"


def drop_transpose(expr: Expr) -> Expr | None:
    return expr.arg if isinstance(expr, Transpose | Adjoint) else None


def drop_inverse(expr: Expr) -> Expr | None:
    if isinstance(expr, Inverse):
        return expr.base
    if isinstance(expr, MatPow) and expr.exp.could_extract_minus_sign():
        return MatPow(expr.base, -expr.exp)
    return None


def swap_factors(expr: Expr) -> Expr | None:
    """Swap the first two adjacent factors that are distinct square matrices."""
    if not isinstance(expr, MatMul):
        return None
    factors = expr.args
    for index in range(len(factors) - 1):
        left, right = factors[index : index + 2]
        are_matrices = isinstance(left, MatrixExpr) and isinstance(right, MatrixExpr)
        if are_matrices and left != right and left.shape == right.shape and left.rows == left.cols:
            return build_inert(MatMul, *factors[:index], right, left, *factors[index + 2 :])
    return None


def negate_last_term(expr: Expr) -> Expr | None:
    if not isinstance(expr, MatAdd):
        return None
    return build_inert(MatAdd, *expr.args[:-1], _scale_matrix(S.NegativeOne, expr.args[-1]))


def _scale_matrix(scalar: Expr, matrix: MatrixExpr) -> MatrixExpr:
    factors = list(matrix.args) if isinstance(matrix, MatMul) else [matrix]
    if factors[0].is_Rational:
        scalar *= factors.pop(0)
    if scalar != 1:
        factors.insert(0, scalar)
    return factors[0] if len(factors) == 1 else build_inert(MatMul, *factors)
