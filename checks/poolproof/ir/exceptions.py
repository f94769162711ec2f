"""The ways in which an expression can fail to have a value."""

from sympy import Expr


class EvaluationError(Exception):
    """An expression has no known value. The message is shown to the user, and decides nothing."""


class DomainError(EvaluationError):
    """There is certainly no real value, as for a division by zero or a limit that does not exist."""

    is_rigorous = True
    """False if the error rests on the estimate of an integral, a long sum or a limit."""


class NotRealError(DomainError):
    """A substitution left 1/0 or √−1 in an expression."""


class NoLimitError(DomainError):
    """The expression has values, but they do not converge."""


class InconclusiveError(EvaluationError):
    """The available methods cannot determine the value."""


class InsufficientPrecisionError(InconclusiveError):
    """A higher working precision may determine the value."""


class ConvergentValueUnknownError(InconclusiveError):
    """The integral or sum `node` converges, but its value could not be computed."""

    def __init__(self, message: str, node: Expr) -> None:
        super().__init__(message)
        self.node = node
