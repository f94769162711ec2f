import pytest
from evaluation import create_context
from sympy import Abs, S, asin, cos, exp, log, oo, pi, sin, sqrt, symbols

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.numerics.singularities import (
    RootIsolator,
    SwitchingFunction,
    TooManyBreakpointsError,
    get_switching_functions,
)

x = symbols("x")


def find_roots(expr, low, high, is_pole=False):
    return RootIsolator(x, S(low), S(high), create_context()).find_roots([SwitchingFunction(expr, is_pole)])


@pytest.mark.parametrize(
    ("expr", "low", "high", "expected"),
    [
        (x**2 - 2, -oo, oo, [-sqrt(2), sqrt(2)]),
        (x**2 - 2 * x + 1, -oo, oo, [1]),
        (x**2 - 1, -1, 1, []),
        (cos(x), 0, 5, [pi / 2, 3 * pi / 2]),
        (exp(x) - 3, -oo, oo, [log(3)]),
        (exp(x) + sqrt(x), 0, oo, []),
    ],
    ids=str,
)
def test_isolator_finds_exact_interior_roots(expr, low, high, expected):
    assert find_roots(expr, low, high) == expected


@pytest.mark.parametrize(("expr", "expected"), [(x - cos(x), 0.7390851332151607), (x**3 - 2, 2 ** (1 / 3))])
def test_isolator_approximates_breakpoint_but_not_pole(expr, expected):
    assert list(map(float, find_roots(expr, -5, 5))) == pytest.approx([expected], rel=1e-14)
    with pytest.raises(InconclusiveError):
        find_roots(expr, -5, 5, is_pole=True)


def test_isolator_reports_possible_double_root():
    isolator = RootIsolator(x, S(0), S(3), create_context())
    assert isolator.find_roots([SwitchingFunction(1 - sin(x), is_pole=False)]) == []
    assert not isolator.is_complete


def test_isolator_rejects_infinitely_many_roots():
    with pytest.raises(TooManyBreakpointsError):
        find_roots(sin(x), 0, oo)


def test_switching_functions_follow_function_table():
    switches = get_switching_functions(lower(asin(x) * Abs(x - 5) / (exp(x) * log(x - 2))), x)
    assert {switch.expr for switch in switches if switch.is_pole} == {x + 1, x - 1, x - 2, x - 3}
    assert {switch.expr for switch in switches if not switch.is_pole} == {x - 5}
