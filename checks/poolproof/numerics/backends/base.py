"""The interface of a backend, and the domain guards that it derives from the function table."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Expr

from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.functions import get_spec
from poolproof.ir.functions.spec import FunctionSpec
from poolproof.numerics.precision import MAX_INTEGER, get_certain_sign

Number = Any
Environment = dict[str, Any]
Closure = Callable[[Environment], Number]
Operation = Callable[..., Number]

_MAX_INTEGER_BALL = arb(MAX_INTEGER)
CONSTANT_BALLS: dict[Expr, Callable[[], arb]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.Catalan: arb.const_catalan,
    sympy.GoldenRatio: lambda: (1 + arb(5).sqrt()) / 2,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
}


class Backend(ABC):
    """A number type. Its values support Python's operators, and a comparison means "certainly"."""

    cost = 1.0
    """The work of one operation, relative to Arb's."""
    keeps_rationals_exact = True
    """Whether a rational subexpression is computed exactly and then rounded once."""

    def __init__(self) -> None:
        self._functions: dict[type, Operation] = {}
        self._unguarded_functions: dict[type, Operation] = {}

    @abstractmethod
    def from_rational(self, value: fmpq) -> Number: ...

    @abstractmethod
    def from_ball(self, ball: arb) -> Number: ...

    @abstractmethod
    def _implement_function(self, spec: FunctionSpec) -> Operation:
        """The values of a primitive that is not composite, with no check of its domain."""

    def to_ball(self, value: Number) -> arb:
        return arb(value)

    def to_integer(self, value: Number) -> int | None:
        """`value` as an integer, if it certainly is one."""
        ball = self.to_ball(value)
        return int(ball.unique_fmpz()) if ball.is_integer() and abs(ball) < _MAX_INTEGER_BALL else None

    def get_constant(self, constant: Expr) -> Number:
        return self.from_ball(CONSTANT_BALLS[constant]())

    def get_function(self, function_class: type) -> Operation:
        """The primitive `function_class`, raising DomainError where it certainly has no real value."""
        if function_class not in self._functions:
            self._functions[function_class] = self._add_guards(
                get_primitive_spec(function_class), self.get_unguarded_function(function_class)
            )
        return self._functions[function_class]

    def get_unguarded_function(self, function_class: type) -> Operation:
        """The primitive `function_class`, for arguments that are known to be inside its domain."""
        if function_class not in self._unguarded_functions:
            self._unguarded_functions[function_class] = self._select_implementation(
                get_primitive_spec(function_class)
            )
        return self._unguarded_functions[function_class]

    def _select_implementation(self, spec: FunctionSpec) -> Operation:
        return partial(spec.composite, self) if spec.composite else self._implement_function(spec)

    def _add_guards(self, spec: FunctionSpec, function: Operation) -> Operation:
        domain = spec.domain
        if domain.low is not None or domain.high is not None:
            function = _guard_bounds(spec, function)
        if domain.poles or domain.has_gamma_poles:
            function = self._guard_poles(spec, function)
        if spec.has_natural_order:
            function = self._guard_order(spec, function)
        if spec.max_parameter is not None:
            function = _limit_parameter_magnitude(spec.name, spec.max_parameter, function)
        return function

    def _guard_poles(self, spec: FunctionSpec, function: Operation) -> Operation:
        poles, has_gamma_poles = spec.domain.poles, spec.domain.has_gamma_poles

        def call_guarded(*arguments: Number) -> Number:
            x = arguments[-1]
            if x in poles or (has_gamma_poles and x <= 0 and self.to_integer(x) is not None):
                raise DomainError(f"a pole of the {spec.name} function")
            return function(*arguments)

        return call_guarded

    def _guard_order(self, spec: FunctionSpec, function: Operation) -> Operation:
        def call_guarded(order: Number, *arguments: Number) -> Number:
            if order < 0 or self.to_integer(order) is None:
                raise InconclusiveError(f"conventions differ on {spec.name} unless its order is natural")
            return function(order, *arguments)

        return call_guarded

    def divide(self, numerator: Number, denominator: Number) -> Number:
        if denominator != 0:
            return numerator / denominator
        if denominator == 0:
            raise DomainError("a division by zero")
        raise InsufficientPrecisionError("a divisor may be zero")

    def compute_integer_power(self, base: Number, exponent: int) -> Number:
        """Requires `exponent` > 0."""
        return base**exponent

    def compute_positive_base_power(self, base: Number, exponent: Number) -> Number:
        return base**exponent

    def compute_power(self, base: Number, exponent: Number) -> Number:
        """The real power, with 0⁰ = 1."""
        if base > 0:
            return self.compute_positive_base_power(base, exponent)
        if (integer := self.to_integer(exponent)) is not None:
            one = self.from_rational(fmpq(1))
            if integer == 0:
                return one
            return self.compute_integer_power(base if integer > 0 else self.divide(one, base), abs(integer))
        if base == 0 and exponent > 0:
            return base
        if base == 0 and exponent < 0:
            raise DomainError("a division by zero")
        if base < 0 and not self.to_ball(exponent).contains_integer():
            raise DomainError("a fractional power of a negative number")
        raise InsufficientPrecisionError("the base of a power may be zero or negative")

    def evaluate_switch(self, test: Number, arms: Sequence[Closure], env: Environment) -> Number:
        """The arm for the sign of `test`, or the hull of the arms for each sign that it may have."""
        sign = get_certain_sign(test)
        if sign is not None:
            return arms[sign + 1](env)
        is_possible = (not test >= 0, True, not test <= 0)
        try:
            values = [arm(env) for arm, applies in zip(arms, is_possible, strict=True) if applies]
        except DomainError:
            raise InsufficientPrecisionError("the condition of a case distinction is undecided") from None
        return reduce(self.compute_hull, values)

    def compute_hull(self, first: Number, second: Number) -> Number:
        return first.union(second)


