"""Operations on intervals with symbolic endpoints."""

from dataclasses import replace

from sympy import Expr, S, oo

from poolproof.claims.domains import Interval, Variable
from poolproof.ir.traversal import get_free_symbols

UNIT_INTERVAL = Interval(S.Zero, S.One)
INTEGERS = Interval(-oo, oo, is_integer=True)
POSITIVE_INTEGERS = Interval(S.Zero, oo, is_integer=True)


def narrow_interval(interval: Interval, other: Interval) -> Interval:
    """Intersect, but keep an endpoint of `interval` that is incomparable or whose change would empty it."""
    result = replace(interval, is_integer=interval.is_integer or other.is_integer)
    low, high = interval.low, interval.high
    if _is_greater(other.low, low) and not _is_greater(other.low, high) and other.low != high:
        result = replace(result, low=other.low, is_lower_closed=other.is_lower_closed)
    if _is_greater(high, other.high) and not _is_greater(low, other.high) and other.high != low:
        result = replace(result, high=other.high, is_upper_closed=other.is_upper_closed)
    return replace(
        result,
        is_lower_closed=result.is_lower_closed and (other.low != result.low or other.is_lower_closed),
        is_upper_closed=result.is_upper_closed and (other.high != result.high or other.is_upper_closed),
    )


def get_endpoint_symbols(interval: Interval) -> frozenset[Variable]:
    return frozenset(get_free_symbols(interval.low) | get_free_symbols(interval.high))


def _is_greater(left: Expr, right: Expr) -> bool:
    if left == right or left == -oo or right == oo:
        return False
    return left == oo or right == -oo or bool(left.is_Rational and right.is_Rational and left > right)
