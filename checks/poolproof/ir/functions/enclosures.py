"""Enclosures of special functions over their entire real range, where one call to Arb does not give them.

Arb returns NaN at a pole and wherever its real version does not apply. These raise DomainError where there
is certainly no finite real value, and InconclusiveError where conventions differ.
"""

from collections.abc import Callable

from flint import acb, arb, ctx

from poolproof.ir.exceptions import DomainError, InconclusiveError

MIN_SINGULAR_BITS = 16
_ZERO, _ONE = arb(0), arb(1)


def _require_real(value: acb) -> arb:
    if not value.imag.contains(0):
        raise DomainError("the value of a special function is not real")
    return value.real


def _is_gamma_pole(x: arb) -> bool:
    return bool(x <= 0 and x.is_integer())


def _get_singular_precision(x: arb) -> int:
    """The precision for a ₂F₁ that is infinite at 1, whose value is no more accurate than 1 − `x` is.

    At twice that precision Arb tries numerical integration, which takes about a second.
    """
    return int(min(ctx.prec, max(MIN_SINGULAR_BITS, (1 - x).rel_accuracy_bits())))


def _call_with_order(name: str, order: arb, x: arb) -> arb:
    """Arb's `x.name(order)`. Below zero its real version is NaN, whether or not the value is real."""
    return _require_real(getattr(acb(x), name)(order)) if x < 0 else getattr(x, name)(order)


def bind_order_method(name: str, has_pole_at_zero: Callable[[arb], bool]) -> Callable[[arb, arb], arb]:
    """Arb's method `name` as a function of (order, x). `has_pole_at_zero` takes the order."""

    def enclose(order: arb, x: arb) -> arb:
        if x == 0 and has_pole_at_zero(order):
            raise DomainError("a special function is infinite at zero")
        return _call_with_order(name, order, x)

    return enclose


def is_negative_noninteger(order: arb) -> bool:
    return bool(order < 0 and not order.contains_integer())


def enclose_gamma_ratio(z: arb, n: arb) -> arb:
    if z > (1 + n * n) * 2**ctx.prec:
        return z**n
    with ctx.workprec(2 * ctx.prec + 32 if z > 1000 else ctx.prec):
        # The ratio hardly depends on the rounding error of z, which each factor would magnify.
        return (z.mid() + n).gamma() * z.mid().rgamma()


def enclose_polygamma(order: arb, x: arb) -> arb:
    if order == 0:
        return x.digamma()
    if x > 0:
        return _require_real(acb(x).polygamma(order))
    return (-1) ** (order + 1) * (order + 1).gamma() * enclose_zeta(order + 1, x)


def enclose_lower_gamma(a: arb, x: arb) -> arb:
    if _is_gamma_pole(a) and x != 0:
        raise DomainError("a pole of the lowergamma function")
    if a > 100 and x > a - 4 * a.sqrt():
        # Near x = a, Arb's direct method can take a second. The complement loses at most 16 bits here.
        return a.gamma() - x.gamma_upper(a)
    return _call_with_order("gamma_lower", a, x)


def enclose_incomplete_beta(a: arb, b: arb, _: arb, x: arb) -> arb:
    """From zero to `x`. A pole on that path may lie outside the range of the user's call."""
    if _is_gamma_pole(a) or (a <= 0 and x <= 0) or (b <= 0 and x >= 1):
        raise InconclusiveError("conventions differ on betainc where its integral from zero diverges")
    if x < 0 or x > 1:
        return _require_real(acb(x).beta_lower(a, b))
    if a > 0 and b > 0:
        return enclose_regularized_beta(a, b, _, x) * a.gamma() * b.gamma() * (a + b).rgamma()
    with ctx.workprec(ctx.prec if b > 0 else _get_singular_precision(x)):
        return x.beta_lower(a, b)


def enclose_regularized_beta(a: arb, b: arb, _: arb, x: arb) -> arb:
    if a <= 0 or b <= 0:
        raise InconclusiveError("conventions differ on betainc_regularized for a shape that is not positive")
    if x < 0 or x > 1:
        return _require_real(acb(x).beta_lower(a, b, regularized=1))
    # Above the mean, Arb's direct method can be a thousand times slower than the reflection.
    if a > 0 and b > 0 and x * (a + b + 2) > a + 1:
        return 1 - (1 - x).beta_lower(b, a, regularized=1)
    return x.beta_lower(a, b, regularized=1)


def enclose_zeta(s: arb, shift: arb = _ONE) -> arb:
    if s == 1 or (s > 0 and _is_gamma_pole(shift)):
        raise DomainError("a pole of the zeta function")
    if shift > 0 and s > (ctx.prec + 1) * (shift + 1):
        # Arb is slow here. The other terms total under 2·exp(−s / (shift + 1)) times the first.
        return shift**-s * arb(1, (1, -ctx.prec))
    if shift > 0:
        return s.zeta(shift)
    if _is_gamma_pole(s):
        return shift.bernoulli_poly(1 - int(s.unique_fmpz())) / (s - 1)
    if _is_gamma_pole(shift):
        raise InconclusiveError("conventions differ on zeta for a shift that is a nonpositive integer")
    if shift < 0 and not shift.contains_integer() and not s.contains_integer():
        raise DomainError("the value of the zeta function is not real")
    if not s.is_integer():
        return arb.nan()
    # Arb would take −shift steps. The sum of (shift + k)⁻ˢ over all integers k has period 1 in the shift.
    fraction = shift - shift.mid().floor()
    if not 0 < fraction < 1:
        return arb.nan()
    return s.zeta(fraction) + (-1) ** s * (s.zeta(1 - fraction) - s.zeta(1 - shift))


def enclose_lambert_w(x: arb, branch: arb = _ZERO) -> arb:
    if not branch.is_integer():
        raise InconclusiveError("the branch of LambertW must be an integer")
    if branch != 0 and (branch != -1 or x >= 0):
        raise DomainError("this branch of LambertW is not real")
    return _require_real(acb(x).lambertw(int(branch.unique_fmpz())))


def enclose_polylog(order: arb, z: arb) -> arb:
    if z == 1 and order < 1:
        raise InconclusiveError("conventions differ on polylog at 1, where its series diverges")
    return enclose_zeta(order, z) if z == 1 else _require_real(acb(z).polylog(order))


def enclose_hypergeometric(upper: tuple[arb, ...], lower: tuple[arb, ...], z: arb) -> arb:
    (c,) = lower
    if _is_gamma_pole(c):
        if all(a < c or a > 0 or not a.contains_integer() for a in upper) and z != 0:
            raise DomainError("a pole of the hyper function")
        if not any(_is_gamma_pole(a) and a > c for a in upper):
            raise InconclusiveError("conventions differ on hyper where a term of its series is 0/0")
    if len(upper) == 1:
        return _require_real(acb(z).hypgeom_1f1(*upper, c))
    if z == 1 and c <= sum(upper) and all(a > 0 or not a.contains_integer() for a in upper):
        raise DomainError("the series of the hyper function diverges at 1")
    with ctx.workprec(ctx.prec if c > sum(upper) else _get_singular_precision(z)):
        return _require_real(acb(z).hypgeom_2f1(*upper, c))
