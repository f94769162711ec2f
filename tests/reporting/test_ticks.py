import random
from itertools import pairwise

import pytest

from poolproof.reporting.plots.ticks import format_tick, generate_ticks


@pytest.mark.parametrize(
    ("low", "high", "is_logarithmic", "is_integer", "expected_labels"),
    [
        (0, 1, False, False, "0 0.2 0.4 0.6 0.8 1"),
        (-4.5, 4.5, False, False, "−4 −2 0 2 4"),
        (0, 2, False, True, "0 1 2"),
        (-2, 2, True, False, "0.01 0.1 1 10 100"),
        (-16, 16, True, False, "10⁻¹⁰ 1 10¹⁰"),
    ],
)
def test_ticks_are_round_numbers(low, high, is_logarithmic, is_integer, expected_labels):
    ticks = generate_ticks(low, high, is_logarithmic, is_integer)
    assert [label for _, label in ticks] == expected_labels.split()


def test_ticks_are_evenly_spaced_within_range():
    generator = random.Random(0)
    for _ in range(500):
        width = 10 ** generator.uniform(-20, 20)
        low = width * generator.uniform(-5, 5)
        positions = [position for position, _ in generate_ticks(low, low + width, False, False)]
        assert 2 <= len(positions) <= 6
        assert low <= positions[0] < positions[-1] <= low + width
        steps = [right - left for left, right in pairwise(positions)]
        assert max(steps) == pytest.approx(min(steps), abs=0, rel=1e-9)


@pytest.mark.parametrize(("value", "expected"), [(2.5e7, "2.5·10⁷"), (-1e-5, "−1·10⁻⁵"), (1e4, "10⁴")])
def test_extreme_tick_uses_scientific_notation(value, expected):
    assert format_tick(value) == expected
