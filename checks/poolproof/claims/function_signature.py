"""How `computes` passes the symbols of `over` to a function: by name or by position."""

import inspect
from collections.abc import Callable
from inspect import Parameter
from typing import Any

import numpy as np

from poolproof.errors import InvalidInput


def _get_signature(function: Callable[..., Any]) -> inspect.Signature | None:
    """None for a native function that has none. A ufunc's omits `out`, which is no input."""
    if isinstance(function, np.ufunc):
        return inspect.Signature([Parameter(f"x{i}", Parameter.POSITIONAL_ONLY) for i in range(function.nin)])
    try:
        return inspect.signature(function)
    except ValueError:
        return None


def takes_positional_arguments(function: Callable[..., Any]) -> bool:
    if (signature := _get_signature(function)) is None:
        return True
    kinds = {parameter.kind for parameter in signature.parameters.values()}
    return Parameter.POSITIONAL_ONLY in kinds or kinds == {Parameter.VAR_POSITIONAL}


def validate_signature(function: Callable[..., Any], names: list[str]) -> None:
    convention = "keywords"
    try:
        if (signature := _get_signature(function)) is None:
            return
        if takes_positional_arguments(function):
            convention = "positional arguments"
            signature.bind(*names)
        else:
            signature.bind(**dict.fromkeys(names))
    except TypeError as error:
        listing = ", ".join(names)
        raise InvalidInput(
            f"computes() calls its function with the {convention} ({listing}), which fails: {error}. "
            f"Wrap it: lambda {listing}: ..."
        ) from None
