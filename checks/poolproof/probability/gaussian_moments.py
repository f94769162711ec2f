"""Jointly normal column vectors in moment form: affine maps, conditioning and the means of polynomials.

Koller and Friedman, "Probabilistic Graphical Models" (2009), section 7.2. The mean of a polynomial f is
exp(L/2) f at the mean, where L = Σᵢⱼ Cᵢⱼ ∂ᵢ∂ⱼ for the covariance C. This is Isserlis's theorem.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from sympy import (
    Eq,
    Expr,
    Identity,
    MatAdd,
    MatMul,
    MatrixSymbol,
    Mul,
    Product,
    Rational,
    S,
    Sum,
    Tuple,
    ZeroMatrix,
    exp,
    log,
    pi,
)

from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import get_shape
from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.probability.conditions import Condition, guard_value
from poolproof.probability.joint import create_symbol
from poolproof.probability.matrix_algebra import (
    MAX_DEGREE,
    NotPolynomialError,
    add_terms,
    build_determinant,
    build_trace,
    depends_on,
    differentiate_polynomial,
    invert_matrix,
    is_affine,
    multiply_matrices,
    scale_matrix,
    select_block,
    select_column,
    subtract_matrices,
    sum_over_entries,
    transpose_matrix,
)


class Gaussian(NamedTuple):
    mean: Expr
    covariance: Expr

    def build_log_normalizer(self) -> Expr:
        """log det(2πC), which is undefined for a singular covariance C."""
        size = get_shape(self.mean)[0]
        return size * log(2 * pi) + log(build_determinant(self.covariance), evaluate=False)

    def build_squared_distance(self, point: Expr) -> Expr:
        """The squared Mahalanobis distance of `point` from the mean."""
        residual = subtract_matrices(point, self.mean)
        return build_trace(transpose_matrix(residual), invert_matrix(self.covariance), residual)

    def build_density(self, point: Expr) -> Expr:
        scale = (2 * pi) ** get_shape(self.mean)[0] * build_determinant(self.covariance)
        return exp(-self.build_squared_distance(point) / 2, evaluate=False) * scale**-S.Half


def require_positive_definite(matrix: Expr) -> list[Condition]:
    """Symmetry, and Sylvester's criterion: each leading principal minor is positive."""
    factors = matrix.args if isinstance(matrix, MatMul) else (matrix,)
    if all(isinstance(factor, Identity) for factor in factors if get_shape(factor)):
        return [Condition(Mul(*(factor for factor in factors if not get_shape(factor))))]
    skew = subtract_matrices(matrix, transpose_matrix(matrix))
    order = create_symbol("order", [matrix])
    minor = build_determinant(select_block(matrix, (S.Zero, order), (S.Zero, order)))
    indicator = guard_value(S.One, [Condition(minor)], S.Zero)
    return [
        Condition(build_trace(transpose_matrix(skew), skew), Eq),
        Condition(build_inert(Product, indicator, Tuple(order, 1, get_shape(matrix)[0]))),
    ]


