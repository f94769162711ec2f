"""Macros, groups, conditionals and the constructs that contain math."""

import json

import pytest
from document_helpers import check_text, get_verdicts, load_text

from poolproof.latex.extraction.preprocessor import preprocess_document
from poolproof.latex.extraction.scanner import scan_segments
from poolproof.latex.parsing.macros import expand_macros


@pytest.fixture
def expand_formulas(tmp_path):
    def expand(text, name="paper.tex"):
        path = tmp_path / name
        path.write_text(text)
        spans = scan_segments(preprocess_document(path).segments)
        expansions = [expand_macros(span.text, span.macros) for span in spans]
        return ["".join(lexeme.text for lexeme in lexemes).replace(" ", "") for lexemes in expansions]

    return expand


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (r"\newcommand{\sq}[1]{#1^2} $\sq{ab}$", "ab^2"),
        (r"\newcommand{\p}[2][2]{#2^#1} $\p{x}+\p [3]{y}$", "x^2+y^3"),
        (r"\def\a{\b\b}\def\b{x} $\a$", "xx"),
        (r"\def\1{x} $\1$", "x"),
        (r"\DeclareMathOperator*{\tr}{tr} $\tr$", r"\operatorname{tr}"),
        (r"\DeclarePairedDelimiter\abs{|}{|} $\abs*{x}$ $\abs[\big]{y}$", r"\left|x\right| \left|y\right|"),
        (r"\NewDocumentCommand{\p}{O{2} m}{#2^#1} $\p{x}$", "x^2"),
        ("\\newcommand{\\a}{% }\n  1%\n} $\\a$", "1"),
        (r"\def\a{1}\providecommand{\a}{2}\providecommand{\b}{3} $\a\b$", "13"),
        (r"\providecommand{\ln}{2} $\ln$", r"\ln"),
        (r"\def\a{1} $\a$ \renewcommand{\a}{2} $\a$", "1 2"),
        (r"\def\a{1} {\def\a{2} $\a$} $\a$", "2 1"),
        (r"\def\a{1} \begin{proof}\def\a{2} $\a$\end{proof} $\a$", "2 1"),
        (r"\def\a{1} {\def\a{3}\gdef\a{2}} $\a$", "2"),
        (r"\def\a{1}\let\b=\a\def\a{2} $\a\b$", "21"),
        (r"\let\old\phi \let\phi\varphi \let\varphi\old $\phi\varphi$", r"\varphi\phi"),
        (r"\def\a{1}\newcommand{\unused}{\def\a{2} $3$} $\a$", "1"),
        (r"\iffalse $1$ \ifx\a\b $2$ \else $3$ \fi \fill $4$ \else $5$ \fi $6$", "5 6"),
        (r"\iftrue \def\a{1} \else \def\a{2} \fi $\a \iff b$", r"1\iffb"),
        (r"\newif\iflong \iflong $1$ \fi \longtrue \iflong $2$ \else $3$ \fi", "2"),
        (r"\def\a{1} \ifx\a\undefined \def\a{2} \fi \ifdefined\b \else \def\b{3} \fi $\a\b$", "13"),
        (r"\def\v{0} \ifnum\v=1 $1$ \else $2$ \fi \ifpdf $3$ \else $4$ \fi", "2 3 4"),
        (r"\def\be{\begin{equation}}\let\ee\relax\def\ee{\end{equation}} \be 1 \ee", "1"),
        (r"\def\ba#1\ea{\begin{align}#1\end{align}} \ba 1 \ea", "1"),
        (r"\newcommand{\eq}[1]{\[#1\]}\newcommand{\wrap}[1]{\eq{#1+1}} \wrap{x}", "x+1"),
        (r"\newenvironment{eqn}[1]{\begin{align}#1}{\end{align}} \begin{eqn}{a}b\end{eqn}", "ab"),
        (r"\let\old\left \renewcommand{\left}{\mathopen{}\old} $\left($", r"\left("),
        (r"\ifpdf \endinput \fi $1$ \endinput $2$", "1"),
        (r"\newcommand{\hide}[1]{} \hide{$1$} \ensuremath{2}", "2"),
        (r"\begin{IEEEeqnarray*}{rCl}1\end{IEEEeqnarray*} \begin{dmath}[label=a]2\end{dmath}", "1 2"),
        (r"\href{a%20b}{$1$} \verb|%| $2$ \lstinline!$3$!", "1 2"),
        ("\\begin{verbatim}\n\\end{document}\\def\\a{1}\n\\end{verbatim} $\\a$", r"\a"),
    ],
)
def test_preprocessor_follows_tex(expand_formulas, text, expected):
    assert expand_formulas(text) == expected.split()


@pytest.mark.parametrize(
    "text",
    [
        r"\ifpdf \def\a{1} \else \def\a{2} \fi $\a + 1 = 3$",
        r"\def\a(#1){#1} $\a(1) + 1 = 3$",
        r"\def\b{2}\edef\a{\b}\def\b{1} $\a + 1 = 3$",
        r"\def\a{\a\a\let\b\c} \a",
        r"\iffalse $1 + 1 = 2$",
        b"$1 + \xe9 = 3$",
    ],
)
def test_uncertain_expansion_is_unread(text):
    assert get_verdicts(text, "paper.tex") == "unread"


def test_invalid_byte_in_prose_is_ignored():
    assert all(check_text(b"Caf\xe9: $1 + 1 = 2$"))
    assert len(load_text(b"Caf\xe9: $1 + 1 = 2$")) == 1


def test_macro_argument_keeps_its_lines():
    text = "\\newcommand{\\eq}[1]{\\begin{align}\n#1\n\\end{align}}\n\\eq{\n1 + 1 &= 2 % a\n\\\\ &= 3 - 1}"
    assert [item.line for item in load_text(text, "paper.tex")] == [5, 6]


@pytest.mark.parametrize(
    "text",
    [
        "Thus {math}`1 + 1 = 2`.",
        "```{math}\n:label: a\n1 + 1 = 2\n```",
        "```{math} 1 + 1 = 2\n```",
        ":::{math}\nx\n\n1 + 1 = 2\n:::",
        "````{prf:theorem}\n:label: a\n```python\n$1 = 2$\n```\n```{math}\n1 + 1 = 2\n```\n````",
        "::: {.callout-note}\n```{r}\na$b = c$d\n```\n$1 + 1 = 2$\n:::",
        "!!! note\n\n    Thus $1 + 1 = 2$.\n\n        $1 = 2$",
        "Text[^a]\n\n[^a]: First.\n\n    Then $1 + 1 = 2$.",
        "```{=latex}\n% $1 = 2$\n\\[1 + 1 = 2\\]\n```",
        "$$\n\n    1 + 1 = 2\n$$",
        "`\\def\\a{2}` $\\def\\b{1}$ \\providecommand{\\a}{1}\n\n$\\a + \\b = 2$ % 1 + 1 = 2",
        "---\nheader-includes:\n  - \\def\\a{1}\nmath:\n  '\\b': '#1'\n---\n$\\a + \\b{1} = 2$ 1 + 1 = 2",
    ],
)
def test_markdown_construct_is_read_at_its_line(text):
    (item,) = load_text(text)
    assert "1 + 1 = 2" in text.split("\n")[item.line - 1]
    assert repr(item.claim) == "2 = 2"


def test_notebook_front_matter_is_only_in_first_cell():
    cell = {"cell_type": "markdown", "source": "---\ntitle: $1 + 1 = 2$\n---"}
    assert len(load_text(json.dumps({"cells": [cell, cell]}), "notes.ipynb")) == 1
