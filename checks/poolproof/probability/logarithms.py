"""The logarithm of a density, and the set on which it is zero, factor by factor."""

from sympy import Abs, Expr, Mul, S, exp, log

from poolproof.ir.traversal import get_free_symbols
from poolproof.probability.conditions import Piecewise, build_piecewise


def build_logarithm(density: Expr, is_continuous: bool) -> Expr:
    """log(density) as a sum, so that a normal's is a polynomial and the terms of two densities cancel.

    The powers of a mass stay inside the logarithm, since it may hold 0⁰.
    """
    for factor in Mul.make_args(density):
        rest = Mul(*(other for other in Mul.make_args(density) if other is not factor))
        if isinstance(factor, exp):
            return factor.args[0] + build_logarithm(rest, is_continuous)
        if _is_guarded_value(factor):
            value, guard = factor.args[0]
            return build_piecewise((build_logarithm(value * rest, is_continuous), guard))
        if is_continuous and _is_power_of_rational_function(factor) and not factor.exp.is_Rational:
            magnitude = log(Abs(factor.base, evaluate=False), evaluate=False)
            return factor.exp * magnitude + build_logarithm(rest, is_continuous)
    return S.Zero if density == 1 else log(density, evaluate=False)


def remove_nonzero_factors(density: Expr) -> Expr:
    """An expression with the zeros of `density`, except for isolated ones."""
    if _is_guarded_value(density):
        (value, guard), *others = density.args
        return build_piecewise((remove_nonzero_factors(value), guard), *others)
    if density.is_Mul:
        return Mul(*map(remove_nonzero_factors, density.args))
    is_nonzero = isinstance(density, exp) or _is_power_of_rational_function(density)
    return S.One if is_nonzero or (density.is_Pow and density.exp.is_negative) else density


def _is_guarded_value(expr: Expr) -> bool:
    return isinstance(expr, Piecewise) and all(value == 0 for value, _ in expr.args[1:])


def _is_power_of_rational_function(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.base.is_rational_function(*get_free_symbols(expr.base)))
