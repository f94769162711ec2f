"""Expansions of the special functions at zero, at infinity and in a parameter, from the DLMF."""

from functools import partial

import sympy
from sympy import EulerGamma, Expr, Integer, S, bernoulli, factorial, harmonic, oo, pi, rf

from poolproof.ir.functions.spec import AsymptoticForm, ParameterForm
from poolproof.ir.nodes import SignSwitch, apply_function, apply_unevaluated

_exp, _log, _gamma = (partial(apply_function, function) for function in (sympy.exp, sympy.log, sympy.gamma))
_sin = partial(apply_function, sympy.sin)
_besseli, _besselk = partial(apply_unevaluated, sympy.besseli), partial(apply_unevaluated, sympy.besselk)


def get_exponential_integral_series(head: Expr, signs: tuple[int, int, int, int]) -> AsymptoticForm:
    """head + Σ signs[n mod 4] zⁿ / (n · n!), the form of Ei, Si, Ci and Shi at zero (§6.6)."""
    return AsymptoticForm(head, S.One, lambda n: signs[n % 4] / (n * factorial(n)) if n else S.Zero)


def get_trigonometric_integral_form(head: Expr, f_factor: Expr, g_factor: Expr, z: Expr) -> AsymptoticForm:
    """head + f_factor · f(z) + g_factor · g(z) at infinity, for the auxiliary functions f and g (§6.12)."""

    def get_coefficient(shift: int, n: int) -> Expr:
        return S.Zero if n % 2 else (-1) ** (n // 2) * factorial(n + shift)

    g_form = AsymptoticForm(S.Zero, g_factor / z**2, partial(get_coefficient, 1))
    return AsymptoticForm(head, f_factor / z, partial(get_coefficient, 0), g_form)


def get_bessel_series(sign: int, order: Expr, z: Expr) -> AsymptoticForm:
    """I for `sign` 1 and J for -1, at zero (§10.2, §10.25)."""
    factor = S.One
    if order.is_Integer and order < 0:
        order, factor = -order, Integer(sign) ** order

    def get_coefficient(n: int) -> Expr:
        k, remainder = divmod(n, 2)
        return S.Zero if remainder else sign**k / (4**k * factorial(k) * _gamma(order + k + 1))

    return AsymptoticForm(S.Zero, factor * (z / 2) ** order, get_coefficient)


def get_besselk_series(order: Expr, z: Expr) -> AsymptoticForm | None:
    """K₀ at zero (§10.31)."""
    if order != 0:
        return None
    return AsymptoticForm(
        -(_log(z / 2) + EulerGamma) * _besseli(order, z),
        S.One,
        lambda n: S.Zero if n % 2 else harmonic(n // 2) / (2**n * factorial(n // 2) ** 2),
    )


def rewrite_besselk_at_zero(order: Expr, z: Expr) -> Expr:
    """In I for a fractional order (§10.27), and otherwise in K₀, by the Wronskian and the recurrence."""
    k0 = _besselk(S.Zero, z)
    k1 = (1 / z - _besseli(S.One, z) * k0) / _besseli(S.Zero, z)
    recurrence = _besselk(order - 2, z) + 2 * (order - 1) / z * _besselk(order - 1, z)
    integer_form = SignSwitch(order, _besselk(-order, z), k0, SignSwitch(order - 1, k1, k1, recurrence))
    if order.is_Integer:
        return integer_form
    sine = _sin(pi * order)
    fractional_form = pi / (2 * sine) * (_besseli(-order, z) - _besseli(order, z))
    fractional_part = order - apply_function(sympy.floor, order)
    return SignSwitch(fractional_part, fractional_form, integer_form, fractional_form)


def rewrite_upper_gamma_at_zero(a: Expr, z: Expr) -> Expr:
    """In the lower function for a positive shape, which the recurrence reaches (§8.8)."""
    if a == 0:
        return -apply_function(sympy.Ei, -z)
    recurrence = (apply_unevaluated(sympy.uppergamma, a + 1, z) - z**a * _exp(-z)) / a
    complement = _gamma(a) - apply_unevaluated(sympy.lowergamma, a, z)
    return SignSwitch(a, recurrence, rewrite_upper_gamma_at_zero(S.Zero, z), complement)


def get_lower_gamma_parameter_form(limit: Expr, term_count: int, a: Expr, z: Expr) -> ParameterForm | None:
    """The series of §8.7.1, each of whose terms is smaller than the last by the order of `a`."""
    if limit != oo:
        return None
    terms = [z**a * _exp(-z) / a]
    for n in range(1, term_count + 1):
        terms.append(terms[-1] * z / (a + n))
    return ParameterForm(sympy.Add(*terms[:-1]), terms[-1], (z,))


def get_upper_gamma_parameter_form(limit: Expr, term_count: int, a: Expr, z: Expr) -> ParameterForm | None:
    lower = get_lower_gamma_parameter_form(limit, term_count, a, z)
    return lower and ParameterForm(_gamma(a) - lower.approximation, lower.error, lower.conditions)


def get_zeta_parameter_form(
    limit: Expr, term_count: int, s: Expr, shift: Expr = S.One
) -> ParameterForm | None:
    """The Dirichlet series at infinity, and elsewhere the Laurent series to its constant term (§25.11)."""
    if limit == -oo:
        return None
    if limit == oo:
        *terms, error = ((shift + n) ** -s for n in range(term_count + 1))
        return ParameterForm(sympy.Add(*terms), error, (shift,))
    value = apply_unevaluated(sympy.zeta, limit, shift)
    at_pole = 1 / (s - 1) - apply_function(sympy.polygamma, S.Zero, shift)
    return ParameterForm(SignSwitch(limit - 1, value, at_pole, value), s - limit, (shift,))


def get_zeta_form(s: Expr, shift: Expr) -> AsymptoticForm:
    """As the shift tends to infinity (§25.11.43)."""
    return AsymptoticForm(S.Zero, shift ** (1 - s), lambda n: bernoulli(n) * rf(s, n - 1) / factorial(n))


def get_lambert_series(z: Expr) -> AsymptoticForm:
    """At zero (§4.13.5)."""
    return AsymptoticForm(S.Zero, z, lambda n: Integer(-n - 1) ** n / factorial(n + 1))
