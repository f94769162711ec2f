"""Build the abstract syntax tree by recursive descent over each term's factors.

LaTeX does not delimit the operands of functions and big operators, so their scope is decided here.
"""

from collections.abc import Sequence

import sympy

from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.limits import MAX_RECURSION_DEPTH
from poolproof.latex.parsing import ast, patterns
from poolproof.latex.parsing.ast import AstNode, Variant
from poolproof.latex.parsing.compound_builders import WrittenOperand, build_cases, build_progression
from poolproof.latex.parsing.ellipsis import ELLIPSIS_MESSAGE, is_ellipsis
from poolproof.latex.parsing.identifiers import (
    ScriptedIdentifier,
    collect_names,
    is_transposed,
    split_identifier,
)
from poolproof.latex.parsing.operator_builder import Operand, OperatorBuilder
from poolproof.latex.parsing.operator_scope import (
    regroup_terms,
)
from poolproof.latex.parsing.parse_tree import (
    Brackets,
    Factors,
    NodeKind,
    ParseNode,
    get_factors,
    make_factor,
    make_term,
    unwrap_node,
)
from poolproof.latex.parsing.symbol_types import get_argument_group
from poolproof.latex.parsing.token_table import FUNCTIONS, INVERSE_FUNCTIONS
from poolproof.latex.parsing.tokens import BigOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes

LANDAU_SYMBOLS = ("O", "o", "Ocal", "O_p", "o_p")
ARGUMENT_BRACKETS = (Brackets.ROUND, Brackets.SQUARE, Brackets.CURLY)
BRACKET_FUNCTIONS: dict[str, type] = {
    Brackets.BARS: sympy.Abs,
    Brackets.FLOOR: sympy.floor,
    Brackets.CEILING: sympy.ceiling,
}


