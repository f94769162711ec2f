"""The trapezoidal rule on the real line, centered on the integrand's main peak.

L. N. Trefethen and J. A. C. Weideman, "The exponentially convergent trapezoidal rule", SIAM Review 56 (2014).
"""

from math import log

from flint import arb, ctx

from poolproof.ir.exceptions import InsufficientPrecisionError
from poolproof.numerics.approximation import Estimate
from poolproof.numerics.precision import get_power_of_two
from poolproof.numerics.quadrature.error_estimate import estimate_remaining_error
from poolproof.numerics.quadrature.peak_search import Peak, add_transition_points
from poolproof.numerics.quadrature.slow_tails import has_distant_mass
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.quadrature.trapezoidal_nodes import (
    Grid,
    select_initial_grid,
    select_narrow_peak_grid,
)
from poolproof.numerics.quadrature.trapezoidal_terms import MAX_NODES_PER_BIT, TermSequence
from poolproof.symbolic.asymptotics.limits import Decay

MAX_HALVINGS = 3
"""With more, graded panels are faster."""
GAUSSIAN_ORDER, BOUNDED_ORDER, DEFAULT_ORDER = 3.5, 1.8, 2.0
"""The factor by which halving the step multiplies the digits: in theory 4 for a Gaussian, and otherwise 2."""
TARGET_MARGIN_NATS = 8
"""The initial step aims this far below the target, since a near miss doubles the work."""
MIN_PREDICTED_NATS_PER_BIT = 0.6
"""Just below ln 2. The rule is abandoned if the remaining halvings cannot reach this."""
MAX_ROUNDING_FACTOR = 4
"""Above this multiple of the tolerance, rounding would hide whether the rule has converged."""
MIN_NODES_PER_PEAK = 2
"""With fewer nodes in the width of a secondary peak, every refinement could miss it alike."""


def integrate_trapezoidal(
    integrand: TransformedIntegrand,
    peaks: list[Peak],
    decays: tuple[Decay, Decay],
    target_bits: int,
    frequency: float = 0,
) -> Estimate | None:
    """The integral to `target_bits` of its L1 norm, or None if this rule converges too slowly.

    `decays` are those of the left and the right tail, and `frequency` is that of the fastest sinusoid.
    """
    main_peak, *other_peaks = peaks
    unit = main_peak.width if integrand.is_real_line else arb(1)
    if integrand.is_gaussian:
        order, decays = GAUSSIAN_ORDER, (Decay.BEYOND_EXPONENTIAL, Decay.BEYOND_EXPONENTIAL)
    else:
        order = BOUNDED_ORDER if integrand.is_bounded else DEFAULT_ORDER
    if (grid := _select_grid(integrand, peaks, decays, target_bits, order, frequency * float(unit))) is None:
        return None
    remaining_halvings = MAX_HALVINGS
    offsets = [float((peak.position - main_peak.position) / unit) for peak in other_peaks]
    for peak, offset in zip(other_peaks, offsets, strict=True):
        while peak.width / unit < MIN_NODES_PER_PEAK * grid.get_spacing(offset):
            if not remaining_halvings:
                return None
            grid, remaining_halvings = grid._replace(step=grid.step / 2), remaining_halvings - 1
    is_symmetric = main_peak.position.is_zero() and integrand.form.is_even and decays[0] is decays[1]
    terms = TermSequence(integrand, main_peak, grid, target_bits, is_symmetric)
    if (values := terms.evaluate_until_negligible(offsets)) is None:
        return None
    step, tolerance = grid.step, get_power_of_two(-target_bits)
    l1_norm = sum(map(abs, values[1::2]), arb(0)).mid() * (2 * step)
    if any(
        has_distant_mass(
            integrand, main_peak.position, terms.get_last_offset(side) * unit, tolerance * l1_norm * unit
        )
        for side in terms.node_counts
        if decays[side > 0] is Decay.POWER
    ):
        return None
    quarters = [sum(values[start::4], arb(0)) for start in range(4)]
    sums = [quarters[0] * (4 * step), (quarters[0] + quarters[2]) * (2 * step), sum(quarters, arb(0)) * step]
    shifts = [0.0]
    while (error := estimate_remaining_error(sums, l1_norm, order)) > tolerance * l1_norm:
        if not sums[-1].rad() < MAX_ROUNDING_FACTOR * tolerance * l1_norm:
            raise InsufficientPrecisionError(
                f"the rounding error of an integral exceeds its tolerance at {ctx.prec} bits"
            )
        predicted_nats = float((l1_norm / error).log()) * 2**remaining_halvings
        if not remaining_halvings or predicted_nats < target_bits * MIN_PREDICTED_NATS_PER_BIT:
            return None
        midpoint_shifts = [shift + 0.5 / len(shifts) for shift in shifts]
        shifts, step, remaining_halvings = shifts + midpoint_shifts, step / 2, remaining_halvings - 1
        sums.append(sums[-1] / 2 + terms.sum_shifted(midpoint_shifts) * step)
    return Estimate((sums[-1] + arb(0, error + tolerance * l1_norm)) * unit, l1_norm * unit)


def _select_grid(
    integrand: TransformedIntegrand,
    peaks: list[Peak],
    decays: tuple[Decay, Decay],
    target_bits: int,
    order: float,
    frequency: float,
) -> Grid | None:
    target_nats = target_bits * log(2) + TARGET_MARGIN_NATS
    if grid := select_narrow_peak_grid(integrand, peaks[0], target_nats, order):
        # A grid on the scale of the peak does not resolve a distant boundary layer.
        return grid if len(add_transition_points(integrand, peaks)) == len(peaks) else None
    grid = select_initial_grid(integrand, peaks[0], decays, target_nats, order, frequency)
    return None if _has_long_plateau(integrand, peaks[0], grid, target_bits) else grid


def _has_long_plateau(integrand: TransformedIntegrand, peak: Peak, grid: Grid, target_bits: int) -> bool:
    """Whether the terms between a distant `peak` and u = 0 are still significant at the node limit."""
    direction, max_offset = (1 if peak.position < 0 else -1), MAX_NODES_PER_BIT * target_bits * grid.step
    onset = grid.expansion_onsets[1 if direction > 0 else 0]
    if integrand.is_real_line or abs(peak.position) < max_offset or (onset and onset < max_offset):
        return False
    log_magnitude = integrand.evaluate_log_magnitude(peak.position + direction * max_offset)
    return bool(log_magnitude > peak.log_magnitude - target_bits * log(2))
