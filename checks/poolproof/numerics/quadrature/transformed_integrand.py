"""A smooth integrand, mapped onto the real line by a logarithmic or a logit change of variable.

With one finite endpoint the coordinate u is log(distance), and with two it is the log-odds. Either way a
power singularity becomes an exponential tail, and no distance to an endpoint is computed by subtraction.
"""

from collections.abc import Callable
from functools import cached_property
from itertools import chain, groupby

from flint import arb
from sympy import Expr, S, Symbol

from poolproof.ir.exceptions import DomainError, InsufficientPrecisionError
from poolproof.ir.nodes import INFINITIES
from poolproof.numerics.backends.arb_array import BallArray
from poolproof.numerics.backends.base import Number
from poolproof.numerics.context import EvaluationContext
from poolproof.numerics.precision import UNDERFLOW
from poolproof.numerics.quadrature.endpoint_form import EndpointForm, get_endpoint_form

MIN_ACCURACY_BITS = 8
"""A less accurate value could create or hide a peak."""
UNUSED_LOGARITHM = arb.nan()
LOGIT_WORK = 2
LOG_MAGNITUDE_WORK = 3

_ONE = arb(1)

type Sampler = Callable[[Number, Number], Number]
"""Takes u and exp(u), and returns the integrand times dx/du: balls, or arrays of them.

On the real line both arguments are u.
"""


class TransformedIntegrand:
    def __init__(
        self, expr: Expr, variable: Symbol, low: Expr, high: Expr, context: EvaluationContext
    ) -> None:
        self.expr, self.variable, self.low, self.high, self.context = expr, variable, low, high, context
        forms = [
            get_endpoint_form(expr, variable, endpoint, direction)
            for endpoint, direction in ((low, 1), (high, -1))
            if endpoint not in INFINITIES
        ]
        self.is_real_line, self.is_bounded = not forms, len(forms) == 2
        self.is_reversed = low is S.NegativeInfinity and not self.is_real_line
        """Whether u increases as the variable decreases."""
        self.forms = forms or [get_endpoint_form(expr, variable, None, 1)]
        self.form = self.forms[0]
        """The form at the endpoint where u is −∞."""
        self.is_gaussian = self.is_real_line and self.form.is_gaussian
        self.sample_work = 1 + (LOGIT_WORK if self.is_bounded else 0) + self.form.work

    @property
    def is_gamma_like(self) -> bool:
        """Whether it is a power times the exponential of a monomial, whose only feature is its peak."""
        structure = self.form.polynomial_structure
        if self.is_bounded or structure is None:
            return False
        return not structure.factors and len(set(structure.exponent) - {0}) == 1

    def replace_expr(self, expr: Expr) -> TransformedIntegrand:
        if expr == self.expr:
            return self
        return TransformedIntegrand(expr, self.variable, self.low, self.high, self.context)

    def evaluate_length(self) -> arb:
        length = self.context.get_or_compute((self.low, self.high), lambda: self.high - self.low)
        return self.context.evaluate(length)

    @cached_property
    def ball_sampler(self) -> Sampler:
        if not self.is_bounded:
            return self._prepare_form(self.form)
        samplers, length = list(map(self._prepare_form, self.forms)), self.evaluate_length()

        def sample_half(is_low: bool, odds: Number) -> Number:
            complement = _ONE / (_ONE + odds)
            near, far = (odds * complement, complement) if is_low else (complement, odds * complement)
            distance, index = length * near, 0 if is_low else 1
            logarithm = distance.log() if self.forms[index].needs_logarithm else UNUSED_LOGARITHM
            return samplers[index](logarithm, distance) * far

        def sample(_: Number, odds: Number) -> Number:
            if not isinstance(odds, BallArray):
                return sample_half(odds < _ONE, odds)
            halves = (sample_half(is_low, BallArray(run)) for is_low, run in groupby(odds, _ONE.__gt__))
            return BallArray(chain.from_iterable(halves))

        return sample

    def _prepare_form(self, form: EndpointForm) -> Sampler:
        # On the real line the two symbols are the same.
        return self.context.prepare_function(form.expr, form.log_distance, form.distance)

    def sample_at(self, u: Number) -> Number:
        return self.ball_sampler(u, u if self.is_real_line else u.exp())

    def evaluate_log_magnitude(self, u: arb) -> arb:
        """log|value| at `u`, or NaN if the working precision does not determine it."""
        self.context.budget.charge(self.sample_work + LOG_MAGNITUDE_WORK)
        try:
            value = self.sample_at(u)
        except InsufficientPrecisionError, DomainError:
            return arb.nan()
        return _get_log_magnitude(value)

    def evaluate_log_magnitudes(self, positions: list[arb]) -> list[arb]:
        self.context.budget.charge(len(positions) * (self.sample_work + LOG_MAGNITUDE_WORK))
        try:
            values = self.sample_at(BallArray(positions))
        except InsufficientPrecisionError, DomainError:
            return list(map(self.evaluate_log_magnitude, positions))
        return list(map(_get_log_magnitude, values))

    def is_nonzero_at(self, u: arb) -> bool:
        """Whether the value at `u` is certainly not zero, as opposed to a bound on an underflow."""
        self.context.budget.charge(self.sample_work)
        try:
            return bool(self.sample_at(u) != 0)
        except InsufficientPrecisionError, DomainError:
            return False

    def evaluate_untransformed(self, x: arb) -> arb:
        """The value of `expr` at `x`, computed by the sampler of the quadrature rules."""
        self.context.budget.charge(self.sample_work + LOG_MAGNITUDE_WORK)
        if self.is_real_line:
            return self.ball_sampler(x, x)
        evaluate = self.context.evaluate
        odds = jacobian = evaluate(self.high) - x if self.is_reversed else x - evaluate(self.low)
        if self.is_bounded:
            remainder = evaluate(self.high) - x
            odds, jacobian = odds / remainder, odds * remainder / self.evaluate_length()
        return self.ball_sampler(odds.log(), odds) / jacobian

    def invert_transform(self, u: arb) -> arb:
        """The value of the original variable at `u`."""
        if self.is_real_line:
            return u
        if self.is_reversed:
            return self.context.evaluate(self.high) - u.exp()
        distance = self.evaluate_length() / (1 + (-u).exp()) if self.is_bounded else u.exp()
        return self.context.evaluate(self.low) + distance

    def transform_distance(self, distance: arb) -> tuple[arb, arb] | None:
        """u and dx/du at `distance` from the endpoint of `form`, or None if that is outside the range."""
        if self.is_real_line:
            return distance.mid(), arb(1)
        if not self.is_bounded:
            return (distance.log().mid(), distance) if distance > 0 else None
        length = self.evaluate_length()
        remainder = length - distance
        if not (distance > 0 and remainder > 0):
            return None
        return (distance / remainder).log().mid(), distance * remainder / length


def _get_log_magnitude(value: arb) -> arb:
    magnitude = value.abs_upper()
    if value.rel_accuracy_bits() > MIN_ACCURACY_BITS or magnitude < UNDERFLOW:
        return arb.neg_inf() if magnitude.is_zero() else magnitude.log().mid()
    return arb.nan()
