"""State mathematical claims as data, and check them.

The imports are lazy: pytest imports this package in every run, and must not pay for SymPy.
"""

lazy from poolproof.claims.claim import Claim, claim, counterexample
lazy from poolproof.claims.domains import (
    Domain,
    between,
    integer,
    natural,
    nonnegative,
    observed,
    positive,
    real,
    simplex,
    vector,
)
lazy from poolproof.claims.matrix_domains import full_rank, matrix, positive_definite, symmetric
lazy from poolproof.claims.named_expressions import name_expression
lazy from poolproof.claims.relations import at_most, computes, equal, less
lazy from poolproof.claims.results import Result, Verdict
lazy from poolproof.claims.rounding import rounds_to
lazy from poolproof.engine.verdict import check
lazy from poolproof.errors import InvalidInput
lazy from poolproof.probability.distribution import kl_divergence
lazy from poolproof.probability.model import Model
lazy from poolproof.probability.proportionality import proportional
lazy from poolproof.probability.samplers import samples_from

__all__ = [
    "Claim",
    "Domain",
    "InvalidInput",
    "Model",
    "Result",
    "Verdict",
    "at_most",
    "between",
    "check",
    "claim",
    "computes",
    "counterexample",
    "equal",
    "full_rank",
    "integer",
    "kl_divergence",
    "less",
    "matrix",
    "name_expression",
    "natural",
    "nonnegative",
    "observed",
    "positive",
    "positive_definite",
    "proportional",
    "real",
    "rounds_to",
    "samples_from",
    "simplex",
    "symmetric",
    "vector",
]
