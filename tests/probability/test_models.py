"""Verdicts on claims about models. Each expected value is derived by hand."""

import pytest
from sympy import (
    Derivative,
    Eq,
    IndexedBase,
    Max,
    Min,
    Ne,
    Rational,
    S,
    Sum,
    ceiling,
    exp,
    floor,
    log,
    oo,
    pi,
    sqrt,
    symbols,
)

from poolproof import Model, Verdict, check, claim, equal, kl_divergence, less, positive, proportional
from poolproof.claims.relations import Chain
from poolproof.claims.results import ReasonCode
from poolproof.distributions import (
    Bernoulli,
    Beta,
    Binomial,
    Cauchy,
    ChiSquared,
    Density,
    Discrete,
    Exponential,
    Flat,
    Gamma,
    HalfCauchy,
    HalfNormal,
    InverseGamma,
    Mixture,
    NegativeBinomial,
    Normal,
    Pareto,
    PointMass,
    Poisson,
    Uniform,
)
from poolproof.engine.mutation import generate_mutants
from poolproof.settings import Settings

pytestmark = pytest.mark.slow

x, y, z, t, j, theta = symbols("x y z t j theta")
u = IndexedBase("u")
HALF, THIRD = S.Half, Rational(1, 3)
NORMAL, UNIFORM = Normal(mean=0, variance=1), Uniform(low=0, high=1)
SPIKE_AND_SLAB = Mixture(weights=[HALF, HALF], components=[PointMass(value=0), NORMAL])

normals = Model({x: NORMAL, y: NORMAL})
uniforms = Model({x: UNIFORM, y: UNIFORM})
gammas = Model({x: Gamma(shape=2, rate=t), y: Gamma(shape=3, rate=t)})
endpoint = Model({theta: Pareto(shape=2, scale=1), y: Uniform(low=0, high=theta)})
gated = Model({z: Bernoulli(p=THIRD), x: NORMAL})
count = Model({x: Poisson(rate=t)})
thinned = Model({x: Binomial(n=6, p=t / (1 + t)), y: Binomial(n=x, p=THIRD)})
spike = Model({theta: SPIKE_AND_SLAB, y: Normal(mean=theta, variance=3)})
hierarchy = Model({theta: NORMAL, u[j]: Normal(mean=theta, variance=t)}, plates={j: 3})
lifetime = Model({theta: Gamma(shape=2, rate=1), y: Exponential(rate=theta)})
log_evidence = log(lifetime.condition({y: t}).evidence)

