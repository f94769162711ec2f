"""The readings of a step that is a claim about the declared random variables."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Expr, Symbol, Tuple

from poolproof.claims.relations import Chain, at_most, equal, less
from poolproof.errors import InvalidInput
from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import CyclicDefinitionError, UnknownDependencyError, UnsupportedNotationError
from poolproof.latex.models.domains import build_model_claim
from poolproof.latex.models.families import (
    RATE_CONVENTIONS,
    SPREAD_CONVENTIONS,
    Convention,
    Conventions,
    build_prior,
    infer_conventions,
    match_terms,
)
from poolproof.latex.models.queries import QueryTranslator
from poolproof.latex.models.scope import ModelTable, Scope, build_model_table
from poolproof.latex.models.translator import Key, PlateRequiredError
from poolproof.latex.parsing.ast import Variant
from poolproof.latex.parsing.parse_tree import GROUPING_BRACKETS, ParseNode, get_factors, unwrap_node
from poolproof.latex.parsing.symbol_types import get_argument_group
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.readings import Reading
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.name_resolution import Resolver
from poolproof.latex.semantics.random_variables import DENSITY_NAMES, MOMENT_NAMES, is_deduced, split_clauses
from poolproof.latex.semantics.scopes import Visibility, get_visibility
from poolproof.latex.semantics.suppression import SuppressionRule
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.environment import Environment
from poolproof.latex.translation.proportionality import find_proportionality_names
from poolproof.probability.proportionality import Proportionality, proportional

APPROXIMATION = re.compile(r"\b(?:approximat|asymptotic|roughly)")
QUERY_NAMES = frozenset({*MOMENT_NAMES, *DENSITY_NAMES, "F"})


class _NameCollisionError(Exception):
    """`keys` are latent in one query and free in the step, so the model must rename them."""

    def __init__(self, keys: set[Key]) -> None:
        self.keys = keys


@dataclass(frozen=True)
class _Translation:
    relation: Chain | Proportionality
    sides: tuple[Expr, Expr]
    symbols: set[Key]
    written_symbols: set[Key]
    """Those outside the queries."""


def generate_model_readings(document: Document, step: Step) -> Iterator[Reading]:
    """The document's conventions first, then other readings of the notation, then other conventions."""
    relation = step.relation
    is_distribution = relation.operator is RelationOperator.DISTRIBUTED_AS
    table = build_model_table(document)
    if not (is_distribution or _can_be_query(document, step, table)):
        return
    reader = _StepReader(document, step, Scope(table, step.statement))
    conventions, options = infer_conventions(document), TranslationOptions()
    reading, translator = reader.build_reading(options, conventions)
    if reading is None:
        return
    yield reading
    alternatives = [
        (TranslationOptions(variants=frozenset({variant})), conventions, "")
        for variant in sorted(translator.variants.queried - {Variant.SCALE_PARAMETER})
    ]
    if reader.has_settings(translator):
        alternatives.append((TranslationOptions(uses_settings=True), conventions, ""))
    for ambiguity in sorted(translator.model.ambiguities):
        if not (ambiguity is SPREAD_CONVENTIONS and translator.model.has_squared_spread):
            others = (other for other in ambiguity if other is not conventions[ambiguity])
            alternatives += [
                (options, {**conventions, ambiguity: other}, other.description) for other in others
            ]
    for other_options, other_conventions, assumption in alternatives:
        if other := reader.build_reading(other_options, other_conventions)[0]:
            yield replace(other, assumption=" and ".join(filter(None, (other.assumption, assumption))))


def _can_be_query(document: Document, step: Step, table: ModelTable) -> bool:
    """Whether the step or its definitions name both a query and a declared variable, in either case."""
    if step.premise or not table.declarations:
        return False
    names = document.symbols.collect_dependencies(step.relation.names)
    stems = tuple(variables[0].stem.lower() for variables in table.declarations.values())
    has_variable = any(part.lower().startswith(stems) for name in names for part in name.split("_"))
    return has_variable and any(name.partition("_")[0] in QUERY_NAMES for name in names)


