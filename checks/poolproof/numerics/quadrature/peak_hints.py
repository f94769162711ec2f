"""Candidate peaks and scales of an integrand, read from the polynomials and the sums inside it."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from flint import arb, fmpq_poly
from sympy import Add, Expr, Pow, Symbol

from poolproof.ir.nodes import depends_on
from poolproof.ir.traversal import Binder, get_free_symbols, get_subexpressions
from poolproof.numerics.polynomial_roots import (
    build_polynomial,
    evaluate_polynomial,
    find_complex_roots,
    find_real_roots,
)
from poolproof.numerics.quadrature.endpoint_form import EndpointForm
from poolproof.numerics.quadrature.transformed_integrand import TransformedIntegrand
from poolproof.numerics.singularities import get_bound_variables
from poolproof.symbolic.laurent_polynomials import Coefficients, get_coefficients
from poolproof.symbolic.trigonometric_polynomials import get_envelope, is_sinusoid


def generate_seeds(integrand: TransformedIntegrand) -> Iterator[tuple[arb, arb]]:
    """Positions and widths in u: of complex roots, and of the roots and extrema of functions' arguments."""
    for coefficients, is_argument in _get_polynomials(integrand.form):
        polynomial, _ = build_polynomial(coefficients, integrand.context)
        roots = find_complex_roots(polynomial)
        candidates = [(real, imaginary) for real, imaginary in roots if not imaginary.is_zero()]
        if is_argument:
            points = [real for real, imaginary in roots if imaginary.is_zero()]
            points += find_real_roots(polynomial.derivative())
            candidates += [(point, _get_unit_change_distance(polynomial, point)) for point in points]
        for distance, width in candidates:
            if transformed := integrand.transform_distance(distance):
                position, jacobian = transformed
                yield position, limit_width(integrand, width / jacobian).mid()


def generate_factor_roots(integrand: TransformedIntegrand) -> Iterator[arb]:
    """The u at which a polynomial factor vanishes."""
    for base in integrand.form.factors:
        if coefficients := get_coefficients(base, integrand.form.distance):
            for root in find_real_roots(build_polynomial(coefficients, integrand.context)[0]):
                if transformed := integrand.transform_distance(root):
                    yield transformed[0]


def limit_width(integrand: TransformedIntegrand, width: arb) -> arb:
    """A logarithmic or logit map varies on a scale of 1, so no feature under one is wider."""
    return width if integrand.is_real_line else width.min(arb(1))


def generate_transition_points(integrand: TransformedIntegrand) -> Iterator[arb]:
    """The u at which a polynomial's dominant term changes, or a term of a function's argument reaches 1."""
    for coefficients, is_argument in _get_polynomials(integrand.form):
        magnitudes = {
            degree: abs(integrand.context.evaluate(value)) for degree, value in coefficients.items()
        }
        if is_argument:
            magnitudes[0] = arb(1)
        degrees = sorted(degree for degree, magnitude in magnitudes.items() if magnitude > 0)
        pairs = [(0, degree) for degree in degrees if degree] if is_argument else pairwise(degrees)
        for first, second in pairs:
            distance = (magnitudes[first] / magnitudes[second]) ** (arb(1) / (second - first))
            if transformed := integrand.transform_distance(distance):
                yield transformed[0]


def _get_unit_change_distance(polynomial: fmpq_poly, center: arb) -> arb:
    """The distance from `center` at which the first of the Taylor terms reaches 1."""
    distances = []
    for order in range(1, polynomial.degree() + 1):
        polynomial = polynomial.derivative() / order
        if (magnitude := abs(evaluate_polynomial(polynomial, center))) > 0:
            distances.append((1 / magnitude.root(order)).mid())
    return min(distances)


@lru_cache(maxsize=1024)
def _get_polynomials(form: EndpointForm) -> list[tuple[Coefficients, bool]]:
    """Each polynomial under a power or in a function, and whether it is a function's argument."""
    x, exprs = form.distance, (form.exponent, *form.factors)
    candidates = [(form.exponent, True), *((base, False) for base in form.factors)]
    for node in (node for expr in exprs for node in get_subexpressions(expr)):
        if (node.is_Function or isinstance(node, Pow)) and not is_sinusoid(node, x):
            candidates += [(argument, bool(node.is_Function)) for argument in node.args]
    bound_variables = get_bound_variables(*exprs)
    return [
        (coefficients, is_argument)
        for expr, is_argument in dict.fromkeys(candidates)
        if depends_on(expr, x)
        and not get_free_symbols(expr) & bound_variables
        and (coefficients := get_coefficients(expr, x))
    ]


@lru_cache(maxsize=1024)
def get_components(expr: Expr, x: Symbol) -> list[Expr]:
    """The envelope of `expr` and the transcendental terms of its sums, each of which may have a peak."""
    bound_variables = get_bound_variables(expr)
    envelopes = (
        get_envelope(term, x)
        for node in get_subexpressions(expr)
        if isinstance(node, Add)
        for term in node.args
    )
    terms = [
        term
        for term in envelopes
        if not get_free_symbols(term) & bound_variables and _is_transcendental(term, x)
    ]
    components = dict.fromkeys([get_envelope(expr, x), *terms])
    return [component for component in components if component != expr and depends_on(component, x)]


def _is_transcendental(expr: Expr, x: Symbol) -> bool:
    return any(
        depends_on(node.exp if isinstance(node, Pow) else node, x)
        for node in get_subexpressions(expr)
        if node.is_Function or isinstance(node, Pow | Binder)
    )
