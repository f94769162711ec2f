"""The random variables that are in force at a step, and the plate of each."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.conditioning import LIST_ELLIPSIS
from poolproof.latex.parsing.identifiers import match_variable
from poolproof.latex.parsing.parse_tree import ParseNode, unwrap_node
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.document import Document
from poolproof.latex.semantics.random_variables import RandomVariable, match_random_variable
from poolproof.latex.semantics.statements import Statement

INDEPENDENCE = re.compile(r"(?<!not )(?<!not be )(?<!necessarily )\b(?:independen|i\.?i\.?d\b)")
INDEX_NAMES = ("i", "j", "k")
DEFAULT_PLATE_SIZE = ParseNode(TokenKind.LETTER, "n")


@dataclass(frozen=True)
class Plate:
    index_name: str
    size: ParseNode


@dataclass(frozen=True)
class ModelTable:
    declarations: dict[str, list[RandomVariable]]
    """By name, in document order."""
    claims: dict[str, list[RandomVariable]]
    """The ∼ steps."""
    plates: dict[RandomVariable, Plate]
    independence_paragraphs: frozenset[int]


@lru_cache(maxsize=1)
def build_model_table(document: Document) -> ModelTable:
    paragraphs: dict[int, list[Statement]] = defaultdict(list)
    for statement in document.statements:
        paragraphs[statement.context.paragraph].append(statement)
    # The prose after a paragraph's last formula is in the context of the next formula.
    independence_paragraphs = frozenset(
        statement.context.paragraph
        for statement, following in pairwise([*document.statements, *document.statements[-1:]])
        if INDEPENDENCE.search(following.context.recent_prose)
    )
    table = ModelTable({}, {}, {}, independence_paragraphs)
    for entry in document.declarations:
        statement, relation = entry.statement, entry.relation
        if relation.operator is not RelationOperator.DISTRIBUTED_AS:
            continue
        if variable := match_random_variable(statement, relation):
            _add_declaration(table, variable, paragraphs[statement.context.paragraph])
    for step in document.steps:
        if step.relation.operator is RelationOperator.DISTRIBUTED_AS:
            variable = match_random_variable(step.statement, step.relation)
            if variable:
                table.claims.setdefault(variable.name, []).append(variable)
    return table


def _add_declaration(table: ModelTable, variable: RandomVariable, paragraph: list[Statement]) -> None:
    subjects, subscript = variable.statement.listed_subjects, variable.variable.identifier.subscript
    table.declarations.setdefault(variable.name, []).append(variable)
    if subscript and subjects and subjects[0].canonical_text == f"{variable.stem}_1":
        if subjects[-1].tree is None:  # The ellipsis of X₁, …, Xₙ ∼ D.
            table.plates[variable] = Plate(INDEX_NAMES[0], subscript)
            return
    elif subscript and unwrap_node(subscript).kind is TokenKind.LETTER:
        index_name = unparse_node(subscript)
        if size := _find_plate_size(index_name, variable.statement, paragraph):
            table.plates[variable] = Plate(index_name, size)
        elif index_name in INDEX_NAMES:
            table.plates[variable] = Plate(index_name, DEFAULT_PLATE_SIZE)
    for side in subjects:
        if side.tree and (other := match_variable(side.tree)):
            table.declarations.setdefault(other.name, []).append(replace(variable, variable=other))


def _find_plate_size(index_name: str, declaration: Statement, paragraph: list[Statement]) -> ParseNode | None:
    """The n of the nearest `i = 1, …, n` or `i ∈ {1, …, n}`."""
    sizes: list[tuple[int, ParseNode]] = []
    for position, statement in enumerate(paragraph):
        if statement.sides[0].canonical_text != index_name or not statement.relations:
            continue
        distance = abs(statement.context.span_index - declaration.context.span_index)
        value = statement.sides[1]
        if statement.first_operator is RelationOperator.ELEMENT_OF and value.tree:
            group = unwrap_node(value.tree)
            if group.separators[-1:] == [LIST_ELLIPSIS] and unparse_node(group.items[0]) == "1":
                sizes.append((distance, group.items[-1]))
        elif statement.first_operator is RelationOperator.EQUAL and value.canonical_text == "1":
            following = paragraph[position + 1 : position + 4]
            for ellipsis, last in pairwise(following):
                if last.connective == "," and ellipsis.sides[0].tree is None and last.sides[0].tree:
                    sizes.append((distance, last.sides[0].tree))
    return min(sizes, key=lambda entry: entry[0])[1] if sizes else None


class Scope:
    """For each name, the nearest earlier declaration. One in a `let` comment takes precedence."""

    def __init__(self, table: ModelTable, statement: Statement) -> None:
        self.table, self.statement = table, statement
        self.variables: dict[str, RandomVariable] = {}
        for name, declarations in table.declarations.items():
            earlier = [other for other in declarations if other.statement.position < statement.position]
            directives = [other for other in earlier if other.is_directive]
            later_directives = [other for other in declarations if other.is_directive]
            if candidates := directives or later_directives[:1] or earlier:
                self.variables[name] = candidates[-1]
        in_order = sorted(self.variables.values(), key=lambda variable: variable.statement.position)
        self.plate_variables = {variable.stem: variable for variable in in_order if variable in table.plates}

    def is_distant(self, variable: RandomVariable) -> bool:
        """Whether `variable` is from another section, and its name may mean something else here."""
        if variable.is_directive or variable.statement.context.section == self.statement.context.section:
            return False
        return variable.stem[0].isupper() or bool(self._find_rivals(variable))

    def is_independence_stated(self, variables: list[RandomVariable]) -> bool:
        statements = [self.statement, *(variable.statement for variable in variables)]
        paragraphs = {statement.context.paragraph for statement in statements}
        is_directive = all(variable.statement.kind is SpanKind.LET for variable in variables)
        return is_directive or bool(paragraphs & self.table.independence_paragraphs)

    def has_posterior(self, variable: RandomVariable) -> bool:
        """Whether the text has turned to a posterior, after which authors often omit the condition."""
        section, position = self.statement.context.section, self.statement.position
        return "posterior" in self.statement.context.sentence_words or any(
            other.conditions
            and other.statement.context.section == section
            and other.statement.position < position
            for other in self.table.claims.get(variable.name, [])
            if not variable.is_directive
        )

    def find_caveat(self, variable: RandomVariable) -> str:
        """Why the step may be about another distribution than that of `variable`."""
        if variable.is_directive:
            return ""
        if self.is_distant(variable):
            return f"{variable.name} may mean something other than on line {variable.relation.line}"
        section, position = self.statement.context.section, variable.statement.position
        for other in self._find_rivals(variable):
            is_later = position < other.statement.position < self.statement.position
            if other.statement.context.section == section and (
                is_later or other in self.table.declarations[variable.name]
            ):
                lines = sorted((variable.relation.line, other.relation.line))
                return f"{variable.name} has a distribution on line {lines[0]} and another on line {lines[1]}"
        return ""

    def _find_rivals(self, variable: RandomVariable) -> list[RandomVariable]:
        # The author may have meant a claim with no conditions as a declaration.
        claims = (other for other in self.table.claims.get(variable.name, []) if not other.conditions)
        others = [*self.table.declarations[variable.name], *claims]
        return [
            other
            for other in others
            if other.relation.right.canonical_text != variable.relation.right.canonical_text
            and other.statement is not self.statement
        ]
