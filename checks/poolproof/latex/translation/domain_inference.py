"""Infer an interval for each variable that has none, and state an interpretation as a claim."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter

from sympy import IndexedBase, S, oo

from poolproof.claims.claim import Claim, claim
from poolproof.claims.domains import Domain, Interval, Variable, natural, positive, real, vector
from poolproof.claims.relations import Chain
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.translation.default_domains import get_default_domain
from poolproof.latex.translation.implied_domains import infer_implied_intervals
from poolproof.latex.translation.intervals import (
    POSITIVE_INTEGERS,
    UNIT_INTERVAL,
    get_endpoint_symbols,
    narrow_interval,
)
from poolproof.latex.translation.naming_conventions import NamingConvention
from poolproof.latex.translation.step_translation import Interpretation

ABOVE_ONE = Interval(S.One, oo)


@dataclass(frozen=True)
class StepDomain:
    """An interpretation, with an interval for each of its variables."""

    interpretation: Interpretation
    intervals: dict[Variable, Interval]
    assumed_positive: dict[Variable, Interval]
    """The variables that are first restricted to positive values, each with its unrestricted interval."""
    inferred_variables: tuple[Variable, ...]

    @property
    def is_inferred(self) -> bool:
        return bool(self.inferred_variables)

    def widen(self) -> StepDomain:
        return replace(self, intervals=self.intervals | self.assumed_positive)

    def narrow(self, restriction: Interval) -> StepDomain:
        """Restrict each inferred real interval. Only an unbounded one is restricted to integers."""
        intervals = dict(self.intervals)
        for variable in self.inferred_variables:
            interval = intervals[variable]
            if not interval.is_integer and not (restriction.is_integer and interval.high != oo):
                intervals[variable] = narrow_interval(interval, restriction)
        return replace(self, intervals=intervals)

    def get_alternatives(self) -> list[StepDomain]:
        """Other domains that the author may have intended."""
        domains = [
            self.narrow(UNIT_INTERVAL),
            self.widen(),
            self.narrow(POSITIVE_INTEGERS),
            self.narrow(ABOVE_ONE),
        ]
        return [domain for index, domain in enumerate(domains) if domain not in (self, *domains[:index])]

    def build_claim(self, relation: Chain | None = None) -> Claim:
        """The claim that `relation`, by default the interpretation's, holds on this domain."""
        lengths = self.interpretation.vector_lengths
        dependencies = {
            variable: sorted(
                get_endpoint_symbols(interval) | get_free_symbols(lengths.get(variable, S.One)), key=str
            )
            for variable, interval in self.intervals.items()
        }
        over: dict[Variable, Domain] = {}
        given = list(self.interpretation.stated_domain.relations)
        for variable in TopologicalSorter(dependencies).static_order():
            interval = self.intervals[variable]
            if isinstance(variable, IndexedBase):
                over[variable] = vector(_get_entry_interval(interval), lengths[variable])
            elif interval.is_integer:
                # Documents use integers as counts, so negative values are excluded.
                over[variable] = natural
                is_implied = interval.low == 0 and interval.is_lower_closed
                given += (replace(interval, low=-oo) if is_implied else interval).get_constraints(variable)
            else:
                over[variable] = interval
        return claim(self.interpretation.relation if relation is None else relation, over, given)

    def format_intervals(self, variables: Iterable[Variable]) -> str:
        return ", ".join(_format_interval(variable, self.intervals[variable]) for variable in variables)


def infer_domain(interpretation: Interpretation) -> StepDomain:
    stated, implied = interpretation.stated_domain, infer_implied_intervals(interpretation.sides)
    variables = dict.fromkeys([*interpretation.variables, *stated.intervals])
    for interval in stated.intervals.values():
        variables |= dict.fromkeys(sorted(get_endpoint_symbols(interval), key=str))
    length_symbols = frozenset().union(*map(get_free_symbols, interpretation.vector_lengths.values()))
    intervals, assumed_positive = {}, {}
    for variable in variables:
        interval, required = stated.intervals.get(variable, real), implied.get(variable, real)
        if variable in length_symbols:
            required = narrow_interval(required, POSITIVE_INTEGERS)
        if variable in stated.stated_variables:
            is_integer = interval.is_integer or required.is_integer or is_stated_count(variable, interval)
            intervals[variable] = replace(interval, is_integer=is_integer)
            continue
        interval = narrow_interval(
            narrow_interval(interval, required), get_default_domain(variable, interpretation)
        )
        is_final = interval.is_integer or get_endpoint_symbols(interval)
        intervals[variable] = interval if is_final else narrow_interval(interval, positive)
        if intervals[variable] != interval:
            assumed_positive[variable] = interval
    inferred = tuple(variable for variable in variables if variable not in stated.stated_variables)
    return StepDomain(interpretation, intervals, assumed_positive, inferred)


def is_stated_count(variable: Variable, interval: Interval) -> bool:
    """`n ≥ 1` is about integers, but `n > 0` and `x ≥ 1` are not."""
    starts_at_natural = interval.is_lower_closed and interval.low.is_Integer and interval.low >= 0
    return bool(starts_at_natural) and NamingConvention.COUNT.matches_symbol(variable)


def _get_entry_interval(interval: Interval) -> Interval:
    if not interval.is_integer:
        return Interval(interval.low, interval.high)
    return replace(natural, low=S.One) if interval == POSITIVE_INTEGERS else natural


def _format_interval(variable: Variable, interval: Interval) -> str:
    low, high = interval.low, interval.high
    lower_operator = "≤" if interval.is_lower_closed else "<"
    upper_operator = "≤" if interval.is_upper_closed else "<"
    if low == -oo and high == oo:
        return f"integer {variable}" if interval.is_integer else f"real {variable}"
    if high == oo:
        text = f"{variable} {'≥' if interval.is_lower_closed else '>'} {low}"
    elif low == -oo:
        text = f"{variable} {upper_operator} {high}"
    else:
        text = f"{low} {lower_operator} {variable} {upper_operator} {high}"
    return f"integer {text}" if interval.is_integer else text
