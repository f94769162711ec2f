import pytest
from document_helpers import check_text

from poolproof import Verdict

GENERAL = "For matrices $A$, $B$ and $C$ and vectors $x$ and $y$,"
# The prose, an identity, a part of it, and a replacement that makes it false.
IDENTITIES = {
    "transpose": (GENERAL, r"(AB)^T = B^T A^T", "B^T A^T", "A^T B^T"),
    "inverse transpose": (GENERAL, r"(AB)^{-T} = A^{-T} B^{-T}", "A^{-T} B^{-T}", "B^{-T} A^{-T}"),
    "distribution": (GENERAL, r"A(B + C) = AB + AC", "AC", "CA"),
    "trace": (GENERAL, r"x^\top A y = \operatorname{tr}(A y x^\top)", "(A y", "(2 A y"),
    "determinant": (GENERAL, r"\det(AB) = |A| |B|", "|A| |B|", "|A| + |B|"),
    "norm": (GENERAL, r"\|x - y\|^2 = x^T x - 2 x^T y + ||y||^2", "- 2", "+ 2"),
    "inner scalar": (GENERAL, r"x^T y A x = A x y^T x", "= A", "= 2 A"),
    "kronecker": (GENERAL, r"(A \otimes B)^T = A^T \otimes B^T", r"A^T \otimes B^T", r"B^T \otimes A^T"),
    "hadamard": (GENERAL, r"x \odot y = \mathrm{diag}(x) y", "= ", "= -"),
    "vec": (GENERAL, r"\mathrm{vec}(ABC) = (C^T \otimes A) \mathrm{vec}(B)", "= (", "= 2 ("),
    "gradient": (GENERAL, r"\nabla_A \mathrm{tr}(A^{-1} B) = -A^{-T} B^T A^{-T}", "-A", "A"),
    "fraction": (GENERAL, r"\frac{\partial x^T A x}{\partial x} = (A + A^T) x", "+", "-"),
    "blocks": (
        GENERAL,
        r"\begin{pmatrix} A & 0 \\ 0 & B \end{pmatrix} \begin{pmatrix} x \\ y \end{pmatrix}"
        r" = \begin{pmatrix} A x \\ B y \end{pmatrix}",
        "B y",
        "2 B y",
    ),
    "entries": (
        "We have",
        r"\begin{bmatrix} 1 & 2 \\ 0 & 1 \end{bmatrix}^2 = \begin{bmatrix} 1 & 4 \\ 0 & 1 \end{bmatrix}",
        "4",
        "3",
    ),
    "stated shape": (
        r"Let $X \in \mathbb{R}^{n \times p}$. Let $c > 0$. Then",
        r"\det(I_n + c X X^T) = \det(I_p + c X^T X)",
        "I_p + c",
        "I_p - c",
    ),
    "symmetric": ("Let $S$ be a symmetric matrix. Then", r"u^T S v + v^T S u = 2 u^T S v", "2", "3"),
    "indexed vectors": (
        "We have",
        r"\sum_{i=1}^N \mathbf{x}_i^T \mathbf{y}_i = \mathrm{Tr}(\sum_{j=1}^N \mathbf{y}_j \mathbf{x}_j^T)",
        r"= \mathrm",
        r"= 2 \mathrm",
    ),
    "definition": (
        r"Define $\mathbf{r} = \mathbf{y} - \mathbf{m}$. Then",
        r"\mathbf{r}^T \mathbf{y} = \mathbf{y}^T \mathbf{y} - \mathbf{m}^T \mathbf{y}",
        "-",
        "+",
    ),
    "proportionality": (
        r"As a function of $\mathbf{x}$,",
        r"\exp(-\|\mathbf{x} - \mathbf{m}\|^2)"
        r" \propto \exp(2 \mathbf{m}^T \mathbf{x} - \mathbf{x}^T \mathbf{x})",
        "(2",
        "(3",
    ),
    "ones": (GENERAL, r"1_n^T (x + y) = x^T 1_n + y^T 1_n", "+ y^T", "- y^T"),
    "scaled definition": (
        r"Define $c \mathbf{m} = \mathbf{u} + \mathbf{v}$. Then",
        r"c^2 \mathbf{m}^T \mathbf{u} = c \mathbf{u}^T \mathbf{u} + c \mathbf{v}^T \mathbf{u}",
        "+ c",
        "- c",
    ),
    "normal density": (
        "We have",
        r"2 \mathcal{N}(\mathbf{x} \mid \mathbf{m}, \Sigma) = 2 |2 \pi \Sigma|^{-1/2}"
        r" \exp(-\frac12 (\mathbf{x} - \mathbf{m})^T \Sigma^{-1} (\mathbf{x} - \mathbf{m}))",
        r"\frac12",
        r"\frac13",
    ),
}


def check_formula(prose, formula):
    return check_text(f"{prose}\n\n$$\n{formula}\n$$\n")[-1]


@pytest.mark.parametrize("name", IDENTITIES)
def test_identity_passes(name):
    prose, formula, _, _ = IDENTITIES[name]
    result = check_formula(prose, formula)
    assert result.verdict.holds, result.reason


@pytest.mark.slow
@pytest.mark.parametrize("name", IDENTITIES)
def test_false_identity_raises_alarm(name):
    prose, formula, original, replacement = IDENTITIES[name]
    result = check_formula(prose, formula.replace(original, replacement))
    assert result.verdict.is_failure, result.reason


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("We have", r"X^T X \beta = X^T y"),
        ("We have", r"Q^T Q = I"),
        ("We have", r"\Sigma_{12}^T = \Sigma_{12}"),
        ("We have", r"\mathbf{A} \mathbf{x} = \lambda \mathbf{x}"),
        ("We have", r"u^T \mathbf{S} v = v^T \mathbf{S} u"),
        ("The matrix $Q$ is orthogonal, so", r"x^T Q^T Q y = x^T y + 0 x^T Q y"),
        ("The matrices $A$ and $B$ commute, so", r"(A + B)^2 = A^2 + 2 A B + B^2"),
        ("This section is about matrices.", r"A B = B A"),
        ("We have", r"|2 \mathbf{A}| = 2^D |\mathbf{A}|"),
    ],
)
def test_conditional_step_is_undecided(prose, formula):
    assert check_formula(prose, formula).verdict is Verdict.UNDECIDED


def test_shapes_that_force_a_scalar_do_not_pass():
    assert (
        check_formula("We have", r"\mathbf{x}^T \mathbf{y} = \mathbf{x} \mathbf{y}^T").verdict
        is Verdict.UNREAD
    )


def test_stated_dimension_is_tied():
    prose = r"In a $D$-dimensional space,"
    assert check_formula(prose, r"|2 \mathbf{A}| = 2^D |\mathbf{A}|").verdict.holds


@pytest.mark.parametrize(
    "prose", ["No matrix is used. For numbers $U$ and $V$,", "A matrix $x$.\n\n# Scalars\n\nWe have"]
)
def test_scalar_capitals_commute(prose):
    assert check_formula(prose, "(U V)^2 = U^2 V^2").verdict.holds
