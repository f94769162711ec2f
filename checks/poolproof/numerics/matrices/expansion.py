"""A scalar of a matrix as a formula in the symbols that a point leaves free, such as that of a limit.

The entries are rational functions, in which any other subexpression is an indeterminate.
"""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

from flint import fmpq, fmpq_mpoly
from sympy import Add, Expr, Mul, Rational

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.matrices.interpreter import MatrixInterpreter, Rows
from poolproof.symbolic.rational_functions import MAX_GENERATORS, ONE, ZERO, RationalFunction

OPERATION_WORK = 6
"""Of one multiplication and addition, for each term of an operand."""
TERM_WORK = 100
"""Of building a term in SymPy, and of compiling it."""


@dataclass(frozen=True)
class FunctionMatrix:
    rows: list[list[RationalFunction]]

    def nrows(self) -> int:
        return len(self.rows)

    def ncols(self) -> int:
        return len(self.rows[0])

    def tolist(self) -> list[list[RationalFunction]]:
        return list(map(list, self.rows))

    def transpose(self) -> FunctionMatrix:
        return FunctionMatrix(list(map(list, zip(*self.rows, strict=True))))

    def __getitem__(self, position: tuple[int, int]) -> RationalFunction:
        return self.rows[position[0]][position[1]]


def expand_matrix_scalar(node: MatrixScalar, context: EvaluationContext) -> Expr:
    def evaluate_matrix() -> tuple[FunctionMatrix, list[Expr]]:
        matrix = (interpreter := _FunctionInterpreter(context, [])).evaluate(node.matrix)
        context.matrix_cache.record_size(TERM_WORK * matrix.nrows() * matrix.ncols() // OPERATION_WORK)
        return matrix, interpreter.indeterminates

    matrix, indeterminates = context.matrix_cache.get_or_compute(
        node.matrix, FunctionMatrix, context.env, evaluate_matrix
    )
    value = _FunctionInterpreter(context, indeterminates).compute_scalar(node, matrix)
    context.budget.charge(TERM_WORK * _count_terms(value))
    return _to_sympy(value.numerator, indeterminates) / _to_sympy(value.denominator, indeterminates)


class _FunctionInterpreter(MatrixInterpreter):
    def __init__(self, context: EvaluationContext, indeterminates: list[Expr]) -> None:
        super().__init__(context)
        self.indeterminates = indeterminates
        self._matrices: dict[Expr, FunctionMatrix] = {}

    def evaluate(self, node: Expr) -> FunctionMatrix:
        if node not in self._matrices:
            self._matrices[node] = self.apply_operation(node)
        return self._matrices[node]

    def convert_scalar(self, expr: Expr) -> RationalFunction:
        return self._convert_formula(self.context.partially_evaluate(expr))

    def _convert_formula(self, expr: Expr) -> RationalFunction:
        if expr.is_Rational:
            return RationalFunction.from_constant(fmpq(expr.p, expr.q))
        if expr.is_Add or expr.is_Mul:
            return reduce(
                operator.add if expr.is_Add else operator.mul, map(self._convert_formula, expr.args)
            )
        if expr.is_Pow and expr.exp.is_Integer:
            return self._convert_formula(expr.base) ** int(expr.exp)
        if expr not in self.indeterminates:
            if len(self.indeterminates) == MAX_GENERATORS:
                raise InconclusiveError(f"a matrix has over {MAX_GENERATORS} distinct irrational entries")
            self.indeterminates.append(expr)
        return RationalFunction.from_generator(self.indeterminates.index(expr))

    def build_matrix(self, rows: Rows) -> FunctionMatrix:
        return FunctionMatrix(
            [[RationalFunction.from_constant(x) if isinstance(x, fmpq) else x for x in row] for row in rows]
        )

    def combine(
        self, operation: Callable[[Any, Any], Any], left: FunctionMatrix, right: Any
    ) -> FunctionMatrix:
        if isinstance(right, RationalFunction):
            return FunctionMatrix([self._add_multiple([ZERO] * len(row), right, row) for row in left.rows])
        if operation is operator.add:
            pairs = zip(left.rows, right.rows, strict=True)
            return FunctionMatrix([self._add_multiple(first, ONE, second) for first, second in pairs])
        rows = []
        for weights in left.rows:
            row = [ZERO] * right.ncols()
            for weight, other in zip(weights, right.rows, strict=True):
                row = self._add_multiple(row, weight, other)
            rows.append(row)
        return FunctionMatrix(rows)

    def invert(self, matrix: FunctionMatrix) -> FunctionMatrix:
        size = matrix.nrows()
        rows = [[*row, *(ONE if i == j else ZERO for j in range(size))] for i, row in enumerate(matrix.rows)]
        if self._eliminate(rows).is_zero:
            raise DomainError("a matrix is singular, so it has no inverse")
        return FunctionMatrix([row[size:] for row in rows])

    def compute_determinant(self, matrix: FunctionMatrix) -> RationalFunction:
        return self._eliminate(matrix.tolist())

    def _eliminate(self, rows: list[list[RationalFunction]]) -> RationalFunction:
        """Gauss–Jordan elimination in place. Returns the determinant of the leading square block."""
        determinant = ONE
        for column in range(len(rows)):
            pivot_index = next((i for i in range(column, len(rows)) if not rows[i][column].is_zero), None)
            if pivot_index is None:
                return ZERO
            rows[column], rows[pivot_index] = rows[pivot_index], rows[column]
            pivot = rows[column][column]
            determinant *= pivot.scale(1 if pivot_index == column else -1)
            rows[column] = self._add_multiple([ZERO] * len(rows[column]), pivot**-1, rows[column])
            for index, row in enumerate(rows):
                if index != column:
                    rows[index] = self._add_multiple(row, row[column].scale(-1), rows[column])
        return determinant

    def _add_multiple(
        self, row: list[RationalFunction], factor: RationalFunction, other: list[RationalFunction]
    ) -> list[RationalFunction]:
        if factor.is_zero:
            return row
        self.context.budget.charge(
            OPERATION_WORK * sum(_count_terms(x) + _count_terms(factor) for x in other)
        )
        return [a if b.is_zero else a + factor * b for a, b in zip(row, other, strict=True)]


def _count_terms(function: RationalFunction) -> int:
    return len(function.numerator) + len(function.denominator)


def _to_sympy(polynomial: fmpq_mpoly, indeterminates: list[Expr]) -> Expr:
    return Add(
        *(
            Mul(
                Rational(int(coefficient.p), int(coefficient.q)),
                *map(pow, indeterminates, map(int, exponents), strict=False),
            )
            for exponents, coefficient in polynomial.terms()
        )
    )
