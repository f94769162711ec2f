"""Models and their queries."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import sympy
from sympy import Eq, Expr, Ge, Gt, Ne, Sum, Symbol, Tuple

from poolproof.claims.abbreviations import Label, abbreviate, build_model_reference, join_labels, map_variants
from poolproof.claims.printing import LATEX_SIGNS
from poolproof.claims.relations import Chain, Sign, convert_relation, to_exact
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import get_shape
from poolproof.ir.substitution import build_inert, replace_parts
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.probability.conditions import Condition
from poolproof.probability.declarations import parse_observations, parse_plates, parse_variables
from poolproof.probability.distribution import Distribution, Posterior, parse_expression, parse_operand
from poolproof.probability.gaussian_network import build_network, has_vectors
from poolproof.probability.joint import Joint, create_symbol
from poolproof.probability.matrix_algebra import NotPolynomialError
from poolproof.probability.multivariate_normal import VectorMarginal, parse_column
from poolproof.probability.vector_queries import build_matrix_covariance, build_matrix_mean

OPERATORS_BY_SIGN = {Sign.EQUAL: Eq, Sign.LESS: Gt, Sign.AT_MOST: Ge}


class Model:
    """Random variables in order, each with a distribution that may use the earlier ones.

    With `plates={j: J}`, a key `theta[j]` declares J conditionally independent variables.
    """

    def __init__(self, variables: Mapping[Any, Any], plates: Mapping[Symbol, Any] | None = None) -> None:
        sizes = parse_plates({} if plates is None else plates)
        priors = parse_variables(variables, sizes)
        self._posterior = Posterior(
            Joint(priors, sizes, {}),
            all(prior.is_normalized for prior in priors.values()),
            all(prior.is_proper for prior in priors.values()),
        )
        keys = (Tuple(*key) if isinstance(key, tuple) else key for key in variables)
        declarations = map(
            Label("@ ~ @", r"@ \sim @").fill, keys, (d.label for d in variables.values()), strict=True
        )
        ranges = (Label("@ = 1..@", r"@ = 1, \ldots, @").fill(*plate) for plate in sizes.items())
        self._label = join_labels([*declarations, *ranges])

    def condition(self, observations: Mapping[Any, Any]) -> Model:
        """This model, given the values of further variables."""
        joint, model = self._posterior.joint, copy(self)
        if values := parse_observations(observations, joint):
            joint = replace(joint, observations={**joint.observations, **values})
            model._posterior = replace(self._posterior, joint=joint, is_normalized=False)
        return model

    @property
    def evidence(self) -> Expr:
        """The marginal density or mass of the observations. It is infinite if the posterior is improper."""
        subject = self._add_context(self._label_observations(), " | ", r" \mid ")
        label = Label("p(@)", r"p\left(@\right)").fill(subject)
        return self._abbreviate(label, _build_evidence)

    def expectation(self, expr: Any) -> Expr:
        weight = parse_operand(expr)
        return self._abbreviate(self._label_query("E", to_exact(expr)), partial(_build_mean, weight))

    def variance(self, expr: Any) -> Expr:
        value = parse_operand(expr)
        return self._abbreviate(
            self._label_query("Var", to_exact(expr)), partial(_build_covariance, value, value)
        )

    def covariance(self, a: Any, b: Any) -> Expr:
        build = partial(_build_covariance, parse_operand(a), parse_operand(b))
        return self._abbreviate(self._label_query("Cov", join_labels(map(to_exact, (a, b)))), build)

    def probability(self, relation: Any) -> Expr:
        """Of `less`, `at_most` or `equal`, or of a SymPy relation or conjunction."""
        build = partial(_build_probability, _parse_event(relation))
        if isinstance(relation, Chain):
            relation = join_labels(relation.sides, f" {relation.sign} ", f" {LATEX_SIGNS[relation.sign]} ")
        return self._abbreviate(self._label_query("P", relation), build)

    def marginal(self, expr: Any) -> Distribution:
        """The distribution of a variable, or of a function of the variables."""
        function, label = parse_operand(expr), self._add_observations(to_exact(expr))
        if get_shape(function):
            return VectorMarginal(label, self._posterior, parse_column(expr, "A marginal's argument"))
        return _Marginal(label, self._posterior, function)

    def _label_observations(self) -> Label:
        return join_labels(
            key if key == value else Label("@ = @", "@ = @").fill(key, value)
            for key, value in self._posterior.joint.observations.items()
        )

    def _add_context(self, subject: Label | Expr, text_separator: str, latex_separator: str) -> Label:
        names = frozenset(map(str, self._posterior.joint.latent_symbols))
        reference = build_model_reference(self._label, text_separator, latex_separator)
        return Label("@@", "@@", bound_names=names).fill(subject, reference)

    def _add_observations(self, subject: Label | Expr) -> Label:
        if not self._posterior.joint.observations:
            return self._add_context(subject, " | ", r" \mid ")
        subject = Label("@ | @", r"@ \mid @").fill(subject, self._label_observations())
        return self._add_context(subject, ", ", r",\ ")

    def _label_query(self, name: str, subject: Label | Expr) -> Label:
        return Label(f"{name}[@]", rf"\operatorname{{{name}}}\left[@\right]").fill(
            self._add_observations(subject)
        )

    def _abbreviate(self, label: Label, build: Callable[[Posterior], Expr]) -> Expr:
        variants = self._posterior.generate_variants
        return abbreviate(build(self._posterior), label, lambda: map_variants(build, variants()))

    def _get_label(self) -> Label:
        if not self._posterior.joint.observations:
            return self._label
        return Label("@, given @", r"@,\ \text{given } @").fill(self._label, self._label_observations())

    def __repr__(self) -> str:
        return self._get_label().text

    def _repr_latex_(self) -> str:
        return f"${self._get_label().latex}$"


@dataclass(repr=False, eq=False)
class _Marginal(Distribution):
    label: Label
    posterior: Posterior
    function: Expr

    def get_source(self) -> tuple[Posterior, Expr]:
        posterior, (function,) = _reduce_to_scalars(self.posterior, [self.function])
        return posterior, function

    def generate_variants(self) -> Iterator[tuple[str, Self]]:
        return ((change, replace(self, posterior=p)) for change, p in self.posterior.generate_variants())


def _reduce_to_scalars(posterior: Posterior, functions: Sequence[Expr]) -> tuple[Posterior, Sequence[Expr]]:
    if has_vectors(posterior.joint):
        return build_network(posterior).reduce_to_scalars(functions)
    return posterior, functions


def _build_evidence(posterior: Posterior) -> Expr:
    return (build_network(posterior) if has_vectors(posterior.joint) else posterior).compute_evidence()


def _build_probability(event: list[Condition], posterior: Posterior) -> Expr:
    posterior, functions = _reduce_to_scalars(posterior, [condition.expr for condition in event])
    conditions = [Condition(f, condition.operator) for f, condition in zip(functions, event, strict=True)]
    integral = posterior.joint.integrate(
        [condition.expr for condition in conditions],
        lambda term: [term.restrict(*(condition.substitute(term.values) for condition in conditions))],
    )
    return posterior.normalize(integral)


def _build_mean(weight: Expr, posterior: Posterior) -> Expr:
    if get_shape(weight):
        return build_matrix_mean(weight, build_network(posterior))
    if has_vectors(posterior.joint):
        network = build_network(posterior)
        function = network.substitute(weight)
        # Averaging a conditional mean over a hyperparameter would hide a moment that does not exist.
        if not network.find_hyperparameters(function):
            with suppress(NotPolynomialError):
                return network.guard_result(network.moments.build_mean(function))
        posterior, (weight,) = network.reduce_to_scalars([weight])
    return posterior.normalize(_integrate_weight(weight, posterior.joint))


def _build_covariance(a: Expr, b: Expr, posterior: Posterior) -> Expr:
    if get_shape(a) or get_shape(b):
        return build_matrix_covariance(a, b, build_network(posterior))
    return _build_mean(a * b, posterior) - _build_mean(a, posterior) * _build_mean(b, posterior)


def _integrate_weight(weight: Expr, joint: Joint) -> Expr:
    """A sum over a plate is taken outside, by linearity."""
    sums = (part for part in reversed(get_subexpressions(weight)) if isinstance(part, Sum))
    total = next((part for part in sums if get_free_symbols(part) & joint.latent_plates.keys()), None)
    scope = [weight, *joint.expressions]
    unknown, polynomial = create_symbol("sum", scope), None
    if total is not None and not get_free_symbols(Tuple(*total.limits[-1][1:])) & joint.variables.keys():
        polynomial = replace_parts(weight, {total: unknown}).as_poly(unknown)
    if total is None or polynomial is None:
        return joint.integrate([weight], lambda term: [term.multiply(term.substitute(weight))])
    *inner_limits, (variable, low, high) = total.limits
    body = build_inert(Sum, total.function, *inner_limits) if inner_limits else total.function
    index = create_symbol(variable, scope)
    constant, *coefficients = reversed(polynomial.all_coeffs())
    cofactor = sympy.Add(*(coefficient * total**n for n, coefficient in enumerate(coefficients)))
    summand = _integrate_weight(cofactor * replace_parts(body, {variable: index}), joint)
    return _integrate_weight(constant, joint) + build_inert(Sum, summand, Tuple(index, low, high))


def _parse_event(event: Any) -> list[Condition]:
    conditions = []
    for relation in convert_relation(event):
        match relation:
            case Chain(sign=sign) if len(relation.sides) > 1:
                links = (map(parse_expression, link) for link in relation.links)
                conditions += [Condition(right - left, OPERATORS_BY_SIGN[sign]) for left, right in links]
            case Ne():
                conditions.append(Condition(parse_expression(relation.lhs - relation.rhs), Ne))
            case _:
                raise InvalidInput(
                    f"probability() takes less(a, b), at_most(a, b) or equal(a, b), not {relation!r}."
                )
    return conditions
