"""The definitions of a document's names, functions and opaque quantities."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from poolproof.latex.extraction.cues import Cue
from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing.identifiers import (
    CONSTANT_NAMES,
    Variable,
    collect_names,
    get_stem,
    match_variable,
    split_identifier,
)
from poolproof.latex.parsing.parse_tree import (
    WRAPPER_KINDS,
    Brackets,
    NodeKind,
    ParseNode,
    get_factors,
    make_factor,
    unwrap_node,
)
from poolproof.latex.parsing.symbol_types import (
    MATRIX_FUNCTION_NAMES,
    PROBABILITY_NAMES,
    SymbolTypes,
    get_argument_group,
)
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes
from poolproof.latex.semantics.builtins import find_builtin
from poolproof.latex.semantics.descriptions import Descriptions
from poolproof.latex.semantics.statements import Side, Statement

MAX_NEARBY_DEFINITIONS = 3
"""For one name, on each side of its use."""
MAX_DEPENDENCY_DEPTH = 4
EXPECTATION_STEMS = ("E", "Ebb", "Var", "var", "Cov", "cov")
REDEFINABLE_WORDS = ("Ncal",)
"""Authors define their own 𝒩, with a precision or a standard deviation in place of the variance."""
LITERAL_KINDS = (
    *WRAPPER_KINDS,
    NodeKind.GROUP,
    NodeKind.FRACTION,
    TokenKind.NUMBER,
    TokenKind.MINUS,
    TokenKind.SLASH,
    TokenKind.INFINITY,
)


@dataclass(frozen=True)
class DefinitionTarget:
    """The left side of a definition, or a use that may refer to one."""

    identifier: ParseNode
    arguments: ParseNode | None = None
    is_squared: bool = False

    @property
    def source(self) -> tuple[ParseNode, ...]:
        return (self.identifier, self.arguments) if self.arguments else (self.identifier,)

    @cached_property
    def name(self) -> str:
        return unparse_node(self.identifier)

    @cached_property
    def key(self) -> str:
        return unparse_nodes(self.source)

    @cached_property
    def name_pattern(self) -> str:
        """The name with an empty subscript."""
        nodes = (node for node in self.identifier.children if node.kind is not NodeKind.SUBSCRIPT)
        return unparse_node(make_factor(*nodes)) + ("_" if self.identifier.subscript else "")

    @cached_property
    def signature(self) -> str:
        """Equal for all instances of a parametric definition: f(x) and f(2), or a_j and a_1."""
        return self.name_pattern + (f"({''.join(self.arguments.separators)})" if self.arguments else "")

    @property
    def is_builtin(self) -> bool:
        return self.arguments is not None and find_builtin(self.identifier, self.arguments) is not None

    @property
    def argument_names(self) -> list[str]:
        """The names of the arguments that are variables."""
        variables = map(match_variable, self.arguments.items if self.arguments else ())
        return [variable.name for variable in variables if variable]

    @property
    def is_probabilistic(self) -> bool:
        """Whether its arguments name random variables, and are not parameters: p(x), E[x] or E_t[x]."""
        is_operator = self.name in PROBABILITY_NAMES or get_stem(self.identifier) in EXPECTATION_STEMS
        return is_operator and self.arguments is not None

    @property
    def prime_count(self) -> int:
        return sum(map(_is_prime, self.identifier.scripts))

    def remove_primes(self) -> DefinitionTarget:
        nodes = (node for node in self.identifier.children if not _is_prime(node))
        return DefinitionTarget(make_factor(*nodes), self.arguments)


def _is_prime(script: ParseNode) -> bool:
    return unparse_node(script) in ("'", "^'")


@dataclass(frozen=True, eq=False)
class Definition:
    target: DefinitionTarget
    values: tuple[Side, ...]
    """The other sides of its chain, last first."""
    statement: Statement
    line: int

    @cached_property
    def is_setting(self) -> bool:
        """Whether it assigns a literal, as `t = 1` does. A setting's scope is the rest of its paragraph."""
        tree = self.values[-1].tree
        if tree is None or self.statement.kind is SpanKind.LET or len(self.values) > 1:
            return False
        return is_literal(tree)


