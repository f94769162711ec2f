"""How documents spell each family of `poolproof.distributions`."""

from poolproof import distributions
from poolproof.probability.families import Family

FAMILY_SPELLINGS: dict[Family, str] = {
    distributions.Normal: "N Ncal Nscr Normal Norm Gaussian",
    distributions.StudentT: "t StudentT Student",
    distributions.Cauchy: "Cauchy",
    distributions.Laplace: "Laplace",
    distributions.Logistic: "Logistic",
    distributions.HalfNormal: "HalfNormal",
    distributions.HalfCauchy: "HalfCauchy",
    distributions.LogNormal: "LogNormal",
    distributions.Exponential: "Exp Expo Exponential",
    distributions.Gamma: "Ga Gam Gamma",
    distributions.InverseGamma: "IG InvGamma InverseGamma",
    distributions.ChiSquared: "chi^2 ChiSquared",
    distributions.Beta: "Bet Beta",
    distributions.Uniform: "U Ucal Unif Uniform",
    distributions.Bernoulli: "Ber Bern Bernoulli",
    distributions.Binomial: "Bin Binom Binomial",
    distributions.Poisson: "Po Poi Pois Poiss Poisson",
    distributions.BetaBinomial: "BetBin BetaBin BetaBinomial",
}
"""Families whose parameters books order in several ways, such as the negative binomial, are left out."""


def _normalize_spelling(spelling: str) -> str:
    word = spelling.replace("-", "").replace(" ", "")
    return word.lower() if len(word) > 1 else word


_FAMILIES_BY_SPELLING = {
    _normalize_spelling(spelling): family
    for family, spellings in FAMILY_SPELLINGS.items()
    for spelling in spellings.split()
}


def find_family(spelling: str) -> Family | None:
    """Hyphens, spaces and the case of a word make no difference."""
    return _FAMILIES_BY_SPELLING.get(_normalize_spelling(spelling))
