"""The function table: one `FunctionSpec` for each function that a side may use."""

import sympy

from poolproof.ir.functions import elementary, gamma_family, piecewise, special
from poolproof.ir.functions.spec import FunctionSpec

FUNCTION_TABLE = {
    spec.function: spec for module in (elementary, gamma_family, special, piecewise) for spec in module.SPECS
}
CONSTANTS = frozenset(
    {sympy.pi, sympy.E, sympy.EulerGamma, sympy.Catalan, sympy.GoldenRatio, sympy.oo, -sympy.oo}
)


def get_spec(function: type) -> FunctionSpec | None:
    return FUNCTION_TABLE.get(function)
