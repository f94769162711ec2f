"""What a variable's name conventionally implies about its values. Each convention is a named rule."""

import re
from enum import Enum

from sympy import Expr, IndexedBase, Symbol


class NamingConvention(Enum):
    COUNT = r"[ijkmnN]|[nN]_\w+"
    SCALE = r"(sigma|tau)(hat|bar|tilde)?(_.)?|s_[xyXY]"
    """A standard deviation or a precision."""
    SCALE_FAMILY = r"(sigma|tau).*"
    """A scale with any subscript or accent. An equation for its square determines it."""
    LOCATION = r"(mu|theta|beta|rho|x).*|[mab]"
    """A distribution's parameter that may be negative."""
    SUCCESS_PROBABILITY = r"[pq]"
    IMAGINARY_UNIT = r"i"

    def matches_symbol(self, expr: Expr) -> bool:
        return isinstance(expr, Symbol | IndexedBase) and re.fullmatch(self.value, expr.name) is not None
