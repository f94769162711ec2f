"""Partial evaluation: exact values replace the known symbols, and the cases that they decide are resolved."""

from collections.abc import Callable, Container
from contextlib import suppress
from dataclasses import dataclass

from sympy import Expr, Integer, Pow, S, floor

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.ir.nodes import (
    UNDEFINED,
    GuardedDerivative,
    ProductNode,
    SignSwitch,
    SumNode,
    apply_arithmetic,
    map_arguments,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node, get_free_symbols, get_symbol_name
from poolproof.symbolic.asymptotics.transseries import SignOracle
from poolproof.symbolic.rational_functions import MAX_EXPANDED_POWER


@dataclass(frozen=True)
class PartialEvaluator:
    known_names: Container[str]
    oracle: SignOracle
    evaluate_rational: Callable[[Expr], Expr]
    """Raises InconclusiveError where the value is not rational."""
    unroll_range: Callable[[SumNode | ProductNode], Expr | None]
    expand_matrix_scalar: Callable[[MatrixScalar], Expr]

    def evaluate(self, expr: Expr) -> Expr:
        symbols = get_free_symbols(expr)
        known_symbols = [symbol for symbol in symbols if get_symbol_name(symbol) in self.known_names]
        is_closed = len(known_symbols) == len(symbols)
        if is_closed and isinstance(expr, Expr):
            with suppress(InconclusiveError):
                return self.evaluate_rational(expr)
        match expr:
            case MatrixScalar():
                return self.expand_matrix_scalar(expr)
            case GuardedDerivative():
                if self.evaluate(expr.function).has(S.ComplexInfinity, S.NaN):
                    raise InconclusiveError("a derivative is taken at a singular point")
                return self.evaluate(expr.formula)
            case SignSwitch() if is_closed:
                return self.evaluate(expr.get_arm(self.oracle.get_sign(expr.test)))
            case SignSwitch():
                return expr.func(self.evaluate(expr.test), *map(self._evaluate_arm, expr.arms))
            case floor() if is_closed:
                return Integer(self.oracle.get_floor(expr.args[0]))
            case SumNode() | ProductNode() if (unrolled := self.unroll_range(expr)) is not None:
                return self.evaluate(unrolled)
            case Binder():
                if contains_node(expr, MatrixScalar):
                    return expr.func(
                        self.evaluate(expr.body), expr.variable, *map(self.evaluate, expr.args[2:])
                    )
                for symbol in sorted(known_symbols, key=str):
                    if symbol.is_Symbol:
                        expr = substitute_variable(expr, symbol, self.evaluate_rational(symbol))
                return expr
            case Pow():
                base, exponent = map(self.evaluate, expr.args)
                if exponent.is_Rational and max(abs(exponent.p), exponent.q) > MAX_EXPANDED_POWER:
                    raise InconclusiveError("a power is too large to compute exactly")
                return apply_arithmetic(Pow, base, exponent)
        return map_arguments(expr, self.evaluate)

    def _evaluate_arm(self, arm: Expr) -> Expr:
        """An undefined arm makes its switch undefined only where the test selects it."""
        try:
            return self.evaluate(arm)
        except DomainError:
            return UNDEFINED
