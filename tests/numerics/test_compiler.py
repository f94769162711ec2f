import pytest
from evaluation import assert_encloses, create_context
from flint import arb, fmpq
from sympy import (
    Abs,
    IndexedBase,
    Piecewise,
    Product,
    Rational,
    Sum,
    Tuple,
    cot,
    exp,
    gamma,
    log,
    sqrt,
    symbols,
)

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.numerics.backends.float64 import FLOAT64
from poolproof.numerics.backends.interval import INTERVAL
from poolproof.numerics.precision import BudgetExceededError

x, j, k, n = symbols("x j k n")
y = IndexedBase("y")


@pytest.mark.parametrize(
    "expr",
    [
        exp(x) / (1 + exp(x)) + sqrt(1 + exp(x)),
        x ** Rational(-3, 2) + x**x + (x - 1) ** -3,
        1 / gamma(x) + Abs(log(x)),
        Sum(Sum(exp(x) * log(j + k) * log(k), (j, 1, 3)), (k, 1, 4)),
        Product(sqrt(k) + exp(x), (k, 1, 5)),
        Piecewise((exp(x), x > 1), (exp(x) + 1, True)) + exp(x),
    ],
    ids=str,
)
def test_compiled_expression_agrees_with_sympy(expr):
    context, expected = create_context(x=fmpq(2, 7)), expr.doit().subs(x, Rational(2, 7))
    assert_encloses(context.evaluate(lower(expr)), expected)
    for backend in (INTERVAL, FLOAT64):
        actual = backend.to_ball(context.evaluate(lower(expr), backend))
        assert float(actual) == pytest.approx(float(expected), rel=1e-12)


def test_rational_subexpression_has_no_cancellation():
    context = create_context(x=fmpq(1, 3 * 10**80))
    assert_encloses(context.evaluate((1 + x) ** 2 - 1 - 2 * x), Rational(1, 9 * 10**160))


@pytest.mark.parametrize(
    "expr", [Sum(k * log(x), (k, 1, n)), Sum(Piecewise((log(x), k > 5), (0, True)), (k, 1, 3))]
)
def test_hoisting_does_not_evaluate_skipped_code(expr):
    assert create_context(x=-1, n=0).evaluate(lower(expr)) == 0


@pytest.mark.parametrize("expr", [1 / (x + 1), sqrt(x), x ** Rational(1, 3), y[x], y[3]], ids=str)
def test_undefined_expression_raises_domain_error(expr):
    with pytest.raises(DomainError):
        create_context(x=-1, y=(fmpq(1), fmpq(2))).evaluate(expr)


def test_reversed_sum_is_inconclusive():
    with pytest.raises(InconclusiveError):
        create_context(n=-3).evaluate(lower(Sum(k, (k, 1, n))))


def test_loop_charges_budget():
    with pytest.raises(BudgetExceededError):
        create_context(work=100).evaluate(lower(Sum(exp(k), (k, 1, 1000))))


def test_tuple_compiles_to_tuple_of_values():
    assert create_context(x=4).evaluate(Tuple(x, Tuple(sqrt(x)), Tuple())) == (arb(4), (arb(2),), ())


def test_unlowered_function_compiles_by_its_definition():
    assert_encloses(create_context(x=1).evaluate(cot(x)), cot(1))
