"""A memoised interpreter of matrix nodes, over any matrix type with the interface of FLINT's."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from copy import copy
from functools import reduce
from itertools import chain
from typing import Any

from flint import fmpq
from sympy import Expr, MatrixSymbol

from poolproof.ir import matrix_nodes as nodes
from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.matrix_shapes import MAX_DIMENSION
from poolproof.ir.traversal import get_symbol_name
from poolproof.numerics.backends.base import Number
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.matrix_cache import get_free_names

type Matrix = Any
type Rows = Sequence[Sequence[Number]]

MAX_ENTRY_COUNT = (4 * MAX_DIMENSION) ** 2
"""Validation does not see a dimension that depends on a bound variable, so evaluation has its own limit."""
NODE_WORK, ENTRY_WORK = 8, 0.6


class MatrixInterpreter(ABC):
    def __init__(self, context: EvaluationContext) -> None:
        self.context = context

    @abstractmethod
    def evaluate(self, node: Expr) -> Matrix:
        """`apply_operation`, with a cache."""

    @abstractmethod
    def convert_scalar(self, expr: Expr) -> Number: ...

    @abstractmethod
    def build_matrix(self, rows: Rows) -> Matrix:
        """An entry may also be a rational."""

    @abstractmethod
    def combine(self, operation: Callable[[Any, Any], Matrix], left: Matrix, right: Any) -> Matrix:
        """The sum or product of two matrices, or the product with a scalar."""

    @abstractmethod
    def invert(self, matrix: Matrix) -> Matrix: ...

    @abstractmethod
    def compute_determinant(self, matrix: Matrix) -> Number: ...

    def compute_scalar(self, node: nodes.MatrixScalar, matrix: Matrix) -> Number:
        """`matrix` is the value of `node.matrix`."""
        if isinstance(node, nodes.DeterminantNode):
            return self.compute_determinant(matrix)
        if isinstance(node, nodes.TraceNode):
            return reduce(operator.add, (matrix[index, index] for index in range(matrix.nrows())))
        return matrix[self._get_position(matrix, *node.args[1:])]

    def apply_operation(self, node: Expr) -> Matrix:
        self.context.budget.charge(NODE_WORK)
        match node:
            case nodes.MatrixSum() | nodes.MatrixProduct():
                operation = operator.add if isinstance(node, nodes.MatrixSum) else operator.mul
                return reduce(lambda a, b: self.combine(operation, a, b), map(self.evaluate, node.args))
            case nodes.ScaledMatrix(args=(matrix, scalar)):
                return self.combine(operator.mul, self.evaluate(matrix), self.convert_scalar(scalar))
            case nodes.TransposeNode(args=(matrix,)):
                return self.evaluate(matrix).transpose()
            case nodes.InverseNode(args=(matrix,)):
                return self.invert(self.evaluate(matrix))
            case nodes.MatrixPower(args=(matrix, exponent)):
                return self._compute_power(self.evaluate(matrix), self._get_integer(exponent, "exponent"))
        return self.build_matrix(self._compute_rows(node))

    def _compute_rows(self, node: Expr) -> Rows:
        match node:
            case MatrixSymbol():
                rows: Rows = self.context.env[get_symbol_name(node)]
                return rows
            case nodes.ConstantMatrix(args=(diagonal, other, *shape)):
                row_count, column_count = self._get_shape(shape)
                return _build_diagonal([fmpq(diagonal.p)] * row_count, fmpq(other.p), column_count)
            case nodes.ExplicitMatrix():
                return [list(map(self.convert_scalar, row)) for row in node.args]
            case nodes.Tabulation():
                return self._tabulate(node)
            case nodes.BlockNode():
                strips = (zip(*map(self._get_rows, blocks), strict=True) for blocks in node.args)
                return [list(chain(*parts)) for strip in strips for parts in strip]
            case nodes.DiagonalNode(args=(vector,)):
                entries = list(chain(*self._get_rows(vector)))
                return _build_diagonal(entries, fmpq(0), len(entries))
            case nodes.KroneckerNode():
                return reduce(self._multiply_kronecker, map(self._get_rows, node.args))
            case nodes.HadamardNode():
                return reduce(_multiply_entrywise, map(self._get_rows, node.args))
            case nodes.PerturbedMatrix(args=(matrix, step, row, column)):
                i, j = self._get_position(value := self.evaluate(matrix), row, column)
                copied = value.tolist()
                copied[i][j] += self.convert_scalar(step)
                return copied  # type: ignore[no-any-return]
        assert isinstance(node, nodes.SliceNode)
        return self._slice_rows(self._get_rows(node.args[0]), node.args[1:])

    def _get_rows(self, node: Expr) -> Rows:
        return self.evaluate(node).tolist()  # type: ignore[no-any-return]

    def _get_integer(self, expr: Expr, role: str) -> int:
        if expr.is_Integer:
            return int(expr.p)
        is_known = all(name in self.context.env for name in get_free_names(expr))
        if not is_known or (value := self.context.evaluate_integer(expr)) is None:
            raise InconclusiveError(f"the {role} of a matrix is not a known integer")
        return value

    def _get_position(self, matrix: Matrix, row: Expr, column: Expr) -> tuple[int, int]:
        i, j = self._get_integer(row, "index"), self._get_integer(column, "index")
        if not (0 <= i < matrix.nrows() and 0 <= j < matrix.ncols()):
            raise DomainError(f"a {matrix.nrows()}×{matrix.ncols()} matrix has no entry [{i}, {j}]")
        return i, j

    def _get_shape(self, shape: Sequence[Expr]) -> tuple[int, int]:
        row_count, column_count = (self._get_integer(size, "dimension") for size in shape)
        self._charge_entries(row_count, column_count)
        return row_count, column_count

    def _charge_entries(self, row_count: int, column_count: int) -> None:
        if min(row_count, column_count) < 1 or row_count * column_count > MAX_ENTRY_COUNT:
            raise InconclusiveError(f"a matrix must have from 1 to {MAX_ENTRY_COUNT} entries")
        self.context.budget.charge(ENTRY_WORK * row_count * column_count)

    def _slice_rows(self, rows: Rows, bounds: Sequence[Expr]) -> Rows:
        top, bottom, left, right = (self._get_integer(bound, "index") for bound in bounds)
        if min(top, left) < 0 or bottom > len(rows) or right > len(rows[0]):
            raise DomainError(
                f"a {len(rows)}×{len(rows[0])} matrix has no slice [{top}:{bottom}, {left}:{right}]"
            )
        self._charge_entries(bottom - top, right - left)
        return [row[left:right] for row in rows[top:bottom]]

    def _tabulate(self, node: nodes.Tabulation) -> Rows:
        row_count, column_count = self._get_shape(node.args[2:])
        self.context.budget.charge(row_count * column_count * estimate_work(node.body))
        inner = copy(self)

        def compute_entry(index: int) -> Number:
            inner.context = self.context.bind_values({node.variable: fmpq(index)})
            return inner.convert_scalar(node.body)

        return [[compute_entry(i * column_count + j) for j in range(column_count)] for i in range(row_count)]

    def _multiply_kronecker(self, left: Rows, right: Rows) -> Rows:
        self._charge_entries(len(left) * len(right), len(left[0]) * len(right[0]))
        return [[a * b for a in left_row for b in right_row] for left_row in left for right_row in right]

    def _compute_power(self, base: Matrix, exponent: int) -> Matrix:
        if exponent < 0:
            return self._compute_power(self.invert(base), -exponent)
        result = self.build_matrix(_build_diagonal([fmpq(1)] * base.nrows(), fmpq(0), base.nrows()))
        for bit in bin(exponent)[2:]:
            result = self.combine(operator.mul, result, result)
            if bit == "1":
                result = self.combine(operator.mul, result, base)
        return result


def _build_diagonal(diagonal: Sequence[Number], other: Number, column_count: int) -> Rows:
    return [[entry if i == j else other for j in range(column_count)] for i, entry in enumerate(diagonal)]


def _multiply_entrywise(left: Rows, right: Rows) -> Rows:
    return [list(map(operator.mul, a, b, strict=True)) for a, b in zip(left, right, strict=True)]
