"""Table entries: the other special functions. The asymptotic series are from the DLMF."""

import math
from functools import partial

import sympy
from flint import arb
from sympy import EulerGamma, Expr, Integer, Rational, S, factorial, ff, pi, rf, sqrt

from poolproof.ir.functions import call_costs, enclosures, expansions, mpmath_adapters
from poolproof.ir.functions.elementary import get_sign_bounds
from poolproof.ir.functions.enclosures import bind_order_method, is_negative_noninteger
from poolproof.ir.functions.spec import (
    HYPERGEOMETRIC_COST,
    MAX_PARAMETER,
    ArgumentDomain,
    AsymptoticForm,
    FunctionSpec,
    vectorize_scalar,
)
from poolproof.ir.nodes import apply_function, apply_unevaluated

_exp = partial(apply_function, sympy.exp)
_log = partial(apply_function, sympy.log)
_sin, _cos = partial(apply_function, sympy.sin), partial(apply_function, sympy.cos)
_erfc = partial(apply_function, sympy.erfc)


def _get_hankel_coefficient(order: Expr, base: int, n: int) -> Expr:
    return rf(S.Half - order, n) * rf(S.Half + order, n) / (Integer(base) ** n * factorial(n))


_define_with_order = partial(
    FunctionSpec,
    sample_arguments=(Rational(7, 3), Rational(2, 7)),
    branch_points=(0,),
    cost=HYPERGEOMETRIC_COST,
    estimate_extra_work=call_costs.estimate_series_work,
    has_steep_cost=True,
    max_parameter=MAX_PARAMETER,
    has_taylor_series=True,
)

_define_integral = partial(FunctionSpec, cost=25, has_taylor_series=True)

