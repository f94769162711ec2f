"""The abstract syntax tree, in which the scope of every function and operator is explicit.

A node's `source` holds the factors that it was built from. They name the node if it has to stay opaque.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import StrEnum

from poolproof.latex.parsing.parse_tree import ParseNode
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator

type Source = tuple[ParseNode, ...]


@dataclass(frozen=True)
class AstNode:
    def walk(self) -> Iterator[AstNode]:
        yield self
        for attribute in fields(self):
            value = getattr(self, attribute.name)
            for child in value if isinstance(value, tuple) else (value,):
                if isinstance(child, AstNode):
                    yield from child.walk()


@dataclass(frozen=True)
class Number(AstNode):
    text: str


@dataclass(frozen=True)
class Infinity(AstNode):
    pass


@dataclass(frozen=True)
class Add(AstNode):
    terms: tuple[AstNode, ...]


@dataclass(frozen=True)
class Multiply(AstNode):
    factors: tuple[AstNode, ...]


@dataclass(frozen=True)
class Negate(AstNode):
    operand: AstNode


@dataclass(frozen=True)
class Reciprocal(AstNode):
    operand: AstNode


@dataclass(frozen=True)
class Power(AstNode):
    base: AstNode
    exponent: AstNode


@dataclass(frozen=True)
class Logarithm(AstNode):
    r"""`\log`, whose base is ambiguous if it is not written."""

    argument: AstNode
    base: AstNode | None


@dataclass(frozen=True)
class Apply(AstNode):
    """An application of a SymPy function."""

    function: type
    arguments: tuple[AstNode, ...]


@dataclass(frozen=True)
class Name(AstNode):
    identifier: ParseNode


@dataclass(frozen=True)
class Call(AstNode):
    """A call of a function that is resolved during translation."""

    identifier: ParseNode
    arguments: ParseNode


@dataclass(frozen=True)
class Opaque(AstNode):
    """A scalar whose structure is not translated, such as a quadratic form."""

    source: Source


@dataclass(frozen=True)
class Binder(AstNode):
    """An operator that binds a variable in `body`."""

    source: Source
    body: AstNode


@dataclass(frozen=True)
class Series(Binder):
    operator: BigOperator
    index_name: str
    low: AstNode
    high: AstNode
    is_range_certain: bool = True


@dataclass(frozen=True)
class TermPattern(AstNode):
    """A candidate for the general term. Operands are in order of distance from the ellipsis."""

    body: AstNode
    index_name: str
    first_indices: tuple[AstNode, ...]
    """The values that the index may have in the term before the ellipsis."""
    last_index: AstNode
    """The value of the index in the term after the ellipsis."""
    operand_count: int
    """How many operands make one term: 2 in `r t_1 ⋯ r t_n`."""
    lower_operands: tuple[AstNode, ...]
    upper_operands: tuple[AstNode, ...]
    """Those beyond the term at `last_index`."""
    has_subscripted_index: bool


@dataclass(frozen=True)
class Progression(AstNode):
    """A sum or a product that is written with an ellipsis."""

    operator: BigOperator
    patterns: tuple[TermPattern, ...]


@dataclass(frozen=True)
class Comparison(AstNode):
    left: AstNode
    operator: RelationOperator
    right: AstNode


@dataclass(frozen=True)
class Branch(AstNode):
    value: AstNode
    conditions: tuple[Comparison, ...]


@dataclass(frozen=True)
class Cases(AstNode):
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class Integral(Binder):
    differential: AstNode
    limits: tuple[AstNode, ...]
    """Two limits, or none."""


@dataclass(frozen=True)
class Limit(Binder):
    variable: AstNode
    arrow: RelationOperator
    target: AstNode


@dataclass(frozen=True)
class Derivative(Binder):
    variables: tuple[AstNode, ...]


@dataclass(frozen=True)
class Evaluation(Binder):
    """[F]_a^b, or F|_{x=a}."""

    variable_name: str
    points: tuple[AstNode, ...]


class Variant(StrEnum):
    """The less common interpretation of an ambiguous notation. The value is shown to the author."""

    WIDE_DENOMINATOR = "a/bc as a/(bc)"
    WIDE_ARGUMENT = "an argument without brackets as extending to the next operator"
    POWER_OF_LOGARITHM = "log(x)^n as a power of the logarithm"
    WIDE_PRODUCT = "a product sign as covering the rest of its term"
    NARROW_OPERAND = "a derivative or limit as covering only the next factor"
    IMPLICIT_RANGE = "a sum with no index as running over the subscript of its terms"
    SCALE_PARAMETER = "a gamma or exponential distribution's parameter as a scale"
    BINARY_LOGARITHM = "log to base 2"
    DECIMAL_LOGARITHM = "log to base 10"


@dataclass
class VariantSelection:
    enabled: frozenset[Variant] = frozenset()
    queried: set[Variant] = field(default_factory=set)
    """The ambiguities that have occurred so far."""

    def query_variant(self, variant: Variant) -> bool:
        """Record that the ambiguity occurs, and return whether `variant` is enabled."""
        self.queried.add(variant)
        return variant in self.enabled
