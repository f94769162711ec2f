"""Parse the commands that include a file, and resolve its name within the project directory."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from poolproof.latex.extraction.source_text import Origin

TEX_INCLUSION = re.compile(
    r"\\(?:input|include|subfile(?:include)?)\s*\{(?P<file>[^{}]*)\}|\\input[ \t]+(?P<bare_file>[^\s{}%\\]+)"
    r"|\\(?:sub)?(?:import|inputfrom|includefrom)\*?\s*\{(?P<directory>[^{}]*)\}\s*\{(?P<imported_file>[^{}]*)\}"
    r"|\\(?P<loader>usepackage|RequirePackage|documentclass|LoadClass)\s*(?:\[[^\]]{0,1000}\]\s*)?"
    r"\{(?P<packages>[^{}]*)\}"
)


class InclusionKind(Enum):
    TEX = auto()
    MARKDOWN = auto()
    PACKAGE = auto()
    """Only its definitions are read. If it is not in the project, it belongs to the TeX distribution."""


@dataclass(frozen=True)
class Inclusion:
    name: str
    kind: InclusionKind
    origin: Origin


class InclusionError(Exception):
    """A file is not followed. The message says why."""


def parse_inclusions(match: re.Match[str], origin: Origin) -> list[Inclusion]:
    if match["loader"]:
        suffix = ".cls" if match["loader"] in ("documentclass", "LoadClass") else ".sty"
        names = [name.strip() for name in re.sub("%.*", "", match["packages"]).split(",")]
        return [Inclusion(name + suffix, InclusionKind.PACKAGE, origin) for name in names if name]
    name = match["file"] or match["bare_file"] or match["imported_file"] or ""
    path = os.path.join(match["directory"] or "", name.strip().strip('"'))
    return [Inclusion(path, InclusionKind.TEX, origin)]


def find_project_directory(document: Path) -> Path:
    """The Git work tree that contains `document` or, if there is none, the directory of `document`."""
    directory = document.resolve().parent
    return next((path for path in (directory, *directory.parents) if (path / ".git").exists()), directory)


def resolve_inclusion(
    inclusion: Inclusion, open_files: Sequence[Path], project_directory: Path
) -> Path | None:
    """Return None for a package of the TeX distribution. `open_files` starts with the main document."""
    is_markdown = inclusion.kind is InclusionKind.MARKDOWN
    # TeX resolves a name from the main document's directory, and Markdown from the including file's.
    directories = [file.parent for file in (reversed(open_files) if is_markdown else open_files)]
    names = [inclusion.name]
    if inclusion.kind is InclusionKind.TEX:
        names.insert(0, f"{inclusion.name}.tex")
    if is_markdown and inclusion.name.startswith("/"):
        directories, names = [*directories, project_directory], [inclusion.name.lstrip("/")]
    candidates = [directory / name for directory in directories for name in names]
    path = next(filter(os.path.isfile, candidates), None)
    if path is None:
        if inclusion.kind is InclusionKind.PACKAGE and "/" not in inclusion.name:
            return None
        raise InclusionError("it does not exist")
    if not path.resolve().is_relative_to(project_directory):
        raise InclusionError(f"it is outside the project directory {project_directory}")
    normalized_path = Path(os.path.normpath(path))
    return normalized_path if normalized_path.resolve() == path.resolve() else path
