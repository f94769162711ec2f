import numpy as np
import pytest
from scipy.signal import lfilter
from sympy import Rational, symbols

from poolproof import InvalidInput, Model, Verdict, between, check, claim, positive, real, samples_from
from poolproof.claims.results import ReasonCode
from poolproof.distributions import Bernoulli, Beta, Gamma, Mixture, Normal, Pareto, PointMass, Poisson
from poolproof.engine.mutation import generate_mutants
from poolproof.reporting.plots.model import PlotKind
from poolproof.reporting.plots.selection import illustrate_claim
from poolproof.settings import Settings

a, b, theta, y = symbols("a b theta y")
STANDARD_NORMAL = Normal(mean=0, sd=1)
ZERO_INFLATED = Mixture(
    weights=[Rational(1, 4), Rational(3, 4)], components=[PointMass(value=0), STANDARD_NORMAL]
)


def build_gamma_claim(sample):
    return claim(samples_from(sample, Gamma(shape=a, rate=b)), over={a: between(1, 9), b: between(1, 9)})


def sample_gamma(rng, size, a, b):
    return rng.gamma(a, 1 / b, size)


def sample_rate_as_scale(rng, size, a, b):
    return rng.gamma(a, b, size)


def sample_antithetic(rng, size):
    half = rng.normal(size=size // 2)
    return np.concatenate([half, -half])


def sample_autoregressive(rng, size):
    return lfilter([np.sqrt(1 - 0.2**2)], [1, -0.2], rng.normal(size=size))


CORRECT_SAMPLERS = {
    "float32": (lambda rng, size: rng.standard_normal(size, dtype=np.float32), STANDARD_NORMAL),
    "discrete": (lambda rng, size: rng.poisson(3, size), Poisson(rate=3)),
    "boolean": (lambda rng, size: rng.random(size) < 0.25, Bernoulli(p=Rational(1, 4))),
    "mixed": (lambda rng, size: rng.normal(size=size) * (rng.random(size) < 0.75), ZERO_INFLATED),
    "underflow": (lambda rng, size: rng.gamma(1e-6, 1e9, size), Gamma(shape=Rational(1, 10**6), scale=10**9)),
    "overflow": (lambda rng, size: rng.random(size) ** -1e3, Pareto(shape=Rational(1, 1000), scale=1)),
    "narrow": (lambda rng, size: rng.normal(1e12, 1e-12, size), Normal(mean=10**12, sd=Rational(1, 10**12))),
    "rounds-to-one": (lambda rng, size: rng.beta(1, 0.01, size), Beta(a=1, b=Rational(1, 100))),
}
FAULTY_SAMPLERS = {
    "small-shift": (lambda rng, size: rng.normal(0.0125, 1, size), STANDARD_NORMAL),
    "off-by-one": (lambda rng, size: rng.poisson(3, size) + 1, Poisson(rate=3)),
    "atom-weight": (lambda rng, size: rng.normal(size=size) * (rng.random(size) < 0.7), ZERO_INFLATED),
    "constant": (lambda rng, size: np.full(size, 9.0), STANDARD_NORMAL),
    "infinite": (lambda rng, size: np.full(size, np.inf), STANDARD_NORMAL),
    "repeated": (lambda rng, size: np.repeat(rng.normal(size=size // 2), 2), STANDARD_NORMAL),
    "tiled": (lambda rng, size: np.resize(rng.normal(size=100_003), size), STANDARD_NORMAL),
    "sorted": (lambda rng, size: np.sort(rng.normal(size=size)), STANDARD_NORMAL),
    "antithetic": (sample_antithetic, STANDARD_NORMAL),
    "autocorrelated": (sample_autoregressive, STANDARD_NORMAL),
    "reseeded": (lambda rng, size: np.random.default_rng(1).normal(size=size), STANDARD_NORMAL),
    "nan": (lambda rng, size: np.log(rng.normal(size=size)), STANDARD_NORMAL),
    "column": (lambda rng, size: rng.normal(size=(size, 1)), STANDARD_NORMAL),
    "scalar": (lambda rng, size: rng.normal(), STANDARD_NORMAL),
    "text": (lambda rng, size: "draws", STANDARD_NORMAL),
    "exception": (lambda rng, size: rng.normal(0, -1, size), STANDARD_NORMAL),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", CORRECT_SAMPLERS)
def test_correct_sampler_is_tested(name):
    assert check(claim(samples_from(*CORRECT_SAMPLERS[name]))).verdict is Verdict.TESTED


@pytest.mark.parametrize("name", FAULTY_SAMPLERS)
def test_faulty_sampler_is_refuted(name):
    assert check(claim(samples_from(*FAULTY_SAMPLERS[name]))).reason_code is ReasonCode.RELATION_FAILS


@pytest.mark.slow
def test_unbounded_domain_gives_no_false_blame():
    relation = samples_from(sample_gamma, Gamma(shape=a, rate=b))
    assert check(claim(relation, over={a: positive, b: positive})).verdict is Verdict.TESTED


def test_posterior_marginal_rejects_variance_as_sd():
    model = Model({theta: STANDARD_NORMAL, y: Normal(mean=theta, sd=1)})
    posterior = model.condition({y: y}).marginal(theta)

    def check_scale(scale):
        relation = samples_from(lambda rng, size, y: rng.normal(y / 2, scale, size), posterior)
        return check(claim(relation, over={y: real}), at={y: 1}).verdict

    assert (check_scale(0.5**0.5), check_scale(0.5)) == (Verdict.TESTED, Verdict.REFUTED)


def test_global_random_state_is_undecided():
    shared = np.random.default_rng(0)
    result = check(claim(samples_from(lambda rng, size: shared.normal(size=size), STANDARD_NORMAL)))
    assert result.reason_code is ReasonCode.UNDECIDED_POINT


def test_invalid_parameter_is_undefined():
    relation = samples_from(lambda rng, size, a: rng.poisson(a, size), Poisson(rate=a))
    assert check(claim(relation, over={a: real}), at={a: -1}).reason_code is ReasonCode.UNDEFINED


def test_draws_depend_on_seed_and_point_only():
    faulty = build_gamma_claim(sample_rate_as_scale)
    result = check(faulty, seed=1)
    assert check(faulty, seed=1, at=result.witness).reason == result.reason
    assert check(faulty, seed=2, at=result.witness).reason != result.reason


def test_malformed_relation_is_rejected():
    with pytest.raises(InvalidInput):
        claim(samples_from(lambda size: size, STANDARD_NORMAL))
    with pytest.raises(InvalidInput):
        claim(samples_from(lambda rng, size: size, a))


def test_claim_prints_as_written():
    correct = build_gamma_claim(sample_gamma)
    assert repr(correct).startswith("sample_gamma samples from Gamma(shape=a, rate=b) for ")
    assert correct.latex.startswith(r"\mathtt{sample\_gamma} \sim \operatorname{Gamma}")


@pytest.mark.slow
def test_mutants_are_refuted():
    mutants = generate_mutants(build_gamma_claim(sample_gamma))
    assert any(mutant.may_survive for mutant in mutants)
    assert {mutant.run(Settings()).verdict for mutant in mutants} == {Verdict.REFUTED}


@pytest.mark.parametrize(("sample", "is_faulty"), [(sample_gamma, False), (sample_rate_as_scale, True)])
def test_plot_shows_both_cdfs(sample, is_faulty):
    gamma_claim = build_gamma_claim(sample)
    _, plot = illustrate_claim(gamma_claim, check(gamma_claim, at={a: 2, b: 2}), Settings())
    expected, actual = (np.array(series.y_values) for series in plot.series)
    assert plot.kind is PlotKind.SAMPLER_CDF
    assert (np.abs(expected - actual).max() > 0.05) == is_faulty
