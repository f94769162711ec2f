"""The cost of evaluating an expression, in units of the work budget."""

from functools import lru_cache
from math import isnan

from sympy import Expr, Pow, Symbol

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.functions.spec import ELEMENTARY_COST, FunctionSpec
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.numerics.backends.base import Backend, Number, Operation, flatten_arguments
from poolproof.numerics.precision import WorkBudget

OPERAND_COST = 0.15
MAX_CALL_WORK = 100_000
"""One call to a special function is refused above this, so that one example cannot use a claim's budget."""
SHORT_RATIONAL_BITS = 1000
"""Arithmetic on a rational up to this long costs no more than the static estimate."""


@lru_cache(maxsize=4096)
def estimate_work(expr: Expr, variables: frozenset[Symbol] | None = None) -> float:
    """The work of one evaluation. Given `variables`, only the nodes that depend on them count."""
    return 1 + sum(
        _get_node_cost(node)
        for node in get_subexpressions(expr)
        if variables is None or get_free_symbols(node) & variables
    )


def _get_node_cost(node: Expr) -> float:
    if spec := get_spec(type(node)):
        return spec.cost
    return ELEMENTARY_COST if isinstance(node, Pow) else OPERAND_COST * len(node.args)


def charge_by_arguments(
    function: Operation, spec: FunctionSpec, backend: Backend, budget: WorkBudget
) -> Operation:
    """`function`, charging the extra work of each call before it is made."""
    estimate_extra_work = spec.estimate_extra_work
    assert estimate_extra_work is not None

    def call_charged(*arguments: Number) -> Number:
        work = estimate_extra_work(*(float(backend.to_ball(x)) for x in flatten_arguments(arguments)))
        if work > MAX_CALL_WORK:
            raise InconclusiveError(f"the arguments of {spec.name} are too large to evaluate it")
        if not isnan(work):
            budget.charge(work)
        return function(*arguments)

    return call_charged


def charge_by_length(function: Operation, budget: WorkBudget) -> Operation:
    """`function` on rationals, charging for one greatest common divisor of the length of each result."""

    def call_charged(*arguments: Number) -> Number:
        value = function(*arguments)
        if (bits := value.height_bits()) > SHORT_RATIONAL_BITS:
            budget.charge(2 * (bits / SHORT_RATIONAL_BITS) ** 1.6)
        return value

    return call_charged
