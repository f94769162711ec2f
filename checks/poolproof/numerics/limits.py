"""Limits, decided by asymptotic expansion and validated by evaluation at extreme points.

Every limit is first transformed to one in which ASYMPTOTIC_VARIABLE tends to +∞.
"""

import math
from functools import lru_cache
from itertools import count

from flint import arb, ctx
from sympy import Add, Expr, Mul, Symbol, oo

from poolproof.ir.exceptions import (
    DomainError,
    EvaluationError,
    InconclusiveError,
    InsufficientPrecisionError,
    NoLimitError,
)
from poolproof.ir.nodes import (
    IntegralNode,
    LimitNode,
    RangeBinder,
    SumNode,
    depends_on,
    derive_symbol,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.approximation import Estimate
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.limit_probes import extrapolate_from_probes
from poolproof.numerics.precision import working_precision
from poolproof.numerics.uniform_limits import interchange_limit
from poolproof.symbolic.asymptotics.expansion import get_phases
from poolproof.symbolic.asymptotics.limits import (
    ASYMPTOTIC_VARIABLE,
    AsymptoticResult,
    compute_limit,
    transform_to_infinity,
)
from poolproof.symbolic.integration import substitute_closed_forms

PROBE_EXPONENTS = (2**8, 2**11, 2**6, 2**3, 2**16, 2**32, 2**64)
"""Each e gives the point 2^e, the likeliest to succeed first. The last suits logarithmic convergence."""
BINDER_PROBE_EXPONENTS = (2**3, 2**6, 2**8, 2**11)
"""An integral or a sum takes its parameters as rationals, so it cannot be evaluated further out."""
MAX_COMPENSATED_EXPONENT = 2**11
"""At the point 2^e the precision is raised by 4e bits against cancellation, for e up to this."""
MIN_PROBE_ACCURACY_BITS = 12
"""Enough that rounding cannot decide the comparison with `EXPANSION_TOLERANCE`."""
EXPANSION_TOLERANCE = 0.01
"""A wrong leading term is off by a constant factor at least, and a right one by a vanishing fraction."""


def estimate_limit(node: LimitNode, context: EvaluationContext) -> Estimate:
    if node.direction:
        return _estimate_one_sided_limit(node, node.direction, context)
    from_above, from_below = (_estimate_one_sided_limit(node, direction, context) for direction in (1, -1))
    if not from_above.ball.overlaps(from_below.ball):
        raise DomainError("the limit does not exist: it differs between the two sides")
    return from_above


def _estimate_one_sided_limit(node: LimitNode, direction: int, context: EvaluationContext) -> Estimate:
    def transform_body(body: Expr) -> Expr:
        return transform_to_infinity(body, node.variable, node.point, direction)

    expr, closed_form = context.get_or_compute(
        (node, direction),
        lambda: (transform_body(node.body), transform_body(substitute_closed_forms(node.body))),
    )
    if improper := _rewrite_as_improper(expr):
        return context.estimate_binder(improper)
    try:
        expansion = context.memoize_by_oracle_answers(compute_limit, closed_form)
    except NoLimitError:
        raise
    except DomainError as error:
        # Raises DomainError again if the expression itself, and not only its expansion, is undefined.
        _evaluate_at_probe(expr, PROBE_EXPONENTS[0], context)
        raise InconclusiveError(f"the expression has no asymptotic form: {error}") from None
    except InconclusiveError:
        if not contains_node(expr, Binder):
            raise
        if (limit := _apply_limit_laws(expr, context)) is not None:
            return Estimate(limit, abs(limit))
        return extrapolate_from_probes(*_rename_asymptotic_variable(expr), context)
    return validate_expansion_numerically(expansion, closed_form, context)


def _apply_limit_laws(expr: Expr, context: EvaluationContext) -> arb | None:
    """The limit of `expr` from those of its operands, or None unless they are all known and finite."""
    try:
        if not depends_on(expr, ASYMPTOTIC_VARIABLE):
            limit = context.evaluate(expr)
        elif not contains_node(expr, Binder):
            limit = context.evaluate(context.memoize_by_oracle_answers(compute_limit, expr).value)
        elif isinstance(expr, RangeBinder):
            binder = _rewrite_as_improper(expr) or interchange_limit(expr, ASYMPTOTIC_VARIABLE, context)
            limit = arb.nan() if binder is None else context.evaluate(binder)
        elif isinstance(expr, Add | Mul):
            limits = [_apply_limit_laws(operand, context) for operand in expr.args]
            if any(limit is None for limit in limits):
                return None
            limit = sum(limits) if isinstance(expr, Add) else math.prod(limits)
        else:
            return None
    except EvaluationError:
        return None
    return limit if limit.is_finite() else None


@lru_cache(maxsize=1024)
def _rename_asymptotic_variable(expr: Expr) -> tuple[Expr, Symbol]:
    """`expr` in a fresh symbol, since an integral inside it needs ASYMPTOTIC_VARIABLE for its own tails."""
    candidates = (derive_symbol("probe", index) for index in count())
    probe = next(symbol for symbol in candidates if symbol not in get_subexpressions(expr))
    return substitute_variable(expr, ASYMPTOTIC_VARIABLE, probe), probe


def _evaluate_at_probe(expr: Expr, exponent: int, context: EvaluationContext) -> arb:
    """`expr` where ASYMPTOTIC_VARIABLE is 2^exponent."""
    expr, probe = _rename_asymptotic_variable(expr)
    return context.evaluate(expr, inexact={probe: arb((1, exponent))})


def _rewrite_as_improper(expr: Expr) -> Binder | None:
    """An integral or a sum in which only one bound varies, to infinity, tends to the improper one."""
    if not isinstance(expr, IntegralNode | SumNode) or depends_on(expr.body, ASYMPTOTIC_VARIABLE):
        return None
    varying_bounds = [bound for bound in (expr.low, expr.high) if depends_on(bound, ASYMPTOTIC_VARIABLE)]
    if varying_bounds == [ASYMPTOTIC_VARIABLE] or (
        varying_bounds == [-ASYMPTOTIC_VARIABLE] and isinstance(expr, IntegralNode)
    ):
        improper: Binder = substitute_variable(expr, ASYMPTOTIC_VARIABLE, oo)
        return improper
    return None


def validate_expansion_numerically(
    expansion: AsymptoticResult, expr: Expr, context: EvaluationContext
) -> Estimate:
    """The value that `expansion` implies, unless `expr` disagrees with its terms at the farthest probe."""
    approximation = context.get_or_compute((expansion, AsymptoticResult), lambda: expansion.approximation)
    ball = context.evaluate(expansion.value)
    has_binder, initial_bits = contains_node(expr, Binder), ctx.prec

    def agrees_at_probe(exponent: int) -> bool:
        extra_bits = 0 if has_binder else 4 * min(exponent, MAX_COMPENSATED_EXPONENT)
        with working_precision(initial_bits + extra_bits):
            context.budget.charge(estimate_work(expr) * ARB.cost * 2)
            actual = _evaluate_at_probe(expr, exponent, context)
            expected = _evaluate_at_probe(approximation, exponent, context)
            accuracy_bits = min(actual.rel_accuracy_bits(), expected.rel_accuracy_bits())
            if accuracy_bits < MIN_PROBE_ACCURACY_BITS or expected.is_zero():
                raise InsufficientPrecisionError(f"the expression cannot be evaluated at 2^{exponent}")
            return bool(abs(actual - expected) <= abs(expected) * EXPANSION_TOLERANCE)

    if approximation != 0 and not get_phases(approximation):
        for exponent in BINDER_PROBE_EXPONENTS if has_binder else PROBE_EXPONENTS:
            try:
                agrees = agrees_at_probe(exponent)
            except EvaluationError:
                continue
            if agrees:
                break
            if exponent == PROBE_EXPONENTS[-1]:
                raise InconclusiveError(
                    "the expression does not follow its asymptotic expansion at extreme points"
                )
    return Estimate(ball, abs(ball))
