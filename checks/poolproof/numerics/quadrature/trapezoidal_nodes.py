"""Nodes for the trapezoidal rule: equispaced over the features, and double exponential over slow tails.

For an integrand that is analytic within a of the real axis, the error at step h is about exp(−2πa/h).
H. Takahasi and M. Mori, "Double exponential formulas for numerical integration", Publ. RIMS 9 (1974).
"""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from math import ceil, floor, hypot, inf, isfinite, log, log2, pi, sqrt
from typing import NamedTuple

from flint import arb, ctx

from poolproof.ir.exceptions import InconclusiveError
from poolproof.numerics.backends.arb_array import BallArray
from poolproof.numerics.precision import working_precision
from poolproof.numerics.quadrature.peak_hints import generate_transition_points
from poolproof.numerics.quadrature.peak_search import Peak
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.symbolic.asymptotics.limits import Decay

TAIL_SAMPLE_OFFSETS = (1, 2, 3, 5, 8, 12, 18, 26, 36, 50, 70)
"""The offsets from the peak at which a slow tail is examined for a change of slope."""
MAX_DENSE_OFFSET = 26
"""Beyond this, a feature can lie between those samples and hardly change a slope."""
MAX_SLOPE_CHANGE = 0.1
"""The logarithm of a tail counts as linear where its slope changes by less than this."""
SETTLING_DISTANCE = 2
"""The slope settles to that at least this far beyond the singularity that bends it."""
PEAK_DENSITY_MARGIN = 1.07
"""On the node density that a Gaussian of the same width needs, since other peaks need slightly more."""
EXPONENTIAL_TAIL_RATE = 9.5
"""2πa, for a just below π/2: beyond that, a factor like exp(−eᵘ) no longer decays."""
BOUNDED_RATE = 10
"""2πa on a bounded range. The poles of the logit map at ±πi allow 20, but few integrands come near that."""
UNSTRUCTURED_RATE = 60
"""With nothing known of the singularities, the rule starts coarse: halving reuses every node."""
STEPS_PER_OCTAVE = 8
"""Steps are rounded down to few distinct values, so that their node tables are reused."""
TABLE_BITS_STEP = 192
"""Likewise, the precision of a table is rounded up to a multiple of this."""
MIN_PEAK_WIDTH = 1e-300
"""Keeps the width nonzero as a float."""
MAX_NARROW_WIDTH = 0.25
"""In a logarithmic coordinate. A wider peak is on the scale of the tails, so one spacing suits both."""
SUPPORT_RADIUS = 24
"""In widths. A Gaussian drops by 288 nats over this distance."""
HEAVY_TAIL_RADIUS, MAX_HEAVY_TAIL_DROP = 8, 18
"""In widths and in nats. A Gaussian drops by 32 nats over this distance."""
SINH_RATE = 7
"""2πa under a sinh map, for a between the π/4 of a Gaussian peak and the π/2 of a rational one."""
SINH_ONSET = 3
"""Under a sinh map, an earlier expansion would bring a rational integrand's poles nearer to the nodes."""


class Nodes(NamedTuple):
    offsets: BallArray
    """From the center of the grid."""
    exp_offsets: BallArray
    weights: BallArray


