"""The search for an input at which the function of `computes` fails, in stages with separate budgets.

Each stage yields its most revealing points first. Its first few points are required: if they do not fit in
the budget, the search is incomplete. The others are compared while the stage's optional work lasts, so
their number falls with the cost of the formula. The last stage is a pattern search on the error (Hooke and
Jeeves, 1961).
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from heapq import nsmallest
from itertools import product
from operator import attrgetter
from random import Random

import numpy as np
from flint import fmpq

from poolproof.claims.relations import Computes
from poolproof.engine.counterexample_search import select_first_entry
from poolproof.engine.example_result import ExampleResult, Obstacle, Status
from poolproof.engine.float_arguments import ArgumentRounder, FloatFormat
from poolproof.engine.output_classification import classify_output
from poolproof.engine.runner import EXAMPLE_SHARE, WORK_PER_CLAIM, ClaimRunner
from poolproof.generation.points import Point, iterate_entries
from poolproof.generation.selectors import select_exact, select_existing
from poolproof.numerics.precision import BudgetExceededError
from poolproof.search import float_inputs
from poolproof.search.cancellation import generate_clustered_points
from poolproof.search.special_points import generate_special_points

REQUIRED_SHARE = 1 / 2
"""Of the claim's work unit, for the required points of one stage."""
OPTIONAL_WORK = WORK_PER_CLAIM / 50
"""For each stage. It does not grow with the data, so that large inputs get fewer optional points."""
WORK_PER_ENTRY = 20
"""Of building a point and rounding it."""
EXPONENT_MARGIN = 8
"""Inputs stay this many powers of ten inside the dtype's range, so that a sum of them does not overflow."""
DRAWS_PER_EXAMPLE = 10
MAX_STARTS = 8
MAX_STEPS = 24
MIN_STEP_SIZE = fmpq(1, 256)

_get_correct_digits = attrgetter("correct_digits")


@dataclass(frozen=True)
class SearchStage:
    description: str
    points: Iterable[Point | None]
    required_count: int = 0
    is_suspect: bool = False
    """Whether the function's own output singles out the points, so that none may exceed its budget."""


class ErrorSearch:
    def __init__(self, runner: ClaimRunner, relation: Computes) -> None:
        self.runner = runner
        self.float_info = np.finfo(relation.dtype)
        rounder = ArgumentRounder(runner.sampler, FloatFormat(relation.dtype))
        self._classify_output = partial(classify_output, relation.function, rounder)
        self.incomplete_stage: str | None = None
        """The description of the first stage whose required points were not all compared."""
        self._inaccurate: list[ExampleResult] = []

    def find_failure(self) -> ExampleResult | None:
        """The first confirmed failure. The stages after an incomplete one still run."""
        return next(filter(None, map(self._run_stage, self._build_stages())), None)

    def _build_stages(self) -> list[SearchStage]:
        sampler, settings = self.runner.sampler, self.runner.settings
        random = Random(settings.seed)
        sides = [select_first_entry(side.expr) for side in self.runner.comparator.sides]
        max_exponent = int(np.log10(self.float_info.max)) - EXPONENT_MARGIN
        real_count = len(float_inputs.get_real_variables(sampler))
        onsets = float_inputs.generate_onset_points(sampler, max_exponent, self._classify_output)
        extremes = float_inputs.generate_extreme_points(sampler, max_exponent)
        draws = float_inputs.draw_points(sampler, max_exponent, random, settings.examples * DRAWS_PER_EXAMPLE)
        return [
            SearchStage("onsets of overflow and underflow", onsets, 4 * real_count, is_suspect=True),
            SearchStage("extreme scales", extremes, 2 * real_count),
            SearchStage("nearly equal inputs", generate_clustered_points(sampler, random), 8),
            SearchStage("matrix sizes", float_inputs.generate_sized_points(sampler, random), 8),
            SearchStage("random inputs", draws, 5),
            SearchStage("special points", generate_special_points(sampler, sides)),
            SearchStage("values of each scalar", float_inputs.generate_sweep_points(sampler)),
            SearchStage("neighbours of the least accurate results", self._generate_neighbours()),
        ]

    def _run_stage(self, stage: SearchStage) -> ExampleResult | None:
        runner, budget = self.runner, self.runner.budget
        points = (p for p in stage.points if p is not None and runner.generator.register_point(p))
        is_complete = False
        with budget.allocate(runner.work_unit * REQUIRED_SHARE), suppress(BudgetExceededError):
            is_decided = True
            for _, point in zip(range(stage.required_count), points, strict=False):
                if budget.is_exhausted:
                    raise BudgetExceededError
                if (result := self._compare_at(point)).is_failure:
                    return result
                is_decided &= result.status is not Status.UNDECIDED or result.obstacle is not Obstacle.BUDGET
            is_complete = is_decided or not stage.is_suspect
        if not is_complete:
            self.incomplete_stage = self.incomplete_stage or stage.description
        scale = runner.settings.budget_scale * runner.example_work / runner.work_unit
        with budget.allocate(OPTIONAL_WORK * scale), suppress(BudgetExceededError):
            for point in points:
                if (result := self._compare_at(point)).is_failure:
                    return result
                if budget.is_exhausted:
                    break
        return None

    def _compare_at(self, point: Point) -> ExampleResult:
        """A comparison that has started gets its whole share, whatever is left of the stage's."""
        runner = self.runner
        runner.budget.spent += WORK_PER_ENTRY * sum(1 for _ in iterate_entries(tuple(point.values())))
        with runner.budget.allocate(runner.work_unit * EXAMPLE_SHARE):
            result = runner.confirm_failure(runner.compare_at(point))
        # With the dtype's full precision the error is rounding noise, which has no gradient to follow.
        if result.correct_digits < self.float_info.precision:
            self._inaccurate.append(result)
        return result

    def _generate_neighbours(self) -> Iterator[Point | None]:
        """The error of an approximation is greatest just where the code switches to it."""
        sampler = self.runner.sampler
        names = [variable.name for variable in sampler.free_scalars if not variable.is_integer]
        for centre in nsmallest(MAX_STARTS, self._inaccurate, key=_get_correct_digits):
            step_size = fmpq(1, 2)
            for _ in range(MAX_STEPS):
                self._inaccurate = [centre]
                for name, factor in product(names, (1 + step_size, 1 / (1 + step_size))):
                    if isinstance(value := centre.point[name], fmpq):
                        moved = {name: select_exact(value * factor)}
                        yield sampler.build_point(select_existing(centre.point) | moved)
                worst = min(self._inaccurate, key=_get_correct_digits)
                if worst is centre and (step_size := step_size / 2) < MIN_STEP_SIZE:
                    break
                centre = worst
