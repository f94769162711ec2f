"""A backend for Hypothesis's engine whose integer choices are uniform and independent.

The default backend reads every loaded module for constants, which takes as long as a whole claim, and most of
its examples are mutations of an earlier one. The strategy itself aims at the bounds and the extremes.
"""

from contextvars import ContextVar
from random import Random
from typing import Any, NoReturn

from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider

BACKEND_NAME = "poolproof-uniform"

provider_seed = ContextVar[str]("provider_seed")
"""The engine instantiates the provider, and passes it no seed."""


class UniformProvider(PrimitiveProvider):
    def __init__(self, conjecturedata: Any, /) -> None:
        super().__init__(conjecturedata)
        self._random = Random(provider_seed.get())

    def draw_integer(self, min_value: int | None = None, max_value: int | None = None, **_: Any) -> int:
        assert min_value is not None
        assert max_value is not None
        return self._random.randint(min_value, max_value)

    def _reject_draw(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("the strategy of a domain must draw only bounded integers")

    draw_boolean = draw_float = draw_string = draw_bytes = _reject_draw


AVAILABLE_PROVIDERS[BACKEND_NAME] = UniformProvider
