"""References for the symbolic and prover tests: an mpmath interpreter, and seeded random expressions."""

import mpmath
import sympy
from sympy import Rational, symbols

from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import ProductNode, SignSwitch, SumNode

MP = mpmath.mp.clone()
MP.dps = 60
TOLERANCE = MP.mpf(10) ** -35

x, y = symbols("x y")


class UndefinedError(Exception):
    """The expression has no real value at the point."""


def evaluate_reference(expr, point=None):
    """The value of `expr` where each symbol has its value in `point`. Shares no code with the backends."""
    point = point or {}
    if expr in point:
        return MP.convert(point[expr])
    if not expr.args:
        return MP.convert(expr.evalf(MP.dps))
    if isinstance(expr, SignSwitch):
        return evaluate_reference(expr.get_arm(get_reference_sign(expr.test, point)), point)
    if isinstance(expr, SumNode | ProductNode):
        indices = range(int(expr.low), int(expr.high) + 1)
        operands = [evaluate_reference(expr.body, point | {expr.variable: index}) for index in indices]
        return MP.fsum(operands) if isinstance(expr, SumNode) else MP.fprod(operands)
    arguments = [evaluate_reference(argument, point) for argument in expr.args]
    try:
        value = _apply_operator(expr, arguments)
    except (ZeroDivisionError, ValueError) as error:
        raise UndefinedError from error
    if not isinstance(value, MP.mpf) or not MP.isfinite(value):
        raise UndefinedError
    return value


def _apply_operator(expr, arguments):
    if expr.is_Add:
        total = MP.fsum(arguments)
        # A sum that cancels to rounding error is zero.
        return total if abs(total) > TOLERANCE * max(map(abs, arguments)) else MP.zero
    if expr.is_Mul:
        return MP.fprod(arguments)
    if expr.is_Pow:
        return MP.power(*arguments)
    function = get_spec(type(expr)).mpmath
    return function(MP, *arguments) if callable(function) else getattr(MP, function)(*arguments)


def get_reference_sign(expr, point=None):
    return int(MP.sign(evaluate_reference(expr, point)))


def is_close(actual, expected, tolerance=TOLERANCE):
    return abs(actual - expected) <= tolerance * (1 + abs(expected))


class ConstantOracle:
    """A `SignOracle` for expressions without parameters."""

    def get_sign(self, expr):
        return get_reference_sign(expr)

    def get_floor(self, expr):
        return int(MP.floor(evaluate_reference(expr)))


def draw_rational(rng, is_positive=False):
    magnitude = Rational(rng.randint(1, 40), rng.choice([7, 11, 13, 17]))
    return magnitude if is_positive else rng.choice([-1, 1]) * magnitude


def draw_expression(rng, depth):
    """A random expression in x and y. Fast-growing functions apply only to shallow operands."""
    if depth == 0:
        return rng.choice([x, y, x, y, x - y, x + 1, Rational(rng.randint(1, 5), 2) * y])
    operand = draw_expression(rng, depth - 1)
    match rng.choice(["add", "subtract", "multiply", "power", "call"]):
        case "add":
            return operand + draw_expression(rng, depth - 1)
        case "subtract":
            return operand - draw_expression(rng, depth - 1) / 3
        case "multiply":
            return operand * draw_expression(rng, depth - 1)
        case "power":
            return operand ** rng.choice([-2, -1, 2, 3, Rational(1, 2), Rational(-3, 2), y])
    functions = [sympy.log, sympy.atan, sympy.Abs]
    if depth <= 2:
        functions += [sympy.exp, sympy.cosh, sympy.tanh, sympy.gamma, sympy.erf, sympy.erfc]
    return rng.choice(functions)(operand, evaluate=False)
