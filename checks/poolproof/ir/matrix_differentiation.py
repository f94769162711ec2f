"""The derivative of a matrix by a scalar. Magnus and Neudecker, "Matrix Differential Calculus", chapter 8."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import filterfalse

from sympy import Expr, S, Symbol, Tuple

from poolproof.ir import matrix_nodes as nodes
from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.nodes import depends_on


@dataclass(frozen=True)
class MatrixDifferentiator:
    variable: Symbol
    differentiate: Callable[[Expr], Expr]
    """Of a scalar, or of a matrix that depends on `variable`, with a cache."""

    def apply_rule(self, node: Expr) -> Expr:
        first, *others = node.args
        derive = self._derive_matrix
        match node:
            case nodes.DeterminantNode():
                return node * nodes.TraceNode(nodes.MatrixProduct(nodes.InverseNode(first), derive(first)))
            case nodes.InverseNode():
                return nodes.ScaledMatrix(nodes.MatrixProduct(node, derive(first), node), S.NegativeOne)
            case nodes.MatrixSum():
                return nodes.MatrixSum(*map(derive, filter(self._is_variable, node.args)))
            case nodes.MatrixProduct() | nodes.KroneckerNode() | nodes.HadamardNode():
                return nodes.MatrixSum(*self._apply_product_rule(node))
            case nodes.ScaledMatrix(args=(matrix, scalar)):
                terms = [node.func(matrix, self.differentiate(scalar))] if self._is_variable(scalar) else []
                if self._is_variable(matrix):
                    terms.append(node.func(derive(matrix), scalar))
                return nodes.MatrixSum(*terms)
            case nodes.ExplicitMatrix():
                return node.func(*(Tuple(*map(self.differentiate, row)) for row in node.args))
            case nodes.BlockNode():
                return node.func(*(Tuple(*map(derive, row)) for row in node.args))
            case nodes.PerturbedMatrix(args=(_, step, row, column)) if not self._is_variable(row, column):
                return node.func(derive(first), self.differentiate(step), row, column)
            case _ if self._is_variable(*filterfalse(_is_size_multiple, others)):
                raise InconclusiveError(f"an index, a dimension or an exponent depends on {self.variable}")
            case nodes.Tabulation():
                return node.func(self.differentiate(first), *others)
            case nodes.MatrixPower(args=(_, exponent)):
                return self._differentiate_power(first, exponent)
        # The remaining operations are linear in their matrix.
        return node.func(derive(first), *others)

    def _is_variable(self, *expressions: Expr) -> bool:
        return any(depends_on(expr, self.variable) for expr in expressions)

    def _derive_matrix(self, matrix: Expr) -> Expr:
        return self.differentiate(matrix) if self._is_variable(matrix) else nodes.ScaledMatrix(matrix, S.Zero)

    def _apply_product_rule(self, product: Expr) -> list[Expr]:
        return [
            product.func(*product.args[:index], self.differentiate(factor), *product.args[index + 1 :])
            for index, factor in enumerate(product.args)
            if self._is_variable(factor)
        ]

    def _differentiate_power(self, base: Expr, exponent: Expr) -> Expr:
        """It is the upper right block of the same power of [[M, M'], [0, M]]."""
        zero = nodes.ScaledMatrix(base, S.Zero)
        blocks = nodes.BlockNode(Tuple(base, self.differentiate(base)), Tuple(zero, base))
        size = nodes.TraceNode(nodes.MatrixPower(base, S.Zero))
        return nodes.SliceNode(nodes.MatrixPower(blocks, exponent), S.Zero, size, size, 2 * size)


def _is_size_multiple(expr: Expr) -> bool:
    """Whether `expr` is a multiple of trace(M**0), which does not vary with the entries of M."""
    match expr.as_coeff_Mul()[1] if expr.is_Mul else expr:
        case nodes.TraceNode(args=(nodes.MatrixPower(args=(_, S.Zero)),)):
            return True
    return False
