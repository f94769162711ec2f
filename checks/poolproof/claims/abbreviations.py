"""Notation that a claim prints as written, and expands to integrals and sums before it is checked."""

import hashlib
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from functools import partial
from typing import Any

from sympy import Basic, Expr, MatrixExpr, Symbol, Tuple
from sympy.core.symbol import Str
from sympy.matrices.expressions.matexpr import MatrixElement

from poolproof.claims.expansion import Expandable, expand_abbreviations, find_parts
from poolproof.claims.notation import format_expression, typeset_expression
from poolproof.claims.printing import Domains, format_relation, typeset_relation
from poolproof.claims.relations import Chain, Relation
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import get_shape
from poolproof.ir.substitution import build_inert, replace_parts

type Variants[T] = Callable[[], Iterable[tuple[str, T]]]
"""For mutation testing: small changes to a model, each with its description."""

MODEL_REFERENCE = re.compile("\ue000(?P<separator>[^\ue001]*)\ue001(?P<key>[0-9a-f]+)\ue002")
"""In a template, where the name of a model is printed if a claim has several. Delimiters are private-use."""


@dataclass(frozen=True)
class Definition:
    """The equation that introduces a named expression."""

    name: str
    text_template: str
    latex_template: str


@dataclass(frozen=True)
class Label:
    """How something is printed."""

    text_template: str
    latex_template: str
    contexts: tuple[Label, ...] = ()
    """The models that it refers to. A claim states each of them once."""
    bound_names: frozenset[str] = frozenset()
    """The random variables that it integrates out."""
    definitions: tuple[Definition, ...] = ()
    """Of the named expressions that it uses. A claim states each of them once."""

    @property
    def text(self) -> str:
        return MODEL_REFERENCE.sub("", self.text_template)

    @property
    def latex(self) -> str:
        return MODEL_REFERENCE.sub("", self.latex_template)

    def fill(self, *parts: Label | Basic) -> Label:
        """This label with each `@` replaced by the next of `parts`."""
        labels = [self, *map(get_label, parts)]
        return Label(
            _interleave(self.text_template, [label.text_template for label in labels[1:]]),
            _interleave(self.latex_template, [label.latex_template for label in labels[1:]]),
            tuple(dict.fromkeys(context for label in labels for context in label.contexts)),
            frozenset().union(*(label.bound_names for label in labels)),
            tuple(dict.fromkeys(definition for label in labels for definition in label.definitions)),
        )


def _interleave(template: str, texts: list[str]) -> str:
    return "".join(piece + text for piece, text in zip(template.split("@"), [*texts, ""], strict=True))


def join_labels(parts: Iterable[Label | Basic], text: str = ", ", latex: str = r",\ ") -> Label:
    slots = ["@"] * len(parts := list(parts))
    return Label(text.join(slots), latex.join(slots)).fill(*parts)


def get_label(part: Label | Basic) -> Label:
    if isinstance(part, Label):
        return part
    inner = join_labels(abbreviation.label for abbreviation in find_parts(part, Abbreviation))
    part = _expose_references(part)
    return replace(inner, text_template=format_expression(part), latex_template=typeset_expression(part))


def label_sides(relation: Relation) -> Label:
    inner = join_labels(relation.sides)
    relation = relation.replace_sides(tuple(map(_expose_references, relation.sides)))
    return replace(inner, text_template=format_relation(relation), latex_template=typeset_relation(relation))


def build_model_reference(model: Label, text_separator: str, latex_separator: str) -> Label:
    """Prints as a separator and the name of `model` in a claim with several models, and else as nothing."""
    text, latex = (
        f"\ue000{separator}\ue001{compute_model_key(model)}\ue002"
        for separator in (text_separator, latex_separator)
    )
    contexts = (*model.contexts, Label(model.text_template, model.latex_template))
    return Label(text, latex, contexts, definitions=model.definitions)


def compute_model_key(model: Label) -> str:
    return hashlib.sha256(model.text_template.encode()).hexdigest()


class Abbreviation(Expandable):
    """An inert node that prints as its label, and means its definition."""

    is_commutative = True
    generate_variants: Variants[Expr] = tuple

    @property
    def label(self) -> Label:
        _, text, latex, contexts, names, equations = self.args
        labels = tuple(Label(first.name, second.name) for first, second in contexts)
        definitions = tuple(Definition(*(part.name for part in parts)) for parts in equations)
        return Label(text.name, latex.name, labels, frozenset(name.name for name in names), definitions)

    def _sympystr(self, printer: Any) -> str:
        return self.label.text

    def _latex(self, printer: Any) -> str:
        return self.label.latex

    def doit(self, **hints: Any) -> Expr:
        # SymPy's matrix operators call this on their operands.
        return self

    def _eval_subs(self, old: Basic, new: Basic) -> Expr:
        return self._xreplace({old: new})[0]

    def _xreplace(self, rule: Mapping[Basic, Basic]) -> tuple[Expr, bool]:
        if self in rule:
            return rule[self], True
        # The label would be wrong after a substitution.
        if (value := replace_parts(self.definition, rule)) == self.definition:
            return self, False
        if all(isinstance(new, Symbol) and new.name.startswith("_") for new in rule.values()):
            # `Subs` compares its body after such a renaming. Without a label it would equal its own
            # expansion, and SymPy's cache would return one for the other.
            renaming = join_labels(Label("@ = @", "@ = @").fill(*pair) for pair in rule.items())
            return abbreviate(value, Label("@[@]", "@[@]").fill(self.label, renaming)), True
        return value, True


