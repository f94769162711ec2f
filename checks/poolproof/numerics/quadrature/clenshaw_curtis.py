"""Adaptive Clenshaw–Curtis quadrature: slower than the trapezoidal rule, but suited to any shape.

The rule is nested, so each refinement reuses its nodes, and closed, so it samples a boundary layer.
The alternate method accepts a panel only if the Gauss–Legendre rule, with other nodes, agrees on it.
C. W. Clenshaw and A. R. Curtis, "A method for numerical integration on an automatic computer",
Numerische Mathematik 2 (1960).
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import pairwise
from operator import mul

from flint import acb, arb, ctx, fmpq

from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.numerics.approximation import Estimate, Method
from poolproof.numerics.backends.arb_array import BallArray
from poolproof.numerics.backends.base import Number
from poolproof.numerics.quadrature.error_estimate import estimate_remaining_error
from poolproof.numerics.quadrature.peak_search import Peak
from poolproof.numerics.quadrature.slow_tails import has_distant_mass
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand

PANEL_GROWTH = {Method.PRIMARY: 3.875, Method.ALTERNATE: 2.6875}
"""The ratio of successive panel widths. Not an integer, so that no panel edge is a round number."""
INITIAL_ORDER = 8
MAX_ORDER_PER_BIT = 0.6
"""A panel that needs a higher order than this, rounded up to a power of two, is cheaper to bisect."""
MIN_PREDICTIVE_ORDER = 32
"""From this order on, the digits gained so far predict whether the maximum order can meet the target."""
MAX_CONVERGENCE_ORDER = 1.5
"""Doubling the order doubles the digits for an analytic integrand. Assuming less leaves a margin."""
PANEL_GUARD_BITS = 4
"""The errors of the panels add up, so each has a tolerance this much tighter than the target."""
MAX_ROUNDING_FACTOR = 16
"""Above this multiple of the tolerance, rounding would hide whether a panel has converged."""
TAIL_SAMPLE_FRACTIONS = (0, 0.125, 0.3)
"""A tail ends where it is negligible at all of these: unevenly spaced, to avoid a sinusoid's roots."""
PANEL_SETUP_WORK = 30

type Function = Callable[[Number], Number]
"""Takes a ball or an array of them."""


def integrate_with_graded_panels(
    integrand: TransformedIntegrand, peaks: list[Peak], target_bits: int
) -> Estimate:
    """In the transformed coordinate, with panels that widen geometrically away from each of `peaks`."""
    rule = _AdaptiveRule(integrand.sample_at, integrand, peaks[0], target_bits)
    growth = PANEL_GROWTH[integrand.context.method]
    peaks = sorted(peaks, key=lambda peak: peak.position)
    for left, right in pairwise(peaks):
        midpoint = ((left.position + right.position) / 2).mid()
        left_edges, right_edges = (_get_graded_edges(peak, midpoint, growth) for peak in (left, right))
        for low, high in pairwise([*left_edges, midpoint, *reversed(right_edges)]):
            rule.integrate_adaptively(low, high)
    rule.integrate_tail(peaks[0], -1, growth)
    rule.integrate_tail(peaks[-1], 1, growth)
    return rule.build_estimate()


def integrate_untransformed(
    integrand: TransformedIntegrand,
    peak: Peak,
    target_bits: int,
    max_splits: int,
    narrow_peaks: Sequence[Peak] = (),
) -> Estimate | None:
    """In the original variable, over a bounded range. None if a panel needs more than `max_splits`.

    Each of `narrow_peaks` is the edge of a panel, so that it is a node of every refinement.
    """
    context = integrand.context
    low, length = context.evaluate(integrand.low), integrand.evaluate_length()
    fractions = sorted((1 / (1 + (-narrow.position).exp())).mid() for narrow in narrow_peaks)
    try:
        function = context.prepare_function(integrand.expr, integrand.variable)
        rule = _AdaptiveRule(
            lambda fraction: function(low + length * fraction) * length, integrand, peak, target_bits
        )
        for start, end in pairwise([arb(0), *fractions, arb(1)]):
            rule.integrate_adaptively(start, end, max_splits)
    except InconclusiveError, DomainError:
        return None
    return rule.build_estimate()


@lru_cache(maxsize=64)
def get_nodes_and_weights(order: int, bits: int) -> tuple[list[arb], list[arb]]:
    """On [-1, 1], at the working precision `bits`. The weights are a DFT of the Chebyshev moments."""
    spectrum = acb.dft([acb(arb(fmpq(2, 1 - 4 * min(k, order - k) ** 2))) for k in range(order)])
    weights = [value.real / order for value in spectrum]
    nodes = [arb.cos_pi_fmpq(fmpq(index, order)) for index in range(order + 1)]
    return nodes, [weights[0] / 2, *weights[1:], weights[0] / 2]


def _evaluate_nodes(function: Function, low: arb, high: arb, nodes: list[arb]) -> list[arb]:
    midpoint, radius = (low + high) / 2, (high - low) / 2
    return list(function(midpoint + radius * BallArray(nodes)))


def _apply_weights(values: list[arb], low: arb, high: arb) -> arb:
    _, weights = get_nodes_and_weights(len(values) - 1, ctx.prec)
    total = sum(map(mul, values, weights, strict=True), arb(0))
    return total * (high - low) / 2


