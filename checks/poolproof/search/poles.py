"""Poles at points that no example can hit, found by the intermediate value theorem."""

from contextlib import suppress
from itertools import product

from flint import fmpq
from sympy import Expr

from poolproof.generation.constraints import VariableConstraints, get_symbolic_bounds
from poolproof.generation.points import Point, PointContext
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import select_exact
from poolproof.ir.continuity import is_discontinuous
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.nodes import SignSwitch, depends_on
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.precision import BudgetExceededError, round_to_rational
from poolproof.numerics.singularities import RootIsolator, SwitchingFunction
from poolproof.search.boundaries import expand_matrices, get_boundaries
from poolproof.search.special_points import get_base_points

BRACKET_WIDTH = fmpq(1, 10**20)
"""Relative. It is far wider than the error of an isolated root."""
WORK_PER_SEARCH = 30_000


def find_inexact_pole(sampler: DomainSampler, expressions: list[Expr]) -> Point | None:
    """A point of the domain next to which a divisor or the like changes sign."""
    boundaries = [
        boundary.expr
        for operation in dict.fromkeys(
            part for expr in expressions for part in _get_unconditional_parts(expr)
        )
        for boundary in get_boundaries(operation)
        if boundary.is_excluded and not contains_node(boundary.expr, Binder)
        if not any(map(is_discontinuous, get_subexpressions(boundary.expr)))
    ]
    bases = get_base_points(sampler)[:1] if boundaries else []
    for boundary, base, variable in product(dict.fromkeys(boundaries), bases, sampler.free_scalars):
        if depends_on(boundary, variable.symbol) and not variable.is_integer:
            with (
                suppress(EvaluationError, BudgetExceededError),
                sampler.evaluator.budget.limit_to(WORK_PER_SEARCH),
            ):
                if point := _find_sign_change(sampler, boundary, base, variable):
                    return point
    return None


def _get_unconditional_parts(expr: Expr) -> list[Expr]:
    """The subexpressions that are evaluated at every point."""
    if isinstance(expr, Binder):
        return []
    operands = [expr.test] if isinstance(expr, SignSwitch) else expr.args
    return [expr, *(part for operand in operands for part in _get_unconditional_parts(operand))]


def _find_sign_change(
    sampler: DomainSampler, boundary: Expr, base: Point, variable: VariableConstraints
) -> Point | None:
    context = PointContext(sampler.evaluator, base)
    context.irrational_values.pop(variable.name, None)
    formula = expand_matrices(boundary, variable.name, base, sampler.evaluator)
    function = SwitchingFunction(context.substitute_irrationals(formula), False)
    selectors = {name: select_exact(value) for name, value in base.items()}
    for interval in sampler.get_intervals(variable, base):
        for root in RootIsolator(variable.symbol, *get_symbolic_bounds(interval), context.context).find_roots(
            [function]
        ):
            centre = round_to_rational(context.context.evaluate_exact_or_ball(root))
            values = (centre * (1 + offset * BRACKET_WIDTH) for offset in (-1, 0, 1))
            below, middle, above = (
                sampler.build_point(selectors | {variable.name: select_exact(x)}) for x in values
            )
            if below and middle and above:
                signs = {
                    PointContext(sampler.evaluator, point).get_sign(boundary)
                    for point in (below, middle, above)
                }
                # An exact root is a special point, at which the sides are evaluated.
                if signs == {-1, 1}:
                    return middle | {variable.name: fmpq(int((centre * 10**9).round()), 10**9) or centre}
    return None
