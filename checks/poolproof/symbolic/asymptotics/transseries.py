"""Truncated transseries in X → +∞, over powers, logarithms and exponentials.

See Edgar, "Transseries for beginners", Real Analysis Exchange 35 (2010).

A monomial is exp(Σ c · key), with the keys in decreasing order of growth. A key is a monomial that tends to
infinity, or an integer n for the n-fold logarithm of X. So X = exp(log X) is the monomial ((1, 1),).
Coefficients are expressions in the parameters, and an oracle supplies their signs.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from sympy import Add, Expr, S, Symbol, exp, factorial, ff, log

from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.nodes import apply_function
from poolproof.symbolic.sign_inference import get_rational_sign

type Monomial = tuple[tuple[Key, Expr], ...]
type Key = int | Monomial
type Term = tuple[Monomial, Expr]

ONE: Monomial = ()
X: Monomial = ((1, S.One),)
SLOWEST_DECAY: Monomial = ((12, S.NegativeOne),)
"""Represents o(1). It is the reciprocal of the 11-fold logarithm, which is deeper than any claim nests."""
MAX_MERGE_COUNT = 30_000
"""Bounds the work of one expansion."""
MAX_MULTIPLIED_POWER = 8
"""Up to this exponent a power is a repeated product, which needs no sign of the base."""


class SignOracle(Protocol):
    """Decides properties of expressions in the parameters. Raises InconclusiveError if it cannot."""

    def get_sign(self, expr: Expr) -> int: ...

    def get_floor(self, expr: Expr) -> int: ...


class InsufficientTermsError(Exception):
    """The terms of a truncated series cancelled. A longer expansion may succeed."""


@dataclass(frozen=True)
class Transseries:
    """Σ terms + O(error)"""

    terms: tuple[Term, ...] = ()
    """In decreasing order. A coefficient can be zero without being syntactically zero."""
    error: Monomial | None = None
    """None if the series is exact."""

    @classmethod
    def from_constant(cls, value: Expr) -> Transseries:
        return cls(() if value is S.Zero else ((ONE, value),))

    @property
    def order(self) -> Monomial | None:
        """A monomial m such that the series is O(m), or None if it is exactly zero."""
        return self.terms[0][0] if self.terms else self.error


def build_monomial_expression(monomial: Monomial, variable: Symbol) -> Expr:
    """`monomial` with `variable` for X."""

    def build_key_expression(key: Key) -> Expr:
        if isinstance(key, int):
            return apply_function(log, variable if key == 1 else build_key_expression(key - 1))
        return build_monomial_expression(key, variable)

    return apply_function(exp, Add(*(c * build_key_expression(key) for key, c in monomial)))


class TransseriesRing:
    """Arithmetic on series that are truncated to `max_terms` terms."""

    def __init__(self, oracle: SignOracle, max_terms: int) -> None:
        self.oracle = oracle
        self.max_terms = max_terms
        self.merge_count = 0

    def get_sign(self, expr: Expr) -> int:
        return get_rational_sign(expr) if expr.is_Rational else self.oracle.get_sign(expr)

    def get_dominant_key(self, monomial: Monomial) -> tuple[Key, int] | None:
        """The greatest key with a nonzero coefficient, and its sign. None for the monomial 1."""
        return next(((key, sign) for key, c in monomial if (sign := self.get_sign(c))), None)

    def get_growth(self, monomial: Monomial) -> int:
        """1 if `monomial` tends to infinity, -1 if it tends to zero, and 0 if it is 1."""
        dominant = self.get_dominant_key(monomial)
        return dominant[1] if dominant else 0

    def has_polynomial_growth(self, monomial: Monomial) -> bool:
        """Whether `monomial` lies between two powers of X."""
        dominant = self.get_dominant_key(monomial)
        return not dominant or self.compare_keys(dominant[0], 1) <= 0

    def compare_monomials(self, left: Monomial, right: Monomial) -> int:
        """The growth of left / right."""
        return 0 if left == right else self.get_growth(self.multiply_monomials(left, _invert_monomial(right)))

    def compare_keys(self, left: Key, right: Key) -> int:
        if isinstance(left, int) and isinstance(right, int):
            return (left < right) - (left > right)
        return self.compare_monomials(_to_monomial(left), _to_monomial(right))

    def multiply_monomials(self, left: Monomial, right: Monomial) -> Monomial:
        return self._merge_sorted(left, right, self.compare_keys)

    def _merge_sorted[T](
        self, left: Sequence[tuple[T, Expr]], right: Sequence[tuple[T, Expr]], compare: Callable[[T, T], int]
    ) -> tuple[tuple[T, Expr], ...]:
        """The sum of two linear combinations that are in decreasing order under `compare`."""
        self.merge_count += 1
        if self.merge_count > MAX_MERGE_COUNT:
            raise InconclusiveError(f"the asymptotic expansion exceeds {MAX_MERGE_COUNT} operations")
        merged, i, j = [], 0, 0
        while i < len(left) and j < len(right):
            comparison = compare(left[i][0], right[j][0])
            if comparison:
                merged.append(left[i] if comparison > 0 else right[j])
            elif (total := left[i][1] + right[j][1]) is not S.Zero:
                merged.append((left[i][0], total))
            if comparison >= 0:
                i += 1
            if comparison <= 0:
                j += 1
        return (*merged, *left[i:], *right[j:])

    def _truncate_terms(self, terms: Sequence[Term], errors: Iterable[Monomial | None]) -> Transseries:
        first_omitted = terms[self.max_terms][0] if len(terms) > self.max_terms else None
        error = None
        for bound in (*errors, first_omitted):
            if bound is not None and (error is None or self.compare_monomials(bound, error) > 0):
                error = bound
        retained = list(terms[: self.max_terms])
        while retained and error is not None and self.compare_monomials(retained[-1][0], error) <= 0:
            retained.pop()
        return Transseries(tuple(retained), error)

    def add(self, left: Transseries, right: Transseries) -> Transseries:
        terms = self._merge_sorted(left.terms, right.terms, self.compare_monomials)
        return self._truncate_terms(terms, (left.error, right.error))

    def scale(self, series: Transseries, coefficient: Expr, monomial: Monomial = ONE) -> Transseries:
        """coefficient · monomial · series"""
        if coefficient is S.Zero:
            return Transseries()
        terms = tuple((self.multiply_monomials(m, monomial), c * coefficient) for m, c in series.terms)
        error = None if series.error is None else self.multiply_monomials(series.error, monomial)
        return Transseries(terms, error)

    def multiply(self, left: Transseries, right: Transseries) -> Transseries:
        if left.order is None or right.order is None:
            return Transseries()
        total = Transseries(
            (), None if left.error is None else self.multiply_monomials(left.error, right.order)
        )
        for monomial, coefficient in left.terms:
            total = self.add(total, self.scale(right, coefficient, monomial))
        return total

    def strip_leading_zeros(self, series: Transseries) -> Transseries:
        for index, (_, coefficient) in enumerate(series.terms):
            if self.get_sign(coefficient):
                return Transseries(series.terms[index:], series.error)
        if series.error is not None:
            raise InsufficientTermsError
        return Transseries()

    def get_eventual_sign(self, series: Transseries) -> int:
        """The sign of `series` for all sufficiently large X."""
        terms = self.strip_leading_zeros(series).terms
        return self.get_sign(terms[0][1]) if terms else 0

    def split_by_growth(self, series: Transseries) -> tuple[list[Term], Expr, Transseries]:
        """The unbounded terms, the constant term, and the infinitesimal part."""
        if series.error is not None and self.get_growth(series.error) >= 0:
            raise InsufficientTermsError
        groups: dict[int, list[Term]] = {1: [], 0: [], -1: []}
        for term in series.terms:
            groups[self.get_growth(term[0])].append(term)
        return groups[1], Add(*(c for _, c in groups[0])), Transseries(tuple(groups[-1]), series.error)

    def compose_power_series(
        self, get_coefficient: Callable[[int], Expr], infinitesimal: Transseries
    ) -> Transseries:
        """Σ get_coefficient(n) · infinitesimalⁿ"""
        total, power = Transseries.from_constant(get_coefficient(0)), Transseries.from_constant(S.One)
        if infinitesimal.order is None:
            return total
        for n in range(1, self.max_terms):
            power = self.multiply(power, infinitesimal)
            total = self.add(total, self.scale(power, get_coefficient(n)))
        return self.add(total, Transseries((), _raise_monomial(infinitesimal.order, S(self.max_terms))))

    def _factor_leading_term(self, series: Transseries) -> tuple[Monomial, Expr, Transseries]:
        """m, c and ε such that `series`, whose leading term is nonzero, is c · m · (1 + ε)."""
        monomial, coefficient = series.terms[0]
        remainder = Transseries(series.terms[1:], series.error)
        return monomial, coefficient, self.scale(remainder, 1 / coefficient, _invert_monomial(monomial))

    def compute_power(self, base: Transseries, exponent: Expr) -> Transseries:
        """By the binomial series. `exponent` is free of X."""
        if exponent.is_Integer and 0 < exponent.p <= MAX_MULTIPLIED_POWER:
            return base if exponent.p == 1 else self.multiply(base, self.compute_power(base, exponent - 1))
        base = self.strip_leading_zeros(base)
        if not base.terms:
            if (sign := self.get_sign(exponent)) < 0:
                raise DomainError("a division by zero")
            return Transseries() if sign else Transseries.from_constant(S.One)
        monomial, coefficient, infinitesimal = self._factor_leading_term(base)
        if (
            self.get_sign(coefficient) < 0
            and not exponent.is_Integer
            and self.get_sign(exponent - self.oracle.get_floor(exponent))
        ):
            raise DomainError("a fractional power of a negative number")
        binomial_series = self.compose_power_series(lambda n: ff(exponent, n) / factorial(n), infinitesimal)
        return self.scale(binomial_series, coefficient**exponent, _raise_monomial(monomial, exponent))

    def compute_exp(self, series: Transseries) -> Transseries:
        unbounded, constant, infinitesimal = self.split_by_growth(series)
        monomial = tuple((_to_key(m), c) for m, c in unbounded)
        taylor_series = self.compose_power_series(lambda n: 1 / factorial(n), infinitesimal)
        return self.scale(taylor_series, apply_function(exp, constant), monomial)

    def compute_log(self, series: Transseries) -> Transseries:
        if self.get_eventual_sign(series) <= 0:
            raise DomainError("the logarithm of a number that is not positive")
        monomial, coefficient, infinitesimal = self._factor_leading_term(self.strip_leading_zeros(series))
        unbounded = Transseries(tuple((_to_monomial(key), c) for key, c in monomial))
        taylor_series = self.compose_power_series(
            lambda n: S.NegativeOne ** (n + 1) / n if n else apply_function(log, coefficient), infinitesimal
        )
        return self.add(unbounded, taylor_series)

    def integrate_term(self, monomial: Monomial, coefficient: Expr) -> Transseries:
        """The leading term of an antiderivative of coefficient · monomial, with a relative error of o(1)."""
        depth, result = 1, self.multiply_monomials(monomial, X)
        while not (dominant := self.get_dominant_key(result)) or self.compare_keys(dominant[0], depth) < 0:
            depth += 1
            result = self.multiply_monomials(result, ((depth, S.One),))
        key, divisor = next((key, c) for key, c in result if key == dominant[0])
        if key != depth:
            # For a key k that grows like Xᵖ, the antiderivative of m = exp(c·k)··· is about m·X / (c·p·k).
            if isinstance(key, int) or not (inner := self.get_dominant_key(key)) or inner[0] != 1:
                raise InconclusiveError("no asymptotic form is known for this integral")
            result, divisor = self.multiply_monomials(result, _invert_monomial(key)), divisor * dict(key)[1]
        return Transseries(((result, coefficient / divisor),), self.multiply_monomials(result, SLOWEST_DECAY))


def _raise_monomial(monomial: Monomial, exponent: Expr) -> Monomial:
    return tuple((key, c * exponent) for key, c in monomial)


def _invert_monomial(monomial: Monomial) -> Monomial:
    return _raise_monomial(monomial, S.NegativeOne)


def _to_monomial(key: Key) -> Monomial:
    return ((key + 1, S.One),) if isinstance(key, int) else key


def _to_key(monomial: Monomial) -> Key:
    """The inverse of `_to_monomial`."""
    key, coefficient = monomial[0]
    if len(monomial) == 1 and isinstance(key, int) and key > 1 and coefficient is S.One:
        return key - 1
    return monomial
