"""What plugging in one prior variance loses, for any data and any prior on two values.

    ȳ | θ ~ N(θ, s²),    θ | t ~ N(μ, t),    t is t₁ with probability p and t₂ otherwise,    d = ȳ − μ

E and Var are taken under the posterior weights of t₁ and t₂.

Assumed, not checked: the model, with s² and μ known, and Bayes' rule.
"""

from dataclasses import replace

from sympy import Rational, log, oo, sqrt, symbols

from poolproof import between, claim, equal, less, positive, real
from poolproof_bayes.model import Group, TwoPoint, average, mu, s2, spread, theta, ybar

p, t1, t2 = symbols("p t1 t2")
first, second = Group(tau2=t1), Group(tau2=t2)
model = TwoPoint(first, second, p)
prior = {p: between(0, 1), s2: positive, t1: positive, t2: positive}
data = {ybar: real, mu: real}

mean_weight = model.expected(first.weight, second.weight)
weight_variance = model.weight * (1 - model.weight) * (first.weight - second.weight) ** 2

v1, v2 = s2 + t1, s2 + t2
turning_point = sqrt(v1 * v2 * log(v2 / v1) / (v2 - v1))
even = TwoPoint(replace(first, ybar=mu + turning_point), replace(second, ybar=mu + turning_point))
centred = TwoPoint(replace(first, ybar=mu), replace(second, ybar=mu), p)

weights_follow_evidence = claim(
    equal(model.weight, p * first.marginal / (p * first.marginal + (1 - p) * second.marginal)),
    over=prior | data,
    says="Each value's posterior probability is in proportion to its prior mass times its evidence.",
)

mode_changes = claim(
    equal(even.weight, Rational(1, 2)),
    over={s2: positive, t1: positive, t2: positive, mu: real},
    given=[less(t1, t2)],
    says="With equal masses, the two values tie at d² = v₁ v₂ log(v₂/v₁)/(v₂ − v₁), where vᵢ = s² + tᵢ.",
)

smaller_is_mode_before = claim(
    less(second.marginal, first.marginal),
    over={
        s2: positive,
        t1: positive,
        t2: between(t1, oo),
        mu: real,
        ybar: between(mu - turning_point, mu + turning_point),
    },
    says="For data nearer to μ than that, the smaller value is the likelier.",
)

total_variance = claim(
    equal(spread(model.joint), s2 * mean_weight + (ybar - mu) ** 2 * weight_variance),
    over=prior | data,
    says="Var(θ | ȳ) = s² E[a] + d² Var(a), and a plug-in drops the second term.",
)

excess_kurtosis = claim(
    less(3 * average((theta - mu) ** 2, centred.joint) ** 2, average((theta - mu) ** 4, centred.joint)),
    over=prior | {mu: real},
    given=[less(t1, t2)],
    says="At d = 0 the posterior has heavier tails than any normal, so no plug-in value reproduces it.",
)
