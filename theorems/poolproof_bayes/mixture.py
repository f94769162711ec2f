"""Plugging in the likeliest prior variance is not the same as averaging over it.

    y | θ ~ N(θ, 1),    θ | t ~ N(0, t),    t is 1 or 4 with equal probability,    y = 0

w is the posterior probability that t = 1.

Assumed, not checked: the model and its two prior masses; Bayes' rule, from which the posteriors are built;
and that two distributions with different second moments are different.
"""

from sympy import Rational, pi, sqrt, symbols

from poolproof import at_most, between, claim, counterexample, equal, less, name_expression, real, rounds_to
from poolproof.distributions import Mixture, Normal
from poolproof_bayes.citations import cite_paragraph
from poolproof_bayes.model import condition_two_point, t, theta, unit

p, x = symbols("p x")
half, four_fifths = Rational(1, 2), Rational(4, 5)
one, four = unit(1).posterior, unit(4).posterior
model = condition_two_point(half)
w = name_expression("w", model.probability(equal(t, 1)))
plug_in, true_moment = one.expectation(theta**2), model.expectation(theta**2)
narrow, wide = Normal(mean=0, variance=half), Normal(mean=0, variance=four_fifths)

evidence_at_one = claim(
    equal(one.evidence, 1 / sqrt(4 * pi)),
    says="Under t = 1 the observation has variance 2.",
    citation=cite_paragraph(3),
)

evidence_at_four = claim(
    equal(four.evidence, 1 / sqrt(10 * pi)),
    says="Under t = 4 the observation has variance 5.",
    citation=cite_paragraph(3),
)

odds_are_evidence_ratio = claim(
    equal(w / (1 - w), one.evidence / four.evidence),
    says="With even prior odds, the data alone set the posterior odds.",
    citation=cite_paragraph(4),
)

posterior_odds = claim(
    equal(w / (1 - w), sqrt(Rational(5, 2))),
    says="An observation of 0 favours the smaller variance by about 1.58 to 1.",
    citation=cite_paragraph(4),
)

mode_is_one = claim(
    less(1 - w, w),
    says="t = 1 is the likelier of the two values.",
    citation=cite_paragraph(4),
)

weight_value = claim(
    equal(w, (5 - sqrt(10)) / 3),
    says="The posterior probability of t = 1 has a closed form.",
    citation=cite_paragraph(4),
)

weight_in_decimals = claim(
    rounds_to(w, "0.613"),
    says="The posterior probability of t = 1 is about 0.613.",
    citation=cite_paragraph(4),
)

weights_are_interior = claim(
    less(0, w, 1),
    says="The data rule out neither value.",
    citation=cite_paragraph(4),
)

posterior_given_one = claim(
    equal(one.marginal(theta), narrow),
    says="If t = 1, then θ is normal with variance 1/2 after the observation.",
    citation=cite_paragraph(5),
)

posterior_given_four = claim(
    equal(four.marginal(theta), wide),
    says="If t = 4, then θ is normal with variance 4/5 after the observation.",
    citation=cite_paragraph(5),
)

posterior_is_mixture = claim(
    equal(model.marginal(theta), Mixture(weights=[w, 1 - w], components=[narrow, wide])),
    says="With t unknown, the posterior of θ blends those two normals in the proportion w to 1 − w.",
    citation=cite_paragraph(5),
)

second_moment = claim(
    equal(true_moment, w * half + (1 - w) * four_fifths, (3 + sqrt(10)) / 10),
    says="The blend's second moment is the same blend of the two variances, about 0.616.",
    citation=cite_paragraph(5),
)

moment_inequality = claim(
    less(half, p * half + (1 - p) * four_fifths),
    over={p: between(0, 1)},
    says="Any weight at all on the wider normal lifts the second moment above 1/2.",
    citation=cite_paragraph(5),
)

plug_in_moment = claim(
    equal(plug_in, half),
    says="Acting as if t = 1 were certain gives a second moment of 1/2.",
    citation=cite_paragraph(6),
)

plug_in_differs = claim(
    less(plug_in, true_moment),
    says="So here the plug-in posterior is narrower than the true one.",
    citation=cite_paragraph(6),
)

plug_in_is_not_posterior = counterexample(
    claim(
        at_most(one.marginal(theta).density(x), model.marginal(theta).density(x)),
        over={x: real},
        says="The plug-in density is the posterior density, and so nowhere above it.",
    ),
    at={x: 0},
    citation=cite_paragraph(6),
)
