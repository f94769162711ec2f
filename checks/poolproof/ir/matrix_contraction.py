"""Tensor contraction: the nested sums that SymPy makes of an entry of a product become a product again.

With k indices the sums cost nᵏ, and print with names that the author never wrote.
"""

from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Basic, Dummy, Expr, KroneckerDelta, Mul, S, Sum, Tuple
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import contains_node, get_free_symbols, memoize_by_expression


class _Axis(NamedTuple):
    index_symbol: Dummy | None
    size: Expr


NO_AXIS = _Axis(None, S.One)


class _NotAProductError(Exception):
    pass


@memoize_by_expression
def contract_entries(expr: Basic) -> Basic:
    """An equal expression, in which each such sum is the only entry of a product."""
    if not contains_node(expr, Dummy):
        return expr
    if isinstance(expr, Sum):
        try:
            product = _convert_sum(expr, NO_AXIS, NO_AXIS)
        except _NotAProductError:
            pass
        else:
            return build_inert(MatrixElement, contract_entries(product), S.Zero, S.Zero)
    changes = {old: new for old in expr.args if (new := contract_entries(old)) != old}
    return replace_parts(expr, changes) if changes else expr


def _convert_sum(total: Sum, row: _Axis, column: _Axis) -> Expr:
    """Each factor of the body may use only two adjacent axes of the path from `row` to `column`."""
    if not all(
        isinstance(index, Dummy) and index.name.startswith("i_") and low == 0
        for index, low, _ in total.limits
    ):
        raise _NotAProductError
    axes = [_Axis(index, high + 1) for index, _, high in total.limits]
    try:
        return _convert_path(total.function, [row, *axes, column])
    except _NotAProductError:
        return _convert_path(total.function, [row, *axes[::-1], column])


def _convert_path(body: Expr, path: list[_Axis]) -> Expr:
    links = list(pairwise(path))
    groups: list[list[Expr]] = [[] for _ in links]
    for factor in sorted(_split_factors(body), key=lambda factor: -len(_find_axes(factor, path))):
        axes = _find_axes(factor, path)
        candidates = [index for index, link in enumerate(links) if axes <= set(link)]
        if not candidates:
            raise _NotAProductError
        groups[min(candidates, key=lambda index: len(groups[index]))].append(factor)
    matrices = (_convert_product(group, *link) for group, link in zip(groups, links, strict=True))
    return build_inert(sympy.MatMul, *matrices)


def _split_factors(expr: Expr) -> list[Expr]:
    factors = []
    for factor in Mul.make_args(expr):
        is_square = factor.is_Pow and factor.exp == 2
        factors += [factor.base, factor.base] if is_square else [factor]
    return factors


def _find_axes(expr: Expr, axes: list[_Axis]) -> set[_Axis]:
    return {axis for axis in axes if axis.index_symbol in get_free_symbols(expr)}


def _convert_product(factors: list[Expr], row: _Axis, column: _Axis) -> Expr:
    scalars = [factor for factor in factors if not _find_axes(factor, [row, column])]
    matrices = [_convert_entry(factor, row, column) for factor in factors if factor not in scalars]
    if len(matrices) > 1:
        matrices = [build_inert(sympy.HadamardProduct, *matrices)]
    matrix = matrices[0] if matrices else sympy.OneMatrix(row.size, column.size)
    return build_inert(sympy.MatMul, Mul(*scalars), matrix) if Mul(*scalars) != 1 else matrix


def _convert_entry(expr: Expr, row: _Axis, column: _Axis) -> Expr:
    """The matrix whose entry at the indices of `row` and `column` is `expr`."""
    axes = _find_axes(expr, [row, column])
    if column not in (*axes, NO_AXIS):
        return build_inert(sympy.MatMul, _convert_entry(expr, row, NO_AXIS), sympy.OneMatrix(1, column.size))
    if row not in (*axes, NO_AXIS):
        return build_inert(sympy.MatMul, sympy.OneMatrix(row.size, 1), _convert_entry(expr, NO_AXIS, column))
    match expr:
        case sympy.Add():
            terms = (_convert_product(_split_factors(term), row, column) for term in expr.args)
            return build_inert(sympy.MatAdd, *terms)
        case Sum():
            return _convert_sum(expr, row, column)
        case KroneckerDelta() if set(expr.args[:2]) == {row.index_symbol, column.index_symbol}:
            return sympy.Identity(row.size)
        case MatrixElement(args=(matrix, first, second)) if not _find_axes(matrix, [row, column]):
            if first == column.index_symbol or second == row.index_symbol:
                return build_inert(sympy.Transpose, _select_entries(matrix, (first, second), [column, row]))
            return _select_entries(matrix, (first, second), [row, column])
    raise _NotAProductError


def _select_entries(matrix: Expr, indices: tuple[Expr, Expr], axes: list[_Axis]) -> Expr:
    ranges = []
    for index, axis, size in zip(indices, axes, matrix.shape, strict=True):
        if index == axis.index_symbol:
            ranges.append(Tuple(0, size, 1))
        elif axis is NO_AXIS and not _find_axes(index, axes):
            ranges.append(Tuple(index, index + 1, 1))
        else:
            raise _NotAProductError
    is_entire = ranges == [Tuple(0, size, 1) for size in matrix.shape]
    return matrix if is_entire else build_inert(sympy.MatrixSlice, matrix, *ranges)
