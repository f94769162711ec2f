"""Load and check a document that is given as text."""

from pathlib import Path
from tempfile import TemporaryDirectory

from poolproof.collection.documents import load_document
from poolproof.settings import Settings


def load_text(text, name="notes.md"):
    with TemporaryDirectory() as directory:
        path = Path(directory, name)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_document(path).items


def check_text(text, name="notes.md"):
    return [item.run(Settings(examples=30)) for item in load_text(text, name)]


def get_verdicts(text, name="notes.md"):
    return " ".join(result.verdict for result in check_text(text, name))
