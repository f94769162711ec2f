"""Distribution-free finite-sample tests of a sample's CDF and of its independence.

Both rest on the Dvoretzky–Kiefer–Wolfowitz inequality with Massart's constant (Annals of Probability 18,
1990): for n independent draws from any CDF F, P(sup |Fₙ − F| > ε) ≤ 2·exp(−2nε²). It is uniform in x, so
the thresholds at which it is applied may depend on the sample.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TEST_LEVEL = 5e-10
"""The probability that one test, of the CDF or of independence, rejects a correct sample."""
ROUNDING_ULPS = 8
"""The rounding error allowed in a draw x. It is scaled by 1 + |log|x||, as a draw made by exp needs."""
RANGE_EXPONENT = 3 / 4
"""Beyond this power of its dtype's range, a draw may be a rescaled underflow or overflow."""

type Floats = NDArray[np.float64]


def compute_dkw_radius(size: int, level: float = TEST_LEVEL) -> float:
    """The ε that sup |Fₙ − F| exceeds with probability at most `level`, for `size` independent draws."""
    return math.sqrt(math.log(2 / level) / (2 * size))


class EmpiricalCdf:
    """The empirical CDF of draws that each stand for an interval of real numbers, because of rounding."""

    def __init__(self, draws: Floats, dtype: np.dtype[np.floating]) -> None:
        self.draws = np.sort(draws)
        limits = np.finfo(dtype)
        underflow, overflow = (float(x) ** RANGE_EXPONENT for x in (limits.smallest_normal, limits.max))
        clipped = np.clip(self.draws, -overflow, overflow)
        magnitudes = np.maximum(np.abs(clipped), underflow)
        errors = ROUNDING_ULPS * float(limits.eps) * magnitudes * (1 + np.abs(np.log(magnitudes))) + underflow
        self._lower_ends = np.where(clipped == -overflow, -np.inf, clipped - errors)
        self._upper_ends = np.where(clipped == overflow, np.inf, clipped + errors)

    def get_bounds(self, threshold: float) -> tuple[float, float]:
        """The fractions of the unrounded draws that are certainly, and possibly, at most `threshold`."""
        certain = np.searchsorted(self._upper_ends, threshold, side="right")
        possible = np.searchsorted(self._lower_ends, threshold, side="right")
        return int(certain) / len(self.draws), int(possible) / len(self.draws)

    def select_thresholds(self, quantile_count: int) -> list[float]:
        """A threshold just above each quantile, and for the left limit at a tie, another just below it."""
        thresholds = set()
        for quantile in range(quantile_count):
            index = (2 * quantile + 1) * len(self.draws) // (2 * quantile_count)
            thresholds.add(float(self._upper_ends[index]))
            lower_end, upper_end = self._lower_ends[index], self._upper_ends[index]
            if self._upper_ends[index - 1] >= lower_end or self._lower_ends[index + 1] <= upper_end:
                thresholds.add(math.nextafter(lower_end, -math.inf))
        return sorted(filter(math.isfinite, thresholds))


@dataclass(frozen=True)
class Dependence:
    lag: int
    threshold: float
    joint_fraction: float
    """Of the pairs of draws at `lag`, those in which both are at most `threshold`."""
    expected_fraction: float


def find_dependence(draws: Floats) -> Dependence | None:
    """Test that the maxima of disjoint pairs have the CDF F², as they do if the draws are independent.

    Half of TEST_LEVEL bounds the error in F. The other half is divided among all possible lags, so the
    lags that are tested may depend on the sample.
    """
    size = len(draws)
    marginal_radius = compute_dkw_radius(size, TEST_LEVEL / 2)
    quartiles = np.quantile(draws, [0.5, 0.25, 0.75], method="lower")
    # Just below a quartile, the indicator excludes an atom there.
    thresholds = dict.fromkeys(map(float, [*quartiles, *np.nextafter(quartiles, -np.inf)]))
    indicators = {threshold: draws <= threshold for threshold in thresholds}
    fractions = {threshold: np.count_nonzero(below) / size for threshold, below in indicators.items()}
    most_balanced = min(fractions, key=lambda threshold: abs(fractions[threshold] - 0.5))
    for lag in dict.fromkeys([1, size // 2, size // 4, _find_peak_lag(indicators[most_balanced])]):
        is_first = np.resize(np.repeat([True, False], lag), size - lag)
        pair_count = int(np.count_nonzero(is_first))
        radius = compute_dkw_radius(pair_count, TEST_LEVEL / size) + 2 * marginal_radius
        for threshold, below in indicators.items():
            joint_fraction = np.count_nonzero(below[:-lag] & below[lag:] & is_first) / pair_count
            if abs(joint_fraction - fractions[threshold] ** 2) > radius:
                return Dependence(lag, threshold, float(joint_fraction), float(fractions[threshold] ** 2))
    return None


def _find_peak_lag(indicator: NDArray[np.bool_]) -> int:
    """The lag, up to half the size, with the largest circular autocovariance in absolute value."""
    spectrum = np.fft.rfft(indicator.astype(np.float32) - np.float32(indicator.mean()))
    autocovariances = np.fft.irfft(np.abs(spectrum) ** 2, len(indicator))
    return 1 + int(np.argmax(np.abs(autocovariances[1 : len(indicator) // 2 + 1])))
