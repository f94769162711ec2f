"""The test oracle: a verdict against the reference evaluator, at the witness or on a grid of points."""

from enum import Enum, auto
from functools import partial
from math import inf

from sympy import Add, Function, Mul, Rational, S, oo

from poolproof import Verdict
from poolproof.claims.domains import Simplex
from poolproof.claims.relations import Sign
from poolproof.claims.results import ReasonCode
from poolproof.ir.traversal import OPERATORS, get_free_symbols, get_subexpressions
from poolproof.reference.evaluation import AbstentionError, ReferenceEvaluator, UndefinedError

GRID = (*map(S, (0, 1, -1, 2, -2, 3, -3, -7, 10)), *(Rational(p, 6) for p in (3, -3, 2, -2, 14, -14, 9)))
POINT_COUNT = 24
OPERATOR_POINT_COUNT = 6
GRID_BITS = 80
WITNESS_BITS = (80, 400, 4000)
"""A tie at a witness must persist at each precision that the reference can afford."""
WORK = 3e5
ERROR_FACTOR = 10**6
"""A gap counts only if it is this many times the reference's error, which is an estimate."""
TESTED_TOLERANCE = 1e-12
"""`tested` says nothing of a relative gap beyond the digits compared."""
POLE_MAGNITUDE = 1e15


class Truth(Enum):
    HOLDS = auto()
    FAILS = auto()
    UNDEFINED = auto()
    TIE = auto()
    """The sides agree to the working precision, but not exactly."""
    UNKNOWN = auto()


def estimate_value(expr, point, bits):
    return ReferenceEvaluator(point, WORK).estimate_value(expr, bits)


def compare_sides(sign, left, right, point, bits, tolerance):
    if {left, right} & {oo, -oo}:
        low, high = (estimate_value(side, point, bits) for side in (left, right))
        if any(side.error * ERROR_FACTOR > abs(side.value) or side.is_heuristic for side in (low, high)):
            return Truth.UNKNOWN
        is_accepted = sign.accepts_sign((low.value < high.value) - (low.value > high.value))
        return Truth.HOLDS if is_accepted else Truth.FAILS
    gap = estimate_value(Add(right, Mul(-1, left, evaluate=False), evaluate=False), point, bits)
    if gap.is_heuristic and (abs(gap.value) == inf or 0 < abs(gap.value) < 2.0 ** -(bits // 2)):
        # The reference gives an infinite limit as a large finite number, and a zero derivative as noise.
        return Truth.UNKNOWN
    if gap.value == gap.error == 0 and not gap.is_heuristic:
        return Truth.HOLDS if sign.accepts_sign(0) else Truth.FAILS
    if abs(gap.value) <= gap.error * ERROR_FACTOR:
        return Truth.TIE if gap.error < 2.0**-40 and abs(gap.value) <= 8 * gap.error else Truth.UNKNOWN
    if sign.accepts_sign(1 if gap.value > 0 else -1):
        return Truth.HOLDS
    scale = abs(estimate_value(left, point, bits).value)
    return Truth.FAILS if abs(gap.value) > tolerance * scale else Truth.UNKNOWN


def evaluate_chain(chain, point, bits=GRID_BITS, tolerance=0):
    try:
        truths = {compare_sides(chain.sign, *link, point, bits, tolerance) for link in chain.links}
    except UndefinedError:
        return Truth.UNDEFINED
    except AbstentionError:
        return Truth.UNKNOWN
    return next(truth for truth in (Truth.FAILS, Truth.UNKNOWN, Truth.TIE, Truth.HOLDS) if truth in truths)


def draw_entry(interval, point, random):
    """A member of `interval`, or None if no attempt gives one."""
    for _ in range(20):
        value = random.choice(GRID) if random.random() < 0.75 else Rational(random.randint(-500, 500), 97)
        if (value.is_Integer or not interval.is_integer) and all(
            evaluate_chain(bound, point) is Truth.HOLDS for bound in interval.get_constraints(value)
        ):
            return value
    return None


def draw_point(claim, random):
    """A point that certainly satisfies `over` and `given`, or None."""
    point = {}
    for symbol, domain in claim.over.items():
        length = int(point[domain.shape[0]]) if domain.shape else 1
        entries = tuple(draw_entry(domain.entries, point, random) for _ in range(length))
        if None in entries or not entries:
            return None
        if isinstance(domain, Simplex):
            entries = tuple(entry / sum(entries) for entry in entries)
        point[symbol] = entries if domain.shape else entries[0]
    return point if all(evaluate_chain(chain, point) is Truth.HOLDS for chain in claim.given) else None


def find_failing_point(claim, random, tolerance):
    has_operator = any(side.has(*OPERATORS) for side in claim.relation.sides)
    points = (draw_point(claim, random) for _ in range(2 * POINT_COUNT))
    distinct = {tuple(point.values()): point for point in points if point is not None}
    for point in list(distinct.values())[: OPERATOR_POINT_COUNT if has_operator else POINT_COUNT]:
        evaluate = partial(evaluate_chain, claim.relation, point, tolerance=tolerance)
        if (truth := evaluate()) in (Truth.FAILS, Truth.UNDEFINED) and evaluate(2 * GRID_BITS) is truth:
            return f"{truth.name} at {point}"
    return None


def has_rounded_pole(claim, point):
    """Whether a subexpression is huge and unstable, as tan(pi/2) and an infinite limit are in mpmath."""
    for part in {part for side in claim.relation.sides for part in get_subexpressions(side)}:
        if (part.is_Pow or isinstance(part, (Function, *OPERATORS))) and get_free_symbols(part) <= set(point):
            try:
                estimate = estimate_value(part, point, GRID_BITS)
            except UndefinedError, AbstentionError:
                continue
            if estimate.error > POLE_MAGNITUDE:
                return True
    return False


def review_witness(claim, result):
    point = {symbol: result.witness[str(symbol)] for symbol in claim.over}
    conditions = [*claim.given]
    for symbol, domain in claim.over.items():
        conditions += domain.get_constraints(symbol)
    if any(evaluate_chain(chain, point) in (Truth.FAILS, Truth.UNDEFINED) for chain in conditions):
        return f"the witness {point} is outside the domain"
    is_undefined = result.reason_code is ReasonCode.UNDEFINED
    accepted = {Truth.HOLDS} if claim.relation.sign is Sign.LESS else {Truth.HOLDS, Truth.TIE}
    if is_undefined:
        accepted = {Truth.HOLDS, Truth.TIE, Truth.FAILS}
    for bits in WITNESS_BITS:
        truth = evaluate_chain(claim.relation, point, bits)
        if truth is Truth.UNKNOWN and bits > WITNESS_BITS[0]:
            break
        if truth not in accepted:
            return None
    if is_undefined:
        # A guard whose sides tie to rounding selects an arbitrary arm of a Piecewise.
        is_heuristic = any(
            estimate_value(s, point, WITNESS_BITS[0]).is_heuristic for s in claim.relation.sides
        )
        return None if is_heuristic or has_rounded_pole(claim, point) else f"each side is defined at {point}"
    return f"the relation holds at {point}"


def find_contradiction(claim, result, random):
    """How the reference contradicts `result`, or None if it does not."""
    match result.verdict:
        case Verdict.PROVED:
            return find_failing_point(claim, random, 0)
        case Verdict.TESTED:
            return find_failing_point(claim, random, TESTED_TOLERANCE)
        case Verdict.REFUTED:
            return review_witness(claim, result)
    return None
