"""The multivariate normal distribution, and the queries of an affine function of a model's normal vectors."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn, Self

from sympy import BlockMatrix, Expr, MatrixSymbol

from poolproof.claims.abbreviations import CompoundRelation, Expansion, Label, join_labels
from poolproof.claims.printing import Domains
from poolproof.claims.relations import Chain, equal
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import format_shape, get_shape, require_same_shapes
from poolproof.ir.substitution import replace_parts
from poolproof.probability.distribution import Distribution, EqualityInDistribution, Posterior, parse_operand
from poolproof.probability.gaussian_moments import Gaussian, require_positive_definite
from poolproof.probability.gaussian_network import Network, build_network
from poolproof.probability.joint import Joint, NormalParameters
from poolproof.probability.matrix_algebra import (
    build_trace,
    convert_to_matrix,
    depends_on,
    invert_matrix,
    is_affine,
)
from poolproof.probability.priors import Prior, bind_keywords, label_call


def parse_column(value: Any, role: str) -> Expr:
    if (shape := get_shape(column := parse_operand(value)))[1:] != (1,):
        raise InvalidInput(f"{role} must be an n×1 matrix, but {column} is {format_shape(shape)}.")
    return convert_to_matrix(column)


class VectorDistribution(Distribution):
    """The distribution of a column that is affine in the normal vectors of a model."""

    def build_gaussian(self) -> tuple[Network, Gaussian]:
        """The moments are conditional on the network's hyperparameters."""
        posterior, function = self.get_source()
        network = build_network(posterior)
        if not is_affine(column := network.substitute(function), network.moments.means):
            raise InvalidInput(f"The marginal of a vector takes an affine function, not {function}.")
        return network, network.moments.build_marginal(column)

    def build_point_density(self, x: Any) -> Expr:
        network, gaussian = self.build_gaussian()
        point = parse_column(x, "The point of a density")
        require_same_shapes([get_shape(point), get_shape(gaussian.mean)], "The point and the mean")
        joint = network.hyperparameters.joint
        changed = {key for key, value in joint.observations.items() if key != value}
        if depends_on(point, joint.latent_symbols | changed):
            raise InvalidInput(f"The point {point} uses a variable of the model. Use another symbol.")
        return network.hyperparameters.compute_mean(gaussian.build_density(point))

    def build_entropy(self) -> Expr:
        network, gaussian = self.build_gaussian()
        # The entropy of a mixture depends on the hyperparameters of the mean too.
        network.require_fixed_moments(*gaussian)
        return network.guard_result((get_shape(gaussian.mean)[0] + gaussian.build_log_normalizer()) / 2)

    def build_divergence(self, other: Distribution) -> Expr:
        if not isinstance(other, VectorDistribution):
            self.get_continuity()
        (first, p), (second, q) = self.build_gaussian(), other.build_gaussian()
        size, _ = require_same_shapes([get_shape(p.mean), get_shape(q.mean)], "The means of p and q")
        first.require_fixed_moments(*p)
        second.require_fixed_moments(*q)
        distance = build_trace(invert_matrix(q.covariance), p.covariance) + q.build_squared_distance(p.mean)
        value = (distance - size + q.build_log_normalizer() - p.build_log_normalizer()) / 2
        return first.guard_result(second.guard_result(value))

    def get_continuity(self) -> NoReturn:
        raise InvalidInput(
            f"{self.label.text} is the distribution of a vector, where that of a scalar is required. "
            "Use the marginal of an entry, as in model.marginal(x[0, 0])."
        )

    def build_cdf(self, x: Expr) -> NoReturn:
        self.get_continuity()

    def build_relation(self, chain: Chain) -> CompoundRelation:
        relation = super().build_relation(chain)
        is_vector = all(isinstance(side, VectorDistribution) for side in chain.sides)
        return _EqualityOfMoments(chain.sides) if is_vector else relation


@dataclass(frozen=True)
class _EqualityOfMoments(EqualityInDistribution):
    """The mean and the covariance determine a normal distribution, even a singular one."""

    distributions: tuple[VectorDistribution, ...]

    def expand(self, over: Domains, given: list[Chain]) -> Expansion:
        gaussians = (side.build_gaussian() for side in self.distributions)
        sides = (network.guard_result(BlockMatrix([list(gaussian)])) for network, gaussian in gaussians)
        template = Label("@ (as [mean | covariance])", r"@ \quad(\text{as [mean} \mid \text{covariance]})")
        label = join_labels((side.label for side in self.distributions), " ~ ", r" \sim ")
        return Expansion(equal(*sides), over, given, template.fill(label))


@dataclass(repr=False, eq=False)
class VectorMarginal(VectorDistribution):
    label: Label
    posterior: Posterior
    function: Expr

    def get_source(self) -> tuple[Posterior, Expr]:
        return self.posterior, self.function

    def generate_variants(self) -> Iterator[tuple[str, Self]]:
        return ((change, replace(self, posterior=p)) for change, p in self.posterior.generate_variants())


class MultivariateNormal(VectorDistribution, Prior):
    """`MultivariateNormal(mean=..., covariance=... or precision=...)`, for a column MatrixSymbol."""

    def __init__(self, *positional: Any, **keywords: Any) -> None:
        names = [["mean"], ["covariance", "precision"]]
        self.keywords = bind_keywords("MultivariateNormal", names, positional, keywords)
        (_, mean), (self.matrix_name, matrix) = self.keywords.items()
        self.expressions = (parse_column(mean, "mean"), parse_operand(matrix))
        self.size = get_shape(self.expressions[0])[0]
        role = f"{self.matrix_name} and mean*mean.T"
        require_same_shapes([get_shape(self.expressions[1]), (self.size, self.size)], role)
        self.label = label_call("MultivariateNormal", self.keywords)

    def get_source(self) -> tuple[Posterior, Expr]:
        vector = MatrixSymbol("random vector", self.size, 1)
        return Posterior(Joint({vector: self}, {}, {}), is_normalized=True, is_proper=True), vector

    def get_components(self, *_: Any) -> NoReturn:
        self.get_continuity()

    def get_normal_parameters(self, values: Mapping[Expr, Expr]) -> NormalParameters:
        mean, matrix = (convert_to_matrix(replace_parts(part, values)) for part in self.expressions)
        covariance = matrix if self.matrix_name == "covariance" else invert_matrix(matrix)
        return NormalParameters(mean, covariance, tuple(require_positive_definite(matrix)))

    def generate_variants(self) -> Iterator[tuple[str, Self]]:
        other = "precision" if self.matrix_name == "covariance" else "covariance"
        keywords = {"mean": self.keywords["mean"], other: self.keywords[self.matrix_name]}
        yield f"{self.matrix_name} became {other}", type(self)(**keywords)
