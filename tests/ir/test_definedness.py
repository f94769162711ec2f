"""Definedness conditions, three-valued guards and capture-avoiding substitution."""

from itertools import product

import pytest
from symbolic_reference import UndefinedError, evaluate_reference, x, y
from sympy import (
    And,
    Integral,
    Limit,
    Max,
    Mod,
    Not,
    Or,
    Piecewise,
    Pow,
    Rational,
    S,
    Subs,
    Sum,
    asin,
    atanh,
    cos,
    exp,
    gamma,
    log,
    polylog,
    sech,
    sinc,
    sqrt,
    symbols,
    tan,
    zeta,
)

from poolproof.ir.definedness import Condition, GuardScope, LimitScope, RangeScope, collect_conditions
from poolproof.ir.guards import lower_guard
from poolproof.ir.nodes import SumNode, apply_function, substitute_variable

k = symbols("k")


@pytest.mark.parametrize("expr", [x**2 * exp(x), Max(x, y), sinc(x), sech(x), 1 / gamma(x), 2**x], ids=str)
def test_total_expression_has_no_condition(expr):
    assert collect_conditions(expr, [x, y]) == ()


def test_cancelled_operation_keeps_its_condition():
    assert collect_conditions(tan(x) * cos(x), [x]) == (Condition(Pow(cos(x), -1)),)
    assert collect_conditions(Mod(x * y, y, evaluate=False), [x, y]) == (Condition(1 / y),)
    assert collect_conditions(Subs((x - y) / (x - 7), y, 7), [x]) == (Condition(1 / (x - 7)),)


def test_scopes_are_outermost_first():
    expr = Piecewise((Integral(y * Sum(log(y + k), (k, 1, 3)), (y, 0, 1)), x > 1), (0, True))
    scopes = (GuardScope(x - 1, frozenset({1})), RangeScope(y, 0, 1, True), RangeScope(k, 1, 3, False))
    assert collect_conditions(expr, [x])[0] == Condition(log(y + k), scopes)


def test_two_sided_limit_has_condition_for_each_side():
    conditions = collect_conditions(Limit(sqrt(y), y, x, "+-"), [x])
    assert [condition.scopes for condition in conditions[:2]] == [(LimitScope(y, x, s),) for s in (1, -1)]


def evaluate_kleene(guard, point):
    """1 for true, 0 for false and 1/2 for undefined, so that And is the minimum and Or the maximum."""
    if isinstance(guard, And | Or):
        return (min if isinstance(guard, And) else max)(evaluate_kleene(arg, point) for arg in guard.args)
    if isinstance(guard, Not):
        return 1 - evaluate_kleene(guard.args[0], point)
    try:
        return int(bool(guard.func(evaluate_reference(guard.lhs - guard.rhs, point), 0)))
    except UndefinedError:
        return 0.5


@pytest.mark.parametrize(
    "guard",
    [
        And(log(x) > 0, sqrt(y) > 1),
        Or(1 / x > 1, asin(y) < 0, x > y),
        And(Or(gamma(x) > 1, x**y > 2), Not(And(log(y) < 0, atanh(x) > 0))),
    ],
    ids=str,
)
def test_guard_matches_kleene_logic(guard):
    switch = lower_guard(guard, lambda side: side, S.One, S.Zero, S.Half)
    for values in product([-2, -1, Rational(-1, 2), 0, Rational(1, 2), 1, 3], repeat=2):
        point = dict(zip((x, y), values, strict=True))
        assert evaluate_reference(switch, point) == evaluate_kleene(guard, point), point


def test_substitution_avoids_capture():
    result = substitute_variable(SumNode(k * y, k, S.One, S(3)), y, k)
    assert evaluate_reference(result, {k: 10}) == 60


@pytest.mark.parametrize(
    ("function", "arguments"), [(atanh, [1]), (log, [0]), (zeta, [3, 1]), (polylog, [Rational(7, 3), -1])]
)
def test_call_stays_unevaluated_if_value_is_outside_ir(function, arguments):
    call = apply_function(function, *map(S, arguments))
    assert (call.func, list(call.args)) == (function, arguments)


@pytest.mark.parametrize(
    ("expr", "expected"),
    [(1 / x, True), (1 / y, False), (Piecewise((1 / y, x > 0), (0, True)), True)],
)
def test_condition_mentions_symbols_of_operation_and_scopes(expr, expected):
    [condition] = collect_conditions(expr)
    assert condition.mentions_symbol(x) is expected
