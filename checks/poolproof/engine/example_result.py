"""The result of comparing the sides of a claim at one point."""

import math
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from flint import arb

from poolproof.engine.sides import Side
from poolproof.generation.points import Point


class Status(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNDEFINED = auto()
    UNDECIDED = auto()
    SKIPPED = auto()
    """Excluded by `Settings.undefined_policy`, or outside the domain once rounded to floats."""


class Evidence(Enum):
    """What confirms a failure. The value is the description that users read."""

    EXACT_ARITHMETIC = "exact arithmetic"
    ENCLOSURE = "an Arb enclosure"
    EXACT_INTEGRATION = "exact integration"
    ASYMPTOTIC_FORM = "the asymptotic form and its values at extreme points, at higher precision"
    ALTERNATE_METHOD = "a second method, at higher precision"
    REPEATED_CALL = "calling it again, beside an Arb enclosure of the formula"
    FRESH_DRAWS = "fresh draws, with a false-alarm probability of at most 1e-09"

    @property
    def is_rigorous(self) -> bool:
        return self in (Evidence.EXACT_ARITHMETIC, Evidence.ENCLOSURE, Evidence.EXACT_INTEGRATION)


class Obstacle(Enum):
    """Why an example is undecided."""

    NO_METHOD = auto()
    BUDGET = auto()
    TIE = auto()
    """The sides of a strict inequality show no difference."""


@dataclass(frozen=True)
class ExampleResult:
    status: Status
    point: Point
    values: tuple[arb, ...] = ()
    reason: str = ""
    digits: float | None = None
    """The number of digits to which the sides of an equality agree."""
    correct_digits: float = math.inf
    """Of a floating-point result that passed by its forward error."""
    needs_perturbation: bool = False
    """Whether a floating-point result passed only as the value of the formula at a nearby input."""
    bits: int = 0
    """The working precision at which it was decided."""
    inputs: Point | None = None
    """The point at which the sides were evaluated, if `point` had to be rounded."""
    obstacle: Obstacle = Obstacle.NO_METHOD
    evidence: tuple[Evidence, ...] = ()
    """Empty until a failure is confirmed."""
    used_exact_difference: bool = False
    entry: tuple[int, int] | None = None
    """If the sides are matrices, the entry that `values` are of."""
    side_entries: tuple[tuple[int, int], ...] = ()
    """In place of `entry`, one for each side, where the sides may differ in shape."""

    @property
    def is_failure(self) -> bool:
        return self.status in (Status.FAILS, Status.UNDEFINED)

    @property
    def is_rigorous(self) -> bool:
        return bool(self.evidence) and all(evidence.is_rigorous for evidence in self.evidence)


class Comparator(Protocol):
    sides: list[Side]
    is_cheap: bool
    """Whether an example costs about as much as a formula."""

    def compare_at(self, point: Point, *, exact_difference: bool = False) -> ExampleResult:
        """With `exact_difference`, sides that agree to every digit are also subtracted symbolically."""

    def confirm_failure(self, failure: ExampleResult) -> ExampleResult:
        """`failure` with its evidence, or the different result of a more careful comparison."""
