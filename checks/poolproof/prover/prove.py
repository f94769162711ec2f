"""The proof driver: eliminate the operators of each side, decide the sign of each difference, and
discharge the definedness conditions of the sides as written.

A proof is vacuous on an empty domain, so the caller must also test a point of the domain.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from sympy import Expr, S, Symbol, log, oo

from poolproof.claims.claim import Claim
from poolproof.claims.relations import Chain, Sign
from poolproof.ir.definedness import collect_conditions
from poolproof.ir.exceptions import EvaluationError
from poolproof.ir.lowering import lower
from poolproof.ir.matrix_shapes import has_matrices
from poolproof.ir.nodes import INFINITIES, IntegralNode, SignSwitch, apply_function
from poolproof.ir.traversal import contains_node, get_free_symbols, get_subexpressions
from poolproof.prover.answers import UNKNOWN, Countermodel, QueryAnswer, build_proved_answer
from poolproof.prover.assumptions import Assumptions
from poolproof.prover.definedness import discharge_conditions
from poolproof.prover.elimination import OperatorEliminator
from poolproof.prover.rules import DECISION_RULES, ProofRule
from poolproof.prover.state import ProofState
from poolproof.prover.trace import Conclusion, Fact, Scope, SignFact
from poolproof.symbolic.normal_form import is_identically_zero, normalize_expression
from poolproof.symbolic.sign_inference import NONNEGATIVE, POSITIVE, ZERO, Signs

DIFFERENCE_SIGNS = {Sign.EQUAL: ZERO, Sign.LESS: POSITIVE, Sign.AT_MOST: NONNEGATIVE}
"""The signs of right − left at which each relation holds."""
MAX_SIGNED_FACTORS = 12
"""The sign of each factor costs up to three SMT queries."""


@dataclass(frozen=True)
class ProofResult:
    rules: tuple[ProofRule, ...] = ()
    """The rules that prove the claim. Empty if no proof was found."""
    countermodel: Countermodel | None = None
    timed_out: bool = False
    """Whether an SMT query of a failed proof reached its timeout, so that another run may differ."""
    facts: tuple[Fact, ...] = ()
    """What the proof established, in order and without duplicates."""
    placeholders: Mapping[Symbol, Expr] = field(default_factory=dict)
    """The integral or series that each placeholder in `facts` stands for."""

    @property
    def is_proved(self) -> bool:
        return bool(self.rules)

    @property
    def description(self) -> str:
        return ", then ".join(rule.value for rule in self.rules)


def prove_claim(claim: Claim) -> ProofResult:
    """Try to prove `claim` on its entire domain. Only a chain of relations over scalars can be proved."""
    if not isinstance(claim.relation, Chain) or any(domain.shape for domain in claim.over.values()):
        return ProofResult()
    if any(has_matrices(side) for chain in (claim.relation, *claim.given) for side in chain.sides):
        return ProofResult()
    state = ProofState(
        frozenset(symbol for symbol, domain in claim.over.items() if domain.entries.is_integer)
    )
    assumptions, is_exact_domain = _build_assumptions(claim, state)
    state.rules_applied.clear()
    state.facts.clear()
    state.domain_signs = assumptions.known_signs
    eliminator = OperatorEliminator(assumptions)
    for link in claim.relation.links:
        try:
            left, right = (eliminator.eliminate(lower(side, claim.over)) for side in link)
            answer = _check_relation(left, right, claim.relation.sign, eliminator)
        except EvaluationError:
            answer = UNKNOWN
        if not answer.is_proved:
            is_exact_encoding = is_exact_domain and not eliminator.placeholders
            return ProofResult((), answer.countermodel if is_exact_encoding else None, state.timed_out)
        state.facts.append(Conclusion(left, claim.relation.sign, right, answer.rules))
    try:
        for side in claim.relation.sides:
            discharge_conditions(collect_conditions(side, claim.over), lower(side, claim.over), assumptions)
    except EvaluationError:
        return ProofResult(timed_out=state.timed_out)
    rules = sorted(state.rules_applied, key=lambda rule: rule in DECISION_RULES)
    return ProofResult(
        tuple(rules) or (ProofRule.SIGN_INFERENCE,),
        facts=tuple(dict.fromkeys(state.facts)),
        placeholders=state.placeholders,
    )


def _build_assumptions(claim: Claim, state: ProofState) -> tuple[Assumptions, bool]:
    """The hypotheses of `claim`, and whether all of them were encoded. Omitting one is sound for a proof."""
    chains = [chain for symbol, domain in claim.over.items() for chain in domain.get_constraints(symbol)]
    assumptions, is_complete = Assumptions(state), True
    for chain in (*chains, *claim.given):
        for left, right in chain.links:
            if left == -oo or right == oo:
                continue
            difference = _eliminate_hypothesis(left, right, claim, assumptions)
            if difference is None:
                is_complete = False
            else:
                assumptions = assumptions.assume_signs(difference, DIFFERENCE_SIGNS[chain.sign])
    return assumptions, is_complete


def _eliminate_hypothesis(left: Expr, right: Expr, claim: Claim, assumptions: Assumptions) -> Expr | None:
    """A closed form of `right` − `left`, or None unless both are finite."""
    eliminator = OperatorEliminator(assumptions)
    try:
        left, right = (eliminator.eliminate_finite(lower(side, claim.over)) for side in (left, right))
    except EvaluationError:
        return None
    return None if eliminator.placeholders else right - left


def _check_relation(left: Expr, right: Expr, relation: Sign, eliminator: OperatorEliminator) -> QueryAnswer:
    assumptions, signs = eliminator.assumptions, DIFFERENCE_SIGNS[relation]
    if left in INFINITIES or right in INFINITIES:
        is_true = _compare_infinite(left, right) in signs
        return build_proved_answer(ProofRule.SIGN_INFERENCE) if is_true else UNKNOWN
    difference = right - left
    state, fact_count = assumptions.state, len(assumptions.state.facts)
    if 0 in signs:
        for get_sign in (assumptions.infer_sign, assumptions.find_sign):
            if is_identically_zero(difference, get_sign):
                state.record_rule(ProofRule.NORMAL_FORM)
                return build_proved_answer(ProofRule.NORMAL_FORM)
            state.discard_facts(fact_count)
    if relation is Sign.EQUAL:
        # Bounds on transcendental functions cannot prove an identity, except by cases or from an equation.
        has_cases = contains_node(difference, SignSwitch) or ZERO in assumptions.known_signs.values()
        if _is_transcendental(difference) and not has_cases:
            return UNKNOWN
        return assumptions.check_signs(difference, signs)
    for side, bound, direction in ((right, left, 1), (left, right, -1)):
        node = eliminator.placeholders.get(side)
        if isinstance(node, IntegralNode) and _prove_integral_bound(
            node, bound, direction, signs, eliminator
        ):
            state.record_rule(ProofRule.INTEGRAND_BOUND)
            return build_proved_answer(ProofRule.INTEGRAND_BOUND)
        state.discard_facts(fact_count)
    answer = assumptions.check_signs(difference, signs)
    # The normal form cancels terms, which can also bring an algebraic query within z3's resource limit.
    if answer == UNKNOWN or (not answer.is_proved and _is_transcendental(difference)):
        with suppress(EvaluationError):
            normal_form = normalize_expression(difference, assumptions.find_sign)
            factored = _assume_factor_signs(normal_form, assumptions).check_signs(normal_form, signs)
            if factored.is_proved:
                state.record_rule(ProofRule.NORMAL_FORM)
                state.facts.append(SignFact(normal_form, signs, factored.rules, Scope()))
                return build_proved_answer(ProofRule.NORMAL_FORM)
    return answer


def _assume_factor_signs(normal_form: Expr, assumptions: Assumptions) -> Assumptions:
    """`assumptions`, and the provable sign of each polynomial factor. Each is a far smaller query."""
    factors = [part for part in get_subexpressions(normal_form) if part.is_Add and _is_polynomial(part)]
    if len(factors) > MAX_SIGNED_FACTORS:
        return assumptions
    extended = assumptions
    for factor in factors:
        if (sign := assumptions.find_sign(factor)) is not None:
            extended = extended.assume_signs(factor, frozenset({sign}))
    return extended


def _is_polynomial(expr: Expr) -> bool:
    if expr.is_Pow:
        return bool(expr.exp.is_Integer and expr.exp > 0) and _is_polynomial(expr.base)
    if expr.is_Add or expr.is_Mul:
        return all(map(_is_polynomial, expr.args))
    return bool(expr.is_Symbol or expr.is_Rational)


def _compare_infinite(left: Expr, right: Expr) -> int:
    """The sign of right − left, where at least one of them is ±∞. Equal infinities give 0."""
    if left == right:
        return 0
    return 1 if left == -oo or right == oo else -1


def _is_transcendental(expr: Expr) -> bool:
    return any(
        (node.is_Function or (node.is_Pow and not node.exp.is_Rational)) and get_free_symbols(node)
        for node in get_subexpressions(expr)
    )


def _prove_integral_bound(
    integral: IntegralNode, bound: Expr, direction: int, signs: Signs, eliminator: OperatorEliminator
) -> bool:
    """Prove that the sign of direction · (integral − bound) is in `signs`, by monotonicity of the integral.

    Compares the integrand with the constant, or the multiple of 1/x, whose integral is `bound`.
    """
    if not integral.is_bounded:
        return False
    assumptions, low, high = eliminator.assumptions, integral.low, integral.high
    if not assumptions.assume_signs(high - low, ZERO).prove_signs(-direction * bound, signs):
        return False
    weight_integrals = {S.One: high - low}
    if assumptions.prove_signs(low, POSITIVE):
        log_ratio = apply_function(log, high) - apply_function(log, low)
        weight_integrals[1 / integral.variable] = normalize_expression(log_ratio, assumptions.find_sign)
    in_range = eliminator.assume_in_range(integral)
    return any(
        in_range.prove_signs(direction * (integral.body * weight_integral - bound * weight), signs)
        for weight, weight_integral in weight_integrals.items()
    )
