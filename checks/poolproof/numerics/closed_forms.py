"""The value of an integral by the integration table, where quadrature would repeat a loop at every node."""

from sympy import Expr

from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.nodes import IntegralNode, ProductNode, SignSwitch, depends_on
from poolproof.ir.traversal import contains_node, get_subexpressions
from poolproof.numerics.approximation import Estimate, Method, compute_with_guard_bits
from poolproof.numerics.context import EvaluationContext
from poolproof.symbolic.integration import substitute_closed_forms


def estimate_by_closed_form(node: IntegralNode, context: EvaluationContext) -> Estimate | None:
    """None unless the closed form is valid here. The alternate method stays independent of it."""
    if context.method is not Method.PRIMARY:
        return None
    guarded_form = context.get_or_compute((_find_guarded_form, node), lambda: _find_guarded_form(node))
    if guarded_form is None:
        return None
    form, conditions = guarded_form

    def evaluate_form(target_bits: int) -> Estimate:
        ball = context.evaluate(form)
        return Estimate(ball, abs(ball))

    if any(context.find_certain_sign(condition) != 1 for condition in conditions):
        return None
    try:
        return compute_with_guard_bits(evaluate_form, context.env)
    except EvaluationError:
        return None


def _find_guarded_form(node: IntegralNode) -> tuple[Expr, list[Expr]] | None:
    """The closed form of an integral of a product or of an integral, and what must be positive for it."""
    if not any(
        isinstance(part, ProductNode | IntegralNode) and depends_on(part, node.variable)
        for part in get_subexpressions(node.body)
    ):
        return None
    form, conditions = substitute_closed_forms(node), []
    while isinstance(form, SignSwitch) and isinstance(form.get_arm(-1), IntegralNode):
        conditions.append(form.test)
        form = form.get_arm(1)
    return None if contains_node(form, IntegralNode) else (form, conditions)
