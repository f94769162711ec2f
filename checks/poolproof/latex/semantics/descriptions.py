"""What the prose says that a name is: "an n × p matrix", "symmetric", "positive numbers".

The prose of a document is joined with a placeholder for each formula, and matched by two patterns.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from poolproof.latex.parsing.identifiers import get_stem, match_identifier
from poolproof.latex.parsing.parse_tree import ParseNode, convert_to_factor, get_factors, unwrap_node
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.statements import Statement


class Attribute(Enum):
    """The value matches the words that state it."""

    MATRIX = r"matri(?:x|ces)|tensors?"
    VECTOR = r"vectors?"
    SCALAR = r"scalars?|numbers?|integers?"
    DIMENSION = r"dimension(?:ality)?"
    SQUARE = r"square|invertible|non-?singular"
    SYMMETRIC = r"symmetric"
    POSITIVE_DEFINITE = r"positive[- ](?:semi-?)?definite|(?:co)?variance|precision"
    POSITIVE = r"positive"


NOUNS = (Attribute.MATRIX, Attribute.VECTOR, Attribute.SCALAR, Attribute.DIMENSION)
NOUN = "|".join(noun.value for noun in NOUNS)
FORMULA = r"\$\d+\$"
SUBJECTS = rf"{FORMULA}(?:(?: ?, ?| and | ?, and ){FORMULA}){{0,8}}"
BOUNDARY_WORDS = "of|for|in|with|that|which|where|to|by|on|if|then|is|are|be|not|the|an?|than|when|from|as"
MODIFIER = rf"(?!(?:{BOUNDARY_WORDS}|{NOUN})\b)(?:[a-z][a-z-]*|{FORMULA}(?: ?-[a-z]+)?)"
PREFIX_PATTERN = re.compile(
    rf"(?<![\w$-])(?P<phrase>(?:(?!and |{FORMULA} and ){MODIFIER},? ){{0,4}}(?:{NOUN}))"
    rf" (?P<subjects>{SUBJECTS})"
)
"""As in "invertible matrices A and B"."""
PREDICATE_PATTERN = re.compile(
    rf"(?P<subjects>{SUBJECTS}) (?:is|are|be|denotes?) (?:an? |the |any )?"
    rf"(?=(?P<phrase>(?:(?!and {FORMULA}){MODIFIER}(?:,? |\b|(?=[.,]))){{0,5}}(?:{NOUN})?))"
)
"""As in "let X be an n × p matrix"."""
DIMENSION_PATTERN = re.compile(rf"(?P<subjects>{FORMULA}) ?-(?P<phrase>dimension)al")


@dataclass(frozen=True)
class Description:
    statement: Statement
    attributes: frozenset[Attribute]
    shape: tuple[ParseNode, ...] = ()
    """The stated rows and columns, or only the rows of a vector."""


type Descriptions = dict[str, list[Description]]
"""By name, in the order of the document."""


def find_descriptions(statements: Sequence[Statement]) -> Descriptions:
    spans: dict[int, list[Statement]] = defaultdict(list)
    for statement in statements:
        spans[statement.context.span_index].append(statement)
    text = "".join(
        f"{group[0].context.preceding_text.replace('$', ' ')} ${index}$" for index, group in spans.items()
    )
    text = " ".join(re.sub(r"\\(?:emph|text..)\b|[~*_{}]", " ", text).lower().split())
    descriptions: dict[str, list[Description]] = defaultdict(list)
    for pattern in (PREFIX_PATTERN, PREDICATE_PATTERN, DIMENSION_PATTERN):
        for match in pattern.finditer(text):
            attributes = _parse_attributes(match["phrase"])
            shapes = (_parse_shape(other.sides[0].tree) for other in _select(spans, match["phrase"]))
            shape = next(shapes, ())
            for subject in _select(spans, match["subjects"]):
                if attributes and (name := _get_subject_name(subject)):
                    descriptions[name].append(Description(subject, attributes, shape))
    for name, description in _find_memberships(statements):
        descriptions[name].append(description)
    for group in descriptions.values():
        group.sort(key=lambda description: description.statement.position)
    return dict(descriptions)


def _select(spans: dict[int, list[Statement]], text: str) -> list[Statement]:
    return [statement for index in re.findall(r"\$(\d+)\$", text) for statement in spans.get(int(index), [])]


def _parse_attributes(phrase: str) -> frozenset[Attribute]:
    return frozenset(
        attribute
        for attribute in Attribute
        if re.search(rf"(?<![\w])(?<!skew-)(?:{attribute.value})\b", phrase)
    )


def _get_subject_name(statement: Statement) -> str:
    tree = statement.sides[0].tree
    identifier = match_identifier(tree) if tree else None
    return unparse_node(identifier) if identifier else ""


def _parse_shape(tree: ParseNode | None) -> tuple[ParseNode, ...]:
    """The n and p of `n × p`, or the n of `n`."""
    factors = get_factors(tree) if tree else ()
    if len(factors) == 1 or (len(factors) == 3 and factors[1].kind is TokenKind.TIMES):
        sizes = tuple(factors[::2])
        if all(match_identifier(size) or unwrap_node(size).text.isdecimal() for size in sizes):
            return sizes
    return ()


def _find_memberships(statements: Sequence[Statement]) -> Iterator[tuple[str, Description]]:
    """The members of ℝⁿ and of ℝ^{n×p}."""
    for statement in statements:
        if statement.first_operator is not RelationOperator.ELEMENT_OF:
            continue
        space = statement.sides[1].tree
        if space is None or get_stem(space) != "Rbb":
            continue
        if shape := _parse_shape(convert_to_factor(space).superscript):
            noun = Attribute.MATRIX if len(shape) == 2 else Attribute.VECTOR
            for side in (statement.sides[0], *statement.listed_subjects):
                if side.tree and (identifier := match_identifier(side.tree)):
                    yield unparse_node(identifier), Description(statement, frozenset({noun}), shape)
