"""The conditions that a document states, and their scope."""

from bisect import bisect_left
from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum, auto

from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.semantics.statements import BinaryRelation, Statement

MAX_NEARBY_CONDITIONS = 8
"""For one name, on each side of a step. The limit keeps the analysis linear in the document's length."""
IMPLICIT_SUBJECT = ""
"""The subject of "On $I$, ...", which names a set but no variable."""


class Proximity(IntEnum):
    """The position of a condition relative to a step, in order of precedence."""

    DIRECTIVE = auto()
    LATER_IN_SPAN = auto()
    NEXT_SPAN = auto()
    EARLIER_IN_PARAGRAPH = auto()
    IN_SCOPE = auto()
    LATER_IN_PARAGRAPH = auto()
    EARLIER_IN_DOCUMENT = auto()

    @property
    def is_stated(self) -> bool:
        """Whether the condition certainly applies. Otherwise it only guides domain inference."""
        return self <= Proximity.IN_SCOPE


@dataclass(frozen=True, eq=False)
class Condition:
    relation: BinaryRelation
    statement: Statement


class ConditionTable:
    def __init__(self) -> None:
        self.from_text: dict[str, list[Condition]] = defaultdict(list)
        self.from_directives: dict[str, list[Condition]] = defaultdict(list)

    def add_condition(self, condition: Condition, names: frozenset[str]) -> None:
        table = self.from_directives if condition.statement.kind is SpanKind.FOR else self.from_text
        for name in names:
            table[name].append(condition)

    def find_conditions(self, name: str, statement: Statement) -> tuple[list[Condition], bool]:
        """The conditions on `name` in the nearest sentence, nearest first, and whether they are stated."""
        ranked = [
            (proximity, condition)
            for condition in self._get_nearby(name, statement)
            if (proximity := _get_proximity(condition.statement, statement)) is not None
        ]
        if not ranked:
            return [], False
        ranked.sort(key=lambda entry: (entry[0], _measure_distance(entry[1].statement, statement)))
        best_proximity, nearest = ranked[0]
        conditions = [
            condition
            for proximity, condition in ranked
            if proximity is Proximity.DIRECTIVE or condition.statement.is_in_sentence_of(nearest.statement)
        ]
        return conditions, best_proximity.is_stated

    def _get_nearby(self, name: str, statement: Statement) -> list[Condition]:
        nearby = []
        for conditions in (self.from_directives.get(name, []), self.from_text.get(name, [])):
            split = bisect_left(conditions, statement.position, key=lambda entry: entry.statement.position)
            nearby += conditions[max(split - MAX_NEARBY_CONDITIONS, 0) : split + MAX_NEARBY_CONDITIONS]
        return nearby


def _measure_distance(condition: Statement, step: Statement) -> tuple[bool, int, int]:
    span_offset = condition.context.span_index - step.context.span_index
    return span_offset > 0, abs(span_offset), abs(condition.chain_index - step.chain_index)


def _get_proximity(condition: Statement, step: Statement) -> Proximity | None:
    if condition is step:
        return None
    is_earlier = condition.position < step.position
    span_offset = condition.context.span_index - step.context.span_index
    if condition.kind is SpanKind.FOR:
        if condition.is_in_paragraph_of(step):
            return Proximity.DIRECTIVE
        return (
            Proximity.IN_SCOPE if is_earlier and condition.context.section == step.context.section else None
        )
    if span_offset == 0:
        return Proximity.EARLIER_IN_PARAGRAPH if is_earlier else Proximity.LATER_IN_SPAN
    if condition.is_in_sentence_of(step) and not is_earlier:
        if condition.is_assumed and span_offset == 1 and not condition.has_cue(Cue.NEXT_CASE):
            return Proximity.NEXT_SPAN
        if condition.is_assumed or condition.has_cue(Cue.CONJUNCTION):
            return Proximity.IN_SCOPE
    if condition.is_in_paragraph_of(step):
        return Proximity.EARLIER_IN_PARAGRAPH if is_earlier else Proximity.LATER_IN_PARAGRAPH
    is_persistent = condition.context.is_in_theorem_statement or condition.is_assumed
    return Proximity.EARLIER_IN_DOCUMENT if is_earlier and is_persistent else None
