"""Asymptotic expansions against mpmath values at a large argument."""

import pytest
import sympy
from symbolic_reference import MP, ConstantOracle, evaluate_reference, x
from sympy import Product, Rational, Sum, exp, log, sqrt, symbols

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.symbolic.asymptotics.expansion import Expander
from poolproof.symbolic.asymptotics.transseries import build_monomial_expression

k = symbols("k")
ORDER = Rational(1, 3)
POINT = {x: 1000}


@pytest.mark.parametrize(
    "expr",
    [
        (1 + 1 / x) ** x,
        sqrt(x**2 + x) * log(x + 1),
        sympy.atan(-x),
        sympy.erfc(x),
        sympy.erfc(1 + 1 / x),
        sympy.gamma(x),
        sympy.gamma(1 / x - 2),
        sympy.loggamma(x),
        sympy.polygamma(0, x),
        sympy.polygamma(2, x),
        sympy.besseli(ORDER, x),
        sympy.besselk(ORDER, x),
        sympy.uppergamma(ORDER, x),
        sympy.lowergamma(ORDER, 1 / x),
        *(function(1 / x) for function in (sympy.Ei, sympy.Si, sympy.Ci, sympy.Shi, sympy.LambertW)),
        *(
            function(ORDER, 1 / x)
            for function in (sympy.besseli, sympy.besselj, sympy.besselk, sympy.polylog)
        ),
        sympy.besselk(0, 1 / x),
        sympy.besselk(2, 1 / x),
        sympy.uppergamma(-ORDER, 1 / x),
        sympy.expint(2, 1 / x),
        sympy.Ei(x),
        sympy.Shi(-x),
        sympy.zeta(x),
        sympy.zeta(3, x),
        sympy.zeta(1 + 1 / x),
        sympy.lowergamma(x, 2),
        sympy.asin(1 - 1 / x),
        sympy.asinh(x),
        sympy.cos(1 / x),
        sympy.floor(2 - 1 / x) / (x + 1),
        abs(3 - x) / (x + 1),
        Sum(1 / (x + k), (k, 1, 3)),
        Product(k + 1 / x, (k, 1, 4)),
    ],
    ids=str,
)
def test_expansion_is_accurate_to_its_error_term(expr):
    expr = lower(expr)
    series = Expander(x, ConstantOracle(), 4).expand(expr)
    terms = [evaluate_reference(c * build_monomial_expression(m, x), POINT) for m, c in series.terms]
    expected = evaluate_reference(expr, POINT)
    error_term = evaluate_reference(build_monomial_expression(series.error, x), POINT)
    assert abs(MP.fsum(terms) - expected) <= 200 * error_term
    assert error_term <= 1e-3 * abs(expected)


@pytest.mark.parametrize(
    "expr",
    [
        sympy.gamma(-x),
        sympy.besselj(ORDER, x),
        sympy.besselk(x, 1),
        sympy.uppergamma(-100, 1 / x, evaluate=False),
        sympy.polygamma(ORDER, 1 / x),
        sympy.floor(sympy.sin(x)),
        Sum(exp(k), (k, x, 2 * x)),
    ],
    ids=str,
)
def test_expansion_without_rule_is_inconclusive(expr):
    with pytest.raises(InconclusiveError):
        Expander(x, ConstantOracle(), 3).expand(lower(expr))
