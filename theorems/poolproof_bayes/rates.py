"""How fast the two extremes of pooling are reached, and that the way between them is monotone.

    ȳ | θ ~ N(θ, s²),    θ ~ N(μ, τ²)

a = τ²/(τ² + s²),    V = τ² s²/(τ² + s²)

Assumed, not checked: that a and V are the posterior's weight and variance, which `shrinkage` checks.
"""

from sympy import Derivative, Min

from poolproof import at_most, claim, equal, less, positive
from poolproof_bayes.model import Group, s2, tau2

a, V = Group().weight, Group().variance
variances = {s2: positive, tau2: positive}

weight_near_zero = claim(
    at_most(a, tau2 / s2),
    over=variances,
    says="A group's own weight is at most the ratio of the variances.",
)

weight_near_one = claim(
    at_most(1 - a, s2 / tau2),
    over=variances,
    says="The population's weight is at most the inverse ratio.",
)

variance_beats_both = claim(
    less(V, Min(tau2, s2)),
    over=variances,
    says="Prior and data together are more precise than either alone.",
)

precisions_add = claim(
    equal(1 / V, 1 / tau2 + 1 / s2),
    over=variances,
    says="The posterior precision is the sum of the other two.",
)

weight_rises_with_tau2 = claim(
    less(0, Derivative(a, tau2)),
    over=variances,
    says="The more the groups differ, the more each relies on its own data.",
)

variance_rises_with_tau2 = claim(
    less(0, Derivative(V, tau2)),
    over=variances,
    says="The more the groups differ, the less is learnt from the others.",
)

weight_falls_with_s2 = claim(
    less(Derivative(a, s2), 0),
    over=variances,
    says="The noisier a group's data, the harder it is shrunk.",
)
