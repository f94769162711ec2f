"""Lowering and differentiation preserve values. SymPy's `evalf` and mpmath are the references."""

import mpmath
import pytest
from flint import arb, fmpq
from sympy import And, Derivative, Integral, Or, Piecewise, Rational, Subs, Sum, erf, erfc, sin, symbols

from poolproof.ir.differentiation import differentiate
from poolproof.ir.exceptions import DomainError
from poolproof.ir.functions import FUNCTION_TABLE, get_spec
from poolproof.ir.lowering import lower
from poolproof.ir.nodes import FiniteDifference, IntegralNode, apply_unevaluated, substitute_variable
from poolproof.ir.traversal import contains_node, get_free_symbols, get_subexpressions
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, working_precision

x, y, k = symbols("x y k")
PUBLIC_SPECS = {spec.name: spec for spec in FUNCTION_TABLE.values() if not spec.is_internal}


def evaluate(expr, **values):
    point = {name: fmpq(value.p, value.q) for name, value in values.items()}
    with working_precision(150):
        return EvaluationContext(Evaluator(WorkBudget(1e7)), point).evaluate(expr)


def assert_close(actual, expected):
    assert abs(actual - float(expected)) < 1e-12 * (1 + abs(float(expected)))


def build_call(spec):
    """The call with x as its last argument, and the value of x."""
    *parameters, value = spec.sample_arguments
    return spec.function(*parameters, x), value


def call_mpmath(spec, value):
    def convert(argument):
        return (
            tuple(map(convert, argument))
            if isinstance(argument, tuple)
            else mpmath.mpf(argument.p) / argument.q
        )

    arguments = [*map(convert, spec.sample_arguments[:-1]), value]
    if isinstance(spec.mpmath, str):
        return getattr(mpmath, spec.mpmath)(*arguments)
    return spec.mpmath(mpmath.mp, *arguments)


@pytest.mark.parametrize("name", PUBLIC_SPECS)
def test_function_lowers_to_primitives_with_the_value_in_mpmath(name):
    call, value = build_call(spec := PUBLIC_SPECS[name])
    lowered = lower(call)
    assert all(get_spec(type(part)).is_primitive for part in get_subexpressions(lowered) if part.is_Function)
    assert_close(evaluate(lowered, x=value), mpmath.re(call_mpmath(spec, mpmath.mpf(value.p) / value.q)))


@pytest.mark.parametrize("name", [name for name, spec in PUBLIC_SPECS.items() if spec.is_primitive])
def test_derivative_matches_mpmath(name):
    call, value = build_call(spec := PUBLIC_SPECS[name])
    expected = mpmath.diff(lambda point: call_mpmath(spec, point), mpmath.mpf(value.p) / value.q)
    assert_close(evaluate(differentiate(lower(call), x), x=value), mpmath.re(expected))


@pytest.mark.parametrize("name", [name for name, spec in PUBLIC_SPECS.items() if spec.elementary_form])
def test_elementary_form_has_the_same_value(name):
    call, value = build_call(spec := PUBLIC_SPECS[name])
    assert_close(evaluate(spec.elementary_form(*call.args), x=value), call.subs(x, value).evalf(20))


@pytest.mark.parametrize("value", [Rational(n, 2) for n in (-4, 0, 1, 2, 6)])
def test_piecewise_selects_the_first_true_condition(value):
    expr = Piecewise((1, And(x > 0, x < 1)), (2, Or(x >= 3, x <= -2)), (x, True))
    assert_close(evaluate(lower(expr), x=value), expr.subs(x, value))


def test_piecewise_without_a_true_condition_is_undefined():
    with pytest.raises(DomainError):
        evaluate(lower(Piecewise((1, x > 0))), x=Rational(-1))


def test_bound_variable_does_not_capture_a_parameter():
    lowered = lower(k * Sum(k, (k, 1, 3)))
    assert_close(evaluate(lowered, k=Rational(10)), 60)
    assert get_free_symbols(substitute_variable(lowered, k, y)) == {y}


def test_substitution_is_simultaneous():
    assert_close(evaluate(lower(Subs(x - y, (x, y), (y, x))), x=Rational(1), y=Rational(5)), 4)


def test_tail_probability_is_lowered_without_cancellation():
    assert lower(1 + erf(x)) == apply_unevaluated(erfc, -x)
    assert evaluate(lower(1 + erf(x)), x=Rational(-30)) > arb(0)


def test_derivative_under_an_integral_sign_is_left_to_the_numerics():
    formula = lower(Derivative(Integral(sin(x * y), (y, 0, 1)), x)).formula
    assert isinstance(formula, FiniteDifference)
    assert contains_node(formula.body, IntegralNode)
