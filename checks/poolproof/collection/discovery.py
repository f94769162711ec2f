"""File discovery: from the targets on the command line to the items that they contain."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from poolproof.collection.directories import is_excluded_directory
from poolproof.collection.items import CheckItem, DeclarationRecord, LoadedFile
from poolproof.collection.python_modules import has_poolproof_import, load_module
from poolproof.errors import InvalidInput
lazy from poolproof.collection.documents import find_included_files, load_document

DOCUMENT_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".txt", ".ipynb", ".tex")
BUNDLED_PACKAGE = "poolproof_bayes"


@dataclass(frozen=True)
class Collection:
    items: list[CheckItem]
    files: list[Path]
    skipped_file_count: int
    """The number of Python files that were found in directories and do not import poolproof."""
    declarations: list[DeclarationRecord]
    """Of the documents that were selected whole."""


def is_document(path: Path) -> bool:
    return path.suffix.lower() in DOCUMENT_SUFFIXES


def is_collectable(path: Path) -> bool:
    """Whether a directory search should load `path`."""
    return is_document(path) or (path.suffix == ".py" and has_poolproof_import(path))


def load_file(path: Path) -> LoadedFile:
    if is_document(path):
        return load_document(path)
    if path.suffix != ".py":
        raise InvalidInput(
            f"{path}: poolproof reads .py theorem modules and {', '.join(DOCUMENT_SUFFIXES)} documents."
        )
    return LoadedFile(load_module(path))


def collect_items(targets: Sequence[str], keywords: Sequence[str] = ()) -> Collection:
    """Collect the items of `targets` whose id contains one of `keywords`, or all if there are none.

    A target is a directory, a file or FILE::NAME; the default is the bundled theorems. One `InvalidInput`
    reports the errors of all targets.
    """
    collector = _Collector()
    errors = []
    collector.find_inclusions([Path(target) for target in targets if "::" not in target])
    for target in targets or [_find_bundled_directory()]:
        try:
            collector.add_target(target)
        except InvalidInput as error:
            errors.append(str(error))
        except OSError as error:
            errors.append(f"{error.filename}: {error.strerror}.")
    items = [
        item
        for item in collector.get_unique_items()
        if not keywords or any(keyword.lower() in item.id.lower() for keyword in keywords)
    ]
    errors += _find_item_errors(items)
    if errors:
        raise InvalidInput("\n".join(errors))
    return Collection(
        items,
        list(dict.fromkeys(collector.files)),
        collector.skipped_file_count if targets else 0,
        [] if keywords else list(dict.fromkeys(collector.declarations)),
    )


class _Collector:
    """Accumulates the items of several targets, and loads each file once."""

    def __init__(self) -> None:
        self.items: list[CheckItem] = []
        self.files: list[Path] = []
        self.skipped_file_count = 0
        self.declarations: list[DeclarationRecord] = []
        self._loaded_files: dict[Path, LoadedFile] = {}
        self._included_paths: set[Path] = set()

    def find_inclusions(self, targets: Sequence[Path]) -> None:
        """Record the documents that another one includes, which are read only as part of that one."""
        inclusions = {}
        for target in filter(os.path.exists, targets):
            for path in filter(os.path.isfile, filter(is_document, _find_files(target))):
                # Loading the document reports the error.
                with suppress(InvalidInput):
                    inclusions[path.resolve()] = find_included_files(path)
        # Of documents that include each other, the first remains.
        for path in sorted(inclusions, key=lambda path: -len(inclusions[path])):
            if path not in self._included_paths:
                self._included_paths.update(map(Path.resolve, inclusions[path]))
                self.files += inclusions[path]

    def get_unique_items(self) -> list[CheckItem]:
        """A step of a file that several documents include is kept once."""
        unique_items: dict[object, CheckItem] = {}
        for item in self.items:
            key = (Path(item.file).resolve(), item.id.removeprefix(item.file)) if item.is_step else item
            unique_items.setdefault(key, item)
        return list(unique_items.values())

    def add_target(self, target: str) -> None:
        location, _, name = target.partition("::")
        is_directory = Path(location).is_dir()
        for path in _find_files(Path(location)):
            if is_directory and not is_collectable(path):
                self.skipped_file_count += 1
                continue
            if not name and path.resolve() in self._included_paths:
                continue
            loaded = self._load_once(path)
            if not name:
                self.declarations += loaded.declarations
            selected = [item for item in loaded.items if name in ("", item.name)]
            if name and not selected:
                raise InvalidInput(f"{path} has no claim named {name}.")
            self.items += selected

    def _load_once(self, path: Path) -> LoadedFile:
        key = path.resolve()
        if key not in self._loaded_files:
            self.files.append(path)
            # Recorded before loading, so that a load error is reported only once.
            self._loaded_files[key] = LoadedFile([])
            self._loaded_files[key] = load_file(path)
        return self._loaded_files[key]


def _find_files(path: Path) -> Iterator[Path]:
    if not path.exists():
        raise InvalidInput(f"{path} does not exist. Give a theorem module, a document or a directory.")
    if not path.is_dir():
        yield path
        return
    visited_directories = set()
    for parent, directory_names, file_names in os.walk(path, followlinks=True):
        if (resolved_parent := Path(parent).resolve()) in visited_directories:
            directory_names.clear()
            continue
        visited_directories.add(resolved_parent)
        directory_names[:] = sorted(
            name for name in directory_names if not is_excluded_directory(Path(parent, name))
        )
        for file in (Path(parent, name) for name in sorted(file_names) if not name.startswith(".")):
            if file.is_file() and (is_document(file) or file.suffix == ".py"):
                yield file


def _find_bundled_directory() -> str:
    spec = find_spec(BUNDLED_PACKAGE)
    if not spec or not spec.origin:
        raise InvalidInput(f"The bundled theorems ({BUNDLED_PACKAGE}) are not installed. Give a path.")
    directory = Path(spec.origin).parent
    return str(directory.relative_to(Path.cwd()) if directory.is_relative_to(Path.cwd()) else directory)


def _find_item_errors(items: list[CheckItem]) -> Iterator[str]:
    """Yield a message for each malformed claim and each duplicate id."""
    items_by_id: dict[str, CheckItem] = {}
    for item in items:
        if item.claim is not None and item.claim.error:
            yield f"{item.location}: {item.name}: {item.claim.error}"
        elif (first_item := items_by_id.setdefault(item.id, item)) is not item:
            yield f"{item.location}: {item.id} is also at {first_item.location}. Rename one."
