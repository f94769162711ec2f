"""Translate the conditions near a step to intervals for its variables and relations between them."""

from dataclasses import dataclass, field, replace

from sympy import Abs, Expr, IndexedBase, Symbol, oo

from poolproof.claims.domains import Interval, Variable, natural, real
from poolproof.claims.relations import Chain, at_most, less
from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols
from poolproof.latex.errors import (
    CyclicDefinitionError,
    LimitExceededError,
    UnknownDependencyError,
    UnsupportedNotationError,
)
from poolproof.latex.limits import MAX_STEP_NAMES
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.semantics.assumptions import IMPLICIT_SUBJECT, Condition, ConditionTable
from poolproof.latex.semantics.statements import BinaryRelation
from poolproof.latex.translation.binders import translate_interval
from poolproof.latex.translation.context import TranslationContext
from poolproof.latex.translation.environment import Environment
from poolproof.latex.translation.intervals import (
    INTEGERS,
    POSITIVE_INTEGERS,
    get_endpoint_symbols,
    narrow_interval,
)

INTEGER_SETS = {
    "Nbb": POSITIVE_INTEGERS,
    "Nbb_0": natural,
    "Zbb_+": POSITIVE_INTEGERS,
    "Zbb^+": POSITIVE_INTEGERS,
    "Zbb": INTEGERS,
}


@dataclass
class StatedDomain:
    intervals: dict[Variable, Interval] = field(default_factory=dict)
    stated_variables: set[Variable] = field(default_factory=set)
    """The variables with a condition in scope. Any other interval only guides domain inference."""
    relations: list[Chain] = field(default_factory=list)
    unusable_conditions: list[str] = field(default_factory=list)
    """The source of each condition in scope that could not be translated."""


def collect_stated_domain(
    variables: list[Variable], table: ConditionTable, context: TranslationContext
) -> StatedDomain:
    collector, statement = _DomainCollector(context, list(variables)), context.resolver.statement
    domain_sets, is_stated = table.find_conditions(IMPLICIT_SUBJECT, statement)
    for condition in domain_sets:
        if is_stated and condition.statement.is_in_sentence_of(statement):
            tree = condition.relation.right.tree
            subjects = [variable for variable in variables if not tree or str(variable) not in tree.letters]
            if len(subjects) == 1:
                collector.apply_condition(condition, subjects[0], is_stated=True)
    # The list grows during the loop, because endpoints introduce further variables.
    for variable in collector.variables:
        if len(collector.variables) > MAX_STEP_NAMES:
            raise LimitExceededError(f"it has more than {MAX_STEP_NAMES} names")
        if isinstance(variable, Symbol):
            conditions, is_stated = table.find_conditions(variable.name, statement)
            for condition in conditions:
                collector.apply_condition(condition, variable, is_stated)
    return collector.domain


