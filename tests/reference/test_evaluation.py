import pytest
from gmpy2 import mpq
from sympy import (
    And,
    Derivative,
    Indexed,
    IndexedBase,
    Integral,
    Limit,
    Piecewise,
    Product,
    Rational,
    S,
    Subs,
    Sum,
    asin,
    binomial,
    cos,
    erf,
    exp,
    factorial,
    gamma,
    log,
    oo,
    pi,
    sin,
    sqrt,
    symbols,
    tan,
)

from poolproof.reference.evaluation import ReferenceEvaluator, evaluate_reference
from poolproof.reference.numbers import MP, AbstentionError, UndefinedError

x, t, k = symbols("x t k")
y = IndexedBase("y")


@pytest.mark.parametrize(
    ("expr", "expected"),
    [
        (gamma(x) * sin(x) + x**x, (gamma(x) * sin(x) + x**x).subs(x, Rational(2, 7))),
        (Subs(x - t, (x, t), (1, x)), Rational(5, 7)),
        (Sum(y[k] * Sum(k, (k, 1, 3)), (k, 1, 2)), 42),
        (Piecewise((1, And(log(-x) > 0, x < 0)), (2, True)), 2),
        (Derivative(exp(2 * x), x, 2), 4 * exp(Rational(4, 7))),
        (Integral(exp(-t / x), (t, 0, oo)), Rational(2, 7)),
        (Sum(x**k / factorial(k), (k, 0, oo)), exp(Rational(2, 7))),
        (Sum(1 / k**2, (k, 1, oo)), pi**2 / 6),
        (Product(1 + x ** (k + 1), (k, 0, 1)), Rational(9, 7) * Rational(53, 49)),
        (Limit((1 + x / t) ** t, t, oo), exp(Rational(2, 7))),
    ],
    ids=str,
)
def test_value_matches_closed_form(expr, expected):
    result = evaluate_reference(expr, {x: Rational(2, 7), y: (S(3), S(4))}, 50)
    assert float(result.value) == pytest.approx(float(expected), rel=1e-9)


@pytest.mark.parametrize(
    "expr",
    [
        1 / (x - 2),
        log(x - 2),
        sqrt(1 - x),
        asin(x),
        gamma(2 - x),
        Indexed(y, 3),
        Piecewise((1, x < 0)),
        Subs(t * gamma(t), t, 0),
    ],
    ids=str,
)
def test_undefined_value_is_detected(expr):
    with pytest.raises(UndefinedError):
        evaluate_reference(expr, {x: S(2), y: (S(3), S(4))}, 50)


def test_cancellation_shows_in_the_error_estimate():
    assert evaluate_reference(1 + erf(x), {x: S(-30)}, 100).error > MP.mpf(10) ** -40
    assert evaluate_reference(tan(x) * cos(x), {x: pi / 2}, 100).error > 1e-3


def test_rounding_to_zero_is_not_called_undefined():
    with pytest.raises(AbstentionError):
        evaluate_reference(log(1 + erf(x)), {x: S(-30)}, 100)


@pytest.mark.parametrize(
    ("n", "count"), [(0, 0), (900, 400), (7, 9), (7, -1), (-4, 3), (Rational(7, 2), 2), (30_000, 2)]
)
def test_binomial_matches_sympy(n, count):
    expected = binomial(n, count)
    estimate = evaluate_reference(binomial(x, k), {x: S(n), k: S(count)}, 100)
    with MP.workprec(200):
        assert abs(estimate.value * expected.q - expected.p) <= MP.ldexp(abs(expected.p), -95)


def test_bindings_do_not_leak_into_shared_values():
    reference, expr = ReferenceEvaluator({x: S(2), t: S(5)}), gamma(x + 2) * exp(t)
    for bindings, exponent in [({t: mpq(1)}, 1), (None, 5), ({t: mpq(3)}, 3)]:
        expected = pytest.approx(6 * float(exp(exponent)))
        assert float(reference.compute_value(expr, 50, bindings)) == expected
        assert float(reference.estimate_value(expr, 50, bindings).value) == expected


@pytest.mark.parametrize("bits", [30, 300, 60])
def test_power_is_accurate_at_each_precision(bits):
    expr = sqrt(pi) * x ** (2**60 + Rational(1, 4))
    value = ReferenceEvaluator({x: S(3)}).compute_value(expr, bits + 40)
    with MP.workprec(600):
        assert abs(value / (MP.sqrt(MP.pi) * MP.power(3, MP.mpf(2**60) + 0.25)) - 1) < MP.ldexp(1, -bits - 55)
