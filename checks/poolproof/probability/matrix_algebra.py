"""Inert matrix trees, and the directional derivative of a polynomial in column vectors.

SymPy's operators rewrite their operands, which could cancel an inverse that does not exist.
"""

from collections.abc import Collection, Iterable, Mapping
from functools import partial

import sympy
from sympy import Expr, Identity, ImmutableMatrix, MatAdd, MatMul, MatrixSymbol, S, Sum, Tuple, ZeroMatrix
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.matrix_shapes import get_shape
from poolproof.ir.substitution import build_inert
from poolproof.ir.traversal import get_free_symbols

MAX_DEGREE = 7
"""The mean of a product of 8 factors has 8! terms."""
PRODUCTS = (MatMul, sympy.HadamardProduct, sympy.KroneckerProduct)
LINEAR_NODES = (
    Sum,
    MatrixElement,
    sympy.Trace,
    sympy.Transpose,
    sympy.Adjoint,
    sympy.MatrixSlice,
    sympy.DiagMatrix,
)
"""Linear in the first argument."""


class NotPolynomialError(Exception):
    """The expression is not a polynomial of degree at most `MAX_DEGREE` in the vectors."""


def add_terms(terms: Iterable[Expr]) -> Expr:
    """Of one or more scalars, or matrices of one shape."""
    terms = list(terms)
    if not (shape := get_shape(terms[0])):
        return sympy.Add(*terms)
    terms = [term for term in terms if not isinstance(term, ZeroMatrix)]
    if not terms or not isinstance(terms[0], sympy.MatrixExpr):
        # SymPy takes the shape from the first term, and a Sum of matrices has none.
        terms.insert(0, ZeroMatrix(*shape))
    return terms[0] if len(terms) == 1 else build_inert(MatAdd, *terms)


def subtract_matrices(a: Expr, b: Expr) -> Expr:
    return add_terms([a, scale_matrix(S.NegativeOne, b)])


def multiply_matrices(*matrices: Expr) -> Expr:
    factors = [matrix for matrix in matrices if not isinstance(matrix, Identity)] or [matrices[0]]
    return factors[0] if len(factors) == 1 else build_inert(MatMul, *factors)


def scale_matrix(factor: Expr, matrix: Expr) -> Expr:
    return matrix if factor == 1 else build_inert(MatMul, factor, matrix)


def transpose_matrix(matrix: Expr) -> Expr:
    return matrix if isinstance(matrix, Identity) else build_inert(sympy.Transpose, matrix)


def invert_matrix(matrix: Expr) -> Expr:
    return build_inert(sympy.Inverse, matrix, S.NegativeOne)


def build_trace(*factors: Expr) -> Expr:
    return build_inert(sympy.Trace, multiply_matrices(*factors))


def build_determinant(matrix: Expr) -> Expr:
    return build_inert(sympy.Determinant, matrix)


def convert_to_matrix(expr: Expr) -> Expr:
    """A scalar becomes a 1×1 matrix."""
    return add_terms([expr]) if get_shape(expr) else scale_matrix(expr, Identity(1))


def select_block(matrix: Expr, rows: tuple[Expr, Expr], columns: tuple[Expr, Expr]) -> Expr:
    return build_inert(sympy.MatrixSlice, matrix, Tuple(*rows, 1), Tuple(*columns, 1))


def select_column(matrix: Expr, index: Expr) -> Expr:
    return select_block(matrix, (S.Zero, get_shape(matrix)[0]), (index, index + 1))


def sum_over_entries(body: Expr, index: Expr, vector: MatrixSymbol) -> Expr:
    return build_inert(Sum, body, Tuple(index, 0, vector.shape[0] - 1))


def depends_on(expr: Expr, symbols: Collection[Expr]) -> bool:
    return not get_free_symbols(expr).isdisjoint(symbols)


def differentiate_polynomial(expr: Expr, directions: Mapping[MatrixSymbol, Expr]) -> Expr:
    """The derivative as each key of `directions` moves along its value, by the product rule."""
    differentiate = partial(differentiate_polynomial, directions=directions)
    if not depends_on(expr, directions):
        return ZeroMatrix(*shape) if (shape := get_shape(expr)) else S.Zero
    match expr:
        case MatrixSymbol():
            return directions[expr]
        case sympy.Add():
            return add_terms(map(differentiate, expr.args))
        case sympy.Mul() | sympy.HadamardProduct() | sympy.KroneckerProduct():
            build = partial(build_inert, type(expr)) if isinstance(expr, PRODUCTS) else sympy.Mul
            return add_terms(
                build(*expr.args[:index], differentiate(factor), *expr.args[index + 1 :])
                for index, factor in enumerate(expr.args)
                if depends_on(factor, directions)
            )
        case sympy.Pow(exp=sympy.Integer() as exponent) if exponent > 0:
            return exponent * expr.base ** (exponent - 1) * differentiate(expr.base)
        case sympy.MatPow(exp=sympy.Integer() as exponent) if 0 < exponent <= MAX_DEGREE:
            return differentiate(build_inert(MatMul, *[expr.base] * int(exponent)))
        case sympy.BlockMatrix() if not isinstance(expr, sympy.BlockDiagMatrix):
            return sympy.BlockMatrix([list(map(differentiate, row)) for row in expr.blocks.tolist()])
        case ImmutableMatrix():
            return expr.applyfunc(differentiate)
        case _ if isinstance(expr, LINEAR_NODES) and not depends_on(Tuple(*expr.args[1:]), directions):
            return build_inert(type(expr), differentiate(expr.args[0]), *expr.args[1:])
    raise NotPolynomialError


def is_affine(expr: Expr, vectors: Collection[MatrixSymbol]) -> bool:
    directions = {vector: MatrixSymbol(f"direction of {vector.name}", *vector.shape) for vector in vectors}
    try:
        return not depends_on(differentiate_polynomial(expr, directions), vectors)
    except NotPolynomialError:
        return False
