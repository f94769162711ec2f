"""Classifies the output of a user's function without the formula, which costs far more to evaluate."""

import warnings
from collections.abc import Callable
from enum import Enum, auto

import numpy as np

from poolproof.claims.function_signature import takes_positional_arguments
from poolproof.engine.float_arguments import ArgumentRounder
from poolproof.engine.user_function import call_user_function
from poolproof.generation.points import Point
from poolproof.ir.exceptions import InconclusiveError


class OutputClass(Enum):
    REGULAR = auto()
    ZERO = auto()
    """An entry is zero, as after an underflow or a division by an overflow."""
    NON_FINITE = auto()
    """An entry is NaN or infinite, or the function raised an exception."""
    NOT_CALLED = auto()
    """No floats next to the point are in the domain."""


def classify_output(function: Callable[..., object], rounder: ArgumentRounder, point: Point) -> OutputClass:
    """It only selects points to compare, and decides no verdict."""

    def call_function(**arguments: object) -> object:
        return (
            function(*arguments.values()) if takes_positional_arguments(function) else function(**arguments)
        )

    try:
        inputs = rounder.round_point(point)
    except InconclusiveError:
        inputs = None
    if inputs is None:
        return OutputClass.NOT_CALLED
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        output = call_user_function(call_function, rounder.build_arguments(inputs))
        parts = output if isinstance(output, tuple) else (output,)
        try:
            entries = np.concatenate([np.asarray(part, dtype=complex).ravel() for part in parts])
        except Exception:
            # The conversion runs the object's own `__array__`, which may raise anything.
            return OutputClass.NON_FINITE
    if not np.isfinite(entries).all():
        return OutputClass.NON_FINITE
    return OutputClass.REGULAR if entries.all() else OutputClass.ZERO
