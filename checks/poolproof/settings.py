"""The options of one check."""

from contextvars import ContextVar
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from poolproof.errors import InvalidInput

MAX_EXAMPLES = 1_000_000
MAX_DIGITS = 2000

default_seed = ContextVar("default_seed", default=0)
"""For a call of `check` that passes none. The pytest plugin sets it from the command line."""


class UndefinedPolicy(Enum):
    """What an example at which a side has no value means for the verdict."""

    REFUTE = auto()
    SKIP = auto()
    """The example is counted as skipped. For a domain whose author may have overlooked its boundary."""
    SKIP_WITH_DIVERGENT = auto()
    """As SKIP, and also where a side is infinite. For a domain that was inferred."""


@dataclass(frozen=True)
class Settings:
    examples: int = 100
    digits: int = 50
    seed: int = 0
    at: tuple[tuple[str, Any], ...] = ()
    """Names with fixed values: exact ones, or text as typed after `--at`."""
    max_exponent: int = 12
    """Examples range from 10^-max_exponent to 10^max_exponent."""
    budget_scale: float = 1.0
    """A factor on the work budget."""
    is_thorough: bool = True
    """Whether to look for a proof, and to search for counterexamples beyond the examples."""
    reports_witness: bool = True
    """If False, a witness is not shrunk, and the reference checks its integrals to the examples' digits."""
    undefined_policy: UndefinedPolicy = UndefinedPolicy.REFUTE

    def __post_init__(self) -> None:
        require_integer("examples", self.examples, 1, MAX_EXAMPLES)
        require_integer("digits", self.digits, 1, MAX_DIGITS)
        require_integer("seed", self.seed, 0, 2**64)


def require_integer(name: str, value: object, minimum: int, maximum: int) -> None:
    if type(value) is not int or not minimum <= value <= maximum:
        raise InvalidInput(f"{name} must be an integer from {minimum} to {maximum}, not {value!r}.")
