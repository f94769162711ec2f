"""Compares a ball of the fast path with the reference evaluator's value, at one point."""

from collections.abc import Callable
from functools import cache, lru_cache
from math import ceil, log2
from typing import Any

import sympy
from flint import arb, fmpq
from gmpy2 import mpq
from mpmath.libmp import from_man_exp
from sympy import Expr, oo

from poolproof.claims.notation import format_expression
from poolproof.claims.printing import format_point
from poolproof.engine.internal_errors import InconsistencyError
from poolproof.generation.points import Point, Value, convert_point
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.traversal import OPERATORS, get_free_symbols, get_subexpressions
from poolproof.numerics.precision import get_precision_bits, is_infinite
from poolproof.reference.evaluation import ReferenceEvaluator
from poolproof.reference.function_calls import PIECEWISE_LINEAR
from poolproof.reference.matrices import Entry
from poolproof.reference.numbers import MP, AbstentionError, Number, UndefinedError, is_finite
from poolproof.reference.tensor_quadrature import get_integral_depth

type Bindings = dict[Expr, Number] | None

DISAGREEMENT_FACTOR = 2**20
"""The reference's error is an estimate from three samples, so only a much larger gap contradicts it."""
NESTED_DIGITS = 5
"""For a side with nested integrals, which a fixed rule computes in float64."""
NESTED_DISAGREEMENT_FACTOR = 2**10
"""For such a side, once its variants agree to NESTED_DIGITS. Three samples can understate the error."""
RADIUS_FACTOR = 256
PRECISION_FACTORS = (1, 3, 9)
"""As written, a formula may cancel where its lowered form does not."""


