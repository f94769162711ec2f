import pytest
import sympy
from evaluation import create_context
from flint import fmpq
from sympy import Abs, Integral, Rational, Sum, exp, floor, log, sqrt, symbols

from poolproof.ir.exceptions import DomainError
from poolproof.ir.lowering import lower
from poolproof.numerics.precision import BudgetExceededError

x, t, k = symbols("x t k")
INTEGRAL = Integral(exp(t), (t, 0, 1))


def test_rigor_depends_only_on_current_evaluation():
    context = create_context(x=2)
    exprs = [exp(x), INTEGRAL + x, INTEGRAL + x, Sum(exp(k), (k, 1, 9)), Sum(k * INTEGRAL, (k, 1, 2))]
    assert [context.enclose(lower(expr)).is_rigorous for expr in exprs] == [True, False, False, True, False]


@pytest.mark.parametrize(("expr", "expected"), [(log(-x), True), (log(INTEGRAL - x), False)])
def test_domain_error_carries_rigor(expr, expected):
    with pytest.raises(DomainError) as error:
        create_context(x=2).enclose(lower(expr))
    assert error.value.is_rigorous is expected


def test_sign_is_decided_beyond_working_precision():
    assert create_context(x=fmpq(1, 10**30)).get_sign(exp(x) - 1 - x) == 1
    assert create_context(x=2).get_sign(log(x**2) - 2 * log(x)) == 0


def test_floor_is_exact_at_integer():
    assert create_context(x=2).get_floor(log(x**3) / log(x)) == 3


def test_zero_test_propagates_exhausted_budget():
    expr = lower(Sum(k, (k, 1, 1000)) - 500500)
    assert create_context().is_exactly_zero(expr)
    with pytest.raises(BudgetExceededError):
        create_context(work=600).is_exactly_zero(expr)


def test_partial_evaluation_resolves_cases_and_unrolls():
    expr = lower(Abs(x - 3) * t + floor(sqrt(x)) + Sum(t**k / k, (k, 2, x + 1)))
    assert create_context(x=2).partially_evaluate(expr) == t + 1 + t**2 / 2 + Rational(1, 3) * t**3


def test_oracle_cache_recomputes_only_for_new_answers():
    signs = []

    def select_branch(expr, oracle):
        signs.append(oracle.get_sign(expr))
        return signs[-1]

    contexts = map(create_context().bind_values, ({x: fmpq(value)} for value in (1, 5, -2, 0, -7)))
    results = [context.memoize_by_oracle_answers(select_branch, x) for context in contexts]
    assert (results, signs) == ([1, 1, -1, 0, -1], [1, -1, 0])


def test_floor_of_value_beyond_working_precision_is_exact():
    assert create_context().get_floor(sympy.Pow(4, sympy.Rational(501, 2), evaluate=False)) == 2**501
