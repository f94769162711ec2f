"""Definedness conditions: each partial operation of an expression, collected before any rewrite.

Lowering and substitution can cancel an operation, as in tan(x)·cos(x) → sin(x). So each one is lowered on
its own. An expression is defined where all of its conditions hold.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial

import sympy
from sympy import Expr, Pow, S, Symbol

from poolproof.ir.functions import get_spec
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.ir.guards import ACCEPTED_SIGNS, is_partial_operation, lower_guard
from poolproof.ir.lowering import Lowering, get_limit_direction
from poolproof.ir.matrix_contraction import contract_entries
from poolproof.ir.matrix_lowering import SCALARS_OF_MATRIX, is_tabulated, select_entry
from poolproof.ir.matrix_shapes import COLUMN, ROW
from poolproof.ir.nodes import (
    UNDEFINED,
    FiniteDifference,
    GuardedDerivative,
    IntegralNode,
    LimitNode,
    RangeBinder,
    SignSwitch,
    apply_unevaluated,
    derive_symbol,
    substitute_variables,
)
from poolproof.ir.traversal import get_free_symbols

SIGNS = (-1, 0, 1)
MAX_LOWERED_SCOPES = 4
"""Switches share their arms, so the number of paths through them is exponential in their depth."""

type Transform = Callable[[Expr], Expr]


@dataclass(frozen=True)
class GuardScope:
    """The condition must hold where the sign of `test` is in `signs`."""

    test: Expr
    signs: frozenset[int]

    def map_expressions(self, transform: Transform) -> GuardScope:
        return replace(self, test=transform(self.test))


@dataclass(frozen=True)
class RangeScope:
    """The condition must hold at every integer of the range, or almost everywhere in that of an integral."""

    variable: Symbol
    low: Expr
    high: Expr
    is_integral: bool

    def map_expressions(self, transform: Transform) -> RangeScope:
        return replace(self, low=transform(self.low), high=transform(self.high))


@dataclass(frozen=True)
class LimitScope:
    """The condition must hold eventually, as `variable` tends to `point` from above (1) or below (-1)."""

    variable: Symbol
    point: Expr
    direction: int

    def map_expressions(self, transform: Transform) -> LimitScope:
        return replace(self, point=transform(self.point))


type Scope = GuardScope | RangeScope | LimitScope


@dataclass(frozen=True)
class Condition:
    """That the lowered operation `expr` has a real value within `scopes`, which are outermost first."""

    expr: Expr
    scopes: tuple[Scope, ...] = ()

    @property
    def is_scoped(self) -> bool:
        return bool(self.scopes)

    @property
    def has_limit_scope(self) -> bool:
        return any(isinstance(scope, LimitScope) for scope in self.scopes)

    def mentions_symbol(self, symbol: Symbol) -> bool:
        """Whether `symbol` is free in the operation, or in an expression of one of its scopes."""
        parts = (self.expr, *(part for scope in self.scopes for part in vars(scope).values()))
        return any(isinstance(part, Expr) and symbol in get_free_symbols(part) for part in parts)

    def map_expressions(self, transform: Transform) -> Condition:
        return Condition(
            transform(self.expr), tuple(scope.map_expressions(transform) for scope in self.scopes)
        )


def collect_conditions(expr: Expr, parameters: Iterable[Expr] = ()) -> tuple[Condition, ...]:
    """The conditions of the user's `expr`, those of an operand before that of its operation.

    An integral, a sum, a product, a limit and a derivative are partial operations too.
    """
    return _Collector(Lowering(frozenset(parameters) | get_free_symbols(expr))).collect(
        contract_entries(expr)
    )


def collect_lowered_conditions(expr: Expr) -> tuple[Condition, ...]:
    """The conditions that remain in the IR expression `expr`, except those deep inside its switches."""
    return _Collector(None).collect(expr)


def is_implied(condition: Condition, others: Iterable[Condition]) -> bool:
    """Whether one of `others` requires the same operation in the same ranges, under no further guard."""
    for other in others:
        if other.expr == condition.expr:
            differences = set(condition.scopes) ^ set(other.scopes)
            if all(isinstance(scope, GuardScope) and scope in condition.scopes for scope in differences):
                return True
    return False


class _Collector:
    """Walks the user's tree if it has a `lowering`, and otherwise the IR."""

    def __init__(self, lowering: Lowering | None) -> None:
        self.lowering = lowering
        self.cache: dict[Expr, tuple[Condition, ...]] = {}

    def collect(self, expr: Expr) -> tuple[Condition, ...]:
        if expr not in self.cache:
            if self.lowering:
                conditions = self._collect_user_node(expr, self.lowering)
            else:
                conditions = self._collect_lowered_node(expr)
            self.cache[expr] = tuple(dict.fromkeys(conditions))
        return self.cache[expr]

    def _collect_all(self, expressions: Iterable[Expr]) -> list[Condition]:
        return [condition for expr in expressions for condition in self.collect(expr)]

    def _collect_lowered_node(self, expr: Expr) -> list[Condition]:
        match expr:
            case Pow(base=sympy.gamma() as call, exp=S.NegativeOne):
                # 1/Γ is an entire function.
                return self._collect_all(call.args)
            case SignSwitch():
                conditions = list(self.collect(expr.test))
                for arm in dict.fromkeys(expr.arms):
                    signs = frozenset(sign for sign in SIGNS if expr.get_arm(sign) == arm)
                    inner = [c for c in self.collect(arm) if len(c.scopes) < MAX_LOWERED_SCOPES]
                    conditions += _add_scopes(inner, GuardScope(expr.test, signs))
                return [condition for condition in conditions if not _is_guarded_division(condition)]
            case GuardedDerivative():
                return [*self.collect(expr.function), Condition(expr)]
            case FiniteDifference():
                return [Condition(expr)]
            case RangeBinder():
                scope = RangeScope(expr.variable, expr.low, expr.high, isinstance(expr, IntegralNode))
                inner = _add_scopes(self.collect(expr.body), scope)
                return [*self._collect_all(expr.args[2:]), *inner, Condition(expr)]
            case LimitNode():
                inner = _add_limit_scopes(self.collect(expr.body), expr.variable, expr.point, expr.direction)
                return [*self.collect(expr.point), *inner, Condition(expr)]
        return [*self._collect_all(expr.args), *_get_operation_conditions(expr)]

    def _collect_user_node(self, expr: Expr, lowering: Lowering) -> list[Condition]:
        if is_tabulated(expr):
            # Each entry is evaluated in any case, so only the conditions of its scalar factors remain.
            conditions = self.collect(select_entry(expr, ROW, COLUMN))
            return [c for c in conditions if get_free_symbols(c.expr).isdisjoint({ROW, COLUMN})]
        match expr:
            case _ if isinstance(expr, SCALARS_OF_MATRIX):
                return [*self._collect_all(expr.args), Condition(lowering.lower(expr))]
            case sympy.Integral() | sympy.Sum() | sympy.Product():
                return self._collect_range(expr, expr.limits, lowering)
            case sympy.Limit(args=(body, variable, point, _)):
                inner_lowering, bound = lowering.enter_scope(variable)
                inner = _substitute_each(_Collector(inner_lowering).collect(body), {variable: bound})
                inner = _add_limit_scopes(inner, bound, lowering.lower(point), get_limit_direction(expr))
                return [*self.collect(point), *inner, Condition(lowering.lower(expr))]
            case sympy.Derivative():
                return [*self.collect(expr.expr), Condition(lowering.lower_guarded_derivative(expr))]
            case sympy.Subs():
                inner_lowering, values = lowering.enter_substitution(expr)
                inner = _substitute_each(_Collector(inner_lowering).collect(expr.expr), values)
                return [*self._collect_all(expr.point), *inner]
            case sympy.Piecewise():
                return self._collect_piecewise(expr, lowering)
            case Pow(base=sympy.gamma() | sympy.factorial() as call, exp=S.NegativeOne):
                return self._collect_all(call.args)
            case Pow():
                operation = Pow(*map(lowering.lower, expr.args), evaluate=False)
                return [*self._collect_all(expr.args), *_get_operation_conditions(operation)]
            case sympy.Indexed():
                return [*self._collect_all(expr.indices), Condition(lowering.lower(expr))]
        if spec := get_spec(type(expr)):
            return [*self._collect_all(expr.args), *_get_call_conditions(expr, spec, lowering)]
        return self._collect_all(expr.args)

    def _collect_range(self, expr: Expr, limits: tuple[Expr, ...], lowering: Lowering) -> list[Condition]:
        if not limits:
            return list(self.collect(expr.function))
        (variable, low, high), node = limits[-1], lowering.lower_range(expr, limits)
        inner_lowering, bound = lowering.enter_range(expr, limits[-1])
        inner = _Collector(inner_lowering)._collect_range(expr, limits[:-1], inner_lowering)
        scope = RangeScope(bound, node.low, node.high, isinstance(node, IntegralNode))
        inner = _add_scopes(_substitute_each(inner, {variable: bound}), scope)
        return [*self._collect_all((low, high)), *inner, Condition(node)]

    def _collect_piecewise(self, expr: sympy.Piecewise, lowering: Lowering) -> list[Condition]:
        conditions = [Condition(UNDEFINED)]
        for value, guard in reversed(expr.args):
            if guard is S.true:
                conditions = list(self.collect(value))
                continue
            if isinstance(guard, sympy.Rel):
                test = lowering.lower(guard.lhs) - lowering.lower(guard.rhs)
                signs = ACCEPTED_SIGNS[type(guard)]
            else:
                test, signs = lower_guard(guard, lowering.lower, S.One, S.Zero), frozenset({1})
            conditions = [
                *self._collect_guard(guard, lowering),
                *_add_scopes(self.collect(value), GuardScope(test, signs)),
                *_add_scopes(conditions, GuardScope(test, frozenset(SIGNS) - signs)),
            ]
        return conditions

    def _collect_guard(self, guard: Expr, lowering: Lowering) -> list[Condition]:
        """An operand of And or Or need be defined only where no other operand decides the result."""
        if isinstance(guard, sympy.Rel):
            return self._collect_all(guard.args)
        conditions = []
        for operand in guard.args:
            inner = self._collect_guard(operand, lowering)
            if inner and isinstance(guard, sympy.And | sympy.Or):
                arms = (S.One, S.Zero) if isinstance(guard, sympy.And) else (S.Zero, S.One)
                scopes = (
                    GuardScope(lower_guard(other, lowering.lower, *arms, S.One), frozenset({1}))
                    for other in guard.args
                    if other != operand
                )
                inner = _add_scopes(inner, *scopes)
            conditions += inner
        return conditions


