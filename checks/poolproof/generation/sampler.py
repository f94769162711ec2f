"""Points of a claim's domain, constructed one symbol at a time so that they satisfy its constraints."""

from collections.abc import Hashable, Mapping
from functools import partial
from math import prod

from flint import fmpq
from sympy import Expr, MatPow, Pow

from poolproof.claims.claim import Claim
from poolproof.claims.domains import real
from poolproof.claims.matrix_domains import get_claim_dimensions
from poolproof.claims.relations import Chain, at_most
from poolproof.generation.constraints import Constraint, VariableConstraints
from poolproof.generation.intervals import NumericInterval
from poolproof.generation.matrices import MAX_SAMPLED_DIMENSION, MatrixSelector
from poolproof.generation.points import Point, PointContext, Value, from_sympy, iterate_entries
from poolproof.generation.selectors import ValueSelector, select_interior
from poolproof.ir.exceptions import DomainError, EvaluationError
from poolproof.ir.lowering import lower
from poolproof.ir.matrix_shapes import MAX_DIMENSION, has_matrices
from poolproof.ir.nodes import ProductNode, SumNode, depends_on, derive_symbol
from poolproof.ir.traversal import (
    Binder,
    contains_node,
    get_free_symbols,
    get_subexpressions,
    get_symbol_name,
)
from poolproof.numerics.evaluator import Evaluator

COUNT_CAP = 1000
"""For an integer in an exponent or the limit of a sum, since the cost of an example grows with it."""
LENGTH_CAP = 12
MAX_ARRAY_LENGTH = 100_000


