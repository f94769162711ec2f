"""Axis ticks at multiples of a round step.

Reference: Heckbert, "Nice Numbers for Graph Labels", Graphics Gems (1990).
"""

import math

LINEAR_STEP_MANTISSAS = (1, 2, 4, 5)
LOG_STEP_MANTISSAS = (1, 2, 3, 5)
MAX_LINEAR_INTERVALS = 5
MAX_LOG_INTERVALS = 6
ENDPOINT_TOLERANCE = 1e-6
"""In steps. Keeps a tick at an endpoint despite rounding."""
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def generate_ticks(
    low: float, high: float, is_logarithmic: bool, is_integer: bool
) -> list[tuple[float, str]]:
    """Return at least two (position, label) pairs. On a logarithmic axis, positions are base-10 exponents."""
    mantissas = LOG_STEP_MANTISSAS if is_logarithmic else LINEAR_STEP_MANTISSAS
    min_step = (high - low) / (MAX_LOG_INTERVALS if is_logarithmic else MAX_LINEAR_INTERVALS)
    if (is_logarithmic or is_integer) and math.floor(high) > math.ceil(low):
        min_step = max(min_step, 1)
    exponent = math.floor(math.log10(min_step))
    candidates = (mantissa * 10.0**power for power in (exponent, exponent + 1) for mantissa in mantissas)
    step = next(step for step in candidates if step >= min_step * (1 - ENDPOINT_TOLERANCE))
    first_index = math.ceil(low / step - ENDPOINT_TOLERANCE)
    last_index = math.floor(high / step + ENDPOINT_TOLERANCE)
    positions = [index * step for index in range(first_index, last_index + 1)]
    return [(position, format_tick(10**position if is_logarithmic else position)) for position in positions]


def format_tick(value: float) -> str:
    if value == 0 or 1e-3 <= abs(value) < 1e4:
        return f"{value:.6g}".replace("-", "−")
    mantissa, exponent = f"{value:.4e}".split("e")
    factor = mantissa.rstrip("0").rstrip(".").replace("-", "−")
    power = f"10{str(int(exponent)).translate(SUPERSCRIPTS)}"
    return power if factor == "1" else f"{factor}·{power}"
