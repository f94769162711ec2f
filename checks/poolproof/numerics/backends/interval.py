"""Inf-sup interval arithmetic, for ranges so wide that an enclosing ball would contain zero."""

from functools import partial
from typing import Any

from flint import arb, fmpq
from mpmath.ctx_iv import MPIntervalContext
from mpmath.libmp import finf, fninf, from_man_exp, to_float
from sympy import exp, log

from poolproof.ir.exceptions import InsufficientPrecisionError
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.backends.base import Backend, Number, Operation, convert_arguments
from poolproof.numerics.precision import is_infinite

MAX_REDUCED_ANGLE = 2**64
"""Argument reduction is slow for a larger angle, so the full range [-1, 1] is used."""

_INTERVAL_CONTEXT = MPIntervalContext()
_INTERVAL_CONTEXT.prec = 256


def _to_raw_endpoint(endpoint: arb, default: Any) -> Any:
    """An exact ball as mpmath's tuple, or `default` if it is indeterminate."""
    if endpoint.is_finite():
        return from_man_exp(*map(int, endpoint.mid().man_exp()))
    if is_infinite(endpoint):
        return finf if endpoint > 0 else fninf
    return default


def _from_raw_endpoint(raw: Any) -> arb:
    is_negative, mantissa, exponent, _ = raw
    # Zero, the infinities and NaN have no mantissa.
    return (
        arb((int(-mantissa if is_negative else mantissa), int(exponent))) if mantissa else arb(to_float(raw))
    )


def build_interval(low: arb, high: arb) -> Number:
    """The interval from `low` to `high`. An indeterminate endpoint becomes infinite."""
    return _INTERVAL_CONTEXT.make_mpf(
        (_to_raw_endpoint(low.lower(), fninf), _to_raw_endpoint(high.upper(), finf))
    )


def get_endpoints(interval: Number) -> tuple[arb, arb]:
    low, high = map(_from_raw_endpoint, interval._mpi_)
    return low, high


def _enclose_periodic(function: Operation, angle: Number) -> Number:
    return function(angle) if abs(angle) < MAX_REDUCED_ANGLE else _INTERVAL_CONTEXT.mpf([-1, 1])


class IntervalBackend(Backend):
    cost = 30.0

    def from_rational(self, value: fmpq) -> Number:
        return self.from_ball(arb(value))

    def from_ball(self, ball: arb) -> Number:
        return build_interval(ball, ball)

    def to_ball(self, value: Number) -> arb:
        return arb.union(*get_endpoints(value))

    def _implement_function(self, spec: FunctionSpec) -> Operation:
        if spec.is_periodic and isinstance(spec.mpmath, str):
            return partial(_enclose_periodic, getattr(_INTERVAL_CONTEXT, spec.mpmath))
        arb_function = ARB.get_unguarded_function(spec.function)

        def enclose_image(*intervals: Number) -> Number:
            if not spec.monotonicity:
                return self.from_ball(arb_function(*convert_arguments(self.to_ball, intervals)))
            parameters = convert_arguments(self.to_ball, intervals[:-1])
            values = [arb_function(*parameters, endpoint) for endpoint in get_endpoints(intervals[-1])]
            return build_interval(*values[:: spec.monotonicity])

        return enclose_image

    def divide(self, numerator: Number, denominator: Number) -> Number:
        if 0 in denominator:
            raise InsufficientPrecisionError("a divisor may be zero")
        return numerator / denominator

    def compute_positive_base_power(self, base: Number, exponent: Number) -> Number:
        return self.get_unguarded_function(exp)(exponent * self.get_unguarded_function(log)(base))

    def compute_hull(self, first: Number, second: Number) -> Number:
        return _INTERVAL_CONTEXT.mpf([min(first.a, second.a), max(first.b, second.b)])


INTERVAL = IntervalBackend()
