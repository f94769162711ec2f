"""Direct summation of terms that decay faster than every power, until the remainder is negligible.

A term is a smooth factor, which decreases past its last peak, times an irregular factor (floors and
sinusoids), which interval arithmetic bounds. So no run of zero or small terms can end the sum.
"""

from collections.abc import Iterator

from flint import arb
from sympy import Expr, Mul, S

from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.traversal import Binder, contains_node
from poolproof.numerics.approximation import Estimate, Method, sum_estimates
from poolproof.numerics.backends.interval import INTERVAL, build_interval
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.summation.terms import Summand
from poolproof.symbolic.trigonometric_polynomials import get_envelope

BLOCK_SIZE = 24
"""The remainder is examined only after a block of this many negligible terms."""
REMAINDER_RANGE_COUNT = 8
"""The ranges that cover the remainder grow by factors 2, 4, 16, ..., so these reach 2^255 terms."""


def sum_until_negligible(summand: Summand, max_terms: int) -> Estimate | None:
    """The sum, or None if the terms do not become negligible within `max_terms`."""
    factors = Mul.make_args(summand.continuation)
    irregular = Mul(*(factor for factor in factors if summand.is_irregular(factor)))
    smooth = Mul(*(factor for factor in factors if not summand.is_irregular(factor)))
    features = summand.find_features(smooth)
    tail_start = max((feature.index for feature in features), default=summand.first) + 1
    # The alternate method does not rely on the peak search alone.
    is_alternate = summand.context.method is Method.ALTERNATE
    checks_remainder = irregular is not S.One or (is_alternate and not contains_node(smooth, Binder))
    blocks, start, l1_norm = [], summand.first, arb(0)
    min_end = tail_start + BLOCK_SIZE
    while max(min_end, start) - summand.first < max_terms:
        block = summand.sum_directly(start, start + BLOCK_SIZE - 1)
        blocks.append(block)
        start, l1_norm = start + BLOCK_SIZE, l1_norm + block.l1_norm
        max_error = l1_norm * summand.tolerance
        if start > min_end and block.l1_norm <= max_error / (start - summand.first):
            if not checks_remainder or _bound_remainder(summand, smooth, irregular, start) <= max_error:
                return sum_estimates(blocks).add_error(max_error)
            # Geometric spacing keeps the cost of the bounds below that of the terms.
            min_end = start + (start - summand.first) // 4
        elif start > min_end and _is_at_noise_floor(blocks):
            break
    return None


def _is_at_noise_floor(blocks: list[Estimate]) -> bool:
    """Whether the terms are rounding errors that no longer decrease, as those of log(1 + 2⁻ᵏ) become."""
    previous, last = blocks[-2:]
    return bool(2 * last.ball.rad() > last.l1_norm >= previous.l1_norm)


def _generate_ranges(first: int, start: int) -> Iterator[tuple[int, int]]:
    distance = start - first
    for index in range(REMAINDER_RANGE_COUNT):
        next_distance = distance << 2**index
        yield first + distance, first + next_distance
        distance = next_distance


def _bound_remainder(summand: Summand, smooth: Expr, irregular: Expr, start: int) -> arb:
    """A bound on the sum of the absolute values of the terms from `start` on, or NaN if none is found."""
    context, variable = summand.context, summand.variable
    ranges = list(_generate_ranges(summand.first, start))
    envelope = get_envelope(irregular, variable)
    if envelope is S.One and irregular is not S.One:
        # Sinusoids are bounded by 1, so the decreasing smooth factor decides.
        ranges = ranges[:1]
    bound = arb(0)
    for low, high in ranges:
        context.budget.charge(estimate_work(smooth) + estimate_work(envelope) * INTERVAL.cost)
        try:
            image = context.evaluate(envelope, INTERVAL, {variable: build_interval(arb(low), arb(high))})
            magnitude = context.evaluate(smooth, inexact={variable: arb(low)}).abs_upper()
        except EvaluationError:
            return arb.nan()
        bound += (high - low) * magnitude * INTERVAL.to_ball(image).abs_upper()
    return bound
