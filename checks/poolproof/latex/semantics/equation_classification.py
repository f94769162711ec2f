"""Classify an equation as a definition, a restatement, a rearrangement, a posed equation or an identity."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES, match_identifier
from poolproof.latex.parsing.operator_scope import is_integral_sign
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.semantics.assumptions import Condition
from poolproof.latex.semantics.document import Step
from poolproof.latex.semantics.scopes import is_nearby
from poolproof.latex.semantics.statements import BinaryRelation, Side, Statement
from poolproof.latex.semantics.suppression import POSED_RELATION, SuppressionReason, SuppressionRule
from poolproof.latex.semantics.symbol_table import DefinitionTarget, SymbolTable, get_parameters, match_target

MAX_STATEMENT_DISTANCE = 12
"""How many statements away from a step its "as x → a", or the equation that it rearranges, may be."""


class EquationClassifier:
    def __init__(self, statements: Sequence[Statement], symbols: SymbolTable) -> None:
        self.statements, self.symbols = statements, symbols
        self.constraints: dict[str, list[Condition]] = defaultdict(list)

    def classify_equation(self, index: int, relation_index: int) -> Step | None:
        """The step that an equation asserts, or None for a definition or an assumption."""
        statement = self.statements[index]
        relation, targets = statement.relations[relation_index], self.symbols.targets[statement]
        is_first = relation_index == 0
        unexpanded_names = frozenset() if is_first else self._find_function_arguments(statement, relation)
        step = Step(statement, relation, unexpanded_names=unexpanded_names)
        if statement.has_value_list and relation is statement.relations[-1]:
            value_list = Side(None, relation.right.source, "a list of values is not supported")
            return None if relation_index in targets else Step(statement, replace(relation, right=value_list))
        if relation.is_defining:
            return None
        if not relation.is_parsed:
            return None if self._is_unparsed_declaration(statement, relation_index) else step
        if is_first and (rearrangement := self._match_rearrangement(index)):
            return rearrangement
        is_right_defined = relation_index + 1 in targets
        if relation_index in targets:
            return self._classify_restatement(step, targets[relation_index], is_right_defined)
        if is_right_defined:
            return None
        if is_first and relation.left.names != relation.right.names:
            for name in relation.names:
                self.constraints[name].append(Condition(relation, statement))
        if statement.kind is SpanKind.FOR or _is_hypothesis(statement):
            return None
        if not is_first:
            return step
        suppression = POSED_RELATION if self._is_posed(index) else None
        return replace(step, suppression=suppression, first_row=self._find_first_row(index))

    def _is_unparsed_declaration(self, statement: Statement, relation_index: int) -> bool:
        """Whether it is assumed, or gives a name its first value, as `X = (x_1, …, x_n)` does."""
        target = self.symbols.targets[statement].get(relation_index)
        if relation_index > 0 or target is None or statement.is_assumed:
            return relation_index == 0 and statement.is_assumed
        if statement.has_cue(Cue.ADJACENT_REDEFINITION):
            return True
        if target.arguments is not None or statement.context.is_in_theorem_statement:
            return False
        return not any(
            other.statement.position < statement.position
            and other.statement.context.section == statement.context.section
            for other in self.symbols.find_definitions(target.key, target.signature, statement)
        )

    def _classify_restatement(self, step: Step, target: DefinitionTarget, is_alias: bool) -> Step | None:
        """`name = value` is a claim if the name had a value before, or if it is a theorem's statement."""
        statement = step.statement
        definitions = [
            definition
            for definition in self.symbols.find_definitions(target.key, target.signature, statement)
            if not definition.is_setting and definition.target.key == target.key
        ]
        has_earlier = any(other.statement.position < statement.position for other in definitions)
        if statement.kind is SpanKind.LET or statement.is_assumed:
            return None
        if is_alias and not has_earlier and not self._relates_probabilistic_quantities(step):
            return None
        if any(other.statement.kind is SpanKind.LET for other in definitions):
            return step
        is_derivation = target.is_probabilistic and len(statement.relations) > 1
        if statement.has_cue(Cue.ADJACENT_REDEFINITION) and not is_derivation:
            return None
        references = self.symbols.select_restated(target.key, definitions, statement)
        if not has_earlier:
            references = [
                other for other in references if not other.statement.context.is_in_theorem_statement
            ]
        if not references:
            is_instance = target.arguments and not get_parameters(target, statement.sides[-1])
            if target.is_probabilistic or (is_instance and not step.is_continuation):
                return replace(step, unchecked_reason=f"it was taken as the definition of {target.key}")
            return None
        reference = references[0]
        is_repeated = reference.values[0].canonical_text == step.relation.right.canonical_text
        is_reused = target.arguments is None and not is_nearby(reference, statement)
        if statement.kind is SpanKind.INLINE and not target.is_probabilistic and (is_repeated or is_reused):
            return None
        if is_repeated:
            return replace(step, unchecked_reason=f"it only repeats line {reference.line}")
        step = replace(step, restated=target)
        if _can_be_redefinition(statement, reference.statement):
            message = f"{target.key} may be redefined here"
            return replace(step, suppression=SuppressionReason(SuppressionRule.REDEFINITION, message))
        return step

    def _relates_probabilistic_quantities(self, step: Step) -> bool:
        """Whether it is a link of a chain such as E[X] = E[E[X|Y]], which is a claim and not an alias."""
        targets = (
            match_target(side.tree, self.symbols.types) for side in (step.relation.left, step.relation.right)
        )
        return all(target and target.is_probabilistic for target in targets)

    def _split_rows(self, index: int) -> tuple[list[Statement], list[Statement]]:
        """The equations in the same formula: those before `index`, and those from it onwards."""
        span_index = self.statements[index].context.span_index

        def is_row(other: Statement) -> bool:
            is_equation = other.first_operator is RelationOperator.EQUAL
            return is_equation and other.context.span_index == span_index and not other.is_conditional

        earlier = self.statements[max(index - MAX_STATEMENT_DISTANCE, 0) : index]
        remaining = self.statements[index : index + MAX_STATEMENT_DISTANCE]
        return list(filter(is_row, earlier)), list(filter(is_row, remaining))

    def _find_first_row(self, index: int) -> Step | None:
        earlier, _ = self._split_rows(index)
        if not earlier or self.symbols.targets[earlier[0]]:
            return None
        relation = earlier[0].relations[0]
        return Step(earlier[0], relation, unexpanded_names=relation.variable_names)

    def _find_function_arguments(self, statement: Statement, relation: BinaryRelation) -> frozenset[str]:
        """The x of f(x) = … = …. A value that x has elsewhere is a special point, which may hide an error."""
        function_names, target_names = self.symbols.types.function_names, statement.sides[0].names
        one_sided_names = (relation.left.names ^ relation.right.names) - function_names - CONSTANT_NAMES
        if one_sided_names or not target_names & function_names:
            return frozenset()
        return frozenset(
            name
            for name in target_names & relation.left.names & relation.right.names
            if not any(
                other.statement.is_in_paragraph_of(statement) or other.statement.kind is SpanKind.LET
                for other in self.symbols.find_definitions(name, name, statement)
            )
        )

    def _is_posed(self, index: int) -> bool:
        """Whether the equation may be one to solve, or an assumption."""
        statement = self.statements[index]
        relation = statement.relations[0]
        has_cue = statement.has_cue(Cue.ASSUMPTION) or statement.has_cue(Cue.NON_ASSERTION)
        if statement.is_assumed or (
            (has_cue or _is_fixed_point(relation)) and not _is_calculation(statement)
        ):
            return True
        earlier, remaining = self._split_rows(index)
        return (
            self._has_solution(remaining[1:], relation.variable_names)
            or any(row.is_implied for row in remaining[:2])
            or (bool(earlier) and not self.symbols.targets[earlier[0]])
        )

    def _has_solution(self, rows: list[Statement], names: frozenset[str]) -> bool:
        """Whether one of `rows` gives a value to one of `names`."""
        return any(target.key in names for row in rows for target in self.symbols.targets[row].values())

    def _match_rearrangement(self, index: int) -> Step | None:
        """A row that has the same names as an earlier row of its formula is claimed to follow from it."""
        statement = self.statements[index]
        relation = statement.relations[0]
        names = relation.variable_names
        if statement.is_conditional or not names:
            return None
        earlier, remaining = self._split_rows(index)
        for row in earlier:
            targets = self.symbols.targets[row]
            last_target = max(targets, default=0)
            premise = row.relations[last_target if last_target < len(row.relations) else 0]
            is_restatement = 0 in targets and self.symbols.targets[statement].get(0) == targets[0]
            if names != premise.variable_names or not premise.is_parsed or is_restatement:
                continue
            first_row = None if targets else Step(row, premise, unexpanded_names=names)
            step = Step(statement, relation, premise=premise, unexpanded_names=names, first_row=first_row)
            is_derivation = len(earlier) + len(remaining) > 2 and self._has_solution(remaining, names)
            if statement.is_implied or is_derivation:
                return step
            message = f"it may be independent of line {premise.line}"
            return replace(step, suppression=SuppressionReason(SuppressionRule.INDEPENDENT_EQUATION, message))
        return None


