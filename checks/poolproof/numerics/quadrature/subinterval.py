"""A range of integration with no interior pole, and the comparison test at its endpoints."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from sympy import Expr, Mul, Rational, S, Symbol, oo

from poolproof.ir.exceptions import EvaluationError, InconclusiveError
from poolproof.ir.nodes import INFINITIES, depends_on
from poolproof.ir.traversal import Binder, contains_node
from poolproof.numerics.approximation import Estimate
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.limits import validate_expansion_numerically
from poolproof.numerics.singularities import RootIsolator, get_switching_functions
from poolproof.symbolic.asymptotics.limits import (
    AsymptoticResult,
    classify_integral_tail,
    transform_integrand_to_infinity,
)
from poolproof.symbolic.asymptotics.transseries import Transseries

UNKNOWN_TAIL = AsymptoticResult(S.Zero, Transseries())
"""With no asymptotic form, the quadrature rule itself must observe that the tail becomes negligible."""
INTERIOR_FRACTION = Rational(3, 7)
"""Unlike 1/2, it is unlikely to be a point of symmetry or a root."""


@dataclass(frozen=True)
class Subinterval:
    body: Expr
    variable: Symbol
    low: Expr
    high: Expr
    context: EvaluationContext
    target_bits: int
    """The required accuracy, relative to the integral of |body|."""

    @property
    def endpoints(self) -> tuple[tuple[Expr, int], tuple[Expr, int]]:
        """Each endpoint, with the direction that leads inwards from it."""
        return (self.low, 1), (self.high, -1)

    @property
    def is_bounded(self) -> bool:
        return INFINITIES.isdisjoint((self.low, self.high))

    def _classify_tail(self, endpoint: Expr, inward: int) -> AsymptoticResult:
        try:
            integrand = transform_integrand_to_infinity(self.body, self.variable, endpoint, inward)
            return self.context.memoize_by_oracle_answers(classify_integral_tail, integrand)
        except EvaluationError:
            return UNKNOWN_TAIL

    @cached_property
    def tails(self) -> tuple[AsymptoticResult, AsymptoticResult]:
        """At `low` and at `high`."""
        return self._classify_tail(self.low, 1), self._classify_tail(self.high, -1)

    def is_known_finite(self) -> bool:
        return not contains_node(self.body, Binder) and all(
            tail is not UNKNOWN_TAIL and tail.value == 0 for tail in self.tails
        )

    def may_cancel_divergence(self) -> bool:
        """Whether a tail is unclassified, so that it could make a divergent integral undefined."""
        if all(tail is not UNKNOWN_TAIL for tail in self.tails):
            return False
        if any(tail.value != 0 for tail in self.tails):
            raise InconclusiveError(
                "the integral diverges at one endpoint, and has no asymptotic form at the other"
            )
        return True

    def find_divergences(self) -> list[Estimate]:
        """An infinite estimate for each endpoint at which the integral diverges."""
        return [
            validate_expansion_numerically(
                tail, transform_integrand_to_infinity(self.body, self.variable, *end), self.context
            )
            for end, tail in zip(self.endpoints, self.tails, strict=True)
            if tail.value is not S.Zero
        ]

    def get_interior_point(self) -> Expr:
        low, high = self.low, self.high
        if low == -oo:
            return INTERIOR_FRACTION if high == oo else high - INTERIOR_FRACTION
        return low + INTERIOR_FRACTION * (1 if high == oo else high - low)

    def require_defined(self) -> None:
        """Raises DomainError if `body` is undefined at the interior point."""
        point = self.context.evaluate(self.get_interior_point())
        self.context.evaluate(self.body, inexact={self.variable: point})

    def find_breakpoints(self) -> tuple[list[Expr], bool]:
        """The breakpoints in increasing order, and whether there are certainly no others."""
        isolator = RootIsolator(self.variable, self.low, self.high, self.context)
        switches = get_switching_functions(self.body, self.variable)
        breakpoints = isolator.find_roots([switch for switch in switches if not switch.is_pole])
        return breakpoints, isolator.is_complete


@lru_cache(maxsize=4096)
def split_constant_factor(expr: Expr, variable: Symbol) -> tuple[Expr, Expr]:
    """The product of the factors that are free of `variable`, and the product of the others."""
    factors = Mul.make_args(expr)
    return (
        Mul(*(factor for factor in factors if not depends_on(factor, variable))),
        Mul(*(factor for factor in factors if depends_on(factor, variable))),
    )
