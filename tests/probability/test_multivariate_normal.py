"""Queries on normal vectors, against NumPy and SciPy, and in claims."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import integrate, stats
from sympy import (
    BlockMatrix,
    Identity,
    Inverse,
    Limit,
    MatAdd,
    MatMul,
    Matrix,
    MatrixSymbol,
    Rational,
    Trace,
    ZeroMatrix,
    exp,
    oo,
    symbols,
)

from poolproof import (
    Model,
    at_most,
    check,
    claim,
    equal,
    kl_divergence,
    less,
    matrix,
    natural,
    positive_definite,
    proportional,
    real,
)
from poolproof.claims.abbreviations import generate_expression_variants
from poolproof.distributions import Discrete, Gamma, Mixture, MultivariateNormal, Normal, Poisson
from poolproof.errors import InvalidInput

n, s, t = symbols("n s t")
x, y, z = (MatrixSymbol(name, 2, 1) for name in "xyz")
MEAN, OFFSET, DATA = np.array([[1], [-2]]), np.array([[3], [1]]), np.array([[2], [1]])
PRIOR, NOISE, DESIGN = np.array([[2, 1], [1, 3]]), np.array([[4, -1], [-1, 1]]), np.array([[1, 2], [-1, 3]])
m, b, data, A, R, H = (Matrix(a).as_immutable() for a in (MEAN, OFFSET, DATA, PRIOR, NOISE, DESIGN))
prior = MultivariateNormal(mean=m, covariance=A)
model = Model({x: prior, y: MultivariateNormal(mean=H * x + b, covariance=R)})
PREDICTIVE = stats.multivariate_normal((DESIGN @ MEAN + OFFSET).ravel(), DESIGN @ PRIOR @ DESIGN.T + NOISE)


def assert_close(query, expected):
    """The scalar or matrix `query` is within 1e-8 of `expected`."""
    entries = [(query, expected)]
    if np.ndim(expected):
        entries = [(query[index], value) for index, value in np.ndenumerate(expected)]
    for entry, value in entries:
        center, radius = Fraction(float(value)), Fraction(1, 10**8)
        result = check(claim(less(center - radius, entry, center + radius), over={}))
        assert result, result


def integrate_prior(function):
    """Gauss–Hermite quadrature, which is exact for a polynomial of degree below 12."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(6)
    root, rule = np.linalg.cholesky(PRIOR), list(zip(nodes, weights / weights.sum(), strict=True))
    return sum(v * w * function(MEAN + root @ [[i], [j]]) for (i, v), (j, w) in product(rule, rule))


def test_posterior_matches_precision_form():
    gain = DESIGN.T @ np.linalg.inv(NOISE)
    covariance = np.linalg.inv(np.linalg.inv(PRIOR) + gain @ DESIGN)
    posterior = model.condition({y: data})
    assert_close(posterior.variance(x), covariance)
    assert_close(
        posterior.expectation(x), covariance @ (np.linalg.solve(PRIOR, MEAN) + gain @ (DATA - OFFSET))
    )


def test_density_evidence_and_entropy_match_scipy():
    assert_close(model.condition({y: data}).evidence, PREDICTIVE.pdf(DATA.ravel()))
    assert_close(model.marginal(y).density(data), PREDICTIVE.pdf(DATA.ravel()))
    assert_close(model.marginal(y).entropy, PREDICTIVE.entropy())


