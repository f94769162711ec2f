"""A recursive evaluation of a SymPy tree. Rational arithmetic is exact, and all else is mpmath's.

Each node becomes a closure once (Feeley and Lapalme, 1987), so an evaluation does not dispatch on its type.
"""

from collections.abc import Callable
from functools import lru_cache, partial

import sympy
from gmpy2 import mpq
from sympy import Expr
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.traversal import OPERATORS, get_free_symbols
from poolproof.reference.conditions import compare_values, select_case
from poolproof.reference.function_calls import call_function
from poolproof.reference.matrices import Entry
from poolproof.reference.numbers import MP, AbstentionError, Number, UndefinedError, add_numbers
from poolproof.reference.operator_walk import evaluate_operator
from poolproof.reference.scope import Scope
from poolproof.reference.walk import Walk

type Closure = Callable[[Walk, Scope], Number]

CONSTANTS = {
    sympy.pi: MP.pi,
    sympy.E: MP.e,
    sympy.EulerGamma: MP.euler,
    sympy.Catalan: MP.catalan,
    sympy.GoldenRatio: MP.phi,
    sympy.oo: MP.inf,
    -sympy.oo: MP.ninf,
}


class TreeWalk(Walk):
    def evaluate(self, expr: Expr, scope: Scope) -> Number:
        return _compile_expression(expr)(self, scope)


@lru_cache(maxsize=16384)
def _compile_expression(expr: Expr) -> Closure:
    """The closure of `expr`. It computes a value once in the scope that binds a symbol of `expr`."""
    if expr.is_Rational:
        rational = mpq(expr.p, expr.q)
        return lambda walk, scope: rational
    if isinstance(expr, sympy.Symbol):
        return _compile_symbol(expr)
    symbols, compute = get_free_symbols(expr), _compile_node(expr)
    if expr.is_Pow and all(operand.is_Rational or operand in CONSTANTS for operand in expr.args):
        compute = _cache_constant(compute)
    # A frozenset stores its hash, and SymPy's hash is a Python function.
    node_key = frozenset({expr})

    def evaluate(walk: Walk, scope: Scope) -> Number:
        scope, key = scope.find_owner(symbols), (node_key, MP.prec)
        if (value := scope.cache.get(key)) is None:
            value = scope.cache[key] = compute(walk, scope)
        return value

    return evaluate


def _compile_symbol(symbol: sympy.Symbol) -> Closure:
    symbols = frozenset({symbol})

    def get_value(walk: Walk, scope: Scope) -> Number:
        value = scope.find_owner(symbols).values.get(symbol)
        if type(value) is mpq:
            return value
        if value is None:
            raise AbstentionError
        return walk.perturb(walk.evaluate(value, Scope({})) if isinstance(value, Expr) else value)

    return get_value


def _compile_node(expr: Expr) -> Closure:
    match expr:
        case sympy.Add():
            terms = list(map(_compile_expression, expr.args))
            return lambda walk, scope: walk.add([term(walk, scope) for term in terms])
        case sympy.Mul():
            factors = list(map(_compile_expression, expr.args))
            return lambda walk, scope: walk.multiply([factor(walk, scope) for factor in factors])
        case sympy.Pow(base=sympy.gamma() | sympy.factorial(), exp=-1):
            return _compile_reciprocal_gamma(expr.base)
        case sympy.Pow():
            base, exponent = map(_compile_expression, expr.args)
            return lambda walk, scope: walk.compute_power(base(walk, scope), exponent(walk, scope))
        case sympy.KroneckerDelta(args=(left, right)):
            return lambda walk, scope: mpq(compare_values(left, right, walk, scope) == 0)
        case sympy.Indexed():
            return partial(_get_entry, expr.base, list(map(_compile_expression, expr.indices)))
        case sympy.Determinant() | sympy.Trace() | MatrixElement() | Entry():
            return lambda walk, scope: walk.matrices.evaluate_scalar(expr, scope)
        case sympy.Piecewise():
            return partial(select_case, expr)
    if spec := FUNCTION_TABLE.get(type(expr)):
        arguments = list(map(_compile_argument, expr.args))
        return lambda walk, scope: call_function(
            walk, spec, [argument(walk, scope) for argument in arguments]
        )
    return partial(evaluate_operator if isinstance(expr, OPERATORS) else _compute_constant, expr)


def _compile_argument(argument: Expr) -> Closure:
    if not isinstance(argument, sympy.Tuple):
        return _compile_expression(argument)
    entries = list(map(_compile_argument, argument))
    return lambda walk, scope: tuple(entry(walk, scope) for entry in entries)


def _cache_constant(compute: Closure) -> Closure:
    """For a constant such as √π, whose evaluation charges no work and so leaves no other trace."""
    values: dict[int, Number] = {}

    def get_value(walk: Walk, scope: Scope) -> Number:
        if walk.variant:
            return compute(walk, scope)
        if MP.prec not in values:
            values[MP.prec] = compute(walk, scope)
        return values[MP.prec]

    return get_value


def _compile_reciprocal_gamma(call: Expr) -> Closure:
    """As in SymPy, 1/Γ is an entire function."""
    evaluate_call, evaluate_argument = _compile_expression(call), _compile_expression(call.args[0])
    shift = mpq(isinstance(call, sympy.factorial))

    def compute(walk: Walk, scope: Scope) -> Number:
        argument = add_numbers(evaluate_argument(walk, scope), shift)
        if argument <= 0 and argument == int(argument):
            return mpq(0)
        return walk.compute_power(evaluate_call(walk, scope), mpq(-1))

    return compute


def _compute_constant(expr: Expr, walk: Walk, scope: Scope) -> Number:
    if expr not in CONSTANTS:
        raise AbstentionError
    return walk.perturb(+CONSTANTS[expr])


def _get_entry(base: sympy.IndexedBase, indices: list[Closure], walk: Walk, scope: Scope) -> Number:
    index_values = [index(walk, scope) for index in indices]
    value = scope.find_owner(frozenset()).values[base]
    for index in index_values:
        if index != int(index) or not 1 <= index <= len(value):
            raise UndefinedError(index)
        value = value[int(index) - 1]
    return value
