"""A reference value with an error estimate, by stochastic arithmetic (Vignes's CESTAC method).

The tree is evaluated once plainly, and twice with opposite perturbations of every rounding.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from gmpy2 import mpq
from sympy import Expr

from poolproof.reference.numbers import GUARD_BITS, MP, Number, to_float
from poolproof.reference.numbers import AbstentionError as AbstentionError
from poolproof.reference.numbers import UndefinedError as UndefinedError
from poolproof.reference.scope import Scope
from poolproof.reference.tree_walk import TreeWalk

DEFAULT_WORK = 3e6
UNSTABLE_CHANGE = 1e-3
"""Relative. Even the logarithm of a rounded zero changes by more, below about 20,000 bits."""


@dataclass(frozen=True)
class ReferenceValue:
    value: Number
    error: Number
    """An estimate."""
    is_heuristic: bool
    """Whether the method can converge to a wrong value. Such a value may confirm, but never contradict."""


class ReferenceEvaluator:
    def __init__(
        self,
        point: Mapping[Any, Any],
        remaining_work: float = DEFAULT_WORK,
        get_breakpoints: Callable[[Expr], Sequence[Number] | None] = lambda _: None,
    ) -> None:
        self.point = {symbol: _convert_value(value) for symbol, value in point.items()}
        """Maps symbols to exact values, and may map an integral or the like to an mpmath value."""
        self.remaining_work = remaining_work
        """In roughly microseconds. The evaluator abstains once it is spent."""
        self.is_exhausted = False
        """Whether it has abstained for that reason."""
        self.get_breakpoints = get_breakpoints
        """Hints for an outermost integral: its poles, breakpoints and peaks."""
        self._shared_scope = Scope(self.point)

    def compute_value(self, expr: Expr, bits: int, bindings: dict[Expr, Number] | None = None) -> Number:
        """One evaluation, with no error estimate. Its UndefinedError may be due to rounding.

        `bindings` extend the point. Calls share the values of the subexpressions that are free of them.
        """
        scope = Scope(bindings, self._shared_scope) if bindings else self._shared_scope
        return self._walk_tree(expr, bits, TreeWalk(0, self._charge_work, self.get_breakpoints), scope)

    def estimate_value(
        self, expr: Expr, bits: int, bindings: dict[Expr, Number] | None = None
    ) -> ReferenceValue:
        """Raises UndefinedError only if every variant fails, at the same operands."""
        walks = [TreeWalk(variant, self._charge_work, self.get_breakpoints) for variant in (0, 1, -1)]
        scopes = [Scope(self.point | (bindings or {})) for _ in walks]
        values, errors = [], []
        for walk, scope in zip(walks, scopes, strict=True):
            try:
                values.append(self._walk_tree(expr, bits, walk, scope))
            except UndefinedError as error:
                errors.append(error)
        is_heuristic = any(walk.is_heuristic or walk.matrices.arithmetic.is_heuristic for walk in walks)
        with MP.workprec(bits + GUARD_BITS):
            if errors:
                is_certain = not values and all(
                    _has_same_operands(errors[0], error, bits) for error in errors
                )
                raise errors[0] if is_certain and not is_heuristic else AbstentionError
            is_heuristic |= _has_rounded_pole(scopes[0], scopes[1])
            if not all(map(MP.isfinite, values)):
                return ReferenceValue(values[0], MP.zero if len(set(values)) == 1 else MP.inf, is_heuristic)
            spread = max(abs(value - values[0]) for value in values)
            return ReferenceValue(values[0], spread + MP.ldexp(abs(values[0]), -bits), is_heuristic)

    def _walk_tree(self, expr: Expr, bits: int, walk: TreeWalk, scope: Scope) -> Number:
        previous_bits, MP.prec = MP.prec, bits + GUARD_BITS
        try:
            value = to_float(walk.evaluate(expr, scope))
        finally:
            MP.prec = previous_bits
        if MP.isnan(value):
            raise AbstentionError
        return value

    def _charge_work(self, work: float) -> None:
        work *= 1 + (MP.prec / 500) ** 2
        if work > self.remaining_work:
            self.is_exhausted = True
            raise AbstentionError
        self.remaining_work -= work


def evaluate_reference(expr: Expr, point: Mapping[Any, Any], bits: int) -> ReferenceValue:
    return ReferenceEvaluator(point).estimate_value(expr, bits)


def _convert_value(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_convert_value, value))
    return mpq(value.p, value.q) if isinstance(value, Expr) and value.is_Rational else value


def _has_rounded_pole(plain: Scope, perturbed: Scope) -> bool:
    """Whether a large intermediate value is mostly rounding error, as tan(π/2) is. It may cancel later."""
    for key, value in plain.cache.items():
        if abs(value) > 1 and key in perturbed.cache:
            first, second = to_float(value), to_float(perturbed.cache[key])
            if abs(first - second) > UNSTABLE_CHANGE * abs(first):
                return True
    return False


def _has_same_operands(first: UndefinedError, second: UndefinedError, bits: int) -> bool:
    return len(first.operands) == len(second.operands) and all(
        abs(a - b) <= MP.ldexp(abs(a), -bits // 2)
        for a, b in zip(map(to_float, first.operands), map(to_float, second.operands), strict=True)
    )
