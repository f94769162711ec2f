"""Sign conditions on parameters and values: their simplification, and the guards that enforce them."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import sympy
from sympy import And, Dummy, Eq, Expr, Ge, Gt, Indexed, Mul, S, Symbol, floor, together
from sympy.functions.elementary.piecewise import ExprCondPair

from poolproof.ir.guards import ACCEPTED_SIGNS
from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols, get_subexpressions

type Signs = Mapping[Symbol, Expr]
"""For each latent variable, an expression whose SymPy assumptions hold almost everywhere on its support."""


class Condition(NamedTuple):
    """`operator(expr, 0)`"""

    expr: Expr
    operator: type = Gt

    def substitute(self, values: Mapping[Expr, Expr]) -> Condition:
        return Condition(replace_parts(self.expr, values), self.operator)

    @property
    def truth(self) -> bool | None:
        """None unless `expr` is a rational or infinite."""
        if not self.expr.is_Rational and self.expr not in (S.Infinity, S.NegativeInfinity):
            return None
        return int(bool(self.expr > 0)) - int(bool(self.expr < 0)) in ACCEPTED_SIGNS[self.operator]

    def build_guard(self) -> Expr:
        return build_inert(self.operator, self.expr, S.Zero)


def require_integer(value: Expr) -> Condition:
    return Condition(S.Zero if value.is_Integer else value - floor(value, evaluate=False), Eq)


class Piecewise(sympy.Piecewise):  # type: ignore[misc]
    """Keeps a power outside, where SymPy would write 1/0 into an arm. Printers rely on the class name."""

    def _eval_power(self, exponent: Expr) -> None:
        return None


def build_piecewise(*arms: tuple[Expr, Expr]) -> Expr:
    return build_inert(Piecewise, *(build_inert(ExprCondPair, *arm) for arm in arms))


UNDEFINED = build_piecewise((S.One, Condition(S.Zero).build_guard()))


def guard_value(value: Expr, conditions: Iterable[Condition], otherwise: Expr = UNDEFINED) -> Expr:
    """`value` where all `conditions` hold."""
    open_conditions = [condition for condition in dict.fromkeys(conditions) if not condition.truth]
    if any(condition.truth is False for condition in open_conditions):
        return otherwise
    if not open_conditions or value == otherwise:
        return value
    arm = (value, _join_guards([condition.build_guard() for condition in open_conditions]))
    return build_piecewise(arm) if otherwise is UNDEFINED else build_piecewise(arm, (otherwise, S.true))


def _join_guards(guards: list[Expr]) -> Expr:
    # `And` puts each relation in canonical form, for which SymPy computes constant integrals numerically.
    if not any(contains_node(guard, *OPERATORS) for guard in guards):
        return And(*guards)
    return guards[0] if len(guards) == 1 else build_inert(And, *guards)


def is_positive(expr: Expr, signs: Signs, or_zero: bool = False) -> bool:
    """False if that is not evident from the signs of the latent variables."""
    if contains_node(expr, sympy.Piecewise, sympy.MatrixExpr, *OPERATORS):
        return False
    leaves = (part for part in get_subexpressions(expr) if isinstance(part, Symbol | Indexed))
    abstract = together(replace_parts(expr, {leaf: signs.get(leaf, Dummy(real=True)) for leaf in leaves}))
    return bool(abstract.is_nonnegative if or_zero else abstract.is_positive)


def split_positive_factor(expr: Expr, signs: Signs) -> tuple[Expr, Expr]:
    """Two factors of `expr`, of which the second is positive and has as many latent variables as it can."""
    factors = expr.args if expr.is_Mul else (expr,)
    positive = [f for f in factors if get_free_symbols(f) & signs.keys() and is_positive(f, signs)]
    rest = [factor for factor in factors if factor not in positive]
    return Mul(*rest), Mul(*positive)


def simplify_condition(condition: Condition, signs: Signs) -> Condition:
    """An equivalent condition on fewer latent variables, so that it does not obstruct a closed form."""
    if not get_free_symbols(condition.expr) & signs.keys():
        return condition
    if condition.operator is Ge and is_positive(condition.expr, signs, or_zero=True):
        return Condition(S.One)
    return Condition(split_positive_factor(condition.expr, signs)[0], condition.operator)
