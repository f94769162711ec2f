"""The horseshoe's shrinkage weight κ = 1/(1 + λ²) (Carvalho, Polson and Scott, 2010).

y | θ ~ N(θ, 1),    θ | λ ~ N(0, λ²),    λ ~ HalfCauchy(1)

Assumed, not checked: the model, and Bayes' rule.
"""

from sympy import S, symbols

from poolproof import Model, at_most, claim, counterexample, equal, positive, real
from poolproof.distributions import Beta, HalfCauchy, Normal, Uniform

local_scale, tau, theta, y = symbols("lambda tau theta y")

kappa = 1 / (1 + local_scale**2)
prior = Model({local_scale: HalfCauchy(scale=1)})
given_scale = Model({theta: Normal(mean=0, sd=local_scale), y: Normal(mean=theta, variance=1)})

weight_shrinks_mean = claim(
    equal(given_scale.condition({y: y}).expectation(theta), (1 - kappa) * y),
    over={local_scale: positive, y: real},
    says="Given λ, the posterior mean shrinks y towards 0 by the fraction κ.",
)

weight_is_beta = claim(
    equal(prior.marginal(kappa), Beta(a=S.Half, b=S.Half)),
    says="The prior of κ is Beta(1/2, 1/2), whose density is unbounded at both κ = 0 and κ = 1.",
)

global_scale_sets_mean_weight = claim(
    equal(Model({local_scale: HalfCauchy(scale=tau)}).expectation(kappa), 1 / (1 + tau)),
    over={tau: positive},
    says="If λ is half-Cauchy with the global scale τ, the prior mean of κ is 1/(1 + τ).",
)

weight_is_uniform = counterexample(
    claim(at_most(Uniform(low=0, high=1).density(S.Half), prior.marginal(kappa).density(S.Half))),
    says="The prior of κ is symmetric about 1/2, but it is not uniform.",
)
