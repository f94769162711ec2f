import pytest
from sympy import Rational, digamma, log, loggamma, symbols

from poolproof import check, claim, equal, kl_divergence, positive
from poolproof.distributions import Beta, Gamma, Uniform

a, b, c = symbols("a b c")
GAMMA_DIVERGENCE = kl_divergence(Gamma(shape=a, rate=b), Gamma(shape=a, rate=c))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("query", "expected", "mistaken"),
    [
        (GAMMA_DIVERGENCE, a * (log(b / c) + c / b - 1), a * (log(b / c) + b / c - 1)),
        (
            kl_divergence(Beta(a=a, b=1), Beta(a=c, b=1)),
            log(a / c) + (c - a) / a,
            log(a / c) + (c - a) / c,
        ),
        (
            Gamma(shape=a, rate=b).entropy,
            a - log(b) + loggamma(a) + (1 - a) * digamma(a),
            a + log(b) + loggamma(a) + (1 - a) * digamma(a),
        ),
    ],
)
def test_log_density_with_symbolic_powers(query, expected, mistaken):
    over = dict.fromkeys((a, b, c), positive)
    assert check(claim(equal(query, expected), over=over), examples=10)
    assert check(claim(equal(query, mistaken), over=over), examples=10).verdict == "refuted"


def test_divergence_is_not_finite_outside_support():
    divergence = kl_divergence(Beta(a=Rational(5, 2), b=1), Uniform(low=0, high=Rational(1, 2)))
    assert check(claim(equal(divergence, 1))).values[0] == "oo"
