"""Checks of definedness conditions at one point of parameter space.

The variable of an integral or a limit is probed at a few values. A failure there counts only if interval
arithmetic extends it to a set of positive measure, or to a neighbourhood of the limit point.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import product

from flint import arb, fmpq
from sympy import Expr, Indexed, Pow, S, Symbol, log, oo

from poolproof.ir.definedness import (
    Condition,
    GuardScope,
    LimitScope,
    RangeScope,
    collect_lowered_conditions,
    is_implied,
)
from poolproof.ir.domain_independence import restrict_to_independent_domain
from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.nodes import (
    SignSwitch,
    SumNode,
    build_guard,
    depends_on,
    derive_symbol,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node, get_free_symbols
from poolproof.numerics.backends.base import Number
from poolproof.numerics.backends.interval import INTERVAL, build_interval
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.precision import is_infinite
from poolproof.symbolic.integration import substitute_closed_forms
from poolproof.symbolic.sign_inference import POSITIVE, get_unique_sign, infer_signs

RANGE_FRACTIONS = (
    fmpq(1, 1000003),
    fmpq(211, 1009),
    fmpq(467, 1009),
    fmpq(743, 1009),
    fmpq(1000002, 1000003),
)
"""Where an integral's range is probed. The prime denominators avoid the isolated poles of ordinary claims."""
PROBE_RADIUS = fmpq(1, 2**80)
LIMIT_PROBE = 2**40
"""An integer, since a limit at infinity may be that of a sequence. A finite limit uses its inverse."""
MAX_CHECKED_INDICES = 100
"""Of a longer sum only the first terms are checked, unless it reads a vector."""


@dataclass(frozen=True)
class _Probe:
    """A value for a scope's variable, and the interval on which a failure refutes the condition."""

    value: fmpq
    low: fmpq
    high: fmpq | None

    def build_interval(self) -> Number:
        return build_interval(arb(self.low), arb.pos_inf() if self.high is None else arb(self.high))


def select_runtime_conditions(conditions: Iterable[Condition], lowered_side: Expr) -> tuple[Condition, ...]:
    """The `conditions` that the evaluation of `lowered_side` does not check."""
    checked = list(filter(_is_checked_by_evaluation, collect_lowered_conditions(lowered_side)))
    return tuple(condition for condition in conditions if not is_implied(condition, checked))


def _is_checked_by_evaluation(condition: Condition) -> bool:
    """Asymptotic expansions and closed forms skip constant factors and the parameters of functions."""
    if isinstance(condition.expr, Binder):
        return True
    if condition.has_limit_scope and not isinstance(condition.expr, Pow | log | Indexed):
        return False
    variables = {
        scope.variable
        for scope in condition.scopes
        if isinstance(scope, LimitScope)
        or (isinstance(scope, RangeScope) and (scope.is_integral or {scope.low, scope.high} & {oo, -oo}))
    }
    return not variables or bool(variables & get_free_symbols(condition.expr))


def require_defined(condition: Condition, context: EvaluationContext) -> None:
    """Raise DomainError if `condition` certainly fails at the point, and InconclusiveError if it may."""
    expr, probes, work = context.get_or_compute(condition, lambda: _eliminate_scopes(condition))
    if not probes:
        context.budget.charge(work)
        _require_value(expr, context)
        return
    if _holds_at_all_probes(condition, context):
        return
    for choice in product(*probes.values()):
        context.budget.charge(work)
        chosen = dict(zip(probes, choice, strict=True))
        try:
            # An inconclusive probe is no evidence against the condition.
            with suppress(InconclusiveError):
                context.bind_values({symbol: probe.value for symbol, probe in chosen.items()}).evaluate(expr)
        except DomainError as error:
            with suppress(InconclusiveError):
                intervals = {symbol: probe.build_interval() for symbol, probe in chosen.items()}
                context.evaluate(expr, INTERVAL, intervals)
            raise InconclusiveError(
                f"the body of an integral or a limit is undefined at a sample point ({error})"
            ) from None


def _holds_at_all_probes(condition: Condition, context: EvaluationContext) -> bool:
    """Whether one evaluation shows it, because no integration variable reaches a partial operation."""
    if condition.has_limit_scope:
        return False
    expr, probes, work = context.get_or_compute(
        (_holds_at_all_probes, condition), lambda: _eliminate_scopes(condition, restricts_domain=True)
    )
    if not probes:
        # The restriction replaced every branch that reads a probe with UNDEFINED.
        return False
    context.budget.charge(work)
    try:
        context.bind_values({symbol: values[0].value for symbol, values in probes.items()}).evaluate(expr)
    except DomainError, InconclusiveError:
        return False
    return True


