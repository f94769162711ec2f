"""How a document uses each name: as a scalar, a function, a matrix or a variable of integration."""

import string
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

from poolproof.latex.parsing.identifiers import (
    CONSTANT_NAMES,
    collect_names,
    get_stem,
    is_transposed,
    match_identifier,
    match_variable,
    split_identifier,
)
from poolproof.latex.parsing.operator_scope import is_integral_sign
from poolproof.latex.parsing.parse_tree import (
    Brackets,
    Factors,
    NodeKind,
    ParseNode,
    convert_to_factor,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node

RESERVED_FUNCTION_NAMES = ("Phi", "Gamma")
"""Before a bracket these are always functions, even if the document also uses them as scalars."""
CONVENTIONAL_FUNCTION_NAMES = ("f", "g", "h")
PROBABILITY_NAMES = ("p", "P", "Pr")
MATRIX_STEMS = ("Sigma", "Lambda")
MATRIX_FUNCTION_NAMES = ("tr", "trace", "det", "vec", "diag", "rank")
CAPITAL_LETTERS = frozenset(string.ascii_uppercase)


@dataclass
class SymbolTypes:
    possible_matrices: set[str] = field(default_factory=set)
    """Names in a section that mentions matrices, unless the prose calls them numbers."""
    scalar_names: set[str] = field(default_factory=set)
    """Names that occur without a following bracket."""
    function_names: set[str] = field(default_factory=set)
    """Names that occur before an argument list."""
    defined_function_names: set[str] = field(default_factory=set)
    parametric_signatures: set[str] = field(default_factory=set)
    """The signatures of the functions that are defined by a formula in their parameters."""
    array_names: set[str] = field(default_factory=set)
    integration_variables: set[str] = field(default_factory=set)
    distribution_parameters: set[str] = field(default_factory=set)
    shadowed_constants: set[str] = field(default_factory=set)
    """`e` or `pi`, if the document gives it a value or a domain."""

    def record_expression(self, tree: ParseNode) -> None:
        terms = [node.children for node in tree.walk() if node.kind is NodeKind.TERM]
        has_integral = any(map(is_integral_sign, tree.walk()))
        for factors in terms:
            self._record_term(factors)
            if has_integral:
                self._record_differentials(factors)

    def _record_differentials(self, factors: Factors) -> None:
        for factor, next_factor in pairwise(factors):
            if unparse_node(factor) == "d" and (variable := match_variable(next_factor)):
                self.integration_variables.add(variable.name)

    def _record_term(self, factors: Factors) -> None:
        has_transpose = any(map(is_transposed, factors))
        for factor, next_factor in zip(factors, [*factors[1:], None], strict=True):
            if has_transpose and factor.is_factor:
                self._record_matrix_factor(factor)
            if not factor.is_factor or not (split := split_identifier(factor)):
                continue
            name, group = split.name, get_argument_group(next_factor)
            if group is None:
                if name != "d" or next_factor is None or not split_identifier(next_factor):
                    self.scalar_names.add(name)
            elif _is_argument_list(group) and not split.scripts:
                self.function_names.add(name)
            if group and name.lower() in MATRIX_FUNCTION_NAMES:
                self._add_matrices(collect_names(group))

    def _record_matrix_factor(self, factor: ParseNode) -> None:
        split = split_identifier(factor)
        if split and is_transposed(factor):
            self.array_names.add(split.name)
        if factor.atom.kind is not TokenKind.WORD and (split or is_transposed(factor)):
            self._add_matrices(collect_names(factor) - {"T"})

    def _add_matrices(self, names: Iterable[str]) -> None:
        self.array_names.update(name for name in names if name[0].isupper())

    def record_membership(self, member: ParseNode, space: ParseNode) -> None:
        """A member of ℝⁿ is an array."""
        dimension = convert_to_factor(space).superscript
        has_dimension = dimension is not None and unwrap_node(dimension).kind is not TokenKind.MARK
        if has_dimension and get_stem(space) == "Rbb":
            self.array_names.update(collect_names(member))

    def record_distribution(self, distribution: ParseNode) -> None:
        if group := get_argument_group(distribution.children[-1].children[-1]):
            variables = map(match_variable, group.items)
            self.distribution_parameters.update(variable.name for variable in variables if variable)

    def is_array(self, identifier: ParseNode) -> bool:
        is_bold = any(node.kind is NodeKind.ACCENT and node.text == "bold" for node in identifier.walk())
        return is_bold or unparse_node(identifier) in self.array_names or get_stem(identifier) in MATRIX_STEMS

    def can_be_matrix_product(self, *factors: ParseNode) -> bool:
        splits = (split_identifier(factor) if factor.is_factor else None for factor in factors)
        return all(
            split and split.name in self.possible_matrices and get_stem(split.identifier) in CAPITAL_LETTERS
            for split in splits
        )

    def contains_array(self, root: ParseNode) -> bool:
        splits = (split_identifier(node) for node in root.walk() if node.is_factor)
        return any(split and self.is_array(split.identifier) for split in splits)

    def is_call(self, identifier: ParseNode, group: ParseNode) -> bool:
        """Whether `identifier` followed by `group` is a function call and not a product."""
        name = unparse_node(identifier)
        if _is_argument_list(group) or name in RESERVED_FUNCTION_NAMES:
            return True
        if name in CONSTANT_NAMES or (name in self.scalar_names and name not in self.function_names):
            return False
        if name not in self.scalar_names or name in CONVENTIONAL_FUNCTION_NAMES:
            return True
        is_defined = name in self.defined_function_names and name not in PROBABILITY_NAMES
        return is_defined or identifier.atom.kind is TokenKind.WORD


def get_argument_group(factor: ParseNode | None) -> ParseNode | None:
    """The round or square group that `factor` starts with, unless it is a binomial or has two limits."""
    if factor is None or not factor.is_factor or (factor.subscript and factor.superscript):
        return None
    atom = unwrap_node(factor.atom)
    is_group = atom.kind is NodeKind.GROUP and atom.text in (Brackets.ROUND, Brackets.SQUARE)
    return atom if is_group and atom.separators != ["choose"] else None


def _is_argument_list(group: ParseNode) -> bool:
    """A multiplier that is a single identifier or number is not written in brackets."""
    first = unwrap_node(group.children[0])
    return len(group.children) > 1 or first.kind is TokenKind.NUMBER or match_identifier(first) is not None
