"""The supported commands and characters, and the token for each."""

import sympy

from poolproof.ir.functions import FUNCTION_TABLE
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind


def _split_words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ",
        """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon
        phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega""".split(),  # noqa: SIM905
        strict=True,
    )
)
UNICODE_SPELLINGS = {character: f"\\{name}" for character, name in GREEK.items()} | {
    "−": "-",
    "–": "-",
    "·": r"\cdot",
    "⋅": r"\cdot",
    "×": r"\times",
    "÷": "/",
    "∕": "/",
    "∗": "*",
    "≤": r"\le",
    "⩽": r"\le",
    "≥": r"\ge",
    "⩾": r"\ge",
    "≠": r"\ne",
    "≈": r"\approx",
    "≡": r"\equiv",
    "→": r"\to",
    "↓": r"\downarrow",
    "↑": r"\uparrow",
    "⇒": r"\implies",
    "⇔": r"\iff",
    "∼": r"\sim",
    "∈": r"\in",
    "⊂": r"\subset",
    "⊆": r"\subset",
    "∝": r"\propto",
    "∀": r"\forall",
    "∣": r"\mid",
    "∞": r"\infty",
    "∑": r"\sum",
    "∏": r"\prod",
    "∫": r"\int",
    "∂": r"\partial",
    "√": r"\surd",
    "ℝ": r"\mathbb{R}",
    "ℕ": r"\mathbb{N}",
    "ℤ": r"\mathbb{Z}",
    "ℓ": r"\ell",
    "…": r"\dots",
    "⋯": r"\dots",
    "′": "'",
    "’": "'",
    "≔": r"\coloneqq",
    "\u200b": " ",
    "\u2060": " ",
    "\ufeff": " ",
    "\xad": " ",
}

