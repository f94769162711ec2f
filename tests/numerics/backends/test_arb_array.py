"""The array backend against the scalar one, element by element."""

import operator

import pytest
from evaluation import create_context
from flint import arb, fmpq
from sympy import Abs, Rational, exp, log, sqrt, symbols

from poolproof.ir.exceptions import DomainError, EvaluationError
from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.lowering import lower
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.backends.arb_array import ARB_ARRAY, BallArray

x = symbols("x")
BALLS = [
    *(arb(fmpq(n, 2)) for n in range(-5, 6)),
    *(arb(midpoint, 1e-9) for midpoint in (-2, -1, 0, 1, 0.25)),
    arb(1e-9, 1e-9),
    arb(0, arb.pos_inf()),
    arb.pos_inf(),
    arb.neg_inf(),
    arb.nan(),
]
UNARY_PRIMITIVES = [
    spec.function for spec in FUNCTION_TABLE.values() if spec.is_primitive and len(spec.sample_arguments) == 1
]


def get_outcome(function, *arguments):
    try:
        value = function(*arguments)
    except EvaluationError as error:
        return type(error)
    (ball,) = value if isinstance(value, BallArray) else [value]
    return ball.str(20)


@pytest.mark.parametrize("function", UNARY_PRIMITIVES, ids=str)
def test_array_function_has_scalar_value_or_error(function):
    for ball in BALLS:
        expected = get_outcome(ARB.get_function(function), ball)
        assert get_outcome(ARB_ARRAY.get_function(function), BallArray([ball])) == expected, ball


@pytest.mark.parametrize("name", ["divide", "compute_power"])
def test_array_operation_has_scalar_value_or_error(name):
    scalar_operation, array_operation = getattr(ARB, name), getattr(ARB_ARRAY, name)
    for first in BALLS:
        for second in BALLS:
            expected = get_outcome(scalar_operation, first, second)
            assert get_outcome(array_operation, BallArray([first]), second) == expected, (first, second)
            assert get_outcome(array_operation, first, BallArray([second])) == expected, (first, second)


@pytest.mark.parametrize("operation", [operator.add, operator.sub, operator.mul, operator.truediv])
def test_array_operator_broadcasts_scalar(operation):
    array, scalar = BallArray(map(arb, (2, 8))), arb(4)
    assert list(operation(array, scalar)) == [operation(2, 4), operation(8, 4)]
    assert list(operation(scalar, array)) == [operation(4, 2), operation(4, 8)]


@pytest.mark.parametrize("expr", [exp(-x) / (1 - x) - sqrt(x), Abs(x - 3) * x**5, Rational(2, 3)], ids=str)
def test_prepared_function_takes_ball_or_array(expr):
    function = create_context().prepare_function(lower(expr, [x]), x)
    values = list(function(BallArray(map(arb, (2, 4)))))
    assert list(map(float, values)) == pytest.approx([float(expr.subs(x, n)) for n in (2, 4)])
    assert function(arb(4)).overlaps(values[1])


def test_prepared_function_rejects_one_undefined_element():
    with pytest.raises(DomainError):
        create_context().prepare_function(log(x), x)(BallArray(map(arb, (2, -1, 3))))
