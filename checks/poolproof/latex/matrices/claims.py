"""Build the claim of a translated matrix step, with a domain for each variable and dimension."""

from enum import Enum

from sympy import Expr, MatrixSymbol, Symbol

from poolproof.claims.claim import Claim, claim
from poolproof.claims.domains import Domain, natural, positive, real
from poolproof.claims.matrix_domains import matrix, positive_definite, symmetric
from poolproof.claims.relations import at_most, equal, less
from poolproof.ir.matrix_shapes import get_dimensions
from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.matrices.translation import Translation
from poolproof.latex.matrices.variables import Variable
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.semantics.descriptions import Attribute
from poolproof.latex.semantics.document import Document, Step
from poolproof.latex.translation.naming_conventions import NamingConvention
from poolproof.latex.translation.proportionality import find_proportionality_names


class Restriction(Enum):
    """A hypothesis on every variable that can have it."""

    NONE = ""
    SYMMETRIC = "its square matrices are symmetric"
    POSITIVE = "its square matrices are positive definite and its scalars are positive"


def build_claim(document: Document, step: Step, translation: Translation, restriction: Restriction) -> Claim:
    left, right = translation.left, translation.right
    sizes = {
        symbol for side in (left, right) for size in get_dimensions(side) for symbol in size.free_symbols
    }
    sizes |= translation.translator.table.sizes & (get_free_symbols(left) | get_free_symbols(right))
    over: dict[Symbol, Domain] = dict.fromkeys(sorted(sizes, key=str), natural)
    for variable in translation.variables:
        over.setdefault(variable.symbol, _infer_domain(document, step, variable, restriction))
    operator = step.relation.operator
    if operator is RelationOperator.PROPORTIONAL:
        copies = _copy_proportionality_variables(document, step, translation)
        over |= {copy: over[symbol] for symbol, copy in copies.items()}
        return claim(equal(left / right, replace_parts(left, copies) / replace_parts(right, copies)), over)
    if operator.is_inequality:
        compare = less if operator.is_strict else at_most
        return claim(compare(right, left) if operator.is_descending else compare(left, right), over)
    return claim(equal(left, right), over)


def _copy_proportionality_variables(
    document: Document, step: Step, translation: Translation
) -> dict[Expr, Expr]:
    """An independent copy of each variable of ∝, and of each unknown function of one."""
    names = next(iter(find_proportionality_names(document, step)), frozenset())
    symbols = [variable.symbol for variable in translation.variables if variable.source_names & names]
    if not symbols or not names.isdisjoint(translation.translator.expansions):
        raise UnsupportedNotationError(r"the variable of ∝ is unclear. Write it as \propto_x")
    return {
        symbol: MatrixSymbol(f"{symbol.name}′", *symbol.shape)
        if symbol.is_Matrix
        else Symbol(f"{symbol.name}′")
        for symbol in symbols
    }


def is_stated_positive(document: Document, step: Step, variable: Variable) -> bool:
    conditions, _ = document.conditions.find_conditions(variable.name, step.statement)
    return Attribute.POSITIVE in variable.attributes or any(
        condition.relation.operator.is_descending
        and (condition.relation.left.canonical_text, condition.relation.right.canonical_text)
        == (variable.name, "0")
        for condition in conditions
    )


def _infer_domain(document: Document, step: Step, variable: Variable, restriction: Restriction) -> Domain:
    symbol = variable.symbol
    if not isinstance(symbol, MatrixSymbol):
        if NamingConvention.COUNT.matches_symbol(symbol) or Attribute.DIMENSION in variable.attributes:
            return natural
        is_positive = restriction is Restriction.POSITIVE or NamingConvention.SCALE.matches_symbol(symbol)
        return positive if is_positive or is_stated_positive(document, step, variable) else real
    if symbol.shape[0] != symbol.shape[1]:
        return matrix(real)
    if Attribute.POSITIVE_DEFINITE in variable.attributes or restriction is Restriction.POSITIVE:
        return positive_definite
    if Attribute.SYMMETRIC in variable.attributes or restriction is Restriction.SYMMETRIC:
        return symmetric
    return matrix(real)
