"""Extend the recursive descent of `AstBuilder` with probabilities, moments and marginalization."""

from collections.abc import Collection
from dataclasses import replace

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import ast, patterns
from poolproof.latex.parsing.ast import VariantSelection
from poolproof.latex.parsing.ast_builder import AstBuilder
from poolproof.latex.parsing.identifiers import (
    collect_names,
    get_stem,
    is_transposed,
    match_identifier,
    split_identifier,
)
from poolproof.latex.parsing.operator_builder import Operand
from poolproof.latex.parsing.operator_scope import (
    can_be_differential,
    get_index_name,
    is_integral_sign,
    is_operator,
)
from poolproof.latex.parsing.parse_tree import (
    Brackets,
    Factors,
    NodeKind,
    ParseNode,
    get_factors,
    unwrap_node,
)
from poolproof.latex.parsing.symbol_types import SymbolTypes
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.probability_rules.events import build_events, split_condition, split_nodes
from poolproof.latex.probability_rules.nodes import (
    ArbitraryFunction,
    Assignment,
    Indicator,
    Intersection,
    Marginalization,
    Moment,
    MomentKind,
    PartitionSum,
    Probability,
)
from poolproof.latex.probability_rules.variables import collect_event_names

MOMENT_KINDS = {
    "E": MomentKind.EXPECTATION,
    **dict.fromkeys(("Var", "var", "Vbb"), MomentKind.VARIANCE),
    **dict.fromkeys(("Cov", "cov"), MomentKind.COVARIANCE),
}
PROBABILITY_STEMS = ("p", "P", "Pr", "Prob")
DENSITY_STEMS = ("f", "pi", "q")
"""These are densities only in a step with a condition, or with the variables as a subscript."""
INDICATOR_STEMS = ("1", "1bold", "1bb", "Ibb")
FUNCTION_STEMS = ("f", "g", "h")
ARGUMENT_BRACKETS = (Brackets.ROUND, Brackets.SQUARE, Brackets.CURLY)
SUPPORT_PREFIXES = ("Val(", "supp(", "Omega", "Rbb")
NO_CONDITION = Intersection(())


