"""Keyword heuristics that classify the prose before a formula. Each is a named rule."""

import re
from enum import Enum, auto

REDEFINITION_WORDS = (
    r"\b(?:let|set|setting|defin\w+|substitut\w+|take|put|choos\w+|consider|instead|example)\b"
)
MAX_ADJACENT_CUE_DISTANCE = 20
"""In characters: a verb and two or three further words, as in "define the total as"."""
MATRIX_WORD = re.compile(r"\b[Mm]atri(?:x|ces)\b")
NEGATION = re.compile(r"\b(?:not|never|cannot)\b")
UNRELATED_NEGATION = re.compile(
    r"\bnot (?:\w+ )?(?:hard|difficult|surprising\w*)\b|\bnot only\b"
    r"|\b(?:since|because|although)\b[^,]*,"
    r"|^.*\b(?:so|thus|hence|therefore|but)(?: ,)? we (?:have|get|obtain|find)\b"
)
"""A negation in an idiom, in a reason or in an earlier clause does not govern the formula."""


class Cue(Enum):
    ASSUMPTION = auto()
    """The formula is assumed: "for", "if", "such that"."""
    HYPOTHESIS = auto()
    """The formula is assumed for one case only: "if", "when"."""
    SELECTION = auto()
    """The formula selects some objects among others: "such that", "for which"."""
    INTRODUCTION = auto()
    """The formula may name a new, arbitrary object: "let", "any"."""
    NOTATION = auto()
    """The sentence explains notation: "where", "here", "denote"."""
    EXAMPLE = auto()
    """The sentence is about an example: "take", "for instance"."""
    JUSTIFICATION = auto()
    """The formula is given as a reason, so it may be an assumption made elsewhere: "since"."""
    EXPLANATION = auto()
    """The formula defines a name used just before: "where"."""
    DOMAIN_SET = auto()
    """The formula is the set on which the sentence holds: "on"."""
    FREE_VARIABLE = auto()
    """The formula names the variable of a proportionality: "as a function of", "free of"."""
    APPROACH = auto()
    """The formula says what a variable tends to: "as", "letting"."""
    TRAILING_APPROACH = auto()
    """Only "as" separates the formula from the previous one."""
    CONJUNCTION = auto()
    """Only "and" or a comma separates the formula from the previous one."""
    NEXT_CASE = auto()
    """The formula belongs to a new clause: "and for", "but if"."""
    ADJACENT_REDEFINITION = auto()
    """The formula itself gives a name a new value: "let", "set"."""
    REDEFINITION = auto()
    """The sentence gives some name a new value."""
    SPECIAL_CASE = auto()
    """The sentence is about a special case: "if", "under"."""
    NON_ASSERTION = auto()
    """The sentence may pose or deny the formula instead of asserting it: "solve", "not"."""


PREFIX_PATTERNS = {
    Cue.ASSUMPTION: re.compile(
        r"\b(?:for|all|any|each|every|fixed|if|iff|when|whenever|where|with|let|assume|assuming|suppose"
        r"|provided|given|unless|satisfy|satisfies|satisfying|on|at|case"
        r"|(?:such|assume|suppose|provided) that|for which)$"
    ),
    Cue.HYPOTHESIS: re.compile(r"\b(?:if|when|whenever|unless|case(?: of| where| that)?)$"),
    Cue.SELECTION: re.compile(r"\b(?:such that|for which|satisfying)$"),
    Cue.INTRODUCTION: re.compile(r"\b(?:let|(?:any|arbitrary|every|general|generic)(?: \w+){0,2})$"),
    Cue.JUSTIFICATION: re.compile(r"\b(?:since|because)$|^is$"),
    Cue.EXPLANATION: re.compile(r"where$"),
    Cue.DOMAIN_SET: re.compile(r"\bon$"),
    Cue.FREE_VARIABLE: re.compile(
        r"\b(?:as (?:a )?functions? of|free of|(?:constants?|proportional\w*) (?:in|with respect to)"
        r"|(?:factors?|terms?|constants?) (?:\w+ ){0,4}(?:depend\w* on|independent of|involv\w+))$"
    ),
    Cue.APPROACH: re.compile(r"\b(?:as|letting|limit)$"),
    Cue.TRAILING_APPROACH: re.compile(r"^as$"),
    Cue.CONJUNCTION: re.compile(r"^(?:and|,|, and)$"),
    Cue.NEXT_CASE: re.compile(r"^[, ]*(?:and|but|while|or )"),
}
SENTENCE_PATTERNS = {
    Cue.REDEFINITION: re.compile(REDEFINITION_WORDS),
    Cue.NOTATION: re.compile(r"\b(?:where|with|here|defin\w+|denot\w+|abbreviat\w+|using|used|writing)\b"),
    Cue.EXAMPLE: re.compile(r"\b(?:examples?|instance|e g|take|taking|choos\w+|special|suppose)\b"),
    Cue.SPECIAL_CASE: re.compile(r"\b(?:if|case|under|when)\b"),
    Cue.NON_ASSERTION: re.compile(
        r"\b(?:solv\w+|(?<!the )(?<!\ba )(?<!data )set|setting|equat(?:e|ing)|(?:the|an) equation"
        r"|(?<!square )roots?|to zero|fixed point|obeys?"
        r"|need|requir\w+|constraints?|conditions?|suppose|assum\w+|satisf\w+|hypothes[ie]s|iff|only if"
        r"|whether|wrong\w*|false|mistake\w*|contradiction"
        r"|small|large|for some|there (?:is|exists))\b"
    ),
}


def detect_cues(prefix: str, sentence: str) -> frozenset[Cue]:
    """`prefix` has the lowercase words since the previous formula, and `sentence` those of the sentence."""
    cues = {cue for cue, pattern in PREFIX_PATTERNS.items() if pattern.search(prefix)}
    cues |= {cue for cue, pattern in SENTENCE_PATTERNS.items() if pattern.search(sentence)}
    if NEGATION.search(UNRELATED_NEGATION.sub("", sentence)):
        cues.add(Cue.NON_ASSERTION)
    if re.search(REDEFINITION_WORDS, prefix[-MAX_ADJACENT_CUE_DISTANCE:]):
        cues.add(Cue.ADJACENT_REDEFINITION)
    return frozenset(cues)


def has_matrix_cue(text: str) -> bool:
    """Whether a product of capital letters in the document may be noncommutative."""
    return bool(MATRIX_WORD.search(text))
