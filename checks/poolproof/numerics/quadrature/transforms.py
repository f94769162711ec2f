"""Exact changes of variable for integrals over (0, ∞) that the rules handle slowly or not at all."""

from functools import lru_cache

from sympy import Expr, Mul, Pow, S, Symbol, exp, floor, log

from poolproof.ir.nodes import (
    IntegralNode,
    apply_function,
    depends_on,
    derive_symbol,
    map_arguments,
    substitute_variable,
)
from poolproof.ir.traversal import get_subexpressions
from poolproof.numerics.quadrature.endpoint_form import get_endpoint_form
from poolproof.symbolic.integration import substitute_closed_forms
from poolproof.symbolic.laurent_polynomials import get_linear_coefficients
from poolproof.symbolic.trigonometric_polynomials import is_sinusoid


def _replace_subexpression(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr == old:
        return new
    return map_arguments(expr, lambda argument: _replace_subexpression(argument, old, new))


@lru_cache(maxsize=256)
def substitute_exponential(integrand: Expr, x: Symbol, u: Symbol, direction: int) -> Expr:
    """The integrand in `u`, where x = exp(direction · u). A tail like 1/(x log² x) becomes a power."""
    integrand = _replace_subexpression(integrand, log(x), direction * u)
    integrand = _replace_subexpression(integrand, log(1 / x), -direction * u)
    return substitute_variable(integrand * x, x, apply_function(exp, direction * u))


@lru_cache(maxsize=256)
def rewrite_log_normal(integrand: Expr, x: Symbol) -> tuple[Expr, Symbol] | None:
    """The integrand in u = log x, and u, if that makes it a Gaussian."""
    if apply_function(log, x) not in get_subexpressions(integrand):
        return None
    u = derive_symbol(x, "logarithm")
    transformed = substitute_exponential(integrand, x, u, 1)
    return (transformed, u) if get_endpoint_form(transformed, u, None, 1).is_gaussian else None


@lru_cache(maxsize=256)
def find_phase_power(integrand: Expr, x: Symbol) -> Expr | None:
    """The rational p ≠ 1 such that every sinusoid's argument is a multiple of x^p, as in sin(x²)."""
    powers = set()
    for sinusoid in (node for node in get_subexpressions(integrand) if is_sinusoid(node, x)):
        factors = [factor for factor in Mul.make_args(sinusoid.args[0]) if depends_on(factor, x)]
        is_power = len(factors) == 1 and isinstance(factors[0], Pow) and factors[0].base == x
        powers.add(factors[0].exp if is_power else S.One)
    power = powers.pop() if len(powers) == 1 else S.One
    return power if power.is_Rational and power != 1 else None


@lru_cache(maxsize=256)
def substitute_power(integrand: Expr, x: Symbol, u: Symbol, power: Expr) -> Expr:
    """The integrand in u = x^power."""
    transformed = substitute_variable(_replace_subexpression(integrand, x**power, u), x, u ** (1 / power))
    return transformed * u ** (1 / power - 1) / abs(power)


@lru_cache(maxsize=256)
def split_at_floor_steps(integrand: Expr, x: Symbol, index: Symbol) -> tuple[Expr, Expr, Expr] | None:
    """For an integrand with one floor(a + bx): a, b, and the integral over where that floor is `index`."""
    floors = [
        node for node in get_subexpressions(integrand) if isinstance(node, floor) and depends_on(node, x)
    ]
    if len(floors) != 1 or not (linear := get_linear_coefficients(floors[0].args[0], x)):
        return None
    intercept, slope = linear
    low, high = ((edge - intercept) / slope for edge in (index, index + 1))
    step_integral = IntegralNode(_replace_subexpression(integrand, floors[0], index), x, low, high)
    return intercept, slope, substitute_closed_forms(step_integral)
