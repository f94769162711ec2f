"""The density of a function of latent variables: solve for one of them, and multiply by the Jacobian."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import (
    Abs,
    Eq,
    Expr,
    Ge,
    MatrixExpr,
    Max,
    Min,
    Ne,
    Piecewise,
    S,
    Symbol,
    ceiling,
    exp,
    floor,
    log,
    together,
)

from poolproof.errors import InvalidInput
from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols
from poolproof.probability.components import Measure
from poolproof.probability.conditions import Condition, Signs, is_positive, split_positive_factor
from poolproof.probability.terms import Term

type Branch = tuple[Expr, list[Condition]]
"""A solution, and the conditions under which it is one."""
type Singularity = tuple[Expr, tuple[Condition, ...]]
"""A singular point, and the conditions under which the argument of the density equals it."""

TARGET = Symbol("target value")


class _NoInverseError(Exception):
    """The function is not a composition of the invertible steps."""


class _Puncture(Condition):
    """Excludes a point that may be interior to the function's range, such as 0 for 1/θ with a real θ."""


def _exclude_zero(expr: Expr, inner: Expr, signs: Signs) -> Condition:
    """If `inner` is positive, the function takes values on only one side of the zero of `expr`."""
    return Condition(expr, Ne) if is_positive(inner, signs) else _Puncture(expr, Ne)


def fix_value(term: Term, function: Expr, point: Expr) -> list[Term]:
    """Terms whose sum is the density of `function` at `point`, if that is not a singular point."""
    return _select_inverse(term, function, point)[1]


def find_singularities(term: Term, function: Expr, point: Expr) -> Iterator[Singularity]:
    """The isolated points at which the inverse is singular."""
    for _, conditions in _select_inverse(term, function, TARGET)[0]:
        outer: list[Condition] = []
        for condition in conditions:
            # A factor with a latent variable is zero with probability 0.
            factor = condition.expr.as_independent(*term.latents, as_Add=False)[0]
            if isinstance(condition, _Puncture) and TARGET in get_free_symbols(factor):
                guards = tuple(part.substitute({TARGET: point}) for part in (*outer, Condition(factor, Eq)))
                yield _solve_linear(factor, default=point), guards
            if factor != condition.expr:
                break
            outer.append(condition)


def _solve_linear(expr: Expr, default: Expr) -> Expr:
    """An explicit root keeps the limit there constant, which an integral over the density needs for speed."""
    intercept, dependent = expr.as_independent(TARGET, as_Add=True)
    slope, variable = dependent.as_independent(TARGET, as_Add=False)
    return -intercept / slope if variable == TARGET else default


def restrict_at_most(term: Term, function: Expr, bound: Expr) -> list[Term]:
    """Disjoint terms for the event `function` ≤ `bound`, with an outer rounding, Max or Min solved."""
    integer_bound = floor(bound, evaluate=bound.is_Rational)
    match function:
        case floor(args=(inner,)):
            return [term.restrict(Condition(integer_bound + 1 - inner))]
        case ceiling(args=(inner,)):
            return restrict_at_most(term, inner, integer_bound)
        case Max():
            terms = [term]
            for operand in function.args:
                terms = [new for old in terms for new in restrict_at_most(old, operand, bound)]
            return terms
        case Min():
            terms = []
            for operand in function.args:
                terms += restrict_at_most(term, operand, bound)
                term = term.restrict(Condition(operand - bound))
            return terms
        case _:
            return [term.restrict(Condition(bound - function, Ge))]


def _select_inverse(term: Term, function: Expr, point: Expr) -> tuple[list[Branch], list[Term]]:
    """The branches of the inverse that has the fewest conditions, and the term of each."""
    candidates = []
    for symbol in reversed(term.find_latents(function, Measure.CONTINUOUS)):
        try:
            branches = list(_invert(function, symbol, TARGET, term.signs))
            terms = [_substitute_branch(term, symbol, branch, point) for branch in branches]
        except _NoInverseError:
            continue
        candidates.append((sum(len(conditions) for _, conditions in branches), (branches, terms)))
    if not candidates:
        raise InvalidInput(
            "The density of this function is not supported, since it cannot be solved for one of its "
            "variables. Use .cdf(x), model.probability(...) or model.expectation(...)."
        )
    return min(candidates, key=lambda candidate: candidate[0])[1]


