import math

import pytest
from evaluation import create_context
from sympy import S, cosh, exp, oo, symbols

from poolproof.numerics.quadrature.peak_search import find_peaks
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand

x = symbols("x")


def find_expression_peaks(expr, low=-oo):
    return find_peaks(TransformedIntegrand(expr, x, S(low), oo, create_context()))


def test_gaussian_peak_has_mean_and_standard_deviation():
    (peak,) = find_expression_peaks(exp(-((x - 1000) ** 2) * 5000))
    assert (float(peak.position), float(peak.width)) == pytest.approx((1000, 0.01))


def test_gamma_peak_is_in_logarithmic_coordinate():
    (peak,) = find_expression_peaks(x**99 * exp(-x), low=0)
    assert (float(peak.position), float(peak.width)) == pytest.approx((math.log(100), 0.1))


def test_search_finds_distant_narrow_component():
    peaks = find_expression_peaks(1 / cosh(x) + exp(-((x - 12345) ** 2) * 10**6))
    assert abs(peaks[0].position) < 1
    assert any(abs(peak.position - 12345) < 0.002 and peak.width < 0.01 for peak in peaks)
