"""The facts that a proof establishes, in the IR. The prover records each where it establishes it."""

from dataclasses import dataclass

from sympy import Expr

from poolproof.claims.relations import Sign
from poolproof.ir.definedness import LimitScope
from poolproof.prover.rules import ProofRule
from poolproof.symbolic.sign_inference import Signs


@dataclass(frozen=True)
class Scope:
    """The hypotheses of a fact, in addition to those of the claim."""

    known_signs: tuple[tuple[Expr, Signs], ...] = ()
    limit: LimitScope | None = None
    """If set, the fact holds eventually in this limit."""


@dataclass(frozen=True)
class SignFact:
    """The sign of `expr` is in `signs`. Without `rules`, that is a hypothesis of the claim."""

    expr: Expr
    signs: Signs
    rules: tuple[ProofRule, ...]
    scope: Scope


@dataclass(frozen=True)
class Elimination:
    """`operator` equals `value`. If `value` is None, it converges to an unknown real number."""

    operator: Expr
    value: Expr | None
    rules: tuple[ProofRule, ...]
    scope: Scope


@dataclass(frozen=True)
class Conclusion:
    """One link of the claim, after the elimination of its operators."""

    left: Expr
    sign: Sign
    right: Expr
    rules: tuple[ProofRule, ...]


type Fact = SignFact | Elimination | Conclusion
