"""Collect the steps of a document as check items."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from poolproof.collection.document_steps import create_step_item
from poolproof.collection.items import CheckItem, DeclarationRecord, LoadedFile
from poolproof.engine.internal_errors import report_internal_error
from poolproof.errors import InvalidInput
from poolproof.latex.extraction.preprocessor import preprocess_document
from poolproof.latex.pipeline import read_document
from poolproof.latex.semantics.document import Document


def load_document(path: Path) -> LoadedFile:
    with _guard_loading(path):
        document = read_document(path)
        declarations = (
            DeclarationRecord(d.statement.context.file, int(d.relation.line), d.kind, d.relation.source)
            for d in document.declarations
        )
        return LoadedFile(_drop_repeated_steps(_create_items(document)), tuple(declarations))


def find_included_files(path: Path) -> list[Path]:
    with _guard_loading(path):
        return preprocess_document(path).included_files


@contextmanager
def _guard_loading(path: Path) -> Iterator[None]:
    try:
        yield
    except InvalidInput:
        raise
    except Exception as error:
        report_internal_error(error)
        raise InvalidInput(f"{path}: internal error while loading, please report it: {error!r}.") from error


def _drop_repeated_steps(items: list[CheckItem]) -> list[CheckItem]:
    """A file that is included twice repeats its steps. Those whose claim has not changed are dropped."""
    unique_items: dict[object, CheckItem] = {}
    for item in items:
        key = (item.location, item.source, repr(item.claim)) if item.included_from else item
        unique_items.setdefault(key, item)
    return list(unique_items.values())


def _create_items(document: Document) -> list[CheckItem]:
    counts_by_location = Counter[str]()
    items: list[CheckItem] = []
    for step in document.steps:
        location = f"{step.statement.context.file}:{step.relation.line:d}"
        counts_by_location[location] += 1
        suffix = f".{counts_by_location[location]}" if counts_by_location[location] > 1 else ""
        items.append(create_step_item(document, step, location + suffix))
    return items
