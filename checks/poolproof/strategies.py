"""Hypothesis strategies for domains and claims. The checker draws its random examples from the same ones."""

from math import inf
from typing import Any

from hypothesis import strategies as st
from sympy import IndexedBase, MatrixSymbol, S, Symbol

from poolproof.claims.claim import Claim
from poolproof.claims.domains import Domain, natural
from poolproof.claims.matrix_domains import MatrixDomain, Symmetric
from poolproof.claims.relations import equal
from poolproof.errors import InvalidInput
from poolproof.generation.point_strategy import build_example_strategy
from poolproof.generation.points import convert_point
from poolproof.generation.sampler import DomainSampler
from poolproof.ir.traversal import get_free_symbols
from poolproof.numerics.evaluator import Evaluator
from poolproof.numerics.precision import WorkBudget, get_precision_bits, working_precision
from poolproof.settings import Settings

__all__ = ["from_claim", "from_domain"]


def from_domain(domain: Domain) -> st.SearchStrategy[Any]:
    """Exact SymPy values in `domain`. A vector is a tuple, and a matrix an `ImmutableMatrix` of any size."""
    if not isinstance(domain, Domain):
        raise InvalidInput(
            f"from_domain() takes a domain, such as positive or between(0, 1), not {domain!r}."
        )
    if any(map(get_free_symbols, (domain.entries.low, domain.entries.high, *domain.shape))):
        raise InvalidInput("The bounds or the length of the domain depend on a symbol. Use from_claim().")
    over: dict[Any, Domain] = {IndexedBase("value") if domain.shape else Symbol("value"): domain}
    if isinstance(domain, MatrixDomain):
        rows = Symbol("rows")
        columns = rows if isinstance(domain, Symmetric) else Symbol("columns")
        symbol = MatrixSymbol("value", rows, columns)
        over = {rows: natural, columns: natural, symbol: domain.bind_symbol(symbol)}
    trivial_claim = Claim(equal(S.Zero, S.Zero), over)
    return _build_point_strategy(trivial_claim).map(lambda point: point["value"])


def from_claim(claim: Claim) -> st.SearchStrategy[dict[str, Any]]:
    """Points that satisfy the claim's `over` and `given`, as dicts from names to exact SymPy values."""
    if not isinstance(claim, Claim):
        raise InvalidInput(f"from_claim() takes a claim, not {claim!r}.")
    if claim.error:
        raise InvalidInput(claim.error)
    return _build_point_strategy(claim)


def _build_point_strategy(claim: Claim) -> st.SearchStrategy[dict[str, Any]]:
    sampler = DomainSampler(claim, Evaluator(WorkBudget(inf)), {})
    examples = build_example_strategy(sampler, Settings.max_exponent)

    @st.composite
    def draw_point(draw: st.DrawFn) -> dict[str, Any]:
        with working_precision(get_precision_bits(Settings.digits)):
            return convert_point(draw(examples).point)

    return draw_point()
