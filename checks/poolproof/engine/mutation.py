"""Mutation testing (DeMillo, Lipton and Sayward, 1978): would the check detect a small error in a claim?"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import combinations, islice
from typing import NamedTuple

from sympy import (
    Add,
    Expr,
    Identity,
    ImmutableMatrix,
    Indexed,
    Integral,
    Limit,
    MatrixExpr,
    MatrixSlice,
    MatrixSymbol,
    Mul,
    OneMatrix,
    Piecewise,
    Pow,
    S,
    Symbol,
    Tuple,
    ZeroMatrix,
    oo,
)
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.claims.claim import Claim
from poolproof.claims.notation import format_expression
from poolproof.claims.printing import format_relation
from poolproof.claims.relations import Chain, CodeRelation, Sign
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.claims.validation import validate_expression
from poolproof.engine.matrix_mutation import (
    drop_inverse,
    drop_transpose,
    has_same_shape,
    negate_last_term,
    scale_matrix_side,
    swap_factors,
)
from poolproof.engine.verdict import run_claim
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_contraction import contract_entries
from poolproof.ir.matrix_shapes import get_dimensions, get_shape, has_matrices
from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import OPERATORS, get_free_symbols
from poolproof.settings import Settings

MUTANTS_PER_OPERATOR = 2
MAX_MUTATION_SITES = 8
MAX_MODEL_MUTANTS = 12
MUTANT_EXAMPLES = 30
MUTANT_BUDGET_SCALE = 0.25
MAX_DESCRIPTION_WIDTH = 44
LEAF_NODES = (Indexed, Piecewise, MatrixSymbol, Identity, OneMatrix, ZeroMatrix)
"""Their arguments are indices, conditions or dimensions, and are not mutated."""

type MutationOperator = Callable[[Expr], Expr | None]


@dataclass(frozen=True)
class Mutant:
    claim: Claim
    change: str
    is_inside: bool
    """Whether the mutation is inside a side."""
    may_survive: bool
    """Whether the mutation can leave a true claim true, as when it weakens an inequality."""

    def run(self, settings: Settings) -> Result:
        settings = replace(
            settings,
            examples=min(settings.examples, MUTANT_EXAMPLES),
            budget_scale=MUTANT_BUDGET_SCALE,
            reports_witness=False,
        )
        try:
            return run_claim(self.claim, settings)
        except InvalidInput as error:
            return Result(Verdict.UNDECIDED, str(error), reason_code=ReasonCode.UNSUPPORTED)


class _Mutation(NamedTuple):
    result: Expr
    old_part: Expr
    new_part: Expr


class _SideMutant(NamedTuple):
    result: Expr
    change: str
    may_be_equivalent: bool = False


def has_identical_sides(claim: Claim) -> bool:
    links = claim.relation.links if isinstance(claim.relation, Chain) else []
    return any(contract_entries(left) == contract_entries(right) for left, right in links)


def generate_mutants(claim: Claim) -> list[Mutant]:
    claim = replace(claim, label=None)
    relation, is_counterexample = claim.relation, claim.false_at is not None
    is_equality = isinstance(relation, CodeRelation) or relation.sign is Sign.EQUAL
    may_survive = is_counterexample or not is_equality or bool({oo, -oo} & set(relation.sides))
    mutants = []
    for index, side in enumerate(relation.sides):
        side_mutants = {mutant.result: mutant for mutant in _mutate_side(contract_entries(side), claim)}
        for new_side, change, may_be_equivalent in side_mutants.values():
            mutated = relation.replace_sides(
                (*relation.sides[:index], new_side, *relation.sides[index + 1 :])
            )
            mutants.append(
                Mutant(
                    replace(claim, relation=mutated),
                    f"side {index + 1}: {change}",
                    True,
                    may_survive or may_be_equivalent,
                )
            )
    for change, variant in islice(claim.generate_variants(), MAX_MODEL_MUTANTS):
        if variant != relation and all(map(_is_valid_expression, variant.sides)):
            # It may survive, since a query need not depend on each parameter of its model.
            mutants.append(Mutant(replace(claim, relation=variant), change, True, True))
    if isinstance(relation, Chain):
        for mutated, change, is_weaker in _mutate_sign(relation):
            mutants.append(
                Mutant(replace(claim, relation=mutated), change, False, is_weaker or is_counterexample)
            )
    if not is_counterexample:
        for index, condition in enumerate(claim.given):
            weakened = replace(claim, given=claim.given[:index] + claim.given[index + 1 :])
            mutants.append(
                Mutant(weakened, f"dropped the condition {format_relation(condition)}", False, True)
            )
    return mutants


def _mutate_sign(chain: Chain) -> Iterator[tuple[Chain, str, bool]]:
    if chain.sign is Sign.EQUAL:
        # Matrices are not ordered.
        if not any(map(get_shape, chain.sides)):
            yield replace(chain, sign=Sign.LESS), "= became <", False
        return
    yield replace(chain, sides=chain.sides[::-1]), "reversed the inequality", False
    other = Sign.AT_MOST if chain.sign is Sign.LESS else Sign.LESS
    yield replace(chain, sign=other), f"{chain.sign} became {other}", True


def _mutate_side(side: Expr, claim: Claim) -> Iterator[_SideMutant]:
    mutants = [_SideMutant(*mutant) for mutant in _scale_side(side)]
    for operator in (_change_constant, _flip_sign, _change_exponent, _change_range):
        # A mutation of a constant factor shows little that doubling the side did not.
        mutations = sorted(
            islice(_apply_everywhere(side, operator), MAX_MUTATION_SITES),
            key=lambda mutation: not get_free_symbols(mutation.old_part),
        )
        mutants += _select_mutants(mutations, side, may_be_equivalent=False)
    mutants += _select_mutants(_apply_everywhere(side, drop_inverse), side, may_be_equivalent=False)
    for operator in (drop_transpose, swap_factors):
        # A matrix can be symmetric, and two factors can commute.
        mutants += _select_mutants(_apply_everywhere(side, operator), side, may_be_equivalent=True)
    dimension_symbols = frozenset().union(*map(get_free_symbols, get_dimensions(side)))
    swappable = get_free_symbols(side) - dimension_symbols
    symbols = [symbol for symbol in claim.over if isinstance(symbol, Symbol) and symbol in swappable]
    pairs = ((a, b) for a, b in combinations(symbols, 2) if claim.over[a] == claim.over[b])
    mutants += [
        _SideMutant(replace_parts(side, {a: b, b: a}), f"swapped {a} and {b}") for a, b in islice(pairs, 1)
    ]
    return (mutant for mutant in mutants if _is_valid_mutant(mutant.result, side))


def _scale_side(side: Expr) -> list[tuple[Expr, str]]:
    if isinstance(side, MatrixExpr):
        return list(scale_matrix_side(side))
    mutants = [(2 * side, "doubled"), (-side, "negated")] if side != 0 else [(S.One, "0 became 1")]
    if side == oo:
        mutants.append((S.One, "∞ became 1"))
    return mutants


def _select_mutants(mutations: Iterable[_Mutation], side: Expr, may_be_equivalent: bool) -> list[_SideMutant]:
    valid = (mutation for mutation in mutations if _is_valid_mutant(mutation.result, side))
    return [
        _SideMutant(result, f"{_format_briefly(old)} became {_format_briefly(new)}", may_be_equivalent)
        for result, old, new in islice(valid, MUTANTS_PER_OPERATOR)
    ]


def _is_valid_expression(expr: Expr) -> bool:
    try:
        validate_expression(expr)
    except InvalidInput:
        return False
    return True


def _is_valid_mutant(mutant: Expr, original: Expr) -> bool:
    return (
        bool(mutant != original)
        and _is_valid_expression(mutant)
        and has_same_shape(mutant, original)
        and get_free_symbols(mutant) <= get_free_symbols(original)
    )


def _format_briefly(expr: Expr) -> str:
    text = format_expression(expr)
    return text if len(text) <= MAX_DESCRIPTION_WIDTH else f"{text[:26]} … {text[-15:]}"


def _apply_everywhere(expr: Expr, operator: MutationOperator) -> Iterator[_Mutation]:
    """One mutation for each subexpression that `operator` applies to, the outermost first."""
    if (mutated := operator(expr)) is not None:
        yield _Mutation(mutated, expr, mutated)
    for index, operand in enumerate(_get_operands(expr)):
        if isinstance(operand, Expr) and not operand.is_Rational:
            for mutation in _apply_everywhere(operand, operator):
                yield mutation._replace(result=_replace_operand(expr, index, mutation.result))


def _get_operands(expr: Expr) -> tuple[Expr, ...]:
    if isinstance(expr, LEAF_NODES):
        return ()
    if isinstance(expr, ImmutableMatrix):
        return tuple(expr.flat())
    return tuple(expr.args[:1] if isinstance(expr, (*OPERATORS, MatrixElement, MatrixSlice)) else expr.args)


def _replace_operand(expr: Expr, index: int, operand: Expr) -> Expr:
    if isinstance(expr, ImmutableMatrix):
        entries = expr.flat()
        return ImmutableMatrix(*expr.shape, [*entries[:index], operand, *entries[index + 1 :]])
    arguments = (*expr.args[:index], operand, *expr.args[index + 1 :])
    is_inert = isinstance(expr, MatrixExpr) or (isinstance(expr, OPERATORS) and has_matrices(expr))
    return build_inert(type(expr), *arguments) if is_inert else expr.func(*arguments)


def _change_constant(expr: Expr) -> Expr | None:
    if isinstance(expr, MatrixExpr):
        return None
    if expr.is_Rational or (isinstance(expr, Add) and expr.as_coeff_Add()[0] != 0):
        return expr + 1
    return expr * S(3) / 2 if isinstance(expr, Mul) and abs(expr.as_coeff_Mul()[0]) != 1 else None


def _flip_sign(expr: Expr) -> Expr | None:
    if isinstance(expr, MatrixExpr):
        return negate_last_term(expr)
    return expr - 2 * expr.args[-1] if isinstance(expr, Add) else None


def _change_exponent(expr: Expr) -> Expr | None:
    if not isinstance(expr, Pow):
        return None
    return expr.base ** (2 * expr.exp if expr.exp.is_Rational else expr.exp - 1)


def _change_range(expr: Expr) -> Expr | None:
    if isinstance(expr, Limit):
        body, variable, point, _ = expr.args
        return Limit(body, variable, S.Zero if point in (oo, -oo) else oo)
    if isinstance(expr, Integral):
        *inner, (variable, low, high) = expr.limits
        return Integral(expr.function, *inner, Tuple(variable, S.One if low in (0, -oo) else S.Zero, high))
    return None
