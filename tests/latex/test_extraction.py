"""Finding the math in each kind of file, however it was saved."""

import json

import pytest
from document_helpers import check_text, get_verdicts, load_text

from poolproof import InvalidInput

SQUARE = r"(a + b)^2 = a^2 + 2 a b + b^2"


def get_sources(items):
    return [(item.line, item.source) for item in items]


def get_claims(items):
    return [(item.line, repr(item.claim)) for item in items]


def test_scanner_ignores_code_front_matter_and_prices():
    text = (
        "---\ntitle: $1 + 1 = 3$\n---\n\n"
        "It costs $5, or $6 with `$2 + 2 = 5$` and \\$7.\n\n"
        "```python\nx = '$1 + 2 = 4$'\n```\n\n"
        "    $1 + 3 = 5$\n\n"
        "<!-- $1 + 4 = 6$ -->\n\n"
        "For $20 you learn that $2 + 3 = 5$.\n"
    )
    assert get_sources(load_text(text)) == [(15, "2 + 3 = 5")]


@pytest.mark.parametrize(
    "text",
    [
        f"${SQUARE}$",
        f"$ {SQUARE} $",
        f"$${SQUARE}$$",
        rf"\({SQUARE}\)",
        rf"\[{SQUARE}\]",
        f"$`{SQUARE}`$",
        f"```math\n{SQUARE}\n```",
        f"> $$\n> {SQUARE}\n> $$",
        f"1. Item\n\n    $$\n    {SQUARE}\n    $$ {{#eq-square}}",
        rf"\begin{{equation*}} {SQUARE} \label{{a+b=c}} \end{{equation*}}",
    ],
)
def test_scanner_reads_each_delimiter(text):
    assert [item.source for item in load_text(text)] == [SQUARE]


def test_step_line_is_that_of_its_operator():
    items = load_text(
        "$$\n\\begin{split}\n(x+1)^2\n&= (x+1) \\cdot \\\\\n&\\hphantom{=} (x+1) \\\\\n"
        "&\\overset{\\eqref{a}}{=} x^2 \\\\\n&\\quad + 2x + 1 = 1 + 2x + x^2 \\; .\n\\end{split}\n$$"
    )
    assert [item.line for item in items] == [4, 6, 7]
    assert all(item.claim is not None and not item.declared for item in items)


def test_steps_on_one_line_have_distinct_ids():
    assert [item.id.rsplit(":")[-1] for item in load_text("$1 + 1 = 2 < 3$")] == ["1", "1.2"]


def test_latex_file_with_macros_comments_and_verbatim():
    text = r"""\documentclass{article}
\newcommand{\sq}[1]{\left(#1\right)^2}
\newcommand\half{\frac{1}{2}}
\newcommand{\pow}[2][2]{#2^{#1}}
\def\e{\mathrm{e}}
\DeclareMathOperator{\erf}{erf}
\begin{document}
% $1 = 2$
\begin{verbatim} $1 = 3$ \end{verbatim} \verb|$1 = 4$| costs \$5, or 5\%.
\begin{align}
\sq{x + \half} &= \pow{x} + x + \pow[2]{\left(\half\right)} % = 7
\\[2pt] &= x^2 + x + \half
\end{align}
and $\erf(-x) \e^0 = -\erf(x)$.
\end{document}
$1 = 5$
"""
    assert get_verdicts(text, "paper.tex") == "tested suspect tested"


def test_notebook_lines_are_those_of_the_file():
    cells = [
        {"cell_type": "code", "source": ["'$1 + 1 = 3$'\n", "Then $f(2) = 4$."], "outputs": []},
        {"cell_type": "markdown", "source": "Let $f(x) = x^2$."},
        {"cell_type": "markdown", "source": ["# Title\n", "Then $f(3) = 9$."]},
    ]
    text = json.dumps({"cells": cells, "nbformat": 4}, indent=1)
    (item,) = load_text(text, "notes.ipynb")
    assert "f(3) = 9" in text.splitlines()[item.line - 1]
    assert repr(item.claim) == "9 = 9"


