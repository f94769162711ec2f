"""Matrix arithmetic: exact for rational entries of moderate size, and otherwise by mpmath's matrices.

Exact inverses and determinants use Gauss-Jordan elimination. Only they can show that a matrix is singular.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from gmpy2 import mpq

from poolproof.reference.numbers import MP, AbstentionError, Number, UndefinedError, to_float

type Matrix = Any
"""A two-dimensional NumPy array of `Number` objects. It is never modified, because scopes cache it."""

MAX_EXACT_ENTRY_BITS = 2500
"""The estimated size of an entry of a result. Above it, mpmath is faster than rational arithmetic."""
OPERATION_WORK, COPY_WORK, FLOAT_WORK = 20, 0.5, 4
"""For an operation on matrices, for copying an entry, and for a multiplication and addition in mpmath."""


def create_identity(size: int) -> Matrix:
    return np.where(np.eye(size, dtype=bool), mpq(1), mpq(0))


def map_entries(function: Callable[[Number], Number], matrix: Matrix) -> Matrix:
    return np.array([[function(entry) for entry in row] for row in matrix.tolist()], dtype=object)


@dataclass
class MatrixArithmetic:
    """Each operation charges its work first. `perturb` is the variant's perturbation of a float."""

    charge: Callable[[float], None]
    perturb: Callable[[Number], Number]
    is_inexact: bool = False
    """Whether an operation has rounded its result."""
    is_heuristic: bool = False
    """Whether a rounded matrix was so ill-conditioned that it may be singular."""

    def combine_entries(self, operation: Callable[..., Matrix], first: Matrix, second: Matrix) -> Matrix:
        """An `operation` that computes each entry from one entry of each operand."""
        if self._choose_exact(max(first.size, second.size), _count_bits(first) + _count_bits(second)):
            return operation(first, second)
        return map_entries(self.perturb, operation(self._round(first), self._round(second)))

    def multiply(self, first: Matrix, second: Matrix) -> Matrix:
        if self._choose_exact(first.size * second.shape[1], _count_bits(first) + _count_bits(second)):
            return first @ second
        return self._from_mpmath(self._to_mpmath(first) * self._to_mpmath(second))

    def compute_power(self, matrix: Matrix, exponent: int) -> Matrix:
        if exponent < 0:
            return self.compute_power(self.invert(matrix), -exponent)
        if exponent == 0:
            return create_identity(len(matrix))
        power = matrix
        for digit in f"{exponent:b}"[1:]:
            power = self.multiply(power, power)
            if digit == "1":
                power = self.multiply(power, matrix)
        return power

    def invert(self, matrix: Matrix) -> Matrix:
        size = len(matrix)
        if self._choose_exact(2 * size**3, size * _count_bits(matrix)):
            rows = np.hstack([matrix, create_identity(size)])
            if _eliminate(rows) == 0:
                raise UndefinedError
            return rows[:, size:]
        rounded = self._to_mpmath(matrix)
        try:
            inverse = MP.inverse(rounded)
        except ZeroDivisionError, TypeError:
            # mpmath raises TypeError for a column of zeros. Either error may be due to rounding.
            raise AbstentionError from None
        self.is_heuristic |= MP.mag(MP.mnorm(rounded, 1) * MP.mnorm(inverse, 1)) > MP.prec // 2
        return self._from_mpmath(inverse)

    def compute_determinant(self, matrix: Matrix) -> Number:
        if self._choose_exact(len(matrix) ** 3, len(matrix) * _count_bits(matrix)):
            return _eliminate(matrix.copy())
        rounded = self._to_mpmath(matrix)
        try:
            determinant = MP.convert(MP.det(rounded))
        except TypeError:
            determinant = MP.zero
        # Far below Hadamard's bound, the determinant may be a rounded zero of the same sign in each variant.
        bound = MP.fprod(MP.norm(row) for row in rounded.tolist())
        self.is_heuristic |= bool(abs(determinant) <= MP.ldexp(bound, -MP.prec // 2))
        return self.perturb(determinant)

    def _choose_exact(self, operation_count: int, bit_count: float) -> bool:
        """Choose the arithmetic for a result with entries of `bit_count` bits, and charge its work."""
        is_exact = bit_count <= MAX_EXACT_ENTRY_BITS
        unit_work = COPY_WORK + (bit_count / 500) ** 1.4 if is_exact else FLOAT_WORK
        self.charge(OPERATION_WORK + operation_count * unit_work)
        self.is_inexact |= not is_exact
        return is_exact

    def _round(self, matrix: Matrix) -> Matrix:
        """Every entry is perturbed, to model the backward error of the operation that follows."""
        self.charge(FLOAT_WORK * matrix.size)
        rounded = map_entries(lambda entry: self.perturb(to_float(entry)), matrix)
        if not all(map(MP.isfinite, rounded.flat)):
            raise AbstentionError
        return rounded

    def _to_mpmath(self, matrix: Matrix) -> Any:
        return MP.matrix(self._round(matrix).tolist())

    def _from_mpmath(self, matrix: Any) -> Matrix:
        self.charge(FLOAT_WORK * matrix.rows * matrix.cols)
        return map_entries(self.perturb, matrix)


def _count_bits(matrix: Matrix) -> float:
    """The size of the largest numerator or denominator, or infinity if an entry is not rational."""
    if not all(type(entry) is mpq for entry in matrix.flat):
        return np.inf
    return int(max((abs(entry.numerator) | entry.denominator).bit_length() for entry in matrix.flat))


def _eliminate(rows: Matrix) -> Number:
    """Reduce the leading square block of `rows` to the identity in place, and return its determinant."""
    determinant = mpq(1)
    for column in range(len(rows)):
        pivot = next((row for row in range(column, len(rows)) if rows[row, column]), None)
        if pivot is None:
            return mpq(0)
        if pivot != column:
            rows[[pivot, column]] = rows[[column, pivot]]
            determinant = -determinant
        determinant *= rows[column, column]
        pivot_row = rows[column, column:] / rows[column, column]
        rows[:, column:] -= np.outer(rows[:, column], pivot_row)
        rows[column, column:] = pivot_row
    return determinant
