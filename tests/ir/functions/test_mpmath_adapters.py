from itertools import product

import pytest
from mpmath.ctx_mp import MPContext

from poolproof.ir.functions import mpmath_adapters

ARGUMENTS = ["1e-60", "-1e-60", "0.3", "-2.5", "3", "-3.000000000000000000001", "170.1", "-500.7", "1e40"]


@pytest.mark.parametrize(
    ("adapter", "name"),
    [
        (mpmath_adapters.compute_beta, "beta"),
        (mpmath_adapters.compute_binomial, "binomial"),
        (mpmath_adapters.compute_rising_factorial, "rf"),
        (mpmath_adapters.compute_falling_factorial, "ff"),
    ],
)
def test_gamma_quotient_is_accurate_for_arguments_of_any_magnitude(adapter, name):
    mp = MPContext()
    mp.prec = 100
    for first, second in product(map(mp.mpf, ARGUMENTS), repeat=2):
        value = adapter(mp, first, second)
        with mp.workprec(500):
            expected = getattr(mp, name)(first, second)
            assert value == expected or abs(value / expected - 1) < mp.ldexp(1, -95), (first, second)
