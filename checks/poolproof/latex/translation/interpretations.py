"""Enumerate the interpretations of a step: the defaults first, then those that differ in one choice."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice

import sympy

from poolproof.claims.relations import Chain
from poolproof.ir.traversal import contains_node, get_free_symbols
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.ast import Variant
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.statements import BinaryRelation
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.step_translation import Interpretation, translate_step
from poolproof.latex.translation.step_translator import StepTranslator
from poolproof.latex.translation.supports import restrict_integrals

MAX_INTERPRETATIONS = 14
MAX_ALTERNATIVES = 40
MAX_SKIPPED_DEFINITIONS = 2
NON_CONFIRMING_VARIANTS = (Variant.BINARY_LOGARITHM, Variant.DECIMAL_LOGARITHM)
"""A step that holds only in another base may as well have a wrong constant."""
UNLIKELY_INTERPRETATION = "it holds only under an unlikely interpretation"
UNCERTAIN_DEFINITION = "it holds only with a definition that may not apply here"
REPEATED_DEFINITION = "it only repeats a value that the text gave without a derivation"
TRIVIAL_SUBSTITUTION = "it holds only with a definition that cancels all its variables"


@dataclass(frozen=True)
class _Alternative:
    options: TranslationOptions
    premise: BinaryRelation | None
    can_confirm: bool


def get_default_interpretation(document: Document, step: Step) -> Interpretation:
    return replace(translate_step(document, step, TranslationOptions(), step.premise), can_refute=True)


def generate_interpretations(document: Document, step: Step) -> Iterator[Interpretation]:
    """Yield distinct interpretations. Raises UnsupportedNotationError if there is no default one."""
    relations: set[Chain] = set()
    translator = StepTranslator(document, step)
    for interpretation in _generate_all(document, step, translator):
        if interpretation.relation in relations:
            continue
        relations.add(interpretation.relation)
        caveat = interpretation.caveat
        if _is_repetition(step, interpretation):
            caveat = REPEATED_DEFINITION
        elif _is_trivialized(translator, interpretation):
            caveat = TRIVIAL_SUBSTITUTION
        yield replace(interpretation, caveat=caveat)
        if len(relations) == MAX_INTERPRETATIONS:
            return


def _is_repetition(step: Step, interpretation: Interpretation) -> bool:
    """Whether it is `name = literal`, and the setting that it used is that same equation."""
    sides = {step.relation.left.canonical_text, step.relation.right.canonical_text}
    return any(
        definition.is_setting and sides == {key, definition.values[0].canonical_text}
        for key, definition in interpretation.record.used_definitions.items()
    )


def _is_trivialized(translator: StepTranslator, interpretation: Interpretation) -> bool:
    """Whether substitution left two constants, although both sides are written with one free variable."""
    record = interpretation.record
    if not record.used_definitions or any(map(get_free_symbols, interpretation.sides)):
        return False
    written = translator.find_interpretation(TranslationOptions(expands_definitions=False), None)
    if written is None:
        return False
    left, right = map(get_free_symbols, written.sides)
    return any(str(variable) not in record.used_definitions for variable in left & right)


def _generate_all(document: Document, step: Step, translator: StepTranslator) -> Iterator[Interpretation]:
    default = translator.translate(TranslationOptions(), step.premise)
    # A name with a stated domain is claimed on all of it, whatever value it was set to before.
    stated_names = frozenset(map(str, default.stated_domain.stated_variables))
    bases = [TranslationOptions(), TranslationOptions(uses_settings=True, unexpanded_names=stated_names)]
    if step.relation.is_equation and (
        default.record.used_definitions or default.record.has_implicit_definitions
    ):
        bases.insert(0, TranslationOptions(expands_definitions=False))
    ambiguities = set(default.ambiguities)
    keys = dict.fromkeys([*sorted(default.unexpanded_names), *default.record.used_definitions])
    restated_keys = {step.restated.key} if step.restated else set()
    for options in bases:
        is_default = options == TranslationOptions()
        interpretation = default if is_default else translator.find_interpretation(options, step.premise)
        if interpretation is None:
            continue
        if not options.expands_definitions and set(interpretation.record.used_definitions) - restated_keys:
            continue  # A name would be expanded inside an operator and left free outside it.
        ambiguities |= interpretation.ambiguities
        keys |= dict.fromkeys(interpretation.record.used_definitions)
        yield replace(interpretation, can_refute=True)
        if restricted := restrict_integrals(document, interpretation):
            yield restricted
    alternatives = _generate_alternatives(document, step, default, bases, ambiguities, list(keys))
    for alternative in islice(alternatives, MAX_ALTERNATIVES):
        interpretation = translator.find_interpretation(alternative.options, alternative.premise)
        skipped_keys = set(alternative.options.skipped_definition_counts)
        if interpretation and skipped_keys <= set(interpretation.record.used_definitions):
            yield replace(interpretation, caveat="" if alternative.can_confirm else UNLIKELY_INTERPRETATION)
    for base in bases[-2:]:
        options = replace(base, uses_uncertain_definitions=True)
        if interpretation := translator.find_interpretation(options, step.premise):
            yield replace(interpretation, caveat=UNCERTAIN_DEFINITION)


def _generate_alternatives(
    document: Document,
    step: Step,
    default: Interpretation,
    bases: list[TranslationOptions],
    ambiguities: set[Variant],
    keys: list[str],
) -> Iterator[_Alternative]:
    """Vary one choice: a notation variant, an assumed equation, or the definition of one of `keys`."""
    for variant in filter(ambiguities.__contains__, Variant):
        for base in bases:
            options = replace(base, variants=frozenset({variant}))
            yield _Alternative(options, step.premise, can_confirm=variant not in NON_CONFIRMING_VARIANTS)
    expanding_bases = [base for base in bases if base.expands_definitions]
    for premise in _find_assumed_equations(document, step, default):
        for base in expanding_bases:
            yield _Alternative(base, premise, can_confirm=True)
    has_calculus = any(contains_node(side, sympy.Derivative, sympy.Limit) for side in default.sides)
    for key in keys:
        is_restated = step.restated is not None and key == step.restated.key
        max_count = MAX_SKIPPED_DEFINITIONS + 1 if is_restated else MAX_SKIPPED_DEFINITIONS
        for count in range(1, max_count + 1):
            for base in expanding_bases:
                options = replace(base, skipped_definition_counts={key: count})
                yield _Alternative(options, step.premise, can_confirm=not is_restated)
        if step.relation.is_equation and not is_restated:
            for base in expanding_bases:
                yield _Alternative(base.exclude_names(key), step.premise, can_confirm=not has_calculus)


def _find_assumed_equations(document: Document, step: Step, default: Interpretation) -> list[BinaryRelation]:
    if step.premise:
        return []
    names = sorted({str(symbol) for side in default.sides for symbol in get_free_symbols(side)})
    relations = [
        constraint.relation
        for name in names
        for constraint in document.constraints.get(name, [])[:MAX_ALTERNATIVES]
        if constraint.statement.is_assumed and constraint.relation is not step.relation
        if constraint.statement.is_in_paragraph_of(step.statement)
        or constraint.statement.kind is SpanKind.FOR
    ]
    return list(dict.fromkeys(relations))
