"""Translate expectations, variances, probabilities and densities to queries on a `Model`.

The model of a query has only its requisite variables: the ancestors that are not d-separated from it.
"""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import combinations, pairwise
from typing import override

import sympy
from sympy import Expr, IndexedBase, Symbol

from poolproof.claims.domains import Interval
from poolproof.ir.substitution import replace_parts
from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.builders import require_small_constants
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.models.families import Conventions, build_prior, get_support, is_discrete
from poolproof.latex.models.scope import Scope
from poolproof.latex.models.translator import Key, VariableTranslator
from poolproof.latex.parsing.conditioning import LIST_ELLIPSIS
from poolproof.latex.parsing.identifiers import get_stem, match_variable
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.name_resolution import Resolver
from poolproof.latex.semantics.random_variables import DENSITY_NAMES, MOMENT_NAMES, Clause, split_clauses
from poolproof.latex.semantics.symbol_table import DefinitionTarget
from poolproof.latex.translation.binders import get_positive_root
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.environment import Environment
from poolproof.probability.model import Model

type Observations = dict[Key, Expr]
EVENT_RELATIONS: dict[str, type] = {
    RelationOperator.EQUAL: sympy.Eq,
    RelationOperator.LESS: sympy.Lt,
    RelationOperator.AT_MOST: sympy.Le,
    RelationOperator.GREATER: sympy.Gt,
    RelationOperator.AT_LEAST: sympy.Ge,
}
CONSTANT_LETTERS = frozenset("abcdknt")
"""In a moment, any other undeclared name may be a random variable."""


