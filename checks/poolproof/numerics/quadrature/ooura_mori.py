"""The double exponential rule for Fourier integrals, whose nodes approach the roots of the sinusoid.

T. Ooura and M. Mori, "A robust double exponential formula for Fourier-type integrals",
Journal of Computational and Applied Mathematics 112 (1999).
"""

from functools import lru_cache, partial
from itertools import count
from math import log1p, pi

from flint import arb, ctx, fmpq
from sympy import Symbol, cos, sin

from poolproof.ir.exceptions import InconclusiveError
from poolproof.numerics.approximation import Estimate
from poolproof.numerics.backends.arb_array import BallArray
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.precision import working_precision
from poolproof.numerics.quadrature.error_estimate import estimate_remaining_error
from poolproof.symbolic.trigonometric_polynomials import Harmonic

BETA = 0.25
"""The parameter β of the paper's transformation."""
MAX_REFINEMENTS = 6
BITS_PER_INITIAL_DENSITY = 16
"""The density is the number of nodes per unit of t. The third or fourth one usually meets the target."""
MAX_CONVERGENCE_ORDER = 1.5
"""Doubling the density nearly doubles the digits. Assuming less leaves a margin."""
NORM_TERM_COUNT = 8
"""The tail need not converge absolutely, so this multiple of its largest term serves as its norm."""
NODE_GUARD_BITS = 64
RULE_WORK_PER_DENSITY = 400


@lru_cache(maxsize=32)
def _get_rule(density: int, sinusoid: type, bits: int) -> list[tuple[arb, arb]]:
    """Nodes and weights for ∫₀^∞ f(s) sinusoid(s) ds."""
    rule, epsilon = [], arb((1, -bits))
    half_step_shift = 1 if sinusoid is cos else 0
    for indices in (count(0), count(-1, -1)):
        for index in indices:
            # The transformation is 0/0 at t = 0, so it is evaluated at t = epsilon, where it cancels.
            with working_precision(bits + NODE_GUARD_BITS if index else 4 * bits):
                half_steps = 2 * index - half_step_shift
                t = arb(fmpq(half_steps, 2 * density)) if half_steps else epsilon
                node, weight = _compute_node(t, arb.pi() * density, sinusoid)
            if abs(weight) < epsilon and abs(t) > 1:
                break
            rule.append((+node, +weight))
    return rule


def _compute_node(t: arb, scale: arb, sinusoid: type) -> tuple[arb, arb]:
    """The node M·φ(t) and its weight, where φ(t) = t / (1 − exp(−2t − α(1 − e⁻ᵗ) − β(eᵗ − 1)))."""
    alpha, beta = arb(BETA / (1 + float(scale) * log1p(float(scale)) / (4 * pi)) ** 0.5), arb(BETA)
    growth = t.exp()
    decay = (-2 * t - alpha * (1 - 1 / growth) - beta * (growth - 1)).exp()
    derivative = (1 - decay - t * decay * (2 + alpha / growth + beta * growth)) / ((1 - decay) * (1 - decay))
    node = scale * t / (1 - decay)
    return node.mid(), (arb.pi() * derivative * (node.sin() if sinusoid is sin else node.cos())).mid()


def integrate_fourier_tail(
    harmonic: Harmonic,
    variable: Symbol,
    start: fmpq,
    context: EvaluationContext,
    target_bits: int,
    head_norm: arb,
) -> Estimate:
    """The integral of `harmonic` from `start` to ∞, to `target_bits` of its own norm plus `head_norm`."""
    node_work = estimate_work(harmonic.amplitude, frozenset({variable})) + 1
    frequency_sign = context.get_sign(harmonic.frequency)

    def evaluate_terms(density: int) -> list[arb]:
        amplitude = context.prepare_function(harmonic.amplitude, variable)
        frequency = context.evaluate(harmonic.frequency) * frequency_sign
        origin = arb(start)
        sine, cosine = (frequency * origin).sin_cos()
        # The addition theorem moves the origin to `start`.
        if harmonic.function is sin:
            coefficients = {sin: cosine * frequency_sign, cos: sine * frequency_sign}
        else:
            coefficients = {sin: -sine, cos: cosine}
        terms: list[arb] = []
        for sinusoid, coefficient in coefficients.items():
            # Charged once for each evaluator, whether or not another has already built the rule.
            context.get_or_compute(
                (_get_rule, density, sinusoid, ctx.prec),
                partial(context.budget.charge, density * RULE_WORK_PER_DENSITY),
            )
            rule, factor = _get_rule(density, sinusoid, ctx.prec), coefficient / frequency
            context.budget.charge(len(rule) * node_work)
            nodes, weights = map(BallArray, zip(*rule, strict=True))
            terms.extend(amplitude(origin + nodes / frequency) * weights * factor)
        return terms

    density, sums = max(2, target_bits // BITS_PER_INITIAL_DENSITY), []
    for _ in range(MAX_REFINEMENTS):
        terms = evaluate_terms(density)
        sums.append(sum(terms))
        if len(sums) > 2:
            tail_norm = max(term.abs_upper() for term in terms) * NORM_TERM_COUNT
            error = estimate_remaining_error(sums, tail_norm + head_norm, MAX_CONVERGENCE_ORDER)
            if error <= (tail_norm + head_norm) * arb((1, -target_bits)):
                return Estimate(sums[-1] + arb(0, error), tail_norm)
        density *= 2
    raise InconclusiveError("the quadrature of an oscillatory tail does not converge")
