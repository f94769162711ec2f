"""Matrices of numbers: FLINT's exact rational ones while every entry is rational, and Arb's otherwise."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat
from sympy import Expr

from poolproof.ir.exceptions import DomainError, InsufficientPrecisionError
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.numerics.backends.base import Number
from poolproof.numerics.compiler import is_rational
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.matrices.interpreter import ENTRY_WORK, Matrix, MatrixInterpreter, Rows

BALL_MULTIPLICATION_WORK = 0.06


class NumericInterpreter(MatrixInterpreter):
    """With `use_balls` no matrix is exact, which is cheaper where the entries of an inverse swell."""

    def __init__(self, context: EvaluationContext, use_balls: bool = False) -> None:
        super().__init__(context)
        self.use_balls = use_balls
        self.estimates: list[Expr] = []
        """The scalars so far whose radius is an estimate, such as integrals."""

    def evaluate(self, node: Expr) -> Any:
        """Also of a `MatrixScalar`."""
        variant = None if is_rational(node) and not self.use_balls else (ctx.prec, self.use_balls)
        cache = self.context.matrix_cache
        value, estimates = cache.get_or_compute(node, variant, self.context.env, partial(self._compute, node))
        self.estimates += estimates
        return value

    def _compute(self, node: Expr) -> tuple[Any, list[Expr]]:
        start = len(self.estimates)
        if isinstance(node, MatrixScalar):
            value, entry_count = self.compute_scalar(node, self.evaluate(node.matrix)), 1
        else:
            value = self.apply_operation(node)
            entry_count = value.nrows() * value.ncols()
        self.context.matrix_cache.record_size(entry_count)
        return value, self.estimates[start : start + 1]

    def convert_scalar(self, expr: Expr) -> Number:
        if is_rational(expr):
            return self.context.evaluate_exact_or_ball(expr)
        enclosure = self.context.enclose(expr)
        if not enclosure.is_rigorous:
            self.estimates.append(expr)
        return enclosure.ball

    def build_matrix(self, rows: Rows) -> Matrix:
        entries = [entry for row in rows for entry in row]
        self.context.budget.charge(ENTRY_WORK * len(entries))
        is_exact = not self.use_balls and arb not in map(type, entries)
        return (fmpq_mat if is_exact else arb_mat)(len(rows), len(rows[0]), entries)

    def combine(self, operation: Callable[[Any, Any], Matrix], left: Matrix, right: Any) -> Matrix:
        is_scalar = isinstance(right, fmpq | arb)
        is_product = operation is operator.mul and not is_scalar
        entry_count = left.nrows() * (right if is_product else left).ncols()
        multiplication_count = entry_count * (left.ncols() if is_product else 1)
        if isinstance(left, fmpq_mat) and isinstance(right, fmpq_mat | fmpq):
            self._charge_exact(multiplication_count, entry_count, _get_bits(left) + _get_bits(right))
            return operation(left, right)
        self.context.budget.charge(BALL_MULTIPLICATION_WORK * multiplication_count + ENTRY_WORK * entry_count)
        return operation(arb_mat(left), arb(right) if is_scalar else arb_mat(right))

    def invert(self, matrix: Matrix) -> Matrix:
        size = matrix.nrows()
        self._charge_elimination(matrix, size**3, size**2)
        try:
            return matrix.inv()
        except ZeroDivisionError:
            if isinstance(matrix, fmpq_mat) or matrix.det().is_zero():
                raise DomainError("a matrix is singular, so it has no inverse") from None
            raise InsufficientPrecisionError(
                "a matrix is singular or too ill-conditioned to invert"
            ) from None

    def compute_determinant(self, matrix: Matrix) -> Number:
        self._charge_elimination(matrix, matrix.nrows() ** 3 / 10, 1)
        return matrix.det()

    def _charge_elimination(self, matrix: Matrix, multiplication_count: float, entry_count: int) -> None:
        if isinstance(matrix, fmpq_mat):
            # By Hadamard's bound, a minor is about this long.
            self._charge_exact(multiplication_count, entry_count, matrix.nrows() * _get_bits(matrix))
        else:
            self.context.budget.charge(3 * BALL_MULTIPLICATION_WORK * matrix.nrows() ** 3)

    def _charge_exact(self, multiplication_count: float, entry_count: int, bits: int) -> None:
        """Each entry of a result with `bits` bits also costs one greatest common divisor."""
        multiplication_work, divisor_work = 0.01 + (bits / 4000) ** 1.5, ENTRY_WORK + 3 * (bits / 1000) ** 1.6
        self.context.budget.charge(multiplication_count * multiplication_work + entry_count * divisor_work)


def _get_bits(value: fmpq | fmpq_mat) -> int:
    return int(max(map(fmpq.height_bits, [value] if isinstance(value, fmpq) else value.entries())))
