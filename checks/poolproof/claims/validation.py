"""Reject malformed claims, with a message that names the fix."""

import inspect
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr, Float, Indexed, IndexedBase, Symbol
from sympy.concrete.expr_with_limits import ExprWithLimits
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.claims.domains import Domain, Interval
from poolproof.claims.function_signature import validate_signature
from poolproof.claims.matrix_validation import validate_chain_shapes, validate_matrix_side
from poolproof.claims.notation import format_expression
from poolproof.claims.relations import DRAW, Chain, Computes, SamplesFrom, find_float_type
from poolproof.errors import InvalidInput
from poolproof.ir.functions import CONSTANTS, get_spec
from poolproof.ir.matrix_shapes import get_shape, has_matrices
from poolproof.ir.traversal import OPERATORS, get_free_symbols, get_subexpressions
from poolproof.settings import require_integer

STRUCTURAL_NODES = (
    sympy.Add,
    sympy.Mul,
    sympy.Pow,
    sympy.Rational,
    sympy.Tuple,
    Symbol,
    Indexed,
    IndexedBase,
    ExprCondPair,
    sympy.Piecewise,
    sympy.Rel,
    sympy.And,
    sympy.Or,
    sympy.Not,
    sympy.logic.boolalg.BooleanAtom,
    sympy.MatrixExpr,
    sympy.Trace,
    sympy.Determinant,
    MatrixElement,
    Str,
)
MAX_NESTING_DEPTH = 60
USE_RELATIONS = "Python's == and < decide too early. Write equal(a, b), less(a, b) or at_most(a, b)."


def validate_claim(relation: Any, over: Any, given: Any, says: Any) -> None:
    if not isinstance(says, str):
        raise InvalidInput(f"says must be a sentence, not {says!r}.")
    if not isinstance(over, Mapping):
        raise InvalidInput("over must map each symbol to its domain, as in over={t: positive}.")
    if not isinstance(given, Sequence) or isinstance(given, str):
        raise InvalidInput("given must be a list of relations, as in given=[less(a, b)].")
    if isinstance(relation, Computes):
        _validate_function(relation, over)
    elif isinstance(relation, SamplesFrom):
        _validate_sampler(relation, over)
    else:
        _validate_chain(relation, "The claim")
    for condition in given:
        _validate_chain(condition, "A condition in given")
    sides = [side for chain in (relation, *given) for side in chain.sides]
    for side in sides:
        validate_expression(side)
    for chain in (relation, *given):
        if isinstance(chain, Chain):
            validate_chain_shapes(chain)
    if any(get_shape(side) for condition in given for side in condition.sides):
        raise InvalidInput(
            "A condition in given must compare scalars. For A = B, build A from B in the claim; "
            "for a structure, use the domains symmetric, positive_definite or full_rank."
        )
    _validate_domains(over)
    _validate_symbols(sides, over)


def _validate_chain(chain: Any, role: str) -> None:
    if isinstance(chain, bool | Boolean):
        raise InvalidInput(f"{role} is `{chain}`: {USE_RELATIONS}")
    if not isinstance(chain, Chain):
        raise InvalidInput(f"{role} must be equal(...), less(...) or at_most(...), not {chain!r}.")
    if len(chain.sides) < 2:
        raise InvalidInput(f"{role} needs at least two sides, as in equal(a, b).")


def _validate_function(relation: Computes, over: Mapping[Any, Any]) -> None:
    if (float_type := find_float_type(relation.dtype)) is None:
        raise InvalidInput(
            f"dtype of computes() must be numpy.float64 or numpy.float32, not {relation.dtype!r}."
        )
    require_integer("digits of computes()", relation.digits, 1, np.finfo(float_type).precision)
    if not relation.sides:
        raise InvalidInput("The expression of computes() is an empty tuple. Give it at least one entry.")
    validate_signature(relation.function, [str(symbol) for symbol in over])


def _validate_sampler(relation: SamplesFrom, over: Mapping[Any, Any]) -> None:
    names = ["rng", "size", *map(str, over)]
    if {"rng", "size"} & set(map(str, over)):
        raise InvalidInput("samples_from() passes rng and size itself, so no symbol may have those names.")
    try:
        inspect.signature(relation.function).bind(**dict.fromkeys(names))
    except (TypeError, ValueError) as error:
        keywords = ", ".join(names)
        raise InvalidInput(
            f"samples_from() calls its function with the keywords ({keywords}), which fails: {error}. "
            f"Wrap it: lambda {keywords}: ..."
        ) from None


def validate_expression(side: Any) -> None:
    if isinstance(side, float):
        side = Float(side)
    if isinstance(side, bool) or (isinstance(side, Boolean) and not isinstance(side, Expr)):
        raise InvalidInput(f"A side is `{side}`: {USE_RELATIONS}")
    if not isinstance(side, Expr) or isinstance(side, IndexedBase):
        raise InvalidInput(f"A side must be a SymPy expression, a matrix or an integer, not {side!r}.")
    level = {side}
    for _ in range(MAX_NESTING_DEPTH):
        level = {arg for node in level for arg in node.args}
    if level:
        raise InvalidInput(
            f"A side is nested more than {MAX_NESTING_DEPTH} deep. Split the claim into steps."
        )
    for part in get_subexpressions(side):
        _validate_node(part)
    if has_matrices(side):
        validate_matrix_side(side)


