"""Closure compilation of the IR, with common-subexpression elimination and loop-invariant hoisting.

A closure reads an environment of names, and stores its temporaries there. Parameters and summation indices
are exact, and each rational subexpression is computed exactly before it is rounded once.

M. Feeley and G. Lapalme, "Using closures for code generation", Computer Languages 12 (1987).
"""

import operator
from collections import Counter
from collections.abc import Callable
from functools import lru_cache

import sympy
from flint import fmpq
from sympy import Add, Expr, Indexed, Mul, Pow, S, Symbol

from poolproof.ir.exceptions import DomainError, InconclusiveError, NotRealError
from poolproof.ir.functions import CONSTANTS, get_spec
from poolproof.ir.matrix_nodes import MatrixNode, MatrixScalar
from poolproof.ir.nodes import (
    GuardedDerivative,
    ProductNode,
    ReciprocalGamma,
    SignSwitch,
    SquareRoot,
    SumNode,
)
from poolproof.ir.traversal import (
    Binder,
    contains_node,
    get_subexpressions,
    get_symbol_name,
)
from poolproof.numerics.backends.base import Backend, Closure, Environment, Number, Operation
from poolproof.numerics.backends.rational import RATIONAL
from poolproof.numerics.cost_model import charge_by_arguments, charge_by_length, estimate_work
from poolproof.numerics.precision import WorkBudget, is_infinite
from poolproof.numerics.scope import Scope, allocate_slot, group_invariants

MAX_DIRECT_TERMS = 4000
"""A longer sum or product is cheaper to estimate than to evaluate term by term."""
MAX_EXACT_EXPONENT = 32
"""A higher power of a rational has so many digits that ball arithmetic is faster."""

RATIONAL_OPERATIONS = (Add, Mul, SignSwitch, sympy.floor, sympy.Tuple, MatrixNode, MatrixScalar)

type BinderEvaluator = Callable[[Binder | MatrixScalar, Environment, Backend], Number]


@lru_cache(maxsize=65536)
def is_rational(expr: Expr, inexact: frozenset[Symbol] = frozenset()) -> bool:
    """Whether the rational backend can evaluate `expr`, if all symbols but `inexact` are rational."""
    if expr.is_Rational or isinstance(expr, Indexed | sympy.MatrixSymbol):
        return True
    if expr.is_Symbol:
        return expr not in inexact
    if isinstance(expr, Pow):
        is_small_integer = expr.exp.is_Integer and abs(expr.exp.p) <= MAX_EXACT_EXPONENT
        return is_small_integer and is_rational(expr.base, inexact)
    return isinstance(expr, RATIONAL_OPERATIONS) and all(
        is_rational(argument, inexact) for argument in expr.args
    )


