"""A fault planted in the fast path must surface as an internal error."""

from dataclasses import replace

import pytest
from claim_tables import parse_claim
from sympy import IndexedBase, Rational, cos, exp, sin, symbols, tan

from poolproof import Model, between, check, claim, equal, less, natural, positive, real, vector
from poolproof.distributions import HalfNormal, Normal
from poolproof.engine import reference_check, verdict
from poolproof.engine.internal_errors import InconsistencyError
from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.nodes import IntegralNode
from poolproof.numerics.evaluator import ESTIMATORS
from poolproof.prover.prove import ProofResult
from poolproof.prover.rules import ProofRule
from poolproof.settings import Settings
from poolproof.symbolic import integration

j, mu, t, tau, theta, y, J = symbols("j mu t tau theta y J")


@pytest.mark.parametrize(
    "line",
    ["0 < tan(x) | x:u", "tan(x) < 0 | x:u", "0 < Integral(tan(x*t), (t, 0, 1)) | x:u"],
    ids=["example", "witness", "integrand"],
)
def test_wrong_lowering_is_detected(monkeypatch, line):
    spec = replace(FUNCTION_TABLE[tan], definition=lambda x: Rational(1001, 1000) * sin(x) / cos(x))
    monkeypatch.setitem(FUNCTION_TABLE, tan, spec)
    with pytest.raises(InconsistencyError):
        check(parse_claim(line), examples=5)


def test_wrong_quadrature_is_detected(monkeypatch):
    integrate = ESTIMATORS[IntegralNode]

    def integrate_wrongly(node, context):
        estimate = integrate(node, context)
        return estimate._replace(ball=estimate.ball * 1.01)

    monkeypatch.setitem(ESTIMATORS, IntegralNode, integrate_wrongly)
    with pytest.raises(InconsistencyError):
        check(parse_claim("0 < Integral(1/cosh(a*t), (t, -oo, oo)) | a:p"), examples=5)


def test_search_contradicts_a_wrong_proof(monkeypatch):
    monkeypatch.setattr(verdict, "prove_claim", lambda _: ProofResult((ProofRule.SMT,)))
    with pytest.raises(InconsistencyError):
        check(parse_claim("0 < exp(x)*(3*x - 7)**2 | x:r"), examples=5)


def test_formula_is_confirmed_at_every_example_and_an_integral_at_two():
    assert check(parse_claim("sin(x) <= 1 | x:r"), examples=30).by_mpmath == 30
    assert check(parse_claim("Integral(1/cosh(a*t), (t, -oo, oo)) == pi/a | a:p"), examples=30).by_mpmath == 2


def test_abstention_is_reported():
    result = check(parse_claim("Integral(sin(t)/t, (t, 0, oo)) == pi/2"))
    assert (result.verdict, result.by_mpmath) == ("tested", 0)
    assert "abstained" in result.reason


@pytest.fixture
def wrong_gaussian_rule(monkeypatch):
    apply_rule = integration._apply_gaussian_moments

    def apply_wrong_rule(integrand, integral):
        form = apply_rule(integrand, integral)
        return form and replace(form, value=form.value * Rational(101, 100))

    def clear_caches():
        for function in (integration.find_closed_form, integration.substitute_closed_forms):
            function.cache_clear()

    monkeypatch.setattr(integration, "_apply_gaussian_moments", apply_wrong_rule)
    clear_caches()
    yield
    clear_caches()


def build_location_claim():
    model = Model({mu: Normal(mean=0, sd=1), theta: Normal(mean=mu, variance=t), y: Normal(mean=theta, sd=1)})
    evidence = model.condition({y: y}).evidence
    return claim(equal(evidence, Normal(mean=0, variance=t + 2).density(y)), over={t: positive, y: real})


def build_scale_claim():
    model = Model({tau: HalfNormal(scale=1), theta: Normal(mean=1, sd=tau), y: Normal(mean=theta, sd=1)})
    return claim(less(model.condition({y: y}).evidence, 1), over={y: real})


def build_plate_claim():
    thetas, ys = IndexedBase("thetas"), IndexedBase("ys")
    variables = {
        mu: Normal(mean=0, sd=1),
        thetas[j]: Normal(mean=mu, sd=1),
        ys[j]: Normal(mean=thetas[j], sd=1),
    }
    evidence = Model(variables, plates={j: J}).condition({ys: ys}).evidence
    return claim(less(evidence, 2), over={J: natural, ys: vector(real, J)}, given=[less(0, J)])


MODEL_BUILDERS = [build_location_claim, build_scale_claim, build_plate_claim]


@pytest.mark.usefixtures("wrong_gaussian_rule")
@pytest.mark.parametrize("build_claim", MODEL_BUILDERS)
def test_wrong_closed_form_in_a_model_is_detected(build_claim):
    with pytest.raises(InconsistencyError):
        check(build_claim(), examples=5)


@pytest.mark.slow
@pytest.mark.parametrize("build_claim", MODEL_BUILDERS)
def test_nested_integrals_of_a_model_are_confirmed(build_claim):
    result = check(build_claim(), examples=30)
    assert result
    assert result.by_mpmath == 3


def test_wrong_lowering_is_detected_at_unreported_witness(monkeypatch):
    spec = replace(FUNCTION_TABLE[tan], definition=lambda x: Rational(1001, 1000) * sin(x) / cos(x))
    monkeypatch.setitem(FUNCTION_TABLE, tan, spec)
    false_claim = parse_claim("Integral(tan(x*t), (t, 0, 1)) < 0 | x:u")
    with pytest.raises(InconsistencyError):
        verdict.run_claim(false_claim, Settings(reports_witness=False))


def test_unaffordable_nested_integral_leaves_budget_for_other_examples(monkeypatch):
    monkeypatch.setattr(reference_check, "OPERATOR_WORK", 2000)
    monkeypatch.setattr(reference_check, "CLAIM_WORK", 6000)
    coverages, check_example = [], reference_check.ReferenceCheck.check_example

    def record_coverage(*arguments):
        coverages.append(check_example(*arguments))
        return coverages[-1]

    monkeypatch.setattr(reference_check.ReferenceCheck, "check_example", record_coverage)
    thetas, ys = IndexedBase("thetas"), IndexedBase("ys")
    variables = {
        mu: Normal(mean=0, sd=1),
        thetas[j]: Normal(mean=mu, sd=1),
        ys[j]: Normal(mean=thetas[j], sd=1),
    }
    evidence = Model(variables, plates={j: 3}).condition({ys: ys}).evidence
    assert check(claim(less(evidence, 2), over={ys: vector(between(-1, 1), 3)}), examples=20)
    assert set(coverages) == {reference_check.Coverage.PARTIAL}


@pytest.mark.parametrize("batch_work", [0, 1e9])
def test_reference_checks_each_example_at_any_batch_size(monkeypatch, batch_work):
    monkeypatch.setattr(reference_check, "BATCH_WORK", batch_work)
    result = check(
        claim(equal(exp(t) * cos(t) * tan(t), exp(t) * sin(t)), over={t: between(0, 1)}), examples=30
    )
    assert result.by_mpmath == result.examples >= 30
