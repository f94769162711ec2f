"""The answer to a query about the sign of an expression. Importing this module does not load z3."""

from dataclasses import dataclass, field
from enum import Enum, auto

from sympy import Expr

from poolproof.prover.rules import ProofRule


@dataclass(frozen=True)
class Countermodel:
    """Values, by symbol name, that satisfy the assumptions and violate the goal in z3's encoding."""

    values: dict[str, Expr]
    is_certain: bool
    """Whether the encoding abstracts no function, and each integer symbol has an integer value."""


class QueryStatus(Enum):
    PROVED = auto()
    COUNTERMODEL = auto()
    UNKNOWN = auto()
    TIMEOUT = auto()


@dataclass(frozen=True)
class QueryAnswer:
    status: QueryStatus
    countermodel: Countermodel | None = None
    rules: tuple[ProofRule, ...] = field(default=(), compare=False)
    """The rules that proved the query."""

    @property
    def is_proved(self) -> bool:
        return self.status is QueryStatus.PROVED


def build_proved_answer(*rules: ProofRule) -> QueryAnswer:
    return QueryAnswer(QueryStatus.PROVED, rules=rules)


PROVED = build_proved_answer()
UNKNOWN = QueryAnswer(QueryStatus.UNKNOWN)
