"""The a posteriori error estimate of a rule that converges exponentially under refinement.

D. H. Bailey, K. Jeyabalan and X. S. Li, "A comparison of three high-precision quadrature schemes",
Experimental Mathematics 14 (2005).
"""

from flint import arb

MIN_EXTRAPOLATION_NATS = 15
"""Until two refinements agree to exp(−15), about six digits, the observed order may be an accident."""


def estimate_remaining_error(sums: list[arb], l1_norm: arb, max_order: float) -> arb:
    """The error of `sums[-1]`, if a refinement multiplies the correct digits by the observed order.

    The order is taken from the last three of `sums`, and is capped at `max_order`.
    """
    coarsest, coarse, fine = (total.mid() for total in sums[-3:])
    change, previous_change = abs(fine - coarse).upper(), abs(coarse - coarsest).upper()
    if not (change < previous_change < l1_norm and change > 0):
        return change
    nats, previous_nats = float((l1_norm / change).log()), float((l1_norm / previous_change).log())
    if nats < MIN_EXTRAPOLATION_NATS:
        return change
    return (l1_norm * arb(-min(max_order, nats / previous_nats) * nats).exp()).upper()
