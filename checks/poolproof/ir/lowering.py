"""Lowering from SymPy to the IR: functions become primitives, and bound variables get unique names."""

from collections.abc import Iterable, Sequence

import sympy
from sympy import Add, Expr, Integer, Mul, S, Symbol, oo
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.ir.differentiation import build_finite_difference, differentiate
from poolproof.ir.functions import get_spec
from poolproof.ir.guards import is_partial_operation, lower_guard
from poolproof.ir.matrix_contraction import contract_entries
from poolproof.ir.matrix_lowering import (
    is_matrix_operation,
    is_tabulated,
    lower_matrix_operation,
    select_entry,
)
from poolproof.ir.matrix_nodes import EntryNode, PerturbedMatrix, Tabulation
from poolproof.ir.matrix_shapes import COLUMN, ROW, get_shape
from poolproof.ir.nodes import (
    UNDEFINED,
    GuardedDerivative,
    IntegralNode,
    LimitNode,
    ProductNode,
    RangeBinder,
    SumNode,
    derive_symbol,
    derive_unused_symbol,
    get_all_symbols,
    map_arguments,
    substitute_variable,
    substitute_variables,
)
from poolproof.ir.traversal import get_free_symbols, get_subexpressions

RANGE_BINDERS = {sympy.Integral: IntegralNode, sympy.Sum: SumNode, sympy.Product: ProductNode}
LIMIT_DIRECTIONS = {"+": 1, "-": -1, "+-": 0}


def lower(expr: Expr, parameters: Iterable[Expr] = ()) -> Expr:
    """`expr` in primitives, with no bound variable that shadows one of `parameters` or another.

    The result can be defined where `expr` is not: `collect_conditions` gives the difference.
    A matrix becomes its entry at ROW and COLUMN.
    """
    expr = contract_entries(expr)
    lowered = Lowering(frozenset(parameters) | get_free_symbols(expr)).lower(expr)
    return EntryNode(lowered, ROW, COLUMN) if get_shape(expr) else lowered


def get_limit_direction(limit: sympy.Limit) -> int:
    _, _, point, side = limit.args
    return {oo: -1, -oo: 1}.get(point, LIMIT_DIRECTIONS[side.name])


