"""Partial pooling of a vector, and the linear mixed model.

y | θ ~ N(θ, R),    θ ~ N(m, A)

Assumed, not checked: the model, with its covariances known, and Bayes' rule.
"""

from sympy import (
    BlockMatrix,
    Determinant,
    Identity,
    Inverse,
    Limit,
    MatrixSymbol,
    OneMatrix,
    Trace,
    ZeroMatrix,
    exp,
    oo,
    pi,
    sqrt,
    symbols,
)

from poolproof import (
    Model,
    at_most,
    claim,
    counterexample,
    equal,
    matrix,
    natural,
    positive,
    positive_definite,
    real,
)
from poolproof.distributions import MultivariateNormal, Normal

alpha, n, p, q, s2, t = symbols("alpha n p q s2 t")
A, R = MatrixSymbol("A", n, n), MatrixSymbol("R", n, n)
m, theta, y = (MatrixSymbol(name, n, 1) for name in ("m", "theta", "y"))


def build_posterior(prior_covariance: MatrixSymbol) -> Model:
    prior = MultivariateNormal(mean=m, covariance=prior_covariance)
    return Model({theta: prior, y: MultivariateNormal(mean=theta, covariance=R)}).condition({y: y})


posterior = build_posterior(A)
domains = {n: natural, A: positive_definite, R: positive_definite, m: matrix(real), y: matrix(real)}
weight = R * Inverse(A + R)
precision = Inverse(A) + Inverse(R)

covariance_form = claim(
    equal(posterior.marginal(theta), MultivariateNormal(mean=y - weight * (y - m), covariance=weight * A)),
    over=domains,
    says="The posterior shrinks y towards m by the matrix weight R(A + R)⁻¹.",
)

precision_form = claim(
    equal(
        posterior.marginal(theta),
        MultivariateNormal(mean=Inverse(precision) * (Inverse(A) * m + Inverse(R) * y), precision=precision),
    ),
    over=domains,
    says="Precisions add, and the posterior mean is the precision-weighted average of m and y.",
)

scaled_prior_mean = build_posterior(t * A).expectation(theta)

complete_pooling = claim(
    equal(Limit(scaled_prior_mean, t, 0), m),
    over=domains,
    says="As the prior covariance shrinks to 0, the posterior mean tends to the prior mean.",
)

no_pooling = claim(
    equal(Limit(scaled_prior_mean, t, oo), y),
    over=domains,
    says="As the prior covariance grows, the posterior mean tends to the observation.",
)

marginal_likelihood = claim(
    equal(
        posterior.evidence,
        exp(-Trace((y - m).T * Inverse(A + R) * (y - m)) / 2) / sqrt(Determinant(2 * pi * (A + R))),
    ),
    over=domains,
    says="With θ integrated out, y is normal about m, and the two covariances add.",
)

correlated_prior = {n: 2, A: [[2, 1], [1, 2]], R: [[1, 0], [0, 2]], m: [0, 0], y: [0, 1]}

weight_commutes = counterexample(
    claim(equal(posterior.expectation(theta), y - Inverse(A + R) * R * (y - m)), over=domains),
    at=correlated_prior,
    says="The scalar weight R/(A + R) does not give the order of the factors, and (A + R)⁻¹R is wrong.",
)

entries_stay_between = counterexample(
    claim(at_most((posterior.expectation(theta)[0, 0] - m[0, 0]) ** 2, (y - m)[0, 0] ** 2), over=domains),
    at=correlated_prior,
    says="An entry of the posterior mean need not lie between the prior mean and the observation.",
)

ones = OneMatrix(n, 1)
random_intercept = Model(
    {
        alpha: Normal(mean=0, variance=t),
        y: MultivariateNormal(mean=alpha * ones, covariance=s2 * Identity(n)),
    }
)

compound_symmetry = claim(
    equal(
        random_intercept.marginal(y),
        MultivariateNormal(mean=ZeroMatrix(n, 1), covariance=s2 * Identity(n) + t * OneMatrix(n, n)),
    ),
    over={n: natural, s2: positive, t: positive},
    says="A shared random intercept gives each pair of observations the same covariance.",
)

intercept_mean = claim(
    equal(random_intercept.condition({y: y}).expectation(alpha), t / (t + s2 / n) * Trace(ones.T * y) / n),
    over={n: natural, s2: positive, t: positive, y: matrix(real)},
    says="The intercept's posterior mean shrinks the group's average, whose sampling variance is σ²/n.",
)

X, Z, G = MatrixSymbol("X", n, p), MatrixSymbol("Z", n, q), MatrixSymbol("G", q, q)
beta, u = MatrixSymbol("beta", p, 1), MatrixSymbol("u", q, 1)
mixed_model = Model(
    {
        u: MultivariateNormal(mean=ZeroMatrix(q, 1), covariance=G),
        y: MultivariateNormal(mean=X * beta + Z * u, covariance=R),
    }
)
blup = mixed_model.condition({y: y}).expectation(u)

henderson_equation = claim(
    equal(
        BlockMatrix([[Z.T * Inverse(R) * X, Z.T * Inverse(R) * Z + Inverse(G)]])
        * BlockMatrix([[beta], [blup]]),
        Z.T * Inverse(R) * y,
    ),
    over=dict.fromkeys([n, p, q], natural)
    | dict.fromkeys([G, R], positive_definite)
    | dict.fromkeys([X, Z, beta, y], matrix(real)),
    says="Given the fixed effects β, the BLUP E[u | y] solves the second row of Henderson's equations.",
)
