"""SymPy constructors with size checks, since SymPy evaluates constants such as 9^(9^9) on construction."""

from collections.abc import Sequence

import sympy
from sympy import Expr, Rational

from poolproof.ir.functions import get_spec
from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols, get_subexpressions
from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.limits import MAX_CONSTANT_ARGUMENT, MAX_CONSTANT_BITS

MAX_BITS_PER_DIGIT = 4
SIZE_MESSAGE = (
    f"a constant is too large: the limits are {MAX_CONSTANT_BITS} bits, "
    f"and {MAX_CONSTANT_ARGUMENT} in an exponent"
)


def build_number(text: str) -> Expr:
    if len(text) * MAX_BITS_PER_DIGIT > MAX_CONSTANT_BITS:
        raise LimitExceededError(SIZE_MESSAGE)
    integer_digits, _, decimals = text.partition(".")
    return Rational(int(integer_digits + decimals), 10 ** len(decimals))


def build_product(factors: Sequence[Expr]) -> Expr:
    if sum(_count_bits(factor.as_coeff_Mul()[0]) for factor in factors) > 2 * MAX_CONSTANT_BITS:
        raise LimitExceededError(SIZE_MESSAGE)
    return sympy.Mul(*factors)


def build_power(base: Expr, exponent: Expr) -> Expr:
    require_small_constants(exponent)
    if _count_bits(base) * max([1, *map(abs, _get_rationals(exponent))]) > MAX_CONSTANT_BITS:
        raise LimitExceededError(SIZE_MESSAGE)
    return base**exponent


def build_application(function: type, arguments: Sequence[Expr]) -> Expr:
    # Evaluating Min, Max or Abs makes SymPy reason about complex values and try to order the arguments.
    is_variadic = function in (sympy.Min, sympy.Max)
    if is_variadic and len(arguments) > 1:
        return function(*arguments, evaluate=False)
    if function is sympy.Abs:
        return sympy.Abs(*arguments, evaluate=arguments[0].is_Rational)
    spec = get_spec(function)
    if is_variadic or spec is None or len(arguments) != len(spec.sample_arguments):
        raise UnsupportedNotationError(f"{function.__name__} does not take {len(arguments)} arguments")
    if spec.grows_fast:
        require_small_constants(*arguments)
    return function(*arguments)


def require_small_constants(*arguments: Expr) -> None:
    """Reject an argument whose value, or one of whose coefficients, exceeds MAX_CONSTANT_ARGUMENT."""
    for argument in arguments:
        for term in sympy.Add.make_args(argument):
            coefficient = term.as_coeff_Mul()[0]
            if coefficient.is_Rational and abs(coefficient.p) > MAX_CONSTANT_ARGUMENT * coefficient.q:
                raise LimitExceededError(SIZE_MESSAGE)
        if argument.args and not get_free_symbols(argument) and not contains_node(argument, *OPERATORS):
            magnitude = abs(argument.evalf(5))
            if magnitude.is_Float and magnitude > MAX_CONSTANT_ARGUMENT:
                raise LimitExceededError(SIZE_MESSAGE)


def require_small_coefficient(expr: Expr) -> None:
    coefficient = expr.as_coeff_Mul()[0]
    if coefficient.is_Rational and _count_bits(coefficient) > MAX_CONSTANT_BITS:
        raise LimitExceededError(SIZE_MESSAGE)


def _get_rationals(expr: Expr) -> list[Rational]:
    return [part for part in get_subexpressions(expr) if part.is_Rational]


def _count_bits(expr: Expr) -> int:
    if expr.is_Rational:
        return int(max(abs(expr.p), expr.q).bit_length())
    return max(map(_count_bits, _get_rationals(expr)), default=0)
