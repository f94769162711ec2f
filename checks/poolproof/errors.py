"""The one error that users are meant to see."""


class InvalidInput(ValueError):
    """A claim, an option or a file is malformed. The message names the fix."""
