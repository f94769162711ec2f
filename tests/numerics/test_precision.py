import pytest
from flint import ctx

from poolproof.ir.exceptions import EvaluationError, InsufficientPrecisionError
from poolproof.numerics.precision import (
    BudgetExceededError,
    WorkBudget,
    retry_with_higher_precision,
    working_precision,
)


def test_budget_error_is_not_evaluation_error():
    assert not issubclass(BudgetExceededError, EvaluationError)


def test_budget_remains_usable_after_refused_charge():
    budget = WorkBudget(10_000)
    with pytest.raises(BudgetExceededError):
        budget.charge(1e9)
    budget.charge(100)
    assert not budget.is_exhausted


def test_budget_charges_more_at_higher_precision():
    low, high = WorkBudget(1e9), WorkBudget(1e9)
    low.charge(100)
    with working_precision(4000):
        high.charge(100)
    assert high.spent > 10 * low.spent


def test_only_allocate_exceeds_enclosing_limit():
    budget = WorkBudget(100)
    with budget.allocate(1e6):
        budget.charge(1000)
    assert budget.is_exhausted
    with pytest.raises(BudgetExceededError), budget.limit_to(1e6):
        budget.charge(1)


def test_retry_doubles_precision_up_to_maximum():
    attempts, initial_bits = [], ctx.prec

    def record_and_fail():
        attempts.append(ctx.prec)
        raise InsufficientPrecisionError

    with pytest.raises(InsufficientPrecisionError):
        retry_with_higher_precision(record_and_fail, 100, 500)
    assert (attempts, ctx.prec) == ([100, 200, 400, 500], initial_bits)
