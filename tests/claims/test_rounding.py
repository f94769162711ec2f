"""Decimal strings in `rounds_to` and `observed`."""

import pytest
from sympy import IndexedBase, Rational, pi

from poolproof import InvalidInput, check, claim, less, observed, rounds_to


@pytest.mark.parametrize(
    ("value", "figures", "holds"),
    [
        (pi, ["3.14"], True),
        (pi, ["3.140"], False),
        (pi, ["3.141"], False),
        (-pi, ["\u22123.142"], True),
        (1000 * pi, ["3.1e3"], True),
        (1000 * pi, ["3100"], False),
        (Rational(1, 4), ["0.2", "0.3"], True),
        (pi, ["3.14", "3.2"], False),
        (pi, ["3 ± 0.15"], True),
        (pi, ["3 +- 0.14"], False),
    ],
)
def test_rounds_to_uses_last_digit_or_tolerance(value, figures, holds):
    assert check(claim(rounds_to(value, *figures))).verdict == ("proved" if holds else "refuted")


def test_rounds_to_prints_figures_as_written():
    assert (
        repr(claim(rounds_to(pi, "3.10 ± 0.05", "3.1416")))
        == "pi is within 0.05 of 3.10 and rounds to 3.1416"
    )


def test_rounds_to_failure_shows_value():
    assert check(claim(rounds_to(pi, "3.15"))).values[1].startswith("3.14159")


@pytest.mark.parametrize("figures", [[], [3.14], [3], ["3,14"], ["22/7"], ["nan"], [""], ["3 ± -1"], ["3 ±"]])
def test_rounds_to_rejects_malformed_figure(figures):
    with pytest.raises(InvalidInput):
        claim(rounds_to(pi, *figures))


def test_observed_reads_and_prints_decimals():
    y, domain = IndexedBase("y"), observed(["0.1", "-2.5e-2", 100, Rational(1, 3)])
    assert domain.fixed_value == (Rational(1, 10), Rational(-1, 40), 100, Rational(1, 3))
    assert repr(claim(less(0, y[1]), over={y: domain})).endswith("y = (0.1, -0.025, 100, 1/3)")


@pytest.mark.parametrize("values", ["123", ["1,5"], ["inf"], [0.1]])
def test_observed_rejects_malformed_values(values):
    y = IndexedBase("y")
    with pytest.raises(InvalidInput):
        claim(less(0, y[1]), over={y: observed(values)})
