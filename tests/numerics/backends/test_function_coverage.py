"""Every primitive of the function table, on every backend."""

import mpmath
import numpy as np
import pytest
import sympy
from flint import arb, fmpq

from poolproof.ir.exceptions import DomainError, InconclusiveError, InsufficientPrecisionError
from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.numerics.backends.arb import ARB
from poolproof.numerics.backends.base import convert_arguments
from poolproof.numerics.backends.float64 import FLOAT64
from poolproof.numerics.backends.interval import INTERVAL, build_interval, get_endpoints
from poolproof.numerics.backends.rational import RATIONAL

PRIMITIVES = [spec for spec in FUNCTION_TABLE.values() if spec.is_primitive]
GUARDED_BACKENDS = [ARB, INTERVAL, RATIONAL]


def parametrize_specs(predicate=lambda spec: True):
    return pytest.mark.parametrize("spec", list(filter(predicate, PRIMITIVES)), ids=lambda spec: spec.name)


def get_arguments(spec, last=None):
    def convert(argument):
        if isinstance(argument, tuple | sympy.Tuple):
            return tuple(map(convert, argument))
        return fmpq(argument.p, argument.q)

    arguments = convert(spec.sample_arguments)
    return arguments if last is None else (*arguments[:-1], fmpq(last))


def evaluate_function(spec, backend, arguments):
    return backend.get_function(spec.function)(*convert_arguments(backend.from_rational, arguments))


def compute_reference(spec, arguments):
    with mpmath.workdps(60):
        values = convert_arguments(lambda value: mpmath.mpf(int(value.p)) / int(value.q), arguments)
        if isinstance(spec.mpmath, str):
            return arb(str(getattr(mpmath.mp, spec.mpmath)(*values).real))
        return arb(str(spec.mpmath(mpmath.mp, *values).real))


def get_undefined_points(spec):
    domain, points = spec.domain, list(spec.domain.poles)
    for bound, outward in ((domain.low, -1), (domain.high, 1)):
        if bound is not None:
            points += [bound + outward] if domain.is_closed else [bound, bound + outward]
    return [*points, 0, -3] if domain.has_gamma_poles else points


@parametrize_specs()
def test_primitive_agrees_with_mpmath(spec):
    arguments = get_arguments(spec)
    expected = compute_reference(spec, arguments)
    for backend in (ARB, INTERVAL):
        actual = backend.to_ball(evaluate_function(spec, backend, arguments))
        assert abs(actual - expected) <= 1e-25 * abs(expected), backend


@parametrize_specs()
def test_float64_agrees_with_mpmath_or_declines(spec):
    if spec.has_steep_cost and not spec.float64:
        with pytest.raises(InconclusiveError):
            FLOAT64.get_function(spec.function)
        return
    arguments = get_arguments(spec)
    arrays = convert_arguments(lambda value: np.full(3, float(value)), arguments)
    expected = float(compute_reference(spec, arguments))
    assert list(FLOAT64.get_function(spec.function)(*arrays)) == pytest.approx([expected] * 3, rel=1e-12)


@parametrize_specs(lambda spec: spec.exact)
def test_rational_backend_agrees_with_mpmath(spec):
    arguments = get_arguments(spec, last=4)
    actual = evaluate_function(spec, RATIONAL, arguments)
    assert abs(actual - compute_reference(spec, arguments)) < 1e-25


@parametrize_specs(lambda spec: not spec.exact and not spec.composite)
def test_rational_backend_declines_other_primitives(spec):
    with pytest.raises(InconclusiveError):
        evaluate_function(spec, RATIONAL, get_arguments(spec))


@parametrize_specs(get_undefined_points)
def test_primitive_raises_outside_its_domain(spec):
    for point in get_undefined_points(spec):
        for backend in GUARDED_BACKENDS:
            with pytest.raises(DomainError):
                evaluate_function(spec, backend, get_arguments(spec, point))


@parametrize_specs(lambda spec: spec.max_parameter)
def test_primitive_declines_large_parameters(spec):
    first, *others = get_arguments(spec)
    large = convert_arguments(lambda _: fmpq(spec.max_parameter + 1), [first])
    with pytest.raises(InconclusiveError):
        evaluate_function(spec, ARB, (*large, *others))


@parametrize_specs(lambda spec: spec.monotonicity or spec.is_periodic)
def test_interval_image_contains_interior_value(spec):
    *parameters, x = get_arguments(spec)
    interval = build_interval(arb(x - fmpq(1, 8)), arb(x + fmpq(1, 8)))
    image = INTERVAL.get_function(spec.function)(
        *convert_arguments(INTERVAL.from_rational, parameters), interval
    )
    low, high = get_endpoints(image)
    assert low <= compute_reference(spec, (*parameters, x)) <= high < low + 2


def test_guard_requests_precision_at_domain_boundary():
    with pytest.raises(InsufficientPrecisionError):
        ARB.get_function(sympy.log)(arb(0, 1e-10))


def test_float64_fallback_gives_nan_outside_domain():
    assert list(np.isnan(FLOAT64.get_function(sympy.erfinv)(np.array([0.5, 2.0])))) == [False, True]


@pytest.mark.parametrize("backend", [*GUARDED_BACKENDS, FLOAT64])
def test_missing_table_entry_is_programming_error(backend):
    with pytest.raises(LookupError):
        backend.get_function(sympy.Function("unlisted"))
