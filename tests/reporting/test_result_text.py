import pytest
from sympy import Integral, Product, Rational, Sum, factorial, latex, sqrt, sstr, symbols

from poolproof import between, check, claim, equal, less, positive
from poolproof.claims.notation import format_expression, typeset_expression

k, x = symbols("k x")
LARGE = factorial(2000)


def test_failed_assertion_shows_verdict_witness_and_values():
    with pytest.raises(AssertionError, match="refuted at x = 7: left = 5, right = 5"):
        assert check(claim(less(5, (x - 7) ** 2 + 5), over={x: positive}))


def test_result_text_has_witness_values_and_reason():
    result = check(claim(less(5, (x - 7) ** 2 + 5), over={x: positive}))
    assert str(result).split()[:9] == ["refuted", "at", "x", "=", "7", "left:", "5", "right:", "5"]
    assert result.reason in str(result)
    assert r"\text{right} = \mathtt{5}" in result._repr_latex_()


@pytest.mark.parametrize(
    "expr", [Rational(-2, 3), x / 3 - 5, x ** Rational(1, 3), (-2) ** x, Rational(1, 2) ** x]
)
def test_printers_agree_with_sympy(expr):
    assert format_expression(expr) == sstr(expr, order="none")
    assert typeset_expression(expr) == latex(expr, order="none")


@pytest.mark.parametrize(
    ("relation", "domain", "expected_verdicts"),
    [
        (less(LARGE, LARGE + x), positive, {"proved"}),
        (less(x, LARGE), between(LARGE, LARGE + 1), {"refuted"}),
        (less(0, sqrt(x - LARGE)), positive, {"refuted"}),
        (less(0, x**LARGE + x ** (1 / LARGE)), between(1, 2), {"proved", "tested", "undecided"}),
        (equal(Integral(LARGE * k, (k, 0, x)), LARGE * x**2 / 2), positive, {"proved"}),
        (less(0, x * Sum(k, (k, 1, LARGE))), positive, {"proved", "tested", "undecided"}),
        (less(0, x * Product(k, (k, LARGE, 1))), positive, {"undecided"}),
        (less(0, x * Sum(1 / (k - LARGE), (k, LARGE, LARGE + 1))), positive, {"refuted", "undecided"}),
    ],
)
def test_long_integers_are_checked_and_printed(relation, domain, expected_verdicts):
    statement = claim(relation, over={x: domain})
    result = check(statement, examples=5)
    assert result.verdict in expected_verdicts
    assert not result.reason_code.is_error
    assert all("33162750924506332411" in text for text in (repr(statement), result._repr_latex_()))
    assert result.verdict in repr(result)
