"""The normal-normal model. Each formula is stated here once, and the other modules use or specialise it.

    ȳ | θ ~ N(θ, s²),    θ ~ N(μ, τ²)

A `Group` defaults to the general symbols, and `unit` gives the special case s² = 1, μ = 0.
"""

from dataclasses import dataclass

from sympy import Expr, IndexedBase, Integral, Product, S, Sum, Symbol, exp, oo, pi, sqrt, symbols

from poolproof import Model
from poolproof.distributions import Discrete, Normal

theta, ybar, mu, s2, tau2, t = symbols("theta ybar mu s2 tau2 t")


def normal(x: Expr, mean: Expr, variance: Expr) -> Expr:
    """The density N(x; mean, variance)."""
    return Normal.formula(x, mean, variance)


def over_line(integrand: Expr, variable: Symbol = theta) -> Expr:
    return Integral(integrand, (variable, -oo, oo))


def average(quantity: Expr, weight: Expr, variable: Symbol = theta) -> Expr:
    """The quantity's mean under a density that need not be normalised."""
    return over_line(quantity * weight, variable) / over_line(weight, variable)


def spread(weight: Expr, variable: Symbol = theta) -> Expr:
    """The variance under a density that need not be normalised."""
    return average(variable**2, weight, variable) - average(variable, weight, variable) ** 2


@dataclass(frozen=True)
class Group:
    """One group's observed mean and sampling variance, with the prior's mean and variance."""

    ybar: Expr = ybar
    s2: Expr = s2
    mu: Expr = mu
    tau2: Expr = tau2

    # From the model's definition.

    @property
    def posterior(self) -> Model:
        prior, likelihood = Normal(mean=self.mu, variance=self.tau2), Normal(mean=theta, variance=self.s2)
        return Model({theta: prior, ybar: likelihood}).condition({ybar: self.ybar})

    @property
    def likelihood(self) -> Expr:
        return normal(self.ybar, theta, self.s2)

    @property
    def joint(self) -> Expr:
        return self.likelihood * normal(theta, self.mu, self.tau2)

    @property
    def evidence(self) -> Expr:
        return over_line(self.joint)

    # Closed forms, which the theorems hold against the above.

    @property
    def marginal(self) -> Expr:
        return normal(self.ybar, self.mu, self.s2 + self.tau2)

    @property
    def weight(self) -> Expr:
        """a, the share of the estimate that comes from the group's own data."""
        return self.tau2 / (self.tau2 + self.s2)

    @property
    def estimate(self) -> Expr:
        return self.weight * self.ybar + (1 - self.weight) * self.mu

    @property
    def variance(self) -> Expr:
        return self.tau2 * self.s2 / (self.tau2 + self.s2)


def unit(prior_variance: Expr, y: Expr = 0) -> Group:
    """y | θ ~ N(θ, 1) and θ ~ N(0, prior_variance)."""
    return Group(*map(S, (y, 1, 0, prior_variance)))


def condition_two_point(mass: Expr) -> Model:
    """The posterior of `unit` at ȳ = 0, where t is 1 with probability `mass` and 4 otherwise."""
    variables = {
        t: Discrete(masses={1: mass, 4: 1 - mass}),
        theta: Normal(mean=0, variance=t),
        ybar: Normal(mean=theta, variance=1),
    }
    return Model(variables).condition({ybar: 0})


@dataclass(frozen=True)
class TwoPoint:
    """The prior variance is that of `first` with prior probability `mass`, and that of `second` otherwise."""

    first: Group
    second: Group
    mass: Expr = S.Half

    @property
    def joint(self) -> Expr:
        return self.mass * self.first.joint + (1 - self.mass) * self.second.joint

    @property
    def weight(self) -> Expr:
        """The posterior probability of `first`, by Bayes' rule."""
        return self.mass * self.first.evidence / over_line(self.joint)

    def moment(self, order: int) -> Expr:
        return average(theta**order, self.joint)

    def expected(self, at_first: Expr, at_second: Expr) -> Expr:
        """An expectation under the posterior weights."""
        return self.weight * at_first + (1 - self.weight) * at_second


J, j, k, tau = symbols("J j k tau")
y, v = IndexedBase("y"), IndexedBase("v")


@dataclass(frozen=True)
class Groups:
    """y[j] | θⱼ ~ N(θⱼ, v[j]) and θⱼ ~ N(μ, τ²) for j from 1 to `count`.

    μ is normal about 0 with precision `mu_precision`, and so flat when that is 0.
    """

    count: Expr = J
    tau2: Expr = tau2
    mu_precision: Expr = S.Zero

    def total(self, term: Expr) -> Expr:
        return Sum(term, (j, 1, self.count))

    def member(self, index: Expr, centre: Expr = mu) -> Group:
        return Group(y[index], v[index], centre, self.tau2)

    @property
    def likelihood(self) -> Expr:
        """The density of all the data given μ and τ², with each θⱼ integrated out."""
        return Product(self.member(j).marginal, (j, 1, self.count))

    @property
    def precision(self) -> Expr:
        """The precision of μ given τ²."""
        return self.mu_precision + self.total(1 / (v[j] + self.tau2))

    @property
    def pooled_mean(self) -> Expr:
        return self.total(y[j] / (v[j] + self.tau2)) / self.precision

    @property
    def misfit(self) -> Expr:
        """The weighted squares left after fitting μ. At τ² = 0 with μ flat, this is Cochran's Q."""
        return self.total(y[j] ** 2 / (v[j] + self.tau2)) - self.precision * self.pooled_mean**2

    @property
    def marginal(self) -> Expr:
        """The likelihood of τ², with μ integrated out against exp(−mu_precision μ²/2)."""
        scale = Product(2 * pi * (v[j] + self.tau2), (j, 1, self.count))
        return sqrt(2 * pi / (self.precision * scale)) * exp(-self.misfit / 2)

    def estimate(self, index: Expr) -> Expr:
        return self.member(index, self.pooled_mean).estimate

    def variance(self, index: Expr) -> Expr:
        member = self.member(index)
        return member.variance + (1 - member.weight) ** 2 / self.precision
