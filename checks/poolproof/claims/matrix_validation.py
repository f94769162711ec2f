"""Reject relations whose matrices do not conform, or have dimensions that an operator varies."""

from sympy import Derivative, Expr, Limit, MatrixSymbol, Subs, Tuple
from sympy.concrete.expr_with_limits import ExprWithLimits

from poolproof.claims.relations import Chain, Sign
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import (
    format_shape,
    get_shape,
    require_same_shapes,
)
from poolproof.ir.traversal import get_free_symbols, get_subexpressions


def validate_chain_shapes(chain: Chain) -> None:
    shapes = list(map(get_shape, chain.sides))
    if chain.sign is not Sign.EQUAL and (shape := next(filter(None, shapes), None)):
        raise InvalidInput(
            f"A {format_shape(shape)} matrix has no order. Compare a quadratic form, as in "
            "at_most(0, Trace(x.T*A*x)) with x in over, or an entry A[i, j]."
        )
    require_same_shapes(shapes, "The sides")


def validate_matrix_side(side: Expr) -> None:
    """The shapes within `side` must conform, and no operator may vary one."""
    get_shape(side)
    for part in get_subexpressions(side):
        variables = _get_varied_symbols(part)
        for matrix in get_subexpressions(part.args[0]) if variables else ():
            if isinstance(matrix, MatrixSymbol) and variables & get_free_symbols(Tuple(*matrix.shape)):
                raise InvalidInput(
                    f"A {type(part).__name__} varies a dimension of {matrix}, which is one matrix of over. "
                    "Use another symbol for its variable."
                )


def _get_varied_symbols(node: Expr) -> set[Expr]:
    if isinstance(node, Limit):
        return {node.args[1]}
    return set(node.variables) if isinstance(node, ExprWithLimits | Derivative | Subs) else set()
