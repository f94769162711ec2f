"""Laurent polynomials in one variable with symbolic coefficients, and Horner's scheme."""

from functools import lru_cache, reduce

from sympy import Add, Expr, Mul, Pow, S, Symbol

from poolproof.ir.nodes import SumNode, depends_on, split_by_dependence

type Coefficients = dict[int, Expr]
"""The coefficient of each degree. Degrees can be negative."""

MAX_DEGREE = 16
"""Symbolic coefficients grow combinatorially with the degree."""


@lru_cache(maxsize=4096)
def get_coefficients(expr: Expr, variable: Symbol) -> Coefficients | None:
    """The coefficients of `expr` in `variable`, or None if it is no Laurent polynomial within MAX_DEGREE."""
    if not depends_on(expr, variable):
        return {0: expr}
    if expr == variable:
        return {1: S.One}
    if isinstance(expr, Add | Mul):
        constant, dependent = split_by_dependence(expr, variable)
        operands = [operand for arg in dependent if (operand := get_coefficients(arg, variable)) is not None]
        if len(operands) < len(dependent):
            return None
        combine = _add_polynomials if expr.is_Add else multiply_polynomials
        return _limit_degree(reduce(combine, operands, {0: constant}))
    if isinstance(expr, Pow) and expr.exp.is_Integer and abs(expr.exp.p) <= MAX_DEGREE:
        base = get_coefficients(expr.base, variable)
        if base is not None and len(base) == 1:
            return _limit_degree({degree * expr.exp.p: value**expr.exp for degree, value in base.items()})
        if base is not None and expr.exp.p > 0:
            return _limit_degree(reduce(multiply_polynomials, [base] * expr.exp.p))
    if isinstance(expr, SumNode) and expr.is_bounded:
        if depends_on(expr.low, variable) or depends_on(expr.high, variable):
            return None
        summand = get_coefficients(expr.body, variable)
        return summand and {degree: expr.replace_body(value) for degree, value in summand.items()}
    return None


def get_linear_coefficients(expr: Expr, variable: Symbol) -> tuple[Expr, Expr] | None:
    """The intercept and slope of `expr`, or None unless it is a polynomial of degree exactly one."""
    coefficients = get_coefficients(expr, variable)
    if coefficients is None or set(coefficients) - {0} != {1}:
        return None
    return coefficients.get(0, S.Zero), coefficients[1]


def multiply_polynomials(left: Coefficients, right: Coefficients) -> Coefficients:
    products: dict[int, list[Expr]] = {}
    for left_degree, left_value in left.items():
        for right_degree, right_value in right.items():
            products.setdefault(left_degree + right_degree, []).append(left_value * right_value)
    return _remove_zeros({degree: Add(*terms) for degree, terms in products.items()})


def solve_quadratic(constant: Expr, linear: Expr, quadratic: Expr) -> tuple[Expr, Expr]:
    """(centre, discriminant), such that the roots are centre ± sqrt(discriminant). `quadratic` is nonzero."""
    centre = -linear / (2 * quadratic)
    return centre, centre**2 - constant / quadratic


def build_horner_form(coefficients: Coefficients, variable: Symbol) -> Expr:
    """The polynomial as unevaluated nested products, so that SymPy distributes no coefficient."""
    result, previous_degree = S.Zero, None
    for degree in sorted(coefficients, reverse=True):
        if previous_degree is None:
            result = coefficients[degree]
        else:
            shifted = _multiply_unevaluated(result, variable ** (previous_degree - degree))
            result = Add(coefficients[degree], shifted, evaluate=False)
        previous_degree = degree
    return _multiply_unevaluated(result, variable**previous_degree) if previous_degree else result


def _add_polynomials(left: Coefficients, right: Coefficients) -> Coefficients:
    return _remove_zeros(
        {degree: left.get(degree, S.Zero) + right.get(degree, S.Zero) for degree in left | right}
    )


def _remove_zeros(coefficients: Coefficients) -> Coefficients:
    return {degree: value for degree, value in sorted(coefficients.items()) if value is not S.Zero}


def _limit_degree(coefficients: Coefficients) -> Coefficients | None:
    return coefficients if all(abs(degree) <= MAX_DEGREE for degree in coefficients) else None


def _multiply_unevaluated(coefficient: Expr, power: Expr) -> Expr:
    return power if coefficient is S.One else Mul(coefficient, power, evaluate=False)
