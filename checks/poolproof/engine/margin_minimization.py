"""A (1+1) evolution strategy on the margin of an inequality over matrices, with exact evaluations."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from math import inf, isfinite
from random import Random

from flint import arb, fmpq

from poolproof.engine.example_result import ExampleResult
from poolproof.generation.matrices import MatrixSelector, map_into_interval
from poolproof.generation.points import Point
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import ValueSelector, select_exact, select_interior

type ComparePoints = Callable[[Iterable[Point | None]], Iterator[ExampleResult]]

START_DIMENSIONS = (2, 2, 3, 2)
STEPS_PER_START = 90
MAX_SCALE_EXPONENT = 3
MUTATION_RATE = 0.3
RESCALING_RATE = 0.15


@dataclass(frozen=True)
class Coordinates:
    """A value before it is projected onto its domain, so that every mutation gives a member."""

    entries: tuple[int, ...]
    exponent: int = 0

    def mutate(self, random: Random) -> Coordinates:
        if random.random() < RESCALING_RATE:
            return replace(self, exponent=random.randint(-MAX_SCALE_EXPONENT, MAX_SCALE_EXPONENT))
        steps = (random.randint(-4, 4) if random.random() < MUTATION_RATE else 0 for _ in self.entries)
        return replace(self, entries=tuple(map(sum, zip(self.entries, steps, strict=True))))

    def get_entry(self, index: int) -> fmpq:
        return self.entries[index % len(self.entries)] * fmpq(10) ** self.exponent


def minimize_margin(
    sampler: DomainSampler, seed: int, compare_points: ComparePoints
) -> Iterator[ExampleResult]:
    if not sampler.matrix_variables:
        return
    random = Random(seed)
    names = [v.name for v in sampler.variables if v.symbol not in sampler.dimension_symbols]
    for size in START_DIMENSIONS:
        best = {name: Coordinates(tuple(random.randint(-9, 9) for _ in range(size**2))) for name in names}
        best_margin = inf
        for _ in range(STEPS_PER_START):
            name = random.choice(names)
            candidate = best | {name: best[name].mutate(random)}
            for result in compare_points([sampler.build_point(_build_selectors(sampler, candidate, size))]):
                yield result
                if (margin := _compute_margin(result)) <= best_margin:
                    best, best_margin = candidate, margin
            if best_margin == inf:
                # Until a point meets the conditions of the claim, the search is a random walk.
                best = candidate


def _build_selectors(
    sampler: DomainSampler, state: dict[str, Coordinates], size: int
) -> dict[str, ValueSelector]:
    selectors: dict[str, ValueSelector] = {}
    for variable in sampler.variables:
        if variable.name not in state:
            selectors[variable.name] = select_exact(fmpq(size), select_interior)
        elif variable.is_matrix:
            selectors[variable.name] = _select_matrix(state[variable.name], size)
        else:
            selectors[variable.name] = partial(map_into_interval, state[variable.name].get_entry(0))
    return selectors


def _select_matrix(coordinates: Coordinates, size: int) -> MatrixSelector:
    return MatrixSelector(lambda i, j: coordinates.get_entry(i * size + j))


def _compute_margin(result: ExampleResult) -> float:
    """The least relative difference of adjacent sides, except ties, which the search could not leave."""
    margins = []
    for left, right in pairwise(map(arb, result.values)):
        margin = float((right - left) / (abs(left) + abs(right)))
        if isfinite(margin) and margin > 0:
            # Against zero every relative difference is 1, so the absolute one breaks the tie.
            margins.append(margin if left * right > 0 else 1 + float(right - left))
    return min(margins, default=inf)
