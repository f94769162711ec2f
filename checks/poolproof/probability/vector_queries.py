"""The matrix-valued moments of a model's normal vectors."""

from sympy import Expr, S

from poolproof.errors import InvalidInput
from poolproof.probability.gaussian_network import Network
from poolproof.probability.matrix_algebra import (
    MAX_DEGREE,
    NotPolynomialError,
    add_terms,
    convert_to_matrix,
    is_affine,
    multiply_matrices,
    scale_matrix,
    subtract_matrices,
    transpose_matrix,
)
from poolproof.probability.multivariate_normal import parse_column


def build_matrix_mean(matrix: Expr, network: Network) -> Expr:
    polynomial = convert_to_matrix(network.substitute(matrix))
    network.require_fixed_moments(polynomial)
    try:
        return network.guard_result(network.moments.build_mean(polynomial))
    except NotPolynomialError:
        raise InvalidInput(
            f"The mean of a matrix takes a polynomial of degree at most {MAX_DEGREE} in the normal "
            f"variables, not {matrix}."
        ) from None


def build_matrix_covariance(a: Expr, b: Expr, network: Network) -> Expr:
    """Of two columns. A scalar counts as a column with one entry."""
    a, b = (parse_column(convert_to_matrix(part), "The argument of a covariance") for part in (a, b))
    moments, columns = network.moments, (network.substitute(a), network.substitute(b))
    if all(is_affine(column, moments.means) for column in columns):
        # The covariance omits the constant terms. The zero term keeps it undefined if one of them is.
        first, second = map(moments.build_mean, columns)
        zero = scale_matrix(S.Zero, multiply_matrices(first, transpose_matrix(second)))
        return network.guard_result(add_terms([moments.build_covariance(*columns), zero]))
    means = build_matrix_mean(a, network), transpose_matrix(build_matrix_mean(b, network))
    product = build_matrix_mean(multiply_matrices(a, transpose_matrix(b)), network)
    return subtract_matrices(product, multiply_matrices(*means))
