"""The dialect of scalar ∝ steps: the ratio of the sides is the same at two values of the variable."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import sympy
from sympy import Expr, IndexedBase

from poolproof.claims.domains import Variable
from poolproof.claims.relations import equal
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing.identifiers import collect_names, get_stem
from poolproof.latex.parsing.parse_tree import make_term
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.readings import Reading
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.translation.domain_inference import infer_domain
from poolproof.latex.translation.interpretations import generate_interpretations
from poolproof.latex.translation.intervals import get_endpoint_symbols
from poolproof.latex.translation.proportionality import find_proportionality_names
from poolproof.latex.translation.step_translation import Interpretation

MAX_INTERPRETATIONS = 3


def read_proportionality(document: Document, step: Step) -> Iterator[Reading]:
    if step.relation.operator is not RelationOperator.PROPORTIONAL:
        return
    candidates = find_proportionality_names(document, step)
    equation = replace(step, relation=replace(step.relation, operator=RelationOperator.EQUAL))
    interpretations = list(islice(generate_interpretations(document, equation), MAX_INTERPRETATIONS))
    # The first reading decides an alarm, so it is the one that expands the most definitions.
    interpretations.sort(key=lambda entry: (not entry.can_refute, -len(entry.record.used_definitions)))
    readings = [
        reading
        for interpretation in interpretations
        for reading in _generate_readings(interpretation, candidates)
    ]
    if not readings:
        raise UnsupportedNotationError(r"the variable of ∝ is in neither side. Write it as \propto_x")
    yield from sorted(readings, key=lambda reading: bool(reading.assumption))


def _generate_readings(interpretation: Interpretation, candidates: list[frozenset[str]]) -> Iterator[Reading]:
    left, right = interpretation.sides
    if left == 0 or right == 0:
        raise UnsupportedNotationError("a side of ∝ is zero")
    is_stated = bool(candidates)
    if not is_stated:
        candidates = _guess_candidates(interpretation)
    for rank, names in enumerate(candidates):
        variables = _select_variables(interpretation, names)
        if not variables:
            continue
        label = ", ".join(sorted(names))
        is_likely = (is_stated and rank == 0) or _is_kernel(right, variables)
        assumption = "" if is_likely else f"∝ is meant as a function of {label}"
        if interpretation.caveat:
            assumption = "an uncertain definition or an unusual reading applies"
        reading = _build_reading(interpretation, variables, left / right, f"the ratio is free of {label}")
        yield replace(reading, assumption=assumption)
        if any(side.is_Add or side.has(sympy.log) for side in (left, right)):
            reading = _build_reading(
                interpretation, variables, left - right, f"the difference is free of {label}"
            )
            yield replace(reading, assumption="∝ means equality up to an additive constant")


def _guess_candidates(interpretation: Interpretation) -> list[frozenset[str]]:
    """The variables on which every factor of the right side depends or, if there is none, all of its."""
    right = interpretation.sides[1]
    names = sorted({str(symbol) for symbol in get_free_symbols(right)} - interpretation.record.opaque_names)
    candidates = [frozenset({name}) for name in names]
    kernels = [names for names in candidates if _is_kernel(right, _select_variables(interpretation, names))]
    return kernels or candidates


def _is_kernel(side: Expr, variables: list[Variable]) -> bool:
    """Whether no factor of `side` is left to drop, other than a number."""
    factors = []
    for factor in sympy.Mul.make_args(side):
        base, exponent = factor.as_base_exp()
        factors += [(base, term) for term in sympy.Add.make_args(exponent)]
    symbol_sets = [get_free_symbols(base) | get_free_symbols(term) for base, term in factors]
    return all(not symbols or not symbols.isdisjoint(variables) for symbols in symbol_sets)


def _select_variables(interpretation: Interpretation, names: frozenset[str]) -> list[Variable]:
    """The symbols that change with `names`: those, their entries, and unknown functions of them."""

    def is_selected(variable: Variable) -> bool:
        origin = interpretation.origins.get(variable)
        if str(variable) in names or origin is None:
            return str(variable) in names
        written_names = collect_names(make_term(origin.source))
        if isinstance(variable, IndexedBase) or str(variable) in interpretation.record.opaque_names:
            # y stands for all the y_i, and y_1, …, y_n also does.
            is_entry = isinstance(variable, IndexedBase) and get_stem(origin.source[0]) in {
                name.partition("_")[0] for name in names
            }
            return is_entry or bool(written_names & names)
        return False

    symbols = frozenset().union(*map(get_free_symbols, interpretation.sides))
    return sorted(filter(is_selected, symbols), key=str)


def _build_reading(
    interpretation: Interpretation, variables: list[Variable], invariant: Expr, note: str
) -> Reading:
    """The claim that `invariant` keeps its value when `variables` are replaced by independent copies."""
    domain = infer_domain(interpretation)
    copies = {variable: type(variable)(f"{variable}′") for variable in variables}
    lengths, stated = interpretation.vector_lengths, interpretation.stated_domain
    copied_relations = [
        relation.replace_sides(tuple(side.xreplace(copies) for side in relation.sides))
        for relation in stated.relations
    ]
    extended = replace(
        interpretation,
        vector_lengths=lengths
        | {copy: lengths[vector] for vector, copy in copies.items() if vector in lengths},
        stated_domain=replace(stated, relations=list(dict.fromkeys([*stated.relations, *copied_relations]))),
    )
    intervals = domain.intervals | {copy: domain.intervals[variable] for variable, copy in copies.items()}
    coupled = frozenset().union(
        *map(get_endpoint_symbols, intervals.values()), *map(get_free_symbols, lengths.values())
    )
    claim = replace(domain, interpretation=extended, intervals=intervals).build_claim(
        equal(invariant, invariant.xreplace(copies))
    )
    notes = [note, *interpretation.notes]
    if domain.is_inferred:
        notes.append(f"guessed {domain.format_intervals(domain.inferred_variables)}")
    caveat = _find_caveat(interpretation, variables)
    if coupled.intersection(variables):
        caveat = "the range of another name depends on the variable of ∝"
    return Reading(claim, tuple(notes), domain.is_inferred, caveat=caveat)


def _find_caveat(interpretation: Interpretation, variables: list[Variable]) -> str:
    record = interpretation.record
    if record.suppressions:
        return record.suppressions[0].message
    if conditions := interpretation.stated_domain.unusable_conditions:
        return f"it may need the condition {conditions[0]}"
    left, right = map(get_free_symbols, interpretation.sides)
    # Only the left side may have names of its own: those of the factors that are dropped.
    unknown = set(right - left)
    unknown |= {symbol for symbol in left - right if symbol in variables}
    unknown |= {symbol for symbol in left - right if interpretation.sides[0] == symbol}
    if unknown:
        names = ", ".join(sorted(map(str, unknown)))
        return f"it depends on {names}, for which no usable definition was found"
    return "its decimals may be rounded" if record.decimal_count else ""
