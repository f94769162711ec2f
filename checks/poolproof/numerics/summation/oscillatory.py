"""Oscillatory series, summed harmonic by harmonic under an erfc window.

The terms that a smooth window removes cancel, to within its Fourier transform at their frequency.
"""

from flint import arb, fmpq
from sympy import Integer, oo, pi

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.nodes import SumNode, apply_function
from poolproof.numerics.approximation import Estimate, Method, sum_estimates
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.precision import ROUNDING_BITS
from poolproof.numerics.quadrature.dirichlet_test import partition_harmonics
from poolproof.numerics.summation.terms import MAX_TERMS, Summand
from poolproof.symbolic.trigonometric_polynomials import Harmonic, get_harmonics

MIN_RELATIVE_WIDTH = 0.25
"""A feature that is narrower than this fraction of its distance from the first index precedes the window."""
WINDOW_MARGINS = {Method.PRIMARY: 32, Method.ALTERNATE: 101}
"""The number of terms between the last such feature and the window."""
ERFC_RADIUS_PER_ROOT_BIT = 0.84
"""Just above √(ln 2), so that erfc(0.84·√b) < 2^−b."""
ERFC_WORK = 10


def sum_oscillatory_series(summand: Summand) -> Estimate:
    variable, context, first = summand.variable, summand.context, summand.first
    harmonics = get_harmonics(summand.continuation, variable)
    if not harmonics or summand.last is not None:
        raise InconclusiveError("the terms of a long sum oscillate irregularly")
    mean_term, oscillating = partition_harmonics(harmonics, variable, context, period=2 * pi)
    narrow_indices = [
        feature.index
        for harmonic in oscillating
        for feature in summand.find_features(harmonic.amplitude)
        if feature.width <= MIN_RELATIVE_WIDTH * (feature.index - first)
    ]
    start = max([first, *narrow_indices]) + WINDOW_MARGINS[context.method]
    parts = [summand.sum_directly(first, start - 1)]
    if mean_term != 0:
        parts.append(context.estimate_binder(SumNode(mean_term, variable, Integer(start), oo)))
    parts += [_sum_with_erfc_window(summand, harmonic, start) for harmonic in oscillating]
    return sum_estimates(parts)


def _sum_with_erfc_window(summand: Summand, harmonic: Harmonic, start: int) -> Estimate:
    """The sum of `harmonic` from `start` on. The error estimate compares two widths of the window."""
    variable, context = summand.variable, summand.context
    cycles = context.evaluate(harmonic.frequency / (2 * pi))
    aliased_frequency = float(2 * arb.pi() * abs(cycles - (cycles + 0.5).mid().floor()))
    radius = (summand.target_bits + ROUNDING_BITS) ** 0.5 * ERFC_RADIUS_PER_ROOT_BIT
    if aliased_frequency * MAX_TERMS < 8 * radius * radius:
        raise InconclusiveError("the terms of a sum oscillate too slowly")
    term = harmonic.amplitude * apply_function(harmonic.function, harmonic.frequency * variable)
    tail = Summand(SumNode(term, variable, Integer(start), oo), context, summand.target_bits)

    def evaluate_windowed_terms(width: int) -> list[arb]:
        half_length = int(radius * width) + 1
        values = tail.evaluate_terms(range(start, start + 2 * half_length))
        context.budget.charge(2 * half_length * ERFC_WORK * ARB.cost)
        return [
            value * arb(fmpq(index - half_length, width)).erfc() / 2 for index, value in enumerate(values)
        ]

    # The window's Fourier transform is about exp(−(frequency · width / 2)²).
    width = int(2 * radius / aliased_frequency) + 1
    coarse, fine = evaluate_windowed_terms(width), evaluate_windowed_terms(width + width // 2)
    l1_norm = sum(map(abs, fine), arb(0)).upper()
    return Estimate(sum(fine), l1_norm).add_error(abs(sum(fine) - sum(coarse)))
