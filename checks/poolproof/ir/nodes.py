"""The nodes of the IR, and substitution. Unlike SymPy's operators, building one evaluates nothing."""

from collections.abc import Callable, Container, Iterable, Mapping

import sympy
from mpmath.libmp import NoConvergence
from sympy import Add, Basic, Expr, Function, Integer, Mul, Pow, S, Symbol, oo

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.traversal import Binder, get_free_symbols, get_subexpressions

MAX_RATIONAL_EXPONENT = 100_000
"""SymPy computes a rational power of a number at construction, however many digits it has."""
MAX_EVALUATED_ARGUMENT = 200
"""SymPy expands gamma(n) and the like at construction, which is quick only for small n."""
EVALF_ERRORS = (TypeError, ValueError, ArithmeticError, NoConvergence)
"""SymPy finds the sign of a constant in a few bits, and raises these at a rounded pole or a slow series."""
MAX_UNROLLED_TERMS = 64
"""Symbolic work on a longer sum costs more than the budget of an example."""
EVALUATION_RESULTS = (sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.gamma, sympy.erf, sympy.erfc)
"""The primitives that the evaluation of a call at a constant may introduce."""
INFINITIES = frozenset({oo, -oo})
UNDEFINED = Pow(0, -1, evaluate=False)
"""An expression whose evaluation raises DomainError."""


class RangeBinder(Binder):
    """(body, variable, low, high)"""

    @property
    def low(self) -> Expr:
        return self.args[2]

    @property
    def high(self) -> Expr:
        return self.args[3]

    @property
    def is_bounded(self) -> bool:
        return INFINITIES.isdisjoint(self.args[2:])

    def replace_body(self, body: Expr) -> RangeBinder:
        return type(self)(body, *self.args[1:])


class IntegralNode(RangeBinder):
    """The integral of `body` from `low` to `high`."""


class SumNode(RangeBinder):
    """The sum of `body` over the integers from `low` to `high`."""


class ProductNode(RangeBinder):
    """The product of `body` over the integers from `low` to `high`."""


class LimitNode(Binder):
    """The limit of `body` as `variable` approaches `point`."""

    @property
    def point(self) -> Expr:
        return self.args[2]

    @property
    def direction(self) -> int:
        """1 from above, -1 from below, and 0 from both sides."""
        return int(self.args[3])


class FiniteDifference(Binder):
    """The derivative of `body` in `variable` at `point`, to be computed numerically."""

    @property
    def point(self) -> Expr:
        return self.args[2]

    @property
    def order(self) -> int:
        return int(self.args[3])


class SignSwitch(Expr):  # type: ignore[misc]
    """(test, if negative, if zero, if positive): the one form of every case distinction."""

    is_commutative = True

    @property
    def test(self) -> Expr:
        return self.args[0]

    @property
    def arms(self) -> tuple[Expr, Expr, Expr]:
        return self.args[1], self.args[2], self.args[3]

    def get_arm(self, sign: int) -> Expr:
        return self.args[2 + sign]


class ContinuousSwitch(SignSwitch):
    """A `SignSwitch` whose arms agree where `test` is zero, as for Abs, Min and Max."""


class GuardedDerivative(Expr):  # type: ignore[misc]
    """The `formula` of a derivative, valid only where `function` is defined."""

    is_commutative = True

    @property
    def formula(self) -> Expr:
        return self.args[0]

    @property
    def function(self) -> Expr:
        return self.args[1]

    @property
    def fallback(self) -> Expr:
        """A `FiniteDifference`, for the points at which `formula` is undefined."""
        return self.args[2]


class Log1p(Function):  # type: ignore[misc]
    """log(1 + x), accurate for small x."""


class Expm1(Function):  # type: ignore[misc]
    """exp(x) − 1, accurate for small x."""


class GammaRatio(Function):  # type: ignore[misc]
    """Γ(z + n) / Γ(z), accurate for large z."""


class ReciprocalGamma(Function):  # type: ignore[misc]
    """1 / Γ(x), which is zero at the poles of Γ."""


class SquareRoot(Function):  # type: ignore[misc]
    """The table key of the square root, which SymPy represents as a `Pow`."""


