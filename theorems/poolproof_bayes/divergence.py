"""The scale-invariant prior dt/t on the prior variance gives no posterior.

    y | θ ~ N(θ, 1),    θ | t ~ N(0, t),    y = 0

Prior times evidence is q(t). Block k is the interval (2^−(k+1), 2^−k). Every block holds at least a fixed
mass of q, and there are infinitely many of them.

Assumed, not checked: the model; that a posterior is prior times evidence scaled to mass 1, so that none
exists if the mass is infinite; and that finite mass on each of a sequence of sets that cover (0, ∞) is what
σ-finite means.
"""

from sympy import Integral, Limit, Max, log, oo, pi, sqrt, symbols

from poolproof import at_most, between, claim, equal, less, name_expression, natural, positive
from poolproof_bayes.citations import cite_paragraph
from poolproof_bayes.model import t, unit

n, j, k, K, c = symbols("n j k K c")
q = name_expression("q", 1 / (t * sqrt(2 * pi * (1 + t))))
bottom, top = 2 ** -(k + 1), 2**-k
least_mass = 1 / (2 * sqrt(4 * pi))
prior_between = Integral(1 / t, (t, 1 / n, n))

sets_increase = claim(
    at_most(1 / (n + 1), 1 / n, n, n + 1),
    over={n: natural},
    given=[at_most(1, n)],
    says="Each interval [1/n, n] lies inside the next.",
    citation=cite_paragraph(1),
)

sets_exhaust = claim(
    at_most(1 / n, t, n),
    over={t: positive, n: natural},
    given=[at_most(Max(t, 1 / t), n)],
    says="Every positive t is in [1/n, n] from some n onwards.",
    citation=cite_paragraph(1),
)

prior_mass = claim(
    equal(prior_between, 2 * log(n)),
    over={n: natural},
    given=[at_most(1, n)],
    says="The prior's mass on [1/n, n] grows like log n.",
    citation=cite_paragraph(1),
)

prior_mass_is_finite = claim(
    less(prior_between, oo),
    over={n: natural},
    given=[at_most(1, n)],
    says="Each of those intervals has finite mass, which makes the prior σ-finite.",
    citation=cite_paragraph(1),
)

prior_is_improper = claim(
    equal(Integral(1 / t, (t, 0, oo)), oo),
    says="The prior's whole mass is infinite.",
    citation=cite_paragraph(1),
)

weighted_density = claim(
    equal(unit(t).posterior.evidence / t, q),
    over={t: positive},
    says="q is the model's evidence times the prior.",
    citation=cite_paragraph(2),
)

blocks_are_nonempty = claim(
    less(0, bottom, top),
    over={k: natural},
    says="Each block is a real interval of positive numbers.",
    citation=cite_paragraph(2),
)

blocks_lie_in_unit_interval = claim(
    at_most(top, 1),
    over={k: natural},
    says="No block reaches above 1.",
    citation=cite_paragraph(2),
)

blocks_are_disjoint = claim(
    at_most(top, bottom.subs(k, j)),
    over={j: natural, k: natural},
    given=[less(j, k)],
    says="A later block ends before an earlier one begins.",
    citation=cite_paragraph(2),
)

density_bound = claim(
    at_most(1 / (t * sqrt(4 * pi)), q),
    over={t: between(0, 1)},
    says="Below t = 1, q is at least a fixed multiple of 1/t.",
    citation=cite_paragraph(2),
)

reciprocal_bound = claim(
    at_most(2**k, 1 / t),
    over={k: natural, t: between(bottom, top)},
    says="Throughout block k, 1/t is at least 2^k.",
    citation=cite_paragraph(2),
)

block_length = claim(
    equal(Integral(1, (t, bottom, top)), 2 ** -(k + 1)),
    over={k: natural},
    says="Each block is half as long as the one before.",
    citation=cite_paragraph(2),
)

block_mass_bound = claim(
    at_most(least_mass, Integral(q, (t, bottom, top))),
    over={k: natural},
    says="Height makes up for length, so no block's mass falls below one constant.",
    citation=cite_paragraph(2),
)

partial_mass_bound = claim(
    at_most(K * least_mass, Integral(q, (t, 2**-K, 1))),
    over={K: natural},
    says="The first K blocks together hold at least K times that constant.",
    citation=cite_paragraph(2),
)

lower_bounds_diverge = claim(
    equal(Limit(K * least_mass, K, oo), oo),
    says="Those lower bounds pass every finite number.",
    citation=cite_paragraph(2),
)

mass_diverges = claim(
    equal(Integral(q, (t, 0, 1)), oo),
    says="q has infinite mass near t = 0.",
    citation=cite_paragraph(2),
)

no_scaling_normalises = claim(
    equal(Integral(c * q, (t, 0, oo)), oo),
    over={c: positive},
    says="No constant turns q into a probability density.",
    citation=cite_paragraph(2),
)
