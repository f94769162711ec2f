"""Ball arithmetic on all nodes of a rule at once, so that a closure runs once for each batch."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import repeat
from operator import add, mul, pow, sub, truediv

from flint import arb
from sympy import Expr, Indexed, Symbol

from poolproof.ir.functions import get_spec
from poolproof.ir.matrix_nodes import MatrixScalar
from poolproof.ir.nodes import GuardedDerivative, SignSwitch
from poolproof.ir.traversal import Binder, get_free_symbols, get_subexpressions
from poolproof.numerics.backends.arb import ARB, ArbBackend
from poolproof.numerics.backends.base import Number, Operation


def _define_operators(operation: Operation) -> tuple[Operation, Operation]:
    def apply(self: BallArray, other: Number) -> BallArray:
        return BallArray(map(operation, self.balls, _get_operands(other), strict=False))

    def apply_reflected(self: BallArray, other: Number) -> BallArray:
        return BallArray(map(operation, repeat(other), self.balls, strict=False))

    return apply, apply_reflected


class BallArray:
    """Its operators are elementwise, and broadcast a scalar."""

    __slots__ = ("balls",)

    def __init__(self, balls: Iterable[arb]) -> None:
        self.balls = list(balls)

    def __iter__(self) -> Iterator[arb]:
        return iter(self.balls)

    def exp(self) -> BallArray:
        return BallArray(map(arb.exp, self.balls))

    def log(self) -> BallArray:
        return BallArray(map(arb.log, self.balls))

    __add__, __radd__ = _define_operators(add)
    __sub__, __rsub__ = _define_operators(sub)
    __mul__, __rmul__ = _define_operators(mul)
    __truediv__, __rtruediv__ = _define_operators(truediv)


def _get_operands(value: Number) -> Iterable[Number]:
    return value.balls if type(value) is BallArray else repeat(value)


def broadcast(function: Operation, unguarded: Operation | None = None) -> Operation:
    """`function` on each element of its array arguments, or on scalars as it is.

    `unguarded` is faster, and equals `function` wherever its own value is finite.
    """

    def apply(*arguments: Number) -> Number:
        if BallArray not in map(type, arguments):
            return function(*arguments)
        values = BallArray(map(unguarded or function, *map(_get_operands, arguments), strict=False))
        if unguarded is None or all(map(arb.is_finite, values.balls)):
            return values
        return BallArray(map(function, *map(_get_operands, arguments), strict=False))

    return apply


class ArbArrayBackend(ArbBackend):
    """A value is a ball, or an array if it depends on a node."""

    divide: Callable[..., Number] = staticmethod(broadcast(ARB.divide, truediv))
    compute_power: Callable[..., Number] = staticmethod(broadcast(ARB.compute_power, pow))
    compute_integer_power: Callable[..., Number] = staticmethod(broadcast(ARB.compute_integer_power, pow))

    def get_function(self, function_class: type) -> Operation:
        function, unguarded = ARB.get_function(function_class), ARB.get_unguarded_function(function_class)
        # Outside its real domain, a method of Arb gives NaN. The guards of other functions limit their cost.
        is_native = unguarded is not function and unguarded in vars(arb).values()
        return broadcast(function, unguarded if is_native else None)


ARB_ARRAY = ArbArrayBackend()


@lru_cache(maxsize=4096)
def supports_arrays(expr: Expr, variables: tuple[Symbol, ...]) -> bool:
    """Whether `expr` is an array if `variables` are, with no branch or charge that depends on them."""
    parts = [part for part in get_subexpressions(expr) if not get_free_symbols(part).isdisjoint(variables)]
    return bool(parts) and not any(
        isinstance(part, Binder | GuardedDerivative | Indexed | MatrixScalar | SignSwitch)
        or ((spec := get_spec(type(part))) and spec.estimate_extra_work)
        for part in parts
    )
