"""Derivatives by forward and backward differences, at a step so small that the two agree if one exists."""

from math import comb

from flint import arb, ctx, fmpq

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.nodes import FiniteDifference
from poolproof.numerics.approximation import Estimate
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import (
    ROUNDING_BITS,
    get_magnitude_bits,
    round_to_rational,
    working_precision,
)

TRUNCATION_FACTOR = 8
"""An error c·hᵖ is at most this multiple of its change when the step h doubles, for p ≥ 1/4."""
AGREEMENT_DIVISOR = 4
"""The differences must agree to 1/4 of the bits: for |x|^(3/2) at 0 the error is the root of the step."""


def estimate_derivative(node: FiniteDifference, context: EvaluationContext) -> Estimate:
    """Each lower order must exist too: the second differences of |x| are zero on both sides of 0."""
    balls = [_enclose_derivative(node, order, context) for order in range(1, node.order + 1)]
    return Estimate(balls[-1], abs(balls[-1]))


def _enclose_derivative(node: FiniteDifference, order: int, context: EvaluationContext) -> arb:
    target_bits = ctx.prec
    with working_precision(target_bits * (order + 2)):
        point = round_to_rational(context.evaluate_exact_or_ball(node.point))
    step_bits = target_bits + get_magnitude_bits(point)

    def compute_difference(step_multiple: int) -> arb:
        step = fmpq(step_multiple, 2**step_bits)
        terms = (
            context.bind_values({node.variable: point + index * step}).evaluate(node.body)
            * ((-1) ** (order - index) * comb(order, index))
            for index in range(order + 1)
        )
        return sum(terms) / arb(step**order)

    # Each order of differencing cancels `step_bits` bits.
    with working_precision(target_bits + order * step_bits + ROUNDING_BITS):
        try:
            ball = compute_difference(1).union(compute_difference(-1))
        except DomainError as error:
            raise InconclusiveError(
                f"a derivative is taken at the boundary of its function's domain ({error})"
            ) from None
        if ball.is_finite():
            tolerance = (1 + ball.abs_lower()) * arb((1, -target_bits // AGREEMENT_DIVISOR))
            if abs(ball) < tolerance:
                # The value may be all truncation error, which for x·|x| at 0 is the same on both sides.
                ball += arb(0, TRUNCATION_FACTOR * (compute_difference(2) - ball).abs_upper())
            if not ball.rad() > tolerance:
                return ball
            if all(
                abs(compute_difference(side) - compute_difference(2 * side)) < tolerance for side in (1, -1)
            ):
                raise DomainError("the derivative does not exist: it differs between the two sides")
    raise InconclusiveError("the finite differences do not converge: the derivative may not exist")