def _require_value(expr: Expr, context: EvaluationContext) -> None:
    try:
        ball = context.enclose(expr).ball
    except InsufficientPrecisionError:
        # No precision shows that cos(πx) is zero at x = 1/2, but exact substitution does.
        expr = context.partially_evaluate(expr)
        if isinstance(expr, Pow) and expr.exp.is_negative and context.is_exactly_zero(expr.base):
            raise DomainError("a division by zero") from None
        ball = context.enclose(expr).ball
    if is_infinite(ball):
        if isinstance(expr, Binder):
            raise InconclusiveError("an infinite integral, sum or limit is cancelled by another term")
    elif not ball.is_finite():
        raise InsufficientPrecisionError("a subexpression is too large, or too near a singularity")


def _eliminate_scopes(
    condition: Condition, restricts_domain: bool = False
) -> tuple[Expr, dict[Symbol, list[_Probe]], float]:
    """An expression that is defined where `condition` holds, the probes of its new symbols, and its work."""
    # An inner integral is evaluated at every probe and index, which quadrature would make costly.
    expr = substitute_closed_forms(condition.expr) if condition.scopes else condition.expr
    probes = {}
    for depth, scope in enumerate(reversed(condition.scopes)):
        symbol = derive_symbol("probe", depth)
        match scope:
            case GuardScope():
                expr = build_guard(scope.test, scope.signs, expr, S.Zero)
            case RangeScope(is_integral=False):
                expr = _build_index_loop(expr, scope)
            case RangeScope():
                if restricts_domain:
                    expr = restrict_to_independent_domain(expr, scope.variable)
                expr = _parametrize_range(expr, scope, symbol)
                # The factor keeps nested variables off the diagonal, where 1/(s − t) has its poles.
                values = [fraction * (1 - fmpq(depth, 1000033)) for fraction in RANGE_FRACTIONS]
                probes[symbol] = [_Probe(v, v - PROBE_RADIUS, v + PROBE_RADIUS) for v in values]
            case LimitScope() if scope.point in (oo, -oo):
                expr = substitute_variable(expr, scope.variable, -scope.direction * symbol)
                probes[symbol] = [_Probe(fmpq(LIMIT_PROBE + depth), fmpq(LIMIT_PROBE), None)]
            case LimitScope():
                expr = substitute_variable(expr, scope.variable, scope.point + scope.direction * symbol)
                expr = _resolve_switches(expr, symbol)
                probes[symbol] = [_Probe(fmpq(1, LIMIT_PROBE + depth), fmpq(0), fmpq(1, LIMIT_PROBE))]
    return (
        expr,
        {symbol: probes[symbol] for symbol in probes if depends_on(expr, symbol)},
        estimate_work(expr),
    )


def _resolve_switches(expr: Expr, distance: Symbol) -> Expr:
    """Decides the outer switches by `distance` > 0, which its closed interval cannot express."""
    while isinstance(expr, SignSwitch):
        if (sign := get_unique_sign(infer_signs(expr.test, {distance: POSITIVE}.get))) is None:
            break
        expr = expr.get_arm(sign)
    return expr


def _parametrize_range(expr: Expr, scope: RangeScope, fraction: Symbol) -> Expr:
    """`expr` at the point of the range that corresponds to `fraction`, which is in (0, 1)."""
    finite_bounds = [bound for bound in (scope.low, scope.high) if bound not in (oo, -oo)]
    if len(finite_bounds) == 2:
        width = scope.high - scope.low
        expr = substitute_variable(expr, scope.variable, scope.low + width * fraction)
        return SignSwitch(width, expr, S.Zero, expr)
    point = sum(finite_bounds, S.Zero)
    if oo in (scope.low, scope.high):
        point += fraction / (1 - fraction)
    if -oo in (scope.low, scope.high):
        point -= (1 - fraction) / fraction
    return substitute_variable(expr, scope.variable, point)


def _build_index_loop(expr: Expr, scope: RangeScope) -> Expr:
    low, high = scope.low, scope.high
    if low == -oo:
        high = S(MAX_CHECKED_INDICES // 2) if high == oo else high
        low = high - MAX_CHECKED_INDICES
    elif high == oo:
        high = low + MAX_CHECKED_INDICES
    elif not contains_node(expr, Indexed):
        last = low + MAX_CHECKED_INDICES
        high = SignSwitch(high - last, high, high, last)
    return SumNode(expr, scope.variable, low, high)
