"""The readings of a rule of probability: for every joint distribution, or else under an independence."""

from collections.abc import Iterator

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing.ast import VariantSelection
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.probability_rules import prose
from poolproof.latex.probability_rules.false_positive_filters import (
    has_related_events,
    is_claimed_generally,
    is_misstated_rule,
    is_pure_rule,
)
from poolproof.latex.probability_rules.joint_distribution import Independence, generate_independences
from poolproof.latex.probability_rules.nodes import (
    Marginalization,
    Moment,
    PartitionSum,
    Probability,
    find_nodes,
)
from poolproof.latex.probability_rules.rule import Rule, are_close
from poolproof.latex.probability_rules.rule_builder import (
    DENSITY_STEMS,
    MOMENT_KINDS,
    PROBABILITY_STEMS,
    RuleBuilder,
)
from poolproof.latex.probability_rules.variables import collect_event_names, infer_variables
from poolproof.latex.readings import Reading
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.translation.proportionality import find_proportionality_names

OPERATOR_STEMS = frozenset({*MOMENT_KINDS, *PROBABILITY_STEMS, *DENSITY_STEMS})
SUPPORT_ASSUMPTION = "the limits cover every value of the variable"
PARTITION_ASSUMPTION = "the events in the sum are a partition"
MAX_INDEPENDENCES = 24
"""The number of statements about a pair among four variables."""


def generate_rule_readings(document: Document, step: Step) -> Iterator[Reading]:
    """Yield nothing for a fact about particular variables, which only a model or a definition can decide."""
    variants = VariantSelection()
    try:
        rule = _build_rule(document, step, variants)
        if rule is None:
            return
        holds_generally = are_close(*rule.probe_sides())
    except UnsupportedNotationError:
        return
    if holds_generally:
        yield _create_reading(step, rule)
        return
    if has_related_events(rule):
        return
    is_pure = not variants.queried and is_pure_rule(document, step, rule)
    if is_pure and is_claimed_generally(step, rule):
        yield _create_reading(step, rule)
    elif independences := _find_independences(rule):
        stated = [
            other for other in independences if prose.is_independence_stated(document, step.statement, other)
        ]
        yield _create_reading(step, rule, (stated or independences)[0], is_stated=bool(stated))
    elif is_pure and is_misstated_rule(step, rule):
        yield _create_reading(step, rule)


def _build_rule(document: Document, step: Step, variants: VariantSelection) -> Rule | None:
    relation = step.relation
    if not relation.is_parsed or not (
        relation.is_equation or relation.operator is RelationOperator.PROPORTIONAL
    ):
        return None
    trees = relation.left.require_tree(), relation.right.require_tree()
    if not any(node.text in OPERATOR_STEMS for tree in trees for node in tree.walk()):
        return None
    left, right = map(RuleBuilder(document.symbols.types, variants, trees).build_expression, trees)
    moments, probabilities = find_nodes(Moment, left, right), find_nodes(Probability, left, right)
    if not (moments or probabilities) or left == right:
        return None
    # That ∫ p(x) dx = 1 is a claim about the formula for p.
    is_one_sided = not (find_nodes(Probability, left) and find_nodes(Probability, right))
    if is_one_sided and not moments and find_nodes(Marginalization, left, right):
        return None
    variables = infer_variables(left, right)
    if relation.is_equation:
        return Rule(left, right, variables)
    candidates = find_proportionality_names(document, step)
    if not candidates or not candidates[0] <= variables.by_name.keys():
        return None
    varying_names = candidates[0] & collect_event_names(left, right)
    return Rule(left, right, variables, tuple(sorted(varying_names))) if varying_names else None


def _find_independences(rule: Rule) -> list[Independence]:
    """Those under which `rule` holds, among the simplest MAX_INDEPENDENCES and mutual independence."""
    candidates = list(generate_independences(list(rule.variables.sizes)))
    if not candidates or not are_close(*rule.probe_sides(candidates[-1])):
        return []
    holding = [other for other in candidates[:-1][:MAX_INDEPENDENCES] if are_close(*rule.probe_sides(other))]
    return [*holding, candidates[-1]]


def _create_reading(
    step: Step, rule: Rule, independence: Independence | None = None, is_stated: bool = False
) -> Reading:
    variables, relation = rule.variables, step.relation
    notes = [f"a rule for any finite joint distribution of {', '.join(variables.sizes)}"]
    if variables.constants:
        notes.append(f"constants: {', '.join(sorted(variables.constants))}")
    assumptions: list[str] = []
    if independence:
        (notes if is_stated else assumptions).append(str(independence))
    if any(node.has_limits for node in find_nodes(Marginalization, rule.left, rule.right)):
        assumptions.append(SUPPORT_ASSUMPTION)
    if find_nodes(PartitionSum, rule.left, rule.right) and not prose.mentions_partition(step.statement):
        assumptions.append(PARTITION_ASSUMPTION)
    statement = f"{relation.left.canonical_text} {relation.operator} {relation.right.canonical_text}"
    return Reading(
        rule.build_claim(independence),
        tuple(notes),
        assumption=" and ".join(assumptions),
        general_statement=statement,
    )
