"""The modes of a transformed integrand and their widths, so that no quadrature rule can miss its mass.

If the logarithmic derivative is a rational function, its roots are all the modes. Otherwise local maxima
of log|integrand| are bracketed on a geometric grid, and refined by bisection. The grid also has points around
the features of the integrand's arguments, and at the roots of its polynomial factors.
"""

from typing import NamedTuple

from flint import arb, ctx, fmpq, fmpq_poly

from poolproof.ir.exceptions import InconclusiveError, InsufficientPrecisionError
from poolproof.numerics.approximation import Method
from poolproof.numerics.polynomial_roots import build_polynomial, evaluate_polynomial, find_real_roots
from poolproof.numerics.precision import get_midpoint_rational, get_power_of_two, round_to_rational
from poolproof.numerics.quadrature.branch_and_bound import FeatureSearch
from poolproof.numerics.quadrature.endpoint_form import PolynomialStructure
from poolproof.numerics.quadrature.peak_hints import (
    generate_factor_roots,
    generate_seeds,
    generate_transition_points,
    get_components,
    limit_width,
)
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand

GRID_OFFSETS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
"""A coarse grid suffices, since the logarithm of a peak keeps rising towards it from far away."""
UNIFORM_GRID_OFFSETS = tuple(index * 0.109375 for index in range(1, 64))
"""The alternate method adds these, so that it does not depend on the brackets of the primary one."""
GRID_GROWTH = 4
MAX_GRID_EXTENSION = 2**64
"""While the integrand rises at an end of the grid, the grid is extended up to this factor."""
MIN_RESOLVED_BITS = 32
"""The bits of the working precision that must remain to position nodes within the width of a peak."""
MAX_BRACKET_DROP = 3
"""In nats. A bracket whose ends are this near to its maximum has about the width of the peak."""
MAX_WIDTH_DROP = 4
"""In nats. A Gaussian drops by 1/2 in one width, so a larger drop means the curvature overstates it."""
MAX_SEED_WIDTH = 0.5
"""In a logarithmic coordinate, the grid search finds a wider feature by itself."""
MIN_TRANSITION_DISTANCE = 12
"""The graded panels of a peak that is nearer than this, in u, already resolve a transition."""
NEIGHBORHOOD_OFFSETS = (-2, 0, 1.5)
"""In widths. They are asymmetric, since the integrand may be zero at the center and symmetric about it."""
ROOT_WORK_PER_SQUARED_DEGREE = 20

_X = fmpq_poly([0, 1])


class Peak(NamedTuple):
    """A mode or another feature of an integrand, in the transformed coordinate u."""

    position: arb
    width: arb
    log_magnitude: arb

    @property
    def log_mass(self) -> arb:
        return self.log_magnitude + self.width.log().mid()


class _Sample(NamedTuple):
    position: arb
    log_magnitude: arb


def find_peaks(integrand: TransformedIntegrand) -> list[Peak]:
    """The peaks that are not negligible at the working precision, in decreasing order of mass."""
    try:
        peaks = _solve_for_modes(integrand)
    except InconclusiveError:
        peaks = []
    if any(peak.log_magnitude.is_nan() for peak in peaks):
        raise InsufficientPrecisionError("an integrand cannot be evaluated at its peak")
    peaks = peaks or _search_for_modes(integrand)
    if len(peaks) > 1:
        peaks.sort(key=lambda peak: peak.log_mass, reverse=True)
        peaks = [peak for peak in peaks if _is_significant(peak, peaks[0])]
    return peaks


def add_transition_points(integrand: TransformedIntegrand, peaks: list[Peak]) -> list[Peak]:
    """`peaks`, and the points far from them at which the integrand may have a boundary layer."""
    peaks = list(peaks)
    for position in [arb(0), *generate_transition_points(integrand)]:
        candidate = _sample_neighborhood(integrand, position, arb(1))
        is_isolated = all(abs(peak.position - position) > MIN_TRANSITION_DISTANCE for peak in peaks)
        if is_isolated and _is_significant(candidate, peaks[0]):
            peaks.append(candidate)
    return peaks


def _is_significant(peak: Peak, main_peak: Peak) -> bool:
    """One nat is allowed for each bit of precision, which leaves a margin for the error of the masses."""
    return bool(peak.log_mass > main_peak.log_mass - ctx.prec)


