"""The enclosures and the work limits of a proof."""

import pytest
from symbolic_reference import evaluate_reference, x
from sympy import exp, log, pi, sqrt

from poolproof.ir.exceptions import InconclusiveError
from poolproof.prover import state
from poolproof.symbolic.sign_inference import NONNEGATIVE


@pytest.mark.parametrize("constant", [pi, log(2) - 1, exp(sqrt(163) * pi)], ids=str)
def test_enclosure_contains_constant(constant):
    lower, upper = map(evaluate_reference, state.ConstantEvaluator().get_enclosure(constant))
    assert lower < evaluate_reference(constant) < upper
    assert upper - lower < 1e-10 * abs(upper)


def test_exhausted_budget_gives_no_sign_or_enclosure(monkeypatch):
    assert state.ConstantEvaluator().get_sign(exp(pi) - 23) == 1
    monkeypatch.setattr(state.EvaluationContext, "evaluate", lambda *_: state.WorkBudget(0).charge(1))
    assert state.ConstantEvaluator().get_sign(exp(pi) - 23) is None
    assert state.ConstantEvaluator().get_enclosure(exp(pi) - 23) is None


def test_query_count_is_limited(monkeypatch):
    monkeypatch.setattr(state, "MAX_QUERY_COUNT", 1)
    proof_state = state.ProofState()
    assert proof_state.query_solver({}, x**2, NONNEGATIVE).is_proved
    with pytest.raises(InconclusiveError):
        proof_state.query_solver({}, x**2, NONNEGATIVE)
