"""Adaptive-precision comparison of a chain of sides at one point, and the confirmation of a failure."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise

from flint import arb, ctx
from sympy import Expr, oo

from poolproof.claims.claim import Claim
from poolproof.claims.relations import Chain, Sign
from poolproof.engine.example_result import Evidence, ExampleResult, Obstacle, Status
from poolproof.engine.links import (
    DigitShortfallError,
    LinkComparison,
    LinkResult,
    PrecisionPolicy,
    UnresolvedTieError,
    get_safety_factor,
)
from poolproof.engine.sides import Side, lower_sides
from poolproof.generation.points import Point, PointContext
from poolproof.ir.exceptions import (
    ConvergentValueUnknownError,
    DomainError,
    EvaluationError,
    InconclusiveError,
    InsufficientPrecisionError,
)
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import FiniteDifference, IntegralNode, LimitNode, SumNode
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.approximation import Method
from poolproof.numerics.context import Enclosure, EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import (
    ROUNDING_BITS,
    BudgetExceededError,
    get_magnitude_bits,
    get_precision_bits,
    is_infinite,
    round_up_to_limbs,
    working_precision,
)
from poolproof.symbolic.integration import substitute_closed_forms

UNKNOWN_FINITE_VALUE = arb(0, arb.pos_inf())
WORK_PER_COMPARISON = 20
WORK_FOR_OPTIONAL_VALUE = 30_000
"""For an integral that is only claimed to be finite, once its tails have shown that it is."""
MAX_WORK_BEFORE_RETRY = 300_000
"""A constant claim that cost less than this is compared again at a higher precision."""
FORMULA_GUARD_BITS = 64
"""For a formula they cost next to nothing, and absorb ordinary cancellation without a retry."""
SHORTFALL_MARGIN_BITS = 16
CONSTANT_CLAIM_BITS = 16_384
MAX_METHOD_DISCREPANCY = 0.01
"""A real difference is the same by any method. One that comes from a method's error is not."""
FAILURE_PHRASES = {
    Sign.EQUAL: "is not equal to",
    Sign.LESS: "is not less than",
    Sign.AT_MOST: "is greater than",
}