def derive_symbol(origin: Symbol | str, role: str | int = "") -> Symbol:
    """A symbol for internal use. No user's symbol collides with it, since its name contains `#`."""
    return Symbol(f"{origin if isinstance(origin, str) else origin.name}#{role}")


def derive_unused_symbol(variable: Symbol, used_symbols: Iterable[Expr]) -> Symbol:
    """`variable`, or a symbol derived from it if one of `used_symbols` has its name."""
    used_names = {str(symbol) for symbol in used_symbols}
    symbol, suffix = variable, 0
    while str(symbol) in used_names:
        suffix += 1
        symbol = derive_symbol(variable, suffix)
    return symbol


def get_all_symbols(expr: Expr) -> frozenset[Symbol]:
    """The free and the bound symbols."""
    return frozenset(part for part in get_subexpressions(expr) if part.is_Symbol)


def build_guard(test: Expr, signs: Container[int], if_true: Expr, if_false: Expr) -> Expr:
    """`if_true` where the sign of `test` is in `signs`, and otherwise `if_false`."""
    return SignSwitch(test, *(if_true if sign in signs else if_false for sign in (-1, 0, 1)))


def build_absolute_value(expr: Expr) -> Expr:
    return ContinuousSwitch(expr, -expr, S.Zero, expr)


def is_absolute_value(expr: Expr) -> bool:
    return isinstance(expr, SignSwitch) and expr.get_arm(1) == expr.test == -expr.get_arm(-1)


def depends_on(expr: Basic, variable: Symbol) -> bool:
    return variable in get_free_symbols(expr)


def map_arguments(expr: Basic, transform: Callable[[Expr], Expr]) -> Expr:
    """The same node over transformed arguments."""
    arguments = tuple(map(transform, expr.args))
    if all(new is old for new, old in zip(arguments, expr.args, strict=True)):
        return expr
    if any(_is_power_too_large(*power) for power in _find_powers(expr, arguments)):
        raise InconclusiveError("a power is too large to compute exactly")
    if isinstance(expr, Pow) and arguments[0] == 0 and not arguments[1].is_Number:
        # SymPy rewrites 0**-x as zoo**x, which is undefined for every x.
        return _build_power_of_zero(arguments[1])
    if isinstance(expr, Add | Mul | Pow):
        return apply_arithmetic(expr.func, *arguments)
    return apply_function(expr.func, *arguments) if expr.is_Function else expr.func(*arguments)


def apply_arithmetic(operation: type, *operands: Expr) -> Expr:
    """SymPy's Add, Mul or Pow, with its automatic simplification."""
    try:
        return operation(*operands)
    except EVALF_ERRORS as error:
        raise InconclusiveError("SymPy cannot determine the sign of a constant") from error


def _build_power_of_zero(exponent: Expr) -> Expr:
    return SignSwitch(exponent, UNDEFINED, S.One, S.Zero)


def substitute_zero_base(expr: Expr, base: Expr) -> Expr:
    """`expr` where `base` is zero, with a switch for each power of it that has a symbolic exponent."""
    if isinstance(expr, Pow) and expr.base == base and not expr.exp.is_Number:
        return _build_power_of_zero(substitute_zero_base(expr.exp, base))
    return map_arguments(expr, lambda argument: substitute_zero_base(argument, base))


def _find_powers(expr: Basic, arguments: tuple[Expr, ...]) -> list[tuple[Expr, ...]]:
    """The bases and exponents that SymPy would evaluate. It rewrites exp(c*log(b)) as b**c."""
    if not isinstance(expr, sympy.exp):
        return [arguments] if isinstance(expr, Pow) else []
    terms = (term.as_coeff_Mul() for term in Add.make_args(arguments[0]))
    return [(factor.args[0], coefficient) for coefficient, factor in terms if isinstance(factor, sympy.log)]


def _is_power_too_large(base: Expr, exponent: Expr) -> bool:
    if not exponent.is_Rational or base in (0, 1, -1):
        return False
    if base.is_Rational:
        return bool(abs(exponent.p) > MAX_RATIONAL_EXPONENT)
    return abs(exponent) > MAX_RATIONAL_EXPONENT and any(
        factor != -1 and factor.as_base_exp()[0].is_Rational for factor in Mul.make_args(base)
    )