def _solve_for_modes(integrand: TransformedIntegrand) -> list[Peak]:
    """Empty unless the logarithmic derivative is rational, with simple roots."""
    if not (structure := integrand.form.polynomial_structure):
        return []
    numerator, denominator = _get_logarithmic_derivative(integrand, structure)
    integrand.context.budget.charge(ROOT_WORK_PER_SQUARED_DEGREE * numerator.degree() ** 2)
    peaks = []
    for root in find_real_roots(numerator):
        if transformed := integrand.transform_distance(root):
            position, jacobian = transformed
            slope = evaluate_polynomial(numerator.derivative(), root) / evaluate_polynomial(denominator, root)
            curvature = -slope * jacobian * jacobian
            if curvature > 0:
                peaks.append(_measure_peak(integrand, position, curvature.rsqrt().mid()))
            elif not curvature < 0:
                return []
    return peaks


def _get_logarithmic_derivative(
    integrand: TransformedIntegrand, structure: PolynomialStructure
) -> tuple[fmpq_poly, fmpq_poly]:
    """Its numerator and denominator, in the distance. The polynomial factor of a Gaussian is ignored."""
    context = integrand.context
    nonconstant = {degree: value for degree, value in structure.exponent.items() if degree}
    exponent, pole_order = build_polynomial(nonconstant, context)
    numerator, denominator = exponent.derivative(), fmpq_poly([1])
    if pole_order:
        numerator, denominator = numerator * _X - pole_order * exponent, _X ** (pole_order + 1)
    factors = [] if integrand.is_real_line else [(_X, context.evaluate_exact_or_ball(integrand.form.power))]
    if integrand.is_bounded:
        factors.append((get_midpoint_rational(integrand.evaluate_length()) - _X, fmpq(1)))
    if not integrand.is_gaussian:
        for coefficients, power_expr in structure.factors:
            base, pole_order = build_polynomial(coefficients, context)
            power = context.evaluate_exact_or_ball(power_expr)
            factors += [(base, power), (_X, -pole_order * power)]
    for base, power in factors:
        if power != 0 and base.degree() > 0:
            numerator = numerator * base + round_to_rational(power) * base.derivative() * denominator
            denominator = denominator * base
    if denominator.degree() > 1 and (divisor := numerator.gcd(denominator)).degree() > 0:
        return numerator // divisor, denominator // divisor
    return numerator, denominator


def _measure_peak(integrand: TransformedIntegrand, position: arb, width: arb) -> Peak:
    """Reduces a `width` that the curvature overstates, as it does on a plateau."""
    if not width > abs(position) * get_power_of_two(MIN_RESOLVED_BITS - ctx.prec):
        raise InsufficientPrecisionError(f"a peak is too narrow for a precision of {ctx.prec} bits")
    evaluate = integrand.evaluate_log_magnitude
    if integrand.is_gaussian:
        # Its polynomial factor may be zero at the center.
        return Peak(position, width, evaluate(position + width / 3))
    log_magnitude, width = evaluate(position), limit_width(integrand, width)
    for _ in range(ctx.prec):
        neighbors = ((position + direction * width).mid() for direction in (-1, 1))
        if not any(evaluate(u) < log_magnitude - MAX_WIDTH_DROP for u in neighbors):
            break
        width = width / 2
    return Peak(position, width, log_magnitude)


def _search_for_modes(integrand: TransformedIntegrand) -> list[Peak]:
    seeds = list(generate_seeds(integrand))
    peaks = _search_around_seeds(integrand, seeds)
    log_mass = max((peak.log_mass for peak in peaks), default=arb.neg_inf())
    features = FeatureSearch(integrand, log_mass).find_seeds()
    if all(any(_is_resolved_by(peak, *feature) for peak in peaks) for feature in features):
        return peaks
    # A finer grid has other brackets, in which a peak that was found before can be lost.
    return _search_around_seeds(
        integrand, [*seeds, *features, *((peak.position, peak.width) for peak in peaks)]
    )


def _is_resolved_by(peak: Peak, position: arb, width: arb) -> bool:
    """Whether the nodes for `peak` are dense enough for a feature at `position`."""
    return bool(peak.width < 2 * width and abs(peak.position - position) < 4 * width)


