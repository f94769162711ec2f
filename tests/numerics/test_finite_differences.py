import pytest
from evaluation import assert_encloses, create_context
from sympy import Abs, Integer, Rational, exp, sin, sqrt, symbols

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.ir.nodes import FiniteDifference

x = symbols("x")


def differentiate_numerically(expr, point, order=1):
    return create_context().evaluate(FiniteDifference(lower(expr), x, Rational(point), Integer(order)))


@pytest.mark.parametrize("order", [1, 2, 3])
def test_difference_encloses_symbolic_derivative(order):
    expr, point = exp(x) * sin(3 * x), Rational(2, 7)
    assert_encloses(differentiate_numerically(expr, point, order), expr.diff(x, order).subs(x, point))


def test_difference_handles_nonsmooth_subexpression():
    assert_encloses(differentiate_numerically(Abs(x) ** 3, 0), 0)


def test_difference_rejects_corner():
    with pytest.raises(DomainError):
        differentiate_numerically(Abs(x), 0)


def test_difference_is_inconclusive_at_domain_boundary():
    with pytest.raises(InconclusiveError):
        differentiate_numerically(sqrt(x), 0)
