from contextlib import nullcontext

import pytest
from flint import fmpq
from sympy import IndexedBase, S, symbols

from poolproof.engine.sides import Side
from poolproof.ir.definedness import Condition, GuardScope, RangeScope
from poolproof.ir.exceptions import DomainError
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget

j, k, t = symbols("j k t")
y = IndexedBase("y")
SCOPES = (
    GuardScope(t, frozenset({1})),
    RangeScope(j, S.One, S(3), is_integral=False),
    GuardScope(j - k, frozenset({-1, 1})),
)


@pytest.mark.parametrize(
    ("t_value", "skipped_index", "entries", "is_defined"),
    [(1, 1, (1, 2, 3), True), (1, 2, (1, 0, 3), True), (-1, 1, (1, 0, 3), True), (1, 1, (1, 0, 3), False)],
)
def test_division_fails_only_where_its_guards_hold(t_value, skipped_index, entries, is_defined):
    env = {"t": fmpq(t_value), "k": fmpq(skipped_index), "y": tuple(map(fmpq, entries))}
    conditions = (Condition(1 / y[j], SCOPES),)
    with nullcontext() if is_defined else pytest.raises(DomainError):
        Side(S.One, conditions, conditions).require_defined(
            EvaluationContext(Evaluator(WorkBudget(10**6)), env)
        )
