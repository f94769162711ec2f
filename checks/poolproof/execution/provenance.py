"""Library versions and input hashes, which a report records so that the run can be reproduced."""

import hashlib
import platform
import re
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

DISTRIBUTIONS = ("poolproof", "sympy", "mpmath", "python-flint", "hypothesis", "z3-solver", "numpy", "gmpy2")
IMPORT_STATEMENT = re.compile(r"^[ \t]*(?:from|import) (?:[^(\n]*\([^)]*\)|.*)", re.MULTILINE)
QUOTED_FILE_NAME = re.compile(r"""["']([\w.-]+)["']""")


def get_versions() -> dict[str, str]:
    return {name: _get_version(name) for name in DISTRIBUTIONS} | {"Python": platform.python_version()}


def hash_inputs(files: list[Path]) -> dict[str, str]:
    """Return the SHA-256 of each of `files` and, transitively, of the sibling files that it references."""
    paths = list(files)
    for path in paths:
        paths += [sibling for sibling in _find_referenced_siblings(path) if sibling not in paths]
    return {str(path): _hash_file(path) for path in paths}


def _find_referenced_siblings(path: Path) -> list[Path]:
    """Find the files in the directory of the module `path` that it imports or names in a string literal."""
    if path.suffix != ".py":
        return []
    try:
        source = path.read_text(encoding="utf-8", errors="replace")
        siblings = sorted(filter(Path.is_file, path.parent.iterdir()))
    except OSError:
        return []
    imported_names = set(re.findall(r"\w+", " ".join(IMPORT_STATEMENT.findall(source))))
    quoted_names = set(QUOTED_FILE_NAME.findall(source))
    return [
        sibling
        for sibling in siblings
        if (sibling.suffix == ".py" and sibling.stem in imported_names) or sibling.name in quoted_names
    ]


def _get_version(distribution: str) -> str:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return "unknown"


def _hash_file(path: Path) -> str:
    try:
        # A pipe has already been consumed, and would hash as an empty file.
        return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_file() else "not a regular file"
    except OSError as error:
        return f"unreadable: {error.strerror}"