class AstBuilder(OperatorBuilder):
    def build_expression(self, node: ParseNode) -> AstNode:
        node = unwrap_node(node)
        children = node.children if node.kind is NodeKind.SUM else [make_term(get_factors(node))]
        signed_terms, is_negated = [], False
        for child in regroup_terms(children):
            if child.kind is NodeKind.TERM:
                signed_terms.append((child, is_negated))
            is_negated = child.kind is TokenKind.MINUS and not is_negated
        if any(is_ellipsis(term) for term, _ in signed_terms):
            return self._build_elided_sum(signed_terms)
        terms = [self._build_signed_term(*signed_term) for signed_term in signed_terms]
        return terms[0] if len(terms) == 1 else ast.Add(tuple(terms))

    def _build_signed_term(self, term: ParseNode, is_negated: bool) -> AstNode:
        product = self._build_product(term.children)
        return ast.Negate(product) if is_negated else product

    def _build_elided_sum(self, signed_terms: Sequence[tuple[ParseNode, bool]]) -> AstNode:
        gap = next(index for index, (term, _) in enumerate(signed_terms) if is_ellipsis(term))
        is_negated = signed_terms[gap][1]
        operands = [
            WrittenOperand(self._build_signed_term(term, sign), term.children if sign == is_negated else None)
            for term, sign in (*signed_terms[:gap], *signed_terms[gap + 1 :])
        ]
        return build_progression(
            self.build_expression, BigOperator.SUM, operands[:gap], operands[gap:], is_negated
        )

    def _build_product(self, factors: Factors) -> AstNode:
        operands: list[WrittenOperand] = []
        index, is_denominator, gap = 0, False, None
        while index < len(factors):
            factor = factors[index]
            if factor.kind is TokenKind.MINUS:
                operands.append(WrittenOperand(ast.Number("-1")))
            elif not factor.is_factor:
                is_denominator = factor.kind is TokenKind.SLASH
            elif factor.atom.kind is TokenKind.EVALUATION_BAR:
                body = self._multiply_operands(operands, gap)
                operands, gap = [WrittenOperand(self._build_evaluation(body, factors[: index + 1]))], None
            elif is_ellipsis(factor) and gap is None and not is_denominator:
                gap = len(operands)
            else:
                patterns.reject_adjacent_numbers(factors, index)
                start = index
                operand, index = self._read_operand(factors, start)
                if is_denominator:
                    operands.append(WrittenOperand(ast.Reciprocal(operand)))
                else:
                    operands.append(WrittenOperand(operand, factors[start:index]))
                is_ambiguous = is_denominator and index < len(factors) and factors[index].is_factor
                is_denominator = is_ambiguous and self.variants.query_variant(Variant.WIDE_DENOMINATOR)
                continue
            index += 1
        if not operands or not factors[-1].is_factor:
            raise UnsupportedNotationError("an operator has no operand")
        return self._multiply_operands(operands, gap)

    def _multiply_operands(self, operands: Sequence[WrittenOperand], gap: int | None) -> AstNode:
        """`gap` is the number of operands before an ellipsis, if there is one."""
        if gap is not None:
            return build_progression(
                self.build_expression, BigOperator.PRODUCT, operands[:gap], operands[gap:]
            )
        nodes = tuple(operand.node for operand in operands)
        return nodes[0] if len(nodes) == 1 else ast.Multiply(nodes)

    def _read_operand(self, factors: Factors, start: int) -> Operand:
        if start >= len(factors) or not factors[start].is_factor:
            raise UnsupportedNotationError("a function or an operator has no operand")
        self.depth += 1
        try:
            if self.depth > MAX_RECURSION_DEPTH:
                raise UnsupportedNotationError(f"operators are nested more than {MAX_RECURSION_DEPTH} deep")
            return self._dispatch_operand(factors, start)
        finally:
            self.depth -= 1

    def _dispatch_operand(self, factors: Factors, start: int) -> Operand:
        factor, atom = factors[start], factors[start].atom
        if is_transposed(factor):
            end = patterns.find_quadratic_form_end(factors, start)
            return ast.Opaque(tuple(factors[start:end])), end
        match atom.kind, atom.text:
            case TokenKind.FUNCTION, _:
                return self._read_function(factors, start)
            case TokenKind.OPERATOR, BigOperator.INTEGRAL:
                return self._read_integral(factors, start)
            case TokenKind.OPERATOR, BigOperator.LIMIT:
                return self._read_limit(factors, start)
            case TokenKind.OPERATOR, _:
                return self._read_series(factors, start)
        if patterns.is_derivative(atom):
            return self._read_derivative(factors, start)
        if split := split_identifier(factor):
            return self._read_identifier(factors, start, split)
        if atom.text == Brackets.ANGLE or atom.kind is NodeKind.ACCENT:
            base = make_factor(*(node for node in factor.children if node.kind is not NodeKind.SUPERSCRIPT))
            exponents = [node for node in factor.scripts if node.kind is NodeKind.SUPERSCRIPT]
            return self._apply_scripts(ast.Opaque((base,)), exponents), start + 1
        if atom.kind is NodeKind.GROUP and factor.subscript and factor.superscript:
            return self._build_evaluation(self._build_atom(atom), (factor,)), start + 1
        return self._apply_scripts(self._build_atom(atom), factor.scripts), start + 1

    def _build_atom(self, atom: ParseNode) -> AstNode:
        match atom.kind:
            case TokenKind.NUMBER:
                return ast.Number(atom.text)
            case TokenKind.INFINITY:
                return ast.Infinity()
            case TokenKind.ELLIPSIS:
                raise UnsupportedNotationError(ELLIPSIS_MESSAGE)
            case NodeKind.ROOT:
                return _build_root(*self._build_all(atom.children[::-1]))
            case NodeKind.FRACTION:
                return self._build_fraction(atom.children, is_binomial=atom.text == "binom")
            case NodeKind.GROUP:
                return self._build_group(atom)
        raise UnsupportedNotationError(f"expected a number, found `{atom.text}`")

    def _build_fraction(self, operands: Factors, is_binomial: bool) -> AstNode:
        upper, lower = self._build_all(operands)
        if is_binomial:
            return ast.Apply(sympy.binomial, (upper, lower))
        return ast.Multiply((upper, ast.Reciprocal(lower)))

    def _build_group(self, group: ParseNode) -> AstNode:
        if group.text in (Brackets.NORM, Brackets.MATRIX):
            raise UnsupportedNotationError(patterns.MATRIX_MESSAGE)
        if group.text == Brackets.CASES:
            return build_cases(self.build_expression, group)
        if group.text == Brackets.BARS and self.symbol_types.contains_array(group):
            return ast.Opaque((group,))
        if group.separators in (["over"], ["choose"]):
            return self._build_fraction(group.items, is_binomial=group.separators == ["choose"])
        if group.separators or group.text in (Brackets.LEFT_OPEN, Brackets.RIGHT_OPEN):
            raise UnsupportedNotationError("expected a number, found a list, a set or an interval")
        content = self.build_expression(group.children[0])
        function = BRACKET_FUNCTIONS.get(group.text)
        return ast.Apply(function, (content,)) if function else content

    def _apply_scripts(self, base: AstNode, scripts: Factors) -> AstNode:
        superscript_count = sum(script.kind is NodeKind.SUPERSCRIPT for script in scripts)
        if superscript_count > 1 or "! !" in unparse_nodes(scripts):
            raise UnsupportedNotationError("a double superscript or a double factorial is not supported")
        for script in scripts:
            if script.kind is NodeKind.SUPERSCRIPT:
                base = ast.Power(base, self.build_expression(script.children[0]))
            elif script.text == "!":
                base = ast.Apply(sympy.factorial, (base,))
            else:
                raise UnsupportedNotationError("a subscript or a prime is supported only on an identifier")
        return base

    def _read_identifier(self, factors: Factors, start: int, split: ScriptedIdentifier) -> Operand:
        types, name, (identifier, scripts) = self.symbol_types, split.name, split
        next_factor = factors[start + 1] if start + 1 < len(factors) else None
        group = get_argument_group(next_factor)
        if name in LANDAU_SYMBOLS and group:
            raise UnsupportedNotationError("Landau notation is not supported")
        if next_factor and group and self._is_call(identifier, group):
            if not scripts or (unparse_nodes(scripts) == "^(-1)" and name in types.function_names):
                function = make_factor(*identifier.children, *scripts)
                if next_factor.subscript:
                    return ast.Opaque((function, next_factor)), start + 2
                return self._apply_scripts(ast.Call(function, group), next_factor.scripts), start + 2
            if name not in types.scalar_names or group.separators:
                return ast.Opaque((factors[start], next_factor)), start + 2
        if name == "d" and next_factor and split_identifier(next_factor):
            is_integrated = collect_names(next_factor) & types.integration_variables
            if is_integrated or name not in types.scalar_names:
                raise UnsupportedNotationError("a differential is outside an integral")
        is_matrix_product = next_factor and types.can_be_matrix_product(factors[start], next_factor)
        if types.is_array(identifier) or is_matrix_product:
            raise UnsupportedNotationError(patterns.MATRIX_MESSAGE)
        if identifier.atom.kind is TokenKind.WORD and name not in types.scalar_names | types.function_names:
            raise UnsupportedNotationError(f"{name} is not supported")
        return self._apply_scripts(ast.Name(identifier), scripts), start + 1

    def _is_call(self, identifier: ParseNode, group: ParseNode) -> bool:
        is_multiplier = identifier.atom.kind is not TokenKind.WORD and self.notation.is_multiplier(
            unparse_node(identifier), group
        )
        return not is_multiplier and self.symbol_types.is_call(identifier, group)

    def _read_function(self, factors: Factors, start: int) -> Operand:
        factor = factors[start]
        name, base, exponent = factor.atom.text, factor.subscript, factor.superscript
        function = FUNCTIONS.get(name)
        if function in INVERSE_FUNCTIONS and exponent and unparse_node(exponent) == "-1":
            function, exponent = INVERSE_FUNCTIONS[function], None
        is_power = exponent is None or unwrap_node(exponent).kind in (TokenKind.NUMBER, TokenKind.LETTER)
        if (base and name != "log") or not is_power:
            raise UnsupportedNotationError(f"a subscript or an inverse on {name} is not supported")
        if any(script.kind is TokenKind.POSTFIX for script in factor.scripts):
            raise UnsupportedNotationError(f"a prime on {name} is not supported")
        arguments, scripts, end = self._read_arguments(factors, start + 1, function is sympy.log)
        node: AstNode
        if function is None:  # The radical sign, which is not in the function table.
            node = _build_root(*arguments[:2])
        elif name == "log" and len(arguments) == 1:
            node = ast.Logarithm(arguments[0], self.build_expression(base) if base else None)
        else:
            node = ast.Apply(function, arguments)
        if exponent:
            node = ast.Power(node, self.build_expression(exponent))
        return self._apply_scripts(node, scripts), end

    def _read_arguments(
        self, factors: Factors, start: int, is_logarithm: bool
    ) -> tuple[tuple[AstNode, ...], Factors, int]:
        """Return the arguments, the scripts that apply to the function's value, and the end index."""
        group = unwrap_node(factors[start].atom) if start < len(factors) else None
        if group is None or group.kind is not NodeKind.GROUP or group.text not in ARGUMENT_BRACKETS:
            argument, end = self._read_unbracketed_argument(factors, start)
            return (argument,), (), end
        scripts = factors[start].scripts
        if is_transposed(factors[start]) or (
            scripts and is_logarithm and not self.variants.query_variant(Variant.POWER_OF_LOGARITHM)
        ):
            argument, end = self._read_operand(factors, start)
            return (argument,), (), end
        if set(group.separators) == {","}:
            return self._build_all(group.items), scripts, start + 1
        return (self._build_group(group),), scripts, start + 1

    def _read_unbracketed_argument(self, factors: Factors, start: int) -> Operand:
        operand, end = self._read_operand(factors, start)
        operands = [operand]
        while end < len(factors) and patterns.is_simple_factor(factors[end]):
            if not isinstance(operand, ast.Number) and not self.variants.query_variant(Variant.WIDE_ARGUMENT):
                break
            operand, end = self._read_operand(factors, end)
            operands.append(operand)
        has_slash = end < len(factors) and factors[end].kind is TokenKind.SLASH
        if has_slash and self.variants.query_variant(Variant.WIDE_ARGUMENT):
            operand, end = self._read_operand(factors, end + 1)
            operands.append(ast.Reciprocal(operand))
        return ast.Multiply(tuple(operands)), end


def _build_root(radicand: AstNode, degree: AstNode | None = None) -> AstNode:
    return ast.Power(radicand, ast.Reciprocal(degree or ast.Number("2")))
