"""The public data model: claims, relations, domains and results.

The registries are defined here because the pytest plugin needs them without importing SymPy.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from poolproof.claims.claim import Claim

REGISTRY_NAME = "__poolproof_registry__"
"""The global variable in which a module records the claims that it built."""


@dataclass
class ClaimRegistry:
    """The claims that a module built while it was imported, so that none is dropped silently."""

    built: list[Claim] = field(default_factory=list)
    used: set[Claim] = field(default_factory=set)


active_recordings: list[list[Claim]] = []
"""For each running pytest test, innermost last, the claims that it has built."""
