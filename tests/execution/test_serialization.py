import pytest
from sympy import (
    Add,
    Identity,
    Integral,
    Inverse,
    MatAdd,
    MatMul,
    MatrixSymbol,
    Max,
    Mul,
    Piecewise,
    Pow,
    Rational,
    Sum,
    Symbol,
    log,
    sqrt,
    srepr,
    symbols,
)

from poolproof.execution.serialization import deserialize_value, serialize_value
from poolproof.ir.substitution import build_inert

x = symbols("x")


@pytest.mark.parametrize(
    "expression",
    [
        Mul(x, Pow(x, -1), evaluate=False),
        Add(x, -x, 0, evaluate=False),
        Integral(log(1, evaluate=False), (x, 0, 1)),
        Max(1, 2, evaluate=False),
        Piecewise((x, x > 0), (0, True)),
        Rational(1, 3) + sqrt(2),
        MatMul(2, Inverse(MatrixSymbol("A", 2, 2)), MatrixSymbol("A", 2, 2)),
        build_inert(MatAdd, Identity(2), Sum(x * Identity(2), (x, 1, Symbol("n")))),
    ],
    ids=lambda expression: type(expression).__name__,
)
def test_expression_round_trips_without_evaluation(expression):
    restored = deserialize_value(serialize_value(expression))
    assert restored == expression
    assert srepr(restored, order="none") == srepr(expression, order="none")
