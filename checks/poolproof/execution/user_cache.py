"""The location of the user's result cache, and the fingerprint of the code that its entries depend on."""

import platform
import sys
from pathlib import Path

from platformdirs import user_cache_path

from poolproof.cache.digest import compute_digest
from poolproof.cache.memoization import ResultCache
from poolproof.execution.provenance import get_versions

PACKAGE_DIRECTORY = Path(__file__).parents[1]
SOURCE_SUFFIXES = (".py", ".lark")


def locate_user_cache() -> ResultCache | None:
    """None if there is no cache directory, or if the source cannot be read."""
    try:
        directory = user_cache_path("poolproof", appauthor=False)
        fingerprint = compute_fingerprint(PACKAGE_DIRECTORY)
    except OSError, RuntimeError:
        return None
    # A relative path would resolve inside the checkout, which could then supply forged results.
    return ResultCache(directory / "results.sqlite3", fingerprint) if directory.is_absolute() else None


def compute_fingerprint(source_directory: Path) -> str:
    paths = sorted(path for path in source_directory.rglob("*") if path.suffix in SOURCE_SUFFIXES)
    if not paths:
        raise FileNotFoundError(f"{source_directory} contains no source file")
    sources = {path.relative_to(source_directory).as_posix(): path.read_text("utf-8") for path in paths}
    return compute_digest((sources, get_versions(), sys.version, sys.platform, platform.machine())).hex()
