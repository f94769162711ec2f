import pytest
from claim_tables import parse_claim
from sympy import IndexedBase, Max, Rational, Sum, exp, log, symbols

from poolproof import at_most, between, check, claim, equal, integer, less, natural, real, simplex, vector
from poolproof.claims.results import ReasonCode

j, k, n = symbols("j k n")
y = IndexedBase("y")
mean = Sum(y[j], (j, 1, n)) / n
variance = Sum((y[k] - mean) ** 2, (k, 1, n)) / n


def check_over(relation, domain):
    return check(claim(relation, over={n: natural, y: domain}, given=[at_most(1, n)]), examples=20)


@pytest.mark.parametrize(("bound", "least_length"), [(9, 11), pytest.param(30, 32, marks=pytest.mark.slow)])
def test_outlier_refutes_a_bound_on_standard_deviations(bound, least_length):
    result = check_over(at_most((y[1] - mean) ** 2, bound * variance), vector(real, n))
    assert (result.verdict, result.witness["n"]) == ("refuted", least_length)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("relation", "domain"),
    [
        (at_most(exp(mean), Sum(exp(y[j]), (j, 1, n)) / n), vector(between(-5, 5), n)),
        (at_most(-Sum(y[j] * log(y[j]), (j, 1, n)), log(n)), simplex(n)),
        (equal(mean, 1 / n), simplex(n)),
        (at_most(y[1], Max(y[1] ** 2, 0)), vector(integer, n)),
    ],
)
def test_true_vector_claim_is_tested(relation, domain):
    assert check_over(relation, domain).verdict == "tested"


def test_witness_on_a_simplex_sums_to_one():
    result = check_over(less(Rational(1, 4), Sum(y[j] ** 2, (j, 1, n))), simplex(n))
    assert result.witness == {"n": 4, "y": (Rational(1, 4),) * 4}


@pytest.mark.parametrize("line", ["0 < 1/(x - cos(x))**2 | x:r", "0 < 1/(x**5 - x - 1)**2 | x:p"])
def test_pole_without_an_exact_form_blocks_a_pass(line):
    result = check(parse_claim(line), examples=10)
    assert (result.verdict, result.reason_code) == ("undecided", ReasonCode.UNDECIDED_POINT)
