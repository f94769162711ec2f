"""Decide whether a ∼ declares a random variable or claims a distribution, by its form and its context."""

import re
from dataclasses import dataclass

from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.conditioning import LIST_ELLIPSIS
from poolproof.latex.parsing.identifiers import Variable, collect_names, get_stem, match_variable
from poolproof.latex.parsing.parse_tree import (
    GROUPING_BRACKETS,
    NodeKind,
    ParseNode,
    unwrap_node,
)
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.statements import BinaryRelation, Statement
from poolproof.latex.semantics.symbol_table import SymbolTable

MAX_ANCESTORS = 12
"""The most random variables in the model of one step."""
MOMENT_NAMES = ("E", "Var", "var", "V", "Vbb", "Cov", "cov")
DENSITY_NAMES = ("p", "P", "Pr", "f")
DISTRIBUTION_CUES = re.compile(
    r"\b(?:(?P<deduction>then|therefore|thus|hence|so|it follows|implies|consequently|marginal\w*"
    r"|we (?:get|obtain|find))"
    r"|(?P<modeling>model\w*|priors?|likelihood|assum\w+|suppose|let|draw\w*|sampl\w+|simulat\w+|generat\w+"
    r"|choos\w+|take|consider|instead|place|put|use|write|say|said|denot\w+))\b"
)


@dataclass(frozen=True)
class Clause:
    """One entry of an argument list: `θ`, `y = 0`, `a < X < b` or `y₁, …, yₙ`."""

    items: tuple[ParseNode, ...]
    separators: tuple[str, ...] = ()


def split_clauses(group: ParseNode) -> tuple[list[Clause], list[Clause]]:
    """The clauses of a group before its conditioning bar, and those after it."""
    if group.kind is not NodeKind.GROUP or group.text not in GROUPING_BRACKETS:
        return [Clause((group,))], []
    subjects, conditions = [Clause(group.items[:1])], list[Clause]()
    clauses = subjects
    for separator, item in zip(group.separators, group.items[1:], strict=True):
        if separator in ("|", ";"):
            clauses = conditions
        if separator in ("|", ";", ","):
            clauses.append(Clause((item,)))
        elif separator == LIST_ELLIPSIS and len(clauses) > 1 and _is_same_list(clauses[-2], item):
            # The y₂ of y₁, y₂, …, yₙ adds nothing.
            clauses[-2:] = [Clause((*clauses[-2].items, item), (*clauses[-2].separators, separator))]
        else:
            clauses[-1] = Clause((*clauses[-1].items, item), (*clauses[-1].separators, separator))
    return subjects, conditions


def _is_same_list(clause: Clause, last: ParseNode) -> bool:
    return unparse_node(clause.items[0]) == f"{get_stem(last)}_1"


@dataclass(frozen=True, eq=False)
class RandomVariable:
    """A variable, with the ∼ that gives its distribution."""

    variable: Variable
    conditions: tuple[Clause, ...]
    relation: BinaryRelation
    statement: Statement

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def stem(self) -> str:
        return get_stem(self.variable.identifier)

    @property
    def condition_names(self) -> frozenset[str]:
        return frozenset().union(*(collect_names(clause.items[0]) for clause in self.conditions))

    @property
    def is_directive(self) -> bool:
        return self.statement.kind is SpanKind.LET


def match_random_variable(statement: Statement, relation: BinaryRelation) -> RandomVariable | None:
    """None if the left side of the ∼ is not one variable, with or without conditions."""
    if relation.left.tree is None:
        return None
    subjects, conditions = split_clauses(unwrap_node(relation.left.tree, GROUPING_BRACKETS))
    variable = match_variable(subjects[0].items[0])
    if variable is None or len(subjects) > 1 or subjects[0].separators:
        return None
    return RandomVariable(variable, tuple(conditions), relation, statement)


def _find_last_cue(statement: Statement) -> str | None:
    cues = [match.lastgroup for match in DISTRIBUTION_CUES.finditer(statement.context.sentence_words)]
    return cues[-1] if cues else None


def is_deduced(statement: Statement) -> bool:
    """Whether the prose presents the formula as a consequence: "therefore", "marginally"."""
    return statement.is_implied or _find_last_cue(statement) == "deduction"


class DistributionClassifier:
    """Takes the ∼ relations of a document in order."""

    def __init__(self, symbols: SymbolTable) -> None:
        self.symbols = symbols
        self.declared: dict[str, RandomVariable] = {}

    def record_if_declaration(self, statement: Statement, relation: BinaryRelation) -> bool:
        variable = match_random_variable(statement, relation)
        if variable is None:
            return relation.left.tree is not None and statement.is_assumed
        if not variable.is_directive and self._is_claim(variable):
            return False
        self.declared[variable.name] = variable
        return True

    def _is_claim(self, variable: RandomVariable) -> bool:
        statement, earlier = variable.statement, self.declared.get(variable.name)
        if any(clause.separators for clause in variable.conditions) or self._is_posterior(variable):
            return True
        if statement.is_assumed or _find_last_cue(statement) == "modeling":
            return False
        if earlier and earlier.relation.right.canonical_text == variable.relation.right.canonical_text:
            return False
        is_defined = any(
            not definition.is_setting
            and definition.statement.position <= statement.position
            and definition.statement.context.section == statement.context.section
            for definition in self.symbols.find_definitions(variable.name, variable.name, statement)
        )
        is_chained = variable.relation is not statement.relations[0]
        return is_defined or is_chained or is_deduced(statement) or self._is_marginal(variable)

    def _is_posterior(self, variable: RandomVariable) -> bool:
        """Whether it is conditioned on one of its descendants, or on data that its prior did not have."""
        earlier = self.declared.get(variable.name)
        if earlier is None or not variable.conditions:
            return False
        stems = {get_stem(clause.items[0]) for clause in variable.conditions}
        names = {name for name, other in self.declared.items() if other.stem in stems}
        for _ in range(MAX_ANCESTORS):
            names = names.union(
                *(self.declared[name].relation.right.names for name in names & self.declared.keys())
            )
        is_updated = not earlier.conditions and _is_same_section(earlier, variable)
        return variable.name in names or (is_updated and not variable.statement.is_assumed)

    def _is_marginal(self, variable: RandomVariable) -> bool:
        """Whether it omits every random parameter of the declaration just before it."""
        earlier = self.declared.get(variable.name)
        if earlier is None or not (earlier.is_directive or _is_same_section(earlier, variable)):
            return False
        parents = earlier.relation.right.names & self.declared.keys()
        return bool(parents) and not parents & variable.relation.names


def _is_same_section(first: RandomVariable, second: RandomVariable) -> bool:
    return first.statement.context.section == second.statement.context.section
