"""Sign inference by abstract interpretation over the sign domain (Cousot and Cousot, POPL 1977).

An abstract value is the set of signs that an expression can take at the points where it is defined.
"""

from collections.abc import Callable
from functools import reduce

from sympy import Expr, Pow

from poolproof.ir.functions import get_spec

type Signs = frozenset[int]

NEGATIVE: Signs = frozenset({-1})
ZERO: Signs = frozenset({0})
POSITIVE: Signs = frozenset({1})
NONNEGATIVE = ZERO | POSITIVE
NONZERO = NEGATIVE | POSITIVE
ALL_SIGNS = NEGATIVE | ZERO | POSITIVE


def infer_signs(expr: Expr, get_known_signs: Callable[[Expr], Signs | None]) -> Signs:
    """A superset of the signs that `expr` takes where it is defined.

    `get_known_signs` returns such a superset for a subexpression, or None if it has no information.
    It is called at most once for each, and not for the arguments of one whose sign it determines.
    """
    return _SignInterpreter(get_known_signs).infer(expr)


class _SignInterpreter:
    """A class, since a recursive closure is a reference cycle that keeps the callback's state alive."""

    def __init__(self, get_known_signs: Callable[[Expr], Signs | None]) -> None:
        self.get_known_signs = get_known_signs
        self.cache: dict[Expr, Signs] = {}

    def infer(self, expr: Expr) -> Signs:
        if expr not in self.cache:
            signs = self.get_known_signs(expr)
            if signs is None:
                signs = ALL_SIGNS
            self.cache[expr] = signs & _apply_transfer_function(expr, self.infer) if len(signs) > 1 else signs
        return self.cache[expr]


def get_unique_sign(signs: Signs) -> int | None:
    """The only member of `signs`, or None if it does not have exactly one."""
    return min(signs) if len(signs) == 1 else None


def get_rational_sign(number: Expr) -> int:
    return int(number.p > 0) - int(number.p < 0)


def _apply_transfer_function(expr: Expr, get_signs: Callable[[Expr], Signs]) -> Signs:
    """The signs of `expr` that are consistent with the signs of its arguments."""
    if expr.is_Rational:
        return frozenset({get_rational_sign(expr)})
    if expr.is_NumberSymbol:
        return POSITIVE
    if expr.is_Add:
        return reduce(_add_signs, map(get_signs, expr.args))
    if expr.is_Mul:
        return reduce(_multiply_signs, map(get_signs, expr.args))
    if isinstance(expr, Pow):
        return _get_power_signs(get_signs(expr.base), expr.exp)
    spec = get_spec(type(expr))
    if spec and (spec.is_positive or (spec.is_positive_above_zero and get_signs(expr.args[-1]) == POSITIVE)):
        return POSITIVE
    return ALL_SIGNS


def _add_signs(left: Signs, right: Signs) -> Signs:
    return frozenset().union(*(ALL_SIGNS if a * b < 0 else {a or b} for a in left for b in right))


def _multiply_signs(left: Signs, right: Signs) -> Signs:
    return frozenset(a * b for a in left for b in right)


def _get_power_signs(base_signs: Signs, exponent: Expr) -> Signs:
    if exponent.is_Integer:
        return frozenset(sign ** abs(exponent.p) for sign in base_signs if sign or exponent.p > 0)
    if base_signs == POSITIVE:
        return POSITIVE
    # A symbolic exponent can be an odd integer, for which a negative base is valid.
    return NONNEGATIVE if exponent.is_Rational else ALL_SIGNS
