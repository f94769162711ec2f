"""The one path to a verdict: examples, proof, search and shrinking."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

from poolproof.claims.claim import Claim, mark_used, parse_point
from poolproof.claims.printing import format_point
from poolproof.claims.relations import Chain, Computes, SamplesFrom, Sign
from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.engine.counterexample_search import search_counterexample
from poolproof.engine.error_maximization import ErrorSearch
from poolproof.engine.evaluation_step import build_evaluation_step
from poolproof.engine.example_result import ExampleResult, Obstacle, Status
from poolproof.engine.formatting import format_values
from poolproof.engine.internal_errors import InconsistencyError, guard_internal_errors
from poolproof.engine.reference_check import Coverage
from poolproof.engine.runner import ClaimRunner
from poolproof.engine.sampler_comparison import SamplerComparator
from poolproof.engine.shrinking import shrink_counterexample
from poolproof.engine.statistics import RunStatistics
from poolproof.errors import InvalidInput
from poolproof.generation.points import convert_point, is_simple
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.matrix_shapes import MAX_DIMENSION
from poolproof.numerics.precision import BudgetExceededError, get_precision_bits, working_precision
from poolproof.prover.prove import ProofResult, prove_claim
from poolproof.prover.steps import format_steps
from poolproof.settings import Settings, UndefinedPolicy, default_seed

MAX_INITIAL_UNDECIDED = 24
MAX_UNDECIDED_PER_DECIDED = 5
"""Beyond these two, more examples would spend the budget without deciding enough of them."""
MIN_DECIDED_PER_SKIPPED = 3
"""With more skipped examples, a side is undefined on a part of a stated domain, not just on its boundary."""
MAX_PERTURBED_FRACTION = 3 / 4
"""Of the examples of `computes`. Half are moderate, where correct code for an ill-conditioned formula needs
no perturbation. Above this fraction, the tolerance on the inputs would let faulty code pass too."""
SHRINKING_SHARE = 1 / 10


def check(
    claim: Claim,
    examples: int = 100,
    digits: int = 50,
    *,
    seed: int | None = None,
    at: Mapping[Any, Any] | None = None,
) -> Result:
    """Test the claim at `examples` exact points, to `digits` digits, and try to prove it.

    With `at`, a value for each symbol or name, test that one point only.
    """
    if not isinstance(claim, Claim):
        raise InvalidInput(
            f"check() takes a claim, as in check(claim(equal(a, b), over=...)), not {claim!r}."
        )
    mark_used(claim)
    if at is not None and claim.false_at is not None:
        raise InvalidInput("A counterexample has its own point, so check() takes no `at` for it.")
    fixed_values = () if at is None else tuple(parse_point(claim, at).items())
    seed = default_seed.get() if seed is None else seed
    return run_claim(claim, Settings(examples=examples, digits=digits, seed=seed, at=fixed_values))


def run_claim(claim: Claim, settings: Settings) -> Result:
    start = perf_counter()
    with working_precision(get_precision_bits(settings.digits)):
        result = guard_internal_errors(partial(_decide_claim, claim, settings))
    return replace(result, statement=repr(claim), latex=claim.latex, seconds=perf_counter() - start)


def sample_results(claim: Claim, settings: Settings) -> Iterator[ExampleResult]:
    """The result at each example, failures included, while the budget lasts. It gives no verdict."""
    precision = working_precision(get_precision_bits(settings.digits))
    with precision:
        try:
            examples = islice(ClaimRunner(claim, settings).run_examples(), settings.examples)
        except EvaluationError, BudgetExceededError:
            return
    while True:
        with precision:
            example = next(examples, None)
        if example is None:
            return
        yield example[1]


def _decide_claim(claim: Claim, settings: Settings) -> Result:
    try:
        runner = ClaimRunner(claim, settings)
        return _decide_relation(runner) if claim.false_at is None else _decide_counterexample(runner)
    except (EvaluationError, BudgetExceededError) as error:
        code = (
            ReasonCode.BUDGET_EXCEEDED if isinstance(error, BudgetExceededError) else ReasonCode.UNSUPPORTED
        )
        return Result(Verdict.UNDECIDED, f"The claim could not be prepared: {error}.", reason_code=code)


def _decide_relation(runner: ClaimRunner) -> Result:
    relation = runner.claim.relation
    statistics = RunStatistics(
        runner.sampler.caps, perturbed_count=0 if isinstance(relation, Computes) else None
    )
    failure, unresolved = _test_examples(runner, statistics)
    statistics.has_reduced_exponent = runner.max_exponent < runner.settings.max_exponent
    is_thorough = runner.settings.is_thorough and not runner.sampler.has_fixed_values
    # A sampler has no proof, and no margin that a search could follow.
    is_thorough &= not isinstance(runner.claim.relation, SamplesFrom)
    # A decided example shows that the domain is not empty, which the prover relies on.
    may_hold = statistics.decided_count and not (failure and failure.is_rigorous)
    proof = prove_claim(runner.claim) if is_thorough and may_hold else ProofResult()
    statistics.has_solver_timeout = proof.timed_out
    if is_thorough and may_hold and not failure and runner.generator.finite_domain is None:
        match relation:
            case Chain():
                found = search_counterexample(runner, relation, proof)
                failure, unresolved = (
                    (found, None) if found and found.is_failure else (None, unresolved or found)
                )
            case Computes():
                search = ErrorSearch(runner, relation)
                failure, statistics.incomplete_stage = search.find_failure(), search.incomplete_stage
    if proof.is_proved and failure:
        point = format_point(convert_point(failure.point))
        raise InconsistencyError(f"a proof by {proof.description} disagrees with the numerics at {point}")
    if proof.is_proved:
        result = statistics.build_result(Verdict.PROVED, ReasonCode.PROOF, f"By {proof.description}.")
        return replace(result, proof_steps=format_steps(proof.facts, proof.placeholders, runner.claim.over))
    if failure:
        return _build_refutation(runner, failure, statistics)
    if obstacle := _find_undecided_reason(runner, statistics, proof, unresolved):
        return statistics.build_result(Verdict.UNDECIDED, *obstacle)
    return statistics.build_result(
        Verdict.TESTED, ReasonCode.EXAMPLES_HOLD, _describe_test(runner, statistics, proof)
    )


def _test_examples(
    runner: ClaimRunner, statistics: RunStatistics
) -> tuple[ExampleResult | None, ExampleResult | None]:
    """The first confirmed failure, and the first undecided simple point: just where claims tend to fail."""
    failure = unresolved = None
    for example, result in runner.run_examples():
        statistics.record_result(result)
        if result.is_failure:
            failure = result
            break
        if result.status is Status.HOLDS:
            runner.reference.submit_example(result, example.is_moderate)
        if result.status is Status.UNDECIDED and example.is_planned and is_simple(example.point):
            unresolved = unresolved or result
        if statistics.decided_count >= runner.settings.examples and not example.is_planned:
            break
        missed_count = statistics.undecided_reasons.total() + statistics.skipped_reasons.total()
        if missed_count > MAX_INITIAL_UNDECIDED + MAX_UNDECIDED_PER_DECIDED * statistics.decided_count:
            break
    statistics.coverage_counts += runner.reference.finish_examples()
    return failure, unresolved


def _find_undecided_reason(
    runner: ClaimRunner, statistics: RunStatistics, proof: ProofResult, unresolved: ExampleResult | None
) -> tuple[ReasonCode, str] | None:
    decided_count, skipped_count = statistics.decided_count, statistics.skipped_reasons.total()
    domain = runner.generator.finite_domain
    required_count = runner.settings.examples if domain is None else max(1, len(domain) - skipped_count)
    if not decided_count and not statistics.undecided_reasons and not skipped_count:
        reason = "No point was found that meets the conditions, so the domain may be empty"
        if runner.sampler.dimensions:
            reason += f", or need a matrix dimension above the limit of {MAX_DIMENSION}"
        return ReasonCode.EMPTY_DOMAIN, f"{reason}."
    # A false equation fails at generic points, so a boundary point of an inferred domain decides nothing.
    relation = runner.claim.relation
    is_equation = isinstance(relation, Chain) and relation.sign == Sign.EQUAL
    is_domain_inferred = runner.settings.undefined_policy is UndefinedPolicy.SKIP_WITH_DIVERGENT
    if unresolved and not (is_equation and is_domain_inferred):
        point = format_point(convert_point(unresolved.point))
        return ReasonCode.UNDECIDED_POINT, _format_sentence(
            f"At {point}, {unresolved.reason}" if point else unresolved.reason
        )
    is_domain_stated = runner.settings.undefined_policy is UndefinedPolicy.SKIP
    if skipped_count and (
        not decided_count or (is_domain_stated and MIN_DECIDED_PER_SKIPPED * skipped_count > decided_count)
    ):
        return (
            ReasonCode.UNDEFINED,
            f"On a part of the domain, {statistics.skipped_reasons.most_common(1)[0][0]}.",
        )
    if decided_count < required_count:
        if statistics.undecided_reasons:
            obstacle, cause = statistics.undecided_reasons.most_common(1)[0][0]
        elif runner.budget.is_exhausted:
            obstacle, cause = Obstacle.BUDGET, str(BudgetExceededError())
        else:
            obstacle, cause = Obstacle.NO_METHOD, "no more points were found in the domain"
        code = ReasonCode.BUDGET_EXCEEDED if obstacle is Obstacle.BUDGET else ReasonCode.TOO_FEW_EXAMPLES
        return code, f"Only {decided_count} of {required_count} examples were decided: {cause}."
    if (statistics.perturbed_count or 0) > MAX_PERTURBED_FRACTION * decided_count:
        return (
            ReasonCode.INPUT_TOLERANCE,
            "The tolerance on the inputs is too wide to tell correct code from faulty code. "
            "Raise `digits`, or widen the domain.",
        )
    if statistics.incomplete_stage:
        return (
            ReasonCode.BUDGET_EXCEEDED,
            f"The search over {statistics.incomplete_stage} was cut short: {BudgetExceededError()}.",
        )
    if proof.countermodel and proof.countermodel.is_certain:
        return (
            ReasonCode.IRRATIONAL_COUNTERMODEL,
            "z3 finds it false at an irrational point, which could not be written down exactly.",
        )
    return None


def _describe_test(runner: ClaimRunner, statistics: RunStatistics, proof: ProofResult) -> str:
    count = statistics.decided_count
    # `computes` skips a point that rounds out of the domain, where the formula does have a value.
    if statistics.skipped_reasons and not isinstance(runner.claim.relation, Computes):
        points = f"the {count} examples where both sides had a value"
    elif runner.generator.finite_domain is None:
        points = f"{count} examples"
    elif runner.generator.is_truncated:
        points = f"all {count} points with small dimensions"
    else:
        points = "its one point" if count == 1 else f"all {count} points of its domain"
    sentences = [f"It held at {points}, which is not a proof.", statistics.describe_gaps()]
    if isinstance(runner.comparator, SamplerComparator):
        sentences.insert(1, runner.comparator.describe_power())
    if statistics.has_reduced_exponent:
        sentences.append("Extreme values were too costly, so the later examples are moderate.")
    if proof.timed_out:
        sentences.append("The search for a proof was cut short by its time limit.")
    return " ".join(filter(None, sentences))


def _build_refutation(runner: ClaimRunner, failure: ExampleResult, statistics: RunStatistics) -> Result:
    if runner.settings.reports_witness and not runner.sampler.has_fixed_values:
        compare_at = partial(runner.compare_at, exact_difference=failure.used_exact_difference)
        with runner.budget.allocate(runner.work_unit * SHRINKING_SHARE):
            simplest = shrink_counterexample(failure, runner.generator, compare_at)
        if simplest is not failure and (simplest := runner.confirm_failure(simplest)).is_failure:
            failure = simplest
    if failure.status is Status.UNDEFINED:
        code = ReasonCode.UNDEFINED
    else:
        code = ReasonCode.DIVERGENT if runner.is_divergent(failure) else ReasonCode.RELATION_FAILS
    is_confirmed = runner.reference.check_witness(failure, runner.settings.reports_witness)
    statistics.coverage_counts[Coverage.FULL] += is_confirmed
    result = statistics.build_result(Verdict.REFUTED, code, _describe_failure(failure, is_confirmed))
    values = format_values(failure.values) if isinstance(runner.claim.relation, Chain) else ()
    return replace(
        result,
        witness=convert_point(runner.build_witness(failure)),
        has_float_witness=isinstance(runner.claim.relation, Computes),
        values=values,
        digits=None,
    )


def _describe_failure(failure: ExampleResult, is_confirmed: bool) -> str:
    evidence = " and ".join(evidence.value for evidence in failure.evidence)
    abstention = "" if is_confirmed else " The mpmath reference abstained."
    return f"{_format_sentence(failure.reason)} Confirmed by {evidence}.{abstention}"


def _format_sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _decide_counterexample(runner: ClaimRunner) -> Result:
    """The claim is that the relation fails at its fixed point."""
    if (example := next(runner.run_examples(), None)) is None:
        raise InvalidInput("The conditions of the claim do not hold, so nothing is a counterexample to it.")
    result = example[1]
    build_result = partial(Result, values=format_values(result.values))
    if result.status is Status.UNDECIDED:
        reason = f"At the given point, {result.reason}."
        return build_result(Verdict.UNDECIDED, reason, undecided=1, reason_code=ReasonCode.UNDECIDED_POINT)
    is_confirmed = runner.reference.check_witness(result, runner.settings.reports_witness)
    build_result = partial(build_result, examples=1, by_mpmath=int(is_confirmed))
    if result.is_failure:
        verdict = Verdict.PROVED if result.is_rigorous else Verdict.TESTED
        return build_result(
            verdict,
            _describe_failure(result, is_confirmed),
            proof_steps=(build_evaluation_step(result),) if result.is_rigorous else (),
            reason_code=ReasonCode.COUNTEREXAMPLE_FAILS,
        )
    reason = "The claim holds at this point, so the point is no counterexample."
    return build_result(
        Verdict.REFUTED,
        reason,
        witness=convert_point(result.point),
        reason_code=ReasonCode.COUNTEREXAMPLE_HOLDS,
    )
