"""What a dialect, such as matrix algebra or the rules of probability, makes of a step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from poolproof.claims.claim import Claim
from poolproof.latex.semantics.document import Document, Step


@dataclass(frozen=True)
class Reading:
    claim: Claim
    notes: tuple[str, ...] = ()
    """How the step was read, for its author."""
    is_inferred: bool = True
    """Whether a part of the domain is guessed."""
    assumption: str = ""
    """A hypothesis of `claim` that the document does not state."""
    caveat: str = ""
    """Why a failure of `claim` is no alarm."""
    general_statement: str = ""
    """Shown instead of `claim` if that is only the step's expansion at one size, which proves nothing."""


type Dialect = Callable[[Document, Step], Iterable[Reading]]
"""Yields the most general reading first, and none for a step of another kind.

Raises UnsupportedNotationError for a step of its kind that it cannot read.
"""
