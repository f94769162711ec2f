"""The result of a check."""

from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any

from sympy import MatrixBase

from poolproof.claims.claim import Claim
from poolproof.claims.float_literals import convert_to_literals
from poolproof.claims.printing import (
    format_point,
    format_point_lines,
    format_value,
    get_side_name,
    typeset_value,
)

COUNTEREXAMPLE_LABEL = "counterexample"


class Verdict(StrEnum):
    PROVED = "proved"
    TESTED = "tested"
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    SUSPECT = "suspect"
    UNREAD = "unread"

    @property
    def holds(self) -> bool:
        return self in (Verdict.PROVED, Verdict.TESTED)

    @property
    def is_failure(self) -> bool:
        return self in (Verdict.REFUTED, Verdict.SUSPECT)


class ReasonCode(StrEnum):
    """Why a result has its verdict. Code and tests branch on this, never on `Result.reason`."""

    PROOF = auto()
    EXAMPLES_HOLD = auto()
    COUNTEREXAMPLE_FAILS = auto()
    """The relation of a `counterexample` fails at its point, as claimed."""
    RELATION_FAILS = auto()
    UNDEFINED = auto()
    """A side has no real value at the witness."""
    DIVERGENT = auto()
    """The relation fails because a side is infinite, and the claim does not mention infinity."""
    COUNTEREXAMPLE_HOLDS = auto()
    EMPTY_DOMAIN = auto()
    UNDECIDED_POINT = auto()
    TOO_FEW_EXAMPLES = auto()
    BUDGET_EXCEEDED = auto()
    INPUT_TOLERANCE = auto()
    """Nearly all examples of `computes` passed only by perturbing the input."""
    IRRATIONAL_COUNTERMODEL = auto()
    UNSUPPORTED = auto()
    """The checker has no method for the claim, or cannot translate the step."""
    AMBIGUOUS_STEP = auto()
    """A step of a document fails on some interpretations or domains only."""
    FUNCTION_TIMEOUT = auto()
    """A call of the function of `computes` exceeded its timeout."""
    FUNCTION_EXIT = auto()
    """The function of `computes` raised `SystemExit` or another `BaseException` that is no `Exception`."""
    WORKER_CRASH = auto()
    INTERNAL_ERROR = auto()

    @property
    def is_error(self) -> bool:
        """Whether the check was aborted. Such a result fails every run."""
        return self in (
            ReasonCode.FUNCTION_TIMEOUT,
            ReasonCode.FUNCTION_EXIT,
            ReasonCode.WORKER_CRASH,
            ReasonCode.INTERNAL_ERROR,
        )


class StepKind(StrEnum):
    CONDITION = auto()
    """A definedness condition, or a premise of a rule, that was proved."""
    RULE = auto()
    """An integral, sum, limit or derivative, equated with its closed form."""
    CONCLUSION = auto()
    """The final relation of one link. Its title names what decided it."""
    EVALUATION = auto()
    """The values of the sides at the point of a counterexample."""


@dataclass(frozen=True)
class ProofStep:
    kind: StepKind
    title: str
    text: str
    """The formula in plain text."""
    latex: str
    """The formula in LaTeX, without delimiters."""


