"""The LaTeX headers that the YAML front matter of R Markdown, Quarto, Pandoc and MyST declares."""

from collections.abc import Iterator, Sequence

import yaml

from poolproof.latex.extraction.inclusions import Inclusion, InclusionKind
from poolproof.latex.extraction.source_text import Origin, SourceText, create_source

FILE_KEYS = frozenset(
    {
        "in_header",
        "before_body",
        "after_body",
        "include-in-header",
        "include-before-body",
        "include-after-body",
    }
)
TEXT_KEY = "header-includes"
MACROS_KEY = "math"


def read_headers(file: str, content: str, line_numbers: Sequence[int]) -> Iterator[SourceText | Inclusion]:
    try:
        # Composing builds nodes with positions, and constructs no objects.
        scalars = list(_iterate_scalars(yaml.compose(content, yaml.SafeLoader), (), set()))
    except yaml.YAMLError, RecursionError:
        return  # Text between two rules need not be YAML.
    for keys, node in scalars:
        # A block scalar starts on the line after its indicator.
        line_index = min(node.start_mark.line + (node.style in ("|", ">")), len(line_numbers) - 1)
        lines, is_file_key = line_numbers[line_index:], not FILE_KEYS.isdisjoint(keys)
        if TEXT_KEY in keys or (is_file_key and keys[-1] == "text"):
            yield create_source(file, node.value, lines, is_tex=True)
        elif is_file_key and node.value and not node.value.endswith(".html"):
            kind = InclusionKind.MARKDOWN if node.value.endswith("md") else InclusionKind.TEX
            yield Inclusion(node.value, kind, Origin(file, lines[0]))
        elif len(keys) == 2 and keys[0] == MACROS_KEY and keys[1].startswith("\\"):
            parameters = "".join(f"#{number}" for number in range(1, 10) if f"#{number}" in node.value)
            yield create_source(file, rf"\def{keys[1]}{parameters}{{{node.value}}}", lines, is_tex=True)


def _iterate_scalars(
    node: yaml.Node | None, keys: tuple[str, ...], visited: set[yaml.Node]
) -> Iterator[tuple[tuple[str, ...], yaml.ScalarNode]]:
    """Yield each scalar with the keys that lead to it. `visited` stops at aliases, which may be cyclic."""
    if node is None or node in visited:
        return
    visited.add(node)
    match node:
        case yaml.ScalarNode():
            yield keys, node
        case yaml.SequenceNode():
            for child in node.value:
                yield from _iterate_scalars(child, keys, visited)
        case yaml.MappingNode():
            for key, child in node.value:
                if isinstance(key, yaml.ScalarNode):
                    yield from _iterate_scalars(child, (*keys, key.value), visited)
