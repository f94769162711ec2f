"""Find the definitions that a matrix step may use, including S⁻¹ = A + B and c x = y + z."""

from typing import NamedTuple

from poolproof.latex.matrices.names import is_bold, is_nearby
from poolproof.latex.parsing.identifiers import collect_names, get_stem, match_identifier, split_identifier
from poolproof.latex.parsing.parse_tree import NodeKind, ParseNode, get_factors
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.statements import Side

IDENTITY_NAMES = frozenset({"I", "Ibold"})


class Expansion(NamedTuple):
    tree: ParseNode
    line: int
    is_inverse: bool = False
    is_ambiguous: bool = False
    """Whether another definition nearby differs."""

    @property
    def names(self) -> frozenset[str]:
        return collect_names(self.tree)


def find_expansion(document: Document, step: Step, name: str) -> Expansion | None:
    if name in step.unexpanded_names:
        return None
    candidates = [
        Expansion(tree, definition.line)
        for definition in document.symbols.find_definitions(name, name, step.statement)
        if definition.target.key == name
        and not definition.target.is_squared
        and is_nearby(definition.statement, step.statement)
        and (tree := _get_formula(definition.values[0], name))
    ]
    for equation in document.constraints.get(name, [])[::-1]:
        if equation.statement is step.statement or not is_nearby(equation.statement, step.statement):
            continue
        relation = equation.relation
        if not (tree := _get_formula(relation.right, name)):
            continue
        if _is_inverse_of(relation.left, name):
            candidates.append(Expansion(tree, relation.line, is_inverse=True))
        elif coefficient := _match_coefficient(relation.left, name):
            candidates.append(
                Expansion(ParseNode(NodeKind.FRACTION, "frac", (tree, coefficient)), relation.line)
            )
    if not candidates:
        return None
    return candidates[0]._replace(is_ambiguous=len({candidate.tree for candidate in candidates}) > 1)


def _get_formula(value: Side, name: str) -> ParseNode | None:
    """A literal, I or another name is a special case, which could hide an error."""
    names = value.names - IDENTITY_NAMES
    is_formula = names and name not in names and value.canonical_text.strip("()") not in names
    return value.tree if is_formula else None


def _is_inverse_of(side: Side, name: str) -> bool:
    split = split_identifier(side.tree) if side.tree else None
    return split is not None and split.name == name and unparse_nodes(split.scripts) == "^(-1)"


def _match_coefficient(side: Side, name: str) -> ParseNode | None:
    """The c of c **x**, where **x** is `name` and c is a lowercase scalar."""
    match get_factors(side.tree) if side.tree else ():
        case [coefficient, array] if match_identifier(coefficient) and unparse_node(array) == name:
            is_scalar = get_stem(coefficient)[0].islower() and not is_bold(coefficient)
            return coefficient if is_scalar and is_bold(array) else None
    return None
