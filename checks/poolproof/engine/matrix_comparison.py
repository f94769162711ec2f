"""Entrywise equality of matrices. An entry that does not evidently agree gets the comparison of scalars."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise, product

from flint import arb, ctx, fmpq, fmpq_mat

from poolproof.claims.claim import Claim
from poolproof.claims.relations import Chain
from poolproof.engine.comparison import RelationComparator
from poolproof.engine.example_result import ExampleResult, Status
from poolproof.generation.points import Point, PointContext
from poolproof.ir.exceptions import EvaluationError, InsufficientPrecisionError
from poolproof.ir.lowering import lower
from poolproof.ir.matrix_shapes import COLUMN, ROW, get_shape
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.matrices.interpreter import ENTRY_WORK, Matrix
from poolproof.numerics.matrices.numeric import NumericInterpreter
from poolproof.numerics.precision import BudgetExceededError, working_precision

type Entry = tuple[int, int]

MAX_EXACT_WORK = 60_000
"""Beyond this, as for nested inverses of size 20, balls are tried first."""
BALL_PRECISION_FACTOR = 2
"""Nested inverses often lose the guard bits, and a second evaluation costs more than the higher precision."""


class MatrixComparator:
    def __init__(self, claim: Claim, chain: Chain, evaluator: Evaluator, digits: int) -> None:
        self.evaluator, self.digits = evaluator, digits
        self._scalar = RelationComparator(claim, chain, evaluator, digits)
        self.sides, self.is_cheap = self._scalar.sides, self._scalar.is_cheap
        self._shape = list(map(lower, get_shape(chain.sides[0])))
        self._comparison_count = 0

    def compare_at(self, point: Point, *, exact_difference: bool = False) -> ExampleResult:
        point_context = PointContext(self.evaluator, point)
        sizes = (point_context.context.evaluate_integer(size) or 1 for size in self._shape)
        entries: list[Entry] = list(product(*map(range, sizes)))  # type: ignore[arg-type]
        # The reference checks this entry, so it must vary.
        self._comparison_count += 1
        sample = entries[self._comparison_count * 7919 % len(entries)]
        if not point_context.irrational_values:
            with working_precision(self._scalar.bits), suppress(EvaluationError, BudgetExceededError):
                # After an obstacle, the comparison of scalars either overcomes or reports it.
                matrices, entries = self._screen_entries(point_context.context, entries)
                if not entries and not exact_difference:
                    values = tuple(arb(matrix[sample]) for matrix in matrices)
                    return ExampleResult(
                        Status.HOLDS, point, values, digits=self.digits, bits=ctx.prec, entry=sample
                    )
        results = {}
        for entry in entries or [sample]:
            result = self._scalar.compare_at(_add_entry(point, entry), exact_difference=exact_difference)
            if result.status is not Status.HOLDS:
                return _name_entry(result, point, entry)
            results[entry] = result
        entry = sample if sample in results else entry
        return _name_entry(results[entry], point, entry)

    def confirm_failure(self, failure: ExampleResult) -> ExampleResult:
        if failure.evidence:
            return failure
        entry = failure.entry or (0, 0)
        result = self._scalar.confirm_failure(replace(failure, point=_add_entry(failure.point, entry)))
        if result.status is Status.HOLDS:
            reason = "two methods give different values"
            return ExampleResult(Status.UNDECIDED, failure.point, reason=reason)
        return _name_entry(result, failure.point, entry)

    def _screen_entries(
        self, context: EvaluationContext, entries: list[Entry]
    ) -> tuple[list[Matrix], list[Entry]]:
        """The value of each side, and those of `entries` that do not evidently agree."""

        def screen(use_balls: bool) -> tuple[list[Matrix], list[Entry]]:
            interpreter = NumericInterpreter(context, use_balls)
            matrices = [interpreter.evaluate(side.expr.matrix) for side in self.sides]
            return matrices, self._find_unsettled_entries(matrices, entries)

        for side in self.sides:
            side.require_defined(context)
        with suppress(BudgetExceededError), context.budget.limit_to(MAX_EXACT_WORK):
            return screen(use_balls=False)
        with suppress(InsufficientPrecisionError), working_precision(BALL_PRECISION_FACTOR * ctx.prec):
            if not (outcome := screen(use_balls=True))[1]:
                return outcome
        return screen(use_balls=False)

    def _find_unsettled_entries(self, matrices: list[Matrix], entries: list[Entry]) -> list[Entry]:
        tolerance, unsettled = arb(10) ** -self.digits, set()
        self.evaluator.budget.spent += 3 * ENTRY_WORK * len(entries)
        for left, right in pairwise(matrices):
            is_exact = isinstance(left, fmpq_mat) and isinstance(right, fmpq_mat)
            if is_exact and left == right:
                continue
            for entry, a, b in zip(entries, left.entries(), right.entries(), strict=True):
                # A tolerance relative to an infinite entry would accept any other.
                is_close = not is_exact and arb(a).is_finite() and abs(arb(a) - b) <= tolerance * abs(a)
                if not (a == b or is_close):
                    unsettled.add(entry)
        return sorted(unsettled)


def _add_entry(point: Point, entry: Entry) -> Point:
    return point | {ROW.name: fmpq(entry[0]), COLUMN.name: fmpq(entry[1])}


def _name_entry(result: ExampleResult, point: Point, entry: Entry) -> ExampleResult:
    reason = f"at entry {list(entry)}, {result.reason}" if result.status is Status.FAILS else result.reason
    return replace(result, point=point, entry=entry, reason=reason)
