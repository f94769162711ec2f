"""Print a parse tree as canonical text, which does not depend on spacing, sizes or redundant braces."""

from collections.abc import Iterable, Mapping

from poolproof.latex.parsing.parse_tree import (
    WRAPPER_KINDS,
    Brackets,
    NodeKind,
    ParseNode,
    memoize_by_node,
    unwrap_node,
)
from poolproof.latex.parsing.tokens import TokenKind

CANONICAL_BRACKETS: dict[str, str] = {Brackets.SQUARE: "()", Brackets.TEX_GROUP: "()", Brackets.CURLY: "{}"}
IDENTIFIER_KINDS = (TokenKind.LETTER, NodeKind.ACCENT, NodeKind.FACTOR)


@memoize_by_node
def unparse_node(node: ParseNode) -> str:
    return _join_factors([_format_plain(node)])


def unparse_nodes(nodes: Iterable[ParseNode], renames: Mapping[str, str] | None = None) -> str:
    """Print `nodes` as a product, replacing each identifier that is a key of `renames`."""
    return _join_factors(_format_node(node, renames or {}) for node in nodes)


def _join_factors(texts: Iterable[str]) -> str:
    return " ".join(texts).replace(" (", "(")


def _format_node(node: ParseNode, renames: Mapping[str, str]) -> str:
    if not renames:
        return _format_plain(node)
    if unwrap_node(node).kind in IDENTIFIER_KINDS and (name := _format_plain(node)) in renames:
        return renames[name]
    return _format_parts(node, renames)


@memoize_by_node
def _format_plain(node: ParseNode) -> str:
    return _format_parts(node, {})


def _format_parts(node: ParseNode, renames: Mapping[str, str]) -> str:
    node = unwrap_node(node)
    if not node.children:
        return node.text
    if node.is_factor:
        return _format_factor(node, renames)
    if node.kind is NodeKind.ACCENT and not (base := unwrap_node(node.children[0])).children:
        return base.text + node.text
    texts = [_format_node(child, renames) for child in node.children]
    match node.kind:
        case NodeKind.GROUP:
            brackets = CANONICAL_BRACKETS.get(node.text, node.text)
            return brackets[0] + "".join(texts) + brackets[1]
        case NodeKind.ACCENT | NodeKind.FRACTION | NodeKind.ROOT:
            return f"{node.text}({','.join(texts)})"
        case NodeKind.SUBSCRIPT | NodeKind.SUPERSCRIPT:
            text = f"({texts[0]})" if unwrap_node(node.children[0]).kind in WRAPPER_KINDS else texts[0]
            return ("_" if node.kind is NodeKind.SUBSCRIPT else "^") + text
        case NodeKind.TERM:
            return _join_factors(texts)
    return "".join(texts) or node.text


def _format_factor(factor: ParseNode, renames: Mapping[str, str]) -> str:
    subscripts = [script for script in factor.scripts if script.kind is NodeKind.SUBSCRIPT]
    suffix = "".join(
        _format_node(script, renames) for script in factor.scripts if script.kind is not NodeKind.SUBSCRIPT
    )
    atom = unwrap_node(factor.atom)
    if not subscripts or atom.kind is NodeKind.GROUP:
        text = _format_node(atom, renames)
        if atom.kind in (NodeKind.SUM, NodeKind.TERM):
            text = f"({text})"
        return text + "".join(_format_node(script, renames) for script in subscripts) + suffix
    # Renaming x must not change x_0, which is a different identifier.
    stem = _format_plain(atom)
    name = stem + _format_plain(subscripts[0])
    return renames.get(name, stem + _format_node(subscripts[0], renames)) + suffix