def _get_operation_conditions(node: Expr) -> list[Condition]:
    if not is_partial_operation(node):
        return []
    if isinstance(node, Pow) and node.exp.is_Integer:
        node = Pow(node.base, -1, evaluate=False)
    return [Condition(node)]


def _get_call_conditions(call: Expr, spec: FunctionSpec, lowering: Lowering) -> list[Condition]:
    """The conditions of the function's definition on placeholders, which cannot cancel each other."""
    arguments = [
        derive_symbol("operand", index) if isinstance(argument, Expr) and not argument.is_Number else argument
        for index, argument in enumerate(call.args)
    ]
    values = {
        placeholder: lowering.lower(argument)
        for placeholder, argument in zip(arguments, call.args, strict=True)
        if placeholder != argument
    }
    definition = spec.definition(*arguments) if spec.definition else apply_unevaluated(call.func, *arguments)
    conditions = list(collect_lowered_conditions(definition))
    if isinstance(call, sympy.lowergamma):
        # The table describes the last argument only. This shows the search the poles in the shape.
        shape, argument = arguments
        scope = GuardScope(argument, frozenset({-1, 1}))
        conditions.append(Condition(apply_unevaluated(sympy.gamma, shape), (scope,)))
    return _substitute_each(conditions, values)


def _is_guarded_division(condition: Condition) -> bool:
    """Whether it divides by an expression that one of its guards shows to be nonzero."""
    return any(
        isinstance(scope, GuardScope)
        and 0 not in scope.signs
        and condition.expr.is_Pow
        and condition.expr.args == (scope.test, -1)
        for scope in condition.scopes
    )


def _substitute_each(conditions: Iterable[Condition], values: dict[Symbol, Expr]) -> list[Condition]:
    return [
        condition.map_expressions(partial(substitute_variables, values=values)) for condition in conditions
    ]


def _add_scopes(conditions: Iterable[Condition], *scopes: Scope) -> list[Condition]:
    return [Condition(condition.expr, (*scopes, *condition.scopes)) for condition in conditions]


def _add_limit_scopes(
    conditions: Iterable[Condition], variable: Symbol, point: Expr, direction: int
) -> list[Condition]:
    """A two-sided limit, whose `direction` is 0, gives each condition once for each side."""
    sides = (direction,) if direction else (1, -1)
    return [
        Condition(condition.expr, (LimitScope(variable, point, side), *condition.scopes))
        for condition in conditions
        for side in sides
    ]