def is_literal(tree: ParseNode) -> bool:
    return unparse_node(tree) == "e" or all(node.kind in LITERAL_KINDS for node in tree.walk())


def match_target(tree: ParseNode | None, symbol_types: SymbolTypes) -> DefinitionTarget | None:
    match get_factors(tree) if tree else ():
        case [factor]:
            if (variable := match_variable(factor)) and unwrap_node(factor).kind is not NodeKind.GROUP:
                return DefinitionTarget(variable.identifier, is_squared=variable.is_squared)
            return DefinitionTarget(factor) if factor.atom.text == Brackets.ANGLE else None
        case [function, arguments] if not arguments.scripts:
            split, group = split_identifier(function), get_argument_group(arguments)
            if not split or not group or unparse_nodes(split.scripts) not in ("", "^(-1)"):
                return None
            if split.name.lower() in MATRIX_FUNCTION_NAMES:
                return None
            if symbol_types.is_call(split.identifier, group):
                return DefinitionTarget(make_factor(*split.identifier.children, *split.scripts), group)
    return None


def _get_equal_sides(statement: Statement) -> tuple[Side, ...]:
    """The sides up to the first operator, after the first one, that is not an equals sign."""
    ends = (index for index, relation in enumerate(statement.relations) if index and not relation.is_equation)
    return statement.sides[: next(ends, len(statement.relations)) + 1]


def find_targets(statement: Statement, symbol_types: SymbolTypes) -> dict[int, DefinitionTarget]:
    """The sides that `statement` defines, by index: its leading names, and a function that ends it."""
    match statement.first_operator:
        case RelationOperator.EQUAL:
            sides = _get_equal_sides(statement)
        case RelationOperator.IDENTICAL:
            sides = statement.sides[:2]
        case _:
            return {}
    targets, last_index = {}, len(sides) - 1
    for index, side in enumerate(sides[:-1]):
        target = match_target(side.tree, symbol_types)
        if target is None or _contains_target(sides[index + 1], target):
            break
        if _is_predefined(target, index, sides[-1], symbol_types):
            break
        targets[index] = target
    last = match_target(sides[-1].tree, symbol_types) if 0 < len(targets) < last_index else None
    if last and not last.is_builtin and get_parameters(last, sides[-2]):
        targets[last_index] = last
    return targets


def _contains_target(value: Side, target: DefinitionTarget) -> bool:
    if target.arguments is None:
        return target.key in value.names
    return target.name in value.names and target.key in value.canonical_text


def _is_predefined(target: DefinitionTarget, side_index: int, value: Side, symbol_types: SymbolTypes) -> bool:
    """Whether `target` already has a meaning, so that an equation that starts with it is a claim."""
    arguments = target.arguments
    if arguments is None:
        return target.name in CONSTANT_NAMES and (target.is_squared or not value.names)
    if target.is_builtin:
        is_constant_in_arguments = not collect_names(arguments) & value.names
        return side_index > 0 or is_constant_in_arguments or is_standard_builtin(target)
    is_instance = not all(map(match_variable, arguments.items)) and not get_parameters(target, value)
    has_formula = target.remove_primes().signature in symbol_types.parametric_signatures
    return has_formula and (is_instance or target.prime_count > 0)


def is_standard_builtin(target: DefinitionTarget) -> bool:
    """Whether no author would redefine it: Γ, a density named by a word, or one that takes a variance σ²."""
    assert target.arguments is not None
    has_variance = unparse_node(target.arguments.items[-1]).endswith("^2")
    is_word = target.identifier.atom.kind is TokenKind.WORD and target.name not in REDEFINABLE_WORDS
    return has_variance or is_word or target.name == "Gamma"


def get_parameters(target: DefinitionTarget, value: Side) -> list[Variable | None]:
    """The variable that each argument of `target` binds. Empty if `value` uses none of them."""
    if target.arguments is None or target.is_probabilistic:
        return []
    variables = [match_variable(argument) for argument in target.arguments.items]
    return variables if any(variable and variable.name in value.names for variable in variables) else []


