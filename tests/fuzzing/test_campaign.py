from dataclasses import replace
from random import Random

import pytest
from claim_tables import parse_claim
from fuzzer.campaign import Campaign, FindingKind
from fuzzer.oracle import find_contradiction
from sympy import S

from poolproof import Result, Verdict, check
from poolproof.claims.results import ReasonCode

MIN_DECIDED_RATE = 0.8


def run_campaign(claim_count, check_claim=check):
    campaign = Campaign(check_claim)
    for index in range(claim_count):
        campaign.run_seed(f"0:{index}")
    return campaign


@pytest.mark.slow
def test_seeded_campaign_has_no_finding():
    campaign = run_campaign(100)
    assert not campaign.findings, "\n".join(map(str, campaign.findings))
    counts = campaign.verdict_counts
    assert min(counts[verdict] for verdict in (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED)) >= 5
    assert counts.total() - counts[Verdict.UNDECIDED] >= MIN_DECIDED_RATE * campaign.claim_count


@pytest.mark.slow
def test_campaign_reports_checker_that_proves_everything():
    campaign = run_campaign(20, lambda claim, **_: Result(Verdict.PROVED, "", reason_code=ReasonCode.PROOF))
    assert {finding.kind for finding in campaign.findings} == {FindingKind.WRONG_VERDICT}


def test_campaign_reports_exception():
    campaign = run_campaign(3, lambda claim, **_: 1 / 0)
    assert {finding.kind for finding in campaign.findings} == {FindingKind.EXCEPTION}


@pytest.mark.parametrize("verdict", [Verdict.PROVED, Verdict.TESTED])
@pytest.mark.parametrize(
    "line",
    [
        "sqrt(x**2) == x | x:r",
        "0 < Abs(x) | x:r",
        "gamma(x + 1) == x*gamma(x) | x:r",
        "Sum(k, (k, 1, n)) == n**2 | n:n",
        "Integral(t, (t, 0, 1)) <= 1/3",
    ],
)
def test_oracle_contradicts_false_claim_that_passed(line, verdict):
    result = Result(verdict, "", reason_code=ReasonCode.EXAMPLES_HOLD)
    assert find_contradiction(parse_claim(line), result, Random(0))


@pytest.mark.parametrize(
    ("line", "reason_code"),
    [
        ("sin(x)**2 + cos(x)**2 == 1 | x:r", ReasonCode.RELATION_FAILS),
        ("1 < exp(x) | x:p", ReasonCode.RELATION_FAILS),
        ("log(x) == 5 | x:p", ReasonCode.UNDEFINED),
        ("x < 1 | x:u", ReasonCode.RELATION_FAILS),
    ],
)
def test_oracle_contradicts_wrong_witness(line, reason_code):
    result = Result(Verdict.REFUTED, "", witness={"x": S(2)}, reason_code=reason_code)
    assert find_contradiction(parse_claim(line), result, Random(0))


def test_oracle_accepts_only_the_right_verdict():
    claim = parse_claim("sqrt(x**2) == x | x:r")
    result = check(claim, examples=10)
    assert find_contradiction(claim, result, Random(0)) is None
    assert find_contradiction(claim, replace(result, witness={"x": S.One}), Random(0))
