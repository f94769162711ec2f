"""Sign assumptions on a domain, and their consequences: by sign inference first, and then by SMT."""

from sympy import Expr

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.traversal import get_free_symbols
from poolproof.prover.answers import QueryAnswer, build_proved_answer
from poolproof.prover.rules import ProofRule
from poolproof.prover.state import ProofState
from poolproof.prover.trace import Scope, SignFact
from poolproof.symbolic.sign_inference import (
    ALL_SIGNS,
    NONNEGATIVE,
    POSITIVE,
    Signs,
    get_unique_sign,
    infer_signs,
)


class Assumptions:
    """An immutable set of sign constraints. It is a `SignOracle` whose answers hold on the entire domain."""

    def __init__(self, state: ProofState, known_signs: dict[Expr, Signs] | None = None) -> None:
        self.state = state
        self.known_signs = known_signs or {}
        self._inferred_signs: dict[Expr, Signs] = {}

    def assume_signs(self, expr: Expr, signs: Signs) -> Assumptions:
        """These assumptions, and that the sign of `expr` is in `signs`."""
        known_signs = self.known_signs | {expr: signs & self.known_signs.get(expr, ALL_SIGNS)}
        offset, remainder = expr.as_coeff_Add()
        if remainder.is_Symbol and offset < 0 and signs <= NONNEGATIVE:
            # x ≥ c > 0 implies x > 0, which sign inference cannot derive.
            known_signs[remainder] = POSITIVE & known_signs.get(remainder, ALL_SIGNS)
        return Assumptions(self.state, known_signs)

    def infer_signs(self, expr: Expr) -> Signs:
        """A superset of the signs of `expr` where it is defined. Makes no SMT query."""
        if expr not in self._inferred_signs:
            self._inferred_signs[expr] = infer_signs(expr, self._get_known_signs)
        return self._inferred_signs[expr]

    def _get_known_signs(self, expr: Expr) -> Signs | None:
        if get_free_symbols(expr):
            return self.known_signs.get(expr)
        signs = infer_signs(expr, self.known_signs.get)
        if len(signs) > 1 and (sign := self.state.constants.get_sign(expr)) is not None:
            self.state.record_rule(ProofRule.ENCLOSURE)
            return signs & {sign}
        return signs

    def check_signs(self, expr: Expr, signs: Signs) -> QueryAnswer:
        """Whether the sign of `expr` is in `signs` at every point, with a countermodel if z3 finds one."""
        if self.infer_signs(expr) <= signs:
            is_enclosed = not get_free_symbols(expr) and not infer_signs(expr, self.known_signs.get) <= signs
            return build_proved_answer(ProofRule.ENCLOSURE if is_enclosed else ProofRule.SIGN_INFERENCE)
        return self.state.query_solver(self.known_signs, expr, signs)

    def prove_signs(self, expr: Expr, signs: Signs) -> bool:
        """Whether the sign of `expr` is in `signs` at every point. If so, it is recorded as a fact."""
        answer = self.check_signs(expr, signs)
        if answer.is_proved:
            self._record_signs(expr, signs, answer.rules)
        return answer.is_proved

    def get_scope(self) -> Scope:
        """The assumptions beyond those of the claim. The sign of a placeholder is a fact of its own."""
        state = self.state
        return Scope(
            tuple(
                (expr, signs)
                for expr, signs in self.known_signs.items()
                if signs not in (ALL_SIGNS, state.domain_signs.get(expr))
                and expr not in state.placeholders
                and not (expr.is_Rational and infer_signs(expr, {}.get) <= signs)
            )
        )

    def _record_signs(self, expr: Expr, signs: Signs, rules: tuple[ProofRule, ...]) -> None:
        """Uses the claim's own scope if sign inference suffices there, so that the fact is listed once."""
        domain_signs = self.state.domain_signs
        if domain_signs.get(expr, ALL_SIGNS) <= signs:
            fact = SignFact(expr, signs, (), Scope())
        elif infer_signs(expr, domain_signs.get) <= signs:
            if not get_free_symbols(expr):
                return
            fact = SignFact(expr, signs, (ProofRule.SIGN_INFERENCE,), Scope())
        elif self.known_signs.get(expr, ALL_SIGNS) <= signs:
            # It would only repeat its own scope.
            return
        else:
            fact = SignFact(expr, signs, rules, self.get_scope())
        self.state.facts.append(fact)

    def infer_sign(self, expr: Expr) -> int | None:
        """The sign of `expr`, if sign inference determines it. It is recorded as a fact."""
        if (sign := get_unique_sign(self.infer_signs(expr))) is not None:
            self.prove_signs(expr, frozenset({sign}))
        return sign

    def find_sign(self, expr: Expr) -> int | None:
        """The sign of `expr`, if sign inference or z3 determines it."""
        candidates = (sign for sign in (1, -1, 0) if sign in self.infer_signs(expr))
        return next((sign for sign in candidates if self.prove_signs(expr, frozenset({sign}))), None)

    def get_sign(self, expr: Expr) -> int:
        if (sign := self.find_sign(expr)) is None:
            raise InconclusiveError("an expression has no provably constant sign on the domain")
        return sign

    def get_floor(self, expr: Expr) -> int:
        if not expr.is_Rational:
            raise InconclusiveError("an expression has no provably constant floor on the domain")
        return int(expr.p // expr.q)
