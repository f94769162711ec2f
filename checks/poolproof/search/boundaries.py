"""The expressions whose zeros bound the region where an operation is defined."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sympy import Expr, Pow

from poolproof.generation.points import Point, PointContext
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.functions import get_spec
from poolproof.ir.matrix_nodes import DeterminantNode, InverseNode, MatrixScalar
from poolproof.ir.traversal import contains_node
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import BudgetExceededError

WORK_PER_EXPANSION = 5000


class Boundary(NamedTuple):
    expr: Expr
    is_excluded: bool
    """Whether the operation is certainly undefined where `expr` is zero."""


def get_boundaries(operation: Expr) -> Iterator[Boundary]:
    if isinstance(operation, Pow) and not (operation.exp.is_Integer and operation.exp > 0):
        yield Boundary(operation.base, bool(operation.exp.is_Rational and operation.exp < 0))
    elif isinstance(operation, InverseNode):
        yield Boundary(DeterminantNode(*operation.args), True)
    elif spec := get_spec(type(operation)):
        domain = spec.domain
        excluded = {*domain.poles, *(() if domain.is_closed else (domain.low, domain.high))}
        for point in spec.singular_points:
            yield Boundary(operation.args[-1] - point, point in excluded or domain.has_gamma_poles)


def expand_matrices(expr: Expr, name: str, base: Point, evaluator: Evaluator) -> Expr:
    """`expr` as a formula in the symbol `name`, if it has matrices. The other symbols are as in `base`."""
    if contains_node(expr, MatrixScalar):
        point = PointContext(evaluator, {other: value for other, value in base.items() if other != name})
        with suppress(EvaluationError, BudgetExceededError), evaluator.budget.limit_to(WORK_PER_EXPANSION):
            return point.context.partially_evaluate(expr)
    return expr
