"""The facts of a proof as steps in plain text and LaTeX."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from sympy import Expr, S, Symbol

from poolproof.claims.notation import LATEX, TEXT
from poolproof.claims.printing import LATEX_SIGNS
from poolproof.claims.results import ProofStep, StepKind
from poolproof.ir.nodes import get_all_symbols
from poolproof.prover.inert_form import InertConverter
from poolproof.prover.trace import Conclusion, Elimination, Fact, SignFact
from poolproof.symbolic.sign_inference import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, ZERO

MAX_NODE_COUNT = 400
"""Of a printed formula, counted as a tree. A larger one is unreadable, and can be exponentially large."""
MAX_TEXT_LENGTH = 2000
"""A formula with few nodes can still have numbers with thousands of digits."""
MAX_STEP_COUNT = 60
"""Of conditions and rules. An unrolled sum or nested cases can have thousands."""


@dataclass(frozen=True)
class Markup:
    text: str
    latex: str


type Part = Markup | Expr

OMITTED = Markup("[formula too large to print]", r"\text{[formula too large to print]}")
EQUALS, COMMA = Markup(" = ", " = "), Markup(", ", r",\ ")
WHERE, ARROW = Markup(" where ", r" \quad\text{where } "), Markup(" → ", r" \to ")
EVENTUALLY = Markup(" eventually as ", r" \quad\text{eventually as } ")
CONVERGES = Markup(" converges", r" \text{ converges}")
NO_POINT = Markup("there is no point", r"\text{there is no point}")
STEP_KINDS = {SignFact: StepKind.CONDITION, Elimination: StepKind.RULE, Conclusion: StepKind.CONCLUSION}
LIMIT_SIDES = {
    1: Markup(" from above", r" \text{ from above}"),
    -1: Markup(" from below", r" \text{ from below}"),
}
SIGN_MARKUP = {
    NEGATIVE: Markup(" < ", " < "),
    NEGATIVE | ZERO: Markup(" ≤ ", r" \le "),
    ZERO: EQUALS,
    NONZERO: Markup(" ≠ ", r" \ne "),
    NONNEGATIVE: Markup(" ≥ ", r" \ge "),
    POSITIVE: Markup(" > ", " > "),
}


def format_steps(
    facts: Sequence[Fact], placeholders: Mapping[Symbol, Expr], parameters: Iterable[Symbol]
) -> tuple[ProofStep, ...]:
    """The conditions and rules in the order of the proof, and then the conclusion of each link."""
    premises = [fact for fact in facts if not isinstance(fact, Conclusion) and not _is_vacuous(fact)]
    conclusions = [fact for fact in facts if isinstance(fact, Conclusion)]
    listed_facts: list[Fact] = [*premises[:MAX_STEP_COUNT], *conclusions]
    parts = (
        part for fact in listed_facts for part in (*_get_statement_parts(fact), *_generate_scope_parts(fact))
    )
    formulas = [part for part in parts if not isinstance(part, Markup)]
    symbols = frozenset(parameters).union(*map(get_all_symbols, (*formulas, *placeholders.values())))
    converter = InertConverter(placeholders, symbols)

    @cache
    def count_nodes(expr: Expr) -> int:
        return 1 + sum(map(count_nodes, expr.args))

    @cache
    def format_part(part: Part) -> Markup:
        if isinstance(part, Markup):
            return part
        formula = converter.convert(part)
        if count_nodes(formula) > MAX_NODE_COUNT:
            return OMITTED
        text = TEXT.format_expression(formula)
        return OMITTED if len(text) > MAX_TEXT_LENGTH else Markup(text, LATEX.format_expression(formula))

    # Different facts can print alike, and a statement on the entire domain subsumes one in a scope.
    steps: dict[tuple[StepKind, str, str], ProofStep] = {}
    for fact in listed_facts:
        kind = STEP_KINDS[type(fact)]
        statement = _join_markup(map(format_part, _get_statement_parts(fact)))
        scope = _join_markup(map(format_part, _generate_scope_parts(fact)))
        if (kind, statement.text, "") not in steps:
            title = "By " + (", then ".join(rule.value for rule in fact.rules) or "hypothesis")
            step = ProofStep(kind, title, statement.text + scope.text, statement.latex + scope.latex)
            steps.setdefault((kind, statement.text, scope.text), step)
    ordered_steps = list(steps.values())
    if len(premises) > MAX_STEP_COUNT:
        title = f"{len(premises) - MAX_STEP_COUNT} further conditions and rules are omitted"
        ordered_steps.append(ProofStep(StepKind.CONDITION, title, "…", r"\dots"))
    return tuple(sorted(ordered_steps, key=lambda step: step.kind is StepKind.CONCLUSION))


def _is_vacuous(fact: SignFact | Elimination) -> bool:
    """Whether `fact` is about a case that directly contradicts a hypothesis."""
    return not all(signs for _, signs in fact.scope.known_signs)


def _join_markup(parts: Iterable[Markup]) -> Markup:
    parts = list(parts)
    return Markup("".join(part.text for part in parts), "".join(part.latex for part in parts))


def _get_statement_parts(fact: Fact) -> tuple[Part, ...]:
    match fact:
        case SignFact() if fact.expr.is_Rational:
            # The sign of a rational number is recorded only if it is false, as for an undefined case.
            return (NO_POINT,)
        case SignFact():
            return fact.expr, SIGN_MARKUP[fact.signs], S.Zero
        case Elimination():
            return (fact.operator, CONVERGES) if fact.value is None else (fact.operator, EQUALS, fact.value)
        case Conclusion():
            return fact.left, Markup(f" {fact.sign} ", f" {LATEX_SIGNS[fact.sign]} "), fact.right


def _generate_scope_parts(fact: Fact) -> Iterator[Part]:
    if isinstance(fact, Conclusion):
        return
    for index, (expr, signs) in enumerate(fact.scope.known_signs):
        yield from (COMMA if index else WHERE, expr, SIGN_MARKUP[signs], S.Zero)
    if limit := fact.scope.limit:
        yield from (EVENTUALLY, limit.variable, ARROW, limit.point)
        if limit.point not in (S.Infinity, S.NegativeInfinity):
            yield LIMIT_SIDES[limit.direction]
