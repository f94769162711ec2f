"""Densities at the points where the change of variables is singular. Expected values are derived by hand."""

import pytest
from sympy import Integral, oo, pi, symbols

from poolproof import Model, Verdict, check, claim, equal, nonnegative, positive, real
from poolproof.distributions import Cauchy, Gamma, InverseGamma, Normal

pytestmark = pytest.mark.slow

x, s, theta = symbols("x s theta")
CAUCHY = Cauchy(location=0, scale=1)


@pytest.mark.parametrize(
    ("prior", "function", "point", "expected"),
    [
        (CAUCHY, 1 / theta, 0, 1 / pi),
        (CAUCHY, (theta + 1) / theta, 1, 1 / pi),
        (Gamma(shape=2, rate=1), 1 / theta, 0, 0),
        (Cauchy(location=0, scale=2), 1 / theta, 0, 2 / pi),
        (Normal(mean=0, sd=1), theta**2, 0, 0),
    ],
)
def test_density_at_singular_point_is_lesser_one_sided_limit(prior, function, point, expected):
    density = Model({theta: prior}).marginal(function).density(point)
    assert check(claim(equal(density, expected)), digits=20)
    assert check(claim(equal(density, expected + 1)), digits=20).verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("prior", "expected", "domain"),
    [
        (Cauchy(location=0, scale=s), s / (pi * (1 + s**2 * x**2)), real),
        (InverseGamma(shape=1, scale=s), Gamma(shape=1, rate=s).density(x), nonnegative),
        (Gamma(shape=2, rate=s), InverseGamma(shape=2, scale=s).density(x), real),
    ],
)
def test_density_of_reciprocal_holds_on_domain_with_zero(prior, expected, domain):
    density = Model({theta: prior}).marginal(1 / theta).density(x)
    result = check(
        claim(equal(density, expected), over={s: positive, x: domain}), examples=20, digits=20, seed=0
    )
    assert result.verdict.holds, result


def test_density_with_singular_point_integrates_to_one():
    density = Model({theta: Cauchy(location=0, scale=s)}).marginal(1 / theta).density(x)
    assert check(
        claim(equal(Integral(density, (x, -oo, oo)), 1), over={s: positive}), examples=5, digits=20, seed=0
    )