class Grid(NamedTuple):
    step: float
    expansion_onsets: tuple[int | None, int | None]
    """The offset, to the left and to the right, from which the spacing grows exponentially."""
    applies_sinh: bool
    """Whether a further map `sinh_scale` · sinh is applied, for a peak with a power-law tail."""
    sinh_scale: float = 1.0
    expansion_rate: int = 1
    """The degree of the exponent, which both the step and the length of the expansion are divided by."""
    shift: float = 0.0
    """As a fraction of `step`."""

    def get_spacing(self, offset: float) -> float:
        """The approximate distance between the nodes near `offset`."""
        onset = self.expansion_onsets[1 if offset > 0 else 0]
        spacing = self.step
        if onset is not None:
            spacing *= 1 + self.expansion_rate * max(0, abs(offset) - onset + 1)
        return spacing * (self.sinh_scale + abs(offset)) if self.applies_sinh else spacing

    @property
    def is_uniform(self) -> bool:
        return self.expansion_onsets == (None, None) and not self.applies_sinh

    def get_nodes(self, direction: int, start: int, stop: int) -> Nodes:
        """A slice of the nodes 0, 1, ... to the right, or -1, -2, ... to the left."""
        bits = TABLE_BITS_STEP * ceil(ctx.prec / TABLE_BITS_STEP)
        table = _get_node_table(self, direction, bits)
        if indices := range(len(table[0]), stop):
            with working_precision(bits):
                nodes = self._compute_nodes(index if direction > 0 else -1 - index for index in indices)
            for column, values in zip(table, nodes, strict=True):
                column.extend(values)
        return Nodes(*[BallArray(column[start:stop]) for column in table])

    def _compute_nodes(self, indices: Iterable[int]) -> Nodes:
        offsets = BallArray(arb(index + self.shift) for index in indices) * arb(self.step)
        weights, rate = BallArray(repeat(arb(1), len(offsets.balls))), arb(self.expansion_rate)
        if self.expansion_onsets != (None, None):
            growth = (offsets * rate).exp()
            for direction, onset in zip((-1, 1), self.expansion_onsets, strict=True):
                if onset is not None:
                    factor = (-rate * onset).exp()
                    expansion = growth * factor if direction > 0 else factor / growth
                    offsets, weights = offsets + expansion * (direction / rate), weights + expansion
        if self.applies_sinh:
            scale = arb(self.sinh_scale)
            weights = scale * weights * BallArray(map(arb.cosh, offsets))
            offsets = scale * BallArray(map(arb.sinh, offsets))
        return Nodes(offsets, offsets.exp(), weights)


@lru_cache(maxsize=256)
def _get_node_table(grid: Grid, direction: int, bits: int) -> tuple[list[arb], ...]:
    """The nodes computed so far, which `Grid.get_nodes` extends. They depend on the arguments alone."""
    return tuple([] for _ in Nodes._fields)


def select_initial_grid(
    integrand: TransformedIntegrand,
    peak: Peak,
    decays: tuple[Decay, Decay],
    target_nats: float,
    order: float,
    frequency: float,
) -> Grid:
    """A grid whose estimated error should just reach exp(−target_nats), so that no halving is needed."""
    coarse_nats = target_nats / order
    if integrand.is_gaussian:
        # The Fourier transform, which is the error, has a polynomial factor of the same degree.
        coarse_nats += integrand.form.gaussian_cofactor_degree * log(2 * coarse_nats) / 2
    density = sqrt(2 * coarse_nats) / pi
    if integrand.is_real_line and Decay.POWER in decays:
        left, right = (SINH_ONSET if decay < Decay.BEYOND_EXPONENTIAL else None for decay in decays)
        return Grid(_round_step(target_nats / SINH_RATE), (left, right), applies_sinh=True)
    if integrand.is_real_line:
        left, right = (1 if decay < Decay.BEYOND_EXPONENTIAL else None for decay in decays)
        if left or right:
            density = hypot(PEAK_DENSITY_MARGIN * density, target_nats / EXPONENTIAL_TAIL_RATE)
        else:
            density += frequency / pi
        return Grid(_round_step(density), (left, right), applies_sinh=False)
    left, right = (
        _find_asymptotic_onset(integrand, peak, direction, target_nats) if decay == Decay.POWER else None
        for direction, decay in zip((-1, 1), decays, strict=True)
    )
    structure = integrand.form.polynomial_structure
    degree = max([1, *map(abs, structure.exponent)]) if structure and not integrand.is_bounded else 1
    if not (structure or left or right):
        rate: float = UNSTRUCTURED_RATE
    else:
        rate = BOUNDED_RATE if integrand.is_bounded else EXPONENTIAL_TAIL_RATE / degree
    peak_density = PEAK_DENSITY_MARGIN * density / max(float(peak.width), MIN_PEAK_WIDTH)
    step = _round_step(hypot(peak_density, target_nats / rate))
    return Grid(step, (left, right), applies_sinh=False, expansion_rate=degree)