class RuleBuilder(AstBuilder):
    def __init__(self, symbol_types: SymbolTypes, variants: VariantSelection, trees: Factors) -> None:
        super().__init__(symbol_types, variants)
        self.density_stems = _find_density_stems(trees)

    def _dispatch_operand(self, factors: Factors, start: int) -> Operand:
        factor, group = factors[start], _get_group(factors, start + 1)
        stem = unparse_node(factor.atom)
        if is_transposed(factor):
            raise UnsupportedNotationError("moments of vectors are not supported")
        if stem in MOMENT_KINDS:
            return self._read_moment(factors, start, MOMENT_KINDS[stem])
        if stem in INDICATOR_STEMS and factor.subscript and not group:
            return Indicator(build_events([factor.subscript])), start + 1
        if stem in INDICATOR_STEMS and group and not factor.scripts and stem != "1":
            return self._apply_scripts(
                Indicator(build_events(group.children)), factors[start + 1].scripts
            ), start + 2
        if group and (probability := _match_probability(factor, group, self.density_stems)):
            return self._apply_scripts(probability, factors[start + 1].scripts), start + 2
        if is_operator(factor, BigOperator.SUM):
            return self._read_marginal_sum(factors, start)
        if is_integral_sign(factor):
            return self._read_marginal_integral(factors, start)
        if not (split := split_identifier(factor)):
            return super()._dispatch_operand(factors, start)
        if group and group.text == Brackets.ROUND:
            arguments = [match_identifier(item) for item in group.items]
            names = tuple(unparse_node(argument) for argument in arguments if argument)
            if len(names) == len(arguments) and set(group.separators) <= {","} and not split.scripts:
                function = ArbitraryFunction(split.name, names)
                return self._apply_scripts(function, factors[start + 1].scripts), start + 2
            if stem in FUNCTION_STEMS or split.name in self.symbol_types.function_names:
                raise UnsupportedNotationError(f"an argument of {split.name} is not a variable")
        if factor.atom.kind is TokenKind.WORD or self.symbol_types.is_array(split.identifier):
            raise UnsupportedNotationError(f"{split.name} is not a scalar")
        return self._apply_scripts(ast.Name(split.identifier), split.scripts), start + 1

    def _read_moment(self, factors: Factors, start: int, kind: MomentKind) -> Operand:
        factor, group = factors[start], _get_group(factors, start + 1)
        outer_scripts = [script for script in factor.scripts if script.kind is not NodeKind.SUBSCRIPT]
        if outer_scripts and (len(outer_scripts) > 1 or unparse_node(outer_scripts[0]) != "^2"):
            raise UnsupportedNotationError("a superscript or a prime on a moment is not supported")
        # E(X - c)² is the expectation of a square, but E[X]² and E(X)² are the square of an expectation.
        is_inner_power = (
            group is not None
            and group.text == Brackets.ROUND
            and bool(factors[start + 1].scripts)
            and unwrap_node(group.children[0]).kind is NodeKind.SUM
            and not group.separators
            and kind is MomentKind.EXPECTATION
        )
        if group and not is_inner_power:
            subject, condition = split_condition(group)
            parts = split_nodes(subject, ",")
            if any(len(part) != 1 for part in parts):
                raise UnsupportedNotationError("the argument of a moment is not a number")
            arguments, end = tuple(self.build_expression(part[0]) for part in parts), start + 2
            outer_scripts += factors[start + 1].scripts
        else:
            argument, end = self._read_operand(factors, start + 1)
            arguments, condition = (argument,), NO_CONDITION
            following = factors[end] if end < len(factors) else None
            if following and following.is_factor and unparse_node(following.atom) not in MOMENT_KINDS:
                raise UnsupportedNotationError("the extent of a moment without brackets is ambiguous")
        if len(arguments) != 1 + (kind is MomentKind.COVARIANCE):
            raise UnsupportedNotationError(f"a {kind.name.lower()} does not take {len(arguments)} arguments")
        moment = Moment(kind, arguments, condition, "", frozenset())
        if factor.subscript:
            moment = self._apply_subscript(moment, factor.subscript, factors[start + 1 : end])
        return self._apply_scripts(moment, outer_scripts), end

    def _apply_subscript(self, moment: Moment, subscript: ParseNode, operand: Factors) -> Moment:
        """The subscript is a density as in E_{z ∼ q(z|x)}, variables as in E_{X|Y}, or else a label."""
        content = unwrap_node(subscript)
        is_list = content.kind is NodeKind.GROUP
        is_sampled = is_list and content.separators == [RelationOperator.DISTRIBUTED_AS]
        factors = get_factors(content.items[1] if is_sampled else content)
        group = _get_group(factors, 1) if len(factors) == 2 else None
        if group and (density := _match_probability(factors[0], group, DENSITY_STEMS)):
            events = density.event.events
            conditions = density.condition.events + ((Assignment(density.label),) if density.label else ())
        else:
            listed, condition = split_condition(content) if is_list else ([content], NO_CONDITION)
            events, conditions = build_events(listed).events if content.letters else (), condition.events
        names = frozenset(event.value_name for event in events if isinstance(event, Assignment))
        if not names or len(names) < len(events) or not names <= _collect_operand_names(operand):
            return replace(moment, label=unparse_node(subscript))
        return replace(
            moment, averaged_names=names, condition=Intersection(moment.condition.events + conditions)
        )

    def _read_marginal_sum(self, factors: Factors, start: int) -> Operand:
        subscript = factors[start].subscript
        if subscript is None:
            raise UnsupportedNotationError("a sum has no variable")
        content = unwrap_node(subscript)
        body = self._build_product(factors[start + 1 :])
        suffix = f"_{get_index_name(factors[start])}"
        indexed_names = {
            name for name in collect_event_names(body) if name[0].isupper() and name[1:] == suffix
        }
        if len(indexed_names) == 1:
            return PartitionSum(indexed_names.pop(), body, has_limits=False), len(factors)
        if factors[start].superscript:
            raise UnsupportedNotationError("a sum is not over every value of a variable")
        for part in split_nodes(content.children, ",") if content.kind is NodeKind.GROUP else [[content]]:
            name = _require_name(part[0])
            is_membership = len(part) == 3 and part[1].text == RelationOperator.ELEMENT_OF
            if len(part) > 1 and not is_membership:
                raise UnsupportedNotationError(f"a sum is not over every value of {name}")
            body = Marginalization(name, body, is_membership and not _is_support(part[2], name))
        return body, len(factors)

    def _read_marginal_integral(self, factors: Factors, start: int) -> Operand:
        depth = 0
        for index in range(start, len(factors) - 1):
            depth += is_integral_sign(factors[index]) - can_be_differential(factors[index])
            if not depth:
                break
        else:
            raise UnsupportedNotationError("an integral has no differential")
        name, end = _require_name(factors[index + 1]), index + 2
        if index == start + 1:
            body, end = self._build_product(factors[end:]), len(factors)
        else:
            body = self._build_product(
                factors[start + 1 : patterns.trim_operators(factors, start + 1, index)]
            )
        limits = patterns.get_written_limits(factors[start])
        is_entire = [unparse_node(limit) for limit in limits] in ([], ["-∞", "∞"], ["-∞", "+∞"])
        is_support = len(limits) == 1 and _is_support(limits[0], name)
        return Marginalization(name, body, not (is_entire or is_support)), end


