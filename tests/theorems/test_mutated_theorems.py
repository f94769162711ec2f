"""Each topic's checks can fail."""

from dataclasses import replace

import pytest
from sympy import Integral, Limit, Rational, exp, oo, pi, sqrt

from poolproof import Claim, at_most, between, check, claim, equal, less, nonnegative, positive, real
from poolproof_bayes import misconceptions
from poolproof_bayes.divergence import q
from poolproof_bayes.mixture import four_fifths, half, p, true_moment
from poolproof_bayes.model import Group, mu, s2, t, tau2, unit, ybar

pytestmark = pytest.mark.slow

evidence, formula = unit(t).evidence, 1 / sqrt(2 * pi * (1 + t))
blend, group = p * half + (1 - p) * four_fifths, Group()
TINY = Rational(1, 10**90)
FOR_T = {"over": {t: positive}}
FOR_DATA = {"over": {s2: positive, ybar: real, mu: real}}

MUTANTS = {
    "evidence doubled": (equal(evidence, 2 * formula), FOR_T),
    "evidence with 2 + t": (equal(evidence, 1 / sqrt(2 * pi * (2 + t))), FOR_T),
    "35th digit": (equal(evidence, formula * (1 + Rational(1, 10**35))), FOR_T),
    "49th digit": (equal(evidence, formula * (1 + Rational(1, 10**49))), FOR_T),
    "both sides tiny": (equal(TINY * evidence, 2 * TINY * formula), FOR_T),
    "tiny against zero": (equal(Integral(exp(-(t**2)), (t, 20, oo)), 0), {}),
    "three quarters diverges": (equal(Integral(t ** -Rational(3, 4) * formula, (t, 0, oo)), oo), {}),
    "softened diverges": (equal(Integral(formula / (t + Rational(1, 2**300)), (t, 0, 1)), oo), {}),
    "q is finite": (less(-oo, Integral(q, (t, 0, 1)), oo), {}),
    "moments reversed": (less(blend, half), {"over": {p: between(0, 1)}}),
    "moments at p = 1": (less(half, blend), {"over": {p: nonnegative}, "given": [at_most(p, 1)]}),
    "plug-in moment": (equal(true_moment, half), {}),
}
for name, quantity, at_zero, at_infinity in (
    ("weight", group.weight, 0, 1),
    ("estimate", group.estimate, mu, ybar),
    ("variance", group.variance, 0, s2),
):
    MUTANTS[f"{name} at zero"] = (equal(Limit(quantity, tau2, 0, "+"), at_infinity), FOR_DATA)
    MUTANTS[f"{name} at infinity"] = (equal(Limit(quantity, tau2, oo), at_zero), FOR_DATA)

COUNTEREXAMPLES = [
    name for name, value in vars(misconceptions).items() if isinstance(value, Claim) and value.false_at
]


@pytest.mark.parametrize("name", MUTANTS)
def test_mutant_is_refuted(name):
    relation, domain = MUTANTS[name]
    assert check(claim(relation, **domain)).verdict == "refuted"


@pytest.mark.parametrize("name", COUNTEREXAMPLES)
def test_search_refutes_misconception_without_its_point(name):
    assert check(replace(getattr(misconceptions, name), false_at=None)).verdict == "refuted"
