"""Proofs of the definedness conditions of a side, each within its scopes."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Expr, Integer, Pow, S

from poolproof.ir.definedness import (
    Condition,
    GuardScope,
    LimitScope,
    RangeScope,
    collect_lowered_conditions,
    is_implied,
)
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.nodes import MAX_UNROLLED_TERMS, SignSwitch, depends_on, substitute_variable
from poolproof.ir.traversal import Binder, contains_node
from poolproof.prover.answers import QueryAnswer, build_proved_answer
from poolproof.prover.assumptions import Assumptions
from poolproof.prover.elimination import OperatorEliminator, get_limit_distance
from poolproof.prover.rules import ProofRule
from poolproof.prover.trace import Scope
from poolproof.symbolic.asymptotics.limits import compute_limit, transform_to_infinity
from poolproof.symbolic.sign_inference import ALL_SIGNS, POSITIVE, Signs


def discharge_conditions(
    conditions: Iterable[Condition], lowered_side: Expr, assumptions: Assumptions
) -> None:
    """Raise InconclusiveError unless each condition holds, given that `lowered_side` was eliminated."""
    proved = list(filter(_is_proved_by_elimination, collect_lowered_conditions(lowered_side)))
    for condition in conditions:
        if not is_implied(condition, proved):
            _discharge(condition, OperatorEliminator(assumptions))


def _is_proved_by_elimination(condition: Condition) -> bool:
    """Unrolling a sum can cancel an operation, and an asymptotic expansion can ignore one."""
    expr = condition.expr
    for scope in condition.scopes:
        match scope:
            case RangeScope() if _get_indices(scope) is not None:
                return False
            case LimitScope() if not isinstance(expr, Binder):
                # The expansion checks the base of such a power, and reads (−1)ⁿ as a sequence.
                if not (isinstance(expr, Pow) and depends_on(expr.exp, scope.variable)):
                    return False
    return True


def _get_indices(scope: RangeScope) -> range | None:
    """The indices of a sum or a product that is short enough to unroll."""
    if scope.is_integral or not (scope.low.is_Integer and scope.high.is_Integer):
        return None
    return range(scope.low, scope.high + 1) if scope.high - scope.low < MAX_UNROLLED_TERMS else None


def _discharge(condition: Condition, eliminator: OperatorEliminator) -> None:
    """That the bounds of a range are ordered is part of the condition of its own integral or sum."""
    if not condition.scopes:
        eliminator.eliminate_finite(condition.expr)
        return
    scope, inner = condition.scopes[0], Condition(condition.expr, condition.scopes[1:])
    match scope:
        case GuardScope():
            test = eliminator.eliminate_finite(scope.test)
            assumptions = eliminator.assumptions
            signs = assumptions.infer_signs(test)
            if isinstance(assumptions, _EventualAssumptions):
                signs &= assumptions.find_eventual_signs(test)
            if signs <= scope.signs:
                _discharge(inner, eliminator)
            elif signs & scope.signs:
                guarded = assumptions.assume_signs(test, scope.signs)
                _discharge(inner, eliminator.enter_scope(guarded, eliminator.is_under_binder))
        case RangeScope() if (indices := _get_indices(scope)) is not None:
            for index in indices:
                substitute = partial(substitute_variable, variable=scope.variable, value=Integer(index))
                _discharge(inner.map_expressions(substitute), eliminator)
        case RangeScope():
            scope = scope.map_expressions(eliminator.eliminate)
            in_range = eliminator.assume_in_range(scope, is_closed=not scope.is_integral)
            _discharge(inner, eliminator.enter_scope(in_range))
        case LimitScope():
            scope = scope.map_expressions(eliminator.eliminate)
            distance = get_limit_distance(scope.variable, scope.point, scope.direction)
            assumptions = eliminator.assumptions.assume_signs(distance, POSITIVE)
            if not contains_node(inner.expr, Binder):
                assumptions = _EventualAssumptions(assumptions, eliminator.assumptions, scope)
            _discharge(inner, eliminator.enter_scope(assumptions))


class _EventualAssumptions(Assumptions):
    """Proves signs that hold eventually in `scope`, by asymptotic expansion under `outer`.

    `assume_signs` returns plain assumptions, since "eventually" need not be uniform in an inner variable.
    """

    def __init__(self, one_sided: Assumptions, outer: Assumptions, scope: LimitScope) -> None:
        super().__init__(one_sided.state, one_sided.known_signs)
        self.outer, self.scope = outer, scope

    def check_signs(self, expr: Expr, signs: Signs) -> QueryAnswer:
        if not self.infer_signs(expr) <= signs and self.find_eventual_signs(expr) <= signs:
            return build_proved_answer(ProofRule.ASYMPTOTIC_EXPANSION)
        return super().check_signs(expr, signs)

    def get_scope(self) -> Scope:
        return replace(self.outer.get_scope(), limit=self.scope)

    def find_eventual_signs(self, expr: Expr) -> Signs:
        scope = self.scope
        if depends_on(expr, scope.variable):
            with suppress(EvaluationError):
                sign = SignSwitch(expr, S.NegativeOne, S.Zero, S.One)
                transformed = transform_to_infinity(sign, scope.variable, scope.point, scope.direction)
                if (limit := compute_limit(transformed, self.outer).value).is_Integer:
                    return frozenset({int(limit)})
        return ALL_SIGNS
