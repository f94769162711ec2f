"""Reduction of a double integral over a rectangle to single integrals.

Liouville's formula applies over the positive quadrant. Elsewhere, the theorems of Tonelli and Fubini let the
outer variable be integrated first, if it has a closed form.
"""

from dataclasses import dataclass
from functools import lru_cache
from math import prod

from sympy import Add, Expr, Mul, Poly, S, Symbol, gamma, oo

from poolproof.ir.nodes import IntegralNode, apply_function, depends_on, derive_symbol, substitute_variable
from poolproof.ir.traversal import contains_node
from poolproof.symbolic.asymptotics.transseries import SignOracle
from poolproof.symbolic.integration import substitute_closed_forms
from poolproof.symbolic.region import Region
from poolproof.symbolic.trigonometric_polynomials import is_oscillating

MAX_EXPANDED_DEGREE = 100
"""The number of terms of a polynomial in two variables is quadratic in its degree."""


@dataclass(frozen=True)
class Reduction:
    """The double integral is the sum of `terms`, unless that is ∞ − ∞."""

    terms: tuple[IntegralNode, ...]
    majorants: tuple[IntegralNode, ...] | None = None
    """If given, one of these must be finite, which shows that the double integral converges absolutely."""


@lru_cache(maxsize=1024)
def find_inner_integral(outer: IntegralNode) -> IntegralNode | None:
    """The only factor of the body that is an integral with no closed form, if its range is constant."""
    integrals = [
        factor
        for factor in Mul.make_args(outer.body)
        if isinstance(factor, IntegralNode)
        and depends_on(factor, outer.variable)
        and isinstance(substitute_closed_forms(factor), IntegralNode)
    ]
    if len(integrals) != 1:
        return None
    inner = integrals[0]
    if depends_on(outer.body, inner.variable) or any(
        depends_on(end, outer.variable) for end in inner.args[2:]
    ):
        return None
    return inner


def reduce_double_integral(
    outer: IntegralNode, inner: IntegralNode, inner_body: Expr, oracle: SignOracle
) -> Reduction:
    """`outer` in a cheaper form, or itself. `inner` is a factor of its body, and integrates `inner_body`."""
    if not Region(oracle).is_increasing(inner):
        return Reduction((outer,))
    region = Region(oracle).add_range(outer).add_range(inner)
    cofactor = Mul(*(factor for factor in Mul.make_args(outer.body) if factor != inner))
    simplified = region.cancel_gamma_ratios(region.substitute_closed_forms(inner_body))
    integrand = cofactor * simplified
    if not contains_node(integrand, IntegralNode):
        reduction = _apply_liouville_formula(integrand, outer, inner, region)
        if reduction := reduction or _exchange_order(integrand, outer, inner, region):
            return reduction
    if simplified == inner_body:
        return Reduction((outer,))
    return Reduction((outer.replace_body(cofactor * inner.replace_body(simplified)),))


def _exchange_order(
    integrand: Expr, outer: IntegralNode, inner: IntegralNode, region: Region
) -> Reduction | None:
    """None unless `integrand` has a closed form in the variable of `outer`."""

    def integrate_outer_variable(body: Expr | None) -> IntegralNode | None:
        if body is None:
            return None
        value = Region(region.oracle).add_range(inner).substitute_closed_forms(outer.replace_body(body))
        return None if contains_node(value, IntegralNode) else inner.replace_body(value)

    if (exchanged := integrate_outer_variable(integrand)) is None:
        return None
    if not {-1, 1} <= region.get_signs(integrand):
        return Reduction((exchanged,))
    # The second scale is the tighter one if the inner variable is the spread of the outer one.
    scales = filter(region.is_positive, (S.One, 1 + inner.variable))
    majorants = (integrate_outer_variable(region.get_majorant(integrand, scale)) for scale in scales)
    return Reduction((exchanged,), tuple(majorant for majorant in majorants if majorant is not None))


def _apply_liouville_formula(
    integrand: Expr, outer: IntegralNode, inner: IntegralNode, region: Region
) -> Reduction | None:
    """∫∫ aᵖ⁻¹ bᵠ⁻¹ f(a + b) = B(p, q) ∫ sᵖ⁺ᵠ⁻¹ f(s) ds, for each term of a polynomial factor.

    The substitution s = a + b requires absolute convergence or a fixed sign. So an oscillating f is excluded,
    and the positive and the negative terms of the polynomial are integrated separately.
    """
    a, b, s = outer.variable, inner.variable, derive_symbol(outer.variable, "total")
    if not inner.args[2:] == outer.args[2:] == (0, oo) or is_oscillating(integrand, a):
        return None
    shapes, profile, polynomial_factors = {a: S.One, b: S.One}, S.One, []
    for factor in Mul.make_args(integrand):
        base, power = factor.as_base_exp()
        if base in shapes and region.is_constant(power):
            shapes[base] += power
        elif not depends_on(radial := substitute_variable(factor, a, s - b), b):
            profile *= radial
        else:
            polynomial_factors.append(factor)
    p, q = shapes.values()
    polynomial = _expand_product(polynomial_factors, a, b)
    if polynomial is None or not (region.is_positive(p) and region.is_positive(q)):
        return None
    terms_by_sign: dict[int, list[Expr]] = {}
    for (i, j), coefficient in polynomial.terms():
        weight = (
            _get_rising_factorial(p, i) * _get_rising_factorial(q, j) / _get_rising_factorial(p + q, i + j)
        )
        terms = terms_by_sign.setdefault(region.oracle.get_sign(coefficient), [])
        terms.append(coefficient * weight * s ** (i + j))
    beta = apply_function(gamma, p) * apply_function(gamma, q) / apply_function(gamma, p + q)
    bodies = (beta * s ** (p + q - 1) * profile * Add(*terms) for terms in terms_by_sign.values())
    return Reduction(tuple(IntegralNode(body, s, S.Zero, oo) for body in bodies))


def _expand_product(factors: list[Expr], a: Symbol, b: Symbol) -> Poly | None:
    """None unless each of `factors` is a power of a polynomial in `a` and `b`, and the degree is moderate."""
    polynomial = Poly(1, a, b)
    for base, power in (factor.as_base_exp() for factor in factors):
        if not (power.is_Integer and power > 0 and base.is_polynomial(a, b)):
            return None
        factor = Poly(base, a, b)
        if polynomial.total_degree() + power * factor.total_degree() > MAX_EXPANDED_DEGREE:
            return None
        polynomial *= factor ** int(power)
    return polynomial


def _get_rising_factorial(z: Expr, count: int) -> Expr:
    if z.is_Integer:
        return S(prod(range(z.p, z.p + count)))
    return Mul(*(z + k for k in range(count)))
