"""Translate a step's names and declarations, with the members of plates as entries of vectors."""

import re
from dataclasses import dataclass, field
from typing import override

from sympy import Expr, IndexedBase, Sum, Symbol, sqrt

from poolproof.distributions import Uniform
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.builders import require_small_constants
from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.models.families import (
    AMBIGUOUS_FAMILIES,
    SPREAD_CONVENTIONS,
    Alternatives,
    Term,
    has_squared_spread,
    require_terms,
)
from poolproof.latex.models.scope import Plate, Scope
from poolproof.latex.parsing.identifiers import get_stem
from poolproof.latex.parsing.parse_tree import ParseNode
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.name_resolution import Resolver
from poolproof.latex.semantics.random_variables import MAX_ANCESTORS, RandomVariable
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.environment import Environment, VectorIndex
from poolproof.latex.translation.translator import Translator

type Key = Symbol | IndexedBase
MATRIX_NAME = re.compile(r"[A-MO-Z](_.*)?")
"""In a normal's parameters, such a name is likely to be a matrix. N is a count."""


class PlateRequiredError(Exception):
    """The step is about several members of a plate, so one scalar cannot stand for them."""


@dataclass(frozen=True)
class Node:
    """A random variable of the step's model."""

    declaration: RandomVariable
    terms: list[Term[Expr]]
    plate: tuple[Symbol, Expr] | None
    """The index and the size."""

    @property
    def symbols(self) -> set[Key]:
        parts = [part for term in self.terms for part in (term.weight, *term.arguments)]
        return set().union(*map(get_free_symbols, parts)) - set(self.plate[:1] if self.plate else ())


@dataclass
class ModelRecord:
    """Shared by a translator and its forks."""

    declarations: dict[Key, RandomVariable] = field(default_factory=dict)
    """The random variables that have been mentioned."""
    nodes: dict[Key, Node] = field(default_factory=dict)
    plate_sizes: dict[IndexedBase, Expr] = field(default_factory=dict)
    ambiguities: set[Alternatives] = field(default_factory=set)
    has_squared_spread: bool = False
    caveats: list[str] = field(default_factory=list)


