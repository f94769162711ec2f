"""Heuristics that find why an interpretation may fail although the author is right."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import sympy
from sympy import Expr, Symbol

from poolproof.claims.domains import Variable
from poolproof.claims.relations import equal
from poolproof.documents.diagnostics import describe_undefined_names
from poolproof.documents.screening import Extent, ScreeningResult, screen_claim
from poolproof.ir.traversal import contains_node, get_free_symbols
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.identifiers import get_stem
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.suppression import SuppressionReason, SuppressionRule
from poolproof.latex.translation.domain_inference import StepDomain
from poolproof.latex.translation.naming_conventions import NamingConvention
from poolproof.latex.translation.step_translation import Interpretation
from poolproof.settings import Settings

MAX_CONSTRAINTS_EXAMINED = 20
MAX_ROUNDING_ERROR = 0.02
"""The relative difference that inputs rounded to two significant digits can explain."""


@dataclass(frozen=True)
class FailedStep:
    document: Document
    step: Step
    domain: StepDomain
    screening: ScreeningResult
    settings: Settings

    @property
    def interpretation(self) -> Interpretation:
        return self.domain.interpretation

    def is_identity(self, left: Expr, right: Expr, domain: StepDomain | None = None) -> bool:
        claim = (domain or self.domain).build_claim(equal(left, right))
        return screen_claim(claim, self.settings).extent is Extent.EVERYWHERE


def find_suppression_reason(failure: FailedStep) -> SuppressionReason | None:
    if failure.step.suppression:
        return failure.step.suppression
    if suppressions := failure.interpretation.record.suppressions:
        return suppressions[0]
    for rule, detect in FILTERS.items():
        if message := detect(failure):
            return SuppressionReason(rule, message)
    return None


def _detect_unusable_condition(failure: FailedStep) -> str | None:
    conditions = failure.interpretation.stated_domain.unusable_conditions
    return f"it may need the condition {conditions[0]}" if conditions else None


def _detect_other_case(failure: FailedStep) -> str | None:
    """After `m(k) = 0`, the inequality `m(k) > 0` describes another case and does not contradict it."""
    relation = failure.step.relation
    if not relation.operator.is_inequality:
        return None
    for key, definition in failure.interpretation.record.used_definitions.items():
        if definition.is_setting and key in (relation.left.canonical_text, relation.right.canonical_text):
            return f"it may describe another case than line {definition.line}"
    return None


def _detect_imaginary_unit(failure: FailedStep) -> str | None:
    has_unit = any(map(NamingConvention.IMAGINARY_UNIT.matches_symbol, failure.domain.inferred_variables))
    return "i may be the imaginary unit" if has_unit else None


def _detect_vector_entry(failure: FailedStep) -> str | None:
    """Outside its sum, y_1 is translated as a scalar that is independent of the vector y."""
    origins = failure.interpretation.origins
    for vector in failure.interpretation.vector_lengths:
        for variable in sorted(failure.domain.intervals, key=str):
            if variable != vector and variable in origins and origins[vector].has_entry(origins[variable]):
                return f"it depends on how {variable} relates to the other entries of {vector}"
    return None


def _detect_rounded_decimals(failure: FailedStep) -> str | None:
    interpretation, screening = failure.interpretation, failure.screening
    # The decimal that is a rounded relation's right side is already accounted for.
    if interpretation.record.decimal_count <= (1 if interpretation.is_rounded else 0):
        return None
    if interpretation.is_rounded:
        screening = screen_claim(failure.domain.build_claim(equal(*interpretation.sides)), failure.settings)
    pairs = [example.values for example in screening.failures]
    if all(len(pair) == 2 and abs(pair[0] - pair[1]) < abs(pair[0]) * MAX_ROUNDING_ERROR for pair in pairs):
        return "the sides are close, and its decimals may be rounded"
    return None


def _detect_undefined_name(failure: FailedStep) -> str | None:
    names = _find_undefined_names(failure)
    return describe_undefined_names(names) if names else None


def _detect_unused_constraint(failure: FailedStep) -> str | None:
    """Another equation relates the step's variables, and could not be substituted."""
    if failure.step.premise:
        return None
    names = set(map(str, failure.domain.intervals))
    for name in sorted(names):
        for constraint in failure.document.constraints.get(name, [])[:MAX_CONSTRAINTS_EXAMINED]:
            relation = constraint.relation
            is_relevant = len(relation.names) > 1 and relation.names <= names
            if is_relevant and constraint.statement is not failure.step.statement:
                return f"it may need the equation on line {relation.line}"
    return None


FILTERS: dict[SuppressionRule, Callable[[FailedStep], str | None]] = {
    SuppressionRule.UNUSABLE_CONDITION: _detect_unusable_condition,
    SuppressionRule.OTHER_CASE: _detect_other_case,
    SuppressionRule.IMAGINARY_UNIT: _detect_imaginary_unit,
    SuppressionRule.VECTOR_ENTRY: _detect_vector_entry,
    SuppressionRule.ROUNDED_DECIMALS: _detect_rounded_decimals,
    SuppressionRule.UNDEFINED_NAME: _detect_undefined_name,
    SuppressionRule.UNUSED_CONSTRAINT: _detect_unused_constraint,
}


