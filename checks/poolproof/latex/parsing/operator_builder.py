"""The part of the recursive descent that decides the scope of sums, integrals, limits and derivatives."""

from abc import ABC, abstractmethod

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import ast, patterns
from poolproof.latex.parsing.ast import AstNode, Variant, VariantSelection
from poolproof.latex.parsing.local_notation import LocalNotation
from poolproof.latex.parsing.operator_scope import (
    can_be_differential,
    can_bind_index,
    get_index_name,
    has_free_index,
    is_differential,
    is_integral_sign,
    is_operator,
)
from poolproof.latex.parsing.parse_tree import (
    ONE,
    Factors,
    NodeKind,
    ParseNode,
    convert_to_factor,
    get_factors,
    make_factor,
    make_term,
)
from poolproof.latex.parsing.symbol_types import SymbolTypes
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes

ONE_SIDED_MARKS = {
    "^+": RelationOperator.DECREASES_TO,
    "_+": RelationOperator.DECREASES_TO,
    "^-": RelationOperator.INCREASES_TO,
    "_-": RelationOperator.INCREASES_TO,
}
type Operand = tuple[AstNode, int]
"""A node, and the index of the first factor after it."""


class OperatorBuilder(ABC):
    def __init__(
        self, symbol_types: SymbolTypes, variants: VariantSelection, notation: LocalNotation | None = None
    ) -> None:
        self.symbol_types, self.variants = symbol_types, variants
        self.notation = notation or LocalNotation()
        self.depth = 0

    @abstractmethod
    def build_expression(self, node: ParseNode) -> AstNode: ...

    @abstractmethod
    def _build_product(self, factors: Factors) -> AstNode: ...

    @abstractmethod
    def _read_operand(self, factors: Factors, start: int) -> Operand: ...

    @abstractmethod
    def _apply_scripts(self, base: AstNode, scripts: Factors) -> AstNode: ...

    def build_limit(
        self,
        source: ast.Source,
        body: AstNode,
        variable: ParseNode,
        arrow: RelationOperator,
        target: ParseNode,
    ) -> AstNode:
        *unmarked, mark = convert_to_factor(target).children
        if one_sided_arrow := ONE_SIDED_MARKS.get(unparse_node(mark)):
            arrow, target = one_sided_arrow, make_factor(*unmarked)
        return ast.Limit(source, body, self.build_expression(variable), arrow, self.build_expression(target))

    def _build_all(self, nodes: Factors) -> tuple[AstNode, ...]:
        return tuple(map(self.build_expression, nodes))

    def _read_series(self, factors: Factors, start: int) -> Operand:
        operator, index_name = BigOperator(factors[start].atom.text), get_index_name(factors[start])
        rebindings = (
            index
            for index in range(start + 1, len(factors))
            if is_operator(factors[index], operator) and can_bind_index(factors[index], index_name)
        )
        end = patterns.trim_operators(factors, start + 1, next(rebindings, len(factors)))
        if operator is BigOperator.PRODUCT:
            limits = self.notation.find_range(factors[start:end])
            narrow_end = self._find_product_end(
                factors[:end], start + 1, limits.index_name if limits else index_name
            )
            if narrow_end < end and not self.variants.query_variant(Variant.WIDE_PRODUCT):
                end = narrow_end
        source = tuple(factors[start:end])
        limits = self.notation.find_range(source)
        if limits is None or (
            self.notation.is_abbreviation(source) and not self.variants.query_variant(Variant.IMPLICIT_RANGE)
        ):
            return ast.Opaque(source), end
        body, (low, high) = self._build_product(source[1:]), self._build_all((limits.low, limits.high))
        return ast.Series(source, body, operator, limits.index_name, low, high, limits.is_certain), end

    def _find_product_end(self, factors: Factors, start: int, index_name: str) -> int:
        """The index after the last operand that uses `index_name`."""
        uses = (index for index in range(start, len(factors)) if has_free_index(factors[index], index_name))
        last_use, end = max(uses, default=start), start
        while end <= last_use:
            is_operand = end < len(factors) and factors[end].is_factor
            end = self._read_operand(factors, end)[1] if is_operand else end + 1
        return end

    def _read_integral(self, factors: Factors, start: int) -> Operand:
        depth = 0
        for differential in range(start, len(factors) - 1):
            depth += is_integral_sign(factors[differential]) - is_differential(factors[differential])
            if not depth:
                break
        else:
            raise UnsupportedNotationError("an integral has no differential")
        end = differential + 2
        if differential == start + 1:
            end = len(factors)
        elif end < len(factors) and factors[end].kind is TokenKind.SLASH:
            end = self._read_operand(factors, end + 1)[1]
        integrand = list(factors[start + 1 : differential])
        while integrand and integrand[-1].kind is TokenKind.TIMES:
            integrand.pop()
        body = self._build_product([*make_term(integrand).children, *factors[differential + 2 : end]])
        written_limits = patterns.get_written_limits(factors[start])
        limits = self._build_all(written_limits) if len(written_limits) == 2 else ()
        variable = self.build_expression(factors[differential + 1])
        return ast.Integral(tuple(factors[start:end]), body, variable, limits), end

    def _read_limit(self, factors: Factors, start: int) -> Operand:
        match factors[start].subscript:
            case ParseNode(NodeKind.GROUP, _, [variable, ParseNode(TokenKind.RELATION, arrow), target]) if (
                RelationOperator(arrow).is_arrow
            ):
                body, end = self._read_operator_body(factors, start + 1)
                source = tuple(factors[start:end])
                return self.build_limit(source, body, variable, RelationOperator(arrow), target), end
        raise UnsupportedNotationError("a limit has no subscript of the form x → a")

    def _read_operator_body(self, factors: Factors, start: int) -> Operand:
        """The body of a derivative or limit: the rest of the term, up to the next derivative or limit."""
        first, first_end = self._read_operand(factors, start)
        boundaries = (
            index
            for index in range(first_end, len(factors))
            if is_operator(factors[index], BigOperator.LIMIT) or patterns.is_derivative(factors[index].atom)
        )
        end = patterns.trim_operators(factors, start, next(boundaries, len(factors)))
        if first_end >= end or self.variants.query_variant(Variant.NARROW_OPERAND):
            return first, first_end
        return ast.Multiply((first, self._build_product([make_factor(ONE), *factors[first_end:end]]))), end

    def _read_derivative(self, factors: Factors, start: int) -> Operand:
        numerator, denominator = map(get_factors, factors[start].atom.children)
        order = unparse_node(numerator[0].superscript or ONE)
        if len(numerator) > 1:
            body, end = self._build_product(numerator[1:]), start + 1
        else:
            body, end = self._read_operator_body(factors, start + 1)
        variables = list(denominator[1::2])
        has_repeated_variable = len(variables) == 1 and order in ("2", "3", "4")
        if has_repeated_variable and unparse_nodes(variables[0].children[-1:]) == f"^{order}":
            variables = [make_factor(*variables[0].children[:-1])] * int(order)
        is_well_formed = len(denominator) % 2 == 0 and all(map(can_be_differential, denominator[::2]))
        if not is_well_formed or str(len(variables)) != order:
            raise UnsupportedNotationError("the order or the variable of a derivative is ambiguous")
        derivative = ast.Derivative(tuple(factors[start:end]), body, self._build_all(variables))
        return self._apply_scripts(derivative, factors[start].scripts), end

    def _build_evaluation(self, body: AstNode, source: Factors) -> AstNode:
        name = patterns.infer_evaluation_variable(source, self.symbol_types.integration_variables)
        points = [
            limit.items[1] if limit.separators == [RelationOperator.EQUAL] else limit
            for limit in patterns.get_written_limits(source[-1])
        ]
        return ast.Evaluation(tuple(source), body, name, self._build_all(points))