class DomainSampler:
    def __init__(
        self, claim: Claim, evaluator: Evaluator, fixed_values: Point, count_cap: int = COUNT_CAP
    ) -> None:
        self.claim, self.evaluator = claim, evaluator
        self.has_fixed_values = bool(fixed_values)
        """Whether the user fixed a symbol, with `--at` or in a counterexample."""
        self.observed_values = {
            get_symbol_name(symbol): from_sympy(domain.fixed_value)
            for symbol, domain in claim.over.items()
            if domain.fixed_value is not None
        }
        self.fixed_values = self.observed_values | fixed_values
        self.dimensions = get_claim_dimensions(claim.relation, claim.over, claim.given)
        self.dimension_symbols = frozenset().union(*map(get_free_symbols, self.dimensions))
        self.size_symbols = _get_size_symbols(claim, self.dimension_symbols)
        self.caps = _get_caps(claim, count_cap, self.size_symbols)
        self.variables: list[VariableConstraints] = []
        self.constraints: list[Constraint] = []
        self._has_unsolved_constraint = False
        for symbol, domain in claim.over.items():
            name = get_symbol_name(symbol)
            unconstrained = NumericInterval(is_integer=domain.entries.is_integer, cap=self.caps.get(name))
            variable = VariableConstraints(
                symbol, name, domain, tuple(map(lower, domain.shape)), unconstrained
            )
            self.variables.append(variable)
            entry = derive_symbol(name, "entry") if domain.shape else symbol
            for constraint in self._lower_constraints(domain.entries.get_constraints(entry)):
                variable.add_constraint(constraint, entry)
            self.constraints += self._lower_constraints(domain.get_constraints(symbol))
        for condition in (*(at_most(1, n) for n in self.dimensions if not n.is_Integer), *claim.given):
            for constraint in self._lower_constraints([condition]):
                if any(map(has_matrices, condition.sides)):
                    self.constraints.append(constraint)
                    self._has_unsolved_constraint = True
                else:
                    self._add_condition(constraint)
        self._lowered_dimensions = tuple(map(lower, self.dimensions))
        self._is_constructive = not self._has_unsolved_constraint and all(
            v.is_solved_exactly for v in self.variables
        )

    def _lower_constraints(self, chains: list[Chain]) -> list[Constraint]:
        return [
            Constraint(lower(right, self.claim.over) - lower(left, self.claim.over), chain.sign)
            for chain in chains
            for left, right in chain.links
        ]

    def _add_condition(self, constraint: Constraint) -> None:
        self.constraints.append(constraint)
        involved = [
            variable for variable in self.variables if depends_on(constraint.difference, variable.symbol)
        ]
        if involved and not involved[-1].shape and not contains_node(constraint.difference, Binder):
            involved[-1].add_constraint(constraint, involved[-1].symbol)
        else:
            self._has_unsolved_constraint = True

    def get_key(self) -> Hashable:
        """Samplers with equal keys build the same points from the same selectors."""
        fixed_values = tuple(self.fixed_values.items())
        conditions = self.claim.given, tuple(self.dimensions)
        return tuple(self.claim.over.items()), conditions, tuple(self.caps.items()), fixed_values

    @property
    def matrix_variables(self) -> list[VariableConstraints]:
        return [v for v in self.variables if v.is_matrix and v.name not in self.fixed_values]

    @property
    def free_scalars(self) -> list[VariableConstraints]:
        return [
            variable
            for variable in self.variables
            if not variable.shape and variable.name not in self.fixed_values
        ]

    @property
    def length_variables(self) -> list[VariableConstraints]:
        """The free scalars on which the shape of an array depends."""
        lengths = [length for variable in self.variables for length in variable.shape]
        lengths += self.dimensions
        return [
            variable for variable in self.free_scalars if any(depends_on(n, variable.symbol) for n in lengths)
        ]

    def build_point(
        self,
        selectors: Mapping[str, ValueSelector],
        default: ValueSelector = select_interior,
        interval_index: int = 0,
    ) -> Point | None:
        """A point from one selector for each symbol, or None if they select none in the domain.

        Where a symbol has several disjoint intervals, the one at `interval_index` is tried first.
        """
        point: Point = {}
        needs_test = not self._is_constructive or bool(self.fixed_values) or bool(self.dimensions)
        try:
            for variable in self.variables:
                intervals = self.get_intervals(variable, point)
                start = interval_index % len(intervals) if intervals else 0
                select = partial(self._select_value, variable, selectors.get(variable.name, default), point)
                values = (
                    value for value in map(select, intervals[start:] + intervals[:start]) if value is not None
                )
                if (value := self.fixed_values.get(variable.name, next(values, None))) is None:
                    return None
                point[variable.name] = value
                needs_test |= not isinstance(value, fmpq) or any(
                    i.exact_low or i.exact_high for i in intervals
                )
            return point if not needs_test or self.contains(point) else None
        except EvaluationError:
            return None

    def _select_value(
        self,
        variable: VariableConstraints,
        selector: ValueSelector,
        earlier: Point,
        interval: NumericInterval,
    ) -> Value | None:
        if not variable.shape and interval.only_value is not None:
            # An equation determines the value, unless the selector finds its own in another interval.
            is_only_choice = len(self.get_intervals(variable, earlier)) == 1
            return interval.only_value if is_only_choice or selector(interval) is not None else None
        first = selector(interval)
        if not variable.shape or first is None:
            return first
        shape = self.get_shape(variable, earlier)
        if isinstance(selector, MatrixSelector):
            first = selector.select_rows(interval, shape)
        if isinstance(first, tuple):
            entries = list(iterate_entries(first))
        else:
            entries = [first, *(selector(interval) for _ in range(prod(shape) - 1))][: prod(shape)]
        if len(entries) != prod(shape) or not all(isinstance(entry, fmpq) for entry in entries):
            return None
        return variable.domain.build_value(shape, iter(entries).__next__)

    def get_intervals(self, variable: VariableConstraints, earlier: Point) -> list[NumericInterval]:
        """The values of `variable`, or of each of its entries, given the values of the `earlier` symbols."""
        if variable.constant_intervals is not None:
            return variable.constant_intervals
        return variable.solve_constraints(PointContext(self.evaluator, earlier))

    def get_shape(self, variable: VariableConstraints, point: Point) -> tuple[int, ...]:
        if variable.is_matrix:
            return self._evaluate_lengths(variable.shape, point, 1, MAX_DIMENSION)
        return self._evaluate_lengths(variable.shape, point, 0, MAX_ARRAY_LENGTH)

    def _evaluate_lengths(
        self, shape: tuple[Expr, ...], point: Point, low: int, high: int
    ) -> tuple[int, ...]:
        context = PointContext(self.evaluator, point).context
        lengths = [context.evaluate_exact_or_ball(length) for length in shape]
        if not all(isinstance(n, fmpq) and n.q == 1 and low <= n <= high for n in lengths):
            raise DomainError(f"a length in {shape} is not an integer in [{low}, {high}]")
        return tuple(int(length.p) for length in lengths)

    def contains(self, point: Point) -> bool:
        """Raises InconclusiveError if the sign of a constraint cannot be determined."""
        context = PointContext(self.evaluator, point)
        try:
            if not all(self._is_member(variable, point) for variable in self.variables):
                return False
            if self.dimensions:
                self._evaluate_lengths(self._lowered_dimensions, point, 1, MAX_DIMENSION)
            return all(constraint.is_satisfied(context) for constraint in self.constraints)
        except DomainError:
            return False

    def _is_member(self, variable: VariableConstraints, point: Point) -> bool:
        value = point[variable.name]
        if not variable.domain.has_structure(
            value, self.get_shape(variable, point) if variable.shape else ()
        ):
            return False
        if not variable.shape:
            # The bounds of a scalar are among `constraints`, which are exact for an irrational value too.
            return not variable.is_integer or (isinstance(value, fmpq) and value.q == 1)
        intervals = self.get_intervals(variable, point)
        if variable.is_matrix and variable.domain.entries == real:
            return True
        return value == self.observed_values.get(variable.name, value) and all(
            isinstance(entry, fmpq) and any(entry in interval for interval in intervals)
            for entry in iterate_entries(value)
        )


