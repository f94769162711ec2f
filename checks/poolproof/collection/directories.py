"""The directories that a search skips, for both the command line and the pytest plugin."""

import os
from pathlib import Path

EXCLUDED_DIRECTORY_NAMES = ("__pycache__", "node_modules", "site-packages")


def is_excluded_directory(directory: Path) -> bool:
    if directory.name.startswith(".") or directory.name in EXCLUDED_DIRECTORY_NAMES:
        return True
    return (directory / "pyvenv.cfg").exists() or is_symlink_cycle(directory)


def is_symlink_cycle(directory: Path) -> bool:
    """Whether `directory` is a symlink to one of the directories on its own path."""
    ancestors = Path(os.path.abspath(directory)).parents
    return directory.is_symlink() and directory.resolve() in map(Path.resolve, ancestors)
