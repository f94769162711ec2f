"""mpmath's functions with SymPy's conventions, for the entries on which the two libraries differ.

Each takes the mpmath context first. NaN means undefined, and NotImplementedError declines to answer.
"""

from functools import lru_cache, reduce
from operator import mul
from typing import Any

MAX_SHIFT = 2000
"""mpmath reaches a distant argument of ζ(s, a) or ψ⁽ⁿ⁾ by a recurrence, in that many steps."""


@lru_cache(maxsize=1024)
def _compute_gamma(mp: Any, x: Any, bits: int) -> Any:
    """Cached, because the terms of a sum repeat arguments."""
    return mp.gamma(x, prec=bits)


def _divide_gammas(mp: Any, upper: list[Any], lower: list[Any]) -> Any:
    """Π Γ(upper) / Π Γ(lower), or its limit at poles. An argument that is a sum must be an exact sum."""
    if any(map(mp.isnpint, upper + lower)):
        return mp.gammaprod(upper, lower)
    numerator = reduce(mul, [_compute_gamma(mp, x, mp.prec) for x in upper])
    return numerator / reduce(mul, [_compute_gamma(mp, x, mp.prec) for x in lower])


def compute_binomial(mp: Any, n: Any, k: Any) -> Any:
    if mp.isint(k) and k < 0:
        return mp.zero
    successor = mp.fadd(n, mp.one, exact=True)
    lower = [mp.fadd(k, mp.one, exact=True), mp.fsub(successor, k, exact=True)]
    return _divide_gammas(mp, [successor], lower)


def compute_rising_factorial(mp: Any, x: Any, k: Any) -> Any:
    return _divide_gammas(mp, [mp.fadd(x, k, exact=True)], [x])


def compute_falling_factorial(mp: Any, x: Any, k: Any) -> Any:
    successor = mp.fadd(x, mp.one, exact=True)
    return _divide_gammas(mp, [successor], [mp.fsub(successor, k, exact=True)])


def compute_beta(mp: Any, a: Any, b: Any = None) -> Any:
    b = a if b is None else b
    # mpmath takes a limit where a pole of Γ(a) or Γ(b) meets one of Γ(a + b).
    if mp.isnpint(a) or mp.isnpint(b):
        return mp.nan
    return _divide_gammas(mp, [a, b], [mp.fadd(a, b, exact=True)])


def compute_incomplete_beta(mp: Any, a: Any, b: Any, start: Any, end: Any, regularized: bool = False) -> Any:
    if (a <= 0 and mp.isint(a)) or (b <= 0 and max(start, end) >= 1) or (a <= 0 and min(start, end) < 0):
        raise NotImplementedError("the integrand of betainc has a pole, or its hypergeometric form does")
    if start == end and not 0 <= end <= 1:
        raise NotImplementedError("mpmath gives 0 for an empty range, even where the integrand is not real")
    if regularized and min(a, b) <= 0:
        raise NotImplementedError("betainc_regularized requires positive shapes")
    # mpmath first forms sums of the arguments, which must be accurate.
    with mp.extraprec(mp.prec + max((abs(mp.mag(x)) for x in (a, b, start, end) if x), default=0)):
        return mp.betainc(a, b, start, end, regularized=regularized)


def compute_lower_gamma(mp: Any, a: Any, x: Any) -> Any:
    if x < 0:
        # mpmath's gammainc does not terminate for a negative upper limit.
        return mp.nan if mp.isnpint(a) else mp.power(x, a) / a * mp.hyp1f1(a, a + 1, -x)
    return mp.gammainc(a, 0, x)


def compute_upper_gamma(mp: Any, a: Any, x: Any) -> Any:
    if x == 0 and a < 0:
        raise NotImplementedError("the integral of uppergamma diverges, and only its continuation is finite")
    return mp.gammainc(a, x)


def compute_hypergeometric(mp: Any, upper: Any, lower: Any, z: Any) -> Any:
    if any(mp.isnpint(c) and c in upper for c in lower):
        raise NotImplementedError("a term of the series of hyper is 0/0")
    return mp.hyper(upper, lower, z)


def compute_polygamma(mp: Any, order: Any, x: Any) -> Any:
    if not mp.isint(order) or order < 0 or x < -MAX_SHIFT:
        raise NotImplementedError("polygamma requires a natural order and a moderate argument")
    if mp.isnpint(x):
        return mp.nan
    # mpmath's error is absolute, and the value is about x⁻ⁿ.
    lost_bits = int(order) * max(0, mp.mag(x))
    if lost_bits > MAX_SHIFT:
        raise NotImplementedError("polygamma is too small for mpmath's absolute error")
    with mp.extraprec(lost_bits):
        return mp.psi(int(order), x)


def compute_zeta(mp: Any, s: Any, shift: Any = 1) -> Any:
    if s == 1 or (s > 0 and mp.isnpint(shift)):
        return mp.nan
    if shift == 1:
        return mp.zeta(s)
    if mp.isnpint(s):
        return mp.bernpoly(1 - int(s), shift) / (s - 1)
    # mpmath's error is absolute, and the value is about shift⁻ˢ.
    lost_bits = int(max(0, s) * max(0, mp.mag(shift)))
    if mp.isnpint(shift) or shift < -MAX_SHIFT or (s < 0 and shift > MAX_SHIFT) or lost_bits > MAX_SHIFT:
        raise NotImplementedError("the shift of zeta is out of mpmath's range")
    if shift < 0 and not mp.isint(s):
        return mp.nan
    # For a negative shift, mpmath's summation can stop before it reaches the largest terms.
    count = max(0, int(mp.ceil(-shift)))
    with mp.extraprec(lost_bits):
        return mp.fsum((shift + n) ** -s for n in range(count)) + mp.zeta(s, shift + count)


def compute_harmonic(mp: Any, n: Any, power: Any = 1) -> Any:
    if n == 0:
        return mp.zero
    with mp.extraprec(mp.prec):
        if power == 1:
            return mp.harmonic(n)
        return compute_zeta(mp, power) - compute_zeta(mp, power, n + 1)


def compute_erfcinv(mp: Any, x: Any) -> Any:
    if not 0 < x < 2:
        return mp.nan
    with mp.extraprec(abs(mp.mag(x)) + 10):
        return mp.erfinv(1 - x)


def compute_lambert_w(mp: Any, x: Any, branch: Any = 0) -> Any:
    if not mp.isint(branch):
        raise NotImplementedError("the branch of LambertW must be an integer")
    return mp.lambertw(x, int(branch))


def compute_polylog(mp: Any, order: Any, z: Any) -> Any:
    if z == 1 and order < 1:
        raise NotImplementedError("the series of polylog diverges at 1, and only its continuation is finite")
    if z > 1 and not mp.isnpint(order):
        return mp.nan
    if abs(z) >= 0.9 and abs(z) != 1 and not mp.isint(order):
        raise NotImplementedError("mpmath's polylog of a fractional order is unreliable outside its disc")
    # The series stops at an absolute error.
    with mp.extraprec(max(0, -mp.mag(z)) if z else 0):
        return mp.polylog(int(order) if mp.isint(order) else order, z)


def compute_kronecker_delta(mp: Any, i: Any, j: Any, bounds: Any = None) -> Any:
    return mp.mpf(i == j and (bounds is None or bounds[0] <= i <= bounds[1]))
