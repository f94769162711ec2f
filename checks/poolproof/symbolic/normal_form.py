"""An exp-log rational normal form, and the zero test that it gives.

An expression becomes a quotient of sums of terms c · exp(E). Both c and E are rational functions of
generators: the symbols, the logarithms of irreducible polynomials, and opaque subexpressions. A square root
is exp(½ log p), which holds at p = 0 only as a limit. That suffices for the zero test, by continuity, but
an expression rebuilt from it would be undefined there, so `normalize_expression` requires p > 0.

The zero test is sound but incomplete, as any must be (Richardson, J. Symbolic Logic 33, 1968).
"""

from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpz
from sympy import Add, Expr, Mul, Pow, Rational, S, exp, gamma, log, loggamma

from poolproof.claims.notation import format_expression
from poolproof.ir.exceptions import InconclusiveError
from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import SignSwitch, apply_function, derive_symbol, substitute_variable
from poolproof.symbolic.rational_functions import (
    MAX_GENERATORS,
    ONE,
    POLYNOMIAL_RING,
    ZERO,
    RationalFunction,
)

type SignLookup = Callable[[Expr], int | None]
"""Returns the sign of an expression, or None if it is unknown."""

MAX_EXPONENTIAL_PRODUCTS = 1000
MAX_SUM_EXPONENT = 16
"""A higher power of a sum of exponentials is opaque."""
MAX_FACTORED_BITS = 100
"""Of a longer integer only the small prime factors are found, since factoring it is slow."""
SMOOTH_FACTOR_BITS = 15
GAMMA_CONSTANT_TERM = 4
"""Γ's argument is shifted up until its constant term has this integer part."""
MAX_GAMMA_SHIFT = 16
NON_FINITE_VALUES = (S.Infinity, S.NegativeInfinity, S.ComplexInfinity, S.NaN)
ARGUMENT_PLACEHOLDER = derive_symbol("argument")


class _Term(NamedTuple):
    """coefficient · exp(exponent)"""

    exponent: RationalFunction
    coefficient: RationalFunction


type _TermSum = dict[str, _Term]
"""Nonzero terms, by the key of their exponent."""

UNIT_SUM: _TermSum = {ZERO.key: _Term(ZERO, ONE)}


class _Quotient(NamedTuple):
    numerator: _TermSum
    denominator: _TermSum = UNIT_SUM

    def get_single_term(self) -> _Term | None:
        """The quotient as one term, or None if either of its sums has several."""
        if not len(self.numerator) == len(self.denominator) == 1:
            return None
        (dividend,), (divisor,) = self.numerator.values(), self.denominator.values()
        return _Term(dividend.exponent - divisor.exponent, dividend.coefficient / divisor.coefficient)


def normalize_expression(expr: Expr, get_sign: SignLookup) -> Expr:
    """Equal to `expr` wherever that is defined. Raises InconclusiveError if it exceeds a size limit."""
    normalizer = _Normalizer(get_sign, allows_zero_radicand=False)
    numerator, denominator = map(normalizer.build_sum_expression, normalizer.normalize(expr))
    return numerator / denominator


def is_identically_zero(expr: Expr, get_sign: SignLookup) -> bool:
    """True only if `expr` is zero wherever it is defined. False means that this was not established."""
    try:
        return not _Normalizer(get_sign, allows_zero_radicand=True).normalize(expr).numerator
    except InconclusiveError:
        return False


