"""The compiler's scopes: which subexpressions are hoisted out of a loop or shared, and in which slots."""

from dataclasses import dataclass, field
from itertools import count

from sympy import Add, Expr, Mul, Symbol

from poolproof.ir.traversal import get_free_symbols
from poolproof.numerics.backends.base import Closure, Environment

_slot_numbers = count()


@dataclass
class Scope:
    """The body of a loop. Code that does not depend on `variables` is hoisted, to run once before it."""

    variables: frozenset[Symbol] = frozenset()
    parent: Scope | None = None
    hoisted: dict[Expr, tuple[str, Closure]] = field(default_factory=dict)
    common_slots: dict[Expr, str] = field(default_factory=dict)
    conditional_closures: dict[Expr, Closure] = field(default_factory=dict)
    """Switches share their arms, so compiling each occurrence would take exponential time."""
    is_conditional: bool = False
    """Whether the code now being compiled may be skipped at run time."""

    def is_invariant(self, expr: Expr) -> bool:
        return self.parent is not None and not get_free_symbols(expr) & self.variables

    def evaluate_invariants(self, env: Environment) -> None:
        for slot, closure in self.hoisted.values():
            env[slot] = closure(env)


def group_invariants(expr: Add | Mul, scope: Scope) -> list[Expr]:
    """The operands of `expr`, with the loop-invariant ones combined so that they are hoisted together."""
    invariants = [operand for operand in expr.args if not get_free_symbols(operand) & scope.variables]
    if not 1 < len(invariants) < len(expr.args):
        return list(expr.args)
    return [expr.func._from_args(invariants), *(arg for arg in expr.args if arg not in invariants)]


def allocate_slot() -> str:
    return f"#{next(_slot_numbers)}"
