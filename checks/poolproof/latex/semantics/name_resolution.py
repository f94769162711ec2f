"""Find the definitions that a name or a call may refer to, and match their parameters."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.identifiers import Variable, get_stem
from poolproof.latex.parsing.parse_tree import ParseNode, unwrap_node
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.scopes import Visibility, get_visibility
from poolproof.latex.semantics.statements import Side, Statement
from poolproof.latex.semantics.symbol_table import Definition, DefinitionTarget, SymbolTable, get_parameters

INDEX_LETTERS = "ijklmn"

DENSITY_STEMS = ("p", "pi")


@dataclass(frozen=True)
class Candidate:
    """One value of a definition, with the bindings that instantiate it."""

    definition: Definition
    value: Side
    arguments: tuple[tuple[Variable, ParseNode], ...] = ()
    index: tuple[str, ParseNode] | None = None
    """The subscript's letter in the definition, and the subscript of the use."""


@dataclass(frozen=True)
class Resolver:
    symbols: SymbolTable
    statement: Statement
    restated_key: str | None = None
    """The name that `statement` gives a second value. It resolves to its previous value."""
    uses_uncertain_definitions: bool = False

    def find_candidates(self, use: DefinitionTarget, key: str, uses_settings: bool) -> Iterator[Candidate]:
        definitions = self.symbols.find_definitions(key, use.signature, self.statement)
        if key == self.restated_key:
            definitions = self.symbols.select_restated(key, definitions, self.statement)
        for definition in definitions:
            if definition.statement.has_value_list:
                continue
            if definition.is_setting and not uses_settings:
                continue
            is_restated = key == self.restated_key and not definition.is_setting
            if not is_restated and not self._is_in_scope(definition):
                continue
            for value in select_chain_values(definition.values):
                if definition.target.key == key:
                    yield Candidate(definition, value)
                elif candidate := _instantiate_definition(definition, value, use):
                    yield candidate

    def is_other_density(self, definition: Definition, use: DefinitionTarget) -> bool:
        """Whether `use` is p_J(ψ) for a definition of p_J(θ): the argument may select another density."""
        defined, used = definition.target.argument_names, use.argument_names
        return get_stem(use.identifier) in DENSITY_STEMS and bool(used) and not set(used) & set(defined)

    def is_ambiguous(self, definition: Definition) -> bool:
        """Whether `definition` is local to a later paragraph, or is a special case of a restatement."""
        other = definition.statement
        is_assumption = other.is_assumed and not other.has_cue(Cue.EXPLANATION)
        is_local = (
            definition.target.arguments is not None or is_assumption
        ) and other.kind is not SpanKind.LET
        if is_local and other.context.paragraph > self.statement.context.paragraph:
            return True
        return self.restated_key is not None and other.is_assumed and other.is_in_sentence_of(self.statement)

    def _is_in_scope(self, definition: Definition) -> bool:
        visibility = get_visibility(definition, self.statement, self.symbols)
        if visibility is Visibility.UNCERTAIN:
            # A theorem's value is compared with that in its proof, which uses the proof's notation.
            is_theorem = self.restated_key is not None and self.statement.context.is_in_theorem_statement
            is_in_proof = is_theorem and self.statement.position < definition.statement.position
            return self.uses_uncertain_definitions or (is_in_proof and not definition.is_setting)
        return visibility is Visibility.VISIBLE


def select_chain_values(values: Sequence[Side]) -> list[Side]:
    """Of a chain's values, last first, keep the result and the two nearest to the defined name.

    The intermediate values of a long calculation are equal to these, and would only add interpretations.
    """
    result, *others = values
    return [result, *others[-2:]]


def _instantiate_definition(definition: Definition, value: Side, use: DefinitionTarget) -> Candidate | None:
    target, index = definition.target, None
    if target.signature != use.signature or value.tree is None:
        return None
    formal_subscript, actual_subscript = target.identifier.subscript, use.identifier.subscript
    if formal_subscript and actual_subscript:
        if _is_index_parameter(target, value, unwrap_node(formal_subscript), unwrap_node(actual_subscript)):
            index = (unwrap_node(formal_subscript).text, actual_subscript)
        elif unparse_node(formal_subscript) != unparse_node(actual_subscript):
            return None
    if target.arguments is None or use.arguments is None:
        return Candidate(definition, value, index=index)
    parameters = get_parameters(target, value) or [None] * len(target.arguments.items)
    arguments = []
    for parameter, formal, actual in zip(
        parameters, target.arguments.items, use.arguments.items, strict=True
    ):
        is_identical = unparse_node(formal) == unparse_node(actual)
        if parameter and (parameter.name in value.names or is_identical):
            arguments.append((parameter, actual))
        elif not is_identical:
            return None
    return Candidate(definition, value, tuple(arguments), index)


def _is_index_parameter(target: DefinitionTarget, value: Side, formal: ParseNode, actual: ParseNode) -> bool:
    """m_t has the instances m_1 and m_4, but f_X and f_Y, or s_x and s_y, are unrelated."""
    letter = formal.text
    if (
        formal.kind is not TokenKind.LETTER
        or not letter.islower()
        or letter not in value.require_tree().letters
    ):
        return False
    # In a_n = a_0 + n, the n of a_n is a label, and a_0 is not an instance.
    if any(name.startswith(target.name_pattern) for name in value.names):
        return False
    return letter in INDEX_LETTERS or (letter in value.names and actual.kind is not TokenKind.WORD)