class ReferenceComparison:
    """A ball's radius counts `radius_factor` times. `point` is only for messages."""

    def __init__(
        self,
        reference: ReferenceEvaluator,
        point: Point,
        radius_factor: arb | int,
        find_hints: Callable[[Expr], list[Number] | None],
    ) -> None:
        self.reference, self._point, self._radius_factor = reference, point, radius_factor
        self._find_hints, self._initial_work = find_hints, reference.remaining_work
        self.has_retried = False
        """Whether a first value did not agree, so that further ones were computed."""

    @property
    def spent_work(self) -> float:
        return self._initial_work - self.reference.remaining_work

    def check_value(self, expr: Expr, ball: arb, digits: int, bindings: Bindings = None) -> bool:
        """True if the reference agrees with `ball` to `digits`, and False if it abstains."""
        if not ball.is_finite():
            return is_infinite(ball) and expr in (oo, -oo)
        reference = self.reference
        is_formula = all(map(reference.point.__contains__, find_operators(expr)))
        is_nested = not is_formula and has_nested_integral(expr)
        digits = min(digits, NESTED_DIGITS) if is_nested else digits
        tolerance = ball.rad() * self._radius_factor + abs(ball) * arb(10) ** -digits
        if not is_formula and _has_kink(expr):
            reference.get_breakpoints = cache(self._find_hints)
        try:
            # Most values agree at once, and need neither guard bits, hints nor an error estimate.
            if self._is_close(expr, bindings, ceil(digits * log2(10)) + 4, ball, tolerance):
                return True
            self.has_retried = True
            reference.get_breakpoints, bits = cache(self._find_hints), get_precision_bits(digits)
            if self._is_close(expr, bindings, bits, ball, tolerance):
                return True
        except AbstentionError:
            return False
        for factor in PRECISION_FACTORS if is_formula else PRECISION_FACTORS[:1]:
            try:
                estimate = reference.estimate_value(expr, bits * factor, bindings)
            except AbstentionError:
                continue
            except UndefinedError:
                raise self._build_error(expr, f"is {ball.str(20)}, but undefined") from None
            gap, error = abs(_to_ball(estimate.value) - ball.mid()), _to_ball(estimate.error)
            if gap <= tolerance or (ball.contains(0) and gap <= RADIUS_FACTOR * error < 10.0**-digits):
                return True
            margin = DISAGREEMENT_FACTOR * error
            if is_nested and estimate.error <= abs(estimate.value) * 10.0**-NESTED_DIGITS:
                margin = NESTED_DISAGREEMENT_FACTOR * error + 10 * tolerance
            elif is_nested:
                return False
            if gap > tolerance + margin and not estimate.is_heuristic:
                raise self._build_error(expr, f"is {ball.str(20)}, but {MP.nstr(estimate.value, 20)}")
        return False

    def check_undefined(self, sides: list[Expr], digits: int) -> bool:
        """True if the reference agrees that one of `sides` is undefined, and False if it abstains."""
        bits, is_defined = get_precision_bits(digits), True
        for side in sides:
            try:
                estimate = self.reference.estimate_value(side, bits)
            except UndefinedError:
                return True
            except AbstentionError:
                is_defined = False
                continue
            # Sampling cannot show that an operator has a value, and rounding makes a pole a large number.
            is_stable = (
                estimate.error <= MP.ldexp(abs(estimate.value), -bits // 2) and not estimate.is_heuristic
            )
            is_defined &= is_stable and not side.has(*OPERATORS)
        if is_defined:
            point = format_point(convert_point(self._point))
            raise InconsistencyError(f"at ({point}), a side is undefined, but not in mpmath")
        return False

    def _is_close(self, expr: Expr, bindings: Bindings, bits: int, ball: arb, tolerance: arb) -> bool:
        try:
            value = self.reference.compute_value(expr, bits, bindings)
        except UndefinedError:
            return False
        return bool(abs(_to_ball(value) - ball.mid()) <= tolerance)

    def _build_error(self, expr: Expr, discrepancy: str) -> InconsistencyError:
        point = format_point(convert_point(self._point))
        subject = format_expression(expr.args[0] if isinstance(expr, Entry) else expr)
        if isinstance(expr, Entry):
            subject = f"entry {list(expr.args[1:])} of {subject}"
        return InconsistencyError(f"at ({point}), {subject} {discrepancy} in mpmath")


def has_nested_integral(expr: Expr) -> bool:
    return get_integral_depth(expr) > 1


@lru_cache(maxsize=4096)
def find_operators(expr: Expr) -> tuple[Expr, ...]:
    """The outermost operators that are, or contain, an integral, a limit or an infinite sum or product."""
    if not any(map(_is_costly, get_subexpressions(expr))):
        return ()
    if isinstance(expr, OPERATORS):
        return (expr,)
    return tuple(operator for argument in expr.args for operator in find_operators(argument))


def _is_costly(expr: Expr) -> bool:
    if isinstance(expr, sympy.Sum | sympy.Product):
        return any(limit.has(oo, -oo) for limit in expr.limits)
    return isinstance(expr, sympy.Integral | sympy.Limit)


def _has_kink(expr: Expr) -> bool:
    """Whether a piecewise part depends on a bound variable, so that quadrature needs hints to converge."""
    return any(
        (isinstance(part, sympy.Piecewise) or type(part) in PIECEWISE_LINEAR)
        and not get_free_symbols(part) <= get_free_symbols(expr)
        for part in get_subexpressions(expr)
    )


def to_reference_value(value: Value) -> Any:
    if isinstance(value, tuple):
        return tuple(map(to_reference_value, value))
    return mpq(int(value.p), int(value.q)) if isinstance(value, fmpq) else value


def to_mpmath(ball: arb) -> Number:
    if not ball.is_finite():
        raise EvaluationError("the value of an operator is not finite")
    mantissa, exponent = ball.mid().man_exp()
    return MP.make_mpf(from_man_exp(int(mantissa), int(exponent)))


def _to_ball(value: Number) -> arb:
    # Arb would read an infinite mpf as NaN.
    return arb(value if is_finite(value) else float(value))
