"""Evaluation contexts, and comparison of a ball with an exact reference value."""

from flint import arb, fmpq
from sympy import S

from poolproof.numerics.approximation import Method
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, working_precision

TEST_BITS = 116
TARGET_BITS = 100


def create_context(method=Method.PRIMARY, work=1e8, **values):
    environment = {name: value if isinstance(value, tuple) else fmpq(value) for name, value in values.items()}
    return EvaluationContext(Evaluator(WorkBudget(work), method), environment)


def assert_encloses(ball, expected, accuracy_bits=TARGET_BITS - 10):
    """The true error is within the radius of `ball`, which is tight. SymPy evaluates `expected`."""
    with working_precision(400):
        reference = arb(str(S(expected).evalf(110)))
        assert ball.overlaps(reference), f"{ball} does not contain {expected}"
        assert ball.rad() <= (abs(reference) if expected else 1) * arb((1, -accuracy_bits))
