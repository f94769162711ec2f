"""Product forms against mpmath values."""

import pytest
from symbolic_reference import evaluate_reference, is_close, x, y
from sympy import Add, Mul, Product, Rational, exp, sqrt, symbols

from poolproof.ir.lowering import lower
from poolproof.ir.nodes import depends_on
from poolproof.symbolic.product_form import get_product_form, separate_terms

k = symbols("k")
POINT = {x: Rational(-3, 7), y: Rational(13, 11)}


@pytest.mark.parametrize(
    ("term", "expected_bases"),
    [
        (3 * y * exp(-x) * exp(x**2) / x**2, {x}),
        (y**x * (1 - x) ** y / sqrt(x + 2), {1 - x, x + 2}),
        (sqrt(x * (x - 1)), {x * (x - 1)}),
        (Product(k * exp(-((x - k) ** 2)), (k, 1, 3)), set()),
    ],
)
def test_product_form_preserves_value(term, expected_bases):
    term = lower(term)
    form = get_product_form(term, x)
    assert set(form.powers) == expected_bases
    assert not any(depends_on(part, x) for part in (form.constant, *form.powers.values()))
    factors = [form.constant, exp(form.exponent), *(base**power for base, power in form.powers.items())]
    assert is_close(evaluate_reference(Mul(*factors), POINT), evaluate_reference(term, POINT))


def test_separate_terms_splits_only_sums_of_exponentials():
    mixture = (1 + x) * (exp(-x) + y * exp(-2 * x)) * (exp(x**2) + 1)
    terms = separate_terms(mixture, x)
    assert len(terms) == 4
    assert is_close(evaluate_reference(Add(*terms), POINT), evaluate_reference(mixture, POINT))
