"""Laurent polynomials with their coefficients evaluated at a point, and their complex roots."""

from flint import arb, arb_poly, fmpq, fmpq_poly

from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import round_to_rational
from poolproof.symbolic.laurent_polynomials import Coefficients


def build_polynomial(coefficients: Coefficients, context: EvaluationContext) -> tuple[fmpq_poly, int]:
    """P and m such that the Laurent polynomial is P(x) / x^m. Irrational coefficients are rounded."""
    min_degree = min([0, *coefficients])
    values = [fmpq(0)] * (max(coefficients, default=0) - min_degree + 1)
    for degree, coefficient in coefficients.items():
        values[degree - min_degree] = round_to_rational(context.evaluate_exact_or_ball(coefficient))
    return fmpq_poly(values), -min_degree


def find_complex_roots(polynomial: fmpq_poly) -> list[tuple[arb, arb]]:
    """The real and imaginary parts of each distinct root whose imaginary part is not negative."""
    degree, zero = polynomial.degree(), arb(0)
    if degree < 1:
        return []
    if degree == 1:
        return [(arb(-polynomial[0] / polynomial[1]), zero)]
    if degree > 2:
        return [(root.real, root.imag) for root, _ in polynomial.complex_roots() if not root.imag < 0]
    # Every Gaussian integrand comes here, and the closed form is much faster than `complex_roots`.
    center, product = -polynomial[1] / (2 * polynomial[2]), polynomial[0] / polynomial[2]
    discriminant = center * center - product
    if discriminant <= 0:
        return [(arb(center), arb(-discriminant).sqrt())]
    # The smaller root comes from the product of the roots, which avoids cancellation.
    larger_root = center + arb(discriminant).sqrt() * (1 if center > 0 else -1)
    return [(larger_root, zero), (product / larger_root, zero)]


def find_real_roots(polynomial: fmpq_poly) -> list[arb]:
    return [real for real, imaginary in find_complex_roots(polynomial) if imaginary.is_zero()]


def evaluate_polynomial(polynomial: fmpq_poly, x: arb) -> arb:
    return arb_poly(polynomial)(x)
