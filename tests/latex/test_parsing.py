"""The lexer, the parser and the abstract syntax tree."""

from dataclasses import replace

import pytest

from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import Variant, VariantSelection
from poolproof.latex.parsing.ast_builder import AstBuilder
from poolproof.latex.parsing.delimiters import normalize_delimiters
from poolproof.latex.parsing.lexer import tokenize_lexemes
from poolproof.latex.parsing.macros import expand_macros
from poolproof.latex.parsing.parser import parse_tokens
from poolproof.latex.parsing.relation_chains import split_chains
from poolproof.latex.parsing.symbol_types import SymbolTypes
from poolproof.latex.parsing.tokens import TokenKind
from poolproof.latex.parsing.unparser import unparse_node, unparse_nodes


def tokenize_text(text):
    return normalize_delimiters(tokenize_lexemes(expand_macros(text, {})))


def parse_text(text):
    return parse_tokens(tokenize_text(text))


def build_ast(text, *variants):
    tree, symbol_types = parse_text(text), SymbolTypes()
    symbol_types.record_expression(tree)
    return AstBuilder(symbol_types, VariantSelection(frozenset(variants))).build_expression(tree)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("12.5x", "NUMBER LETTER"),
        ("x^23", "LETTER CARET NUMBER NUMBER"),
        (r"\frac12", "FRACTION NUMBER NUMBER"),
        ("npq Var", "LETTER LETTER LETTER WORD"),
        (r"a\,<=\;b \label{c}", "LETTER RELATION LETTER"),
        (r"\mathrm{d}θ²", "DIFFERENTIAL LETTER CARET OPEN NUMBER CLOSE"),
        (r"\foo", "UNKNOWN"),
    ],
)
def test_lexer_assigns_token_kinds(text, expected):
    assert [token.kind for token in tokenize_text(text)] == [TokenKind[name] for name in expected.split()]


def test_chains_join_rows_and_split_conditions():
    chains = split_chains(tokenize_text(r"a &= b \\ &\le c \quad \text{for } a > 0"))
    assert [[token.text for token in chain.operators] for chain in chains] == [["=", "≤"], [">"]]
    assert [chain.is_conditional for chain in chains] == [False, True]


@pytest.mark.parametrize("text", [r"\hat{\beta}_{1}^{2}", r"\widehat{\beta} ^2 _1"])
def test_unparser_is_canonical(text):
    assert unparse_node(parse_text(text)) == "betahat_1^2"


def test_unparser_renames_entire_identifiers():
    assert unparse_nodes([parse_text("x + x_0 + y_x")], {"x": "t"}) == "t+x_0+y_t"


@pytest.mark.parametrize("text", ["", "x +", "(x", r"(x \rangle", "x^"])
def test_parser_rejects_malformed_side(text):
    with pytest.raises(UnsupportedNotationError):
        parse_text(text)


@pytest.mark.parametrize(
    ("text", "node_type"),
    [
        (r"\sum_{i=1}^n x_i + y_i", ast.Series),
        (r"\sum_{i=1}^n x_i + y", ast.Add),
        (r"\int_0^1 x + 1 \, dx", ast.Integral),
        (r"\lim_{x \to 0} 2 x", ast.Limit),
        ("dy/dx", ast.Derivative),
        ("[x^2]_0^1", ast.Evaluation),
        ("f(x + 1)", ast.Call),
        ("x (x + 1)", ast.Multiply),
        ("x^T A x", ast.Opaque),
    ],
)
def test_ast_root_shows_operator_scope(text, node_type):
    assert type(build_ast(text)) is node_type


def test_ast_variant_selects_denominator():
    narrow, wide = build_ast("1/2 x"), build_ast("1/2 x", Variant.WIDE_DENOMINATOR)
    assert [type(node) for node in narrow.factors] == [ast.Number, ast.Reciprocal, ast.Name]
    assert [type(node) for node in wide.factors] == [ast.Number, ast.Reciprocal, ast.Reciprocal]


def test_ast_has_every_function_of_table():
    functions = {name: spec.function for spec in FUNCTION_TABLE.values() for name in spec.latex_names}
    del functions["log"]
    assert {name: build_ast(rf"\operatorname{{{name}}}(x)").function for name in functions} == functions


def test_parse_nodes_are_identical_exactly_if_equal():
    first, _, second, _, third = parse_text("x^2 + x^2 + x^3").children
    assert first is second
    assert first != third
    assert replace(third, children=first.children) is first
