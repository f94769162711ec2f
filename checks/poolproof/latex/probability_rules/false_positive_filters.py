"""Decide whether a rule that fails for a general distribution may still be true of the author's."""

from collections.abc import Iterator
from itertools import chain

from poolproof.latex.extraction.spans import SpanKind
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.probability_rules import prose
from poolproof.latex.probability_rules.joint_distribution import Independence
from poolproof.latex.probability_rules.nodes import (
    ArbitraryFunction,
    Assignment,
    Complement,
    Marginalization,
    Moment,
    MomentKind,
    OpaqueEvent,
    PartitionSum,
    Probability,
    find_nodes,
)
from poolproof.latex.probability_rules.rule import Rule, are_close
from poolproof.latex.probability_rules.variables import (
    COEFFICIENT_NAMES,
    collect_event_names,
    collect_free_names,
    collect_numeric_names,
    walk_outside_moments,
)
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.statements import Statement


def is_pure_rule(document: Document, step: Step, rule: Rule) -> bool:
    """Whether nothing in `rule` refers to a particular distribution, function or constant."""
    sides, variables = (rule.left, rule.right), rule.variables
    left_variables, right_variables = (
        {
            variables.by_name[name]
            for name in collect_numeric_names(side) | collect_event_names(side)
            if name in variables.by_name
        }
        for side in sides
    )
    moments, probabilities = find_nodes(Moment, *sides), find_nodes(Probability, *sides)
    bound_names = {node.value_name for node in find_nodes(Marginalization, *sides)}
    # A conditioning variable may be introduced on one side, as in the law of total variance.
    auxiliary_names = bound_names | collect_event_names(*(node.condition for node in moments))
    auxiliary_names |= {
        node.event.value_name for node in find_nodes(Complement, *sides) if isinstance(node.event, Assignment)
    }
    defined_names = _collect_defined_names(document, step.statement)
    function_names = {node.name for node in find_nodes(ArbitraryFunction, *sides)}
    return (
        all(find_nodes(Moment, side) or find_nodes(Probability, side) for side in sides)
        and left_variables ^ right_variables <= {variables.by_name[name] for name in auxiliary_names}
        and variables.constants <= COEFFICIENT_NAMES
        and not (collect_numeric_names(*sides) | function_names) & defined_names
        and (bool(moments) or not function_names)
        and not any(node.averaged_names for node in moments)
        and not any(node.label for node in probabilities)
        and not any(
            node.has_limits or isinstance(node, PartitionSum) for node in find_nodes(Marginalization, *sides)
        )
        and not (collect_free_names(*sides) & variables.random_names) - auxiliary_names
    )


def is_claimed_generally(step: Step, rule: Rule) -> bool:
    """Whether the author cannot be relying on independence or on any other special case."""
    statement = step.statement
    if _introduces_covariance(rule):
        return not prose.is_restricted(statement)
    return prose.is_claimed_universally(statement) and not prose.mentions_special_case(statement)


def is_misstated_rule(step: Step, rule: Rule) -> bool:
    """Whether `rule`, which fails under independence too, holds in no other common special case."""
    sides = (rule.left, rule.right)
    if rule.varying_names or prose.mentions_special_case(step.statement):
        return False
    is_named = prose.is_named_rule(step.statement)
    if find_nodes(Moment, *sides):
        is_explained = are_close(*rule.probe_sides(_get_mutual_independence(rule), is_centered=True))
        return is_named and not step.is_continuation and _has_common_subject(rule) and not is_explained
    probabilities = find_nodes(Probability, *sides)
    is_factorization = any(node.condition.events for node in probabilities) and not find_nodes(
        Complement, *sides
    )
    stems = {variable.partition("_")[0].rstrip("'") for variable in rule.variables.sizes}
    # Variables such as x and x' are often identically distributed.
    is_distinct = len(stems) == len(rule.variables.sizes)
    if not (is_named or (is_factorization and is_distinct and len(probabilities) > 2)):
        return False
    return (is_named and not step.is_continuation) or not any(_probe_flat_priors(rule))


def _collect_defined_names(document: Document, statement: Statement) -> set[str]:
    """The names defined earlier in the section of `statement`, in its paragraph or by a directive."""
    names = set()
    for definition in chain.from_iterable(document.symbols.by_key.values()):
        origin = definition.statement
        is_earlier = (
            origin.context.section == statement.context.section and origin.position < statement.position
        )
        if is_earlier or origin.is_in_paragraph_of(statement) or origin.kind is SpanKind.LET:
            names.add(definition.target.name)
    return names


def _get_mutual_independence(rule: Rule) -> Independence:
    return Independence(tuple(rule.variables.sizes))


def _probe_flat_priors(rule: Rule) -> Iterator[bool]:
    """For each variable, whether the rule holds if it is uniform, with its mass kept or dropped."""
    for variable, size in rule.variables.sizes.items():
        left, right = rule.probe_sides(_get_mutual_independence(rule), uniform_variable=variable)
        yield any(are_close(left, right * scale) for scale in (1, size, 1 / size))


def has_related_events(rule: Rule) -> bool:
    """Whether a compound event shares a letter with another variable, so that they are not arbitrary."""
    events = set(find_nodes(OpaqueEvent, rule.left, rule.right))
    stems = {
        name.partition("_")[0].lower()
        for name in rule.variables.by_name.keys() - {event.text for event in events}
    }
    letters = [*stems, *(letter.lower() for event in events for letter in event.letters)]
    return bool(events) and len(set(letters)) < len(letters)


def _introduces_covariance(rule: Rule) -> bool:
    """Whether a sum on the right side gains Cov(X, Y), which nobody writes for independent variables."""

    def has_covariance(side: AstNode) -> bool:
        return any(
            node.kind is MomentKind.COVARIANCE
            and all(isinstance(argument, ast.Name) for argument in node.arguments)
            and len(set(node.arguments)) == 2
            for node in find_nodes(Moment, side)
        )

    is_pair = len(rule.variables.sizes) == 2
    is_expanded = isinstance(rule.right, ast.Add) and has_covariance(rule.right)
    is_entire = (
        isinstance(rule.left, Moment)
        and len(collect_numeric_names(rule.left) - rule.variables.constants) == 2
    )
    return is_pair and is_expanded and is_entire and not has_covariance(rule.left)


def _has_common_subject(rule: Rule) -> bool:
    """Whether no conditional moment has been replaced by its value, as in Var X = E[Y] + Var E[X | Y]."""
    sides = (rule.left, rule.right)
    outermost = [node for side in sides for node in walk_outside_moments(side) if isinstance(node, Moment)]
    if not any(node.condition.events for node in find_nodes(Moment, *sides)):
        return True
    return bool(set.intersection(*map(collect_numeric_names, outermost)))
