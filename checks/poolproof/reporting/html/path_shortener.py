"""Removes the machine's directories from the text of a report, which is written to be shared."""

import os
import re
import sysconfig
from collections.abc import Iterable
from pathlib import Path


class PathShortener:
    """Makes a path relative to the library directory, the working directory or the home directory.

    Each absolute path of `files` outside the first two becomes its shortest suffix that no other file has.
    """

    def __init__(self, files: Iterable[str]) -> None:
        library, working_directory = Path(sysconfig.get_path("purelib")), Path.cwd()
        prefixes = {Path.home(): f"~{os.sep}", working_directory: "", library: ""}
        if library.is_relative_to(working_directory):
            prefixes[library.relative_to(working_directory)] = ""
        self._replacements = {f"{prefix}{os.sep}": text for prefix, text in prefixes.items() if prefix.name}
        base_directories = [directory for directory in (library, working_directory) if directory.name]
        paths = set(map(Path, files))
        for path in paths:
            if path.is_absolute() and not any(map(path.is_relative_to, base_directories)):
                self._replacements[str(path)] = _find_unique_suffix(path, paths)
        alternatives = map(re.escape, sorted(self._replacements, key=len, reverse=True))
        self._pattern = re.compile(rf"(?<![\w./\\])(?:{'|'.join(alternatives)})")

    def shorten_paths(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._replacements[match[0]], text)

    def is_relocated(self, file: str) -> bool:
        """Whether the shortened path of `file` is relative to a directory other than the working one."""
        return Path(self.shorten_paths(file)).resolve() != Path(file).resolve()


def _find_unique_suffix(path: Path, paths: set[Path]) -> str:
    other_parts = [other.parts for other in paths - {path}]
    length = 1
    while any(parts[-length:] == path.parts[-length:] for parts in other_parts):
        length += 1
    return str(Path(*path.parts[-length:]))
