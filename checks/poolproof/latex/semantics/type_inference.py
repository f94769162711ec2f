"""Infer the type of each name from its uses in the entire document."""

from collections.abc import Sequence

from poolproof.latex.extraction.cues import has_matrix_cue
from poolproof.latex.extraction.text_context import HEADING
from poolproof.latex.parsing.identifiers import CONSTANT_NAMES
from poolproof.latex.parsing.symbol_types import SymbolTypes
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.semantics.descriptions import Attribute, Descriptions
from poolproof.latex.semantics.statements import Statement
from poolproof.latex.semantics.symbol_table import get_parameters, match_target


def infer_symbol_types(
    statements: Sequence[Statement], descriptions: Descriptions, mentions_matrices: bool
) -> SymbolTypes:
    types, mention_types = SymbolTypes(), SymbolTypes()
    for statement in statements:
        for side in statement.sides:
            if side.tree:
                (types if statement.relations else mention_types).record_expression(side.tree)
    types.function_names |= mention_types.function_names
    types.array_names |= mention_types.array_names
    # Prose mentions a function by its name alone, which does not make it a scalar.
    types.scalar_names |= mention_types.scalar_names - types.function_names
    for statement in statements:
        _record_declarations(statement, types)
    if mentions_matrices:
        types.possible_matrices = _find_names_near_matrices(statements)
    for name, group in descriptions.items():
        if name[0].isupper() and any(Attribute.MATRIX in other.attributes for other in group):
            types.array_names.add(name)
        elif all(other.attributes & {Attribute.SCALAR, Attribute.DIMENSION} for other in group):
            types.possible_matrices.discard(name)
    return types


def _find_names_near_matrices(statements: Sequence[Statement]) -> set[str]:
    """The names in the sections whose prose mentions matrices. If no section does, all names."""
    sections = set[int]()
    for previous, statement in zip([*statements[:1], *statements], statements, strict=False):
        text = statement.context.preceding_text
        heading = HEADING.search(text)
        split = heading.start() if heading else 0
        if has_matrix_cue(text[:split]):
            sections.add(previous.context.section)
        if has_matrix_cue(text[split:]):
            sections.add(statement.context.section)
    nearby = (other for other in statements if other.context.section in sections or not sections)
    return {name for statement in nearby for side in statement.sides for name in side.names}


def _record_declarations(statement: Statement, types: SymbolTypes) -> None:
    for relation in statement.relations:
        left, right = relation.left.tree, relation.right.tree
        if left and right and relation.operator is RelationOperator.ELEMENT_OF:
            types.record_membership(left, right)
        if right and relation.operator is RelationOperator.DISTRIBUTED_AS:
            types.record_distribution(right)
    if statement.first_operator is RelationOperator.EQUAL:
        target = match_target(statement.sides[0].tree, types)
        if target and target.arguments:
            types.defined_function_names.add(target.name)
            if not target.prime_count and get_parameters(target, statement.sides[-1]):
                types.parametric_signatures.add(target.signature)
    types.shadowed_constants.update(name for name in CONSTANT_NAMES if _is_shadowed(name, statement))


def _is_shadowed(constant: str, statement: Statement) -> bool:
    """Whether `statement` uses `constant` as a variable, as `0 < π < 1` and `e = y - x` do."""
    texts = [side.canonical_text for side in statement.sides]
    if texts[0] != constant:
        return texts == ["0", constant, "1"]
    if statement.first_operator is RelationOperator.EQUAL and (value := statement.sides[1]).tree:
        has_big_operator = any(node.kind is TokenKind.OPERATOR for node in value.tree.walk())
        return bool(value.names - {constant}) and not has_big_operator
    return statement.first_operator in (RelationOperator.ELEMENT_OF, RelationOperator.DISTRIBUTED_AS)
