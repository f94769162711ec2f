"""Evaluates one side of `computes`, a scalar or an entire matrix, beyond the accuracy of any float."""

import sys
from contextlib import suppress

from flint import arb

from poolproof.engine.float_results import BallArray
from poolproof.engine.sides import Side
from poolproof.generation.points import Point
from poolproof.ir.continuity import is_discontinuous
from poolproof.ir.exceptions import InsufficientPrecisionError
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.matrices.numeric import NumericInterpreter
from poolproof.numerics.precision import is_infinite, retry_with_higher_precision

MIN_ACCURACY_BITS = 64
"""The formula is known to 11 bits more than a float64 has, so its own error decides nothing."""
MAX_BITS = 20_000
WORK_PER_CALL = 30
WORK_PER_ENTRY = 3


class Formula:
    def __init__(self, side: Side, is_matrix: bool, evaluator: Evaluator, bits: int) -> None:
        self.side, self.is_matrix, self.evaluator, self.bits = side, is_matrix, evaluator, bits
        self.is_cheap = not contains_node(side.expr, Binder)
        self.may_jump = any(map(is_discontinuous, get_subexpressions(side.expr)))

    def evaluate(self, inputs: Point) -> BallArray:
        context = EvaluationContext(self.evaluator, dict(inputs))

        def evaluate_once() -> BallArray:
            context.budget.charge(WORK_PER_CALL + estimate_work(self.side.expr))
            self.side.require_defined(context)
            if not self.is_matrix:
                return _require_accuracy(BallArray([context.evaluate(self.side.expr)]))
            # Balls are cheaper, but only exact arithmetic shows that a matrix is singular or zero.
            with suppress(InsufficientPrecisionError):
                return self._evaluate_matrix(context, use_balls=True)
            return self._evaluate_matrix(context, use_balls=False)

        max_bits = MAX_BITS if self.is_cheap else 8 * self.bits
        return retry_with_higher_precision(evaluate_once, self.bits, max_bits)

    def _evaluate_matrix(self, context: EvaluationContext, use_balls: bool) -> BallArray:
        matrix = NumericInterpreter(context, use_balls).evaluate(self.side.expr.matrix)
        entries = list(map(arb, matrix.entries()))
        context.budget.charge(WORK_PER_ENTRY * len(entries))
        return _require_accuracy(BallArray(entries, (matrix.nrows(), matrix.ncols())))


def _require_accuracy(value: BallArray) -> BallArray:
    """Each radius must be negligible beside the largest entry, or beside the smallest normal float."""
    bounded = [entry for entry in value.entries if not is_infinite(entry)]
    if all(entry.is_finite() for entry in bounded):
        scale = max(value.norm, arb(sys.float_info.min))
        if all(entry.rad() * 2**MIN_ACCURACY_BITS < scale for entry in bounded):
            return value
    raise InsufficientPrecisionError("the formula cannot be evaluated accurately enough")
