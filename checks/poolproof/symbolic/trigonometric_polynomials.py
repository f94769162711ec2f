"""Decomposition of a trigonometric polynomial into harmonics, by the product-to-sum identities."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache, reduce

from sympy import Add, Expr, Mul, Pow, S, Symbol, cos, sin

from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.nodes import apply_function, depends_on
from poolproof.ir.traversal import get_subexpressions
from poolproof.symbolic.laurent_polynomials import get_linear_coefficients

MAX_HARMONIC_PRODUCTS = 1024
MAX_SINUSOID_POWER = 32


@dataclass(frozen=True)
class Harmonic:
    """amplitude · wave(frequency · x). `wave` is sin or cos, and `amplitude` may depend on x."""

    amplitude: Expr
    function: type
    frequency: Expr


def is_sinusoid(expr: Expr, variable: Symbol) -> bool:
    return isinstance(expr, sin | cos) and depends_on(expr, variable)


@lru_cache(maxsize=4096)
def is_oscillating(expr: Expr, variable: Symbol) -> bool:
    """Whether `expr` contains a sinusoid in `variable`."""
    return any(is_sinusoid(node, variable) for node in get_subexpressions(expr))


@lru_cache(maxsize=4096)
def get_envelope(expr: Expr, variable: Symbol) -> Expr:
    """`expr` without the factors that are positive integer powers of sinusoids."""
    return Mul(*(factor for factor in Mul.make_args(expr) if not _is_sinusoid_power(factor, variable)))


@lru_cache(maxsize=256)
def get_harmonics(expr: Expr, variable: Symbol) -> list[Harmonic] | None:
    """Harmonics that add up to `expr`, or None unless it is a polynomial in sinusoids of linear arguments."""
    try:
        return _decompose_expression(expr, variable)
    except InconclusiveError:
        return None


def _is_sinusoid_power(factor: Expr, variable: Symbol) -> bool:
    base, exponent = factor.as_base_exp()
    return is_sinusoid(base, variable) and bool(exponent.is_Integer and exponent > 0)


def _decompose_expression(expr: Expr, variable: Symbol) -> list[Harmonic]:
    if not is_oscillating(expr, variable):
        return [Harmonic(expr, cos, S.Zero)]
    match expr:
        case Add():
            return _collect_harmonics(
                harmonic for term in expr.args for harmonic in _decompose_expression(term, variable)
            )
        case Mul():
            return reduce(_multiply_harmonics, (_decompose_expression(arg, variable) for arg in expr.args))
        case Pow() if expr.exp.is_Integer and 0 < expr.exp <= MAX_SINUSOID_POWER:
            return reduce(_multiply_harmonics, [_decompose_expression(expr.base, variable)] * expr.exp.p)
        case sin() | cos() if coefficients := get_linear_coefficients(expr.args[0], variable):
            phase, frequency = coefficients
            sine, cosine = apply_function(sin, phase), apply_function(cos, phase)
            sine_amplitude, cosine_amplitude = (cosine, sine) if isinstance(expr, sin) else (-sine, cosine)
            return _collect_harmonics(
                [Harmonic(sine_amplitude, sin, frequency), Harmonic(cosine_amplitude, cos, frequency)]
            )
    raise InconclusiveError(f"the expression is not a trigonometric polynomial in {variable}")


def _multiply_harmonics(left: list[Harmonic], right: list[Harmonic]) -> list[Harmonic]:
    if len(left) * len(right) > MAX_HARMONIC_PRODUCTS:
        raise InconclusiveError(f"a product of {len(left)} by {len(right)} harmonics is too large to expand")
    products = []
    for a in left:
        for b in right:
            function = cos if a.function is b.function else sin
            amplitude = a.amplitude * b.amplitude / 2
            sum_sign = -1 if (a.function, b.function) == (sin, sin) else 1
            difference_sign = -1 if (a.function, b.function) == (cos, sin) else 1
            products.append(Harmonic(sum_sign * amplitude, function, a.frequency + b.frequency))
            products.append(Harmonic(difference_sign * amplitude, function, a.frequency - b.frequency))
    return _collect_harmonics(products)


def _collect_harmonics(harmonics: Iterable[Harmonic]) -> list[Harmonic]:
    """Merge the harmonics whose frequencies are equal up to sign, and remove those that are zero."""
    amplitudes: dict[tuple[type, Expr], Expr] = {}
    for harmonic in harmonics:
        amplitude, function, frequency = harmonic.amplitude, harmonic.function, harmonic.frequency
        if frequency.could_extract_minus_sign():
            frequency = -frequency
            amplitude = -amplitude if function is sin else amplitude
        amplitudes[function, frequency] = amplitudes.get((function, frequency), S.Zero) + amplitude
    return [
        Harmonic(amplitude, function, frequency)
        for (function, frequency), amplitude in amplitudes.items()
        if amplitude != 0 and (function, frequency) != (sin, 0)
    ]


def normalize_sinusoids(expr: Expr, variable: Symbol) -> Expr:
    """`expr` with its sinusoids evaluated by SymPy, which extracts the sign of each argument."""
    return expr.replace(lambda node: is_sinusoid(node, variable), lambda node: node.func(*node.args))