FUNCTIONS: dict[str, type] = {
    "min": sympy.Min,
    "max": sympy.Max,
    **{name: spec.function for spec in FUNCTION_TABLE.values() for name in spec.latex_names},
}
INVERSE_FUNCTIONS: dict[type | None, type] = {
    sympy.sin: sympy.asin,
    sympy.cos: sympy.acos,
    sympy.tan: sympy.atan,
    sympy.sinh: sympy.asinh,
    sympy.cosh: sympy.acosh,
    sympy.tanh: sympy.atanh,
    sympy.erf: sympy.erfinv,
    sympy.erfc: sympy.erfcinv,
}
RELATION_SPELLINGS = {
    RelationOperator.EQUAL: r"= \coloneqq \triangleq \eqqcolon",
    RelationOperator.LESS: r"< \lt",
    RelationOperator.GREATER: r"> \gt",
    RelationOperator.AT_MOST: r"\le \leq \leqslant \leqq",
    RelationOperator.AT_LEAST: r"\ge \geq \geqslant \geqq",
    RelationOperator.APPROXIMATELY: r"\approx",
    RelationOperator.NOT_EQUAL: r"\ne \neq",
    RelationOperator.IDENTICAL: r"\equiv",
    RelationOperator.TENDS_TO: r"\to \rightarrow \longrightarrow",
    RelationOperator.DECREASES_TO: r"\downarrow \searrow",
    RelationOperator.INCREASES_TO: r"\uparrow \nearrow",
    RelationOperator.ELEMENT_OF: r"\in",
    RelationOperator.NOT_ELEMENT_OF: r"\notin",
    RelationOperator.SUBSET: r"\subset \subseteq",
    RelationOperator.SUPERSET: r"\supset \supseteq",
    RelationOperator.DISTRIBUTED_AS: r"\sim",
    RelationOperator.PROPORTIONAL: r"\propto",
    RelationOperator.ASYMPTOTIC: r"\simeq \cong \asymp \doteq",
    RelationOperator.MUCH_LESS: r"\ll \lesssim \prec \preceq",
    RelationOperator.MUCH_GREATER: r"\gg \gtrsim \succ \succeq",
}
SPELLINGS: dict[tuple[TokenKind, str], str] = {
    **{(TokenKind.RELATION, operator): spellings for operator, spellings in RELATION_SPELLINGS.items()},
    (TokenKind.PLUS, "+"): "+",
    (TokenKind.MINUS, "-"): "-",
    (TokenKind.TIMES, "*"): r"\cdot \times * \* \ast",
    (TokenKind.SLASH, "/"): r"/ \div",
    (TokenKind.CARET, "^"): "^",
    (TokenKind.UNDERSCORE, "_"): r"_ \_",
    (TokenKind.POSTFIX, "!"): "!",
    (TokenKind.POSTFIX, "'"): "'",
    (TokenKind.SEPARATOR, ","): ",",
    (TokenKind.SEPARATOR, ";"): ";",
    (TokenKind.SEPARATOR, ":"): r": \colon",
    (TokenKind.SEPARATOR, "|"): r"\mid",
    (TokenKind.SEPARATOR, "∩"): r"\cap ∩",
    (TokenKind.SEPARATOR, "∪"): r"\cup ∪",
    (TokenKind.SEPARATOR, "choose"): r"\choose",
    (TokenKind.SEPARATOR, "over"): r"\over",
    (TokenKind.BAR, "|"): r"| \vert",
    (TokenKind.OPEN, "("): "(",
    (TokenKind.CLOSE, ")"): ")",
    (TokenKind.OPEN, "["): r"[ \lbrack",
    (TokenKind.CLOSE, "]"): r"] \rbrack",
    (TokenKind.OPEN, "{"): "{",
    (TokenKind.CLOSE, "}"): "}",
    (TokenKind.OPEN, "⦃"): r"\{ \lbrace",
    (TokenKind.CLOSE, "⦄"): r"\} \rbrace",
    (TokenKind.OPEN, "⟨"): r"\langle",
    (TokenKind.CLOSE, "⟩"): r"\rangle",
    (TokenKind.OPEN, "⌊"): r"\lfloor",
    (TokenKind.CLOSE, "⌋"): r"\rfloor",
    (TokenKind.OPEN, "⌈"): r"\lceil",
    (TokenKind.CLOSE, "⌉"): r"\rceil",
    (TokenKind.BAR, "‖"): r"\| \Vert ‖",
    (TokenKind.OPEN, "‖"): r"\lVert",
    (TokenKind.CLOSE, "‖"): r"\rVert",
    (TokenKind.ARRAY_OPERATOR, "∇"): r"\nabla ∇",
    (TokenKind.ARRAY_OPERATOR, "⊗"): r"\otimes ⊗",
    (TokenKind.ARRAY_OPERATOR, "⊙"): r"\odot \circ ⊙ ∘",
    (TokenKind.OPEN, "|"): r"\lvert",
    (TokenKind.CLOSE, "|"): r"\rvert",
    (TokenKind.FRACTION, "frac"): r"\frac \dfrac \tfrac \cfrac \nicefrac",
    (TokenKind.FRACTION, "binom"): r"\binom \dbinom \tbinom",
    (TokenKind.ROOT, "sqrt"): r"\sqrt",
    (TokenKind.FUNCTION, "sqrt"): r"\surd",
    (TokenKind.OPERATOR, BigOperator.SUM): r"\sum",
    (TokenKind.OPERATOR, BigOperator.PRODUCT): r"\prod",
    (TokenKind.OPERATOR, BigOperator.INTEGRAL): r"\int",
    (TokenKind.OPERATOR, BigOperator.LIMIT): r"\lim",
    (TokenKind.DIFFERENTIAL, "d"): r"\partial \dd",
    (TokenKind.INFINITY, "∞"): r"\infty",
    (TokenKind.ELLIPSIS, "…"): r"\dots \ldots \cdots \dotsb \dotsc \dotsm \dotso",
    (TokenKind.ACCENT, "bar"): r"\bar \overline",
    (TokenKind.ACCENT, "hat"): r"\hat \widehat",
    (TokenKind.ACCENT, "tilde"): r"\tilde \widetilde",
    (TokenKind.ACCENT, "dot"): r"\dot",
    (TokenKind.ACCENT, "check"): r"\check",
    (TokenKind.ACCENT, "breve"): r"\breve",
    (TokenKind.ACCENT, "bold"): r"\mathbf \boldsymbol \bm \vec \pmb",
    (TokenKind.MARK, "·"): r"\bullet",
    (TokenKind.MARK, "*"): r"\star",
    (TokenKind.MARK, "'"): r"\prime",
    (TokenKind.WORD, "T"): r"\top \intercal",
    # A site's MathJax configuration often defines these outside the document.
    **{(TokenKind.WORD, name): f"\\{name}" for name in ("E", "Var", "Cov")},
    (TokenKind.WORD, "Pr"): r"\Pr",
    (TokenKind.WORD, "det"): r"\det",
    (TokenKind.ROW_BREAK, ""): r"\\ \newline \cr",
    (TokenKind.ALIGNMENT, ""): "&",
    (TokenKind.WIDE_SPACE, ""): r"\quad \qquad",
    (TokenKind.PERIOD, "."): ".",
    (TokenKind.TEXT, "so"): r"\Rightarrow \implies \Longrightarrow \therefore",
    (TokenKind.TEXT, "iff"): r"\Leftrightarrow \iff \Longleftrightarrow \Leftarrow",
    (TokenKind.TEXT, "for"): r"\forall",
    (TokenKind.TEXT, "and"): r"\wedge \land",
    **{(TokenKind.FUNCTION, name): f"\\{name}" for name in sorted(FUNCTIONS)},
    **{
        (TokenKind.LETTER, name): f"\\{name}"
        for name in (
            *GREEK.values(),
            "varepsilon",
            "varphi",
            "vartheta",
            "varrho",
            "varsigma",
            "varpi",
            "varkappa",
            "ell",
            "hbar",
        )
    },
}
TOKENS = {spelling: token for token, spellings in SPELLINGS.items() for spelling in spellings.split()}

SPACING = {" ", "\\ ", "\\\n", "~"} | _split_words(
    r"\, \; \: \! \> \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \thinspace "
    r"\enspace \allowbreak \qedhere \middle \mathop \big \Big \bigg \Bigg \bigl \Bigl \biggl \Biggl \bigr "
    r"\Bigr \biggr \Biggr \bigm \Bigm \xspace"
)
IGNORED_COMMANDS = _split_words(
    r"\label \tag \hphantom \vphantom \phantom \hspace \vspace \color \textcolor \eqref \ref"
)
WRAPPER_COMMANDS = _split_words(r"\boxed \cancel \bcancel \ensuremath \lefteqn \smash \mathrel \mathbin")
MATH_FONT_COMMANDS = _split_words(r"\mathrm \operatorname \mathit \mathsf \mathtt")
FONT_SWITCHES = {r"\rm": r"\mathrm", r"\it": r"\mathit", r"\bf": r"\mathbf", r"\cal": r"\mathcal"}
TEXT_COMMANDS = _split_words(r"\text \textrm \textit \textnormal \mbox \intertext")
ALPHABET_SUFFIXES = {r"\mathcal": "cal", r"\mathscr": "scr", r"\mathbb": "bb", r"\mathfrak": "frak"}
LAYOUT_ENVIRONMENTS = _split_words(
    "split aligned align alignat alignedat flalign gather gathered equation eqnarray multline"
)
MATRIX_ENVIRONMENTS = _split_words("pmatrix bmatrix")
CONNECTIVES = _split_words(
    "and or for if where with when as so then otherwise hence thus since i.e. iff on at by"
)
