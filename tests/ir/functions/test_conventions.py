"""Each public function at the special points of its arguments: Arb and the `mpmath` field against SymPy."""

import itertools
import math
from functools import partial

import mpmath
import pytest
import sympy
from flint import fmpq
from sympy import Rational

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.lowering import lower
from poolproof.numerics.backends.base import convert_arguments, flatten_arguments
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, working_precision

UNDEFINED, UNKNOWN = "undefined", "unknown"
VALUES = [Rational(n, 4) for n in (-12, -8, -6, -4, -2, -1, 0, 2, 4, 6, 8, 12)]
FEW_VALUES = [Rational(n, 2) for n in (-4, -1, 0, 1, 2, 4)]
SYMBOLS = a, b, c, d = sympy.symbols("a:d")
OTHER_SIGNATURES = {
    sympy.harmonic: [(a,), (a, b)],
    sympy.Heaviside: [(a,), (a, b)],
    sympy.hyper: [((a,), (b,), c), ((a, b), (c,), d)],
    sympy.KroneckerDelta: [(a, b), (a, b, (c, d))],
    sympy.LambertW: [(a,), (a, b)],
    sympy.zeta: [(a,), (a, b)],
}
EXCLUDED_POINTS = {
    # The lowered form is undefined where poles of Γ cancel. The `mpmath` field has SymPy's value there.
    sympy.beta: lambda a, b: a.is_Integer and b.is_Integer and a * b < 0,
    # The lowered form is undefined if the path from zero is not real, even over an empty range.
    sympy.betainc: lambda a, b, start, end: start == end,
    sympy.betainc_regularized: lambda a, b, start, end: start == end,
    # SymPy rewrites a half-integer order to an expression with 0 · ∞ in it.
    sympy.expint: lambda order, x: x == 0 and order.q == 2,
}
CALLS = [
    pytest.param(
        spec, signature, id=f"{spec.name}{signature}", marks=pytest.mark.slow if len(signature) > 1 else ()
    )
    for spec in FUNCTION_TABLE.values()
    if not spec.is_internal
    for signature in OTHER_SIGNATURES.get(spec.function, [SYMBOLS[: len(spec.sample_arguments)]])
]


def classify_value(value):
    is_real = math.isfinite(abs(value)) and abs(value.imag) < 1e-18
    return pytest.approx(value.real, rel=1e-11, abs=1e-14) if is_real else UNDEFINED


def evaluate_with_sympy(function, arguments):
    try:
        value = function(*arguments).evalf(20)
    except ValueError, ZeroDivisionError:
        # mpmath's hypergeometric series also raise ValueError where their sum is zero.
        return UNKNOWN if FUNCTION_TABLE[function].has_steep_cost else UNDEFINED
    except RecursionError, mpmath.libmp.NoConvergence:
        return UNKNOWN
    if value.has(sympy.zoo, sympy.nan, sympy.oo, -sympy.oo):
        return UNDEFINED
    return UNKNOWN if value.atoms(sympy.Function) else classify_value(complex(value))


def evaluate_with_mpmath(spec, arguments):
    mp = mpmath.mp
    function = getattr(mp, spec.mpmath) if isinstance(spec.mpmath, str) else partial(spec.mpmath, mp)
    try:
        with mp.workdps(30):
            return classify_value(complex(function(*convert_arguments(mp.mpf, arguments))))
    except ValueError:
        return UNKNOWN if spec.has_steep_cost else UNDEFINED
    except ZeroDivisionError:
        return UNDEFINED
    except NotImplementedError:
        return UNKNOWN


def evaluate_with_arb(evaluator, lowered, point):
    environment = {symbol.name: fmpq(value.p, value.q) for symbol, value in point.items()}
    try:
        with working_precision(128):
            ball = EvaluationContext(evaluator, environment).evaluate(lowered)
    except DomainError:
        return UNDEFINED
    except InconclusiveError:
        return UNKNOWN
    return classify_value(float(ball)) if ball.rad() < 1e-15 else UNKNOWN


@pytest.mark.parametrize(("spec", "signature"), CALLS)
def test_function_follows_sympy_at_special_points(spec, signature):
    symbols = list(flatten_arguments(signature))
    lowered, evaluator = lower(spec.function(*signature)), Evaluator(WorkBudget(math.inf))
    differences, compared_count = [], 0
    for values in itertools.product(VALUES if len(symbols) < 3 else FEW_VALUES, repeat=len(symbols)):
        if spec.function in EXCLUDED_POINTS and EXCLUDED_POINTS[spec.function](*values):
            continue
        point = dict(zip(symbols, values, strict=True))
        arguments = convert_arguments(point.get, signature)
        results = {
            "arb": evaluate_with_arb(evaluator, lowered, point),
            "mpmath": evaluate_with_mpmath(spec, arguments),
        }
        known = {name: result for name, result in results.items() if result is not UNKNOWN}
        if not known or (expected := evaluate_with_sympy(spec.function, arguments)) is UNKNOWN:
            continue
        compared_count += len(known) == len(results)
        for name, result in known.items():
            if getattr(result, "expected", result) != expected:
                differences.append(f"{values} {name}: {result}, SymPy: {expected}")
    assert not differences, "\n".join(differences)
    assert compared_count >= 3


@pytest.mark.parametrize(
    ("s", "shift"), [(3, Rational(-2323, 10)), (4, Rational(-7, 3)), (500, Rational(101, 100))]
)
def test_zeta_agrees_with_mpmath_at_distant_arguments(s, shift):
    expected = evaluate_with_mpmath(FUNCTION_TABLE[sympy.zeta], (s, shift))
    actual = evaluate_with_arb(Evaluator(WorkBudget(math.inf)), sympy.zeta(a, b), {a: Rational(s), b: shift})
    assert actual.expected == expected
