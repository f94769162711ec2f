"""Detect the use of a function outside the interval on which the document defines it."""

from dataclasses import replace

from sympy import Expr, Integral, S, Sum, Symbol

from poolproof.claims.domains import Interval
from poolproof.ir.traversal import get_subexpressions
from poolproof.latex.parsing.identifiers import get_stem
from poolproof.latex.semantics.document import Document
from poolproof.latex.semantics.name_resolution import Resolver
from poolproof.latex.semantics.symbol_table import Definition
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.stated_domains import collect_stated_domain
from poolproof.latex.translation.step_translation import Interpretation
from poolproof.latex.translation.translator import Translator

DENSITY_STEMS = ("f", "p", "q", "pi")


def find_exceeded_definition(document: Document, interpretation: Interpretation) -> Definition | None:
    """A definition that gets a constant argument, or is integrated or summed, outside its support."""
    limits = [
        limit
        for side in interpretation.sides
        for node in get_subexpressions(side)
        if isinstance(node, Integral | Sum)
        for limit in node.limits
    ]
    for definition, parameter, argument in dict.fromkeys(interpretation.record.arguments):
        points = [point for variable, *ends in limits if variable == argument for point in ends]
        if argument.is_number:
            points.append(argument)
        support = _find_support(document, definition, Symbol(parameter)) if points else None
        if support is not None and any(_is_outside(point, support) for point in points):
            return definition
    return None


def restrict_integrals(document: Document, interpretation: Interpretation) -> Interpretation | None:
    """Take each density as zero outside its support. None if that changes no integral."""
    integrals = {integral for side in interpretation.sides for integral in side.atoms(Integral)}
    replacements = {}
    for definition, parameter, argument in dict.fromkeys(interpretation.record.arguments):
        if get_stem(definition.target.identifier) not in DENSITY_STEMS:
            continue
        for integral in integrals:
            variable, *ends = integral.limits[0]
            is_definite = len(integral.limits) == 1 and len(ends) == 2
            if not is_definite or variable != argument:
                continue
            support = _find_support(document, definition, Symbol(parameter))
            if support is not None and any(_is_outside(end, support) for end in ends):
                low, high = ends
                low = support.low if _is_outside(low, support) else low
                high = support.high if _is_outside(high, support) else high
                if not (support.high - ends[0]).is_negative and not (ends[1] - support.low).is_negative:
                    replacements[integral] = Integral(integral.function, (variable, low, high))
    if not replacements:
        return None
    left, right = (side.xreplace(replacements) for side in interpretation.sides)
    relation, record = interpretation.relation, interpretation.record
    return replace(
        interpretation,
        sides=(left, right),
        relation=relation.replace_sides(tuple(side.xreplace(replacements) for side in relation.sides)),
        record=replace(record, notes=(*record.notes, "a density taken as zero outside its stated interval")),
        can_refute=False,
    )


def _find_support(document: Document, definition: Definition, parameter: Symbol) -> Interval | None:
    """The interval that the sentence of `definition` states for `parameter`."""
    conditions, _ = document.conditions.find_conditions(parameter.name, definition.statement)
    if not conditions or not conditions[0].statement.is_in_sentence_of(definition.statement):
        return None
    translator = Translator(Resolver(document.symbols, definition.statement), TranslationOptions())
    return collect_stated_domain([parameter], document.conditions, translator).intervals.get(parameter)


def _is_outside(point: Expr, support: Interval) -> bool:
    if point is S.Infinity:
        return support.high is not S.Infinity
    if point is S.NegativeInfinity:
        return support.low is not S.NegativeInfinity
    return bool((support.low - point).is_positive or (point - support.high).is_positive)
