import pytest
from evaluation import assert_encloses, create_context
from sympy import Abs, Integral, Max, Min, Rational, cos, exp, log, oo, pi, sqrt, symbols

from poolproof.ir.lowering import lower
from poolproof.numerics.quadrature.hints import find_breakpoints, sample_integrand

x, y = symbols("x y")


def find_integral_breakpoints(expr, low, high):
    return list(map(float, find_breakpoints(lower(Integral(expr, (x, low, high))), create_context())))


def test_breakpoints_include_poles_and_kinks_in_order():
    points = find_integral_breakpoints(Abs(x - 1) / sqrt(Abs(x - 2)), 3, 0)
    assert {1, 2} <= set(points)
    assert points == sorted(points)
    assert 0 < points[0] < points[-1] < 3


def test_breakpoints_surround_distant_peak():
    points = find_integral_breakpoints(exp(-((x - 100) ** 2) / 2), -oo, oo)
    assert points == pytest.approx([84, 96, 100, 104, 116])


def test_breakpoints_include_each_peak_of_sinusoid_power():
    points = find_integral_breakpoints(cos(x) ** 2000, 1, 14)
    assert all(any(abs(point - index * float(pi)) < 0.05 for point in points) for index in range(1, 5))


@pytest.mark.parametrize(
    ("expr", "low", "high"),
    [
        (exp(-(x**2)), -oo, oo),
        (Abs(x - 1) * exp(-x), 0, oo),
        (sqrt(x) * (1 - x) ** 3, 1, 0),
        (exp(x), -oo, pi),
        (exp(-(log(x) ** 2)), 0, oo),
        (Max(x, 0), -1, 1),
        (Integral(y**2, (y, 0, x)), 1, 2),
    ],
    ids=str,
)
def test_sample_equals_integrand_inside_range(expr, low, high):
    node, context = lower(Integral(expr, (x, low, high))), create_context()
    samples = [sample_integrand(node, context, index) for index in range(4)]
    assert len({point for point, _ in samples}) == len(samples)
    for point, value in samples:
        assert Min(low, high) < Rational(str(point)) < Max(low, high)
        assert_encloses(value, expr.doit().subs(x, Rational(str(point))))