@dataclass(frozen=True)
class _StepReader:
    document: Document
    step: Step
    scope: Scope

    def has_settings(self, translator: QueryTranslator) -> bool:
        definitions = (self.document.symbols.by_key.get(str(symbol), []) for symbol in translator.origins)
        return any(definition.is_setting for candidates in definitions for definition in candidates)

    def build_reading(
        self,
        options: TranslationOptions,
        conventions: Conventions,
        uses_plates: bool = False,
        free_keys: frozenset[Key] = frozenset(),
    ) -> tuple[Reading | None, QueryTranslator]:
        """The reading is None if the step turns out to be about no declared variable."""
        if conventions[RATE_CONVENTIONS] is Convention.SCALE:
            options = replace(options, variants=options.variants | {Variant.SCALE_PARAMETER})
        options, restated = options.exclude_names(*self.step.unexpanded_names), self.step.restated
        resolver = Resolver(self.document.symbols, self.step.statement, restated.key if restated else None)
        translator = QueryTranslator(resolver, options, self.scope, uses_plates, conventions, free_keys)
        try:
            return self._read_step(translator), translator
        except PlateRequiredError:
            return self.build_reading(options, conventions, True, free_keys)
        except _NameCollisionError as error:
            return self.build_reading(options, conventions, uses_plates, free_keys | error.keys)
        except CyclicDefinitionError as error:
            raise UnsupportedNotationError(str(error)) from None
        except UnknownDependencyError:
            raise UnsupportedNotationError("its dependence on a bound variable is ambiguous") from None

    def _read_step(self, translator: QueryTranslator) -> Reading | None:
        translation = self._translate_step(translator)
        if translation is None or self._is_unrelated(translator, translation):
            return None
        if collisions := (translation.symbols & translator.latent_keys) - translator.free_keys:
            raise _NameCollisionError(collisions)
        if names := sorted(translator.record.opaque_names):
            raise UnsupportedNotationError(f"the model does not determine {names[0]}")
        claim = build_model_claim(
            self.document, translator, translation.relation, translation.sides, translation.symbols
        )
        if claim.error:
            raise InvalidInput(claim.error)
        uncertain_definitions = (
            f"{key} is as on line {definition.line}"
            for key, definition in translator.record.used_definitions.items()
            if get_visibility(definition, self.step.statement, self.document.symbols)
            is not Visibility.VISIBLE
        )
        translator.assumptions.extend(uncertain_definitions)
        assumption = " and ".join(dict.fromkeys(translator.assumptions))
        caveat = next(self._find_caveats(translator, translation), "")
        return Reading(claim, _build_notes(translator), assumption=assumption, caveat=caveat)

    def _translate_step(self, translator: QueryTranslator) -> _Translation | None:
        relation = self.step.relation
        left, right, operator = relation.left.require_tree(), relation.right.require_tree(), relation.operator
        if operator is RelationOperator.DISTRIBUTED_AS:
            return _translate_distribution(translator, unwrap_node(left, GROUPING_BRACKETS), right)
        if relation.is_equation and (group := _match_density(left)) and match_terms(right):
            return _translate_distribution(translator, group, right)
        if not (relation.is_equation or operator.is_inequality or operator is RelationOperator.PROPORTIONAL):
            return None
        sides = translator.translate_tree(left), translator.translate_tree(right)
        if not translator.queries:
            return None
        symbols = set(get_free_symbols(Tuple(*sides)))
        placeholders = {query: Symbol(f"#{index}") for index, query in enumerate(translator.queries)}
        written = set(get_free_symbols(replace_parts(Tuple(*sides), placeholders))) & symbols
        return _Translation(self._build_relation(sides, symbols), sides, symbols, written)

    def _build_relation(self, sides: tuple[Expr, Expr], symbols: set[Key]) -> Chain | Proportionality:
        operator = self.step.relation.operator
        if operator is RelationOperator.PROPORTIONAL:
            for names in find_proportionality_names(self.document, self.step):
                if variables := [s for s in sorted(symbols, key=str) if s.name.removesuffix("^2") in names]:
                    return proportional(*sides, variables)
            raise UnsupportedNotationError("the variable of the proportionality is not named")
        if operator.is_inequality:
            return (less if operator.is_strict else at_most)(
                *(sides[::-1] if operator.is_descending else sides)
            )
        return equal(*sides)

    def _is_unrelated(self, translator: QueryTranslator, translation: _Translation) -> bool:
        """Whether the step may be a general rule that only shares a letter with a distant declaration."""
        is_distant = any(self.scope.is_distant(node.declaration) for node in translator.model.nodes.values())
        return is_distant and not translation.written_symbols & _get_parameters(translator)

    def _find_caveats(self, translator: QueryTranslator, translation: _Translation) -> Iterator[str]:
        yield from translator.model.caveats
        yield from (f"it is not stated that {assumption}" for assumption in translator.assumptions)
        yield from filter(
            None, (self.scope.find_caveat(node.declaration) for node in translator.model.nodes.values())
        )
        parameters = _get_parameters(translator)
        if names := sorted(map(str, translation.symbols - parameters - translator.query_symbols)):
            yield f"the model does not say how {names[0]} is related to it"
        if translation.symbols and not translation.written_symbols and len(translator.queries) < 2:
            yield "it may be about particular values of the parameters"
        if translator.record.decimal_count:
            yield "its decimals may be rounded"
        for reason in translator.record.suppressions:
            if reason.rule is not SuppressionRule.IMPLICIT_SERIES_LIMITS:
                yield reason.message
        statement = self.step.statement
        if self.step.relation.operator is RelationOperator.DISTRIBUTED_AS:
            is_conditioned = split_clauses(
                unwrap_node(self.step.relation.left.require_tree(), GROUPING_BRACKETS)
            )[1]
            if statement.is_assumed or not (is_conditioned or is_deduced(statement)):
                yield "it may declare another model"
        if APPROXIMATION.search(statement.context.sentence_words):
            yield "it may be an approximation"