class _DomainCollector:
    def __init__(self, context: TranslationContext, variables: list[Variable]) -> None:
        self.context, self.variables = context, variables
        self.domain = StatedDomain()
        self.consumed_conditions: set[Condition] = set()

    def apply_condition(self, condition: Condition, variable: Variable, is_stated: bool) -> None:
        fork = self.context.fork()  # The step's record excludes what its conditions rely on.
        try:
            if condition.relation.operator is RelationOperator.ELEMENT_OF:
                self._apply_membership(fork, condition.relation, variable, is_stated)
            elif condition not in self.consumed_conditions:
                self._apply_inequality(fork, condition, variable, is_stated)
        except UnsupportedNotationError, UnknownDependencyError, CyclicDefinitionError:
            if is_stated:
                self.domain.unusable_conditions.append(condition.relation.source)

    def _apply_membership(
        self, context: TranslationContext, relation: BinaryRelation, variable: Variable, is_stated: bool
    ) -> None:
        member, space = relation.left.require_tree(), relation.right.require_tree()
        has_subject = relation.left is not relation.right
        if has_subject and _remove_square(context.translate_tree(member)) != variable:
            return
        if interval := INTEGER_SETS.get(relation.right.canonical_text):
            self._narrow_variable(variable, interval, is_stated and interval.low != -oo)
        elif interval := translate_interval(context, space, Environment()):
            self._narrow_variable(variable, interval, is_stated)
        elif has_subject:
            raise UnsupportedNotationError(f"{relation.right.source} is not an interval")

    def _apply_inequality(
        self, context: TranslationContext, condition: Condition, variable: Variable, is_stated: bool
    ) -> None:
        relation, operator = condition.relation, condition.relation.operator
        low, high = map(context.translate_tree, (relation.left.require_tree(), relation.right.require_tree()))
        if operator.is_descending:
            low, high = high, low
        if operator.is_inequality and self._apply_bound(condition, variable, low, high, is_stated):
            return
        symbols = get_free_symbols(low) | get_free_symbols(high)
        is_usable = symbols <= set(self.variables) and not contains_node(low - high, *OPERATORS)
        if not is_usable or not (is_stated or len(symbols) > 1):
            return
        self.consumed_conditions.add(condition)
        if operator.is_inequality:
            self.domain.relations.append((less if operator.is_strict else at_most)(low, high))
            return
        self.domain.relations.append(less(0, Abs(low - high, evaluate=False)))
        if is_stated and len(symbols) == 1:
            self.domain.stated_variables |= symbols

    def _apply_bound(
        self, condition: Condition, variable: Variable, low: Expr, high: Expr, is_stated: bool
    ) -> bool:
        """Use low < high as a bound on `variable`, and return whether it is one."""
        is_closed = not condition.relation.operator.is_strict
        is_lower_bound = _remove_square(high) == variable and (high.is_Symbol or low == 0)
        if is_lower_bound and self._can_bound(variable, low, is_stated):
            interval = Interval(low, oo, is_lower_closed=is_closed)
            self.consumed_conditions.add(condition)
        elif low == variable and high.is_number:
            interval = Interval(-oo, high, is_upper_closed=is_closed)
        elif low == Abs(variable, evaluate=False) and high.is_number:
            interval = Interval(-high, high, is_lower_closed=is_closed, is_upper_closed=is_closed)
        elif low == variable and self._can_bound(variable, high, is_stated) and self._has_new_symbols(high):
            interval = Interval(-oo, high, is_upper_closed=is_closed)
            self.consumed_conditions.add(condition)
        else:
            return False
        self._narrow_variable(variable, interval, is_stated)
        return True

    def _has_new_symbols(self, endpoint: Expr) -> bool:
        return not get_free_symbols(endpoint) <= set(self.variables)

    def _can_bound(self, variable: Variable, endpoint: Expr, is_stated: bool) -> bool:
        """An endpoint may use other variables, provided that their intervals do not depend on `variable`."""
        if contains_node(endpoint, IndexedBase, *OPERATORS):
            return False
        if self._has_new_symbols(endpoint) and not is_stated:
            return False
        pending, visited = set(get_free_symbols(endpoint)), set[Variable]()
        while pending:
            visited.add(other := pending.pop())
            pending |= get_endpoint_symbols(self.domain.intervals.get(other, real)) - visited
        return variable not in visited

    def _narrow_variable(self, variable: Variable, interval: Interval, is_stated: bool) -> None:
        """Conditions arrive nearest first, and the first one on each endpoint takes precedence."""
        if not all(self._can_bound(variable, end, is_stated) for end in (interval.low, interval.high)):
            return
        if is_stated:
            self.domain.stated_variables.add(variable)
        else:
            is_lower_closed = interval.is_lower_closed and interval.is_integer
            interval = replace(interval, is_lower_closed=is_lower_closed, is_upper_closed=False)
        current = self.domain.intervals.get(variable, real)
        if current.low != -oo:
            interval = replace(interval, low=-oo)
        if current.high != oo:
            interval = replace(interval, high=oo)
        self.domain.intervals[variable] = narrow_interval(current, interval)
        self.variables += sorted(get_endpoint_symbols(interval) - set(self.variables), key=str)


def _remove_square(side: Expr) -> Expr:
    return side.base if side.is_Pow and side.exp == 2 else side
