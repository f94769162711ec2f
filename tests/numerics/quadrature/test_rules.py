"""Each rule's error estimate against the true error, on integrals with closed forms."""

import pytest
from evaluation import TARGET_BITS, assert_encloses, create_context
from flint import arb, fmpq
from sympy import (
    Ci,
    E,
    EulerGamma,
    Rational,
    S,
    Si,
    atan,
    cos,
    erfc,
    exp,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from poolproof.numerics.precision import working_precision
from poolproof.numerics.quadrature.clenshaw_curtis import (
    integrate_untransformed,
    integrate_with_graded_panels,
)
from poolproof.numerics.quadrature.error_estimate import estimate_remaining_error
from poolproof.numerics.quadrature.ooura_mori import integrate_fourier_tail
from poolproof.numerics.quadrature.peak_search import find_peaks
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.quadrature.trapezoidal import integrate_trapezoidal
from poolproof.symbolic.asymptotics.limits import Decay
from poolproof.symbolic.trigonometric_polynomials import Harmonic

x = symbols("x")
POWER, EXPONENTIAL, GAUSSIAN = Decay.POWER, Decay.BEYOND_POWERS, Decay.BEYOND_EXPONENTIAL
ENDPOINT_CASES = [
    (x ** Rational(-2, 3) * exp(-x), 0, oo, (POWER, EXPONENTIAL), gamma(Rational(1, 3))),
    (1 / (1 + x**2), 0, oo, (POWER, POWER), pi / 2),
    (1 / (sqrt(x) * sqrt(1 - x)), 0, 1, (POWER, POWER), pi),
    (exp(-(x**2) / 2), 1, oo, (POWER, GAUSSIAN), sqrt(pi / 2) * erfc(1 / sqrt(2))),
    (log(x) ** 2, 0, 1, (POWER, POWER), 2),
]
NARROW_PEAK_CASES = [
    (exp(-(10**12) * (x - 3) ** 2), 0, oo, (POWER, GAUSSIAN), sqrt(pi) / 10**6),
    (1 / (1 + 10**6 * (x - 2) ** 2), 0, oo, (POWER, POWER), (pi / 2 + atan(2000)) / 1000),
    (1 / (1 + 10**4 * (x - 1) ** 2), 0, 3, (POWER, POWER), (atan(200) + atan(100)) / 100),
]
LOGARITHM_CASES = [
    (exp(-x) * log(3 * sqrt(x) * exp(-2 * x)), 0, oo, (POWER, EXPONENTIAL), log(3) - EulerGamma / 2 - 2),
]
REAL_LINE_CASES = [
    (x**2 * exp(-(x**2)), -oo, oo, (GAUSSIAN, GAUSSIAN), sqrt(pi) / 2),
    (1 / (1 + x**2), -oo, oo, (POWER, POWER), pi),
    (1 / (1 + x**2) ** 9, -oo, oo, (POWER, POWER), 6435 * pi / 32768),
    (1 / (1 + x + x**2), -oo, oo, (POWER, POWER), 2 * pi / sqrt(3)),
    ((x + x**6) * exp(-(x**2)), -oo, oo, (GAUSSIAN, GAUSSIAN), 15 * sqrt(pi) / 8),
]


def transform_integrand(expr, low, high):
    return TransformedIntegrand(expr, x, S(low), S(high), create_context())


@pytest.mark.parametrize(
    ("expr", "low", "high", "decays", "expected"),
    ENDPOINT_CASES + LOGARITHM_CASES + REAL_LINE_CASES,
    ids=str,
)
def test_trapezoidal_estimate_covers_true_error(expr, low, high, decays, expected):
    integrand = transform_integrand(expr, low, high)
    assert_encloses(
        integrate_trapezoidal(integrand, find_peaks(integrand), decays, TARGET_BITS).ball, expected
    )


@pytest.mark.parametrize(("expr", "low", "high", "decays", "expected"), NARROW_PEAK_CASES, ids=str)
def test_trapezoidal_estimate_covers_true_error_of_narrow_peak(expr, low, high, decays, expected):
    integrand = transform_integrand(expr, low, high)
    # The expanded polynomials cancel up to 43 bits at the peak.
    with working_precision(TARGET_BITS + 64):
        estimate = integrate_trapezoidal(integrand, find_peaks(integrand), decays, TARGET_BITS)
    assert_encloses(estimate.ball, expected)


@pytest.mark.parametrize(("expr", "low", "high", "decays", "expected"), ENDPOINT_CASES, ids=str)
def test_graded_panel_estimate_covers_true_error(expr, low, high, decays, expected):
    integrand = transform_integrand(expr, low, high)
    assert_encloses(
        integrate_with_graded_panels(integrand, find_peaks(integrand), TARGET_BITS).ball, expected
    )


@pytest.mark.parametrize(("expr", "expected"), [(exp(x), E - 1), (1 / (1 + x**2), pi / 4)], ids=str)
def test_untransformed_estimate_covers_true_error(expr, expected):
    integrand = transform_integrand(expr, 0, 1)
    assert_encloses(
        integrate_untransformed(integrand, find_peaks(integrand)[0], TARGET_BITS, 2).ball, expected
    )


@pytest.mark.parametrize(
    ("expr", "low", "is_even"),
    [
        (cos(3 * x) * exp(-(x**2)), -oo, True),
        (x**2 / (1 + x**4), -oo, True),
        (sin(x) * exp(-(x**2)), -oo, False),
        (cos(x + 1) * exp(-(x**2)), -oo, False),
        ((1 + x**3) * exp(-(x**2)), -oo, False),
        (exp(-(x**2)), 0, False),
    ],
    ids=str,
)
def test_only_symmetric_integrand_is_even(expr, low, is_even):
    assert transform_integrand(expr, low, oo).form.is_even is is_even


def test_untransformed_rule_declines_endpoint_singularity():
    integrand = transform_integrand(sqrt(x), 0, 1)
    assert integrate_untransformed(integrand, find_peaks(integrand)[0], TARGET_BITS, 2) is None


@pytest.mark.parametrize(
    ("sinusoid", "frequency", "expected"),
    [(sin, 1, pi / 2 - Si(5)), (sin, -2, Si(10) - pi / 2), (cos, 1, -Ci(5))],
)
def test_fourier_estimate_covers_true_error(sinusoid, frequency, expected):
    harmonic = Harmonic(1 / x, sinusoid, S(frequency))
    estimate = integrate_fourier_tail(harmonic, x, fmpq(5), create_context(), TARGET_BITS, arb(0))
    assert_encloses(estimate.ball, expected)


def test_error_estimate_extrapolates_only_converging_sums():
    converging = [1 + arb(10) ** -digits for digits in (5, 10, 20)]
    assert 1e-21 < estimate_remaining_error(converging, arb(1), 2) < 1e-19
    assert estimate_remaining_error([arb(1), arb(1.25), arb(1.75)], arb(2), 2) == 0.5
