"""A side in the IR, with the conditions under which the side as written is defined."""

from collections.abc import Callable
from dataclasses import dataclass

from sympy import Expr

from poolproof.claims.claim import Claim
from poolproof.ir.definedness import Condition, GuardScope, collect_conditions
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.lowering import lower
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.definedness import require_defined, select_runtime_conditions


@dataclass(frozen=True)
class Side:
    expr: Expr
    conditions: tuple[Condition, ...]
    """Those that evaluating `expr` would not check, because lowering removed or moved their operation."""

    all_conditions: tuple[Condition, ...]

    def map_expressions(self, transform: Callable[[Expr], Expr]) -> Side:
        """A substitution can cancel further operations, as π does in sin(x)·Γ(sin(x))."""
        conditions = tuple(condition.map_expressions(transform) for condition in self.all_conditions)
        return _build_side(transform(self.expr), conditions)

    def require_defined(self, context: EvaluationContext) -> None:
        """Conditions share their outer guards, so each guard is evaluated once."""
        signs: dict[Expr, int | None] = {}
        satisfied: set[Condition] = set()
        for condition in self.conditions:
            residual = _resolve_guards(condition, context, signs)
            if residual is None or residual in satisfied:
                continue
            try:
                require_defined(residual, context)
            except EvaluationError:
                if residual == condition:
                    raise
                # Whether a failure is rigorous depends on its guards too.
                require_defined(condition, context)
            satisfied.add(residual)


def _resolve_guards(
    condition: Condition, context: EvaluationContext, signs: dict[Expr, int | None]
) -> Condition | None:
    """`condition` without the outer guards that certainly hold, or None if one certainly fails."""
    for index, scope in enumerate(condition.scopes):
        if isinstance(scope, GuardScope) and scope.test not in signs:
            signs[scope.test] = context.find_certain_sign(scope.test)
        if not isinstance(scope, GuardScope) or (sign := signs[scope.test]) is None:
            return Condition(condition.expr, condition.scopes[index:]) if index else condition
        if sign not in scope.signs:
            return None
    return Condition(condition.expr)


def _build_side(expr: Expr, conditions: tuple[Condition, ...]) -> Side:
    return Side(expr, select_runtime_conditions(conditions, expr), conditions)


def lower_sides(claim: Claim) -> list[Side]:
    return [
        _build_side(lower(side, claim.over), collect_conditions(side, claim.over))
        for side in claim.relation.sides
    ]
