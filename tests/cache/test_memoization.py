from dataclasses import replace

import pytest
from sympy import MatrixSymbol, exp, symbols

from poolproof import claim, computes, equal, less, matrix, real
from poolproof.cache.memoization import ResultCache, activate_cache, run_cached_claim
from poolproof.claims.results import ReasonCode
from poolproof.engine.internal_errors import RAISE_VARIABLE
from poolproof.prover.prove import ProofResult
from poolproof.settings import Settings

x = symbols("x")
A = MatrixSymbol("A", 2, 2)
SETTINGS = Settings(examples=10)


@pytest.fixture
def cache(tmp_path):
    return ResultCache(tmp_path / "results.sqlite3", "fingerprint")


@pytest.fixture
def true_claim():
    return claim(less(0, exp(x)), over={x: real})


def run_with_cache(cache, checked_claim):
    with activate_cache(cache):
        return run_cached_claim(checked_claim, SETTINGS)


@pytest.mark.parametrize(
    ("relation", "over"),
    [(less(0, exp(x)), {x: real}), (less(0, x), {x: real}), (equal(A, A.T), {A: matrix(real)})],
)
def test_cached_result_equals_fresh_result(cache, relation, over):
    fresh, cached = (run_with_cache(cache, claim(relation, over=over)) for _ in range(2))
    assert (fresh.is_cached, cached.is_cached) == (False, True)
    assert replace(cached, seconds=0) == replace(fresh, seconds=0)
    assert str(cached) == str(fresh)


def test_changed_fingerprint_misses(cache, true_claim):
    run_with_cache(cache, true_claim)
    assert not run_with_cache(replace(cache, fingerprint="other"), true_claim).is_cached


def test_inactive_cache_is_not_read(cache, true_claim):
    run_with_cache(cache, true_claim)
    assert not run_cached_claim(true_claim, SETTINGS).is_cached


def test_user_function_is_not_cached(cache):
    code_claim = claim(computes(abs, abs(x)), over={x: real})
    assert not any(run_with_cache(cache, code_claim).is_cached for _ in range(2))


def test_solver_timeout_is_not_cached(cache, true_claim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("poolproof.engine.verdict.prove_claim", lambda _: ProofResult(timed_out=True))
        assert run_with_cache(cache, true_claim).has_solver_timeout
    assert run_with_cache(cache, true_claim).reason_code is ReasonCode.PROOF


def test_internal_error_is_not_cached(cache, true_claim, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv(RAISE_VARIABLE)
        patch.setattr("poolproof.engine.verdict.prove_claim", lambda _: 1 / 0)
        assert run_with_cache(cache, true_claim).reason_code is ReasonCode.INTERNAL_ERROR
    assert run_with_cache(cache, true_claim).reason_code is ReasonCode.PROOF
