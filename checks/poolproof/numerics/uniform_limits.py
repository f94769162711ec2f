"""The interchange of a limit with an integral or a sum over a fixed, bounded range.

With ε = 1/X, a body that is continuous on [0, δ] × [low, high] is uniformly continuous there (the
Heine–Cantor theorem), so it converges uniformly to its value at ε = 0.
"""

from flint import arb
from sympy import Expr, Pow, S, Symbol, log, together

from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import (
    ContinuousSwitch,
    RangeBinder,
    SignSwitch,
    apply_unevaluated,
    depends_on,
    derive_symbol,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.backends.base import Number
from poolproof.numerics.backends.interval import INTERVAL, build_interval, get_endpoints
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work

RECIPROCAL = derive_symbol("reciprocal")
"""ε."""
NEIGHBORHOOD_EXPONENT = -(2**20)
"""δ is 2 to this power. Any positive δ is sound, and a smaller one succeeds more often."""


def interchange_limit(node: RangeBinder, variable: Symbol, context: EvaluationContext) -> Expr | None:
    """The limit of `node` as `variable` tends to +∞, or None if uniform convergence cannot be shown."""
    has_fixed_range = not depends_on(node.low, variable) and not depends_on(node.high, variable)
    if not node.is_bounded or not has_fixed_range or contains_node(node.body, Binder):
        return None
    body = context.get_or_compute(
        (interchange_limit, node), lambda: together(substitute_variable(node.body, variable, 1 / RECIPROCAL))
    )
    low, high = context.evaluate(node.low), context.evaluate(node.high)
    box = {
        RECIPROCAL: build_interval(arb(0), arb((1, NEIGHBORHOOD_EXPONENT))),
        node.variable: build_interval(low.min(high), low.max(high)),
    }
    if not all(_is_continuous(part, box, context) for part in get_subexpressions(body)):
        return None
    return node.replace_body(substitute_variable(body, RECIPROCAL, S.Zero))


def _is_continuous(expr: Expr, box: dict[Symbol, Number], context: EvaluationContext) -> bool:
    """Whether `expr` is continuous on `box`, given that its arguments are."""
    if expr.is_Atom or not any(depends_on(expr, symbol) for symbol in box):
        return True
    spec = get_spec(type(expr))
    is_step = isinstance(expr, SignSwitch) and not isinstance(expr, ContinuousSwitch)
    if is_step or (spec and not spec.is_continuous):
        return False
    if isinstance(expr, Pow) and not expr.exp.is_Rational:
        # A power with a variable exponent is discontinuous at 0^0.
        expr = apply_unevaluated(log, expr.base)
    context.budget.charge(estimate_work(expr) * INTERVAL.cost)
    try:
        return all(endpoint.is_finite() for endpoint in get_endpoints(context.evaluate(expr, INTERVAL, box)))
    except EvaluationError:
        return False
