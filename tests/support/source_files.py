"""Writes the theorem modules and documents that tests of the interfaces run on."""

from pathlib import Path
from textwrap import dedent

IMPORT_LINE = (
    'import math; from sympy import *; from poolproof import *; a, b, k, n, t, x = symbols("a b k n t x")\n'
)


def write_source(path, text):
    """Write the dedented `text`. A module that calls `claim` gets `IMPORT_LINE` as line 1."""
    prefix = IMPORT_LINE if "claim(" in text else ""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(prefix + dedent(text).lstrip(), encoding="utf-8")
