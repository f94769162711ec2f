"""Variable elimination: each latent variable, last first, is integrated out of the factors that use it.

Koller and Friedman, "Probabilistic Graphical Models" (2009), chapter 9.
"""

from collections.abc import Callable, Iterable

from sympy import Eq, Expr, Ge, Gt, Integral, Max, Min, Mul, Ne, S, Sum, Symbol, Tuple, ceiling, floor, oo

from poolproof.ir.substitution import build_inert
from poolproof.ir.traversal import get_free_symbols
from poolproof.probability.components import Component, Measure
from poolproof.probability.conditions import Condition, guard_value, simplify_condition
from poolproof.probability.terms import Term


def eliminate_latents(term: Term) -> Expr:
    factors, validity = list(term.factors), list(term.validity)
    support = [simplify_condition(condition, term.signs) for condition in term.support]
    if S.Zero in factors and not validity:
        return guard_value(S.Zero, term.requirements)
    for symbol, latent in reversed(list(term.latents.items())):
        own_factors = _remove_dependent(factors, symbol, lambda factor: factor)
        own_support = _remove_dependent(support, symbol, lambda condition: condition.expr)
        own_validity = _remove_dependent(validity, symbol, lambda condition: condition.expr)
        if latent.is_normalized and not (own_factors or own_support or own_validity):
            continue
        low, high, unsolved, outer = _solve_bounds(symbol, latent, own_support)
        body = guard_value(guard_value(Mul(latent.density, *own_factors), own_validity), unsolved, S.Zero)
        operator = Integral if latent.measure is Measure.CONTINUOUS else Sum
        factors.append(build_inert(operator, body, Tuple(symbol, low, high)))
        support += [simplify_condition(condition, term.signs) for condition in outer]
    return guard_value(guard_value(guard_value(Mul(*factors), validity), support, S.Zero), term.requirements)


def _remove_dependent[T](items: list[T], symbol: Symbol, get_expr: Callable[[T], Expr]) -> list[T]:
    dependent = [item for item in items if symbol in get_free_symbols(get_expr(item))]
    items[:] = [item for item in items if item not in dependent]
    return dependent


def _solve_bounds(
    symbol: Symbol, latent: Component, conditions: list[Condition]
) -> tuple[Expr, Expr, list[Condition], list[Condition]]:
    """The bounds, the conditions that are not linear, and those under which the range is not empty."""
    is_lattice = latent.measure is Measure.LATTICE
    lows, highs, unsolved = [latent.low], [latent.high], []
    for condition in conditions:
        intercept, dependent = condition.expr.as_independent(symbol, as_Add=True)
        slope, variable = dependent.as_coeff_Mul()
        if variable != symbol or (condition.operator is Ne and is_lattice):
            unsolved.append(condition)
        elif condition.operator is not Ne:
            low = high = root = -intercept / slope
            if is_lattice and condition.operator is Gt:
                low, high = _round(floor, root) + 1, _round(ceiling, root) - 1
            elif is_lattice:
                low, high = _round(ceiling, root), _round(floor, root)
            if slope > 0 or condition.operator is Eq:
                lows.append(low)
            if slope < 0 or condition.operator is Eq:
                highs.append(high)
    nonempty = [
        Condition(high - low, Ge if is_lattice else Gt)
        for low in lows
        for high in highs
        if low != -oo and high != oo and (low, high) != (latent.low, latent.high)
    ]
    return _select_bound(Max, lows, -oo), _select_bound(Min, highs, oo), unsolved, nonempty


def _round(function: type, value: Expr) -> Expr:
    return function(value, evaluate=value.is_Rational)


def _select_bound(function: type, bounds: Iterable[Expr], unbounded: Expr) -> Expr:
    finite = list(dict.fromkeys(bound for bound in bounds if bound != unbounded))
    if len(finite) < 2:
        return finite[0] if finite else unbounded
    return function(*finite, evaluate=all(bound.is_Rational for bound in finite))
