"""The state of a translation, and the interface through which binders translate their operands."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, NamedTuple, Self

from sympy import Expr, IndexedBase

from poolproof.claims.domains import Variable
from poolproof.latex.parsing.ast import AstNode, Variant, VariantSelection
from poolproof.latex.parsing.ast_builder import AstBuilder
from poolproof.latex.parsing.parse_tree import ParseNode
from poolproof.latex.semantics.name_resolution import Candidate, Resolver
from poolproof.latex.semantics.suppression import SuppressionReason, SuppressionRule
from poolproof.latex.semantics.symbol_table import Definition, DefinitionTarget
from poolproof.latex.translation.environment import Environment, SymbolOrigin


class Lookup(NamedTuple):
    """A request for the definitions of a name or a call."""

    use: DefinitionTarget
    key: str


@dataclass(frozen=True)
class TranslationOptions:
    """The choices that select one interpretation of a step. `StepTranslator` must compare each of them."""

    expands_definitions: bool = True
    """If False, a definition is expanded only where it depends on a bound variable."""
    uses_settings: bool = False
    uses_uncertain_definitions: bool = False
    variants: frozenset[Variant] = frozenset()
    unexpanded_names: frozenset[str] = frozenset()
    skipped_definition_counts: Mapping[str, int] = field(default_factory=dict)
    """For a name, how many usable values to skip in order to reach a more distant one."""

    def exclude_names(self, *names: str) -> TranslationOptions:
        return replace(self, unexpanded_names=self.unexpanded_names.union(names))


@dataclass(frozen=True)
class TranslationRecord:
    """What a translation relied on."""

    used_definitions: Mapping[str, Definition] = field(default_factory=dict)
    arguments: tuple[tuple[Definition, str, Expr], ...] = ()
    """The value that each expanded call gave to each parameter of its definition."""
    has_implicit_definitions: bool = False
    """Whether it expanded notation that may also be a free name, such as ψ(x) or ȳ."""
    opaque_names: frozenset[str] = frozenset()
    """The calls, expectations and integrals that became free symbols."""
    vector_lengths: Mapping[IndexedBase, frozenset[Expr]] = field(default_factory=dict)
    decimal_count: int = 0
    suppressions: tuple[SuppressionReason, ...] = ()
    notes: tuple[str, ...] = ()
    """For display only."""


class TranslationContext(ABC):
    """A speculative translation runs in a fork, whose record is either committed or dropped."""

    def __init__(self, resolver: Resolver, options: TranslationOptions) -> None:
        self.resolver, self.options = resolver, options
        self.symbol_types = resolver.symbols.types
        self.variants = VariantSelection(options.variants)
        self.ast_builder = AstBuilder(self.symbol_types, self.variants, resolver.statement.local_notation)
        # A definition is translated again at each use, and in each fork.
        self._build_ast = cache(self.ast_builder.build_expression)
        self.origins: dict[Variable, SymbolOrigin] = {}
        self.record = TranslationRecord()
        self.lookups: set[Lookup] = set()

    @abstractmethod
    def translate_node(self, node: AstNode, environment: Environment) -> Expr: ...

    def translate_tree(self, tree: ParseNode, environment: Environment | None = None) -> Expr:
        return self.translate_node(self._build_ast(tree), environment or Environment())

    def find_candidates(self, use: DefinitionTarget, key: str) -> Iterator[Candidate]:
        self.lookups.add(Lookup(use, key))
        if key not in self.options.unexpanded_names:
            yield from self.resolver.find_candidates(use, key, self.options.uses_settings)

    def fork(self) -> Self:
        """A context with its own record. It shares everything else."""
        return copy(self)

    def commit_fork(self, fork: Self) -> None:
        self.record = fork.record

    def update_record(self, **changes: Any) -> None:
        self.record = replace(self.record, **changes)

    def add_suppression(self, reason: SuppressionReason) -> None:
        self.update_record(suppressions=(*self.record.suppressions, reason))

    def add_note(self, message: str, rule: SuppressionRule | None = None) -> None:
        """Tell the author of an assumption. With a `rule`, the assumption also suppresses a failure."""
        self.update_record(notes=(*self.record.notes, message))
        if rule:
            self.add_suppression(SuppressionReason(rule, message))
