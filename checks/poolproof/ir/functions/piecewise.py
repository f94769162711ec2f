"""Table entries: steps, absolute values and extrema, all defined by `SignSwitch` and `floor`."""

from functools import partial

import sympy
from flint import arb, fmpq
from sympy import Expr, Rational, S
lazy import numpy as np

from poolproof.ir.functions.mpmath_adapters import compute_kronecker_delta
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.ir.nodes import ContinuousSwitch, SignSwitch, apply_function, build_absolute_value

TWO_ARGUMENTS = (Rational(7, 3), Rational(2, 7))

_floor = partial(apply_function, sympy.floor)


def _define_extremum(sign: int, *arguments: Expr) -> Expr:
    """The maximum for `sign` 1 and the minimum for -1, as a balanced tree."""
    if len(arguments) == 1:
        return arguments[0]
    first, second = _define_extremum(sign, *arguments[::2]), _define_extremum(sign, *arguments[1::2])
    return ContinuousSwitch(sign * (first - second), second, first, first)


def _define_kronecker_delta(i: Expr, j: Expr, bounds: sympy.Tuple | None = None) -> Expr:
    if_equal = S.One
    if bounds is not None:
        low, high = bounds
        if high != sympy.oo:
            if_equal = SignSwitch(high - i, S.Zero, if_equal, if_equal)
        if low != -sympy.oo:
            if_equal = SignSwitch(i - low, S.Zero, if_equal, if_equal)
    return SignSwitch(i - j, S.Zero, if_equal, S.Zero)


SPECS = [
    FunctionSpec(
        sympy.floor,
        "floor",
        arb=arb.floor,
        exact=lambda x: fmpq(x.floor()),
        float64=lambda x: np.floor(x),
        is_continuous=False,
        monotonicity=1,
        get_bounds=lambda f, u: [(True, f <= u), (True, u < f + 1)],
    ),
    FunctionSpec(sympy.ceiling, "ceil", lambda x: -_floor(-x)),
    FunctionSpec(sympy.frac, "frac", lambda x: x - _floor(x)),
    FunctionSpec(
        sympy.Mod,
        lambda mp, a, b: mp.fmod(a, b) if b else mp.nan,
        lambda a, b: a - b * _floor(a / b),
        TWO_ARGUMENTS,
    ),
    FunctionSpec(sympy.Abs, "fabs", build_absolute_value),
    FunctionSpec(sympy.re, "re", lambda x: x),
    FunctionSpec(sympy.conjugate, "conj", lambda x: x),
    FunctionSpec(sympy.im, "im", lambda x: S.Zero),
    FunctionSpec(
        sympy.sign, "sign", lambda x: SignSwitch(x, S.NegativeOne, S.Zero, S.One), latex_names=("sgn", "sign")
    ),
    FunctionSpec(sympy.Max, lambda mp, *values: max(values), partial(_define_extremum, 1), TWO_ARGUMENTS),
    FunctionSpec(sympy.Min, lambda mp, *values: min(values), partial(_define_extremum, -1), TWO_ARGUMENTS),
    FunctionSpec(
        sympy.Heaviside,
        lambda mp, x, at_zero=0.5: mp.mpf(x > 0 if x else at_zero),
        lambda x, at_zero=S.Half: SignSwitch(x, S.Zero, at_zero, S.One),
    ),
    FunctionSpec(sympy.KroneckerDelta, compute_kronecker_delta, _define_kronecker_delta, TWO_ARGUMENTS),
]