def _substitute_branch(term: Term, symbol: Symbol, branch: Branch, point: Expr) -> Term:
    solution, conditions = branch
    derivative = solution.diff(TARGET)
    # A count may be zero, which would make the function a point mass.
    if term.find_latents(derivative, Measure.LATTICE):
        raise _NoInverseError
    signed, positive = split_positive_factor(derivative, term.signs)
    jacobian = positive * Abs(signed, evaluate=signed.is_Rational)
    values = {TARGET: point, symbol: replace_parts(solution, {TARGET: point})}
    order = list(term.latents)
    last_index = max((order.index(s) for s in get_free_symbols(solution) if s in order), default=-1)
    latents, factors = {}, [*term.factors, term.latents[symbol].density, jacobian]
    for index, (other, latent) in enumerate(term.latents.items()):
        if other == symbol:
            continue
        density = latent.density
        if index <= last_index and symbol in get_free_symbols(latent.low) | get_free_symbols(latent.high):
            raise _NoInverseError
        if index <= last_index and symbol in get_free_symbols(density):
            # It now depends on itself or on a later variable, so it no longer integrates to 1.
            factors.append(density)
            latent, density = replace(latent, is_normalized=False), S.One
        low, high, density = (replace_parts(expr, values) for expr in (latent.low, latent.high, density))
        latents[other] = replace(latent, density=density, low=low, high=high)
    support = (*conditions, *term.latents[symbol].get_support(symbol), *term.support)
    return replace(
        term,
        latents=latents,
        factors=tuple(replace_parts(factor, values) for factor in factors),
        support=tuple(condition.substitute(values) for condition in support),
        validity=tuple(condition.substitute(values) for condition in term.validity),
    )


def _invert(function: Expr, symbol: Symbol, target: Expr, signs: Signs) -> Iterator[Branch]:
    if function == symbol:
        yield target, []
        return
    for inner, inner_target, conditions in _invert_outermost(function, symbol, target, signs):
        for solution, inner_conditions in _invert(inner, symbol, inner_target, signs):
            yield solution, [*conditions, *inner_conditions]


def _invert_outermost(
    function: Expr, symbol: Symbol, target: Expr, signs: Signs
) -> list[tuple[Expr, Expr, list[Condition]]]:
    """Each argument's value that gives `target`, with the conditions on `target`."""
    is_above_zero = [Condition(target)]
    if function.is_Add or function.is_Mul:
        constant, inner = function.as_independent(symbol, as_Add=function.is_Add)
        if inner != function:
            return [(inner, target - constant if function.is_Add else target / constant, [])]
    elif isinstance(function, exp):
        return [(function.args[0], log(target), is_above_zero)]
    elif isinstance(function, log) and is_positive(function.args[0], signs):
        return [(function.args[0], exp(target), [])]
    elif isinstance(function, Abs):
        return [(function.args[0], sign * target, [Condition(target, Ge)]) for sign in (1, -1)]
    elif function.is_Pow and symbol not in get_free_symbols(function.exp):
        base, exponent = function.args
        if exponent == -1:
            return [(base, 1 / target, [_exclude_zero(target, base, signs)])]
        root = (base, target ** (1 / exponent), is_above_zero)
        if is_positive(base, signs):
            return [root]
        if exponent.is_Integer:
            magnitude = target if exponent.is_even else -target
            punctures: list[Condition] = [] if exponent.is_even else [_Puncture(target, Ne)]
            return [root, (base, -(magnitude ** (1 / exponent)), [*punctures, Condition(magnitude)])]
    return [_invert_linear_fraction(function, symbol, target, signs)]


def _invert_linear_fraction(
    function: Expr, symbol: Symbol, target: Expr, signs: Signs
) -> tuple[Expr, Expr, list[Condition]]:
    """(a·u + b)/(c·u + d), where u is `symbol` or its only exponential."""
    if contains_node(function, Piecewise, MatrixExpr, *OPERATORS):
        raise _NoInverseError
    numerator, denominator = together(function).as_numer_denom()
    for inner in (symbol, *sorted(function.atoms(exp), key=str)):
        polynomial = (numerator - target * denominator).as_poly(inner)
        if polynomial is not None and polynomial.degree() == 1:
            slope, intercept = polynomial.all_coeffs()
            if symbol in get_free_symbols(inner) - get_free_symbols(slope) - get_free_symbols(intercept):
                return inner, -intercept / slope, [_exclude_zero(slope, inner, signs)]
    raise _NoInverseError
