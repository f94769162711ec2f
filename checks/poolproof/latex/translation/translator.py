"""Translate the abstract syntax tree to SymPy, expanding definitions by substitution."""

from dataclasses import dataclass, field
from typing import override

import sympy
from sympy import Expr, IndexedBase, S, Symbol

from poolproof.latex import builders
from poolproof.latex.errors import (
    CyclicDefinitionError,
    LimitExceededError,
    UnknownDependencyError,
    UnsupportedNotationError,
)
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.limits import MAX_RECURSION_DEPTH, MAX_STEP_NODES
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode, Variant
from poolproof.latex.parsing.parse_tree import Brackets, NodeKind, ParseNode
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes
from poolproof.latex.semantics.builtins import find_builtin
from poolproof.latex.semantics.name_resolution import Candidate, Resolver
from poolproof.latex.semantics.suppression import SuppressionReason, SuppressionRule
from poolproof.latex.semantics.symbol_table import Definition, DefinitionTarget
from poolproof.latex.translation.binders import evaluate_at, get_positive_root, translate_binder
from poolproof.latex.translation.context import TranslationContext, TranslationOptions
from poolproof.latex.translation.environment import Environment, SymbolOrigin
from poolproof.latex.translation.piecewise import translate_cases
from poolproof.latex.translation.progressions import translate_progression

CONSTANTS = {"e": S.Exp1, "pi": S.Pi}
LOGARITHM_BASES = {Variant.BINARY_LOGARITHM: 2, Variant.DECIMAL_LOGARITHM: 10}
DERIVATIVE_VARIABLE = "ξ"
NEAR_PARAGRAPH_COUNT = 20
"""About two pages, after which an author would recall a definition that a step needs."""


@dataclass
class _Progress:
    """Shared by a translator and its forks."""

    node_count: int = 0
    depth: int = 0
    expansion_stack: list[str] = field(default_factory=list)
    definition_stack: list[Definition] = field(default_factory=list)


@dataclass(frozen=True)
class _Expansion:
    value: Expr
    definition: Definition
    fork: Translator
    adds_opaque_names: bool


