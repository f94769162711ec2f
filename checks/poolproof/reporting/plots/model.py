"""The data of a plot, independent of its rendering."""

import math
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import NamedTuple

from sympy import Expr

from poolproof.claims.notation import typeset_expression
from poolproof.claims.printing import get_side_name

MAX_LABEL_LENGTH = 90
MIN_LOG_Y_RATIO = 2000
VISUAL_RESOLUTION = 1 / 100
"""The smallest visible difference, as a fraction of the y range or of the magnitude of the values."""


class Point2D(NamedTuple):
    x: float
    y: float


class PlotKind(StrEnum):
    SIDES = auto()
    PARTIAL_SUMS = auto()
    LIMIT = auto()
    ROUNDING_ERROR = auto()
    SAMPLER_CDF = auto()


@dataclass(frozen=True)
class Series:
    label: str
    """LaTeX for the legend."""
    points: list[Point2D]
    """In increasing order of x. A y of NaN is a gap in the line."""

    @property
    def y_values(self) -> list[float]:
        return [y for _, y in self.points if math.isfinite(y)]

    @property
    def y_extent(self) -> float:
        return max(self.y_values, default=0) - min(self.y_values, default=0)


@dataclass(frozen=True)
class Plot:
    kind: PlotKind
    x_label: str
    """LaTeX, like the other labels and `fixed_values`."""
    series: list[Series]
    has_log_x: bool
    has_integer_x: bool = False
    fixed_values: list[str] = field(default_factory=list)
    """The value of each variable that is held constant."""
    witness_x: float | None = None
    limit_label: str = ""
    max_digits_lost: float | None = None
    """The tolerance of a `computes` relation."""

    @property
    def y_values(self) -> list[float]:
        return [y for series in self.series for y in series.y_values]

    def is_scatter(self, series: Series) -> bool:
        """Whether to draw markers, because interpolating between the points would be meaningless."""
        if self.kind is PlotKind.ROUNDING_ERROR:
            return True
        is_reference_line = self.kind is not PlotKind.SIDES and len(series.points) <= 2
        return self.has_integer_x and not is_reference_line

    @property
    def has_log_y(self) -> bool:
        """Never with a linear continuous x axis, on which densities have their familiar shapes."""
        is_eligible = self.kind is PlotKind.SIDES and (self.has_log_x or self.has_integer_x)
        return is_eligible and 0 < MIN_LOG_Y_RATIO * min(self.y_values) < max(self.y_values)

    @property
    def has_coincident_series(self) -> bool:
        """Whether there are several series, and at each x they differ by less than `VISUAL_RESOLUTION`."""
        if len(self.series) < 2:
            return False
        scale = math.log if self.has_log_y else float
        tolerance = (scale(max(self.y_values)) - scale(min(self.y_values))) * VISUAL_RESOLUTION
        first, *others = ({x: scale(y) for x, y in series.points} for series in self.series)
        # Bisection adds different points to each series, so only the common ones are compared.
        return all(
            abs(first[x] - other[x]) <= tolerance or (math.isnan(first[x]) and math.isnan(other[x]))
            for other in others
            for x in first.keys() & other.keys()
        )

    @property
    def witness_points(self) -> list[Point2D]:
        points = (point for series in self.series for point in series.points)
        return [point for point in points if point.x == self.witness_x and math.isfinite(point.y)]

    @property
    def is_failure_hidden(self) -> bool:
        """Whether the sides differ at the witness by less than `VISUAL_RESOLUTION`."""
        if self.kind is not PlotKind.SIDES or len(self.witness_points) < 2:
            return False
        scale = math.log if self.has_log_y else float
        witness_values = [scale(y) for _, y in self.witness_points]
        y_extent = scale(max(self.y_values)) - scale(min(self.y_values))
        visible_extent = max(y_extent, abs(witness_values[0]) * VISUAL_RESOLUTION)
        return max(witness_values) - min(witness_values) <= visible_extent * VISUAL_RESOLUTION


def typeset_side_label(sides: tuple[Expr, ...], side: Expr) -> str:
    """Typeset `side`, or name its position in `sides` if it is too long for a legend."""
    latex = typeset_expression(side)
    if len(latex) < MAX_LABEL_LENGTH:
        return latex
    name = get_side_name(sides.index(side), len(sides))
    return rf"\text{{{name} side}}" if len(sides) == 2 else rf"\text{{{name}}}"
