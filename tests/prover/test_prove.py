"""Each proof rule proves a true claim, and does not prove its false twin."""

import pytest
from symbolic_reference import x, y
from sympy import Derivative, Integral, Limit, Sum, asin, atan, exp, gamma, log, oo, pi, sin, sqrt, symbols

from poolproof import at_most, between, claim, equal, less, natural, nonnegative, positive, real
from poolproof.prover.prove import prove_claim
from poolproof.prover.rules import ProofRule

t = symbols("t")
GAUSSIAN = Integral(exp(-x * t**2), (t, -oo, oo))
GAMMA = Integral(t ** (x - 1) * exp(-t), (t, 0, oo))
BETA = Integral(t ** (x - 1) * (1 - t), (t, 0, 1))
LOGARITHM = Integral(1 / t, (t, 1, 1 + x))
ARCTANGENT = Integral(1 / (1 + t**2), (t, 0, x))
COMPOUND_INTEREST = Limit((1 + x / t) ** t, t, oo)

# A true and a false relation for x > 0, by the rule that the proof needs.
TWINS = {
    ProofRule.NORMAL_FORM: (equal(log(x**2), 2 * log(x)), equal(log(x**2), log(x) ** 2)),
    ProofRule.SIGN_INFERENCE: (less(0, x * exp(x) + 1), less(0, x * exp(x) - 1)),
    ProofRule.SMT: (at_most(2, x + 1 / x), less(2, x + 1 / x)),
    ProofRule.ENCLOSURE: (less(0, x * (exp(pi) - 23)), less(0, x * (exp(pi) - 24))),
    ProofRule.GAUSSIAN_MOMENTS: (equal(GAUSSIAN, sqrt(pi / x)), equal(GAUSSIAN, sqrt(2 * pi / x))),
    ProofRule.GAMMA_INTEGRAL: (equal(GAMMA, gamma(x)), equal(GAMMA, gamma(x + 1))),
    ProofRule.BETA_INTEGRAL: (equal(BETA, 1 / (x * (x + 1))), equal(BETA, 1 / x)),
    ProofRule.ANTIDERIVATIVE: (equal(LOGARITHM, log(1 + x)), equal(LOGARITHM, log(x))),
    ProofRule.COMPARISON_TEST: (
        less(Sum(t ** (-1 - x), (t, 1, oo)), oo),
        less(Sum(t**-x, (t, 1, oo)), oo),
    ),
    ProofRule.INTEGRAND_BOUND: (at_most(ARCTANGENT, x), at_most(ARCTANGENT, x / 2)),
    ProofRule.ASYMPTOTIC_EXPANSION: (equal(COMPOUND_INTEREST, exp(x)), equal(COMPOUND_INTEREST, exp(-x))),
    ProofRule.DIFFERENTIATION: (
        equal(Derivative(atan(x), x), 1 / (1 + x**2)),
        equal(Derivative(atan(x), x), 1 / (1 + x)),
    ),
}


def prove_relation(relation, over, given=()):
    statement = claim(relation, over=over, given=list(given))
    assert not statement.error
    return prove_claim(statement)


@pytest.mark.parametrize("rule", ProofRule)
def test_rule_proves_true_claim_and_rejects_false_twin(rule):
    true_relation, false_relation = TWINS[rule]
    assert rule in prove_relation(true_relation, {x: positive}).rules
    assert not prove_relation(false_relation, {x: positive}).is_proved


@pytest.mark.parametrize(
    ("relation", "valid_domain", "invalid_domain"),
    [
        (equal((x**2 + x) / x, x + 1), positive, nonnegative),
        (equal(log(x**2), 2 * log(x)), positive, real),
        (at_most(0, sqrt(x)), nonnegative, real),
        (at_most(0, asin(x) ** 2), between(-1, 1), between(-1, 2)),
        (equal(GAMMA, gamma(x)), positive, between(-1, 0)),
        (at_most(x, x**2), natural, nonnegative),
        (equal(abs(x), x), nonnegative, real),
    ],
    ids=["division", "logarithm", "root", "arcsine", "convergence", "integer", "switch"],
)
def test_proof_depends_on_domain(relation, valid_domain, invalid_domain):
    assert prove_relation(relation, {x: valid_domain}).is_proved
    assert not prove_relation(relation, {x: invalid_domain}).is_proved


def test_proof_requires_every_link_of_chain():
    assert prove_relation(less(0, x**2, x, 1), {x: between(0, 1)}).is_proved
    assert not prove_relation(less(0, x, x**2, 1), {x: between(0, 1)}).is_proved


def test_proof_uses_given_conditions():
    relation, over = less(x**2, y**2), {x: positive, y: positive}
    assert prove_relation(relation, over, [less(x, y)]).is_proved
    assert not prove_relation(relation, over, [at_most(x, y)]).is_proved


def test_two_sided_limit_requires_equal_one_sided_limits():
    assert prove_relation(equal(Limit(sin(x * t) / t, t, 0, "+-"), x), {x: positive}).is_proved
    assert not prove_relation(equal(Limit(x * abs(t) / t, t, 0, "+-"), x), {x: positive}).is_proved


def test_description_lists_decision_rule_last():
    result = prove_relation(equal(GAUSSIAN, sqrt(pi / x)), {x: positive})
    assert result.description == "Gaussian moments, then exact algebra"


def test_failed_proof_returns_countermodel():
    countermodel = prove_relation(less(2, x + 1 / x), {x: positive}).countermodel
    assert countermodel.values == {"x": 1}
    assert countermodel.is_certain


def test_omitted_hypothesis_suppresses_countermodel():
    hypothesis = less(1, ARCTANGENT)
    result = prove_relation(less(1, x), {x: positive}, [hypothesis])
    assert (result.is_proved, result.countermodel) == (False, None)
