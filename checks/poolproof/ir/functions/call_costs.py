"""The work of a call to Arb beyond its entry's fixed cost, in microseconds at about 140 bits.

Each function takes the call's arguments as floats. The constants are fitted to timings over orders and
arguments up to 10⁵, and aim at the right order of magnitude.
"""

from math import sqrt

from flint import ctx

MAX_SERIES_WORK = 3000.0
"""Arb bounds the number of terms of a hypergeometric series, and returns a wide ball beyond that."""


def estimate_series_work(*arguments: float) -> float:
    """For a hypergeometric function, whose series is longest where argument and parameters are all large."""
    *parameters, x = map(abs, arguments)
    size = max(parameters)
    return 8 * sqrt(size) + min(4 * min(size, x), MAX_SERIES_WORK)


def estimate_besselk_work(order: float, x: float) -> float:
    """Arb integrates numerically where the power series cancels and the asymptotic one is too short."""
    is_integrated = 1 < abs(order) < x and 0.15 * ctx.prec < x < 0.4 * ctx.prec
    return estimate_series_work(order, x) + (0.14 * ctx.prec**2 if is_integrated else 0)


def estimate_polylog_work(order: float, z: float) -> float:
    """Away from zero, Arb uses Hurwitz's ζ at 1 − order, with complex shifts."""
    if abs(z) < 0.25:
        return 4 * max(0.0, -order)
    return 400 + min(0.4 * order * order, 80_000) + (3500 if z > 1 else 0)


def estimate_zeta_work(s: float, shift: float = 1) -> float:
    """Euler–Maclaurin summation needs about −s terms. Riemann's ζ has a reflection formula instead."""
    return 4 * -s + 0.004 * s * s if s < 0 and shift != 1 else 0
