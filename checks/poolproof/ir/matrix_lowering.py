"""Lowering of SymPy's matrix expressions to the matrix nodes of the IR."""

from collections.abc import Callable

import sympy
from sympy import Add, Expr, MatrixSymbol, Mul, S, Tuple
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir import matrix_nodes as nodes
from poolproof.ir.matrix_shapes import get_shape, has_matrices
from poolproof.ir.substitution import build_inert

NODE_TYPES = {
    sympy.MatAdd: nodes.MatrixSum,
    Add: nodes.MatrixSum,
    sympy.KroneckerProduct: nodes.KroneckerNode,
    sympy.HadamardProduct: nodes.HadamardNode,
    sympy.Transpose: nodes.TransposeNode,
    sympy.Adjoint: nodes.TransposeNode,
    sympy.DiagMatrix: nodes.DiagonalNode,
    sympy.Trace: nodes.TraceNode,
    sympy.Determinant: nodes.DeterminantNode,
    MatrixElement: nodes.EntryNode,
}
"""The operations whose arguments are the same in the IR."""
SCALARS_OF_MATRIX = (sympy.Trace, sympy.Determinant, MatrixElement)
TABULATED_OPERATORS = (sympy.Derivative, sympy.Limit, sympy.Sum, sympy.Integral, sympy.HadamardPower)


def is_tabulated(expr: Expr) -> bool:
    """Whether `expr` is a matrix that is defined entry by entry, through `select_entry`."""
    return isinstance(expr, TABULATED_OPERATORS) and bool(get_shape(expr))


def is_matrix_operation(expr: Expr) -> bool:
    if not has_matrices(expr) or isinstance(expr, sympy.Subs):
        return False
    return isinstance(expr, SCALARS_OF_MATRIX) or bool(get_shape(expr))


def select_entry(operator: Expr, row: Expr, column: Expr) -> Expr:
    """The scalar operator that gives one entry of the matrix `operator`."""
    operand, *others = operator.args
    if get_shape(operand):
        operand = build_inert(MatrixElement, operand, row, column)
    if isinstance(operator, sympy.HadamardPower):
        return sympy.Pow(operand, *others, evaluate=False)
    if isinstance(operator, sympy.Derivative):
        others = [
            Tuple(build_inert(MatrixElement, x, row, column) if isinstance(x, MatrixSymbol) else x, order)
            for x, order in others
        ]
    return build_inert(type(operator), operand, *others)


def lower_matrix_operation(expr: Expr, lower: Callable[[Expr], Expr]) -> Expr:
    """`lower` lowers the operands."""
    if node_type := NODE_TYPES.get(type(expr)):
        return node_type(*map(lower, expr.args))
    match expr:
        case sympy.Identity() | sympy.ZeroMatrix() | sympy.OneMatrix():
            diagonal, other = not isinstance(expr, sympy.ZeroMatrix), isinstance(expr, sympy.OneMatrix)
            return nodes.ConstantMatrix(S(int(diagonal)), S(int(other)), *map(lower, get_shape(expr)))
        case sympy.MatrixBase():
            return nodes.ExplicitMatrix(*(Tuple(*map(lower, row)) for row in expr.tolist()))
        case sympy.BlockMatrix():
            return nodes.BlockNode(*(Tuple(*map(lower, row)) for row in expr.blocks.tolist()))
        case sympy.MatPow():
            base = lower(expr.base)
            return nodes.InverseNode(base) if expr.exp == -1 else nodes.MatrixPower(base, lower(expr.exp))
        case sympy.MatrixSlice(args=(matrix, rows, columns)):
            return nodes.SliceNode(*map(lower, (matrix, *rows[:2], *columns[:2])))
        case Mul():
            scalar = Mul(*(lower(factor) for factor in expr.args if not get_shape(factor)))
            factors = [lower(factor) for factor in expr.args if get_shape(factor)]
            product = factors[0] if len(factors) == 1 else nodes.MatrixProduct(*factors)
            return product if scalar == 1 else nodes.ScaledMatrix(product, scalar)
    assert isinstance(expr, MatrixSymbol)
    return nodes.intern_expression(expr)
