"""Each suppression rule, on a step that it suppresses and on a similar one that it does not."""

import pytest
from document_helpers import load_text
from sympy import Symbol

from poolproof.documents import false_positive_filters as filters
from poolproof.documents.screening import get_screening_settings, screen_claim
from poolproof.latex.semantics.suppression import SuppressionRule
from poolproof.latex.translation.context import TranslationOptions
from poolproof.latex.translation.domain_inference import infer_domain
from poolproof.latex.translation.step_translation import translate_step
from poolproof.settings import Settings

# A document with a placeholder @, the value that triggers the rule, and a value that does not.
RULE_CASES = {
    SuppressionRule.POSED_RELATION: ("@ $2 x + 1 = x + 3$.", "Solve", "Thus"),
    SuppressionRule.REDEFINITION: ("$$h = 2 x$$\n\n@Then\n\n$$h = 3 x$$", "# Next\n\n", ""),
    SuppressionRule.INDEPENDENT_EQUATION: ("$$y = 2 x @ y + 1 = x$$", r"\\", r"\implies"),
    SuppressionRule.UNUSABLE_DEFINITION: ("$c = @ x$, so $2 c = 3 c$.", r"\pm", "2"),
    SuppressionRule.AMBIGUOUS_DEFINITION: ("$2 f(x) = x$.@Here $f(t) = t^2$.", "\n\n", " "),
    SuppressionRule.UNCERTAIN_BUILTIN: ("$2 @(x) = x$", r"\psi", r"\Gamma"),
    SuppressionRule.IMPLICIT_SERIES_LIMITS: (r"$\sum_@ i = n$", "i", "{i=1}^n"),
    SuppressionRule.MISSING_INTEGRAL_LIMITS: (r"$\int@ e^{-x^2} dx = 1$", "", "_0^1"),
    SuppressionRule.UNSOLVED_PREMISE: (r"$$@ + x = 1 \implies 2 x = 3$$", r"\sin x", "x"),
    SuppressionRule.UNUSABLE_CONDITION: (r"For $x \in @$, we have $2 x = x$.", "S", "(0, 1)"),
    SuppressionRule.OTHER_CASE: ("We have $m(k) = 0$ or $@ > 0$.", "m(k)", "2 m(k)"),
    SuppressionRule.IMAGINARY_UNIT: ("$2 @^2 = @ - 3$", "i", "u"),
    SuppressionRule.VECTOR_ENTRY: (r"$\sum_{i=1}^n y_i = n @_1$", "y", "z"),
    SuppressionRule.ROUNDED_DECIMALS: (r"$\pi x = @ x$", "3.14", "4.14"),
    SuppressionRule.UNDEFINED_NAME: ("$2 x = @ + 1$", "y", "x"),
    SuppressionRule.UNUSED_CONSTRAINT: ("$p + @ = 1$.\n\n$p^2 + p q = p + q$", "q", "r"),
}


def create_failure(text):
    item, settings = load_text(text)[-1], get_screening_settings(Settings())
    interpretation = translate_step(
        item.document, item.step, TranslationOptions(uses_settings=True), item.step.premise
    )
    domain = infer_domain(interpretation)
    screening = screen_claim(domain.build_claim(), settings)
    return filters.FailedStep(item.document, item.step, domain, screening, settings)


@pytest.mark.parametrize("rule", SuppressionRule)
def test_suppression_rule_matches_only_its_steps(rule):
    template, *values = RULE_CASES[rule]
    matched, other = (
        filters.find_suppression_reason(create_failure(template.replace("@", value))) for value in values
    )
    assert matched.rule is rule
    assert other is None or other.rule is not rule


@pytest.mark.parametrize(
    ("predicate", "argument", "matching", "other"),
    [
        (filters.is_defined_probability, Symbol("P(A)"), "$w = P(A)$, so $2 w < 1$.", "$2 P(A) < 1$"),
        (filters.can_change_side, Symbol("y"), "$2 x = x + y$", r"$2 x = x + \sin^2 y + \cos^2 y$"),
        (
            filters.is_independent_variable,
            Symbol("v"),
            r"$X \sim N(0, v)$. $g = 2 x = x + v$",
            "$g = 2 x = x + v$",
        ),
        (
            filters.is_misspelled_name,
            [Symbol("u"), Symbol("v")],
            "Given $u$, we have $g = 2 (u + 1) = 2 v + 2$.",
            "Given $u$ and $v$, we have $g = 2 (u + 1) = 2 v + 2$.",
        ),
    ],
)
def test_undefined_name_exception_matches_only_its_steps(predicate, argument, matching, other):
    assert predicate(create_failure(matching), argument)
    assert not predicate(create_failure(other), argument)


def test_indirectly_shared_name_needs_definition():
    assert filters.find_indirectly_shared_names(create_failure("$c = a^2$, so $c + a = c + b$.")) == ["a"]
    assert filters.find_indirectly_shared_names(create_failure("$c + a = c + b$")) == []
