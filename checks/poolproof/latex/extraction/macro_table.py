"""The macros in scope, with TeX's grouping (Knuth, The TeXbook, chapter 5).

The table keeps each name's history (the fat node method of persistence), so a snapshot takes constant time.
"""

from bisect import bisect_right
from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import override

from poolproof.latex.parsing.macros import Macro

type History = list[tuple[int, Macro | None]]
"""Pairs of a version and the meaning from that version on. None is undefined."""


class MacroTable:
    def __init__(self) -> None:
        self.version = 0
        self._histories: dict[str, History] = {}
        self._saved_meanings: list[dict[str, Macro | None]] = []
        self._saving_groups: dict[str, list[dict[str, Macro | None]]] = {}
        """By name, the entries of `_saved_meanings` that a global definition must update."""

    def get_macro(self, name: str) -> Macro | None:
        return self._histories[name][-1][1] if name in self._histories else None

    def define_macro(self, name: str, macro: Macro | None, *, is_global: bool = False) -> None:
        if is_global:
            for saved in self._saving_groups.pop(name, []):
                saved.pop(name, None)
        elif self._saved_meanings and name not in self._saved_meanings[-1]:
            self._saved_meanings[-1][name] = self.get_macro(name)
            self._saving_groups.setdefault(name, []).append(self._saved_meanings[-1])
        self._append_meaning(name, macro)

    def open_group(self) -> None:
        self._saved_meanings.append({})

    def close_group(self) -> None:
        if self._saved_meanings:
            for name, macro in self._saved_meanings.pop().items():
                self._append_meaning(name, macro)

    def create_snapshot(self) -> Mapping[str, Macro]:
        return _Snapshot(self._histories, self.version)

    def _append_meaning(self, name: str, macro: Macro | None) -> None:
        self.version += 1
        self._histories.setdefault(name, [(0, None)]).append((self.version, macro))


class _Snapshot(Mapping[str, Macro]):
    def __init__(self, histories: Mapping[str, History], version: int) -> None:
        self._histories, self._version = histories, version

    @override
    def __getitem__(self, name: str) -> Macro:
        history = self._histories[name]
        _, macro = history[bisect_right(history, self._version, key=itemgetter(0)) - 1]
        if macro is None:
            raise KeyError(name)
        return macro

    @override
    def __iter__(self) -> Iterator[str]:
        return (name for name in self._histories if name in self)

    @override
    def __len__(self) -> int:
        return sum(1 for _ in self)
