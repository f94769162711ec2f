"""The integration driver: split at the poles, test each endpoint for divergence, and integrate the rest."""

from contextlib import suppress
from functools import lru_cache, partial
from itertools import pairwise

from flint import arb
from sympy import Expr, Symbol, exp

from poolproof.ir.exceptions import (
    ConvergentValueUnknownError,
    DomainError,
    EvaluationError,
    InconclusiveError,
    InsufficientPrecisionError,
)
from poolproof.ir.nodes import IntegralNode, ProductNode, SumNode, depends_on, map_arguments
from poolproof.ir.traversal import Binder, get_subexpressions
from poolproof.numerics.approximation import Estimate, compute_with_guard_bits, sum_estimates
from poolproof.numerics.closed_forms import estimate_by_closed_form
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import BudgetExceededError, is_infinite
from poolproof.numerics.quadrature.double_integrals import find_inner_integral, reduce_double_integral
from poolproof.numerics.quadrature.improper import integrate_irregular_tail
from poolproof.numerics.quadrature.rule_selection import integrate_piecewise, split_into_smooth_pieces
from poolproof.numerics.quadrature.subinterval import Subinterval
from poolproof.numerics.singularities import RootIsolator, TooManyBreakpointsError, get_switching_functions
from poolproof.symbolic.integration import substitute_closed_forms
from poolproof.symbolic.laurent_polynomials import get_coefficients
from poolproof.symbolic.product_form import get_product_form
from poolproof.symbolic.trigonometric_polynomials import is_oscillating


def estimate_integral(node: IntegralNode, context: EvaluationContext) -> Estimate:
    if estimate := estimate_by_closed_form(node, context):
        return estimate
    return compute_with_guard_bits(partial(_integrate, node, context), context.env)


def rewrite_integrand(node: IntegralNode, context: EvaluationContext) -> Expr:
    """The body of `node`, with closed forms for its inner integrals and its short ranges unrolled."""
    return _unroll_inner_ranges(substitute_closed_forms(node.body), node.variable, context)


def _integrate(node: IntegralNode, context: EvaluationContext, target_bits: int) -> Estimate:
    variable, low, high = node.variable, node.low, node.high
    isolator = RootIsolator(variable, low, high, context)
    if (order := isolator.compare_points(low, high)) == 0:
        return sum_estimates([])
    if order > 0:
        reversed_estimate = _integrate(IntegralNode(node.body, variable, high, low), context, target_bits)
        return reversed_estimate.multiply_by(arb(-1))
    return _integrate_reduced(node, context, target_bits) or _integrate_directly(node, context, target_bits)


def _integrate_directly(node: IntegralNode, context: EvaluationContext, target_bits: int) -> Estimate:
    """Requires `node.low` < `node.high`."""
    variable, low, high = node.variable, node.low, node.high
    isolator = RootIsolator(variable, low, high, context)
    body = rewrite_integrand(node, context)
    poles = isolator.find_roots(
        [switch for switch in get_switching_functions(body, variable) if switch.is_pole]
    )
    subintervals = [
        piece
        for bounds in pairwise([low, *poles, high])
        for piece in _split_oscillating_cases(Subinterval(body, variable, *bounds, context, target_bits))
    ]
    divergent = [estimate for subinterval in subintervals for estimate in subinterval.find_divergences()]
    if divergent:
        if len({estimate.ball > 0 for estimate in divergent}) > 1:
            raise DomainError("the integral is ∞ − ∞")
        for subinterval in subintervals:
            subinterval.require_defined()
        unclassified = (subinterval for subinterval in subintervals if subinterval.may_cancel_divergence())
        return sum_estimates([*divergent, *map(_integrate_subinterval, unclassified)])
    try:
        return sum_estimates(map(_integrate_subinterval, subintervals))
    except InsufficientPrecisionError:
        if isolator.is_complete:
            # No precision helps if a later subinterval has no value.
            for subinterval in subintervals[1:]:
                subinterval.require_defined()
        raise
    except (InconclusiveError, BudgetExceededError) as error:
        if isolator.is_complete and all(subinterval.is_known_finite() for subinterval in subintervals):
            for subinterval in subintervals:
                subinterval.require_defined()
            raise ConvergentValueUnknownError(str(error), node) from None
        if isinstance(error, ConvergentValueUnknownError):
            # Only an inner integral or one part is known to converge.
            raise InconclusiveError(str(error)) from None
        raise


