"""The result of a numerical method whose error is estimated, not bounded."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from flint import arb, ctx

from poolproof.ir.exceptions import InsufficientPrecisionError
from poolproof.numerics.backends.base import Environment
from poolproof.numerics.precision import (
    LIMB_BITS,
    ROUNDING_BITS,
    get_magnitude_bits,
    get_power_of_two,
    is_infinite,
    retry_with_higher_precision,
)

RADIUS_SLACK_BITS = 6
"""The errors of several subintervals add up, so a radius may exceed the target by this many bits."""
CANCELLATION_FACTOR = 3
"""A parameter of magnitude 2^±b is assumed to cancel up to this many times b bits."""
MAX_INITIAL_GUARD_STEPS = 3


class Method(Enum):
    """The choice of quadrature and summation rules. The alternate one confirms a counterexample."""

    PRIMARY = auto()
    ALTERNATE = auto()


class Estimate(NamedTuple):
    """The value of an integral, a sum, a limit or a finite difference."""

    ball: arb
    """Its radius includes the estimated error of the method."""
    l1_norm: arb
    """The sum of the absolute values of the terms, which is the scale of the error."""

    def multiply_by(self, factor: arb) -> Estimate:
        return Estimate(self.ball * factor, self.l1_norm * factor.abs_upper())

    def add_error(self, error: arb) -> Estimate:
        return Estimate(self.ball + arb(0, error.upper()), self.l1_norm)


def sum_estimates(estimates: Iterable[Estimate]) -> Estimate:
    terms = list(estimates)
    if len(terms) == 1:
        return terms[0]
    return Estimate(
        sum((term.ball for term in terms), arb(0)),
        sum((term.l1_norm for term in terms), arb(0)),
    )


def compute_with_guard_bits(compute: Callable[[int], Estimate], parameters: Environment) -> Estimate:
    """`compute(target_bits)`, at a precision that is raised until rounding errors meet that target."""
    target_bits = ctx.prec - ROUNDING_BITS

    def compute_and_validate() -> Estimate:
        estimate = compute(target_bits)
        max_radius = estimate.l1_norm * get_power_of_two(RADIUS_SLACK_BITS - target_bits)
        if not estimate.ball.rad() <= max_radius and not is_infinite(estimate.ball):
            raise InsufficientPrecisionError(
                f"the rounding error of an integral or a sum exceeds its tolerance at {ctx.prec} bits"
            )
        return estimate

    cancelled_bits = CANCELLATION_FACTOR * max(map(get_magnitude_bits, parameters.values()), default=0)
    step_count = (cancelled_bits + LIMB_BITS - ROUNDING_BITS) // LIMB_BITS
    bits = ctx.prec + LIMB_BITS * min(MAX_INITIAL_GUARD_STEPS, step_count)
    return retry_with_higher_precision(compute_and_validate, bits, 4 * bits + cancelled_bits)
