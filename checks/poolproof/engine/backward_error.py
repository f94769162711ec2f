"""A mixed forward-backward error test of a floating-point function (Higham, Accuracy and Stability, §1.5).

A result passes if it is, to the digits asked for, the formula's value at some input within the same
relative distance of the given one. So stable code is not blamed for an ill-conditioned input. Scalars get
this test from `componentwise_error`, and matrices its analogue from `normwise_error`.
"""

import math
import warnings
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq

from poolproof.claims.function_signature import takes_positional_arguments
from poolproof.claims.relations import Computes
from poolproof.engine.componentwise_error import InputBox
from poolproof.engine.example_result import Evidence, ExampleResult, Obstacle, Status
from poolproof.engine.float_arguments import ArgumentRounder, FloatFormat
from poolproof.engine.float_results import (
    BallArray,
    MalformedResultError,
    convert_result,
    count_correct_digits,
)
from poolproof.engine.formula_values import Formula
from poolproof.engine.normwise_error import InputBall
from poolproof.engine.sides import lower_sides
from poolproof.engine.user_function import call_user_function
from poolproof.generation.points import Point
from poolproof.generation.sampler import DomainSampler
from poolproof.ir.exceptions import DomainError, InconclusiveError
from poolproof.ir.matrix_shapes import get_shape
from poolproof.numerics.precision import BudgetExceededError, get_precision_bits

ENTRY_STRIDE = 7919
"""A prime, so that successive examples give the reference check different entries of a matrix."""


