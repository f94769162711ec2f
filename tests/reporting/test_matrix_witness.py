from xml.etree.ElementTree import fromstring

import pytest
from sympy import ImmutableMatrix, Integer, Rational

from poolproof import Result, Verdict
from poolproof.claims.matrix_display import format_matrix_rows, typeset_matrix
from poolproof.claims.results import ReasonCode
from poolproof.execution.serialization import deserialize_value, serialize_value
from poolproof.reporting.html.line_breaking import lay_out_formula

WITNESS = {"n": Integer(2), "A_1": ImmutableMatrix([[1, -20], [Rational(1, 3), 4]])}
RESULT = Result(Verdict.REFUTED, "why", witness=WITNESS, reason_code=ReasonCode.RELATION_FAILS)
MODULE = """
from sympy import MatrixSymbol, Symbol
from poolproof import matrix, natural

n = Symbol("n")
A = MatrixSymbol("A", n, n)
is_symmetric = claim(equal(A, A.T), over={n: natural, A: matrix(real)})
"""


def test_result_text_aligns_matrix_rows():
    assert str(RESULT).splitlines()[1:4] == ["    n = 2", "    A_1 = [  1  -20]", "          [1/3    4]"]
    assert "A_1 = [[1, -20], [1/3, 4]]" in repr(RESULT)


def test_notebook_typesets_matrix():
    assert r"\mathtt{A\_1} = \left[\begin{matrix}{1} & {-20} \\ {\frac{1}{3}} & {4}" in RESULT._repr_latex_()


def test_result_survives_pickling():
    assert deserialize_value(serialize_value(RESULT)) == RESULT


@pytest.mark.parametrize(("row_count", "is_elided"), [(8, False), (9, True), (100, True)])
def test_large_matrix_is_elided(row_count, is_elided):
    matrix = ImmutableMatrix(row_count, row_count, lambda row, column: row * row_count + column)
    rows = [line.strip("[]").split() for line in format_matrix_rows(matrix)]
    assert [len(row) for row in rows] == [8] * 8
    assert (rows[0][0], rows[-1][-1]) == ("0", str(row_count**2 - 1))
    assert ("..." in rows[0]) is is_elided
    assert ("⋱" in "".join(lay_out_formula(typeset_matrix(matrix)).segments)) is is_elided


@pytest.mark.slow
def test_every_report_shows_matrix_witness(build_report, tmp_path):
    junit_path = tmp_path / "junit.xml"
    report = build_report(
        {"square.py": MODULE}, "--junit", str(junit_path), "--at", "n=2", "--at", "A=[[1, 20], [3, 4]]"
    )
    article = report.articles["is_symmetric"]
    assert [report.get_text(cell) for cell in article.iter("mtd")] == ["1", "20", "3", "4"]
    assert article.find(".//figure") is None
    details = fromstring(junit_path.read_text("utf-8")).find(".//failure").text
    assert "            A = [1  20]\n                [3   4]\n" in details
    assert "'A=[[1, 20], [3, 4]]'" in details
