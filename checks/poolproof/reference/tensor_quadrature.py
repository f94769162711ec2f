"""Nested integrals in float64, by the product of fixed double exponential rules (Takahasi and Mori, 1974).

Each level of nesting has its own array axis, and NaN marks an undefined value. Each `variant` has other
nodes and another truncation point, so the spread of the variants estimates both errors.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial, reduce
from typing import Any

import numpy as np
import sympy
from sympy import Basic, Expr

from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.reference.conditions import COMPARISONS
from poolproof.reference.numbers import MP, AbstentionError, Number, UndefinedError
from poolproof.reference.operators import get_indices

type Array = Any

NODE_COUNTS = {2: 256, 3: 88}
"""For each axis, by nesting depth. A deeper integral would cost seconds."""
MAX_ABSCISSA = 3.45
"""There a node is about 1e-7 of the width from a finite endpoint, so two such factors survive rounding."""
ROUNDING_ERROR = 1e-12
"""Relative to the integral of the magnitude."""
MAX_CONSTANT = 16
"""A larger constant, or one below its reciprocal, can give a peak that lies between the nodes."""
VARIANT_TRUNCATION = 0.06
"""Of the abscissa. It changes the omitted tail of a bounded integrand by a factor of about 2.5."""
GRID_OFFSET = 0.381966011250105
"""In steps. Irrational, so that no node is a simple point."""
LINE_SCALE = 3
"""On the real line, the nodes are about equally spaced up to this magnitude."""
MIN_EXPONENT = -708
"""Below it exp underflows, which is many times slower than a normal result."""
ARRAY_WORK, ELEMENT_WORK, SPECIAL_FUNCTION_WORK = 15, 0.002, 0.3
ELEMENTARY_FUNCTIONS: dict[type, Callable[..., Array]] = {
    sympy.exp: lambda x: np.exp(x, out=np.zeros_like(x), where=~(x < MIN_EXPONENT)),
    sympy.log: np.log,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tan: np.tan,
    sympy.sinh: np.sinh,
    sympy.cosh: np.cosh,
    sympy.tanh: np.tanh,
}
PIECEWISE_FUNCTIONS: dict[type, Callable[..., Array]] = {
    sympy.Abs: np.abs,
    sympy.sign: np.sign,
    sympy.Max: lambda *values: reduce(np.maximum, values),
    sympy.Min: lambda *values: reduce(np.minimum, values),
}


@lru_cache(maxsize=4096)
def get_integral_depth(expr: Basic) -> int:
    """The greatest number of integration variables that are bound at any subexpression."""
    own_depth = len(expr.limits) if isinstance(expr, sympy.Integral) else 0
    return own_depth + max(map(get_integral_depth, expr.args), default=0)


@lru_cache(maxsize=4096)
def _get_function_symbols(expr: Expr) -> frozenset[Expr]:
    """The symbols in an exponent, or in an argument of a function other than the logarithm."""
    parts = get_subexpressions(expr)
    exponents = [part.exp for part in parts if part.is_Pow]
    calls = [part for part in parts if part.is_Function and part.func is not sympy.log]
    return frozenset().union(*map(get_free_symbols, exponents + calls))


@dataclass(frozen=True)
class Bindings:
    nodes: dict[Expr, Array] = field(default_factory=dict)
    indices: dict[Expr, Number] = field(default_factory=dict)
    axis_count: int = 0

    def bind_nodes(self, variable: Expr, nodes: Array) -> Bindings:
        return Bindings(self.nodes | {variable: nodes}, self.indices, self.axis_count + 1)


@dataclass
class TensorQuadrature:
    """The two callbacks evaluate what is free of the integration variables, given the summation indices."""

    variant: int
    charge: Callable[[float], None]
    evaluate_constant: Callable[[Expr, dict[Expr, Number]], Number]
    evaluate_condition: Callable[[Basic, dict[Expr, Number]], bool]
    is_heuristic: bool = False
    """Whether the integrand may have a feature that the nodes of every variant miss."""
    _node_count: int = 0

    def compute_integral(self, integral: sympy.Integral) -> Number:
        if (depth := get_integral_depth(integral)) not in NODE_COUNTS:
            raise AbstentionError
        self._node_count = NODE_COUNTS[depth]
        with np.errstate(all="ignore"):
            value = self._evaluate_range(integral, list(integral.limits), Bindings()).item()
        # An exact zero may be an underflow, or a peak between the nodes.
        self.is_heuristic |= abs(value) < ROUNDING_ERROR
        if not math.isfinite(value):
            raise AbstentionError
        return MP.mpf(value)

    def _evaluate(self, expr: Expr, bindings: Bindings) -> Array:
        if expr in bindings.nodes:
            return bindings.nodes[expr]
        if get_free_symbols(expr).isdisjoint(bindings.nodes) and not get_integral_depth(expr):
            return self._convert_constant(expr, bindings)
        value = self._evaluate_node(expr, bindings)
        self.charge(ARRAY_WORK + ELEMENT_WORK * np.size(value) * len(expr.args))
        return value

    def _convert_constant(self, expr: Expr, bindings: Bindings) -> Array:
        self.charge(ARRAY_WORK)
        try:
            constant = self.evaluate_constant(expr, bindings.indices)
        except UndefinedError:
            return np.float64(np.nan)
        if constant and expr not in (sympy.oo, -sympy.oo):
            self.is_heuristic |= not 1 / MAX_CONSTANT <= abs(constant) <= MAX_CONSTANT
        try:
            return np.float64(float(constant))
        except OverflowError:
            raise AbstentionError from None

    def _evaluate_node(self, expr: Expr, bindings: Bindings) -> Array:
        if isinstance(expr, sympy.Add | sympy.Sum):
            # If one term is a peak without tails, the variants may all miss it and agree on the other terms.
            self.is_heuristic |= not _get_function_symbols(expr).isdisjoint(bindings.nodes)
        match expr:
            case sympy.Integral() | sympy.Sum() | sympy.Product():
                return self._evaluate_range(expr, list(expr.limits), bindings)
            case sympy.Piecewise():
                return self._select_case(list(expr.args), bindings)
        if not (expr.is_Add or expr.is_Mul or expr.is_Pow or type(expr) in FUNCTION_TABLE):
            raise AbstentionError
        if not all(isinstance(argument, Expr) for argument in expr.args):
            raise AbstentionError
        arguments = [self._evaluate(argument, bindings) for argument in expr.args]
        if expr.is_Pow:
            return arguments[0] ** arguments[1]
        if expr.is_Add or expr.is_Mul:
            return reduce(np.add if expr.is_Add else np.multiply, sorted(arguments, key=np.size))
        return self._call_function(type(expr), arguments)

    def _call_function(self, function: type, arguments: list[Array]) -> Array:
        spec = FUNCTION_TABLE[function]
        if function in PIECEWISE_FUNCTIONS:
            self.is_heuristic = True
            return PIECEWISE_FUNCTIONS[function](*arguments)
        if function is sympy.factorial:
            return self._call_function(sympy.gamma, [arguments[0] + 1])
        if function in ELEMENTARY_FUNCTIONS:
            return ELEMENTARY_FUNCTIONS[function](*arguments)
        if spec.float64 is None:
            raise AbstentionError
        self.is_heuristic |= not spec.is_continuous
        self.charge(SPECIAL_FUNCTION_WORK * np.broadcast(*arguments).size)
        return spec.float64(*arguments)

    def _select_case(self, cases: list[Any], bindings: Bindings) -> Array:
        if not cases:
            return np.float64(np.nan)
        (value, condition), *remaining_cases = cases
        truth = self._evaluate_truth(condition, bindings)
        if np.all(truth == 1):
            return self._evaluate(value, bindings)
        otherwise = np.where(truth == 0, self._select_case(remaining_cases, bindings), np.nan)
        if not np.any(truth == 1):
            return otherwise
        return np.where(truth == 1, self._evaluate(value, bindings), otherwise)

    def _evaluate_truth(self, condition: Any, bindings: Bindings) -> Array:
        """Kleene's logic: 0 is false, 1 is true and 0.5 is undefined."""
        if get_free_symbols(condition).isdisjoint(bindings.nodes) and not get_integral_depth(condition):
            try:
                return np.float64(self.evaluate_condition(condition, bindings.indices))
            except UndefinedError:
                return np.float64(0.5)
        match condition:
            case sympy.Rel():
                left, right = (self._evaluate(side, bindings) for side in condition.args)
                # A region between two jumps can be narrower than the spacing of the nodes.
                self.is_heuristic |= not get_free_symbols(condition).isdisjoint(bindings.nodes)
                return np.where(np.isnan(left - right), 0.5, COMPARISONS[type(condition)](left, right))
            case sympy.Not():
                return 1 - self._evaluate_truth(condition.args[0], bindings)
            case sympy.And() | sympy.Or():
                operands = (self._evaluate_truth(operand, bindings) for operand in condition.args)
                return reduce(np.minimum if isinstance(condition, sympy.And) else np.maximum, operands)
        raise AbstentionError

    def _evaluate_range(self, expr: Expr, limits: list[Any], bindings: Bindings) -> Array:
        if not limits:
            return self._evaluate(expr.function, bindings)
        variable, *bounds = limits[-1]
        evaluate_body = partial(self._evaluate_range, expr, limits[:-1])
        if isinstance(expr, sympy.Integral):
            low, high = (self._evaluate(bound, bindings) for bound in bounds)
            nodes, weights = _map_nodes(*self._build_grid(bindings.axis_count), low, high)
            if len(limits) == 1 and bounds == [-sympy.oo, sympy.oo]:
                centre, scale = self._locate_peak(expr.function, variable, bindings)
                nodes, weights = centre + scale * nodes, scale * weights
            terms = weights * evaluate_body(bindings.bind_nodes(variable, nodes))
            self.charge(ELEMENT_WORK * 4 * terms.size)
            return terms.sum(axis=0) + self.variant * ROUNDING_ERROR * np.abs(terms).sum(axis=0)
        if variable in bindings.nodes or any(
            get_free_symbols(bound) & bindings.nodes.keys() for bound in bounds
        ):
            raise AbstentionError
        is_sum = isinstance(expr, sympy.Sum)
        try:
            indices = get_indices(*(self.evaluate_constant(bound, bindings.indices) for bound in bounds))
        except UndefinedError:
            return np.float64(np.nan)
        total = np.float64(not is_sum)
        for index in indices:
            self.charge(ARRAY_WORK)
            term = evaluate_body(replace(bindings, indices=bindings.indices | {variable: index}))
            total = total + term if is_sum else total * term
        return total

    def _locate_peak(self, integrand: Expr, variable: Expr, bindings: Bindings) -> tuple[Array, Array]:
        """The mean and standard deviation of a Gaussian factor where it is narrow, and otherwise 0 and 1.

        They only move the nodes. Without them, a peak whose width is an outer variable is not resolved.
        """
        factors = [factor for factor in sympy.Mul.make_args(integrand) if isinstance(factor, sympy.exp)]
        exponents = [factor.exp for factor in factors if variable in get_free_symbols(factor)]
        if not exponents or any(map(get_integral_depth, exponents)):
            return 0, 1
        probes = np.arange(-1.0, 3.0).reshape(-1, *[1] * bindings.axis_count)
        values: Array = sum(
            self._evaluate(exponent, bindings.bind_nodes(variable, probes)) for exponent in exponents
        )
        precision, next_precision = -np.diff(values, n=2, axis=0)
        is_narrow = (precision > 1) & np.isclose(precision, next_precision)
        centre = (values[2] - values[0]) / (2 * precision)
        return np.where(is_narrow, centre, 0), np.where(is_narrow, precision**-0.5, 1)

    def _build_grid(self, outer_axis_count: int) -> tuple[Array, Array]:
        """u = sinh t at equally spaced t and the weights of ∫ du, on a new leading axis."""
        step = 2 * (MAX_ABSCISSA - VARIANT_TRUNCATION * (self.variant % 3)) / self._node_count
        # The offset between two axes differs by variant too, or all would err alike along a diagonal ridge.
        offset = GRID_OFFSET * (2 + self.variant) * (1 + outer_axis_count) % 1
        t = step * (np.arange(self._node_count) - self._node_count / 2 + offset)
        t = t.reshape(-1, *[1] * outer_axis_count)
        return np.sinh(t), step * np.cosh(t)


def _map_nodes(u: Array, weights: Array, low: Array, high: Array) -> tuple[Array, Array]:
    """The nodes and weights from `low` to `high`."""
    is_low_finite, is_high_finite = np.all(np.isfinite(low)), np.all(np.isfinite(high))
    if is_low_finite and is_high_finite:
        fraction = 1 / (1 + np.exp(-u))
        return low + (high - low) * fraction, weights * (high - low) * fraction / (1 + np.exp(u))
    is_low_infinite, is_high_infinite = np.all(low == -np.inf), np.all(high == np.inf)
    if is_low_infinite and is_high_infinite:
        return LINE_SCALE * np.sinh(u), LINE_SCALE * np.cosh(u) * weights
    distance = np.exp(2 * u)
    if is_low_finite and is_high_infinite:
        return low + distance, 2 * distance * weights
    if is_low_infinite and is_high_finite:
        return high - distance, 2 * distance * weights
    raise AbstentionError
