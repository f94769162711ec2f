"""Classify each relation as a definition, a condition or a step, by rules on its form and its context."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from poolproof.errors import InvalidInput
from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES, match_variable
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.semantics.assumptions import IMPLICIT_SUBJECT, Condition, ConditionTable
from poolproof.latex.semantics.document import Declaration, DeclarationKind, Document, Step
from poolproof.latex.semantics.equation_classification import MAX_STATEMENT_DISTANCE, EquationClassifier
from poolproof.latex.semantics.random_variables import DistributionClassifier, match_random_variable
from poolproof.latex.semantics.scopes import Visibility, get_visibility, is_nearby
from poolproof.latex.semantics.statements import BinaryRelation, Side, Statement
from poolproof.latex.semantics.suppression import POSED_RELATION
from poolproof.latex.semantics.symbol_table import SymbolTable, is_literal

RESTRICTING_OPERATORS = (
    RelationOperator.SUBSET,
    RelationOperator.SUPERSET,
    RelationOperator.MUCH_LESS,
    RelationOperator.MUCH_GREATER,
)
POSING_CUES = (Cue.NON_ASSERTION, Cue.HYPOTHESIS, Cue.SELECTION)


def classify_statements(file: str, statements: Sequence[Statement], symbols: SymbolTable) -> Document:
    for statement in statements:
        _validate_directive(statement, symbols)
    classifier = _StatementClassifier(statements, symbols)
    entries = [entry for index in range(len(statements)) for entry in classifier.classify_statement(index)]
    steps = [entry for entry in entries if isinstance(entry, Step)]
    declarations = [entry for entry in entries if isinstance(entry, Declaration)]
    counts = Counter(name for statement in statements for side in statement.sides for name in side.names)
    constraints = classifier.equations.constraints
    return Document(
        file, symbols, classifier.conditions, constraints, counts, steps, declarations, statements
    )


def _validate_directive(statement: Statement, symbols: SymbolTable) -> None:
    is_parsed = all(side.tree for side in statement.sides)
    if statement.kind is SpanKind.LET and not statement.relations and statement.chain_index:
        return  # A part of a range, such as i = 1, …, n.
    if statement.kind is SpanKind.LET and not (is_parsed and _is_definition(statement, symbols)):
        usage = r"let takes a definition, as in `let $q(t) = 1/t$` or `let $y \sim N(0, 1)$`"
    elif statement.kind is SpanKind.FOR and not is_parsed:
        usage = "for takes conditions, as in `for $0 < t < 1$`"
    else:
        return
    cause = next((f"{side.error_message}; " for side in statement.sides if side.tree is None), "")
    raise InvalidInput(
        f"{statement.context.file}:{statement.line:d}: cannot read the comment: {cause}{usage}."
    )


def _is_definition(statement: Statement, symbols: SymbolTable) -> bool:
    if statement.first_operator is RelationOperator.DISTRIBUTED_AS:
        return match_random_variable(statement, statement.relations[0]) is not None
    return bool(symbols.targets[statement])


class _StatementClassifier:
    def __init__(self, statements: Sequence[Statement], symbols: SymbolTable) -> None:
        self.statements, self.symbols = statements, symbols
        self.conditions = ConditionTable()
        self.distributions = DistributionClassifier(symbols)
        self.equations = EquationClassifier(statements, symbols)

    def classify_statement(self, index: int) -> Iterator[Step | Declaration]:
        """Yield one step or declaration for each relation of a statement, and record its conditions."""
        statement = self.statements[index]
        self._record_domain_set(statement)
        for relation_index, relation in enumerate(statement.relations):
            approach = self._find_approach(index) if relation.operator.is_arrow else None
            if statement.kind is SpanKind.CHECK:
                yield Step(statement, relation, approach=approach)
            elif relation.is_equation or relation_index in self.symbols.targets[statement]:
                step = self.equations.classify_equation(index, relation_index)
                yield step or self._create_declaration(statement, relation)
            elif self._is_condition(statement, relation):
                self._record_condition(statement, relation)
                yield self._create_declaration(statement, relation)
            else:
                if statement.has_cue(Cue.JUSTIFICATION) and relation.operator.is_inequality:
                    self.conditions.add_condition(Condition(relation, statement), relation.variable_names)
                is_posed = relation_index == 0 and any(map(statement.has_cue, POSING_CUES))
                yield Step(statement, relation, POSED_RELATION if is_posed else None, approach=approach)

    def _create_declaration(self, statement: Statement, relation: BinaryRelation) -> Declaration:
        is_equality = relation.is_equation or relation.operator is RelationOperator.IDENTICAL
        if relation.operator is RelationOperator.DISTRIBUTED_AS or relation.is_defining:
            kind = DeclarationKind.DEFINITION
        elif not is_equality or (statement.is_assumed and not self.symbols.targets[statement]):
            kind = DeclarationKind.CONDITION
        elif relation.right.tree and is_literal(relation.right.tree):
            kind = DeclarationKind.SETTING
        else:
            kind = DeclarationKind.DEFINITION
        return Declaration(kind, statement, relation)

    def _record_domain_set(self, statement: Statement) -> None:
        """Record "on $I$" as a membership whose two sides are the same object."""
        names_set = statement.first_operator in (None, RelationOperator.SUBSET, RelationOperator.EQUAL)
        if statement.kind is SpanKind.INLINE and statement.has_cue(Cue.DOMAIN_SET) and names_set:
            side = statement.sides[0]
            membership = BinaryRelation(side, RelationOperator.ELEMENT_OF, side, statement.line, side.source)
            self.conditions.add_condition(Condition(membership, statement), frozenset({IMPLICIT_SUBJECT}))

    def _is_condition(self, statement: Statement, relation: BinaryRelation) -> bool:
        operator = relation.operator
        if operator.is_arrow:
            return self._is_approach(statement) or statement.connective == ":"
        has_free_subject = self._is_free_variable(statement, relation.left, relation.right)
        match operator:
            case RelationOperator.ELEMENT_OF:
                return has_free_subject or statement.is_assumed
            case RelationOperator.NOT_ELEMENT_OF:
                return has_free_subject
            case RelationOperator.DISTRIBUTED_AS:
                return self.distributions.record_if_declaration(statement, relation)
        if not operator.is_inequality and operator is not RelationOperator.NOT_EQUAL:
            is_restriction = has_free_subject and operator in RESTRICTING_OPERATORS
            is_assumed = statement.is_assumed and relation is statement.relations[0]
            return is_restriction or (is_assumed and operator is not RelationOperator.PROPORTIONAL)
        is_bound = has_free_subject or self._is_free_variable(statement, relation.right, relation.left)
        is_calculation = any(other.is_equation for other in statement.relations)
        return statement.is_assumed or (is_bound and not is_calculation)

    def _record_condition(self, statement: Statement, relation: BinaryRelation) -> None:
        if relation.operator is RelationOperator.ELEMENT_OF:
            right_names = frozenset[str]()
        elif relation.operator.is_inequality or relation.operator is RelationOperator.NOT_EQUAL:
            right_names = relation.right.names
        else:
            return
        other_subjects = statement.listed_subjects if relation is statement.relations[0] else ()
        for subject in (relation.left, *other_subjects):
            condition = Condition(replace(relation, left=subject), statement)
            self.conditions.add_condition(condition, subject.names | right_names)

    def _is_free_variable(self, statement: Statement, side: Side, other_side: Side) -> bool:
        """Whether `side` is a variable with no definition in scope, and `other_side` is free of it."""
        variable = match_variable(side.tree) if side.tree else None
        if not variable or side.names & self.symbols.collect_dependencies(other_side.names):
            return False
        if variable.is_squared and other_side.canonical_text != "0":
            return False
        if variable.name in CONSTANT_NAMES:
            return variable.name in self.symbols.types.shadowed_constants
        return all(
            definition.is_setting
            or get_visibility(definition, statement, self.symbols) is not Visibility.VISIBLE
            or (statement.kind is SpanKind.INLINE and not is_nearby(definition, statement))
            for definition in self.symbols.find_definitions(variable.name, variable.name, statement)
        )

    def _is_approach(self, statement: Statement) -> bool:
        """Whether `statement` has the form x → a, for a variable x."""
        match statement.relations:
            case [BinaryRelation(left, operator, right)] if operator.is_arrow and left.tree:
                is_introduced = statement.is_assumed or statement.has_cue(Cue.APPROACH)
                is_variable = match_variable(left.tree) is not None
                return is_variable and (is_introduced or self._is_free_variable(statement, left, right))
        return False

    def _find_approach(self, index: int) -> BinaryRelation | None:
        statement = self.statements[index]
        earlier = self.statements[max(index - MAX_STATEMENT_DISTANCE, 0) : index][::-1]
        later = self.statements[index + 1 : index + MAX_STATEMENT_DISTANCE]
        trailing = [
            other for other in later[:1] if other.is_conditional or other.has_cue(Cue.TRAILING_APPROACH)
        ]
        candidates = [
            *filter(statement.is_in_sentence_of, [*trailing, *earlier, *later]),
            *(
                other
                for other in earlier
                if other.is_in_paragraph_of(statement) or other.kind is SpanKind.FOR
            ),
        ]
        approaches = (other.relations[0] for other in candidates if self._is_approach(other))
        # In "x → 0 or x → ∞", neither is a limit under the other.
        subject = statement.sides[0].canonical_text
        return next((approach for approach in approaches if approach.left.canonical_text != subject), None)