@pytest.mark.slow
def test_two_observations_match_joint_conditioning():
    chain = Model(
        {
            x: prior,
            y: MultivariateNormal(mean=H * x, covariance=R),
            s: Normal(mean=(b.T * x)[0, 0] - y[1, 0], sd=2),
            z: MultivariateNormal(mean=x + s * b, precision=R),
        }
    )
    # The stacked variables solve v = coefficients·v + noise.
    coefficients, noise = np.zeros((7, 7)), np.zeros((7, 7))
    coefficients[2:4, :2], coefficients[4, :4] = DESIGN, [3, 1, 0, -1]
    coefficients[5:, :2], coefficients[5:, 4:5] = np.eye(2), OFFSET
    noise[:2, :2], noise[2:4, 2:4], noise[4, 4], noise[5:, 5:] = PRIOR, NOISE, 4, np.linalg.inv(NOISE)
    solution = np.linalg.inv(np.eye(7) - coefficients)
    mean, covariance = solution[:, :2] @ MEAN, solution @ noise @ solution.T
    observed = [2, 3, 5, 6]
    block, values = covariance[np.ix_(observed, observed)], np.vstack([DATA, OFFSET])
    gain = covariance[:, observed] @ np.linalg.inv(block)
    posterior = chain.condition({z: b}).condition({y: data})
    assert_close(posterior.expectation(x), (mean + gain @ (values - mean[observed]))[:2])
    assert_close(posterior.covariance(x, s), (covariance - gain @ covariance[observed])[:2, 4:5])
    assert_close(
        posterior.evidence, stats.multivariate_normal(mean[observed].ravel(), block).pdf(values.ravel())
    )


@pytest.mark.parametrize(
    ("polynomial", "function"),
    [
        (x * x.T, lambda v: v @ v.T),
        (x * x.T * H * x, lambda v: v @ v.T @ DESIGN @ v),
        ((x.T * H * x)[0, 0], lambda v: (v.T @ DESIGN @ v).item()),
        (Trace(x.T * H * x) ** 2, lambda v: (v.T @ DESIGN @ v).item() ** 2),
        ((x[0, 0] - x[1, 0]) ** 2 * x[1, 0] ** 4, lambda v: ((v[0] - v[1]) ** 2 * v[1] ** 4).item()),
        (BlockMatrix([[x], [b]]) * x.T, lambda v: np.vstack([v, OFFSET]) @ v.T),
    ],
)
def test_polynomial_mean_matches_quadrature(polynomial, function):
    assert_close(model.expectation(polynomial), integrate_prior(function))


def test_divergence_matches_quadrature():
    own = stats.multivariate_normal(MEAN.ravel(), PRIOR)
    expected = integrate_prior(lambda v: own.logpdf(v.ravel()) - PREDICTIVE.logpdf(v.ravel()))
    assert_close(kl_divergence(prior, model.marginal(y)), expected)


def test_function_of_affine_scalar_matches_scipy():
    difference = x[0, 0] - x[1, 0]
    assert_close(model.probability(less(difference, 1)), stats.norm(3, np.sqrt(3)).cdf(1))
    assert_close(model.expectation(exp(x[0, 0])), np.exp(2))


@pytest.mark.slow
def test_latent_hyperparameter_matches_quadrature():
    scaled = Model({t: Gamma(shape=3, rate=2), x: MultivariateNormal(mean=m, covariance=t * A)})

    def compute_joint(value):
        likelihood = stats.multivariate_normal(MEAN.ravel(), value * PRIOR).pdf(DATA.ravel())
        return stats.gamma(3, scale=1 / 2).pdf(value) * likelihood

    evidence = integrate.quad(compute_joint, 0, 40, epsabs=1e-13)[0]
    moment = integrate.quad(lambda value: value * compute_joint(value), 0, 40, epsabs=1e-13)[0]
    assert_close(scaled.condition({x: data}).evidence, evidence)
    assert_close(scaled.condition({x: data}).expectation(t), moment / evidence)


@pytest.mark.slow
def test_hyperparameter_weights_conditional_moments():
    masses = {1: Rational(1, 4), 3: Rational(3, 4)}
    scaled = Model({t: Discrete(masses=masses), x: MultivariateNormal(mean=m, covariance=t * A)})
    assert_close(scaled.variance(x[0, 0]), 5)
    assert_close(scaled.condition({t: 3}).variance(x), 3 * PRIOR)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "expected", "holds"),
    [
        (H * x + b, MultivariateNormal(mean=H * m + b, covariance=H * A * H.T), True),
        (H * x + b, MultivariateNormal(mean=H * m + b, covariance=H.T * A * H), False),
        (x[1:, :], MultivariateNormal(mean=m[1:, :], covariance=A[1:, 1:]), True),
        ((b.T * x)[0, 0], Normal(mean=1, variance=27), True),
        (x[0, 0], Normal(mean=1, variance=3), False),
    ],
)
def test_marginal_equality_compares_distributions(function, expected, holds):
    result = check(claim(equal(model.marginal(function), expected), over={}))
    assert result if holds else result.verdict == "refuted"


