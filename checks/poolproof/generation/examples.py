"""The examples of a claim, in order: an interior point, the boundary values, then random points."""

from collections.abc import Callable, Hashable, Iterator
from itertools import count

from flint import ctx, fmpq

from poolproof.generation.batches import BATCH_SIZE, REDUCED_BATCH_SIZE, Batch, draw_examples, shrink_example
from poolproof.generation.enumeration import enumerate_domain
from poolproof.generation.point_strategy import Example
from poolproof.generation.points import Point, get_point_key
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import select_boundary, select_exact, select_interior
from poolproof.settings import Settings

MAX_REPEATED_BATCHES = 3
"""After this many consecutive batches without a new point, the domain is taken to have no more."""
MAX_ENUMERATED_POINTS = 1000
"""A domain of this size is tested exhaustively, if an example costs no more than a formula."""
MAX_BOUNDARY_INTERVALS = 4
SPARE_DRAWS = 4
"""Beyond the examples that are still missing. A batch starts with a fixed point, and others may repeat."""


class ExampleGenerator:
    def __init__(self, sampler: DomainSampler, settings: Settings, is_cheap: bool) -> None:
        self.sampler, self.settings = sampler, settings
        max_points = max(settings.examples, MAX_ENUMERATED_POINTS if is_cheap else 0)
        self.finite_domain = enumerate_domain(sampler, max_points)
        self.is_truncated = self.finite_domain is not None and any(
            v.symbol in sampler.size_symbols for v in sampler.free_scalars
        )
        """Whether `finite_domain` may omit points with larger matrix dimensions."""
        self._seen: set[Hashable] = set()
        self._latest_draw: tuple[Batch, Point] | None = None

    def register_point(self, point: Point) -> bool:
        """Record `point`, and return whether it is new."""
        key = get_point_key(point)
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def generate_examples(self, get_max_exponent: Callable[[], int]) -> Iterator[Example]:
        """`get_max_exponent` gives the scale of each random point, which falls if extremes are too costly."""
        if self.finite_domain is not None:
            yield from (Example(point, is_planned=True) for point in self.finite_domain)
            return
        for point in self._generate_boundary_points():
            if point is not None and self.register_point(point):
                yield Example(point, is_planned=True)
        yield from self._generate_random_examples(get_max_exponent)

    def shrink_point(self, point: Point, is_failure: Callable[[Point], bool]) -> Point:
        """Hypothesis can shrink only a point that it drew, so any other is returned as it is."""
        if self._latest_draw is None or self._latest_draw[1] is not point:
            return point
        return shrink_example(self._latest_draw[0], point, is_failure)

    def _generate_random_examples(self, get_max_exponent: Callable[[], int]) -> Iterator[Example]:
        if any(variable.constant_intervals == [] for variable in self.sampler.variables):
            # Hypothesis would reject hundreds of examples before it gave up.
            return
        repeated_batches, has_duplicates = 0, False
        max_size = BATCH_SIZE if self.settings.is_thorough else REDUCED_BATCH_SIZE
        for index in count():
            max_exponent, seen_count = get_max_exponent(), len(self._seen)
            # Moderate integers are soon exhausted, and the next cheapest are just above them.
            integer_count = 2 * seen_count if has_duplicates and max_exponent == 1 else 0
            missing_count = self.settings.examples - seen_count
            is_predictable = missing_count > 0 and not has_duplicates
            size = min(max_size, missing_count + SPARE_DRAWS) if is_predictable else max_size
            domain_key = (self.sampler.get_key(), ctx.prec)
            batch = Batch(
                self.sampler, domain_key, f"{self.settings.seed}:{index}", max_exponent, integer_count, size
            )
            examples, work = draw_examples(batch)
            self.sampler.evaluator.budget.spent += work
            if not examples:
                return
            for example in examples:
                is_affordable = example.is_moderate or get_max_exponent() == max_exponent
                if is_affordable and self.register_point(example.point):
                    self._latest_draw = batch, example.point
                    yield example
            new_count = len(self._seen) - seen_count
            has_duplicates |= 2 * new_count < len(examples)
            repeated_batches = 0 if new_count else repeated_batches + 1
            if repeated_batches == MAX_REPEATED_BATCHES or self.sampler.evaluator.budget.is_exhausted:
                return

    def _generate_boundary_points(self) -> Iterator[Point | None]:
        build_point = self.sampler.build_point
        lowest, highest = (select_boundary(direction, self.settings.max_exponent) for direction in (-1, 1))
        yield build_point({})
        for variable in self.sampler.variables:
            interval_count = min(len(variable.constant_intervals or [None]), MAX_BOUNDARY_INTERVALS)
            for selector in (select_exact(fmpq(0)), lowest, highest):
                selectors = {variable.name: selector}
                for index in range(interval_count + bool(variable.nonlinear)):
                    yield build_point(selectors, select_interior, index) or build_point(
                        selectors, lowest, index
                    )
        yield build_point({}, lowest)
        yield build_point({}, highest)
