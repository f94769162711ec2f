import pytest
from sympy import (
    BlockDiagMatrix,
    BlockMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    Dummy,
    HadamardPower,
    HadamardProduct,
    Identity,
    ImmutableMatrix,
    Inverse,
    KroneckerProduct,
    Limit,
    MatAdd,
    MatMul,
    MatPow,
    MatrixSymbol,
    OneMatrix,
    Sum,
    Trace,
    Transpose,
    ZeroMatrix,
    symbols,
)

from poolproof.claims.notation import format_expression, typeset_expression
from poolproof.execution.serialization import deserialize_value, serialize_value
from poolproof.reporting.html.line_breaking import lay_out_formula

n, p, s, t = symbols("n p s t")
A, B = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
X, x = MatrixSymbol("X", n, p), MatrixSymbol("x", n, 1)

CASES = [
    (
        MatAdd(MatMul(s, Identity(n)), MatMul(t, OneMatrix(n, n))),
        "s*Identity(n) + t*OneMatrix(n, n)",
        r"s \mathbf{I}_{n} + t \mathbf{1}_{n \times n}",
    ),
    (ZeroMatrix(n + p, 1), "ZeroMatrix(n + p, 1)", r"\mathbf{0}_{\left(n + p\right) \times 1}"),
    (MatAdd(B, MatMul(-2, B, A)), "B - 2*B*A", "B - 2 B A"),
    (MatAdd(B, MatMul(-1, MatAdd(B, A))), "B - (B + A)", r"B - \left(B + A\right)"),
    (MatMul(-1, Inverse(A), A), "-Inverse(A)*A", "-{A}^{-1} A"),
    (MatMul(-s - t, A), "(-s - t)*A", r"\left(- s - t\right) A"),
    (MatMul(A, -2, B), "A*(-2)*B", r"A \left(-2\right) B"),
    (MatMul(2, 3, B), "2*3*B", r"2 \cdot 3 B"),
    (Transpose(MatMul(B, A)), "(B*A).T", r"\left(B A\right)^{\mathsf{T}}"),
    (Transpose(Inverse(A)), "Inverse(A).T", r"\left({A}^{-1}\right)^{\mathsf{T}}"),
    (MatPow(Transpose(A), 2), "A.T**2", r"\left({A}^{\mathsf{T}}\right)^{2}"),
    (
        MatMul(KroneckerProduct(B, A), KroneckerProduct(A, MatMul(B, A))),
        "KroneckerProduct(B, A)*KroneckerProduct(A, B*A)",
        r"\left(B \otimes A\right) \left(A \otimes \left(B A\right)\right)",
    ),
    (HadamardProduct(B, MatAdd(B, A)), "HadamardProduct(B, B + A)", r"B \odot \left(B + A\right)"),
    (HadamardPower(A, 2), "HadamardPower(A, 2)", r"{A}^{\odot 2}"),
    (DiagMatrix(x), "DiagMatrix(x)", r"\operatorname{diag}\left(x\right)"),
    (BlockDiagMatrix(B, A), "BlockDiagMatrix(B, A)", r"\operatorname{blockdiag}\left(B, A\right)"),
    (BlockMatrix([[A, X]]), "BlockMatrix([[A, X]])", r"\left[\begin{matrix}{A} & {X}\end{matrix}\right]"),
    (ImmutableMatrix([1, -t]), "Matrix([[1], [-t]])", r"\left[\begin{matrix}{1} \\ {- t}\end{matrix}\right]"),
    (A[1:, :2], "A[1:, :2]", r"{A}_{1:n,\,0:2}"),
    (Determinant(A), "Determinant(A)", r"\operatorname{det}\left(A\right)"),
    (Derivative(Trace(A), A), "Derivative(Trace(A), A)", r"\frac{d}{d A} \operatorname{tr}\left(A \right)"),
    (MatMul(Limit(t, t, 0), A), "Limit(t, t, 0, dir='+')*A", r"\left(\lim_{t \to 0^+} t\right) A"),
    ((A * X)[s, 1], "(A*X)[s, 1]", r"\left(A X\right)_{s,1}"),
    ((X.T * A * X)[s, t], "(X.T*A*X)[s, t]", r"\left({X}^{\mathsf{T}} A X\right)_{s,t}"),
    ((x.T * A * x)[0, 0], "(x.T*A*x)[0, 0]", r"\left({x}^{\mathsf{T}} A x\right)_{0,0}"),
]


@pytest.mark.parametrize(("expr", "text", "latex"), CASES, ids=[text for _, text, _ in CASES])
def test_matrix_expression_prints_as_written(expr, text, latex):
    assert format_expression(expr) == text
    assert typeset_expression(expr) == latex
    assert lay_out_formula(latex) is not None


@pytest.mark.parametrize(("expr", "text"), [case[:2] for case in CASES], ids=[text for _, text, _ in CASES])
def test_matrix_expression_survives_pickling(expr, text):
    assert format_expression(deserialize_value(serialize_value(expr))) == text


def test_dummy_index_gets_unused_name():
    index, i = Dummy("i_1"), symbols("i")
    expr = Sum(A[i, index] ** 3, (index, 0, 2))
    assert format_expression(expr) == "Sum(A[i, j]**3, (j, 0, 2))"
    assert typeset_expression(expr).startswith(r"\sum_{j=0}")


def test_wide_block_matrix_keeps_its_table():
    wide_block = MatMul(*[Inverse(MatAdd(A, B)), A] * 6)
    layout = lay_out_formula(typeset_expression(BlockMatrix([[wide_block, A], [B, wide_block]])))
    [segment] = layout.segments
    assert (segment.count("<mtd>"), segment.count("#1"), len(layout.definitions)) == (4, 2, 1)
