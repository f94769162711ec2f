"""How well each prior variance t predicts the observation y = 0.

y | θ ~ N(θ, 1),    θ | t ~ N(0, t)

J is likelihood times prior, and the evidence m is its integral over θ.

Assumed, not checked: the model, with the sampling variance 1 and the prior mean 0 known. The change of
variable is checked by comparing the values of the two integrals.
"""

from sympy import exp, oo, pi, sqrt, symbols

from poolproof import claim, equal, less, name_expression, positive, real
from poolproof_bayes.citations import cite_paragraph
from poolproof_bayes.model import over_line, t, theta, unit

z = symbols("z")
joint = name_expression("J", unit(t).joint)
evidence = name_expression("m", unit(t).posterior.evidence)
bell_area = over_line(exp(-(z**2) / 2), z)

exponent = claim(
    equal(-(theta**2) / (2 * t) - theta**2 / 2, -(1 + 1 / t) * theta**2 / 2),
    over={t: positive, theta: real},
    says="The prior's and the likelihood's exponents add up to one quadratic in θ.",
    citation=cite_paragraph(1),
)

joint_density = claim(
    equal(joint, exp(-(1 + 1 / t) * theta**2 / 2) / (2 * pi * sqrt(t))),
    over={t: positive, theta: real},
    says="Likelihood times prior is a bell curve in θ with precision 1 + 1/t.",
    citation=cite_paragraph(3),
)

unit_normal_integral = claim(
    equal(bell_area, sqrt(2 * pi)),
    says="The standard bell curve encloses an area of √(2π).",
    citation=cite_paragraph(1),
)

substitution = claim(
    equal(evidence, bell_area / (2 * pi * sqrt(t) * sqrt(1 + 1 / t))),
    over={t: positive},
    says="Measuring θ in posterior standard deviations leaves the standard bell curve.",
    citation=cite_paragraph(1),
)

evidence_formula = claim(
    equal(evidence, 1 / sqrt(2 * pi * (1 + t))),
    over={t: positive},
    says="With θ integrated out, what remains is the N(0, 1 + t) density at the observed 0.",
    citation=cite_paragraph(1),
)

positive_and_finite = claim(
    less(0, evidence, oo),
    over={t: positive},
    says="Bayes' rule can always divide by the evidence.",
    citation=cite_paragraph(1),
)