@dataclass(frozen=True, repr=False)
class Result:
    verdict: Verdict
    reason: str
    examples: int = 0
    """How many examples were decided."""
    witness: dict[str, Any] | None = None
    """The failing point: names to exact SymPy numbers, to tuples of them, or to `ImmutableMatrix` values."""
    values: tuple[str, ...] = ()
    """Each side's value at the witness."""
    undecided: int = 0
    """How many further examples could not be decided."""
    by_mpmath: int = 0
    """How many of the decided examples the mpmath reference confirmed in full."""
    digits: int | None = None
    """The fewest digits to which the sides of an equality were seen to agree."""
    explored: str = ""
    """The range of each symbol over the decided examples."""
    narrowed: tuple[str, ...] = ()
    """The limits of the decided examples, where more extreme ones were undecided or too costly."""
    seconds: float = 0.0
    statement: str = ""
    """The claim in plain text."""
    latex: str = ""
    interpretation: Claim | None = field(default=None, compare=False)
    """For a step of a document, the claim that it was read as."""
    has_general_statement: bool = False
    """Whether `statement` is a general rule, and `interpretation` only its expansion at one size."""
    skipped: int = 0
    """How many examples `Settings.undefined_policy` excluded."""
    perturbed: int | None = None
    """For `computes`, how many of the decided examples passed only by perturbing the input."""
    has_float_witness: bool = False
    """Whether `witness` holds the arguments of a floating-point function, and so prints as floats."""
    proof_steps: tuple[ProofStep, ...] = ()
    """For a `proved` claim, the steps of its proof in order."""
    has_solver_timeout: bool = False
    """Whether z3 reached its time limit in a failed proof, so that another run may differ."""
    is_cached: bool = field(default=False, compare=False)
    """Whether `poolproof audit` reused the result, or for a step all of its engine calls, from the cache."""
    reason_code: ReasonCode = field(kw_only=True)

    @property
    def label(self) -> str:
        """The verdict, or "counterexample" for a confirmed one: its `proved` would read as an endorsement."""
        return COUNTEREXAMPLE_LABEL if self.reason_code is ReasonCode.COUNTEREXAMPLE_FAILS else self.verdict

    def format_verdict(self) -> str:
        """The label, followed by the verdict if they differ."""
        return self.label if self.label == self.verdict else f"{self.label} ({self.verdict})"

    @property
    def printed_witness(self) -> dict[str, Any]:
        if not self.has_float_witness:
            return self.witness or {}
        return {name: convert_to_literals(value) for name, value in (self.witness or {}).items()}

    @property
    def witness_text(self) -> dict[str, str] | None:
        if self.witness is None:
            return None
        return {name: format_value(value) for name, value in self.printed_witness.items()}

    @property
    def values_by_side(self) -> dict[str, str]:
        return {get_side_name(index, len(self.values)): value for index, value in enumerate(self.values)}

    def __repr__(self) -> str:
        """One short line, since pytest elides the middle of a repr of over 240 characters."""
        values = ", ".join(f"{side} = {value}" for side, value in self.values_by_side.items())
        return f"<Result {self._format_heading()}: {values or self.reason}>"

    def __str__(self) -> str:
        fields = self.values_by_side | {"why": self.reason}
        lines = [f"  {label + ':':<7} {text}" for label, text in fields.items()]
        point_lines = format_point_lines(self.printed_witness)
        if len(point_lines) > 1:
            return "\n".join([f"{self.verdict} at", *(f"    {line}" for line in point_lines), *lines])
        return "\n".join([self._format_heading(), *lines])

    def _format_heading(self) -> str:
        verdict = self.format_verdict()
        return f"{verdict} at {format_point(self.printed_witness)}" if self.witness else verdict

    def __bool__(self) -> bool:
        """`assert check(...)` passes only for a claim that holds."""
        return self.verdict.holds

    def _repr_latex_(self) -> str:
        point = r",\ ".join(_typeset_assignment(*item) for item in self.printed_witness.items())
        where = r"\text{ at } " + point if point else ""
        values = "".join(
            rf",\ \text{{{side}}} = \mathtt{{{value}}}" for side, value in self.values_by_side.items()
        )
        return rf"$\displaystyle {self.latex} \qquad \textbf{{{self.format_verdict()}}}{where}{values}$"


def _typeset_assignment(name: str, value: Any) -> str:
    name = name.replace("_", r"\_")
    if isinstance(value, MatrixBase):
        return rf"\mathtt{{{name}}} = {typeset_value(value)}"
    return rf"\mathtt{{{name} = {format_value(value)}}}"
