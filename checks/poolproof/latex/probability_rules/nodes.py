"""The syntax tree nodes for events, and for the operators of probability."""

from dataclasses import dataclass
from enum import Enum, auto

from poolproof.latex.parsing.ast import AstNode


@dataclass(frozen=True)
class Assignment(AstNode):
    """The event that a variable has a value: `X = x`, the x of p(x), or the A of P(A)."""

    value_name: str
    variable_name: str = ""
    """Empty unless it is written."""


@dataclass(frozen=True)
class OpaqueEvent(AstNode):
    """An event or a variable whose structure is not translated, such as `X + Y > 1`."""

    text: str
    letters: frozenset[str]


@dataclass(frozen=True)
class Intersection(AstNode):
    events: tuple[AstNode, ...]


@dataclass(frozen=True)
class Complement(AstNode):
    event: AstNode


@dataclass(frozen=True)
class Probability(AstNode):
    event: Intersection
    condition: Intersection
    label: str
    """What distinguishes the measure from p, as in q(z) or p_θ(x)."""


class MomentKind(Enum):
    EXPECTATION = auto()
    VARIANCE = auto()
    COVARIANCE = auto()


@dataclass(frozen=True)
class Moment(AstNode):
    kind: MomentKind
    arguments: tuple[AstNode, ...]
    condition: Intersection
    label: str
    """A subscript that selects the measure, as in E_t."""
    averaged_names: frozenset[str]
    """A subscript that lists the random variables, as in E_X."""


@dataclass(frozen=True)
class Indicator(AstNode):
    event: AstNode


@dataclass(frozen=True)
class Marginalization(AstNode):
    """A sum or an integral over every value of a variable."""

    value_name: str
    body: AstNode
    has_limits: bool


@dataclass(frozen=True)
class PartitionSum(Marginalization):
    """A sum over events B_i, read as the values of one variable."""


@dataclass(frozen=True)
class ArbitraryFunction(AstNode):
    name: str
    argument_names: tuple[str, ...]


def find_nodes[Node: AstNode](kind: type[Node], *roots: AstNode) -> list[Node]:
    return [node for root in roots for node in root.walk() if isinstance(node, kind)]
