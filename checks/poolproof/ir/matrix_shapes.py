"""Shape inference on a user's tree. SymPy checks no symbolic shape."""

from collections.abc import Sequence
from itertools import pairwise

import sympy
from sympy import Add, Basic, Expr, MatrixExpr, MatrixSymbol, Mul, S, Symbol, expand
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.errors import InvalidInput
from poolproof.ir.matrix_contraction import contract_entries
from poolproof.ir.traversal import get_subexpressions, memoize_by_expression

type Shape = tuple[Expr, ...]

MAX_DIMENSION = 100
"""Of every matrix in a claim, including a result such as a block matrix or a Kronecker product."""
ROW, COLUMN = Symbol("row#"), Symbol("column#")
"""The indices, from 0, of the entry that a matrix side is lowered to."""
ENTRYWISE_OPERATORS = (sympy.Sum, sympy.Integral, sympy.Limit, sympy.Subs)
USE_SCALAR = "For the entry of a 1×1 matrix M, write Trace(M) or M[0, 0]."


@memoize_by_expression
def has_matrices(expr: Basic) -> bool:
    return any(isinstance(part, MatrixExpr) for part in get_subexpressions(expr))


def get_dimensions(expr: Expr) -> list[Expr]:
    """Except those of explicit matrices, one of which also holds the blocks of a BlockMatrix."""
    parts = get_subexpressions(expr)
    matrices = (
        part for part in parts if isinstance(part, MatrixExpr) and not isinstance(part, sympy.MatrixBase)
    )
    return list(dict.fromkeys(size for matrix in matrices for size in get_shape(matrix)))


def format_shape(shape: Shape) -> str:
    return "×".join(f"({size})" if size.is_Add else str(size) for size in shape) or "scalar"


def require_same_shapes(shapes: Sequence[Shape], role: str) -> Shape:
    for shape in shapes:
        if len(shape) != len(shapes[0]) or not all(map(_is_same_size, shape, shapes[0], strict=True)):
            hint = ""
            if not shape or not shapes[0]:
                is_single = (S.One, S.One) in (shape, shapes[0])
                hint = f" {USE_SCALAR}" if is_single else " For a matrix of zeros, write ZeroMatrix(n, m)."
            raise InvalidInput(
                f"{role} have different shapes: {format_shape(shapes[0])} and {format_shape(shape)}.{hint}"
            )
    return shapes[0]


@memoize_by_expression
def get_shape(expr: Basic) -> Shape:
    """The empty shape for a scalar. Raises InvalidInput if any shapes in `expr` do not conform."""
    if not has_matrices(expr):
        return ()
    if isinstance(expr, MatrixExpr):
        return _get_matrix_shape(expr)
    match expr:
        case sympy.Trace() | sympy.Determinant():
            _get_square_shape(expr.args[0], type(expr).__name__)
        case MatrixElement(args=(matrix, *indices)):
            _get_operand_shape(matrix)
            if any(index.is_negative for index in indices):
                raise InvalidInput(f"{expr} has a negative index. The indices of a matrix run from 0.")
            _require_scalars(indices, "An index")
        case sympy.Derivative():
            return _get_derivative_shape(expr)
        case sympy.Sum() if (contracted := contract_entries(expr)) != expr:
            return get_shape(contracted)
        case _ if isinstance(expr, ENTRYWISE_OPERATORS):
            _require_scalars(expr.args[1:], "A bound")
            return get_shape(expr.args[0])
        case Add():
            return require_same_shapes(list(map(get_shape, expr.args)), "The terms of a sum")
        case Mul() if len(shapes := list(filter(None, map(get_shape, expr.args)))) < 2:
            return shapes[0] if shapes else ()
        case _:
            _require_scalars(expr.args, type(expr).__name__)
    return ()


