"""The rules under which a failing matrix step is no alarm. Only an identity in form raises one."""

import re

from sympy import MatrixSymbol

from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.matrices.claims import is_stated_positive
from poolproof.latex.matrices.definitions import IDENTITY_NAMES
from poolproof.latex.matrices.names import MAX_RESTRICTION_DISTANCE, MAX_SPAN_DISTANCE, is_nearby
from poolproof.latex.matrices.translation import Translation
from poolproof.latex.semantics.document import Document, Step

STRUCTURE_WORD = re.compile(
    r"ortho(?:gonal|normal)|idempotent|diagonal|commut|projecti|eigen|unitary|triangular|stochastic|skew"
    r"|permutation|rotation|unit (?:vector|length|norm)|pseudo-?inverse|generali[sz]ed inverse|singular val",
    re.IGNORECASE,
)
"""Properties that no reading imposes."""
ENTRY_LIST = re.compile(r"(?:\\left)?[(\[][^,]*_[^,]*(?:,[^,]*_[^,]*)?, ?\\[lc]?dots ?,[^,]*_[^,]*")
"""(x₁, …, xₙ) names the entries of an array, and does not restrict it."""


def find_nearby_prose(document: Document, step: Step, max_distance: int = MAX_SPAN_DISTANCE) -> str:
    statement = step.statement
    return " ".join(
        other.context.preceding_text
        for other in document.statements
        if is_nearby(other, statement, max_distance)
        or other.context.span_index == statement.context.span_index + 1
    )


def find_caveat(document: Document, step: Step, translation: Translation) -> str:
    translator, variables, statement = translation.translator, translation.variables, step.statement
    if statement.kind is SpanKind.CHECK:
        return ""
    for variable in variables:
        if variable.is_opaque:
            return f"{variable.symbol} is unknown"
    for variable in translation.one_sided_variables:
        if isinstance(variable.symbol, MatrixSymbol) or not is_stated_positive(document, step, variable):
            return f"{variable.symbol} is on one side only, so it may be a definition or an equation to solve"
    if not translator.names.has_explicit_arrays() or translator.names.primes_transpose:
        return "its names may not be matrices, or its primes not transposes"
    is_property = len(variables) == 1 and not translator.gradient_variables
    if is_property or statement.kind is SpanKind.INLINE or step.relation.operator.is_inequality:
        return "it may state a property of particular matrices"
    if word := STRUCTURE_WORD.search(find_nearby_prose(document, step, MAX_RESTRICTION_DISTANCE)):
        return f'it may use a property that the text mentions ("{word[0]}")'
    last = document.statements[-1]
    if last.is_in_sentence_of(statement) and last.context.span_index > statement.context.span_index:
        return "the rest of its sentence may restrict it"
    return ""


def find_context_caveat(document: Document, step: Step, expanded: Translation) -> str:
    """Whether the step may rest on an equation nearby. `expanded` has every usable definition."""
    expansions = expanded.translator.expansions
    for name, expansion in expansions.items():
        if expansion.is_ambiguous:
            return f"{name} has several definitions"
    used_lines = {expansion.line for expansion in expansions.values()}
    names = IDENTITY_NAMES.union(expansions, (variable.name for variable in expanded.variables))
    for variable in expanded.variables:
        facts = [
            other.statement
            for other in document.constraints.get(variable.name, [])
            if (other.relation.variable_names <= names or len(other.relation.left.names) == 1)
            and other.relation.line not in used_lines
        ]
        facts += [other.statement for other in document.symbols.by_key.get(variable.name, [])]
        for fact in facts:
            if ENTRY_LIST.fullmatch(fact.sides[-1].source):
                continue
            if fact is not step.statement and is_nearby(fact, step.statement):
                return f"it may use what line {fact.line} says about {variable.symbol}"
    return ""
