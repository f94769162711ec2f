"""An integrand rewritten in the distance from an endpoint, so that it has no cancellation near it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import permutations

from sympy import Add, Expr, Mul, Pow, S, Symbol, cos, exp, gamma, log, pi, sin

from poolproof.ir.nodes import (
    Expm1,
    GammaRatio,
    Log1p,
    apply_function,
    depends_on,
    derive_symbol,
    map_arguments,
    split_by_dependence,
    substitute_variable,
)
from poolproof.ir.traversal import Binder, contains_node, get_subexpressions
from poolproof.numerics.cost_model import estimate_work
from poolproof.symbolic.laurent_polynomials import (
    Coefficients,
    build_horner_form,
    get_coefficients,
    get_linear_coefficients,
)
from poolproof.symbolic.normal_form import is_identically_zero
from poolproof.symbolic.product_form import get_product_form
from poolproof.symbolic.trigonometric_polynomials import normalize_sinusoids

MAX_GAUSSIAN_FACTOR_POWER = 16
"""A higher power of a polynomial moves the mass too far from the peak of the Gaussian that it multiplies."""


@dataclass(frozen=True)
class PolynomialStructure:
    """An endpoint form whose exponent and bases are Laurent polynomials, so that its peaks are roots."""

    exponent: Coefficients
    factors: list[tuple[Coefficients, Expr]]
    """Each base with its power."""


@dataclass(frozen=True, eq=False)
class EndpointForm:
    """constant · exp(exponent) · distance^power · Π base^p, including the Jacobian of log(distance).

    On the real line, `distance` and `log_distance` are both the variable of integration.
    """

    distance: Symbol
    log_distance: Symbol
    constant: Expr
    exponent: Expr
    power: Expr
    factors: dict[Expr, Expr]
    """The power p of each base."""

    @cached_property
    def expr(self) -> Expr:
        distance, exponent, power = self.distance, self.exponent, self.power
        polynomial = Add(
            *(term for term in Add.make_args(exponent) if get_coefficients(term, distance) is not None)
        )
        horner_form = build_horner_form(get_coefficients(polynomial, distance) or {}, distance)
        exponent = horner_form + self._remove_cancellation(exponent - polynomial)
        if not power.is_Integer:
            exponent, power = exponent + power * self.log_distance, S.Zero
        factors = []
        for base, base_power in _pair_gamma_factors(self.factors, distance).items():
            if not base_power.is_Rational and self._is_one_at_endpoint(base):
                # A base has no root inside the subinterval, so this one is positive.
                exponent += base_power * apply_function(log, self._remove_cancellation(base))
            else:
                factors.append(self._remove_cancellation(base) ** base_power)
        return Mul(self.constant, apply_function(exp, exponent), distance**power, *factors)

    @cached_property
    def needs_logarithm(self) -> bool:
        return depends_on(self.expr, self.log_distance)

    @cached_property
    def is_even(self) -> bool:
        """Whether it is on the real line, and evidently symmetric about zero."""
        x = self.distance
        if x != self.log_distance or contains_node(self.expr, Binder):
            return False
        return all(
            normalize_sinusoids(substitute_variable(part, x, -x), x) == normalize_sinusoids(part, x)
            for part in (self.exponent, *(base**power for base, power in self.factors.items()))
        )

    @cached_property
    def work(self) -> float:
        """Of one value of `expr`."""
        return estimate_work(self.expr, frozenset({self.distance, self.log_distance}))

    @cached_property
    def polynomial_structure(self) -> PolynomialStructure | None:
        exponent = get_coefficients(self.exponent, self.distance)
        factors = [
            (coefficients, power)
            for base, power in self.factors.items()
            if (coefficients := get_coefficients(base, self.distance))
        ]
        if exponent is None or len(factors) < len(self.factors):
            return None
        return PolynomialStructure(exponent, factors)

    @cached_property
    def is_gaussian(self) -> bool:
        """Whether it is a polynomial times the exponential of a quadratic."""
        structure = self.polynomial_structure
        if structure is None or set(structure.exponent) | {0, 1} != {0, 1, 2}:
            return False
        return all(
            power.is_Integer and 0 < power <= MAX_GAUSSIAN_FACTOR_POWER and min(base) >= 0
            for base, power in structure.factors
        )

    @cached_property
    def gaussian_coefficients(self) -> list[Expr]:
        """The constant, linear and quadratic coefficients of the exponent."""
        coefficients = get_coefficients(self.exponent, self.distance) or {}
        return [coefficients.get(degree, S.Zero) for degree in range(3)]

    @cached_property
    def gaussian_cofactor_degree(self) -> int:
        assert self.polynomial_structure is not None
        return sum(max(base) * int(power) for base, power in self.polynomial_structure.factors)

    @cached_property
    def gaussian_cofactor(self) -> Expr:
        return Mul(self.constant, *(base**power for base, power in self.factors.items()))

    def _is_one_at_endpoint(self, base: Expr) -> bool:
        """Whether `base` is a polynomial with constant term 1, on a range that has an endpoint."""
        if self.distance == self.log_distance or _subtract_one(base, self.distance) is None:
            return False
        coefficients = get_coefficients(base, self.distance)
        return coefficients is not None and min(coefficients, default=None) == 0

    def _remove_cancellation(self, expr: Expr) -> Expr:
        """An equal expression that keeps its relative accuracy as the distance tends to zero."""
        distance = self.distance
        if not depends_on(expr, distance) or isinstance(expr, Binder):
            return expr
        match expr:
            case Add():
                coefficients = get_coefficients(expr, distance)
                if coefficients is not None and max(coefficients, default=0) <= 2:
                    return build_horner_form(coefficients, distance)
                constant, dependent_terms = split_by_dependence(expr, distance)
                if len(dependent_terms) == 1 and constant != 0:
                    logarithm = _get_logarithm(-dependent_terms[0] / constant, distance)
                    if logarithm is not None:
                        return -constant * Expm1(self._remove_cancellation(logarithm))
            case sin() | cos():
                # SymPy removes a multiple of π from an expanded argument.
                linear = get_linear_coefficients(expr.args[0], distance)
                if linear and linear[0].has(pi):
                    return expr.func(linear[0] + linear[1] * distance)
            case log():
                if expr.args[0] == distance and self.log_distance != distance:
                    return self.log_distance
                if (increment := _subtract_one(expr.args[0], distance)) is not None:
                    return Log1p(self._remove_cancellation(increment))
                if (expanded := self._expand_logarithm(expr.args[0])) is not None:
                    return expanded
        return map_arguments(expr, self._remove_cancellation)

    def _expand_logarithm(self, product: Expr) -> Expr | None:
        """log(`product`) with its exponentials and powers of the distance, which are positive, taken out."""
        terms, other_factors = [], []
        for factor in Mul.make_args(product):
            if isinstance(factor, exp):
                terms.append(self._remove_cancellation(factor.args[0]))
            elif isinstance(factor, Pow) and factor.base == self.distance != self.log_distance:
                terms.append(self._remove_cancellation(factor.exp) * self.log_distance)
            else:
                other_factors.append(factor)
        if not terms:
            return None
        if other_factors:
            terms.append(self._remove_cancellation(apply_function(log, Mul(*other_factors))))
        return Add(*terms)


def _pair_gamma_factors(factors: dict[Expr, Expr], distance: Symbol) -> dict[Expr, Expr]:
    """Pairs Γ(z + n) with 1/Γ(z): for large z, each alone loses more digits than the precision has."""
    paired = dict(factors)
    for numerator, denominator in permutations((base for base in factors if isinstance(base, gamma)), 2):
        shift = get_coefficients(numerator.args[0] - denominator.args[0], distance)
        is_ratio = paired.get(numerator) == 1 and paired.get(denominator) == -1
        if is_ratio and shift is not None and set(shift) <= {0}:
            del paired[numerator], paired[denominator]
            paired[GammaRatio(denominator.args[0], shift.get(0, S.Zero))] = S.One
    return paired


def _subtract_one(expr: Expr, distance: Symbol) -> Expr | None:
    """`expr` − 1, if `expr` is a sum whose terms that are free of `distance` add up to 1."""
    return expr - 1 if isinstance(expr, Add) and split_by_dependence(expr, distance)[0] == 1 else None


def _get_logarithm(expr: Expr, distance: Symbol) -> Expr | None:
    """The logarithm of exp(u) or (1 + u)^p, and None for any other `expr`."""
    if isinstance(expr, exp):
        return expr.args[0]
    if isinstance(expr, Pow) and not expr.exp.is_Integer and _subtract_one(expr.base, distance) is not None:
        return expr.exp * apply_function(log, expr.base)
    return None


@lru_cache(maxsize=2048)
def get_endpoint_form(expr: Expr, variable: Symbol, endpoint: Expr | None, direction: int) -> EndpointForm:
    """`expr` where `variable` is `endpoint` + `direction` · distance. None stands for the real line."""
    if endpoint is None:
        product = get_product_form(expr, variable)
        return EndpointForm(variable, variable, product.constant, product.exponent, S.Zero, product.powers)
    distance = derive_symbol(variable, "distance")
    product = get_product_form(substitute_variable(expr, variable, endpoint + direction * distance), distance)
    power, factors = S.One, dict[Expr, Expr]()
    for base, base_power in product.powers.items():
        coefficients = dict(get_coefficients(base, distance) or {})
        # SymPy does not simplify a polynomial at its own irrational root to zero.
        if (
            0 in coefficients
            and _has_radical(endpoint)
            and is_identically_zero(coefficients[0], lambda _: None)
        ):
            del coefficients[0]
        if min_degree := min(coefficients, default=0):
            power += min_degree * base_power
            base = Add(*(value * distance ** (degree - min_degree) for degree, value in coefficients.items()))
        if base != 1:
            factors[base] = factors.get(base, S.Zero) + base_power
    log_distance = derive_symbol(variable, "log")
    return EndpointForm(distance, log_distance, product.constant, product.exponent, power, factors)


def _has_radical(expr: Expr) -> bool:
    return any(isinstance(node, Pow) and not node.exp.is_Integer for node in get_subexpressions(expr))
