"""NumPy float64 arrays, to evaluate many points cheaply. They suggest points, and never give a verdict."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
from flint import arb, fmpq

from poolproof.ir.exceptions import EvaluationError, InconclusiveError
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.backends.base import (
    Backend,
    Closure,
    Environment,
    Number,
    Operation,
    convert_arguments,
    flatten_arguments,
)


def to_float(value: fmpq | arb) -> float:
    """The nearest float64: infinity or zero if `value` is out of range."""
    return float(arb(value))


def _evaluate_elementwise(arb_function: Operation, *arguments: Number) -> Number:
    """`arb_function` at each element of the broadcast `arguments`, with NaN where it has no value."""

    def evaluate_element(*elements: float) -> float:
        remaining = iter(elements)
        try:
            return float(arb_function(*convert_arguments(lambda _: arb(next(remaining)), arguments)))
        except EvaluationError, ArithmeticError, ValueError:
            return math.nan

    return np.vectorize(evaluate_element, otypes=[float])(*flatten_arguments(arguments))


class Float64Backend(Backend):
    keeps_rationals_exact = False

    def from_rational(self, value: fmpq) -> Number:
        return np.float64(to_float(value))

    def from_ball(self, ball: arb) -> Number:
        return np.float64(float(ball))

    def to_ball(self, value: Number) -> arb:
        if np.ndim(value):
            raise InconclusiveError("an array has no single value")
        return arb(float(value))

    def compute_integer_power(self, base: Number, exponent: int) -> Number:
        # The conversion of `exponent` to float64 may lose its parity, or overflow.
        magnitude = np.abs(base) ** to_float(fmpq(exponent))
        return np.copysign(magnitude, base) if exponent % 2 else magnitude

    def _select_implementation(self, spec: FunctionSpec) -> Operation:
        # A composite implementation branches on its arguments, which an array cannot do.
        return self._implement_function(spec)

    def _implement_function(self, spec: FunctionSpec) -> Operation:
        if spec.float64:
            return spec.float64
        if spec.has_steep_cost:
            raise InconclusiveError(f"{spec.name} is too expensive to evaluate on arrays")
        return partial(_evaluate_elementwise, ARB.get_function(spec.function))

    def _add_guards(self, spec: FunctionSpec, function: Operation) -> Operation:
        """None: one element outside the domain must not discard the others."""
        return function

    def divide(self, numerator: Number, denominator: Number) -> Number:
        return numerator / denominator

    def compute_power(self, base: Number, exponent: Number) -> Number:
        return base**exponent

    def evaluate_switch(self, test: Number, arms: Sequence[Closure], env: Environment) -> Number:
        return np.select([test < 0, test == 0, test > 0], [arm(env) for arm in arms], np.nan)


FLOAT64 = Float64Backend()
