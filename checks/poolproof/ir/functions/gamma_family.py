"""Table entries: Γ and its relatives. The asymptotic series are those of DLMF §5.11, §5.15 and §8.11."""

import math
from functools import partial
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Expr, Integer, Rational, S, bernoulli, factorial, ff, pi
lazy import numpy as np

from poolproof.ir.exceptions import InconclusiveError, InsufficientPrecisionError
from poolproof.ir.functions import call_costs, enclosures, expansions, mpmath_adapters
from poolproof.ir.functions.spec import (
    HYPERGEOMETRIC_COST,
    MAX_PARAMETER,
    ArgumentDomain,
    AsymptoticForm,
    FunctionSpec,
    vectorize_scalar,
)
from poolproof.ir.nodes import (
    GammaRatio,
    ReciprocalGamma,
    SumNode,
    apply_function,
    apply_unevaluated,
    derive_symbol,
)

MAX_EXACT_FACTORIAL = 5000
MAX_EXACT_FACTORS = 16
TWO_ARGUMENTS = (Rational(7, 3), Rational(2, 7))

_gamma = partial(apply_function, sympy.gamma)
_log = partial(apply_function, sympy.log)
_float_gamma, _float_log_gamma = vectorize_scalar(math.gamma), vectorize_scalar(math.lgamma)


def _compute_exact_gamma(x: fmpq) -> fmpq:
    if x.q != 1 or x > MAX_EXACT_FACTORIAL:
        raise InconclusiveError("a value is not rational")
    return fmpq(math.factorial(int(x.p) - 1))


def _compute_binomial(backend: Any, n: Any, k: Any) -> Any:
    integer_n, integer_k = backend.to_integer(n), backend.to_integer(k)
    if integer_k is not None and (integer_k < 0 or (integer_n is not None and 0 <= integer_n < integer_k)):
        return backend.from_rational(fmpq(0))
    if integer_k is not None and integer_n is not None:
        if integer_n < 0:
            return (-1) ** (integer_k % 2) * _compute_binomial(backend, k - n - 1, k)
        if min(integer_k, integer_n - integer_k) <= MAX_EXACT_FACTORS:
            return backend.from_rational(fmpq(math.comb(integer_n, integer_k)))
    if integer_n is not None and integer_n < 0:
        _require_noninteger(backend, k)
    reciprocal = backend.get_function(ReciprocalGamma)
    return backend.get_function(sympy.gamma)(n + 1) * reciprocal(k + 1) * reciprocal(n - k + 1)


def _compute_rising_factorial(backend: Any, x: Any, k: Any) -> Any:
    """Γ(x + k) / Γ(x), and for an integer `k` the limit of that in `x`."""
    count = backend.to_integer(k)
    if count is not None and abs(count) <= MAX_EXACT_FACTORS:
        one = backend.from_rational(fmpq(1))
        product = math.prod((x + offset for offset in range(min(count, 0), max(count, 0))), start=one)
        return product if count >= 0 else backend.divide(one, product)
    gamma, reciprocal = backend.get_function(sympy.gamma), backend.get_function(ReciprocalGamma)
    if count is not None and 2 * x < 1 and 2 * (x + k) < 3:
        return (-1) ** (count % 2) * gamma(1 - x) * reciprocal(1 - x - k)
    if x + k <= 0 and backend.to_integer(x + k) is not None and 2 * x < 1:
        _require_noninteger(backend, x)
    return gamma(x + k) * reciprocal(x)


def _require_noninteger(backend: Any, value: Any) -> None:
    """At an integer `value` the pole of the numerator would cancel."""
    if backend.to_ball(value).contains_integer():
        raise InsufficientPrecisionError("an argument of a ratio of gamma functions may be an integer")


def _define_incomplete_beta(function: type, a: Expr, b: Expr, start: Expr, end: Expr) -> Expr:
    """In calls whose lower limit is zero, the only ones that the backends evaluate."""
    integrate_to = partial(function, a, b, S.Zero)
    return integrate_to(end) - (integrate_to(start) if start != 0 else 0)


def _define_beta(a: Expr, b: Expr | None = None) -> Expr:
    b = a if b is None else b
    return _gamma(a) * _gamma(b) / _gamma(a + b)


def _define_harmonic(n: Expr, power: Expr = S.One) -> Expr:
    if power == 1:
        return apply_function(sympy.polygamma, S.Zero, n + 1) + S.EulerGamma
    index = derive_symbol("term")
    return SumNode(index**-power, index, S.One, n)


def _get_polygamma_form(order: Expr, z: Expr) -> AsymptoticForm | None:
    if order == 0:
        return AsymptoticForm(_log(z), -1 / z, lambda n: bernoulli(n + 1) / (n + 1))
    if not order.is_Integer or order < 0:
        return None
    return AsymptoticForm(
        S.Zero, -((-1 / z) ** order), lambda n: bernoulli(n) * factorial(n + order - 1) / factorial(n)
    )


_define_incomplete = partial(
    FunctionSpec,
    sample_arguments=TWO_ARGUMENTS,
    branch_points=(0,),
    cost=HYPERGEOMETRIC_COST,
    estimate_extra_work=call_costs.estimate_series_work,
    has_steep_cost=True,
    max_parameter=MAX_PARAMETER,
)

