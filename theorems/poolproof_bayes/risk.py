"""Bayes risk under squared error, and the James–Stein estimator as empirical Bayes (Efron and Morris, 1973).

    yⱼ | θⱼ ~ N(θⱼ, 1),    θⱼ ~ N(0, t),    j = 1, …, J

Marginally the yⱼ are independent N(0, 1 + t), so their sum of squares S is Gamma(J/2, scale 2(1 + t)).

Assumed, not checked: the model, and that distribution of S.
"""

from sympy import Rational, symbols

from poolproof import Model, at_most, claim, counterexample, equal, natural, positive, real
from poolproof.distributions import Gamma, Normal

J, c, sum_of_squares, t, theta, y = symbols("J c S t theta y")

model = Model({theta: Normal(mean=0, variance=t), y: Normal(mean=theta, variance=1)})
posterior = model.condition({y: y})
marginal = Model({sum_of_squares: Gamma(shape=J / 2, scale=2 * (1 + t))})
shrinkage = 1 / (1 + t)
estimated_shrinkage = (J - 2) / sum_of_squares
dimensions = {J: natural, t: positive}

linear_risk = claim(
    equal(model.expectation((c * y - theta) ** 2), 1 - shrinkage + (1 + t) * (c - (1 - shrinkage)) ** 2),
    over={c: real, t: positive},
    says="The Bayes risk of cy is t/(1 + t) plus a square that vanishes only at the posterior mean.",
)

unbiased_is_optimal = counterexample(
    claim(
        at_most(posterior.expectation((y - theta) ** 2), posterior.expectation((c * y - theta) ** 2)),
        over={c: real, t: positive, y: real},
    ),
    at={c: Rational(1, 2), t: 1, y: 2},
    says="The unbiased estimator y does not minimise the posterior expected loss: at t = 1, y/2 does better.",
)

james_stein_weight_is_unbiased = claim(
    equal(marginal.expectation(estimated_shrinkage), shrinkage),
    over=dimensions,
    given=[at_most(3, J)],
    says="With three or more groups, the James–Stein weight (J − 2)/S is unbiased for 1/(1 + t).",
)

james_stein_excess_risk = claim(
    equal(marginal.expectation((estimated_shrinkage - shrinkage) ** 2 * sum_of_squares), 2 * shrinkage),
    over=dimensions,
    given=[at_most(3, J)],
    says="The expected squared distance from James–Stein to the posterior mean is 2/(1 + t), for any J ≥ 3.",
)

plug_in_weight_is_unbiased = counterexample(
    claim(
        at_most(marginal.expectation(J / sum_of_squares), shrinkage), over=dimensions, given=[at_most(3, J)]
    ),
    at={J: 4, t: 1},
    says="S/J is unbiased for 1 + t, but J/S overestimates 1/(1 + t).",
)
