"""Reads `[tool.poolproof]` from pyproject.toml, for both the command line and the pytest plugin."""

import os
import tomllib
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from poolproof.errors import InvalidInput
from poolproof.settings import Settings, require_integer

MAX_JOBS = 256
MAX_MIN_CHECKED = 10**9
SETTINGS_KEYS = ("examples", "digits", "seed")
"""The fields of `Settings` that both a configuration key and an option can set."""
CONFIG_KEYS = (*SETTINGS_KEYS, "paths", "jobs", "min-checked")


@dataclass(frozen=True)
class ProjectConfig:
    settings: Settings = field(default_factory=Settings)
    paths: tuple[Path, ...] = ()
    jobs: int | None = None
    min_checked: int = 1
    has_explicit_min_checked: bool = False

    def override_settings(self, **options: Any) -> Settings:
        """Return `settings` with each of `options` that is not None applied."""
        return replace(self.settings, **{name: value for name, value in options.items() if value is not None})


def get_job_count(jobs: int | None) -> int:
    """`jobs`, or by default the number of cores."""
    return jobs or os.process_cpu_count() or 1


def read_config(start_directory: Path) -> ProjectConfig:
    """Read the nearest pyproject.toml in `start_directory` or its ancestors."""
    candidates = (directory / "pyproject.toml" for directory in (start_directory, *start_directory.parents))
    path = next(filter(Path.is_file, candidates), None)
    if path is None or b"poolproof" not in path.read_bytes():
        return ProjectConfig()
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig")).get("tool", {}).get("poolproof", {})
        return _parse_table(table, path.parent)
    except ValueError as error:
        raise InvalidInput(f"{path}: {error}") from None


def _parse_table(table: Any, root_directory: Path) -> ProjectConfig:
    if not isinstance(table, dict):
        raise InvalidInput("tool.poolproof must be a table: [tool.poolproof].")
    for key in table:
        if key not in CONFIG_KEYS:
            matches = get_close_matches(key.lower(), CONFIG_KEYS, n=1)
            hint = f"Did you mean {matches[0]!r}?" if matches else f"The keys are {', '.join(CONFIG_KEYS)}."
            raise InvalidInput(f"[tool.poolproof] has no key {key!r}. {hint}")
    paths = table.get("paths", [])
    if not isinstance(paths, list) or not all(isinstance(path, str) for path in paths):
        raise InvalidInput(f'paths must be a list of strings, as in paths = ["theorems"], not {paths!r}.')
    min_checked = table.get("min-checked", 1)
    require_integer("jobs", table.get("jobs", 1), 1, MAX_JOBS)
    require_integer("min-checked", min_checked, 0, MAX_MIN_CHECKED)
    return ProjectConfig(
        settings=Settings(**{key: table[key] for key in SETTINGS_KEYS if key in table}),
        paths=tuple(root_directory / path for path in paths),
        jobs=table.get("jobs"),
        min_checked=min_checked,
        has_explicit_min_checked="min-checked" in table,
    )