class BackwardErrorComparator:
    def __init__(self, relation: Computes, sampler: DomainSampler, digits: int) -> None:
        self.relation, self.format = relation, FloatFormat(relation.dtype)
        self.rounder = ArgumentRounder(sampler, self.format)
        self.bits = get_precision_bits(max(digits, 2 * relation.digits))
        self.tolerance = fmpq(1, 10**relation.digits)
        self.sides = lower_sides(sampler.claim)
        self.formulas = [
            Formula(side, bool(get_shape(expr)), sampler.evaluator, self.bits)
            for side, expr in zip(self.sides, relation.sides, strict=True)
        ]
        self.is_cheap = all(formula.is_cheap for formula in self.formulas)
        self._real_variables = [variable for variable in sampler.variables if not variable.is_integer]
        self._has_matrix_argument = any(variable.is_matrix for variable in self._real_variables)
        self._is_positional = takes_positional_arguments(relation.function)
        self._comparison_count = 0

    def confirm_failure(self, failure: ExampleResult) -> ExampleResult:
        repeated = self.compare_at(failure.point)
        return replace(repeated, evidence=(Evidence.REPEATED_CALL,)) if repeated.is_failure else repeated

    def compare_at(self, point: Point, *, exact_difference: bool = False) -> ExampleResult:
        inputs = None
        try:
            if (inputs := self.rounder.round_point(point)) is None:
                reason = f"rounding to {self.format.name} moves the point out of the domain"
                return ExampleResult(Status.SKIPPED, point, reason=reason)
            return self._compare_rounded(point, inputs)
        except DomainError as error:
            reason = f"the formula is undefined here: {error}"
            return ExampleResult(Status.UNDEFINED, point, reason=reason, bits=self.bits, inputs=inputs)
        except BudgetExceededError as error:
            return ExampleResult(Status.UNDECIDED, point, reason=str(error), obstacle=Obstacle.BUDGET)
        except InconclusiveError as error:
            return ExampleResult(Status.UNDECIDED, point, reason=str(error))

    def count_correct_digits(self, point: Point) -> float:
        """Of the least accurate result whose exact value is a normal float. May raise EvaluationError."""
        if (inputs := self.rounder.round_point(point)) is None:
            raise InconclusiveError("rounding moves the point out of the domain")
        expected = [formula.evaluate(inputs) for formula in self.formulas]
        if not any(map(self._is_normal, expected)):
            raise InconclusiveError(f"the formula is outside {self.format.name}'s range")
        with suppress(MalformedResultError):
            pairs = zip(self._call_function(inputs, expected)[0], expected, strict=True)
            return min(count_correct_digits(a, b) for a, b in pairs if self._is_normal(b))
        return 0

    def _compare_rounded(self, point: Point, inputs: Point) -> ExampleResult:
        expected = [formula.evaluate(inputs) for formula in self.formulas]
        self._comparison_count += 1
        indices = [self._comparison_count * ENTRY_STRIDE % len(value.entries) for value in expected]

        def build_result(status: Status, reason: str = "") -> ExampleResult:
            return ExampleResult(
                status,
                point,
                tuple(value.entries[index] for value, index in zip(expected, indices, strict=True)),
                reason,
                bits=self.bits,
                inputs=inputs,
                side_entries=tuple(map(BallArray.get_position, expected, indices, strict=True)),
            )

        try:
            actual, exception = self._call_function(inputs, expected)
        except MalformedResultError as error:
            return build_result(Status.FAILS, f"the function {error}")
        # An exception replaces the entire tuple, so one entry that overflows accounts for it.
        if exception and any(value.norm > self.format.max_value for value in expected):
            return build_result(Status.HOLDS)
        min_digits, needs_perturbation = math.inf, False
        for side, (formula, result, value) in enumerate(zip(self.formulas, actual, expected, strict=True)):
            if (digits := count_correct_digits(result, value)) >= self.relation.digits:
                min_digits = min(min_digits, digits)
            elif self._is_out_of_range(result, value):
                continue
            elif self._is_stable(formula, inputs, result, value):
                needs_perturbation = True
            else:
                errors = result.compute_errors(value)
                indices[side] = errors.index(max(errors))
                reason = self._describe_failure(exception or result, value, side, indices[side])
                return build_result(Status.FAILS, reason)
        passed = build_result(Status.HOLDS)
        return replace(passed, correct_digits=min_digits, needs_perturbation=needs_perturbation)

    def _call_function(
        self, inputs: Point, expected: list[BallArray]
    ) -> tuple[list[BallArray], Exception | None]:
        """The result for each side, which is NaN if the function raises, and the exception."""
        function = self._call_positionally if self._is_positional else self.relation.function
        shapes = [value.shape for value in expected]
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
            result = call_user_function(function, self.rounder.build_arguments(inputs))
            if isinstance(result, Exception):
                return convert_result([np.full(shape, math.nan) for shape in shapes], shapes, True), result
            return convert_result(result, shapes, isinstance(self.relation.formula, tuple)), None

    def _call_positionally(self, /, **arguments: object) -> object:
        return self.relation.function(*arguments.values())

    def _is_normal(self, value: BallArray) -> bool:
        return bool(self.format.min_normal <= value.norm <= self.format.max_value)

    def _is_out_of_range(self, actual: BallArray, expected: BallArray) -> bool:
        """Whether both values underflow, or both overflow."""
        if actual.is_finite:
            return bool(max(actual.norm, expected.norm) < self.format.min_normal)
        return bool(expected.norm > self.format.max_value) and not _has_opposite_infinity(actual, expected)

    def _is_stable(self, formula: Formula, inputs: Point, actual: BallArray, expected: BallArray) -> bool:
        if formula.is_matrix or self._has_matrix_argument:
            ball = InputBall(formula, inputs, self._real_variables, self.tolerance, expected)
            if not actual.is_finite:
                return ball.has_singular_matrix()
            return expected.is_finite and ball.explains_error(max(actual.compute_errors(expected)))
        names = [variable.name for variable in self._real_variables]
        box = InputBox(formula, inputs, names, self.tolerance, expected.entries[0])
        if actual.is_finite:
            return box.attains_value(actual.entries[0])
        return not _has_opposite_infinity(actual, expected) and box.exceeds_magnitude(self.format.max_value)

    def _describe_failure(
        self, actual: BallArray | Exception, expected: BallArray, side: int, index: int
    ) -> str:
        if isinstance(actual, Exception):
            behaviour = f"raises {type(actual).__name__}: {actual}"
        else:
            lost_digits = round(self.format.digits - count_correct_digits(actual, expected))
            behaviour = (
                f"gives {float(actual.entries[index])!r}, "
                f"losing {lost_digits} of {self.format.digits} digits,"
            )
        location = f"at index {side} of the tuple, " if isinstance(self.relation.formula, tuple) else ""
        if expected.shape:
            location += f"at entry {list(expected.get_position(index))}, "
        value = expected.entries[index].mid().str(17, radius=False)
        return f"{location}the function {behaviour} where the formula is {value}"


def _has_opposite_infinity(actual: BallArray, expected: BallArray) -> bool:
    """Only of a scalar: in a matrix, one overflow spreads to other entries with either sign."""
    result = float(actual.entries[0])
    return not expected.shape and math.isinf(result) and (result > 0) != (expected.entries[0] > 0)