SPECS = [
    FunctionSpec(
        sympy.erf,
        "erf",
        arb=arb.erf,
        float64=vectorize_scalar(math.erf),
        monotonicity=1,
        zeros=(0,),
        get_bounds=lambda f, u: [(True, f * f < 1), *get_sign_bounds(f, u)],
        elementary_form=lambda x: 1 - _erfc(x),
        get_complements=lambda x: [(S.One, _erfc(x)), (S.NegativeOne, -_erfc(-x))],
        latex_names=("erf",),
    ),
    FunctionSpec(
        sympy.erfc,
        "erfc",
        arb=arb.erfc,
        float64=vectorize_scalar(math.erfc),
        monotonicity=-1,
        zeros=(),
        is_positive=True,
        get_bounds=lambda f, u: [(True, f > 0), (True, f < 2), *get_sign_bounds(1 - f, u)],
        get_complements=lambda x: [(Integer(2), _erfc(-x))],
        has_taylor_series=True,
        rewrite_at_infinity=lambda sign, z: 2 - _erfc(-z) if sign < 0 else None,
        get_asymptotic_form=lambda z: AsymptoticForm(
            S.Zero, _exp(-(z**2)) / (sqrt(pi) * z), lambda n: S.Zero if n % 2 else ff(-S.Half, n // 2)
        ),
        latex_names=("erfc",),
    ),
    FunctionSpec(sympy.erfi, "erfi", arb=arb.erfi, monotonicity=1, has_taylor_series=True),
    FunctionSpec(sympy.erfinv, "erfinv", arb=arb.erfinv, domain=ArgumentDomain(-1, 1), monotonicity=1),
    FunctionSpec(
        sympy.erfcinv,
        mpmath_adapters.compute_erfcinv,
        arb=arb.erfcinv,
        domain=ArgumentDomain(0, 2),
        monotonicity=-1,
    ),
    FunctionSpec(
        sympy.zeta,
        mpmath_adapters.compute_zeta,
        positive_conditions=lambda s, shift=S.One: [(s - 1) ** 2, shift],
        sample_arguments=(Rational(7, 3), Rational(2, 7)),
        arb=enclosures.enclose_zeta,
        cost=60,
        estimate_extra_work=call_costs.estimate_zeta_work,
        has_taylor_series=True,
        get_analytic_conditions=lambda s, shift: [shift],
        get_asymptotic_form=expansions.get_zeta_form,
        get_parameter_form=expansions.get_zeta_parameter_form,
        has_steep_cost=True,
    ),
    # SymPy evaluates polylog(s, -1) to this function.
    FunctionSpec(
        sympy.dirichlet_eta,
        "altzeta",
        lambda s: -apply_unevaluated(sympy.polylog, s, S.NegativeOne),
        supports=lambda *arguments: len(arguments) == 1,
    ),
    _define_with_order(
        sympy.besseli,
        "besseli",
        arb=bind_order_method("bessel_i", is_negative_noninteger),
        get_series_at_zero=partial(expansions.get_bessel_series, 1),
        get_asymptotic_form=lambda order, z: AsymptoticForm(
            S.Zero, 1 / (sqrt(2 * pi) * sqrt(z) * _exp(-z)), partial(_get_hankel_coefficient, order, 2)
        ),
    ),
    _define_with_order(
        sympy.besselj,
        "besselj",
        arb=bind_order_method("bessel_j", is_negative_noninteger),
        get_series_at_zero=partial(expansions.get_bessel_series, -1),
    ),
    _define_with_order(
        sympy.besselk,
        "besselk",
        arb=bind_order_method("bessel_k", lambda order: True),
        estimate_extra_work=call_costs.estimate_besselk_work,
        get_series_at_zero=expansions.get_besselk_series,
        rewrite_at_zero=expansions.rewrite_besselk_at_zero,
        get_asymptotic_form=lambda order, z: AsymptoticForm(
            S.Zero, sqrt(pi / 2) * _exp(-z) / sqrt(z), partial(_get_hankel_coefficient, order, -2)
        ),
    ),
    _define_with_order(
        sympy.expint,
        "expint",
        arb=bind_order_method("expint", lambda order: order <= 1),
        rewrite_at_zero=lambda order, z: z ** (order - 1) * apply_unevaluated(sympy.uppergamma, 1 - order, z),
        get_asymptotic_form=lambda order, z: AsymptoticForm(S.Zero, _exp(-z) / z, lambda n: ff(-order, n)),
    ),
    FunctionSpec(
        sympy.LambertW,
        mpmath_adapters.compute_lambert_w,
        arb=enclosures.enclose_lambert_w,
        positive_conditions=lambda x, branch=S.Zero: [x, 1 - 4 * branch**2],
        has_taylor_series=True,
        get_analytic_conditions=lambda x: [x + _exp(S.NegativeOne)],
        get_series_at_zero=expansions.get_lambert_series,
    ),
    _define_integral(
        sympy.Ei,
        "ei",
        arb=arb.ei,
        domain=ArgumentDomain(poles=(0,)),
        get_analytic_conditions=lambda z: [z**2],
        get_series_at_zero=lambda z: expansions.get_exponential_integral_series(
            EulerGamma + _log(z**2) / 2, (1, 1, 1, 1)
        ),
        rewrite_at_infinity=lambda sign, z: -apply_unevaluated(sympy.expint, S.One, -z) if sign < 0 else None,
        get_asymptotic_form=lambda z: AsymptoticForm(S.Zero, _exp(z) / z, factorial),
    ),
    _define_integral(
        sympy.Si,
        "si",
        arb=arb.si,
        get_series_at_zero=lambda z: expansions.get_exponential_integral_series(S.Zero, (0, 1, 0, -1)),
        rewrite_at_infinity=lambda sign, z: -apply_function(sympy.Si, -z) if sign < 0 else None,
        get_asymptotic_form=lambda z: expansions.get_trigonometric_integral_form(
            pi / 2, -_cos(z), -_sin(z), z
        ),
    ),
    _define_integral(
        sympy.Ci,
        "ci",
        arb=arb.ci,
        domain=ArgumentDomain(low=0),
        get_series_at_zero=lambda z: expansions.get_exponential_integral_series(
            EulerGamma + _log(z), (1, 0, -1, 0)
        ),
        get_asymptotic_form=lambda z: expansions.get_trigonometric_integral_form(
            S.Zero, _sin(z), -_cos(z), z
        ),
    ),
    _define_integral(
        sympy.Shi,
        "shi",
        arb=arb.shi,
        monotonicity=1,
        zeros=(0,),
        get_series_at_zero=lambda z: expansions.get_exponential_integral_series(S.Zero, (0, 1, 0, 1)),
        rewrite_at_infinity=lambda sign, z: (apply_function(sympy.Ei, z) - apply_function(sympy.Ei, -z)) / 2,
    ),
    _define_with_order(
        sympy.polylog,
        mpmath_adapters.compute_polylog,
        arb=enclosures.enclose_polylog,
        branch_points=(1,),
        estimate_extra_work=call_costs.estimate_polylog_work,
        max_parameter=2000,
        get_analytic_conditions=lambda order, z: [1 - z],
        get_series_at_zero=lambda order, z: AsymptoticForm(S.Zero, z, lambda n: Integer(n + 1) ** -order),
    ),
    _define_with_order(
        sympy.hyper,
        mpmath_adapters.compute_hypergeometric,
        sample_arguments=((Rational(7, 3), Rational(1, 5)), (Rational(3, 4),), Rational(2, 7)),
        supports=lambda upper, lower, z: len(upper) in (1, 2) and len(lower) == 1,
        arb=enclosures.enclose_hypergeometric,
        branch_points=(1,),
        get_analytic_conditions=lambda upper, lower, z: [1 - z] if len(upper) > 1 else [],
    ),
]
