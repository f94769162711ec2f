"""A call of a function of the table by mpmath, where mpmath answers in reasonable time."""

from typing import Any

import sympy
from gmpy2 import comb, mpq
from mpmath.libmp import NoConvergence

from poolproof.ir.functions import piecewise
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.reference.numbers import (
    MP,
    AbstentionError,
    Number,
    UndefinedError,
    get_magnitude,
    is_finite,
    to_float,
)
from poolproof.reference.scalar_arithmetic import MAX_ARGUMENT_BITS, MAX_EXACT_BITS, ScalarArithmetic

PIECEWISE_LINEAR = frozenset(spec.function for spec in piecewise.SPECS)
MIN_ARGUMENT_EXPONENT = -20_000
"""mpmath adds some arguments exactly, and GMP aborts the process if their exponents are far enough apart."""
MAX_PARAMETER = 200
"""For a larger shape or order, one call of mpmath can take seconds."""
COST_FACTOR = 12
"""Of mpmath's functions, relative to Arb's."""


def call_function(arithmetic: ScalarArithmetic, spec: FunctionSpec, arguments: list[Any]) -> Number:
    """Each of `arguments` is a number or a tuple of numbers."""
    is_piecewise = spec.function in PIECEWISE_LINEAR
    is_costly = spec.has_steep_cost or (len(arguments) > 1 and not spec.is_primitive and not is_piecewise)
    work = COST_FACTOR * spec.cost * (2 if is_costly else 1)
    if spec.function is sympy.binomial and all(map(_is_small_natural, arguments)):
        # This is far cheaper than Γ.
        arithmetic.charge(work)
        return arithmetic.perturb(to_float(mpq(comb(*map(int, arguments)))))
    numbers: list[Number] = []
    arguments = [_round_argument(arithmetic, argument, numbers) for argument in arguments]
    _check_arguments(spec, numbers)
    arithmetic.charge(work)
    function = spec.mpmath
    try:
        value = getattr(MP, function)(*arguments) if isinstance(function, str) else function(MP, *arguments)
    except ZeroDivisionError:
        raise UndefinedError(*numbers) from None
    except ValueError:
        # mpmath raises ValueError both at a pole and where a hypergeometric series does not converge.
        raise (AbstentionError if spec.has_steep_cost else UndefinedError)(*numbers) from None
    except NoConvergence, NotImplementedError, OverflowError, RecursionError:
        raise AbstentionError from None
    if isinstance(value, MP.mpc):
        # mpmath computes some real values in complex arithmetic.
        if not abs(value.imag) <= MP.ldexp(abs(value.real), -MP.prec // 2):
            raise UndefinedError(*numbers)
        arithmetic.is_heuristic |= bool(value.imag)
        value = value.real
    if not is_finite(value := MP.convert(value)):
        raise UndefinedError(*numbers)
    if is_piecewise:
        return mpq(int(value)) if MP.isint(value) else value
    return arithmetic.perturb(value)


def _round_argument(arithmetic: ScalarArithmetic, argument: Any, numbers: list[Number]) -> Any:
    """Appends each rounded number to `numbers`."""
    if type(argument) is tuple:
        return tuple(_round_argument(arithmetic, entry, numbers) for entry in argument)
    numbers.append(arithmetic.round(argument))
    return numbers[-1]


def _check_arguments(spec: FunctionSpec, numbers: list[Number]) -> None:
    for number in numbers:
        is_moderate = MIN_ARGUMENT_EXPONENT <= get_magnitude(number) < MAX_ARGUMENT_BITS
        if not is_finite(number) or not (is_moderate or spec.has_bounded_cost):
            raise AbstentionError
    if (spec.has_steep_cost or spec.max_parameter) and max(map(abs, numbers[:-1] or numbers)) > MAX_PARAMETER:
        raise AbstentionError


def _is_small_natural(value: Number) -> bool:
    return type(value) is mpq and value.denominator == 1 and 0 <= value.numerator < MAX_EXACT_BITS