def get_primitive_spec(function_class: type) -> FunctionSpec:
    spec = get_spec(function_class)
    if spec is None or not spec.is_primitive:
        raise LookupError(f"{function_class} is not a primitive in the function table")
    return spec


def flatten_arguments(arguments: Iterable[Any]) -> Iterator[Number]:
    """The numbers in `arguments`, including those inside tuples."""
    for argument in arguments:
        if isinstance(argument, tuple):
            yield from flatten_arguments(argument)
        else:
            yield argument


def convert_arguments(convert: Callable[[Any], Any], arguments: Iterable[Any]) -> tuple[Any, ...]:
    """`arguments` with `convert` applied to each number, including those inside tuples."""
    return tuple(
        convert_arguments(convert, argument) if isinstance(argument, tuple) else convert(argument)
        for argument in arguments
    )


def _guard_bounds(spec: FunctionSpec, function: Operation) -> Operation:
    low, high, is_closed = spec.domain.low, spec.domain.high, spec.domain.is_closed

    def call_guarded(*arguments: Number) -> Number:
        x = arguments[-1]
        if is_closed:
            if (low is None or x >= low) and (high is None or x <= high):
                return function(*arguments)
            is_outside = (low is not None and x < low) or (high is not None and x > high)
        else:
            if (low is None or x > low) and (high is None or x < high):
                return function(*arguments)
            is_outside = (low is not None and x <= low) or (high is not None and x >= high)
        name = spec.mpmath if spec.is_internal and isinstance(spec.mpmath, str) else spec.name
        if is_outside:
            raise DomainError(f"the argument of {name} is outside its real domain")
        raise InsufficientPrecisionError(f"the argument of {name} may be outside its domain")

    return call_guarded


def _limit_parameter_magnitude(name: str, max_parameter: int, function: Operation) -> Operation:
    def call_guarded(*arguments: Number) -> Number:
        if any(abs(parameter) > max_parameter for parameter in flatten_arguments(arguments[:-1])):
            raise InconclusiveError(f"{name} is not evaluated for parameters above {max_parameter}")
        return function(*arguments)

    return call_guarded