class MatrixAbbreviation(Abbreviation, MatrixExpr):  # type: ignore[misc]
    is_commutative = False

    @property
    def shape(self) -> tuple[Expr, ...]:
        return get_shape(self.definition)

    def _entry(self, row: Expr, column: Expr, **options: Any) -> Expr:
        return MatrixElement(self, row, column)


class _AbbreviationTemplate(Abbreviation):
    """Prints with its model references, for use in another label."""

    def _sympystr(self, printer: Any) -> str:
        return self.label.text_template

    def _latex(self, printer: Any) -> str:
        return self.label.latex_template


class _MatrixTemplate(_AbbreviationTemplate, MatrixAbbreviation):
    pass


def _expose_references(expr: Any) -> Any:
    values = {
        part: build_inert(_MatrixTemplate if part.is_Matrix else _AbbreviationTemplate, *part.args)
        for part in find_parts(expr, Abbreviation)
        if MODEL_REFERENCE.search(part.label.text_template)
    }
    return replace_parts(expr, values) if values else expr


def abbreviate(definition: Expr, label: Label, variants: Variants[Expr] = tuple) -> Expr:
    contexts = Tuple(*(Tuple(Str(c.text_template), Str(c.latex_template)) for c in label.contexts))
    names = Tuple(*map(Str, sorted(label.bound_names)))
    text, latex = Str(label.text_template), Str(label.latex_template)
    node_type = MatrixAbbreviation if get_shape(definition) else Abbreviation
    equations = Tuple(*(Tuple(*map(Str, astuple(equation))) for equation in label.definitions))
    node = build_inert(node_type, definition, text, latex, contexts, names, equations)
    node.generate_variants = variants
    return node


def map_variants[T, U](build: Callable[[T], U], variants: Iterable[tuple[str, T]]) -> Iterator[tuple[str, U]]:
    """Apply `build` to each variant. One that it rejects, such as a model with no likelihood, is skipped."""
    for change, variant in variants:
        with suppress(InvalidInput):
            yield change, build(variant)


def generate_expression_variants(expr: Any) -> Iterator[tuple[str, Expr]]:
    """`expr` with one change to one of its models or distributions."""
    for abbreviation in find_parts(expr, Abbreviation):
        for change, definition in abbreviation.generate_variants():
            yield change, replace_parts(expr, {abbreviation: definition})


@dataclass(frozen=True)
class Expansion:
    relation: Any
    over: Domains
    given: list[Chain]
    label: Label | None


class CompoundRelation(ABC):
    """A relation that becomes a chain over further symbols."""

    @abstractmethod
    def expand(self, over: Domains, given: list[Chain]) -> Expansion: ...

    def generate_variants(self) -> Iterable[tuple[str, CompoundRelation]]:
        return ()


class CompoundSide(ABC):
    """A side of `equal` that is not a number."""

    @abstractmethod
    def build_relation(self, chain: Chain) -> CompoundRelation: ...


def expand_relation(relation: Any, over: Any, given: Any) -> Expansion:
    """Without a label if the relation has no abbreviation. Malformed input is left for validation."""
    if not isinstance(over, Mapping) or not isinstance(given, list):
        return Expansion(relation, over, given, None)
    given = [_expand_sides(condition) for condition in given]
    if isinstance(relation := _resolve_compound(relation), CompoundRelation):
        return relation.expand(dict(over), given)
    return Expansion(_expand_sides(relation), dict(over), given, None)


def generate_relation_variants(relation: Any, over: Any, given: Any) -> Iterator[tuple[str, Any]]:
    """The expansion of a valid `relation`, with one change to one of its models or distributions."""
    if isinstance(relation := _resolve_compound(relation), CompoundRelation):
        expansions = map_variants(
            partial(expand_relation, over=over, given=given), relation.generate_variants()
        )
        yield from ((change, expansion.relation) for change, expansion in expansions)
        return
    for index, side in enumerate(relation.sides):
        for change, variant in generate_expression_variants(side):
            sides = (*relation.sides[:index], variant, *relation.sides[index + 1 :])
            yield f"side {index + 1}: {change}", _expand_sides(relation.replace_sides(sides))


def _resolve_compound(relation: Any) -> Any:
    sides = relation.sides if isinstance(relation, Chain) else ()
    return next((side.build_relation(relation) for side in sides if isinstance(side, CompoundSide)), relation)


def _expand_sides(relation: Any) -> Any:
    if not hasattr(relation, "replace_sides"):
        return relation
    return relation.replace_sides(tuple(map(expand_abbreviations, relation.sides)))
