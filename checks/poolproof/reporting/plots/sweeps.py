"""Parameter sweeps: one variable ranges over its domain while the others stay at the base point."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from flint import fmpq
from sympy import Symbol

from poolproof.claims.notation import typeset_expression
from poolproof.generation.points import Point
from poolproof.ir.traversal import get_free_symbols, get_symbol_name
from poolproof.numerics.backends.float64 import to_float
from poolproof.reporting.plots.axes import AxisRange, select_axis_range
from poolproof.reporting.plots.evaluation import PlotEvaluator
from poolproof.reporting.plots.model import Plot, PlotKind, Series
from poolproof.reporting.plots.sampling import SampledFunction

MAX_AXIS_MAGNITUDE = 1e300


@dataclass(frozen=True)
class Sweep:
    evaluator: PlotEvaluator
    symbol: Symbol
    x_range: AxisRange

    @property
    def witness_x(self) -> fmpq | None:
        if not self.evaluator.fails_at_base_point:
            return None
        return self.evaluator.base_point[get_symbol_name(self.symbol)]

    def restrict_function(self, function: Callable[[Point], float]) -> SampledFunction:
        """Return `function` as a function of `symbol` alone. It is NaN outside the claim's domain."""

        def evaluate_at(x: fmpq) -> float:
            point = self.evaluator.base_point | {get_symbol_name(self.symbol): x}
            return function(point) if self.evaluator.is_in_domain(point) else math.nan

        return evaluate_at

    def build_plot(self, kind: PlotKind, series: list[Series]) -> Plot:
        other_symbols = [symbol for symbol in self.evaluator.claim.over if symbol != self.symbol]
        return Plot(
            kind,
            typeset_expression(self.symbol),
            series,
            has_log_x=self.x_range.is_logarithmic,
            has_integer_x=self.x_range.is_integer,
            fixed_values=self.evaluator.typeset_fixed_values(other_symbols),
            witness_x=None if self.witness_x is None else to_float(self.witness_x),
        )


def generate_sweeps(
    evaluator: PlotEvaluator, max_exponent: int, prefer_positive: bool = False
) -> Iterator[Sweep]:
    """Yield continuous variables before integers, each in reverse order: the main variable is usually last.

    With `prefer_positive`, a variable whose base value is positive ranges over positive values only.
    """
    used_symbols = frozenset().union(*map(get_free_symbols, evaluator.claim.relation.sides))
    variables = sorted(evaluator.sampler.variables, key=lambda variable: not variable.is_integer)
    for variable in reversed(variables):
        value = evaluator.base_point[variable.name]
        if variable.symbol not in used_symbols or not isinstance(value, fmpq):
            continue
        for interval in evaluator.sampler.get_intervals(variable, evaluator.base_point):
            if value not in interval or interval.only_value is not None:
                continue
            if prefer_positive and value > 0:
                interval = interval.restrict_above(fmpq(0), is_closed=False)
            x_range = select_axis_range(value, interval, max_exponent)
            if -MAX_AXIS_MAGNITUDE < x_range.low < x_range.high < MAX_AXIS_MAGNITUDE:
                yield Sweep(evaluator, variable.symbol, x_range)
