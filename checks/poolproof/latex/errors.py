"""The exceptions of the LaTeX front end."""


class UnsupportedNotationError(Exception):
    """A formula uses notation that the front end cannot translate. The message names it."""


class LimitExceededError(UnsupportedNotationError):
    """A formula exceeds a resource limit, so no other interpretation is tried."""


class UnknownDependencyError(Exception):
    """An opaque quantity depends on a bound variable, so the operator that binds it is opaque too."""


class CyclicDefinitionError(Exception):
    """Definitions refer to each other. Leaving `key` unexpanded breaks the cycle."""

    def __init__(self, key: str) -> None:
        super().__init__(f"the definition of {key} is cyclic")
        self.key = key
