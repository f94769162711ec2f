"""The values of one symbol at which a part of a claim is zero, is stationary or changes its case."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from flint import fmpq
from sympy import (
    Add,
    Expr,
    Indexed,
    Integer,
    Pow,
    continued_fraction_convergents,
    continued_fraction_iterator,
    oo,
    pi,
)

from poolproof.generation.constraints import VariableConstraints, get_symbolic_bounds
from poolproof.generation.points import Point, PointContext, Value, from_sympy, to_sympy
from poolproof.generation.sampler import DomainSampler
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.nodes import SignSwitch, depends_on, derive_symbol
from poolproof.ir.traversal import Binder, contains_node, get_free_symbols
from poolproof.numerics.precision import BudgetExceededError, get_midpoint_rational
from poolproof.numerics.singularities import RootIsolator, SwitchingFunction
from poolproof.search.boundaries import expand_matrices, get_boundaries
from poolproof.symbolic.laurent_polynomials import get_coefficients, get_linear_coefficients
from poolproof.symbolic.trigonometric_polynomials import is_sinusoid

MAX_POLYNOMIALS = 40
MAX_ROOT_SEARCHES = 6
WORK_PER_ROOT_SEARCH = 10_000
MAX_CONVERGENTS = 40


class CriticalPointFinder:
    def __init__(self, sampler: DomainSampler, subexpressions: list[Expr]) -> None:
        self.sampler = sampler
        self.parts = [part for part in subexpressions if get_free_symbols(part) <= set(sampler.claim.over)]
        boundaries = [boundary.expr for part in self.parts for boundary in get_boundaries(part)]
        tests = [part.test for part in self.parts if isinstance(part, SignSwitch)]
        sums = [part for part in self.parts if isinstance(part, Add)]
        # The convergence of an integral changes where an exponent passes 0 or -1.
        exponents = [part.exp for part in subexpressions if isinstance(part, Pow) and part.exp in self.parts]
        shifted = [exponent + shift for exponent in exponents for shift in (0, 1)]
        self.expressions = list(dict.fromkeys([*boundaries, *tests, *sums, *shifted]))

    def find_values(
        self, variable: VariableConstraints, base: Point, use_bisection: bool = False
    ) -> Iterator[Value]:
        """With the other symbols as in `base`. Bisection finds those of what is no polynomial instead."""
        point = PointContext(self.sampler.evaluator, base)
        # The value of the symbol itself must stay out of the expressions.
        point.irrational_values.pop(variable.name, None)
        expressions = [
            expand_matrices(expr, variable.name, base, self.sampler.evaluator)
            for expr in self.expressions
            if depends_on(expr, variable.symbol)
        ]
        if use_bisection:
            roots = self._bisect_roots(expressions, variable, base, point)
        else:
            roots = [
                *_find_polynomial_roots(expressions, variable, point),
                *self._find_quarter_periods(variable, point),
            ]
        for root in dict.fromkeys(roots):
            with suppress(EvaluationError):
                root = point.substitute_irrationals(root)
                value = from_sympy(point.context.partially_evaluate(root))
                if variable.is_integer and not (isinstance(value, fmpq) and value.q == 1):
                    yield from (fmpq(point.context.get_floor(root) + offset) for offset in (0, 1))
                else:
                    yield value

    def _bisect_roots(
        self, expressions: list[Expr], variable: VariableConstraints, base: Point, point: PointContext
    ) -> list[Expr]:
        transcendental = (
            expr
            for expr in expressions
            if not contains_node(expr, Binder, Indexed) and get_coefficients(expr, variable.symbol) is None
        )
        roots = []
        for expr in islice(transcendental, MAX_ROOT_SEARCHES):
            with (
                suppress(EvaluationError, BudgetExceededError),
                point.context.budget.limit_to(WORK_PER_ROOT_SEARCH),
            ):
                function = SwitchingFunction(point.substitute_irrationals(expr), False)
                for interval in self.sampler.get_intervals(variable, base):
                    isolator = RootIsolator(variable.symbol, *get_symbolic_bounds(interval), point.context)
                    roots += isolator.find_roots([function])
        return roots

    def _find_quarter_periods(self, variable: VariableConstraints, point: PointContext) -> Iterator[Expr]:
        sinusoids = (part for part in self.parts if is_sinusoid(part, variable.symbol))
        lines = (get_linear_coefficients(sinusoid.args[0], variable.symbol) for sinusoid in sinusoids)
        for intercept, slope in filter(None, lines):
            yield from ((quarter * pi / 2 - intercept) / slope for quarter in range(-1, 5))
            if variable.is_integer:
                # Integers come nearest to an extremum or a zero at the convergents of the quarter period.
                with suppress(EvaluationError):
                    frequency = abs(point.context.evaluate(point.substitute_irrationals(2 * slope / pi)))
                    terms = continued_fraction_iterator(to_sympy(get_midpoint_rational(frequency)))
                    convergents = islice(continued_fraction_convergents(terms), MAX_CONVERGENTS)
                    yield from (Integer(convergent.q) for convergent in convergents)


def find_entry_values(
    sampler: DomainSampler, parts: list[Expr], array: VariableConstraints, base: Point
) -> Iterator[Value]:
    """The critical values of an entry of `array`, if all of its entries are equal."""
    entry = derive_symbol(array.name, "entry")
    entries = dict.fromkeys((p for p in parts if isinstance(p, Indexed) and p.base == array.symbol), entry)
    boundaries = [boundary.expr for part in parts for boundary in get_boundaries(part)]
    scalars = {variable.symbol for variable in sampler.variables if not variable.shape}
    point = PointContext(sampler.evaluator, base)
    for expr in dict.fromkeys(boundary.xreplace(entries) for boundary in boundaries):
        if get_free_symbols(expr) - scalars == {entry}:
            for root in _find_polynomial_roots([expr], replace(array, symbol=entry), point):
                with suppress(EvaluationError):
                    yield from_sympy(point.context.partially_evaluate(root))


def _find_polynomial_roots(
    expressions: list[Expr], variable: VariableConstraints, point: PointContext
) -> Iterator[Expr]:
    """Of each polynomial among `expressions`, and of its derivative."""
    x = variable.symbol
    for expr in expressions[:MAX_POLYNOMIALS]:
        if (coefficients := get_coefficients(expr, x)) is not None:
            derivative = Add(*(degree * value * x ** (degree - 1) for degree, value in coefficients.items()))
            with suppress(EvaluationError):
                functions = [
                    SwitchingFunction(point.substitute_irrationals(f), False) for f in (expr, derivative)
                ]
                yield from RootIsolator(x, -oo, oo, point.context).find_roots(functions)
