"""Improper integrals whose tails oscillate, have infinitely many breakpoints, or decay logarithmically.

Each is reduced to ordinary integrals, to a series, or to Fourier integrals.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from flint import arb, fmpq
from sympy import Expr, Integer, S, log, oo

from poolproof.ir.nodes import INFINITIES, IntegralNode, SumNode, derive_symbol, substitute_variable
from poolproof.numerics.approximation import Estimate, sum_estimates
from poolproof.numerics.backends.interval import INTERVAL, build_interval, get_endpoints
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import get_midpoint_rational
from poolproof.numerics.quadrature.dirichlet_test import partition_harmonics
from poolproof.numerics.quadrature.ooura_mori import integrate_fourier_tail
from poolproof.numerics.quadrature.peak_search import find_peaks
from poolproof.numerics.quadrature.subinterval import Subinterval, split_constant_factor
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.quadrature.transforms import (
    find_phase_power,
    split_at_floor_steps,
    substitute_exponential,
    substitute_power,
)
from poolproof.numerics.singularities import RootIsolator, TooManyBreakpointsError, get_switching_functions
from poolproof.symbolic.asymptotics.limits import Decay
from poolproof.symbolic.trigonometric_polynomials import Harmonic, get_harmonics, is_oscillating

BOUNDED_WINDOW_COUNT = 48
"""A tail is dropped once interval bounds show it to be negligible over this many doublings."""
TAIL_GUARD_BITS = 6
"""Covers the summed errors of that many windows, or of several harmonics."""
WINDOW_BOUND_WORK = 200
MIN_TAIL_PHASE = 5.5
"""Near 7π/4, which is far from the roots of both sine and cosine."""
MIN_SMOOTH_PEAK_WIDTH = 0.25
"""In log(x). The Fourier rule could step over a narrower peak of an amplitude."""
PEAK_CLEARANCE = 16
"""The Fourier rule starts this many widths beyond such a peak."""

type Integrator = Callable[[IntegralNode, EvaluationContext], Estimate]


def integrate_irregular_tail(subinterval: Subinterval, integrate: Integrator) -> Estimate | None:
    """None if the ordinary rules apply. `integrate` computes the integrals to which it is reduced."""
    body, x, low, high = subinterval.body, subinterval.variable, subinterval.low, subinterval.high
    if any(tail.is_logarithmic for tail in subinterval.tails) and (low == 0 or high == oo):
        return _integrate_logarithmic_tails(subinterval, integrate)
    oscillates = is_oscillating(body, x)
    power = find_phase_power(body, x) if oscillates else None
    if power and low != -oo and subinterval.context.get_sign(low) >= 0:
        return _integrate_in_phase_variable(subinterval, power, integrate)
    if subinterval.is_bounded:
        return None
    if oscillates and get_harmonics(body, x):
        ends = zip((low, high), subinterval.tails, strict=True)
        if all(tail.decay >= Decay.BEYOND_EXPONENTIAL for end, tail in ends if end in INFINITIES):
            return None
        half_lines = _get_half_lines(subinterval, integrate)
        return sum_estimates(half_line.integrate_oscillatory() for half_line in half_lines)
    try:
        subinterval.find_breakpoints()
    except TooManyBreakpointsError:
        return _sum_over_floor_steps(subinterval, integrate) or sum_estimates(
            half_line.integrate_truncated() for half_line in _get_half_lines(subinterval, integrate)
        )
    return None


def _integrate_logarithmic_tails(subinterval: Subinterval, integrate: Integrator) -> Estimate | None:
    body, x, context = subinterval.body, subinterval.variable, subinterval.context
    split_point, u = subinterval.get_interior_point(), derive_symbol(x, "changed")
    if context.get_sign(split_point) <= 0 or subinterval.low == -oo:
        return None
    halves = [
        IntegralNode(body, x, subinterval.low, split_point),
        IntegralNode(body, x, split_point, subinterval.high),
    ]
    for index, (endpoint, inward) in enumerate(subinterval.endpoints):
        if endpoint == (S.Zero, oo)[index] and subinterval.tails[index].is_logarithmic:
            transformed = substitute_exponential(body, x, u, -inward)
            halves[index] = IntegralNode(transformed, u, -inward * log(split_point), oo)
    if all(half.variable != u for half in halves):
        return None
    return sum_estimates(integrate(half, context) for half in halves)


def _integrate_in_phase_variable(subinterval: Subinterval, power: Expr, integrate: Integrator) -> Estimate:
    """Substitutes u = x^power, in which the sinusoids have constant frequencies."""
    x, u = subinterval.variable, derive_symbol(subinterval.variable, "changed")
    low, high = (oo if end == 0 and power < 0 else end**power for end in (subinterval.low, subinterval.high))
    if power < 0:
        low, high = high, low
    transformed = substitute_power(subinterval.body, x, u, power)
    return integrate(IntegralNode(transformed, u, low, high), subinterval.context)


def _sum_over_floor_steps(subinterval: Subinterval, integrate: Integrator) -> Estimate | None:
    body, x, low, context = subinterval.body, subinterval.variable, subinterval.low, subinterval.context
    index = derive_symbol(x, "step")
    if (steps := split_at_floor_steps(body, x, index)) is None or low == -oo:
        return None
    intercept, slope, step_integral = steps
    if context.get_sign(slope) <= 0:
        return None
    first = Integer(context.get_floor(intercept + slope * low) + 1)
    head = integrate(IntegralNode(body, x, low, (first - intercept) / slope), context)
    return sum_estimates([head, context.estimate_binder(SumNode(step_integral, index, first, oo))])


def _get_half_lines(subinterval: Subinterval, integrate: Integrator) -> list[_HalfLine]:
    """One for each infinite endpoint, in the distance from the finite endpoint or from zero."""
    x, distance = subinterval.variable, derive_symbol(subinterval.variable, "distance")
    origin = next((end for end, _ in subinterval.endpoints if end not in INFINITIES), S.Zero)
    bodies = [
        substitute_variable(subinterval.body, x, origin - inward * distance)
        for endpoint, inward in subinterval.endpoints
        if endpoint in INFINITIES
    ]
    return [
        _HalfLine(replace(subinterval, body=body, variable=distance, low=S.Zero, high=oo), integrate)
        for body in bodies
    ]


@dataclass(frozen=True)
class _HalfLine:
    subinterval: Subinterval
    """Over (0, ∞)."""
    integrate: Integrator

    def _integrate_range(self, body: Expr, low: fmpq, high: fmpq | None) -> Estimate:
        """None for `high` is ∞. Symbolic bounds let every range share one compiled integrand."""
        x = self.subinterval.variable
        low_symbol, high_symbol = derive_symbol(x, "from"), derive_symbol(x, "to")
        context = self.subinterval.context.bind_values({low_symbol: low, high_symbol: high or low})
        integral = IntegralNode(body, x, low_symbol if low else S.Zero, high_symbol if high else oo)
        return self.integrate(integral, context)

    def integrate_oscillatory(self) -> Estimate:
        body, x, context = self.subinterval.body, self.subinterval.variable, self.subinterval.context
        mean_term, oscillating = partition_harmonics(get_harmonics(body, x) or [], x, context)
        start = self._find_tail_start(oscillating)
        parts = [self._integrate_range(body, fmpq(0), start)]
        if mean_term != 0:
            parts.append(self._integrate_range(mean_term, start, None))
        if (head_norm := sum_estimates(parts).l1_norm).is_finite():
            target_bits = self.subinterval.target_bits + TAIL_GUARD_BITS
            parts += [
                integrate_fourier_tail(harmonic, x, start, context, target_bits, head_norm)
                for harmonic in oscillating
            ]
        return sum_estimates(parts)

    def _find_tail_start(self, harmonics: list[Harmonic]) -> fmpq:
        """A point beyond every breakpoint, pole and narrow peak of the amplitudes."""
        x, context = self.subinterval.variable, self.subinterval.context
        frequencies = (abs(context.evaluate(harmonic.frequency)).mid() for harmonic in harmonics)
        points = [MIN_TAIL_PHASE / max(frequencies, default=arb(1))]
        amplitudes = dict.fromkeys(split_constant_factor(harmonic.amplitude, x)[1] for harmonic in harmonics)
        for amplitude in amplitudes:
            roots = RootIsolator(x, S.Zero, oo, context).find_roots(get_switching_functions(amplitude, x))
            points += [2 * context.evaluate(root) for root in roots]
            points += [
                (peak.position + PEAK_CLEARANCE * peak.width).exp()
                for peak in find_peaks(TransformedIntegrand(amplitude, x, S.Zero, oo, context))
                if peak.width < MIN_SMOOTH_PEAK_WIDTH
            ]
        return get_midpoint_rational(max(point.mid() for point in points))

    def integrate_truncated(self) -> Estimate:
        """Integrates over doubling windows until the rest is negligible. Requires faster than power decay."""
        subinterval, end = self.subinterval, fmpq(1)
        if subinterval.tails[1].decay == Decay.POWER:
            raise TooManyBreakpointsError
        parts = [self._integrate_range(subinterval.body, fmpq(0), end)]
        while True:
            estimate = sum_estimates(parts)
            tolerance = estimate.l1_norm * arb((1, -subinterval.target_bits - TAIL_GUARD_BITS))
            edges = (arb(end) * 2**doubling for doubling in range(BOUNDED_WINDOW_COUNT))
            if all(self._bound_magnitude(edge, 2 * edge) * edge <= tolerance for edge in edges):
                return estimate.add_error(BOUNDED_WINDOW_COUNT * tolerance)
            parts.append(self._integrate_range(subinterval.body, end, 2 * end))
            end *= 2

    def _bound_magnitude(self, low: arb, high: arb) -> arb:
        body, x, context = self.subinterval.body, self.subinterval.variable, self.subinterval.context
        context.budget.charge(WINDOW_BOUND_WORK)
        return get_endpoints(abs(context.evaluate(body, INTERVAL, {x: build_interval(low, high)})))[1]
