"""Compares a sampler's draws with its distribution's CDF, by the tests of `sample_statistics`.

A comparison makes at most four tests, so it rejects a correct sampler with probability at most
4·TEST_LEVEL. A refutation needs a second rejection, on independent draws. By the union bound, a claim with
N comparisons, shrinking included, is falsely refuted with probability at most N·(4·TEST_LEVEL)².
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from flint import arb, fmpq

from poolproof.claims.claim import Claim
from poolproof.claims.domains import real
from poolproof.claims.relations import DRAW, SamplesFrom
from poolproof.engine.example_result import Evidence, ExampleResult, Obstacle, Status
from poolproof.engine.float_arguments import ArgumentRounder, FloatFormat
from poolproof.engine.sample_statistics import (
    Dependence,
    EmpiricalCdf,
    Floats,
    compute_dkw_radius,
    find_dependence,
)
from poolproof.engine.sampler_calls import BoundSampler, InvalidDrawsError
from poolproof.engine.sides import lower_sides
from poolproof.generation.points import Point, get_point_key, iterate_entries
from poolproof.generation.sampler import DomainSampler
from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.traversal import get_symbol_name
from poolproof.numerics.approximation import Method
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import BudgetExceededError, get_precision_bits, retry_with_higher_precision


@dataclass(frozen=True)
class SampleDesign:
    size: int
    quantile_count: int
    """At how many quantiles of the sample the CDF is evaluated, each of which may cost a quadrature."""

    def describe_power(self) -> str:
        """A difference of twice the radius is missed with probability at most TEST_LEVEL.

        Both CDFs are monotone, so between two quantiles a difference can grow by the gap between them.
        """
        at_quantile = 2 * (compute_dkw_radius(self.size) + MAX_CDF_ERROR)
        anywhere = at_quantile + 1 / self.quantile_count
        return (
            f"{self.size} draws detect a CDF difference of {_round_up(at_quantile)} at any of "
            f"{self.quantile_count} quantiles, or {_round_up(anywhere)} anywhere"
        )


FALSE_ALARM_BOUND = 1e-9
"""For an entire claim. It holds up to 2.5e8 comparisons, and MAX_EXAMPLES allows fewer than 1e7."""
SMALL_SAMPLE, LARGE_SAMPLE = SampleDesign(2**13, 8), SampleDesign(2**20, 32)
LARGE_SAMPLE_PERIOD = 25
"""The first point gets the large sample, and then one of this many moderate points."""
MODERATE_MAGNITUDE = 100
CDF_DIGITS = 6
MAX_CDF_ERROR = 1e-5
"""Far below the radius of the large sample. It is added to the radius, and so decides nothing."""
MAX_PRECISION_FACTOR = 8
MAX_CROSSED_FRACTION = 1e-3
WORK_PER_DRAW = 0.25
REPEAT_SIZE = 256
"""Of the two calls that show whether the function takes its randomness from rng."""


def declare_draw(claim: Claim) -> Claim:
    """`claim` with the argument of its CDF as a further symbol, for evaluating that side."""
    return replace(claim, over={**claim.over, DRAW: real})


class SamplerComparator:
    """A result's `values` has the CDF at one threshold, and its `inputs` has that threshold as DRAW."""

    is_cheap = False

    def __init__(self, claim: Claim, relation: SamplesFrom, evaluator: Evaluator, seed: int) -> None:
        self.function, self.evaluator, self.seed = relation.function, evaluator, seed
        self.sides = lower_sides(declare_draw(claim))
        [cdf] = self.sides
        conditions = tuple(condition for condition in cdf.conditions if condition.mentions_symbol(DRAW))
        self._threshold_side = replace(cdf, conditions=conditions)
        """The CDF with only the conditions that can differ between the thresholds of one point."""
        self._defined_inputs: Point | None = None
        """The latest inputs at which all conditions held."""
        self._rounder = ArgumentRounder(DomainSampler(claim, evaluator, {}), FloatFormat(np.float64))
        self._bits = get_precision_bits(CDF_DIGITS)
        self._moderate_count = self._large_pass_count = 0
        self._needs_large_sample = False
        """Whether a failure showed in the large sample only, so that shrinking needs it too."""

    def compare_at(self, point: Point, *, exact_difference: bool = False) -> ExampleResult:
        result = self._compare_sample(point, SMALL_SAMPLE)
        if result.status is not Status.HOLDS or not self._schedule_large_sample(point):
            return result
        large_result = self._compare_sample(point, LARGE_SAMPLE)
        self._large_pass_count += large_result.status is Status.HOLDS
        self._needs_large_sample |= large_result.is_failure
        return result if large_result.status is Status.UNDECIDED else large_result

    def confirm_failure(self, failure: ExampleResult) -> ExampleResult:
        for design in (SMALL_SAMPLE, LARGE_SAMPLE):
            result = self._compare_sample(failure.point, design, is_confirmation=True)
            if result.status is not Status.HOLDS:
                break
        if result.status is Status.UNDEFINED:
            return replace(result, evidence=(Evidence.ALTERNATE_METHOD,))
        if result.status is Status.FAILS:
            return replace(result, evidence=(Evidence.FRESH_DRAWS,))
        self._needs_large_sample = False
        return result

    def describe_power(self) -> str:
        """Sentences on what the examples that held could have detected."""
        power = f"At each, {SMALL_SAMPLE.describe_power()}."
        if self._large_pass_count:
            power += f" At {self._large_pass_count} of them, {LARGE_SAMPLE.describe_power()}."
        return f"{power} The false-alarm probability is at most {FALSE_ALARM_BOUND:g}."

    def bind_sampler(self, point: Point) -> tuple[BoundSampler, Point]:
        """The sampler at `point` rounded to floats, and the exact values of its arguments."""
        if (inputs := self._rounder.round_point(point)) is None:
            raise InconclusiveError("no float64 next to the point is in the domain")
        arguments = self._rounder.build_arguments(inputs)
        return BoundSampler(self.function, arguments, f"{self.seed}:{get_point_key(point)}"), inputs

    def evaluate_cdf(self, inputs: Point, threshold: float, *, is_confirmation: bool = False) -> arb:
        evaluator, bits = self.evaluator, self._bits
        if is_confirmation:
            evaluator, bits = Evaluator(evaluator.budget, Method.ALTERNATE), 2 * bits
        context, [cdf] = EvaluationContext(evaluator, _add_threshold(inputs, threshold)), self.sides

        def evaluate() -> arb:
            context.budget.charge(estimate_work(cdf.expr))
            is_known = inputs is self._defined_inputs and not is_confirmation
            (self._threshold_side if is_known else cdf).require_defined(context)
            self._defined_inputs = inputs
            value = context.evaluate(cdf.expr)
            if not value.is_finite() or not value.rad() < MAX_CDF_ERROR:
                raise InsufficientPrecisionError("the CDF cannot be evaluated accurately enough")
            return value

        return retry_with_higher_precision(evaluate, bits, MAX_PRECISION_FACTOR * self._bits)

    def _schedule_large_sample(self, point: Point) -> bool:
        entries = iterate_entries(tuple(point.values()))
        magnitudes = (abs(entry) for entry in entries if isinstance(entry, fmpq) and entry)
        is_moderate = all(max(magnitude, 1 / magnitude) <= MODERATE_MAGNITUDE for magnitude in magnitudes)
        self._moderate_count += is_moderate
        is_due = is_moderate and self._moderate_count % LARGE_SAMPLE_PERIOD == 0
        return self._needs_large_sample or is_due or not self._large_pass_count

    def _compare_sample(
        self, point: Point, design: SampleDesign, *, is_confirmation: bool = False
    ) -> ExampleResult:
        try:
            sampler, inputs = self.bind_sampler(point)
            result = self._test_sampler(sampler, inputs, design, is_confirmation)
        except BudgetExceededError as error:
            return ExampleResult(Status.UNDECIDED, point, reason=str(error), obstacle=Obstacle.BUDGET)
        except InconclusiveError as error:
            return ExampleResult(Status.UNDECIDED, point, reason=str(error))
        return replace(result, point=point)

    def _test_sampler(
        self, sampler: BoundSampler, inputs: Point, design: SampleDesign, is_confirmation: bool
    ) -> ExampleResult:
        def compare_cdf(threshold: float) -> ExampleResult:
            result = ExampleResult(
                Status.HOLDS, inputs, bits=self._bits, inputs=_add_threshold(inputs, threshold)
            )
            try:
                value = self.evaluate_cdf(inputs, threshold, is_confirmation=is_confirmation)
            except DomainError as error:
                reason = f"the distribution is undefined here: {error}"
                return replace(result, status=Status.UNDEFINED, reason=reason)
            return replace(result, values=(value,))

        def reject_sampler(threshold: float, reason: str) -> ExampleResult:
            # The sampler is not blamed where the distribution itself is undefined.
            result = compare_cdf(threshold)
            return result if result.is_failure else replace(result, status=Status.FAILS, reason=reason)

        self.evaluator.budget.charge(WORK_PER_DRAW * design.size)
        try:
            sampler.require_repeatable(REPEAT_SIZE)
            sample = sampler.draw_sample(design.size, "confirmation" if is_confirmation else "example")
        except InvalidDrawsError as error:
            return reject_sampler(0.0, str(error))
        if dependence := find_dependence(sample.draws):
            return reject_sampler(0.0, _describe_dependence(dependence, sample.draws))
        empirical, radius = EmpiricalCdf(sample.draws, sample.dtype), compute_dkw_radius(design.size)
        comparisons = []
        for threshold in empirical.select_thresholds(design.quantile_count):
            if (result := compare_cdf(threshold)).is_failure:
                return result
            expected, (low, high) = float(result.values[0]), empirical.get_bounds(threshold)
            actual = min(max(expected, low), high)
            comparisons.append((actual, expected, threshold, result))
        actual, expected, threshold, result = max(comparisons, key=lambda entry: abs(entry[0] - entry[1]))
        if abs(actual - expected) <= radius + MAX_CDF_ERROR:
            return result
        reason = (
            f"at x = {_format_threshold(threshold, sample.draws)}, the CDF of {design.size} draws is "
            f"{actual:.4f} and the distribution's is {expected:.4f}, where chance allows a difference of "
            f"{_round_up(radius)}"
        )
        return replace(result, status=Status.FAILS, reason=reason)


def _describe_dependence(dependence: Dependence, draws: Floats) -> str:
    pairs = f"draws at lag {dependence.lag}"
    if dependence.lag == len(draws) // 2:
        pairs = "draws at the same index in consecutive calls"
    return (
        f"{pairs} are dependent: both are at most {_format_threshold(dependence.threshold, draws)} in a "
        f"fraction {dependence.joint_fraction:.4f} of pairs, where independence gives "
        f"{dependence.expected_fraction:.4f}"
    )


def _format_threshold(threshold: float, draws: Floats) -> str:
    """Six digits, unless they would move `threshold` across a visible share of `draws`, as at an atom."""
    text = f"{threshold:.6g}"
    crossed_fraction = np.mean((draws <= threshold) != (draws <= float(text)))
    return text if crossed_fraction < MAX_CROSSED_FRACTION else repr(threshold)


def _add_threshold(inputs: Point, threshold: float) -> Point:
    return {**inputs, get_symbol_name(DRAW): fmpq(*threshold.as_integer_ratio())}


def _round_up(difference: float) -> str:
    """To two significant digits."""
    scale = 10 ** (1 - math.floor(math.log10(difference)))
    return f"{math.ceil(difference * scale) / scale:g}"
