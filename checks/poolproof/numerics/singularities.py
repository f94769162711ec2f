"""The points at which an expression is not smooth, as the real roots of its switching functions.

Polynomials, sinusoids and two-term exponential or logarithmic equations are solved exactly.
Any other equation goes to interval bisection.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key, lru_cache

import sympy
from flint import arb, fmpq
from sympy import Add, Expr, Mul, Pow, Rational, S, Symbol, oo, pi, sqrt

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import (
    SignSwitch,
    apply_function,
    depends_on,
    is_absolute_value,
    split_by_dependence,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, get_free_symbols, get_subexpressions
from poolproof.numerics.bisection import BisectionSearch
from poolproof.numerics.context import EvaluationContext, to_sympy_rational
from poolproof.numerics.polynomial_roots import build_polynomial, find_real_roots
from poolproof.numerics.precision import get_certain_sign, get_midpoint_rational
from poolproof.symbolic.laurent_polynomials import (
    Coefficients,
    get_coefficients,
    get_linear_coefficients,
    solve_quadratic,
)
from poolproof.symbolic.sign_inference import NEGATIVE, POSITIVE, Signs, infer_signs

MAX_BREAKPOINTS = 2000
"""Each breakpoint adds a quadrature, and more than this would exceed any budget."""
BREAKPOINT_WORK = 300
MAX_ROOT_DENOMINATOR = 10**18
ROOT_MATCH_DIGITS = 42
"""A random number matches a fraction within `MAX_ROOT_DENOMINATOR` to about 36 digits, so this is rare."""


class TooManyBreakpointsError(InconclusiveError):
    def __init__(self) -> None:
        super().__init__(f"the integrand has more than {MAX_BREAKPOINTS} breakpoints or poles")


@dataclass(frozen=True)
class SwitchingFunction:
    """An expression at whose roots another one is not smooth."""

    expr: Expr
    is_pole: bool
    """Whether the other may be unbounded or undefined there. Otherwise it only has a breakpoint."""


@lru_cache(maxsize=1024)
def get_switching_functions(expr: Expr, variable: Symbol) -> tuple[SwitchingFunction, ...]:
    """Those that depend on a variable bound inside `expr` are omitted."""
    bound_variables = get_bound_variables(expr)
    return tuple(
        dict.fromkeys(
            SwitchingFunction(factor, switch.is_pole)
            for node in get_subexpressions(expr)
            if depends_on(node, variable)
            for switch in _get_node_switches(node)
            for factor in _get_vanishing_factors(switch.expr, variable)
            if not get_free_symbols(factor) & bound_variables
        )
    )


def get_bound_variables(*exprs: Expr) -> set[Symbol]:
    return {node.variable for expr in exprs for node in get_subexpressions(expr) if isinstance(node, Binder)}


def _get_node_switches(node: Expr) -> list[SwitchingFunction]:
    match node:
        case Pow() if not (node.exp.is_Integer and node.exp.p > 0):
            return [SwitchingFunction(node.base, is_pole=True)]
        case SignSwitch():
            return [SwitchingFunction(node.test, is_pole=False)]
        case sympy.floor():
            return [SwitchingFunction(sympy.sin(pi * node.args[0], evaluate=False), is_pole=False)]
    if spec := get_spec(type(node)):
        return [SwitchingFunction(_subtract(node.args[-1], point), True) for point in spec.singular_points]
    return []


def _subtract(expr: Expr, constant: int) -> Expr:
    """Subtracting zero would make SymPy evaluate an unevaluated `expr`."""
    return expr - constant if constant else expr


def _get_vanishing_factors(expr: Expr, variable: Symbol) -> Iterator[Expr]:
    """Simpler expressions whose roots include those of `expr`."""
    if not depends_on(expr, variable) or isinstance(expr, Binder):
        return
    spec = get_spec(type(expr))
    if isinstance(expr, Mul):
        factors = expr.args
    elif isinstance(expr, Pow) or is_absolute_value(expr):
        factors = expr.args[:1]
    elif spec and spec.zeros is not None:
        factors = [_subtract(expr.args[-1], zero) for zero in spec.zeros]
    else:
        yield expr
        return
    for factor in factors:
        yield from _get_vanishing_factors(factor, variable)


_solve_quadratic = lru_cache(maxsize=1024)(solve_quadratic)


@lru_cache(maxsize=1024)
def _solve_linear(intercept: Expr, slope: Expr) -> Expr:
    return -intercept / slope


class RootIsolator:
    """Finds roots in `variable` that lie strictly between `low` and `high`."""

    def __init__(self, variable: Symbol, low: Expr, high: Expr, context: EvaluationContext) -> None:
        self.variable, self.low, self.high, self.context = variable, low, high, context
        self.is_complete = True
        """False once a function may have a root that was not found, such as a double root."""

    def find_roots(self, switches: Sequence[SwitchingFunction]) -> list[Expr]:
        """The distinct roots of all of `switches`, in increasing order."""
        roots = [root for switch in switches for root in self._solve(switch) if self._is_interior(root)]
        if len(roots) < 2:
            return roots
        roots.sort(key=cmp_to_key(self.compare_points))
        return [
            root
            for index, root in enumerate(roots)
            if not index or self.compare_points(roots[index - 1], root)
        ]

    def compare_points(self, first: Expr, second: Expr) -> int:
        """The sign of `first` − `second`, either of which may be infinite."""
        if first is second:
            return 0
        if first is S.NegativeInfinity or second is S.Infinity:
            return -1
        if first is S.Infinity or second is S.NegativeInfinity:
            return 1
        if first == second:
            return 0
        evaluate = self.context.evaluate_exact_or_ball
        sign = get_certain_sign(evaluate(first) - evaluate(second))
        return self.context.get_sign(first - second) if sign is None else sign

    def _is_interior(self, point: Expr) -> bool:
        return self.compare_points(self.low, point) < 0 and self.compare_points(point, self.high) < 0

    def _solve(self, switch: SwitchingFunction) -> list[Expr]:
        expr = switch.expr
        if (coefficients := get_coefficients(expr, self.variable)) is not None:
            return self._solve_polynomial(coefficients, switch)
        if isinstance(expr, sympy.sin | sympy.cos) and (
            linear := get_linear_coefficients(expr.args[0], self.variable)
        ):
            intercept, slope = linear
            return self._solve_sine(intercept + (pi / 2 if isinstance(expr, sympy.cos) else 0), slope)
        if infer_signs(expr, self._get_known_signs) in (POSITIVE, NEGATIVE):
            return []
        if (inverted := self._invert_equation(expr)) is not None:
            return self._solve(SwitchingFunction(inverted, switch.is_pole))
        return self._solve_by_bisection(switch)

    def _get_known_signs(self, expr: Expr) -> Signs | None:
        if not depends_on(expr, self.variable):
            return frozenset({self.context.get_sign(expr)})
        if expr == self.variable:
            if self.compare_points(self.low, S.Zero) >= 0:
                return POSITIVE
            if self.compare_points(self.high, S.Zero) <= 0:
                return NEGATIVE
        return None

    def _invert_equation(self, expr: Expr) -> Expr | None:
        """For a + b·exp(u), a + b·log(u) or a·exp(w) + b·exp(u): a simpler expression with the same roots."""
        if not isinstance(expr, Add):
            return None
        constant, dependent_terms = split_by_dependence(expr, self.variable)
        terms = [term.as_independent(self.variable, as_Add=False) for term in dependent_terms]
        if constant != 0:
            terms.append((constant, sympy.exp(0, evaluate=False)))
        if len(terms) != 2:
            return None
        (b, call), (a, other_call) = terms
        if not isinstance(other_call, sympy.exp) or not self.context.get_sign(b):
            return None
        if isinstance(call, sympy.log) and constant != 0:
            return call.args[0] - apply_function(sympy.exp, -a / b)
        if isinstance(call, sympy.exp) and self.context.get_sign(-a / b) > 0:
            return call.args[0] - other_call.args[0] - apply_function(sympy.log, -a / b)
        return None

    def _solve_polynomial(self, coefficients: Coefficients, switch: SwitchingFunction) -> list[Expr]:
        """Zero counts as a root of a Laurent polynomial that has a pole there."""
        nonzero = {degree: value for degree, value in coefficients.items() if self.context.get_sign(value)}
        min_degree = min(nonzero, default=0)
        roots = [S.Zero] if min_degree else []
        shifted = {degree - min_degree: value for degree, value in nonzero.items()}
        match max(shifted, default=0):
            case 0:
                return roots
            case 1:
                return [*roots, _solve_linear(shifted[0], shifted[1])]
            case 2:
                center, discriminant = _solve_quadratic(shifted[0], shifted.get(1, S.Zero), shifted[2])
                sign = self.context.get_sign(discriminant)
                if sign > 0:
                    return [*roots, center - sqrt(discriminant), center + sqrt(discriminant)]
                return roots if sign else [*roots, center]
        return roots + [
            self._identify_root(switch, root)
            for root in find_real_roots(build_polynomial(shifted, self.context)[0])
            if self._is_interior(to_sympy_rational(get_midpoint_rational(root)))
        ]

    def _solve_sine(self, intercept: Expr, slope: Expr) -> list[Expr]:
        if not self.context.get_sign(slope):
            return []
        if {self.low, self.high} & {oo, -oo}:
            raise TooManyBreakpointsError
        first, last = sorted(
            self.context.get_floor((intercept + slope * endpoint) / pi) for endpoint in (self.low, self.high)
        )
        if last - first > MAX_BREAKPOINTS:
            raise TooManyBreakpointsError
        self.context.budget.charge(BREAKPOINT_WORK * (last - first))
        return [(index * pi - intercept) / slope for index in range(first, last + 1)]

    def _solve_by_bisection(self, switch: SwitchingFunction) -> list[Expr]:
        search = BisectionSearch(switch.expr, self.variable, self.context)
        roots = []
        for root in search.generate_roots(self.context.evaluate(self.low), self.context.evaluate(self.high)):
            if root is None:
                self.is_complete = False
            else:
                roots.append(self._identify_root(switch, root))
        return roots

    def _identify_root(self, switch: SwitchingFunction, root: arb) -> Expr:
        """Exact if `root` is a rational multiple of 1, π or e. Otherwise rounded, which a pole cannot be."""
        for unit in (S.One, pi, S.Exp1):
            multiple = get_midpoint_rational(root / self.context.evaluate(unit))
            fraction = Fraction(int(multiple.p), int(multiple.q)).limit_denominator(MAX_ROOT_DENOMINATOR)
            difference = abs(multiple - fmpq(fraction.numerator, fraction.denominator))
            candidate = Rational(fraction) * unit
            if difference * 10**ROOT_MATCH_DIGITS <= abs(multiple) and self.context.is_exactly_zero(
                substitute_variable(switch.expr, self.variable, candidate)
            ):
                return candidate
        if switch.is_pole:
            raise InconclusiveError(
                f"the integrand may be singular near {root.str(6, radius=False)}, at no exact point"
            )
        return to_sympy_rational(get_midpoint_rational(root))
