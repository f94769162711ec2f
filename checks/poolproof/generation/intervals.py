"""An interval with rational bounds: the values of one symbol once the earlier symbols are fixed."""

from dataclasses import dataclass, replace

from flint import fmpq
from sympy import Expr


@dataclass(frozen=True)
class NumericInterval:
    low: fmpq | None = None
    high: fmpq | None = None
    is_lower_closed: bool = False
    is_upper_closed: bool = False
    is_integer: bool = False
    cap: int | None = None
    """How far from `origin` an integer is sampled."""
    exact_low: Expr | None = None
    exact_high: Expr | None = None
    """An irrational bound, of which `low` or `high` is an approximation."""

    def restrict_above(self, bound: fmpq, is_closed: bool, exact: Expr | None = None) -> NumericInterval:
        if self.low is not None and (bound < self.low or (bound == self.low and is_closed)):
            return self
        return replace(self, low=bound, is_lower_closed=is_closed, exact_low=exact)

    def restrict_below(self, bound: fmpq, is_closed: bool, exact: Expr | None = None) -> NumericInterval:
        if self.high is not None and (bound > self.high or (bound == self.high and is_closed)):
            return self
        return replace(self, high=bound, is_upper_closed=is_closed, exact_high=exact)

    def __contains__(self, value: fmpq) -> bool:
        return bool(
            (self.low is None or self.low < value or (self.is_lower_closed and value == self.low))
            and (self.high is None or value < self.high or (self.is_upper_closed and value == self.high))
            and (not self.is_integer or value.q == 1)
        )

    @property
    def is_empty(self) -> bool:
        if self.low is None or self.high is None:
            return False
        if self.is_integer:
            return fmpq(self.first_integer) not in self
        return bool(self.low > self.high or (self.low == self.high and self.low not in self))

    @property
    def only_value(self) -> fmpq | Expr | None:
        if self.low is None or self.low != self.high:
            return None
        return self.low if self.exact_low is None else self.exact_low

    @property
    def first_integer(self) -> int | None:
        if self.low is None:
            return None
        return int(self.low.ceil() if self.is_lower_closed else self.low.floor() + 1)

    @property
    def last_integer(self) -> int | None:
        if self.high is None:
            return None
        return int(self.high.floor() if self.is_upper_closed else self.high.ceil() - 1)

    @property
    def origin(self) -> int:
        """The integer of the interval that is nearest to zero."""
        first, last = self.first_integer, self.last_integer
        return first if first is not None and first > 0 else min(0, last or 0)

    def get_sampled_integers(self, max_distance: int) -> range:
        """The integers within `cap` of `origin`, or within `max_distance` where nothing else bounds them."""
        first, last, origin = self.first_integer, self.last_integer, self.origin
        distance = max_distance if self.cap is None else self.cap
        if first is None or self.cap is not None:
            first = origin - distance if first is None else max(first, origin - distance)
        if last is None or self.cap is not None:
            last = origin + distance if last is None else min(last, origin + distance)
        return range(first, last + 1)
