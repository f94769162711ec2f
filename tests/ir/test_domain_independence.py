"""The restriction of an expression to the branches whose definedness does not depend on a variable."""

import pytest
from symbolic_reference import x, y
from sympy import S, Symbol, exp, log, oo, sqrt

from poolproof.ir.domain_independence import restrict_to_independent_domain
from poolproof.ir.nodes import UNDEFINED, IntegralNode, SignSwitch, SumNode

j = Symbol("j")


@pytest.mark.parametrize(
    "expr",
    [log(x), exp(-(y**2) / x) / sqrt(x), SumNode(y / j, j, S.One, x), SignSwitch(x, y, y, 1 / x)],
    ids=str,
)
def test_restriction_keeps_total_operations_of_variable(expr):
    assert restrict_to_independent_domain(expr, y) == expr


@pytest.mark.parametrize(
    "expr",
    [
        exp(1 / y),
        x + log(y),
        x**y,
        SignSwitch(y, log(x), x, x),
        SumNode(1 / j, j, x, y),
        SumNode(y * j, j, S.One, oo),
        IntegralNode(exp(j * y), j, S.Zero, oo),
    ],
    ids=str,
)
def test_restriction_rejects_dependent_domain(expr):
    assert restrict_to_independent_domain(expr, y) == UNDEFINED


def test_restriction_replaces_only_dependent_arm():
    restricted = restrict_to_independent_domain(SignSwitch(x, log(y), x, exp(y)), y)
    assert restricted == SignSwitch(x, UNDEFINED, x, exp(y))
