"""The state of one evaluation, as the rules for conditions and operators see it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

from sympy import Expr, Subs

from poolproof.reference.matrices import MatrixWalk
from poolproof.reference.numbers import Number
from poolproof.reference.scalar_arithmetic import ScalarArithmetic
from poolproof.reference.scope import Scope


class Walk(ScalarArithmetic, ABC):
    """With `variant` ±1, each operator uses other nodes."""

    def __init__(
        self,
        variant: int,
        charge: Callable[[float], None],
        get_breakpoints: Callable[[Expr], Sequence[Number] | None],
    ) -> None:
        super().__init__(variant, charge)
        self.get_breakpoints = get_breakpoints

    @cached_property
    def matrices(self) -> MatrixWalk:
        return MatrixWalk(self)

    @abstractmethod
    def evaluate(self, expr: Expr, scope: Scope) -> Number: ...

    def bind_substitutions(self, expr: Subs, scope: Scope) -> Scope:
        values = [self.evaluate(value, scope) for value in expr.point]
        return Scope(dict(zip(expr.variables, values, strict=True)), scope)
