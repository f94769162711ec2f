"""Rewrites that involve both sides of a step: indefinite integrals, and solving a premise."""

import sympy
from sympy import Add, Derivative, Expr, Integral, S, Sum, Symbol

from poolproof.claims.domains import real
from poolproof.ir.traversal import contains_node, get_free_symbols, get_subexpressions
from poolproof.latex.builders import build_application, build_power
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.translation.implied_domains import infer_implied_intervals
from poolproof.latex.translation.naming_conventions import NamingConvention

type Sides = tuple[Expr, Expr]


def is_undefined(expr: Expr) -> bool:
    return bool(expr.has(sympy.nan, sympy.zoo, sympy.I))


def substitute_values(sides: Sides, values: dict[Symbol, Expr]) -> Sides:
    nodes = (node for side in sides for node in side.atoms(Expr))
    bound_symbols = {symbol for node in nodes for symbol in getattr(node, "variables", ())}
    if conflicts := bound_symbols.intersection(values):
        raise UnsupportedNotationError(
            f"{min(map(str, conflicts))} is both a bound variable and a name with a value"
        )
    return sides[0].xreplace(values), sides[1].xreplace(values)


def find_indefinite_integrals(expr: Expr) -> list[Integral]:
    return [
        node for node in get_subexpressions(expr) if isinstance(node, Integral) and len(node.limits[-1]) == 1
    ]


def differentiate_sides(sides: Sides) -> Sides | None:
    """Antiderivatives agree if their derivatives do. Return None if the sides are not antiderivatives."""
    variable = next(integral for side in sides for integral in find_indefinite_integrals(side)).limits[-1][0]
    has_integrals_on_both_sides = all(map(find_indefinite_integrals, sides))
    derivatives = []
    for side in sides:
        terms = []
        for term in Add.make_args(side):
            if integrals := find_indefinite_integrals(term):
                factor = term / integrals[0]
                is_constant = not find_indefinite_integrals(factor) and variable not in get_free_symbols(
                    factor
                )
                if not is_constant or integrals[0].limits != ((variable,),):
                    return None
                terms.append(factor * integrals[0].function)
            elif variable in get_free_symbols(term):
                terms.append(Derivative(term, variable))
            elif has_integrals_on_both_sides:
                return None  # If the integrals have implicit limits, this constant term matters.
        if not terms:
            return None
        derivatives.append(Add(*terms))
    return derivatives[0], derivatives[1]


def add_implied_limits(side: Expr) -> Expr:
    """Take each indefinite integral over the interval on which its integrand is defined."""
    for integral in find_indefinite_integrals(side):
        variable = integral.limits[-1][0]
        interval = infer_implied_intervals([integral.function]).get(variable, real)
        limits = (*integral.limits[:-1], (variable, interval.low, interval.high))
        side = side.xreplace({integral: Integral(integral.function, *limits)})
    return side


def solve_equation(sides: Sides) -> dict[Symbol, Expr] | None:
    """Solve for one symbol that occurs linearly or only once."""
    difference = sides[0] - sides[1]
    if contains_node(difference, Integral, sympy.Limit, Derivative, sympy.Subs):
        return None
    series = [node for node in get_subexpressions(difference) if isinstance(node, Sum | sympy.Product)]
    solvable = get_free_symbols(difference).difference(*map(get_free_symbols, series))
    preferred = dict.fromkeys([*sides, *sorted(solvable, key=str)])
    symbols = [symbol for symbol in preferred if isinstance(symbol, Symbol) and symbol in solvable]
    forms = (difference, difference.as_numer_denom()[0])
    solutions = [(symbol, _solve_linear(symbol, form)) for form in forms for symbol in symbols]
    solutions += [
        (symbol, _isolate_symbol(symbol, difference, S.Zero))
        for symbol in symbols
        if difference.count(symbol) == 1
    ]
    for symbol, value in solutions:
        # n = 0 also solves n (x - m) = 0, but is not the intended solution.
        if value is not None and (value != 0 or len(symbols) == 1):
            return {symbol: value}
    return None


def _solve_linear(symbol: Symbol, expr: Expr) -> Expr | None:
    slope = expr.diff(symbol)
    if slope == 0 or symbol in get_free_symbols(slope):
        return None
    root = -expr.xreplace({symbol: S.Zero}) / slope
    return None if root.has(sympy.nan, sympy.zoo) else root


def _isolate_symbol(symbol: Symbol, expr: Expr, value: Expr) -> Expr | None:
    """Solve expr = value by inverting each operation around the one occurrence of `symbol`."""
    if is_undefined(value):
        return None
    if expr == symbol:
        return value
    if expr.is_Add or expr.is_Mul:
        constant, dependent = expr.as_independent(symbol, as_Add=expr.is_Add)
        return _isolate_symbol(symbol, dependent, value - constant if expr.is_Add else value / constant)
    if isinstance(expr, sympy.exp | sympy.log):
        return _isolate_symbol(symbol, expr.args[0], build_application(expr.inverse(), [value]))
    if expr.is_Pow and symbol in get_free_symbols(expr.exp):
        return _isolate_symbol(symbol, expr.exp, sympy.log(value) / sympy.log(expr.base))
    if expr.is_Pow and (not expr.exp.is_even or NamingConvention.SCALE_FAMILY.matches_symbol(expr.base)):
        return _isolate_symbol(symbol, expr.base, build_power(value, 1 / expr.exp))
    return None
