"""The evaluator of one claim: it caches closures and estimates, and dispatches binders to their methods."""

from collections.abc import Callable, Hashable
from typing import Any, Final

from flint import ctx, fmpq
from sympy import Expr, Symbol

from poolproof.ir.exceptions import InconclusiveError, NotRealError
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.ir.nodes import FiniteDifference, IntegralNode, LimitNode, ProductNode, SumNode
from poolproof.ir.traversal import Binder, contains_node
from poolproof.numerics.approximation import Estimate, Method
from poolproof.numerics.backends.arb import ARB, ArbBackend
from poolproof.numerics.backends.base import Backend, Closure, Environment, Number
from poolproof.numerics.backends.float64 import FLOAT64
from poolproof.numerics.backends.rational import RATIONAL
from poolproof.numerics.compiler import Compiler, is_rational
from poolproof.numerics.context import ESTIMATED_FLAG, EvaluationContext
from poolproof.numerics.finite_differences import estimate_derivative
from poolproof.numerics.limits import estimate_limit
from poolproof.numerics.matrices.expansion import expand_matrix_scalar
from poolproof.numerics.matrices.numeric import NumericInterpreter
from poolproof.numerics.matrix_cache import MatrixCache, get_free_names
from poolproof.numerics.precision import WorkBudget, get_midpoint_rational
from poolproof.numerics.quadrature.integrate import estimate_integral
from poolproof.numerics.scope import Scope
from poolproof.numerics.summation.driver import estimate_product, estimate_sum

ESTIMATORS: dict[type, Callable[[Any, EvaluationContext], Estimate]] = {
    IntegralNode: estimate_integral,
    SumNode: estimate_sum,
    ProductNode: estimate_product,
    LimitNode: estimate_limit,
    FiniteDifference: estimate_derivative,
}
MAX_CACHE_ENTRIES = 20_000
MAX_CACHED_ESTIMATES = 512
ESTIMATE_SETUP_WORK = 100


class Evaluator:
    """No cache here outlives its claim, so the work charged to a claim never depends on another."""

    def __init__(self, budget: WorkBudget, method: Method = Method.PRIMARY) -> None:
        self.budget: Final = budget
        self._method = method
        self.matrix_cache: Final = MatrixCache()
        self._cache: dict[Hashable, Any] = {}
        self._estimates: dict[Hashable, Estimate] = {}

    @property
    def method(self) -> Method:
        return self._method

    def get_or_compute[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        try:
            value: T = self._cache[key]
        except KeyError:
            if len(self._cache) > MAX_CACHE_ENTRIES:
                self._cache.clear()
            value = self._cache[key] = compute()
        return value

    def compile_expression(
        self, expr: Expr, backend: Backend, inexact: frozenset[Symbol] = frozenset()
    ) -> Closure:
        """The symbols in `inexact` hold values of `backend`, and the others rationals."""
        key = (expr, backend, inexact)
        closure: Closure | None = self._cache.get(key)
        return closure or self.get_or_compute(
            key, lambda: self._compile_in_scope(expr, backend, inexact, Scope())
        )

    def compile_exact_or_ball(self, expr: Expr) -> Closure:
        closure: Closure | None = self._cache.get(expr)
        return closure or self.get_or_compute(
            expr, lambda: self.compile_expression(expr, RATIONAL if is_rational(expr) else ARB)
        )

    def compile_loop_body(
        self, expr: Expr, backend: Backend, variables: frozenset[Symbol], is_exact: bool
    ) -> tuple[Scope, Closure]:
        def compile_body() -> tuple[Scope, Closure]:
            scope = Scope(variables, Scope())
            return scope, self._compile_in_scope(expr, backend, frozenset() if is_exact else variables, scope)

        return self.get_or_compute((expr, backend, variables, is_exact), compile_body)

    def _compile_in_scope(
        self, expr: Expr, backend: Backend, inexact: frozenset[Symbol], scope: Scope
    ) -> Closure:
        return Compiler(expr, backend, inexact, self.budget, self._evaluate_binder).compile(expr, scope)

    def expand_matrix_scalar(self, node: MatrixScalar, context: EvaluationContext) -> Expr:
        return expand_matrix_scalar(node, context)

    def _evaluate_matrix_scalar(self, node: MatrixScalar, env: Environment, backend: Backend) -> Number:
        parameters = {name: env[name] for name in get_free_names(node)}
        if backend is FLOAT64 or not all(isinstance(value, fmpq | tuple) for value in parameters.values()):
            raise InconclusiveError("a matrix has a value only at an exact point")
        interpreter = NumericInterpreter(EvaluationContext(self, parameters))
        try:
            value = interpreter.evaluate(node)
        finally:
            if interpreter.estimates:
                env[ESTIMATED_FLAG] = True
        return backend.from_rational(value) if isinstance(value, fmpq) else backend.from_ball(value)

    def _evaluate_binder(self, node: Binder | MatrixScalar, env: Environment, backend: Backend) -> Number:
        """An inexact parameter, such as the variable of an outer integral, is rounded to its midpoint."""
        if isinstance(node, MatrixScalar):
            return self._evaluate_matrix_scalar(node, env, backend)
        if not isinstance(backend, ArbBackend):
            raise InconclusiveError("an integral, a long sum or a limit has no value in this backend")
        env[ESTIMATED_FLAG] = True
        parameters = {name: env[name] for name in get_free_names(node)}
        for name, value in parameters.items():
            if not isinstance(value, fmpq | tuple):
                parameters[name] = get_midpoint_rational(backend.to_ball(value))
        return self.estimate_binder(node, parameters).ball

    def estimate_binder(self, node: Binder, env: Environment) -> Estimate:
        parameters = {name: env[name] for name in get_free_names(node)}
        # Hashing an fmpq goes through Fraction, and is slow.
        values = [(v.p, v.q) if isinstance(v, fmpq) else v for v in parameters.values()]
        key = (node, ctx.prec, *values)
        if (estimate := self._estimates.get(key)) is None:
            if len(self._estimates) > MAX_CACHED_ESTIMATES:
                del self._estimates[next(iter(self._estimates))]
            self.budget.charge(ESTIMATE_SETUP_WORK)
            context = EvaluationContext(self, parameters)
            if contains_node(node, MatrixScalar):
                # The methods analyse the body, so they need it as a formula in their variable.
                node = context.partially_evaluate(node)
            try:
                estimate = ESTIMATORS[type(node)](node, context)
            except NotRealError:
                # The method's own substitution caused this, so it says nothing about the claim.
                raise InconclusiveError(
                    "an integral, a sum or a limit could not be transformed to a real form"
                ) from None
            self._estimates[key] = estimate
        return estimate
