"""The state of one claim's check: its sampler, its comparator and its work budget."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from sympy import oo

from poolproof.claims.claim import Claim
from poolproof.claims.relations import Chain, Computes, SamplesFrom
from poolproof.engine.backward_error import BackwardErrorComparator
from poolproof.engine.comparison import RelationComparator
from poolproof.engine.example_result import Comparator, ExampleResult, Status
from poolproof.engine.matrix_comparison import MatrixComparator
from poolproof.engine.reference_check import ReferenceCheck
from poolproof.engine.sampler_comparison import CDF_DIGITS, SamplerComparator, declare_draw
from poolproof.engine.screening import ScreeningComparator, needs_screening
from poolproof.errors import InvalidInput
from poolproof.generation.examples import ExampleGenerator
from poolproof.generation.fixed_values import build_outside_domain_error, parse_fixed_values
from poolproof.generation.point_strategy import Example
from poolproof.generation.points import Point, iterate_entries
from poolproof.generation.sampler import COUNT_CAP, DomainSampler
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.matrix_shapes import get_shape
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import BudgetExceededError, WorkBudget, is_infinite
from poolproof.settings import Settings, UndefinedPolicy

WORK_PER_CLAIM = 20e6
"""Roughly 20 seconds. It grows with the examples, the digits and the size of the data."""
DIGITS_COST_EXPONENT = 2.2
"""The number of quadrature nodes and the cost of each both grow about linearly with the digits."""
BASE_ARRAY_SIZE = 100
EXAMPLE_SHARE = 1 / 20
"""So that a few intractable points cannot use up the budget of the others."""
CONFIRMATION_SHARE = 1 / 2


class ClaimRunner:
    def __init__(self, claim: Claim, settings: Settings) -> None:
        if claim.error:
            raise InvalidInput(claim.error)
        self.claim, self.settings = claim, settings
        self.max_exponent = settings.max_exponent
        """Of the random examples. It falls to 1 if extreme values prove too costly."""
        fixed_values = parse_fixed_values(claim, settings)
        self.work_unit = _get_work_unit(claim, settings, fixed_values)
        self.example_work = self.work_unit * max(1, settings.examples / Settings.examples)
        self.budget = WorkBudget(self.example_work)
        evaluator = Evaluator(self.budget)
        self.sampler = DomainSampler(claim, evaluator, fixed_values, max(COUNT_CAP, 4 * settings.examples))
        self.comparator = _create_comparator(self.sampler, settings.digits, settings.seed)
        work_scale = self.work_unit / WORK_PER_CLAIM
        evaluated_claim, digits = claim, settings.digits
        if isinstance(claim.relation, SamplesFrom):
            evaluated_claim, digits = declare_draw(claim), CDF_DIGITS
        self.reference = ReferenceCheck(evaluated_claim, evaluator, digits, work_scale, settings.examples)
        self.generator = ExampleGenerator(self.sampler, settings, self.comparator.is_cheap)
        if (
            fixed_values
            and next(ExampleGenerator(self.sampler, settings, False).generate_examples(lambda: 1), None)
            is None
        ):
            raise build_outside_domain_error(claim, fixed_values)

    def compare_at(
        self,
        point: Point,
        *,
        exact_difference: bool = False,
        share: float = EXAMPLE_SHARE,
    ) -> ExampleResult:
        with self.budget.limit_to(self.work_unit * share):
            result = self.comparator.compare_at(point, exact_difference=exact_difference)
        return self._apply_undefined_policy(result)

    def confirm_failure(self, result: ExampleResult) -> ExampleResult:
        """`result` itself, unless it is a failure."""
        if not result.is_failure:
            return result
        with self.budget.allocate(self.work_unit * CONFIRMATION_SHARE):
            return self._apply_undefined_policy(self.comparator.confirm_failure(result))

    def build_witness(self, failure: ExampleResult) -> Point:
        """For `computes`, the short decimals that give the function the same arguments."""
        if isinstance(self.comparator, BackwardErrorComparator):
            with (
                self.budget.allocate(self.work_unit * EXAMPLE_SHARE),
                suppress(EvaluationError, BudgetExceededError),
            ):
                return self.comparator.rounder.shorten_point(failure.point)
        return failure.point

    def is_divergent(self, result: ExampleResult) -> bool:
        """Whether a side is infinite although the claim is about finite values."""
        mentions_infinity = not self.claim.over or {oo, -oo} & set(self.claim.relation.sides)
        return not mentions_infinity and any(map(is_infinite, result.values))

    def _apply_undefined_policy(self, result: ExampleResult) -> ExampleResult:
        policy = self.settings.undefined_policy
        if policy is UndefinedPolicy.REFUTE or not result.is_failure:
            return result
        if result.status is Status.UNDEFINED:
            return replace(result, status=Status.SKIPPED)
        if policy is UndefinedPolicy.SKIP_WITH_DIVERGENT and self.is_divergent(result):
            return replace(result, status=Status.SKIPPED, reason="a side is infinite")
        return result

    def run_examples(self) -> Iterator[tuple[Example, ExampleResult]]:
        """Each example with its result, a failure only once it is confirmed. Ends with the budget."""
        domain, settings = self.generator.finite_domain, self.settings
        share = max(EXAMPLE_SHARE, 1 / len(domain)) if domain else EXAMPLE_SHARE
        exact_difference = settings.is_thorough and (self.sampler.has_fixed_values or not self.claim.over)
        decided_count = 0
        with suppress(BudgetExceededError):
            for example in self.generator.generate_examples(lambda: self.max_exponent):
                result = self.confirm_failure(
                    self.compare_at(example.point, exact_difference=exact_difference, share=share)
                )
                decided_count += bool(result.values)
                yield example, result
                if self.budget.is_exhausted:
                    return
                # Behind schedule, the remaining examples are moderate, so that enough of them are decided.
                if self.budget.spent > self.example_work * (0.2 + 0.6 * decided_count / settings.examples):
                    self.max_exponent = 1


def _create_comparator(sampler: DomainSampler, digits: int, seed: int) -> Comparator:
    claim, evaluator = sampler.claim, sampler.evaluator
    match claim.relation:
        case Chain() as chain if get_shape(chain.sides[0]):
            return MatrixComparator(claim, chain, evaluator, digits)
        case Chain() as chain:
            comparator = RelationComparator(claim, chain, evaluator, digits)
            if needs_screening(comparator):
                return ScreeningComparator(claim, chain, evaluator, digits)
            return comparator
        case SamplesFrom() as relation:
            return SamplerComparator(claim, relation, evaluator, seed)
        case Computes() as relation:
            return BackwardErrorComparator(relation, sampler, digits)


def _get_work_unit(claim: Claim, settings: Settings, fixed_values: Point) -> float:
    """The budget of `claim` at the default number of examples."""
    work: float = (
        WORK_PER_CLAIM
        * settings.budget_scale
        * max(1, settings.digits / Settings.digits) ** DIGITS_COST_EXPONENT
    )
    if not any(domain.shape for domain in claim.over.values()):
        return work
    point = DomainSampler(claim, Evaluator(WorkBudget(work)), fixed_values).build_point({}) or {}
    return work * max([1, *(len(list(iterate_entries(value))) / BASE_ARRAY_SIZE for value in point.values())])
