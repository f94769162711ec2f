"""Consecutive terms of a sum by the ratio of their hypergeometric factor, which saves the gamma functions.

M. Petkovšek, H. Wilf and D. Zeilberger, "A = B" (1996), chapter 3.
"""

from dataclasses import dataclass
from functools import lru_cache

from flint import arb, fmpq
from sympy import Expr, Mul, Pow, S, Symbol, binomial, gamma

from poolproof.ir.nodes import depends_on
from poolproof.ir.traversal import Binder, contains_node, get_symbol_name
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.context import EvaluationContext
from poolproof.symbolic.laurent_polynomials import get_linear_coefficients

RESTART_INTERVAL = 32
"""The factor is evaluated directly once in this many terms, so the recurrence loses about 6 bits at most."""


@dataclass(frozen=True)
class Recurrence:
    """The term is `factor` · `cofactor`, and `factor` at the next index is `factor` · `ratio`."""

    variable: Symbol
    factor: Expr
    cofactor: Expr
    ratio: Expr
    positive_conditions: tuple[Expr, ...]
    """None decreases with the index. Where all are positive, `factor` is defined and `ratio` is valid."""

    def evaluate_terms(self, indices: range, context: EvaluationContext) -> list[arb] | None:
        """The terms at the consecutive `indices`, or None unless the recurrence is valid at the first."""
        start_context = context.bind_values({self.variable: fmpq(indices.start)})
        if any(start_context.find_certain_sign(condition) != 1 for condition in self.positive_conditions):
            return None
        (factor, factor_env), (cofactor, cofactor_env), (ratio, ratio_env) = (
            context.prepare_loop(expr, ARB, self.variable, is_exact=True)
            for expr in (self.factor, self.cofactor, self.ratio)
        )
        name, terms = get_symbol_name(self.variable), []
        for offset, index in enumerate(map(fmpq, indices)):
            factor_env[name] = cofactor_env[name] = ratio_env[name] = index
            if offset % RESTART_INTERVAL == 0:
                value = factor(factor_env)
            terms.append(value * cofactor(cofactor_env))
            value *= ratio(ratio_env)
        return terms


@lru_cache(maxsize=1024)
def find_recurrence(term: Expr, variable: Symbol) -> Recurrence | None:
    """None unless `term` has a gamma function or a binomial coefficient whose ratio is rational."""
    if contains_node(term, Binder):
        return None
    factors, cofactors, ratios, conditions = [], [], [], []
    for factor in Mul.make_args(term):
        if depends_on(factor, variable) and (match := _find_ratio(factor, variable)):
            factors.append(factor)
            ratios.append(match[0])
            conditions += match[1]
        else:
            cofactors.append(factor)
    if not any(contains_node(factor, gamma, binomial) for factor in factors):
        return None
    return Recurrence(variable, Mul(*factors), Mul(*cofactors), Mul(*ratios), tuple(conditions))


def _find_ratio(factor: Expr, variable: Symbol) -> tuple[Expr, list[Expr]] | None:
    """The ratio of `factor` at consecutive indices, and what must be positive for it."""
    base, power = factor.args if isinstance(factor, Pow) else (factor, S.One)
    if not depends_on(base, variable):
        linear = get_linear_coefficients(power, variable)
        return (base ** linear[1], [base]) if linear else None
    if not power.is_Integer or not isinstance(base, gamma | binomial):
        return None
    if isinstance(base, gamma):
        gamma_powers = [(base.args[0], power)]
    else:
        top, bottom = base.args
        gamma_powers = [(top + 1, power), (bottom + 1, -power), (top - bottom + 1, -power)]
    varying = [(argument, exponent) for argument, exponent in gamma_powers if depends_on(argument, variable)]
    if any(depends_on(argument - variable, variable) for argument, _ in varying):
        return None
    ratio = Mul(*(argument**exponent for argument, exponent in varying))
    return ratio, [argument for argument, _ in gamma_powers]
