"""The posteriors of the normal-normal model, as equalities in distribution.

ȳ | θ ~ N(θ, s²),    θ ~ N(μ, τ²)

Assumed, not checked: the model; Bayes' rule; and that N(μ, 0) means the point mass at μ.
"""

from sympy import Rational, S, Symbol, sqrt

from poolproof import between, claim, equal, positive, real
from poolproof.distributions import Mixture, Normal, PointMass
from poolproof_bayes.model import Group, condition_two_point, mu, s2, t, tau2, theta, unit, ybar

p = Symbol("p")
group = Group()
data = {ybar: real, mu: real, s2: positive}
at_one, at_four = Normal(mean=0, variance=S.Half), Normal(mean=0, variance=Rational(4, 5))
weight = p * sqrt(5) / (p * sqrt(5) + (1 - p) * sqrt(2))

general = claim(
    equal(group.posterior.marginal(theta), Normal(mean=group.estimate, variance=group.variance)),
    over=data | {tau2: positive},
    says="The posterior of θ is normal, with a precision-weighted mean and the two precisions added.",
)

unit_variance = claim(
    equal(unit(t, ybar).posterior.marginal(theta), Normal(mean=t * ybar / (1 + t), variance=t / (1 + t))),
    over={t: positive, ybar: real},
    says="With s² = 1 and θ ~ N(0, t), the posterior is N(tȳ/(1 + t), t/(1 + t)).",
)

prior_variance_one = claim(
    equal(unit(1).posterior.marginal(theta), at_one),
    says="With t = 1 and ȳ = 0, the posterior is N(0, 1/2).",
)

prior_variance_four = claim(
    equal(unit(4).posterior.marginal(theta), at_four),
    says="With t = 4 and ȳ = 0, the posterior is N(0, 4/5).",
)

two_point_is_mixture = claim(
    equal(
        condition_two_point(p).marginal(theta),
        Mixture(weights=[weight, 1 - weight], components=[at_one, at_four]),
    ),
    over={p: between(0, 1)},
    says="If τ² is 1 or 4, the posterior mixes the two normal posteriors, weighted by prior times evidence.",
)

point_mass_is_preserved = claim(
    equal(Group(tau2=S.Zero).posterior.marginal(theta), PointMass(value=mu)),
    over=data,
    says="At τ² = 0 the prior is the point mass at μ, and conditioning on any ȳ leaves it unchanged.",
)
