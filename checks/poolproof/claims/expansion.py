"""Replacement of each abbreviation by its definition. Domains need it, and so it knows nothing of labels."""

from typing import Any

from sympy import Basic, Expr

from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import get_subexpressions


class Expandable(Expr):  # type: ignore[misc]
    @property
    def definition(self) -> Expr:
        return self.args[0]


def find_parts[Part](expr: Any, part_type: type[Part]) -> list[Part]:
    parts = get_subexpressions(expr) if isinstance(expr, Basic) else ()
    return [part for part in parts if isinstance(part, part_type)]


def expand_abbreviations(expr: Any) -> Any:
    """Anything but a SymPy expression is left for validation."""
    values = {part: part.definition for part in find_parts(expr, Expandable)}
    return replace_parts(expr, values) if values else expr
