"""The result of semantic analysis."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from poolproof.latex.semantics.assumptions import Condition, ConditionTable
from poolproof.latex.semantics.statements import BinaryRelation, Statement
from poolproof.latex.semantics.suppression import SuppressionReason
from poolproof.latex.semantics.symbol_table import DefinitionTarget, SymbolTable


@dataclass(frozen=True, eq=False)
class Step:
    """A relation that the document asserts."""

    statement: Statement
    relation: BinaryRelation
    suppression: SuppressionReason | None = None
    restated: DefinitionTarget | None = None
    """The name that it gives a second value."""
    premise: BinaryRelation | None = None
    """The equation that it rearranges."""
    unexpanded_names: frozenset[str] = frozenset()
    """The unknowns of the equation, whose definitions must not be used."""
    first_row: Step | None = None
    """The first equation of its formula. If that is an identity, every row is checked as one."""
    approach: BinaryRelation | None = None
    """The "as x → a" under which `f → L` is a limit."""
    unchecked_reason: str = ""
    """Why there is no value to compare it with."""

    @property
    def is_continuation(self) -> bool:
        return self.relation is not self.statement.relations[0]


class DeclarationKind(StrEnum):
    DEFINITION = auto()
    """It gives a name a formula or a distribution."""
    SETTING = auto()
    """It gives a name a literal value, as `t = 1` does."""
    CONDITION = auto()
    """It restricts names, as `for t > 0` does."""


@dataclass(frozen=True, eq=False)
class Declaration:
    """A relation that the document stipulates instead of asserting."""

    kind: DeclarationKind
    statement: Statement
    relation: BinaryRelation


@dataclass(frozen=True, eq=False)
class Document:
    file: str
    symbols: SymbolTable
    conditions: ConditionTable
    constraints: Mapping[str, Sequence[Condition]]
    """For each name, the equations that may relate it to other names, such as p + q = 1."""
    occurrence_counts: Counter[str]
    steps: Sequence[Step]
    declarations: Sequence[Declaration]
    """Exactly the relations that are not steps."""
    statements: Sequence[Statement]