SPECS = [
    FunctionSpec(
        sympy.gamma,
        "gamma",
        arb=arb.gamma,
        exact=_compute_exact_gamma,
        float64=_float_gamma,
        domain=ArgumentDomain(has_gamma_poles=True),
        zeros=(),
        is_positive_above_zero=True,
        get_bounds=lambda f, u: [(u > 0, f > 0)],
        has_taylor_series=True,
        rewrite_near_singularity=lambda z: _gamma(z + 1) / z,
        rewrite_at_infinity=lambda sign, z: (
            apply_unevaluated(sympy.exp, apply_function(sympy.loggamma, z)) if sign > 0 else None
        ),
        grows_fast=True,
    ),
    FunctionSpec(
        ReciprocalGamma,
        "rgamma",
        is_internal=True,
        arb=arb.rgamma,
        exact=lambda x: fmpq(0) if x.q == 1 and x <= 0 else 1 / _compute_exact_gamma(x),
        float64=lambda x: 1 / _float_gamma(x),
    ),
    FunctionSpec(
        GammaRatio,
        lambda mp, z, n: z**n if z > (1 + n * n) * 2**mp.prec else mp.rf(z, n),
        sample_arguments=TWO_ARGUMENTS,
        is_internal=True,
        arb=enclosures.enclose_gamma_ratio,
        cost=25,
        has_bounded_cost=True,
    ),
    FunctionSpec(
        sympy.loggamma,
        "loggamma",
        arb=arb.lgamma,
        float64=_float_log_gamma,
        domain=ArgumentDomain(low=0),
        has_taylor_series=True,
        rewrite_near_singularity=lambda z: apply_function(sympy.loggamma, z + 1) - _log(z),
        get_asymptotic_form=lambda z: AsymptoticForm(
            (z - S.Half) * _log(z) - z + sympy.log(2 * pi) / 2,
            1 / z,
            lambda n: bernoulli(n + 2) / ((n + 1) * (n + 2)),
        ),
    ),
    FunctionSpec(
        sympy.polygamma,
        mpmath_adapters.compute_polygamma,
        sample_arguments=(Integer(1), Rational(2, 7)),
        arb=enclosures.enclose_polygamma,
        has_natural_order=True,
        estimate_extra_work=lambda order, x: 50 if order else 0,
        domain=ArgumentDomain(has_gamma_poles=True),
        max_parameter=MAX_PARAMETER,
        positive_conditions=lambda order, x: [order + 1, x],
        has_taylor_series=True,
        rewrite_near_singularity=lambda order, z: (
            apply_function(sympy.polygamma, order, z + 1)
            - S.NegativeOne**order * factorial(order) / z ** (order + 1)
        ),
        get_asymptotic_form=_get_polygamma_form,
    ),
    FunctionSpec(sympy.factorial, "factorial", lambda n: _gamma(n + 1), grows_fast=True),
    FunctionSpec(sympy.beta, mpmath_adapters.compute_beta, _define_beta, TWO_ARGUMENTS),
    FunctionSpec(
        sympy.binomial,
        mpmath_adapters.compute_binomial,
        sample_arguments=TWO_ARGUMENTS,
        composite=_compute_binomial,
        float64=lambda n, k: np.exp(
            _float_log_gamma(n + 1) - _float_log_gamma(k + 1) - _float_log_gamma(n - k + 1)
        ),
        positive_conditions=lambda n, k: [n + 1],
        elementary_form=lambda n, k: _gamma(n + 1) / (_gamma(k + 1) * _gamma(n - k + 1)),
        grows_fast=True,
    ),
    FunctionSpec(
        sympy.FallingFactorial,
        mpmath_adapters.compute_falling_factorial,
        lambda x, k: apply_function(sympy.RisingFactorial, x - k + 1, k),
        TWO_ARGUMENTS,
    ),
    FunctionSpec(
        sympy.RisingFactorial,
        mpmath_adapters.compute_rising_factorial,
        sample_arguments=TWO_ARGUMENTS,
        composite=_compute_rising_factorial,
        float64=lambda x, k: np.exp(_float_log_gamma(x + k) - _float_log_gamma(x)),
        cost=12,
        positive_conditions=lambda x, k: [x + k],
        elementary_form=lambda x, k: _gamma(x + k) / _gamma(x),
        grows_fast=True,
    ),
    FunctionSpec(
        sympy.harmonic,
        mpmath_adapters.compute_harmonic,
        _define_harmonic,
    ),
    _define_incomplete(
        sympy.lowergamma,
        mpmath_adapters.compute_lower_gamma,
        arb=enclosures.enclose_lower_gamma,
        elementary_form=lambda a, x: _gamma(a) - apply_unevaluated(sympy.uppergamma, a, x),
        get_complements=lambda a, x: [(_gamma(a), apply_function(sympy.uppergamma, a, x))],
        get_series_at_zero=lambda a, z: AsymptoticForm(
            S.Zero, z**a, lambda n: S.NegativeOne**n / (factorial(n) * (a + n))
        ),
        get_parameter_form=expansions.get_lower_gamma_parameter_form,
    ),
    _define_incomplete(
        sympy.uppergamma,
        mpmath_adapters.compute_upper_gamma,
        arb=enclosures.bind_order_method("gamma_upper", lambda a: a == 0),
        has_taylor_series=True,
        rewrite_at_zero=expansions.rewrite_upper_gamma_at_zero,
        get_parameter_form=expansions.get_upper_gamma_parameter_form,
        get_asymptotic_form=lambda a, z: AsymptoticForm(
            S.Zero, z ** (a - 1) * apply_function(sympy.exp, -z), lambda n: ff(a - 1, n)
        ),
    ),
    *(
        _define_incomplete(
            function,
            partial(mpmath_adapters.compute_incomplete_beta, regularized=is_regularized),
            partial(_define_incomplete_beta, function),
            sample_arguments=(Rational(7, 3), Rational(3, 5), S.Zero, Rational(2, 7)),
            arb=enclose,
            branch_points=(0, 1),
        )
        for function, is_regularized, enclose in (
            (sympy.betainc, False, enclosures.enclose_incomplete_beta),
            (sympy.betainc_regularized, True, enclosures.enclose_regularized_beta),
        )
    ),
]
