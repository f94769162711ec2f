"""Exact rational arithmetic. A value that is not rational raises InconclusiveError."""

from typing import NoReturn

from flint import arb, fmpq

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.numerics.backends.base import Backend, Operation

MAX_POWER_BITS = 200_000
"""Arithmetic on a longer rational costs far more than the budget charges for it."""


def _reject_irrational(*_: object) -> NoReturn:
    raise InconclusiveError("a value is not rational")


class RationalBackend(Backend):
    def from_rational(self, value: fmpq) -> fmpq:
        return value

    def from_ball(self, ball: arb) -> fmpq:
        _reject_irrational()

    def _implement_function(self, spec: FunctionSpec) -> Operation:
        return spec.exact or _reject_irrational

    def to_integer(self, value: fmpq) -> int | None:
        return int(value.p) if value.q == 1 else None

    def compute_integer_power(self, base: fmpq, exponent: int) -> fmpq:
        if exponent > 2 and base.height_bits() * exponent > MAX_POWER_BITS:
            if base.height_bits() > 1:
                raise InconclusiveError("a power is too large to compute exactly")
            # The base is 0 or ±1, so only the parity of the exponent matters.
            exponent = 2 - exponent % 2
        return base**exponent

    def compute_positive_base_power(self, base: fmpq, exponent: fmpq) -> fmpq:
        if exponent.q != 1:
            _reject_irrational()
        return self.compute_integer_power(base if exponent > 0 else 1 / base, abs(int(exponent.p)))


RATIONAL = RationalBackend()
