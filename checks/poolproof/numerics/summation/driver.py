"""The integral test for convergence, and the choice of a summation method from the decay of the terms."""

from flint import arb, fmpq
from sympy import S, log, oo

from poolproof.ir.exceptions import (
    ConvergentValueUnknownError,
    DomainError,
    InconclusiveError,
    InsufficientPrecisionError,
)
from poolproof.ir.nodes import ProductNode, SumNode, apply_function, derive_symbol, substitute_variable
from poolproof.numerics.approximation import Estimate, compute_with_guard_bits, sum_estimates
from poolproof.numerics.compiler import MAX_DIRECT_TERMS
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.limits import validate_expansion_numerically
from poolproof.numerics.precision import BudgetExceededError
from poolproof.numerics.singularities import RootIsolator, SwitchingFunction
from poolproof.numerics.summation.direct import sum_until_negligible
from poolproof.numerics.summation.gregory import sum_with_gregory_formula
from poolproof.numerics.summation.oscillatory import sum_oscillatory_series
from poolproof.numerics.summation.rewriting import sum_by_decomposition
from poolproof.numerics.summation.terms import MAX_TERMS, Summand
from poolproof.symbolic.asymptotics.limits import (
    ASYMPTOTIC_VARIABLE,
    AsymptoticResult,
    Decay,
    classify_integral_tail,
    transform_to_infinity,
)
from poolproof.symbolic.asymptotics.transseries import build_monomial_expression

MAX_DIRECT_WINDOWS = 4
"""Beyond this many window radii of terms, an accelerated method is cheaper than direct summation."""


def estimate_sum(node: SumNode, context: EvaluationContext) -> Estimate:
    if node.low != -oo:
        if node.high == oo and (estimate := sum_by_decomposition(node, context)):
            return estimate
        return compute_with_guard_bits(lambda bits: _sum_terms(Summand(node, context, bits)), context.env)
    variable = node.variable
    reflected = substitute_variable(node.body, variable, -variable)
    if node.high == oo:
        series = [SumNode(reflected, variable, S.One, oo), SumNode(node.body, variable, S.Zero, oo)]
    else:
        series = [SumNode(reflected, variable, -node.high, oo)]
    return sum_estimates(map(context.estimate_binder, series))


def estimate_product(node: ProductNode, context: EvaluationContext) -> Estimate:
    """Factor by factor up to the last change of sign, and from there as a sum of logarithms."""
    variable, tail_start = node.variable, derive_symbol(node.variable, "start")
    isolator = RootIsolator(variable, node.low - 1, node.high, context)
    roots = isolator.find_roots([SwitchingFunction(node.body, is_pole=False)])
    last_direct = context.get_floor(roots[-1] if roots else node.low - 1)
    if last_direct - context.get_floor(node.low) >= MAX_DIRECT_TERMS:
        raise InconclusiveError(f"a long product changes sign after more than {MAX_DIRECT_TERMS} factors")
    context = context.bind_values({tail_start: fmpq(last_direct + 1)})
    log_series = SumNode(apply_function(log, node.body), variable, tail_start, node.high)
    try:
        logarithm = context.estimate_binder(log_series)
    except DomainError:
        raise InconclusiveError("a long product has a factor that is not positive") from None
    ball = context.evaluate(ProductNode(node.body, variable, node.low, tail_start - 1)) * logarithm.ball.exp()
    return Estimate(ball, abs(ball))


def _sum_terms(summand: Summand) -> Estimate:
    context, first = summand.context, summand.first
    summand.validate_terms()
    if summand.has_zero_factor():
        return Estimate(arb(0), arb(0))
    oscillates = summand.is_oscillating(summand.continuation)
    asymptotic_term = transform_to_infinity(summand.continuation, summand.variable, oo, -1)
    tail = None
    if summand.last is None:
        try:
            tail = context.memoize_by_oracle_answers(classify_integral_tail, asymptotic_term)
        except InconclusiveError:
            if not oscillates:
                raise
    # The integral test shows divergence only for terms that are eventually monotone.
    if tail and tail.value != 0 and not oscillates and not summand.has_too_many_breakpoints():
        # The switching functions omit the singularities of inner sums and integrals.
        summand.sum_directly(first, first + summand.window_radius)
        return validate_expansion_numerically(tail, asymptotic_term, context)
    converges = tail is not None and tail.value == 0
    try:
        return _apply_summation_rules(summand, tail is not None and converges and _decays_fast(tail, context))
    except InsufficientPrecisionError:
        raise
    except (InconclusiveError, BudgetExceededError) as error:
        if not converges:
            raise
        raise ConvergentValueUnknownError(str(error), summand.node) from None


def _decays_fast(tail: AsymptoticResult, context: EvaluationContext) -> bool:
    """Whether the terms decay faster than every power. If all known terms cancel, the error term decides."""
    if not tail.series.terms and tail.series.error is not None:
        bound = build_monomial_expression(tail.series.error, ASYMPTOTIC_VARIABLE)
        tail = context.memoize_by_oracle_answers(classify_integral_tail, bound)
    return tail.decay > Decay.POWER


def _apply_summation_rules(summand: Summand, decays_fast: bool) -> Estimate:
    """In increasing order of cost: a short direct sum, an accelerated method, and a long direct sum."""
    if decays_fast and (
        estimate := sum_until_negligible(summand, MAX_DIRECT_WINDOWS * summand.window_radius)
    ):
        return estimate
    try:
        if summand.is_oscillating(summand.continuation):
            return sum_oscillatory_series(summand)
        return sum_with_gregory_formula(summand)
    except InsufficientPrecisionError:
        raise
    except InconclusiveError:
        is_irregular = summand.is_irregular(summand.continuation)
        if decays_fast and is_irregular and (estimate := sum_until_negligible(summand, MAX_TERMS)):
            return estimate
        raise