def select_narrow_peak_grid(
    integrand: TransformedIntegrand, peak: Peak, target_nats: float, order: float
) -> Grid | None:
    """A grid on the scale of `peak`: uniform if its tails are light, and geometric if they are heavy.

    None if the grid of `select_initial_grid`, whose tails have the scale 1, is suitable.
    """
    if integrand.is_real_line or not MIN_PEAK_WIDTH < (width := float(peak.width)) < MAX_NARROW_WIDTH:
        return None
    if not integrand.is_nonzero_at(peak.position):
        # The peak may be an artefact of rounding, as in exp(−ax) − exp(−bx) at a = b.
        return None

    def has_dropped(radius: int, nats: float) -> bool:
        positions = (peak.position + direction * radius * peak.width for direction in (-1, 1))
        return all(integrand.evaluate_log_magnitude(u.mid()) < peak.log_magnitude - nats for u in positions)

    if SUPPORT_RADIUS * width < 1:
        if has_dropped(SUPPORT_RADIUS, target_nats - log(width)):
            density = PEAK_DENSITY_MARGIN * sqrt(2 * target_nats / order) / pi / width
            return Grid(_round_step(density), (None, None), applies_sinh=False)
    elif integrand.is_gamma_like or has_dropped(HEAVY_TAIL_RADIUS, MAX_HEAVY_TAIL_DROP):
        return None
    scale = 2.0 ** floor(log2(width))
    return Grid(_round_step(target_nats / SINH_RATE), (None, None), applies_sinh=True, sinh_scale=scale)


def _round_step(density: float) -> float:
    if not isfinite(density):
        raise InconclusiveError("the scale of an integrand's peak is outside float64's range")
    return 2 ** (floor(-STEPS_PER_OCTAVE * log2(density)) / STEPS_PER_OCTAVE)


def _find_asymptotic_onset(
    integrand: TransformedIntegrand, peak: Peak, direction: int, target_nats: float
) -> int:
    """The offset from which the logarithm of the tail is linear, or too low to affect the result."""
    if integrand.is_gamma_like:
        return 1
    onset, previous_offset, previous_value, previous_slope = 1, 0, peak.log_magnitude, None
    for offset in TAIL_SAMPLE_OFFSETS:
        value = integrand.evaluate_log_magnitude(peak.position + direction * offset)
        slope = float(value - previous_value) / (offset - previous_offset)
        drop = float(peak.log_magnitude - previous_value)
        is_curved = previous_slope is not None and abs(slope - previous_slope) > MAX_SLOPE_CHANGE
        # A feature that is already `drop` nats down tolerates proportionally wider spacing.
        if is_curved and (1 - drop / target_nats) * previous_offset > 1:
            onset = max(1, offset - SETTLING_DISTANCE)
        if not value > _get_negligible_level(peak, offset, target_nats):
            break
        previous_offset, previous_value, previous_slope = offset, value, slope
    if offset > MAX_DENSE_OFFSET:
        return max([onset, *_find_distant_transitions(integrand, peak, direction, target_nats)])
    return onset


def _get_negligible_level(peak: Peak, offset: float, target_nats: float) -> arb:
    """The log-magnitude below which a feature at `offset` tolerates the spacing of an expanded grid."""
    return peak.log_magnitude - target_nats * (1 - 1 / log(3 + offset))


def _find_distant_transitions(
    integrand: TransformedIntegrand, peak: Peak, direction: int, target_nats: float
) -> Iterator[int]:
    """Their offsets. Unresolved, such a feature is too small to fail the test of convergence."""
    for position in (arb(0), *generate_transition_points(integrand)):
        offset = direction * float(position - peak.position)
        if MAX_DENSE_OFFSET < offset < inf and (
            integrand.evaluate_log_magnitude(position) > _get_negligible_level(peak, offset, target_nats)
        ):
            yield ceil(offset) + SETTLING_DISTANCE
