"""Translate a step, under given options, to one interpretation."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import sympy
from sympy import Abs, Expr, IndexedBase, Rational, S, Sum, Symbol

from poolproof.claims.domains import Interval, Variable
from poolproof.claims.relations import Chain, at_most, equal, less
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import CyclicDefinitionError, UnknownDependencyError, UnsupportedNotationError
from poolproof.latex.parsing.ast import Variant
from poolproof.latex.parsing.parse_tree import ParseNode
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.name_resolution import Resolver
from poolproof.latex.semantics.statements import BinaryRelation
from poolproof.latex.semantics.suppression import SuppressionRule
from poolproof.latex.translation import equations
from poolproof.latex.translation.binders import translate_interval
from poolproof.latex.translation.context import Lookup, TranslationOptions, TranslationRecord
from poolproof.latex.translation.environment import Environment, SymbolOrigin
from poolproof.latex.translation.equations import Sides
from poolproof.latex.translation.stated_domains import StatedDomain, collect_stated_domain
from poolproof.latex.translation.translator import Translator

MAX_DEFINITION_CYCLES = 14
DECIMAL = re.compile(r"-?\d+\.(\d+)")


@dataclass(frozen=True, eq=False)
class Interpretation:
    sides: Sides
    """In the order in which they are written."""
    relation: Chain
    variables: list[Variable]
    vector_lengths: dict[IndexedBase, Expr]
    stated_domain: StatedDomain
    record: TranslationRecord
    origins: Mapping[Variable, SymbolOrigin]
    ambiguities: frozenset[Variant]
    distribution_parameters: set[str]
    unexpanded_names: frozenset[str]
    is_rounded: bool = False
    """Whether the sides are compared only to the decimals shown."""
    can_refute: bool = False
    """Whether it is likely enough for its failure to be reported."""
    caveat: str = ""
    """Why the step does not pass even if this interpretation holds."""

    @property
    def notes(self) -> list[str]:
        definitions = sorted(self.record.used_definitions.items(), key=lambda item: item[1].line)
        references = ", ".join(f"{key} from line {definition.line}" for key, definition in definitions)
        return [f"with {references}", *self.record.notes] if references else list(self.record.notes)

    def get_opaque_names(self, side: Expr) -> frozenset[str]:
        return self.record.opaque_names.intersection(map(str, get_free_symbols(side)))

    def is_probability(self, variable: Variable) -> bool:
        return variable in self.origins and self.origins[variable].is_probability


def create_resolver(document: Document, step: Step, options: TranslationOptions) -> Resolver:
    restated_key = step.restated.key if step.restated else None
    return Resolver(document.symbols, step.statement, restated_key, options.uses_uncertain_definitions)


def translate_step(
    document: Document,
    step: Step,
    options: TranslationOptions,
    premise: BinaryRelation | None,
    lookups: set[Lookup] | None = None,
) -> Interpretation:
    """Adds each lookup of a definition to `lookups`, even if it raises."""
    options = options.exclude_names(*step.unexpanded_names)
    resolver = create_resolver(document, step, options)
    for _ in range(MAX_DEFINITION_CYCLES):
        translator = Translator(resolver, options)
        if lookups is not None:
            translator.lookups = lookups
        try:
            return _build_interpretation(document, step, translator, premise)
        except CyclicDefinitionError as error:
            options = options.exclude_names(error.key)
        except UnknownDependencyError:
            raise UnsupportedNotationError("its dependence on a bound variable is ambiguous") from None
    raise UnsupportedNotationError("its definitions are cyclic")


def _build_interpretation(
    document: Document, step: Step, translator: Translator, premise: BinaryRelation | None
) -> Interpretation:
    sides = _translate_sides(step, translator)
    if any(map(equations.find_indefinite_integrals, sides)):
        if not step.relation.is_equation:
            raise UnsupportedNotationError("an integral in an inequality or a limit needs its limits")
        sides = _eliminate_indefinite_integrals(sides, translator)
    if premise:
        sides = _apply_premise(sides, premise, translator)
    sides, lengths = _rename_vectors(sides, translator)
    if translator.options.expands_definitions:
        sides = _expand_vector_statistics(sides, lengths, translator)
    for variant in translator.options.variants:
        translator.add_note(f"reading {variant}")
    if any(map(equations.is_undefined, sides)):
        raise UnsupportedNotationError("a side is undefined under this interpretation")
    rounded_relation = _build_rounded_relation(step.relation, sides)
    if rounded_relation is not None:
        translator.add_note("to the decimals shown")
    symbols = get_free_symbols(sides[0]) | get_free_symbols(sides[1])
    lengths = {vector: length for vector, length in lengths.items() if vector in symbols}
    variables = sorted(symbols.union(*map(get_free_symbols, lengths.values())), key=str)
    stated_domain = collect_stated_domain(variables, document.conditions, translator)
    return Interpretation(
        sides,
        _build_relation(step.relation.operator, sides) if rounded_relation is None else rounded_relation,
        variables,
        lengths,
        stated_domain,
        translator.record,
        translator.origins,
        frozenset(translator.variants.queried),
        document.symbols.types.distribution_parameters,
        translator.options.unexpanded_names,
        is_rounded=rounded_relation is not None,
    )


def _get_trees(relation: BinaryRelation) -> tuple[ParseNode, ParseNode]:
    return relation.left.require_tree(), relation.right.require_tree()


def _translate_sides(step: Step, translator: Translator) -> Sides:
    left, right = _get_trees(step.relation)
    operator = step.relation.operator
    if operator is RelationOperator.SUBSET:
        return S.Zero, _translate_inclusion_margin(left, right, translator)
    is_equality = operator in (RelationOperator.EQUAL, RelationOperator.APPROXIMATELY)
    if not (is_equality or operator.is_inequality or operator.is_arrow):
        raise UnsupportedNotationError(f"the relation {operator} is not supported")
    node = translator.ast_builder.build_expression(left)
    if operator.is_arrow:
        if step.approach is None:
            raise UnsupportedNotationError('a limit needs an "as $x \\to ...$" in its paragraph')
        variable, target = _get_trees(step.approach)
        source = (ParseNode(TokenKind.WORD, BigOperator.LIMIT), left)
        node = translator.ast_builder.build_limit(source, node, variable, step.approach.operator, target)
    return translator.translate_node(node, Environment()), translator.translate_tree(right)


def _translate_inclusion_margin(subset: ParseNode, superset: ParseNode, translator: Translator) -> Expr:
    """The least distance between corresponding endpoints, which is nonnegative if the inclusion holds."""
    inner, outer = (translate_interval(translator, tree, Environment()) for tree in (subset, superset))
    if inner is None or outer is None or _has_closed_end_in_open_end(inner, outer):
        raise UnsupportedNotationError(
            "⊂ is supported only between intervals, and not for a closed endpoint within an open one"
        )
    distances = (inner.low - outer.low, outer.high - inner.high)
    margins = [distance for distance in distances if not distance.has(sympy.nan, sympy.oo)]
    translator.add_note("read as the least distance between the intervals' endpoints")
    return sympy.Min(*margins, evaluate=False) if margins else S.Zero


def _has_closed_end_in_open_end(inner: Interval, outer: Interval) -> bool:
    return inner.is_lower_closed > outer.is_lower_closed or inner.is_upper_closed > outer.is_upper_closed


def _eliminate_indefinite_integrals(sides: Sides, translator: Translator) -> Sides:
    derivatives = equations.differentiate_sides(sides)
    if derivatives is None or all(map(equations.find_indefinite_integrals, sides)):
        translator.add_note("an integral has no limits", SuppressionRule.MISSING_INTEGRAL_LIMITS)
    if derivatives:
        translator.add_note("compared by their derivatives")
        return derivatives
    translator.add_note("integrated wherever the integrand is defined")
    return equations.add_implied_limits(sides[0]), equations.add_implied_limits(sides[1])


def _apply_premise(sides: Sides, premise: BinaryRelation, translator: Translator) -> Sides:
    left, right = map(translator.translate_tree, _get_trees(premise))
    note = f"given the equation on line {premise.line}"
    if solution := equations.solve_equation((left, right)):
        translator.add_note(note)
        return equations.substitute_values(sides, solution)
    translator.add_note(f"{note}, which could not be solved", SuppressionRule.UNSOLVED_PREMISE)
    return sides


def _rename_vectors(sides: Sides, translator: Translator) -> tuple[Sides, dict[IndexedBase, Expr]]:
    """Rename the vector of the y_i to y, unless a scalar has that name. Also return each vector's length."""
    scalar_names = {symbol.name for side in sides for symbol in side.atoms(Symbol)}
    renames, lengths = {}, {}
    for vector, upper_limits in translator.record.vector_lengths.items():
        origin = translator.origins[vector]
        name = origin.vector_name
        can_rename = name and name not in scalar_names and vector.name not in translator.record.opaque_names
        renames[vector] = renamed = IndexedBase(name) if can_rename else vector
        translator.origins[renamed] = origin
        lengths[renamed] = sympy.Max(*upper_limits)
    return (sides[0].xreplace(renames), sides[1].xreplace(renames)), lengths