class SymbolTable:
    def __init__(self, symbol_types: SymbolTypes, descriptions: Descriptions) -> None:
        self.types, self.descriptions = symbol_types, descriptions
        self.targets: dict[Statement, dict[int, DefinitionTarget]] = {}
        self.by_key: dict[str, list[Definition]] = defaultdict(list)
        self.by_signature: dict[str, list[Definition]] = defaultdict(list)
        self.directives_by_signature: dict[str, list[Definition]] = defaultdict(list)
        self.introductions: dict[str, list[tuple[int, int]]] = defaultdict(list)
        """For each name, the positions at which the prose introduces it as an arbitrary object."""

    def add_statement(self, statement: Statement) -> None:
        is_introduction = not statement.relations and statement.has_cue(Cue.INTRODUCTION)
        if is_introduction and (mention := match_target(statement.sides[0].tree, self.types)):
            self.introductions[mention.name].append(statement.position)
        targets = {} if statement.kind is SpanKind.CHECK else find_targets(statement, self.types)
        self.targets[statement] = targets
        sides = [side for index, side in enumerate(_get_equal_sides(statement)) if index not in targets]
        for index, target in targets.items():
            values = tuple(side for side in reversed(sides) if not _contains_target(side, target))
            if not values:
                continue
            definition = Definition(target, values, statement, statement.relations[max(index - 1, 0)].line)
            self.by_key[target.key].append(definition)
            if target.signature != target.key:
                self.by_signature[target.signature].append(definition)
            if statement.kind is SpanKind.LET:
                self.directives_by_signature[target.signature].append(definition)

    def collect_dependencies(self, names: frozenset[str]) -> frozenset[str]:
        """`names`, and transitively the names in their first definitions."""
        for _ in range(MAX_DEPENDENCY_DEPTH):
            definitions = (self.by_key[name][0] for name in names if name in self.by_key)
            names = names.union(*(definition.values[0].names for definition in definitions))
        return names

    def find_definitions(self, key: str, signature: str, statement: Statement) -> list[Definition]:
        """The definitions that `statement` may refer to, other than its own, in order of precedence."""
        definitions = [
            *_select_nearby(self.directives_by_signature.get(signature, []), statement),
            *_select_nearby(self.by_key.get(key, []), statement),
            *_select_nearby(self.by_signature.get(signature, []), statement),
        ]
        return list(dict.fromkeys(definitions))

    def select_restated(
        self, key: str, definitions: list[Definition], statement: Statement
    ) -> list[Definition]:
        """Those of `definitions` that a new value for `key` in `statement` is compared with.

        A theorem's statement is compared with the last value in its proof, and not with each step.
        """
        earlier = [other for other in definitions if other.statement.position < statement.position]
        if statement.context.is_in_theorem_statement:
            return earlier or [other for other in self.by_key[key][-1:] if other.statement is not statement]
        return [other for other in earlier if not other.statement.context.is_in_theorem_statement]


def _select_nearby(definitions: list[Definition], statement: Statement) -> list[Definition]:
    split = bisect_left(definitions, statement.position, key=lambda definition: definition.statement.position)
    earlier = definitions[max(split - MAX_NEARBY_DEFINITIONS, 0) : split][::-1]
    later = [
        definition
        for definition in definitions[split : split + MAX_NEARBY_DEFINITIONS + 1]
        if definition.statement is not statement
    ]
    where_clauses = [
        definition
        for definition in later
        if definition.statement.is_assumed and definition.statement.is_in_sentence_of(statement)
    ]
    return [*where_clauses, *earlier, *later]


def build_symbol_table(
    statements: Iterable[Statement], symbol_types: SymbolTypes, descriptions: Descriptions
) -> SymbolTable:
    table = SymbolTable(symbol_types, descriptions)
    for statement in statements:
        table.add_statement(statement)
    return table
