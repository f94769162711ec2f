"""Infer, by structural rules, an interval for each variable on which an expression is defined."""

from collections.abc import Iterable, Iterator

import sympy
from sympy import Expr, Indexed, S, Symbol, oo

from poolproof.claims.domains import Interval, Variable, natural, positive, real
from poolproof.ir.functions import get_spec
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.latex.translation.intervals import POSITIVE_INTEGERS, narrow_interval

type Requirements = Iterator[tuple[Variable, Interval]]


def infer_implied_intervals(sides: Iterable[Expr]) -> dict[Variable, Interval]:
    intervals: dict[Variable, Interval] = {}
    for side in sides:
        for subexpression in get_subexpressions(side):
            for variable, required in _get_requirements(subexpression):
                intervals[variable] = narrow_interval(intervals.get(variable, real), required)
    return intervals


def _get_requirements(expr: Expr) -> Requirements:
    if isinstance(expr, sympy.Sum | sympy.Product):
        for _, low, high in expr.limits:
            yield from ((symbol, natural) for symbol in get_free_symbols(low) if isinstance(symbol, Symbol))
            yield from ((symbol, POSITIVE_INTEGERS) for symbol in get_free_symbols(high))
    elif isinstance(expr, sympy.factorial | sympy.binomial):
        # The notation implies integers, although the functions are defined for real arguments.
        terms = (term for argument in expr.args for term in sympy.Add.make_args(argument))
        variables = (_get_variable(term.as_coeff_Mul()[1]) for term in terms)
        yield from ((variable, natural) for variable in variables if variable is not None)
    elif expr.is_Pow and not expr.exp.is_Integer and not expr.base.is_number:
        yield from _solve_positivity(expr.base)
    elif spec := get_spec(type(expr)):
        if spec.definition:
            yield from infer_implied_intervals([spec.definition(*expr.args)]).items()
        for condition in _get_positive_conditions(spec, expr.args):
            yield from _solve_positivity(condition)


def _get_positive_conditions(spec: FunctionSpec, arguments: tuple[Expr, ...]) -> list[Expr]:
    """Expressions that are positive in the interior of the function's principal domain."""
    if spec.positive_conditions:
        return spec.positive_conditions(*arguments)
    domain, argument = spec.domain, arguments[-1]
    if domain.low is not None and domain.high is not None:
        midpoint = S(domain.low + domain.high) / 2
        return [(domain.high - midpoint) ** 2 - (argument - midpoint) ** 2]
    if domain.low is not None:
        return [argument - domain.low]
    if domain.high is not None:
        return [domain.high - argument]
    return [argument] if domain.has_gamma_poles else []


def _get_variable(expr: Expr) -> Variable | None:
    if isinstance(expr, Indexed):
        return expr.base
    return expr if isinstance(expr, Symbol) else None


def _solve_positivity(expr: Expr) -> Requirements:
    """Intervals on which `expr` is positive, for products, powers, a·x + b and c·(1 - x²)."""
    if (variable := _get_variable(expr)) is not None:
        yield variable, positive
    elif expr.is_Mul and not expr.could_extract_minus_sign():
        for factor in expr.args:
            yield from _solve_positivity(factor)
    elif expr.is_Pow and not expr.exp.is_even:
        yield from _solve_positivity(expr.base)
    elif expr.is_Add:
        constant, remainder = expr.as_coeff_Add()
        slope, term = remainder.as_coeff_Mul()
        if not constant.is_Rational or not slope.is_Rational:
            return
        if (variable := _get_variable(term)) is not None:
            root = -constant / slope
            yield variable, Interval(root, oo) if slope > 0 else Interval(-oo, root)
        elif term.is_Pow and term.exp == 2 and constant == -slope > 0 and term.base.is_Symbol:
            yield term.base, Interval(S.NegativeOne, S.One)