class RelationComparator:
    def __init__(self, claim: Claim, chain: Chain, evaluator: Evaluator, digits: int) -> None:
        self.sign, self.evaluator, self.digits = chain.sign, evaluator, digits
        self.sides = lower_sides(claim)
        expressions = [side.expr for side in self.sides]
        parts = [part for expr in expressions for part in get_subexpressions(expr)]
        self.is_cheap = not any(isinstance(part, Binder) for part in parts)
        self.has_estimated_error = any(
            isinstance(part, IntegralNode | FiniteDifference)
            or (isinstance(part, SumNode) and not part.is_bounded)
            for part in parts
        )
        self.has_steep_cost = any((spec := get_spec(type(part))) and spec.has_steep_cost for part in parts)
        self.work = WORK_PER_COMPARISON + sum(map(estimate_work, expressions))
        self.bits = get_precision_bits(digits) + (0 if self.has_estimated_error else FORMULA_GUARD_BITS)
        self.constant_bits = max((max(abs(p.p), p.q).bit_length() for p in parts if p.is_Rational), default=0)
        self.is_constant = not claim.over
        finite_sides = [expr for expr in expressions if expr not in (oo, -oo)]
        self.claims_only_finiteness = len(finite_sides) == 1 and isinstance(
            finite_sides[0], IntegralNode | SumNode
        )

    def compare_at(self, point: Point, *, exact_difference: bool = False) -> ExampleResult:
        return self._compare(self.sides, self.evaluator, point, self.bits, exact_difference)

    def confirm_failure(self, failure: ExampleResult) -> ExampleResult:
        def compare_again(sides: list[Side], evaluator: Evaluator, bits: int) -> ExampleResult:
            return self._compare(sides, evaluator, failure.point, bits, failure.used_exact_difference)

        if failure.evidence:
            return failure
        closed_forms = [replace(side, expr=substitute_closed_forms(side.expr)) for side in self.sides]
        if closed_forms != self.sides:
            exact = compare_again(closed_forms, self.evaluator, self.bits)
            if exact.is_failure and exact.is_rigorous:
                return replace(exact, evidence=(Evidence.EXACT_INTEGRATION, *exact.evidence))
        second = compare_again(
            self.sides, Evaluator(self.evaluator.budget, Method.ALTERNATE), self.bits * 4 // 3
        )
        if not second.is_failure or second.evidence:
            return second
        if not _has_same_differences(failure.values, second.values):
            return ExampleResult(Status.UNDECIDED, failure.point, reason="two methods give different values")
        is_asymptotic = any(contains_node(side.expr, LimitNode) for side in self.sides) or any(
            map(is_infinite, second.values)
        )
        return replace(
            second, evidence=(Evidence.ASYMPTOTIC_FORM if is_asymptotic else Evidence.ALTERNATE_METHOD,)
        )

    def _get_policy(self, context: EvaluationContext, bits: int) -> PrecisionPolicy:
        """Cancellation costs about as many bits as the inputs and the constants have."""
        scale = self.constant_bits + max(map(get_magnitude_bits, context.env.values()), default=0)
        if self.has_estimated_error:
            max_bits = 4 * bits + 2 * scale
        else:
            max_bits = 8 * bits + 8 * scale + (CONSTANT_CLAIM_BITS if self.is_constant else 0)
        if self.has_steep_cost:
            max_bits = min(max_bits, 3 * bits)
        zero_bits = self.bits + 2 * max(0, self.constant_bits - 16)
        return PrecisionPolicy(
            self.digits, self.bits, max_bits, zero_bits, self.has_estimated_error, self.is_constant
        )

    def _compare(
        self,
        sides: list[Side],
        evaluator: Evaluator,
        point: Point,
        bits: int,
        exact_difference: bool,
    ) -> ExampleResult:
        """Raise the precision from `bits` until the result is final."""
        point_context = PointContext(evaluator, point)
        context = point_context.context
        if point_context.irrational_values:
            sides = [side.map_expressions(point_context.substitute_irrationals) for side in sides]
        policy = self._get_policy(context, bits)
        link = LinkComparison(self.sign, policy, evaluator, context, exact_difference)
        provisional = None
        while True:
            added_bits: float = bits if self.has_estimated_error else 2 * bits
            with working_precision(bits):
                try:
                    result, is_final = self._compare_once(sides, link, point)
                    if is_final or bits >= policy.max_bits:
                        return result
                    provisional = result
                except BudgetExceededError as error:
                    return provisional or ExampleResult(
                        Status.UNDECIDED, point, reason=str(error), obstacle=Obstacle.BUDGET
                    )
                except InconclusiveError as error:
                    if provisional:
                        return provisional
                    is_last = bits >= policy.max_bits
                    if (
                        is_last
                        and not self.has_estimated_error
                        and (exact := _substitute_point(sides, context)) != sides
                    ):
                        sides = exact
                    elif is_last or not isinstance(error, InsufficientPrecisionError):
                        obstacle = (
                            Obstacle.TIE if isinstance(error, UnresolvedTieError) else Obstacle.NO_METHOD
                        )
                        return ExampleResult(Status.UNDECIDED, point, reason=str(error), obstacle=obstacle)
                    elif self.has_estimated_error and isinstance(error, DigitShortfallError):
                        added_bits = min(added_bits, error.missing_bits + SHORTFALL_MARGIN_BITS)
            bits = min(policy.max_bits, bits + round_up_to_limbs(added_bits))

    def _compare_once(
        self, sides: list[Side], link: LinkComparison, point: Point
    ) -> tuple[ExampleResult, bool]:
        """The result at the working precision, and whether it is final."""
        context = link.context
        context.budget.charge(self.work)
        build_result = partial(
            ExampleResult, point=point, bits=ctx.prec, used_exact_difference=link.use_exact_difference
        )
        enclosures: list[Enclosure] = []
        inconclusive: InconclusiveError | None = None
        for index, side in enumerate(sides):
            try:
                side.require_defined(context)
                enclosures.append(self._enclose_side(side.expr, context, link.policy))
            except DomainError as error:
                reason = f"{self._get_side_name(index)} is undefined here: {error}"
                evidence: tuple[Evidence, ...] = (Evidence.ENCLOSURE,) if error.is_rigorous else ()
                return build_result(Status.UNDEFINED, reason=reason, evidence=evidence), True
            except InconclusiveError as error:
                # A later side may be undefined, which decides the example.
                inconclusive = inconclusive or error
        if inconclusive:
            raise inconclusive
        values, agreed_digits = tuple(enclosure.ball for enclosure in enclosures), []
        is_final = True
        for index in range(len(sides) - 1):
            result = link.compare_sides(
                sides[index].expr, sides[index + 1].expr, values[index], values[index + 1]
            )
            if not result.holds:
                reason, evidence = self._describe_failure(result, index, enclosures)
                return build_result(Status.FAILS, values=values, reason=reason, evidence=evidence), True
            is_final &= result.is_final
            if result.agreed_digits is not None:
                agreed_digits.append(result.agreed_digits)
        digits = min(agreed_digits) if agreed_digits and self.sign is Sign.EQUAL else None
        # A retry is cheap for a single point or for a tie between formulas, and may separate the sides.
        is_retry_cheap = (self.is_constant and context.budget.spent < MAX_WORK_BEFORE_RETRY) or (
            self.is_cheap and digits is None
        )
        should_retry = bool(agreed_digits) and ctx.prec < 2 * self.bits and is_retry_cheap
        return build_result(Status.HOLDS, values=values, digits=digits), is_final and not should_retry

    def _describe_failure(
        self, link: LinkResult, index: int, enclosures: list[Enclosure]
    ) -> tuple[str, tuple[Evidence, ...]]:
        reason = f"{self._get_side_name(index)} {FAILURE_PHRASES[self.sign]} {self._get_side_name(index + 1)}"
        if link.exact_difference is not None:
            reason += f": they differ by {abs(link.exact_difference).str(3, radius=False)}"
        evidence: tuple[Evidence, ...] = ()
        if link.is_exact:
            evidence = (Evidence.EXACT_ARITHMETIC,)
        elif all(enclosure.is_rigorous for enclosure in enclosures):
            evidence = (Evidence.ENCLOSURE,)
        return reason, evidence

    def _get_side_name(self, index: int) -> str:
        return ("the left side", "the right side")[index] if len(self.sides) == 2 else f"side {index + 1}"

    def _enclose_side(self, side: Expr, context: EvaluationContext, policy: PrecisionPolicy) -> Enclosure:
        if self.claims_only_finiteness:
            with suppress(BudgetExceededError), context.budget.limit_to(WORK_FOR_OPTIONAL_VALUE):
                return _enclose_value(side, context)
        enclosure = _enclose_value(side, context)
        if self.has_estimated_error and enclosure.is_rigorous:
            return _tighten_formula(side, enclosure, context, policy.max_bits)
        return enclosure


