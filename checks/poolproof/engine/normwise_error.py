"""A normwise forward stability test, for matrix arguments or results (Higham, Accuracy and Stability, §1.6).

A result passes if its error is no more than a perturbation of the inputs within the tolerance causes.
Backward stability would be too strict: a computed inverse is not the inverse of any nearby matrix. The
change is estimated along a few random directions (Kenney and Laub, 1994), however many entries there are.
"""

from collections.abc import Iterator
from random import Random
from typing import Any

import numpy as np
from flint import arb, fmpq

from poolproof.claims.matrix_domains import FullRank, PositiveDefinite, Symmetric
from poolproof.engine.float_results import BallArray
from poolproof.engine.formula_values import WORK_PER_ENTRY, Formula
from poolproof.generation.constraints import VariableConstraints
from poolproof.generation.points import Point, iterate_entries, map_entries
from poolproof.ir.exceptions import DomainError
from poolproof.numerics.backends.float64 import to_float

DIRECTION_COUNT = 4
"""A direction underestimates the change by a factor of 100 about once in 100, and four once in 10⁸."""
DERIVATIVE_STEP = fmpq(1, 2**40)
"""A full step can pass a singular matrix and miss the large values near it. The derivative shows them."""
DIRECTION_RESOLUTION = 2**10


class InputBall:
    """A matrix moves relative to its largest entry, and any other input relative to itself."""

    def __init__(
        self,
        formula: Formula,
        inputs: Point,
        variables: list[VariableConstraints],
        tolerance: fmpq,
        centre_value: BallArray,
    ) -> None:
        """`variables` are those that may move."""
        self.formula, self.inputs, self.variables = formula, inputs, variables
        self.tolerance, self.centre_value = tolerance, centre_value

    def explains_error(self, error: arb) -> bool:
        """Whether a perturbation within the tolerance changes the formula by `error`."""
        norm = self.centre_value.norm
        for change in self._estimate_changes():
            if change is not None and error <= change + self.tolerance * norm:
                return True
            # No digit of the formula is determined, so a first-order estimate does not bound the error.
            if (change is None or change >= norm > 0) and self.has_singular_matrix():
                return True
        return False

    def has_singular_matrix(self) -> bool:
        """Whether a `positive_definite` or `full_rank` input is within the tolerance of a singular matrix."""
        for variable in self.variables:
            if isinstance(variable.domain, PositiveDefinite | FullRank):
                matrix = np.array(map_entries(to_float, self.inputs[variable.name]))
                singular_values = np.linalg.svdvals(matrix / np.abs(matrix).max())
                if singular_values[-1] <= to_float(self.tolerance) * singular_values[0]:
                    return True
        return False

    def _estimate_changes(self) -> Iterator[arb | None]:
        """None for a perturbation at which the formula is undefined."""
        steps = [fmpq(1)] if self.formula.may_jump else [fmpq(1), DERIVATIVE_STEP]
        for seed in range(DIRECTION_COUNT):
            for step in steps:
                random = Random(seed)
                moved = {
                    v.name: self._perturb_value(v, step * self.tolerance, random) for v in self.variables
                }
                try:
                    value = self.formula.evaluate(self.inputs | moved)
                except DomainError:
                    yield None
                    continue
                pairs = zip(value.entries, self.centre_value.entries, strict=True)
                yield max((a - b).abs_lower() for a, b in pairs) / step

    def _perturb_value(self, variable: VariableConstraints, radius: fmpq, random: Random) -> Any:
        def draw_offset() -> fmpq:
            magnitude = random.randint(DIRECTION_RESOLUTION // 2, DIRECTION_RESOLUTION)
            return radius * fmpq(random.choice((-1, 1)) * magnitude, DIRECTION_RESOLUTION)

        value: Any = self.inputs[variable.name]
        entries = list(iterate_entries(value))
        self.formula.evaluator.budget.charge(WORK_PER_ENTRY * len(entries))
        if not variable.is_matrix:
            return map_entries(lambda entry: entry * (1 + draw_offset()), value)
        norm = max(map(abs, entries))
        rows = map_entries(lambda entry: entry + norm * draw_offset(), value)
        if not isinstance(variable.domain, Symmetric):
            return rows
        indices = range(len(rows))
        return tuple(tuple(rows[min(i, j)][max(i, j)] for j in indices) for i in indices)
