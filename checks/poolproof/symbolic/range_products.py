"""A product over a range as one exponential family: Π cⱼ exp(aⱼ xⁿ) bᵖʲ = (Π cⱼ) exp(xⁿ Σ aⱼ) b^(Σ pⱼ).

The variable x of an integral is then outside every range, so the integration table applies to the
likelihood of a plate, and its sums are the sufficient statistics.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from sympy import Add, Expr, Mul, S, Symbol, exp

from poolproof.ir.nodes import UNDEFINED, ProductNode, SignSwitch, SumNode, apply_function, depends_on
from poolproof.symbolic.laurent_polynomials import Coefficients, get_coefficients
from poolproof.symbolic.product_form import get_product_form

type _Combine = Callable[[Sequence[Expr]], Expr]


@dataclass(frozen=True)
class _Factor:
    """constant · exp(exponent(x)) · Π base^power. Only the bases depend on x."""

    constant: Expr = S.One
    exponent: Coefficients = field(default_factory=dict)
    powers: dict[Expr, Expr] = field(default_factory=dict)
    indicator: Expr = S.One
    """1 where this form is valid, and 0 elsewhere."""


@lru_cache(maxsize=1024)
def collect_product(node: ProductNode, variable: Symbol) -> tuple[Expr, Expr] | None:
    """(form, condition): `form` equals `node` where `condition` and the bases of its powers are positive."""
    if not node.is_bounded or any(depends_on(bound, variable) for bound in (node.low, node.high)):
        return None
    factor = _match_factor(node.body, variable, node.variable)
    if factor is None or not depends_on(node, variable):
        return None

    def build_sum(term: Expr) -> Expr:
        return SumNode(term, *node.args[1:])

    exponent = Add(*(build_sum(value) * variable**degree for degree, value in factor.exponent.items()))
    powers = (base ** build_sum(power) for base, power in factor.powers.items())
    form = Mul(node.replace_body(factor.constant), apply_function(exp, exponent), *powers)
    return form, S.One if factor.indicator == 1 else node.replace_body(factor.indicator)


def _match_factor(expr: Expr, variable: Symbol, index: Symbol) -> _Factor | None:
    if not depends_on(expr, variable):
        return None if expr in (S.Zero, S.ComplexInfinity, UNDEFINED) else _Factor(expr)
    if isinstance(expr, SignSwitch) and not depends_on(expr.test, variable):
        return _merge_arms(expr.test, [_match_factor(arm, variable, index) for arm in expr.arms])
    if isinstance(expr, Mul):
        factors = [factor for arg in expr.args if (factor := _match_factor(arg, variable, index))]
        if len(factors) < len(expr.args):
            return None
        indicator = Mul(*(factor.indicator for factor in factors))
        return _combine_factors(factors, indicator, lambda values: Mul(*values), lambda values: Add(*values))
    form = get_product_form(expr, variable)
    exponent = get_coefficients(form.exponent, variable)
    if exponent is None or any(depends_on(base, variable) for base in form.positive_conditions):
        return None
    if any(depends_on(base, index) or get_coefficients(base, variable) is None for base in form.powers):
        return None
    indicator = Mul(*(SignSwitch(base, S.Zero, S.Zero, S.One) for base in form.positive_conditions))
    nonzero_terms = {degree: value for degree, value in exponent.items() if value != 0}
    return _Factor(form.constant, nonzero_terms, form.powers, indicator)


def _merge_arms(test: Expr, arms: list[_Factor | None]) -> _Factor | None:
    """The indicator is 0 in an arm that has no form, so the other fields can be those of any arm there."""
    default = next(filter(None, arms), None)
    if default is None:
        return None

    def build_switch(values: Sequence[Expr]) -> Expr:
        return values[0] if len(set(values)) == 1 else SignSwitch(test, *values)

    indicator = build_switch([arm.indicator if arm else S.Zero for arm in arms])
    return _combine_factors([arm or default for arm in arms], indicator, build_switch, build_switch)


def _combine_factors(
    factors: list[_Factor], indicator: Expr, combine_constants: _Combine, combine_exponents: _Combine
) -> _Factor:
    def combine_by_key[K](mappings: list[dict[K, Expr]]) -> dict[K, Expr]:
        keys = dict.fromkeys(key for mapping in mappings for key in mapping)
        return {key: combine_exponents([mapping.get(key, S.Zero) for mapping in mappings]) for key in keys}

    return _Factor(
        combine_constants([factor.constant for factor in factors]),
        combine_by_key([factor.exponent for factor in factors]),
        combine_by_key([factor.powers for factor in factors]),
        indicator,
    )
