"""Extrapolation of a limit from three values far beyond every scale in the expression.

No finite set of values determines a limit, so the result can support a claim but never refute one.
"""

from collections.abc import Iterator

from flint import arb, ctx, fmpq
from sympy import Expr, Pow, Symbol, log

from poolproof.ir.exceptions import DomainError, EvaluationError, InconclusiveError
from poolproof.ir.nodes import Log1p, RangeBinder, depends_on, substitute_variable
from poolproof.ir.traversal import get_free_symbols, get_subexpressions, get_symbol_name
from poolproof.numerics.approximation import CANCELLATION_FACTOR, Estimate, Method
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import ROUNDING_BITS

POWER_LAW_TOLERANCE = 0.25
"""The relative difference that is allowed between two successive estimates of a power law's exponent."""
MIN_POWER_LAW_SLOPE = 1 / 16
"""In nats per step. A slower trend could be a logarithmic approach to a finite, nonzero limit."""
MAX_SCALE_BITS = 2**13
"""A probe is an exact rational, and quadrature with a longer one would exceed the budget."""


def extrapolate_from_probes(expr: Expr, variable: Symbol, context: EvaluationContext) -> Estimate:
    """The limit of `expr` as `variable` tends to +∞."""
    if context.method is Method.ALTERNATE:
        raise InconclusiveError("the limit has no known asymptotic form, and sampled values cannot refute it")
    scale_bits = _estimate_scale_bits(expr, variable, context)
    tolerance = 16 * arb((1, ROUNDING_BITS - ctx.prec))
    for step in (ctx.prec // 2 + 1, ctx.prec + 1):
        # Adding the index varies the parity, so that an alternating sequence does not look constant.
        probes = [fmpq(2) ** (scale_bits + index * 2 * step) + index for index in (1, 2, 3)]
        try:
            first, second, third = (context.bind_values({variable: probe}).evaluate(expr) for probe in probes)
        except DomainError as error:
            raise InconclusiveError(f"the expression is undefined at an extreme point: {error}") from None
        change = abs(third - second).upper()
        if change <= abs(third) * tolerance + 4 * (third.rad() + second.rad()):
            return Estimate(third + arb(0, change), abs(third))
        ratio, next_ratio = second / first, third / second
        if (
            ratio > 0
            and abs(next_ratio.log() / ratio.log() - 1) < POWER_LAW_TOLERANCE
            and abs(ratio.log()) > step * MIN_POWER_LAW_SLOPE
        ):
            limit = arb(0) if ratio < 1 else arb.pos_inf() * third.sgn()
            return Estimate(limit, abs(limit))
    raise InconclusiveError("the limit has no known asymptotic form, and does not converge at extreme points")


def _estimate_scale_bits(expr: Expr, variable: Symbol, context: EvaluationContext) -> int:
    """An exponent b such that, from `variable` = 2^b on, each function of it exceeds every constant."""
    bits = arb(0)
    for constant in _generate_constants(expr, context):
        try:
            magnitude = abs(context.evaluate(constant))
        except EvaluationError:
            continue
        if magnitude > 0 and magnitude.is_finite():
            bits = bits.max(abs(magnitude.log_base(2)))
    bits *= CANCELLATION_FACTOR
    for node in get_subexpressions(expr):
        if isinstance(node, Pow) and depends_on(node.base, variable) and _is_constant(node.exp, context):
            # CANCELLATION_FACTOR already covers a square root.
            exponent = 2 * abs(context.evaluate(node.exp))
            if 0 < exponent < 1:
                bits /= exponent
        elif isinstance(node, log | Log1p) and depends_on(node, variable):
            bits = 2**bits
    if not bits < MAX_SCALE_BITS:
        raise InconclusiveError(
            f"the limit has no known asymptotic form, and its scale exceeds 2^{MAX_SCALE_BITS}"
        )
    return int(float(bits)) + 1


def _is_constant(expr: Expr, context: EvaluationContext) -> bool:
    return isinstance(expr, Expr) and all(
        get_symbol_name(symbol) in context.env for symbol in get_free_symbols(expr)
    )


def _generate_constants(expr: Expr, context: EvaluationContext) -> Iterator[Expr]:
    """The constant subexpressions, including those of each integrand or summand at its finite bounds."""
    for node in get_subexpressions(expr):
        if _is_constant(node, context):
            yield node
        elif isinstance(node, RangeBinder):
            for bound in (node.low, node.high):
                if _is_constant(bound, context) and not bound.is_infinite:
                    for part in get_subexpressions(node.body):
                        if not part.is_Atom and depends_on(part, node.variable):
                            value = substitute_variable(part, node.variable, bound)
                            yield from _generate_constants(value, context)
