"""Gregory's summation formula: a sum of smooth terms is an integral plus differences at its endpoints.

The terms in a window around each endpoint and each narrow feature are summed directly. The alternate
method uses the midpoint form with central differences, which has other bounds and other coefficients.
P. J. Davis and P. Rabinowitz, "Methods of Numerical Integration" (1984).
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise

from flint import arb, ctx, fmpq
from sympy import oo

from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.nodes import IntegralNode, derive_symbol
from poolproof.numerics.approximation import Estimate, Method, sum_estimates
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.precision import (
    LIMB_BITS,
    ROUNDING_BITS,
    is_infinite,
    round_up_to_limbs,
    working_precision,
)
from poolproof.numerics.summation.terms import Summand

MAX_WINDOW_DOUBLINGS = 6
MIN_SMOOTH_WIDTH_PER_BIT = 30 / 176
"""The sum and the integral of a peak that is 30 terms wide agree to 176 bits."""
MIN_GAP_BITS = 128
"""With fewer, Arb is no faster."""
NEGLIGIBLE_CORRECTION_COUNT = 3
"""One difference can be small by accident, so the series stops after this many negligible corrections."""


def sum_with_gregory_formula(summand: Summand) -> Estimate:
    if summand.has_too_many_breakpoints():
        raise InconclusiveError("the terms of a long sum have too many discontinuities")
    min_width = MIN_SMOOTH_WIDTH_PER_BIT * summand.target_bits
    features = summand.find_features(summand.continuation)
    centers = sorted(feature.index for feature in features if feature.width < min_width)
    for doubling in range(MAX_WINDOW_DOUBLINGS):
        windows = list(_generate_windows(summand, centers, summand.window_radius << doubling))
        gaps: list[tuple[int, int | None]] = [
            (left[1] + 1, right[0] - 1) for left, right in pairwise(windows)
        ]
        if summand.last is None:
            gaps.append((windows[-1][1] + 1, None))
        parts = [summand.sum_directly(*window) for window in windows]
        window_error = sum_estimates(parts).l1_norm * summand.tolerance
        parts += [_integrate_gap_to_error(summand, *gap, window_error) for gap in gaps]
        max_error = sum_estimates(parts).l1_norm * summand.tolerance
        corrections = [
            _compute_endpoint_correction(summand, endpoint, direction, max_error)
            for gap in gaps
            for endpoint, direction in zip(gap, (1, -1), strict=True)
            if endpoint is not None
        ]
        if all(corrections):
            return sum_estimates([*parts, *filter(None, corrections)])
    raise InconclusiveError("the endpoint corrections of a long sum do not converge")


def _generate_windows(summand: Summand, centers: list[int], radius: int) -> Iterator[tuple[int, int]]:
    """The index ranges around the endpoints and `centers`, merged where less than `radius` apart."""
    start, end = summand.first, summand.first + radius
    for center in centers if summand.last is None else [*centers, summand.last]:
        if center - radius > end + radius:
            yield start, end
            start = center - radius
        end = max(end, center + radius)
    yield start, end if summand.last is None else summand.last


def _integrate_gap_to_error(summand: Summand, first: int, last: int | None, max_error: arb) -> Estimate:
    """To `max_error` or to the relative accuracy of the sum, whichever needs fewer bits."""
    (first_term,) = summand.evaluate_terms(range(first, first + 1))
    full_bits = summand.target_bits + ROUNDING_BITS
    # For a tail that decays like a power, the integral is about its first term times its distance.
    expected_bits = float((first_term.abs_upper() * (first - summand.first) / max_error).log()) / math.log(2)
    if (bits := max(expected_bits + 2 * ROUNDING_BITS, MIN_GAP_BITS)) <= full_bits - LIMB_BITS:
        with suppress(InsufficientPrecisionError), working_precision(round_up_to_limbs(bits)):
            if (estimate := _integrate_gap(summand, first, last)).ball.rad() <= max_error:
                return estimate
    with working_precision(full_bits):
        return _integrate_gap(summand, first, last)


def _integrate_gap(summand: Summand, first: int, last: int | None) -> Estimate:
    # Symbolic bounds let every gap share one compiled integrand.
    low, high = derive_symbol(summand.variable, "first"), derive_symbol(summand.variable, "last")
    margin = fmpq(1, 2) if summand.context.method is Method.ALTERNATE else fmpq(0)
    context = summand.context.bind_values({low: first - margin, high: (last or 0) + margin})
    integral = IntegralNode(summand.continuation, summand.variable, low, oo if last is None else high)
    try:
        estimate = context.estimate_binder(integral)
    except DomainError:
        raise InconclusiveError("the terms of a long sum are undefined between integers") from None
    if is_infinite(estimate.ball):
        raise InconclusiveError("the terms of a long sum have a pole between integers")
    return estimate


def _compute_endpoint_correction(
    summand: Summand, endpoint: int, direction: int, max_error: arb
) -> Estimate | None:
    """The series from the terms in `direction` of `endpoint`, or None if it stays above `max_error`."""
    max_order = summand.target_bits // 3
    is_alternate = summand.context.method is Method.ALTERNATE
    generate_corrections = _generate_central_corrections if is_alternate else _generate_gregory_corrections
    corrections: list[arb] = []
    # Each order of differencing loses one bit.
    with working_precision(ctx.prec + max_order + ROUNDING_BITS):
        summand.context.budget.charge(max_order * max_order * ARB.cost / 8)
        for correction in generate_corrections(summand, endpoint, direction, max_order):
            corrections.append(correction)
            latest = corrections[-NEGLIGIBLE_CORRECTION_COUNT:]
            if len(latest) == NEGLIGIBLE_CORRECTION_COUNT and sum(map(abs, latest)) <= max_error:
                return Estimate(sum(corrections), arb(0)).add_error(max_error)
    return None


def _evaluate_run(summand: Summand, start: int, direction: int, count: int) -> list[arb]:
    """The `count` terms from index `start` in `direction`."""
    first = start if direction > 0 else start - count + 1
    return summand.evaluate_terms(range(first, first + count))[::direction]


def _generate_gregory_corrections(
    summand: Summand, endpoint: int, direction: int, count: int
) -> Iterator[arb]:
    differences = _evaluate_run(summand, endpoint, direction, count)
    for coefficient in get_gregory_coefficients(count):
        yield differences[0] * coefficient
        differences = [first - second for first, second in pairwise(differences)]


def _generate_central_corrections(
    summand: Summand, endpoint: int, direction: int, count: int
) -> Iterator[arb]:
    """Multiples of the odd central differences half a step outside `endpoint`."""
    values = _evaluate_run(summand, endpoint - direction * count, direction, 2 * count)
    differences = [second - first for first, second in pairwise(values)]
    for coefficient in get_central_coefficients(count):
        yield differences[len(differences) // 2] * coefficient
        for _ in range(2):
            differences = [second - first for first, second in pairwise(differences)]


@lru_cache(maxsize=16)
def get_central_coefficients(count: int) -> list[fmpq]:
    """Those of δ², δ⁴, ... in δ / (2 asinh(δ/2)): 1/24, −17/5760, 367/967680, ..."""
    divisor = [fmpq((-1) ** n * math.comb(2 * n, n), 16**n * (2 * n + 1)) for n in range(count + 1)]
    quotient = [fmpq(1)]
    for order in range(1, count + 1):
        quotient.append(
            -sum((value * divisor[order - index] for index, value in enumerate(quotient)), fmpq(0))
        )
    return quotient[1:]


@lru_cache(maxsize=16)
def get_gregory_coefficients(count: int) -> list[fmpq]:
    """In absolute value: 1/2, 1/12, 1/24, 19/720, ..."""
    coefficients: list[fmpq] = []
    for order in range(1, count + 1):
        convolution = sum((value / (order - index) for index, value in enumerate(coefficients)), fmpq(0))
        coefficients.append(fmpq(1, order + 1) - convolution)
    return coefficients
