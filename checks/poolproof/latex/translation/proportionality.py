"""Find the variables of a ∝ step: those on which the ratio of its sides must not depend."""

from itertools import takewhile

from poolproof.latex.extraction.cues import Cue
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES, collect_names, match_variable
from poolproof.latex.parsing.parse_tree import ParseNode, get_factors
from poolproof.latex.parsing.symbol_types import get_argument_group
from poolproof.latex.parsing.token_table import GREEK
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.statements import Statement

CONDITIONING_SEPARATORS = ("|", ";")
GREEK_LETTERS = frozenset(GREEK.values())


def find_proportionality_names(document: Document, step: Step) -> list[frozenset[str]]:
    """The candidate sets of variables, most certain first. Names are those of `collect_names`.

    A subscript on the sign excludes any other candidate. The list is empty if nothing names a variable.
    """
    annotation = step.relation.annotation
    if annotation and annotation.tree and annotation.tree.letters:  # A word or a number is a remark.
        return [annotation.names]
    candidates = [*_find_argument_names(step.statement), _find_prose_names(document, step.statement)]
    return list(dict.fromkeys(filter(None, candidates)))


def _find_argument_names(statement: Statement) -> list[frozenset[str]]:
    """The θ of a chain that starts with p(θ | y). Of p(y | θ), which may be a likelihood, y and then θ."""
    group = _find_arguments(statement.sides[0].tree)
    if group is None:
        return []
    count = 1 + len(list(takewhile(lambda text: text not in CONDITIONING_SEPARATORS, group.separators)))
    subjects, conditions = group.items[:count], group.items[count:]
    parameters = [item for item in conditions if item.letters & GREEK_LETTERS]
    if any(item.letters & GREEK_LETTERS for item in subjects):
        parameters = []
    return [frozenset().union(*map(collect_names, items)) for items in (subjects, parameters)]


def _find_arguments(tree: ParseNode | None) -> ParseNode | None:
    """The argument list of a side of the form f(…) or log f(…)."""
    factors = get_factors(tree) if tree else ()
    if factors and factors[0].atom.kind is TokenKind.FUNCTION and factors[0].atom.text in ("log", "ln"):
        factors = factors[1:]
    if len(factors) != 2 or not match_variable(factors[0]) or factors[1].scripts:
        return None
    return get_argument_group(factors[1])


def _find_prose_names(document: Document, statement: Statement) -> frozenset[str]:
    """The variables after "as a function of" in the statement's sentence."""
    names, is_listed = set[str](), False
    for other in filter(statement.is_in_sentence_of, document.symbols.targets):
        is_listed = other.has_cue(Cue.FREE_VARIABLE) or (is_listed and other.has_cue(Cue.CONJUNCTION))
        if is_listed and other.context.span_index != statement.context.span_index:
            # In 0 < θ < 1 the variable is the middle side.
            names |= other.sides[(len(other.sides) - 1) // 2].names
    return frozenset(names - CONSTANT_NAMES)
