"""The domain of a step about a model: what the document states, within what its families allow."""

from collections.abc import Iterator
from dataclasses import replace
from graphlib import CycleError

from sympy import Expr, IndexedBase, S, Symbol

from poolproof import distributions
from poolproof.claims.claim import Claim, claim
from poolproof.claims.domains import Interval, positive, real
from poolproof.claims.relations import Chain, equal
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.models.families import Term
from poolproof.latex.models.queries import QueryTranslator
from poolproof.latex.models.translator import Key
from poolproof.latex.semantics.document import Document
from poolproof.latex.translation.domain_inference import infer_domain
from poolproof.latex.translation.intervals import (
    POSITIVE_INTEGERS,
    UNIT_INTERVAL,
    get_endpoint_symbols,
    narrow_interval,
)
from poolproof.latex.translation.stated_domains import collect_stated_domain
from poolproof.latex.translation.step_translation import Interpretation
from poolproof.probability import families
from poolproof.probability.proportionality import Proportionality

PLATE_SIZES = Interval(S.Zero, S(8), is_integer=True, is_upper_closed=True)
"""A variance over a plate is a double sum, and larger sizes only cost time."""
CONSTRAINT_INTERVALS: dict[families.Constraint, Interval] = {
    families.accept_real: real,
    families.require_positive: positive,
    families.require_nonnegative: positive,
    families.require_probability: UNIT_INTERVAL,
    families.require_count: POSITIVE_INTEGERS,
}


def build_model_claim(
    document: Document,
    translator: QueryTranslator,
    relation: Chain | Proportionality,
    sides: tuple[Expr, Expr],
    symbols: set[Key],
) -> Claim:
    """`symbols` are those of `relation`. The scalar rules infer from `sides` what the model leaves open."""
    required = _collect_intervals(translator)
    lengths = {vector: max(sizes, key=str) for vector, sizes in translator.record.vector_lengths.items()}
    lengths = {key: size for key, size in (lengths | translator.model.plate_sizes).items() if key in symbols}
    symbols = symbols.union(*map(get_free_symbols, lengths.values()))
    endpoints = (get_endpoint_symbols(required[symbol]) for symbol in symbols & required.keys())
    variables = sorted(symbols.union(*endpoints), key=str)
    stated = collect_stated_domain(variables, document.conditions, translator)
    if stated.unusable_conditions:
        translator.model.caveats.append(f"the condition {stated.unusable_conditions[0]} could not be used")
    for variable in variables:
        if variable in required:
            intervals = stated.intervals.get(variable, real), required[variable]
            is_stated = variable in stated.stated_variables
            stated.intervals[variable] = narrow_interval(*(intervals if is_stated else intervals[::-1]))
            stated.stated_variables.add(variable)
    interpretation = Interpretation(
        sides,
        relation if isinstance(relation, Chain) else equal(*sides),
        variables,
        lengths,
        stated,
        translator.record,
        translator.origins,
        frozenset(translator.variants.queried),
        document.symbols.types.distribution_parameters,
        translator.options.unexpanded_names,
    )
    try:
        domain = infer_domain(interpretation).build_claim(equal(0, 0))
    except CycleError:
        raise UnsupportedNotationError("its conditions and the supports bound each other") from None
    return claim(relation, domain.over, domain.given)


def _collect_intervals(translator: QueryTranslator) -> dict[Key, Interval]:
    nodes = translator.model.nodes.values()
    requirements = [entry for node in nodes for term in node.terms for entry in _get_requirements(term)]
    requirements += [(size, PLATE_SIZES) for size in translator.model.plate_sizes.values()]
    intervals: dict[Key, Interval] = {}
    for key, interval in (*translator.supports.items(), *requirements):
        if isinstance(key, IndexedBase) and get_endpoint_symbols(interval):
            interval = replace(interval, high=real.high, is_upper_closed=False)
        if isinstance(key, Symbol | IndexedBase):
            intervals[key] = narrow_interval(intervals.get(key, interval), interval)
    return intervals


def _get_requirements(term: Term[Expr]) -> Iterator[tuple[Expr, Interval]]:
    """The interval of each argument. The σ of σ² and the τ of 1/τ are positive too."""
    yield term.weight, UNIT_INTERVAL
    if term.family is distributions.Uniform:
        low, high = term.arguments
        yield from (
            (high, Interval(low, real.high)),
            (low, real if high.is_Symbol else Interval(real.low, high)),
        )
    elif term.family:
        for require, argument in zip(term.family.parameters.values(), term.arguments, strict=False):
            interval = CONSTRAINT_INTERVALS[require]
            base = argument.base if argument.is_Pow and interval == positive else argument
            yield (base.base if base.is_Indexed else base), interval
