"""Read a Markdown file, a notebook or a LaTeX file as texts and inclusions."""

import json
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from poolproof.errors import InvalidInput
from poolproof.latex.extraction.inclusions import Inclusion
from poolproof.latex.extraction.markdown import split_markdown
from poolproof.latex.extraction.source_text import SourceText, create_source
from poolproof.latex.limits import MAX_FILE_BYTES, MAX_NOTEBOOK_BYTES

JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
MEGABYTE = 10**6


def read_parts(path: Path, *, is_tex: bool) -> list[SourceText | Inclusion]:
    if path.suffix.lower() == ".ipynb":
        return list(_read_markdown_cells(str(path), _read_text(path, MAX_NOTEBOOK_BYTES)))
    content = _read_text(path, MAX_FILE_BYTES)
    if is_tex:
        return [create_source(str(path), content, count(1), is_tex=True)]
    line_numbers = range(1, content.count("\n") + 2)
    return list(split_markdown(str(path), content, line_numbers, allows_front_matter=True))


def _read_text(path: Path, max_bytes: int) -> str:
    try:
        if path.stat().st_size > max_bytes:
            raise InvalidInput(f"{path}:1: the file is larger than {max_bytes // MEGABYTE} MB. Split it.")
        content = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}.") from None
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        raise InvalidInput(f"{path}:{line}: a NUL byte, so this is not UTF-8 text. Save the file as UTF-8.")
    return content


def _read_markdown_cells(file: str, content: str) -> Iterator[SourceText | Inclusion]:
    cells, markdown_size = [], 0
    try:
        for cell in json.loads(content)["cells"]:
            pieces = [cell["source"]] if isinstance(cell["source"], str) else cell["source"]
            is_markdown, text = cell["cell_type"] == "markdown", "".join(pieces)
            cells.append((is_markdown, pieces, text))
            markdown_size += len(text) if is_markdown else 0
    except json.JSONDecodeError as error:
        raise InvalidInput(f"{file}:{error.lineno}: not a notebook: {error.msg}.") from None
    except KeyError, TypeError, ValueError, RecursionError:
        raise InvalidInput(f"{file}:1: not a notebook of format 4, whose cells have a source.") from None
    if markdown_size > MAX_FILE_BYTES:
        raise InvalidInput(
            f"{file}:1: the notebook has more than {MAX_FILE_BYTES // MEGABYTE} MB of Markdown."
        )
    strings = _iterate_json_strings(content)
    for index, (is_markdown, pieces, text) in enumerate(cells):
        # The JSON parser reports no positions, so each piece is located among the file's strings, in order.
        piece_lines = [next((line for line, string in strings if string == piece), 1) for piece in pieces]
        if is_markdown and pieces:
            line_numbers = [
                line
                for line, piece in zip(piece_lines, pieces, strict=True)
                for _ in range(piece.count("\n"))
            ]
            line_numbers.append(piece_lines[-1])
            cell_text = text.replace("\r", " ").replace("\0", " ")
            yield from split_markdown(file, cell_text, line_numbers, allows_front_matter=index == 0)


def _iterate_json_strings(content: str) -> Iterator[tuple[int, str]]:
    for line_number, line in enumerate(content.split("\n"), start=1):
        for match in JSON_STRING.finditer(line):
            yield line_number, json.loads(match.group())
