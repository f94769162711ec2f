"""The unit of work of a run: a claim of a Python module, or a step of a document."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from poolproof.claims.claim import Claim
from poolproof.claims.results import Result, Verdict
from poolproof.settings import Settings


@dataclass(frozen=True, kw_only=True, eq=False)
class CheckItem(ABC):
    is_step: ClassVar[bool] = False
    id: str
    file: str
    line: int
    claim: Claim | None
    """For a document step, its default interpretation, or None if it could not be translated."""
    source: str = ""
    """The LaTeX source of a document step."""
    included_from: str = ""
    """For a step of an included file, the main document."""
    module_name: str = ""
    """The name of the Python module of a claim, as in its id. Empty for a step."""
    module_docstring: str = ""
    """The docstring of that module, without indentation. Empty for a step."""
    declared: bool = True
    """Whether the author requested this check explicitly, in which case `undecided` fails the run."""

    @property
    def entry_file(self) -> str:
        """The file to load to obtain this item."""
        return self.included_from or self.file

    @property
    def name(self) -> str:
        """The id without the prefix of `entry_file`."""
        return self.id.removeprefix(f"{self.entry_file}:") if self.is_step else self.id.partition("::")[2]

    @property
    def location(self) -> str:
        return f"{self.file}:{self.line}"

    @abstractmethod
    def run(self, settings: Settings) -> Result: ...

    def get_checked_claim(self, result: Result) -> Claim | None:
        """For a document step, the interpretation that `result` is about."""
        return self.claim if result.interpretation is None else result.interpretation

    def fails(self, result: Result) -> bool:
        """Whether `result` fails the run."""
        if result.verdict.is_failure or result.reason_code.is_error:
            return True
        return self.declared and result.verdict in (Verdict.UNDECIDED, Verdict.UNREAD)


@dataclass(frozen=True)
class DeclarationRecord:
    """A relation that a document stipulates, so that there is nothing to check."""

    file: str
    line: int
    kind: str
    source: str


@dataclass(frozen=True)
class LoadedFile:
    items: list[CheckItem]
    declarations: tuple[DeclarationRecord, ...] = ()
