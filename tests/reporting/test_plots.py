"""Each curve is decoded from the SVG with its tick labels, and compared with a reference function."""

import math
import re
from statistics import NormalDist

import pytest

pytestmark = pytest.mark.slow
CLAIMS = """
bound = claim(at_most(log(1 + x), x - x**2 / 4), over={x: positive})
diverges = claim(equal(Integral(1 / t, (t, 0, 1)), oo))
diverges_at_both_ends = claim(equal(Integral(1 / t, (t, 0, oo)), oo))
series = claim(equal(Sum(1 / k**2, (k, 1, oo)), pi**2 / 6))
two_plateaus = claim(equal(Limit((t * a + b) / (t + 1), t, 0, "+"), b), over={a: real, b: real})
at_pi = claim(equal(Limit(sin(x) / (pi - x), x, pi, "-"), 1))
cancels = claim(computes(lambda x: math.log(1 + x), log(1 + x)), over={x: positive})
underflows = claim(computes(lambda x: math.exp(-x), exp(-x)), over={x: positive})
jumps = claim(at_most(floor(x), x), over={x: between(0, 4)})
restricted = claim(less(1, x**2), over={x: real}, given=[less(x, -1)])
oscillating = claim(at_most(sin(64 * pi * x) + x, 2), over={x: between(0, 1)})
touching = claim(less(0, (x - 1) ** 2), over={x: positive})
identity = claim(equal((x + 1) ** 2, x**2 + 2 * x + 1), over={x: real})
constant_sides = claim(less(0, sin(x) ** 2 + cos(x) ** 2), over={x: real})
tiny_difference = claim(equal(exp(x), exp(x) + Rational(1, 10**30)), over={x: real})
huge = claim(less(0, exp(x + 10**6)), over={x: positive})
"""
DISTRIBUTION_CLAIMS = """
from poolproof import Model
from poolproof.distributions import Mixture, Normal, PointMass
standard = Normal(mean=0, variance=1)
densities = claim(equal(Model({t: standard}).marginal(2 * t), Normal(mean=0, variance=2)))
cdfs = claim(equal(Mixture(weights=[S.Half, S.Half], components=[PointMass(value=0), standard]), standard))
"""
ASCII_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹−", "-0123456789-")


@pytest.fixture(scope="module")
def report(build_report):
    return build_report({"plotted.py": CLAIMS})


def parse_tick(text):
    return float(re.sub(r"^10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", "1e", text).translate(ASCII_DIGITS))


def parse_subpaths(path):
    return [
        [tuple(map(float, point.split())) for point in subpath.split("L")]
        for subpath in path.get("d").split("M")[1:]
    ]


def decode_curve(report, name, css_class):
    """Return the subpaths of the path with `css_class`, in data coordinates."""
    figure = report.articles[name].find(".//figure")
    svg, note = figure.find("div/svg"), report.get_text(figure.find("p[@class='axis']"))

    def build_inverse_scale(label_class, axis, is_logarithmic):
        ticks = [
            (parse_subpaths(line)[0][0][axis], parse_tick(label.text))
            for line, label in zip(svg.iterfind("path"), svg.iterfind("text"), strict=False)
            if label.get("class") == label_class
        ]
        (start, first), (end, last) = ticks[0], ticks[-1]
        if is_logarithmic:
            return lambda pixel: first * (last / first) ** ((pixel - start) / (end - start))
        return lambda pixel: first + (last - first) * (pixel - start) / (end - start)

    decode_x = build_inverse_scale("x-tick", 0, "horizontal" in note or "both" in note)
    decode_y = build_inverse_scale("y-tick", 1, "vertical" in note or "both" in note)
    path = svg.find(f"path[@class='{css_class}']")
    return [[(decode_x(x), decode_y(y)) for x, y in subpath] for subpath in parse_subpaths(path)]


