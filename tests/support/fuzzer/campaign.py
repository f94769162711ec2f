"""The fuzzing loop: generate a claim, check it under a CPU timeout, and consult the oracle."""

import signal
import traceback
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from pathlib import Path
from random import Random

from fuzzer.claims import generate_claim
from fuzzer.oracle import find_contradiction
from poolproof import Claim, Verdict, check

EXAMPLE_COUNT = 8
DIGITS = 15
GENERATION_TIMEOUT = 0.5
CHECK_TIMEOUT = 20
ORACLE_TIMEOUT = 5
FRAME_COUNT = 8


class FindingKind(StrEnum):
    EXCEPTION = auto()
    TIMEOUT = auto()
    WRONG_VERDICT = auto()


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    seed: str
    claim: Claim
    detail: str

    def __str__(self):
        return f"{self.kind} (claim seed {self.seed}): {self.claim!r}\n    {self.detail}"


class CpuTimeout(BaseException):
    """Not an Exception, so that no handler in SymPy or the checker catches it."""


@contextmanager
def limit_cpu_time(seconds):
    def raise_timeout(*_):
        raise CpuTimeout

    previous_handler = signal.signal(signal.SIGPROF, raise_timeout)
    signal.setitimer(signal.ITIMER_PROF, seconds, 1)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, previous_handler)


def format_error(error):
    """The innermost frames that are in the checker, and the message."""
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "poolproof" in frame.filename]
    locations = (f"{Path(frame.filename).name}:{frame.lineno}" for frame in frames[-FRAME_COUNT:])
    return f"{' > '.join(locations)}: {error!r}"


@dataclass
class Campaign:
    check_claim: object = check
    verdict_counts: Counter = field(default_factory=Counter)
    findings: list = field(default_factory=list)
    claim_count: int = 0
    oracle_timeout_count: int = 0

    def run_seed(self, seed):
        """Check the claim of `seed`, unless SymPy cannot build a valid one. Returns its finding, if any."""
        try:
            with limit_cpu_time(GENERATION_TIMEOUT):
                claim = generate_claim(seed)
        except Exception, CpuTimeout:
            return None
        self.claim_count += 1
        try:
            verdict, detail = self._review_claim(claim, seed, examples=EXAMPLE_COUNT, digits=DIGITS)
            if detail and verdict is Verdict.TESTED:
                # So few examples may miss a failure that the default number finds.
                verdict, detail = self._review_claim(claim, seed)
            self.verdict_counts[verdict] += 1
            kind = FindingKind.WRONG_VERDICT
        except CpuTimeout as error:
            kind, detail = FindingKind.TIMEOUT, format_error(error)
        except Exception as error:
            kind, detail = FindingKind.EXCEPTION, format_error(error)
        if detail is None:
            return None
        self.findings.append(Finding(kind, seed, claim, detail))
        return self.findings[-1]

    def _review_claim(self, claim, seed, **settings):
        with limit_cpu_time(CHECK_TIMEOUT):
            result = self.check_claim(claim, **settings)
        try:
            with limit_cpu_time(ORACLE_TIMEOUT):
                contradiction = find_contradiction(claim, result, Random(seed))
        except CpuTimeout:
            self.oracle_timeout_count += 1
            contradiction = None
        return result.verdict, contradiction and f"{result.verdict}, but {contradiction}. {result.reason}"

    def format_totals(self):
        verdicts = ", ".join(f"{count} {verdict}" for verdict, count in sorted(self.verdict_counts.items()))
        return (
            f"{self.claim_count} claims: {verdicts}; {self.oracle_timeout_count} oracle timeouts; "
            f"{len(self.findings)} findings"
        )
