"""Converts what a user's function returns to balls, and measures its forward error."""

import math
import reprlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb


class MalformedResultError(Exception):
    """The message completes the sentence "The function …"."""


@dataclass(frozen=True)
class BallArray:
    """A matrix in row-major order, or a scalar, which has the empty shape and one entry."""

    entries: list[arb]
    shape: tuple[int, ...] = ()

    @property
    def is_finite(self) -> bool:
        return all(entry.is_finite() for entry in self.entries)

    @property
    def norm(self) -> arb:
        """The largest magnitude of a midpoint."""
        return max(abs(entry.mid()) for entry in self.entries)

    def get_position(self, index: int) -> tuple[int, int]:
        return divmod(index, self.shape[1] if self.shape else 1)

    def compute_errors(self, expected: BallArray) -> list[arb]:
        """The absolute error of each entry, which is infinite for a NaN."""
        differences = (a.mid() - b.mid() for a, b in zip(self.entries, expected.entries, strict=True))
        return [abs(d.mid()) if d.is_finite() else arb(math.inf) for d in differences]


def count_correct_digits(actual: BallArray, expected: BallArray) -> float:
    """Relative to the largest entry of `expected`."""
    if not (actual.is_finite and expected.is_finite):
        return math.inf if actual.entries == expected.entries else 0
    if (error := max(actual.compute_errors(expected))) == 0:
        return math.inf
    return max(0.0, float((expected.norm / error).log()) / math.log(10)) if expected.norm != 0 else 0


def convert_result(result: Any, shapes: Sequence[tuple[int, ...]], is_tuple: bool) -> list[BallArray]:
    """One array for each of `shapes`. Raises MalformedResultError if `result` does not have them."""
    if not is_tuple:
        return [_convert_array(result, shapes[0])]
    parts = result if isinstance(result, tuple | list) else np.atleast_1d(_to_numpy(result))
    if len(parts) != len(shapes):
        raise MalformedResultError(
            f"returns {reprlib.repr(result)}, where the formula is a tuple of length {len(shapes)}"
        )
    return list(map(_convert_array, parts, shapes, strict=True))


def _to_numpy(result: Any) -> np.ndarray:
    try:
        return np.asarray(result)
    except Exception as error:
        # The conversion runs the object's own `__array__`, which may raise anything.
        raise MalformedResultError(
            f"returns {reprlib.repr(result)}, which numpy.asarray rejects: {error!r}"
        ) from None


def _convert_array(result: Any, shape: tuple[int, ...]) -> BallArray:
    array, size = _to_numpy(result), math.prod(shape)
    entries = list(map(_convert_number, array.ravel().tolist()))
    is_flat_vector = array.shape == (size,) and 1 in shape
    if not (array.shape == shape or is_flat_vector or array.size == size == 1):
        expected = f"has shape {shape}" if shape else "is a scalar"
        raise MalformedResultError(f"returns a value of shape {array.shape}, where the formula {expected}")
    return BallArray(entries, shape)


def _convert_number(number: Any) -> arb:
    """NaN for a number that is not real."""
    if isinstance(number, int | float):
        return arb(number)
    # An exact type may exceed the range of a float. Its infinities and NaNs have no ratio.
    with suppress(AttributeError, OverflowError, ValueError):
        numerator, denominator = number.as_integer_ratio()
        return arb(int(numerator)) / int(denominator)
    if not isinstance(number, str | bytes):
        with suppress(Exception):
            value = complex(number)
            return arb(value.real if value.imag == 0 else math.nan)
    raise MalformedResultError(f"returns {reprlib.repr(number)}, which is not a number")
