"""The values of matrix nodes, by the values of their symbols."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any

from flint import fmpq
from sympy import Expr

from poolproof.ir.traversal import get_free_symbols, get_symbol_name
from poolproof.numerics.backends.base import Environment

MAX_CACHED_ENTRIES = 100_000
KEY_SIZE = 8
"""The memory of a key, in entries."""


class MatrixCache:
    """Both sides, every entry and each condition share an inverse. An array is identified by its `id`."""

    def __init__(self) -> None:
        self._values: dict[Hashable, tuple[Any, list[Any]]] = {}
        self._entry_count = 0

    def get_or_compute[T](
        self, node: Expr, variant: Hashable, env: Environment, compute: Callable[[], T]
    ) -> T:
        inputs = [env.get(name) for name in get_free_names(node)]
        key = (node, variant, *((x.p, x.q) if isinstance(x, fmpq) else id(x) for x in inputs))
        if (cached := self._values.get(key)) is None:
            # The reference to `inputs` keeps each `id` unique.
            cached = self._values[key] = compute(), inputs
        value: T = cached[0]
        return value

    def record_size(self, entry_count: int) -> None:
        self._entry_count += entry_count + KEY_SIZE
        if self._entry_count > MAX_CACHED_ENTRIES:
            self._values.clear()
            self._entry_count = 0


@lru_cache(maxsize=4096)
def get_free_names(node: Expr) -> list[str]:
    return sorted(map(get_symbol_name, get_free_symbols(node)))
