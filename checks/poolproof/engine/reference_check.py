"""Holds the values of the fast path against the reference evaluator. A disagreement is an internal error."""

from collections import Counter
from contextlib import suppress
from enum import Enum, auto
from functools import cache, partial
from itertools import filterfalse, starmap

import sympy
from flint import arb, fmpq
from sympy import Expr

from poolproof.claims.claim import Claim
from poolproof.engine.example_result import ExampleResult, Status
from poolproof.engine.links import get_safety_factor
from poolproof.engine.reference_comparison import (
    RADIUS_FACTOR,
    ReferenceComparison,
    find_operators,
    has_nested_integral,
    to_mpmath,
    to_reference_value,
)
from poolproof.generation.points import PointContext, iterate_entries
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.lowering import lower
from poolproof.ir.nodes import IntegralNode, SumNode
from poolproof.ir.traversal import contains_node, get_symbol_name
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import (
    BudgetExceededError,
    working_precision,
)
from poolproof.numerics.quadrature.hints import find_breakpoints, sample_integrand
from poolproof.reference.evaluation import ReferenceEvaluator
from poolproof.reference.matrices import is_matrix, select_entry
from poolproof.reference.numbers import Number
from poolproof.reference.tensor_quadrature import MAX_CONSTANT

OPERATOR_DIGITS = 8
"""For an entire integral or series at an example. An error in a rule or a rewrite is far larger."""
OPERATOR_CHECK_COUNT = 2
"""The reference computes entire integrals at the first example and the first moderate random one."""
NESTED_CHECK_COUNT, MAX_NESTED_ATTEMPTS = 3, 6
"""The fixed rule is cheap, but does not converge at every moderate point."""
EXAMPLE_WORK, OPERATOR_WORK, WITNESS_WORK, CLAIM_WORK = 40e3, 600e3, 2e6, 2e6
"""For one example, one with its integrals, a witness, and all examples, at the default settings."""
MATRIX_EXAMPLE_WORK, MATRIX_CLAIM_WORK = 16e3, 400e3
"""For a formula in matrices. The cost is cubic, so one large example would displace many small ones."""
BATCH_WORK = 50e3
"""Of the fast path, between two batches of checks. The evaluator still holds the integrals of that many."""


class Coverage(Enum):
    NONE = auto()
    PARTIAL = auto()
    """The integrands and the formula around the operators, but not the operators themselves."""
    FULL = auto()


