"""Table-based definite integration, with side conditions. docs/verdicts.md lists the rules.

The gamma and beta integrals are DLMF 5.9.1 and 5.12.1.
"""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import lru_cache
from math import comb, perm, prod

from sympy import Add, Expr, Indexed, IndexedBase, S, Symbol, erfc, exp, factor, gamma, log, oo, pi, sqrt

from poolproof.ir.differentiation import differentiate
from poolproof.ir.nodes import (
    IntegralNode,
    ProductNode,
    SignSwitch,
    apply_function,
    depends_on,
    map_arguments,
    substitute_variable,
    substitute_zero_base,
)
from poolproof.ir.traversal import contains_node, get_subexpressions
from poolproof.symbolic.laurent_polynomials import Coefficients, get_coefficients, multiply_polynomials
from poolproof.symbolic.normal_form import is_identically_zero
from poolproof.symbolic.product_form import ProductForm, get_product_form, separate_terms
from poolproof.symbolic.range_products import collect_product

MAX_FACTORED_PARTS = 48
"""The time of SymPy's factorisation has no other bound."""
MAX_FACTORED_EXPONENT = 4
"""Completing a square gives the fourth power of a standard deviation."""


class IntegrationRule(Enum):
    GAUSSIAN_MOMENTS = auto()
    GAMMA_INTEGRAL = auto()
    BETA_INTEGRAL = auto()
    ANTIDERIVATIVE = auto()


@dataclass(frozen=True)
class ClosedForm:
    value: Expr
    positive_conditions: tuple[Expr, ...]
    """`value` equals the integral where all of these are positive. Each may rely on the earlier ones."""
    rules: tuple[IntegrationRule, ...]


@dataclass(frozen=True)
class _Integrand:
    """polynomial(x) · exp(log_scale + exponent(x)) · x^power · (high − x)^complement_power"""

    polynomial: Coefficients
    exponent: Coefficients
    """Has no constant term."""
    power: Expr
    complement_power: Expr
    log_scale: Expr


@lru_cache(maxsize=1024)
def find_closed_form(integral: IntegralNode) -> ClosedForm | None:
    """The closed form of `integral`, or None unless a rule matches each term of its body."""
    forms = []
    for term in separate_terms(integral.body, integral.variable):
        form = _integrate_term(term, integral)
        if form is None:
            return None
        forms.append(form)
    return ClosedForm(
        Add(*(form.value for form in forms)),
        tuple(dict.fromkeys(condition for form in forms for condition in form.positive_conditions)),
        tuple(dict.fromkeys(rule for form in forms for rule in form.rules)),
    )


@lru_cache(maxsize=4096)
def substitute_closed_forms(expr: Expr) -> Expr:
    """`expr` with each closed form guarded by its conditions. Where one fails, the integral remains."""
    if not contains_node(expr, IntegralNode):
        return expr
    expr = map_arguments(expr, substitute_closed_forms)
    if not isinstance(expr, IntegralNode):
        return expr
    inner_conditions: list[Expr] = []
    form = find_closed_form(expr.replace_body(_hoist_guards(expr.body, expr, inner_conditions)))
    if form is None:
        return expr
    guarded = form.value
    for condition in reversed(dict.fromkeys((*inner_conditions, *form.positive_conditions))):
        if not (condition.is_Rational and condition > 0):
            guarded = SignSwitch(condition, expr, substitute_zero_base(expr, condition), guarded)
    return guarded


def _hoist_guards(expr: Expr, integral: IntegralNode, conditions: list[Expr]) -> Expr:
    """`expr` where `conditions` are positive. It adds the guards of inner closed forms that are constant."""
    variable = integral.variable
    if isinstance(expr, SignSwitch) and isinstance(expr.get_arm(-1), IntegralNode):
        # The distance to the upper bound is positive inside a range of positive width.
        is_distance = integral.is_bounded and expr.test == integral.high - variable
        if depends_on(expr.test, variable) and not is_distance:
            return expr
        conditions.append(integral.high - integral.low if is_distance else expr.test)
        return _hoist_guards(expr.get_arm(1), integral, conditions)
    if isinstance(expr, ProductNode) and (collected := collect_product(expr, variable)):
        conditions.append(collected[1])
        return collected[0]
    if expr.is_Add or expr.is_Mul:
        return map_arguments(expr, lambda operand: _hoist_guards(operand, integral, conditions))
    return expr


