"""Renders a plot as SVG with CSS classes and no inline style, so the page's theme and print rules apply.

The only text is the tick labels. The page typesets the legend and the axis label as MathML.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from xml.etree.ElementTree import Element, SubElement, tostring

from markupsafe import Markup

from poolproof.reporting.plots.model import VISUAL_RESOLUTION, Plot, PlotKind, Point2D
from poolproof.reporting.plots.ticks import generate_ticks

WIDTH, HEIGHT = 340, 176
LEFT, RIGHT, TOP, BOTTOM = 51, 323, 7, 153
X_LABEL_BASELINE = BOTTOM + 16
Y_LABEL_RIGHT = LEFT - 5
Y_LABEL_BASELINE_OFFSET = 3.5
Y_MARGIN = 1 / 16
DIGITS_LOST_RANGE = (-0.8, 16.8)


@dataclass(frozen=True)
class _Scale:
    """An affine map from [low, high] to pixels. On a logarithmic axis, these are base-10 exponents."""

    low: float
    high: float
    start_pixel: float
    end_pixel: float
    is_logarithmic: bool

    def map_position(self, position: float) -> float:
        fraction = (position - self.low) / (self.high - self.low)
        return self.start_pixel + fraction * (self.end_pixel - self.start_pixel)

    def map_value(self, value: float) -> float:
        return self.map_position(_to_position(value, self.is_logarithmic))


def render_svg(plot: Plot) -> Markup:
    x_positions = [_to_position(x, plot.has_log_x) for series in plot.series for x, _ in series.points]
    x_scale = _Scale(min(x_positions), max(x_positions), LEFT, RIGHT, plot.has_log_x)
    y_scale = _Scale(*_compute_y_range(plot), BOTTOM, TOP, plot.has_log_y)

    def map_points(points: Iterable[Point2D]) -> list[Point2D]:
        return [Point2D(x_scale.map_value(x), y_scale.map_value(y)) for x, y in points]

    svg = Element("svg", viewBox=f"0 0 {WIDTH} {HEIGHT}")
    _add_grid(svg, plot, x_scale, y_scale)
    if plot.max_digits_lost is not None:
        _add_horizontal_line(svg, "curve c2", y_scale.map_value(plot.max_digits_lost))
    for number, series in enumerate(plot.series, 1):
        if plot.is_scatter(series):
            _add_markers(svg, f"dots c{number}", map_points(series.points))
        else:
            _add_curve(svg, f"curve c{number}", map_points(series.points))
    if plot.witness_x is not None:
        _add_vertical_line(svg, "witness", x_scale.map_value(plot.witness_x))
        _add_markers(svg, "dots witness", map_points(plot.witness_points))
    return Markup(tostring(svg, encoding="unicode"))


def _to_position(value: float, is_logarithmic: bool) -> float:
    return math.log10(value) if is_logarithmic else value


def _compute_y_range(plot: Plot) -> tuple[float, float]:
    if plot.kind is PlotKind.ROUNDING_ERROR:
        return DIGITS_LOST_RANGE
    low = _to_position(min(plot.y_values), plot.has_log_y)
    high = _to_position(max(plot.y_values), plot.has_log_y)
    magnitude = max(abs(low), abs(high))
    # Samples are accurate to a few digits only, so nearly constant values are not magnified.
    is_nearly_constant = high - low <= magnitude * VISUAL_RESOLUTION
    margin = (magnitude / 2 or 1) if is_nearly_constant else (high - low) * Y_MARGIN
    return low - margin, high + margin


def _add_grid(svg: Element, plot: Plot, x_scale: _Scale, y_scale: _Scale) -> None:
    for position, label in generate_ticks(x_scale.low, x_scale.high, plot.has_log_x, plot.has_integer_x):
        x = x_scale.map_position(position)
        _add_vertical_line(svg, "grid", x)
        _add_label(svg, "x-tick", Point2D(x, X_LABEL_BASELINE), label)
    has_integer_y = plot.kind is PlotKind.ROUNDING_ERROR
    for position, label in generate_ticks(y_scale.low, y_scale.high, plot.has_log_y, has_integer_y):
        y = y_scale.map_position(position)
        _add_horizontal_line(svg, "grid zero" if position == 0 and not plot.has_log_y else "grid", y)
        _add_label(svg, "y-tick", Point2D(Y_LABEL_RIGHT, y + Y_LABEL_BASELINE_OFFSET), label)


def _add_label(svg: Element, css_class: str, anchor: Point2D, text: str) -> None:
    SubElement(svg, "text", {"x": f"{anchor.x:.1f}", "y": f"{anchor.y:.1f}", "class": css_class}).text = text


def _add_vertical_line(svg: Element, css_class: str, x: float) -> None:
    _add_path(svg, css_class, [[Point2D(x, BOTTOM), Point2D(x, TOP)]])


def _add_horizontal_line(svg: Element, css_class: str, y: float) -> None:
    _add_path(svg, css_class, [[Point2D(LEFT, y), Point2D(RIGHT, y)]])


def _add_curve(svg: Element, css_class: str, points: Sequence[Point2D]) -> None:
    runs = groupby(points, lambda point: math.isfinite(point.y))
    _add_path(svg, css_class, [list(run) for is_finite, run in runs if is_finite])


def _add_markers(svg: Element, css_class: str, points: Sequence[Point2D]) -> None:
    """Each marker is a zero-length subpath, which its line cap makes visible."""
    _add_path(svg, css_class, [[point, point] for point in points if math.isfinite(point.y)])


def _add_path(svg: Element, css_class: str, subpaths: Sequence[Sequence[Point2D]]) -> None:
    data = "".join("M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in subpath) for subpath in subpaths)
    if data:
        SubElement(svg, "path", {"d": data, "class": css_class})