# Each row has a query, its value and a plausible wrong value. The only free symbol is t > 0.
CASES = {
    "endpoint_posterior_mean": (endpoint.condition({y: 4}).expectation(theta), 6, Rational(3, 2)),
    "endpoint_posterior": (
        endpoint.condition({y: 4}).marginal(theta),
        Pareto(shape=3, scale=4),
        Pareto(shape=3, scale=1),
    ),
    "endpoint_evidence_below_scale": (endpoint.condition({y: HALF}).evidence, 2 * THIRD, Rational(16, 3)),
    "evidence_outside_support": (endpoint.condition({y: -t}).evidence, 0, 2 * THIRD),
    "spike_posterior_mass": (spike.condition({y: 0}).probability(equal(theta, 0)), 2 / (2 + sqrt(3)), HALF),
    "observed_point_mass": (
        Model({y: SPIKE_AND_SLAB}).condition({y: 0}).evidence,
        HALF,
        HALF + 1 / sqrt(8 * pi),
    ),
    "gated_normal": (
        gated.marginal(z * x),
        Mixture(weights=[2 * THIRD, THIRD], components=[PointMass(value=0), NORMAL]),
        Normal(mean=0, variance=THIRD),
    ),
    "gated_normal_strict_bound": (gated.probability(less(z * x, 0)), Rational(1, 6), Rational(5, 6)),
    "square_of_normal": (normals.marginal(x**2), ChiSquared(df=1), ChiSquared(df=2)),
    "square_of_asymmetric_uniform": (
        Model({x: Uniform(low=-1, high=2)}).marginal(x**2).density(Rational(9, 4)),
        Rational(1, 9),
        Rational(2, 9),
    ),
    "reciprocal_of_gamma": (
        gammas.marginal(1 / x),
        InverseGamma(shape=2, scale=t),
        InverseGamma(shape=2, scale=1 / t),
    ),
    "reciprocal_tail": (
        Model({x: Uniform(low=-1, high=1)}).marginal(1 / x).cdf(2),
        Rational(3, 4),
        Rational(1, 4),
    ),
    "floor_of_exponential": (
        Model({x: Exponential(rate=1)}).marginal(floor(x)),
        NegativeBinomial(n=1, p=1 - exp(-1)),
        NegativeBinomial(n=1, p=exp(-1)),
    ),
    "ceiling_of_uniform": (
        uniforms.marginal(ceiling(2 * x)),
        Discrete(masses={1: HALF, 2: HALF}),
        Bernoulli(p=HALF),
    ),
    "positive_part_of_normal": (
        normals.marginal(Max(x, 0)),
        Mixture(weights=[HALF, HALF], components=[PointMass(value=0), HalfNormal(scale=1)]),
        SPIKE_AND_SLAB,
    ),
    "minimum_of_uniforms": (uniforms.marginal(Min(x, y)).cdf(THIRD), Rational(5, 9), Rational(1, 9)),
    "sum_of_uniforms": (uniforms.marginal(x + y).density(Rational(7, 4)), Rational(1, 4), 1),
    "product_of_uniforms": (uniforms.marginal(x * y).density(THIRD), log(3), 3),
    "ratio_of_normals": (normals.marginal(x / y), Cauchy(location=0, scale=1), Cauchy(location=0, scale=2)),
    "gamma_proportion": (gammas.marginal(x / (x + y)), Beta(a=2, b=3), Beta(a=3, b=2)),
    "count_strict_bounds": (count.probability(less(0, x, 2)), t * exp(-t), (1 + t) * exp(-t)),
    "count_scaled_bound": (count.probability(3 - 2 * x > 0), (1 + t) * exp(-t), exp(-t)),
    "count_conjunction": (count.probability((x <= 2) & Ne(x, 1)), (1 + t**2 / 2) * exp(-t), exp(-t)),
    "count_equality": (count.probability(Eq(x, 1)), t * exp(-t), exp(-t)),
    "count_scaled_mass": (count.marginal(2 * x).density(2), t * exp(-t), t * exp(-t) / 2),
    "binomial_thinning": (thinned.marginal(y), Binomial(n=6, p=t / (3 + 3 * t)), Binomial(n=6, p=THIRD)),
    "plate_sum_variance": (hierarchy.variance(Sum(u[j], (j, 1, 3))), 9 + 3 * t, 3 + 3 * t),
    "plate_member_covariance": (hierarchy.covariance(u[1], u[2]), 1, 1 + t),
    "uniform_entropy": (Uniform(low=0, high=t).entropy, log(t), -log(t)),
    "entropy_with_merged_values": (
        Model({x: Discrete(masses={-1: THIRD, 0: THIRD, 1: THIRD})}).marginal(x**2).entropy,
        log(3) - 2 * log(2) / 3,
        log(3),
    ),
    "exponential_kl": (
        kl_divergence(Exponential(rate=1), Exponential(rate=t)),
        t - 1 - log(t),
        1 / t - 1 + log(t),
    ),
    "kl_with_smaller_support": (kl_divergence(UNIFORM, Uniform(low=0, high=2)), log(2), oo),
    "kl_with_larger_support": (kl_divergence(Uniform(low=0, high=2), UNIFORM), oo, -log(2) / 2),
    "discrete_infinite_kl": (kl_divergence(Bernoulli(p=HALF), Bernoulli(p=0)), oo, -log(2) / 2),
    "score_of_evidence": (Derivative(log_evidence, t), -3 / (1 + t), -2 / (1 + t)),
    "half_cauchy_mean": (Model({x: HalfCauchy(scale=t)}).expectation(x), oo, t),
    "pareto_variance": (Model({x: Pareto(shape=2, scale=1)}).variance(x), oo, 2),
    "improper_evidence": (Model({theta: Flat(), y: NORMAL}).condition({y: 0}).evidence, oo, 1 / sqrt(2 * pi)),
}

haldane = Model(
    {theta: Density(kernel=1 / (x * (1 - x)), variable=x, low=0, high=1), y: Binomial(n=3, p=theta)}
)
UNDEFINED_QUERIES = {
    "negative_sd": Model({x: Normal(mean=0, sd=-t)}).expectation(x),
    "probability_above_one": Model({x: Bernoulli(p=1 + t)}).probability(equal(x, 2)),
    "latent_negative_rate": Model({x: NORMAL, y: Poisson(rate=x)}).expectation(x),
    "mixture_weights": Mixture(weights=[HALF, THIRD], components=[NORMAL, UNIFORM]).density(0),
    "discrete_masses": Discrete(masses={0: HALF, 1: THIRD}).cdf(-1),
    "improper_posterior": haldane.condition({y: 0}).expectation(theta),
    "observation_outside_support": endpoint.condition({y: -t}).expectation(theta),
    "constant_observation_outside_support": endpoint.condition({y: -1}).expectation(theta),
    "cauchy_mean": Model({x: Cauchy(location=0, scale=t)}).expectation(x),
    "member_outside_plate": hierarchy.expectation(u[4]),
}


def check_equality(left, right):
    return check(claim(equal(left, right), over={t: positive}), examples=5, digits=20, seed=0)


