"""The formulas in float64, written so that they keep their digits. `implementations` checks each one.

Every function broadcasts. Groups, and values of τ², run along the last axis.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Values = float | Floats | Sequence[float]


def shrinkage_weight(s2: Values, tau2: Values) -> Floats:
    """τ²/(τ² + s²). For 1 − a, swap the arguments: subtracting loses every digit when a is near 1."""
    larger = np.maximum(s2, tau2, dtype=np.float64)
    prior, noise = np.divide(tau2, larger), np.divide(s2, larger)
    return np.asarray(prior / (prior + noise))


def posterior_mean(ybar: Values, mu: Values, s2: Values, tau2: Values) -> Floats:
    return np.asarray(shrinkage_weight(s2, tau2) * ybar + shrinkage_weight(tau2, s2) * mu)


def posterior_variance(s2: Values, tau2: Values) -> Floats:
    smaller = np.minimum(s2, tau2, dtype=np.float64)
    return np.asarray(smaller / (1 + smaller / np.maximum(s2, tau2)))


def log_evidence(ybar: Values, mu: Values, s2: Values, tau2: Values) -> Floats:
    """log N(ȳ; μ, s² + τ²), without forming the density, which underflows."""
    scale = np.hypot(np.sqrt(s2), np.sqrt(tau2))
    z = np.subtract(ybar, mu) / scale
    return np.asarray(-(z / 2) * z - np.log(np.sqrt(2 * np.pi) * scale))


def posterior_weights(ybar: Values, mu: Values, s2: Values, tau2: Values, mass: Values) -> Floats:
    """The posterior probability of each value in `tau2`, whose prior probabilities are `mass`."""
    values = np.asarray(tau2, dtype=np.float64)
    widest = values.max(axis=-1, keepdims=True)
    variance, maximum = np.add(s2, values), np.add(s2, widest)
    # Against the widest component, so that two huge exponents are never subtracted.
    exponent = -(np.subtract(ybar, mu) ** 2) / 2 * ((widest - values) / maximum) / variance
    logs = np.log(mass) + exponent - np.log(variance / maximum) / 2
    weights = np.exp(logs - logs.max(axis=-1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def pooled_mean(y: Values, v: Values, tau2: Values) -> Floats:
    """The mean of `y`, weighted by 1/(v + τ²)."""
    variance = np.add(v, tau2, dtype=np.float64)
    weights = variance.min(axis=-1, keepdims=True) / variance
    return np.asarray((weights / weights.sum(axis=-1, keepdims=True) * y).sum(axis=-1))
