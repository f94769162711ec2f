"""Expansion of an IR expression into a transseries, by structural recursion, as its variable tends to +∞.

The expansions of individual functions come from the function table.
"""

from functools import reduce

from sympy import Add, Expr, Integer, Mul, Pow, S, Symbol, cos, exp, floor, log, oo, pi, sin

from poolproof.ir.differentiation import differentiate
from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import (
    IntegralNode,
    ProductNode,
    SignSwitch,
    SumNode,
    apply_function,
    build_absolute_value,
    depends_on,
    derive_symbol,
    is_absolute_value,
    split_by_dependence,
    substitute_variable,
    unroll_terms,
)
from poolproof.ir.traversal import Binder, contains_node, get_free_symbols, memoize_by_expression
from poolproof.symbolic.asymptotics.function_expansion import FunctionExpander
from poolproof.symbolic.asymptotics.transseries import SignOracle, Transseries, TransseriesRing, X
from poolproof.symbolic.laurent_polynomials import (
    build_horner_form,
    get_coefficients,
    get_linear_coefficients,
)
from poolproof.symbolic.product_form import get_product_form


class Phase(Symbol):  # type: ignore[misc]
    """An unknown angle, in terms of which a bounded oscillation is expressed."""


@memoize_by_expression
def get_phases(expr: Expr) -> tuple[Phase, ...]:
    return tuple(sorted((symbol for symbol in get_free_symbols(expr) if isinstance(symbol, Phase)), key=str))


