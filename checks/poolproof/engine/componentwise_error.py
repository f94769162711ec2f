"""Whether a scalar is a value of a formula when each input entry moves by a relative tolerance.

By the intermediate value theorem it is, if the formula has a lower and a higher value in that box. The
corners give them where the formula is monotone, and a golden-section search (Kiefer, 1953) elsewhere.
"""

from collections.abc import Iterator
from itertools import count, pairwise

from flint import arb, fmpq

from poolproof.engine.formula_values import Formula
from poolproof.generation.points import Point, Value, iterate_entries, map_entries
from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.numerics.precision import get_magnitude_bits

MAX_SEPARATE_ENTRIES = 64
"""With more inputs than this, each is perturbed in one direction only."""
LINE_OFFSETS = tuple(fmpq(n, 1009) for n in (-1009, -787, -499, -181, 0, 239, 577, 859, 1009))
"""Unevenly spaced, with a prime denominator, so that they do not all fall on one phase of a period."""
SECTION_RATIO = fmpq(3, 8)
"""Close to the golden section, with a denominator that keeps the offsets short."""
CONVERGENCE_FACTOR = 2**20
"""A search has converged once the values in its bracket differ by this much less than its reference gap."""
EXTRA_STEPS = 100
"""Beyond one step for each bit of an input's magnitude, which narrows a bracket to less than a period."""

type EntryIndex = tuple[str, int]
type Offsets = dict[EntryIndex, fmpq]
"""The relative change of each entry, in units of the tolerance."""
type Sample = tuple[Offsets, arb]


class InputBox:
    def __init__(
        self, formula: Formula, inputs: Point, names: list[str], tolerance: fmpq, centre_value: arb
    ) -> None:
        """`names` are those of the inputs that may move."""
        self.formula, self.inputs, self.tolerance = formula, inputs, tolerance
        self.centre_value = centre_value
        self.entries = {
            (name, index): entry
            for name in names
            for index, entry in enumerate(iterate_entries(inputs[name]))
            if entry
        }
        self.is_small = len(self.entries) <= MAX_SEPARATE_ENTRIES
        self.max_steps = EXTRA_STEPS + get_magnitude_bits(tuple(self.entries.values()))

    def exceeds_magnitude(self, limit: float) -> bool:
        if abs(self.centre_value) > limit:
            return True
        return self.is_small and any(abs(value) > limit for _, value in self._sample_boundary())

    def attains_value(self, target: arb) -> bool:
        centre: Sample = ({}, self.centre_value)
        for sample in self._sample_towards(target):
            value = sample[1]
            if abs(value - target) <= self.tolerance * abs(value):
                return True
            is_beyond = value >= target if self.centre_value < target else value <= target
            if is_beyond and (not self.formula.may_jump or self._is_continuous(centre, sample, target)):
                return True
        return False

    def _sample_towards(self, target: arb) -> Iterator[Sample]:
        yield from self._sample_boundary()
        if self.is_small:
            for entry in self.entries:
                yield from self._search_line(entry, target)

    def _sample_boundary(self) -> Iterator[Sample]:
        """Each entry perturbed alone, and then the two extreme corners."""
        gradient_signs = {}
        for entry in self.entries:
            for sign in (fmpq(1), fmpq(-1)) if self.is_small else (fmpq(1),):
                if (value := self._evaluate({entry: sign})) is not None:
                    gradient_signs[entry] = sign if value.mid() > self.centre_value.mid() else -sign
                    yield {entry: sign}, value
        for direction in (1, -1):
            corner = {entry: direction * sign for entry, sign in gradient_signs.items()}
            if (value := self._evaluate(corner)) is not None:
                yield corner, value

    def _search_line(self, entry: EntryIndex, target: arb) -> Iterator[Sample]:
        """Samples that approach a local extremum on the side of `target`, unless the formula is monotone."""
        gaps = {}
        for offset in LINE_OFFSETS:
            if (value := self._evaluate({entry: offset})) is not None:
                gaps[offset] = abs(target - value).mid()
                yield {entry: offset}, value
        pairs = list(pairwise(gaps.values()))
        if all(a <= b for a, b in pairs) or all(a >= b for a, b in pairs):
            return
        best = min(gaps, key=gaps.__getitem__)
        low = max((offset for offset in gaps if offset < best), default=best)
        high = min((offset for offset in gaps if offset > best), default=best)
        for _ in range(2 * self.max_steps):
            if (max(gaps[low], gaps[high]) - gaps[best]) * CONVERGENCE_FACTOR < gaps[best]:
                return
            probe = best + SECTION_RATIO * ((high if high - best > best - low else low) - best)
            if (value := self._evaluate({entry: probe})) is None:
                return
            yield {entry: probe}, value
            gaps[probe] = abs(target - value).mid()
            if gaps[probe] < gaps[best]:
                best, probe = probe, best
            low, high = (probe, high) if probe < best else (low, probe)
        if not self.formula.may_jump:
            raise InconclusiveError("the range of the formula near the input could not be determined")

    def _is_continuous(self, start: Sample, end: Sample, target: arb) -> bool:
        """Bisect to where the formula crosses `target`. A value inside a jump is not one of the formula."""
        initial_gap = abs(start[1] - end[1])
        for _ in range(self.max_steps):
            middle = {key: (start[0].get(key, 0) + offset) / 2 for key, offset in end[0].items()}
            if (value := self._evaluate(middle)) is None:
                return False
            if (value < target) == (start[1] < target):
                start = middle, value
            else:
                end = middle, value
            if abs(start[1] - end[1]) * CONVERGENCE_FACTOR < initial_gap:
                return True
        return False

    def _evaluate(self, offsets: Offsets) -> arb | None:
        def perturb_value(name: str) -> Value:
            indices = count()
            return map_entries(
                lambda x: x * (1 + offsets.get((name, next(indices)), 0) * self.tolerance), self.inputs[name]
            )

        try:
            return self.formula.evaluate({name: perturb_value(name) for name in self.inputs}).entries[0]
        except DomainError:
            return None
