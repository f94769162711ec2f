"""The checker's random examples come from the published strategy, under Hypothesis's engine."""

import subprocess
import sys
from itertools import islice

import pytest
from flint import fmpq
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Rational, cos, exp, symbols

from poolproof import InvalidInput, Verdict, at_most, check, claim, counterexample, less, positive, real
from poolproof.engine import shrinking
from poolproof.engine.runner import ClaimRunner
from poolproof.generation import batches
from poolproof.generation.point_strategy import Example
from poolproof.settings import Settings

x, y = symbols("x y")


@pytest.fixture(autouse=True)
def _clear_batches():
    batches.draw_examples.cache_clear()
    yield
    batches.draw_examples.cache_clear()


def test_random_examples_come_from_strategy(monkeypatch):
    points = st.sampled_from(range(1, 90)).map(lambda n: Example({"x": fmpq(n, 9973)}, is_planned=False))
    monkeypatch.setattr(batches, "build_example_strategy", lambda *arguments: points)
    runner = ClaimRunner(claim(less(0, exp(x)), over={x: real}), Settings())
    examples = [example for example, _ in islice(runner.run_examples(), 30) if not example.is_planned]
    assert {example.point["x"].q for example in examples} == {9973}


def test_hypothesis_shrinks_random_failure(monkeypatch):
    monkeypatch.setattr(shrinking, "_simplify_greedily", lambda failure, *arguments: failure)
    # False on [4, 8] × ℝ, which has no planned point.
    result = check(claim(less(4, (x - 6) ** 2 + 0 * y), over={x: real, y: real}))
    assert result.witness == {"x": 4, "y": 1}


@pytest.mark.slow
def test_examples_do_not_depend_on_local_constants(tmp_path):
    (tmp_path / "constants.py").write_text("VALUES = [7351, 101, 250, 9999, 0.5, b'ab', 'text']\n")
    script = """
from itertools import islice
from sympy import Symbol
from poolproof import claim, less, positive
from poolproof.engine.runner import ClaimRunner, Settings
runner = ClaimRunner(claim(less(0, Symbol("x")), over={Symbol("x"): positive}), Settings())
print([example.point for example, _ in islice(runner.run_examples(), 100)])
"""
    outputs = {
        subprocess.check_output([sys.executable, "-c", prefix + script], cwd=tmp_path)
        for prefix in ("", "import constants")
    }
    assert len(outputs) == 1


def test_random_examples_are_independent():
    runner = ClaimRunner(claim(less(0, x + y), over={x: positive, y: positive}), Settings())
    points = [example.point for example, _ in islice(runner.run_examples(), 60) if not example.is_planned]
    # Mutations of an earlier example would repeat most of its values.
    assert len({value for point in points for value in point.values()}) > 1.8 * len(points)


def test_seed_selects_examples():
    def draw_points(seed):
        runner = ClaimRunner(claim(less(0, x), over={x: positive}), Settings(seed=seed))
        return [example.point for example, _ in islice(runner.run_examples(), 20)]

    first = draw_points(1)
    batches.draw_examples.cache_clear()
    assert first == draw_points(1) != draw_points(2)


@settings(settings.get_profile("default"), max_examples=3, deadline=None, database=None)
@given(st.integers(0, 5))
def test_check_runs_inside_given(offset):
    batches.draw_examples.cache_clear()
    assert check(claim(at_most(cos(x), 1 + offset), over={x: real}))
    assert check(claim(less(4, (x - 6) ** 2), over={x: real})).verdict is Verdict.REFUTED


@pytest.mark.parametrize("key", [x, "x"])
def test_check_at_tests_one_point(key):
    bound = claim(less(x, 7), over={x: positive})
    result = check(bound, at={key: Rational(13, 2)})
    assert (result.verdict, result.examples) == (Verdict.TESTED, 1)
    assert check(bound, at={key: 9}).witness == {"x": 9}
    assert check(bound, at=check(bound).witness).verdict is Verdict.REFUTED


@pytest.mark.parametrize("point", [{}, {x: -1}, {x: 1, y: 2}, {x: y}, {x: "1"}, {x: (1, 2)}])
def test_check_at_rejects_invalid_point(point):
    with pytest.raises(InvalidInput):
        check(claim(less(0, x), over={x: positive}), at=point)


def test_check_at_rejects_counterexample():
    with pytest.raises(InvalidInput):
        check(counterexample(claim(less(x, 7), over={x: positive}), at={x: 8}), at={x: 9})


@pytest.mark.slow
def test_hypothesis_seed_reaches_explicit_check(pytester):
    pytester.makepyfile("""
        from sympy import Symbol
        from poolproof import check, claim, computes, positive

        def test_seed():
            inputs = []
            x = Symbol("x")
            identity = claim(computes(lambda x: inputs.append(x) or x, x), over={x: positive})

            def get_inputs(**options):
                inputs.clear()
                check(identity, examples=10, **options)
                return list(inputs)

            assert get_inputs() == get_inputs(seed=5) != get_inputs(seed=0)
    """)
    pytester.runpytest_subprocess("--hypothesis-seed=5").assert_outcomes(passed=1)
