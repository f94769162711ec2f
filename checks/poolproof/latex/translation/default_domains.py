"""The default interval of a variable that has no stated condition. The first rule that applies decides."""

from collections.abc import Callable

from sympy import Symbol

from poolproof.claims.domains import Interval, Variable, positive, real
from poolproof.claims.relations import Sign
from poolproof.ir.traversal import get_subexpressions
from poolproof.latex.translation.intervals import POSITIVE_INTEGERS, UNIT_INTERVAL
from poolproof.latex.translation.naming_conventions import NamingConvention
from poolproof.latex.translation.step_translation import Interpretation

type DomainRule = Callable[[Variable, Interpretation], Interval | None]


def match_count(variable: Variable, _: Interpretation) -> Interval | None:
    is_count = isinstance(variable, Symbol) and NamingConvention.COUNT.matches_symbol(variable)
    return POSITIVE_INTEGERS if is_count else None


def match_probability(variable: Variable, interpretation: Interpretation) -> Interval | None:
    return UNIT_INTERVAL if interpretation.is_probability(variable) else None


def match_distribution_parameter(variable: Variable, interpretation: Interpretation) -> Interval | None:
    """A parameter other than a location is positive, but that may not be assumed to prove an inequality."""
    is_parameter = variable.name in interpretation.distribution_parameters
    if not is_parameter or NamingConvention.LOCATION.matches_symbol(variable):
        return None
    if NamingConvention.SUCCESS_PROBABILITY.matches_symbol(variable):
        return UNIT_INTERVAL
    return positive if interpretation.relation.sign == Sign.EQUAL else real


def match_scale(variable: Variable, _: Interpretation) -> Interval | None:
    return positive if NamingConvention.SCALE.matches_symbol(variable) else None


def match_even_powers(variable: Variable, interpretation: Interpretation) -> Interval | None:
    """The sign of a variable that occurs only in even powers is irrelevant."""
    sides = interpretation.sides
    parents = [node for side in sides for node in get_subexpressions(side) if variable in node.args]
    is_even = all(parent.is_Pow and parent.exp.is_even for parent in parents)
    return positive if parents and is_even and variable not in sides else None


DOMAIN_RULES: tuple[DomainRule, ...] = (
    match_count,
    match_probability,
    match_distribution_parameter,
    match_scale,
    match_even_powers,
)


def get_default_domain(variable: Variable, interpretation: Interpretation) -> Interval:
    return next((interval for rule in DOMAIN_RULES if (interval := rule(variable, interpretation))), real)
