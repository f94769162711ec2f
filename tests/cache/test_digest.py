from dataclasses import fields, replace

import pytest
from sympy import Add, Dummy, Function, IndexedBase, Integral, MatrixSymbol, Rational, Symbol, symbols

from poolproof import at_most, between, claim, counterexample, equal, less, matrix, observed, positive, real
from poolproof.cache.digest import UncacheableError, compute_digest
from poolproof.claims.domains import Interval, simplex, vector
from poolproof.settings import Settings, UndefinedPolicy

x, t = symbols("x t")
y = IndexedBase("y")
CHANGED_SETTINGS = {
    "examples": 101,
    "digits": 51,
    "seed": 1,
    "at": (("x", "1/2"),),
    "max_exponent": 11,
    "budget_scale": 0.5,
    "is_thorough": False,
    "reports_witness": False,
    "undefined_policy": UndefinedPolicy.SKIP,
}


def build_distinct_claims():
    base = claim(less(0, x), over={x: positive})
    square, larger = MatrixSymbol("A", 2, 2), MatrixSymbol("A", 3, 3)
    return [
        base,
        claim(at_most(0, x), over={x: positive}),
        claim(less(x, 0), over={x: positive}),
        claim(less(Rational(1, 10**5000), x), over={x: positive}),
        claim(less(0, Add(x, 0, evaluate=False)), over={x: positive}),
        claim(less(0, t), over={t: positive}),
        claim(less(0, x), over={x: real}),
        claim(less(0, x), over={x: between(0, 1)}),
        claim(less(0, x), over={x: between(0, 1, closed=True)}),
        claim(less(0, x), over={x: positive}, given=[less(1, x)]),
        claim(less(0, x + t), over={x: real, t: real}),
        claim(less(0, x + t), over={t: real, x: real}),
        counterexample(base, at={x: 1}),
        counterexample(base, at={x: 2}),
        claim(less(0, y[1]), over={y: observed([1] * 50 + [2] + [1] * 50)}),
        claim(less(0, y[1]), over={y: observed([1] * 50 + [3] + [1] * 50)}),
        claim(less(0, y[1]), over={y: vector(positive, 2)}),
        claim(less(0, y[1]), over={y: vector(positive, 3)}),
        claim(less(0, y[1]), over={y: simplex(3)}),
        claim(equal(square, square.T), over={square: matrix(real)}),
        claim(equal(larger, larger.T), over={larger: matrix(real)}),
    ]


def test_digest_distinguishes_claims():
    digests = list(map(compute_digest, build_distinct_claims()))
    assert len(set(digests)) == len(digests)
    assert digests == list(map(compute_digest, build_distinct_claims()))


@pytest.mark.parametrize("name", [field.name for field in fields(Settings)])
def test_digest_covers_every_setting(name):
    assert compute_digest(replace(Settings(), **{name: CHANGED_SETTINGS[name]})) != compute_digest(Settings())


def test_digest_ignores_displayed_fields():
    annotated = claim(less(0, x), over={x: positive}, says="Positive.", citation="Lemma 1")
    assert compute_digest(annotated) == compute_digest(claim(less(0, x), over={x: positive}))


def test_digest_identifies_dummies_by_occurrence():
    first, second = Dummy("u"), Dummy("u")
    digest = compute_digest(Integral(first, (first, 0, 1)))
    assert digest == compute_digest(Integral(second, (second, 0, 1)))
    assert digest != compute_digest(Integral(second, (first, 0, 1)))


@pytest.mark.parametrize("symbol_type", [Symbol, Dummy, IndexedBase])
def test_digest_covers_assumptions(symbol_type):
    assert compute_digest(symbol_type("x")) != compute_digest(symbol_type("x", positive=True))


class UserInterval(Interval):
    pass


@pytest.mark.parametrize("value", [UserInterval(0, 1), Function("f")(x), abs, lambda: 0])
def test_digest_rejects_user_code(value):
    with pytest.raises(UncacheableError):
        compute_digest((value,))
