"""Points that contain matrices, displayed as rows and columns."""

from collections.abc import Callable
from typing import Any

from sympy import MatrixBase

from poolproof.claims.matrix_notation import typeset_rows
from poolproof.claims.notation import format_expression, typeset_expression

MAX_DISPLAYED_SIZE = 8
"""Of a matrix with more rows or columns, the first six and the last are displayed."""


def format_matrix_rows(matrix: MatrixBase) -> list[str]:
    """One line for each row, with right-aligned columns."""
    rows = _get_cells(matrix, format_expression, "...", "...", "...")
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [f"[{'  '.join(map(str.rjust, row, widths, strict=True))}]" for row in rows]


def typeset_matrix(matrix: MatrixBase) -> str:
    return typeset_rows(_get_cells(matrix, typeset_expression, r"\cdots", r"\vdots", r"\ddots"))


def _get_cells(
    matrix: MatrixBase, print_entry: Callable[[Any], str], horizontal: str, vertical: str, diagonal: str
) -> list[list[str]]:
    """The last three arguments are the ellipses that replace the elided entries."""

    def print_cell(row: int | None, column: int | None) -> str:
        if row is None:
            return diagonal if column is None else vertical
        return horizontal if column is None else print_entry(matrix[row, column])

    columns = _select_indices(matrix.cols)
    return [[print_cell(row, column) for column in columns] for row in _select_indices(matrix.rows)]


def _select_indices(size: int) -> list[int | None]:
    """None stands for the elided indices."""
    if size <= MAX_DISPLAYED_SIZE:
        return list(range(size))
    return [*range(MAX_DISPLAYED_SIZE - 2), None, size - 1]
