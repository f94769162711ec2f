"""A pytest run must not pass by accident."""

import sys
from textwrap import dedent

import pytest

pytestmark = pytest.mark.slow
HEADER = """\
import pytest
from sympy import symbols
from poolproof import check, claim, counterexample, less, positive
x = symbols("x")
def build_claim(bound, **options):
    return claim(less(bound, x), over={x: positive}, **options)
"""


@pytest.fixture
def write_module(pytester):
    return lambda name, source: pytester.makepyfile(**{name: HEADER + dedent(source)})


def test_configured_paths_keep_other_collectors(pytester, write_module):
    pytester.makeini("[pytest]\npoolproof_paths = .\npython_files = checks/*.py")
    pytester.makefile(".md", guide="We have $2+2=4$.\n\n>>> 1 + 1\n3\n")
    write_module("checks/model", "holds = build_claim(0)\ndef test_failure(): assert False")
    write_module("theory", '"""Bounds."""\nholds = build_claim(0)')
    result = pytester.runpytest_subprocess("--doctest-glob=*.md", "--doctest-modules")
    result.assert_outcomes(passed=3, failed=2)


def test_last_failed_reruns_claims_in_containers(pytester, write_module):
    write_module("test_claims", "a = build_claim(1)\nb = {'k': [build_claim(1), build_claim(0)]}")
    pytester.runpytest_subprocess().assert_outcomes(failed=2, passed=1)
    pytester.runpytest_subprocess("--lf").assert_outcomes(failed=2)


def test_unused_claim_in_test_function_is_checked(pytester, write_module):
    write_module(
        "test_claims",
        """
        def test_false(): build_claim(1)
        def test_true(): build_claim(0)
        def test_checked(): assert not check(build_claim(1))
        def test_counterexample(): counterexample(build_claim(1), at={"x": 1})
        @pytest.mark.poolproof_no_autocheck
        def test_inspected(): assert build_claim(1).latex
        @pytest.mark.parametrize("statement", [build_claim(1)])
        def test_parameter(statement): pass
        """,
    )
    result = pytester.runpytest_subprocess("--strict-markers")
    result.assert_outcomes(passed=4, failed=2)
    result.stdout.fnmatch_lines(["FAILED*test_false*", "FAILED*test_parameter*"])
    pytester.runpytest_subprocess("-o", "poolproof_autocheck=false").assert_outcomes(passed=6)


@pytest.mark.parametrize("configuration", ["", "poolproof_paths = theory.py"])
def test_unused_imported_claim_is_collected_once(pytester, write_module, configuration):
    pytester.makeini(f"[pytest]\n{configuration}")
    write_module("theory", "fails = build_claim(1)")
    write_module("other", "used = build_claim(1)")
    pytester.makepyfile(test_a="from theory import fails", test_b="from theory import fails as renamed")
    write_module("test_c", "from other import used\ndef test_used(): assert not check(used)")
    pytester.runpytest_subprocess().assert_outcomes(failed=1, passed=1)


def test_configured_path_overrides_norecursedirs(pytester):
    pytester.makeini("[pytest]\npoolproof_paths = build/notes")
    pytester.makefile(".md", **{"build/notes/a": "Thus $1+1=3$.", "build/notes/dist/b": "Thus $1+1=2$."})
    pytester.makepyfile(**{"build/test_stale": "def test_stale(): assert False"})
    pytester.runpytest_subprocess().assert_outcomes(failed=1, passed=1)


def test_symlinked_directory_is_collected_once(pytester):
    pytester.makeini("[pytest]\npoolproof_paths = notes")
    pytester.makefile(".md", **{"notes/a": "Thus $1+1=2$.", "other/b": "Thus $1+1=3$."})
    for link, target in [("notes/first", "other"), ("notes/second", "other"), ("other/cycle", "notes")]:
        (pytester.path / link).symlink_to(pytester.path / target)
    pytester.runpytest_subprocess().assert_outcomes(failed=1, passed=1)
    result = pytester.run(sys.executable, "-m", "poolproof", "audit", "notes", "--jobs", "1")
    assert result.ret == 1
    result.stdout.fnmatch_lines(["*2 of 2*"])


@pytest.mark.parametrize(
    ("minimum", "arguments", "exit_code"), [(1, (), 0), (2, (), 1), (2, ("test_claims.py",), 0)]
)
def test_min_checked_applies_to_full_run(pytester, write_module, minimum, arguments, exit_code):
    pytester.makepyprojecttoml(f"[tool.poolproof]\nmin-checked = {minimum}")
    write_module("test_claims", "holds = build_claim(0)\ndef test_other(): pass")
    result = pytester.runpytest_subprocess(*arguments)
    result.assert_outcomes(passed=2)
    assert result.ret == exit_code


@pytest.mark.parametrize(("options", "expected_seed"), [((), 7), (("--poolproof-seed=3",), 3)])
def test_hypothesis_seed_sets_seed(pytester, options, expected_seed):
    pytester.makepyfile(
        f"""
        from poolproof.pytest_plugin.stash_keys import SETTINGS_KEY
        def test_seed(pytestconfig): assert pytestconfig.stash[SETTINGS_KEY].seed == {expected_seed}
        """
    )
    pytester.runpytest_subprocess("--hypothesis-seed=7", *options).assert_outcomes(passed=1)


def test_xfail_accepts_only_refuted(pytester, write_module):
    write_module(
        "test_claims",
        """
        refuted = build_claim(1, xfail="erratum")
        holds = build_claim(0, xfail="erratum")
        malformed = build_claim(0.5, xfail="erratum")
        empty_domain = build_claim(1, given=[x < -1], xfail="erratum")
        empty_reason = build_claim(1, xfail="")
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(xfailed=1, failed=4)


def test_given_accepts_unevaluated_relations(pytester, write_module):
    write_module(
        "test_claims",
        """
        from sympy import Ne
        conjunction = build_claim(1, given=[(x > 1) & (x <= 3)])
        includes_boundary = build_claim(1, given=[x >= 1])
        evaluated = build_claim(0, given=[x - x < 1])
        unequal = build_claim(0, given=[Ne(x, 1)])
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1, failed=3)


def test_parameters_apply_marks_and_are_collected_once(pytester, write_module):
    write_module(
        "test_claims",
        """
        cases = [
            pytest.param(build_claim(1), marks=pytest.mark.skip),
            pytest.param(build_claim(1), marks=pytest.mark.xfail),
        ]
        class TestClaims:
            @pytest.mark.parametrize("statement", argvalues=[pytest.param(build_claim(0))])
            def test_method(self, statement): assert check(statement)
        @pytest.fixture(params=[build_claim(0)])
        def fixture_claim(request): return request.param
        def test_fixture(fixture_claim): assert check(fixture_claim)
        """,
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=2, skipped=1, xfailed=1)
