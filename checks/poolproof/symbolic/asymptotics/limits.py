"""Limits and convergence of improper integrals, from the leading term of a transseries.

The convergence test is comparison with the Bertrand scale 1/X, 1/(X log X), 1/(X log X log log X), ...
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from sympy import Add, Expr, Integer, Mul, Pow, S, Symbol, oo

from poolproof.ir.exceptions import InconclusiveError, NoLimitError
from poolproof.ir.nodes import derive_symbol, is_absolute_value, substitute_variable
from poolproof.symbolic.asymptotics.expansion import Expander, get_phases
from poolproof.symbolic.asymptotics.transseries import (
    InsufficientTermsError,
    Monomial,
    SignOracle,
    Transseries,
    TransseriesRing,
    X,
    build_monomial_expression,
)

ASYMPTOTIC_VARIABLE = derive_symbol("far")
"""X, the variable that tends to +∞."""
TERM_COUNTS = (1, 3, 6, 12)
"""The truncation lengths, in the order tried. Most limits need only the leading term."""
SAMPLE_ANGLES = range(1, 7)
"""In radians. They cover one period, and none is a rational multiple of π."""


class Decay(IntEnum):
    """How fast an integrable tail tends to zero, in increasing order."""

    POWER = 0
    BEYOND_POWERS = 1
    """Faster than every power, and at most exponentially."""
    BEYOND_EXPONENTIAL = 2


@dataclass(frozen=True)
class AsymptoticResult:
    value: Expr
    """The limit. For the tail of an integral, 0 if it converges and ±∞ if it diverges."""
    series: Transseries
    decay: Decay = Decay.POWER
    is_logarithmic: bool = False
    """Whether the integrand is 1/X times a logarithmic factor that makes it integrable."""

    @property
    def approximation(self) -> Expr:
        """The sum of the terms of `series`, in ASYMPTOTIC_VARIABLE."""
        return Add(*(c * build_monomial_expression(m, ASYMPTOTIC_VARIABLE) for m, c in self.series.terms))


@lru_cache(maxsize=4096)
def transform_to_infinity(expr: Expr, variable: Symbol, point: Expr, direction: int) -> Expr:
    """`expr` in ASYMPTOTIC_VARIABLE, as `variable` tends to `point` from above (1) or below (-1)."""
    if point in (oo, -oo):
        return substitute_variable(expr, variable, -direction * ASYMPTOTIC_VARIABLE)
    return substitute_variable(expr, variable, point + direction / ASYMPTOTIC_VARIABLE)


@lru_cache(maxsize=4096)
def transform_integrand_to_infinity(integrand: Expr, variable: Symbol, point: Expr, direction: int) -> Expr:
    """As `transform_to_infinity`, multiplied by the absolute value of the Jacobian."""
    jacobian = S.One if point in (oo, -oo) else ASYMPTOTIC_VARIABLE**-2
    return transform_to_infinity(integrand, variable, point, direction) * jacobian


def compute_limit(expr: Expr, oracle: SignOracle) -> AsymptoticResult:
    """The limit of `expr` as ASYMPTOTIC_VARIABLE tends to +∞. Raises NoLimitError if it oscillates."""
    return _analyze_expansion(expr, oracle, _extract_limit, _combine_limits)


def classify_integral_tail(integrand: Expr, oracle: SignOracle) -> AsymptoticResult:
    """Whether the integral of `integrand` over ASYMPTOTIC_VARIABLE converges at +∞."""
    return _analyze_expansion(integrand, oracle, _apply_comparison_test, _combine_tails)


type Analysis = Callable[[Expander, Transseries], AsymptoticResult]
type Combination = Callable[[TransseriesRing, AsymptoticResult, AsymptoticResult], AsymptoticResult]


def _analyze_expansion(
    expr: Expr, oracle: SignOracle, analyze: Analysis, combine: Combination, parity: int | None = None
) -> AsymptoticResult:
    """Apply `analyze` to longer expansions of `expr` until one has enough terms.

    If that fails and `expr` is real only at integers, `combine` the results on the even and the odd ones.
    """
    for max_terms in TERM_COUNTS:
        expander = Expander(ASYMPTOTIC_VARIABLE, oracle, max_terms, parity)
        try:
            return analyze(expander, expander.expand(expr))
        except InsufficientTermsError:
            continue
        except InconclusiveError:
            if parity is not None or not expander.requires_integers:
                raise
            even, odd = (_analyze_expansion(expr, oracle, analyze, combine, residue) for residue in (0, 1))
            return combine(expander.ring, even, odd)
    raise InconclusiveError(f"the first {TERM_COUNTS[-1]} terms of the asymptotic expansion cancel")


def _combine_limits(ring: TransseriesRing, even: AsymptoticResult, odd: AsymptoticResult) -> AsymptoticResult:
    if even.value != odd.value and (
        {even.value, odd.value} & {oo, -oo} or ring.get_sign(even.value - odd.value)
    ):
        raise NoLimitError("the limit does not exist: it differs between the even and the odd integers")
    return AsymptoticResult(even.value, _get_common_series(ring, even, odd))


def _combine_tails(ring: TransseriesRing, even: AsymptoticResult, odd: AsymptoticResult) -> AsymptoticResult:
    """Only divergence: the methods for a convergent tail rely on a single expansion."""
    if (total := even.value + odd.value) not in (oo, -oo):
        raise InconclusiveError("the expression oscillates")
    return AsymptoticResult(total, _get_common_series(ring, even, odd))


def _get_common_series(ring: TransseriesRing, even: AsymptoticResult, odd: AsymptoticResult) -> Transseries:
    """A series that holds for both parities."""
    if even.series == odd.series:
        return even.series
    return ring.add(Transseries((), even.series.order), Transseries((), odd.series.order))


def _extract_limit(expander: Expander, series: Transseries) -> AsymptoticResult:
    ring = expander.ring
    for monomial, coefficient in series.terms:
        growth = ring.get_growth(monomial)
        if growth < 0:
            return AsymptoticResult(S.Zero, series)
        if get_phases(coefficient) and _has_persistent_oscillation(expander, coefficient, growth):
            raise NoLimitError("the limit does not exist: the expression keeps oscillating")
        if growth == 0:
            if get_phases(coefficient):
                raise InconclusiveError("the constant term of the asymptotic expansion may oscillate")
            return AsymptoticResult(coefficient, series)
        if sign := ring.get_sign(coefficient):
            return AsymptoticResult(sign * oo, series)
    if series.error is not None and ring.get_growth(series.error) >= 0:
        raise InsufficientTermsError
    return AsymptoticResult(S.Zero, series)


def _has_persistent_oscillation(expander: Expander, coefficient: Expr, growth: int) -> bool:
    """Whether a leading term with this `coefficient` and `growth` has two distinct cluster points."""
    ring, values = expander.ring, _sample_phase(expander, coefficient)
    if growth == 0:
        return any(ring.get_sign(value - values[0]) for value in values[1:])
    return {-1, 1} <= {ring.get_sign(value) for value in values}


def _sample_phase(expander: Expander, coefficient: Expr) -> list[Expr]:
    """Values that `coefficient` takes infinitely often.

    Empty for several phases, which can be correlated, and for an angle that may skip values, as 2π⌊x⌋ does.
    """
    phases = get_phases(coefficient)
    if len(phases) > 1 or expander.get_regular_angle(phases[0]) is None:
        return []
    return [substitute_variable(coefficient, phases[0], Integer(angle)) for angle in SAMPLE_ANGLES]


def _apply_comparison_test(expander: Expander, series: Transseries) -> AsymptoticResult:
    ring = expander.ring
    for monomial, coefficient in series.terms:
        if _is_integrable(ring, monomial):
            dominant = ring.get_dominant_key(ring.multiply_monomials(monomial, X))
            is_logarithmic = dominant is not None and ring.compare_keys(dominant[0], 1) < 0
            return AsymptoticResult(S.Zero, series, _classify_decay(ring, monomial), is_logarithmic)
        if get_phases(coefficient) and _has_phase_independent_sign(coefficient):
            signs = {ring.get_sign(value) for value in _sample_phase(expander, coefficient)} - {0}
            if signs and series.terms[0][0] == monomial and _has_dominant_mean(expander, series):
                return AsymptoticResult(signs.pop() * oo, series)
        if sign := ring.get_sign(coefficient):
            return AsymptoticResult(sign * oo, series)
    if series.error is None:
        return AsymptoticResult(S.Zero, series, Decay.BEYOND_EXPONENTIAL)
    if not _is_integrable(ring, series.error):
        raise InsufficientTermsError
    return AsymptoticResult(S.Zero, series)


def _has_dominant_mean(expander: Expander, series: Transseries) -> bool:
    """Whether the integral of the leading term, whose coefficient may touch zero, dominates the others'.

    It does if its monomial changes by a bounded factor in a period. Otherwise most of the integral comes
    from the end of the range, where the coefficient can be zero, as in exp(X²)(sin²X − 1/X).
    """
    if len(series.terms) == 1 and series.error is None:
        return True
    ring, (monomial, coefficient) = expander.ring, series.terms[0]
    angle = expander.get_regular_angle(get_phases(coefficient)[0])
    angle_order = ring.strip_leading_zeros(expander.expand(angle)).terms[0][0]
    dominant = ring.get_dominant_key(monomial)
    keys = [1, dominant[0]] if dominant else [1]
    return all(ring.compare_keys(angle_order, key) >= 0 for key in keys)


def _has_phase_independent_sign(expr: Expr) -> bool:
    """Whether `expr` never takes both signs as its phases vary."""
    if isinstance(expr, Mul):
        return all(map(_has_phase_independent_sign, expr.args))
    if isinstance(expr, Pow) and expr.exp.is_Integer and expr.exp > 0:
        return expr.exp.p % 2 == 0 or _has_phase_independent_sign(expr.base)
    return is_absolute_value(expr) or not get_phases(expr)


def _is_integrable(ring: TransseriesRing, monomial: Monomial) -> bool:
    depth = 1
    while dominant := ring.get_dominant_key(monomial := ring.multiply_monomials(monomial, ((depth, S.One),))):
        key, sign = dominant
        if ring.compare_keys(key, depth) >= 0:
            return sign < 0
        depth += 1
    return False


def _classify_decay(ring: TransseriesRing, monomial: Monomial) -> Decay:
    dominant = ring.get_dominant_key(monomial)
    if not dominant or ring.has_polynomial_growth(monomial):
        return Decay.POWER
    return Decay.BEYOND_EXPONENTIAL if ring.compare_keys(dominant[0], X) > 0 else Decay.BEYOND_POWERS
