"""The one handler for exceptions that are faults of the checker."""

import logging
import os
from collections.abc import Callable

from poolproof.claims.results import ReasonCode, Result, Verdict
from poolproof.engine.user_function import UserFunctionError
from poolproof.errors import InvalidInput

RAISE_VARIABLE = "POOLPROOF_RAISE_INTERNAL_ERRORS"
"""When this environment variable is set, as under the project's tests, internal errors propagate."""


class InconsistencyError(Exception):
    """Two components of the checker contradict each other."""


def report_internal_error(error: Exception) -> None:
    """Log `error` with its traceback, or raise it if `RAISE_VARIABLE` is set."""
    if os.environ.get(RAISE_VARIABLE):
        raise error
    logging.getLogger("poolproof").debug("The checker failed", exc_info=error)


def guard_internal_errors(compute_result: Callable[[], Result]) -> Result:
    """Call `compute_result`, and convert any exception but `InvalidInput` to an error result."""
    try:
        return compute_result()
    except InvalidInput:
        raise
    except UserFunctionError as error:
        return Result(Verdict.UNDECIDED, str(error), reason_code=error.reason_code)
    except Exception as error:
        report_internal_error(error)
        reason = f"Internal error, please report it: {error!r}."
        return Result(Verdict.UNDECIDED, reason, reason_code=ReasonCode.INTERNAL_ERROR)
