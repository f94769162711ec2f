"""Which definitions apply to a step, which evidence counts, and which relations are declarations."""

import pytest
from document_helpers import get_verdicts

from poolproof.latex.pipeline import read_document

SWAPPED = "$(a + b) a = a^2 + b^2$"
RAMP = r"The density is $h(t) = 3 t^2$ for $0 < t < 1$. Then "


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"{SWAPPED}, where $b = a$.", "tested"),
        (f"{SWAPPED}. Here $b = a$.", "tested"),
        (f"{SWAPPED}, and therefore $b = a$.", "undecided"),
        (f"{SWAPPED}.\n\n# Symmetry\n\nNow $b = a$.", "suspect"),
        (f"{SWAPPED}, with equality only if $b = a$.", "undecided"),
        (r"$$p_J(t) = 2 t$$ In the new parameter, $$2 p_J(u) = u$$", "undecided"),
        (f"If $b = a$, then {SWAPPED}.", "tested"),
        (f"If $b = a$, it is simple.\n\nIn general, {SWAPPED}.", "undecided"),
        ("Define $h(t) = 5 t$.\n\n# Next\n\n$h(x + y) - h(x) = 5 y$", "tested"),
        ("For example, $h(t) = 5 t$.\n\n# Next\n\n$h(x + y) - h(x) = h(y)$", "undecided"),
        ("Define $h(t) = 5 t$. For any function $h$, we have $h(x + y) - h(x) = h(y)$.", "undecided"),
        ("$$E[X] = 1/2 + 1/4$$\n\n# Next\n\n$2 E[X] = 0$", "undecided undecided"),
        ("Drop each $j$ such that $w(j) = 0$. Then $2 w(j) > 0$.", "undecided"),
    ],
)
def test_definition_applies_only_in_its_scope(text, expected):
    assert get_verdicts(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("With $a = b$, we get $5 (a - b) = a - b$.", "undecided"),
        ("With $q = 1 - p$, we get $p + q = 1$.", "proved"),
        (r"$\binom{n}{j} x = \binom{n}{j} x^2$", "suspect"),
    ],
)
def test_degenerate_evidence_does_not_count(text, expected):
    assert get_verdicts(text) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (r"$\int_0^1 h(t) dt = 1$", "proved"),
        (r"$\int_0^1 h(t) dt = 2$", "refuted"),
        (r"$\int_0^\infty h(t) dt = 1$", "undecided"),
        (r"$\int_0^2 h(s) ds = 8$", "undecided"),
        ("$h(2) = 0$", "undecided"),
    ],
)
def test_function_is_unknown_outside_its_support(step, expected):
    assert get_verdicts(RAMP + step) == expected


@pytest.mark.parametrize(
    ("prose", "expected"),
    [
        ("It is not difficult to show that", "suspect"),
        ("Since the order does not matter,", "suspect"),
        ("The square root gives", "suspect"),
        ("It is not true that", "undecided"),
        ("We cannot claim that, in general,", "undecided"),
    ],
)
def test_cue_word_counts_only_if_it_governs_formula(prose, expected):
    assert get_verdicts(f"{prose} $(x + 2)^2 = x^2 + 4$.") == expected


def test_expectation_is_not_factor():
    assert get_verdicts(r"$E_0 (x + y)^2 - E_0 x^2 = E_0 y^2 + 2 x y E_0$") == "undecided"


def test_mutually_recursive_definitions_terminate():
    definitions = r"$u_j = v_j + \sum_{i=1}^n v_i$ and $v_j = u_j - \sum_{i=1}^n u_i / (n + 1)$."
    assert get_verdicts(definitions + r" $\sum_{j=1}^n 2 u_j = 3 \sum_{j=1}^n u_j$") == "suspect"


@pytest.mark.parametrize(
    ("text", "kinds", "step_count"),
    [
        ("Take $f(x) = 2 x$, $t = 1$ and $0 < p < 1$.", "definition setting condition condition", 0),
        (r"The data are $D = \{ y \mid y \in S \}$.", "definition", 0),
        ("We write $P(A) + 1 := 2 w$.", "definition", 0),
        (r"If $p + q = 1$ and if $A \subset B$, stop.", "condition condition", 0),
        ("$$a = x + 1$$\n\n# Next\n\nNow $a > 0$ and $a = 3$.", "definition condition setting", 0),
        ("$$a = x + 1$$\n\nThus $a > 0$.", "definition", 1),
        (r"We write $\approx$ for it.", "", 0),
        ("$$E[X Y] = E[E[X Y|Y]] = E[Y E[X|Y]]$$", "", 2),
        ("$$h = (x + 1)^2 = x^2 + 2 x + 1$$", "definition", 1),
    ],
)
def test_relation_is_step_or_declaration(tmp_path, text, kinds, step_count):
    path = tmp_path / "notes.md"
    path.write_text(text)
    document = read_document(path)
    assert " ".join(declaration.kind for declaration in document.declarations) == kinds
    assert len(document.steps) == step_count
