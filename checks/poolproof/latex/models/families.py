"""Read the right side of a ∼: a family with its arguments, or a mixture of them."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache

from sympy import Expr, Rational, S, sqrt

from poolproof import distributions
from poolproof.claims.domains import Interval
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing.identifiers import match_variable
from poolproof.latex.parsing.parse_tree import (
    Brackets,
    Factors,
    NodeKind,
    ParseNode,
    get_factors,
    make_factor,
    make_term,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes
from poolproof.latex.semantics.document import Document
from poolproof.latex.semantics.family_names import find_family
from poolproof.probability.components import Measure
from poolproof.probability.families import Family
from poolproof.probability.priors import Prior


class Convention(StrEnum):
    """The meaning of a family's last argument. The value is its keyword in `poolproof.distributions`."""

    VARIANCE = "variance"
    STANDARD_DEVIATION = "sd"
    PRECISION = "precision"
    RATE = "rate"
    SCALE = "scale"

    @property
    def role(self) -> str:
        return "standard deviation" if self is Convention.STANDARD_DEVIATION else self.value

    @property
    def description(self) -> str:
        family = "a normal's" if self in SPREAD_CONVENTIONS else "a gamma's or an exponential's"
        return f"{family} last parameter is its {self.role}"


type Alternatives = tuple[Convention, ...]
"""The conventions for one parameter, the usual one first."""
type Conventions = Mapping[Alternatives, Convention]

SPREAD_CONVENTIONS = (Convention.VARIANCE, Convention.STANDARD_DEVIATION, Convention.PRECISION)
RATE_CONVENTIONS = (Convention.RATE, Convention.SCALE)
AMBIGUOUS_FAMILIES: dict[Family | None, Alternatives] = {
    distributions.Normal: SPREAD_CONVENTIONS,
    distributions.LogNormal: SPREAD_CONVENTIONS,
    distributions.Gamma: RATE_CONVENTIONS,
    distributions.Exponential: RATE_CONVENTIONS,
}
ROLE_WORDS = re.compile(r"\b(variance|standard deviation|precision|rate|(?<!inverse )scale)(?: parameter)?$")
DEVIATION_EXPONENTS = {
    Convention.VARIANCE: S.Half,
    Convention.STANDARD_DEVIATION: S.One,
    Convention.PRECISION: -S.Half,
}
STANDARD_DEVIATION_NAME = re.compile(r"sigma(_\w+)?")


@dataclass(frozen=True)
class Term[T]:
    """One component of a mixture, whose parts are parse trees or expressions."""

    weight: T
    family: Family | None
    """None for equal masses at the arguments."""
    arguments: tuple[T, ...]

    def map_parts[U](self, convert: Callable[[T], U]) -> Term[U]:
        return Term(convert(self.weight), self.family, tuple(map(convert, self.arguments)))


def match_terms(tree: ParseNode) -> list[Term[ParseNode]] | None:
    """None if `tree` is not a known distribution."""
    node = unwrap_node(tree)
    summands = node.children if node.kind is NodeKind.SUM else (node,)
    terms = [_match_term(get_factors(child)) for child in summands if child.kind is not TokenKind.PLUS]
    is_weighted = len(terms) == 1 and terms[0] is not None and unparse_node(terms[0].weight) != "1"
    return None if None in terms or is_weighted else list(filter(None, terms))


def require_terms(tree: ParseNode) -> list[Term[ParseNode]]:
    if (terms := match_terms(tree)) is None:
        raise UnsupportedNotationError(f"the distribution {unparse_node(tree)} is not supported")
    return terms


def _match_term(factors: Factors) -> Term[ParseNode] | None:
    if not factors or not factors[-1].is_factor:
        return None
    last = factors[-1]
    if last.subscript:  # δ_a, χ²_n or t_ν.
        name = make_factor(*(node for node in last.children if node.kind is not NodeKind.SUBSCRIPT))
        if unparse_node(name) == "delta":
            return Term(_build_weight(factors[:-1]), None, (last.subscript,))
        return _match_family(factors[:-1], (name,), (last.subscript,))
    group = unwrap_node(last.atom)
    if last.scripts or group.kind is not NodeKind.GROUP or set(group.separators) - {","}:
        return None
    if group.text == Brackets.CURLY:
        is_uniform = find_family(unparse_nodes(factors[:-1])) is distributions.Uniform
        return Term(make_term(()), None, group.items) if is_uniform else None
    # The name may be several letters, as in Ga, and a weight may come before it.
    return _match_family((), factors[:-1], group.items) or _match_family(
        factors[:-2], factors[-2:-1], group.items
    )


