"""Decomposition of an integrand into a sum of products c · exp(E) · Π bᵖ, by collecting like factors."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from math import prod

from sympy import Add, Expr, Mul, Pow, S, Symbol, exp, log

from poolproof.ir.nodes import ProductNode, SignSwitch, SumNode, apply_function, depends_on
from poolproof.ir.traversal import get_subexpressions
from poolproof.symbolic.laurent_polynomials import get_coefficients

MAX_SEPARATED_TERMS = 64
"""Distributing a product over sums is exponential in the number of factors."""


@dataclass
class ProductForm:
    """constant · exp(exponent) · Π base^power. `constant` and each power are free of the variable."""

    constant: Expr = S.One
    exponent: Expr = S.Zero
    powers: dict[Expr, Expr] = field(default_factory=dict)
    positive_conditions: tuple[Expr, ...] = ()
    """The form equals the term where all of these are positive, since it writes bᵘ as exp(u log b)."""


def get_product_form(term: Expr, variable: Symbol) -> ProductForm:
    """`term` with all of its factors that are exponential in `variable` merged into one."""
    constants, exponents, conditions = [], [], []
    powers: dict[Expr, Expr] = {}

    def collect_factor(factor: Expr, power: Expr) -> None:
        if not depends_on(factor, variable):
            constants.append(factor**power)
        elif isinstance(factor, exp):
            exponents.append(factor.args[0] * power)
        elif isinstance(factor, Mul) and power.is_Integer:
            for operand in factor.args:
                collect_factor(operand, power)
        elif isinstance(factor, Pow) and depends_on(factor.exp, variable):
            exponents.append(factor.exp * power * apply_function(log, factor.base))
            conditions.append(factor.base)
        elif isinstance(factor, Pow) and power.is_Integer:
            collect_factor(factor.base, factor.exp * power)
        elif isinstance(factor, ProductNode) and _is_product_of_exponentials(factor, variable):
            body = get_product_form(factor.body, variable)
            constants.append(factor.replace_body(body.constant) ** power)
            exponents.append(SumNode(body.exponent, factor.variable, factor.low, factor.high) * power)
            conditions.extend(
                factor.replace_body(SignSwitch(base, S.Zero, S.Zero, S.One))
                for base in body.positive_conditions
            )
        else:
            powers[factor] = powers.get(factor, S.Zero) + power

    collect_factor(term, S.One)
    nonzero_powers = {base: power for base, power in powers.items() if power is not S.Zero}
    return ProductForm(Mul(*constants), Add(*exponents), nonzero_powers, tuple(conditions))


@lru_cache(maxsize=4096)
def separate_terms(expr: Expr, variable: Symbol) -> list[Expr]:
    """Terms that add up to `expr`. Only sums with exponentials in `variable`, such as mixtures, are split."""
    if isinstance(expr, Add) and _contains_exponential(expr, variable):
        terms = [term for operand in expr.args for term in separate_terms(operand, variable)]
        return terms if len(terms) <= MAX_SEPARATED_TERMS else [expr]
    if isinstance(expr, Mul):
        factor_terms = [separate_terms(operand, variable) for operand in expr.args]
        if 1 < prod(map(len, factor_terms)) <= MAX_SEPARATED_TERMS:
            return [Mul(*factors) for factors in product(*factor_terms)]
    return [expr]


def _is_product_of_exponentials(node: ProductNode, variable: Symbol) -> bool:
    if not node.is_bounded or depends_on(node.low, variable) or depends_on(node.high, variable):
        return False
    return not get_product_form(node.body, variable).powers


def _contains_exponential(expr: Expr, variable: Symbol) -> bool:
    return get_coefficients(expr, variable) is None and any(
        isinstance(node, exp) and depends_on(node, variable) for node in get_subexpressions(expr)
    )
