"""J groups whose common mean is unknown too.

    y[j] | θⱼ ~ N(θⱼ, v[j]),    θⱼ ~ N(μ, τ²),    μ flat

Everything here is given τ². k is any one of the groups.

Assumed, not checked: the model, with each v[j] known and the groups independent given μ and τ². The
likelihood is built from the one-group evidence, which `conjugacy` checks.
"""

from sympy import Limit, exp, oo, symbols

from poolproof import at_most, claim, equal, natural, positive, real, vector
from poolproof_bayes.model import Groups, J, average, j, k, mu, over_line, spread, tau2, v, y

rho = symbols("rho")
groups = Groups()
likelihood, member = groups.likelihood, groups.member(k)
data = {J: natural, y: vector(real, J), v: vector(positive, J)}
one_group = data | {k: natural}
some_groups, k_is_a_group = [at_most(1, J)], [at_most(1, k, J)]

pooled_mean = claim(
    equal(average(mu, likelihood, mu), groups.pooled_mean),
    over=data | {tau2: positive},
    given=some_groups,
    says="The posterior mean of μ weights each group by its precision, 1/(v[j] + τ²).",
)

pooled_variance = claim(
    equal(spread(likelihood, mu), 1 / groups.precision),
    over=data | {tau2: positive},
    given=some_groups,
    says="The posterior precision of μ is the sum of those weights.",
)

marginal_likelihood = claim(
    equal(over_line(likelihood, mu), groups.marginal),
    over=data | {tau2: positive},
    given=some_groups,
    says="Integrating μ out leaves the likelihood of τ² that REML maximises.",
)

marginal_under_normal_prior = claim(
    equal(over_line(likelihood * exp(-rho * mu**2 / 2), mu), Groups(mu_precision=rho).marginal),
    over=data | {tau2: positive, rho: positive},
    given=some_groups,
    says="A normal prior on μ acts as one more group, observed at 0 with precision ρ.",
)

group_mean = claim(
    equal(average(member.estimate, likelihood, mu), groups.estimate(k)),
    over=one_group | {tau2: positive},
    given=k_is_a_group,
    says="With μ integrated out, a group is shrunk towards the pooled mean.",
)

group_variance = claim(
    equal(
        average(member.variance + (member.estimate - groups.estimate(k)) ** 2, likelihood, mu),
        groups.variance(k),
    ),
    over=one_group | {tau2: positive},
    given=k_is_a_group,
    says="Not knowing μ adds (1 − a)² times its variance to a group's own.",
)

complete_pooling = claim(
    equal(Limit(groups.estimate(k), tau2, 0, "+"), groups.total(y[j] / v[j]) / groups.total(1 / v[j])),
    over=one_group,
    given=k_is_a_group,
    says="As τ² shrinks, every group gets the one fixed-effect estimate.",
)

complete_pooling_variance = claim(
    equal(Limit(groups.variance(k), tau2, 0, "+"), 1 / groups.total(1 / v[j])),
    over=one_group,
    given=k_is_a_group,
    says="Its variance is then that of the fixed-effect estimate, which is not zero.",
)

no_pooling = claim(
    equal(Limit(groups.estimate(k), tau2, oo), y[k]),
    over=one_group,
    given=k_is_a_group,
    says="As τ² grows, every group keeps its own mean.",
)

no_pooling_variance = claim(
    equal(Limit(groups.variance(k), tau2, oo), v[k]),
    over=one_group,
    given=k_is_a_group,
    says="It keeps its own sampling variance too.",
)
