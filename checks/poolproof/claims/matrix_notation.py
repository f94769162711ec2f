"""Printer mixins for matrix expressions.

SymPy prints a matrix of ones as the scalar 1, sorts the terms of a sum, and can evaluate a product while it
extracts the sign. These methods print the arguments of each node in order.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any

from sympy import (
    Basic,
    BlockDiagMatrix,
    BlockMatrix,
    DiagMatrix,
    Dummy,
    Expr,
    HadamardPower,
    HadamardProduct,
    Identity,
    Inverse,
    KroneckerProduct,
    MatAdd,
    MatMul,
    MatPow,
    MatrixBase,
    MatrixExpr,
    MatrixSlice,
    MatrixSymbol,
    Mul,
    OneMatrix,
    Symbol,
    Transpose,
    ZeroMatrix,
)
from sympy.matrices.expressions.matexpr import MatrixElement
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from poolproof.ir.traversal import OPERATORS, contains_node, get_subexpressions

INDEX_LETTERS = "ijkl"
TEXT_CALL_NODES = (Inverse, KroneckerProduct, HadamardProduct, HadamardPower)
"""SymPy gives them the precedence of an operator, but in text they are calls."""
LATEX_INFIX_NODES = (MatAdd, MatMul, KroneckerProduct, HadamardProduct)


def name_dummy_indices(expr: Basic) -> dict[Dummy, str]:
    """Unused names for the summation indices that SymPy generates for an entry of a product."""
    if not contains_node(expr, MatrixElement):
        return {}
    parts = get_subexpressions(expr)
    used_names = {part.name for part in parts if isinstance(part, Symbol | MatrixSymbol)}
    names = (f"{letter}{suffix or ''}" for suffix in count() for letter in INDEX_LETTERS)
    dummies = [part for part in parts if isinstance(part, Dummy)]
    return dict(zip(dummies, (name for name in names if name not in used_names), strict=False))


def typeset_rows(rows: Iterable[Sequence[str]]) -> str:
    # The braces make a leading minus sign unary.
    body = r" \\ ".join(" & ".join(f"{{{cell}}}" for cell in row) for row in rows)
    return rf"\left[\begin{{matrix}}{body}\end{{matrix}}\right]"


def _split_entry(entry: MatrixElement) -> tuple[Expr, Expr, Expr]:
    """The matrix and its indices. `contract_entries` gives (A*B)[i, j] as row i of A times column j of B."""
    matrix, row, column = entry.args
    if not isinstance(matrix, MatMul):
        return matrix, row, column
    factors = list(matrix.args)
    if row == 0 and (selection := _split_selection(factors[0], axis=0)):
        factors[0], row = selection
    if column == 0 and (selection := _split_selection(factors[-1], axis=1)):
        factors[-1], column = selection
    return MatMul(*factors), row, column


def _split_selection(factor: Expr, axis: int) -> tuple[Expr, Expr] | None:
    """The matrix and the index, if `factor` is one entire row (`axis` 0) or column (`axis` 1) of a matrix."""
    if isinstance(factor, Transpose) and (selection := _split_selection(factor.arg, 1 - axis)):
        return Transpose(selection[0]), selection[1]
    if not isinstance(factor, MatrixSlice):
        return None
    matrix, *ranges = factor.args
    start = ranges[axis][0]
    is_selection = ranges[axis] == (start, start + 1, 1) and ranges[1 - axis] == (
        0,
        matrix.shape[1 - axis],
        1,
    )
    return (matrix, start) if is_selection else None


def _split_sign(term: Expr) -> tuple[bool, list[Expr]]:
    """Whether `term` has a negative coefficient, and its factors without that sign."""
    factors = list(term.args) if isinstance(term, MatMul) else [term]
    first = factors[0]
    if isinstance(first, MatrixExpr) or not first.as_coeff_Mul()[0].is_negative:
        return False, factors
    return True, factors[1:] if first == -1 else [-first, *factors[1:]]


def _join_terms(terms: Sequence[Expr], print_factors: Callable[[list[Expr]], str]) -> str:
    text = ""
    for term in terms:
        is_negative, factors = _split_sign(term)
        if text:
            text += " - " if is_negative else " + "
        elif is_negative:
            text = "-"
        text += print_factors(factors)
    return text


class MatrixTextPrinter(StrPrinter):  # type: ignore[misc]
    """Prints one line, in the syntax of SymPy's constructors."""

    def parenthesize(self, item: Any, level: int, strict: bool = False) -> str:
        if isinstance(item, MatMul):
            # SymPy's precedence of a product calls doit() on its factors.
            return f"({self._print(item)})"
        is_call = isinstance(item, TEXT_CALL_NODES)
        return str(self._print(item) if is_call else super().parenthesize(item, level, strict))

    def _print_call(self, name: str, arguments: Iterable[Any]) -> str:
        return f"{name}({', '.join(map(self._print, arguments))})"

    def _print_factors(self, factors: list[Expr]) -> str:
        if len(factors) == 1 and not isinstance(factors[0], MatAdd):
            return str(self._print(factors[0]))
        return "*".join(self.parenthesize(factor, PRECEDENCE["Mul"]) for factor in factors)

    def _print_MatAdd(self, expr: MatAdd) -> str:
        return _join_terms(expr.args, self._print_factors)

    def _print_MatMul(self, expr: MatMul) -> str:
        return _join_terms([expr], self._print_factors)

    def _print_Identity(self, expr: Identity) -> str:
        return self._print_call("Identity", expr.args)

    def _print_OneMatrix(self, expr: OneMatrix) -> str:
        return self._print_call("OneMatrix", expr.args)

    def _print_ZeroMatrix(self, expr: ZeroMatrix) -> str:
        return self._print_call("ZeroMatrix", expr.args)

    def _print_Inverse(self, expr: MatPow) -> str:
        return self._print_call("Inverse", [expr.base])

    def _print_MatrixBase(self, expr: MatrixBase) -> str:
        return self._print_call("Matrix", [expr.tolist()])

    def _print_BlockMatrix(self, expr: BlockMatrix) -> str:
        return self._print_call("BlockMatrix", [expr.blocks.tolist()])

    def _print_MatrixElement(self, expr: MatrixElement) -> str:
        matrix, *indices = _split_entry(expr)
        return self.parenthesize(matrix, PRECEDENCE["Atom"], strict=True) + str(self._print(indices))

    def _print_BlockDiagMatrix(self, expr: BlockDiagMatrix) -> str:
        return self._print_call("BlockDiagMatrix", expr.args)


