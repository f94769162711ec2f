import math

import mpmath
import pytest
from scipy import integrate, special
from sympy import Integral, Rational, exp, oo, symbols

from poolproof import Model, check, claim, equal, less
from poolproof.distributions import Beta, Binomial, Density, Exponential, Flat, Gamma, Normal, Poisson
from poolproof.ir.lowering import lower
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, is_infinite, working_precision
from poolproof.numerics.quadrature.double_integrals import reduce_double_integral

pytestmark = pytest.mark.slow

a, b, mu, tau = symbols("a b mu tau")
thetas, ys = symbols("theta:4"), symbols("y:4")


def build_improper_prior(kernel, variable):
    return Density(kernel=kernel, variable=variable, low=0, high=oo)


def build_posterior(hyperpriors, prior, build_likelihood, observations):
    groups = dict(zip(thetas, ys[: len(observations)], strict=False))
    likelihoods = {y: build_likelihood(theta) for theta, y in groups.items()}
    model = Model(hyperpriors | dict.fromkeys(groups, prior) | likelihoods)
    return model.condition(dict(zip(ys, observations, strict=False)))


def build_beta_binomial(kernel):
    hyperpriors = {a: build_improper_prior(1, a), b: build_improper_prior(kernel, b)}
    return build_posterior(hyperpriors, Beta(a=a, b=b), lambda theta: Binomial(n=4, p=theta), [1, 2])


def build_normal_hierarchy(kernel, observations):
    hyperpriors = {mu: Flat(), tau: build_improper_prior(kernel, tau)}
    return build_posterior(
        hyperpriors, Normal(mean=mu, sd=tau), lambda theta: Normal(mean=theta, sd=1), observations
    )


def get_verdict(relation):
    return check(claim(relation)).verdict


def assert_value(expr, expected):
    low, high = (Rational(float(expected) * factor) for factor in (1 - 1e-6, 1 + 1e-6))
    assert get_verdict(less(low, expr, high)) == "tested"
    assert get_verdict(less(expr, low)) == "refuted"


def test_beta_binomial_evidence_matches_scipy():
    def evaluate_integrand(u, root):
        first, second = root**2 * u, root**2 * (1 - u)
        masses = (
            special.comb(4, y)
            * special.poch(first, y)
            * special.poch(second, 4 - y)
            / special.poch(root**2, 4)
            for y in (1, 2)
        )
        return 2 * next(masses) * next(masses) / root**2

    expected, _ = integrate.dblquad(evaluate_integrand, 0, float("inf"), 0, 1)
    assert_value(build_beta_binomial((a + b) ** Rational(-5, 2)).evidence, expected)


@pytest.mark.parametrize("kernel", [1, 1 / (a * b), (a + b) ** -2])
def test_beta_binomial_improper_posterior_is_refuted(kernel):
    assert get_verdict(less(build_beta_binomial(kernel).evidence, oo)) == "refuted"


def test_normal_hierarchy_mean_matches_mpmath():
    # The sample mean is 2, and the sum of squared deviations is 14.
    def integrate_weighted(function):
        return mpmath.quad(
            lambda t: function(t) * (1 + t**2) ** -1.5 * mpmath.exp(-7 / (1 + t**2)), [0, 3, mpmath.inf]
        )

    expected = integrate_weighted(lambda t: 2 / (1 + t**2)) / integrate_weighted(lambda t: 1)
    assert_value(build_normal_hierarchy(1, [0, 1, 2, 5]).expectation(thetas[0]), expected)


@pytest.mark.parametrize(
    ("kernel", "observations", "verdict"),
    [(1, [0, 1, 5], "tested"), (1, [0, 1], "refuted"), (1 / tau, [0, 1, 5], "refuted")],
)
def test_normal_hierarchy_propriety(kernel, observations, verdict):
    assert get_verdict(less(build_normal_hierarchy(kernel, observations).evidence, oo)) == verdict


def test_gamma_poisson_evidence_matches_scipy():
    def evaluate_integrand(rate, shape):
        return math.exp(-shape - rate) * shape * (rate / (1 + rate)) ** shape / (1 + rate)

    expected, _ = integrate.dblquad(evaluate_integrand, 0, 40, 0, 40)
    hyperpriors = {a: Exponential(rate=1), b: Exponential(rate=1)}
    posterior = build_posterior(hyperpriors, Gamma(shape=a, rate=b), lambda theta: Poisson(rate=theta), [1])
    low, high = (Rational(expected * factor) for factor in (1 - 1e-6, 1 + 1e-6))
    assert get_verdict(less(low, posterior.evidence, high)) == "tested"


def test_liouville_formula_handles_mixed_signs():
    integral = Integral((a - 3 * b) * exp(-((a + b) ** 2)) / (a + b), (b, 0, oo), (a, 0, oo))
    assert get_verdict(equal(integral, Rational(-1, 2))) == "tested"
    assert get_verdict(equal(integral, Rational(1, 2))) == "refuted"


def test_liouville_formula_requires_absolute_convergence():
    # The inner integral is −1/(2(1 + a)²), although the angular integral of a − b is 0.
    integral = Integral((a - b) / (a + b + 1) ** 3, (b, 0, oo), (a, 0, oo))
    assert check(claim(equal(integral, 0)), digits=10).verdict in ("undecided", "refuted")


def test_order_exchange_requires_absolute_convergence():
    # The iterated integrals of this signed integrand are 1 with b innermost, and 0 with a innermost.
    integrand = (1 - a * b) * exp(-a * b)
    outer = lower(Integral(integrand, (b, 0, 1), (a, 0, oo)))
    context = EvaluationContext(Evaluator(WorkBudget(1e7)), {})
    with working_precision(100):
        reduction = reduce_double_integral(outer, outer.body, outer.body.body, context)
        assert reduction.terms != (outer,)
        assert all(is_infinite(context.evaluate(majorant)) for majorant in reduction.majorants)
    assert check(claim(equal(Integral(integrand, (b, 0, 1), (a, 0, oo)), 0))).verdict in (
        "refuted",
        "undecided",
    )
