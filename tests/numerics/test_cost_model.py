"""Work that depends on the arguments of a call is charged, and a call that is too expensive is refused."""

import pytest
import sympy
from evaluation import assert_encloses, create_context
from flint import fmpq
from sympy import Rational, pi

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.numerics.backends.rational import RATIONAL
from poolproof.numerics.precision import BudgetExceededError

a, x, k = sympy.symbols("a x k")


@pytest.mark.parametrize("function", [sympy.zeta, sympy.besseli, sympy.polylog])
def test_special_function_with_large_parameter_exceeds_small_budget(function):
    expr = lower(function(a, x))
    assert create_context(work=1000, a=2, x=fmpq(1, 2)).evaluate(expr).is_finite()
    with pytest.raises(BudgetExceededError):
        create_context(work=1000, a=-2000, x=2000).evaluate(expr)


def test_zeta_refuses_huge_negative_order():
    with pytest.raises(InconclusiveError):
        create_context(a=-(10**9), x=2).evaluate(lower(sympy.zeta(a, x)))


def test_polygamma_reflects_huge_negative_argument():
    context = create_context(x=fmpq(1, 2) - 2**70)
    assert_encloses(context.evaluate(lower(sympy.polygamma(1, x))), pi**2 - Rational(1, 2**70))


def test_exact_product_is_charged_by_its_length():
    expr = lower(sympy.Product(x + k, (k, 1, 200)))
    assert create_context(work=5000, x=0).evaluate(expr, RATIONAL) == int(sympy.factorial(200))
    with pytest.raises(BudgetExceededError):
        create_context(work=5000, x=2**4000).evaluate(expr, RATIONAL)