def _search_around_seeds(integrand: TransformedIntegrand, seeds: list[tuple[arb, arb]]) -> list[Peak]:
    seeds, grid = list(seeds), _build_search_grid(integrand, seeds)
    peaks = _find_local_maxima(integrand, grid)
    for component in get_components(integrand.expr, integrand.variable):
        component_peaks = _find_local_maxima(integrand.replace_expr(component), grid)
        seeds += [(peak.position, peak.width) for peak in component_peaks]
    for position, width in seeds:
        if integrand.is_real_line or width < MAX_SEED_WIDTH:
            peaks.append(_sample_neighborhood(integrand, position, width))
    return [peak for peak in peaks if peak.log_magnitude.is_finite()]


def _build_search_grid(integrand: TransformedIntegrand, seeds: list[tuple[arb, arb]]) -> list[arb]:
    offsets = list(map(arb, GRID_OFFSETS))
    if integrand.is_real_line:
        # The offsets serve as logarithms, of which half suffice below 1.
        offsets = [u.exp().mid() for u in (arb(0), *offsets, *(-offset for offset in offsets[1::2]))]
    if integrand.context.method is Method.ALTERNATE:
        offsets += map(arb, UNIFORM_GRID_OFFSETS)
    grid = [arb(0), *(direction * offset for offset in offsets for direction in (-1, 1))]
    grid += [(position + step * width).mid() for position, width in seeds for step in (-1, 0, 1)]
    # At a root itself the magnitude is undetermined, and the peaks on its two sides would share a bracket.
    grid += [(root + arb((1, -ctx.prec // 2))).mid() for root in generate_factor_roots(integrand)]
    grid.sort()
    return [u for index, u in enumerate(grid) if not index or u != grid[index - 1]]


def _sample_neighborhood(integrand: TransformedIntegrand, position: arb, width: arb) -> Peak:
    points = ((position + offset * width).mid() for offset in NEIGHBORHOOD_OFFSETS)
    values = [value for value in map(integrand.evaluate_log_magnitude, points) if not value.is_nan()]
    return Peak(position, width, max(values, default=arb.nan()))


def _take_sample(integrand: TransformedIntegrand, u: arb) -> _Sample:
    return _Sample(u, integrand.evaluate_log_magnitude(u))


def _find_local_maxima(integrand: TransformedIntegrand, grid: list[arb]) -> list[Peak]:
    samples = list(map(_Sample, grid, integrand.evaluate_log_magnitudes(grid), strict=True))
    samples = [sample for sample in samples if not sample.log_magnitude.is_nan()]
    if len(samples) < 3:
        return []
    noise, max_position = arb((1, -ctx.prec // 2)), MAX_GRID_EXTENSION * abs(grid[-1])
    # Extends the right end and then the left one. The second reversal restores the order.
    for _ in range(2):
        while (
            samples[-1].log_magnitude > samples[-2].log_magnitude + noise
            and abs(samples[-1].position) < max_position
        ):
            samples.append(_take_sample(integrand, GRID_GROWTH * samples[-1].position))
        samples.reverse()
    peaks = []
    for left, middle, right in zip(samples, samples[1:], samples[2:], strict=False):
        upper = middle.log_magnitude + noise
        is_maximum = upper > left.log_magnitude and upper > right.log_magnitude
        if is_maximum and middle.log_magnitude - noise > min(left.log_magnitude, right.log_magnitude):
            peaks.append(_refine_bracket(integrand, left, middle, right))
    return peaks


def _refine_bracket(integrand: TransformedIntegrand, lower: _Sample, best: _Sample, higher: _Sample) -> Peak:
    """Bisects the side with the lower value, until both are within `MAX_BRACKET_DROP` of `best`."""
    for _ in range(2 * ctx.prec):
        if lower.log_magnitude > higher.log_magnitude:
            lower, higher = higher, lower
        if lower.log_magnitude > best.log_magnitude - MAX_BRACKET_DROP:
            break
        sample = _take_sample(integrand, ((lower.position + best.position) / 2).mid())
        if sample.log_magnitude.is_nan():
            raise InsufficientPrecisionError("an integrand cannot be evaluated near its peak")
        if sample.log_magnitude > best.log_magnitude:
            best, higher = sample, best
        else:
            lower = sample
    else:
        raise InsufficientPrecisionError(f"a peak is too narrow for a precision of {ctx.prec} bits")
    # A Gaussian drops by d at √(2d) standard deviations.
    deviations = (2 * (best.log_magnitude - lower.log_magnitude)).max(arb(1)).sqrt().mid()
    width = abs(lower.position - best.position).mid() / deviations
    return Peak(best.position, limit_width(integrand, width).mid(), best.log_magnitude)
