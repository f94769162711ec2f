"""Parse the tokens of one side of a relation, with Lark's LALR(1) parser."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import lark

from poolproof.latex.errors import LimitExceededError, UnsupportedNotationError
from poolproof.latex.limits import MAX_BRACKET_DEPTH
from poolproof.latex.parsing.conditioning import merge_list_ellipses
from poolproof.latex.parsing.delimiters import disambiguate_tokens
from poolproof.latex.parsing.parse_tree import Brackets, NodeKind, ParseNode, memoize_by_node
from poolproof.latex.parsing.tokens import SCRIPT_KINDS, Token, TokenKind

TREE_LEVELS_PER_BRACKET = 5


class _TokenAdapter(lark.lexer.Lexer):
    def __init__(self, _: Any) -> None:
        pass

    def lex(self, terminals: Any) -> Iterator[lark.Token]:  # type: ignore[override]
        for kind, text in terminals:
            # Lark omits from the tree the terminals whose names start with an underscore.
            prefix = "_" if kind in SCRIPT_KINDS else ""
            yield lark.Token(prefix + kind.name, text)


class _TreeBuilder(lark.Transformer[lark.Token, ParseNode]):
    def __default__(self, data: str, children: list[Any], meta: Any) -> Any:
        if data.startswith("_"):
            return lark.Tree(data, children)
        nodes = [
            ParseNode(TokenKind[child.type], str(child)) if isinstance(child, lark.Token) else child
            for child in children
        ]
        kind, text = NodeKind(str(data)), ""
        if kind is NodeKind.GROUP:
            text = nodes.pop(0).text + nodes.pop().text
            if text not in Brackets:
                raise UnsupportedNotationError(f"the brackets {text[0]} and {text[1]} do not match")
        elif kind in (NodeKind.ACCENT, NodeKind.FRACTION, NodeKind.ROOT):
            text = nodes.pop(0).text
        node = ParseNode(kind, text, tuple(nodes))
        if node.depth > TREE_LEVELS_PER_BRACKET * (MAX_BRACKET_DEPTH + 1):
            raise LimitExceededError(f"the formula is nested more than {MAX_BRACKET_DEPTH} deep")
        return node


@cache
def _get_parser() -> lark.Lark:
    grammar = Path(__file__).with_name("grammar.lark").read_text(encoding="utf-8")
    return lark.Lark(grammar, start="sum", parser="lalr", lexer=_TokenAdapter, transformer=_TreeBuilder())


def parse_tokens(tokens: list[Token]) -> ParseNode:
    tokens = merge_list_ellipses(tokens)
    for token in tokens:
        if token.kind is TokenKind.UNKNOWN:
            raise UnsupportedNotationError(f"{token.text} is not supported")
    if [token.kind for token in tokens] == [TokenKind.ELLIPSIS]:
        raise UnsupportedNotationError("a list of values is not supported")
    return _parse_terminals(tuple((token.kind, token.text) for token in disambiguate_tokens(tokens)))


@memoize_by_node
def _parse_terminals(terminals: Any) -> ParseNode:
    """`terminals` has the kind and the text of each token. A document repeats most of its sides."""
    try:
        tree: Any = _get_parser().parse(terminals)
    except lark.UnexpectedToken as error:
        message = f"unexpected `{error.token}`" if error.token else "a side is missing or incomplete"
        raise UnsupportedNotationError(message) from None
    assert isinstance(tree, ParseNode)
    return tree
