"""Invalid models, and the printing of claims about models."""

import pytest
from click.testing import CliRunner
from source_files import write_source
from sympy import IndexedBase, symbols

from poolproof import InvalidInput, Model, claim, equal, positive, real
from poolproof.cli.options import main
from poolproof.distributions import Bernoulli, Dirichlet, Gamma, Mixture, Normal, PointMass
from poolproof.reporting.html.mathml import convert_latex

theta, y, t, j = symbols("theta y t j")
members = IndexedBase("u")
STANDARD_NORMAL = Normal(mean=0, variance=1)
MODEL = Model({theta: Normal(mean=0, variance=t), y: Normal(mean=theta, variance=1)})
POSTERIOR = MODEL.condition({y: 0})
SPIKE_AND_SLAB = Mixture(weights=[t, 1 - t], components=[PointMass(value=0), STANDARD_NORMAL])

INVALID_CALLS = {
    "positional_parameter": lambda: Normal(0, 1),
    "rate_and_scale": lambda: Gamma(shape=1, rate=1, scale=1),
    "missing_parameter": lambda: Gamma(shape=1),
    "unknown_parameter": lambda: Normal(mean=0, sigma=1),
    "use_before_declaration": lambda: Model({y: Normal(mean=theta, variance=1), theta: STANDARD_NORMAL}),
    "unknown_observation": lambda: MODEL.condition({t: 0}),
    "repeated_observation": lambda: POSTERIOR.condition({y: 1}),
    "index_without_plate": lambda: Model({members[j]: STANDARD_NORMAL}),
    "wrong_tuple_length": lambda: Model({(theta, y): Dirichlet(concentration=[1, 1, 1])}),
    "density_of_mixed_distribution": lambda: Model({y: SPIKE_AND_SLAB}).marginal(y).density(0),
    "distribution_equal_to_number": lambda: claim(equal(STANDARD_NORMAL, 0), over={}),
    "latent_in_over": lambda: claim(equal(POSTERIOR.expectation(theta), 0), over={t: positive, theta: real}),
}
PRINTED_RELATIONS = {
    "E[theta**2 | y = 0]": equal(POSTERIOR.expectation(theta**2), POSTERIOR.variance(theta)),
    "theta | y = 0 ~ Normal(": equal(POSTERIOR.marginal(theta), Normal(mean=0, variance=t / (1 + t))),
}


@pytest.mark.parametrize("name", INVALID_CALLS)
def test_invalid_call_raises_invalid_input(name):
    with pytest.raises(InvalidInput):
        INVALID_CALLS[name]()


@pytest.mark.parametrize(
    "likelihood",
    [
        Normal(mean=0, variance=theta),
        Mixture(weights=[t, 1 - t], components=[PointMass(value=theta), STANDARD_NORMAL]),
    ],
)
def test_observed_point_mass_with_latent_dependence_raises_invalid_input(likelihood):
    scalar = Model({theta: Bernoulli(p=t), y: likelihood})
    plate = Model({theta: Bernoulli(p=t), members[j]: likelihood}, plates={j: 2})
    for posterior in (scalar.condition({y: 0}), plate.condition({members: members})):
        with pytest.raises(InvalidInput):
            posterior.expectation(theta)
    assert scalar.condition({theta: 0, y: 0}).evidence.free_symbols == {t}


@pytest.mark.parametrize("query_text", PRINTED_RELATIONS)
def test_repr_shows_query_and_states_model_once(query_text):
    text = repr(claim(PRINTED_RELATIONS[query_text], over={t: positive}))
    assert query_text in text
    assert text.count("y ~ Normal(mean=theta, variance=1)") == 1
    assert "Integral" not in text


@pytest.mark.parametrize("query_text", PRINTED_RELATIONS)
def test_latex_states_model_once_and_converts_to_mathml(query_text):
    latex = claim(PRINTED_RELATIONS[query_text], over={t: positive}).latex
    assert r"\mid y = 0" in latex
    assert latex.count(r"y \sim \operatorname{Normal}") == 1
    assert r"\int" not in latex
    assert "\\" not in "".join(text for element in convert_latex(latex) for text in element.itertext())


@pytest.mark.slow
def test_html_report_typesets_model(tmp_path, monkeypatch):
    source = """
        import sympy
        from poolproof import Model, claim, equal
        from poolproof.distributions import Normal

        theta, y = sympy.symbols("theta y")
        model = Model({theta: Normal(mean=0, variance=1), y: Normal(mean=theta, variance=1)})
        moment = claim(equal(2 * model.condition({y: 0}).expectation(theta**2), 1), over={})
    """
    write_source(tmp_path / "moments.py", source)
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["audit", "moments.py", "--jobs", "1", "--html", "report.html"])
    assert result.exit_code == 0, result.output
    assert ">Normal</m" in (tmp_path / "report.html").read_text(encoding="utf-8")
