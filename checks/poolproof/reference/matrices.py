"""A recursive evaluation of the matrix nodes of a SymPy tree. `TreeWalk` evaluates the scalars in them."""

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import Any, Protocol

import numpy as np
import sympy
from gmpy2 import mpq
from sympy import Expr, Integer, MatrixExpr, MatrixSymbol
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.traversal import get_free_symbols
from poolproof.reference import operators
from poolproof.reference.matrix_arithmetic import (
    COPY_WORK,
    FLOAT_WORK,
    OPERATION_WORK,
    Matrix,
    MatrixArithmetic,
    create_identity,
    map_entries,
)
from poolproof.reference.numbers import MP, AbstentionError, Number, UndefinedError, to_integer
from poolproof.reference.scope import Scope

ENTRYWISE_OPERATORS = (sympy.Derivative, sympy.Limit, sympy.Sum, sympy.Integral, sympy.Subs)


class Entry(Expr):  # type: ignore[misc]
    """(matrix, row, column). Unlike `MatrixElement`, it accepts a matrix-valued derivative or limit."""

    is_commutative = True


def select_entry(expr: Expr, row: int, column: int) -> Expr:
    """The scalar expression for one entry of `expr`, or `expr` itself if it is a scalar."""
    return Entry(expr, Integer(row), Integer(column)) if is_matrix(expr) else expr


def is_matrix(expr: Expr) -> bool:
    return _find_shape_source(expr) is not None


@lru_cache(maxsize=4096)
def _find_shape_source(expr: Expr) -> MatrixExpr | None:
    """A `MatrixExpr` that has the shape of `expr`, or None for a scalar."""
    if isinstance(expr, MatrixExpr):
        return expr
    if isinstance(expr, sympy.Derivative):
        operands = [expr.expr, *(variable for variable, _ in expr.variable_count)]
    elif isinstance(expr, ENTRYWISE_OPERATORS):
        operands = [expr.args[0]]
    elif expr.is_Mul or expr.is_Add:
        operands = list(expr.args)
    else:
        return None
    return next((source for source in map(_find_shape_source, operands) if source is not None), None)


class ScalarWalk(Protocol):
    """The interface of `Walk`, which in turn evaluates matrices here."""

    charge: Callable[[float], None]

    def evaluate(self, expr: Expr, scope: Scope) -> Number: ...

    def bind_substitutions(self, expr: sympy.Subs, scope: Scope) -> Scope: ...

    def perturb(self, value: Number) -> Number: ...

    def add(self, terms: list[Number]) -> Number: ...

    def multiply(self, factors: list[Number]) -> Number: ...

    def compute_power(self, base: Number, exponent: Number) -> Number: ...


