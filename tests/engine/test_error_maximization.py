from functools import partial

import numpy as np
import pytest
from sympy import IndexedBase, Integral, Sum, log, pi, sin, sqrt, symbols

from poolproof import at_most, between, check, claim, computes, natural, positive, real, vector
from poolproof.claims.results import ReasonCode
from poolproof.engine import error_maximization
from poolproof.engine.float_arguments import ArgumentRounder, FloatFormat
from poolproof.engine.output_classification import classify_output
from poolproof.generation.sampler import DomainSampler
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget
from poolproof.search.float_inputs import generate_onset_points

j, k, n, t, x, y = symbols("j k n t x y")
v = IndexedBase("v")
VARIANCE = Sum((v[k] - Sum(v[j], (j, 1, n)) / n) ** 2, (k, 1, n)) / n


def compute_overflowing_arcsinh(x):
    return np.log(x + np.sqrt(x * x + 1)) if x > 1 else np.arcsinh(x)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "reason_code"),
    [(np.arcsinh, ReasonCode.EXAMPLES_HOLD), (compute_overflowing_arcsinh, ReasonCode.RELATION_FAILS)],
)
def test_search_reaches_overflow_with_costly_formula(function, reason_code):
    relation = computes(lambda x: function(x), Integral(1 / sqrt(1 + t**2), (t, 0, x)))
    assert check(claim(relation, over={x: positive})).reason_code is reason_code


@pytest.mark.slow
@pytest.mark.parametrize(
    ("function", "reason_code"),
    [
        (lambda n, v: np.var(v), ReasonCode.EXAMPLES_HOLD),
        (lambda n, v: np.mean(v**2) - np.mean(v) ** 2, ReasonCode.RELATION_FAILS),
    ],
)
def test_search_finds_cancellation_between_entries(function, reason_code):
    over = {n: natural, v: vector(between(1, 10**9), n)}
    result = check(claim(computes(function, VARIANCE), over=over, given=[at_most(2, n)]))
    assert result.reason_code is reason_code


def test_incomplete_search_is_undecided(monkeypatch):
    monkeypatch.setattr(error_maximization, "REQUIRED_SHARE", 1e-9)
    result = check(claim(computes(lambda x: np.log1p(x), log(1 + x)), over={x: positive}), examples=10)
    assert (result.verdict, result.reason_code) == ("undecided", ReasonCode.BUDGET_EXCEEDED)


def test_sign_error_within_input_tolerance_is_undecided():
    over = dict.fromkeys((x, y), between(1000, 1001))
    result = check(claim(computes(lambda x, y: y - x, x - y, digits=3), over=over))
    assert (result.verdict, result.reason_code) == ("undecided", ReasonCode.INPUT_TOLERANCE)
    assert result.perturbed > 75


@pytest.mark.slow
def test_ill_conditioned_formula_is_tested_with_perturbed_count():
    result = check(claim(computes(lambda x: np.sin(np.pi * x), sin(pi * x)), over={x: real}))
    assert result.verdict == "tested"
    assert 0 < result.perturbed < result.examples


@pytest.mark.parametrize(("dtype", "exponent"), [(np.float32, 20), (np.float64, 155)])
def test_onset_points_locate_overflow_of_square(dtype, exponent):
    statement = claim(computes(np.square, x**2, dtype=dtype), over={x: positive})
    sampler = DomainSampler(statement, Evaluator(WorkBudget(1e6)), {})
    classify = partial(classify_output, np.square, ArgumentRounder(sampler, FloatFormat(dtype)))
    assert next(generate_onset_points(sampler, exponent + 10, classify)) == {"x": 10**exponent}