@pytest.mark.parametrize(
    ("name", "css_class", "function"),
    [
        ("bound", "curve c1", math.log1p),
        ("bound", "curve c2", lambda x: x - x**2 / 4),
        ("diverges", "curve c1", math.log),
        ("diverges_at_both_ends", "curve c1", math.log),
        ("diverges_at_both_ends", "curve c2", math.log),
        ("series", "dots c1", lambda n: sum(1 / k**2 for k in range(1, round(n) + 1))),
        ("series", "curve c2", lambda _: math.pi**2 / 6),
        ("two_plateaus", "curve c1", lambda t: (3 * t + 1) / (t + 1)),
        ("two_plateaus", "curve c2", lambda _: 1),
        ("at_pi", "curve c1", lambda h: math.sin(h) / h),
    ],
)
def test_curve_matches_reference_function(report, name, css_class, function):
    points = [point for subpath in decode_curve(report, name, css_class) for point in subpath]
    assert len(points) >= 2
    for x, y in points:
        assert y == pytest.approx(function(x), abs=0.02)


def test_witness_marker_shows_failure(report):
    (left, _), (right, _) = decode_curve(report, "bound", "dots witness")
    assert f"--at x={left[0]:.0f}" in report.get_text(report.articles["bound"])
    assert left[1] > right[1]


def test_limit_plot_spans_both_plateaus(report):
    [subpath] = decode_curve(report, "two_plateaus", "curve c1")
    assert (subpath[0][1], subpath[-1][1]) == pytest.approx((1, 3), abs=0.02)
    assert "With a=3, b=1." in report.get_text(report.articles["two_plateaus"])


def test_rounding_error_plot_shows_cancellation(report):
    lost_digits = dict(subpath[0] for subpath in decode_curve(report, "cancels", "dots c1"))
    assert min(digits for x, digits in lost_digits.items() if x < 1e-12) > 9
    assert max(digits for x, digits in lost_digits.items() if x > 1) < 1


def test_underflow_is_not_plotted_as_rounding_error(report):
    assert max(subpath[0][1] for subpath in decode_curve(report, "underflows", "dots c1")) < 1


def test_curve_has_gap_at_discontinuity(report):
    levels = [{round(y, 1) for _, y in subpath} for subpath in decode_curve(report, "jumps", "curve c1")]
    assert levels == [{0}, {1}, {2}, {3}]


def test_curve_is_restricted_to_domain(report):
    assert max(x for subpath in decode_curve(report, "restricted", "curve c2") for x, _ in subpath) < -1


def test_failure_below_resolution_has_note(report):
    note_path = ".//p[@class='resolution-note']"
    assert report.articles["touching"].find(note_path) is not None
    assert report.articles["bound"].find(note_path) is None


@pytest.mark.parametrize("name", ["oscillating", "huge", "identity", "tiny_difference", "constant_sides"])
def test_unplottable_claim_has_formula_but_no_figure(report, name):
    assert report.articles[name].find(".//figure") is None
    assert report.articles[name].find(".//math") is not None


@pytest.mark.parametrize(
    ("name", "quantity", "left", "right"),
    [
        ("densities", "density", NormalDist(0, 2).pdf, NormalDist(0, math.sqrt(2)).pdf),
        ("cdfs", "CDF", lambda x: (NormalDist().cdf(x) + (x >= 0)) / 2, NormalDist().cdf),
    ],
)
def test_refuted_equality_in_distribution_shows_point_values_and_both_curves(
    build_report, name, quantity, left, right
):
    report = build_report({"distributions.py": DISTRIBUTION_CLAIMS})
    text = report.get_text(report.articles[name])
    assert f"{quantity} at" in text
    point, *values = map(float, re.search(r"Atx=(\d+) Left([\d.]+) Right([\d.]+)", text).groups())
    assert values == pytest.approx([left(point), right(point)])
    for css_class, function in (("curve c1", left), ("curve c2", right)):
        # Pixel rounding can move a point across the jump at 0.
        points = [p for subpath in decode_curve(report, name, css_class) for p in subpath if abs(p[0]) > 0.05]
        assert len(points) >= 10
        for x, y in points:
            assert y == pytest.approx(function(x), abs=0.01)