class Compiler:
    """Compiles `root` for `backend`. The symbols in `inexact` hold its numbers, and the others rationals.

    `evaluate_binder` is called at run time for each integral, limit, finite difference and long sum, and
    for each scalar of a matrix.
    """

    def __init__(
        self,
        root: Expr,
        backend: Backend,
        inexact: frozenset[Symbol],
        budget: WorkBudget,
        evaluate_binder: BinderEvaluator,
    ) -> None:
        self.backend, self.inexact = backend, inexact
        self.budget, self.evaluate_binder = budget, evaluate_binder
        self.use_counts = Counter(argument for node in get_subexpressions(root) for argument in node.args)

    def compile(self, expr: Expr, scope: Scope) -> Closure:
        if slot := scope.common_slots.get(expr):
            return operator.itemgetter(slot)
        if scope.parent and not scope.is_conditional and scope.is_invariant(expr):
            if expr not in scope.hoisted:
                scope.hoisted[expr] = (allocate_slot(), self._compile_hoisted(expr, scope.parent))
            return operator.itemgetter(scope.hoisted[expr][0])
        closure = self._compile_node(expr, scope)
        if self.use_counts[expr] < 2 or not expr.args or scope.is_conditional:
            return closure
        scope.common_slots[expr] = slot = allocate_slot()

        def evaluate_and_store(env: Environment) -> Number:
            env[slot] = value = closure(env)
            return value

        return evaluate_and_store

    def _compile_hoisted(self, expr: Expr, scope: Scope) -> Closure:
        """Hoisted code is skipped if its loop is empty, unless it can be hoisted out of `scope` too."""
        if scope.is_invariant(expr):
            return self.compile(expr, scope)
        return self._compile_conditional(expr, scope)

    def _compile_conditional(self, expr: Expr, scope: Scope) -> Closure:
        """Compile code that may not run, so that it is not hoisted and no other code reads its slots."""
        if expr not in scope.conditional_closures:
            was_conditional, scope.is_conditional = scope.is_conditional, True
            scope.conditional_closures[expr] = self.compile(expr, scope)
            scope.is_conditional = was_conditional
        return scope.conditional_closures[expr]

    def _compile_node(self, expr: Expr, scope: Scope) -> Closure:
        backend, from_rational = self.backend, self.backend.from_rational
        if expr.is_Rational:
            number = fmpq(expr.p, expr.q)
            return lambda env: from_rational(number)
        is_exact = not isinstance(expr, sympy.Tuple) and is_rational(expr, self.inexact)
        if backend is not RATIONAL and backend.keeps_rationals_exact and is_exact:
            evaluate_exact = self._compile_exact(expr)
            return lambda env: from_rational(evaluate_exact(env))
        if expr in CONSTANTS:
            return lambda env: backend.get_constant(expr)
        match expr:
            case Symbol():
                name = get_symbol_name(expr)
                if backend is RATIONAL or expr in self.inexact:
                    return operator.itemgetter(name)
                return lambda env: from_rational(env[name])
            case Add() | Mul():
                return self._compile_fold(expr, scope)
            case Pow():
                return self._compile_power(expr, scope)
            case Indexed():
                return self._compile_entry(expr)
            case sympy.Tuple():
                elements = [self.compile(element, scope) for element in expr.args]
                return lambda env: tuple([element(env) for element in elements])
            case SignSwitch():
                test = self.compile(expr.test, scope)
                arms = [self._compile_conditional(arm, scope) for arm in expr.arms]
                return lambda env: backend.evaluate_switch(test(env), arms, env)
            case GuardedDerivative():
                return self._compile_derivative(expr, scope)
            case SumNode() | ProductNode() if expr.is_bounded:
                return self._compile_loop(expr, scope)
            case Binder() | MatrixScalar():
                return lambda env: self.evaluate_binder(expr, env, backend)
        return self._compile_call(expr, scope) if expr.is_Function else _raise_not_real

    def _compile_fold(self, expr: Add | Mul, scope: Scope) -> Closure:
        """A later operand −x or 1/x is subtracted or divided by, which saves an operation."""
        first, *others = group_invariants(expr, scope)
        closure = self.compile(first, scope)
        steps: list[tuple[Operation, Closure]] = []
        for operand in others:
            combine: Operation = operator.add if expr.is_Add else operator.mul
            is_shared = self.use_counts[operand] > 1 or scope.is_invariant(operand)
            if not is_shared and (inverse := _get_inverse(operand, expr.is_Add)) is not None:
                combine, operand = operator.sub if expr.is_Add else self.backend.divide, inverse
            steps.append((combine, self.compile(operand, scope)))
        return _build_fold(closure, steps)

    def _compile_exact(self, expr: Expr) -> Closure:
        return Compiler(expr, RATIONAL, frozenset(), self.budget, self.evaluate_binder).compile(expr, Scope())

    def _compile_call(self, expr: Expr, scope: Scope) -> Closure:
        spec = get_spec(type(expr))
        if spec and spec.definition and not spec.is_primitive:
            # SymPy's automatic simplification can introduce such a function after lowering.
            return self.compile(spec.definition(*expr.args), scope)
        arguments = [self.compile(argument, scope) for argument in expr.args]
        function = self.backend.get_function(type(expr))
        if spec and spec.estimate_extra_work and self.backend.keeps_rationals_exact:
            function = charge_by_arguments(function, spec, self.backend, self.budget)
        if spec and spec.grows_fast and self.backend is RATIONAL:
            function = charge_by_length(function, self.budget)
        return _build_call(function, arguments)

    def _compile_power(self, expr: Pow, scope: Scope) -> Closure:
        backend, exponent = self.backend, expr.exp
        if isinstance(expr.base, sympy.gamma) and exponent == -1:
            argument = self.compile(expr.base.args[0], scope)
            return _build_call(backend.get_function(ReciprocalGamma), [argument])
        base = self.compile(expr.base, scope)
        if not exponent.is_Rational or exponent.q > 2:
            power: Operation = backend.compute_power
            if backend is RATIONAL:
                power = charge_by_length(power, self.budget)
            return _build_call(power, [base, self.compile(exponent, scope)])
        root = _build_call(backend.get_function(SquareRoot), [base]) if exponent.q == 2 else base
        factor: Closure = (lambda env: backend.divide(1, root(env))) if exponent.p < 0 else root
        factor_count = abs(exponent.p)
        if factor_count == 1:
            return factor
        if factor_count == 2:
            return lambda env: (value := factor(env)) * value
        integer_power: Operation = backend.compute_integer_power
        if backend is RATIONAL and factor_count > MAX_EXACT_EXPONENT:
            integer_power = charge_by_length(integer_power, self.budget)
        return lambda env: integer_power(factor(env), factor_count)

    def _compile_entry(self, expr: Indexed) -> Closure:
        name, index_closures = get_symbol_name(expr.base), list(map(self._compile_exact, expr.indices))
        from_rational = self.backend.from_rational

        def get_entry(env: Environment) -> Number:
            value = env[name]
            for evaluate_index in index_closures:
                if not isinstance(index := evaluate_index(env), fmpq):
                    raise InconclusiveError(f"the index of {name} depends on a continuous variable")
                if index.q != 1 or not 1 <= (position := int(index.p)) <= len(value):
                    raise DomainError(f"index {index} of {name} must be an integer in [1, {len(value)}]")
                value = value[position - 1]
            return from_rational(value)

        return get_entry

    def _compile_derivative(self, expr: GuardedDerivative, scope: Scope) -> Closure:
        formula, function, fallback = (
            self._compile_conditional(part, scope) for part in (expr.formula, expr.function, expr.fallback)
        )
        backend, may_be_infinite = self.backend, contains_node(expr.function, Binder)

        def evaluate_derivative(env: Environment) -> Number:
            value = function(env)
            if may_be_infinite and is_infinite(backend.to_ball(value)):
                raise DomainError("an infinite value has no derivative")
            try:
                return formula(env)
            except DomainError:
                # A subexpression can lack a derivative where the function has one, as |x| does in |x|³.
                return fallback(env)

        return evaluate_derivative

    def _compile_bound(self, expr: Expr, scope: Scope) -> Callable[[Environment], int | None]:
        backend: Backend
        if is_rational(expr, self.inexact):
            backend, closure = RATIONAL, self._compile_exact(expr)
        else:
            backend, closure = self.backend, self.compile(expr, scope)
        return lambda env: backend.to_integer(closure(env))

    def _compile_loop(self, expr: SumNode | ProductNode, scope: Scope) -> Closure:
        backend, budget, name = self.backend, self.budget, get_symbol_name(expr.variable)
        low, high = (self._compile_bound(bound, scope) for bound in (expr.low, expr.high))
        body_scope = Scope(frozenset({expr.variable}), scope)
        body = self.compile(expr.body, body_scope)
        term_work = estimate_work(expr.body, body_scope.variables) * backend.cost * 2
        combine, identity = (operator.add, fmpq(0)) if isinstance(expr, SumNode) else (operator.mul, fmpq(1))
        if backend is RATIONAL:
            combine = charge_by_length(combine, budget)
        reads_vector = contains_node(expr.body, Indexed)

        def evaluate_loop(env: Environment) -> Number:
            first, last = validate_index_range(low(env), high(env))
            if last - first >= MAX_DIRECT_TERMS and not reads_vector:
                return self.evaluate_binder(expr, env, backend)
            result = backend.from_rational(identity)
            if last >= first:
                budget.charge((last - first + 1) * term_work)
                body_scope.evaluate_invariants(env)
            for index in range(first, last + 1):
                env[name] = fmpq(index)
                result = combine(result, body(env))
            return result

        return evaluate_loop