class Expander:
    """Expands expressions in `variable`, with the arithmetic and the oracle of `ring`.

    Given `parity`, the variable runs through the integers that are congruent to it modulo 2.
    """

    def __init__(
        self, variable: Symbol, oracle: SignOracle, max_terms: int, parity: int | None = None
    ) -> None:
        self.variable, self.parity = variable, parity
        self.ring = TransseriesRing(oracle, max_terms)
        self.functions = FunctionExpander(self.ring, self.expand, lambda expr: depends_on(expr, variable))
        self.cache = {variable: Transseries(((X, S.One),))}
        self.phases: dict[Expr, Phase] = {}
        self.regular_angles: dict[Phase, Expr] = {}
        self.is_discrete = parity is not None
        """Whether a subexpression so far has values only at isolated points."""
        self.requires_integers = False
        """Whether those points are the integers."""

    def get_regular_angle(self, phase: Phase) -> Expr | None:
        """The angle of `phase`, if it is known to increase or decrease continuously, without bound."""
        return None if self.is_discrete else self.regular_angles.get(phase)

    def expand(self, expr: Expr) -> Transseries:
        if expr not in self.cache:
            self.cache[expr] = self._expand_node(expr)
        return self.cache[expr]

    def _expand_node(self, expr: Expr) -> Transseries:
        if not depends_on(expr, self.variable):
            return Transseries.from_constant(expr)
        ring = self.ring
        match expr:
            case Add() | Mul():
                constant, dependent = split_by_dependence(expr, self.variable)
                combine = ring.add if expr.is_Add else ring.multiply
                return reduce(combine, map(self.expand, dependent), Transseries.from_constant(constant))
            case exp():
                return ring.compute_exp(self.expand(expr.args[0]))
            case log():
                return ring.compute_log(self.expand(expr.args[0]))
            case Pow() if depends_on(expr.exp, self.variable):
                return self._expand_variable_power(expr)
            case Pow():
                return ring.compute_power(self.expand(expr.base), expr.exp)
            case SignSwitch():
                return self._expand_switch(expr)
            case IntegralNode() | SumNode() if not depends_on(expr.body, self.variable):
                return self._expand_variable_bound(expr)
            case SumNode() | ProductNode() if expr.is_bounded:
                return self._expand_finite_range(expr)
            case floor():
                return self._expand_floor(expr)
        if spec := get_spec(type(expr)):
            if spec.is_periodic and self.functions.find_limit(expr.args[0]) in (oo, -oo):
                return self._expand_oscillation(expr)
            return self.functions.expand_call(expr, spec)
        raise InconclusiveError("no asymptotic form is known for an inner integral, sum or limit")

    def _expand_variable_power(self, expr: Pow) -> Transseries:
        ring, base, exponent = self.ring, self.expand(expr.base), self.expand(expr.exp)
        base_sign = ring.get_eventual_sign(base)
        if base_sign > 0:
            return ring.compute_exp(ring.multiply(exponent, ring.compute_log(base)))
        if base_sign == 0 and ring.get_eventual_sign(exponent) > 0:
            return Transseries()
        coefficients = get_linear_coefficients(expr.exp, self.variable)
        if base_sign < 0 and coefficients and coefficients[0].is_Integer and coefficients[1].is_odd:
            # The power is real only where its exponent is an integer n, and there (−1)ⁿ = cos(πn).
            self.is_discrete = True
            self.requires_integers |= abs(coefficients[1]) == 1
            return self.expand((-expr.base) ** expr.exp * apply_function(cos, pi * expr.exp))
        raise InconclusiveError("no asymptotic form is known for a power whose base is not positive")

    def _expand_variable_bound(self, node: IntegralNode | SumNode) -> Transseries:
        """The leading term of an integral or sum with one variable bound, by l'Hôpital's rule."""
        ring = self.ring
        self.is_discrete |= isinstance(node, SumNode)
        is_upper_variable = depends_on(node.high, self.variable)
        fixed_bound, bound = (node.low, node.high) if is_upper_variable else (node.high, node.low)
        if depends_on(fixed_bound, self.variable):
            raise InconclusiveError(
                "no asymptotic form is known when both bounds depend on the limit variable"
            )
        derivative = substitute_variable(node.body, node.variable, bound) * differentiate(
            bound, self.variable
        )
        terms = ring.strip_leading_zeros(self.expand(derivative if is_upper_variable else -derivative)).terms
        unbounded, constant, _ = ring.split_by_growth(self.expand(bound))
        if (
            not terms
            or get_phases(terms[0][1])
            # A sum is asymptotic to its integral only if consecutive terms have a ratio that tends to 1.
            or (isinstance(node, SumNode) and not (unbounded and ring.has_polynomial_growth(terms[0][0])))
        ):
            raise InconclusiveError("no asymptotic form is known for this integral or sum")
        antiderivative = ring.integrate_term(*terms[0])
        if ring.get_growth(antiderivative.terms[0][0]) > 0:
            return antiderivative
        bound_limit = ring.get_eventual_sign(self.expand(bound)) * oo if unbounded else constant
        if bound_limit == fixed_bound:
            return antiderivative
        bounds = (fixed_bound, bound_limit) if is_upper_variable else (bound_limit, fixed_bound)
        return ring.add(
            Transseries.from_constant(type(node)(node.body, node.variable, *bounds)), antiderivative
        )

    def _expand_switch(self, switch: SignSwitch) -> Transseries:
        test = self.expand(switch.test)
        if is_absolute_value(switch) and test.terms and get_phases(test.terms[0][1]):
            monomial, coefficient = test.terms[0]
            remainder = Transseries(test.terms[1:], test.error)
            return Transseries(((monomial, build_absolute_value(coefficient)),), remainder.order)
        return self.expand(switch.get_arm(self.ring.get_eventual_sign(test)))

    def _expand_finite_range(self, node: SumNode | ProductNode) -> Transseries:
        ring = self.ring
        if depends_on(node.low, self.variable) or depends_on(node.high, self.variable):
            raise InconclusiveError("no asymptotic form is known for a sum or product of variable length")
        if (coefficients := get_coefficients(node, self.variable)) is not None:
            return self.expand(build_horner_form(coefficients, self.variable))
        if not (form := get_product_form(node, self.variable)).powers:
            return ring.scale(ring.compute_exp(self.expand(form.exponent)), form.constant)
        operands = unroll_terms(node, ring.oracle.get_floor(node.low), ring.oracle.get_floor(node.high))
        if operands is None:
            raise InconclusiveError("a sum or product has too many terms to expand")
        if isinstance(node, SumNode):
            return reduce(ring.add, map(self.expand, operands), Transseries())
        return reduce(ring.multiply, map(self.expand, operands), Transseries.from_constant(S.One))

    def _intern_phase(self, key: Expr, angle: Expr) -> Phase:
        """The phase of the oscillation `key`, which is periodic in the unbounded `angle`."""
        phase = self.phases.setdefault(key, Phase(derive_symbol("phase", len(self.phases)).name))
        if not contains_node(angle, floor, sin, cos, Binder):
            self.regular_angles[phase] = angle
        return phase

    def _expand_oscillation(self, call: Expr) -> Transseries:
        """The sine or cosine of an unbounded angle."""
        angle = call.args[0]
        reduced = Add(*map(self._remove_periods, Add.make_args(angle)))
        if reduced != angle:
            return self.expand(apply_function(call.func, reduced))
        return Transseries.from_constant(call.func(self._intern_phase(angle, angle)))

    def _remove_periods(self, term: Expr) -> Expr:
        """A term that is congruent to `term` modulo 2π."""
        multiple, factor = (term / pi).as_coeff_Mul()
        if not multiple.is_Integer:
            return term
        if isinstance(factor, floor) and multiple.is_even:
            return S.Zero
        if self.parity is not None and (coefficients := get_linear_coefficients(factor, self.variable)):
            intercept, slope = coefficients
            if slope.is_Integer:
                return pi * multiple * (intercept + slope * self.parity)
        return term

    def _expand_floor(self, call: Expr) -> Transseries:
        ring, argument = self.ring, call.args[0]
        series, limit = self.expand(argument), self.functions.find_limit(argument)
        if get_phases(limit):
            raise InconclusiveError("no asymptotic form is known for the floor of an oscillating expression")
        if limit in (oo, -oo):
            # The fractional part lies between 0 and 1, with a phase of its own.
            fractional_part = (1 + sin(self._intern_phase(call, argument))) / 2
            return ring.add(series, Transseries.from_constant(-fractional_part))
        value = ring.oracle.get_floor(limit)
        if ring.get_sign(limit - value) == 0 and ring.get_eventual_sign(ring.split_by_growth(series)[2]) < 0:
            value -= 1
        return Transseries.from_constant(Integer(value))
