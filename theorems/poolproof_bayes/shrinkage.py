"""Partial pooling, and its two extremes.

    ȳ | θ ~ N(θ, s²),    θ ~ N(μ, τ²),    μ known

a = τ²/(τ² + s²) is the weight on the group's own mean, θ̂ the estimate and V its variance. τ² = ∞ is in
no domain here: that end is reached by limits alone.

Assumed, not checked: the model, with s² known; Bayes' rule, from which the posteriors are built; and that
N(μ, 0) means the point mass at μ.
"""

from sympy import Limit, S, oo

from poolproof import Model, claim, equal, less, name_expression, nonnegative, positive, real
from poolproof.distributions import Flat, Normal
from poolproof_bayes.citations import cite_paragraph
from poolproof_bayes.model import Group, mu, s2, tau2, theta, ybar

group = Group()
a = name_expression("a", group.weight)
estimate = name_expression("thetahat", a * ybar + (1 - a) * mu)
V = name_expression("V", group.variance)
flat_posterior = Model({theta: Flat(), ybar: Normal(mean=theta, variance=s2)}).condition({ybar: ybar})
data = {ybar: real, mu: real, s2: positive}
variances = {s2: positive, tau2: positive}

posterior_mean = claim(
    equal(group.posterior.expectation(theta), estimate),
    over=data | variances,
    says="The posterior mean is a weighted average of the group's mean and the population's.",
    citation=cite_paragraph(7),
)

posterior_variance = claim(
    equal(group.posterior.variance(theta), V),
    over=data | variances,
    says="The posterior variance depends on the two variances, and not on what was observed.",
    citation=cite_paragraph(7),
)

weight_is_interior = claim(
    less(0, a, 1),
    over=variances,
    says="Neither source of information is ever ignored.",
    citation=cite_paragraph(7),
)

mean_lies_between = claim(
    less(0, (estimate - mu) / (ybar - mu), 1),
    over=data | variances,
    given=[less(0, (ybar - mu) ** 2)],
    says="The estimate goes part of the way from μ to ȳ, and never all of it.",
    citation=cite_paragraph(7),
)

weight_vanishes = claim(
    equal(Limit(a, tau2, 0, "+"), 0),
    over={s2: positive},
    says="As the groups become alike, a group's own data lose all weight.",
    citation=cite_paragraph(8),
)

variance_vanishes = claim(
    equal(Limit(V, tau2, 0, "+"), 0),
    over={s2: positive},
    says="As the groups become alike, no doubt about θ remains.",
    citation=cite_paragraph(8),
)

mean_pools_completely = claim(
    equal(Limit(estimate, tau2, 0, "+"), mu),
    over=data,
    says="As the groups become alike, each estimate moves to the population mean.",
    citation=cite_paragraph(8),
)

point_mass_evidence = claim(
    less(0, Group(tau2=S.Zero).posterior.evidence, oo),
    over=data,
    says="A prior that is certain of θ = μ has usable evidence, so Bayes' rule returns that same certainty.",
    citation=cite_paragraph(8),
)

formulas_reach_point_mass = claim(
    equal((estimate - mu) ** 2 + V, 0),
    over=data | {tau2: nonnegative},
    given=[equal(tau2, 0)],
    says="At τ² = 0 itself the formulas put all the posterior's mass on μ.",
    citation=cite_paragraph(8),
)

weight_tends_to_one = claim(
    equal(Limit(a, tau2, oo), 1),
    over={s2: positive},
    says="As the groups become unrelated, a group's own data take all the weight.",
    citation=cite_paragraph(9),
)

variance_tends_to_sampling = claim(
    equal(Limit(V, tau2, oo), s2),
    over={s2: positive},
    says="As the groups become unrelated, pooling no longer reduces the variance.",
    citation=cite_paragraph(9),
)

mean_tends_to_group = claim(
    equal(Limit(estimate, tau2, oo), ybar),
    over=data,
    says="As the groups become unrelated, each estimate moves to its group's own mean.",
    citation=cite_paragraph(9),
)

group_only_mean = claim(
    equal(flat_posterior.expectation(theta), ybar),
    over={ybar: real, s2: positive},
    says="A flat prior on θ gives that same mean.",
    citation=cite_paragraph(9),
)

group_only_variance = claim(
    equal(flat_posterior.variance(theta), s2),
    over={ybar: real, s2: positive},
    says="A flat prior on θ gives that same variance.",
    citation=cite_paragraph(9),
)