def _find_undefined_names(failure: FailedStep) -> list[str]:
    """The names that may stand for an expression that makes the step true."""
    step, interpretation = failure.step, failure.interpretation
    left, right = map(get_free_symbols, interpretation.sides)
    opaque = {variable for variable in left | right if str(variable) in interpretation.record.opaque_names}
    is_equality = step.relation.operator in (RelationOperator.EQUAL, RelationOperator.APPROXIMATELY)
    if not is_equality or any(side in (sympy.oo, -sympy.oo) for side in interpretation.sides):
        # The right side of an inequality or a limit normally has fewer variables than the left.
        variables = opaque | (right - left) if step.approach else opaque
        return sorted(
            str(variable) for variable in variables if not is_defined_probability(failure, variable)
        )
    if step.premise:
        return sorted(map(str, opaque))
    if names := find_indirectly_shared_names(failure):
        return names
    written_on_both_sides = step.relation.left.names & step.relation.right.names
    one_sided = [
        variable
        for variable in sorted(left ^ right, key=str)
        if str(variable) not in written_on_both_sides and not is_independent_variable(failure, variable)
    ]
    if not opaque and is_misspelled_name(failure, one_sided):
        return []
    return [
        str(variable) for variable in one_sided if variable in opaque or can_change_side(failure, variable)
    ]


def is_defined_probability(failure: FailedStep, variable: Variable) -> bool:
    """Whether a definition such as w = P(A) introduced it. The step then uses only its range."""
    interpretation = failure.interpretation
    return bool(interpretation.record.used_definitions) and interpretation.is_probability(variable)


def find_indirectly_shared_names(failure: FailedStep) -> list[str]:
    """Names that are written on one side, and reach the other through a definition that both sides use."""
    relation, symbols = failure.step.relation, failure.document.symbols
    left, right = relation.left.names, relation.right.names
    one_sided = left ^ right
    is_exchange = all(names & symbols.types.scalar_names for names in (left - right, right - left))
    is_expanded = any(
        not one_sided.isdisjoint((key, definition.target.name, get_stem(definition.target.identifier)))
        for key, definition in failure.interpretation.record.used_definitions.items()
    )
    if not is_exchange or is_expanded or failure.step.restated:
        return []
    left_symbols, right_symbols = map(get_free_symbols, failure.interpretation.sides)
    shared = set(map(str, left_symbols & right_symbols))
    return sorted(one_sided & symbols.collect_dependencies(left & right) & shared)


def is_misspelled_name(failure: FailedStep, one_sided: list[Variable]) -> bool:
    """Whether the step holds once a name that occurs nowhere else is replaced by a common one."""
    sides, counts = failure.interpretation.sides, failure.document.occurrence_counts
    if not failure.step.is_continuation or len(one_sided) != 2 or any(side.is_Symbol for side in sides):
        return False
    rare, common = sorted(one_sided, key=lambda variable: counts[str(variable)])
    if not counts[str(rare)] == 1 < counts[str(common)] or type(rare) is not type(common):
        return False
    return failure.is_identity(sides[0].xreplace({rare: common}), sides[1].xreplace({rare: common}))


def is_independent_variable(failure: FailedStep, variable: Variable) -> bool:
    """Whether it abbreviates nothing: it is declared, an argument, a parameter or an integration variable."""
    step, interpretation, symbols = failure.step, failure.interpretation, failure.document.symbols
    if step.statement.kind is SpanKind.CHECK and variable not in failure.domain.inferred_variables:
        return True
    has_integral = any(contains_node(side, sympy.Integral) for side in interpretation.sides)
    is_calculation = (step.is_continuation or has_integral) and not step.restated
    if not is_calculation or 0 in interpretation.sides or interpretation.record.opaque_names:
        return False
    name = str(variable)
    if step.is_continuation and name in step.statement.sides[0].names:
        return has_integral and 0 in symbols.targets[step.statement]
    if name in symbols.types.integration_variables:
        return step.is_continuation
    return name in symbols.types.distribution_parameters and name not in symbols.by_key


def can_change_side(failure: FailedStep, variable: Variable) -> bool:
    """Whether the value of the one side that contains `variable` depends on it."""
    domain, (left, right) = failure.domain, failure.interpretation.sides
    is_length = any(
        variable in get_free_symbols(length) for length in domain.interpretation.vector_lengths.values()
    )
    if is_length or not isinstance(variable, Symbol):
        return True
    side = right if variable in get_free_symbols(right) else left
    duplicate = Symbol(f"{variable} copy")
    extended = replace(domain, intervals={**domain.intervals, duplicate: domain.intervals[variable]})
    return not failure.is_identity(side, side.xreplace({variable: duplicate}), extended)