def validate_index_range(first: int | None, last: int | None) -> tuple[int, int]:
    """The bounds of a sum or a product, if they are integers and the range is not reversed."""
    if first is None or last is None:
        raise InconclusiveError("the bounds of a sum or a product are not integers")
    if last < first - 1:
        raise InconclusiveError(
            f"a sum or a product runs backwards, from {fmpq(first)} to {fmpq(last)}, "
            "and conventions differ on that"
        )
    return first, last


def _get_inverse(operand: Expr, is_additive: bool) -> Expr | None:
    """x, if `operand` is −x or 1/x. The reciprocal of Γ is a function of its own, with no poles."""
    if len(operand.args) != 2:
        return None
    first, second = operand.args
    if is_additive:
        return second if operand.is_Mul and first is S.NegativeOne else None
    return (
        first if operand.is_Pow and second is S.NegativeOne and not isinstance(first, sympy.gamma) else None
    )


def _build_fold(first: Closure, steps: list[tuple[Operation, Closure]]) -> Closure:
    if len(steps) == 1:
        ((combine, second),) = steps
        return lambda env: combine(first(env), second(env))

    def evaluate_fold(env: Environment) -> Number:
        value = first(env)
        for combine, operand in steps:
            value = combine(value, operand(env))
        return value

    return evaluate_fold


def _build_call(function: Callable[..., Number], arguments: list[Closure]) -> Closure:
    first, *others = arguments
    if not others:
        return lambda env: function(first(env))
    if len(others) == 1:
        second = others[0]
        return lambda env: function(first(env), second(env))
    return lambda env: function(first(env), *[argument(env) for argument in others])


def _raise_not_real(env: Environment) -> Number:
    raise NotRealError("a subexpression is not a real number")
