"""The table of distributions. Each takes keywords only, since books order the parameters differently."""

from functools import partial

from sympy import Abs, Expr, S, beta, binomial, exp, factorial, gamma, log, oo, pi, sqrt

from poolproof.probability.components import Measure
from poolproof.probability.conditions import Condition
from poolproof.probability.distribution import Distribution
from poolproof.probability.families import (
    Family,
    accept_real,
    require_count,
    require_nonnegative,
    require_positive,
    require_probability,
)
from poolproof.probability.multivariate import Dirichlet, Multinomial
from poolproof.probability.multivariate_normal import MultivariateNormal
from poolproof.probability.priors import Density, Discrete, Flat, Mixture, PointMass

__all__ = [
    "Bernoulli",
    "Beta",
    "BetaBinomial",
    "Binomial",
    "Cauchy",
    "ChiSquared",
    "Density",
    "Dirichlet",
    "Discrete",
    "Distribution",
    "Exponential",
    "Flat",
    "Gamma",
    "HalfCauchy",
    "HalfNormal",
    "InverseGamma",
    "Laplace",
    "LogNormal",
    "Logistic",
    "Mixture",
    "Multinomial",
    "MultivariateNormal",
    "NegativeBinomial",
    "Normal",
    "Pareto",
    "PointMass",
    "Poisson",
    "StudentT",
    "Uniform",
    "Weibull",
]

_LOCATION_SCALE = {"location": accept_real, "scale": require_positive}
_SHAPE_SCALE = {"shape": require_positive, "scale": require_positive}
_SCALE_FOR_RATE = {"scale": lambda scale: 1 / scale}
_define_positive = partial(Family, get_bounds=lambda *_: (0, oo))
_define_count = partial(Family, get_bounds=lambda *_: (0, oo), measure=Measure.LATTICE)


def _compute_normal(x: Expr, mean: Expr, variance: Expr) -> Expr:
    return exp(-((x - mean) ** 2) / (2 * variance)) / sqrt(2 * pi * variance)


def _compute_gamma(x: Expr, shape: Expr, rate: Expr) -> Expr:
    return rate**shape * x ** (shape - 1) * exp(-rate * x) / gamma(shape)


def _compute_cauchy(x: Expr, location: Expr, scale: Expr) -> Expr:
    return scale / (pi * (scale**2 + (x - location) ** 2))


def _compute_student(x: Expr, df: Expr, location: Expr, scale: Expr) -> Expr:
    kernel = (1 + (x - location) ** 2 / (df * scale**2)) ** (-(df + 1) / 2)
    return kernel * gamma((df + 1) / 2) / (gamma(df / 2) * sqrt(df * pi) * scale)


Normal = Family(
    "Normal",
    {"mean": accept_real, "variance": require_positive},
    _compute_normal,
    alternatives={"sd": lambda sd: sd**2, "precision": lambda precision: 1 / precision},
    get_atom=lambda mean, variance: mean if variance == 0 else None,
    is_normal=True,
)
StudentT = Family("StudentT", {"df": require_positive, **_LOCATION_SCALE}, _compute_student)
Cauchy = Family("Cauchy", _LOCATION_SCALE, _compute_cauchy)
Laplace = Family("Laplace", _LOCATION_SCALE, lambda x, m, s: exp(-Abs(x - m, evaluate=False) / s) / (2 * s))
Logistic = Family(
    "Logistic", _LOCATION_SCALE, lambda x, m, s: exp((m - x) / s) / (s * (1 + exp((m - x) / s)) ** 2)
)

HalfNormal = _define_positive(
    "HalfNormal",
    {"scale": require_positive},
    lambda x, s: 2 * _compute_normal(x, S.Zero, s**2),
    is_closed=True,
)
HalfCauchy = _define_positive(
    "HalfCauchy", {"scale": require_positive}, lambda x, s: 2 * _compute_cauchy(x, S.Zero, s), is_closed=True
)
LogNormal = _define_positive(
    "LogNormal",
    {"mu": accept_real, "sigma": require_positive},
    lambda x, mu, sigma: _compute_normal(log(x), mu, sigma**2) / x,
)
Exponential = _define_positive(
    "Exponential",
    {"rate": require_positive},
    lambda x, rate: rate * exp(-rate * x),
    alternatives=_SCALE_FOR_RATE,
    is_closed=True,
)
Gamma = _define_positive(
    "Gamma",
    {"shape": require_positive, "rate": require_positive},
    _compute_gamma,
    alternatives=_SCALE_FOR_RATE,
)
InverseGamma = _define_positive(
    "InverseGamma", _SHAPE_SCALE, lambda x, a, b: b**a * x ** (-a - 1) * exp(-b / x) / gamma(a)
)
ChiSquared = _define_positive(
    "ChiSquared", {"df": require_positive}, lambda x, df: _compute_gamma(x, df / 2, S.Half)
)
Weibull = _define_positive(
    "Weibull", _SHAPE_SCALE, lambda x, k, s: k / s * (x / s) ** (k - 1) * exp(-((x / s) ** k))
)
Pareto = Family(
    "Pareto", _SHAPE_SCALE, lambda x, a, s: a * s**a * x ** (-a - 1), lambda a, s: (s, oo), is_closed=True
)
Beta = Family(
    "Beta",
    {"a": require_positive, "b": require_positive},
    lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1) * gamma(a + b) / (gamma(a) * gamma(b)),
    lambda *_: (0, 1),
)
Uniform = Family(
    "Uniform",
    {"low": accept_real, "high": accept_real},
    lambda x, low, high: 1 / (high - low),
    lambda low, high: (low, high),
    is_closed=True,
    get_conditions=lambda low, high: [Condition(high - low)],
)

Bernoulli = _define_count(
    "Bernoulli",
    {"p": require_probability},
    lambda k, p: p**k * (1 - p) ** (1 - k),
    get_bounds=lambda p: (0, 1),
)
Binomial = _define_count(
    "Binomial",
    {"n": require_count, "p": require_probability},
    lambda k, n, p: binomial(n, k) * p**k * (1 - p) ** (n - k),
    get_bounds=lambda n, p: (0, n),
)
Poisson = _define_count("Poisson", {"rate": require_nonnegative}, lambda k, r: r**k * exp(-r) / factorial(k))
NegativeBinomial = _define_count(
    "NegativeBinomial",
    {"n": require_positive, "p": require_probability},
    lambda k, n, p: gamma(n + k) / (gamma(n) * factorial(k)) * p**n * (1 - p) ** k,
    get_conditions=lambda n, p: [Condition(p)],
)
BetaBinomial = _define_count(
    "BetaBinomial",
    {"n": require_count, "a": require_positive, "b": require_positive},
    lambda k, n, a, b: binomial(n, k) * beta(a + k, b + n - k) / beta(a, b),
    get_bounds=lambda n, a, b: (0, n),
)
