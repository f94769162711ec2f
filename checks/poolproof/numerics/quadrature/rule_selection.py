"""Splits a subinterval into smooth pieces and terms, and selects a quadrature rule for each.

In order of speed: Clenshaw–Curtis in the original variable, the trapezoidal rule, and Clenshaw–Curtis on
graded panels. The alternate method takes `acb.integral` where that applies, and otherwise the last.
"""

from dataclasses import replace
from itertools import pairwise

from sympy import Expr, Integer, S, floor, log, oo

from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.nodes import (
    IntegralNode,
    SignSwitch,
    apply_function,
    depends_on,
    derive_symbol,
    map_arguments,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node
from poolproof.numerics.approximation import Estimate, Method, sum_estimates
from poolproof.numerics.precision import get_midpoint_rational
from poolproof.numerics.quadrature.ball_integration import enclose_integral
from poolproof.numerics.quadrature.clenshaw_curtis import (
    integrate_untransformed,
    integrate_with_graded_panels,
)
from poolproof.numerics.quadrature.peak_search import Peak, add_transition_points, find_peaks
from poolproof.numerics.quadrature.subinterval import Subinterval, split_constant_factor
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.quadrature.transforms import rewrite_log_normal
from poolproof.numerics.quadrature.trapezoidal import integrate_trapezoidal
from poolproof.numerics.singularities import get_switching_functions
from poolproof.symbolic.asymptotics.limits import Decay
from poolproof.symbolic.laurent_polynomials import get_coefficients, get_linear_coefficients
from poolproof.symbolic.product_form import separate_terms
from poolproof.symbolic.trigonometric_polynomials import (
    get_envelope,
    get_harmonics,
    is_oscillating,
    normalize_sinusoids,
)

MIN_UNTRANSFORMED_WIDTH = 0.25
"""In log-odds. The nodes of one panel could miss a narrower peak."""
MIN_UNTRANSFORMED_OSCILLATORY_WIDTH = 0.01
"""The peaks of an oscillatory integrand are its cycles, which adaptive bisection resolves."""
MAX_UNTRANSFORMED_LOG_ODDS = 5
"""A peak beyond this is within 1% of an endpoint, and is a boundary layer."""
MAX_UNTRANSFORMED_SPLITS = 2
"""If more are needed, the trapezoidal rule is faster."""
MAX_UNTRANSFORMED_OSCILLATORY_SPLITS = 400


def integrate_piecewise(subinterval: Subinterval) -> Estimate:
    return sum_estimates(map(_integrate_piece, split_into_smooth_pieces(subinterval)))


def split_into_smooth_pieces(subinterval: Subinterval) -> list[Subinterval]:
    if not contains_node(subinterval.body, SignSwitch, floor):
        return [subinterval]
    breakpoints, is_complete = subinterval.find_breakpoints()
    edges = [subinterval.low, *breakpoints, subinterval.high]
    pieces = (replace(subinterval, low=low, high=high) for low, high in pairwise(edges))
    return [replace(piece, body=resolve_cases(piece.body, piece, is_complete)) for piece in pieces]


def _integrate_piece(piece: Subinterval) -> Estimate:
    if piece.context.method is Method.PRIMARY or not piece.is_bounded:
        return _integrate_smooth(piece)
    if enclosure := enclose_integral(piece):
        return enclosure
    # If narrow peaks cancel, only the panels show the scale of the tolerance.
    estimate = _integrate_smooth(piece)
    return enclose_integral(piece, estimate.l1_norm) or estimate


def resolve_cases(expr: Expr, piece: Subinterval, is_complete: bool) -> Expr:
    """`expr` with each floor and case distinction that is constant on `piece` replaced by its value.

    Unless `is_complete`, a condition that is not polynomial may still change sign inside `piece`.
    """
    if not contains_node(expr, SignSwitch, floor) or isinstance(expr, Binder):
        return expr
    x, context = piece.variable, piece.context
    if isinstance(expr, floor) and get_linear_coefficients(expr.args[0], x):
        return Integer(context.get_floor(substitute_variable(expr.args[0], x, piece.get_interior_point())))
    if isinstance(expr, SignSwitch):
        test = expr.test
        if get_coefficients(test, x) is not None or (is_complete and not contains_node(test, Binder)):
            sign = context.get_sign(substitute_variable(test, x, piece.get_interior_point()))
            if sign or not depends_on(test, x):
                return resolve_cases(expr.get_arm(sign), piece, is_complete)
    return map_arguments(expr, lambda argument: resolve_cases(argument, piece, is_complete))


def _integrate_smooth(piece: Subinterval) -> Estimate:
    bodies = separate_terms(piece.body, piece.variable)
    terms = [replace(piece, body=body) for body in bodies] if len(bodies) > 1 else []
    if not terms or not all(term.is_known_finite() for term in terms):
        terms = [piece]
    try:
        return sum_estimates(map(_integrate_term, terms))
    except DomainError as error:
        # The endpoint form can be undefined where the original is not, as log 0 is in 0^x.
        piece.require_defined()
        raise InconclusiveError(f"the integrand could not be evaluated: {error}") from None
    except InsufficientPrecisionError:
        piece.require_defined()
        if piece.context.is_exactly_zero(piece.body) or _is_integral_of_odd_function(piece.body, piece):
            return sum_estimates([])
        raise


def _is_integral_of_odd_function(expr: Expr, piece: Subinterval) -> bool:
    """Whether `expr` integrates an odd function with no pole over a bounded range symmetric about zero."""
    if not isinstance(expr, IntegralNode) or not expr.is_bounded or expr.low != -expr.high:
        return False
    body, x = expr.body, expr.variable
    switches = (
        switch for variable in (x, piece.variable) for switch in get_switching_functions(body, variable)
    )
    if contains_node(body, Binder) or any(switch.is_pole for switch in switches):
        return False
    return piece.context.is_exactly_zero(normalize_sinusoids(body + substitute_variable(body, x, -x), x))


def _integrate_term(term: Subinterval) -> Estimate:
    x, context = term.variable, term.context
    constant, expr = split_constant_factor(term.body, x)
    if (factor := context.evaluate(constant)).is_zero():
        term.require_defined()
        return sum_estimates([])
    if gaussian := transform_log_normal(expr, term):
        return _integrate_term(gaussian).multiply_by(factor)
    integrand = TransformedIntegrand(expr, x, term.low, term.high, context)
    left_decay, right_decay = (tail.decay for tail in term.tails)
    decays = (right_decay, left_decay) if integrand.is_reversed else (left_decay, right_decay)
    oscillates = is_oscillating(expr, x)
    # Equispaced nodes alias a sinusoid, unless its frequency is known and the step is chosen for it.
    frequency = _get_max_frequency(integrand) if oscillates else 0.0
    is_modulated_gaussian = (
        oscillates
        and frequency is not None
        and integrand.is_real_line
        and min(decays) == Decay.BEYOND_EXPONENTIAL
    )
    peaks = find_peaks(integrand.replace_expr(get_envelope(expr, x)) if is_modulated_gaussian else integrand)
    if not peaks:
        raise InsufficientPrecisionError("no peak of an integrand could be located")
    estimate = None
    if context.method is Method.PRIMARY:
        if integrand.is_bounded and _is_smooth_at_endpoints(integrand, peaks, oscillates):
            max_splits = MAX_UNTRANSFORMED_OSCILLATORY_SPLITS if oscillates else MAX_UNTRANSFORMED_SPLITS
            narrow_peaks = [peak for peak in peaks if peak.width < MIN_UNTRANSFORMED_WIDTH]
            estimate = integrate_untransformed(
                integrand, peaks[0], term.target_bits, max_splits, narrow_peaks
            )
        if estimate is None and (is_modulated_gaussian or not oscillates):
            estimate = integrate_trapezoidal(integrand, peaks, decays, term.target_bits, frequency or 0.0)
    if estimate is None:
        if integrand.is_real_line:
            return _integrate_half_lines(term, peaks[0])
        peaks = add_transition_points(integrand, peaks)
        estimate = integrate_with_graded_panels(integrand, peaks, term.target_bits)
    return estimate.multiply_by(factor)


def transform_log_normal(expr: Expr, piece: Subinterval) -> Subinterval | None:
    """The integral of `expr` over `piece` in u = log x, if `piece` starts at 0 and that gives a Gaussian."""
    if piece.low is not S.Zero or not (log_normal := rewrite_log_normal(expr, piece.variable)):
        return None
    gaussian, u = log_normal
    high = oo if piece.high == oo else apply_function(log, piece.high)
    return replace(piece, body=gaussian, variable=u, low=-oo, high=high)


def _integrate_half_lines(term: Subinterval, peak: Peak) -> Estimate:
    """Splits the real line at `peak`, so that the logarithmic transformation applies to each half."""
    center = derive_symbol(term.variable, "center")
    context = term.context.bind_values({center: get_midpoint_rational(peak.position)})
    halves = (replace(term, high=center, context=context), replace(term, low=center, context=context))
    return sum_estimates(map(_integrate_term, halves))


def _is_smooth_at_endpoints(integrand: TransformedIntegrand, peaks: list[Peak], oscillates: bool) -> bool:
    """Whether it has no fractional power at an endpoint, no boundary layer and no narrow peak."""
    if not all(form.power.is_Integer for form in integrand.forms):
        return False
    min_width = MIN_UNTRANSFORMED_OSCILLATORY_WIDTH if oscillates else MIN_UNTRANSFORMED_WIDTH
    return all(peak.width > min_width and abs(peak.position) < MAX_UNTRANSFORMED_LOG_ODDS for peak in peaks)


def _get_max_frequency(integrand: TransformedIntegrand) -> float | None:
    """None unless the integrand is a non-oscillating envelope times sinusoids of constant frequency."""
    expr, x = integrand.expr, integrand.variable
    if is_oscillating(get_envelope(expr, x), x) or not (harmonics := get_harmonics(expr, x)):
        return None
    return max(abs(float(integrand.context.evaluate(harmonic.frequency))) for harmonic in harmonics)
