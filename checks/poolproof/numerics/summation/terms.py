"""The terms of a long sum: direct summation, and their continuation to a real index."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from flint import arb, fmpq
from sympy import Expr, Mul, Pow, S, Symbol, binomial, cos, floor, gamma, oo, pi

from poolproof.ir.exceptions import DomainError, EvaluationError, InconclusiveError
from poolproof.ir.nodes import (
    SignSwitch,
    SumNode,
    apply_function,
    apply_unevaluated,
    depends_on,
    map_arguments,
)
from poolproof.ir.traversal import Binder, get_free_symbols, get_subexpressions, get_symbol_name
from poolproof.numerics.approximation import Estimate, Method
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.compiler import validate_index_range
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.precision import get_midpoint_rational
from poolproof.numerics.quadrature.peak_search import find_peaks
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.singularities import (
    RootIsolator,
    SwitchingFunction,
    TooManyBreakpointsError,
    get_switching_functions,
)
from poolproof.numerics.summation.recurrence import find_recurrence
from poolproof.symbolic.asymptotics.limits import compute_limit, transform_to_infinity
from poolproof.symbolic.asymptotics.transseries import SignOracle
from poolproof.symbolic.integration import substitute_closed_forms
from poolproof.symbolic.laurent_polynomials import get_linear_coefficients
from poolproof.symbolic.trigonometric_polynomials import is_sinusoid

MAX_TERMS = 200_000
"""The direct summation of more terms would exceed any budget."""
WINDOW_TERMS_PER_BIT = {Method.PRIMARY: 2, Method.ALTERNATE: 3}
"""Gregory's series converges to the target only at about this distance from a singularity."""
ROOT_NEIGHBORHOOD_RADIUS = 12
"""The terms this near to a root are evaluated. More than one is needed, since Γ has a sequence of poles."""
MIN_RECURRENCE_TERMS = 8
"""For fewer terms, the set-up of a recurrence costs more than it saves."""


class UndefinedTermError(DomainError):
    """A sum has a term with no value, as opposed to partial sums with no limit."""


@dataclass(frozen=True)
class Feature:
    """A peak of the terms, or a breakpoint or a pole, whose `width` is zero."""

    index: int
    width: float


