"""Operations on scalars and arrays that build inert SymPy trees and unify the shapes of their operands."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, Identity, ImmutableMatrix, MatAdd, MatMul, S, Symbol, Tuple, ZeroMatrix

from poolproof.ir.substitution import build_inert
from poolproof.latex.builders import build_power, build_product
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.matrices.dimensions import Dimensions
from poolproof.probability import matrix_algebra as inert

MAX_MATRIX_EXPONENT = 9
"""A superscript with two digits, as in Σ¹², labels a block."""


class Value(NamedTuple):
    expr: Expr
    shape: tuple[Expr, ...] = ()
    """Empty for a scalar."""


class Algebra:
    def __init__(self, dimensions: Dimensions) -> None:
        self.dimensions = dimensions
        self.indices: list[Symbol] = []

    def create_index(self) -> Symbol:
        self.indices.append(Symbol(f"index{len(self.indices) + 1}"))
        return self.indices[-1]

    def is_one(self, size: Expr) -> bool:
        return bool(self.dimensions.resolve_size(size) == 1)

    def create_value(self, expr: Expr, rows: Expr, columns: Expr) -> Value:
        """A 1×1 matrix becomes a scalar."""
        if self.is_one(rows) and self.is_one(columns):
            return Value(inert.build_trace(expr))
        return Value(expr, (rows, columns))

    def require_scalar(self, value: Value) -> Expr:
        for size in value.shape:
            self.dimensions.unify_sizes(size, S.One)
        return inert.build_trace(value.expr) if value.shape else value.expr

    def require_array(self, value: Value) -> Value:
        return value if value.shape else Value(inert.scale_matrix(value.expr, Identity(1)), (S.One, S.One))

    def require_square(self, value: Value) -> Value:
        value = self.require_array(value)
        self.dimensions.unify_sizes(*value.shape)
        return value

    def unify_shapes(self, values: Sequence[Value]) -> list[Value]:
        """The number 0 takes any shape."""
        shapes = [value.shape for value in values if value.expr != 0]
        if not shapes or not all(shapes):
            return [Value(self.require_scalar(value)) for value in values]
        for shape in shapes[1:]:
            for sizes in zip(shapes[0], shape, strict=True):
                self.dimensions.unify_sizes(*sizes)
        return [value if value.shape else Value(ZeroMatrix(*shapes[0]), shapes[0]) for value in values]

    def add(self, terms: Sequence[Value]) -> Value:
        terms = self.unify_shapes(terms)
        exprs, shape = [term.expr for term in terms], terms[0].shape
        if not shape or len(terms) == 1:
            return Value(exprs[0] if shape else sympy.Add(*exprs), shape)
        if not isinstance(exprs[0], sympy.MatrixExpr):
            exprs.insert(0, ZeroMatrix(*shape))
        return Value(build_inert(MatAdd, *exprs), shape)

    def negate(self, value: Value) -> Value:
        return self.multiply([Value(S.NegativeOne), value])

    def multiply(self, factors: Sequence[Value]) -> Value:
        """A run of factors from a row to a column, as in A xᵀy, is a scalar wherever it stands."""
        scalars, arrays = [], list[Value]()
        for factor in factors:
            if not factor.shape:
                scalars.append(factor.expr)
                continue
            arrays.append(factor)
            rows = [index for index, array in enumerate(arrays) if self.is_one(array.shape[0])]
            if rows and self.is_one(factor.shape[1]):
                scalars.append(self.require_scalar(self._multiply_arrays(arrays[rows[-1] :])))
                del arrays[rows[-1] :]
        if not arrays:
            return Value(build_product(scalars))
        product = self._multiply_arrays(arrays)
        return Value(inert.scale_matrix(build_product(scalars), product.expr), product.shape)

    def _multiply_arrays(self, arrays: Sequence[Value]) -> Value:
        for left, right in pairwise(arrays):
            self.dimensions.unify_sizes(left.shape[1], right.shape[0])
        if len(arrays) == 1:
            return arrays[0]
        product = build_inert(MatMul, *(array.expr for array in arrays))
        return Value(product, (arrays[0].shape[0], arrays[-1].shape[1]))

    def transpose(self, value: Value) -> Value:
        return Value(inert.transpose_matrix(value.expr), value.shape[::-1]) if value.shape else value

    def raise_to_power(self, base: Value, exponent: Expr) -> Value:
        if not base.shape:
            return Value(build_power(base.expr, exponent))
        if not exponent.is_Integer or abs(exponent) > MAX_MATRIX_EXPONENT:
            raise UnsupportedNotationError(f"the power {exponent} of a matrix is not supported")
        matrix = self.require_square(base).expr
        power = inert.invert_matrix(matrix) if exponent == -1 else build_inert(sympy.MatPow, matrix, exponent)
        return Value(power, base.shape)

    def build_trace(self, value: Value) -> Value:
        return Value(inert.build_trace(self.require_square(value).expr))

    def build_determinant(self, value: Value) -> Value:
        return Value(inert.build_determinant(self.require_square(value).expr))

    def build_norm(self, value: Value) -> Value:
        """The Euclidean norm of a vector, or the Frobenius norm of a matrix."""
        square = self.multiply([self.transpose(value), value])
        return Value(sympy.sqrt(self.build_trace(square).expr if square.shape else square.expr))

    def build_kronecker_product(self, left: Value, right: Value) -> Value:
        left, right = self.require_array(left), self.require_array(right)
        product = build_inert(sympy.KroneckerProduct, left.expr, right.expr)
        return self.create_value(product, left.shape[0] * right.shape[0], left.shape[1] * right.shape[1])

    def build_hadamard_product(self, left: Value, right: Value) -> Value:
        if not left.shape or not right.shape:
            raise UnsupportedNotationError("⊙ and ∘ are supported only between arrays")
        self.unify_shapes([left, right])
        return Value(build_inert(sympy.HadamardProduct, left.expr, right.expr), left.shape)

    def build_diagonal(self, vector: Value) -> Value:
        if not vector.shape or not self.is_one(vector.shape[1]):
            raise UnsupportedNotationError("diag is supported only for a vector")
        return Value(build_inert(sympy.DiagMatrix, vector.expr), (vector.shape[0], vector.shape[0]))

    def build_blocks(self, rows: Sequence[Sequence[Value]]) -> Value:
        if len({len(row) for row in rows}) > 1:
            raise UnsupportedNotationError("the rows of a matrix have different lengths")
        if not any(cell.shape for row in rows for cell in row):
            entries = ImmutableMatrix([[cell.expr for cell in row] for row in rows])
            return self.create_value(entries, S(len(rows)), S(len(rows[0])))
        blocks = [[self.require_array(cell) for cell in row] for row in rows]
        heights, widths = [row[0].shape[0] for row in blocks], [block.shape[1] for block in blocks[0]]
        for height, row in zip(heights, blocks, strict=True):
            for width, block in zip(widths, row, strict=True):
                self.unify_shapes([block, Value(block.expr, (height, width))])
        grid = ImmutableMatrix([[block.expr for block in row] for row in blocks], evaluate=False)
        return Value(build_inert(sympy.BlockMatrix, grid), (sympy.Add(*heights), sympy.Add(*widths)))

    def select_column(self, matrix: Value, index: Expr) -> Value:
        """`index` counts from 1."""
        column = inert.select_block(matrix.expr, (S.Zero, matrix.shape[0]), (index - 1, index))
        return self.create_value(column, matrix.shape[0], S.One)

    def build_sum(self, body: Value, index: Symbol, count: Expr) -> Value:
        return Value(build_inert(sympy.Sum, body.expr, Tuple(index, 1, count)), body.shape)

    def build_vectorization(self, matrix: Value) -> Value:
        """vec A = Σⱼ eⱼ ⊗ A eⱼ."""
        matrix = self.require_array(matrix)
        if self.is_one(count := matrix.shape[1]):
            return matrix
        index = self.create_index()
        unit = self.select_column(Value(Identity(count), (count, count)), index)
        return self.build_sum(
            self.build_kronecker_product(unit, self.select_column(matrix, index)), index, count
        )

    def build_gradient(self, function: Value, variable: Value) -> Value:
        """In denominator layout: the gradient of each entry of a vector `function` is a column."""
        if not function.shape:
            return Value(
                build_inert(sympy.Derivative, function.expr, Tuple(variable.expr, 1)), variable.shape
            )
        if not self.is_one(function.shape[1]) or not self.is_one(variable.shape[1]):
            raise UnsupportedNotationError("only a scalar or a vector has a gradient")
        index, count = self.create_index(), function.shape[0]
        row = self.transpose(self.select_column(Value(Identity(count), (count, count)), index))
        gradient = self.build_gradient(self.multiply([row, function]), variable)
        return self.build_sum(self.multiply([gradient, row]), index, count)

    def build_normal_density(self, point: Value, mean: Value, covariance: Value) -> Value:
        residual = self.add([point, self.negate(mean)])
        precision = self.raise_to_power(covariance, S.NegativeOne)
        form = self.require_scalar(self.multiply([self.transpose(residual), precision, residual]))
        if not covariance.shape and residual.shape:
            raise UnsupportedNotationError("the covariance of a vector is a scalar")
        determinant = self.build_determinant(self.multiply([Value(2 * sympy.pi), covariance]))
        return Value(sympy.exp(-form / 2) / sympy.sqrt(determinant.expr))