def _get_matrix_shape(expr: MatrixExpr) -> Shape:
    match expr:
        case MatrixSymbol() | sympy.Identity() | sympy.ZeroMatrix() | sympy.OneMatrix():
            return tuple(map(S, expr.shape))
        case sympy.MatrixBase():
            _require_scalars(expr.flat(), "An entry of a Matrix, unlike a block of a BlockMatrix,")
            return tuple(map(S, expr.shape))
        case sympy.MatAdd():
            return require_same_shapes(list(map(get_shape, expr.args)), "The terms of a sum")
        case sympy.HadamardProduct():
            return require_same_shapes(list(map(get_shape, expr.args)), "The factors of a HadamardProduct")
        case sympy.MatMul():
            return _get_product_shape(list(filter(None, map(get_shape, expr.args))))
        case sympy.Transpose() | sympy.Adjoint():
            return _get_operand_shape(expr.args[0])[::-1]
        case sympy.MatPow() | sympy.HadamardPower():
            return _get_power_shape(expr)
        case sympy.KroneckerProduct():
            return tuple(Mul(*sizes) for sizes in zip(*map(_get_operand_shape, expr.args), strict=True))
        case sympy.BlockDiagMatrix():
            return tuple(Add(*sizes) for sizes in zip(*map(_get_operand_shape, expr.args), strict=True))
        case sympy.BlockMatrix():
            return _get_block_shape([list(map(_get_operand_shape, row)) for row in expr.blocks.tolist()])
        case sympy.DiagMatrix() if S.One in (shape := _get_operand_shape(expr.args[0])):
            return (Mul(*shape), Mul(*shape))
        case sympy.MatrixSlice(args=(matrix, *ranges)) if all(step == 1 for _, _, step in ranges):
            _get_operand_shape(matrix)
            return tuple(stop - start for start, stop, _ in ranges)
    raise InvalidInput(f"{type(expr).__name__} is not supported in this form. See docs/matrices.md.")


def _is_same_size(first: Expr, second: Expr) -> bool:
    return bool(first == second or expand(first - second) == 0)


def _require_scalars(operands: Sequence[Basic], role: str) -> None:
    for shape in filter(None, map(get_shape, operands)):
        raise InvalidInput(f"{role} takes a scalar, not a {format_shape(shape)} matrix. {USE_SCALAR}")


def _get_operand_shape(operand: Expr) -> Shape:
    shape: Shape = get_shape(operand)
    if not shape:
        raise InvalidInput(f"{operand} is a scalar, where a matrix is required.")
    return shape


def _get_square_shape(matrix: Expr, role: str) -> Shape:
    shape = _get_operand_shape(matrix)
    if not _is_same_size(*shape):
        raise InvalidInput(f"{role} needs a square matrix, but {matrix} is {format_shape(shape)}.")
    return shape


def _get_power_shape(power: Expr) -> Shape:
    _require_scalars([power.exp], "An exponent")
    if isinstance(power, sympy.HadamardPower):
        return _get_operand_shape(power.base)
    if power.exp.is_number and not power.exp.is_Integer:
        raise InvalidInput(f"The exponent of a matrix must be an integer, not {power.exp}. {USE_SCALAR}")
    return _get_square_shape(power.base, "Inverse" if power.exp == -1 else "A power")


def _get_product_shape(shapes: list[Shape]) -> Shape:
    if not shapes:
        raise InvalidInput("MatMul needs a matrix among its factors.")
    for left, right in pairwise(shapes):
        if not _is_same_size(left[1], right[0]):
            hint = f" {USE_SCALAR}" if (1, 1) in (left, right) else ""
            raise InvalidInput(
                f"The factors of a product do not conform: {format_shape(left)} and "
                f"{format_shape(right)}.{hint}"
            )
    return shapes[0][0], shapes[-1][1]


def _get_block_shape(rows: list[list[Shape]]) -> Shape:
    heights, widths = [row[0][0] for row in rows], [shape[1] for shape in rows[0]]
    for height, row in zip(heights, rows, strict=True):
        for width, shape in zip(widths, row, strict=True):
            require_same_shapes([shape, (height, width)], "A block and its position in a BlockMatrix")
    return Add(*heights), Add(*widths)


def _get_derivative_shape(derivative: sympy.Derivative) -> Shape:
    shape: Shape = get_shape(derivative.expr)
    for variable, order in derivative.variable_count:
        if isinstance(variable, MatrixSymbol):
            if shape or order != 1:
                raise InvalidInput(
                    f"Only a scalar has a derivative by the matrix {variable}, not a "
                    f"{format_shape(shape or variable.shape)} matrix. {USE_SCALAR}"
                )
            shape = get_shape(variable)
    return shape
