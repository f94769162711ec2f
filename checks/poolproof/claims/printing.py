"""A claim as plain text and as LaTeX, from the very object that is checked."""

from collections.abc import Mapping, Sequence
from typing import Any

from sympy import MatrixBase, Symbol

from poolproof.claims.domains import Domain, Variable
from poolproof.claims.matrix_display import format_matrix_rows, typeset_matrix
from poolproof.claims.notation import (
    LATEX,
    TEXT,
    FormulaPrinter,
    TextPrinter,
    format_expression,
    typeset_expression,
)
from poolproof.claims.relations import Chain, CodeRelation, Computes, Relation, SamplesFrom, Sign

LATEX_SIGNS = {Sign.EQUAL: "=", Sign.LESS: "<", Sign.AT_MOST: r"\le"}

type Domains = dict[Variable, Domain]


def get_function_name(relation: CodeRelation) -> str:
    name = getattr(relation.function, "__name__", "")
    return name if name.isidentifier() else "function"


def format_relation(relation: Relation) -> str:
    if isinstance(relation, Computes):
        formula = ", ".join(map(format_expression, relation.sides))
        if isinstance(relation.formula, tuple):
            formula = f"({formula})"
        return f"{get_function_name(relation)} computes {formula}"
    if isinstance(relation, SamplesFrom):
        return f"{get_function_name(relation)} samples from the CDF {format_expression(relation.cdf)}"
    return f" {relation.sign} ".join(map(format_expression, relation.sides))


def typeset_relation(relation: Relation) -> str:
    if isinstance(relation, Computes):
        name = get_function_name(relation).replace("_", r"\_")
        formula = r",\ ".join(map(typeset_expression, relation.sides))
        if isinstance(relation.formula, tuple):
            formula = rf"\left({formula}\right)"
        return rf"\mathtt{{{name}}} \approx {formula}"
    if isinstance(relation, SamplesFrom):
        name = get_function_name(relation).replace("_", r"\_")
        return rf"\mathtt{{{name}}} \text{{ samples from the CDF }} {typeset_expression(relation.cdf)}"
    return f" {LATEX_SIGNS[relation.sign]} ".join(map(typeset_expression, relation.sides))


def format_conditions(over: Domains, given: Sequence[Chain]) -> list[str]:
    memberships = [domain.format_membership(symbol, TEXT) for symbol, domain in over.items()]
    return memberships + [format_relation(condition) for condition in given]


def typeset_conditions(over: Domains, given: Sequence[Chain]) -> list[str]:
    memberships = [domain.format_membership(symbol, LATEX) for symbol, domain in over.items()]
    return memberships + [typeset_relation(condition) for condition in given]


def format_value(value: Any) -> str:
    """An exact value in the syntax of `--at`."""
    if isinstance(value, MatrixBase):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(format_value, value))}]"
    return str(TextPrinter().doprint(value))


def get_side_name(index: int, side_count: int) -> str:
    """Name the side at the zero-based `index` of a relation."""
    return ("left", "right")[index] if side_count == 2 else f"side {index + 1}"


def format_point(point: Mapping[str, Any]) -> str:
    return ", ".join(f"{name} = {format_value(value)}" for name, value in point.items())


def format_point_lines(point: Mapping[str, Any]) -> list[str]:
    """One line of scalars and vectors, and then the aligned rows of each matrix."""
    matrices = {name: value for name, value in point.items() if isinstance(value, MatrixBase)}
    others = {name: value for name, value in point.items() if name not in matrices}
    lines = [format_point(others)] if others else []
    for name, matrix in matrices.items():
        prefix = f"{name} = "
        first_row, *other_rows = format_matrix_rows(matrix)
        lines += [prefix + first_row, *(" " * len(prefix) + row for row in other_rows)]
    return lines


def typeset_value(value: Any) -> str:
    return typeset_matrix(value) if isinstance(value, MatrixBase) else str(FormulaPrinter().doprint(value))


def typeset_point(point: Mapping[str, Any]) -> str:
    return r",\ ".join(
        f"{typeset_expression(Symbol(name))} = {typeset_value(value)}" for name, value in point.items()
    )


def format_claim(text: str, over: Domains, given: Sequence[Chain], false_at: Any) -> str:
    """`text` is the relation."""
    if false_at is not None:
        return f"{text} is false" + (f" at {format_point(false_at)}" if false_at else "")
    return f"{text} for {', '.join(format_conditions(over, given))}" if over or given else text


def typeset_claim(text: str, over: Domains, given: Sequence[Chain], false_at: Any) -> str:
    """`text` is the relation, in LaTeX."""
    if false_at is not None:
        return rf"{text} \quad\text{{is false}}" + (
            rf"\text{{ at }} {typeset_point(false_at)}" if false_at else ""
        )
    conditions = r",\ ".join(typeset_conditions(over, given))
    return rf"{text} \quad\text{{for }} {conditions}" if conditions else text