@dataclass(frozen=True)
class Moments:
    means: dict[MatrixSymbol, Expr] = field(default_factory=dict)
    covariances: dict[tuple[MatrixSymbol, MatrixSymbol], Expr] = field(default_factory=dict)
    """Of each ordered pair of the vectors."""

    @property
    def expressions(self) -> list[Expr]:
        return [*self.means.values(), *self.covariances.values()]

    def add_latent(self, vector: MatrixSymbol, conditional: Gaussian) -> Moments:
        """`conditional` is the distribution of `vector`, with a mean that is affine in the other vectors."""
        marginal = self.predict_vector(conditional)
        covariances = {**self.covariances, (vector, vector): marginal.covariance}
        for other in self.means:
            covariances[vector, other] = self.build_covariance(conditional.mean, other)
            covariances[other, vector] = transpose_matrix(covariances[vector, other])
        return Moments({**self.means, vector: marginal.mean}, covariances)

    def add_observation(self, value: Expr, conditional: Gaussian) -> Moments:
        """The moments given a draw from `conditional`. The covariance is a Schur complement."""
        if not depends_on(conditional.mean, self.means):
            return self
        marginal = self.predict_vector(conditional)
        precision, residual = invert_matrix(marginal.covariance), subtract_matrices(value, marginal.mean)
        cross = {vector: self.build_covariance(conditional.mean, vector) for vector in self.means}
        gains = {vector: multiply_matrices(transpose_matrix(cross[vector]), precision) for vector in cross}
        return Moments(
            {u: add_terms([mean, multiply_matrices(gains[u], residual)]) for u, mean in self.means.items()},
            {
                (u, v): subtract_matrices(covariance, multiply_matrices(gains[u], cross[v]))
                for (u, v), covariance in self.covariances.items()
            },
        )

    def predict_vector(self, conditional: Gaussian) -> Gaussian:
        mean, covariance = self.build_marginal(conditional.mean)
        return Gaussian(mean, add_terms([covariance, conditional.covariance]))

    def build_marginal(self, column: Expr) -> Gaussian:
        """Of an affine function of the vectors."""
        return Gaussian(self._substitute_means(column), self.build_covariance(column, column))

    def build_covariance(self, a: Expr, b: Expr) -> Expr:
        """Of two columns that are affine in the vectors."""
        left, right = (
            {vector: _build_jacobian(column, vector) for vector in self.means if depends_on(column, [vector])}
            for column in (a, b)
        )
        terms = (
            multiply_matrices(left[u], self.covariances[u, v], transpose_matrix(right[v]))
            for u in left
            for v in right
        )
        return add_terms([ZeroMatrix(get_shape(a)[0], get_shape(b)[0]), *terms])

    def build_mean(self, polynomial: Expr) -> Expr:
        """Of a scalar or a matrix. Raises NotPolynomialError for any other function of the vectors."""
        terms = [polynomial]
        while not is_affine(terms[-1], self.means):
            if 2 * len(terms) > MAX_DEGREE:
                raise NotPolynomialError
            terms.append(self._apply_laplacian(terms[-1], Rational(1, 2 * len(terms))))
        return add_terms(map(self._substitute_means, terms))

    def _apply_laplacian(self, polynomial: Expr, factor: Expr) -> Expr:
        """`factor` times the sum over k of the derivatives along the kth columns of I and of C."""
        index, terms = create_symbol("entry", [polynomial, *self.expressions]), []
        for u in (vector for vector in self.means if depends_on(polynomial, [vector])):
            unit = scale_matrix(factor, select_column(Identity(u.shape[0]), index))
            columns = {v: select_column(self.covariances[v, u], index) for v in self.means}
            derivative = differentiate_polynomial(differentiate_polynomial(polynomial, {u: unit}), columns)
            terms.append(sum_over_entries(derivative, index, u))
        return add_terms(terms)

    def _substitute_means(self, expr: Expr) -> Expr:
        free = get_free_symbols(Tuple(*self.expressions))
        for part in get_subexpressions(expr):
            if isinstance(part, Sum) and depends_on(part, self.means) and not free.isdisjoint(part.variables):
                raise InvalidInput(f"The index of {part} is also a symbol of the model. Use another index.")
        return replace_parts(expr, self.means)


def _build_jacobian(column: Expr, vector: MatrixSymbol) -> Expr:
    """The matrix H of an affine `column` = H·`vector` + b."""
    identity = Identity(vector.shape[0])
    match column:
        case MatrixSymbol():
            return identity
        case MatAdd(args=terms):
            return add_terms(_build_jacobian(term, vector) for term in terms if depends_on(term, [vector]))
        case MatMul(args=(*others, last)) if get_shape(last) and not depends_on(Tuple(*others), [vector]):
            return build_inert(MatMul, *others, _build_jacobian(last, vector))
    if vector.shape[0] == 1:
        return differentiate_polynomial(column, {vector: identity})
    index = create_symbol("entry", [column])
    unit = select_column(identity, index)
    term = multiply_matrices(differentiate_polynomial(column, {vector: unit}), transpose_matrix(unit))
    return add_terms([sum_over_entries(term, index, vector)])
