"""Each named heuristic, with an input that it matches and one that it does not."""

import pytest
from document_helpers import load_text
from sympy import S, Symbol, oo

from poolproof.claims.domains import Interval, positive
from poolproof.latex.extraction.cues import Cue, detect_cues, has_matrix_cue
from poolproof.latex.semantics.name_resolution import select_chain_values
from poolproof.latex.translation import default_domains
from poolproof.latex.translation.domain_inference import is_stated_count
from poolproof.latex.translation.interpretations import get_default_interpretation
from poolproof.latex.translation.naming_conventions import NamingConvention

CUE_CASES = {
    Cue.ASSUMPTION: ("such that", "we see that"),
    Cue.HYPOTHESIS: ("in the case", "if so , then"),
    Cue.SELECTION: ("states for which", "from which"),
    Cue.INTRODUCTION: ("for any smooth function", "we let it be"),
    Cue.NOTATION: ("here", "hence"),
    Cue.EXAMPLE: ("for instance", "in general"),
    Cue.JUSTIFICATION: ("because", "because of this"),
    Cue.EXPLANATION: ("where", "where we get"),
    Cue.FREE_VARIABLE: ("as a function of", "the derivative of"),
    Cue.DOMAIN_SET: ("on", "upon"),
    Cue.APPROACH: ("letting", "has"),
    Cue.TRAILING_APPROACH: ("as", "but as"),
    Cue.CONJUNCTION: (", and", "and thus"),
    Cue.NEXT_CASE: (", but for", "for"),
    Cue.ADJACENT_REDEFINITION: ("now define", "define it and after a long calculation"),
    Cue.REDEFINITION: ("define it and after a long calculation", "expanding"),
    Cue.SPECIAL_CASE: ("under the null", "in general"),
    Cue.NON_ASSERTION: ("we solve", "note that"),
}
NAMING_CASES = {
    NamingConvention.COUNT: ("n_1", "nu"),
    NamingConvention.SCALE: ("s_x", "s"),
    NamingConvention.SCALE_FAMILY: ("sigma_ML", "s"),
    NamingConvention.LOCATION: ("mu_0", "a_0"),
    NamingConvention.SUCCESS_PROBABILITY: ("p", "phi"),
    NamingConvention.IMAGINARY_UNIT: ("i", "j"),
}
DOMAIN_CASES = {
    default_domains.match_count: ("$2 n = x + 1$", "n", "x"),
    default_domains.match_probability: ("$2 P(A) = 2 f(A)$", "P(A)", "f(A)"),
    default_domains.match_distribution_parameter: (r"$X \sim N(\mu, v)$, $2 v = 2 \mu$", "v", "mu"),
    default_domains.match_scale: (r"$2 \sigma = x + 1$", "sigma", "x"),
    default_domains.match_even_powers: ("$2 u^2 = x^2 + x$", "u", "x"),
}


@pytest.mark.parametrize("cue", Cue)
def test_cue_matches_only_its_phrases(cue):
    assert [cue in detect_cues(words, words) for words in CUE_CASES[cue]] == [True, False]


def test_matrix_cue_matches_entire_word():
    assert has_matrix_cue("Two matrices")
    assert not has_matrix_cue(r"\begin{pmatrix}")


@pytest.mark.parametrize("convention", NamingConvention)
def test_naming_convention_matches_only_its_names(convention):
    assert [convention.matches_symbol(Symbol(name)) for name in NAMING_CASES[convention]] == [True, False]


@pytest.mark.parametrize("rule", default_domains.DOMAIN_RULES)
def test_domain_rule_matches_only_its_variables(rule):
    text, *names = DOMAIN_CASES[rule]
    (item,) = load_text(text)
    interpretation = get_default_interpretation(item.document, item.step)
    assert [rule(Symbol(name), interpretation) is not None for name in names] == [True, False]


def test_stated_count_needs_closed_integer_bound():
    assert is_stated_count(Symbol("n"), Interval(S.One, oo, is_lower_closed=True))
    assert not is_stated_count(Symbol("n"), positive)


def test_chain_values_omit_intermediate_steps():
    assert select_chain_values("edcba") == list("eba")
    assert select_chain_values("cba") == list("cba")


def test_normal_density_is_redefinable_unless_it_takes_variance():
    assert len(load_text(r"$\mathcal{N}(x; m, s^2) = x m s$")) == 1
    assert load_text(r"$\mathcal{N}(x; m, t) = x m t$") == []


def test_reserved_function_name_is_never_multiplier():
    (call,), (product,) = (load_text(rf"$2 {name} = 2 {name}(x + 1)$") for name in (r"\Gamma", r"\Theta"))
    assert call.claim.relation.sides[1].atoms(Symbol) == {Symbol("x")}
    assert product.claim.relation.sides[1].atoms(Symbol) == {Symbol("x"), Symbol("Theta")}
