import pytest
from claim_tables import parse_claim
from sympy import IndexedBase, Integral, Rational, Sum, exp, oo, symbols

from poolproof import (
    at_most,
    check,
    claim,
    computes,
    counterexample,
    equal,
    less,
    natural,
    positive,
    real,
    vector,
)
from poolproof.claims.results import ReasonCode
from poolproof.engine.comparison import RelationComparator
from poolproof.engine.internal_errors import RAISE_VARIABLE
from poolproof.engine.verdict import run_claim
from poolproof.settings import Settings, UndefinedPolicy

x, j, n = symbols("x j n")
y = IndexedBase("y")
GAMMA = "Integral(t**(a - 1)*exp(-t), (t, 0, oo))"


def check_line(line, **options):
    return check(parse_claim(line), **options)


@pytest.mark.parametrize(
    ("line", "argument"),
    [
        ("2*a*b <= a**2 + b**2 | a:r b:r", "z3"),
        ("(a + b)**2 == a**2 + 2*a*b + b**2 | a:r b:r", "exact algebra"),
        ("a*(1 + erf(a)) == a + a*erf(a) | a:r", "exact algebra"),
        ("pi**E < E**pi", "Arb"),
        ("Integral(t**2*exp(-t**2/v), (t, -oo, oo)) == sqrt(pi*v**3)/2 | v:p", "Gaussian moments"),
        (f"{GAMMA} == gamma(a) | a:p", "gamma integral"),
        ("Integral(t**(a - 1)*(1 - t), (t, 0, 1)) == 1/(a*(a + 1)) | a:p", "beta integral"),
        ("Integral(1/t, (t, 1, a)) == log(a) | a:p | 1 < a", "antiderivative"),
        ("Integral(1/(t*sqrt(1 + t)), (t, 0, 1)) == oo", "comparison with a power"),
        ("Limit(t/(t + a), t, oo) == 1 | a:p", "leading term"),
    ],
)
def test_proof_names_its_argument_and_is_tested_too(line, argument):
    result = check_line(line, examples=20)
    assert result.verdict == "proved"
    assert argument in result.reason
    assert result.examples >= (20 if "|" in line else 1)


def test_testing_is_not_called_proof():
    result = check_line("Integral(1/cosh(a*t), (t, -oo, oo)) == pi/a | a:p")
    assert result.verdict == "tested"
    assert result.reason_code is ReasonCode.EXAMPLES_HOLD
    assert result.examples == 100
    assert result.by_mpmath == 2
    assert result.digits >= 50
    assert result.explored == "a from 1e-12 to 1e+12"


@pytest.mark.slow
def test_digits_reach_500():
    assert check_line(f"{GAMMA} == gamma(a) | a:u | 1/2 < a", examples=3, digits=500).digits >= 500
    near_miss = "Integral(exp(-t**2), (t, -oo, oo)) == sqrt(pi)*(1 + 10**-450)"
    assert check_line(near_miss, digits=500).verdict == "refuted"


def test_small_domain_is_checked_in_full():
    result = check_line("factorial(n) < 10**n + 1 | n:n | n <= 20")
    assert (result.verdict.holds, result.examples) == (True, 21)


def test_cap_is_reported():
    assert "capped at 1000" in check_line("Sum(k, (k, 0, n)) == n*(n + 1)/2 | n:n").explored


@pytest.mark.parametrize(
    ("line", "witness", "evidence"),
    [
        ("(a + b)**2 == a**2 + b**2 | a:p b:p", {"a": 1, "b": 1}, "exact arithmetic"),
        ("exp(a) <= 1 + a + a**2 | a:p", {"a": 2}, "Arb"),
        ("Integral(1/cosh(a*t), (t, -oo, oo)) == pi*a | a:p", {"a": 2}, "a second method"),
        ("exp(-a*b) < 1/2 | a:p b:p | 1 <= 2*a*b", {"a": 1, "b": Rational(1, 2)}, "Arb"),
        ("a/a**2*sin(a) <= 1 | a:r", {"a": 0}, "undefined"),
    ],
)
def test_refutation_has_a_simple_witness_and_says_what_confirms_it(line, witness, evidence):
    result = check_line(line)
    assert (result.verdict, result.witness) == ("refuted", witness)
    assert evidence in result.reason
    assert not result


@pytest.mark.parametrize(
    ("line", "reason_code"),
    [
        ("a < a + 1 | a:p | a**2 < -1", ReasonCode.EMPTY_DOMAIN),
        ("Sum(k, (k, 5, n)) == n*(n + 1)/2 - 10 | n:n", ReasonCode.UNDECIDED_POINT),
        ("Integral(1/cosh(t), (t, -oo, oo)) < pi", ReasonCode.UNDECIDED_POINT),
    ],
)
def test_undecided_result_has_reason_code(line, reason_code):
    result = check_line(line)
    assert result.verdict == "undecided"
    assert result.reason_code is reason_code
    assert not result


