"""Table entries: exponential, trigonometric and hyperbolic functions, and their inverses."""

from functools import partial
from typing import Any

import sympy
from flint import arb
from sympy import Rational, S, cos, pi, sin, sqrt
lazy import numpy as np

from poolproof.ir.functions.spec import ELEMENTARY_COST, ArgumentDomain, FunctionSpec, Implications
from poolproof.ir.nodes import Expm1, Log1p, SignSwitch, SquareRoot, apply_function

_exp = partial(apply_function, sympy.exp)
_log = partial(apply_function, sympy.log)
_atan = partial(apply_function, sympy.atan)


def get_sign_bounds(value: Any, argument: Any) -> Implications:
    """`value` has the sign of `argument`."""
    return [(argument > 0, value > 0), (argument < 0, value < 0), (argument == 0, value == 0)]


def _define_primitive(function: type, name: str = "", **properties: Any) -> FunctionSpec:
    """For a function that mpmath, Arb and NumPy all know by `name`."""
    name = name or function.__name__
    return FunctionSpec(
        function, name, arb=getattr(arb, name), float64=lambda x: getattr(np, name)(x), **properties
    )


SPECS = [
    _define_primitive(
        sympy.exp,
        cost=ELEMENTARY_COST,
        monotonicity=1,
        zeros=(),
        is_positive=True,
        get_bounds=lambda f, u: [
            (True, f > 0),
            (u == 0, f == 1),
            (u != 0, f > 1 + u),
            (u != 0, f * (1 - u) < 1),
        ],
        latex_names=("exp",),
        grows_fast=True,
    ),
    _define_primitive(
        sympy.log,
        domain=ArgumentDomain(low=0),
        cost=ELEMENTARY_COST,
        has_bounded_cost=True,
        monotonicity=1,
        zeros=(1,),
        get_bounds=lambda f, u: [
            (u == 1, f == 0),
            *((side, bound) for side in (u > 1, u * (1 - u) > 0) for bound in (f < u - 1, f * u > u - 1)),
        ],
        latex_names=("log", "ln"),
    ),
    _define_primitive(
        SquareRoot,
        "sqrt",
        is_internal=True,
        domain=ArgumentDomain(low=0, is_closed=True),
        cost=ELEMENTARY_COST,
        has_bounded_cost=True,
        monotonicity=1,
    ),
    _define_primitive(Log1p, "log1p", is_internal=True, domain=ArgumentDomain(low=-1), has_bounded_cost=True),
    _define_primitive(Expm1, "expm1", is_internal=True),
    _define_primitive(
        sin,
        cost=ELEMENTARY_COST,
        is_periodic=True,
        has_taylor_series=True,
        get_bounds=lambda f, u: [(True, f * f <= 1), (True, f * f <= u * u)],
        latex_names=("sin",),
    ),
    _define_primitive(
        cos,
        cost=ELEMENTARY_COST,
        is_periodic=True,
        has_taylor_series=True,
        get_bounds=lambda f, u: [(True, f * f <= 1), (True, 2 * f >= 2 - u * u)],
        latex_names=("cos",),
    ),
    FunctionSpec(sympy.tan, "tan", lambda x: sin(x) / cos(x), latex_names=("tan",)),
    FunctionSpec(sympy.cot, "cot", lambda x: cos(x) / sin(x), latex_names=("cot",)),
    FunctionSpec(sympy.sec, "sec", lambda x: 1 / cos(x), latex_names=("sec",)),
    FunctionSpec(sympy.csc, "csc", lambda x: 1 / sin(x), latex_names=("csc",)),
    FunctionSpec(sympy.sinc, "sinc", lambda x: SignSwitch(x, sin(x) / x, S.One, sin(x) / x)),
    _define_primitive(
        sympy.asin,
        domain=ArgumentDomain(-1, 1, is_closed=True),
        monotonicity=1,
        zeros=(0,),
        has_taylor_series=True,
        rewrite_near_singularity=lambda x: 2 * _atan(x / (1 + sqrt(1 - x**2))),
        latex_names=("arcsin",),
    ),
    _define_primitive(
        sympy.acos,
        domain=ArgumentDomain(-1, 1, is_closed=True),
        monotonicity=-1,
        elementary_form=lambda x: pi / 2 - apply_function(sympy.asin, x),
        latex_names=("arccos",),
    ),
    _define_primitive(
        sympy.atan,
        has_bounded_cost=True,
        monotonicity=1,
        zeros=(0,),
        has_taylor_series=True,
        rewrite_at_infinity=lambda sign, x: sign * pi / 2 - _atan(1 / x),
        latex_names=("arctan",),
    ),
    _define_primitive(
        sympy.sinh,
        monotonicity=1,
        zeros=(0,),
        elementary_form=lambda x: (_exp(x) - _exp(-x)) / 2,
        latex_names=("sinh",),
        grows_fast=True,
    ),
    _define_primitive(
        sympy.cosh,
        zeros=(),
        is_positive=True,
        get_bounds=lambda f, u: [(True, f >= 1)],
        elementary_form=lambda x: (_exp(x) + _exp(-x)) / 2,
        latex_names=("cosh",),
        grows_fast=True,
    ),
    _define_primitive(
        sympy.tanh,
        monotonicity=1,
        zeros=(0,),
        get_bounds=lambda f, u: [(True, f * f < 1), *get_sign_bounds(f, u)],
        elementary_form=lambda x: 1 - 2 / (_exp(2 * x) + 1),
        latex_names=("tanh",),
    ),
    FunctionSpec(sympy.coth, "coth", lambda x: 1 / sympy.tanh(x), latex_names=("coth",)),
    FunctionSpec(sympy.sech, "sech", lambda x: 1 / sympy.cosh(x)),
    FunctionSpec(sympy.csch, "csch", lambda x: 1 / sympy.sinh(x)),
    _define_primitive(
        sympy.asinh,
        monotonicity=1,
        zeros=(0,),
        elementary_form=lambda x: _log(x + sqrt(x**2 + 1)),
        latex_names=("asinh", "arsinh", "arcsinh"),
    ),
    _define_primitive(
        sympy.acosh,
        sample_arguments=(Rational(9, 7),),
        domain=ArgumentDomain(low=1, is_closed=True),
        monotonicity=1,
        elementary_form=lambda x: _log(x + sqrt(x**2 - 1)),
        latex_names=("acosh", "arcosh", "arccosh"),
    ),
    _define_primitive(
        sympy.atanh,
        domain=ArgumentDomain(-1, 1),
        monotonicity=1,
        elementary_form=lambda x: (_log(1 + x) - _log(1 - x)) / 2,
        latex_names=("atanh", "artanh", "arctanh"),
    ),
]
