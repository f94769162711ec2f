"""The table of distributions, with SciPy as the reference."""

import math

import pytest
from scipy import stats
from sympy import Rational, symbols

from poolproof import Model, check, claim, distributions, less
from poolproof.probability.families import Family

TOLERANCE = Rational(1, 10**10)
QUARTER, THREE_HALVES, FIVE_HALVES = Rational(1, 4), Rational(3, 2), Rational(5, 2)
POINTS = [-1, QUARTER, 2, FIVE_HALVES, 7]
LOCATION_SCALE = {"location": 1, "scale": 3}
CASES = [
    ("Normal", {"mean": 1, "variance": 9}, stats.norm(1, 3)),
    ("Normal", {"mean": 1, "sd": 3}, stats.norm(1, 3)),
    ("Normal", {"mean": 1, "precision": 4}, stats.norm(1, 0.5)),
    ("StudentT", {"df": 5, **LOCATION_SCALE}, stats.t(5, 1, 3)),
    ("Cauchy", LOCATION_SCALE, stats.cauchy(1, 3)),
    ("Laplace", LOCATION_SCALE, stats.laplace(1, 3)),
    ("Logistic", LOCATION_SCALE, stats.logistic(1, 3)),
    ("HalfNormal", {"scale": 3}, stats.halfnorm(scale=3)),
    ("HalfCauchy", {"scale": 3}, stats.halfcauchy(scale=3)),
    ("LogNormal", {"mu": 0, "sigma": QUARTER}, stats.lognorm(0.25)),
    ("Exponential", {"rate": 2}, stats.expon(scale=0.5)),
    ("Exponential", {"scale": 2}, stats.expon(scale=2)),
    ("Gamma", {"shape": FIVE_HALVES, "rate": 2}, stats.gamma(2.5, scale=0.5)),
    ("Gamma", {"shape": FIVE_HALVES, "scale": 2}, stats.gamma(2.5, scale=2)),
    ("InverseGamma", {"shape": 4, "scale": 3}, stats.invgamma(4, scale=3)),
    ("ChiSquared", {"df": 3}, stats.chi2(3)),
    ("Weibull", {"shape": THREE_HALVES, "scale": 2}, stats.weibull_min(1.5, scale=2)),
    ("Pareto", {"shape": 3, "scale": THREE_HALVES}, stats.pareto(3, scale=1.5)),
    ("Beta", {"a": THREE_HALVES, "b": 4}, stats.beta(1.5, 4)),
    ("Uniform", {"low": -QUARTER, "high": 3}, stats.uniform(-0.25, 3.25)),
    ("Bernoulli", {"p": QUARTER}, stats.bernoulli(0.25)),
    ("Binomial", {"n": 5, "p": QUARTER}, stats.binom(5, 0.25)),
    ("Poisson", {"rate": THREE_HALVES}, stats.poisson(1.5)),
    ("NegativeBinomial", {"n": FIVE_HALVES, "p": QUARTER}, stats.nbinom(2.5, 0.25)),
    ("BetaBinomial", {"n": 5, "a": THREE_HALVES, "b": 4}, stats.betabinom(5, 1.5, 4)),
]
x, y, z = symbols("x y z")


def parametrize_cases(cases):
    identifiers = ["-".join([name, *keywords]) for name, keywords, _ in cases]
    rows = [(getattr(distributions, name)(**keywords), reference) for name, keywords, reference in cases]
    return pytest.mark.parametrize(("distribution", "reference"), rows, ids=identifiers)


def assert_close(query, expected):
    center = Rational(float(expected))
    result = check(claim(less(center - TOLERANCE, query, center + TOLERANCE), over={}), digits=15)
    assert result.verdict.holds, result


def test_cases_cover_every_family_and_keyword():
    families = [value for value in vars(distributions).values() if isinstance(value, Family)]
    expected = {(f.name, keyword) for f in families for keyword in (*f.parameters, *f.alternatives)}
    assert {(name, keyword) for name, keywords, _ in CASES for keyword in keywords} == expected


@parametrize_cases(CASES)
def test_density_matches_scipy(distribution, reference):
    is_discrete = isinstance(reference.dist, stats.rv_discrete)
    compute_density = reference.pmf if is_discrete else reference.pdf
    for point in [*POINTS, 0, 1] if is_discrete else POINTS:
        assert_close(distribution.density(point), compute_density(float(point)))


@pytest.mark.slow
@parametrize_cases(CASES)
def test_cdf_matches_scipy(distribution, reference):
    for point in (-1, QUARTER, 2):
        assert_close(distribution.cdf(point), reference.cdf(float(point)))


@pytest.mark.slow
@parametrize_cases(CASES)
def test_density_has_unit_mass(distribution, reference):
    # The query on 1 alone is not integrated, since the family is declared to be normalized.
    model = Model({x: distribution})
    assert_close(model.probability(x <= 2) + model.probability(x > 2), 1)


@pytest.mark.slow
@parametrize_cases([case for case in CASES if case[0] not in ("Cauchy", "HalfCauchy")])
def test_moments_match_scipy(distribution, reference):
    model = Model({x: distribution})
    assert_close(model.expectation(x), reference.mean())
    assert_close(model.variance(x), reference.var())


def test_lognormal_mu_is_log_of_scale():
    distribution = distributions.LogNormal(mu=1, sigma=2)
    assert_close(distribution.density(3), stats.lognorm(2, scale=math.e).pdf(3))


def test_dirichlet_density_matches_scipy():
    model = Model({(x, y, z): distributions.Dirichlet(concentration=[2, 3, 4])})
    point = (QUARTER, Rational(1, 8), Rational(5, 8))
    expected = stats.dirichlet([2, 3, 4]).pdf(list(map(float, point)))
    assert_close(model.condition({(x, y, z): point}).evidence, expected)
    assert_close(model.condition({(x, y, z): (QUARTER, QUARTER, QUARTER)}).evidence, 0)


@pytest.mark.slow
def test_dirichlet_moments_match_scipy():
    model = Model({(x, y, z): distributions.Dirichlet(concentration=[2, 3, 4])})
    reference = stats.dirichlet([2, 3, 4])
    assert_close(model.evidence, 1)
    assert_close(model.expectation(z), reference.mean()[2])
    assert_close(model.covariance(x, z), reference.cov()[0, 2])


@pytest.mark.parametrize("trial_count", [2, 5])
def test_multinomial_matches_scipy(trial_count):
    probabilities = [QUARTER, Rational(1, 8), Rational(5, 8)]
    model = Model({(x, y, z): distributions.Multinomial(n=trial_count, p=probabilities)})
    reference = stats.multinomial(trial_count, list(map(float, probabilities)))
    for counts in [(1, 0, trial_count - 1), (1, 1, trial_count), (trial_count, 1, -1)]:
        assert_close(model.condition({(x, y, z): counts}).evidence, reference.pmf(counts))
    assert_close(model.evidence, 1)
    assert_close(model.expectation(z), reference.mean()[2])
    assert_close(model.covariance(x, z), reference.cov()[0, 2])
