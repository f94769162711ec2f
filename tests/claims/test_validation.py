from functools import reduce

import pytest
from sympy import Eq, Function, IndexedBase, Integral, Symbol, airyai, sin, symbols

from poolproof import (
    InvalidInput,
    between,
    check,
    claim,
    computes,
    counterexample,
    equal,
    less,
    positive,
    real,
)

x, z = symbols("x z")
signed = Symbol("s", positive=True)


@pytest.mark.parametrize(
    ("build_claim", "expected_message"),
    [
        (lambda: claim(equal(x * 0.5, x / 2), over={x: real}), "Rational(1, 2)"),
        (lambda: claim(x + 1 == 1 + x, over={x: real}), "equal(a, b)"),
        (lambda: claim(x < x + 1, over={x: real}), "less(a, b)"),
        (lambda: claim(Eq(x, z), over={x: real, z: real}), "equal(a, b)"),
        (lambda: claim(less(0, x), over={x: real}, given=[True]), "less(a, b)"),
        (lambda: claim(less(x, z), over={x: real}), "z has no domain"),
        (lambda: claim(less(airyai(x), 1), over={x: real}), "airyai is not supported"),
        (lambda: claim(less(Function("f")(x), 1), over={x: real}), "f is not supported"),
        (lambda: claim(equal(Integral(x, x), x**2 / 2), over={x: real}), "both of its limits"),
        (lambda: claim(equal(x), over={x: real}), "two sides"),
        (lambda: claim(equal("x", x), over={x: real}), "SymPy expression"),
        (lambda: claim(less(x, z), over={x: between(0, z), z: positive}), "List z earlier"),
        (lambda: claim(less(0, signed), over={signed: real}), "assumptions"),
        (lambda: claim(less(0, signed), over={signed: positive}), "assumptions"),
        (lambda: claim(equal(Integral(signed, (signed, -1, 1)), 0)), "assumptions"),
        (lambda: claim(less(0, IndexedBase("y", positive=True)[1])), "assumptions"),
        (lambda: claim(less(reduce(lambda e, _: sin(e), range(70), x), 1), over={x: real}), "nested"),
        (lambda: claim(computes(lambda value: value, x), over={x: real}), "lambda x:"),
        (lambda: check(counterexample(claim(less(1, x), over={x: positive}), at={x: 0})), "outside"),
        (lambda: check(claim(less(1, 2)), digits=0), "digits must be"),
        (lambda: check(less(1, 2)), "takes a claim"),
        (lambda: bool(claim(less(2, 1))), "assert check"),
    ],
)
def test_invalid_argument_error_names_the_fix(build_claim, expected_message):
    with pytest.raises(InvalidInput) as error:
        build_claim()
    assert expected_message in str(error.value)
