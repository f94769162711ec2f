"""The functions and densities that documents use without a definition."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sympy
from sympy import Dummy, Expr, S, gamma, oo, sqrt

from poolproof.distributions import Beta, Binomial, Exponential, Gamma, Normal, Poisson
from poolproof.latex.builders import build_power
from poolproof.latex.parsing.parse_tree import ParseNode
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.family_names import FAMILY_SPELLINGS
from poolproof.probability.families import Family


@dataclass(frozen=True)
class Builtin:
    build: Callable[..., Expr]
    description: str = ""
    """Shown to the author. Empty if the notation has only one meaning."""
    is_certain: bool = True
    """Whether the meaning is standard enough for a failure under it to be reported."""
    support: tuple[Expr, Expr] | None = None
    has_rate: bool = False


def _build_beta(a: Expr, b: Expr) -> Expr:
    return sympy.beta(a, b, evaluate=False)


def _build_density(family: Family, *arguments: Expr) -> Expr:
    """The table's formula, with each power built within the reader's limits."""
    values = {Dummy(): argument for argument in arguments}

    def substitute_values(expr: Expr) -> Expr:
        if not expr.args:
            return values.get(expr, expr)
        build = build_power if expr.is_Pow and not expr.exp.is_Rational else expr.func
        return build(*map(substitute_values, expr.args))

    return substitute_values(family.formula(*values))


NORMAL = Builtin(Normal.formula, "the normal density with that mean and variance", support=(-oo, oo))
GAMMA = Builtin(partial(_build_density, Gamma), "the gamma density", support=(S.Zero, oo), has_rate=True)
BETA = Builtin(partial(_build_density, Beta), "the beta density", support=(S.Zero, S.One))
EXPONENTIAL = Builtin(Exponential.formula, "the exponential density", support=(S.Zero, oo), has_rate=True)
POISSON = Builtin(partial(_build_density, Poisson), "the Poisson mass")
BINOMIAL = Builtin(partial(_build_density, Binomial), "the binomial mass")
DENSITIES = {
    Normal: NORMAL,
    Gamma: GAMMA,
    Beta: BETA,
    Exponential: EXPONENTIAL,
    Poisson: POISSON,
    Binomial: BINOMIAL,
}
BUILTINS: dict[tuple[str, str], Builtin] = {
    ("Gamma", ""): Builtin(gamma),
    ("B", ","): Builtin(_build_beta, "the beta function"),
    ("psi", ""): Builtin(lambda x: sympy.polygamma(0, x), "the digamma function", is_certain=False),
    ("zeta", ""): Builtin(lambda x: sympy.zeta(x, evaluate=False), "Riemann's function", is_certain=False),
    ("gamma", ","): Builtin(
        lambda s, x: sympy.lowergamma(s, x, evaluate=False),
        "the lower incomplete gamma function",
        is_certain=False,
    ),
    ("Phi", ""): Builtin(
        lambda x: sympy.erfc(-x / sqrt(2)) / 2, "the standard normal distribution function", is_certain=False
    ),
    **{
        (name, first_separator + "," * (len(family.parameters) - 1)): density
        for family, density in DENSITIES.items()
        for name in FAMILY_SPELLINGS[family].split()
        for first_separator in ";|"
    },
}
"""By name, and by the separators between the arguments."""


def find_builtin(identifier: ParseNode, arguments: ParseNode) -> Builtin | None:
    return BUILTINS.get((unparse_node(identifier), "".join(arguments.separators)))