def _get_size_symbols(claim: Claim, dimension_symbols: frozenset[Expr]) -> frozenset[Expr]:
    """The dimensions, and the integers that bound them: if i is selected first, i < n makes n as large."""
    size_symbols = set(dimension_symbols)
    for condition in claim.given:
        symbols = frozenset().union(*map(get_free_symbols, condition.sides))
        if symbols & dimension_symbols and not any(map(has_matrices, condition.sides)):
            size_symbols |= {symbol for symbol in symbols if claim.over[symbol].entries.is_integer}
    return frozenset(size_symbols)


def _get_caps(claim: Claim, count_cap: int, size_symbols: frozenset[Expr]) -> dict[str, int]:
    """How far above its least value each integer that determines the cost of an example is sampled."""
    expressions = [lower(side, claim.over) for side in claim.relation.sides]
    expressions += [
        bound for domain in claim.over.values() for bound in (domain.entries.low, domain.entries.high)
    ]
    expressions += [side for condition in claim.given for side in condition.sides]
    parts = [part for expr in expressions for part in get_subexpressions(expr)]
    counts = [part.exp for part in parts if isinstance(part, Pow)]
    counts += [
        bound for part in parts if isinstance(part, SumNode | ProductNode) for bound in (part.low, part.high)
    ]
    lengths = [length for domain in claim.over.values() for length in domain.shape]
    caps = {symbol: count_cap for count in counts for symbol in get_free_symbols(count)}
    caps |= {symbol: LENGTH_CAP for length in lengths for symbol in get_free_symbols(length)}
    powers = [
        part for side in claim.relation.sides for part in get_subexpressions(side) if isinstance(part, MatPow)
    ]
    power_cap = LENGTH_CAP if lengths else count_cap
    caps |= {symbol: power_cap for power in powers for symbol in get_free_symbols(power.exp)}
    caps |= dict.fromkeys(size_symbols, MAX_SAMPLED_DIMENSION - 1)
    return {
        get_symbol_name(symbol): caps[symbol]
        for symbol, domain in claim.over.items()
        if symbol in caps and domain.entries.is_integer
    }