def _match_density(tree: ParseNode) -> ParseNode | None:
    """The argument list of p(θ | y)."""
    match get_factors(tree):
        case [function, arguments] if unparse_node(function) == "p" and not arguments.scripts:
            return get_argument_group(arguments)
    return None


def _translate_distribution(translator: QueryTranslator, left: ParseNode, right: ParseNode) -> _Translation:
    subjects, conditions = split_clauses(left)
    if len(subjects) > 1 or subjects[0].separators:
        raise UnsupportedNotationError("a joint distribution is not supported")
    terms = translator.translate_terms(right, Environment())
    subject = translator.translate_tree(subjects[0].items[0])
    model, values = translator.build_model([subject], conditions, Environment())
    terms = [term.map_parts(lambda part: replace_parts(part, values)) for term in terms]
    subject = replace_parts(subject, values)
    arguments = Tuple(*(part for term in terms for part in (term.weight, *term.arguments)))
    # A marginal has the same free symbols as its mean.
    sides = model.expectation(subject), arguments
    relation = equal(model.marginal(subject), build_prior(terms, translator.conventions))
    written = set(get_free_symbols(arguments))
    return _Translation(relation, sides, written | get_free_symbols(sides[0]), written)


def _get_parameters(translator: QueryTranslator) -> set[Key]:
    sizes = translator.model.plate_sizes.values()
    symbols = set().union(
        *(node.symbols for node in translator.model.nodes.values()), *map(get_free_symbols, sizes)
    )
    return symbols - translator.model.declarations.keys()


def _build_notes(translator: QueryTranslator) -> tuple[str, ...]:
    lines = {
        node.declaration.name: node.declaration.relation.line for node in translator.model.nodes.values()
    }
    lines |= {key: definition.line for key, definition in translator.record.used_definitions.items()}
    references = ", ".join(f"{name} from line {lines[name]}" for name in sorted(lines, key=lines.__getitem__))
    conventions = (
        translator.conventions[options].description for options in sorted(translator.model.ambiguities)
    )
    variants = (f"reading {variant}" for variant in translator.options.variants - {Variant.SCALE_PARAMETER})
    return tuple(dict.fromkeys((f"with {references}", *conventions, *variants, *translator.record.notes)))