CLEAN = "Take $\\theta > 0$.\n\n$$\n\\theta^2 - 1 \\le \\theta^2 \\cdot 2\n$$\n"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\\theta", "θ").replace("\\le", "≤").replace("-", "−").replace("\\cdot", "×"),
        CLEAN.replace("\\theta^2", "𝜃²"),
        CLEAN.replace(" - ", "\\,-\\;\\!").replace(" \\le ", " \\quad \\leq ~ "),
        CLEAN.replace(" ", "\u00a0"),
    ],
)
def test_reader_normalizes_encoding_and_spacing(saved):
    assert (
        get_claims(load_text(saved))
        == get_claims(load_text(CLEAN))
        == [(4, "-1 + theta**2 ≤ 2*theta**2 for theta > 0")]
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.md", "$1 = 1$".encode("utf-16-le"), "a.md:1: a NUL byte"),
        ("a.md", "text\n\n$$\n1 = 1\n", r"a.md:3: \$\$ is never closed"),
        ("a.md", "$$\n1 = 1\n\nAnd so we have\n\n$$\n2 = 2\n$$", r"a.md:1: \$\$ is never closed"),
        ("a.tex", "\n\\begin{align} 1 &= 1", "a.tex:2: .* is never closed"),
        ("a.md", "\n<!-- poolproof chek $1 = 1$ -->", "a.md:2: cannot read the comment"),
        ("a.md", "<!-- poolproof for t > 0 -->", "a.md:1: cannot read the comment"),
        ("a.md", "<!-- poolproof for $t > $ -->", "a.md:1: cannot read the comment"),
        ("a.md", "<!-- poolproof let $1 + 1 = 2$ -->", "a.md:1: .*let takes a definition"),
        ("a.md", "<!-- poolproof check $x + 1$ -->", "a.md:1: .*needs a relation"),
        ("a.md", "<!-- poolproof skip\n$1 = 2$", "a.md:1: the comment is never closed"),
        ("a.md", "<!-- poolproof skip -->", "a.md:1: .*no formula after it"),
        ("a.ipynb", '{\n"cells": [', "a.ipynb:2: not a notebook"),
        ("a.ipynb", "[]", "a.ipynb:1: not a notebook"),
        pytest.param("a.md", "x" * 5_000_001, "larger than 5 MB", id="large"),
    ],
)
def test_malformed_file_error_has_location(name, content, message):
    with pytest.raises(InvalidInput, match=message):
        load_text(content, name)


def test_unclosed_dollar_affects_only_its_span():
    text = "Here $x + 1 = 2 and then we have $2 + 2 = 4$.\n\nAlso $3 + 3 = 6$."
    assert [item.line for item in load_text(text)] == [1, 1, 3]
    unclosed, *others = check_text(text)
    assert unclosed.verdict == "unread"
    assert "never closed" in unclosed.reason
    assert all(others)


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("9^{9^{9^9}} = 1", "too large"),
        ("(10^{10})! = 1", "too large"),
        (r"\Gamma(10^{10}) = 1", "too large"),
        (r"e^{e^{e^{e^{9}}}} = 1", "too large"),
        (r"\exp(10^{9} \ln 9) = 1", "too large"),
        (r"((9^{999})^{999})^{999} = 1", "too large"),
        (r"\left[ 9^{9^x} \right]_0^{99} = 1", "too large"),
        ("1 = " + "7" * 5000, "too large"),
        ("(" * 500 + "1" + ")" * 500 + " = 1", "nested more than"),
        (r"\sqrt" * 2000 + "1 = 1", "nested more than"),
        (r"\ln" * 2000 + "1 = 1", "nested more than"),
        ("1 + " * 20_000 + "1 = 1", "longer than"),
        (r"\def\a{\a} \a = 1", "macro expansions"),
        (r"\def\a#1{\a{#1#1}} \a x = 1", "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_formula_exceeding_limit_is_unread(formula, reason):
    (result,) = check_text(f"$${formula}$$")
    assert result.verdict == "unread"
    assert reason in result.reason


def test_exponential_definition_expansion_is_unread():
    chain = "\n\n".join(f"$a_{{{k + 1}}} = \\sin(a_{{{k}}}) + \\cos(a_{{{k}}})$" for k in range(40))
    assert check_text(chain + "\n\n$2 a_{40} = a_{40} + 1$")[-1].verdict == "unread"


def test_text_is_never_executed(tmp_path):
    marker = tmp_path / "ran"
    assert get_verdicts(f"$__import__('pathlib').Path('{marker}').touch() = 1$") == "unread"
    assert not marker.exists()
