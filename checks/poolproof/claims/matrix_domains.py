"""The sets that matrices range over. Membership is tested exactly, with FLINT."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from flint import fmpq, fmpq_mat
from sympy import Expr, ImmutableMatrix, IndexedBase, MatrixSymbol, S, Symbol

from poolproof.claims.domains import Domain, Interval, Variable, real
from poolproof.claims.notation import Notation
from poolproof.claims.relations import Chain, Relation
from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import MAX_DIMENSION, get_dimensions
from poolproof.ir.traversal import get_free_symbols

type Rows = tuple[tuple[fmpq, ...], ...]


@dataclass(frozen=True)
class MatrixDomain(Domain):
    """`build_value` is a projection: it returns a member unchanged, and makes a member of anything else."""

    entry_domain: Interval
    dimensions: tuple[Expr, ...] = ()
    """Empty until `bind_symbol` takes them from the symbol."""

    @property
    def entries(self) -> Interval:
        return self.entry_domain

    @property
    def shape(self) -> tuple[Expr, ...]:
        return self.dimensions

    @property
    def symbol_type(self) -> type | tuple[type, ...]:
        return MatrixSymbol, IndexedBase

    def bind_symbol(self, symbol: Variable) -> Domain:
        if not isinstance(symbol, MatrixSymbol | IndexedBase) or len(symbol.shape or ()) != 2:
            raise InvalidInput(
                f"{symbol} has a matrix domain, so it needs two dimensions: "
                f"MatrixSymbol('{symbol}', n, p) or IndexedBase('{symbol}', shape=(n, p))."
            )
        return replace(self, dimensions=tuple(symbol.shape))

    def get_constraints(self, symbol: Variable) -> list[Chain]:
        return []

    def build_value(self, shape: tuple[int, ...], select_entry: Callable[[], Any]) -> Any:
        rows = tuple(tuple(select_entry() for _ in range(shape[1])) for _ in range(shape[0]))
        value = fmpq_mat(rows)
        return rows if self._is_member(value) else tuple(map(tuple, self._project_matrix(value).tolist()))

    def has_structure(self, value: Any, shape: tuple[int, ...]) -> bool:
        return (
            get_matrix_shape(value) == shape
            and all(isinstance(entry, fmpq) for row in value for entry in row)
            and self._is_member(fmpq_mat(value))
        )

    def format_membership(self, symbol: Variable, notation: Notation) -> str:
        rows, columns = (
            notation.format_expression(n) if n.is_Atom else f"({notation.format_expression(n)})"
            for n in self.shape
        )
        name = notation.format_expression(symbol)
        return f"{name}{notation.format_words(' ')}{rows} {notation.times} {columns}" + self._describe(
            symbol, notation
        )

    def _describe(self, symbol: Variable, notation: Notation) -> str:
        if self.entries == real:
            return ""
        entry = IndexedBase(symbol.name)[Symbol("i"), Symbol("j")]
        return notation.format_words(" with ") + self.entries.format_membership(entry, notation)

    def _is_member(self, value: fmpq_mat) -> bool:
        return True

    def _project_matrix(self, value: fmpq_mat) -> fmpq_mat:
        return value


@dataclass(frozen=True)
class FullRank(MatrixDomain):
    def _describe(self, symbol: Variable, notation: Notation) -> str:
        return notation.format_words(" of full rank")

    def _is_member(self, value: fmpq_mat) -> bool:
        return bool(value.rank() == min(value.nrows(), value.ncols()))

    def _project_matrix(self, value: fmpq_mat) -> fmpq_mat:
        # The leading minor of M + kI is a monic polynomial in k, so it has finitely many roots.
        while not self._is_member(value):
            value = _add_identity(value)
        return value


@dataclass(frozen=True)
class Symmetric(MatrixDomain):
    def bind_symbol(self, symbol: Variable) -> Domain:
        domain = super().bind_symbol(symbol)
        rows, columns = domain.shape
        if rows != columns:
            raise InvalidInput(f"{symbol} is {rows} × {columns}, but its domain has square matrices only.")
        return domain

    def _describe(self, symbol: Variable, notation: Notation) -> str:
        return notation.format_words(" symmetric")

    def _is_member(self, value: fmpq_mat) -> bool:
        return bool(value == value.transpose())

    def _project_matrix(self, value: fmpq_mat) -> fmpq_mat:
        indices = range(value.nrows())
        return fmpq_mat([[value[min(i, j), max(i, j)] for j in indices] for i in indices])


@dataclass(frozen=True)
class PositiveDefinite(Symmetric):
    def _describe(self, symbol: Variable, notation: Notation) -> str:
        return notation.format_words(" positive definite")

    def _is_member(self, value: fmpq_mat) -> bool:
        # The eigenvalues are real, so all are positive exactly if det(xI + M) has positive coefficients.
        return super()._is_member(value) and all(c > 0 for c in (-value).charpoly().coeffs())

    def _project_matrix(self, value: fmpq_mat) -> fmpq_mat:
        gram = value.transpose() * value
        return gram if value.det() else _add_identity(gram)


symmetric = Symmetric(real)
positive_definite = PositiveDefinite(real)
full_rank = FullRank(real)


def matrix(entries: Interval) -> MatrixDomain:
    """The domain of a `MatrixSymbol`, or of an `IndexedBase` with a shape, whose entries are in `entries`."""
    return MatrixDomain(entries)


def get_matrix_shape(value: Any) -> tuple[int, int] | None:
    """None unless `value` is a non-empty tuple of equally long, non-empty tuples of scalars."""
    if not isinstance(value, tuple) or not all(isinstance(row, tuple) for row in value):
        return None
    lengths = set(map(len, value))
    if len(lengths) != 1 or 0 in lengths or any(isinstance(entry, tuple) for row in value for entry in row):
        return None
    return len(value), len(value[0])


def convert_rows(value: Any) -> Any:
    """Rows of SymPy values as the `ImmutableMatrix` that users see. Any other value is unchanged."""
    return ImmutableMatrix(value) if get_matrix_shape(value) else value


def complete_values(over: Mapping[Variable, Domain], values: Mapping[str, Any]) -> dict[str, Any]:
    """`values` with each flat list of a matrix as a column or row, and the dimensions that they imply."""
    completed = dict(values)
    for symbol, domain in over.items():
        value = values.get(name := str(symbol))
        if not isinstance(domain, MatrixDomain) or not isinstance(value, tuple):
            continue
        if get_matrix_shape((value,)):
            completed[name] = (value,) if domain.shape[0] == 1 else tuple((entry,) for entry in value)
        for dimension, size in zip(domain.shape, get_matrix_shape(completed[name]) or (), strict=False):
            if dimension in over:
                completed.setdefault(str(dimension), S(size))
    return completed


def get_claim_dimensions(
    relation: Relation, over: Mapping[Variable, Domain], given: Sequence[Chain]
) -> list[Expr]:
    """The matrix dimensions that the symbols of `over` determine. Each is implicitly at least 1."""
    dimensions = [n for domain in over.values() if isinstance(domain, MatrixDomain) for n in domain.shape]
    dimensions += [n for chain in (relation, *given) for side in chain.sides for n in get_dimensions(side)]
    return [n for n in dict.fromkeys(dimensions) if get_free_symbols(n) <= set(over)]


def validate_dimensions(dimensions: Iterable[Expr], over: Mapping[Variable, Domain]) -> None:
    for dimension in dimensions:
        for symbol in sorted(get_free_symbols(dimension), key=str):
            if not over[symbol].entries.is_integer:
                raise InvalidInput(f"{symbol} is a matrix dimension, so its domain must be natural.")
        if dimension.is_Rational and not 1 <= dimension <= MAX_DIMENSION:
            raise InvalidInput(f"A matrix dimension must be from 1 to {MAX_DIMENSION}, not {dimension}.")


def _add_identity(value: fmpq_mat) -> fmpq_mat:
    result = fmpq_mat(value)
    for index in range(min(value.nrows(), value.ncols())):
        result[index, index] += 1
    return result