class QueryTranslator(VariableTranslator):
    def __init__(
        self,
        resolver: Resolver,
        options: TranslationOptions,
        scope: Scope,
        uses_plates: bool,
        conventions: Conventions,
        free_keys: frozenset[Key],
    ) -> None:
        super().__init__(resolver, options, scope, uses_plates)
        self.conventions, self.free_keys = conventions, free_keys
        self.latent_keys: set[Key] = set()
        self.queries: list[Expr] = []
        self.supports: dict[Key, Interval] = {}
        """For each symbol that is the value of a random variable."""
        self.assumptions: list[str] = []
        self.query_symbols: set[Key] = set()

    @override
    def _translate_call(self, use: DefinitionTarget, environment: Environment) -> Expr:
        assert use.arguments is not None
        name, _, subscript = use.name.partition("_")
        subjects, conditions = split_clauses(use.arguments)
        if name in ("p", "f", "F") and subscript in self.scope.variables and len(subjects) == 1:
            value = self._translate_value(name, subscript, subjects[0], conditions, environment)
        elif use.name in MOMENT_NAMES:
            value = self._translate_moment(use.name, subjects, conditions, environment)
        elif use.name in DENSITY_NAMES and (use.name != "f" or conditions):
            value = self._translate_probability(use.name, subjects, conditions, environment)
        else:
            return super()._translate_call(use, environment)
        self.queries.append(value)
        return value

    def _translate_moment(
        self, name: str, subjects: list[Clause], conditions: list[Clause], environment: Environment
    ) -> Expr:
        if any(clause.separators for clause in subjects) or len(subjects) != 1 + (name.lower() == "cov"):
            raise UnsupportedNotationError(f"the arguments of {name} are not supported")
        operands = [self.translate_tree(clause.items[0], environment) for clause in subjects]
        is_linear = name == "E" and all(
            len(get_free_symbols(term) & self.model.declarations.keys()) < 2
            for term in sympy.Add.make_args(operands[0])
        )
        model, values = self.build_model(operands, conditions, environment, needs_independence=not is_linear)
        symbols = set().union(*map(get_free_symbols, operands))
        self.query_symbols.update(symbol for symbol in symbols if symbol.name in CONSTANT_LETTERS)
        operands = [replace_parts(operand, values) for operand in operands]
        if len(operands) > 1:
            return model.covariance(*operands)
        return model.expectation(operands[0]) if name == "E" else model.variance(operands[0])

    def _translate_value(
        self, name: str, subscript: str, subject: Clause, conditions: list[Clause], environment: Environment
    ) -> Expr:
        """The density f_X(x), or the distribution function F_X(x)."""
        key = self.get_key(self.scope.variables[subscript])
        if subject.separators or isinstance(key, IndexedBase):
            raise UnsupportedNotationError(f"the arguments of {name}_{subscript} are not supported")
        value = self.translate_tree(subject.items[0], environment)
        self._record_support(key, value)
        if name == "F":
            model, values = self.build_model([key], conditions, environment)
            return model.marginal(values.get(key, key)).cdf(value)
        return self._build_density({key: value}, conditions, environment)

    def _translate_probability(
        self, name: str, subjects: list[Clause], conditions: list[Clause], environment: Environment
    ) -> Expr:
        is_point = all(set(clause.separators) <= {"=", LIST_ELLIPSIS} for clause in subjects)
        if is_point and all(match_variable(clause.items[0]) or not clause.separators for clause in subjects):
            point = self._read_observations(subjects, environment)
            if undeclared := sorted(map(str, point.keys() - self.model.declarations.keys())):
                raise UnsupportedNotationError(f"no distribution is declared for {undeclared[0]}")
            if name in ("P", "Pr") and not all(is_discrete(self.get_node(key).terms) for key in point):
                self.model.caveats.append(f"{name} may be a probability or a density")
            return self._build_density(point, conditions, environment)
        links: list[tuple[str, tuple[Expr, Expr]]] = []
        for clause in subjects:
            if not clause.separators or not set(clause.separators) <= EVENT_RELATIONS.keys():
                raise UnsupportedNotationError(f"the event in {name} is not supported")
            sides = [self.translate_tree(item, environment) for item in clause.items]
            links += zip(clause.separators, pairwise(sides), strict=True)
        for _, pair in links:
            for key, value in (pair, pair[::-1]):
                if key in self.model.declarations and value not in self.model.declarations:
                    self._record_support(key, value)
        model, values = self.build_model([a - b for _, (a, b) in links], conditions, environment)
        events = [
            EVENT_RELATIONS[operator](*(replace_parts(side, values) for side in pair), evaluate=False)
            for operator, pair in links
        ]
        return model.probability(sympy.And(*events, evaluate=False) if len(events) > 1 else events[0])

    def _build_density(self, point: Observations, conditions: list[Clause], environment: Environment) -> Expr:
        model, values = self.build_model(list(point), conditions, environment)
        joint = model.condition({values.get(key, key): value for key, value in point.items()}).evidence
        has_observations = self._read_observations(conditions, environment).keys() - values.keys()
        return joint / model.evidence if has_observations else joint

    def build_model(
        self,
        operands: list[Expr],
        conditions: list[Clause],
        environment: Environment,
        needs_independence: bool = True,
    ) -> tuple[Model, Mapping[Expr, Expr]]:
        """The conditioned model, and a substitution for the other conditions and the renamed variables."""
        observations = self._read_observations(conditions, environment)
        symbols = set().union(*map(get_free_symbols, operands))
        declared = self.model.declarations.keys()
        targets = (symbols & declared) - observations.keys()
        if not targets:
            raise UnsupportedNotationError("no distribution is declared for the subject of a query")
        ancestors = self._collect_ancestors(targets | (observations.keys() & declared))
        known = ancestors.union(*(self.get_node(key).symbols for key in ancestors))
        capitals = {symbol for symbol in symbols - environment.bound_symbols if symbol.name[0].isupper()}
        if unknown := sorted(map(str, (observations.keys() | capitals) - known)):
            raise UnsupportedNotationError(f"no distribution is declared for {unknown[0]}")
        keys = self._select_requisite(targets, ancestors, observations)
        self._check_conditions(keys, observations)
        self._check_independence(targets, needs_independence or bool(conditions))
        latent = keys - observations.keys()
        self.latent_keys |= latent
        values = {key: value for key, value in observations.items() if key not in keys}
        # A variable whose name is also a value in the step, as in p(θ | y) ∝ θ, is renamed in the model.
        values |= {key: type(key)(f"{key}°") for key in latent & (self.free_keys | environment.bound_symbols)}
        model = self._assemble_model(keys, values)
        return model.condition({key: observations[key] for key in observations if key in keys}), values

    def _assemble_model(self, keys: set[Key], values: Observations) -> Model:
        graph = {key: sorted(self.get_node(key).symbols & keys, key=str) for key in sorted(keys, key=str)}
        try:
            order = list(TopologicalSorter(graph).static_order())
        except CycleError:
            raise UnsupportedNotationError("the declarations of its variables are cyclic") from None
        variables, plates = {}, dict[Symbol, Expr]()
        for key in order:
            node = self.get_node(key)
            terms = [term.map_parts(lambda part: replace_parts(part, values)) for term in node.terms]
            name = values.get(key, key)
            variables[name[node.plate[0]] if node.plate else name] = build_prior(terms, self.conventions)
            if node.plate and plates.setdefault(*node.plate) != node.plate[1]:
                raise UnsupportedNotationError(f"the index {node.plate[0]} has two ranges")
        return Model(variables, plates)

    def _collect_ancestors(self, keys: set[Key]) -> set[Key]:
        ancestors, pending = set[Key](), set(keys)
        while pending:
            ancestors.add(key := min(pending, key=str))
            pending = (pending | (self.get_node(key).symbols & self.model.declarations.keys())) - ancestors
        return ancestors

    def _select_requisite(
        self, targets: set[Key], ancestors: set[Key], observations: Observations
    ) -> set[Key]:
        """The variables whose factors are connected to `targets` through unobserved variables."""
        factors = {
            key: ({key} | (self.get_node(key).symbols & ancestors)) - observations.keys() for key in ancestors
        }
        latent = set(targets)
        for _ in ancestors:
            latent = latent.union(*(factor for factor in factors.values() if factor & latent))
        return {key for key, factor in factors.items() if factor & latent}

    def _check_conditions(self, keys: set[Key], observations: Observations) -> None:
        used = keys.union(*(self.get_node(key).symbols for key in keys))
        if observations and not observations.keys() & used:
            self.model.caveats.append(f"the model does not relate it to {min(map(str, observations))}")
        if not observations and any(self.scope.has_posterior(self.get_node(key).declaration) for key in keys):
            self.model.caveats.append("it may be conditional on the data")
        known = {str(key) for key in observations} | self.scope.variables.keys()
        for key in sorted(keys, key=str):
            declaration = self.get_node(key).declaration
            names = {name for name in declaration.condition_names if not {name, f"{name}^2"} & known}
            if names and not declaration.is_directive:
                self.model.caveats.append(f"{min(names)} may be random, but has no declared distribution")

    def _check_independence(self, targets: set[Key], is_needed: bool) -> None:
        """Variables with no parents are independent only if the document says so."""
        roots = [
            node.declaration
            for node in map(self.get_node, sorted(targets, key=str))
            if not node.symbols & self.model.declarations.keys() and not node.declaration.conditions
        ]
        groups = [list(pair) for pair in combinations(roots, 2)]
        groups += [[root] for root in roots if self.uses_plates and root in self.scope.table.plates]
        for group in groups:
            if is_needed and not self.scope.is_independence_stated(group):
                subject = (
                    " and ".join(root.name for root in group) if len(group) > 1 else f"the {group[0].name}"
                )
                self.assumptions.append(f"{subject} are independent")

    def _read_observations(self, clauses: list[Clause], environment: Environment) -> Observations:
        observations = dict(self._read_observation(clause, environment) for clause in clauses)
        for key, value in observations.items():
            self._record_support(key, value)
        return observations

    def _record_support(self, key: Key, value: Expr) -> None:
        require_small_constants(value)
        if isinstance(value, Symbol | IndexedBase):
            self.query_symbols.add(value)
            if key in self.model.declarations and (support := get_support(self.get_node(key).terms)):
                self.supports[value] = support

    def _read_observation(self, clause: Clause, environment: Environment) -> tuple[Key, Expr]:
        """A variable or a parameter, and its value: `y = 0`, `y` or, for a declared Y, `y`."""
        if plate := self._match_plate(clause):
            return plate
        variable = match_variable(clause.items[0])
        if variable is None or clause.separators not in ((), ("=",)):
            raise UnsupportedNotationError(
                f"the condition on {unparse_node(clause.items[0])} is not supported"
            )
        name = variable.name
        declaration = self.scope.variables.get(name)
        if declaration is None and not clause.separators:
            declaration = self.scope.variables.get(name[0].upper() + name[1:])
        value = self.translate_tree(clause.items[-1], environment)
        if declaration is None:
            return Symbol(name), get_positive_root(value) if variable.is_squared else value
        key = self.get_key(declaration)
        if variable.is_squared != declaration.variable.is_squared or isinstance(key, IndexedBase):
            raise UnsupportedNotationError(
                f"the condition on {unparse_node(clause.items[0])} is not supported"
            )
        return key, value

    def _match_plate(self, clause: Clause) -> tuple[Key, Expr] | None:
        """A whole plate: y, bold y, y_{1:n}, `y₁, …, yₙ` or `Y₁ = y₁, …, Yₙ = yₙ`."""
        first, last = clause.items[0], clause.items[-1]
        stem, texts = get_stem(last), list(map(unparse_node, clause.items))
        variable = self.find_plate_variable(get_stem(first))
        if variable is None or (stem in self.scope.variables and texts == [stem]):
            return None
        size = unparse_node(self.scope.table.plates[variable].size)
        forms = {
            (): [[stem], [f"{stem}bold"], [f"{stem}_(1:{size})"]],
            (LIST_ELLIPSIS,): [[f"{stem}_1", f"{stem}_{size}"]],
            ("=", LIST_ELLIPSIS, "="): [
                [f"{name}_{index}" for index in ("1", size) for name in (variable.stem, stem)]
            ],
        }
        if texts not in forms.get(clause.separators, []):
            return None
        value = self.create_vector(stem, variable)
        return self.get_key(variable), value
