"""Which nodes of the IR can jump where they are defined."""

from sympy import Expr

from poolproof.ir.functions import get_spec
from poolproof.ir.nodes import ContinuousSwitch, SignSwitch


def is_discontinuous(node: Expr) -> bool:
    if spec := get_spec(type(node)):
        return not spec.is_continuous
    return isinstance(node, SignSwitch) and not isinstance(node, ContinuousSwitch)