def test_runs_repeat_and_the_seed_moves_the_points():
    def collect_points(seed):
        seen = []
        check(claim(computes(lambda x: seen.append(x) or x, x), over={x: real}), examples=20, seed=seed)
        return seen

    assert collect_points(0) == collect_points(0) != collect_points(1)


def test_narrow_condition_is_met_by_construction():
    result = check_line("Abs(atan(a) - atan(b)) < 10**-9 | a:r b:r | Abs(a - b) < 10**-9")
    assert (result.verdict.holds, result.examples) == (True, 100)


def test_claim_about_vectors_shrinks_to_the_fewest_entries():
    total, squares = Sum(y[j], (j, 1, n)), Sum(y[j] ** 2, (j, 1, n))
    over = {n: natural, y: vector(real, n)}
    assert check(claim(at_most(total**2, n * squares), over=over))
    result = check(claim(at_most(total**2, 2 * squares), over=over))
    assert (result.verdict, result.witness) == ("refuted", {"n": 3, "y": (1, 1, 1)})


def test_counterexample_holds_only_where_its_claim_fails():
    wrong = claim(less(x, x**2), over={x: positive})
    assert check(counterexample(wrong, at={x: Rational(1, 2)})).verdict == "proved"
    assert check(counterexample(wrong, at={x: 2})).verdict == "refuted"


def test_claims_and_results_display_as_mathematics():
    wrong = claim(equal(Integral(exp(-j * x), (j, 0, oo)), x), over={x: positive})
    assert r"\int" in wrong._repr_latex_()
    assert r"\textbf{refuted}\text{ at } \mathtt{x = 2}" in check(wrong)._repr_latex_()


@pytest.mark.parametrize(
    ("line", "policy", "verdict", "reason_code"),
    [
        ("log(a**2) == 2*log(a) | a:nonnegative", UndefinedPolicy.REFUTE, "refuted", ReasonCode.UNDEFINED),
        ("log(a**2) == 2*log(a) | a:nonnegative", UndefinedPolicy.SKIP, "tested", ReasonCode.EXAMPLES_HOLD),
        ("log(a**2) == 3*log(a) | a:nonnegative", UndefinedPolicy.SKIP, "refuted", ReasonCode.RELATION_FAILS),
        ("log(a**2) == 2*log(a) | a:r", UndefinedPolicy.SKIP, "undecided", ReasonCode.UNDEFINED),
        (
            "Integral(t**-a, (t, 1, oo)) == 1/Abs(a - 1) | a:p | a < 1",
            UndefinedPolicy.SKIP,
            "refuted",
            ReasonCode.DIVERGENT,
        ),
        (
            "Integral(exp(-a*t), (t, 0, oo)) == 1/a | a:r",
            UndefinedPolicy.SKIP_WITH_DIVERGENT,
            "tested",
            ReasonCode.EXAMPLES_HOLD,
        ),
    ],
)
def test_undefined_policy_decides_which_examples_are_skipped(line, policy, verdict, reason_code):
    result = run_claim(parse_claim(line), Settings(examples=20, undefined_policy=policy))
    assert (result.verdict, result.reason_code) == (verdict, reason_code)


def test_exhausted_budget_is_undecided():
    result = run_claim(
        parse_claim(f"{GAMMA} == gamma(a) | a:u | 1/3 < a; a < 1/2"), Settings(budget_scale=1e-5)
    )
    assert (result.verdict, result.reason_code) in {
        ("undecided", ReasonCode.BUDGET_EXCEEDED),
        ("undecided", ReasonCode.UNDECIDED_POINT),
    }


def test_internal_error_is_raised_under_tests_and_reported_otherwise(monkeypatch):
    monkeypatch.setattr(RelationComparator, "compare_at", lambda *_, **__: {}["key"])
    with pytest.raises(KeyError):
        check_line("a < a + 1 | a:r")
    monkeypatch.delenv(RAISE_VARIABLE)
    result = check_line("a < a + 1 | a:r")
    assert (result.verdict, result.reason_code) == ("undecided", ReasonCode.INTERNAL_ERROR)


@pytest.mark.slow
def test_reason_gives_undecided_examples_and_narrowed_range():
    result = check_line("lowergamma(a, 1) < gamma(a) | a:p", examples=30)
    assert result.verdict == "tested"
    assert f"{result.undecided} more " in result.reason
    assert "No example with |a| above" in result.reason
