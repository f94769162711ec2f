"""The type of an entry in the function table."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sympy import Expr, Rational
lazy import numpy as np

type Rewrite = Callable[..., Expr]
type Implications = Sequence[tuple[Any, Any]]

ELEMENTARY_COST = 0.7
HYPERGEOMETRIC_COST = 80.0
MAX_PARAMETER = 10**5
"""The greatest shape or order at which the cost of a call to Arb has been measured."""


@dataclass(frozen=True)
class ArgumentDomain:
    """The values of a function's last argument outside which it certainly has no real value."""

    low: int | None = None
    high: int | None = None
    is_closed: bool = False
    poles: tuple[int, ...] = ()
    has_gamma_poles: bool = False
    """Whether every nonpositive integer is a pole."""


@dataclass(frozen=True)
class AsymptoticForm:
    """head + factor · Σ get_coefficient(n) εⁿ + addend, where ε is the last argument z, or 1/z at +∞."""

    head: Expr
    factor: Expr
    get_coefficient: Callable[[int], Expr]
    addend: AsymptoticForm | None = None


@dataclass(frozen=True)
class ParameterForm:
    """approximation + O(error), if the `conditions` are all positive."""

    approximation: Expr
    error: Expr
    conditions: tuple[Expr, ...]


@dataclass(frozen=True)
class FunctionSpec:
    """Everything that the checker knows of one function.

    An entry either has a `definition`, by which lowering replaces it, or is a primitive of the IR.
    Callables take the function's arguments. Properties of "the argument" refer to the last one.
    An omitted property costs proofs and limits, never a right verdict.
    """

    function: type
    mpmath: str | Callable[..., Any]
    """The name of mpmath's function, or a callable whose first argument is the mpmath context.

    It follows SymPy's conventions, or raises NotImplementedError.
    """
    definition: Rewrite | None = None
    sample_arguments: tuple[Any, ...] = (Rational(2, 7),)
    """A point inside the domain, for the tests that cover every entry."""
    is_internal: bool = False
    """Whether only the checker builds it."""
    supports: Callable[..., bool] | None = None
    """Whether the checker handles a call with these arguments."""

    # Values of a primitive.
    arb: Callable[..., Any] | None = None
    composite: Callable[..., Any] | None = None
    """In place of `arb`: one implementation for every backend, which is its first argument."""
    exact: Callable[..., Any] | None = None
    """On rationals. Raises InconclusiveError where the value is not rational."""
    float64: Callable[..., Any] | None = None
    """On arrays."""
    domain: ArgumentDomain = field(default_factory=ArgumentDomain)
    has_natural_order: bool = False
    """Whether conventions differ unless the first argument is a natural number."""
    cost: float = 6.0
    """Units of the work budget for one call."""
    estimate_extra_work: Callable[..., float] | None = None
    """Further units that depend on the arguments, which it takes as floats with any tuples flattened."""
    has_steep_cost: bool = False
    """Whether the cost rises with the precision much faster than that of a multiplication."""
    max_parameter: int | None = None
    """The greatest magnitude of the arguments before the last."""
    has_bounded_cost: bool = False
    """Whether mpmath is quick however large the argument is."""

    # Shape.
    branch_points: tuple[int, ...] = ()
    """Where it may fail to be analytic, beside the bounds and poles of `domain`."""
    is_continuous: bool = True
    is_periodic: bool = False
    """With period 2π and values in [-1, 1]."""
    monotonicity: int = 0
    """1 if it increases and -1 if it decreases. Strictly so, if it is continuous."""
    zeros: tuple[int, ...] | None = None
    """All of its real zeros, or None if they are not known."""
    is_positive: bool = False
    is_positive_above_zero: bool = False
    get_bounds: Callable[[Any, Any], Implications] | None = None
    """(premise, conclusion) pairs in the value and the argument, which are z3 terms or numbers."""
    positive_conditions: Callable[..., list[Expr]] | None = None
    """For several arguments: expressions whose positivity makes the call defined and smooth."""

    # Identities and expansions.
    elementary_form: Rewrite | None = None
    """An equal expression that suits exact reasoning, though it would lose digits in evaluation."""
    get_complements: Callable[..., list[tuple[Expr, Expr]]] | None = None
    """Pairs (total, other) with call + other = total, where `other` is computed without cancellation."""
    has_taylor_series: bool = False
    """Whether it is analytic above its greatest singular point, or between the bounds of `domain`."""
    get_analytic_conditions: Callable[..., list[Expr]] | None = None
    """In place of that region: expressions whose positivity makes it analytic in the argument."""
    rewrite_near_singularity: Rewrite | None = None
    """An equal expression that is nearer to having a Taylor series."""
    get_series_at_zero: Callable[..., AsymptoticForm | None] | None = None
    rewrite_at_zero: Rewrite | None = None
    """An equal expression, for a positive argument, that can be expanded at zero."""
    rewrite_at_infinity: Callable[..., Expr | None] | None = None
    """Takes the sign of the infinity first. Gives an equal expression that can be expanded there."""
    get_asymptotic_form: Callable[..., AsymptoticForm | None] | None = None
    get_parameter_form: Callable[..., ParameterForm | None] | None = None
    """For a call in which only the first argument varies. Takes its limit and a number of terms first."""

    # Documents.
    latex_names: tuple[str, ...] = ()
    grows_fast: bool = False
    """Whether SymPy's value at a large constant is too long to build."""

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def is_primitive(self) -> bool:
        return self.arb is not None or self.composite is not None

    @property
    def singular_points(self) -> tuple[int, ...]:
        """Of the poles of Γ, only zero is listed."""
        domain = self.domain
        points = [domain.low, domain.high, 0 if domain.has_gamma_poles else None, *domain.poles]
        return tuple(sorted({point for point in (*points, *self.branch_points) if point is not None}))

    def get_sufficient_conditions(self, *arguments: Expr) -> list[Expr] | None:
        """Expressions whose positivity makes the call defined, or None if no such rule is known."""
        if self.positive_conditions:
            return self.positive_conditions(*arguments)
        if len(arguments) > 1:
            return None
        (x,), domain = arguments, self.domain
        if domain.high is not None:
            return [domain.high - x] if domain.low is None else [x - domain.low, domain.high - x]
        return [x - point for point in self.singular_points[-1:]]


def vectorize_scalar(function: Callable[..., float]) -> Callable[..., Any]:
    """`function` over float64 arrays, with NaN where it raises."""

    def call_or_nan(*arguments: float) -> float:
        try:
            return function(*arguments)
        except ArithmeticError, ValueError:
            return math.nan

    return lambda *arrays: np.vectorize(call_or_nan, otypes=[float])(*arrays)
