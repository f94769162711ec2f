"""Operator elimination: exact rewriting that removes every integral, sum, product, limit and derivative.

It also discharges a definedness obligation for each subexpression, since z3 treats 1/0 as some real number.
"""

from sympy import Add, Expr, Integer, Mul, Pow, S, Symbol, Tuple, oo

from poolproof.claims.notation import format_expression
from poolproof.ir.definedness import RangeScope
from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import (
    INFINITIES,
    FiniteDifference,
    GuardedDerivative,
    IntegralNode,
    LimitNode,
    ProductNode,
    RangeBinder,
    SignSwitch,
    SumNode,
    depends_on,
    map_arguments,
    unroll_terms,
)
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.prover.assumptions import Assumptions
from poolproof.prover.rules import INTEGRATION_PROOF_RULES, ProofRule
from poolproof.prover.trace import Elimination, SignFact
from poolproof.symbolic.asymptotics.limits import (
    classify_integral_tail,
    compute_limit,
    transform_integrand_to_infinity,
    transform_to_infinity,
)
from poolproof.symbolic.integration import find_closed_form
from poolproof.symbolic.sign_inference import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO, Signs
from poolproof.symbolic.trigonometric_polynomials import is_oscillating


class OperatorEliminator:
    """Rewrites expressions under `assumptions`. Raises InconclusiveError if a rule or an obligation fails."""

    def __init__(self, assumptions: Assumptions, is_under_binder: bool = False) -> None:
        self.assumptions = assumptions
        self.is_under_binder = is_under_binder
        self.cache: dict[Expr, Expr] = {}
        self.placeholders: dict[Symbol, RangeBinder] = {}
        """The integrals and sums that converge to an unknown value, by the symbol that replaces each."""

    def eliminate(self, expr: Expr) -> Expr:
        """An operator-free expression, possibly ±∞, that equals `expr` on the entire domain."""
        if expr not in self.cache:
            self.cache[expr] = self._eliminate_node(expr) if expr.args else _require_real(expr)
        return self.cache[expr]

    def assume_in_range(self, node: RangeBinder | RangeScope, is_closed: bool = False) -> Assumptions:
        """The assumptions, and that the variable of `node` lies between its bounds."""
        assumptions, signs = self.assumptions, NONNEGATIVE if is_closed else POSITIVE
        for bound, direction in ((node.low, 1), (node.high, -1)):
            if bound not in INFINITIES:
                assumptions = assumptions.assume_signs(direction * (node.variable - bound), signs)
        return assumptions

    def _eliminate_node(self, expr: Expr) -> Expr:
        match expr:
            case SumNode() if not expr.is_bounded:
                return self._eliminate_integral_or_series(expr)
            case IntegralNode():
                return self._eliminate_integral_or_series(expr)
            case SumNode() | ProductNode():
                return self._unroll_range(expr)
            case LimitNode():
                return self._eliminate_limit(expr)
            case SignSwitch():
                return self._eliminate_in_arms(expr)
            case GuardedDerivative():
                self.eliminate_finite(expr.function)
                self.assumptions.state.record_rule(ProofRule.DIFFERENTIATION)
                value = self.eliminate_finite(expr.formula)
                # Any other fallback marks the guard of a lower-order formula.
                if isinstance(expr.fallback, FiniteDifference):
                    self._record_elimination(expr, value, ProofRule.DIFFERENTIATION)
                return value
            case Add() | Mul():
                if any(self.eliminate(operand) in INFINITIES for operand in expr.args):
                    return self._combine_infinities(expr)
            case Pow():
                self._require_defined_power(*map(self.eliminate_finite, expr.args))
            case Tuple():
                return map_arguments(expr, self.eliminate_finite)
            case _:
                self._require_defined_call(expr)
        return map_arguments(expr, self.eliminate)

    def eliminate_finite(self, expr: Expr) -> Expr:
        if (value := self.eliminate(expr)) in INFINITIES:
            raise InconclusiveError(f"a subexpression that must be finite is {format_expression(value)}")
        return value

    def enter_scope(self, assumptions: Assumptions, is_under_binder: bool = True) -> OperatorEliminator:
        assumptions.state.count_scope()
        inner = OperatorEliminator(assumptions, is_under_binder)
        inner.placeholders = self.placeholders
        return inner

    def _eliminate_in_scope(self, expr: Expr, assumptions: Assumptions, is_under_binder: bool = True) -> Expr:
        return self.enter_scope(assumptions, is_under_binder).eliminate_finite(expr)

    def _record_elimination(self, operator: Expr, value: Expr | None, *rules: ProofRule) -> None:
        self.assumptions.state.facts.append(Elimination(operator, value, rules, self.assumptions.get_scope()))

    def _require_signs(self, expr: Expr, signs: Signs) -> None:
        if not self.assumptions.prove_signs(expr, signs):
            raise InconclusiveError(f"a side condition that a sign is in {sorted(signs)} was not proved")

    def _require_defined_power(self, base: Expr, exponent: Expr) -> None:
        if not exponent.is_Integer:
            self._require_signs(base, NONNEGATIVE if exponent.is_Rational and exponent > 0 else POSITIVE)
        elif exponent < 0:
            self._require_signs(base, NONZERO)

    def _require_defined_call(self, call: Expr) -> None:
        spec = get_spec(type(call))
        if spec is None or not spec.is_primitive:
            raise InconclusiveError(f"no proof rule covers {call.func}")
        arguments = list(map(self.eliminate_finite, call.args))
        conditions = spec.get_sufficient_conditions(*arguments)
        if conditions is None and spec.has_taylor_series and spec.domain.high is None:
            # It is real above its last singular point if the table's sample, where it is real, lies there.
            last_points = spec.singular_points[-1:]
            if all(spec.sample_arguments[-1] > point for point in last_points):
                conditions = [arguments[-1] - point for point in last_points]
        if conditions is None and spec.elementary_form:
            self.eliminate_finite(spec.elementary_form(*arguments))
            return
        if conditions is None:
            raise InconclusiveError(f"no sufficient condition is known for {spec.name} to be defined")
        for condition in conditions:
            self._require_signs(condition, POSITIVE)

    def _eliminate_in_arms(self, switch: SignSwitch) -> Expr:
        test = self.eliminate_finite(switch.test)
        arms = (
            self._eliminate_in_scope(arm, self.assumptions.assume_signs(test, signs), self.is_under_binder)
            for signs, arm in zip((NEGATIVE, ZERO, POSITIVE), switch.arms, strict=True)
        )
        return SignSwitch(test, *arms)

    def _combine_infinities(self, expr: Add | Mul) -> Expr:
        """The value of `expr`, at least one of whose operands is ±∞."""
        values = list(map(self.eliminate, expr.args))
        if expr.is_Add:
            return _require_real(Add(*(value for value in values if value in INFINITIES)))
        factors = (value if value in INFINITIES else self.assumptions.get_sign(value) for value in values)
        return _require_real(Mul(*factors))

    def _unroll_range(self, node: SumNode | ProductNode) -> Expr:
        if not (node.low.is_Integer and node.high.is_Integer and node.low <= node.high):
            raise InconclusiveError("the bounds of a finite sum or product must be ordered integers")
        operands = unroll_terms(node, int(node.low), int(node.high))
        if operands is None:
            raise InconclusiveError("the range of a sum or a product is too long to unroll")
        combine = Add if isinstance(node, SumNode) else Mul
        value = combine(*map(self.eliminate_finite, operands))
        self._record_elimination(node, value, ProofRule.NORMAL_FORM)
        return value

    def _eliminate_integral_or_series(self, node: IntegralNode | SumNode) -> Expr:
        low, high = self.eliminate(node.low), self.eliminate(node.high)
        if low == oo or high == -oo or (isinstance(node, SumNode) and not low.is_Integer):
            raise InconclusiveError("no proof rule covers the bounds of this integral or series")
        if low != -oo and high != oo:
            self._require_signs(high - low, NONNEGATIVE)
        node = type(node)(node.body, node.variable, low, high)
        in_range = self.assume_in_range(node, is_closed=isinstance(node, SumNode))
        node = node.replace_body(self._eliminate_in_scope(node.body, in_range))
        form = find_closed_form(node) if isinstance(node, IntegralNode) else None
        state = self.assumptions.state
        fact_count, cache = len(state.facts), dict(self.cache)
        if form and all(
            self.assumptions.prove_signs(self.eliminate_finite(condition), POSITIVE)
            for condition in form.positive_conditions
        ):
            rules = [INTEGRATION_PROOF_RULES[rule] for rule in dict.fromkeys(form.rules)]
            for rule in rules:
                state.record_rule(rule)
            value = self.eliminate_finite(form.value)
            self._record_elimination(node, value, *rules or [ProofRule.NORMAL_FORM])
            return value
        # A cached subexpression would not record its discarded conditions again.
        state.discard_facts(fact_count)
        self.cache = cache
        return self._apply_comparison_test(node, in_range)

    def _apply_comparison_test(self, node: IntegralNode | SumNode, in_range: Assumptions) -> Expr:
        """±∞ if `node` diverges, and a placeholder if it converges.

        The body is defined and continuous in the range, so it can diverge only at the endpoints.
        """
        is_series = isinstance(node, SumNode)
        if (
            self.is_under_binder
            or not _is_continuous(node.body)
            or (is_series and is_oscillating(node.body, node.variable))
        ):
            raise InconclusiveError("the comparison test does not apply to this integral or series")
        is_nonempty = not node.is_bounded or self.assumptions.prove_signs(node.high - node.low, POSITIVE)
        if not is_nonempty:
            # On an empty open range the body is defined vacuously, so require it on the closed range.
            self._eliminate_in_scope(node.body, self.assume_in_range(node, is_closed=True))
            endpoints = []
        elif is_series:
            endpoints = [(node.high, -1)]
        else:
            endpoints = [(node.low, 1), (node.high, -1)]
        tails = (
            transform_integrand_to_infinity(node.body, node.variable, *endpoint) for endpoint in endpoints
        )
        value = _require_real(Add(*(classify_integral_tail(tail, self.assumptions).value for tail in tails)))
        self.assumptions.state.record_rule(ProofRule.COMPARISON_TEST)
        self._record_elimination(node, None if value == 0 else value, ProofRule.COMPARISON_TEST)
        if value != 0:
            return value
        placeholder = self.assumptions.state.create_placeholder(node)
        self.placeholders[placeholder] = node
        if is_nonempty and len(signs := in_range.infer_signs(node.body)) == 1:
            self.assumptions = self.assumptions.assume_signs(placeholder, signs)
            fact = SignFact(placeholder, signs, (ProofRule.SIGN_INFERENCE,), self.assumptions.get_scope())
            self.assumptions.state.facts.append(fact)
        return placeholder

    def _eliminate_limit(self, node: LimitNode) -> Expr:
        variable, point, direction = node.variable, self.eliminate(node.point), node.direction
        if point in INFINITIES and point != node.point:
            raise InconclusiveError(f"a limit at {format_expression(point)} has no known direction")
        if direction == 0:
            from_above, from_below = (
                self._eliminate_limit(LimitNode(node.body, variable, node.point, Integer(side)))
                for side in (1, -1)
            )
            if from_above != from_below:
                raise InconclusiveError("the one-sided limits were not proved equal")
            return from_above
        if contains_node(node.body, Binder):
            distance = get_limit_distance(variable, point, direction)
            body = self._eliminate_in_scope(node.body, self.assumptions.assume_signs(distance, POSITIVE))
        else:
            body = self._eliminate_in_constants(node.body, variable)
        self.assumptions.state.record_rule(ProofRule.ASYMPTOTIC_EXPANSION)
        limit = compute_limit(transform_to_infinity(body, variable, point, direction), self.assumptions)
        value = self.eliminate(limit.value)
        operator = LimitNode(body, variable, point, Integer(direction))
        self._record_elimination(operator, value, ProofRule.ASYMPTOTIC_EXPANSION)
        return value

    def _eliminate_in_constants(self, expr: Expr, variable: Symbol) -> Expr:
        """Covers the subexpressions free of `variable`. `discharge_conditions` covers the others."""
        if not depends_on(expr, variable):
            return self.eliminate_finite(expr)
        return map_arguments(expr, lambda argument: self._eliminate_in_constants(argument, variable))


def get_limit_distance(variable: Symbol, point: Expr, direction: int) -> Expr:
    """An expression that is eventually positive, as `variable` tends to `point` from `direction`."""
    return -direction * variable if point in INFINITIES else direction * (variable - point)


def _is_continuous(expr: Expr) -> bool:
    """Whether `expr` contains no case distinction and no discontinuous function."""
    specs = (get_spec(type(node)) for node in get_subexpressions(expr))
    return not contains_node(expr, SignSwitch) and all(spec.is_continuous for spec in specs if spec)


def _require_real(expr: Expr) -> Expr:
    if expr in (S.NaN, S.ComplexInfinity, S.ImaginaryUnit):
        raise InconclusiveError(f"a subexpression is {format_expression(expr)}, which is not real")
    return expr
