"""The state that all steps of one proof share: its rules and facts, the SMT solver and the query limit."""

from collections.abc import Mapping
from functools import cached_property

from flint import arb
from sympy import Expr, Rational, Symbol

from poolproof.ir.exceptions import EvaluationError, InconclusiveError
from poolproof.ir.nodes import RangeBinder, derive_symbol
from poolproof.numerics.context import EvaluationContext, to_sympy_rational
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import (
    BudgetExceededError,
    WorkBudget,
    get_certain_sign,
    get_midpoint_rational,
    working_precision,
)
from poolproof.prover.answers import QueryAnswer, QueryStatus, build_proved_answer
from poolproof.prover.rules import ProofRule
from poolproof.prover.trace import Fact
from poolproof.symbolic.sign_inference import Signs
lazy from poolproof.prover.smt import SmtSolver

MAX_QUERY_COUNT = 150
"""With the resource limit of each query, this bounds the work of a proof without a clock."""
MAX_SCOPE_COUNT = 3000
"""Nested case distinctions have exponentially many paths, most of which need no query."""
CONSTANT_WORK_BUDGET = 1e6
SIGN_PRECISION_BITS = 1024
"""Resolves the sign of a difference of constants that agree to about 300 digits."""
ENCLOSURE_PRECISION_BITS = 48
"""Longer rational bounds slow z3 down."""


class ConstantEvaluator:
    """Rigorous enclosures of constants that contain no integral, sum or limit.

    Separate from `ProofState`, so that no reference cycle keeps z3's large context alive.
    """

    def __init__(self) -> None:
        self._context = EvaluationContext(Evaluator(WorkBudget(CONSTANT_WORK_BUDGET)), {})

    def get_sign(self, constant: Expr) -> int | None:
        return get_certain_sign(self._evaluate_ball(constant, SIGN_PRECISION_BITS))

    def get_enclosure(self, constant: Expr) -> tuple[Rational, Rational] | None:
        """A lower and an upper bound of `constant`, or None if it has no finite enclosure."""
        ball = self._evaluate_ball(constant, ENCLOSURE_PRECISION_BITS)
        try:
            with working_precision(ENCLOSURE_PRECISION_BITS):
                lower, upper = get_midpoint_rational(ball.lower()), get_midpoint_rational(ball.upper())
        except InconclusiveError:
            return None
        return to_sympy_rational(lower), to_sympy_rational(upper)

    def _evaluate_ball(self, constant: Expr, bits: int) -> arb:
        with working_precision(bits):
            try:
                return self._context.evaluate(constant)
            except EvaluationError, BudgetExceededError:
                return arb.nan()


class ProofState:
    def __init__(self, integer_symbols: frozenset[Symbol] = frozenset()) -> None:
        self.integer_symbols = integer_symbols
        self.constants = ConstantEvaluator()
        self.rules_applied: list[ProofRule] = []
        """In the order of first use."""
        self.facts: list[Fact] = []
        self.placeholders: dict[Symbol, RangeBinder] = {}
        self.domain_signs: Mapping[Expr, Signs] = {}
        """The hypotheses of the claim, which the scope of a fact omits."""
        self.query_count = 0
        self.scope_count = 0
        self.timed_out = False

    @cached_property
    def _solver(self) -> SmtSolver:
        """Created on demand, since z3 is slow to load and many proofs do not need it."""
        return SmtSolver(self.integer_symbols, self.constants.get_enclosure)

    def record_rule(self, rule: ProofRule) -> None:
        if rule not in self.rules_applied:
            self.rules_applied.append(rule)

    def create_placeholder(self, node: RangeBinder) -> Symbol:
        """A new symbol for the unknown finite value of `node`."""
        placeholder = derive_symbol("finite", len(self.placeholders))
        self.placeholders[placeholder] = node
        return placeholder

    def discard_facts(self, fact_count: int) -> None:
        """Discard the facts of a failed attempt, which began when there were `fact_count`."""
        del self.facts[fact_count:]

    def count_scope(self) -> None:
        self.scope_count += 1
        if self.scope_count > MAX_SCOPE_COUNT:
            raise InconclusiveError(f"the proof needs more than {MAX_SCOPE_COUNT} cases")

    def query_solver(self, assumptions: Mapping[Expr, Signs], expr: Expr, signs: Signs) -> QueryAnswer:
        """Whether `assumptions` imply that the sign of `expr` is in `signs`."""
        self.query_count += 1
        if self.query_count > MAX_QUERY_COUNT:
            raise InconclusiveError(f"the proof needs more than {MAX_QUERY_COUNT} SMT queries")
        answer = self._solver.check_signs(assumptions, expr, signs)
        if answer.is_proved:
            self.record_rule(ProofRule.SMT)
            return build_proved_answer(ProofRule.SMT)
        if answer.status is QueryStatus.TIMEOUT:
            self.timed_out = True
        return answer