class _Normalizer:
    def __init__(self, get_sign: SignLookup, allows_zero_radicand: bool) -> None:
        self.get_sign, self.allows_zero_radicand = get_sign, allows_zero_radicand
        self.cache: dict[Expr, _Quotient] = {}
        self.generator_indices: dict[Hashable, int] = {}
        self.generator_builders: list[Callable[[], Expr]] = []
        """Each builds the expression of one generator. The zero test needs few of them."""
        self.logarithms: dict[int, tuple[RationalFunction, int | None]] = {}
        """p and its sign, by the index of the generator log|p|."""

    def normalize(self, expr: Expr) -> _Quotient:
        if expr not in self.cache:
            self.cache[expr] = self._normalize_node(expr)
        return self.cache[expr]

    def _normalize_node(self, expr: Expr) -> _Quotient:
        if expr in NON_FINITE_VALUES:
            raise InconclusiveError(f"{format_expression(expr)} has no normal form")
        if expr is S.Exp1:
            return self._build_exponential(ONE)
        match expr:
            case Rational():
                return _to_quotient(RationalFunction.from_constant(fmpq(expr.p, expr.q)))
            case Add():
                return reduce(self._add_quotients, map(self.normalize, expr.args))
            case Mul():
                return reduce(self._multiply_quotients, map(self.normalize, expr.args))
            case exp():
                return self._build_exponential(self._to_rational_function(expr.args[0]))
            case Pow():
                return self._normalize_power(expr)
            case log():
                return _to_quotient(self._build_logarithm(self.normalize(expr.args[0])))
            case gamma():
                return self._build_gamma(self._to_rational_function(expr.args[0]))
            case loggamma():
                value = self._build_gamma(self._to_rational_function(expr.args[0]))
                return _to_quotient(self._build_logarithm(value))
            case SignSwitch() if (sign := self.get_sign(expr.test)) is not None:
                return self.normalize(expr.get_arm(sign))
        if expr.is_Function:
            return self._normalize_call(expr)
        return _to_quotient(self._intern_generator(expr, lambda: expr))

    def _normalize_call(self, call: Expr) -> _Quotient:
        spec = get_spec(type(call))
        if spec and spec.elementary_form:
            rewritten = spec.elementary_form(*call.args)
            # The rewrite is valid only where the gamma functions that it introduces have no pole.
            introduced = rewritten.atoms(gamma) - call.atoms(gamma)
            if all(self.get_sign(factor.args[0]) == 1 for factor in introduced):
                return self.normalize(rewritten)
        key = self._get_call_key(call.func, call.args)
        if spec and spec.get_complements and key not in self.generator_indices:
            # With a placeholder, since SymPy would evaluate the complement at a constant.
            for total, complement in spec.get_complements(*call.args[:-1], ARGUMENT_PLACEHOLDER):
                total, *arguments = (
                    substitute_variable(part, ARGUMENT_PLACEHOLDER, call.args[-1])
                    for part in (total, *complement.args)
                )
                index = self.generator_indices.get(self._get_call_key(complement.func, arguments))
                if index is not None:
                    negated = _to_quotient(RationalFunction.from_generator(index).scale(-1))
                    return self._add_quotients(self.normalize(total), negated)
        return _to_quotient(self._intern_generator(key, lambda: call))

    def _get_call_key(self, function: type, arguments: Iterable[Expr]) -> Hashable:
        """Equal for calls whose arguments have the same normal form. A `Tuple` argument is opaque."""
        return function, tuple(
            self._to_rational_function(argument).key if isinstance(argument, Expr) else argument
            for argument in arguments
        )

    def _intern_generator(self, key: Hashable, build_expression: Callable[[], Expr]) -> RationalFunction:
        if key not in self.generator_indices:
            if len(self.generator_builders) == MAX_GENERATORS:
                raise InconclusiveError(f"the normal form needs more than {MAX_GENERATORS} generators")
            self.generator_indices[key] = len(self.generator_builders)
            self.generator_builders.append(build_expression)
        return RationalFunction.from_generator(self.generator_indices[key])

    def _add_quotients(self, left: _Quotient, right: _Quotient) -> _Quotient:
        if left.denominator is right.denominator:
            terms = [*left.numerator.values(), *right.numerator.values()]
            return _Quotient(_collect_terms(terms), left.denominator)
        terms = [
            *self._multiply_sums(left.numerator, right.denominator).values(),
            *self._multiply_sums(right.numerator, left.denominator).values(),
        ]
        return _Quotient(_collect_terms(terms), self._multiply_sums(left.denominator, right.denominator))

    def _multiply_quotients(self, left: _Quotient, right: _Quotient) -> _Quotient:
        return _Quotient(*map(self._multiply_sums, left, right, strict=True))

    def _multiply_sums(self, left: _TermSum, right: _TermSum) -> _TermSum:
        if left is UNIT_SUM or right is UNIT_SUM:
            return right if left is UNIT_SUM else left
        if len(left) * len(right) > MAX_EXPONENTIAL_PRODUCTS:
            raise InconclusiveError(f"a product of {len(left)} by {len(right)} terms is too large to expand")
        return _collect_terms(
            self._reduce_term(a.exponent + b.exponent, a.coefficient * b.coefficient)
            for a in left.values()
            for b in right.values()
        )

    def _normalize_power(self, expr: Pow) -> _Quotient:
        base, exponent = self.normalize(expr.base), expr.exp
        if exponent.is_Integer:
            factor = base if exponent > 0 else _Quotient(base.denominator, base.numerator)
            count = abs(exponent.p)
            if not factor.denominator:
                raise InconclusiveError("the base of a negative power is zero")
            if term := factor.get_single_term():
                return self._build_exponential(term.exponent.scale(count), term.coefficient**count)
            if count <= MAX_SUM_EXPONENT:
                return reduce(self._multiply_quotients, [factor] * count)
        elif not base.numerator and self.get_sign(exponent) == 1:
            return base
        # A fractional power is defined only for a nonnegative base, so log|base| is its logarithm.
        elif base.numerator and (
            (exponent.is_Rational and (self.allows_zero_radicand or exponent < 0))
            or self.get_sign(expr.base) == 1
        ):
            return self._build_exponential(self._build_logarithm(base) * self._to_rational_function(exponent))
        return _to_quotient(self._intern_generator(expr, lambda: expr))

    def _build_exponential(
        self, exponent: RationalFunction, coefficient: RationalFunction = ONE
    ) -> _Quotient:
        return _Quotient(_collect_terms([self._reduce_term(exponent, coefficient)]))

    def _reduce_term(self, exponent: RationalFunction, coefficient: RationalFunction) -> _Term:
        """Move integer multiples of log|p| into the coefficient: only even ones if p has no known sign."""
        if exponent.is_zero:
            return _Term(exponent, coefficient)
        degrees = exponent.numerator.degrees()
        for index, (base, sign) in self.logarithms.items():
            if degrees[index] == 1:
                slope = RationalFunction(exponent.numerator.derivative(index), exponent.denominator)
                multiple = slope.get_constant_term()
                if power := int(multiple.floor() if sign else 2 * (multiple / 2).floor()):
                    exponent -= RationalFunction.from_generator(index).scale(power)
                    coefficient *= base.scale(sign or 1) ** power
        return _Term(exponent, coefficient)

    def _build_logarithm(self, quotient: _Quotient) -> RationalFunction:
        """log|quotient|, as a linear combination of the logarithms of its irreducible factors."""
        total, argument = quotient.get_single_term() or _Term(ZERO, self._flatten_quotient(quotient))
        if argument.is_zero:
            raise InconclusiveError("the argument of a logarithm is zero")
        for sign, polynomial in ((1, argument.numerator), (-1, argument.denominator)):
            content, factors = polynomial.factor()
            factors += _factor_integer(abs(content.p))
            factors += [(prime, -multiplicity) for prime, multiplicity in _factor_integer(content.q)]
            for factor, multiplicity in factors:
                total += self._intern_logarithm(RationalFunction(factor)).scale(sign * multiplicity)
        return total

    def _intern_logarithm(self, factor: RationalFunction) -> RationalFunction:
        key = (log, factor.key)
        if key not in self.generator_indices:
            argument = self._build_expression(factor)
            sign = self.get_sign(argument)
            self._intern_generator(
                key,
                lambda: (
                    apply_function(log, sign * argument) if sign else apply_function(log, argument**2) / 2
                ),
            )
            self.logarithms[self.generator_indices[key]] = (factor, sign)
        return RationalFunction.from_generator(self.generator_indices[key])

    def _build_gamma(self, argument: RationalFunction) -> _Quotient:
        """Shifts `argument` upwards only: Γ(a) = Γ(a + 1)/a holds wherever Γ(a) is defined."""
        shift = GAMMA_CONSTANT_TERM - int(argument.get_constant_term().floor())
        scale = ONE
        if shift <= MAX_GAMMA_SHIFT:
            for _ in range(shift):
                scale, argument = scale / argument, argument + ONE

        def build_call() -> Expr:
            return apply_function(gamma, self._build_expression(argument))

        if argument.is_constant and not isinstance(value := build_call(), gamma):
            return self._multiply_quotients(_to_quotient(scale), self.normalize(value))
        return _to_quotient(scale * self._intern_generator((gamma, argument.key), build_call))

    def _to_rational_function(self, expr: Expr) -> RationalFunction:
        return self._flatten_quotient(self.normalize(expr))

    def _flatten_quotient(self, quotient: _Quotient) -> RationalFunction:
        """One rational function, in which each exponential is a generator."""
        numerator, denominator = (
            sum((term.coefficient * self._intern_exponential(term.exponent) for term in terms.values()), ZERO)
            for terms in quotient
        )
        return numerator if quotient.denominator is UNIT_SUM else numerator / denominator

    def _intern_exponential(self, exponent: RationalFunction) -> RationalFunction:
        if exponent.is_zero:
            return ONE
        return self._intern_generator(
            (exp, exponent.key), lambda: apply_function(exp, self._build_expression(exponent))
        )

    def _build_expression(self, function: RationalFunction) -> Expr:
        return self._build_polynomial(function.numerator) / self._build_polynomial(function.denominator)

    def _build_polynomial(self, polynomial: fmpq_mpoly) -> Expr:
        terms = []
        for degrees, coefficient in polynomial.terms():
            powers = (
                self.generator_builders[i]() ** int(degree) for i, degree in enumerate(degrees) if degree
            )
            terms.append(Mul(Rational(int(coefficient.p), int(coefficient.q)), *powers))
        return Add(*terms)

    def _build_factored(self, polynomial: fmpq_mpoly) -> Expr:
        """A product of irreducible factors, whose signs are easier to decide than that of its expansion."""
        content, factors = polynomial.factor()
        powers = (self._build_polynomial(factor) ** multiplicity for factor, multiplicity in factors)
        return Mul(Rational(int(content.p), int(content.q)), *powers)

    def build_sum_expression(self, terms: _TermSum) -> Expr:
        return Add(
            *(
                self._build_factored(coefficient.numerator)
                / self._build_factored(coefficient.denominator)
                * apply_function(exp, self._build_expression(exponent))
                for exponent, coefficient in terms.values()
            )
        )


def _to_quotient(function: RationalFunction) -> _Quotient:
    return _Quotient(_collect_terms([_Term(ZERO, function)]))


def _collect_terms(terms: Iterable[_Term]) -> _TermSum:
    collected: _TermSum = {}
    for term in terms:
        key = term.exponent.key
        if key in collected:
            term = _Term(term.exponent, collected[key].coefficient + term.coefficient)
        collected[key] = term
    return {key: term for key, term in collected.items() if not term.coefficient.is_zero}


def _factor_integer(number: fmpz) -> list[tuple[fmpq_mpoly, int]]:
    """The factors of `number`, as constant polynomials, with their multiplicities."""
    factors = (
        number.factor()
        if number.bit_length() <= MAX_FACTORED_BITS
        else number.factor_smooth(SMOOTH_FACTOR_BITS)
    )
    return [(POLYNOMIAL_RING.constant(factor), multiplicity) for factor, multiplicity in factors]
