"""Multivariate rational functions over ℚ, kept in lowest terms by FLINT's polynomial GCD."""

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from poolproof.ir.exceptions import InconclusiveError

MAX_GENERATORS = 48
MAX_TERM_PRODUCTS = 200_000
"""Bounds the time of one polynomial multiplication."""
MAX_EXPANDED_POWER = 2000
"""Bounds the size of the coefficient of a monomial's power."""
POLYNOMIAL_POWER_BUDGET = 64
"""About the greatest product of exponent and term count for which a polynomial's power is expanded."""

POLYNOMIAL_RING = fmpq_mpoly_ctx.get(("g", MAX_GENERATORS))


class RationalFunction:
    """`numerator` / `denominator`, which are coprime. The denominator is monic, so the form is canonical."""

    def __init__(self, numerator: fmpq_mpoly, denominator: fmpq_mpoly | None = None) -> None:
        if denominator is None:
            denominator = POLYNOMIAL_RING.constant(1)
        elif denominator.is_zero():
            raise InconclusiveError("the denominator of a rational function is zero")
        elif not denominator.is_one():
            divisor = numerator.gcd(denominator)
            divisor *= (denominator / divisor).leading_coefficient()
            numerator, denominator = numerator / divisor, denominator / divisor
        self.numerator: fmpq_mpoly = numerator
        self.denominator: fmpq_mpoly = denominator

    @classmethod
    def from_constant(cls, value: int | fmpq) -> RationalFunction:
        return cls(POLYNOMIAL_RING.constant(value))

    @classmethod
    def from_generator(cls, index: int) -> RationalFunction:
        return cls(POLYNOMIAL_RING.gen(index))

    @property
    def key(self) -> str:
        """Equal exactly for equal functions. FLINT's polynomials are not hashable."""
        return f"{self.numerator}/{self.denominator}"

    @property
    def is_zero(self) -> bool:
        return bool(self.numerator.is_zero())

    @property
    def is_constant(self) -> bool:
        return bool(self.numerator.is_constant() and self.denominator.is_one())

    def get_constant_term(self) -> fmpq:
        """The constant term of a polynomial, and zero for any other rational function."""
        return self.numerator[(0,) * MAX_GENERATORS] if self.denominator.is_one() else fmpq(0)

    def scale(self, factor: int) -> RationalFunction:
        return RationalFunction(self.numerator * factor, self.denominator)

    def __add__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(
            _multiply_bounded(self.numerator, other.denominator)
            + _multiply_bounded(other.numerator, self.denominator),
            _multiply_bounded(self.denominator, other.denominator),
        )

    def __sub__(self, other: RationalFunction) -> RationalFunction:
        return self + other.scale(-1)

    def __mul__(self, other: RationalFunction) -> RationalFunction:
        return RationalFunction(
            _multiply_bounded(self.numerator, other.numerator),
            _multiply_bounded(self.denominator, other.denominator),
        )

    def __truediv__(self, other: RationalFunction) -> RationalFunction:
        return self * other**-1

    def __pow__(self, exponent: int) -> RationalFunction:
        term_count = max(len(self.numerator), len(self.denominator))
        max_exponent = MAX_EXPANDED_POWER if term_count == 1 else POLYNOMIAL_POWER_BUDGET // term_count + 2
        if abs(exponent) > max_exponent:
            raise InconclusiveError(f"an exponent exceeds {max_exponent}, the limit for expansion")
        if exponent < 0:
            return RationalFunction(self.denominator**-exponent, self.numerator**-exponent)
        return RationalFunction(self.numerator**exponent, self.denominator**exponent)


def _multiply_bounded(left: fmpq_mpoly, right: fmpq_mpoly) -> fmpq_mpoly:
    if len(left) * len(right) > MAX_TERM_PRODUCTS:
        raise InconclusiveError(f"a product of {len(left)} by {len(right)} terms is too large to expand")
    return left * right


ZERO, ONE = RationalFunction.from_constant(0), RationalFunction.from_constant(1)
