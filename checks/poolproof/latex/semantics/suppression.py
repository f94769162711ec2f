"""The named rules under which a failing step is `undecided`, because its author may be right."""

from dataclasses import dataclass
from enum import Enum, auto


class SuppressionRule(Enum):
    # Found by classification.
    POSED_RELATION = auto()
    REDEFINITION = auto()
    INDEPENDENT_EQUATION = auto()
    # Found by translation.
    UNUSABLE_DEFINITION = auto()
    AMBIGUOUS_DEFINITION = auto()
    UNCERTAIN_BUILTIN = auto()
    IMPLICIT_SERIES_LIMITS = auto()
    MISSING_INTEGRAL_LIMITS = auto()
    UNSOLVED_PREMISE = auto()
    # Found by the false-positive filters.
    UNUSABLE_CONDITION = auto()
    OTHER_CASE = auto()
    IMAGINARY_UNIT = auto()
    VECTOR_ENTRY = auto()
    ROUNDED_DECIMALS = auto()
    UNDEFINED_NAME = auto()
    UNUSED_CONSTRAINT = auto()


@dataclass(frozen=True)
class SuppressionReason:
    rule: SuppressionRule
    message: str
    key: str = ""
    """The definition that it concerns, if any."""


POSED_RELATION = SuppressionReason(
    SuppressionRule.POSED_RELATION, "it may be an equation or an assumption rather than an identity"
)