def _can_be_redefinition(statement: Statement, reference: Statement) -> bool:
    is_special_case = any(
        other.is_assumed or other.has_cue(Cue.NON_ASSERTION) or other.has_cue(Cue.SPECIAL_CASE)
        for other in (statement, reference)
    )
    is_new_section = statement.context.section != reference.context.section
    return is_special_case or is_new_section or statement.has_cue(Cue.REDEFINITION)


def _is_hypothesis(statement: Statement) -> bool:
    """Whether it is one assumed equation. One that may be an identity or has no variable stays a step."""
    relation = statement.relations[0]
    if not statement.is_assumed or len(statement.relations) > 1 or not relation.variable_names:
        return False
    is_case = statement.has_cue(Cue.HYPOTHESIS) or statement.has_cue(Cue.SELECTION)
    is_constraint = not (relation.left.names and relation.right.names)
    return is_case or (is_constraint and not statement.has_cue(Cue.EXPLANATION))


def _is_fixed_point(equation: BinaryRelation) -> bool:
    """Whether it has the form x = g(x)."""
    is_identifier = match_identifier(equation.left.require_tree()) is not None
    return is_identifier and equation.left.names == equation.right.names == equation.variable_names


def _is_calculation(statement: Statement) -> bool:
    """Whether it is a display with several relations or with an integral."""
    if statement.kind is not SpanKind.DISPLAY:
        return False
    nodes = (node for side in statement.sides for node in side.require_tree().walk())
    return len(statement.relations) > 1 or any(map(is_integral_sign, nodes))