class MatrixLatexPrinter(LatexPrinter):  # type: ignore[misc]
    def _print_group(self, expr: Expr, needs_parentheses: bool) -> str:
        return str(self._add_parens(self._print(expr)) if needs_parentheses else self._print(expr))

    def _print_base(self, matrix: Expr) -> str:
        """Print the operand of a superscript or subscript."""
        if isinstance(matrix, MatrixSymbol | Identity | OneMatrix | ZeroMatrix):
            return f"{{{self._print(matrix)}}}"
        is_bracketed = isinstance(matrix, MatrixBase | BlockMatrix) and not isinstance(
            matrix, BlockDiagMatrix
        )
        return self._print_group(matrix, not is_bracketed)

    def _print_factor(self, factor: Expr) -> str:
        if isinstance(factor, MatrixExpr):
            return self._print_group(factor, isinstance(factor, LATEX_INFIX_NODES))
        # An operator would extend over the factors after it.
        has_operator = any(isinstance(part, OPERATORS) for part in Mul.make_args(factor))
        return self._print_group(factor, has_operator or factor.is_Add or factor.could_extract_minus_sign())

    def _print_factors(self, factors: list[Expr]) -> str:
        if len(factors) == 1:
            return self._print_group(factors[0], isinstance(factors[0], MatAdd))
        text = self._print_factor(factors[0])
        for factor in map(self._print_factor, factors[1:]):
            text += (
                rf" \cdot {factor}" if factor[0].isdigit() or factor.startswith(r"\frac") else f" {factor}"
            )
        return text

    def _print_size(self, matrix: MatrixExpr) -> str:
        return r" \times ".join(self._print_group(size, size.is_Add) for size in matrix.shape)

    def _print_function(self, name: str, arguments: Iterable[Expr]) -> str:
        return rf"\operatorname{{{name}}}\left({', '.join(map(self._print, arguments))}\right)"

    def _print_MatAdd(self, expr: MatAdd) -> str:
        return _join_terms(expr.args, self._print_factors)

    def _print_MatMul(self, expr: MatMul) -> str:
        return _join_terms([expr], self._print_factors)

    def _print_Identity(self, expr: Identity) -> str:
        return rf"\mathbf{{I}}_{{{self._print(expr.rows)}}}"

    def _print_OneMatrix(self, expr: OneMatrix) -> str:
        return rf"\mathbf{{1}}_{{{self._print_size(expr)}}}"

    def _print_ZeroMatrix(self, expr: ZeroMatrix) -> str:
        return rf"\mathbf{{0}}_{{{self._print_size(expr)}}}"

    def _print_Transpose(self, expr: MatrixExpr) -> str:
        return rf"{self._print_base(expr.arg)}^{{\mathsf{{T}}}}"

    # Matrices are real.
    _print_Adjoint = _print_Transpose

    def _print_MatPow(self, expr: MatPow) -> str:
        return f"{self._print_base(expr.base)}^{{{self._print(expr.exp)}}}"

    def _print_HadamardPower(self, expr: HadamardPower) -> str:
        return rf"{self._print_base(expr.base)}^{{\odot {self._print_factor(expr.exp)}}}"

    def _print_HadamardProduct(self, expr: HadamardProduct) -> str:
        return r" \odot ".join(map(self._print_factor, expr.args))

    def _print_KroneckerProduct(self, expr: KroneckerProduct) -> str:
        return r" \otimes ".join(map(self._print_factor, expr.args))

    def _print_Determinant(self, expr: Expr) -> str:
        # Vertical bars would be ambiguous with an absolute value.
        return self._print_function("det", expr.args)

    def _print_DiagMatrix(self, expr: DiagMatrix) -> str:
        return self._print_function("diag", expr.args)

    def _print_BlockDiagMatrix(self, expr: BlockDiagMatrix) -> str:
        return self._print_function("blockdiag", expr.args)

    def _print_MatrixBase(self, expr: MatrixBase) -> str:
        return typeset_rows([self._print(entry) for entry in row] for row in expr.tolist())

    def _print_BlockMatrix(self, expr: BlockMatrix) -> str:
        return self._print_MatrixBase(expr.blocks)

    def _print_MatrixElement(self, expr: MatrixElement) -> str:
        matrix, row, column = _split_entry(expr)
        return f"{self._print_base(matrix)}_{{{self._print(row)},{self._print(column)}}}"

    def _print_MatrixSlice(self, expr: MatrixSlice) -> str:
        ranges = (f"{self._print(start)}:{self._print(stop)}" for start, stop, _ in expr.args[1:])
        return rf"{self._print_base(expr.parent)}_{{{r',\,'.join(ranges)}}}"
