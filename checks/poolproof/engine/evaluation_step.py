"""The one step of a proved counterexample: its sides at its point."""

from poolproof.claims.printing import format_point, get_side_name, typeset_point
from poolproof.claims.results import ProofStep, StepKind
from poolproof.engine.example_result import ExampleResult, Status
from poolproof.engine.formatting import format_values
from poolproof.generation.points import convert_point


def build_evaluation_step(failure: ExampleResult) -> ProofStep:
    title = "By " + " and ".join(evidence.value for evidence in failure.evidence)
    values = format_values(failure.values)
    sides = {get_side_name(index, len(values)): value for index, value in enumerate(values)}
    text = ", ".join(f"{side} = {value}" for side, value in sides.items())
    latex = r",\ ".join(rf"\text{{{side}}} = \mathtt{{{value}}}" for side, value in sides.items())
    if not values:
        text = "a side is undefined" if failure.status is Status.UNDEFINED else "the relation fails"
        latex = rf"\text{{{text}}}"
    if point := convert_point(failure.point):
        text += f" at {format_point(point)}"
        latex += rf" \quad\text{{at }} {typeset_point(point)}"
    return ProofStep(StepKind.EVALUATION, title, text, latex)