class Lowering:
    """Lowers within one scope. If `is_analyzed`, symbolic methods read the result, so it has no guards."""

    def __init__(self, symbols_in_scope: frozenset[Expr], is_analyzed: bool = False) -> None:
        self.symbols_in_scope, self.is_analyzed = symbols_in_scope, is_analyzed
        self.cache: dict[Expr, Expr] = {}

    def lower(self, expr: Expr) -> Expr:
        if expr not in self.cache:
            self.cache[expr] = self._lower_node(expr)
        return self.cache[expr]

    def _lower_node(self, expr: Expr) -> Expr:
        if is_matrix_operation(expr):
            return self._tabulate(expr) if is_tabulated(expr) else lower_matrix_operation(expr, self.lower)
        match expr:
            case sympy.Integral() | sympy.Sum() | sympy.Product():
                return self.lower_range(expr, expr.limits)
            case sympy.Limit(args=(body, variable, point, _)):
                inner, bound = self.enter_scope(variable)
                body = substitute_variable(inner.lower(body), variable, bound)
                return LimitNode(body, bound, self.lower(point), Integer(get_limit_direction(expr)))
            case sympy.Derivative():
                formula, guarded = self._lower_derivative(expr)
                return formula if self.is_analyzed else guarded
            case sympy.Subs():
                inner, values = self.enter_substitution(expr)
                return substitute_variables(inner.lower(expr.expr), values)
            case sympy.Piecewise():
                result = UNDEFINED
                for value, guard in reversed(expr.args):
                    result = lower_guard(guard, self.lower, self.lower(value), result)
                return result
            case sympy.Add():
                return _remove_cancellation(map_arguments(expr, self.lower))
            case sympy.IndexedBase():
                return expr
        if (spec := get_spec(type(expr))) and spec.definition:
            return spec.definition(*map(self.lower, expr.args))
        return map_arguments(expr, self.lower)

    def _tabulate(self, operator: Expr) -> Expr:
        index = derive_unused_symbol(derive_symbol("entry"), self.symbols_in_scope)
        row_count, column_count = get_shape(operator)
        row = sympy.floor(index / column_count, evaluate=False)
        inner = Lowering(self.symbols_in_scope | {index}, self.is_analyzed)
        body = inner.lower(select_entry(operator, row, index - row * column_count))
        return Tabulation(body, index, self.lower(row_count), self.lower(column_count))

    def enter_scope(self, variable: Symbol, is_analyzed: bool = True) -> tuple[Lowering, Symbol]:
        """A lowering for the scope of `variable`, and the symbol that replaces it there."""
        bound = derive_unused_symbol(variable, self.symbols_in_scope)
        return Lowering(self.symbols_in_scope | {variable, bound}, is_analyzed), bound

    def enter_range(self, expr: Expr, limit: Sequence[Expr]) -> tuple[Lowering, Symbol]:
        variable, *bounds = limit
        is_loop = not isinstance(expr, sympy.Integral) and not {oo, -oo} & set(bounds)
        return self.enter_scope(variable, self.is_analyzed or not is_loop)

    def enter_substitution(self, expr: sympy.Subs) -> tuple[Lowering, dict[Symbol, Expr]]:
        """A lowering for the body of `expr`, and the lowered value of each of its variables."""
        values = dict(zip(expr.variables, map(self.lower, expr.point), strict=True))
        symbols = self.symbols_in_scope.union(values, *map(get_all_symbols, values.values()))
        return Lowering(symbols, self.is_analyzed), values

    def lower_range(self, expr: Expr, limits: Sequence[Expr]) -> RangeBinder:
        """The integral, sum or product `expr` over `limits` only, which are innermost first."""
        variable, low, high = limits[-1]
        inner, bound = self.enter_range(expr, limits[-1])
        body = inner.lower_range(expr, limits[:-1]) if len(limits) > 1 else inner.lower(expr.function)
        body = substitute_variable(body, variable, bound)
        node_type = next(node for operator, node in RANGE_BINDERS.items() if isinstance(expr, operator))
        return node_type(body, bound, self.lower(low), self.lower(high))

    def lower_guarded_derivative(self, expr: sympy.Derivative) -> Expr:
        return self._lower_derivative(expr)[1]

    def _lower_derivative(self, expr: sympy.Derivative) -> tuple[Expr, Expr]:
        """The formula, and an expression that uses it only where each lower-order formula is defined."""
        formula = guarded = Lowering(self.symbols_in_scope, is_analyzed=True).lower(expr.expr)
        for variable, order in expr.variable_count:
            is_entry = isinstance(variable, MatrixElement)
            if is_entry:
                # The derivative by an entry is that by a step added to it, at zero.
                matrix, *indices = variable.args
                variable = derive_symbol("step", len(get_all_symbols(guarded)))
                perturbed = PerturbedMatrix(matrix, variable, *map(self.lower, indices))
                formula, guarded = (substitute_variable(f, matrix, perturbed) for f in (formula, guarded))
            formulas = [differentiate(formula, variable)]
            while len(formulas) < order:
                formulas.append(differentiate(formulas[-1], variable))
            formula = checked = formulas.pop()
            for lower_order in formulas:
                if any(map(is_partial_operation, get_subexpressions(lower_order))):
                    checked = GuardedDerivative(checked, lower_order, UNDEFINED)
            guarded = GuardedDerivative(checked, guarded, build_finite_difference(guarded, variable, order))
            if is_entry:
                formula, guarded = (substitute_variable(f, variable, S.Zero) for f in (formula, guarded))
        return formula, guarded


def _remove_cancellation(expr: Expr) -> Expr:
    """1 + erf(z) as erfc(−z), and the like. As a difference, a tail probability loses every digit."""
    constant, rest = expr.as_coeff_Add()
    if not constant:
        return expr
    for term in Add.make_args(rest):
        for call in Mul.make_args(term):
            spec = get_spec(type(call))
            if spec is None or spec.get_complements is None:
                continue
            for total, complement in spec.get_complements(*call.args):
                if constant + term / call * total == 0:
                    return rest - term - term / call * complement
    return expr
