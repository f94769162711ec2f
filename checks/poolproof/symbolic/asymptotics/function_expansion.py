"""Expansion of a call by the rules in its table entry: series at zero and infinity, and Taylor's theorem."""

from collections.abc import Callable

from sympy import Expr, S, factorial, oo

from poolproof.claims.notation import format_expression
from poolproof.ir.differentiation import differentiate
from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions.spec import AsymptoticForm, FunctionSpec
from poolproof.ir.nodes import apply_unevaluated, derive_symbol, substitute_variable
from poolproof.ir.traversal import Binder, contains_node
from poolproof.symbolic.asymptotics.transseries import Transseries, TransseriesRing

MAX_RECURRENCE_STEPS = 20
"""How many times a rewrite, such as the recurrence of Γ, may be applied to its own result."""
TAYLOR_VARIABLE = derive_symbol("centre")


class FunctionExpander:
    """`expand` expands any expression, and `is_variable` says whether one depends on the limit variable."""

    def __init__(
        self,
        ring: TransseriesRing,
        expand: Callable[[Expr], Transseries],
        is_variable: Callable[[Expr], bool],
    ) -> None:
        self.ring, self.expand, self.is_variable = ring, expand, is_variable
        self.rewrite_depth = 0

    def expand_call(self, call: Expr, spec: FunctionSpec) -> Transseries:
        first, *others = call.args
        if spec.get_parameter_form and not any(map(self.is_variable, others)):
            return self._expand_in_parameter(call, spec, self.find_limit(first))
        *parameters, argument = call.args
        has_constant_parameters = not any(map(self.is_variable, parameters))
        has_rule_at_zero = spec.get_series_at_zero or spec.rewrite_at_zero
        if has_rule_at_zero and has_constant_parameters:
            limit = self.find_limit(argument)
            if limit not in (oo, -oo) and self._is_zero(limit):
                return self._expand_at_zero(call, spec)
        if spec.elementary_form:
            return self.expand(spec.elementary_form(*call.args))
        if not has_constant_parameters:
            raise InconclusiveError(f"no asymptotic form is known for {spec.name} in its parameters")
        limit = self.find_limit(argument)
        if limit in (oo, -oo):
            return self._expand_at_infinity(call, spec, 1 if limit == oo else -1)
        return self._expand_at_point(call, spec, limit)

    def find_limit(self, expr: Expr) -> Expr:
        """±∞, or the constant term of the expansion of `expr`, which may have phases."""
        unbounded, constant, _ = self.ring.split_by_growth(self.expand(expr))
        signs = (self.ring.get_sign(coefficient) for _, coefficient in unbounded)
        return next((sign * oo for sign in signs if sign), constant)

    def _is_zero(self, limit: Expr) -> bool:
        return self.ring.get_sign(limit) == 0

    def _get_infinitesimal_part(self, expr: Expr) -> Transseries:
        return self.ring.split_by_growth(self.expand(expr))[2]

    def _expand_rewritten(self, rewritten: Expr, spec: FunctionSpec) -> Transseries:
        if self.rewrite_depth >= MAX_RECURRENCE_STEPS:
            raise InconclusiveError(f"the recurrence of {spec.name} exceeds {MAX_RECURRENCE_STEPS} steps")
        self.rewrite_depth += 1
        series = self.expand(rewritten)
        self.rewrite_depth -= 1
        return series

    def _expand_form(self, form: AsymptoticForm, infinitesimal: Transseries) -> Transseries:
        ring = self.ring
        power_series = ring.compose_power_series(form.get_coefficient, infinitesimal)
        total = ring.add(self.expand(form.head), ring.multiply(self.expand(form.factor), power_series))
        return ring.add(total, self._expand_form(form.addend, infinitesimal)) if form.addend else total

    def _expand_in_parameter(self, call: Expr, spec: FunctionSpec, limit: Expr) -> Transseries:
        assert spec.get_parameter_form
        form = spec.get_parameter_form(limit, self.ring.max_terms, *call.args)
        if form is None or any(self.ring.get_sign(condition) <= 0 for condition in form.conditions):
            raise InconclusiveError(f"no asymptotic form is known for {spec.name} in its parameters")
        return self.ring.add(self.expand(form.approximation), Transseries((), self.expand(form.error).order))

    def _expand_at_zero(self, call: Expr, spec: FunctionSpec) -> Transseries:
        infinitesimal = self._get_infinitesimal_part(call.args[-1])
        if spec.get_series_at_zero and (form := spec.get_series_at_zero(*call.args)):
            return self._expand_form(form, infinitesimal)
        if spec.rewrite_at_zero and self.ring.get_eventual_sign(infinitesimal) > 0:
            return self._expand_rewritten(spec.rewrite_at_zero(*call.args), spec)
        raise InconclusiveError(f"no asymptotic form is known for {spec.name} at 0")

    def _expand_at_infinity(self, call: Expr, spec: FunctionSpec, direction: int) -> Transseries:
        """The expansion of `call`, whose last argument tends to direction·∞."""
        rewritten = spec.rewrite_at_infinity(direction, *call.args) if spec.rewrite_at_infinity else None
        if rewritten is not None:
            return self.expand(rewritten)
        form = spec.get_asymptotic_form(*call.args) if spec.get_asymptotic_form and direction > 0 else None
        if form is None:
            infinity = "∞" if direction > 0 else "-∞"
            raise InconclusiveError(f"no asymptotic form is known for {spec.name} at {infinity}")
        return self._expand_form(form, self.expand(1 / call.args[-1]))

    def _expand_at_point(self, call: Expr, spec: FunctionSpec, centre: Expr) -> Transseries:
        """The expansion of `call`, whose last argument tends to `centre`."""
        ring, (*parameters, argument) = self.ring, call.args
        if not spec.has_taylor_series:
            raise InconclusiveError(f"no Taylor series is known for {spec.name}")
        if not all(ring.get_sign(d) > 0 for d in _get_singularity_distances(spec, parameters, centre)):
            if spec.rewrite_near_singularity is None or not self._has_supported_order(call, spec):
                raise InconclusiveError(
                    f"no asymptotic form is known for {spec.name} at {format_expression(centre)}"
                )
            return self._expand_rewritten(spec.rewrite_near_singularity(*call.args), spec)
        derivatives = [apply_unevaluated(call.func, *parameters, TAYLOR_VARIABLE)]
        while len(derivatives) < ring.max_terms:
            derivatives.append(differentiate(derivatives[-1], TAYLOR_VARIABLE))
        if contains_node(derivatives[-1], Binder):
            raise InconclusiveError(f"no Taylor series is known for {spec.name}")
        return ring.compose_power_series(
            lambda n: substitute_variable(derivatives[n], TAYLOR_VARIABLE, centre) / factorial(n),
            self._get_infinitesimal_part(argument),
        )

    def _has_supported_order(self, call: Expr, spec: FunctionSpec) -> bool:
        if not spec.has_natural_order:
            return True
        order = call.args[0]
        floor = self.ring.oracle.get_floor(order) if not order.is_Integer else order.p
        return floor >= 0 and self._is_zero(order - S(floor))


def _get_singularity_distances(spec: FunctionSpec, parameters: list[Expr], centre: Expr) -> list[Expr]:
    """Signed distances that are all positive where `spec.has_taylor_series` applies at `centre`."""
    if spec.get_analytic_conditions:
        return spec.get_analytic_conditions(*parameters, centre)
    if spec.domain.high is None:
        return [centre - point for point in spec.singular_points[-1:]]
    if spec.domain.low is None:
        return [spec.domain.high - centre]
    return [centre - spec.domain.low, spec.domain.high - centre]
