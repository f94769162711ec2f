"""The normal vectors of a model as a linear-Gaussian network, given its other variables.

Those are the hyperparameters. The network's likelihood is one more factor of their joint density, so variable
elimination integrates them out as in any scalar model.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from sympy import Basic, Expr, Indexed, MatrixSymbol, Mul, S, Symbol, Tuple, exp, oo, pi, sqrt
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.claims.abbreviations import Label
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import get_shape
from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import OPERATORS, get_free_symbols
from poolproof.probability.components import Component, Measure, build_atom
from poolproof.probability.conditions import Condition, guard_value
from poolproof.probability.distribution import Posterior
from poolproof.probability.gaussian_moments import Gaussian, Moments
from poolproof.probability.joint import Joint, NormalParameters, create_symbol
from poolproof.probability.matrix_algebra import (
    build_trace,
    convert_to_matrix,
    depends_on,
    is_affine,
    scale_matrix,
)
from poolproof.probability.priors import VALUE, ExplicitPrior

STANDARD_NORMAL = Component(Measure.CONTINUOUS, exp(-(VALUE**2) / 2) / sqrt(2 * pi), -oo, oo)


@dataclass(frozen=True)
class Network:
    moments: Moments
    """Of the latent vectors, given the observations and the hyperparameters."""
    values: Mapping[Expr, Expr]
    """The observations, and for a latent scalar of the network the entry of its 1×1 vector."""
    hyperparameters: Posterior
    likelihood: Expr
    """A factor of the evidence that `hyperparameters` omits, since it is the same for all their values."""

    def substitute(self, expr: Expr) -> Expr:
        return replace_parts(expr, self.values)

    def compute_evidence(self) -> Expr:
        return self.hyperparameters.compute_evidence() * self.likelihood

    def find_hyperparameters(self, *expressions: Expr) -> list[str]:
        """The names of the latent hyperparameters that `expressions` or the moments use."""
        symbols = get_free_symbols(Tuple(*expressions, *self.moments.expressions))
        return sorted(map(str, symbols & self.hyperparameters.joint.latent_symbols))

    def require_fixed_moments(self, *expressions: Expr) -> None:
        if names := self.find_hyperparameters(*expressions):
            raise InvalidInput(
                f"This query is not supported while the normal vectors depend on the latent {names[0]}. "
                f"Condition on {names[0]}, or use a density or a function of one entry, such as x[0, 0]."
            )

    def guard_result(self, value: Expr) -> Expr:
        """A function of the moments, which is undefined if the model or its posterior is."""
        self.require_fixed_moments(value)
        evidence = self.hyperparameters.compute_evidence()
        conditions = [Condition(evidence)]
        if not self.hyperparameters.is_proper and evidence != 0:
            conditions.append(Condition(1 / evidence))
        if get_shape(value):
            return scale_matrix(guard_value(S.One, conditions), value)
        return guard_value(value, conditions)

    def reduce_to_scalars(self, functions: Sequence[Expr]) -> tuple[Posterior, list[Expr]]:
        """A scalar model of `functions`, whose affine part becomes mean + sd·z for a standard normal z."""
        functions = list(map(self.substitute, functions))
        if not depends_on(query := Tuple(*functions), self.moments.means):
            return self.hyperparameters, functions
        candidates = (self._find_forms(query, is_maximal) for is_maximal in (False, True))
        form = next((form for form, *others in candidates if not others), None)
        if form is None or not is_affine(form, self.moments.means):
            raise InvalidInput(
                f"This query on {', '.join(map(str, functions))} is not supported. It takes a function of "
                "one affine scalar, such as x[0, 0] or Trace(a.T*x). An expectation may also be of a "
                "polynomial, if the normal vectors depend on no latent hyperparameter."
            )
        mean, variance = map(build_trace, self.moments.build_marginal(convert_to_matrix(form)))
        joint = self.hyperparameters.joint
        z = create_symbol("standard normal", [query, *joint.expressions])
        prior = ExplicitPrior(Label("", ""), [STANDARD_NORMAL])
        posterior = replace(
            self.hyperparameters, joint=replace(joint, variables={**joint.variables, z: prior})
        )
        return posterior, [replace_parts(f, {form: mean + sqrt(variance) * z}) for f in functions]

    def _find_forms(self, expr: Basic, is_maximal: bool) -> list[Expr]:
        """The outermost affine scalars if `is_maximal`, or else the scalars that hold a random matrix."""
        vectors = self.moments.means
        parts = [part for part in expr.args if depends_on(part, vectors)]
        is_innermost = isinstance(expr, OPERATORS) or any(map(get_shape, parts))
        if is_innermost or (is_maximal and isinstance(expr, Expr) and is_affine(expr, vectors)):
            return [expr]
        return list(dict.fromkeys(form for part in parts for form in self._find_forms(part, is_maximal)))


def has_vectors(joint: Joint) -> bool:
    return any(isinstance(key, MatrixSymbol) for key in joint.variables)


def build_network(posterior: Posterior) -> Network:
    joint = posterior.joint
    _validate_observations(joint)
    members = _select_members(joint)
    values = {**joint.observations, **_map_scalars(members, joint)}
    moments, densities = Moments(), []
    for key, parameters in members.items():
        mean, covariance = (replace_parts(part, values) for part in (parameters.mean, parameters.covariance))
        conditional = Gaussian(convert_to_matrix(mean), convert_to_matrix(covariance))
        if key in joint.observations:
            value = convert_to_matrix(values[key])
            densities.append(moments.predict_vector(conditional).build_density(value))
            moments = moments.add_observation(value, conditional)
        else:
            moments = moments.add_latent(_get_vector(key), conditional)
    scalars = Joint(
        {key: source for key, source in joint.variables.items() if key not in members},
        joint.plates,
        {key: value for key, value in joint.observations.items() if key not in members},
    )
    varying = [density for density in densities if depends_on(density, scalars.latent_symbols)]
    validity = tuple(c.substitute(values) for parameters in members.values() for c in parameters.validity)
    factor = ExplicitPrior(Label("", ""), [build_atom(S.Zero, Mul(*varying), validity)])
    is_normalized = not (varying or scalars.observations) and all(
        source.is_normalized for source in scalars.variables.values()
    )
    scalars = replace(scalars, variables={**scalars.variables, Symbol("network factor"): factor})
    constant = Mul(*(density for density in densities if density not in varying))
    return Network(moments, values, Posterior(scalars, is_normalized, posterior.is_proper), constant)


def _get_vector(key: Expr) -> MatrixSymbol:
    return key if isinstance(key, MatrixSymbol) else MatrixSymbol(f"vector {key}", 1, 1)


def _map_scalars(members: Mapping[Expr, NormalParameters], joint: Joint) -> dict[Expr, Expr]:
    scalars = (key for key in members if isinstance(key, Symbol) and key not in joint.observations)
    return {key: build_inert(MatrixElement, _get_vector(key), S.Zero, S.Zero) for key in scalars}


def _validate_observations(joint: Joint) -> None:
    """Substitution of the observations must be idempotent, since the scalar model repeats it."""
    reserved = joint.latent_symbols | {key for key, value in joint.observations.items() if key != value}
    for key, value in joint.observations.items():
        if names := sorted(map(str, get_free_symbols(value) & reserved)):
            raise InvalidInput(
                f"The value of {key} uses the model's variable {names[0]}. Use another symbol."
            )


def _select_members(joint: Joint) -> dict[Expr, NormalParameters]:
    """The vectors, and each scalar normal that only the network uses, in affine means."""
    members = {
        key: parameters
        for key, source in joint.variables.items()
        if not isinstance(key, Indexed) and (parameters := source.get_normal_parameters(joint.observations))
    }
    while True:
        latents = members.keys() - joint.observations.keys()
        entries, vectors = _map_scalars(members, joint), list(map(_get_vector, latents))
        outside = (
            e for key, source in joint.variables.items() if key not in members for e in source.expressions
        )
        # A variable that is observed as itself is a symbol of the claim, which any parameter may use.
        excluded = {key for key in get_free_symbols(Tuple(*outside)) if joint.observations.get(key) != key}
        for mean, covariance, _ in members.values():
            excluded |= get_free_symbols(covariance) & latents
            if not is_affine(replace_parts(mean, entries), vectors):
                excluded |= get_free_symbols(mean) & latents
        if not (excluded := excluded & members.keys()):
            return members
        if not (scalars := {key for key in excluded if isinstance(key, Symbol)}):
            raise InvalidInput(
                f"The vector {min(map(str, excluded))} may appear only in the mean of a Normal or a "
                "MultivariateNormal outside a plate, and that mean must be affine, as in H*x + b."
            )
        members = {key: parameters for key, parameters in members.items() if key not in scalars}
