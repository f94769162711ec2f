"""Infer from the notation which names of a rule are random variables, values, events and constants."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields
from math import prod

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES
from poolproof.latex.parsing.token_table import GREEK
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.probability_rules.nodes import (
    ArbitraryFunction,
    Assignment,
    Indicator,
    Marginalization,
    Moment,
    OpaqueEvent,
    PartitionSum,
    Probability,
    find_nodes,
)

COEFFICIENT_NAMES = frozenset({"a", "b", "c", "d", "k", "alpha", "beta"})
PARAMETER_NAMES = COEFFICIENT_NAMES | {"n", "m", "t", "lambda", "mu", "sigma"}
NUMERIC_VALUE_COUNT = 3
"""With two values every function of a variable is linear, so false rules would hold."""
MAX_OUTCOMES = 36
"""Bounds the size of the claim: it admits three numeric variables, or five binary ones."""


@dataclass(frozen=True)
class Variables:
    sizes: Mapping[str, int]
    """The number of values of each variable."""
    by_name: Mapping[str, str]
    """The variable of each name that is not a constant: X for X, x and the dummy x'."""
    random_names: frozenset[str]
    """The names that a moment averages over."""
    constants: frozenset[str]


def collect_numeric_names(*roots: AstNode) -> set[str]:
    names = {unparse_node(node.identifier) for node in find_nodes(ast.Name, *roots)} - CONSTANT_NAMES
    return names.union(*(node.argument_names for node in find_nodes(ArbitraryFunction, *roots)))


def collect_event_names(*roots: AstNode) -> set[str]:
    names = {node.value_name for node in find_nodes(Assignment, *roots)}
    return names | {node.text for node in find_nodes(OpaqueEvent, *roots)}


def walk_outside_moments(root: AstNode) -> Iterator[AstNode]:
    """Like `walk`, but the descendants of a moment are omitted."""
    yield root
    if not isinstance(root, Moment):
        for attribute in fields(root):
            value = getattr(root, attribute.name)
            for child in value if isinstance(value, tuple) else (value,):
                if isinstance(child, AstNode):
                    yield from walk_outside_moments(child)


def collect_free_names(*roots: AstNode) -> set[str]:
    """The names on which the value depends: those outside every moment, and those in conditions."""
    names: set[str] = set()
    for node in (node for root in roots for node in walk_outside_moments(root)):
        if isinstance(node, Moment):
            names |= collect_event_names(node.condition)
        elif isinstance(node, ast.Name | ArbitraryFunction):
            names |= collect_numeric_names(node)
    return names


def infer_variables(*sides: AstNode) -> Variables:
    numeric_names, event_names = collect_numeric_names(*sides), collect_event_names(*sides)
    bound_names = {node.value_name for node in find_nodes(Marginalization, *sides)}
    written_variables = {node.variable_name for node in find_nodes(Assignment, *sides)} - {""}
    moments = find_nodes(Moment, *sides)
    names = event_names | written_variables | _infer_random_names(sides, moments)
    by_name = {name: name for name in names} | _find_aliases(sides, names, bound_names)
    if unknown := bound_names - event_names:
        raise UnsupportedNotationError(f"{min(unknown)} is summed over, but has no distribution")
    for event in find_nodes(OpaqueEvent, *sides):
        if any(set(re.findall(r"[A-Za-z]+", name)) & event.letters for name in bound_names):
            raise UnsupportedNotationError(f"`{event.text}` depends on a variable that is summed over")
    for node in find_nodes(PartitionSum, *sides):
        index_name = node.value_name[2:]
        body_names = collect_numeric_names(node.body) | collect_event_names(node.body)
        if any(index_name in re.findall(r"[A-Za-z]+", name) for name in body_names - {node.value_name}):
            raise UnsupportedNotationError(f"several names depend on the index {index_name}")
    numeric_variables = {by_name[name] for name in numeric_names & names}
    sizes = {
        variable: NUMERIC_VALUE_COUNT if variable in numeric_variables else 2
        for variable in sorted(set(by_name.values()))
    }
    labels = {node.label for node in find_nodes(Probability, *sides)} - {""}
    sizes |= dict.fromkeys(sorted(labels), 2)
    if prod(sizes.values()) > MAX_OUTCOMES:
        raise UnsupportedNotationError(f"the joint distribution has more than {MAX_OUTCOMES} outcomes")
    moment_labels = {moment.label for moment in moments}
    has_implicit_measure = not all(moment.averaged_names for moment in moments)
    if len(moment_labels) > 1 or (labels and has_implicit_measure):
        raise UnsupportedNotationError("moments under several distributions are not supported")
    # The A of P(A | Y), and any compound event, stays fixed under an expectation.
    subjects = [
        node.event for side in sides for node in side.walk() if isinstance(node, Probability | Indicator)
    ]
    fixed_names = {name for name in collect_event_names(*subjects) - numeric_names if _is_capital(name)}
    fixed_names |= {node.text for node in find_nodes(OpaqueEvent, *sides)}
    random_names = frozenset(name for name in names - fixed_names if by_name[name] == name)
    for moment in moments:
        listed_names = moment.averaged_names | collect_event_names(moment.condition)
        if moment.averaged_names and not collect_free_names(*moment.arguments) & random_names <= listed_names:
            raise UnsupportedNotationError("an expectation over only some of the variables is not supported")
    return Variables(sizes, by_name, random_names, frozenset(numeric_names - names))


def _is_capital(name: str) -> bool:
    return name[0].isupper() and not name[1:2].islower()


def _infer_random_names(sides: tuple[AstNode, ...], moments: list[Moment]) -> set[str]:
    """A name under a moment is random, unless it is a conventional parameter or is factored out."""
    outer_names, random_names = collect_free_names(*sides), set[str]()
    for moment in moments:
        random_names |= moment.averaged_names
        for argument in moment.arguments:
            names = collect_numeric_names(argument)
            inferred = {
                name
                for name in names
                if _is_capital(name) or not (name in outer_names or name in PARAMETER_NAMES)
            }
            is_parametric = len(names) > 1 and names <= {*PARAMETER_NAMES, *GREEK.values()} & outer_names
            random_names |= inferred if inferred or is_parametric else names - PARAMETER_NAMES or names
    return random_names


def _find_aliases(sides: tuple[AstNode, ...], names: set[str], bound_names: set[str]) -> dict[str, str]:
    """The variable of each name that denotes a value of another: x of X, a bound θ' of θ, B_j of B_i."""
    aliases: dict[str, str] = {}
    for node in find_nodes(Assignment, *sides):
        if (
            node.variable_name
            and aliases.setdefault(node.value_name, node.variable_name) != node.variable_name
        ):
            raise UnsupportedNotationError(f"{node.value_name} is a value of two variables")
    cell_names = {node.value_name for node in find_nodes(PartitionSum, *sides)}
    joint_names = [collect_event_names(node) for node in find_nodes(Probability, *sides)]
    for name in sorted(names - aliases.keys()):
        base = name.rstrip("'") if name in bound_names else name
        siblings = sorted(
            other for other in names - bound_names if name in cell_names and other[:2] == name[:2]
        )
        for candidate in (base[:1].upper() + base[1:], base, *siblings):
            is_joint = any({name, candidate} <= group for group in joint_names)
            if candidate != name and candidate in names and not is_joint:
                aliases.setdefault(name, aliases.get(candidate, candidate))
    free_variables = [variable for name, variable in aliases.items() if name not in bound_names]
    if len(set(free_variables)) < len(free_variables) or aliases.keys() & set(aliases.values()):
        raise UnsupportedNotationError("several fixed values of one variable are not supported")
    return aliases
