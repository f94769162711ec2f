"""Generated claims, whose truth is known by construction."""

import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sympy import Derivative, Integral, Limit, Rational, Subs, atan, cos, exp, log, oo, sin, sqrt, symbols

from poolproof import at_most, between, check, claim, equal, less, positive

pytestmark = pytest.mark.slow

x, t = symbols("x t")
FOR_X = {x: between(Rational(1, 4), 4)}
fractions = st.builds(Rational, st.integers(1, 9), st.integers(1, 4))
signed = st.builds(Rational, st.integers(-6, 6), st.integers(1, 3))
UNARY = [
    sqrt,
    atan,
    sympy.erf,
    sympy.tanh,
    lambda u: 1 / u,
    lambda u: u**2,
    lambda u: log(1 + u),
    lambda u: exp(-atan(u)),
    lambda u: 2 + sin(atan(u) * 5),
    lambda u: sympy.gamma(1 + atan(u)),
]
BINARY = [sympy.Add, sympy.Mul, lambda a, b: a / (a + b), lambda a, b: a ** (1 + cos(atan(b)))]
# Each is smooth and positive wherever x is positive.
formulas = st.recursive(
    st.just(x) | fractions.map(lambda c: c * x),
    lambda inner: (
        st.builds(lambda f, u: f(u), st.sampled_from(UNARY), inner)
        | st.builds(lambda f, a, b: f(a, b), st.sampled_from(BINARY), inner, inner | fractions)
    ),
    max_leaves=3,
)
IDENTITIES = [
    lambda u, w: (log(u * w), log(u) + log(w)),
    lambda u, w: ((u + w) ** 2, u**2 + 2 * u * w + w**2),
    lambda u, w: (atan(u) + atan(1 / u), sympy.pi / 2),
    lambda u, w: (sympy.Max(u, w, evaluate=False) * 2, u + w + abs(u - w)),
    lambda u, w: (Integral(Derivative(u.subs(x, t), t), (t, 1, x)) + u.subs(x, 1), u),
    lambda u, w: (Integral(u * exp(-w * t), (t, 0, oo)), u / w),
    lambda u, w: (Limit((1 + atan(u) / t) ** t, t, oo), exp(atan(u))),
    lambda u, w: (Subs(Derivative(t**3, t), t, u), 3 * u**2),
]
identities = st.builds(
    lambda build_sides, u, w: build_sides(u, w), st.sampled_from(IDENTITIES), formulas, formulas
)


def check_relation(relation, over=FOR_X):
    return check(claim(relation, over=over), examples=6)


@settings(max_examples=60)
@given(formulas, fractions)
def test_mpmath_and_arb_agree_with_sympy(formula, point):
    value = Rational(str(formula.subs(x, point).evalf(45)))
    tolerance = value / 10**40
    result = check_relation(less(value - tolerance, Subs(formula, x, point), value + tolerance), over={})
    assert result.verdict.holds
    assert result.by_mpmath == 1


@settings(max_examples=50)
@given(identities)
def test_true_identity_holds(sides):
    assert check_relation(equal(*sides)).verdict.holds


@settings(max_examples=50)
@given(identities, st.integers(0, 40), formulas)
def test_perturbed_identity_is_refuted(sides, digit, shape):
    left, right = sides
    assume(right != 0)
    assert check_relation(equal(left, right * (1 + (1 + atan(shape)) / 10**digit))).verdict == "refuted"


@settings(max_examples=40)
@given(signed, signed, signed, st.booleans())
def test_only_true_inequalities_are_proved(root, floor, centre, is_strict):
    side = sympy.expand((x - root) ** 2 * (1 + (x - centre) ** 2) + floor * (1 + (x - centre) ** 2))
    # Over x > 0 the first factor's infimum is reached only if the root is inside.
    least = floor if root > 0 else floor + root**2
    is_true = least > 0 or (least == 0 and not (is_strict and root > 0))
    result = check_relation((less if is_strict else at_most)(0, side), over={x: positive})
    assert result.verdict == ("proved" if is_true else "refuted")


@settings(max_examples=30)
@given(signed, signed)
def test_divergence_follows_the_powers_at_the_ends(at_zero, extra):
    mass = Integral(t**at_zero * (1 + t) ** extra, (t, 0, oo))
    converges = at_zero > -1 and at_zero + extra < -1
    assert check_relation(equal(mass, oo), over={}).verdict == ("refuted" if converges else "proved")
    assert check_relation(less(mass, oo), over={}).verdict == ("proved" if converges else "refuted")


@settings(max_examples=30)
@given(signed, signed, fractions)
def test_limit_follows_the_degrees(numerator_degree, denominator_degree, scale):
    value = (
        oo if numerator_degree > denominator_degree else 0 if numerator_degree < denominator_degree else scale
    )
    limit = Limit(scale * (t + x) ** numerator_degree / (t + log(t)) ** denominator_degree, t, oo)
    assert check_relation(equal(limit, value)).verdict == "proved"
    assert check_relation(equal(limit, 0 if value else scale)).verdict == "refuted"
