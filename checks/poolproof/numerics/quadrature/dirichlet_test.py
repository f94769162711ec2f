"""Dirichlet's test: a sum or an integral of a sinusoid converges if its amplitude decays monotonically."""

from itertools import combinations

from sympy import Add, Expr, Symbol, cos, oo, sin

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.numerics.context import EvaluationContext
from poolproof.symbolic.asymptotics.limits import compute_limit, transform_to_infinity
from poolproof.symbolic.trigonometric_polynomials import Harmonic


def partition_harmonics(
    harmonics: list[Harmonic], variable: Symbol, context: EvaluationContext, period: Expr | None = None
) -> tuple[Expr, list[Harmonic]]:
    """The sum of the harmonics that do not oscillate, and the others, whose amplitudes tend to zero.

    In a sum, frequencies are taken modulo `period`. Raises DomainError if the tail certainly diverges.
    """

    def is_zero_frequency(frequency: Expr) -> bool:
        if period:
            frequency -= period * context.get_floor(frequency / period)
        return not context.get_sign(frequency)

    def is_undamped(harmonic: Harmonic) -> bool:
        amplitude = transform_to_infinity(harmonic.amplitude, variable, oo, -1)
        return bool(context.get_sign(context.memoize_by_oracle_answers(compute_limit, amplitude).value))

    constant = [harmonic for harmonic in harmonics if is_zero_frequency(harmonic.frequency)]
    oscillating = [
        harmonic
        for harmonic in harmonics
        if harmonic not in constant
        # sin(πk) is zero at every integer.
        and not (period and harmonic.function is sin and is_zero_frequency(2 * harmonic.frequency))
    ]
    mean_term = Add(*(harmonic.amplitude for harmonic in constant if harmonic.function is cos))
    if not (undamped := list(filter(is_undamped, oscillating))):
        return mean_term, oscillating
    may_cancel = any(
        first.function is second.function
        and any(is_zero_frequency(first.frequency + sign * second.frequency) for sign in (-1, 1))
        for first, second in combinations(undamped, 2)
    )
    if may_cancel or mean_term != 0:
        raise InconclusiveError("the terms oscillate without decaying")
    raise DomainError("it does not converge: the terms oscillate without decaying")
