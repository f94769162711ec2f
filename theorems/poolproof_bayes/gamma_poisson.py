"""Partial pooling of an event rate, observed over an exposure e.

y | λ ~ Poisson(eλ),    λ ~ Gamma(shape a, rate b)

Assumed, not checked: the model, with e, a and b known, and Bayes' rule.
"""

from sympy import symbols

from poolproof import Model, at_most, claim, counterexample, equal, natural, positive
from poolproof.distributions import Gamma, NegativeBinomial, Poisson

a, b, e, rate, y = symbols("a b e lambda y")

model = Model({rate: Gamma(shape=a, rate=b), y: Poisson(rate=e * rate)})
posterior = model.condition({y: y})
parameters = {a: positive, b: positive, e: positive}
weight = e / (b + e)

posterior_is_gamma = claim(
    equal(posterior.marginal(rate), Gamma(shape=a + y, rate=b + e)),
    over=parameters | {y: natural},
    says="Conditioning adds the count to the shape and the exposure to the rate.",
)

mean_is_pooled = claim(
    equal(posterior.expectation(rate), weight * y / e + (1 - weight) * a / b),
    over=parameters | {y: natural},
    says="The posterior mean averages y/e and the prior mean, with weights proportional to e and b.",
)

counts_are_negative_binomial = claim(
    equal(model.marginal(y), NegativeBinomial(n=a, p=1 - weight)),
    over=parameters,
    says="With λ integrated out, the count is negative binomial.",
)

counts_are_poisson = counterexample(
    claim(at_most(model.marginal(y).density(0), Poisson(rate=e * a / b).density(0)), over=parameters),
    at={a: 1, b: 1, e: 1},
    says="The marginal count is not Poisson at the prior mean rate: that understates the mass at 0.",
)
