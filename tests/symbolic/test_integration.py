"""Each integration rule against mpmath's quadrature."""

from itertools import product
from random import Random

import pytest
from symbolic_reference import MP, draw_rational, evaluate_reference, is_close, x, y
from sympy import Integral, Rational, S, exp, oo, sin, symbols

from poolproof.ir.lowering import lower
from poolproof.symbolic.integration import IntegrationRule, find_closed_form, substitute_closed_forms

GAUSSIAN, GAMMA = IntegrationRule.GAUSSIAN_MOMENTS, IntegrationRule.GAMMA_INTEGRAL
BETA, ANTIDERIVATIVE = IntegrationRule.BETA_INTEGRAL, IntegrationRule.ANTIDERIVATIVE
THIRD = Rational(1, 3)

# Each builds (factor, low, high) from a > 1, b > 1 and a nonzero c.
INTEGRALS = {
    "gaussian": (GAUSSIAN, lambda a, b, c: (exp(-a * x**2 + c * x), -oo, oo)),
    "gamma": (GAMMA, lambda a, b, c: (x ** (a - 1) * exp(-b * x), 0, oo)),
    "inverse_gamma": (GAMMA, lambda a, b, c: (x ** (-a - 5) * exp(-b / x), 0, oo)),
    "weibull": (GAMMA, lambda a, b, c: (x**a * exp(-b * x**3), 0, oo)),
    "beta": (BETA, lambda a, b, c: (x ** (a - 1) * (1 - x) ** (b - THIRD), 0, 1)),
    "scaled_beta": (BETA, lambda a, b, c: (x ** (a - 1) * (b - x) ** (a - THIRD), 0, b)),
    "power": (ANTIDERIVATIVE, lambda a, b, c: (x**-2, a, a + b)),
    "exponential_upper_tail": (ANTIDERIVATIVE, lambda a, b, c: (exp(-a * x), c, oo)),
    "exponential_lower_tail": (ANTIDERIVATIVE, lambda a, b, c: (exp(a * x), -oo, c)),
    "gaussian_interval": (ANTIDERIVATIVE, lambda a, b, c: (exp(-a * x**2 + x), c / 4, c / 4 + b)),
    "gaussian_lower_tail": (ANTIDERIVATIVE, lambda a, b, c: (exp(-a * x**2 + x), -oo, c / 4)),
}


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
@pytest.mark.parametrize("name", INTEGRALS)
def test_closed_form_matches_quadrature(name, seed):
    rule, build_integral = INTEGRALS[name]
    rng = Random(f"{name} {seed}")
    a, b = (1 + draw_rational(rng, is_positive=True) for _ in range(2))
    factor, low, high = build_integral(a, b, draw_rational(rng))
    body = factor * sum(draw_rational(rng) * x**degree for degree in range(4))
    form = find_closed_form(lower(Integral(body, (x, low, high))))
    assert form.rules == (rule,)
    assert all(condition > 0 for condition in form.positive_conditions)
    bounds = [low, 1, high] if low < 1 < high else [low, high]
    breakpoints = [float(bound) if bound in (oo, -oo) else MP.convert(bound) for bound in bounds]
    with MP.workdps(15):
        expected = MP.quad(lambda value: evaluate_reference(body, {x: value}), breakpoints)
    assert is_close(evaluate_reference(form.value), expected, tolerance=1e-9)


@pytest.mark.parametrize(
    ("body", "low", "high"),
    [
        (exp(x**2), -oo, oo),
        (exp(-x) / x**2, 0, oo),
        ((1 - x) ** Rational(-3, 2), 0, 1),
        (x**-2, -1, 1),
        (exp(-x), -oo, 1),
    ],
    ids=str,
)
def test_divergent_integral_violates_condition(body, low, high):
    form = find_closed_form(lower(Integral(body, (x, low, high))))
    assert any(condition <= 0 for condition in form.positive_conditions)


@pytest.mark.parametrize("body", [sin(x) * exp(-x), 1 / (1 + x**2), exp(-x - 1 / x)], ids=str)
def test_unmatched_integrand_has_no_closed_form(body):
    assert find_closed_form(lower(Integral(body, (x, 0, oo)))) is None


def test_substitution_retains_integral_where_condition_fails():
    integral = lower(Integral(exp(-y * x), (x, 0, oo)))
    switch = substitute_closed_forms(integral)
    assert (switch.test, switch.arms) == (y, (integral, integral, 1 / y))


z = symbols("z")
SYMBOLIC_INTEGRALS = [
    (x**2 * exp(z * x - y * x**2), -oo, oo),
    (x**y * exp(-z * x), 0, oo),
    (x ** (y - 3) * exp(-z / x), 0, oo),
    (x**y * (1 - x) ** z, 0, 1),
    (x * (y - x) ** z, 0, y),
    (x**-2, y, z),
    (x ** Rational(1, 2), y, z),
    (x * y**x, z, 3),
    (exp(y * x), z, oo),
    (exp(y * x), oo, z),
    (x * exp(-y * x**2), -oo, z),
]


@pytest.mark.slow
@pytest.mark.parametrize(("body", "low", "high"), SYMBOLIC_INTEGRALS, ids=str)
def test_conditions_imply_closed_form_for_every_sign(body, low, high):
    form, compared_count = find_closed_form(lower(Integral(body, (x, low, high)))), 0
    for values in product([-2, -1, 0, Rational(1, 2), 1], repeat=2):
        point = dict(zip((y, z), values, strict=True))
        if not all(evaluate_reference(condition, point) > 0 for condition in form.positive_conditions):
            continue
        bounds = [float(S(bound).subs(point)) for bound in (low, high)]
        with MP.workdps(15):
            expected = MP.quad(
                lambda value, point=point: evaluate_reference(body, point | {x: value}), bounds
            )
        assert is_close(evaluate_reference(form.value, point), expected, tolerance=1e-6), point
        compared_count += 1
    assert compared_count >= 2
