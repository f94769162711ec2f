import pytest
from evaluation import assert_encloses, create_context
from flint import arb
from sympy import Abs, E, Integral, Rational, exp, floor, log, oo, pi, sin, sqrt, symbols

from poolproof.ir.exceptions import ConvergentValueUnknownError, DomainError
from poolproof.ir.lowering import lower
from poolproof.numerics.evaluator import Method
from poolproof.numerics.precision import BudgetExceededError

x = symbols("x")


@pytest.mark.parametrize("method", Method)
@pytest.mark.parametrize(
    ("expr", "low", "high", "expected"),
    [
        (Abs(x), 2, -1, Rational(-5, 2)),
        (1 / sqrt(Abs(x)), -1, 1, 4),
        (sin(x) / x, 0, oo, pi / 2),
        (sin(x**2), 0, oo, sqrt(pi / 8)),
        (1 / (x * log(x) ** 2), E, oo, 1),
        (floor(x) * exp(-x), 0, oo, 1 / (E - 1)),
        (exp(-(log(x) ** 2)) / x, 0, oo, sqrt(pi)),
        (1 / (1 + (x - 10**6) ** 2), -oo, oo, pi),
    ],
    ids=str,
)
def test_integral_encloses_closed_form(expr, low, high, expected, method):
    context, integral = create_context(method), lower(Integral(expr, (x, low, high)))
    assert_encloses(context.evaluate(integral), expected, accuracy_bits=85)


def test_integral_diverges_at_interior_pole():
    assert create_context().evaluate(lower(Integral(1 / x**2, (x, -1, 1)))) == arb.pos_inf()


@pytest.mark.parametrize(
    ("expr", "low", "high"), [(1 / x, -1, 1), (sin(x), 0, oo), (sqrt(x), -2, -1)], ids=str
)
def test_undefined_integral_raises_domain_error(expr, low, high):
    with pytest.raises(DomainError):
        create_context().evaluate(lower(Integral(expr, (x, low, high))))


def test_convergence_is_reported_when_budget_runs_out():
    integral = lower(Integral(sin(10**4 * x) * exp(x), (x, 0, 1)))
    with pytest.raises(ConvergentValueUnknownError):
        create_context(work=20_000).evaluate(integral)
    with pytest.raises(BudgetExceededError):
        create_context(work=200).evaluate(integral)
