"""The readings of a step about vectors and matrices."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Symbol

from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.matrices.caveats import find_caveat, find_context_caveat, find_nearby_prose
from poolproof.latex.matrices.claims import Restriction, build_claim
from poolproof.latex.matrices.definitions import Expansion, find_expansion
from poolproof.latex.matrices.names import NameTable, get_side_trees
from poolproof.latex.matrices.translation import Translation, translate_step
from poolproof.latex.matrices.translator import Ambiguity
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.readings import Reading
from poolproof.latex.semantics.descriptions import Attribute
from poolproof.latex.semantics.document import Document, Step

MAX_EXPANSIONS = 10
DIMENSION_NAMES = frozenset("dDkKLmMnNp")
LAYOUTS = frozenset({Ambiguity.NABLA_LAYOUT, Ambiguity.FRACTION_LAYOUT})
AMBIGUITY_NOTES = {
    Ambiguity.NABLA_LAYOUT: "∇ in numerator layout",
    Ambiguity.FRACTION_LAYOUT: "derivatives in numerator layout",
    Ambiguity.MATRIX_NORM: "‖A‖ as the determinant",
    Ambiguity.SLASH: "a/bc as a/(bc)",
}


def read_matrix_step(document: Document, step: Step) -> Iterator[Reading]:
    """The first reading has the definitions that give both sides the same names, and the stated domains."""
    relation = step.relation
    is_comparison = relation.is_equation or relation.operator.is_inequality
    if not (is_comparison or relation.operator is RelationOperator.PROPORTIONAL):
        return
    if not relation.is_parsed or step.premise or step.unchecked_reason:
        return
    trees = get_side_trees(document, step)
    if not NameTable(document, step.statement, trees).has_arrays():
        return
    first = _expand_definitions(document, step, _translate_as_written(document, step), is_exhaustive=False)
    reading = _create_reading(document, step, first)
    if any(variable.is_opaque for variable in first.one_sided_variables):
        yield reading
        return
    last = _expand_definitions(document, step, first, is_exhaustive=True)
    yield replace(reading, caveat=reading.caveat or find_context_caveat(document, step, last))
    if last is not first:
        yield _create_reading(document, step, last)
    yield from _read_variants(document, step, last)
    if any(variable.symbol.is_Matrix for variable in last.one_sided_variables):
        return
    claims = [build_claim(document, step, last, Restriction.NONE)]
    for restriction in (Restriction.SYMMETRIC, Restriction.POSITIVE):
        claims.append(build_claim(document, step, last, restriction))
        if claims[-1].over != claims[-2].over:
            yield Reading(claims[-1], _get_notes(last), is_inferred=False, assumption=restriction.value)


def _translate_as_written(document: Document, step: Step) -> Translation:
    """Authors who write ‖A‖ for a determinant say "determinant" nearby."""
    has_determinants = "determinant" in find_nearby_prose(document, step)
    enabled = frozenset({Ambiguity.MATRIX_NORM} if has_determinants else ())
    try:
        return translate_step(document, step, {}, enabled)
    except UnsupportedNotationError:
        return translate_step(document, step, {}, enabled | LAYOUTS)


def _expand_definitions(
    document: Document, step: Step, translation: Translation, is_exhaustive: bool
) -> Translation:
    """Expand one name at a time, the most recently defined first. Unless exhaustive, only one-sided names."""
    tried = set(translation.translator.expansions)
    for _ in range(MAX_EXPANSIONS):
        variables = translation.variables if is_exhaustive else translation.one_sided_variables
        candidates: dict[str, Expansion] = {
            variable.name: expansion
            for variable in variables
            if variable.name not in tried and (expansion := find_expansion(document, step, variable.name))
        }
        if not candidates:
            break
        name = max(candidates, key=lambda name: candidates[name].line)
        tried.add(name)
        expansions = {**translation.translator.expansions, name: candidates[name]}
        try:
            expanded = translate_step(document, step, expansions, translation.translator.enabled)
        except LimitExceededError:
            break
        except UnsupportedNotationError:
            continue
        # A step that only repeats a definition has not been checked.
        if expanded.left != expanded.right:
            translation = expanded
    return translation


def _read_variants(document: Document, step: Step, translation: Translation) -> Iterator[Reading]:
    """With the other meaning of each ambiguous notation, and with a scalar such as D as the dimension."""
    translator = translation.translator
    variants: list[tuple[frozenset[Ambiguity], Symbol | None, str]] = [
        (translator.enabled | {ambiguity}, None, "∇ is a row" if ambiguity is Ambiguity.NABLA_LAYOUT else "")
        for ambiguity in Ambiguity
        if ambiguity in translator.ambiguities - translator.enabled
    ]
    for variable in translation.variables:
        if variable.name in DIMENSION_NAMES and variable.symbol.is_Symbol and not variable.symbol.is_Matrix:
            is_stated = Attribute.DIMENSION in variable.attributes
            assumption = "" if is_stated else f"{variable.name} is the dimension"
            variants.append((translator.enabled, variable.symbol, assumption))
    for enabled, size, assumption in variants:
        try:
            variant = translate_step(document, step, translator.expansions, enabled, size)
        except UnsupportedNotationError:
            continue
        yield replace(_create_reading(document, step, variant), assumption=assumption)


def _create_reading(document: Document, step: Step, translation: Translation) -> Reading:
    claim = build_claim(document, step, translation, Restriction.NONE)
    return Reading(claim, _get_notes(translation), caveat=find_caveat(document, step, translation))


def _get_notes(translation: Translation) -> tuple[str, ...]:
    translator = translation.translator
    used = translator.enabled & translator.ambiguities
    return (
        *(
            f"{name.replace('bold', '')} from line {other.line}"
            for name, other in translator.expansions.items()
        ),
        *(note for ambiguity, note in AMBIGUITY_NOTES.items() if ambiguity in used),
    )