def _expand_vector_statistics(
    sides: Sides, lengths: dict[IndexedBase, Expr], translator: Translator
) -> Sides:
    """Give ȳ and yᵀy their usual meanings for each vector y, if the document has not defined them."""
    index = Symbol("i")
    for vector, length in lengths.items():
        if (name := translator.origins[vector].vector_name) is None:
            continue
        limits = (index, 1, length)
        for symbol, value, description in (
            (Symbol(f"{name}bar"), Sum(vector[index], limits) / length, f"the mean of the {name}_i"),
            (Symbol(f"{name}^T {name}"), Sum(vector[index] ** 2, limits), "a sum of squares"),
        ):
            if any(symbol in get_free_symbols(side) for side in sides):
                translator.update_record(has_implicit_definitions=True)
                translator.add_note(f"{symbol} taken as {description}")
                sides = equations.substitute_values(sides, {symbol: value})
    return sides


def _build_relation(operator: RelationOperator, sides: Sides) -> Chain:
    if operator is RelationOperator.APPROXIMATELY:
        raise UnsupportedNotationError("an approximation is checked only between a constant and a decimal")
    if operator is RelationOperator.EQUAL or operator.is_arrow:
        return equal(*sides)
    return (less if operator.is_strict else at_most)(*(sides[::-1] if operator.is_descending else sides))


def _build_rounded_relation(relation: BinaryRelation, sides: Sides) -> Chain | None:
    """For a constant and a decimal, a bound on their difference: half a unit for =, and one unit for ≈."""
    left, right = sides
    decimal = DECIMAL.fullmatch(relation.right.canonical_text)
    if not decimal or relation.operator.is_inequality or get_free_symbols(left):
        return None
    unit, difference = Rational(1, 10 ** len(decimal[1])), Abs(left - right, evaluate=False)
    if relation.operator is RelationOperator.APPROXIMATELY:
        return less(difference, unit)
    is_exact = left.is_Rational and (left / unit).is_Integer
    return None if is_exact else at_most(difference, unit / 2)
