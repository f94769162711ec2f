"""A normal prior and a normal likelihood give a normal posterior, for any data and any variances.

ȳ | θ ~ N(θ, s²),    θ ~ N(μ, τ²),    d = ȳ − μ

Assumed, not checked: the model, with s², μ and τ² known, and Bayes' rule.
"""

from sympy import Max

from poolproof import at_most, claim, equal, nonnegative, positive, real
from poolproof_bayes.model import Group, mu, normal, s2, tau2, theta, ybar

group = Group()
data = {ybar: real, mu: real, s2: positive}
likeliest = Group(tau2=Max(0, (ybar - mu) ** 2 - s2))

factorisation = claim(
    equal(group.joint, group.marginal * normal(theta, group.estimate, group.variance)),
    over=data | {tau2: positive, theta: real},
    says="Likelihood times prior is also evidence times posterior, and all four are normal densities.",
)

evidence_is_normal = claim(
    equal(group.evidence, group.marginal),
    over=data | {tau2: positive},
    says="Before θ is known, ȳ varies about μ with the two variances added.",
)

evidence_is_greatest = claim(
    at_most(group.marginal, likeliest.marginal),
    over=data | {tau2: nonnegative},
    says="The evidence peaks at τ² = d² − s², or at 0 when the data lie within one standard error of μ.",
)
