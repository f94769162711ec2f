"""Collection of the configured paths, with the same directory search as `poolproof audit`."""

import os
from collections.abc import Generator
from fnmatch import fnmatch
from pathlib import Path

import pytest

from poolproof.collection.directories import is_excluded_directory, is_symlink_cycle


class ConfiguredPathsPlugin:
    def __init__(self, paths: list[Path]) -> None:
        self._paths = paths
        self._reopened_directories: set[Path] = set()
        """The directories that match `norecursedirs` and are searched only for the configured paths."""

    @pytest.hookimpl(wrapper=True)
    def pytest_ignore_collect(
        self, collection_path: Path, config: pytest.Config
    ) -> Generator[None, bool | None, bool | None]:
        is_ignored = yield
        is_configured = self._is_configured(collection_path)
        is_ancestor = any(path.is_relative_to(collection_path.resolve()) for path in self._paths)
        if not (is_configured or is_ancestor):
            return True if collection_path.parent in self._reopened_directories else is_ignored
        if not collection_path.is_dir():
            return is_ignored
        if is_symlink_cycle(collection_path):
            return True
        if is_ignored and _is_ignored_by_norecursedirs_only(collection_path, config):
            is_ignored = not is_ancestor and is_excluded_directory(collection_path)
            self._reopened_directories.add(collection_path)
        elif collection_path.parent in self._reopened_directories:
            self._reopened_directories.add(collection_path)
        return is_ignored

    @pytest.hookimpl(wrapper=True)
    def pytest_collect_file(
        self, file_path: Path, parent: pytest.Collector
    ) -> Generator[None, list[pytest.Collector], list[pytest.Collector]]:
        collectors = yield
        # A test module collects its own claims. A doctest collector is a `Module` that overrides `collect`.
        is_test_module = any(type(collector).collect is pytest.Module.collect for collector in collectors)
        if is_test_module or not self._is_configured(file_path):
            return collectors
        from poolproof.collection.discovery import is_collectable
        from poolproof.pytest_plugin.items import ClaimFile

        if is_collectable(file_path):
            return [*collectors, ClaimFile.from_parent(parent, path=file_path)]
        return collectors

    def _is_configured(self, path: Path) -> bool:
        """Whether `path` is in a configured path, or is reached through a symlink that is in one."""
        targets = [ancestor.resolve() for ancestor in (path, *path.parents)]
        return any(target.is_relative_to(root) for target in targets for root in self._paths)


def _is_ignored_by_norecursedirs_only(directory: Path, config: pytest.Config) -> bool:
    if any(directory == Path(os.path.abspath(path)) for path in config.getoption("ignore") or ()):
        return False
    if any(fnmatch(str(directory), os.path.abspath(glob)) for glob in config.getoption("ignore_glob") or ()):
        return False
    return any(directory.match(pattern) for pattern in config.getini("norecursedirs"))
