"""Decide whether a definition applies to a statement, from their positions and the prose around them."""

import re
from bisect import bisect_left
from enum import Enum, auto

from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.identifiers import match_variable
from poolproof.latex.semantics.statements import Statement
from poolproof.latex.semantics.symbol_table import Definition, SymbolTable

MAX_PARAGRAPH_DISTANCE = 8
"""About a page. Beyond it, a letter in running text is more often reused than referred to."""
EQUALITY_CASE = re.compile(r"\bequality\b.*\b(?:if|iff|when|for)\b")
"""What follows "with equality if" is one case of the inequality before it."""


class Visibility(Enum):
    VISIBLE = auto()
    UNCERTAIN = auto()
    """A step that holds only with this definition is neither a pass nor an alarm."""
    HIDDEN = auto()


def get_visibility(definition: Definition, statement: Statement, symbols: SymbolTable) -> Visibility:
    origin = definition.statement
    if origin.kind is SpanKind.LET:
        return Visibility.VISIBLE
    if definition.is_setting:
        return _get_setting_visibility(definition, statement)
    if statement.position < origin.position:
        return _get_later_visibility(origin, statement)
    is_expired = _is_special_case_elsewhere(definition, statement)
    if is_expired or _is_redeclared(definition, statement, symbols):
        return Visibility.UNCERTAIN
    return Visibility.VISIBLE


def is_nearby(definition: Definition, statement: Statement) -> bool:
    origin, context = definition.statement.context, statement.context
    is_close = abs(origin.paragraph - context.paragraph) <= MAX_PARAGRAPH_DISTANCE
    return definition.statement.kind is SpanKind.LET or (is_close and origin.section == context.section)


def _get_setting_visibility(setting: Definition, statement: Statement) -> Visibility:
    """A setting lasts to the end of its paragraph. One that selects a case lasts for its sentence only."""
    origin = setting.statement
    is_earlier = origin.context.span_index < statement.context.span_index
    if origin.is_in_sentence_of(statement):
        return Visibility.VISIBLE if is_earlier else _get_later_visibility(origin, statement)
    if not (is_earlier and origin.is_in_paragraph_of(statement)):
        return Visibility.HIDDEN
    selects_arguments = origin.has_cue(Cue.HYPOTHESIS) and bool(setting.target.argument_names)
    return Visibility.UNCERTAIN if selects_arguments or origin.has_cue(Cue.SELECTION) else Visibility.VISIBLE


def _get_later_visibility(origin: Statement, statement: Statement) -> Visibility:
    """A later equation applies if it explains the statement's notation. Otherwise it may follow from it."""
    if origin.context.section != statement.context.section:
        return Visibility.HIDDEN
    if origin.is_implied or EQUALITY_CASE.search(origin.context.sentence_words):
        return Visibility.UNCERTAIN
    if origin.is_in_sentence_of(statement):
        is_same_span = origin.context.span_index == statement.context.span_index
        is_explanation = is_same_span or origin.is_assumed or origin.has_cue(Cue.NOTATION)
    else:
        is_next_sentence = origin.context.sentence == statement.context.sentence + 1
        is_explanation = is_next_sentence and origin.has_cue(Cue.NOTATION) and not _is_case(origin)
    return Visibility.VISIBLE if is_explanation else Visibility.UNCERTAIN


def _is_case(statement: Statement) -> bool:
    return statement.has_cue(Cue.SPECIAL_CASE) or statement.has_cue(Cue.EXAMPLE)


def _is_special_case_elsewhere(definition: Definition, statement: Statement) -> bool:
    """A hypothesis ends with its paragraph. An example, an alias or a value of E[X] ends with its section."""
    origin, value = definition.statement, definition.values[0].tree
    if origin.is_in_paragraph_of(statement):
        return False
    if origin.has_cue(Cue.HYPOTHESIS) and not origin.context.is_in_theorem_statement:
        return True
    is_alias = definition.target.arguments is None and value is not None and match_variable(value) is not None
    is_local = is_alias or definition.target.is_probabilistic or _is_case(origin)
    return is_local and origin.context.section != statement.context.section


def _is_redeclared(definition: Definition, statement: Statement, symbols: SymbolTable) -> bool:
    """Whether "let $g$ be" or "for any $g$" introduces the name again, between its definition and its use."""
    positions = symbols.introductions.get(definition.target.name, [])
    return bisect_left(positions, definition.statement.position) < bisect_left(positions, statement.position)
