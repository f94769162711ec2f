"""The SMT encoding. Its axioms are tested by their consistency with mpmath values."""

from itertools import product
from random import Random

import pytest
import z3
from symbolic_reference import MP, UndefinedError, draw_rational, evaluate_reference, x, y
from sympy import Rational, S, erfc, exp, floor, hyper, log, pi, sin, sqrt

from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.nodes import apply_unevaluated, substitute_variable
from poolproof.prover.answers import QueryStatus
from poolproof.prover.smt import SmtSolver
from poolproof.prover.state import ProofState
from poolproof.symbolic.sign_inference import ALL_SIGNS, NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO

AXIOMATIZED_CALLS = [
    apply_unevaluated(spec.function, *spec.sample_arguments[:-1], x)
    for spec in FUNCTION_TABLE.values()
    if spec.get_bounds or spec.monotonicity
]


def check_signs(assumptions, expr, signs, integer_symbols=()):
    return ProofState(frozenset(integer_symbols)).query_solver(assumptions, expr, signs)


@pytest.mark.parametrize(
    "atom", [*AXIOMATIZED_CALLS, sqrt(x), x ** Rational(-2, 3), 2**x, x ** (x - 1)], ids=str
)
def test_axioms_are_consistent_with_actual_values(atom):
    """With the values of two atoms fixed to 30 digits, z3 must find no contradiction."""
    rng, solver, checked_count = Random(3), SmtSolver(frozenset(), lambda constant: None), 0
    radius = Rational(1, 10**30)
    for index in range(12):
        scale = Rational(1, 6) if index % 2 else 1
        point = {symbol: scale * draw_rational(rng, is_positive=index > 5) for symbol in (x, y)}
        assumptions = {symbol - value: ZERO for symbol, value in point.items()}
        try:
            for instance in (atom, atom.xreplace({x: y})):
                value = Rational(MP.nstr(evaluate_reference(instance, point), 50))
                assumptions |= {instance - value + radius: POSITIVE, instance - value - radius: NEGATIVE}
        except UndefinedError:
            continue
        assert solver.check_signs(assumptions, S.Zero, NONZERO).status is QueryStatus.COUNTERMODEL, point
        checked_count += 1
    assert checked_count >= 1


@pytest.mark.slow
@pytest.mark.parametrize(
    "atom",
    [
        *AXIOMATIZED_CALLS,
        sqrt(x),
        x ** Rational(3, 2),
        x ** Rational(-2, 3),
        2**x,
        x ** (x + 1),
        x**-1,
        x**25,
    ],
    ids=str,
)
def test_axioms_are_consistent_at_special_points(atom):
    """An atom that is undefined at the point stays in the query, where its axioms must be satisfiable."""
    solver, radius = SmtSolver(frozenset(), lambda constant: None), Rational(1, 10**30)
    for values in product([-2, -1, 0, Rational(1, 2), 1, 2], repeat=2):
        point = dict(zip((x, y), values, strict=True))
        assumptions = {symbol - value: ZERO for symbol, value in point.items()}
        for symbol in point:
            instance = substitute_variable(atom, x, symbol)
            try:
                value = Rational(MP.nstr(evaluate_reference(instance, point), 50))
                assumptions |= {instance - value + radius: POSITIVE, instance - value - radius: NEGATIVE}
            except UndefinedError:
                assumptions[instance] = ALL_SIGNS
        assert solver.check_signs(assumptions, S.Zero, NONZERO).status is QueryStatus.COUNTERMODEL, point


@pytest.mark.parametrize("value", range(-3, 4))
def test_integer_axioms_admit_every_integer(value):
    assumptions = {x - value: ZERO, 2 * x - 2 * value + 1: POSITIVE, x / 2 - value / S(2) - S.Half: NEGATIVE}
    assert check_signs(assumptions, S.Zero, NONZERO, [x]).status is QueryStatus.COUNTERMODEL


def test_power_offset_axiom_is_consistent():
    assumptions = {x + 1: ZERO, 3**x - Rational(1, 3): ZERO, 3 ** (x + 2) - 3: ZERO}
    assert check_signs(assumptions, S.Zero, NONZERO).status is QueryStatus.COUNTERMODEL


@pytest.mark.parametrize(
    ("assumptions", "expr", "signs"),
    [
        ({}, x**2 + y**2 - 2 * x * y, NONNEGATIVE),
        ({x - 1: POSITIVE}, x - sqrt(x), POSITIVE),
        ({}, exp(x) - 1 - x, NONNEGATIVE),
        ({x: POSITIVE, y - x: POSITIVE}, log(y) - log(x), POSITIVE),
        ({y - x: POSITIVE}, erfc(x) - erfc(y), POSITIVE),
        ({x: POSITIVE}, 2 ** (x + 1) - 2**x - 1, POSITIVE),
        ({x: POSITIVE}, pi * x - 3 * x, POSITIVE),
    ],
    ids=str,
)
def test_query_proves_goal_and_rejects_negation(assumptions, expr, signs):
    assert check_signs(assumptions, expr, signs).is_proved
    assert check_signs(assumptions, -expr, signs).status is QueryStatus.COUNTERMODEL


def test_step_function_is_not_strictly_monotonic():
    assert not check_signs({y - x: POSITIVE}, floor(y) - floor(x), POSITIVE).is_proved


def test_tuple_argument_is_opaque():
    assert check_signs({}, hyper([1], [y], x) - hyper([y], [1], x), ZERO).status is QueryStatus.COUNTERMODEL


def test_integer_symbol_excludes_fractions_but_not_negative_values():
    assert check_signs({}, x**2 - x, NONNEGATIVE, [x]).is_proved
    assert not check_signs({}, x**2 - x, NONNEGATIVE).is_proved
    assert not check_signs({}, x, NONNEGATIVE, [x]).is_proved


@pytest.mark.parametrize(("signs", "expected"), [(POSITIVE, 1 + sqrt(2)), (NEGATIVE, 1 - sqrt(2))], ids=str)
def test_countermodel_is_exact_for_quadratic_root(signs, expected):
    countermodel = check_signs({x: signs}, x**2 - 2 * x - 1, NONZERO).countermodel
    assert countermodel.values == {"x": expected}
    assert countermodel.is_certain


def test_countermodel_of_relaxation_is_uncertain():
    assert not check_signs({}, sin(x), POSITIVE).countermodel.is_certain
    assert not check_signs({}, x**2 - 5, NONZERO, [x]).countermodel.is_certain


@pytest.mark.parametrize(
    ("reason", "status"), [("timeout", QueryStatus.TIMEOUT), ("canceled", QueryStatus.UNKNOWN)]
)
def test_unknown_result_is_not_proof(monkeypatch, reason, status):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda self: reason)
    state = ProofState()
    assert state.query_solver({}, x**2, NONNEGATIVE).status is status
    assert state.timed_out == (status is QueryStatus.TIMEOUT)
    assert state.rules_applied == []