def _integrate_reduced(node: IntegralNode, context: EvaluationContext, target_bits: int) -> Estimate | None:
    """None unless `node` is a double integral with a valid reduction."""
    if (inner := find_inner_integral(node)) is None:
        return None
    try:
        inner_body = inner.body
        for variable in (inner.variable, node.variable):
            inner_body = _unroll_inner_ranges(inner_body, variable, context)
        reduction = context.memoize_by_oracle_answers(reduce_double_integral, node, inner, inner_body)
    except EvaluationError:
        return None
    if reduction.terms == (node,):
        return None
    integrate = partial(_integrate_directly, context=context, target_bits=target_bits)
    try:
        if reduction.majorants is not None and not any(
            integrate(majorant).ball.is_finite() for majorant in reduction.majorants
        ):
            return None
        estimates = list(map(integrate, reduction.terms))
    except ConvergentValueUnknownError as error:
        if reduction.terms == (error.node,):
            raise ConvergentValueUnknownError(str(error), node) from None
        raise InconclusiveError(str(error)) from None
    except DomainError:
        # The iterated integral can exist where the double integral does not.
        return None
    return sum_estimates(estimates) if sum(is_infinite(e.ball) for e in estimates) < 2 else None


def _split_oscillating_cases(subinterval: Subinterval) -> list[Subinterval]:
    """The tests and rules for an oscillating tail need its harmonics, which a case distinction hides."""
    if not subinterval.is_bounded and is_oscillating(subinterval.body, subinterval.variable):
        with suppress(TooManyBreakpointsError):
            return split_into_smooth_pieces(subinterval)
    return [subinterval]


def _integrate_subinterval(subinterval: Subinterval) -> Estimate:
    integrate = partial(_integrate, target_bits=subinterval.target_bits)
    return integrate_irregular_tail(subinterval, integrate) or integrate_piecewise(subinterval)


def _unroll_inner_ranges(expr: Expr, variable: Symbol, context: EvaluationContext) -> Expr:
    """Unrolls short sums and products, so that the peaks and poles of their terms can be located."""
    if not _has_nonpolynomial_range(expr, variable):
        return expr
    if not isinstance(expr, Binder):
        arguments = tuple(_unroll_inner_ranges(argument, variable, context) for argument in expr.args)
        return context.get_or_compute(
            (expr, arguments),
            lambda: map_arguments(expr, dict(zip(expr.args, arguments, strict=True)).__getitem__),
        )
    if isinstance(expr, SumNode | ProductNode) and not depends_on(expr.high - expr.low, variable):
        if (unrolled := context.unroll_range(expr)) is not None:
            return _unroll_inner_ranges(unrolled, variable, context)
        if isinstance(expr, SumNode) and any(
            isinstance(node, exp) and depends_on(node, variable) for node in get_subexpressions(expr)
        ):
            raise InconclusiveError("the integrand is a mixture of too many terms")
    return expr


@lru_cache(maxsize=65536)
def _has_nonpolynomial_range(expr: Expr, variable: Symbol) -> bool:
    """Whether `expr` has a bounded sum or product that is not a polynomial or the exponential of one."""
    if not depends_on(expr, variable):
        return False
    if isinstance(expr, SumNode | ProductNode):
        product = get_product_form(expr, variable)
        is_polynomial = get_coefficients(expr if product.powers else product.exponent, variable) is not None
        return expr.is_bounded and not is_polynomial
    return not isinstance(expr, Binder) and any(_has_nonpolynomial_range(arg, variable) for arg in expr.args)
