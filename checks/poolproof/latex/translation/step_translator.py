"""The translations of one step under many options, memoized by their dynamic dependencies.

Most options matter only through the definitions that they offer for a name. A translation is reused for
other options if each lookup that it made has the same result under them.
"""

from dataclasses import dataclass

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.name_resolution import Candidate
from poolproof.latex.semantics.statements import BinaryRelation
from poolproof.latex.translation.context import Lookup, TranslationOptions
from poolproof.latex.translation.step_translation import Interpretation, create_resolver, translate_step


@dataclass(frozen=True)
class _Translation:
    options: TranslationOptions
    premise: BinaryRelation | None
    lookups: set[Lookup]
    interpretation: Interpretation | None


class StepTranslator:
    def __init__(self, document: Document, step: Step) -> None:
        self._document, self._step = document, step
        self._translations: list[_Translation] = []
        self._candidates: dict[tuple[Lookup, bool, bool], list[Candidate]] = {}

    def translate(self, options: TranslationOptions, premise: BinaryRelation | None) -> Interpretation:
        """Translate in any case, and raise UnsupportedNotationError if there is no interpretation."""
        lookups, interpretation = set[Lookup](), None
        try:
            interpretation = translate_step(self._document, self._step, options, premise, lookups)
        finally:
            self._translations.append(_Translation(options, premise, lookups, interpretation))
        return interpretation

    def find_interpretation(
        self, options: TranslationOptions, premise: BinaryRelation | None
    ) -> Interpretation | None:
        """The `unexpanded_names` of a reused interpretation are those of its own options."""
        for translation in self._translations:
            if translation.premise is premise and self._is_equivalent(translation, options):
                return translation.interpretation
        try:
            return self.translate(options, premise)
        except UnsupportedNotationError:
            return None

    def _is_equivalent(self, translation: _Translation, options: TranslationOptions) -> bool:
        earlier = translation.options
        return (
            earlier.expands_definitions == options.expands_definitions
            and earlier.variants == options.variants
            and all(self._look_up(key, earlier) == self._look_up(key, options) for key in translation.lookups)
        )

    def _look_up(self, lookup: Lookup, options: TranslationOptions) -> tuple[list[Candidate], int]:
        """The candidates, and how many of them may be skipped."""
        if lookup.key in options.unexpanded_names:
            return [], 0
        cache_key = (lookup, options.uses_settings, options.uses_uncertain_definitions)
        if cache_key not in self._candidates:
            resolver = create_resolver(self._document, self._step, options)
            self._candidates[cache_key] = list(resolver.find_candidates(*lookup, options.uses_settings))
        candidates = self._candidates[cache_key]
        return candidates, min(options.skipped_definition_counts.get(lookup.key, 0), len(candidates))
