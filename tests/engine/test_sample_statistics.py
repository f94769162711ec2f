import math

import numpy as np
import pytest
from scipy import stats

from poolproof.engine.sample_statistics import TEST_LEVEL, EmpiricalCdf, compute_dkw_radius, find_dependence
from poolproof.engine.sampler_comparison import FALSE_ALARM_BOUND
from poolproof.engine.verdict import MAX_UNDECIDED_PER_DECIDED
from poolproof.settings import MAX_EXAMPLES

SIZE = 2**13
FLOAT64 = np.dtype(np.float64)


@pytest.mark.parametrize(("size", "level"), [(100, 0.01), (SIZE, 1e-4), (SIZE, TEST_LEVEL)])
def test_dkw_radius_bounds_exact_kolmogorov_smirnov_tail(size, level):
    tail = 2 * stats.ksone.sf(compute_dkw_radius(size, level), size)
    assert 0.7 * level < tail <= level


def test_false_alarm_bound_covers_largest_run():
    comparison_count = 2 * MAX_EXAMPLES * (1 + MAX_UNDECIDED_PER_DECIDED)
    assert comparison_count * (4 * TEST_LEVEL) ** 2 <= FALSE_ALARM_BOUND


def test_empirical_cdf_matches_scipy():
    draws = np.random.default_rng(0).poisson(3, SIZE).astype(float)
    empirical = EmpiricalCdf(draws, FLOAT64)
    for threshold in empirical.select_thresholds(8):
        assert empirical.get_bounds(threshold) == (stats.ecdf(draws).cdf.evaluate(threshold),) * 2


def test_empirical_cdf_widens_underflow_and_overflow():
    empirical = EmpiricalCdf(np.array([0, 0, 1, math.inf]), FLOAT64)
    assert empirical.get_bounds(1e-320) == (0, 0.5)
    assert empirical.get_bounds(1e308) == (0.75, 1)


@pytest.mark.parametrize("seed", range(10))
def test_dependence_absent_from_independent_draws(seed):
    rng = np.random.default_rng(seed)
    assert find_dependence(rng.normal(size=SIZE)) is None
    assert find_dependence(rng.poisson(0.5, SIZE).astype(float)) is None


def test_dependence_found_at_arbitrary_lag():
    dependence = find_dependence(np.resize(np.random.default_rng(0).normal(size=2777), SIZE))
    assert dependence.lag == 2777
    assert dependence.joint_fraction == pytest.approx(0.5, abs=0.02)
