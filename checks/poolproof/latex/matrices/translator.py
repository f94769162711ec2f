"""Translate a parse tree to scalars and arrays, by recursive descent over each term's factors."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto

import sympy
from sympy import MatrixSymbol, S

from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.builders import build_application, build_number
from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.limits import MAX_RECURSION_DEPTH, MAX_STEP_NODES
from poolproof.latex.matrices.algebra import Algebra, Value
from poolproof.latex.matrices.definitions import Expansion
from poolproof.latex.matrices.dimensions import Dimensions
from poolproof.latex.matrices.names import NameTable, Rank, is_bold, is_matrix_function, remove_prime
from poolproof.latex.matrices.variables import VariableTable
from poolproof.latex.parsing.identifiers import (
    ScriptedIdentifier,
    get_stem,
    match_identifier,
    split_identifier,
)
from poolproof.latex.parsing.operator_scope import get_index_name, is_operator, regroup_terms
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
from poolproof.latex.parsing.patterns import is_derivative, reject_adjacent_numbers
from poolproof.latex.parsing.symbol_types import PROBABILITY_NAMES, get_argument_group
from poolproof.latex.parsing.token_table import FUNCTIONS
from poolproof.latex.parsing.tokens import BigOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node

ARGUMENT_BRACKETS = (Brackets.ROUND, Brackets.SQUARE, Brackets.CURLY, Brackets.TEX_GROUP)
NORMAL_NAMES = ("Ncal", "N", "Normal")
type Operand = tuple[Value, int]
"""A value, and the index of the first factor after it."""


class Ambiguity(Enum):
    """Notation that has a second meaning."""

    NABLA_LAYOUT = auto()
    FRACTION_LAYOUT = auto()
    MATRIX_NORM = auto()
    SLASH = auto()


class MatrixTranslator:
    def __init__(
        self,
        names: NameTable,
        dimensions: Dimensions,
        expansions: Mapping[str, Expansion],
        enabled: frozenset[Ambiguity],
    ) -> None:
        self.names, self.expansions, self.enabled = names, expansions, enabled
        self.algebra = Algebra(dimensions)
        self.table = VariableTable(names, self.algebra)
        self.ambiguities: set[Ambiguity] = set()
        self.gradient_variables: set[MatrixSymbol] = set()
        self.depth = self.operand_count = 0

    def translate_expression(self, node: ParseNode) -> Value:
        node = unwrap_node(node)
        children = node.children if node.kind is NodeKind.SUM else [make_term(get_factors(node))]
        terms, is_negated = [], False
        for child in regroup_terms(children):
            if child.kind is NodeKind.TERM:
                product = self._translate_product(child.children)
                terms.append(self.algebra.negate(product) if is_negated else product)
            is_negated = child.kind is TokenKind.MINUS and not is_negated
        return self.algebra.add(terms)

    def _translate_scalar(self, node: ParseNode) -> sympy.Expr:
        return self.algebra.require_scalar(self.translate_expression(node))

    def _query_ambiguity(self, ambiguity: Ambiguity) -> bool:
        self.ambiguities.add(ambiguity)
        return ambiguity in self.enabled

    def _translate_product(self, factors: Factors) -> Value:
        if not factors or not factors[-1].is_factor:
            raise UnsupportedNotationError("an operator has no operand")
        operands, index, is_denominator = list[Value](), 0, False
        while index < len(factors):
            factor = factors[index]
            if factor.is_factor and factor.atom.text in ("⊗", "⊙") and operands and not factor.scripts:
                is_kronecker = factor.atom.text == "⊗"
                build = (
                    self.algebra.build_kronecker_product
                    if is_kronecker
                    else self.algebra.build_hadamard_product
                )
                return build(self.algebra.multiply(operands), self._translate_product(factors[index + 1 :]))
            if not factor.is_factor:
                if factor.kind is TokenKind.MINUS:
                    operands.append(Value(S.NegativeOne))
                else:
                    is_denominator = factor.kind is TokenKind.SLASH
                index += 1
                continue
            reject_adjacent_numbers(factors, index)
            operand, index = self._read_operand(factors, index)
            operands.append(self._invert_scalar(operand) if is_denominator else operand)
            is_ambiguous = is_denominator and index < len(factors) and factors[index].is_factor
            is_denominator = is_ambiguous and self._query_ambiguity(Ambiguity.SLASH)
        return self.algebra.multiply(operands)

    def _invert_scalar(self, value: Value) -> Value:
        return Value(1 / self.algebra.require_scalar(value))

    def _read_operand(self, factors: Factors, start: int) -> Operand:
        if start >= len(factors) or not factors[start].is_factor:
            raise UnsupportedNotationError("a function or an operator has no operand")
        self.depth += 1
        self.operand_count += 1
        if self.depth > MAX_RECURSION_DEPTH or self.operand_count > MAX_STEP_NODES:
            raise LimitExceededError("the step is too large once its definitions are expanded")
        operand = self._dispatch_operand(factors, start)
        self.depth -= 1
        return operand

    def _dispatch_operand(self, factors: Factors, start: int) -> Operand:
        factor, atom = factors[start], unwrap_node(factors[start].atom)
        if is_matrix_function(factor) or atom.kind is TokenKind.FUNCTION:
            return self._read_function(factors, start)
        if is_operator(factor, BigOperator.SUM):
            return self._translate_sum(factor, factors[start + 1 :]), len(factors)
        if atom.text == "∇" and not factor.superscript:
            body = self._translate_product(factors[start + 1 :])
            return self._build_gradient(body, factor.subscript, Ambiguity.NABLA_LAYOUT), len(factors)
        if is_derivative(atom):
            return self._read_derivative(factors, start)
        if split := split_identifier(remove_prime(factor) if self.names.primes_transpose else factor):
            value, end = self._read_identifier(factors, start, split)
            is_primed = self.names.primes_transpose and remove_prime(factor) != factor
            return self.algebra.transpose(value) if is_primed else value, end
        exponents = [node for node in factor.scripts if node.kind is not NodeKind.SUBSCRIPT]
        if factor.subscript and (entry := get_stem(atom)) in ("0", "1") and atom.kind is not NodeKind.GROUP:
            vector = self.table.create_constant_vector(entry, factor.subscript)
            return self._apply_scripts(vector, exponents), start + 1
        if atom.text == Brackets.NORM and not atom.separators:
            return self._apply_scripts(self._translate_norm(atom, factor.subscript), exponents), start + 1
        return self._apply_scripts(self._translate_atom(factor.atom), factor.scripts), start + 1

    def _translate_atom(self, atom: ParseNode) -> Value:
        match atom.kind, atom.text:
            case TokenKind.NUMBER, text:
                return Value(build_number(text))
            case NodeKind.ACCENT, "bold" if unparse_node(atom.children[0]) == "0":
                return self.table.create_zero()
            case NodeKind.ROOT, _ if len(atom.children) == 1:
                return Value(sympy.sqrt(self._translate_scalar(atom.children[0])))
            case NodeKind.FRACTION, "frac":
                numerator, denominator = map(self.translate_expression, atom.children)
                return self.algebra.multiply([self._invert_scalar(denominator), numerator])
            case NodeKind.GROUP, Brackets.MATRIX:
                return self._translate_blocks(atom)
            case NodeKind.GROUP, Brackets.BARS if not atom.separators:
                content = self.translate_expression(atom.children[0])
                if content.shape:
                    return self.algebra.build_determinant(content)
                return Value(build_application(sympy.Abs, [content.expr]))
            case NodeKind.GROUP, brackets if brackets in ARGUMENT_BRACKETS and not atom.separators:
                return self.translate_expression(atom.children[0])
        raise UnsupportedNotationError(f"`{unparse_node(atom)}` is not supported in matrix algebra")

    def _translate_blocks(self, group: ParseNode) -> Value:
        if not set(group.separators) <= {",", ";"}:
            raise UnsupportedNotationError("an entry of a matrix is not an expression")
        rows: list[list[Value]] = []
        for separator, item in zip([";", *group.separators], group.items, strict=True):
            if separator == ";":
                rows.append([])
            rows[-1].append(self.translate_expression(item))
        if any(cell.shape for row in rows for cell in row):
            rows = [[self.table.create_zero() if cell.expr == 0 else cell for cell in row] for row in rows]
        return self.algebra.build_blocks(rows)

    def _translate_norm(self, group: ParseNode, subscript: ParseNode | None) -> Value:
        content = self.translate_expression(group.children[0])
        kind = unparse_node(subscript) if subscript else ""
        is_vector = not content.shape or any(map(self.algebra.is_one, content.shape))
        if kind == "F" or (is_vector and kind in ("", "2")):
            return self.algebra.build_norm(content)
        if not kind and self._query_ambiguity(Ambiguity.MATRIX_NORM):
            return self.algebra.build_determinant(content)
        raise UnsupportedNotationError("only the Euclidean and Frobenius norms are supported")

    def _apply_scripts(self, base: Value, scripts: Factors) -> Value:
        for script in scripts:
            text = unparse_node(script)
            if text in ("^T", "^(-T)") or (text in ("'", "^'") and self.names.primes_transpose):
                base = self.algebra.transpose(base)
                base = self.algebra.raise_to_power(base, S.NegativeOne) if text == "^(-T)" else base
            elif script.kind is NodeKind.SUPERSCRIPT:
                base = self.algebra.raise_to_power(base, self._translate_scalar(script.children[0]))
            else:
                raise UnsupportedNotationError(f"`{text}` is not supported in matrix algebra")
        return base

    def _read_identifier(self, factors: Factors, start: int, split: ScriptedIdentifier) -> Operand:
        (identifier, scripts), name = split, split.name
        next_factor = factors[start + 1] if start + 1 < len(factors) else None
        group = get_argument_group(next_factor)
        if next_factor and group and self._is_call(identifier, group):
            value = self._translate_call(identifier, group)
            return self._apply_scripts(value, [*scripts, *next_factor.scripts]), start + 2
        rank = self.names.get_rank(identifier)
        if name == "d" and next_factor and rank is Rank.SCALAR:
            raise UnsupportedNotationError("a differential is not supported in matrix algebra")
        if name in ("pi", "e") and rank is Rank.SCALAR:
            value = Value(sympy.pi if name == "pi" else sympy.E)
        elif name in self.table.indices:
            value = Value(self.table.indices[name][0])
        elif unparse_node(identifier.atom) in ("I", "Ibold"):
            value = self.table.create_identity(identifier.subscript)
        elif (expansion := self.expansions.get(name)) and not identifier.letters & self.table.indices.keys():
            value = self._expand_definition(expansion)
        else:
            value = self.table.get_value((identifier,), rank)
        return self._apply_scripts(value, scripts), start + 1

    def _expand_definition(self, expansion: Expansion) -> Value:
        """An enclosing sum does not bind the names in a definition."""
        indices, self.table.indices = self.table.indices, {}
        value = self.translate_expression(expansion.tree)
        self.table.indices = indices
        return self.algebra.raise_to_power(value, S.NegativeOne) if expansion.is_inverse else value

    def _is_call(self, identifier: ParseNode, group: ParseNode) -> bool:
        stem, types = get_stem(identifier), self.names.document.symbols.types
        is_word = identifier.atom.kind is TokenKind.WORD and len(stem) > 1
        if is_word or group.separators or match_identifier(group.children[0]):
            return True
        if stem in (*PROBABILITY_NAMES, "E", "f", "g", "h") and not self.names.get_attributes(stem):
            return not is_bold(identifier) or types.is_call(identifier, group)
        return unparse_node(identifier) in types.function_names and len(get_factors(group.children[0])) == 1

    def _translate_call(self, identifier: ParseNode, group: ParseNode) -> Value:
        name = unparse_node(identifier)
        if name in NORMAL_NAMES and group.separators in (["|", ","], [";", ","]):
            return self.algebra.build_normal_density(*map(self.translate_expression, group.items))
        if name == "Gamma" and not group.separators:
            return Value(build_application(sympy.gamma, [self._translate_scalar(group.children[0])]))
        rank = self.names.get_rank(identifier) if is_bold(identifier) else Rank.SCALAR
        if name.lower() in ("e", "var", "cov") and (subject := split_identifier(group.items[0])):
            rank = self.names.get_rank(subject.identifier)
            rank = Rank.MATRIX if rank is Rank.VECTOR and name != "E" else rank
        elif not is_bold(identifier) and get_stem(identifier)[0].isupper() and name not in PROBABILITY_NAMES:
            # A value that may be a matrix must not commute.
            raise UnsupportedNotationError(f"the shape of {name}(…) is unknown")
        return self.table.get_value((identifier, group), rank)

    def _read_function(self, factors: Factors, start: int) -> Operand:
        factor = factors[start]
        name = factor.atom.text
        if factor.scripts or start + 1 == len(factors) or not factors[start + 1].is_factor:
            raise UnsupportedNotationError(f"{name} is not supported in this form")
        operand = factors[start + 1]
        scripts: Sequence[ParseNode] = ()
        if operand.atom.kind is NodeKind.GROUP and operand.atom.text in ARGUMENT_BRACKETS:
            argument, scripts, end = self._translate_atom(operand.atom), operand.scripts, start + 2
            if scripts and name != "vec":
                raise UnsupportedNotationError(f"an exponent after the argument of {name} is ambiguous")
        else:
            argument, end = self._read_operand(factors, start + 1)
            while (
                end < len(factors) and split_identifier(factors[end]) and not is_matrix_function(factors[end])
            ):
                other, end = self._read_operand(factors, end)
                argument = self.algebra.multiply([argument, other])
        return self._apply_scripts(self._apply_function(name, argument), scripts), end

    def _apply_function(self, name: str, argument: Value) -> Value:
        builders: dict[str, Callable[[Value], Value]] = {
            "tr": self.algebra.build_trace,
            "trace": self.algebra.build_trace,
            "det": self.algebra.build_determinant,
            "vec": self.algebra.build_vectorization,
            "diag": self.algebra.build_diagonal,
        }
        if build := builders.get(name.lower()):
            return build(argument)
        if name not in FUNCTIONS:
            raise UnsupportedNotationError(f"{name} is not supported in matrix algebra")
        return Value(build_application(FUNCTIONS[name], [self.algebra.require_scalar(argument)]))

    def _translate_sum(self, operator: ParseNode, body: Factors) -> Value:
        subscript, superscript, name = operator.subscript, operator.superscript, get_index_name(operator)
        if not subscript or not superscript or subscript.separators != ["="] or name in self.table.indices:
            raise UnsupportedNotationError("a sum of arrays needs both limits, and an index of its own")
        if unparse_node(subscript.items[1]) != "1":
            raise UnsupportedNotationError("a sum of arrays is supported only from 1")
        index, count = self.algebra.create_index(), self.table.translate_size(superscript)
        self.table.indices[name] = index, count
        value = self._translate_product(body)
        del self.table.indices[name]
        return self.algebra.build_sum(value, index, count)

    def _read_derivative(self, factors: Factors, start: int) -> Operand:
        numerator, denominator = map(get_factors, unwrap_node(factors[start].atom).children)
        if numerator[0].scripts or len(denominator) != 2 or factors[start].scripts:
            raise UnsupportedNotationError("only first derivatives are supported in matrix algebra")
        body = self._translate_product(numerator[1:] or factors[start + 1 :])
        end = start + 1 if numerator[1:] else len(factors)
        return self._build_gradient(body, denominator[1], Ambiguity.FRACTION_LAYOUT), end

    def _build_gradient(self, body: Value, subscript: ParseNode | None, layout: Ambiguity) -> Value:
        """Without `subscript`, the variable is the only vector in `body`."""
        symbols = [symbol for symbol in get_free_symbols(body.expr) if isinstance(symbol, MatrixSymbol)]
        if subscript:
            variable = self.translate_expression(make_factor(subscript))
            symbols = [symbol for symbol in symbols if symbol == variable.expr]
        else:
            symbols = [symbol for symbol in symbols if self.algebra.is_one(symbol.shape[1])]
        if len(symbols) != 1 or any(other.is_opaque for other in self.table.variables.values()):
            raise UnsupportedNotationError("a gradient needs an explicit function of one vector or matrix")
        self.gradient_variables.add(symbols[0])
        gradient = self.algebra.build_gradient(body, Value(symbols[0], symbols[0].shape))
        return self.algebra.transpose(gradient) if self._query_ambiguity(layout) else gradient