def _integrate_term(term: Expr, integral: IntegralNode) -> ClosedForm | None:
    product_form = get_product_form(term, integral.variable)
    integrand = _match_integrand(product_form, integral.variable, integral.high)
    if integrand is None:
        return None
    if (form := _apply_gaussian_moments(integrand, integral)) is None:
        scale = apply_function(exp, integrand.log_scale)
        integrand = replace(integrand, polynomial={n: scale * c for n, c in integrand.polynomial.items()})
        form = (
            _apply_gamma_integral(integrand, integral)
            or _apply_beta_integral(integrand, integral)
            or _apply_antiderivative(integrand, integral)
        )
    if form is None:
        return None
    return replace(form, positive_conditions=(*product_form.positive_conditions, *form.positive_conditions))


def _match_integrand(form: ProductForm, x: Symbol, high: Expr) -> _Integrand | None:
    exponent = get_coefficients(form.exponent, x)
    if exponent is None:
        return None
    polynomial: Coefficients = {0: form.constant}
    power = complement_power = S.Zero
    for base, base_power in form.powers.items():
        if (coefficients := get_coefficients(base**base_power, x)) is not None:
            polynomial = multiply_polynomials(polynomial, coefficients)
        elif base == x:
            power += base_power
        elif base == high - x:
            complement_power += base_power
        else:
            return None
    nonconstant_terms = {degree: coefficient for degree, coefficient in exponent.items() if degree}
    return _Integrand(polynomial, nonconstant_terms, power, complement_power, exponent.get(0, S.Zero))


def _apply_gaussian_moments(integrand: _Integrand, integral: IntegralNode) -> ClosedForm | None:
    """A polynomial times exp(linear·x − rate·x²), over the real line."""
    if (
        (integral.low, integral.high) != (-oo, oo)
        or (integrand.power, integrand.complement_power) != (0, 0)
        or min(integrand.polynomial, default=0) < 0
        or set(integrand.exponent) - {1} != {2}
    ):
        return None
    rate, linear = -integrand.exponent[2], integrand.exponent.get(1, S.Zero)
    mean, variance = linear / (2 * rate), 1 / (2 * rate)
    normalizing_constant = (
        sqrt(pi)
        / sqrt(rate)
        * apply_function(exp, _cancel_terms(integrand.log_scale + linear**2 / (4 * rate)))
    )
    expectation = Add(*(c * _get_normal_moment(n, mean, variance) for n, c in integrand.polynomial.items()))
    return ClosedForm(normalizing_constant * expectation, (rate,), (IntegrationRule.GAUSSIAN_MOMENTS,))


def _cancel_terms(expr: Expr) -> Expr:
    """A small rational function in factors, since its terms cancel badly where a variance is near 0."""
    parts = get_subexpressions(expr)
    is_rational = all(
        part.is_Add
        or part.is_Mul
        or part.is_Symbol
        or part.is_Rational
        or isinstance(part, Indexed | IndexedBase)
        or (part.is_Pow and part.exp.is_Integer and abs(part.exp) <= MAX_FACTORED_EXPONENT)
        for part in parts
    )
    return factor(expr) if expr.is_Add and is_rational and len(parts) <= MAX_FACTORED_PARTS else expr