def _build_weight(factors: Factors) -> ParseNode:
    return make_term(factors[:-1] if factors and factors[-1].kind is TokenKind.TIMES else factors)


def _match_family(weight: Factors, name: Factors, arguments: tuple[ParseNode, ...]) -> Term[ParseNode] | None:
    family = find_family(unparse_nodes(name))
    # Books disagree on whether the third parameter of a t is its scale or the square of that.
    if family is None or len(arguments) != (
        1 if family is distributions.StudentT else len(family.parameters)
    ):
        return None
    return Term(_build_weight(weight), family, arguments)


def has_squared_spread(term: Term[ParseNode]) -> bool:
    """Whether `term` is a normal with σ², which is a variance to every reader."""
    variable = match_variable(term.arguments[-1])
    is_normal = AMBIGUOUS_FAMILIES.get(term.family) is SPREAD_CONVENTIONS
    return is_normal and variable is not None and variable.is_squared


@lru_cache(maxsize=1)
def infer_conventions(document: Document) -> Conventions:
    """For each ambiguous parameter, the convention with the most evidence in `document`, or the usual one."""
    evidence = list(_collect_evidence(document))
    return {options: max(options, key=evidence.count) for options in (SPREAD_CONVENTIONS, RATE_CONVENTIONS)}


def _collect_evidence(document: Document) -> Iterator[Convention]:
    """An argument is evidence if the prose names its role, as in "with scale β", or if it is σ² or σ."""
    roles = {
        (statement.sides[0].canonical_text, match[1])
        for statement in document.statements
        if (match := ROLE_WORDS.search(statement.context.sentence_words))
    }
    for relation in (relation for statement in document.statements for relation in statement.relations):
        if relation.operator is not RelationOperator.DISTRIBUTED_AS or relation.right.tree is None:
            continue
        for term in match_terms(relation.right.tree) or ():
            text, options = unparse_node(term.arguments[-1]), AMBIGUOUS_FAMILIES.get(term.family, ())
            yield from (convention for convention in options if (text, convention.role) in roles)
            if has_squared_spread(term):
                yield Convention.VARIANCE
            elif options is SPREAD_CONVENTIONS and STANDARD_DEVIATION_NAME.fullmatch(text):
                yield Convention.STANDARD_DEVIATION


def build_prior(terms: list[Term[Expr]], conventions: Conventions) -> Prior:
    if all(term.family is None for term in terms):
        masses: dict[Expr, Expr] = {}
        for term in terms:
            for value in term.arguments:
                masses[value] = masses.get(value, S.Zero) + term.weight * Rational(1, len(term.arguments))
        return distributions.Discrete(masses=masses)
    if len(terms) > 1:
        components = [build_prior([replace(term, weight=S.One)], conventions) for term in terms]
        return distributions.Mixture(weights=[term.weight for term in terms], components=components)
    family, arguments = terms[0].family, terms[0].arguments
    assert family is not None
    if family is distributions.StudentT:
        return family(df=arguments[0], location=0, scale=1)
    if family is distributions.LogNormal:
        exponent = DEVIATION_EXPONENTS[conventions[SPREAD_CONVENTIONS]]
        return family(mu=arguments[0], sigma=sqrt(arguments[1] ** (2 * exponent)))
    keywords = list(family.parameters)
    if options := AMBIGUOUS_FAMILIES.get(family):
        keywords[-1] = conventions[options]
    return family(**{str(keyword): value for keyword, value in zip(keywords, arguments, strict=True)})


def get_support(terms: list[Term[Expr]]) -> Interval | None:
    """The values of one family, without the endpoints of a continuous one."""
    family, arguments = terms[0].family, terms[0].arguments
    if family is None or len(terms) > 1:
        return None
    low, high = map(S, family.get_bounds(*arguments[: len(family.parameters)]))
    is_lattice = family.measure is Measure.LATTICE
    return Interval(low, high, is_lattice, is_lattice, is_lattice and high != S.Infinity)


def is_discrete(terms: list[Term[Expr]]) -> bool:
    return all(term.family is None or term.family.measure is Measure.LATTICE for term in terms)
