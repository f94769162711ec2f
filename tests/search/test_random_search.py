from claim_tables import parse_claim

from poolproof.generation.sampler import DomainSampler
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget
from poolproof.search.random_search import RandomSearch


def test_search_finds_a_narrow_region_of_failure():
    target = parse_claim("1 < 1 + (a - 13/7)**2 + (b - 29/11)**2 - 10**-6 | a:p b:p")
    sampler = DomainSampler(target, Evaluator(WorkBudget(1e8)), {})
    search = RandomSearch(sampler, list(target.relation.sides), target.relation.sign, seed=0)
    points = [point for approximations in search.find_minimal_margins() for point in approximations]
    assert min((float(p["a"]) - 13 / 7) ** 2 + (float(p["b"]) - 29 / 11) ** 2 for p in points) < 1e-6