def _get_normal_moment(order: int, mean: Expr, variance: Expr) -> Expr:
    """E[X^order] by the binomial theorem. The central moment of even order k is (k − 1)!! σᵏ."""
    return Add(
        *(
            comb(order, k) * prod(range(1, k, 2)) * variance ** (k // 2) * mean ** (order - k)
            for k in range(0, order + 1, 2)
        )
    )


def _apply_gamma_integral(integrand: _Integrand, integral: IntegralNode) -> ClosedForm | None:
    """A polynomial times xᵖ exp(−rate · x^degree), over (0, ∞)."""
    if (integral.low, integral.high) != (0, oo) or integrand.complement_power != 0:
        return None
    if len(integrand.exponent) != 1:
        return None
    ((degree, coefficient),) = integrand.exponent.items()
    rate = -coefficient
    shapes = {n: (integrand.power + n + 1) / degree for n in integrand.polynomial}
    terms = (
        c * apply_function(gamma, shapes[n]) * rate ** -shapes[n] for n, c in integrand.polynomial.items()
    )
    return ClosedForm(Add(*terms) / abs(degree), (rate, *shapes.values()), (IntegrationRule.GAMMA_INTEGRAL,))


def _apply_beta_integral(integrand: _Integrand, integral: IntegralNode) -> ClosedForm | None:
    """A polynomial times xᵖ (high − x)ᵠ, over (0, high)."""
    if integral.low != 0 or not integral.is_bounded or integrand.exponent:
        return None
    if integral.high != 1 and integrand.complement_power == 0 and integrand.power.is_Rational:
        # An antiderivative covers this without the condition high > 0.
        return None
    alphas = {n: integrand.power + n + 1 for n in integrand.polynomial}
    beta = integrand.complement_power + 1
    terms = (
        c
        * integral.high ** (alphas[n] + integrand.complement_power)
        * apply_function(gamma, alphas[n])
        / apply_function(gamma, alphas[n] + beta)
        for n, c in integrand.polynomial.items()
    )
    return ClosedForm(
        apply_function(gamma, beta) * Add(*terms),
        (integral.high, beta, *alphas.values()),
        (IntegrationRule.BETA_INTEGRAL,),
    )


def _apply_antiderivative(integrand: _Integrand, integral: IntegralNode) -> ClosedForm | None:
    """Rational powers of x, or a polynomial times exp(linear·x + quadratic·x²)."""
    if integrand.complement_power != 0 or not integrand.power.is_Rational or set(integrand.exponent) - {1, 2}:
        return None
    x, bounds = integral.variable, (integral.low, integral.high)
    coefficients = {integrand.power + n: c for n, c in integrand.polynomial.items()}
    is_polynomial = all(n.is_Integer and n >= 0 for n in coefficients)
    linear, quadratic = (integrand.exponent.get(degree, S.Zero) for degree in (1, 2))
    exponential = apply_function(exp, linear * x + quadratic * x**2)
    if not integrand.exponent and integral.is_bounded:
        antiderivatives = {
            n: apply_function(log, x) if n == -1 else x ** (n + 1) / (n + 1) for n in coefficients
        }
        conditions = [] if is_polynomial else list(bounds)
    elif (
        is_polynomial
        and quadratic != 0
        and bounds != (-oo, oo)
        and integral.low != oo
        and integral.high != -oo
    ):
        direction = -1 if integral.low == -oo else 1
        max_degree = max(coefficients, default=0)
        antiderivatives = _get_gaussian_antiderivatives(x, linear, -quadratic, max_degree, direction)
        conditions = [-quadratic]
    elif is_polynomial and quadratic == 0 and linear != 0:
        antiderivatives = {
            n: exponential
            * Add(*((-1) ** k * perm(n, k) * x ** (n - k) / linear ** (k + 1) for k in range(n + 1)))
            for n in coefficients
        }
        conditions = [
            linear**2,
            *(-linear if bound == oo else linear for bound in bounds if bound in (oo, -oo)),
        ]
    else:
        return None
    antiderivative = Add(*(c * antiderivatives[n] for n, c in coefficients.items()))
    residual = differentiate(antiderivative, x) - exponential * Add(
        *(c * x**n for n, c in coefficients.items())
    )
    if not is_identically_zero(residual, lambda expr: 1 if expr == x and not is_polynomial else None):
        return None
    # Under the conditions, the antiderivative tends to zero at an infinite bound.
    at_low, at_high = (
        S.Zero if bound in (oo, -oo) else substitute_variable(antiderivative, x, bound) for bound in bounds
    )
    return ClosedForm(at_high - at_low, tuple(conditions), (IntegrationRule.ANTIDERIVATIVE,))


def _get_gaussian_antiderivatives(
    x: Symbol, linear: Expr, rate: Expr, max_degree: int, direction: int
) -> dict[Expr, Expr]:
    """The antiderivative of xⁿ exp(linear·x − rate·x²) that is 0 at direction·∞, for n ≤ `max_degree`.

    The recurrence is integration by parts.
    """
    mean, gaussian = linear / (2 * rate), apply_function(exp, linear * x - rate * x**2)
    peak_value = apply_function(exp, linear * mean / 2)
    tail = apply_function(erfc, direction * sqrt(rate) * (x - mean))
    previous, current = S.Zero, -direction * sqrt(pi) / (2 * sqrt(rate)) * peak_value * tail
    antiderivatives = {S.Zero: current}
    for n in range(1, max_degree + 1):
        previous, current = (
            current,
            mean * current + ((n - 1) * previous - x ** (n - 1) * gaussian) / (2 * rate),
        )
        antiderivatives[S(n)] = current
    return antiderivatives