def _validate_node(node: Basic) -> None:
    if isinstance(node, Symbol | IndexedBase) and node.assumptions0 != {"commutative": True}:
        # SymPy has already rewritten the side by the assumptions, whatever the domain or the range is.
        constructor = "symbols" if isinstance(node, Symbol) else "IndexedBase"
        raise InvalidInput(
            f"{node} was made with assumptions, which SymPy uses without checking them. "
            f"Make it with {constructor}({str(node)!r}) alone, and give its domain in over."
        )
    if isinstance(node, Float):
        intended = Fraction(float(node)).limit_denominator(10**6) or Fraction(repr(float(node)))
        raise InvalidInput(
            f"{float(node)} is a float, which is not exact (Python divides 1/3 before SymPy sees it). "
            f"Write Rational({intended.numerator}, {intended.denominator})."
        )
    if node in (sympy.nan, sympy.zoo, sympy.I):
        raise InvalidInput(f"A side holds {node}, which is not a real number. Look for 1/0 or sqrt(-1).")
    if isinstance(node, ExprWithLimits) and any(len(limit) != 3 for limit in node.limits):
        raise InvalidInput(f"{format_expression(node)} needs both of its limits, as in (t, 0, oo).")
    if isinstance(node, sympy.Derivative) and not all(
        _is_variable(variable) and count.is_Integer for variable, count in node.variable_count
    ):
        raise InvalidInput(
            f"{format_expression(node)} must be taken with respect to symbols, a fixed number of times."
        )
    spec = get_spec(type(node))
    if spec and spec.supports and not spec.supports(*node.args):
        raise InvalidInput(
            f"{format_expression(node)} is not supported with these arguments. See docs/reference.md."
        )
    if not (spec or isinstance(node, STRUCTURAL_NODES + OPERATORS) or node in CONSTANTS):
        raise InvalidInput(
            f"{type(node).__name__} is not supported. Write it with the functions that "
            "docs/reference.md lists, or as an Integral or a Sum."
        )


def _is_variable(expr: Expr) -> bool:
    return isinstance(expr.parent if isinstance(expr, MatrixElement) else expr, Symbol | sympy.MatrixSymbol)


def _validate_domains(over: Mapping[Any, Any]) -> None:
    earlier: set[Basic] = set()
    for symbol, domain in over.items():
        if not isinstance(symbol, Symbol | IndexedBase | sympy.MatrixSymbol):
            raise InvalidInput(f"The keys of over must be SymPy symbols, not {symbol!r}.")
        if not isinstance(domain, Domain) or not isinstance(domain.entries, Interval):
            raise InvalidInput(
                f"The domain of {symbol} must be real, positive, nonnegative, natural, integer, "
                "between(lo, hi), vector(domain, length), simplex(length), matrix(domain), symmetric, "
                f"positive_definite or full_rank, not {domain!r}."
            )
        _validate_node(symbol)
        if isinstance(symbol, sympy.MatrixSymbol) and not isinstance(symbol, domain.symbol_type):
            raise InvalidInput(
                f"{symbol} is a MatrixSymbol, so its domain must be matrix(domain), symmetric, "
                "positive_definite or full_rank."
            )
        if not isinstance(symbol, domain.symbol_type):
            raise InvalidInput(f"{symbol}: vector(domain, length) and IndexedBase go together.")
        for parameter in (domain.entries.low, domain.entries.high, *domain.shape):
            validate_expression(parameter)
            if later := sorted(map(str, get_free_symbols(parameter) - earlier)):
                raise InvalidInput(
                    f"The domain of {symbol} uses {later[0]}. List {later[0]} earlier in over."
                )
        for entry in domain.fixed_value or ():
            validate_expression(entry)
            if not entry.is_Rational:
                raise InvalidInput(
                    f"The data of {symbol} must be rational, as in Rational('0.25'), "
                    f"not {format_expression(entry)}."
                )
        earlier.add(symbol)


def _validate_symbols(sides: list[Expr], over: Mapping[Any, Any]) -> None:
    used = frozenset().union(*map(get_free_symbols, sides))
    for part in (part for side in sides for part in get_subexpressions(side)):
        if (
            isinstance(part, Indexed)
            and part.base in over
            and len(part.indices) != len(over[part.base].shape)
        ):
            raise InvalidInput(
                f"{format_expression(part)} has the wrong number of indices for the domain of {part.base}. "
                "For y[i, j], write vector(vector(domain, columns), rows)."
            )
    names = [str(symbol) for symbol in used | set(over)]
    if duplicates := sorted({name for name in names if names.count(name) > 1}):
        raise InvalidInput(
            f"Two different symbols are named {duplicates[0]}. Make it once, with symbols({duplicates[0]!r}) "
            "and no assumptions."
        )
    if missing := sorted(map(str, used - {*over, DRAW})):
        raise InvalidInput(
            f"{', '.join(missing)} has no domain. Add it to over, as in over={{{missing[0]}: positive}}."
        )
