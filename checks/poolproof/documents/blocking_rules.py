"""Rules that find why an interpretation is evidence neither for a step nor against it."""

from poolproof.documents.diagnostics import describe_undefined_names
from poolproof.latex.parsing.identifiers import get_stem, split_identifier
from poolproof.latex.parsing.parse_tree import NodeKind
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.semantics.symbol_table import EXPECTATION_STEMS
from poolproof.latex.translation.step_translation import Interpretation
from poolproof.latex.translation.supports import find_exceeded_definition


def find_blocking_reason(document: Document, step: Step, interpretation: Interpretation) -> str:
    """The message of the first rule that applies, or ""."""
    if names := _find_uncancelled_names(step, interpretation):
        return describe_undefined_names(sorted(names))
    if names := _find_operator_factors(document, step, interpretation):
        return f"{min(names)} may be an operator rather than a factor"
    if definition := find_exceeded_definition(document, interpretation):
        return f"it uses {definition.target.name} outside the interval given on line {definition.line}"
    return ""


def _find_uncancelled_names(step: Step, interpretation: Interpretation) -> frozenset[str]:
    """An opaque name on one side cannot cancel, and its inferred interval could prove an inequality."""
    left, right = map(interpretation.get_opaque_names, interpretation.sides)
    if step.relation.operator.is_inequality:
        is_blocked = not interpretation.record.used_definitions
    else:
        is_blocked = left != right
    return left | right if is_blocked else frozenset()


def _find_operator_factors(document: Document, step: Step, interpretation: Interpretation) -> frozenset[str]:
    """The E_t of `E_t r` or `E_t (r + 1)`, if it has no definition and was translated as a number."""
    trees = (step.relation.left.require_tree(), step.relation.right.require_tree())
    terms = (node for tree in trees for node in tree.walk() if node.kind is NodeKind.TERM)
    splits = (split_identifier(factor) for term in terms for factor in term.children[:-1] if factor.is_factor)
    names = {split.name for split in splits if split and get_stem(split.identifier) in EXPECTATION_STEMS}
    undefined_names = frozenset(name for name in names if name not in document.symbols.by_key)
    return undefined_names.intersection(map(str, interpretation.origins))
