"""Validation and atomic writing of report files."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from poolproof.collection.discovery import is_document
from poolproof.errors import InvalidInput


def validate_output_paths(paths: Sequence[Path]) -> None:
    """Reject a path that would overwrite an input file or another report, or that has no parent."""
    for path in paths:
        _validate_file_name(path)
        if path.suffix == ".py" or (is_document(path) and path.exists()):
            raise InvalidInput(
                f"The report would overwrite {path}. Choose another output path, as in --html report.html."
            )
        if not path.parent.is_dir():
            raise InvalidInput(
                f"The directory {path.parent} does not exist. Create it, or choose another output path."
            )
    if len({path.resolve() for path in paths}) < len(paths):
        raise InvalidInput(f"--junit and --html both name {paths[0]}. Choose two different paths.")


def write_reports(renderers: Mapping[Path, Callable[[], str]]) -> None:
    """Write each report, atomically unless its path is a pipe or a device, and then raise any errors."""
    errors = []
    for path, render_text in renderers.items():
        text = render_text()
        try:
            if path.exists() and not path.is_file():
                path.write_text(text, encoding="utf-8")
            else:
                _replace_file(path.resolve(), text)
        except OSError as error:
            errors.append(f"{path} could not be written: {error.strerror}.")
    if errors:
        raise InvalidInput("\n".join(errors))


def _validate_file_name(path: Path) -> None:
    try:
        with suppress(FileNotFoundError):
            path.stat()
    except OSError as error:
        raise InvalidInput(f"{path} cannot be written: {error.strerror}.") from None


def _replace_file(path: Path, text: str) -> None:
    # `path.name` may already have the maximum length, so the temporary name does not include it.
    temporary_path = path.with_name(f".poolproof.{os.getpid()}.part")
    try:
        temporary_path.write_text(text, encoding="utf-8")
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)
