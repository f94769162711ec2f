"""Calls a user's sampler with a generator that depends only on the seed and the point."""

import hashlib
import reprlib
import warnings
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np

from poolproof.engine.sample_statistics import Floats
from poolproof.engine.user_function import call_user_function
from poolproof.ir.exceptions import InconclusiveError


class InvalidDrawsError(Exception):
    """The sampler raised an exception, or did not return `size` real numbers."""


@dataclass(frozen=True)
class Sample:
    draws: Floats
    dtype: np.dtype[np.floating]
    """The type whose rounding the draws have. Integers are compared as float64."""


@dataclass(frozen=True)
class BoundSampler:
    """A sampler with the arguments of one point."""

    function: Callable[..., Any]
    arguments: dict[str, Any]
    seed_key: str

    def draw_sample(self, size: int, stream: str) -> Sample:
        """Two consecutive calls give half of the draws each, so that dependence between calls shows."""
        rng = self._create_generator(f"{stream}:{size}")
        first, second = (self._call_function(rng, size // 2) for _ in range(2))
        return Sample(np.concatenate([first.draws, second.draws]), first.dtype)

    def require_repeatable(self, size: int) -> None:
        first, second = (self._call_function(self._create_generator("repeat"), size) for _ in range(2))
        if not np.array_equal(first.draws, second.draws):
            raise InconclusiveError(
                "the function is not repeatable: two generators in the same state gave different draws. "
                "It must take all of its randomness from rng"
            )

    def _create_generator(self, stream: str) -> np.random.Generator:
        digest = hashlib.sha256(f"{self.seed_key}:{stream}".encode()).digest()
        return np.random.default_rng(int.from_bytes(digest))

    def _call_function(self, rng: np.random.Generator, size: int) -> Sample:
        # The function may modify an array in place.
        arguments = {"rng": rng, "size": size, **deepcopy(self.arguments)}
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            result = call_user_function(self.function, arguments)
        if isinstance(result, Exception):
            raise InvalidDrawsError(f"the function raises {type(result).__name__}: {result}")
        return _parse_draws(result, size)


def _parse_draws(result: object, size: int) -> Sample:
    try:
        array = np.asarray(result)
        # NumPy holds integers above 64 bits as objects.
        draws = array.astype(np.float64) if array.dtype.kind in "fiubO" else None
    except TypeError, ValueError, OverflowError:
        draws = None
    if draws is None or result is None:
        raise InvalidDrawsError(f"the function returns {reprlib.repr(result)}, not an array of real numbers")
    if draws.shape != (size,):
        raise InvalidDrawsError(f"the function returns shape {draws.shape} for size={size}, not ({size},)")
    if nan_count := np.count_nonzero(np.isnan(draws)):
        raise InvalidDrawsError(f"the function returns NaN in {nan_count} of {size} draws")
    is_narrow_float = array.dtype.kind == "f" and array.dtype.itemsize < draws.dtype.itemsize
    return Sample(draws, array.dtype if is_narrow_float else draws.dtype)