@pytest.mark.parametrize("name", CASES)
def test_true_claim_holds(name):
    query, expected, _ = CASES[name]
    result = check_equality(query, expected)
    assert result.verdict.holds, result


@pytest.mark.parametrize("name", CASES)
def test_false_claim_is_refuted(name):
    query, _, wrong_value = CASES[name]
    result = check_equality(query, wrong_value)
    assert result.verdict is Verdict.REFUTED, result
    assert result.reason_code is not ReasonCode.UNDEFINED, result


@pytest.mark.parametrize("name", UNDEFINED_QUERIES)
def test_undefined_query_is_refuted(name):
    result = check_equality(UNDEFINED_QUERIES[name], 0)
    assert (result.verdict, result.reason_code) == (Verdict.REFUTED, ReasonCode.UNDEFINED), result


@pytest.mark.parametrize(("power", "factor", "is_true"), [(2, t, True), (1, t, False), (2, -t, False)])
def test_proportional_requires_constant_positive_ratio(power, factor, is_true):
    density = lifetime.condition({y: t}).marginal(theta).density(x)
    relation = proportional(density, factor * x**power * exp(-(1 + t) * x), variables=[x])
    result = check(claim(relation, over={t: positive, x: positive}), examples=5, digits=20, seed=0)
    assert result.verdict.holds if is_true else result.verdict is Verdict.REFUTED, result


def test_value_without_mass_is_no_invalid_parameter():
    model = Model({x: Bernoulli(p=1), y: Poisson(rate=t / x)})
    assert check_equality(model.expectation(y), t)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("offset", "expected"), [(0, Verdict.TESTED), (Rational(1, 10**70), Verdict.REFUTED)]
)
def test_sides_that_cancel_to_zero_are_compared(offset, expected):
    mean = Model({x: Normal(mean=1, sd=1), y: Cauchy(location=x, scale=1)}).condition({y: 1}).expectation(x)
    assert check(claim(equal(mean - 1, 1 - mean + offset))).verdict is expected


def test_mutants_change_parameters_of_model():
    model = Model({x: Gamma(shape=2, rate=t)})
    for relation in (
        equal(model.expectation(x), 2 / t),
        equal(model.marginal(x), Gamma(shape=2, scale=1 / t)),
    ):
        mutants = {mutant.change: mutant for mutant in generate_mutants(claim(relation, over={t: positive}))}
        for change in ("rate became scale", "swapped shape and rate"):
            result = mutants[f"side 1: for x, {change}"].run(Settings(digits=20))
            assert result.verdict is Verdict.REFUTED


@pytest.mark.parametrize(
    ("relation", "change"),
    [
        (equal(Exponential(rate=t).entropy, 1 - log(t)), "side 1: rate became scale"),
        (equal(*CASES["exponential_kl"][:2]), "side 1: in q, rate became scale"),
        (
            equal(kl_divergence(Exponential(rate=t), Exponential(rate=1)), 1 / t - 1 + log(t)),
            "side 1: in p, rate became scale",
        ),
        (proportional(Exponential(rate=t).density(x), exp(-t * x), [x]), "side 1: rate became scale"),
        (proportional(exp(-t * x), Exponential(rate=t).density(x), [x]), "side 2: rate became scale"),
    ],
)
def test_mutants_change_distribution_of_query(relation, change):
    uses_x = not isinstance(relation, Chain)
    original = claim(relation, over={t: positive, x: positive} if uses_x else {t: positive})
    assert check(original, examples=5, digits=20, seed=0)
    mutants = {mutant.change: mutant for mutant in generate_mutants(original)}
    assert mutants[change].run(Settings(digits=20)).verdict is Verdict.REFUTED


def test_invalid_variant_does_not_end_mutants():
    # Swapping the mean and the variance of y makes it a point mass at x, which has no likelihood.
    model = Model({x: Exponential(rate=1), y: Normal(mean=0, variance=x), z: Exponential(rate=t)})
    original = claim(equal(model.condition({y: 1}).expectation(z), 1 / t), over={t: positive})
    changes = [mutant.change for mutant in generate_mutants(original)]
    assert "side 1: for y, swapped mean and variance" not in changes
    assert "side 1: for z, rate became scale" in changes


def test_expansion_of_variance_is_typeset():
    query = lifetime.condition({y: t}).variance(theta)
    mutant = generate_mutants(claim(equal(query, 1), over={t: positive}))[0]
    assert r"\end{cases}\right)^{2}" in mutant.claim.latex


def test_mutants_swap_symbols_inside_guard_of_improper_prior():
    model = Model({theta: Flat(), y: Normal(mean=theta, variance=t / x)}).condition({y: 0})
    relation = equal(model.variance(theta), t / x)
    changes = [mutant.change for mutant in generate_mutants(claim(relation, over={t: positive, x: positive}))]
    assert "side 1: swapped t and x" in changes
