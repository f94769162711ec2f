"""The full conditionals that a Gibbs sampler draws from, for two groups.

yⱼ | θⱼ ~ N(θⱼ, 1),    θⱼ | μ, τ² ~ N(μ, τ²),    μ flat,    τ² ~ InverseGamma(a, b)

Assumed, not checked: the model, with the groups independent given μ and τ²; that the joint posterior is
proper; and that a sampler with these conditionals converges to it.
"""

from sympy import Symbol, symbols

from poolproof import Claim, Domain, Model, at_most, claim, counterexample, equal, positive, real
from poolproof.distributions import Distribution, Flat, InverseGamma, Normal

a, b, mu, tau2, theta1, theta2, y1, y2 = symbols("a b mu tau2 theta1 theta2 y1 y2")

variables = {
    tau2: InverseGamma(shape=a, scale=b),
    mu: Flat(),
    theta1: Normal(mean=mu, variance=tau2),
    theta2: Normal(mean=mu, variance=tau2),
    y1: Normal(mean=theta1, variance=1),
    y2: Normal(mean=theta2, variance=1),
}
domains = {a: positive, b: positive, tau2: positive} | dict.fromkeys([mu, theta1, theta2, y1, y2], real)
sum_of_squares = (theta1 - mu) ** 2 + (theta2 - mu) ** 2


def get_full_conditional(variable: Symbol) -> Distribution:
    return (
        Model(variables)
        .condition({other: other for other in variables if other != variable})
        .marginal(variable)
    )


def get_other_domains(variable: Symbol) -> dict[Symbol, Domain]:
    return {symbol: domain for symbol, domain in domains.items() if symbol != variable}


def claim_full_conditional(variable: Symbol, expected: Distribution, says: str) -> Claim:
    return claim(equal(get_full_conditional(variable), expected), over=get_other_domains(variable), says=says)


effect_conditional = claim_full_conditional(
    theta1,
    Normal(mean=(tau2 * y1 + mu) / (tau2 + 1), variance=tau2 / (tau2 + 1)),
    says="Given μ and τ², θ₁ has the one-group normal posterior, whatever the other group's values.",
)

mean_conditional = claim_full_conditional(
    mu,
    Normal(mean=(theta1 + theta2) / 2, variance=tau2 / 2),
    says="Given the effects and τ², μ is normal about their average and does not depend on the data.",
)

variance_conditional = claim_full_conditional(
    tau2,
    InverseGamma(shape=a + 1, scale=b + sum_of_squares / 2),
    says="Each group adds 1/2 to the shape of τ², and half its squared deviation from μ to the scale.",
)

shape_counts_groups = counterexample(
    claim(
        at_most(
            get_full_conditional(tau2).density(2),
            InverseGamma(shape=a + 2, scale=b + sum_of_squares / 2).density(2),
        ),
        over=get_other_domains(tau2),
    ),
    at={a: 1, b: 1, mu: 0, theta1: 1, theta2: -1, y1: 0, y2: 0},
    says="Adding the number of groups to the shape, instead of half of it, gives the wrong conditional.",
)
