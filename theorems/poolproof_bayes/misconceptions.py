"""Tempting generalisations, each false, with a point that shows it.

    y | θ ~ N(θ, 1),    θ | t ~ N(0, t),    t is 1 or 4 unless said otherwise

Where the misconception is an equality, the claim is the half of it that fails.

Assumed, not checked: the model, and that each formula is a fair reading of its sentence. A counterexample
shows that the formula fails at one point, and nothing more.
"""

from sympy import Integral, Rational, oo, pi, sqrt, symbols

from poolproof import at_most, between, claim, counterexample, equal, less, natural, positive, real
from poolproof_bayes.datasets import EIGHT_SCHOOLS
from poolproof_bayes.divergence import bottom, k, least_mass, q, top
from poolproof_bayes.model import Groups, TwoPoint, spread, t, tau, unit
from poolproof_bayes.propriety import b, mass_one_group

y, p, t1, t2, larger = symbols("y p t1 t2 larger")
one, four = unit(1, y), unit(4, y)
model = TwoPoint(one, four)
at_zero = TwoPoint(unit(1), unit(4))
uneven = TwoPoint(unit(1), unit(4), p)
softened = unit(t).marginal / (t + Rational(1, 2**300))

plug_in_always_understates = counterexample(
    claim(
        at_most(four.variance, spread(model.joint)),
        over={y: real},
        given=[less(one.marginal, four.marginal)],
        says="Plugging in the mode, here t = 4, never overstates the posterior variance.",
    ),
    at={y: 2},
)

understates_for_any_masses = counterexample(
    claim(
        at_most(unit(4).variance, spread(uneven.joint)),
        over={p: between(0, 1)},
        given=[less(p * unit(1).marginal, (1 - p) * unit(4).marginal)],
        says="At y = 0, at least, it never overstates it, even when the prior masses make t = 4 the mode.",
    ),
    at={p: Rational(1, 5)},
)

smaller_is_always_mode = counterexample(
    claim(less(Rational(1, 2), model.weight), over={y: real}, says="The smaller t is always the likelier."),
    at={y: 2},
)

never_above_sampling_variance = counterexample(
    claim(
        at_most(spread(TwoPoint(unit(t1, y), unit(t2, y)).joint), 1),
        over={y: real, t1: positive, t2: positive},
        says="The posterior variance is never above the sampling variance.",
    ),
    at={y: 3, t1: Rational(1, 100), t2: 100},
)

mean_plug_in_is_right = counterexample(
    claim(
        at_most(unit(at_zero.expected(1, 4)).variance, at_zero.moment(2)),
        says="At y = 0, replacing t by its posterior mean does not inflate the second moment.",
    )
)

posterior_is_normal = counterexample(
    claim(
        at_most(at_zero.moment(4), 3 * at_zero.moment(2) ** 2),
        says="At y = 0 the full posterior is normal, so its kurtosis is no more than 3.",
    )
)

variance_is_average_variance = counterexample(
    claim(
        at_most(spread(model.joint), model.expected(one.variance, four.variance)),
        over={y: real},
        says="The posterior variance is the average of the components' variances, and no more.",
    ),
    at={y: 2},
)

evidence_always_falls = counterexample(
    claim(
        less(unit(larger, y).evidence, unit(t, y).evidence),
        over={y: real, t: positive, larger: between(t, oo)},
        says="A larger t always has less evidence.",
    ),
    at={y: 3, t: 1, larger: 8},
)

density_bound_everywhere = counterexample(
    claim(
        at_most(1 / (t * sqrt(4 * pi)), q),
        over={t: positive},
        says="The lower bound on q holds past t = 1 too.",
    ),
    at={t: 2},
)

improper_prior_improper_posterior = counterexample(
    claim(
        equal(mass_one_group, oo),
        over={b: real},
        says="Every improper prior t^−b dt gives an improper posterior.",
    ),
    at={b: Rational(3, 4)},
)

# Heavy blocks for all k ≤ 200 do not mean divergence. It takes two true claims to show that.

softened_blocks_are_heavy = claim(
    at_most(least_mass, Integral(softened, (t, bottom, top))),
    over={k: natural},
    given=[at_most(k, 200)],
    says="The prior 1/(t + 2^−300) meets the same bound as dt/t on blocks 0 to 200.",
)

softened_posterior_is_proper = claim(
    less(0, Integral(softened, (t, 0, oo)), oo),
    says="Yet it has a posterior.",
)

shrinkage_is_monotone = counterexample(
    claim(
        at_most(Groups(8, tau**2).estimate(2), Groups(8, larger**2).estimate(2)),
        over=EIGHT_SCHOOLS | {tau: positive, larger: between(tau, oo)},
        says="With μ estimated, school B's mean rises steadily from the pooled 7.7 to its own 8 as τ grows.",
    ),
    at={tau: 15, larger: 100},
)
