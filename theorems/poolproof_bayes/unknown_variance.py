"""The normal-inverse-gamma model, in which the prior on θ has the weight of κ observations.

y | θ, σ² ~ N(θ, σ²),    θ | σ² ~ N(0, σ²/κ),    σ² ~ InverseGamma(a, b)

Assumed, not checked: the model, with κ, a and b known, and Bayes' rule.
"""

from sympy import S, sqrt, symbols

from poolproof import Model, at_most, claim, counterexample, equal, positive, real
from poolproof.distributions import InverseGamma, Normal, StudentT

a, b, kappa, sigma2, theta, y = symbols("a b kappa sigma2 theta y")

posterior = Model(
    {
        sigma2: InverseGamma(shape=a, scale=b),
        theta: Normal(mean=0, variance=sigma2 / kappa),
        y: Normal(mean=theta, variance=sigma2),
    }
).condition({y: y})
data = {a: positive, b: positive, kappa: positive, y: real}
weight = 1 / (1 + kappa)
shape, scale = a + S.Half, b + (1 - weight) * y**2 / 2

variance_is_inverse_gamma = claim(
    equal(posterior.marginal(sigma2), InverseGamma(shape=shape, scale=scale)),
    over=data,
    says="One observation adds 1/2 to the shape of σ², and κy²/(2(1 + κ)) to its scale.",
)

mean_is_student = claim(
    equal(
        posterior.marginal(theta),
        StudentT(df=2 * shape, location=weight * y, scale=sqrt(weight * scale / shape)),
    ),
    over=data,
    says="With σ² integrated out, θ has a Student t posterior with 2a + 1 degrees of freedom.",
)

mean_is_normal = counterexample(
    claim(
        at_most(
            posterior.marginal(theta).density(1),
            Normal(mean=weight * y, variance=weight * scale / shape).density(1),
        ),
        over=data,
    ),
    at={a: 1, b: 1, kappa: 1, y: 0},
    says="Plugging in the posterior mean of the precision 1/σ² gives the posterior of θ too light a tail.",
)
