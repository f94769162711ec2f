"""Comparison of double integrals at a low precision first, since their cost is about cubic in the digits."""

from itertools import pairwise

from poolproof.claims.claim import Claim
from poolproof.claims.relations import Chain, Sign
from poolproof.engine.comparison import RelationComparator
from poolproof.engine.example_result import ExampleResult, Status
from poolproof.generation.points import Point
from poolproof.ir.nodes import IntegralNode
from poolproof.ir.traversal import get_subexpressions
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.quadrature.double_integrals import find_inner_integral

SCREENING_DIGITS = 15
"""More than a witness displays."""
MIN_GAP_RADII = 2**20
"""The radius of an integral is an estimate, so only a much larger gap shows that two sides differ."""


def needs_screening(comparator: RelationComparator) -> bool:
    parts = (part for side in comparator.sides for part in get_subexpressions(side.expr))
    return comparator.digits > SCREENING_DIGITS and any(
        isinstance(part, IntegralNode) and find_inner_integral(part) is not None for part in parts
    )


class ScreeningComparator(RelationComparator):
    """Sides that differ at `SCREENING_DIGITS` are decided there. Any others get all of `digits`."""

    def __init__(self, claim: Claim, chain: Chain, evaluator: Evaluator, digits: int) -> None:
        super().__init__(claim, chain, evaluator, digits)
        self._screening = RelationComparator(claim, chain, evaluator, SCREENING_DIGITS)

    def compare_at(self, point: Point, *, exact_difference: bool = False) -> ExampleResult:
        result = self._screening.compare_at(point)
        if self._is_decisive(result):
            return result
        return super().compare_at(point, exact_difference=exact_difference)

    def confirm_failure(self, failure: ExampleResult) -> ExampleResult:
        if failure.bits < self.bits:
            result = self._screening.confirm_failure(failure)
            if result.status is not Status.HOLDS:
                return result
        return super().confirm_failure(failure)

    def _is_decisive(self, result: ExampleResult) -> bool:
        if result.status is not Status.HOLDS:
            return result.status is Status.FAILS
        return self.sign is not Sign.EQUAL and all(
            right - left > MIN_GAP_RADII * (left.rad() + right.rad())
            for left, right in pairwise(result.values)
        )
