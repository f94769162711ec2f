"""Three-valued relative comparison of two adjacent sides, at one working precision."""

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx
from sympy import Expr

from poolproof.claims.relations import Sign
from poolproof.ir.exceptions import EvaluationError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.traversal import Binder, contains_node
from poolproof.numerics.compiler import is_rational
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import (
    UNDERFLOW,
    get_certain_sign,
    get_power_of_two,
    is_infinite,
    working_precision,
)
from poolproof.symbolic.integration import substitute_closed_forms
from poolproof.symbolic.normal_form import normalize_expression

UNTRUSTED_FRACTION = 5
"""The error of an integral or a sum is an estimate, so the last fifth of its bits decide nothing."""
TOLERANCE_BITS = 64


class DigitShortfallError(InsufficientPrecisionError):
    """The sides neither separate nor agree. `missing_bits` is infinite if neither has a known magnitude."""

    def __init__(self, message: str, missing_bits: float) -> None:
        super().__init__(message)
        self.missing_bits = missing_bits


class UnresolvedTieError(InsufficientPrecisionError):
    def __init__(self) -> None:
        super().__init__(
            "the sides of a strict inequality show no gap, and no exact argument settles the tie"
        )


class PrecisionPolicy(NamedTuple):
    digits: int
    initial_bits: int
    max_bits: int
    zero_bits: int
    """The precision at which an estimate that contains zero is taken to equal an exact zero."""
    has_estimated_error: bool
    is_constant: bool
    """Whether the claim has no symbols, so that its one point deserves the entire budget."""


class LinkResult(NamedTuple):
    holds: bool
    agreed_digits: float | None = None
    """None if the sides visibly differ."""
    is_exact: bool = False
    exact_difference: arb | None = None
    """For sides that agree to every digit, but differ."""
    is_final: bool = True
    """False if both sides cancel to zero at twice the digits asked for, which more bits could separate."""


def get_safety_factor() -> arb:
    return get_power_of_two(ctx.prec // UNTRUSTED_FRACTION)


@lru_cache(maxsize=16)
def _get_tolerance(digits: int) -> arb:
    with working_precision(TOLERANCE_BITS):
        return (arb(10) ** -digits).lower()


@dataclass(frozen=True)
class LinkComparison:
    """Raises InsufficientPrecisionError where more bits may decide the link."""

    sign: Sign
    policy: PrecisionPolicy
    evaluator: Evaluator
    context: EvaluationContext
    use_exact_difference: bool

    def compare_sides(self, first: Expr, second: Expr, left: arb, right: arb) -> LinkResult:
        sign, is_exact = self._get_difference_sign(first, second, left, right)
        if sign is None and self.sign is Sign.LESS:
            sign, is_exact = self._resolve_tie(second - first), True
        if sign is not None:
            digits = None if sign or not left.is_finite() else ctx.prec * math.log10(2)
            return LinkResult(self.sign.accepts_sign(sign), digits, is_exact)
        difference = self._subtract_exactly(second - first) if self.use_exact_difference else None
        if difference is not None and not self.sign.accepts_sign(get_certain_sign(difference) or 0):
            return LinkResult(False, is_exact=True, exact_difference=difference)
        return self._require_agreement(first, second, left, right)

    def _get_difference_sign(
        self, first: Expr, second: Expr, left: arb, right: arb
    ) -> tuple[int | None, bool]:
        """The sign of right − left if it is certain, and whether it was computed exactly."""
        if left.is_finite() and right.is_finite():
            if is_rational(first, frozenset()) and is_rational(second, frozenset()):
                evaluate = self.context.evaluate_exact_or_ball
                return get_certain_sign(evaluate(second) - evaluate(first)), True
            difference = right - left
            if self.policy.has_estimated_error:
                difference += arb(0, difference.rad() * get_safety_factor())
            return get_certain_sign(difference), False
        if not is_infinite(left) and not is_infinite(right):
            raise InconclusiveError("an integral or a sum converges, but its value could not be computed")
        left_rank, right_rank = (
            get_certain_sign(value) if is_infinite(value) else 0 for value in (left, right)
        )
        return get_certain_sign((right_rank or 0) - (left_rank or 0)), False

    def _require_agreement(self, first: Expr, second: Expr, left: arb, right: arb) -> LinkResult:
        policy = self.policy
        if left.contains(0) and right.contains(0):
            is_first_attempt = not policy.has_estimated_error and ctx.prec == policy.initial_bits
            if is_first_attempt and self.context.is_exactly_zero(second - first):
                return LinkResult(True, policy.digits)
            left, right = self._detect_zero(first, left), self._detect_zero(second, right)
        distance, magnitude = (right - left).abs_upper(), left.abs_lower().max(right.abs_lower())
        if distance <= _get_tolerance(policy.digits) * magnitude:
            digits = float((magnitude / distance).log()) / math.log(10) if distance > 0 else policy.digits
            return LinkResult(True, digits)
        # Zero is measured against the terms that cancelled, whose size the radius of a ball reflects.
        if left.contains(0) and right.contains(0) and distance > UNDERFLOW:
            has_exact_zero = left.is_zero() or right.is_zero()
            if ctx.prec >= (
                policy.zero_bits if has_exact_zero and policy.has_estimated_error else policy.max_bits
            ):
                return LinkResult(True, policy.digits)
            if policy.has_estimated_error and ctx.prec >= 2 * policy.zero_bits:
                return LinkResult(True, policy.digits, is_final=False)
        message = f"the sides neither separate nor agree to {policy.digits} digits"
        is_unreachable = 0 < magnitude * 2 ** (policy.max_bits - ctx.prec) < distance
        if policy.has_estimated_error and not policy.is_constant and is_unreachable:
            raise InconclusiveError(message)
        missing_nats = (distance / (_get_tolerance(policy.digits) * magnitude)).log()
        raise DigitShortfallError(message, float(missing_nats) / math.log(2) if magnitude > 0 else math.inf)

    def _detect_zero(self, side: Expr, ball: arb) -> arb:
        """An exact zero for a formula that is one, such as sin π."""
        is_zero = (
            not ball.is_zero() and not contains_node(side, Binder) and self.context.is_exactly_zero(side)
        )
        return arb(0) if is_zero else ball

    def _resolve_tie(self, difference: Expr) -> int:
        # For a formula, more bits are cheaper than algebra.
        if ctx.prec == self.policy.initial_bits and not self.policy.has_estimated_error:
            raise UnresolvedTieError
        if (value := self._subtract_exactly(difference)) is None:
            raise UnresolvedTieError
        return get_certain_sign(value) or 0

    def _subtract_exactly(self, difference: Expr) -> arb | None:
        """Zero, or a ball that excludes zero, after symbolic cancellation. None if neither results."""
        difference = substitute_closed_forms(difference)
        if self.context.is_exactly_zero(difference):
            return arb(0)
        with suppress(EvaluationError):
            if contains_node(difference, Binder):
                difference = self.context.partially_evaluate(difference)
            if not contains_node(difference, Binder):
                normal_form = self.evaluator.get_or_compute(
                    (difference, normalize_expression),
                    lambda: normalize_expression(difference, lambda _: None),
                )
                if get_certain_sign(value := self.context.evaluate_exact_or_ball(normal_form)):
                    return arb(value)
        return None
