"""Mass beyond the point at which a tail has become negligible.

Near an endpoint, c·x^(p − 1) has the mass c/p. For a tiny p, that can matter although no single term does.
"""

from flint import arb

from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand

PROBE_RATIO = 16
"""Of successive distances in a logarithmic coordinate. It is also the most that the test can miss by."""
MAX_PROBE_COUNT = 250
MAX_LOG_LENGTH = 700
"""The logarithm of the length that those probes cover. A lower tail has no mass, however slowly it decays."""


def has_distant_mass(integrand: TransformedIntegrand, origin: arb, offset: arb, tolerance: arb) -> bool:
    """Whether the tail that begins at `origin` + `offset` may have a mass above `tolerance`."""
    if integrand.is_gamma_like:
        # Its tail is a single power, so no slower one can lie beneath it.
        return False
    log_tolerance, direction = tolerance.log(), offset.sgn()
    distance = abs(offset).log1p() + 1 if integrand.is_real_line else abs(offset)
    for _ in range(MAX_PROBE_COUNT):
        distance = (distance * PROBE_RATIO).mid()
        if integrand.is_real_line:
            log_density = integrand.evaluate_log_magnitude(origin + direction * distance.exp()) + distance
        else:
            log_density = integrand.evaluate_log_magnitude((origin + direction * distance).mid())
        if not log_density + MAX_LOG_LENGTH > log_tolerance:
            return False
        if log_density + (distance * PROBE_RATIO).log() > log_tolerance:
            return True
    return False
