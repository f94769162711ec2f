from itertools import islice, product

import pytest
from claim_tables import parse_claim
from flint import fmpq
from sympy import IndexedBase, Symbol, pi, symbols

from poolproof import at_most, between, claim, natural, observed, vector
from poolproof.generation.enumeration import enumerate_domain
from poolproof.generation.examples import ExampleGenerator
from poolproof.generation.points import convert_point
from poolproof.generation.sampler import DomainSampler
from poolproof.generation.selectors import select_boundary
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget
from poolproof.search.special_points import generate_special_points
from poolproof.settings import Settings

n, y = symbols("n"), IndexedBase("y")


def build_sampler(claim):
    return DomainSampler(claim, Evaluator(WorkBudget(1e8)), {})


def generate_points(sampler, count=40):
    examples = ExampleGenerator(sampler, Settings(), is_cheap=True).generate_examples(lambda: 12)
    return [convert_point(example.point) for example in islice(examples, count)]


@pytest.mark.parametrize(
    "conditions",
    [
        "a < b",
        "a**2 + b**2 <= 1",
        "Abs(a - b) < 10**-9",
        "1 < a*b; a < 0",
        "b == 2*a + 1",
        "exp(a) < b; b < 2",
    ],
)
def test_examples_satisfy_conditions_in_sympy(conditions):
    target = parse_claim(f"a < b | a:r b:r | {conditions}")
    points = generate_points(build_sampler(target))
    assert len(points) == 40
    for point, condition in product(points, target.given):
        left, right = (
            side.subs({Symbol(name): value for name, value in point.items()}) for side in condition.sides
        )
        assert condition.sign.accepts_sign(int(bool(right > left)) - int(bool(right < left)))


def test_enumeration_equals_brute_force():
    sampler = build_sampler(parse_claim("k < n | k:n n:n | k <= n; n <= 5"))
    expected = [{"k": k, "n": n} for k in range(6) for n in range(k, 6)]
    assert enumerate_domain(sampler, 100) == expected
    assert enumerate_domain(sampler, 20) is None


def test_closed_irrational_bound_is_selected_exactly():
    sampler = build_sampler(parse_claim("a < 2 | a:p | a <= pi/2"))
    assert sampler.build_point({}, select_boundary(1, 12)) == {"a": pi / 2}


def test_vector_membership_checks_length_and_entries():
    sampler = build_sampler(claim(at_most(0, y[1]), over={n: natural, y: vector(between(0, 1), n)}))
    half = fmpq(1, 2)
    assert sampler.contains({"n": fmpq(2), "y": (half, half)})
    assert not sampler.contains({"n": fmpq(3), "y": (half, half)})
    assert not sampler.contains({"n": fmpq(2), "y": (half, fmpq(1))})
    assert not sampler.contains({"n": fmpq(1), "y": half})


def test_observed_data_is_the_only_point():
    assert generate_points(build_sampler(claim(at_most(0, y[1]), over={y: observed([3, 4])}))) == [
        {"y": (3, 4)}
    ]


def test_special_points_include_roots_and_diagonals():
    target = parse_claim("0 < (17*a - 5)*(a - b) | a:r b:r")
    points = list(generate_special_points(build_sampler(target), list(target.relation.sides)))
    assert any(point["a"] == fmpq(5, 17) for point in points)
    assert any(point["a"] == point["b"] != 0 for point in points)