def apply_function(function: type, *arguments: Expr) -> Expr:
    """A call that SymPy evaluates only at small constants: its other rewriting is slow."""
    call = apply_unevaluated(function, *arguments)
    if not all(map(_is_small_constant, arguments)):
        return call
    try:
        value = function(*arguments)
    except EVALF_ERRORS:
        return call
    return value if _is_valid_evaluation(value, call) else call


def _is_small_constant(expr: Basic) -> bool:
    """SymPy evaluates nested calls numerically to find a sign, and expands exp(r·log b) to a power."""
    if not isinstance(expr, Expr) or get_free_symbols(expr):
        return False
    if expr.is_Rational:
        return bool(abs(expr.p) <= MAX_EVALUATED_ARGUMENT)
    if not (calls := _get_calls(expr)):
        return True
    numbers = (part for part in get_subexpressions(expr) if part.is_Rational)
    is_nested = any(_get_calls(argument) for call in calls for argument in call.args)
    return not is_nested and all(max(abs(number.p), number.q) <= MAX_EVALUATED_ARGUMENT for number in numbers)


def _get_calls(expr: Basic) -> list[Expr]:
    """A power whose exponent is not rational counts as a call."""
    parts = get_subexpressions(expr)
    return [part for part in parts if part.is_Function or (part.is_Pow and not part.exp.is_Rational)]


def _is_valid_evaluation(value: Expr, call: Expr) -> bool:
    """SymPy can give ±∞ at a singular point, such as atanh(1), or a function that the IR does not have."""
    known_parts = get_subexpressions(call)
    return not value.has(S.ComplexInfinity, S.ImaginaryUnit, S.NaN) and all(
        part in known_parts
        or isinstance(part, EVALUATION_RESULTS)
        or (part.func == call.func and len(part.args) == len(call.args))
        or (part in (oo, -oo) and call.has(oo, -oo))
        for part in get_subexpressions(value)
        if part.is_Function or part in (oo, -oo)
    )


def apply_unevaluated(function: type, *arguments: Expr) -> Expr:
    """Bypasses the function's own constructor, since not all of them accept `evaluate`."""
    return Function.__new__(function, *arguments, evaluate=False)


def substitute_variable(expr: Expr, variable: Symbol, value: Expr) -> Expr:
    return substitute_variables(expr, {variable: value})


def substitute_variables(expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """Simultaneous, capture-avoiding substitution: a binder whose variable occurs in a value is renamed."""
    values = {variable: value for variable, value in values.items() if variable != value}
    cache: dict[Expr, Expr] = dict(values)

    def visit(node: Expr) -> Expr:
        if node not in cache:
            if get_free_symbols(node).isdisjoint(values):
                return node
            if isinstance(node, Binder):
                cache[node] = node.func(*_substitute_in_body(node, values), *map(visit, node.args[2:]))
            else:
                cache[node] = map_arguments(node, visit)
        return cache[node]

    return visit(expr)


def _substitute_in_body(node: Binder, values: Mapping[Symbol, Expr]) -> tuple[Expr, Symbol]:
    """The new body and variable of `node`."""
    variable, free_symbols = node.variable, get_free_symbols(node.body) - {node.variable}
    values = {symbol: value for symbol, value in values.items() if symbol in free_symbols}
    inserted_symbols = frozenset().union(*map(get_all_symbols, values.values()))
    if variable in inserted_symbols:
        variable = derive_unused_symbol(variable, inserted_symbols | get_all_symbols(node.body))
    return substitute_variables(node.body, {**values, node.variable: variable}), variable


def split_by_dependence(expr: Add | Mul, variable: Symbol) -> tuple[Expr, list[Expr]]:
    """The operands that are free of `variable`, combined, and the others."""
    constants = [arg for arg in expr.args if not depends_on(arg, variable)]
    return expr.func._from_args(constants), [arg for arg in expr.args if depends_on(arg, variable)]


def unroll_terms(node: SumNode | ProductNode, first: int, last: int) -> list[Expr] | None:
    """The body at each index from `first` to `last`, or None if there are too many."""
    if last - first >= MAX_UNROLLED_TERMS:
        return None
    return [substitute_variable(node.body, node.variable, Integer(index)) for index in range(first, last + 1)]