class Translator(TranslationContext):
    def __init__(self, resolver: Resolver, options: TranslationOptions) -> None:
        super().__init__(resolver, options)
        self.progress = _Progress()

    @override
    def translate_node(self, node: AstNode, environment: Environment) -> Expr:
        progress = self.progress
        progress.node_count += 1
        progress.depth += 1
        try:
            if progress.node_count > MAX_STEP_NODES or progress.depth > MAX_RECURSION_DEPTH:
                raise LimitExceededError(
                    f"it has more than {MAX_STEP_NODES} parts or {MAX_RECURSION_DEPTH} levels"
                )
            expr = self._dispatch_node(node, environment)
        finally:
            progress.depth -= 1
        builders.require_small_coefficient(expr)
        return expr

    def _dispatch_node(self, node: AstNode, environment: Environment) -> Expr:
        def translate(child: AstNode) -> Expr:
            return self.translate_node(child, environment)

        match node:
            case ast.Number(text):
                if "." in text:
                    self.update_record(decimal_count=self.record.decimal_count + 1)
                return builders.build_number(text)
            case ast.Infinity():
                return S.Infinity
            case ast.Add(terms):
                return sympy.Add(*map(translate, terms))
            case ast.Multiply(factors):
                return builders.build_product(list(map(translate, factors)))
            case ast.Negate(operand):
                return -translate(operand)
            case ast.Reciprocal(operand):
                return 1 / translate(operand)
            case ast.Power(base, exponent):
                return builders.build_power(translate(base), translate(exponent))
            case ast.Apply(function, arguments):
                return builders.build_application(function, list(map(translate, arguments)))
            case ast.Logarithm(argument, base):
                return self._build_logarithm(translate(argument), translate(base) if base else None)
            case ast.Name(identifier):
                return self._translate_name(identifier, environment)
            case ast.Call(identifier, group):
                return self._translate_call(DefinitionTarget(identifier, group), environment)
            case ast.Opaque([quantity]):
                value = self._expand_definition(DefinitionTarget(quantity), environment)
                return self._create_symbol((quantity,), environment) if value is None else value
            case ast.Opaque(source):
                return self._create_symbol(source, environment)
            case ast.Progression():
                return translate_progression(self, node, environment)
            case ast.Cases():
                return translate_cases(self, node, environment)
            case ast.Binder(source):
                fork = self.fork()
                try:
                    value = translate_binder(fork, node, environment)
                except UnknownDependencyError:
                    return self._create_symbol(source, environment)
                self.commit_fork(fork)
                return value
        raise TypeError(f"no translation for {node!r}")

    def _build_logarithm(self, argument: Expr, base: Expr | None) -> Expr:
        if base is None:
            bases = [
                value for variant, value in LOGARITHM_BASES.items() if self.variants.query_variant(variant)
            ]
            base = bases[0] if bases else S.Exp1
        return sympy.log(argument) / sympy.log(base)

    def _translate_name(self, identifier: ParseNode, environment: Environment) -> Expr:
        name = unparse_node(identifier)
        if name in environment.values:
            return environment.values[name]
        if name in CONSTANTS and name not in self.symbol_types.shadowed_constants:
            return CONSTANTS[name]
        value = self._expand_definition(DefinitionTarget(identifier), environment)
        return self._create_symbol((identifier,), environment, is_opaque=False) if value is None else value

    def _translate_call(self, use: DefinitionTarget, environment: Environment) -> Expr:
        for expand in (self._expand_definition, self._expand_builtin, self._expand_derivative):
            if (value := expand(use, environment)) is not None:
                return value
        return self._create_symbol(use.source, environment)

    def _expand_definition(self, use: DefinitionTarget, environment: Environment) -> Expr | None:
        key = unparse_nodes(use.source, environment.get_renames(indices_only=use.arguments is None))
        if key in self.progress.expansion_stack:
            raise CyclicDefinitionError(self.progress.expansion_stack[-1])
        expansion = self._select_expansion(use, key, environment)
        if expansion is None:
            return None
        is_restated = key == self.resolver.restated_key
        is_bound = environment.depends_on_bound_symbol(expansion.value)
        is_required = is_restated or (is_bound and not self._is_distant_entry(use, expansion, environment))
        if not (self.options.expands_definitions or is_required):
            return None
        self.commit_fork(expansion.fork)
        # Once one definition of `key` is usable, its unusable ones no longer matter.
        self.update_record(
            used_definitions={**self.record.used_definitions, key: expansion.definition},
            suppressions=tuple(reason for reason in self.record.suppressions if reason.key != key),
        )
        is_other_density = self.resolver.is_other_density(expansion.definition, use)
        if not is_restated and (is_other_density or self.resolver.is_ambiguous(expansion.definition)):
            message = f"{key} may mean something other than on line {expansion.definition.line}"
            self.add_suppression(SuppressionReason(SuppressionRule.AMBIGUOUS_DEFINITION, message))
        return expansion.value

    def _is_distant_entry(
        self, use: DefinitionTarget, expansion: _Expansion, environment: Environment
    ) -> bool:
        """Whether `use` is an x_k that is defined far away, so it may as well be a free vector's entry."""
        subscript, definition = use.identifier.subscript, expansion.definition.statement
        if use.arguments or not subscript or definition.kind is SpanKind.LET:
            return False
        is_entry = environment.values.get(unparse_node(subscript)) in environment.vector_indices
        here, there = self.resolver.statement.context, definition.context
        is_near = (
            here.section == there.section and abs(here.paragraph - there.paragraph) <= NEAR_PARAGRAPH_COUNT
        )
        return is_entry and not is_near

    def _select_expansion(
        self, use: DefinitionTarget, key: str, environment: Environment
    ) -> _Expansion | None:
        """Try the candidates in order, and prefer those that add no opaque names."""
        expansions: list[_Expansion] = []
        skip_count = self.options.skipped_definition_counts.get(key, 0)
        for candidate in self.find_candidates(use, key):
            fork = self.fork()
            try:
                value = fork._substitute_candidate(key, candidate, environment)
            except LimitExceededError:
                raise
            except UnsupportedNotationError, UnknownDependencyError:
                message = f"the definition of {key} on line {candidate.definition.line} could not be used"
                self.add_suppression(SuppressionReason(SuppressionRule.UNUSABLE_DEFINITION, message, key))
                continue
            adds_opaque_names = not fork.record.opaque_names <= self.record.opaque_names
            expansions.append(_Expansion(value, candidate.definition, fork, adds_opaque_names))
            if sum(not expansion.adds_opaque_names for expansion in expansions) > skip_count:
                break
        expansions.sort(key=lambda expansion: expansion.adds_opaque_names)
        return expansions[skip_count] if skip_count < len(expansions) else None

    def _substitute_candidate(self, key: str, candidate: Candidate, environment: Environment) -> Expr:
        tree, inner = candidate.value.require_tree(), environment
        for parameter, argument in candidate.arguments:
            value = self.translate_tree(argument, environment)
            inner = inner.bind_value(
                parameter.name, get_positive_root(value) if parameter.is_squared else value
            )
        if candidate.index:
            index_name, subscript = candidate.index
            inner = inner.bind_value(index_name, self.translate_tree(subscript, environment), is_index=True)
        for name in candidate.definition.target.argument_names:
            if name in inner.values:
                binding = (candidate.definition, name, inner.values[name])
                self.update_record(arguments=(*self.record.arguments, binding))
        if candidate.definition in self.progress.definition_stack:
            raise CyclicDefinitionError(self.progress.expansion_stack[-1])
        self.progress.expansion_stack.append(key)
        self.progress.definition_stack.append(candidate.definition)
        try:
            value = self.translate_tree(tree, inner)
        finally:
            self.progress.expansion_stack.pop()
            self.progress.definition_stack.pop()
        return get_positive_root(value) if candidate.definition.target.is_squared else value

    def _expand_builtin(self, use: DefinitionTarget, environment: Environment) -> Expr | None:
        assert use.arguments is not None
        builtin = find_builtin(use.identifier, use.arguments)
        if builtin is None:
            return None
        if not (builtin.is_certain or self.options.expands_definitions or environment.bound_symbols):
            return None
        try:
            arguments = [self.translate_tree(argument, environment) for argument in use.arguments.items]
        except LimitExceededError:
            raise
        except UnsupportedNotationError:
            return None
        builders.require_small_constants(*arguments)
        if builtin.has_rate and self.variants.query_variant(Variant.SCALE_PARAMETER):
            arguments[-1] = 1 / arguments[-1]
        note = f"{use.name.removesuffix('cal')} taken as {builtin.description}"
        if not builtin.is_certain:
            self.update_record(has_implicit_definitions=True)
            self.add_note(note, SuppressionRule.UNCERTAIN_BUILTIN)
        elif builtin.description:
            self.add_note(note)
        return builtin.build(*arguments)

    def _expand_derivative(self, use: DefinitionTarget, environment: Environment) -> Expr | None:
        """f'(a), for a function f of one argument that the document defines."""
        assert use.arguments is not None
        if not use.prime_count or use.arguments.separators:
            return None
        point = self.translate_tree(use.arguments.items[0], environment)
        symbol, inner = environment.bind_variable(DERIVATIVE_VARIABLE)
        group = ParseNode(NodeKind.GROUP, Brackets.ROUND, (ParseNode(TokenKind.LETTER, DERIVATIVE_VARIABLE),))
        body = self._expand_definition(DefinitionTarget(use.remove_primes().identifier, group), inner)
        if body is None:
            return None
        return evaluate_at(sympy.Derivative(body, (symbol, use.prime_count)), symbol, point)

    def _create_symbol(self, source: ast.Source, environment: Environment, is_opaque: bool = True) -> Expr:
        """A free scalar or, if `source` depends on a summation index, an entry of a free vector."""
        label, index_name = environment.create_label(source, indices_only=not is_opaque)
        if is_opaque:
            self.update_record(opaque_names=self.record.opaque_names | {label})
        symbol = Symbol(label) if index_name is None else IndexedBase(label)
        self.origins[symbol] = SymbolOrigin(source, index_name)
        if index_name is None:
            return symbol
        entry = environment.vector_indices[environment.values[index_name]]
        lengths = self.record.vector_lengths.get(symbol, frozenset()) | {entry.length}
        self.update_record(vector_lengths={**self.record.vector_lengths, symbol: lengths})
        return symbol[entry.index]
