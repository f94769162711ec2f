"""What the quadrature knows about an integrand, for the reference evaluator to use and to check."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from flint import arb, ctx, fmpq
from sympy import Expr, S

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.ir.nodes import IntegralNode
from poolproof.ir.traversal import contains_node
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import get_midpoint_rational, round_to_rational
from poolproof.numerics.quadrature.integrate import rewrite_integrand
from poolproof.numerics.quadrature.peak_search import find_peaks
from poolproof.numerics.quadrature.rule_selection import resolve_cases, transform_log_normal
from poolproof.numerics.quadrature.subinterval import Subinterval, split_constant_factor
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.singularities import RootIsolator, get_switching_functions
from poolproof.symbolic.product_form import separate_terms
from poolproof.symbolic.trigonometric_polynomials import get_envelope

WIDTH_MULTIPLES = (-16, -4, 0, 4, 16)
"""A Gaussian has dropped by 55 digits at 16 widths."""
MAX_LOGARITHMIC_OFFSET = 5
"""A peak that is wide in a logarithmic coordinate needs no breakpoints further away than this."""
SAMPLE_MULTIPLIER, SAMPLE_MODULUS = 618_034, 1_000_003
"""Their ratio is near the golden section, so its multiples are spread evenly. The modulus is prime."""


def find_breakpoints(node: IntegralNode, context: EvaluationContext) -> list[fmpq]:
    """The poles, kinks and peaks strictly inside the range, and points around each peak, in order."""
    whole, roots, is_complete = _analyze_range(node, context)
    points = [round_to_rational(context.evaluate_exact_or_ball(root)) for root in roots]
    for low, high in pairwise([whole.low, *roots, whole.high]):
        piece = replace(whole, low=low, high=high)
        for term in separate_terms(resolve_cases(piece.body, piece, is_complete), piece.variable):
            points += _generate_peak_points(term, piece)
    return sorted(set(points))


def sample_integrand(node: IntegralNode, context: EvaluationContext, index: int) -> tuple[fmpq, arb]:
    """The point number `index` inside the range, and the value there of the rewritten integrand."""
    piece, roots, is_complete = _analyze_range(node, context)
    point = _select_sample_point(piece, index)
    if contains_node(piece.body, MatrixScalar):
        # The transformed integrand takes a ball, but a matrix needs an exact point.
        return point, context.bind_values({piece.variable: point}).evaluate(piece.body)
    for root in roots:
        if not context.evaluate_exact_or_ball(root) < point:
            piece = replace(piece, high=root)
            break
        piece = replace(piece, low=root)
    terms = separate_terms(resolve_cases(piece.body, piece, is_complete), piece.variable)
    return point, sum((_evaluate_term(term, piece, arb(point)) for term in terms), arb(0))


def _analyze_range(node: IntegralNode, context: EvaluationContext) -> tuple[Subinterval, list[Expr], bool]:
    """The range in increasing order, its poles and kinks, and whether there are certainly no others."""
    x, low, high = node.variable, node.low, node.high
    if (order := RootIsolator(x, low, high, context).compare_points(low, high)) == 0:
        raise InconclusiveError("the range of integration is empty")
    if order > 0:
        low, high = high, low
    body, isolator = rewrite_integrand(node, context), RootIsolator(x, low, high, context)
    roots = isolator.find_roots(get_switching_functions(body, x))
    return Subinterval(body, x, low, high, context, ctx.prec), roots, isolator.is_complete


def _generate_peak_points(term: Expr, piece: Subinterval) -> Iterator[fmpq]:
    x, context = piece.variable, piece.context
    expr = split_constant_factor(term, x)[1]
    # On an unbounded range, sinusoidal factors have infinitely many peaks.
    integrand = TransformedIntegrand(
        expr if piece.is_bounded else get_envelope(expr, x), x, piece.low, piece.high, context
    )
    low, high = context.evaluate(piece.low), context.evaluate(piece.high)
    for peak in find_peaks(integrand):
        for offset in (multiple * peak.width for multiple in WIDTH_MULTIPLES):
            if integrand.is_real_line or abs(offset) < MAX_LOGARITHMIC_OFFSET:
                point = integrand.invert_transform(peak.position + offset).mid()
                # A point that is too large or too small for a rational is omitted.
                with suppress(InconclusiveError):
                    if low < point < high:
                        yield get_midpoint_rational(point)


def _select_sample_point(piece: Subinterval, index: int) -> fmpq:
    fraction = fmpq(1 + (index + 1) * SAMPLE_MULTIPLIER % (SAMPLE_MODULUS - 1), SAMPLE_MODULUS)
    odds, evaluate = fraction / (1 - fraction), piece.context.evaluate_exact_or_ball
    if piece.low is S.NegativeInfinity:
        point = odds - 1 / odds if piece.high is S.Infinity else evaluate(piece.high) - odds
    elif piece.high is S.Infinity:
        point = evaluate(piece.low) + odds
    else:
        point = evaluate(piece.low) * (1 - fraction) + evaluate(piece.high) * fraction
    return round_to_rational(point)


def _evaluate_term(term: Expr, piece: Subinterval, point: arb) -> arb:
    x, context = piece.variable, piece.context
    constant, expr = split_constant_factor(term, x)
    if gaussian := transform_log_normal(expr, piece):
        value = _evaluate_term(gaussian.body, gaussian, point.log()) / point
    else:
        value = TransformedIntegrand(expr, x, piece.low, piece.high, context).evaluate_untransformed(point)
    return context.evaluate(constant) * value
