"""Ball arithmetic, whose results are rigorous enclosures.

F. Johansson, "Arb: efficient arbitrary-precision midpoint-radius interval arithmetic",
IEEE Transactions on Computers 66 (2017).
"""

from flint import arb

from poolproof.ir.functions.spec import FunctionSpec
from poolproof.numerics.backends.base import Backend, Operation


class ArbBackend(Backend):
    from_rational = staticmethod(arb)

    def from_ball(self, ball: arb) -> arb:
        return ball

    def _implement_function(self, spec: FunctionSpec) -> Operation:
        assert spec.arb is not None
        return spec.arb

    def compute_integer_power(self, base: arb, exponent: int) -> arb:
        if base != 0:
            return base**exponent
        # Arb's power of a ball that contains zero is NaN.
        return arb(0, base.abs_upper() ** exponent)


ARB = ArbBackend()