class MatrixWalk:
    def __init__(self, scalars: ScalarWalk) -> None:
        self.scalars = scalars
        self.arithmetic = MatrixArithmetic(scalars.charge, scalars.perturb)

    def evaluate(self, expr: Expr, scope: Scope) -> Matrix:
        scope, key = scope.find_owner(get_free_symbols(expr)), (expr, MP.prec)
        if (matrix := scope.matrix_cache.get(key)) is None:
            self.scalars.charge(OPERATION_WORK)
            matrix = scope.matrix_cache[key] = self._evaluate_node(expr, scope)
        return matrix

    def evaluate_scalar(self, expr: Expr, scope: Scope) -> Number:
        """A determinant, a trace or an entry."""
        match expr:
            case sympy.Determinant():
                return self.arithmetic.compute_determinant(self.evaluate(expr.arg, scope))
            case sympy.Trace():
                return self.scalars.add(list(self.evaluate(expr.arg, scope).diagonal()))
            case Entry(args=(matrix, row, column)) if not isinstance(matrix, MatrixExpr):
                return self._evaluate_entry(matrix, int(row), int(column), scope)
        matrix, index = self._locate_entry(expr, scope)
        return matrix[index]

    def bind_entry(self, element: MatrixElement, scope: Scope, value: Number) -> Scope:
        """A scope in which the entry `element` of a matrix symbol has `value`."""
        matrix, index = self._locate_entry(element, scope)
        self.scalars.charge(COPY_WORK * matrix.size)
        changed = matrix.copy()
        changed[index] = value
        return Scope({element.args[0]: changed}, scope)

    def _locate_entry(self, element: Expr, scope: Scope) -> tuple[Matrix, tuple[int, int]]:
        matrix = self.evaluate(element.args[0], scope)
        row, column = self._evaluate_integers(element.args[1:], scope)
        if row >= matrix.shape[0] or column >= matrix.shape[1]:
            raise UndefinedError(mpq(row), mpq(column))
        if row < 0 or column < 0:
            raise AbstentionError
        return matrix, (row, column)

    def _evaluate_integers(self, exprs: Any, scope: Scope) -> list[int]:
        return [to_integer(self.scalars.evaluate(sympy.S(expr), scope)) for expr in exprs]

    def _evaluate_shape(self, expr: Expr, scope: Scope) -> tuple[int, int]:
        source: MatrixExpr = _find_shape_source(expr)
        row_count, column_count = self._evaluate_integers(source.shape, scope)
        if row_count < 1 or column_count < 1:
            raise AbstentionError
        self.scalars.charge(COPY_WORK * row_count * column_count)
        return row_count, column_count

    def _evaluate_node(self, expr: Expr, scope: Scope) -> Matrix:
        evaluate = partial(self.evaluate, scope=scope)
        match expr:
            case MatrixSymbol():
                while scope.parent and expr not in scope.values:
                    scope = scope.parent
                matrix = np.array(scope.values[expr], dtype=object)
                self.scalars.charge(COPY_WORK * matrix.size)
                return matrix
            case sympy.MatrixBase():
                self.scalars.charge(FLOAT_WORK * len(expr))
                return map_entries(partial(self.scalars.evaluate, scope=scope), expr)
            case sympy.Identity():
                return create_identity(self._evaluate_shape(expr, scope)[0])
            case sympy.ZeroMatrix():
                return np.full(self._evaluate_shape(expr, scope), mpq(0), dtype=object)
            case sympy.OneMatrix():
                return np.full(self._evaluate_shape(expr, scope), mpq(1), dtype=object)
            case sympy.Add():
                return reduce(partial(self.arithmetic.combine_entries, np.add), map(evaluate, expr.args))
            case sympy.Mul():
                return self._multiply_factors(expr, scope)
            case sympy.HadamardProduct():
                return reduce(partial(self.arithmetic.combine_entries, np.multiply), map(evaluate, expr.args))
            case sympy.KroneckerProduct():
                return reduce(self._multiply_kronecker, map(evaluate, expr.args))
            case sympy.Transpose() | sympy.Adjoint():
                return evaluate(expr.arg).T
            case sympy.Inverse():
                return self.arithmetic.invert(evaluate(expr.arg))
            case sympy.MatPow():
                (exponent,) = self._evaluate_integers([expr.exp], scope)
                return self.arithmetic.compute_power(evaluate(expr.base), exponent)
            case sympy.HadamardPower() if is_matrix(expr.base) and not is_matrix(expr.exp):
                base, power = evaluate(expr.base), self.scalars.evaluate(expr.exp, scope)
                self.scalars.charge(OPERATION_WORK * base.size)
                return map_entries(lambda entry: self.scalars.compute_power(entry, power), base)
            case sympy.BlockDiagMatrix():
                return self._join_diagonal(list(map(evaluate, expr.args)))
            case sympy.BlockMatrix():
                return np.block([list(map(evaluate, row)) for row in expr.blocks.tolist()])
            case sympy.DiagMatrix():
                return self._join_diagonal(list(evaluate(expr.args[0]).reshape(-1, 1, 1)))
            case sympy.MatrixSlice():
                return self._slice_matrix(expr, scope)
            case sympy.Subs():
                return self.evaluate(expr.expr, self.scalars.bind_substitutions(expr, scope))
            case sympy.Sum() if not any(limit.has(sympy.oo, -sympy.oo) for limit in expr.limits):
                zero = np.full(self._evaluate_shape(expr, scope), mpq(0), dtype=object)
                return self._add_terms(zero, expr.function, expr.limits, scope)
            case sympy.Derivative() | sympy.Limit() | sympy.Sum() | sympy.Integral():
                row_count, column_count = self._evaluate_shape(expr, scope)
                entries = [
                    [self._evaluate_entry(expr, row, column, scope) for column in range(column_count)]
                    for row in range(row_count)
                ]
                return np.array(entries, dtype=object)
        raise AbstentionError

    def _evaluate_entry(self, expr: Expr, row: int, column: int, scope: Scope) -> Number:
        """One entry of a matrix-valued operator, or of a scaled one, without the other entries."""
        self.scalars.charge(OPERATION_WORK)
        if isinstance(expr, sympy.Subs):
            inner = self.scalars.bind_substitutions(expr, scope)
            return self.scalars.evaluate(select_entry(expr.expr, row, column), inner)
        operands = [select_entry(operand, row, column) for operand in expr.args]
        if expr.is_Mul and sum(map(is_matrix, expr.args)) > 1:
            return self.evaluate(expr, scope)[row, column]
        if expr.is_Mul or expr.is_Add:
            values = [self.scalars.evaluate(operand, scope) for operand in operands]
            return self.scalars.add(values) if expr.is_Add else self.scalars.multiply(values)
        if isinstance(expr, sympy.Derivative):
            for position, (variable, order) in enumerate(expr.variable_count, start=1):
                if isinstance(variable, MatrixSymbol):
                    operands[position] = sympy.Tuple(select_entry(variable, row, column), order)
        # The operator's own constructor would evaluate or reject the new operands.
        return self.scalars.evaluate(Expr.__new__(type(expr), *operands), scope)

    def _multiply_factors(self, product: Expr, scope: Scope) -> Matrix:
        matrices = [self.evaluate(factor, scope) for factor in product.args if is_matrix(factor)]
        scalars = [self.scalars.evaluate(factor, scope) for factor in product.args if not is_matrix(factor)]
        matrix = reduce(self.arithmetic.multiply, matrices)
        if not scalars:
            return matrix
        coefficient = np.array([[self.scalars.multiply(scalars)]], dtype=object)
        return self.arithmetic.combine_entries(np.multiply, coefficient, matrix)

    def _multiply_kronecker(self, first: Matrix, second: Matrix) -> Matrix:
        self.scalars.charge(COPY_WORK * first.size * second.size)
        repeated = first.repeat(second.shape[0], axis=0).repeat(second.shape[1], axis=1)
        return self.arithmetic.combine_entries(np.multiply, repeated, np.tile(second, first.shape))

    def _join_diagonal(self, blocks: list[Matrix]) -> Matrix:
        shape = (sum(block.shape[0] for block in blocks), sum(block.shape[1] for block in blocks))
        self.scalars.charge(COPY_WORK * shape[0] * shape[1])
        matrix, row, column = np.full(shape, mpq(0), dtype=object), 0, 0
        for block in blocks:
            matrix[row : row + block.shape[0], column : column + block.shape[1]] = block
            row, column = row + block.shape[0], column + block.shape[1]
        return matrix

    def _slice_matrix(self, expr: sympy.MatrixSlice, scope: Scope) -> Matrix:
        matrix = self.evaluate(expr.parent, scope)
        rows, columns = (slice(*self._evaluate_integers(bounds, scope)) for bounds in expr.args[1:])
        if not (0 <= rows.start < rows.stop <= matrix.shape[0]):
            raise AbstentionError
        if not (0 <= columns.start < columns.stop <= matrix.shape[1]):
            raise AbstentionError
        return matrix[rows, columns]

    def _add_terms(self, total: Matrix, term: Expr, limits: Any, scope: Scope) -> Matrix:
        if not limits:
            return self.arithmetic.combine_entries(np.add, total, self.evaluate(term, scope))
        variable, *bounds = limits[-1]
        for index in operators.get_indices(*(self.scalars.evaluate(bound, scope) for bound in bounds)):
            self.scalars.charge(FLOAT_WORK)
            total = self._add_terms(total, term, limits[:-1], Scope({variable: index}, scope))
        return total
