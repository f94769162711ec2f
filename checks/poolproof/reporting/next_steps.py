"""The suggested action for an `undecided` verdict, by reason code."""

from poolproof.claims.results import ReasonCode

CLAIM_NEXT_STEPS = {
    ReasonCode.UNDEFINED: "Restrict the domain to the points where both sides are defined.",
    ReasonCode.EMPTY_DOMAIN: (
        "Check that the conditions in `given` are consistent, and move simple bounds into `over`."
    ),
    ReasonCode.UNDECIDED_POINT: (
        "Check that point with --at and a higher --digits, or state it as a separate claim in closed form."
    ),
    ReasonCode.TOO_FEW_EXAMPLES: (
        "Bound the domain with `between`, or rewrite the subexpression that could not be evaluated."
    ),
    ReasonCode.BUDGET_EXCEEDED: (
        "Bound the domain with `between`, split the claim, or replace an inner integral or sum "
        "with its closed form."
    ),
    ReasonCode.INPUT_TOLERANCE: "Raise `digits` in `computes`, or widen the domain.",
    ReasonCode.IRRATIONAL_COUNTERMODEL: (
        "The claim is probably false. Solve for the point where its sides are equal, and pass it to --at."
    ),
    ReasonCode.UNSUPPORTED: "Restate the claim with the functions and limits in docs/reference.md.",
    ReasonCode.AMBIGUOUS_STEP: (
        "State the domain or definition in a `poolproof for` or `poolproof let` comment, "
        "or exclude the step with `poolproof skip`."
    ),
    ReasonCode.FUNCTION_TIMEOUT: "Look for an infinite loop in the function, or bound its domain.",
    ReasonCode.FUNCTION_EXIT: "Make the function return a value or raise an `Exception`, instead of exiting.",
    ReasonCode.WORKER_CRASH: "Run this item alone with --jobs 1, and check its memory use and native calls.",
    ReasonCode.INTERNAL_ERROR: "Report this bug in poolproof, with the input and the replay command.",
}
BOUND_STEP_DOMAIN = "Bound the variables in a `poolproof for` comment, or split the step."
STEP_NEXT_STEPS = CLAIM_NEXT_STEPS | {
    ReasonCode.UNDEFINED: "State a domain where both sides are defined in a `poolproof for` comment.",
    ReasonCode.EMPTY_DOMAIN: "Check that the conditions in scope are consistent; -v lists them.",
    ReasonCode.TOO_FEW_EXAMPLES: BOUND_STEP_DOMAIN,
    ReasonCode.BUDGET_EXCEEDED: BOUND_STEP_DOMAIN,
    ReasonCode.UNSUPPORTED: "Restate the step in a `poolproof check` comment, or as a claim in Python.",
}
DEFAULT_NEXT_STEP = "Restrict the domain, or split the claim into simpler claims."


def get_next_step(reason_code: ReasonCode, *, is_step: bool) -> str:
    """A document has no `over` or `given`, so the suggestions for its steps name comments instead."""
    return (STEP_NEXT_STEPS if is_step else CLAIM_NEXT_STEPS).get(reason_code, DEFAULT_NEXT_STEP)
