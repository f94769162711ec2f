"""Evaluation at one point of parameter space: values, enclosures, signs, floors and zero tests."""

from collections.abc import Callable, Hashable
from functools import partial
from typing import NamedTuple, Protocol

from flint import arb, ctx, fmpq
from sympy import Add, Expr, Mul, Rational, Symbol

from poolproof.ir.exceptions import (
    DomainError,
    EvaluationError,
    InconclusiveError,
    InsufficientPrecisionError,
)
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.ir.nodes import ProductNode, SumNode, unroll_terms
from poolproof.ir.traversal import Binder, get_free_symbols, get_symbol_name
from poolproof.numerics.approximation import Estimate, Method
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.backends.arb_array import ARB_ARRAY, broadcast, supports_arrays
from poolproof.numerics.backends.base import Backend, Closure, Environment, Number, Operation
from poolproof.numerics.backends.interval import INTERVAL, build_interval
from poolproof.numerics.backends.rational import RATIONAL
from poolproof.numerics.matrix_cache import MatrixCache
from poolproof.numerics.oracle_cache import OracleCache
from poolproof.numerics.partial_evaluation import PartialEvaluator
from poolproof.numerics.precision import (
    MAX_INTEGER,
    WorkBudget,
    get_certain_sign,
    retry_with_higher_precision,
)
from poolproof.numerics.scope import Scope
from poolproof.symbolic.asymptotics.expansion import get_phases
from poolproof.symbolic.normal_form import is_identically_zero

ESTIMATED_FLAG = "#estimated"
"""Set in the environment of one evaluation as soon as that evaluation needs an `Estimate`."""
ZERO_TEST_WORK = 500
MAX_PHASE = 7
"""Above 2π, so that [0, MAX_PHASE] contains a full period."""
MAX_FLOOR_RADIUS = 0.25
"""A ball this narrow is within 1 of the integer nearest to its midpoint."""
MAX_SIGN_PRECISION_FACTOR = 8


class Enclosure(NamedTuple):
    ball: arb
    is_rigorous: bool
    """False if it rests on the estimate of an integral, a long sum, a limit or a finite difference."""


class EvaluatorProtocol(Protocol):
    """The interface of `Evaluator`, whose numerical methods in turn evaluate through contexts."""

    @property
    def budget(self) -> WorkBudget: ...

    @property
    def method(self) -> Method: ...

    @property
    def matrix_cache(self) -> MatrixCache: ...

    def expand_matrix_scalar(self, node: MatrixScalar, context: EvaluationContext) -> Expr: ...

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T: ...

    def compile_expression(
        self, expr: Expr, backend: Backend, inexact: frozenset[Symbol] = ...
    ) -> Closure: ...

    def compile_exact_or_ball(self, expr: Expr) -> Closure: ...

    def compile_loop_body(
        self, expr: Expr, backend: Backend, variables: frozenset[Symbol], is_exact: bool
    ) -> tuple[Scope, Closure]: ...

    def estimate_binder(self, node: Binder, env: Environment) -> Estimate: ...


