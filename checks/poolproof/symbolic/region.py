"""Simplification of an integrand, using the ranges of the variables of the integrals around it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sympy import Add, Expr, Mul, Pow, S, Symbol, gamma, oo

from poolproof.ir.nodes import IntegralNode, ProductNode, SignSwitch, SumNode, apply_function, map_arguments
from poolproof.ir.traversal import Binder, contains_node, get_free_symbols, get_subexpressions
from poolproof.symbolic.asymptotics.transseries import SignOracle
from poolproof.symbolic.integration import find_closed_form
from poolproof.symbolic.sign_inference import NONNEGATIVE, POSITIVE, ZERO, Signs, get_unique_sign, infer_signs

MAX_GAMMA_SHIFT = 64
"""A longer product costs more to evaluate than the gamma functions that it replaces."""


@dataclass(frozen=True)
class Region:
    """The interior of the ranges of some bound variables. `oracle` gives the signs of parameters."""

    oracle: SignOracle
    variables: frozenset[Symbol] = field(default_factory=frozenset)
    positive_expressions: frozenset[Expr] = field(default_factory=frozenset)

    def add_range(self, node: IntegralNode | SumNode | ProductNode) -> Region:
        """The region inside `node`. Only an integral over an increasing range contributes signs."""
        x, low, high = node.variable, node.low, node.high
        positive = set()
        if isinstance(node, IntegralNode) and self.is_increasing(node):
            if low != -oo:
                positive |= {x - low, x} if self.get_signs(low) <= NONNEGATIVE else {x - low}
            if high != oo:
                positive.add(high - x)
        return Region(self.oracle, self.variables | {x}, self.positive_expressions | positive)

    def is_increasing(self, node: IntegralNode) -> bool:
        if node.is_bounded:
            return self.is_positive(node.high - node.low)
        return bool(node.low != oo and node.high != -oo)

    def is_constant(self, expr: Expr) -> bool:
        return self.variables.isdisjoint(get_free_symbols(expr))

    def is_positive(self, expr: Expr) -> bool:
        return self.get_signs(expr) == POSITIVE

    def get_signs(self, expr: Expr) -> Signs:
        return infer_signs(expr, self._get_known_signs)

    def _get_known_signs(self, expr: Expr) -> Signs | None:
        if expr in self.positive_expressions:
            return POSITIVE
        if expr.is_Rational or contains_node(expr, Binder):
            return None
        if self.is_constant(expr):
            return frozenset({self.oracle.get_sign(expr)})
        if isinstance(expr, Add):
            # The sign of b + n − y needs that of n − y as a whole.
            offset, rest = self._split_offset(expr)
            if offset.is_Add and self.get_signs(offset) <= NONNEGATIVE and self.is_positive(rest):
                return POSITIVE
        return None

    def _split_offset(self, expr: Expr) -> tuple[Expr, Expr]:
        """The sum of the constant terms of `expr`, and the sum of the others."""
        offset = Add(*filter(self.is_constant, Add.make_args(expr)))
        return offset, expr - offset

    def substitute_closed_forms(self, expr: Expr) -> Expr:
        """`expr` with each closed form whose conditions hold throughout the region, and with no guard."""
        if not contains_node(expr, IntegralNode):
            return expr
        if isinstance(expr, SignSwitch):
            sign = get_unique_sign(self.get_signs(expr.test))
            return expr if sign is None else self.substitute_closed_forms(expr.get_arm(sign))
        if isinstance(expr, IntegralNode | SumNode | ProductNode):
            expr = expr.replace_body(self.add_range(expr).substitute_closed_forms(expr.body))
            form = find_closed_form(expr) if isinstance(expr, IntegralNode) else None
            return form.value if form and all(map(self.is_positive, form.positive_conditions)) else expr
        if isinstance(expr, Add | Mul | Pow):
            return map_arguments(expr, self.substitute_closed_forms)
        return expr

    def cancel_gamma_ratios(self, expr: Expr) -> Expr:
        """`expr` after Γ(z + k) = Γ(z) · z (z + 1) ⋯ (z + k − 1), if that leaves fewer gamma functions."""
        shifted = _map_factors(expr, self._shift_gamma)
        return shifted if _count_gammas(shifted) < _count_gammas(expr) else expr

    def _shift_gamma(self, factor: Expr) -> Expr:
        if not isinstance(factor, gamma) or self.is_constant(factor):
            return factor
        offset, z = self._split_offset(factor.args[0])
        shift = self.oracle.get_floor(offset)
        if not 0 <= shift <= MAX_GAMMA_SHIFT or not self.is_positive(z):
            return factor
        if self.get_signs(offset - shift) != ZERO:
            z += offset - shift
        return Mul(apply_function(gamma, z), *(z + k for k in range(shift)))

    def get_majorant(self, expr: Expr, scale: Expr) -> Expr | None:
        """An upper bound on |`expr`|, by the triangle inequality and |x| ≤ `scale` + x²/`scale`."""
        signs = self.get_signs(expr)
        if signs <= NONNEGATIVE:
            return expr
        if 1 not in signs:
            return S.NegativeOne * expr
        if expr in self.variables:
            return scale + expr**2 / scale
        if isinstance(expr, Add | Mul):
            bounds = [self.get_majorant(operand, scale) for operand in expr.args]
            return None if None in bounds else expr.func(*bounds)
        if isinstance(expr, Pow) and expr.exp.is_Integer and expr.exp > 0:
            bound = self.get_majorant(expr.base, scale)
            return None if bound is None else bound**expr.exp
        return None


def _map_factors(expr: Expr, transform: Callable[[Expr], Expr]) -> Expr:
    """`expr` with `transform` applied to the base of each factor that has an integer exponent."""
    if isinstance(expr, Mul):
        return Mul(*(_map_factors(factor, transform) for factor in expr.args))
    if isinstance(expr, Pow) and expr.exp.is_Integer:
        return transform(expr.base) ** expr.exp
    return transform(expr)


def _count_gammas(expr: Expr) -> int:
    return sum(isinstance(part, gamma) for part in get_subexpressions(expr))
