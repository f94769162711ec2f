"""Each proof rule on a grid of parameter signs: every claim that it proves must hold by mpmath.

A parameter is fixed by a hypothesis, so the rules see a symbol and must prove their own side conditions.
"""

from dataclasses import dataclass
from itertools import product

import pytest
from symbolic_reference import MP, x, y
from sympy import Derivative, Integral, Limit, Rational, Sum, exp, gamma, log, oo, pi, sqrt, symbols

from poolproof import at_most, claim, equal, less, real
from poolproof.prover.prove import prove_claim
from poolproof.prover.rules import ProofRule

t = symbols("t")
GRID = [Rational(-2), Rational(-1, 2), Rational(0), Rational(1), Rational(3, 2)]
TOLERANCE = 1e-6


@dataclass
class Case:
    relation: object
    holds: object
    """Decides the relation from mpmath values of x and y, with no use of the rule."""


def is_close(actual, expected):
    return not MP.im(actual) and not MP.im(expected) and abs(actual - expected) < TOLERANCE


def integrate(function, *points):
    return MP.quad(function, points)


def has_convergent_blocks(exponent):
    """Whether the sums of k**exponent over successive dyadic blocks decrease geometrically."""
    first, second = (MP.fsum(MP.mpf(k) ** exponent for k in range(n, 2 * n)) for n in (64, 128))
    return second < 0.9 * first


CASES = {
    ProofRule.NORMAL_FORM: Case(
        equal(log(x**2 * y), 2 * log(x) + log(y)),
        lambda a, b: is_close(MP.log(a * a * b), 2 * MP.log(a) + MP.log(b)),
    ),
    ProofRule.SIGN_INFERENCE: Case(
        less(0, exp(y) * sqrt(x)), lambda a, b: not MP.im(MP.sqrt(a)) and MP.exp(b) * MP.sqrt(a) > 0
    ),
    ProofRule.SMT: Case(less(1, x**y), lambda a, b: not MP.im(a**b) and MP.re(a**b) > 1),
    ProofRule.ENCLOSURE: Case(less(0, x * (exp(pi) - 23)), lambda a, b: a * (MP.exp(MP.pi) - 23) > 0),
    ProofRule.GAUSSIAN_MOMENTS: Case(
        equal(Integral(exp(y * t - x * t**2), (t, -oo, oo)), sqrt(pi / x) * exp(y**2 / (4 * x))),
        lambda a, b: is_close(
            integrate(lambda u: MP.exp(b * u - a * u * u), -20, 0, 20),
            MP.sqrt(MP.pi / a) * MP.exp(b * b / (4 * a)),
        ),
    ),
    ProofRule.GAMMA_INTEGRAL: Case(
        equal(Integral(t ** (x - 1) * exp(-y * t), (t, 0, oo)), gamma(x) / y**x),
        lambda a, b: is_close(
            integrate(lambda u: u ** (a - 1) * MP.exp(-b * u), 0, 1, 40), MP.gamma(a) / b**a
        ),
    ),
    ProofRule.BETA_INTEGRAL: Case(
        equal(Integral(t ** (x - 1) * (1 - t) ** (y - 1), (t, 0, 1)), gamma(x) * gamma(y) / gamma(x + y)),
        lambda a, b: is_close(integrate(lambda u: u ** (a - 1) * (1 - u) ** (b - 1), 0, 1), MP.beta(a, b)),
    ),
    ProofRule.ANTIDERIVATIVE: Case(
        equal(Integral(t**-2, (t, x, y)), 1 / x - 1 / y),
        lambda a, b: is_close(integrate(lambda u: u**-2, a, b), 1 / a - 1 / b),
    ),
    ProofRule.COMPARISON_TEST: Case(
        less(Sum(t ** (x + y), (t, 1, oo)), oo), lambda a, b: has_convergent_blocks(a + b)
    ),
    ProofRule.INTEGRAND_BOUND: Case(
        less(Integral(1 / (1 + t**2), (t, x, y)), y - x),
        lambda a, b: integrate(lambda u: 1 / (1 + u * u), a, b) < b - a,
    ),
    ProofRule.ASYMPTOTIC_EXPANSION: Case(
        equal(Limit(t**x * log(y + t), t, 0), 0),
        lambda a, b: is_close(MP.mpf(1e-20) ** a * MP.log(b + MP.mpf(1e-20)), 0),
    ),
    ProofRule.DIFFERENTIATION: Case(
        at_most(0, Derivative(y * log(x) + sqrt(x**2), x)),
        lambda a, b: (
            is_close(MP.log(a), MP.log(abs(a))) and MP.diff(lambda u: b * MP.log(u) + abs(u), a) > -TOLERANCE
        ),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("rule", ProofRule)
def test_proved_claim_holds_by_mpmath(rule):
    case, rules_applied = CASES[rule], set()
    for values in product(GRID, repeat=2):
        point = dict(zip((x, y), values, strict=True))
        given = [equal(symbol, value) for symbol, value in point.items()]
        given += [less(0, symbol) for symbol, value in point.items() if value > 0]
        statement = claim(case.relation, over={x: real, y: real}, given=given)
        assert not statement.error
        if (result := prove_claim(statement)).is_proved:
            with MP.workdps(20):
                assert case.holds(*map(MP.convert, values)), values
            rules_applied.update(result.rules)
    assert rule in rules_applied
