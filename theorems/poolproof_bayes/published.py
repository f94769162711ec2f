"""Published analyses, reproduced from the formulas of `groups`.

    y[j] | θⱼ ~ N(θⱼ, v[j]),    θⱼ ~ N(μ, τ²),    with each publication's own priors on μ and τ

`published.toml` holds the figures with their credits, and `datasets` the data. Each claim gives two figures
for one value: the published one, and then an independent computation to 20 digits. f is the unnormalised
posterior density of τ.

Assumed, not checked: that the data, priors and figures are transcribed correctly; the tolerances, which
`published.toml` justifies; the formulas, which `groups` checks; and that the bracketed maximum of the
restricted likelihood is the global one.
"""

import tomllib
from dataclasses import dataclass
from decimal import Context
from importlib.resources import files
from typing import Any

from sympy import Derivative, Expr, Integral, Rational, S, Subs, log, oo, sqrt

from poolproof import Claim, between, claim, equal, less, name_expression, rounds_to
from poolproof_bayes import datasets
from poolproof_bayes.model import Groups, j, tau, tau2, v

FIGURES = tomllib.loads(files("poolproof_bayes").joinpath("published.toml").read_text(encoding="utf-8"))
REFERENCE_PRECISION = Context(prec=20)
"""Five digits fewer than the independent computation gives, so that its last digits do not matter."""
CITATIONS = {
    "stan": "posteriordb, reference posterior of eight_schools_noncentered",
    "bayesmeta": "Roever, vignette of bayesmeta 3.4, schools.example.2",
    "okumura": "Okumura (2018), okumuralab/bayesbook, section 6.5",
    "metafor": "Viechtbauer, tests of metafor 5.0-1, dat.raudenbush1985",
}


def reproduce(source: str, credit: str, ours: dict[str, Expr], over: dict[Any, Any]) -> dict[str, Claim]:
    claims = {}
    for name, (figure, reference) in FIGURES[source].items():
        rounded_reference = str(REFERENCE_PRECISION.create_decimal(reference))
        printed_figure = figure.partition(" ±")[0]
        claims[name] = claim(
            rounds_to(name_expression("value", ours[name]), figure, rounded_reference),
            over=over,
            says=f"{credit} gives {printed_figure} for {name.replace('_', ' ')}, and our value agrees.",
            citation=CITATIONS[source],
        )
    return claims


@dataclass(frozen=True)
class Posterior:
    """Full Bayes: what is known given τ, averaged over the posterior of τ."""

    groups: Groups
    prior: Expr

    def mean(self, quantity: Expr) -> Expr:
        weight = name_expression("f", self.prior * self.groups.marginal)
        return Integral(quantity * weight, (tau, 0, oo)) / Integral(weight, (tau, 0, oo))

    def summaries(self) -> dict[str, Expr]:
        groups = self.groups
        given_tau = {
            "tau": (tau, S.Zero),
            "mu": (groups.pooled_mean, 1 / groups.precision),
            "theta_new": (groups.pooled_mean, 1 / groups.precision + tau**2),
        } | {f"theta_{n}": (groups.estimate(n), groups.variance(n)) for n in range(1, groups.count + 1)}
        found: dict[str, Expr] = {}
        for name, (centre, variance) in given_tau.items():
            mean, square = self.mean(centre), self.mean(centre**2 + variance)
            found |= {
                f"mean_{name}": mean,
                f"mean_square_{name}": square,
                f"sd_{name}": sqrt(square - mean**2, evaluate=False),
            }
        return found


# The eight schools, with μ ~ N(0, 5²) and τ ~ half-Cauchy(0, 5).
weakly_informed = Posterior(Groups(8, tau**2, Rational(1, 25)), 1 / (25 + tau**2))
stan = reproduce("stan", "posteriordb", weakly_informed.summaries(), datasets.EIGHT_SCHOOLS)

# The eight schools, with flat priors on μ and τ.
flat = Posterior(Groups(8, tau**2), S.One)
bayesmeta = reproduce("bayesmeta", "bayesmeta", flat.summaries(), datasets.EIGHT_SCHOOLS_UNROUNDED)

# Three groups, with μ flat and the Jeffreys prior on τ (Roever 2020, equation 7).
three = Groups(3, tau**2)
jeffreys = Posterior(three, sqrt(three.total((tau / (v[j] + tau**2)) ** 2)))
okumura = reproduce("okumura", "Okumura", jeffreys.summaries(), datasets.THREE_GROUPS)

sd_of_mu_is_infinite = claim(
    equal(jeffreys.summaries()["sd_mu"], oo),
    over=datasets.THREE_GROUPS,
    says="Okumura prints 3.947427 for the standard deviation of μ, but the variance diverges slowly.",
    citation=CITATIONS["okumura"],
)

# Nineteen studies, with τ² by REML. That has no formula, so each figure is claimed across a bracket of it.
studies = Groups(19)
score = name_expression("score", Derivative(log(studies.marginal), tau2))
below, above = (Rational(FIGURES["metafor"]["tau2"][1]) + way * Rational(1, 10**25) for way in (-1, 1))

reml_is_bracketed = claim(
    less(Subs(score, tau2, above), 0, Subs(score, tau2, below)),
    over=datasets.TEACHER_EXPECTANCY,
    says="The restricted likelihood rises at the bracket's lower end and falls at its upper one.",
    citation=CITATIONS["metafor"],
)

metafor = reproduce(
    "metafor",
    "metafor",
    {
        "tau2": tau2,
        "mu": studies.pooled_mean,
        "z": studies.pooled_mean * sqrt(studies.precision),
        "cochran_q": Groups(19, S.Zero).misfit,
    }
    | {f"theta_{n}": studies.estimate(n) for n in range(1, 20)},
    datasets.TEACHER_EXPECTANCY | {tau2: between(below, above)},
)
