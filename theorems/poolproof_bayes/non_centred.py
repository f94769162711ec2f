"""The non-centred parameterisation, at a fixed τ.

y | z ~ N(μ + τz, s²),    z ~ N(0, 1),    θ = μ + τz

Assumed, not checked: the model, with s² known, and Bayes' rule. Nothing is claimed about how fast a sampler
mixes.
"""

from sympy import symbols

from poolproof import Model, at_most, claim, counterexample, equal, positive, real
from poolproof.distributions import Normal

mu, s2, tau, theta, y, z = symbols("mu s2 tau theta y z")

effect = mu + tau * z
standard_normal = Normal(mean=0, variance=1)
centred = Model({theta: Normal(mean=mu, sd=tau), y: Normal(mean=theta, variance=s2)})
non_centred = Model({z: standard_normal, y: Normal(mean=effect, variance=s2)})
posterior = non_centred.condition({y: y})
data = {mu: real, tau: positive, s2: positive, y: real}

evidence_is_invariant = claim(
    equal(posterior.evidence, centred.condition({y: y}).evidence),
    over=data,
    says="Both parameterisations give the same likelihood for μ and τ, and so the same posterior for them.",
)

posterior_is_invariant = claim(
    equal(posterior.marginal(effect), centred.condition({y: y}).marginal(theta)),
    over=data,
    says="The posterior of μ + τz is the posterior of θ in the centred parameterisation.",
)

standardised_posterior = claim(
    equal(posterior.marginal(z), Normal(mean=tau * (y - mu) / (s2 + tau**2), variance=s2 / (s2 + tau**2))),
    over=data,
    says="The posterior variance of z is s²/(s² + τ²), which stays near 1 when τ is small.",
)

posterior_is_standard_normal = counterexample(
    claim(at_most(standard_normal.density(0), posterior.marginal(z).density(0)), over=data),
    at={mu: 0, tau: 1, s2: 1, y: 2},
    says="z is standard normal, and so independent of τ, under the prior but not under the posterior.",
)
