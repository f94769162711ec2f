"""The search for a counterexample beyond the examples: z3's countermodel, least margins, special points."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from sympy import Expr, S

from poolproof.claims.relations import Chain, Sign
from poolproof.engine.example_result import ExampleResult, Obstacle, Status
from poolproof.engine.margin_minimization import minimize_margin
from poolproof.engine.runner import ClaimRunner
from poolproof.engine.tangency import detect_tangency
from poolproof.generation.points import Point, count_entries, from_sympy, is_simple
from poolproof.generation.selectors import select_exact
from poolproof.ir.matrix_shapes import COLUMN, ROW
from poolproof.ir.nodes import substitute_variable
from poolproof.ir.traversal import get_free_symbols
from poolproof.numerics.precision import BudgetExceededError
from poolproof.prover.prove import ProofResult
from poolproof.search.poles import find_inexact_pole
from poolproof.search.random_search import RandomSearch
from poolproof.search.special_points import generate_special_points

SEARCH_SHARE = 1 / 10
EQUALITY_SEARCH_RATIO = 1 / 16
"""Of the work on the examples. Analytic sides that agree at every example seldom differ anywhere."""
MATRIX_SEARCH_SHARE = 1 / 20
"""Whatever the relation is: an equation of matrices fails where one is singular, which no example is."""
MIN_SEARCH_WORK = 8000
WORK_PER_ENTRY = 5
"""Of building a point, which for a large array costs as much as the comparison."""
MAX_COUNTERMODEL_INTERVALS = 4


def search_counterexample(runner: ClaimRunner, relation: Chain, proof: ProofResult) -> ExampleResult | None:
    """A confirmed failure, an unresolved tie, or None."""
    tie, work = None, runner.work_unit * SEARCH_SHARE
    if runner.sampler.dimensions:
        work = runner.work_unit * MATRIX_SEARCH_SHARE
    elif relation.sign is Sign.EQUAL and not runner.comparator.is_cheap:
        work = runner.budget.spent * EQUALITY_SEARCH_RATIO + MIN_SEARCH_WORK
    with runner.budget.allocate(work), suppress(BudgetExceededError):
        for result in map(runner.confirm_failure, _compare_candidates(runner, relation, proof)):
            if result.is_failure:
                return result
            if result.obstacle is Obstacle.TIE:
                tie = tie or result
            if runner.budget.is_exhausted:
                break
    return tie


def select_first_entry(expr: Expr) -> Expr:
    """A matrix side is lowered to its entry at `ROW` and `COLUMN`. A scalar is unchanged."""
    for index in sorted(get_free_symbols(expr) & {ROW, COLUMN}, key=str):
        expr = substitute_variable(expr, index, S.Zero)
    return expr


def _compare_points(runner: ClaimRunner, points: Iterable[Point | None]) -> Iterator[ExampleResult]:
    for point in points:
        if point is not None and runner.generator.register_point(point):
            runner.budget.spent += WORK_PER_ENTRY * count_entries(point)
            result = runner.compare_at(point)
            # At an extreme point, a tie only shows that the precision is too low.
            if result.obstacle is not Obstacle.TIE or is_simple(point):
                yield result


def _compare_candidates(runner: ClaimRunner, relation: Chain, proof: ProofResult) -> Iterator[ExampleResult]:
    sampler = runner.sampler
    sides = [select_first_entry(side.expr) for side in runner.comparator.sides]
    operations = [condition.expr for side in runner.comparator.sides for condition in side.conditions]
    compare_points = partial(_compare_points, runner)
    if proof.countermodel:
        selectors = {
            name: select_exact(from_sympy(value)) for name, value in proof.countermodel.values.items()
        }
        yield from compare_points(
            sampler.build_point(selectors, interval_index=index)
            for index in range(MAX_COUNTERMODEL_INTERVALS)
        )
    if (interior := sampler.build_point({})) is not None:
        yield runner.compare_at(interior, exact_difference=True)
    unscoped = [c.expr for side in runner.comparator.sides for c in side.conditions if not c.is_scoped]
    if point := find_inexact_pole(sampler, [*sides, *unscoped]):
        reason = "or within rounding of it, a side is undefined at a point that has no exact form"
        yield ExampleResult(Status.UNDECIDED, point, reason=reason, obstacle=Obstacle.TIE)
    special_points = generate_special_points(sampler, [*sides, *operations])
    if sampler.dimensions:
        # The float64 backend, on which the other searches rely, has no matrices.
        yield from compare_points(special_points)
        if relation.sign is not Sign.EQUAL:
            yield from minimize_margin(sampler, runner.settings.seed, compare_points)
        return
    if relation.sign is Sign.EQUAL:
        # An equation that holds at generic points fails at special ones, and its search has little work.
        yield from compare_points(special_points)
    for points in RandomSearch(sampler, sides, relation.sign, runner.settings.seed).find_minimal_margins():
        yield from compare_points(points[-1:] if relation.sign is Sign.EQUAL else points)
        if (
            relation.sign is Sign.LESS
            and points
            and (result := detect_tangency(points[-1], sampler, runner.compare_at))
        ):
            yield result
    yield from compare_points(special_points)
