"""Narrow features that come from a transcendental argument, located by interval branch and bound.

A narrow peak needs a steep argument: an exponent or a base at an extremum, or the argument of another
function at an extremum or a root. A cell is discarded once bounds show that it has none, or has no mass.
R. E. Moore, "Interval Analysis" (1966).
"""

from dataclasses import dataclass, field
from functools import lru_cache
from heapq import heappop, heappush

from flint import arb, ctx
from sympy import Add, Expr, Pow, S, Symbol, exp, log

from poolproof.ir.differentiation import differentiate
from poolproof.ir.exceptions import EvaluationError, InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import SignSwitch, apply_function, depends_on
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.approximation import Method
from poolproof.numerics.backends.interval import INTERVAL, build_interval, get_endpoints
from poolproof.numerics.cost_model import estimate_work
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.symbolic.laurent_polynomials import get_coefficients
from poolproof.symbolic.product_form import get_product_form
from poolproof.symbolic.trigonometric_polynomials import is_oscillating, is_sinusoid

MAX_COORDINATE = 48
"""The search covers distances from exp(−48) to exp(48), about 10^±21."""
MAX_VARIATION = 8
"""An argument that changes by less than this over a cell has no feature much narrower than the cell."""
MAX_MILD_POWER = 16
"""A positive power up to this narrows a maximum of its base by a factor of at most 4."""
MAX_CELLS = 4000
"""About a hundred features. With more, the quadrature would exceed any budget."""
SPLIT_FRACTION = 0.484375
"""Near 1/2, but no edge of a cell falls on a point of symmetry."""


@dataclass(frozen=True)
class _Argument:
    expr: Expr
    """For a base, the logarithm of its power."""
    slopes: tuple[Expr, ...]
    """Where one of these has a root, `expr` may have an extremum."""
    has_feature_at_root: bool


@dataclass(order=True)
class _Cell:
    priority: float
    """Minus an upper bound on the logarithm of the mass in the cell."""
    low: arb = field(compare=False)
    high: arb = field(compare=False)
    arguments: list[_Argument] = field(compare=False)
    """Those that may have a feature in the cell, and vary by more than `MAX_VARIATION` over it."""


class FeatureSearch:
    """`log_mass` is that of the largest known peak, relative to which a cell may be negligible."""

    def __init__(self, integrand: TransformedIntegrand, log_mass: arb) -> None:
        self.integrand, self.log_mass = integrand, log_mass
        self.cells: list[_Cell] = []
        self.seeds: list[tuple[arb, arb]] = []

    def find_seeds(self) -> list[tuple[arb, arb]]:
        """The position and width in u of each feature. Raises InconclusiveError if mass may be left."""
        integrand, limit = self.integrand, arb(MAX_COORDINATE)
        is_thorough = integrand.context.method is Method.ALTERNATE
        if not (arguments := _get_arguments(integrand.expr, integrand.variable, is_thorough)):
            return []
        self._add_cell(-limit, limit, arguments)
        for _ in range(MAX_CELLS):
            # One nat is allowed for each bit of precision, as for a peak.
            if not self.cells or -self.cells[0].priority < self.log_mass - ctx.prec:
                return self.seeds
            cell = heappop(self.cells)
            middle = (cell.low + (cell.high - cell.low) * SPLIT_FRACTION).mid()
            self._add_cell(cell.low, middle, cell.arguments)
            self._add_cell(middle, cell.high, cell.arguments)
        raise InconclusiveError("interval bounds show that the integrand may have mass at unlocated peaks")

    def _add_cell(self, low: arb, high: arb, arguments: list[_Argument]) -> None:
        integrand = self.integrand
        start, end = (edge.sinh() if integrand.is_real_line else edge for edge in (low, high))
        left, right = map(integrand.invert_transform, (end, start) if integrand.is_reversed else (start, end))
        box = build_interval(left, right)
        steep, has_feature = [], False
        for argument in arguments:
            has_extremum = any(_contains_zero(self._bound(slope, box)) for slope in argument.slopes)
            if has_extremum or argument.has_feature_at_root:
                lower, upper = bounds = self._bound(argument.expr, box)
                if has_extremum or _contains_zero(bounds):
                    if upper - lower < MAX_VARIATION:
                        has_feature = True
                    else:
                        steep.append(argument)
        if has_feature and high - low < 1:
            position, width = ((start + end) / 2).mid(), ((end - start) / 4).mid()
            self.seeds.append((position, width))
            if (log_mass := integrand.evaluate_log_magnitude(position) + width.log()) > self.log_mass:
                self.log_mass = log_mass
        if steep:
            magnitude = arb.max(*map(abs, self._bound(integrand.expr, box)))
            log_bound = (magnitude.upper().log() + (right - left).log()).upper()
            priority = -float(log_bound) if log_bound.is_finite() else -float("inf")
            heappush(self.cells, _Cell(priority, low, high, steep))

    def _bound(self, expr: Expr, box: object) -> tuple[arb, arb]:
        context, x = self.integrand.context, self.integrand.variable
        context.budget.charge(estimate_work(expr) * INTERVAL.cost)
        try:
            return get_endpoints(context.evaluate(expr, INTERVAL, {x: box}))
        except EvaluationError:
            return arb.neg_inf(), arb.pos_inf()


def _contains_zero(bounds: tuple[arb, arb]) -> bool:
    return not (bounds[0] > 0 or bounds[1] < 0)


@lru_cache(maxsize=1024)
def _get_arguments(expr: Expr, x: Symbol, is_thorough: bool) -> list[_Argument]:
    """Polynomials are left to `generate_seeds`, and functions with loose bounds to the grid search."""
    if contains_node(expr, Binder):
        return []
    exponent = get_product_form(expr, x).exponent
    candidates = [(exponent, exponent, False)]
    for node in get_subexpressions(expr):
        if isinstance(node, Pow):
            is_mild = node.exp.is_Rational and 0 < node.exp <= MAX_MILD_POWER
            if not is_mild and is_oscillating(node.base, x):
                candidates.append((node.base, node.exp / 2 * apply_function(log, node.base**2), False))
        elif node.is_Function and not isinstance(node, log) and not is_sinusoid(node, x):
            candidates.append((node.args[-1], node.args[-1], not isinstance(node, exp)))
    return [
        _Argument(measured, _get_slopes(argument, x, is_thorough), has_feature_at_root)
        for argument, measured, has_feature_at_root in dict.fromkeys(candidates)
        if get_coefficients(argument, x) is None and _has_tight_bounds(argument, x)
    ]


def _get_slopes(argument: Expr, x: Symbol, is_thorough: bool) -> tuple[Expr, ...]:
    """The derivative. Those of the terms are cheaper to bound, and leave a lone maximum to the grid."""
    if is_thorough or is_oscillating(argument, x):
        return (differentiate(argument, x),)
    slopes = (differentiate(term, x) for term in Add.make_args(argument) if get_coefficients(term, x) is None)
    return tuple(slope for slope in slopes if slope is not S.Zero)


def _has_tight_bounds(expr: Expr, x: Symbol) -> bool:
    specs = (get_spec(type(node)) for node in get_subexpressions(expr) if depends_on(node, x))
    return not contains_node(expr, SignSwitch) and all(
        spec.monotonicity or spec.is_periodic for spec in specs if spec
    )