def _get_group(factors: Factors, index: int) -> ParseNode | None:
    if index >= len(factors) or not factors[index].is_factor:
        return None
    atom = unwrap_node(factors[index].atom)
    return atom if atom.kind is NodeKind.GROUP and atom.text in ARGUMENT_BRACKETS else None


def _collect_operand_names(factors: Factors) -> frozenset[str]:
    """The names in `factors`, including the Y of a subscript such as that of E_{X|Y}."""
    groups = [node for factor in factors for node in factor.walk() if node.kind is NodeKind.GROUP]
    conditionals = [group for group in groups if "|" in group.separators]
    return frozenset[str]().union(*map(collect_names, [*factors, *conditionals]))


def _require_name(node: ParseNode) -> str:
    if identifier := match_identifier(node):
        return unparse_node(identifier)
    raise UnsupportedNotationError(f"`{unparse_node(node)}` is not a variable")


def _is_support(node: ParseNode, name: str) -> bool:
    """Whether `node` conventionally denotes the set of all values of `name`, as Θ does for θ."""
    text, capitalized = unparse_node(node), name.rstrip("'").capitalize()
    return text.startswith(SUPPORT_PREFIXES) or text in (capitalized, f"{capitalized}cal")


def _find_density_stems(trees: Factors) -> set[str]:
    """The stems that `trees` use with a condition. Beside any condition, π and q are densities."""
    stems: set[str] = set()
    for term in (node for tree in trees for node in tree.walk() if node.kind is NodeKind.TERM):
        for index, factor in enumerate(term.children):
            if (group := _get_group(term.children, index + 1)) and "|" in group.separators:
                stems |= {unparse_node(factor.atom), "pi", "q"}
    return stems


def _match_probability(
    factor: ParseNode, group: ParseNode, density_stems: Collection[str]
) -> Probability | None:
    stem, identifier = unparse_node(factor.atom), match_identifier(factor)
    if identifier is None or stem not in (*PROBABILITY_STEMS, *DENSITY_STEMS):
        return None
    lists_variables = (
        len(factor.scripts) == 1
        and factor.subscript is not None
        and _list_letters(factor.subscript) == _list_letters(group)
    )
    if stem in DENSITY_STEMS and not (lists_variables or stem in density_stems):
        return None
    subject, condition = split_condition(group)
    is_default_measure = get_stem(identifier) != "q" and (lists_variables or not factor.scripts)
    return Probability(
        build_events(subject), condition, "" if is_default_measure else unparse_node(identifier)
    )


def _list_letters(root: ParseNode) -> list[str]:
    """The letters, digits and bars, by which the subscript of p_{Y|X}(y | x) matches its arguments."""
    kinds = (TokenKind.LETTER, TokenKind.NUMBER)
    return [node.text.lower() for node in root.walk() if node.kind in kinds or node.text == "|"]
