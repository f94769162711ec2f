"""A parser for the exact values of `--at`. It walks Python's syntax tree, and runs nothing."""

import ast
import operator
import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from typing import Any

import sympy
from sympy import Expr, Rational

from poolproof.errors import InvalidInput

MAX_TEXT_LENGTH = 200_000
MAX_EXPONENT = 10_000
LONG_INTEGER = re.compile(r"(?<![\w.])[0-9]{640,}(?![\w.])")
"""Python's parser rejects an integer above `sys.get_int_max_str_digits()` digits, which is at least 640."""
NAMES = {"pi": sympy.pi, "E": sympy.E, "oo": sympy.oo, "inf": sympy.oo}
CALLS = {"sqrt": sympy.sqrt, "exp": sympy.exp, "log": sympy.log}
OPERATORS: dict[type, Callable[..., Expr]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def parse_value(text: str) -> Expr | tuple[Any, ...]:
    source = text.strip().replace("^", "**").replace("−", "-").replace("∞", "oo").replace("π", "pi")
    try:
        # Numbers are read from `source`, so a float literal of equal length can replace a long integer.
        masked = LONG_INTEGER.sub(lambda match: "0.".ljust(len(match[0]), "0"), source[:MAX_TEXT_LENGTH])
        tree = ast.parse(masked, mode="eval").body
        if len(source) > MAX_TEXT_LENGTH:
            raise ValueError(source)
        return _evaluate_array(tree, source)
    except SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError, MemoryError:
        raise InvalidInput(
            f"{text[:60]!r} is not an exact number of modest size. "
            "Write values such as 1/2, 0.25, 1e-9, 2^-30, sqrt(2), [1, 2, 3] or [[1, 2], [3, 4]]."
        ) from None


def _evaluate_array(node: Any, source: str) -> Expr | tuple[Any, ...]:
    if isinstance(node, ast.List):
        return tuple(_evaluate_array(entry, source) for entry in node.elts)
    return _evaluate_node(node, source)


def _evaluate_node(node: Any, source: str) -> Expr:
    match node:
        case ast.Constant(value=int() | float()):
            literal = source[node.col_offset : node.end_col_offset]
            decimal = Decimal(literal)
            if abs(decimal.adjusted()) <= max(MAX_EXPONENT, len(literal)):
                return Rational(Fraction(decimal))
        case ast.Name():
            return NAMES[node.id]
        case ast.Call(func=ast.Name(id=name), args=[argument], keywords=[]):
            return _require_real(CALLS[name](_evaluate_node(argument, source)))
        case ast.UnaryOp():
            return OPERATORS[type(node.op)](_evaluate_node(node.operand, source))
        case ast.BinOp():
            left, right = _evaluate_node(node.left, source), _evaluate_node(node.right, source)
            bit_count = max(
                (max(abs(atom.p), atom.q).bit_length() for atom in left.atoms(Rational)), default=1
            )
            if not isinstance(node.op, ast.Pow) or (
                right.is_Rational and abs(right.p) * bit_count <= 4 * MAX_EXPONENT
            ):
                return _require_real(OPERATORS[type(node.op)](left, right))
    raise ValueError(node)


def _require_real(value: Expr) -> Expr:
    if not value.is_extended_real:
        raise ValueError(value)
    return value
