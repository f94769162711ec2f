"""Low-precision evaluation of a claim's expressions for plots, under a work budget of its own."""

import math
from collections.abc import Iterable
from itertools import cycle, islice
from typing import Any

from flint import fmpq
from sympy import Expr

from poolproof.claims.claim import Claim
from poolproof.claims.printing import typeset_point
from poolproof.claims.relations import Chain
from poolproof.generation.fixed_values import parse_fixed_values
from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import Point, PointContext, Value, from_sympy, to_sympy
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector, select_interior
from poolproof.ir.exceptions import EvaluationError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.lowering import lower
from poolproof.ir.traversal import get_free_symbols, get_symbol_name
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import (
    WorkBudget,
    get_precision_bits,
    is_infinite,
    retry_with_higher_precision,
)
from poolproof.settings import Settings

PRECISION_DIGITS = 7
PRECISION_BITS = get_precision_bits(PRECISION_DIGITS)
MAX_PRECISION_BITS = 8 * PRECISION_BITS
MIN_ACCURACY_BITS = 22
WORK_PER_PLOT = 6e5
"""Roughly 0.6 seconds."""
EVALUATION_OVERHEAD = 20
MAX_ZERO_RADIUS = 1e-50
MAX_ZERO_RADIUS_RATIO = 1e-40
"""A ball around 0 is plotted as 0 once higher precision has reduced its radius below both of these."""
SIMPLE_VALUES = (fmpq(3), fmpq(1), fmpq(2), fmpq(1, 2), fmpq(5), fmpq(1, 4), fmpq(4), fmpq(-1))


class PlotEvaluator:
    """Evaluates around `base_point`: the witness, the point of a counterexample, or else a simple point.

    The constructor and the methods raise BudgetExceededError when `budget` is exhausted.
    """

    def __init__(self, claim: Claim, witness: dict[str, Any] | None, settings: Settings) -> None:
        self.claim = claim
        self.budget = WorkBudget(WORK_PER_PLOT)
        self.sampler = DomainSampler(claim, Evaluator(self.budget), {})
        self.fails_at_base_point = (witness is None) != (claim.false_at is None)
        """False if there are both: at the witness of a refuted counterexample, the relation holds."""
        values = claim.false_at if witness is None else witness
        if values is None:
            self.base_point = self._build_simple_point(parse_fixed_values(claim, settings))
        else:
            point = {name: from_sympy(value) for name, value in values.items()}
            self.base_point = self.sampler.observed_values | point

    def _build_simple_point(self, fixed_values: Point) -> Point:
        sampler = DomainSampler(self.claim, self.sampler.evaluator, fixed_values)
        for offset in range(len(SIMPLE_VALUES)):
            if (point := sampler.build_point({}, _create_cycling_selector(offset))) is not None:
                return point
        raise InconclusiveError("the domain contains no simple point")

    def is_in_domain(self, point: Point) -> bool:
        """False also if membership cannot be determined."""
        try:
            return self.sampler.contains(point)
        except EvaluationError:
            return False

    def evaluate(self, expr: Expr, point: Point) -> float:
        """Return NaN unless the value is infinite or is known to `MIN_ACCURACY_BITS`."""
        evaluator = self.sampler.evaluator
        point_context = PointContext(evaluator, point)
        lowered = point_context.substitute_irrationals(
            evaluator.get_or_compute((lower, expr), lambda: lower(expr, self.claim.over))
        )
        radii = []

        def evaluate_at_current_precision() -> float:
            self.budget.charge(EVALUATION_OVERHEAD + estimate_work(lowered))
            ball = point_context.context.evaluate(lowered)
            if is_infinite(ball):
                return math.inf if ball > 0 else -math.inf
            if ball.is_zero() or (ball.is_finite() and ball.rel_accuracy_bits() > MIN_ACCURACY_BITS):
                return float(ball) if math.isfinite(float(ball)) else math.nan
            radii.append(radius := ball.rad())
            if ball.contains(0) and radius < radii[0] * MAX_ZERO_RADIUS_RATIO and radius < MAX_ZERO_RADIUS:
                return 0.0
            raise InsufficientPrecisionError(f"the value has fewer than {MIN_ACCURACY_BITS} accurate bits")

        try:
            return retry_with_higher_precision(
                evaluate_at_current_precision, PRECISION_BITS, MAX_PRECISION_BITS
            )
        except EvaluationError:
            return math.nan

    def evaluate_constant_sides(self) -> tuple[float, ...]:
        """Return the value of each side, or () if the claim has free variables or a value is unknown."""
        has_variables = self.base_point.keys() - self.sampler.observed_values.keys()
        if has_variables or not isinstance(self.claim.relation, Chain):
            return ()
        values = tuple(self.evaluate(side, self.base_point) for side in self.claim.relation.sides)
        return () if any(map(math.isnan, values)) or all(map(math.isinf, values)) else values

    def typeset_fixed_values(self, expressions: Iterable[Expr]) -> list[str]:
        """Typeset the base value of each variable in `expressions`, except data that the claim lists."""
        names = {get_symbol_name(symbol) for expr in expressions for symbol in get_free_symbols(expr)}
        return [
            typeset_point({name: to_sympy(value)})
            for name, value in self.base_point.items()
            if name in names and name not in self.sampler.observed_values
        ]


def _create_cycling_selector(offset: int) -> ValueSelector:
    """Give successive variables different values, since equal values often make a formula degenerate."""
    values = cycle(SIMPLE_VALUES[offset:] + SIMPLE_VALUES[:offset])

    def select_value(interval: NumericInterval) -> Value:
        for value in islice(values, len(SIMPLE_VALUES)):
            if value in interval and value not in (interval.low, interval.high):
                return value
        return select_interior(interval)

    return select_value
