"""Each function of `stable` computes its formula, to 12 digits of backward error.

The formulas are those of `model`:    ȳ | θ ~ N(θ, s²),    θ ~ N(μ, τ²)

Assumed, not checked: that the formulas follow from the model, which the other modules check. The functions
are tested on sampled inputs, not proved.
"""

from sympy import Rational, log, symbols

from poolproof import at_most, between, claim, computes, natural, positive, vector
from poolproof_bayes import stable
from poolproof_bayes.model import Group, Groups, J, mu, s2, tau2, v, y, ybar

p, t1, t2 = symbols("p t1 t2")
group = Group()
first, second = p * Group(tau2=t1).marginal, (1 - p) * Group(tau2=t2).marginal

# Beyond these, a weight can underflow while its product with the data does not.
location, scale = between(-(10**50), 10**50), between(Rational(1, 10**50), 10**50)
data = {ybar: location, mu: location, s2: scale}

shrinkage_weight = claim(
    computes(stable.shrinkage_weight, group.weight),
    over={s2: positive, tau2: positive},
    says="The weight is right however far apart the two variances are.",
)

posterior_mean = claim(
    computes(stable.posterior_mean, group.estimate),
    over=data | {tau2: scale},
    says="The estimate is right even when one of its two weights is tiny.",
)

posterior_variance = claim(
    computes(stable.posterior_variance, group.variance),
    over={s2: positive, tau2: positive},
    says="The variance is right even where the product τ² s² would overflow.",
)

log_evidence = claim(
    computes(stable.log_evidence, log(group.marginal)),
    over=data | {tau2: scale},
    says="The log evidence is right even where the evidence would underflow.",
)

posterior_weights = claim(
    computes(
        lambda ybar, mu, s2, t1, t2, p: stable.posterior_weights(ybar, mu, s2, [t1, t2], [p, 1 - p])[0],
        first / (first + second),
    ),
    over=data | {t1: scale, t2: scale, p: between(0, 1)},
    says="The weights are right even where both densities would underflow.",
)

pooled_mean = claim(
    computes(lambda J, y, v, tau2: stable.pooled_mean(y, v, tau2), Groups().pooled_mean),
    over={J: natural, y: vector(location, J), v: vector(scale, J), tau2: scale},
    given=[at_most(1, J)],
    says="The pooled mean is right for any number of groups.",
)
