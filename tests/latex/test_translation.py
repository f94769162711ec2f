"""Translation to SymPy, and domain inference."""

from itertools import product

import pytest
import sympy
from document_helpers import load_text
from sympy import Derivative, Integral, Limit, S, Sum, oo
from sympy.abc import a, k, n, x, y

from poolproof.claims.domains import Interval, natural, positive, real
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.equations import solve_equation
from poolproof.latex.translation.implied_domains import infer_implied_intervals
from poolproof.latex.translation.interpretations import generate_interpretations
from poolproof.latex.translation.step_translation import translate_step
from poolproof.latex.translation.step_translator import StepTranslator


@pytest.mark.parametrize(
    ("context", "latex", "expected"),
    [
        ("", r"\sqrt[3]{x} - 0.25", sympy.cbrt(x) - S(1) / 4),
        ("", r"\log_2 x", sympy.log(x) / sympy.log(2)),
        ("", r"\sum_{k=0}^n k^2", Sum(k**2, (k, 0, n))),
        ("", r"\int_0^a x \, d(2 x)", Integral(2 * x, (x, 0, a))),
        ("", r"\lim_{x \to 0} x \ln x", Limit(x * sympy.log(x), x, 0, "+")),
        ("$f(t) = t^2$.", "f(x + 1)", (x + 1) ** 2),
        ("$f(t) = t^2$.", "f'(x)", Derivative(x**2, x)),
        ("$r_k = 2^k$.", "r_3", S(8)),
    ],
)
def test_translation_gives_expression(context, latex, expected):
    (item,) = load_text(f"{context} $$ 0 + {latex} = 0 $$")
    assert item.claim.relation.sides[0] == expected


def test_interpretations_include_unexpanded_definition():
    (item,) = load_text("Let $y = x^2$. Then $2 y = y + 1$.")
    interpretations = generate_interpretations(item.document, item.step)
    assert [interpretation.sides[0] for interpretation in interpretations] == [2 * y, 2 * x**2]


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (sympy.log(1 - x), Interval(-oo, S.One)),
        (sympy.asin(x), Interval(S.NegativeOne, S.One)),
        (sympy.gamma(x), positive),
        (sympy.beta(x, y), positive),
        (sympy.factorial(x), natural),
        (sympy.sin(x), real),
    ],
)
def test_implied_interval_is_domain_of_function(expr, expected):
    assert infer_implied_intervals([expr]).get(x, real) == expected


def test_solver_inverts_square_only_of_scale():
    sigma = sympy.Symbol("sigma")
    assert solve_equation((sigma**2, S(4))) == {sigma: 2}
    assert solve_equation((x**2, S(4))) is None


def test_step_translator_agrees_with_direct_translation():
    text = r"Let $c = a + 1$. Then let $c = 2 a$ and $b = c^2$. For $a = 3$ we have $$b + \log c = c^2 a.$$"
    item = load_text(text)[-1]
    translator, relations = StepTranslator(item.document, item.step), set()
    for is_enabled, names, count in product((False, True), ("", "a", "b", "c"), range(3)):
        options = TranslationOptions(
            uses_settings=is_enabled,
            unexpanded_names=frozenset(names),
            skipped_definition_counts={"c": count},
        )
        expected = translate_step(item.document, item.step, options, None)
        actual = translator.find_interpretation(options, None)
        assert (actual.relation, actual.record) == (expected.relation, expected.record)
        relations.add(actual.relation)
    assert len(relations) > 4
