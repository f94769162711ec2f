"""Partial pooling of a proportion.

y | θ ~ Binomial(n, θ),    θ ~ Beta(a, b)

Assumed, not checked: the model, with n, a and b known, and Bayes' rule.
"""

from sympy import Expr, Rational, oo, symbols

from poolproof import Model, at_most, claim, counterexample, equal, less, natural, positive
from poolproof.distributions import Beta, BetaBinomial, Binomial, Density

a, b, n, theta, y = symbols("a b n theta y")

model = Model({theta: Beta(a=a, b=b), y: Binomial(n=n, p=theta)})
posterior = model.condition({y: y})
parameters = {a: positive, b: positive, n: natural}
data = parameters | {y: natural}
valid_counts = [at_most(1, n), at_most(y, n)]
prior_mean, weight = a / (a + b), n / (a + b + n)
binomial_variance = n * prior_mean * (1 - prior_mean)

posterior_is_beta = claim(
    equal(posterior.marginal(theta), Beta(a=a + y, b=b + n - y)),
    over=data,
    given=valid_counts,
    says="Conditioning adds the successes to a and the failures to b.",
)

mean_is_pooled = claim(
    equal(posterior.expectation(theta), weight * y / n + (1 - weight) * prior_mean),
    over=data,
    given=valid_counts,
    says="The posterior mean averages y/n and the prior mean, with weights proportional to n and a + b.",
)

counts_are_beta_binomial = claim(
    equal(model.marginal(y), BetaBinomial(n=n, a=a, b=b)),
    over=parameters,
    given=[at_most(1, n)],
    says="With θ integrated out, the count is beta-binomial.",
)

counts_have_binomial_variance = counterexample(
    claim(at_most(model.variance(y), binomial_variance), over=parameters, given=[at_most(1, n)]),
    at={a: 1, b: 1, n: 2},
    says="Replacing θ by its prior mean understates the variance of y, already with two trials.",
)


def build_hierarchical_posterior(hyperprior: Expr) -> Model:
    """The posterior after one success in two trials, with the kernel `hyperprior` on (a, b)."""
    hyperpriors = {
        a: Density(kernel=1, variable=a, low=0, high=oo),
        b: Density(kernel=hyperprior, variable=b, low=0, high=oo),
    }
    return Model(hyperpriors | {theta: Beta(a=a, b=b), y: Binomial(n=2, p=theta)}).condition({y: 1})


hyperprior_gives_proper_posterior = claim(
    less(build_hierarchical_posterior((a + b) ** Rational(-5, 2)).evidence, oo),
    says="The improper hyperprior (a + b)^(−5/2) gives a proper posterior after one success in two trials.",
)

log_flat_hyperprior_gives_proper_posterior = counterexample(
    claim(less(build_hierarchical_posterior(1 / (a * b)).evidence, oo)),
    at={},
    says="A hyperprior that is flat in log a and log b leaves infinite mass at large a + b.",
)
