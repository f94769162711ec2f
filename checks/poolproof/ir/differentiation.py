"""Symbolic differentiation of the IR. Where no rule is safe, the result holds a `FiniteDifference`."""

from sympy import Add, Expr, Mul, Pow, S, Symbol, floor, log

from poolproof.ir.functions import CONSTANTS, get_spec
from poolproof.ir.matrix_differentiation import MatrixDifferentiator
from poolproof.ir.matrix_nodes import MatrixNode, MatrixScalar
from poolproof.ir.nodes import (
    FiniteDifference,
    GuardedDerivative,
    IntegralNode,
    SignSwitch,
    SumNode,
    apply_function,
    apply_unevaluated,
    depends_on,
    derive_symbol,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions

DISCONTINUOUS_NODES = (Binder, SignSwitch, floor)
"""An expression without these is continuous wherever it is defined."""


def differentiate(expr: Expr, variable: Symbol) -> Expr:
    return _Differentiator(variable).differentiate(expr)


def build_finite_difference(expr: Expr, variable: Symbol, order: Expr = S.One) -> Expr:
    bound = derive_symbol(variable, "difference")
    return FiniteDifference(substitute_variable(expr, variable, bound), bound, variable, order)


class _Differentiator:
    def __init__(self, variable: Symbol) -> None:
        self.variable = variable
        self.cache: dict[Expr, Expr] = {variable: S.One}

    def differentiate(self, expr: Expr) -> Expr:
        if expr not in self.cache:
            self.cache[expr] = self._apply_rule(expr) if self._is_variable(expr) else S.Zero
        return self.cache[expr]

    def _is_variable(self, *expressions: Expr) -> bool:
        return any(depends_on(expr, self.variable) for expr in expressions)

    def _apply_rule(self, node: Expr) -> Expr:
        args, derive = node.args, self.differentiate
        match node:
            case MatrixNode() | MatrixScalar():
                return MatrixDifferentiator(self.variable, derive).apply_rule(node)
            case Add():
                return Add(*map(derive, args))
            case Mul():
                return Add(*(Mul(*args[:n], derive(arg), *args[n + 1 :]) for n, arg in enumerate(args)))
            case Pow(base=base, exp=exponent):
                from_exponent = node * apply_function(log, base) * derive(exponent)
                return exponent * base ** (exponent - 1) * derive(base) + from_exponent
            case SignSwitch(arms=(negative, zero, positive)):
                at_switch = self._defer(node) if self._is_variable(node.test) else derive(zero)
                return SignSwitch(node.test, derive(negative), at_switch, derive(positive))
            case floor():
                return SignSwitch(args[0] - node, S.Zero, self._defer(node), S.Zero)
            case SumNode() if node.is_bounded and not self._is_variable(node.low, node.high):
                return node.replace_body(derive(node.body))
            case IntegralNode() if not self._is_variable(node.body):
                return self._apply_fundamental_theorem(node)
            case GuardedDerivative():
                return GuardedDerivative(derive(node.formula), node, self._defer(node))
        # Differentiation under an integral sign or a limit is not always valid.
        return self._apply_chain_rule(node) if node.is_Function else self._defer(node)

    def _apply_fundamental_theorem(self, node: IntegralNode) -> Expr:
        if contains_node(node.body, *DISCONTINUOUS_NODES):
            return self._defer(node)
        terms = (
            sign * substitute_variable(node.body, node.variable, bound) * self.differentiate(bound)
            for sign, bound in ((-1, node.low), (1, node.high))
            if self._is_variable(bound)
        )
        return GuardedDerivative(Add(*terms), node, self._defer(node))

    def _apply_chain_rule(self, call: Expr) -> Expr:
        terms = []
        for index, argument in enumerate(call.args):
            if self._is_variable(argument):
                if (outer := get_partial_derivative(call, index)) is None:
                    return self._defer(call)
                terms.append(outer * self.differentiate(argument))
        return Add(*terms)

    def _defer(self, node: Expr) -> Expr:
        """The derivative of `node`, left to the numerics."""
        if (
            isinstance(node, FiniteDifference)
            and node.point == self.variable
            and not self._is_variable(node.body)
        ):
            return FiniteDifference(node.body, node.variable, node.point, S(node.order + 1))
        return build_finite_difference(node, self.variable)


def get_partial_derivative(call: Expr, index: int) -> Expr | None:
    """SymPy's formula for the derivative of `call` in argument `index`, if it consists of primitives."""
    placeholders = {
        position: derive_symbol("argument", position)
        for position, argument in enumerate(call.args)
        if isinstance(argument, Expr) and not argument.is_Number
    }
    arguments = [placeholders.get(position, argument) for position, argument in enumerate(call.args)]
    try:
        formula = apply_unevaluated(call.func, *arguments).fdiff(index + 1)
    except ValueError:
        return None
    if not all(_is_primitive(part) for part in get_subexpressions(formula) if isinstance(part, Expr)):
        return None
    for position, placeholder in placeholders.items():
        formula = substitute_variable(formula, placeholder, call.args[position])
    return formula


def _is_primitive(node: Expr) -> bool:
    if spec := get_spec(type(node)):
        return spec.is_primitive
    return isinstance(node, Add | Mul | Pow | Symbol) or node.is_Rational or node in CONSTANTS
