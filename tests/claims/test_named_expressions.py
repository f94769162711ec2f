"""A named expression prints as its name, and is checked as its definition."""

import pytest
from sympy import Derivative, Integral, Limit, Piecewise, Rational, Subs, Sum, exp, oo, symbols

from poolproof import InvalidInput, Model, between, check, claim, equal, less, name_expression, positive
from poolproof.distributions import Normal

t, r, x = symbols("t r x")
decay = name_expression("q", exp(-t))


@pytest.mark.parametrize(
    "build",
    [
        lambda q: Integral(2 * q, (t, 0, oo)),
        lambda q: Limit(q / (1 - q), t, oo),
        lambda q: Sum(q, (t, 1, 3)),
        lambda q: Subs(Derivative(q, t), t, 1),
        lambda q: (q + t).subs(t, 2),
        lambda q: (q + t).xreplace({t: Rational(2)}),
        lambda q: Integral(q, (t, 0, r)).subs({t: 5, r: 1}),
    ],
)
def test_named_expression_expands_to_definition(build):
    assert claim(less(build(decay), 9)).relation == claim(less(build(exp(-t)), 9)).relation


def test_definition_is_printed_once():
    statement = claim(less(decay, decay / (1 - decay)), over={t: positive})
    assert repr(statement) == "q < q/(1 - q) where q = exp(-t) for t > 0"
    assert statement.latex.count("e^{- t}") == 1


@pytest.mark.parametrize("value", [decay.subs(t, 2), decay.xreplace({t: Rational(2)})])
def test_substitution_drops_name(value):
    assert repr(claim(less(value, 1))) == "exp(-2) < 1"


def test_nested_names_are_all_defined():
    statement = claim(equal(Integral(name_expression("g", 2 * decay), (t, 0, oo)), 2))
    assert repr(statement) == "Integral(g, (t, 0, oo)) = 2 where g = 2*q; and q = exp(-t)"
    assert check(statement).verdict == "proved"


def test_false_claim_with_name_is_refuted():
    assert check(claim(equal(Integral(decay, (t, 0, oo)), 2))).verdict == "refuted"


def test_named_piecewise_is_integrated():
    step = name_expression("step", Piecewise((1, t < 1), (2, True)))
    assert check(claim(equal(Integral(step, (t, 0, 2)), 3)))


def test_name_is_expanded_in_domain_and_condition():
    bound = name_expression("bound", 2 * r)
    statement = claim(less(x, 2), over={r: positive, x: between(0, bound)}, given=[less(bound, 2)])
    assert statement.over[x] == between(0, 2 * r)
    assert statement.given == (less(2 * r, 2),)


def test_named_query_keeps_model_and_its_mutants():
    query = Model({x: Normal(mean=1, variance=4)}).expectation(x**2)
    named, unnamed = claim(equal(name_expression("m", query), 5)), claim(equal(query, 5))
    assert repr(named).count("Normal") == 1
    assert list(named.generate_variants()) == list(unnamed.generate_variants()) != []


@pytest.mark.parametrize("other", [name_expression("q", t), name_expression("t", 2), symbols("q")])
def test_ambiguous_name_is_rejected(other):
    with pytest.raises(InvalidInput, match="name_expression"):
        claim(
            less(decay, other),
            over=dict.fromkeys(symbols("t q"), positive) if other.is_Symbol else {t: positive},
        )


@pytest.mark.parametrize(("name", "expression"), [("a + b", t), ("", t), (t, "q"), ("q", 0.5), ("q", "1/t")])
def test_invalid_arguments_are_rejected(name, expression):
    with pytest.raises(InvalidInput):
        name_expression(name, expression)
