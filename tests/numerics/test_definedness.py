"""Definedness conditions at one point."""

import pytest
from evaluation import create_context
from flint import fmpq
from symbolic_reference import x, y
from sympy import (
    IndexedBase,
    Integral,
    Limit,
    Piecewise,
    Product,
    Sum,
    Symbol,
    asin,
    cos,
    exp,
    im,
    log,
    oo,
    pi,
    sqrt,
    tan,
)

from poolproof.ir.definedness import Condition, RangeScope, collect_conditions
from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.numerics.definedness import require_defined, select_runtime_conditions

j = Symbol("j")
v = IndexedBase("v")


def require_first_condition(expr, value):
    require_defined(collect_conditions(expr, [x])[0], create_context(x=fmpq(value)))


@pytest.mark.parametrize(
    ("expr", "valid_value", "invalid_value"),
    [
        (log(x), 1, 0),
        (tan(pi * x / 2), 2, 1),
        (Piecewise((log(x), x > -5), (0, True)), -6, -4),
        (Integral(log(y), (y, x, 1)), 0, -1),
        (Integral(log(x), (y, -1, x)), -1, -2),
        (Integral(sqrt(x - y), (y, -oo, 0)), 0, -1),
        (Sum(1 / (y - 3), (y, 1, x)), 2, 3),
        (Sum(1 / (y - x), (y, 1, oo)), 0, 7),
        (Limit(log(y - x), y, 0, "-"), -1, 0),
        (Limit(log(x * y), y, oo), 1, -1),
    ],
    ids=str,
)
def test_condition_fails_only_at_invalid_value(expr, valid_value, invalid_value):
    require_first_condition(expr, valid_value)
    with pytest.raises(DomainError):
        require_first_condition(expr, invalid_value)


def test_failed_probe_alone_is_inconclusive():
    with pytest.raises(InconclusiveError):
        require_first_condition(Limit(log(y - x), y, oo), 10**30)


@pytest.mark.parametrize(
    ("expr", "expected_count"),
    [
        (log(x) / x**2, 0),
        (Integral(log(y) / sqrt(y), (y, 0, x)), 0),
        (Piecewise((log(x), x > 0), (0, True)), 0),
        (tan(x) * cos(x), 1),
        (im(asin(x)), 1),
        (Limit(y * log(x), y, 0), 1),
    ],
    ids=str,
)
def test_selection_keeps_conditions_that_evaluation_misses(expr, expected_count):
    assert len(select_runtime_conditions(collect_conditions(expr, [x]), lower(expr))) == expected_count


def require_plate_conditions(body, variances):
    """Every condition of an integral over a product with one factor for each entry of `variances`."""
    expr = Integral(Product(body, (j, 1, len(variances))), (y, -oo, oo))
    context = create_context(v=tuple(map(fmpq, variances)))
    for condition in collect_conditions(expr, [v]):
        if condition.is_scoped:
            require_defined(condition, context)


@pytest.mark.parametrize(
    ("body", "invalid_variance"),
    [
        (Integral(exp(-((x - y) ** 2)) * exp(-(x**2) / v[j]), (x, -oo, oo)), 0),
        (exp(-(y**2)) * log(v[j]), -1),
        (sqrt(v[j] + y**2 - 1), -1),
    ],
    ids=str,
)
def test_undefined_plate_member_is_found(body, invalid_variance):
    require_plate_conditions(body, (1, 2, 3))
    with pytest.raises(DomainError):
        require_plate_conditions(body, (1, 2, invalid_variance))


@pytest.mark.parametrize("operand", [log(x), Piecewise((log(1 - y), x < 1), (1, True))], ids=str)
def test_probe_shortcut_keeps_failure_of_operand(operand):
    condition = Condition(lower(exp(y) + operand), (RangeScope(y, -oo, oo, is_integral=True),))
    require_defined(condition, create_context(x=fmpq(2)))
    with pytest.raises(DomainError):
        require_defined(condition, create_context(x=fmpq(-1)))
