"""Findings that need more than a line of tests/support/cases/fuzzer.txt."""

from contextlib import suppress

import pytest
from sympy import IndexedBase, Integral, Mod, Product, Rational, Sum, Symbol, beta, exp, oo, symbols

from poolproof import Verdict, at_most, between, check, claim, less, natural, vector
from poolproof.generation.points import PointContext
from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, working_precision
from poolproof.reference.evaluation import ReferenceEvaluator
from poolproof.reference.numbers import UndefinedError


def test_vector_indexed_by_integration_variable_does_not_hold():
    v, t = IndexedBase("v"), symbols("t")
    relation = less(0, Integral(v[t] * exp(-t), (t, 0, oo)))
    result = check(claim(relation, over={v: vector(between(0, 1), 2)}), examples=5)
    assert result.verdict in {Verdict.REFUTED, Verdict.UNDECIDED}


def test_direct_sum_stops_when_terms_are_rounding_errors():
    k = symbols("k")
    product = Product(1 + 2 * k * Rational(-1, 2) ** k, (k, 2, oo))
    evaluator = Evaluator(WorkBudget(1e6))
    with working_precision(128), suppress(InconclusiveError):
        PointContext(evaluator, {}).context.evaluate(lower(product))
    assert evaluator.budget.spent < 2e5


def test_search_finds_pole_of_vector_entry():
    v, (k, n) = IndexedBase("v"), symbols("k n")
    relation = at_most(0, Sum(1 / (7 * v[k] - 19) ** 2, (k, 1, n)))
    result = check(claim(relation, over={n: natural, v: vector(between(0, 4), n)}), examples=5)
    assert result.verdict is Verdict.REFUTED


@pytest.mark.parametrize("call", [Mod(1, Symbol("x")), beta(1, Symbol("x") - 3, evaluate=False)])
def test_reference_has_no_value_at_pole(call):
    with pytest.raises(UndefinedError):
        ReferenceEvaluator({Symbol("x"): Rational(0)}).estimate_value(call, 100)