class Summand:
    def __init__(self, node: SumNode, context: EvaluationContext, target_bits: int) -> None:
        self.node, self.variable, self.context, self.target_bits = node, node.variable, context, target_bits
        first = context.evaluate_integer(node.low)
        self.first, last = validate_index_range(
            first, context.evaluate_integer(node.high) if node.is_bounded else first
        )
        self.last = last if node.is_bounded else None
        self.term = substitute_closed_forms(node.body)
        self.continuation = context.memoize_by_oracle_answers(_continue_to_reals, self.term, self.variable)
        self.window_radius = target_bits * WINDOW_TERMS_PER_BIT[context.method]
        self.tolerance = arb((1, -target_bits - 2))

    def evaluate_terms(self, indices: range) -> list[arb]:
        term_work = estimate_work(self.term, frozenset({self.variable})) + 1
        self.context.budget.charge((indices.stop - indices.start) * term_work * ARB.cost)
        if terms := self._evaluate_by_recurrence(indices):
            return terms
        name, values = get_symbol_name(self.variable), []
        try:
            term, env = self.context.prepare_loop(self.term, ARB, self.variable, is_exact=True)
            for index in indices:
                env[name] = fmpq(index)
                values.append(term(env))
        except DomainError as error:
            index = indices.start + len(values)
            raise UndefinedTermError(f"the term at index {fmpq(index)} is undefined: {error}") from None
        return values

    def _evaluate_by_recurrence(self, indices: range) -> list[arb] | None:
        """None if the terms need direct evaluation, which also reports the index of an undefined one."""
        if self.context.method is Method.ALTERNATE or indices.stop - indices.start < MIN_RECURRENCE_TERMS:
            return None
        recurrence = find_recurrence(self.term, self.variable)
        try:
            return recurrence.evaluate_terms(indices, self.context) if recurrence else None
        except EvaluationError:
            return None

    def sum_directly(self, first: int, last: int) -> Estimate:
        values = self.evaluate_terms(range(first, last + 1))
        l1_norm = sum(map(abs, values), arb(0)).upper()
        return Estimate(sum(values), l1_norm)

    def validate_terms(self) -> None:
        """Raises UndefinedTermError if a term is undefined, and InconclusiveError if one may be.

        Definedness changes only at roots of switching functions, so the terms near those decide it.
        """
        self.evaluate_terms(range(self.first, self.first + 2))
        if self.last is not None:
            self.evaluate_terms(range(self.last, self.last + 1))
        for switch in get_switching_functions(_expand_binomials(self.continuation), self.variable):
            if not switch.is_pole and self.is_oscillating(switch.expr):
                continue
            isolator = RootIsolator(self.variable, self.node.low, self.node.high, self.context)
            try:
                # A rounded root is enough, since only integers near it are evaluated.
                roots = isolator.find_roots([SwitchingFunction(switch.expr, is_pole=False)])
            except TooManyBreakpointsError:
                roots, isolator.is_complete = [], False
            for center in map(self.context.get_floor, roots):
                radius = ROOT_NEIGHBORHOOD_RADIUS if switch.is_pole else 1
                stop = center + radius if self.last is None else min(center + radius, self.last)
                self.evaluate_terms(range(max(self.first, center - radius), stop + 1))
            if switch.is_pole and not isolator.is_complete:
                self.evaluate_terms(range(self.first, self.first + self.window_radius))
                raise InconclusiveError("a long sum may have an undefined term at an unknown index")

    def has_zero_factor(self) -> bool:
        """Whether a factor that does not depend on the index is exactly zero."""
        constants = (factor for factor in Mul.make_args(self.term) if not depends_on(factor, self.variable))
        return any(self.context.find_certain_sign(constant) == 0 for constant in constants)

    def is_oscillating(self, expr: Expr) -> bool:
        """Whether `expr` has a sinusoid whose argument is not known to converge as the index tends to ∞."""
        sinusoids = (node for node in get_subexpressions(expr) if is_sinusoid(node, self.variable))
        return any(not self._has_finite_limit(sinusoid.args[0]) for sinusoid in sinusoids)

    def is_irregular(self, expr: Expr) -> bool:
        """Whether `expr` may have infinitely many peaks or breakpoints."""
        floors = (node for node in get_subexpressions(expr) if isinstance(node, floor))
        return self.is_oscillating(expr) or any(depends_on(node, self.variable) for node in floors)

    def _has_finite_limit(self, expr: Expr) -> bool:
        if get_linear_coefficients(expr, self.variable):
            return False
        if not get_free_symbols(expr) <= {self.variable, *get_free_symbols(self.node)}:
            return False
        asymptotic_form = transform_to_infinity(expr, self.variable, oo, -1)
        try:
            limit = self.context.memoize_by_oracle_answers(compute_limit, asymptotic_form).value
        except EvaluationError:
            return False
        return limit not in (oo, -oo)

    def has_too_many_breakpoints(self) -> bool:
        try:
            self._find_roots(get_switching_functions(self.continuation, self.variable))
        except TooManyBreakpointsError:
            return True
        return False

    def _find_roots(self, switches: tuple[SwitchingFunction, ...]) -> list[Expr]:
        return RootIsolator(self.variable, self.node.low, self.node.high, self.context).find_roots(switches)

    def find_features(self, expr: Expr) -> list[Feature]:
        """The features of `expr`, a function of the index, over the range of the sum."""
        try:
            breakpoints = self._find_roots(get_switching_functions(expr, self.variable))
        except TooManyBreakpointsError:
            breakpoints = []
        features = [Feature(self.context.get_floor(point), 0.0) for point in breakpoints]
        endpoints = [self.node.low, *breakpoints, self.node.high]
        for low, high in pairwise(endpoints):
            # A short subinterval is inside the window of a breakpoint, so it is summed directly.
            if low == endpoints[-2] or self.context.get_floor(high - low) > self.window_radius:
                features += self._find_peak_features(expr, low, high)
        return features

    def _find_peak_features(self, expr: Expr, low: Expr, high: Expr) -> list[Feature]:
        integrand = TransformedIntegrand(expr, self.variable, low, high, self.context)
        features = []
        for peak in find_peaks(integrand):
            distance = jacobian = peak.position.exp()
            if integrand.is_bounded:
                odds = distance
                distance = odds * integrand.evaluate_length() / (1 + odds)
                jacobian = distance / (1 + odds)
            index = self.context.get_floor(low) + int(get_midpoint_rational(distance).floor())
            features.append(Feature(index, float(peak.width * jacobian)))
        return features


@lru_cache(maxsize=1024)
def _expand_binomials(expr: Expr) -> Expr:
    """`expr` with Γ in place of binomial coefficients, whose zeros and poles are those of its factors."""
    expr = map_arguments(expr, _expand_binomials)
    if not isinstance(expr, binomial):
        return expr
    top, bottom = expr.args
    numerator, *divisors = (apply_unevaluated(gamma, value + 1) for value in (top, bottom, top - bottom))
    return numerator / Mul(*divisors)


def _continue_to_reals(expr: Expr, variable: Symbol, oracle: SignOracle) -> Expr:
    """A function of a real `variable` that equals `expr` at the integers: (−1)^k becomes cos(πk)."""
    if not depends_on(expr, variable) or isinstance(expr, Binder):
        return expr
    if isinstance(expr, Pow) and not depends_on(expr.base, variable):
        sign = oracle.get_sign(expr.base)
        if sign == 0:
            return SignSwitch(expr.exp, expr, S.One, S.Zero)
        if sign < 0:
            return (-expr.base) ** expr.exp * apply_function(cos, pi * expr.exp)
    return map_arguments(expr, lambda argument: _continue_to_reals(argument, variable, oracle))
