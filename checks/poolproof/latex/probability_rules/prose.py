"""Keyword heuristics on the prose around a rule: how generally it is claimed, and what is independent."""

import re

from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.probability_rules.joint_distribution import Independence
from poolproof.latex.semantics.document import Document
from poolproof.latex.semantics.statements import Statement

UNIVERSAL_CLAIM = re.compile(
    r"\b(?:any|all|arbitrary|every) "
    r"(?:(?:two|three|pair of|real|valued|discrete|continuous|square|integrable) )*"
    r"(?:random variables?|events?)\b(?!.*\b(?:with|that|which|whose|where|satisfying|having|in|from)\b)"
)
RULE_NAME = re.compile(
    r"\b(?:bayes|(?:chain|product|sum|tower) (?:rule|property)|iterated expectations?|(?:bi)?linearity"
    r"|total (?:variance|covariance|expectation|probability)|inclusion exclusion)\b"
)
SPECIAL_CASE = re.compile(
    r"\b(?:uniform|flat|improper|equally|equiprobable|disjoint|exclusive|partition|symmetr|identical|i\.?i\.?d"
    r"|exchangeab|uncorrelated|zero|cent[er]+d|unbiased|determini|subset|impl[iy]|martingale|stationar)"
)
HYPOTHESIS = re.compile(r"\b(?:if|when|whenever)\b")
PARTITION = re.compile(r"\b(?:partition|exhaustive|total probability)")
INDEPENDENCE = re.compile(r"\bindependen(?:t|ce)\b")
NEGATION = re.compile(r"\b(?:not|non|no|without|unless|whether|pairwise|even|regardless)\b")
CONDITIONING = re.compile(r"\b(?:given|conditional(?:ly)? on|conditioned on)\b")
CONDITIONAL = re.compile(r"\b(?:given|condition\w+)\b")


def is_restricted(statement: Statement) -> bool:
    """Whether the statement's own sentence has a hypothesis."""
    words = statement.context.sentence_words
    return any(pattern.search(words) for pattern in (HYPOTHESIS, INDEPENDENCE, SPECIAL_CASE))


def is_claimed_universally(statement: Statement) -> bool:
    return bool(UNIVERSAL_CLAIM.search(statement.context.sentence_words)) and not is_restricted(statement)


def is_named_rule(statement: Statement) -> bool:
    return bool(RULE_NAME.search(statement.context.sentence_words))


def mentions_special_case(statement: Statement) -> bool:
    return bool(SPECIAL_CASE.search(statement.context.recent_prose))


def mentions_partition(statement: Statement) -> bool:
    return bool(PARTITION.search(statement.context.recent_prose))


def is_independence_stated(document: Document, statement: Statement, independence: Independence) -> bool:
    """Whether the sentence has the form "X and Y are independent given Z", or "by independence"."""
    words = statement.context.sentence_words
    if not INDEPENDENCE.search(words) or NEGATION.search(words):
        return False
    subjects, conditions = set[str](), set[str]()
    for other in filter(statement.is_in_sentence_of, document.statements):
        if other.kind is SpanKind.INLINE and not other.relations and other.position < statement.position:
            names = conditions if CONDITIONING.search(other.context.sentence_words) else subjects
            names |= {name.lower() for name in other.sides[0].names}
    if not subjects:
        return bool(CONDITIONAL.search(words)) == bool(independence.conditions)
    if CONDITIONAL.search(words) and not conditions:
        return False
    variables = {name.lower() for name in independence.variables}
    return variables <= subjects and {name.lower() for name in independence.conditions} == conditions
