"""How claims about models print."""

from sympy import symbols

from poolproof import Model, claim, equal, kl_divergence
from poolproof.distributions import Normal

y, theta = symbols("y theta")
first = Model({theta: Normal(mean=0, sd=1), y: Normal(mean=theta, sd=1)})
second = Model({theta: Normal(mean=0, sd=2), y: Normal(mean=theta, sd=1)})


def test_single_model_is_not_numbered():
    query = first.condition({y: 0}).expectation(theta)
    assert str(query + 1) == "E[theta | y = 0] + 1"
    assert repr(claim(equal(query, first.expectation(theta)))) == f"E[theta | y = 0] = E[theta] where {first}"


def test_queries_of_two_models_are_numbered():
    statement = claim(equal(2 * first.expectation(theta), second.condition({y: 0}).expectation(theta)))
    assert repr(statement) == (
        f"2*E[theta | model 1] = E[theta | y = 0, model 2] where model 1: {first}; and model 2: {second}"
    )
    assert r"\theta \mid \text{model 1}" in statement.latex
    assert r"y = 0,\ \text{model 2}" in statement.latex
    assert statement.latex.isascii()


def test_distributions_of_two_models_are_numbered():
    p, q = first.marginal(theta), second.marginal(theta)
    assert repr(claim(equal(p, q))).startswith("theta | model 1 ~ theta | model 2 ")
    assert repr(claim(equal(kl_divergence(p, q), 0))).startswith("KL[theta | model 1 || theta | model 2] ")


def test_model_in_parameter_of_another_is_stated():
    plug_in = Model({theta: Normal(mean=first.expectation(theta), sd=1)})
    assert repr(claim(equal(plug_in.expectation(theta), 0))) == (
        f"E[theta | model 2] = 0 where model 1: {first}; "
        "and model 2: theta ~ Normal(mean=E[theta | model 1], sd=1)"
    )