@pytest.mark.parametrize(
    "entries", [[[1, 2], [2, 1]], [[-1, 0], [0, -1]], [[2, 1], [0, 2]], [[1, 1], [1, 1]]]
)
@pytest.mark.parametrize("keyword", ["covariance", "precision"])
def test_invalid_matrix_is_undefined(entries, keyword):
    invalid = Model({t: Gamma(shape=1, rate=1), x: MultivariateNormal(mean=m, **{keyword: Matrix(entries)})})
    assert check(claim(equal(invalid.condition({t: 1}).expectation(x), m), over={})).verdict == "refuted"


def test_covariance_with_undefined_offset_is_undefined():
    offset = Inverse(Matrix([[1, 1], [1, t]]).as_immutable())
    offset_claim = claim(equal(model.variance(MatAdd(x, MatMul(offset, b))), A), over={t: real})
    assert check(offset_claim, at={t: 2})
    assert check(offset_claim, at={t: 1}).verdict == "refuted"


@pytest.mark.slow
def test_matrix_query_is_inert_in_arithmetic():
    mean = Model({x: MultivariateNormal(mean=m / t + b, covariance=A)}).expectation(x)
    assert "E[x]" in str((H * mean + b).T.doit())
    assert check(claim(equal(Limit(H * mean + b, t, oo), H * b + b), over={}))
    assert check(claim(at_most(0, Trace(model.variance(x) * model.expectation(y * y.T))), over={}))


@pytest.mark.slow
@pytest.mark.parametrize(("factor", "holds"), [(2, True), (1, False)])
def test_proportional_varies_vector(factor, holds):
    v, P = MatrixSymbol("v", n, 1), MatrixSymbol("P", n, n)
    density = MultivariateNormal(mean=ZeroMatrix(n, 1), covariance=P).density(v)
    relation = proportional(density, exp(-Trace(v.T * Inverse(P) * v) / factor), variables=[v])
    result = check(claim(relation, over={n: natural, P: positive_definite, v: matrix(real)}))
    assert result if holds else result.verdict == "refuted"


def test_variant_takes_covariance_for_precision():
    ((_, variant),) = generate_expression_variants(Model({x: prior}).variance(x))
    assert check(claim(equal(variant, A.inv()), over={}))


MIXED = Model({t: Gamma(shape=1, rate=1), x: MultivariateNormal(mean=m, covariance=t * A)})
STANDARD = {"covariance": Identity(2)}


@pytest.mark.parametrize(
    "build",
    [
        lambda: MultivariateNormal(mean=0, covariance=A),
        lambda: MultivariateNormal(mean=m, covariance=Identity(3)),
        lambda: Normal(mean=m, variance=1),
        lambda: Model({t: prior}),
        lambda: Model({x: Normal(mean=0, variance=1)}),
        lambda: Model({MatrixSymbol("v", 3, 1): prior}),
        lambda: Model({x: prior, y: MultivariateNormal(mean=x * x.T * b, **STANDARD)}).expectation(y),
        lambda: Model({x: prior, y: MultivariateNormal(mean=b, covariance=x * x.T)}).expectation(y),
        lambda: Model({x: prior, t: Poisson(rate=exp(x[0, 0]))}).expectation(t),
        lambda: Mixture(weights=[1], components=[prior]).density(0),
        lambda: model.condition({y: 0}),
        lambda: model.condition({y: x}).evidence,
        lambda: model.expectation(exp(x[0, 0] * x[1, 0])),
        lambda: model.expectation(Inverse(x * x.T + A)),
        lambda: model.marginal(x * x.T * b).entropy,
        lambda: prior.cdf(0),
        lambda: kl_divergence(prior, Normal(mean=0, variance=1)),
        lambda: claim(equal(prior, Normal(mean=0, variance=1)), over={}),
        lambda: claim(equal(MIXED.marginal(x), prior), over={}),
        lambda: MIXED.expectation(x),
        lambda: MIXED.marginal(x).entropy,
    ],
)
def test_unsupported_input_is_rejected(build):
    with pytest.raises(InvalidInput):
        build()
