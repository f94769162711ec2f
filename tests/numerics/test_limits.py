import pytest
from evaluation import assert_encloses, create_context
from flint import arb
from sympy import Abs, E, Integral, Limit, S, Sum, cos, exp, log, oo, sin, symbols

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.lowering import lower
from poolproof.numerics.approximation import Method
from poolproof.numerics.limit_probes import extrapolate_from_probes
from poolproof.numerics.limits import validate_expansion_numerically
from poolproof.numerics.uniform_limits import interchange_limit
from poolproof.symbolic.asymptotics.limits import ASYMPTOTIC_VARIABLE, compute_limit

x, t = symbols("x t")


@pytest.mark.parametrize(
    ("limit", "expected"),
    [
        (Limit((1 - cos(x)) / x**2, x, 0, "+-"), S.Half),
        (Limit((1 + 1 / x) ** x, x, oo), E),
        (Limit(Abs(x) / x, x, 0, "-"), -1),
        (Limit(Integral(exp(-t), (t, 0, x)), x, oo), 1),
        (Limit(Integral(x / (x + exp(1000) + t**3), (t, 0, 1)), x, oo), 1),
    ],
    ids=str,
)
def test_limit_encloses_known_value(limit, expected):
    context = create_context()
    assert_encloses(context.evaluate(lower(limit)), expected)


def test_limit_detects_slow_divergence():
    assert create_context().evaluate(lower(Limit(log(log(x)), x, oo))) == arb.pos_inf()


@pytest.mark.parametrize("limit", [Limit(Abs(x) / x, x, 0, "+-"), Limit(sin(x), x, oo)], ids=str)
def test_nonexistent_limit_raises_domain_error(limit):
    with pytest.raises(DomainError):
        create_context().evaluate(lower(limit))


def test_validation_rejects_wrong_expansion():
    context = create_context()
    expansion = compute_limit(2 + 1 / ASYMPTOTIC_VARIABLE, context)
    with pytest.raises(InconclusiveError):
        validate_expansion_numerically(expansion, 3 + 1 / ASYMPTOTIC_VARIABLE, context)


def test_alternate_method_rejects_probes():
    limit = lower(Limit(Sum(1 / (x + t), (t, 1, x)), x, oo))
    assert float(create_context().evaluate(limit)) == pytest.approx(float(log(2)))
    with pytest.raises(InconclusiveError):
        create_context(Method.ALTERNATE).evaluate(limit)


@pytest.mark.parametrize(
    "body",
    [x / (x + exp(exp(20)) + t**3), x / (x + exp(10**5 * t) + t**3), log(x) / (log(x) + 10**90 + t**3)],
    ids=str,
)
def test_probes_give_up_below_scale_of_constants(body):
    with pytest.raises(InconclusiveError):
        extrapolate_from_probes(lower(Integral(body, (t, 0, 1))), x, create_context())


@pytest.mark.parametrize("body", [x * exp(-x * t), x / (1 + (x * t) ** 2), t**x], ids=str)
def test_interchange_rejects_nonuniform_convergence(body):
    assert interchange_limit(lower(Integral(body, (t, 0, 1))), x, create_context()) is None
