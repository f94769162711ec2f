import pytest

from poolproof.engine.internal_errors import RAISE_VARIABLE

pytestmark = pytest.mark.slow
CLAIMS = """
from sympy import log, symbols
from poolproof import at_most, claim, less, positive
x = symbols("x")
holds = claim(at_most(log(1 + x), x), over={x: positive})
fails = claim(less(x, x**2), over={x: positive})
malformed = claim(less(x, 0.5), over={x: positive})
"""
FAULT_INJECTION = """
from poolproof.engine.runner import ClaimRunner

def raise_error(*args, **kwargs):
    raise KeyError("injected")

ClaimRunner.compare_at = raise_error
"""


@pytest.mark.parametrize("options", [(), ("-n", "2")], ids=["serial", "xdist"])
def test_claims_in_test_module_are_independent_items(pytester, options):
    pytester.makepyfile(test_bounds=CLAIMS)
    result = pytester.runpytest_subprocess(*options)
    result.assert_outcomes(passed=1, failed=2)
    result.stdout.fnmatch_lines(["test_bounds.py:5: refuted*", "*replay:*test_bounds.py::fails --at x=1"])
    result.stdout.fnmatch_lines(["test_bounds.py:6: malformed: *0.5*"])
    result.stdout.no_fnmatch_line("*items.py*")


@pytest.mark.parametrize("selection", [("-k", "holds"), ("theory/bounds.py::holds",)])
def test_configured_directory_supports_selection(pytester, selection):
    pytester.makeini("[pytest]\npoolproof_paths = theory")
    pytester.makepyfile(**{"theory/bounds": CLAIMS, "theory/script": "raise SystemExit"})
    pytester.runpytest_subprocess(*selection).assert_outcomes(passed=1)


def test_project_config_supplies_documents_and_settings(pytester):
    pytester.makepyprojecttoml('[tool.poolproof]\npaths = ["notes.md"]\ndigits = 30')
    pytester.makefile(".md", notes=r"For $x > 0$, $x + x = 2x$ and $x \cdot x = 2x$ and $A \cup B = B$.")
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(passed=1, failed=1, skipped=1)
    result.stdout.fnmatch_lines(["*replay:*--digits 30"])


def test_internal_error_fails_claim_and_undeclared_step(pytester, monkeypatch):
    monkeypatch.delenv(RAISE_VARIABLE)
    pytester.makeconftest(FAULT_INJECTION)
    pytester.makeini("[pytest]\npoolproof_paths = notes.md bounds.py")
    pytester.makepyfile(bounds=CLAIMS)
    pytester.makefile(".md", notes="For $x > 0$, we have $(x + 1)^2 = x^2 + 2x + 1$.")
    result = pytester.runpytest_subprocess("notes.md", "bounds.py::holds")
    result.assert_outcomes(failed=2)
    result.stdout.fnmatch_lines(
        ["notes.md:1: undecided", "*injected*", "bounds.py:4: undecided*", "*injected*"]
    )


def test_unknown_config_key_is_usage_error(pytester):
    pytester.makepyprojecttoml("[tool.poolproof]\ndigit = 30")
    result = pytester.runpytest_subprocess()
    assert result.ret == pytest.ExitCode.USAGE_ERROR
    result.stderr.fnmatch_lines(["*'digits'*"])


def test_unrelated_run_does_not_import_sympy(pytester):
    pytester.makepyfile(
        """
        import sys
        def test_imported_modules():
            assert "poolproof" in sys.modules
            assert "sympy" not in sys.modules
        """
    )
    pytester.runpytest_subprocess().assert_outcomes(passed=1)


def test_failure_aligns_rows_of_matrix_witness(pytester):
    pytester.makepyfile(
        test_transpose="""
        from sympy import MatrixSymbol
        from poolproof import claim, equal, matrix, real
        A = MatrixSymbol("A", 2, 2)
        is_symmetric = claim(equal(A, A.T), over={A: matrix(real)})
        """
    )
    result = pytester.runpytest_subprocess()
    result.assert_outcomes(failed=1)
    result.stdout.re_match_lines([r"  at: {7}A = \[\d  \d\]$", r" {16}\[\d  \d\]$"], consecutive=True)


def test_verbose_output_labels_counterexample(pytester):
    source = CLAIMS + "from poolproof import counterexample\nconverse = counterexample(fails, at={x: 1})"
    pytester.makepyfile(test_bounds=source)
    result = pytester.runpytest_subprocess("-v", "-k", "holds or converse")
    result.assert_outcomes(passed=2)
    result.stdout.fnmatch_lines(["*::converse*PASSED (counterexample)*"])
    result.stdout.no_fnmatch_line("*::holds*(counterexample)*")
