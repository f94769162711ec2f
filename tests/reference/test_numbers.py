from random import Random

import pytest
from gmpy2 import mpq
from mpmath.libmp import from_rational

from poolproof.reference.numbers import MP, add_rationals, get_magnitude, is_finite, to_float


def draw_rationals(count):
    random = Random(0)
    sizes = [1, 8, 19, 20, 21, 22, 60, 400]
    return [
        mpq(
            random.choice([-1, 1]) * random.getrandbits(random.choice(sizes)),
            random.choice([1, 2**30, 1 + random.getrandbits(random.choice(sizes))]),
        )
        for _ in range(count)
    ]


@pytest.mark.parametrize("bits", [20, 128])
def test_rational_is_correctly_rounded(bits):
    near_ties = [2**bits + 1 + mpq(sign, 3**200) for sign in (-1, 0, 1)]
    with MP.workprec(bits):
        for value in [*draw_rationals(2000), *near_ties, *(-tie for tie in near_ties)]:
            assert to_float(value)._mpf_ == from_rational(value.numerator, value.denominator, bits, "n")


def test_sum_over_common_denominator_is_exact():
    terms = draw_rationals(100)
    assert add_rationals(terms) == sum(terms)


def test_magnitude_and_finiteness_match_mpmath():
    values = [to_float(value) for value in draw_rationals(100) if value]
    assert list(map(get_magnitude, values)) == list(map(MP.mag, values))
    values += [MP.zero, MP.inf, MP.ninf, MP.nan]
    assert list(map(is_finite, values)) == list(map(MP.isfinite, values))
