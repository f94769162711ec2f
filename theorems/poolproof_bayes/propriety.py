"""Which power priors on τ give a posterior.

    y[j] | θⱼ ~ N(θⱼ, v[j]),    θⱼ ~ N(μ, τ²),    the prior τ^−c dτ

Near τ = 0 the likelihood is level, so c must be below 1. For large τ it falls like τ^−J when μ is known,
and like τ^−(J−1) when μ is flat. The prior t^−b dt on t = τ² is the case c = 2b − 1.

Assumed, not checked: the model, with each v[j] known; the likelihood of τ, which `groups` checks; and that a
posterior exists exactly when prior times likelihood has finite positive mass.
"""

from sympy import Integral, Rational, asinh, beta, oo, pi, sqrt, symbols

from poolproof import at_most, between, claim, equal, less, natural, positive, real, vector
from poolproof_bayes.divergence import q
from poolproof_bayes.model import Groups, J, mu, t, tau, unit, v, y

b, c = symbols("b c")
groups = Groups(tau2=tau**2)
mass_mu_known = Integral(tau**-c * groups.likelihood, (tau, 0, oo))
mass_mu_flat = Integral(tau**-c * groups.marginal, (tau, 0, oo))
mass_one_group = Integral(t**-b * unit(t).marginal, (t, 0, oo))
data = {J: natural, y: vector(real, J), v: vector(positive, J)}
some_groups = at_most(1, J)

known_mean_proper = claim(
    less(-oo, mass_mu_known, oo),
    over=data | {mu: real, c: between(1 - J, 1)},
    given=[some_groups],
    says="With μ known, the posterior exists for 1 − J < c < 1.",
)

known_mean_improper_at_zero = claim(
    equal(mass_mu_known, oo),
    over=data | {mu: real, c: real},
    given=[some_groups, at_most(1, c)],
    says="From c = 1 upwards, no amount of data tames the prior near τ = 0.",
)

known_mean_improper_at_infinity = claim(
    equal(mass_mu_known, oo),
    over=data | {mu: real, c: real},
    given=[some_groups, at_most(c, 1 - J)],
    says="From c = 1 − J downwards, J groups are too few to rule out large τ.",
)

flat_mean_proper = claim(
    less(-oo, mass_mu_flat, oo),
    over=data | {c: between(2 - J, 1)},
    given=[at_most(2, J)],
    says="Estimating μ uses up one group: the posterior exists for 2 − J < c < 1.",
)

flat_mean_improper_at_zero = claim(
    equal(mass_mu_flat, oo),
    over=data | {c: real},
    given=[some_groups, at_most(1, c)],
    says="The boundary at c = 1 does not move when μ is estimated.",
)

flat_mean_improper_at_infinity = claim(
    equal(mass_mu_flat, oo),
    over=data | {c: real},
    given=[some_groups, at_most(c, 2 - J)],
    says="The other boundary moves to c = 2 − J, so a flat prior on τ needs three groups.",
)

one_group_proper = claim(
    less(0, mass_one_group, oo),
    over={b: between(Rational(1, 2), 1)},
    says="For one group with μ known, the prior t^−b dt works for 1/2 < b < 1.",
)

one_group_improper_at_zero = claim(
    equal(mass_one_group, oo),
    over={b: real},
    given=[at_most(1, b)],
    says="It fails from b = 1 upwards, which takes in the prior dt/t.",
)

one_group_improper_at_infinity = claim(
    equal(mass_one_group, oo),
    over={b: real},
    given=[at_most(b, Rational(1, 2))],
    says="It fails from b = 1/2 downwards, which takes in the flat priors on t and on τ.",
)

q_is_finite_above_one = claim(
    equal(Integral(q, (t, 1, oo)), sqrt(2 / pi) * asinh(1)),
    says="Under the prior dt/t, all the divergence is at t = 0.",
)

three_quarters_mass = claim(
    equal(mass_one_group.subs(b, Rational(3, 4)), beta(Rational(1, 4), Rational(1, 4)) / sqrt(2 * pi)),
    says="The improper prior t^(−3/4) dt gives the finite mass B(1/4, 1/4)/√(2π), about 2.958675.",
)