class EvaluationContext:
    """`environment` maps the name of each parameter to a rational, or to a tuple of rationals.

    Each evaluation works on its own copy of it, since closures store their temporaries there.
    """

    def __init__(self, evaluator: EvaluatorProtocol, environment: Environment) -> None:
        self._evaluator, self.env, self.budget = evaluator, environment, evaluator.budget

    @property
    def method(self) -> Method:
        return self._evaluator.method

    @property
    def matrix_cache(self) -> MatrixCache:
        return self._evaluator.matrix_cache

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """Cached for all contexts of the evaluator, so `compute` must not depend on the point."""
        return self._evaluator.get_or_compute(key, compute)

    def bind_values(self, values: dict[Symbol, fmpq]) -> EvaluationContext:
        """A context that also has `values`."""
        bindings = {get_symbol_name(symbol): value for symbol, value in values.items()}
        return EvaluationContext(self._evaluator, self.env | bindings)

    def evaluate(
        self, expr: Expr, backend: Backend = ARB, inexact: dict[Symbol, Number] | None = None
    ) -> Number:
        """The value of `expr`. `inexact` gives further symbols values of `backend`."""
        if not inexact:
            return self._evaluator.compile_expression(expr, backend)(self.env.copy())
        bindings = {get_symbol_name(symbol): value for symbol, value in inexact.items()}
        return self._evaluator.compile_expression(expr, backend, frozenset(inexact))(self.env | bindings)

    def enclose(self, expr: Expr) -> Enclosure:
        """The ball of `expr`. It, or the DomainError that is raised, says whether it is rigorous."""
        env = self.env.copy()
        try:
            ball = self._evaluator.compile_expression(expr, ARB)(env)
        except DomainError as error:
            error.is_rigorous = ESTIMATED_FLAG not in env
            raise
        return Enclosure(ball, ESTIMATED_FLAG not in env)

    def evaluate_exact_or_ball(self, expr: Expr) -> fmpq | arb:
        """Exact if `expr` is a rational expression."""
        return self._evaluator.compile_exact_or_ball(expr)(self.env.copy())

    def evaluate_integer(self, expr: Expr) -> int | None:
        """The value as an integer, if it certainly is one."""
        value = self.evaluate_exact_or_ball(expr)
        return (RATIONAL if isinstance(value, fmpq) else ARB).to_integer(value)

    def estimate_binder(self, node: Binder) -> Estimate:
        return self._evaluator.estimate_binder(node, self.env)

    def prepare_loop(
        self, expr: Expr, backend: Backend, *variables: Symbol, is_exact: bool = False
    ) -> tuple[Closure, Environment]:
        """A closure to call for many values of `variables`, and its environment with the invariants in it.

        The variables hold rationals if `is_exact`, and otherwise values of `backend`.
        """
        scope, body = self._evaluator.compile_loop_body(expr, backend, frozenset(variables), is_exact)
        env = self.env.copy()
        scope.evaluate_invariants(env)
        return body, env

    def prepare_function(self, expr: Expr, *variables: Symbol) -> Operation:
        """`expr` as a function of `variables`, which takes balls or arrays of balls."""
        is_vectorized = supports_arrays(expr, variables)
        body, env = self.prepare_loop(expr, ARB_ARRAY if is_vectorized else ARB, *variables)
        names = list(enumerate(map(get_symbol_name, variables)))

        def evaluate_at(*values: Number) -> Number:
            for index, name in names:
                env[name] = values[index]
            return body(env)

        return evaluate_at if is_vectorized else broadcast(evaluate_at)

    def get_sign(self, expr: Expr) -> int:
        """The certain sign. If `expr` has phases of an asymptotic expansion, it holds for all of them."""
        if expr.is_Rational:
            return int((expr.p > 0) - (expr.p < 0))
        if phases := get_phases(expr):
            period = build_interval(arb(0), arb(MAX_PHASE))
            if (
                sign := get_certain_sign(self.evaluate(expr, INTERVAL, dict.fromkeys(phases, period)))
            ) is None:
                raise InconclusiveError("the expression oscillates")
            return sign
        try:
            return self._evaluate_sign(expr)
        except InsufficientPrecisionError:
            if self.is_exactly_zero(expr):
                return 0
            return retry_with_higher_precision(
                partial(self._evaluate_sign, expr), 2 * ctx.prec, MAX_SIGN_PRECISION_FACTOR * ctx.prec
            )

    def _evaluate_sign(self, expr: Expr) -> int:
        if (sign := get_certain_sign(self.evaluate_exact_or_ball(expr))) is None:
            raise InsufficientPrecisionError("a value is too close to zero to determine its sign")
        return sign

    def find_certain_sign(self, expr: Expr) -> int | None:
        """The sign, if one evaluation at the working precision determines it."""
        try:
            return self._evaluate_sign(expr)
        except EvaluationError:
            return None

    def get_floor(self, expr: Expr) -> int:
        if get_phases(expr):
            raise InconclusiveError("the argument of floor oscillates")
        value = self.evaluate_exact_or_ball(expr)
        if isinstance(value, fmpq):
            return int(value.floor())
        if not value.rad() < MAX_FLOOR_RADIUS or not abs(value) < MAX_INTEGER:
            raise InsufficientPrecisionError("a value is too uncertain to be rounded")
        # The midpoint of a tiny value has too many digits for a rational.
        nearest = 0 if abs(value.mid()) < MAX_FLOOR_RADIUS else int((value.mid().fmpq() + fmpq(1, 2)).floor())
        return nearest - 1 if self.get_sign(expr - nearest) < 0 else nearest

    def is_exactly_zero(self, expr: Expr) -> bool:
        """Whether exact arithmetic shows that `expr` is zero here, for all values of any other symbols."""
        self.budget.charge(ZERO_TEST_WORK)
        try:
            return is_identically_zero(
                self.partially_evaluate(expr),
                lambda part: None if get_free_symbols(part) else self.find_certain_sign(part),
            )
        except EvaluationError:
            return False

    def partially_evaluate(self, expr: Expr) -> Expr:
        """`expr` with the exact values of this point substituted."""
        expand = partial(self._evaluator.expand_matrix_scalar, context=self)
        return PartialEvaluator(self.env, self, self._evaluate_rational, self.unroll_range, expand).evaluate(
            expr
        )

    def _evaluate_rational(self, expr: Expr) -> Rational:
        return to_sympy_rational(self.evaluate(expr, RATIONAL))

    def unroll_range(self, node: SumNode | ProductNode) -> Expr | None:
        """`node` as an Add or a Mul, or None if it has too many terms."""
        if not node.is_bounded:
            return None
        first, last = self.get_floor(node.low), self.get_floor(node.high)

        def combine_terms() -> Expr | None:
            if (terms := unroll_terms(node, first, last)) is None:
                return None
            return Add(*terms) if isinstance(node, SumNode) else Mul(*terms)

        return self.get_or_compute((node, first, last), combine_terms)

    def memoize_by_oracle_answers[T](self, function: Callable[..., T], *arguments: Hashable) -> T:
        """`function(*arguments, self)`, reused from any context that gave the same signs and floors."""
        cache: OracleCache[T] = self.get_or_compute(
            (function, arguments), lambda: OracleCache(partial(function, *arguments), self.budget)
        )
        return cache.get_result(self)


def to_sympy_rational(value: fmpq) -> Rational:
    return Rational.from_coprime_ints(int(value.p), int(value.q))