class VariableTranslator(Translator):
    """Without `uses_plates`, y_i is one scalar variable, which is exact for a step about one member."""

    def __init__(
        self, resolver: Resolver, options: TranslationOptions, scope: Scope, uses_plates: bool
    ) -> None:
        super().__init__(resolver, options)
        self.scope, self.uses_plates = scope, uses_plates
        self.model = ModelRecord()

    def get_key(self, variable: RandomVariable) -> Key:
        key: Key
        if self.uses_plates and variable in self.scope.table.plates:
            key = self.create_vector(variable.stem, variable)
        else:
            key = Symbol(f"{variable.name}^2" if variable.variable.is_squared else variable.name)
        self.model.declarations[key] = variable
        return key

    def create_vector(self, name: str, variable: RandomVariable) -> IndexedBase:
        """A vector with an entry for each member of the plate of `variable`."""
        if not self.uses_plates:
            raise PlateRequiredError
        self.model.plate_sizes[IndexedBase(name)] = self.translate_tree(
            self.scope.table.plates[variable].size
        )
        return IndexedBase(name)

    def get_node(self, key: Key) -> Node:
        if key not in self.model.nodes:
            if len(self.model.nodes) >= MAX_ANCESTORS:
                raise LimitExceededError(f"its model has more than {MAX_ANCESTORS} random variables")
            self.model.nodes[key] = self._translate_declaration(key, self.model.declarations[key])
        return self.model.nodes[key]

    def translate_terms(self, tree: ParseNode, environment: Environment) -> list[Term[Expr]]:
        terms = require_terms(tree)
        self.model.ambiguities.update(filter(None, (AMBIGUOUS_FAMILIES.get(term.family) for term in terms)))
        self.model.has_squared_spread |= any(map(has_squared_spread, terms))
        values = [term.map_parts(lambda part: self.translate_tree(part, environment)) for term in terms]
        for term in values:
            # A vague normal prior has a large variance, which is in no exponent or factorial.
            if not (term.family and term.family.is_normal):
                require_small_constants(*term.arguments)
        return values

    def _translate_declaration(self, key: Key, variable: RandomVariable) -> Node:
        environment, plate = Environment(), None
        if isinstance(key, IndexedBase):
            index_name, size = self.scope.table.plates[variable].index_name, self.model.plate_sizes[key]
            index, environment = environment.bind_variable(index_name, is_index=True)
            environment, plate = environment.bind_vector_index(index, VectorIndex(index, size)), (index, size)
        definitions = self.record.used_definitions
        node = Node(
            variable, self.translate_terms(variable.relation.right.require_tree(), environment), plate
        )
        if variable.is_directive:
            return node
        is_normal = any(AMBIGUOUS_FAMILIES.get(term.family) is SPREAD_CONVENTIONS for term in node.terms)
        has_matrix = any(MATRIX_NAME.fullmatch(s.name) for s in node.symbols - self.model.declarations.keys())
        prose = variable.statement.context.recent_prose
        if "discrete" in prose and node.terms[0].family is Uniform:
            raise UnsupportedNotationError(
                "a discrete uniform distribution is supported only on a listed set"
            )
        is_multivariate = is_normal and (has_matrix or "multivariate" in prose)
        if is_multivariate or self.symbol_types.is_array(variable.variable.identifier):
            raise UnsupportedNotationError(f"{variable.name} may be a random vector, which is not supported")
        if names := sorted(self.record.used_definitions.keys() - definitions.keys()):
            self.model.caveats.append(f"{names[0]} may be a free parameter of the model")
        return node

    @override
    def _translate_name(self, identifier: ParseNode, environment: Environment) -> Expr:
        name, stem = unparse_node(identifier), get_stem(identifier)
        if name in environment.values:
            return environment.values[name]
        variable = self.scope.variables.get(name)
        plate_variable = self.find_plate_variable(stem)
        if plate_variable and (variable is None or variable in self.scope.table.plates):
            if name.startswith(f"{stem}_") and identifier.subscript:
                return self._translate_member(stem, identifier.subscript, plate_variable, environment)
            if name == f"{stem}bar":
                return self._translate_mean(identifier, plate_variable)
        if variable is None:
            return super()._translate_name(identifier, environment)
        key = self.get_key(variable)
        return sqrt(key) if variable.variable.is_squared else key

    def find_plate_variable(self, stem: str) -> RandomVariable | None:
        """The plate of the y_i or, since lowercase letters stand for values, that of the Y_i."""
        return self.scope.plate_variables.get(stem) or self.scope.plate_variables.get(stem.upper())

    def _translate_member(
        self, stem: str, subscript: ParseNode, variable: RandomVariable, environment: Environment
    ) -> Expr:
        plate: Plate = self.scope.table.plates[variable]
        index_name = unparse_node(subscript)
        if not self.uses_plates and index_name == plate.index_name and index_name not in environment.values:
            return self.get_key(variable) if stem == variable.stem else Symbol(f"{stem}_{index_name}")
        index = environment.values.get(index_name)
        if index is None and not index_name.isdecimal() and index_name != unparse_node(plate.size):
            raise UnsupportedNotationError(f"the member {stem}_{index_name} of a plate is not supported")
        if index_name == "0":  # θ_0 is a hyperparameter.
            return Symbol(f"{stem}_0")
        vector = self.create_vector(stem, variable)
        if stem == variable.stem:
            self.get_key(variable)
        if index is None:
            if index_name.isdecimal():
                self.model.caveats.append(f"the plate may have no member {stem}_{index_name}")
            return vector[self.translate_tree(subscript)]
        if environment.vector_indices.get(index) != VectorIndex(index, self.model.plate_sizes[vector]):
            raise UnsupportedNotationError(
                f"{index_name} does not run over the whole plate of {variable.name}"
            )
        return vector[index]

    def _translate_mean(self, identifier: ParseNode, variable: RandomVariable) -> Expr:
        stem = get_stem(identifier)
        vector = self.create_vector(stem, variable)
        if stem == variable.stem:
            self.get_key(variable)
        size, index = self.model.plate_sizes[vector], Symbol(self.scope.table.plates[variable].index_name)
        self.add_note(f"{unparse_node(identifier)} taken as the mean of the {stem}_{index}")
        return Sum(vector[index], (index, 1, size)) / size
