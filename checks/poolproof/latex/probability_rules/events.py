"""Read the argument of a probability, or the condition of a moment, as an event."""

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.parsing.identifiers import match_identifier
from poolproof.latex.parsing.parse_tree import (
    Brackets,
    Factors,
    NodeKind,
    ParseNode,
    convert_to_factor,
    make_factor,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes
from poolproof.latex.probability_rules.nodes import Assignment, Complement, Intersection, OpaqueEvent

EVENT_BRACKETS = (Brackets.ROUND, Brackets.SQUARE, Brackets.CURLY, Brackets.TEX_GROUP)
COMPLEMENT_SCRIPTS = ("^c", "^C")
CONDITION_SEPARATORS = ("|", ";")


def split_nodes(nodes: Factors, *separators: str) -> list[list[ParseNode]]:
    """Split the children of a group at each of `separators`."""
    parts: list[list[ParseNode]] = [[]]
    for node in nodes:
        if node.kind is TokenKind.SEPARATOR and node.text in separators:
            parts.append([])
        else:
            parts[-1].append(node)
    return parts


def split_condition(group: ParseNode) -> tuple[list[ParseNode], Intersection]:
    """The children of `group` before its bar, and the event after it."""
    subject, *conditions = split_nodes(group.children, *CONDITION_SEPARATORS)
    return subject, Intersection(tuple(event for nodes in conditions for event in build_events(nodes).events))


def build_events(nodes: Factors) -> Intersection:
    """A list such as y_1, …, y_n is one variable."""
    parts = split_nodes(nodes, ",")
    while index := next(
        (index for index in range(1, len(parts) - 1) if unparse_nodes(parts[index]) == "…"), 0
    ):
        parts[index - 1 : index + 2] = [[node for part in parts[index - 1 : index + 2] for node in part]]
    return Intersection(tuple(map(_build_event, parts)))


def _build_event(nodes: Factors) -> AstNode:
    unions, intersections = split_nodes(nodes, "∪"), split_nodes(nodes, "∩")
    if len(unions) > 1 and len(intersections) > 1:
        raise UnsupportedNotationError("∩ and ∪ without brackets are ambiguous")
    if len(unions) > 1:
        return Complement(Intersection(tuple(Complement(_build_event(part)) for part in unions)))
    if len(intersections) > 1:
        return Intersection(tuple(map(_build_event, intersections)))
    if len(nodes) == 1 and (event := _match_single_event(convert_to_factor(nodes[0]))):
        return event
    if len(nodes) == 3 and nodes[1].text == RelationOperator.EQUAL:
        variable, value = match_identifier(nodes[0]), match_identifier(nodes[2])
        if variable and value and unparse_node(value)[0].islower():
            return Assignment(unparse_node(value), unparse_node(variable))
    letters = frozenset[str]().union(*(node.letters for node in nodes))
    if not letters:
        raise UnsupportedNotationError(f"`{unparse_nodes(nodes)}` is not an event")
    return OpaqueEvent(unparse_nodes(nodes), letters)


def _match_single_event(factor: ParseNode) -> AstNode | None:
    if factor.scripts and unparse_node(factor.scripts[-1]) in COMPLEMENT_SCRIPTS:
        return Complement(_build_event([make_factor(*factor.children[:-1])]))
    if identifier := match_identifier(factor):
        return Assignment(unparse_node(identifier))
    atom = unwrap_node(factor.atom)
    if atom.kind is NodeKind.GROUP and atom.text in EVENT_BRACKETS and not factor.scripts:
        return build_events(atom.children)
    return None
