"""The steps of a proof are readable, and each is true according to the mpmath reference."""

import pickle

import pytest
from sympy import (
    Abs,
    Derivative,
    Integral,
    Limit,
    Max,
    Piecewise,
    Rational,
    Sum,
    exp,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
)

from poolproof import at_most, check, claim, counterexample, equal, less, positive
from poolproof.claims.results import StepKind
from poolproof.ir.nodes import Expm1, GammaRatio, Log1p, ReciprocalGamma, build_guard
from poolproof.prover.inert_form import InertConverter
from poolproof.prover.prove import prove_claim
from poolproof.prover.rules import ProofRule
from poolproof.prover.steps import MAX_STEP_COUNT, OMITTED, format_steps
from poolproof.prover.trace import Elimination, SignFact
from poolproof.reference.evaluation import evaluate_reference

x, t = symbols("x t")
POINT = {x: Rational(7, 5)}
GAUSSIAN = equal(Integral(exp(-x * t**2), (t, -oo, oo)), sqrt(pi / x))
RELATIONS = {
    "gaussian": GAUSSIAN,
    "gamma": equal(Integral(t**x * exp(-t), (t, 0, oo)), gamma(x + 1)),
    "beta": equal(Integral(t**x * (1 - t), (t, 0, 1)), 1 / ((x + 1) * (x + 2))),
    "shadowed_variable": equal(Integral(1 / x, (x, 1, 1 + x)), log(1 + x)),
    "sum": equal(Sum(x**t, (t, 0, 2)), 1 + x + x**2),
    "limit": equal(Limit((1 + x / t) ** t, t, oo), exp(x)),
    "derivative": equal(Derivative(x * log(x), (x, 2)), 1 / x),
    "derivative_at_point": equal(Derivative(sin(x * t), t).subs(t, 0), x),
}


def get_steps(relation):
    proof = prove_claim(claim(relation, over={x: positive}))
    assert proof.is_proved
    return format_steps(proof.facts, proof.placeholders, [x])


def evaluate_number(expr):
    return float(evaluate_reference(expr, POINT, 64).value)


@pytest.mark.parametrize("name", RELATIONS)
def test_rule_result_equals_operator(name):
    proof = prove_claim(claim(RELATIONS[name], over={x: positive}))
    convert = InertConverter(proof.placeholders, [x, t]).convert
    eliminations = [fact for fact in proof.facts if isinstance(fact, Elimination)]
    assert eliminations
    for fact in eliminations:
        expected = evaluate_number(convert(fact.operator))
        assert evaluate_number(convert(fact.value)) == pytest.approx(expected, rel=1e-7)


@pytest.mark.parametrize("name", RELATIONS)
def test_steps_have_no_duplicates_or_internal_names(name):
    steps = get_steps(RELATIONS[name])
    assert len({step.text for step in steps}) == len(steps)
    assert steps[-1].kind is StepKind.CONCLUSION
    for step in steps:
        assert not any(word in step.text + step.latex for word in ("#", "Node", "Switch", "Guarded"))


@pytest.mark.parametrize(
    ("node", "expected"),
    [
        (Log1p(x), log(1 + x)),
        (2 * Expm1(x), 2 * exp(x) - 2),
        (1 / GammaRatio(x, 2), 1 / (x * (x + 1))),
        (ReciprocalGamma(x), 1 / gamma(x)),
        (build_guard(x - 1, {0, 1}, x, x**2), x),
        (build_guard(x - 2, {1}, x, x**2), x**2),
    ],
)
def test_inert_form_preserves_value(node, expected):
    actual = InertConverter({}, [x]).convert(node)
    assert evaluate_number(actual) == pytest.approx(evaluate_number(expected))


def test_result_lists_premise_rule_and_conclusion():
    steps = check(claim(GAUSSIAN, over={x: positive}), examples=3).proof_steps
    assert "x > 0" in [step.text for step in steps if step.kind is StepKind.CONDITION]
    assert [step.title for step in steps if step.kind is StepKind.RULE] == ["By Gaussian moments"]
    assert pickle.loads(pickle.dumps(steps)) == steps


def test_each_link_names_its_own_rule():
    steps = get_steps(at_most(0, 2 * x, x**2 + 1))
    assert [step.title for step in steps] == ["By the signs of the parts", "By z3"]


def test_condition_in_range_states_its_scope():
    steps = get_steps(equal(Integral(1 / t, (t, x, 2 * x)), log(2)))
    assert any(step.text.startswith("t ≠ 0 where ") for step in steps)


def test_undefined_case_prints_as_empty():
    steps = get_steps(less(0, Piecewise((x, x**2 - x + 1 > 0))))
    assert any(step.text.startswith("there is no point where") for step in steps)


def test_convergent_integral_prints_without_placeholder():
    steps = get_steps(less(0, Integral(exp(-t) / (x + t), (t, 0, oo))))
    assert any(step.text.endswith("converges") for step in steps)
    assert "Integral" in steps[-1].text
    assert not any("#" in step.text for step in steps)


def test_switch_prints_as_absolute_value_or_cases():
    latex = get_steps(at_most(0, Abs(x - 1) + Max(x, 2)))[-1].latex
    assert r"\left|" in latex
    assert "cases" in latex


def test_failed_attempt_leaves_no_facts():
    # The normal form asks for the sign of x, and fails. z3 then proves the link alone.
    proof = prove_claim(claim(at_most(Abs(x), x**2 + 1), over={x: positive}))
    assert proof.facts[-1].rules == (ProofRule.SMT,)
    assert not any(isinstance(fact, SignFact) for fact in proof.facts)


def test_large_proof_is_elided():
    steps = get_steps(less(0, Sum(1 / (x + t) + exp(x * t), (t, 1, 63))))
    assert len(steps) == MAX_STEP_COUNT + 2
    assert OMITTED.text in steps[-1].text


def test_counterexample_has_evaluation_step():
    (step,) = check(counterexample(claim(less(x, x**2), over={x: positive}), at={x: 1})).proof_steps
    assert (step.kind, step.text) == (StepKind.EVALUATION, "left = 1, right = 1 at x = 1")


def test_refuted_claim_has_no_steps():
    assert check(claim(less(x, x**2), over={x: positive})).proof_steps == ()
