"""Conversion of the IR to unevaluated SymPy in ordinary notation, for the printers of claims."""

from collections.abc import Iterable, Mapping
from itertools import count

import sympy
from sympy import Add, Dummy, Expr, Mul, Pow, S, Symbol, Tuple, exp, gamma, log
from sympy.functions.elementary.piecewise import ExprCondPair

from poolproof.ir.lowering import LIMIT_DIRECTIONS, RANGE_BINDERS
from poolproof.ir.nodes import (
    UNDEFINED,
    Expm1,
    FiniteDifference,
    GammaRatio,
    GuardedDerivative,
    LimitNode,
    Log1p,
    RangeBinder,
    ReciprocalGamma,
    SignSwitch,
    apply_unevaluated,
    depends_on,
    is_absolute_value,
    substitute_variable,
)
from poolproof.ir.substitution import build_inert
from poolproof.symbolic.sign_inference import (
    ALL_SIGNS,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    ZERO,
    Signs,
)

RANGE_OPERATORS = {node: operator for operator, node in RANGE_BINDERS.items()}
LIMIT_SIDES = {direction: Symbol(side) for side, direction in LIMIT_DIRECTIONS.items()}
SIGN_RELATIONS = {
    NEGATIVE: sympy.Lt,
    NEGATIVE | ZERO: sympy.Le,
    ZERO: sympy.Eq,
    NONZERO: sympy.Ne,
    NONNEGATIVE: sympy.Ge,
    POSITIVE: sympy.Gt,
}


class InertConverter:
    """Replaces each of `placeholders` with its operator, and gives each internal symbol an unused name."""

    def __init__(self, placeholders: Mapping[Symbol, Expr], symbols: Iterable[Symbol]) -> None:
        self.placeholders = placeholders
        self.used_names = {symbol.name for symbol in symbols if not _is_internal(symbol)}
        self.cache: dict[Expr, Expr] = {}

    def convert(self, expr: Expr) -> Expr:
        if expr not in self.cache:
            self.cache[expr] = self._convert_node(expr)
        return self.cache[expr]

    def _convert_node(self, expr: Expr) -> Expr:
        match expr:
            case Symbol() if expr in self.placeholders:
                return self.convert(self.placeholders[expr])
            case Symbol() if _is_internal(expr):
                return self._rename_symbol(expr)
            case SignSwitch():
                return self._convert_switch(expr)
            case GuardedDerivative():
                is_derivative = isinstance(expr.fallback, FiniteDifference)
                return self.convert(expr.fallback if is_derivative else expr.formula)
            case FiniteDifference():
                return self._convert_derivative(expr)
        arguments = tuple(map(self.convert, expr.args))
        match expr:
            case RangeBinder():
                return build_inert(RANGE_OPERATORS[type(expr)], arguments[0], Tuple(*arguments[1:]))
            case LimitNode():
                return build_inert(sympy.Limit, *arguments[:3], LIMIT_SIDES[expr.direction])
            case Log1p():
                return apply_unevaluated(log, Add(S.One, *arguments, evaluate=False))
            case Expm1():
                return Add(apply_unevaluated(exp, *arguments), S.NegativeOne, evaluate=False)
            case GammaRatio():
                numerator = apply_unevaluated(gamma, Add(*arguments, evaluate=False))
                return Mul(numerator, _build_reciprocal_gamma(arguments[0]), evaluate=False)
            case ReciprocalGamma():
                return _build_reciprocal_gamma(*arguments)
            case _ if arguments == expr.args:
                return expr
            case Add() | Mul() | Pow():
                return expr.func(*arguments, evaluate=False)
        return apply_unevaluated(expr.func, *arguments) if expr.is_Function else expr.func(*arguments)

    def _rename_symbol(self, symbol: Symbol) -> Symbol:
        stem = symbol.name.partition("#")[0]
        candidates = (f"{stem}_{index}" if index else stem for index in count())
        name = next(name for name in candidates if name not in self.used_names)
        self.used_names.add(name)
        return Symbol(name)

    def _convert_switch(self, switch: SignSwitch) -> Expr:
        test = self.convert(switch.test)
        if is_absolute_value(switch):
            return apply_unevaluated(sympy.Abs, test)
        arms = [arm for arm in dict.fromkeys(switch.arms) if arm != UNDEFINED]
        if len(arms) == 1:
            # The conditions of the proof exclude the undefined cases.
            return self.convert(arms[0])
        cases = []
        for arm in arms:
            signs: Signs = frozenset(sign for sign in ALL_SIGNS if switch.get_arm(sign) == arm)
            guard = build_inert(SIGN_RELATIONS[signs], test, S.Zero)
            cases.append(build_inert(ExprCondPair, self.convert(arm), guard))
        return build_inert(sympy.Piecewise, *cases) if cases else UNDEFINED

    def _convert_derivative(self, node: FiniteDifference) -> Expr:
        body, variable, point = node.body, node.variable, node.point
        if point.is_Symbol and point not in self.placeholders and not depends_on(body, point):
            body, variable = substitute_variable(body, variable, point), point
        derivative = build_inert(
            sympy.Derivative, self.convert(body), Tuple(self.convert(variable), node.order)
        )
        if variable == point:
            return derivative
        return sympy.Subs(derivative, self.convert(variable), self.convert(point))


def _is_internal(symbol: Symbol) -> bool:
    return isinstance(symbol, Dummy) or "#" in symbol.name


def _build_reciprocal_gamma(argument: Expr) -> Expr:
    return Pow(apply_unevaluated(gamma, argument), S.NegativeOne, evaluate=False)
