"""The double exponential rule (Takahasi and Mori, 1974), written plainly."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import count, pairwise

from gmpy2 import mpq

from poolproof.reference.numbers import GUARD_BITS, MP, AbstentionError, Number, UndefinedError, to_float

type Function = Callable[[Number], Number]
type Node = tuple[Number, Number]
"""An abscissa and its weight."""

INITIAL_STEP = 0.5
MAX_HALVINGS = 7
MAX_ABSCISSA = 6.5
"""There the nodes are 1e±144 from an endpoint."""
LAST_NODE_BITS = 512
"""With this many more bits, such a node differs from its endpoint."""
GRID_OFFSET = 0.0414213562373095
"""So that no node is a simple point, at which an integrand may have a removable singularity."""
PLAIN_CHANGE_POWER, PERTURBED_CHANGE_POWER = 0.55, 0.7
"""Each halving about doubles the correct digits, so the last change may be near the root of the tolerance.
For a perturbed variant that change is also the error estimate, which has to be tighter."""
MAX_RESOLVED_ERROR = 1e-2
"""Relative to the integral of |f|. Above it the nodes may have missed a peak, so the error bounds nothing."""


@dataclass(frozen=True)
class PieceEstimate:
    value: Number
    error: Number
    absolute_value: Number
    """The integral of |f|."""
    is_covered: bool
    """False if the central node rounds to an endpoint, or if a tail has mass beyond the last node."""


def compute_integral(
    function: Function, low: Number, high: Number, breakpoints: Sequence[Number], variant: int
) -> tuple[Number, bool]:
    """The integral, moved by its estimated error in the direction of `variant`, and whether the nodes
    resolved the integrand.
    """
    low, high = to_float(low), to_float(high)
    if low == high:
        return mpq(0), True
    if low > high:
        value, is_resolved = compute_integral(function, high, low, breakpoints, variant)
        return -value, is_resolved
    points = [low]
    for point in map(to_float, breakpoints):
        # A piece near the rounding error of its endpoints would never converge.
        margin = MP.ldexp(abs(point), -MP.prec // 3)
        if points[-1] + margin < point < high - margin:
            points.append(point)
    points.append(high)
    pieces = [_integrate_piece(function, *bounds, variant) for bounds in pairwise(points)]
    max_error = MAX_RESOLVED_ERROR * MP.fsum(piece.absolute_value for piece in pieces)
    is_converged = MP.fsum(piece.error for piece in pieces) <= max_error
    is_resolved = is_converged and all(piece.is_covered for piece in pieces)
    return MP.fsum(piece.value + variant * piece.error for piece in pieces), is_resolved


def _compute_sinh(t: float, offset: float) -> tuple[Number, Number]:
    """u = sinh(t + offset) and its derivative."""
    growth = MP.exp(MP.mpf(t) + offset)
    decay = 1 / growth
    return MP.ldexp(growth - decay, -1), MP.ldexp(growth + decay, -1)


@lru_cache(maxsize=8192)
def _compute_standard_node(t: float, offset: float, infinite_bound_count: int, bits: int) -> Node:
    """On the real line, on (0, ∞) or on (0, 1), where a node x above 1/2 is given as x - 1.

    `bits` is the working precision, which is part of the cache's key.
    """
    u, slope = _compute_sinh(t, offset)
    if infinite_bound_count == 2:
        return MP.sinh(u), MP.cosh(u) * slope
    odds = MP.exp(u)
    if infinite_bound_count == 1:
        return odds, odds * slope
    complement = 1 / (1 + odds)
    fraction = odds * complement
    return fraction if odds < 1 else -complement, fraction * complement * slope


def _build_node_map(low: Number, high: Number, offset: float) -> Callable[[float], Node]:
    """From t to x(t + offset) and its derivative."""
    is_low_infinite, is_high_infinite, width = MP.isinf(low), MP.isinf(high), high - low

    def map_node(t: float) -> Node:
        x, weight = _compute_standard_node(t, offset, is_low_infinite + is_high_infinite, MP.prec)
        if is_low_infinite:
            return x if is_high_infinite else high - x, weight
        if is_high_infinite:
            return low + x, weight
        return (low if x > MP.zero else high) + width * x, width * weight

    return map_node


def _integrate_piece(function: Function, low: Number, high: Number, variant: int) -> PieceEstimate:
    tolerance = MP.ldexp(1, GUARD_BITS - MP.prec)
    map_node = _build_node_map(low, high, GRID_OFFSET * (2 + variant))
    max_change = tolerance ** (PERTURBED_CHANGE_POWER if variant else PLAIN_CHANGE_POWER)

    def evaluate_term(t: float) -> Number | None:
        x, weight = map_node(t)
        if not low < x < high or abs(t) > MAX_ABSCISSA:
            return None
        try:
            return to_float(function(x)) * weight
        except UndefinedError:
            # Away from the centre, it may be due to the rounding of a node.
            if t:
                raise AbstentionError from None
            raise

    central_term = evaluate_term(0.0)
    terms, truncation_error = {0.0: central_term or MP.zero}, MP.zero
    largest = abs(terms[0.0])
    for direction in (1, -1):
        previous = terms[0.0]
        for index in count(1):
            t = direction * index * INITIAL_STEP
            if (term := evaluate_term(t)) is None:
                truncation_error += abs(previous)
                break
            terms[t], largest = term, max(largest, abs(term))
            if abs(term) + abs(previous) < tolerance * largest:
                break
            previous = term
    step, total = INITIAL_STEP, MP.fsum(terms.values()) * INITIAL_STEP
    for halving in range(MAX_HALVINGS):
        threshold = tolerance * max(map(abs, terms.values()))
        significant = [t for t, term in terms.items() if abs(term) >= threshold]
        first, last, step = min(significant), max(significant), step / 2
        for index in range(round((last - first) / (2 * step)) + 2):
            t = first + (2 * index - 1) * step
            terms[t] = evaluate_term(t) or MP.zero
        previous, total = total, MP.fsum(terms.values()) * step
        absolute_value = MP.fsum(terms.values(), absolute=True) * step
        if halving and abs(total - previous) <= max_change * absolute_value:
            break
    error = abs(total - previous) + truncation_error
    # Only a value with an error estimate can contradict, so the plain variant needs no such test.
    has_slow_tail = variant and any(_is_tail_rising(evaluate_term, direction) for direction in (1, -1))
    return PieceEstimate(total, error, absolute_value, central_term is not None and not has_slow_tail)


def _is_tail_rising(evaluate_term: Callable[[float], Number | None], direction: int) -> bool:
    """Whether the terms still grow at the last node, as those of c·x^(p − 1) do for a tiny p."""
    with suppress(AbstentionError), MP.extraprec(LAST_NODE_BITS):
        inner, outer = (evaluate_term(direction * t) for t in (MAX_ABSCISSA - INITIAL_STEP, MAX_ABSCISSA))
        return bool(inner and outer and abs(outer) > abs(inner))
    return False