def _tighten_formula(
    side: Expr, enclosure: Enclosure, context: EvaluationContext, max_bits: int
) -> Enclosure:
    """A formula that cancels gets more bits by itself, so that the integral beside it does not need them."""
    bits, target_bits = ctx.prec, ctx.prec - ROUNDING_BITS
    while enclosure.ball.is_finite() and enclosure.ball.rel_accuracy_bits() < target_bits and bits < max_bits:
        with working_precision(bits := min(max_bits, 2 * bits)):
            context.budget.charge(estimate_work(side))
            enclosure = _enclose_value(side, context)
    return enclosure


def _enclose_value(side: Expr, context: EvaluationContext) -> Enclosure:
    try:
        enclosure = context.enclose(side)
    except ConvergentValueUnknownError as error:
        if error.node != side:
            raise
        return Enclosure(UNKNOWN_FINITE_VALUE, is_rigorous=False)
    if not enclosure.ball.is_finite() and not is_infinite(enclosure.ball):
        raise InsufficientPrecisionError("a side is too large, or too near a singularity, to be evaluated")
    return enclosure


def _has_same_differences(first: tuple[arb, ...], second: tuple[arb, ...]) -> bool:
    differences = ([right - left for left, right in pairwise(values)] for values in (first, second))
    return not any(
        abs(one - other)
        > abs(other) * MAX_METHOD_DISCREPANCY + (one.rad() + other.rad()) * get_safety_factor()
        for one, other in zip(*differences, strict=False)
        if one.is_finite() and other.is_finite()
    )


def _substitute_point(sides: list[Side], context: EvaluationContext) -> list[Side]:
    """`sides` with the point written in, which decides such values as sin(πn) and ⌊log 8 / log 2⌋."""
    try:
        return [side.map_expressions(context.partially_evaluate) for side in sides]
    except EvaluationError, BudgetExceededError:
        return sides