@lru_cache(maxsize=64)
def _get_gauss_legendre_rule(order: int, bits: int) -> list[tuple[arb, arb]]:
    """Each node on [-1, 1] with its weight, at the working precision `bits`."""
    return [arb.legendre_p_root(order, index, weight=True) for index in range(order)]


def _apply_gauss_legendre(function: Function, low: arb, high: arb, order: int) -> arb:
    midpoint, radius = (low + high) / 2, (high - low) / 2
    rule = _get_gauss_legendre_rule(order, ctx.prec)
    return sum((function(midpoint + radius * node) * weight for node, weight in rule), arb(0)) * radius


class _AdaptiveRule:
    """Accumulates the panels that have converged."""

    def __init__(
        self,
        function: Function,
        integrand: TransformedIntegrand,
        peak: Peak,
        target_bits: int,
    ) -> None:
        self.function, self.integrand, self.method = function, integrand, integrand.context.method
        self.budget, self.node_work = integrand.context.budget, integrand.sample_work + 1
        self.target_bits, self.tolerance = target_bits, arb((1, -target_bits - PANEL_GUARD_BITS))
        self.max_order = 1 << int(target_bits * MAX_ORDER_PER_BIT).bit_length()
        # A lower estimate, which scales the tolerance until the panels around the peak are summed.
        self.min_l1_norm = (peak.log_mass.exp() / 8).mid()
        self.total, self.l1_norm = arb(0), arb(0)

    def build_estimate(self) -> Estimate:
        return Estimate(self.total, self.l1_norm)

    def _get_absolute_tolerance(self) -> arb:
        return self.tolerance * self.l1_norm.max(self.min_l1_norm)

    def integrate_tail(self, peak: Peak, direction: int, growth: float) -> None:
        edge, radius = peak.position, peak.width
        for _ in range(2 * self.target_bits):
            next_edge = (peak.position + direction * radius).mid()
            self.integrate_adaptively(*((edge, next_edge) if direction > 0 else (next_edge, edge)))
            tolerance = self._get_absolute_tolerance()
            samples = (
                (next_edge + direction * radius * fraction).mid() for fraction in TAIL_SAMPLE_FRACTIONS
            )
            is_negligible = all(self.function(u).abs_upper() * radius < tolerance for u in samples)
            if is_negligible and not has_distant_mass(
                self.integrand, peak.position, direction * radius, tolerance
            ):
                self.total += arb(0, tolerance)
                return
            edge, radius = next_edge, radius * growth
        raise InconclusiveError("a tail of the integrand decays too slowly to be integrated")

    def integrate_adaptively(self, low: arb, high: arb, max_splits: int = 10**6) -> None:
        pending, split_count = [(low, high)], 0
        while pending:
            low, high = pending.pop()
            if low < high and not self._add_panel_if_converged(low, high):
                midpoint, split_count = ((low + high) / 2).mid(), split_count + 1
                if split_count > max_splits or not low < midpoint < high:
                    raise InconclusiveError("the integrand has a singularity that was not located")
                pending += [(low, midpoint), (midpoint, high)]

    def _add_panel_if_converged(self, low: arb, high: arb) -> bool:
        order = INITIAL_ORDER
        values = _evaluate_nodes(self.function, low, high, get_nodes_and_weights(order, ctx.prec)[0])
        sums = [_apply_weights(values[::stride], low, high) for stride in (4, 2, 1)]
        while True:
            self.budget.charge(order * (self.node_work + 1) / 2 + PANEL_SETUP_WORK)
            l1_norm = (sum(map(abs, values)) * (high - low) / len(values)).upper()
            tolerance = self._get_absolute_tolerance().max(self.tolerance * l1_norm)
            rounding_error = sums[-1].rad()
            if not rounding_error <= MAX_ROUNDING_FACTOR * tolerance:
                raise InsufficientPrecisionError(
                    f"the rounding error of an integral exceeds its tolerance at {ctx.prec} bits"
                )
            error = estimate_remaining_error(sums, l1_norm, MAX_CONVERGENCE_ORDER)
            if error <= tolerance + 4 * rounding_error:
                if self.method is Method.ALTERNATE:
                    self.budget.charge(order * (self.node_work + 1))
                    difference = _apply_gauss_legendre(self.function, low, high, order) - sums[-1]
                    if not difference.abs_lower() <= MAX_ROUNDING_FACTOR * tolerance:
                        return False
                self.total += sums[-1] + arb(0, error)
                self.l1_norm += l1_norm
                return True
            predicted_nats = float((l1_norm / error).log()) * self.max_order / order
            required_nats = float((l1_norm / tolerance).log())
            if order >= self.max_order or (
                order >= MIN_PREDICTIVE_ORDER and predicted_nats < required_nats / 2
            ):
                return False
            order *= 2
            new_nodes = get_nodes_and_weights(order, ctx.prec)[0][1::2]
            pairs = zip(values[:-1], _evaluate_nodes(self.function, low, high, new_nodes), strict=True)
            values = [*(value for pair in pairs for value in pair), values[-1]]
            sums.append(_apply_weights(values, low, high))


def _get_graded_edges(peak: Peak, end: arb, growth: float) -> list[arb]:
    """Panel edges from `peak` towards `end`, at distances that increase by the factor `growth`."""
    edges, radius, offset = [peak.position], peak.width, end - peak.position
    while 2 * radius < abs(offset):
        edges.append((peak.position + radius * offset.sgn()).mid())
        radius = radius * growth
    return edges
