"""Solving the constraints on one symbol: linear ones directly, and others by root isolation."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from flint import fmpq
from sympy import Add, Expr, Symbol, Tuple, oo

from poolproof.claims.domains import Domain, Variable
from poolproof.claims.matrix_domains import MatrixDomain
from poolproof.claims.relations import Sign
from poolproof.generation.intervals import NumericInterval
from poolproof.generation.points import PointContext, to_sympy
from poolproof.generation.selectors import select_interior
from poolproof.ir.continuity import is_discontinuous
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.nodes import depends_on, is_absolute_value, substitute_variable
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.numerics.precision import get_midpoint_rational
from poolproof.numerics.singularities import RootIsolator, SwitchingFunction, get_switching_functions
from poolproof.symbolic.laurent_polynomials import get_linear_coefficients


@dataclass(frozen=True)
class Constraint:
    """0 < difference, 0 ≤ difference or 0 = difference."""

    difference: Expr
    sign: Sign

    def is_satisfied(self, point: PointContext) -> bool:
        return self.sign.accepts_sign(point.get_sign(self.difference))


class LinearConstraint(NamedTuple):
    """A `Constraint` whose difference is slope · (symbol − root)."""

    slope: Expr
    root: Expr
    sign: Sign


@dataclass
class VariableConstraints:
    """A symbol, with the constraints in which it is the last symbol to be selected."""

    symbol: Variable
    name: str
    domain: Domain
    shape: tuple[Expr, ...]
    unconstrained: NumericInterval
    linear: list[LinearConstraint] = field(default_factory=list)
    nonlinear: list[Constraint] = field(default_factory=list)
    constant_intervals: list[NumericInterval] | None = None
    """The solution, once it is known to depend on no other symbol."""

    @property
    def is_integer(self) -> bool:
        return self.unconstrained.is_integer

    @property
    def is_matrix(self) -> bool:
        return isinstance(self.domain, MatrixDomain)

    def add_constraint(self, constraint: Constraint, unknown: Symbol) -> None:
        """`unknown` is the symbol itself, or stands for any entry of an array."""
        if constraint.sign is not Sign.EQUAL and (cases := _split_absolute_value(constraint.difference)):
            for difference in cases:
                self.add_constraint(Constraint(difference, constraint.sign), unknown)
        elif line := get_linear_coefficients(constraint.difference, unknown):
            self.linear.append(LinearConstraint(line[1], -line[0] / line[1], constraint.sign))
        else:
            self.nonlinear.append(constraint)

    @property
    def is_solved_exactly(self) -> bool:
        """Whether every value of its intervals satisfies its constraints."""
        return not self.nonlinear and all(constraint.slope.is_Rational for constraint in self.linear)

    def solve_constraints(self, earlier: PointContext) -> list[NumericInterval]:
        interval = self.unconstrained
        for slope, root, sign in self.linear:
            if direction := earlier.get_sign(slope):
                is_closed = sign is not Sign.LESS
                bound, exact = _evaluate_bound(earlier.substitute_irrationals(root), earlier, is_closed)
                if direction > 0 or sign is Sign.EQUAL:
                    interval = interval.restrict_above(bound, is_closed, exact)
                if direction < 0 or sign is Sign.EQUAL:
                    interval = interval.restrict_below(bound, is_closed, exact)
        intervals = [] if interval.is_empty else [interval]
        if intervals and self.nonlinear:
            with suppress(EvaluationError):
                intervals = [part for part in self._split_interval(interval, earlier) if not part.is_empty]
        expressions = [expr for constraint in self.linear for expr in constraint[:2]]
        expressions += [constraint.difference for constraint in self.nonlinear]
        if all(get_free_symbols(expr) <= {self.symbol} for expr in expressions):
            self.constant_intervals = intervals
        return intervals

    def _split_interval(self, interval: NumericInterval, earlier: PointContext) -> Iterator[NumericInterval]:
        """Cut `interval` where a nonlinear constraint changes sign, and keep what satisfies them all."""
        differences = [earlier.substitute_irrationals(constraint.difference) for constraint in self.nonlinear]
        functions = [SwitchingFunction(expr, False) for expr in differences if depends_on(expr, self.symbol)]
        functions += [
            SwitchingFunction(function.expr, False)
            for difference in differences
            for function in get_switching_functions(difference, self.symbol)
            if function.is_pole
        ]
        isolator = RootIsolator(self.symbol, *get_symbolic_bounds(interval), earlier.context)
        roots = isolator.find_roots(functions)

        def is_feasible(value: Expr) -> bool:
            try:
                return all(
                    constraint.sign.accepts_sign(
                        earlier.get_sign(substitute_variable(difference, self.symbol, value))
                    )
                    for constraint, difference in zip(self.nonlinear, differences, strict=True)
                )
            except EvaluationError:
                return False

        cuts = [
            (bound, is_feasible(to_sympy(bound) if exact is None else exact), exact)
            for bound, exact in (_evaluate_bound(root, earlier) for root in roots)
        ]
        for start, end in pairwise([None, *cuts, None]):
            part = interval.restrict_above(*start) if start else interval
            part = part.restrict_below(*end) if end else part
            if not part.is_empty and is_feasible(to_sympy(select_interior(replace(part, is_integer=False)))):
                yield part
            elif end and end[1]:
                yield interval.restrict_above(*end).restrict_below(*end)
        for bound, is_closed in (
            (interval.low, interval.is_lower_closed),
            (interval.high, interval.is_upper_closed),
        ):
            if is_closed and is_feasible(to_sympy(bound)):
                yield interval.restrict_above(bound, True).restrict_below(bound, True)
        if not isolator.is_complete or any(map(is_discontinuous, get_subexpressions(Tuple(*differences)))):
            # A sign may change between the roots that were found, so no value is excluded.
            yield interval


def get_symbolic_bounds(interval: NumericInterval) -> tuple[Expr, Expr]:
    low = -oo if interval.low is None else to_sympy(interval.low)
    return low, oo if interval.high is None else to_sympy(interval.high)


def _split_absolute_value(difference: Expr) -> list[Expr]:
    """c − |u| is the lesser of c − u and c + u, which may be linear."""
    for term in Add.make_args(difference):
        coefficient, factor = term.as_coeff_Mul()
        if coefficient < 0 and is_absolute_value(factor):
            return [difference - term + sign * coefficient * factor.test for sign in (1, -1)]
    return []


def _evaluate_bound(expr: Expr, point: PointContext, is_closed: bool = True) -> tuple[fmpq, Expr | None]:
    """A bound as a rational, and also exactly if it is irrational."""
    value = point.context.evaluate_exact_or_ball(expr)
    if isinstance(value, fmpq):
        return value, None
    if value.is_exact():
        return get_midpoint_rational(value), None
    exact = point.context.partially_evaluate(expr) if is_closed else expr
    return (fmpq(exact.p, exact.q), None) if exact.is_Rational else (get_midpoint_rational(value), exact)
