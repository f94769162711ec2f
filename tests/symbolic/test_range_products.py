import pytest
from flint import fmpq
from sympy import IndexedBase, S, exp, oo, sqrt, symbols

from poolproof.ir.nodes import UNDEFINED, IntegralNode, ProductNode, SignSwitch
from poolproof.numerics.approximation import Method
from poolproof.numerics.closed_forms import estimate_by_closed_form
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, working_precision
from poolproof.symbolic.range_products import collect_product

x, j, p = symbols("x j p")
y = IndexedBase("y")
GAUSSIAN = exp(-((x - y[j]) ** 2) / j)
GUARDED_GAUSSIAN = SignSwitch(y[j], UNDEFINED, UNDEFINED, GAUSSIAN)


def build_product(body):
    return ProductNode(body, j, S.One, S(3))


def create_context(entries=(1, 2, 5), method=Method.PRIMARY):
    return EvaluationContext(Evaluator(WorkBudget(10**7), method), {"y": tuple(map(fmpq, entries))})


@pytest.mark.parametrize(
    ("body", "low", "high"),
    [
        (GAUSSIAN, -oo, oo),
        (GUARDED_GAUSSIAN, -oo, oo),
        (SignSwitch(j - 2, GUARDED_GAUSSIAN, S.One, GUARDED_GAUSSIAN), -oo, oo),
        (x ** y[j] * exp(-j * x) / j, S.Zero, oo),
        (exp(-y[j] / x) / sqrt(x) / x, S.Zero, oo),
        (x ** y[j] * (1 - x) ** j, S.Zero, S.One),
    ],
)
def test_closed_form_of_product_matches_quadrature(body, low, high):
    integral = IntegralNode(build_product(body), x, low, high)
    with working_precision(80):
        actual = estimate_by_closed_form(integral, create_context()).ball
        expected = create_context(method=Method.ALTERNATE).evaluate(integral)
    assert float(actual) == pytest.approx(float(expected), rel=1e-12)


def test_closed_form_of_product_requires_the_guard_of_every_factor():
    integral = IntegralNode(build_product(GUARDED_GAUSSIAN), x, -oo, oo)
    assert estimate_by_closed_form(integral, create_context(entries=(1, -2, 5))) is None


def test_closed_form_of_product_requires_convergence():
    integral = IntegralNode(build_product(exp(-y[j] * x)), x, S.Zero, oo)
    assert estimate_by_closed_form(integral, create_context(entries=(1, 2, -5))) is None


def test_closed_form_covers_a_simplex():
    inner = IntegralNode(x * sqrt(1 - p - x), x, S.Zero, 1 - p)
    with working_precision(80):
        actual = estimate_by_closed_form(IntegralNode(p * inner, p, S.Zero, S.One), create_context()).ball
    # Γ(2) Γ(2) Γ(3/2) / Γ(11/2)
    assert float(actual) == pytest.approx(16 / 945)


@pytest.mark.parametrize("body", [1 / (1 + (x - y[j]) ** 2), SignSwitch(x - y[j], S.Zero, S.One, 1 / x)])
def test_collect_product_rejects_a_factor_outside_the_exponential_family(body):
    assert collect_product(build_product(body), x) is None
