"""Real roots by bisection, with exclusion of subintervals by interval arithmetic.

R. E. Moore, "Interval Analysis" (1966).
"""

from collections.abc import Iterator

from flint import arb, ctx
from sympy import Expr, Symbol

from poolproof.ir.exceptions import EvaluationError
from poolproof.numerics.backends.interval import INTERVAL, build_interval
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.precision import ROUNDING_BITS, get_certain_sign

MAX_MAGNITUDE = 2**300
"""An infinite range is searched up to this, and geometric bisection stops at its reciprocal."""
MAX_CANDIDATES = 100
"""With more subintervals than this left, the interval bounds are too loose for subdivision to help."""
MAX_SUBDIVISIONS = 24
"""About ten find the binary order of magnitude. The others separate roots to about 1 part in 10⁴."""
STEP_WORK = 20
"""The work of one bisection step, apart from the evaluation of the expression."""


class BisectionSearch:
    """Searches for the roots of `expr` in `variable`."""

    def __init__(self, expr: Expr, variable: Symbol, context: EvaluationContext) -> None:
        self.expr, self.variable, self.context = expr, variable, context

    def generate_roots(self, low: arb, high: arb) -> Iterator[arb | None]:
        """Each root between `low` and `high`, and None for each subinterval that may hide one."""
        low, high = low.max(arb(-MAX_MAGNITUDE)).mid(), high.min(arb(MAX_MAGNITUDE)).mid()
        candidates = [(low, arb(0)), (arb(0), high)] if low < 0 < high else [(low, high)]
        for _ in range(MAX_SUBDIVISIONS):
            candidates = [candidate for candidate in candidates if self._may_contain_root(*candidate)]
            if not 0 < len(candidates) <= MAX_CANDIDATES:
                break
            candidates = [half for candidate in candidates for half in _split_interval(*candidate)]
        for left, right in candidates:
            left_sign, right_sign = self._evaluate_sign(left), self._evaluate_sign(right)
            if right_sign == 0 and right != high:
                yield right
            elif left_sign and right_sign and left_sign != right_sign:
                yield self._refine_root(left, right, left_sign)
            elif left != low and right != high:
                yield None

    def _may_contain_root(self, low: arb, high: arb) -> bool:
        self.context.budget.charge(estimate_work(self.expr) * INTERVAL.cost)
        try:
            image = self.context.evaluate(self.expr, INTERVAL, {self.variable: build_interval(low, high)})
        except EvaluationError:
            return True
        return not get_certain_sign(image)

    def _evaluate_sign(self, point: arb) -> int | None:
        self.context.budget.charge(2 * estimate_work(self.expr) + STEP_WORK)
        try:
            return get_certain_sign(self.context.evaluate(self.expr, inexact={self.variable: point}))
        except EvaluationError:
            return None

    def _refine_root(self, low: arb, high: arb, sign_at_low: int) -> arb:
        for _ in range(ctx.prec + ROUNDING_BITS):
            midpoint = _get_split_point(low, high)
            if not (sign := self._evaluate_sign(midpoint)):
                break
            low, high = (midpoint, high) if sign == sign_at_low else (low, midpoint)
        return midpoint


def _split_interval(low: arb, high: arb) -> list[tuple[arb, arb]]:
    midpoint = _get_split_point(low, high)
    return [(low, midpoint), (midpoint, high)]


def _get_split_point(low: arb, high: arb) -> arb:
    """The geometric mean if the endpoints differ by a factor above 4, and otherwise the arithmetic mean."""
    smaller, larger = sorted((low, high), key=abs)
    if abs(larger) > 4 * abs(smaller) and abs(larger) * MAX_MAGNITUDE > 4:
        return ((abs(smaller).max(1 / arb(MAX_MAGNITUDE)) * abs(larger)).sqrt() * larger.sgn()).mid()
    return ((low + high) / 2).mid()
