"""Rigorous integration over a bounded range by `acb.integral`, which needs no located peak.

It bisects until bounds on complex ellipses prove that a Gauss–Legendre rule meets the tolerance.
F. Johansson, "Numerical integration in arbitrary-precision ball arithmetic", ICMS 2018.
"""

import operator
from collections.abc import Callable
from functools import reduce

import sympy
from flint import acb, arb
from sympy import Add, Expr, Mul, Pow

from poolproof.ir.exceptions import EvaluationError, InconclusiveError
from poolproof.ir.nodes import Expm1, Log1p, depends_on
from poolproof.numerics.approximation import Estimate
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.quadrature.subinterval import Subinterval

MEROMORPHIC_FUNCTIONS: dict[type, Callable[[acb], acb]] = {
    sympy.exp: acb.exp,
    Expm1: acb.expm1,
    sympy.sin: acb.sin,
    sympy.cos: acb.cos,
    sympy.sinh: acb.sinh,
    sympy.cosh: acb.cosh,
    sympy.tanh: acb.tanh,
    sympy.erf: acb.erf,
    sympy.erfc: acb.erfc,
    sympy.gamma: acb.gamma,
}
"""They have no branch cut, and are not finite on a ball with a pole, so they need no `analytic` flag."""
MAX_EVALUATIONS_PER_BIT = 100
"""Enough for a few dozen panels of the highest degree."""
NORM_SAMPLE_COUNT = 16
COMPLEX_WORK_FACTOR = 3
TOLERANCE_GUARD_BITS = 6
"""The errors of the panels add up, so each has a tolerance this much tighter than the target."""

type ComplexFunction = Callable[[acb, bool], acb]
"""If the flag is set, the value must not be finite unless the function is analytic on the whole ball."""


def enclose_integral(piece: Subinterval, l1_norm: arb | None = None) -> Estimate | None:
    """None unless `acb.integral` applies, and is accurate relative to the larger of it and `l1_norm`.

    By default, `l1_norm` is estimated from `NORM_SAMPLE_COUNT` equispaced points.
    """
    context = piece.context
    try:
        function = _compile_complex(piece.body, piece)
        low, high = acb(context.evaluate(piece.low)), acb(context.evaluate(piece.high))
    except EvaluationError:
        return None
    if not all(end.is_finite() and function(end, True).is_finite() for end in (low, high)):
        return None
    if l1_norm is None:
        step = (high - low) / NORM_SAMPLE_COUNT
        samples = (function(low + step * (index + 0.5), False) for index in range(NORM_SAMPLE_COUNT))
        l1_norm = sum(((sample * step).abs_lower() for sample in samples), arb(0)).mid()
    evaluation_count = 0

    def evaluate_and_count(z: acb, analytic: bool) -> acb:
        nonlocal evaluation_count
        evaluation_count += 1
        return function(z, analytic)

    tolerance = arb((1, -piece.target_bits - TOLERANCE_GUARD_BITS))
    value = acb.integral(
        evaluate_and_count,
        low,
        high,
        rel_tol=tolerance,
        abs_tol=(tolerance * l1_norm).mid(),
        eval_limit=MAX_EVALUATIONS_PER_BIT * piece.target_bits,
        use_heap=True,
    )
    work = estimate_work(piece.body, frozenset({piece.variable}))
    context.budget.charge(evaluation_count * work * COMPLEX_WORK_FACTOR)
    if not value.is_finite() or not value.imag.contains(0):
        return None
    l1_norm = l1_norm.max(value.real.abs_lower())
    is_accurate = value.real.rad() <= l1_norm * arb((1, -piece.target_bits))
    return Estimate(value.real, l1_norm) if is_accurate else None


def _compile_complex(expr: Expr, piece: Subinterval) -> ComplexFunction:
    """The analytic continuation of `expr`. Raises InconclusiveError for a function that is not vetted."""
    if expr == piece.variable:
        return lambda z, _: z
    if not depends_on(expr, piece.variable):
        constant = acb(piece.context.evaluate(expr))
        return lambda z, _: constant
    if type(expr) not in (Add, Mul, Pow, sympy.log, Log1p, *MEROMORPHIC_FUNCTIONS):
        raise InconclusiveError("the integrand has a function with no vetted analytic continuation")
    operands = [_compile_complex(argument, piece) for argument in expr.args]
    first, last = operands[0], operands[-1]
    match expr:
        case Add() | Mul():
            combine = operator.add if isinstance(expr, Add) else operator.mul
            return lambda z, analytic: reduce(combine, [operand(z, analytic) for operand in operands])
        case Pow() if expr.exp.is_Integer:
            return lambda z, analytic: first(z, analytic) ** expr.exp.p
        case Pow():
            return lambda z, analytic: first(z, analytic).pow(last(z, analytic), analytic=analytic)
        case sympy.log():
            return lambda z, analytic: first(z, analytic).log(analytic=analytic)
        case Log1p():
            return lambda z, analytic: (1 + first(z, analytic)).log(analytic=analytic)
    function = MEROMORPHIC_FUNCTIONS[type(expr)]
    return lambda z, analytic: function(first(z, analytic))