class ReferenceCheck:
    def __init__(
        self, claim: Claim, evaluator: Evaluator, digits: int, work_scale: float, example_count: int
    ) -> None:
        self.claim, self.evaluator, self.digits, self.work_scale = claim, evaluator, digits, work_scale
        self.operators = list(
            dict.fromkeys(op for side in claim.relation.sides for op in find_operators(side))
        )
        is_matrix_formula = not self.operators and any(
            contains_node(side, sympy.MatrixExpr) for side in claim.relation.sides
        )
        self._example_work = MATRIX_EXAMPLE_WORK if is_matrix_formula else EXAMPLE_WORK
        claim_work = MATRIX_CLAIM_WORK if is_matrix_formula else CLAIM_WORK
        self.remaining_work = claim_work * work_scale * max(1, example_count / 100)
        self._lower = cache(partial(lower, parameters=claim.over))
        self._scalar_operators = list(filterfalse(is_matrix, self.operators))
        self._symbol_names = {symbol: get_symbol_name(symbol) for symbol in claim.over}
        self._select_entry = cache(select_entry)
        self._sample_count = 0
        self._is_nested = any(map(has_nested_integral, claim.relation.sides))
        self._attempt_count = self._full_count = 0
        self._is_too_costly = False
        self._pending: list[tuple[ExampleResult, bool]] = []
        self._batch_start_work = 0.0
        self._coverage_counts = Counter[Coverage]()

    def submit_example(self, result: ExampleResult, is_moderate: bool) -> None:
        """Examples are checked in batches: to alternate with the fast path is about a tenth slower."""
        self._pending.append((result, is_moderate))
        if self.evaluator.budget.spent > self._batch_start_work + BATCH_WORK:
            self.finish_examples()

    def finish_examples(self) -> Counter[Coverage]:
        """Check the pending examples, and return the counts over all that were submitted."""
        self._coverage_counts.update(starmap(self.check_example, self._pending))
        self._pending, self._batch_start_work = [], self.evaluator.budget.spent
        return self._coverage_counts

    def check_example(self, result: ExampleResult, is_moderate: bool) -> Coverage:
        """At all but a few examples, the fast path supplies the value of each integral, series and limit."""
        if self.remaining_work <= 0:
            return Coverage.NONE
        with_operators = self._should_compute_operators(result, is_moderate)
        # The fast path's part in this check must not use up the budget of the examples.
        budget, initial_work = self.evaluator.budget, self.evaluator.budget.spent
        with budget.allocate(self.remaining_work):
            coverage = self._check_example(result, with_operators)
        self.remaining_work -= budget.spent - initial_work
        budget.spent = initial_work
        if with_operators:
            self._attempt_count += 1
            self._full_count += coverage is Coverage.FULL
        return coverage

    def _should_compute_operators(self, result: ExampleResult, is_moderate: bool) -> bool:
        if not self._attempt_count:
            return True
        if not self._is_nested:
            # Where the reference does not converge at the simplest point, it seldom does at another.
            return is_moderate and self._full_count == self._attempt_count < OPERATOR_CHECK_COUNT
        entries = (entry for value in result.point.values() for entry in iterate_entries(value))
        return (
            is_moderate
            and not self._is_too_costly
            and self._full_count < NESTED_CHECK_COUNT
            and self._attempt_count < MAX_NESTED_ATTEMPTS
            and all(abs(entry) <= MAX_CONSTANT for entry in entries if isinstance(entry, fmpq))
        )

    def _check_example(self, result: ExampleResult, with_operators: bool) -> Coverage:
        with working_precision(result.bits):
            if self.operators and with_operators:
                comparison = self._create_comparison(result, OPERATOR_WORK)
                is_full = self._check_sides(result, comparison, OPERATOR_DIGITS)
                self.remaining_work -= comparison.spent_work
                if is_full:
                    return Coverage.FULL
                if not self._attempt_count and not comparison.has_retried:
                    # The first point is the simplest, so an attempt at another would not finish either.
                    self._is_too_costly = comparison.reference.is_exhausted
            comparison = self._create_comparison(result, self._example_work)
            is_confirmed = self._check_operands(result, comparison) and self._check_sides(
                result, comparison, self.digits
            )
            self.remaining_work -= comparison.spent_work
        if not is_confirmed:
            return Coverage.NONE
        return Coverage.PARTIAL if self.operators else Coverage.FULL

    def check_witness(self, failure: ExampleResult, is_reported: bool = True) -> bool:
        """Whether the reference confirms the values of the sides, or that one of them is undefined.

        Unless `is_reported`, sides with operators get the digits and the work that they get at an example.
        """
        is_coarse = bool(self.operators) and not is_reported
        digits, work = (OPERATOR_DIGITS, OPERATOR_WORK) if is_coarse else (self.digits, WITNESS_WORK)
        with working_precision(failure.bits):
            comparison = self._create_comparison(failure, work)
            if failure.status is Status.UNDEFINED:
                return comparison.check_undefined(self._select_sides(failure), self.digits)
            return bool(failure.values) and self._check_sides(failure, comparison, digits)

    def _create_comparison(self, result: ExampleResult, work: float) -> ReferenceComparison:
        point = result.inputs or result.point
        values = {symbol: to_reference_value(point[name]) for symbol, name in self._symbol_names.items()}
        reference = ReferenceEvaluator(values, work * self.work_scale)
        radius_factor = get_safety_factor() if self.operators else RADIUS_FACTOR
        return ReferenceComparison(reference, result.point, radius_factor, partial(self._find_hints, result))

    def _select_sides(self, result: ExampleResult) -> list[Expr]:
        """The sides as scalars: of a matrix, the entry whose values `result` has."""
        sides = self.claim.relation.sides
        entries = result.side_entries or [result.entry or (0, 0)] * len(sides)
        return [self._select_entry(side, *entry) for side, entry in zip(sides, entries, strict=True)]

    def _check_sides(self, result: ExampleResult, comparison: ReferenceComparison, digits: int) -> bool:
        checks = [
            comparison.check_value(side, ball, digits)
            for side, ball in zip(self._select_sides(result), result.values, strict=True)
        ]
        return all(checks)

    def _check_operands(self, result: ExampleResult, comparison: ReferenceComparison) -> bool:
        """Compare each operator's body at one point, and give the operator's value to the reference.

        The reference computes a matrix-valued operator itself, because `result` has only one entry of it.
        """
        if not self._scalar_operators:
            return True
        point = PointContext(self.evaluator, result.inputs or result.point)
        for operator in self._scalar_operators:
            try:
                node = point.substitute_irrationals(self._lower(operator))
                comparison.reference.point[operator] = to_mpmath(point.context.evaluate(node))
                sample = self._sample_body(operator, node, point)
            except EvaluationError, BudgetExceededError:
                return False
            if sample:
                body, (variable, *_) = operator.args
                bindings = {variable: to_reference_value(sample[0])}
                if not comparison.check_value(body, sample[1], self.digits, bindings):
                    return False
        return True

    def _sample_body(self, operator: Expr, node: Expr, point: PointContext) -> tuple[fmpq, arb] | None:
        is_single = isinstance(operator, (sympy.Integral, sympy.Sum)) and len(operator.limits) == 1
        if not is_single or find_operators(operator.function):
            return None
        self._sample_count += 1
        if isinstance(node, IntegralNode):
            return sample_integrand(node, point.context, self._sample_count)
        if not isinstance(node, SumNode) or node.low is sympy.S.NegativeInfinity:
            return None
        index = fmpq(point.context.get_floor(node.low) + self._sample_count % 16)
        return index, point.context.bind_values({node.variable: index}).evaluate(node.body)

    def _find_hints(self, result: ExampleResult, integral: Expr) -> list[Number] | None:
        point = PointContext(self.evaluator, result.inputs or result.point)
        with suppress(EvaluationError, BudgetExceededError):
            node = point.substitute_irrationals(self._lower(integral))
            if isinstance(node, IntegralNode):
                return list(map(to_reference_value, find_breakpoints(node, point.context)))
        return None
