"""Arb's working precision, the work budget, and queries on Arb's balls."""

from collections.abc import Callable
from functools import lru_cache
from math import ceil, log2
from typing import Any

from flint import arb, ctx, fmpq

from poolproof.ir.exceptions import InconclusiveError, InsufficientPrecisionError

ROUNDING_BITS = 16
"""The bits of the working precision that an integral or a sum may lose to rounding."""
COMPARISON_GUARD_BITS = 9
"""Covers the factor by which the radius of an accepted estimate may exceed its target."""
LIMB_BITS = 64
"""Arb's cost rises in steps of this many bits, and node tables are reused only at the same precision."""
MAX_BINARY_EXPONENT = 20_000
"""Exact arithmetic on a rational with more bits than this is too slow for a parameter."""
MAX_INTEGER = 2**4096
"""A larger ball is not converted to an integer, whose digits could exhaust the memory."""
MAX_REFUSED_CHARGE = 1000
"""Refused work is not done. It is still charged up to this much, so that retries terminate."""
UNDERFLOW = arb((1, -(10**9)))
"""A ball this small around zero is Arb's bound for exp(−huge), and says nothing of cancellation."""


@lru_cache(maxsize=64)
def get_precision_bits(digits: int) -> int:
    """The working precision at which results have `digits` correct decimal digits."""
    return ceil(digits * log2(10)) + ROUNDING_BITS + COMPARISON_GUARD_BITS


def round_up_to_limbs(bits: float) -> int:
    return LIMB_BITS * ceil(bits / LIMB_BITS)


class working_precision:
    """Sets Arb's precision to `bits`. A generator-based context manager would cost as much as a formula."""

    def __init__(self, bits: int) -> None:
        self.bits = bits

    def __enter__(self) -> None:
        self.previous_bits = ctx.prec
        ctx.prec = self.bits

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.previous_bits


def retry_with_higher_precision[T](compute: Callable[[], T], bits: int, max_bits: int) -> T:
    """Call `compute` at `bits`, doubled up to `max_bits` while it raises InsufficientPrecisionError."""
    while True:
        try:
            with working_precision(bits):
                return compute()
        except InsufficientPrecisionError:
            if bits >= max_bits:
                raise
            bits = min(2 * bits, max_bits)


class BudgetExceededError(Exception):
    """Not an EvaluationError: it says nothing about the expression, so no fallback may absorb it."""

    def __init__(self) -> None:
        super().__init__("the work budget ran out")


class WorkBudget:
    """Counts work, in units of very roughly a microsecond, so that no verdict depends on a clock."""

    def __init__(self, limit: float) -> None:
        self.spent = 0.0
        self._limit = limit

    @property
    def limit(self) -> float:
        return self._limit

    @property
    def is_exhausted(self) -> bool:
        return self.spent > self._limit

    def charge(self, work: float) -> None:
        """Record `work`, scaled by the cost of a multiplication at the working precision."""
        work *= 0.7 + (ctx.prec / 400) ** 1.6
        if self.spent + work > self._limit:
            self.spent += min(work, MAX_REFUSED_CHARGE)
            raise BudgetExceededError
        self.spent += work

    def allocate(self, work: float) -> _LimitScope:
        """Allow `work` more units inside the block, whatever the enclosing limit is."""
        return _LimitScope(self, self.spent + work)

    def limit_to(self, work: float) -> _LimitScope:
        """Allow at most `work` more units inside the block, within the enclosing limit."""
        return _LimitScope(self, min(self._limit, self.spent + work))


class _LimitScope:
    """A class for the same reason as `working_precision`."""

    def __init__(self, budget: WorkBudget, limit: float) -> None:
        self._budget, self._limit = budget, limit

    def __enter__(self) -> None:
        self._outer_limit, self._budget._limit = self._budget._limit, self._limit

    def __exit__(self, *_: object) -> None:
        self._budget._limit = self._outer_limit


@lru_cache(maxsize=256)
def get_power_of_two(exponent: int) -> arb:
    return arb((1, exponent))


def is_infinite(ball: arb) -> bool:
    """Whether `ball` is exactly +∞ or −∞, as opposed to indeterminate."""
    return not ball.is_finite() and bool(ball > 0 or ball < 0)


def get_certain_sign(number: Any) -> int | None:
    """None for a ball or an interval that contains zero and other values: its comparisons are all false."""
    if type(number) is fmpq:
        # FLINT's order on rationals builds their difference, and that on integers does not.
        number = number.p
    if number > 0:
        return 1
    if number < 0:
        return -1
    return 0 if number == 0 else None


def get_midpoint_rational(ball: arb) -> fmpq:
    midpoint = ball.mid()
    if not ball.is_finite() or abs(midpoint.man_exp()[1]) > MAX_BINARY_EXPONENT:
        raise InconclusiveError("a value is too large or too small to serve as a parameter")
    return midpoint.fmpq()


def round_to_rational(value: fmpq | arb) -> fmpq:
    return value if isinstance(value, fmpq) else get_midpoint_rational(value)


def get_magnitude_bits(value: fmpq | tuple[fmpq, ...]) -> int:
    """Roughly |log₂|value||. For a vector, the maximum over its entries."""
    if isinstance(value, tuple):
        return max(map(get_magnitude_bits, value), default=0)
    return int(abs(value.p.bit_length() - value.q.bit_length()))
