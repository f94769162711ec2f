"""The matrix nodes of the IR, and the three scalars of a matrix. A leaf is SymPy's MatrixSymbol."""

from sympy import Expr

from poolproof.ir.traversal import Binder, memoize_by_expression


@memoize_by_expression
def intern_expression(expr: Expr) -> Expr:
    """An earlier expression that equals `expr`, if there is one. Identical trees are compared at once."""
    return expr


class _InternedNode(Expr):  # type: ignore[misc]
    """The interpreter looks up each node at each point, and SymPy compares equal trees in Python."""

    is_commutative = True

    def __new__(cls, *arguments: Expr) -> Expr:
        return intern_expression(super().__new__(cls, *arguments))


class MatrixScalar(_InternedNode):
    """A scalar that is computed from a matrix. Scalar algebra takes it for an opaque number."""

    @property
    def matrix(self) -> Expr:
        return self.args[0]


class EntryNode(MatrixScalar):
    """(matrix, row, column), with indices from 0"""


class TraceNode(MatrixScalar):
    """(matrix,)"""


class DeterminantNode(MatrixScalar):
    """(matrix,)"""


class MatrixNode(_InternedNode):
    """It is an operand only of another matrix node, or of a `MatrixScalar`."""


class ConstantMatrix(MatrixNode):
    """(diagonal entry, other entry, rows, columns)"""


class ExplicitMatrix(MatrixNode):
    """One Tuple of scalars for each row."""


class BlockNode(MatrixNode):
    """One Tuple of matrices for each row of blocks."""


class Tabulation(MatrixNode, Binder):
    """(body, variable, rows, columns): `variable` counts the entries from 0, row by row."""


class MatrixSum(MatrixNode):
    """Any number of terms."""


class MatrixProduct(MatrixNode):
    """Any number of factors, in order."""


class KroneckerNode(MatrixNode):
    """Any number of factors, in order."""


class HadamardNode(MatrixNode):
    """Any number of factors."""


class ScaledMatrix(MatrixNode):
    """(matrix, scalar)"""


class TransposeNode(MatrixNode):
    """(matrix,)"""


class InverseNode(MatrixNode):
    """(matrix,)"""


class MatrixPower(MatrixNode):
    """(matrix, integer exponent)"""


class DiagonalNode(MatrixNode):
    """(row or column,)"""


class SliceNode(MatrixNode):
    """(matrix, first row, row after the last, first column, column after the last)"""


class PerturbedMatrix(MatrixNode):
    """(matrix, step, row, column): `step` is added to one entry."""

    def __new__(cls, matrix: Expr, step: Expr, row: Expr, column: Expr) -> Expr:
        # The entries of a gradient then share every operation on `matrix`.
        return matrix if step == 0 else super().__new__(cls, matrix, step, row, column)
