"""Seeded random matrix expressions whose shapes are consistent, and points at which to evaluate them."""

from itertools import product
from random import Random

from sympy import (
    Adjoint,
    BlockDiagMatrix,
    BlockMatrix,
    Derivative,
    Determinant,
    DiagMatrix,
    HadamardPower,
    HadamardProduct,
    Identity,
    ImmutableMatrix,
    Inverse,
    KroneckerProduct,
    MatAdd,
    MatMul,
    MatPow,
    MatrixSlice,
    MatrixSymbol,
    OneMatrix,
    Rational,
    S,
    Sum,
    Trace,
    Transpose,
    ZeroMatrix,
    atan,
    log,
    pi,
    sin,
    sqrt,
    symbols,
)

n, p, k, t = symbols("n p k t")
DIMENSIONS = (n, p, S.One, S(2))
SYMBOLS = {shape: MatrixSymbol(f"M_{shape[0]}{shape[1]}", *shape) for shape in product(DIMENSIONS, repeat=2)}


class MatrixTreeGenerator:
    def __init__(self, seed):
        self.random = Random(seed)

    def generate_side(self, depth):
        rows, columns = self.random.choices(DIMENSIONS, k=2)
        match self.random.randrange(7):
            case 0:
                return self.generate_scalar(depth)
            case 1:
                return Derivative(self.generate_matrix(rows, columns, depth), t, self.random.randint(1, 2))
            case 2 | 3:
                scalar = self.generate_scalar(depth)
                variable = self.random.choice(sorted(scalar.atoms(MatrixSymbol), key=str) or [SYMBOLS[n, p]])
                is_by_entry = self.random.random() < 0.3
                return Derivative(scalar, variable[variable.rows - 1, 0] if is_by_entry else variable)
            case 4:
                return self.generate_composite(depth - 1)
            case 5:
                return Sum(MatMul(k, MatPow(self.generate_matrix(rows, rows, depth - 1), k)), (k, 1, p))
        return self.generate_matrix(rows, columns, depth)

    def generate_composite(self, depth):
        """A matrix whose dimensions are sums or products."""
        first, second = self.random.choices(DIMENSIONS, k=2)
        blocks = [[self.generate_matrix(a, b, depth) for b in (first, second)] for a in (first, second)]
        match self.random.randrange(4):
            case 0:
                return BlockMatrix(blocks)
            case 1:
                return Inverse(BlockMatrix(blocks))
            case 2:
                return BlockDiagMatrix(blocks[0][1], blocks[1][1])
        return KroneckerProduct(blocks[0][1], blocks[1][0])

    def generate_scalar(self, depth):
        if depth <= 0:
            return self.random.choice([t, t, t**2, n, Rational(-3, 2), sqrt(2), pi * t, sin(t)])
        rows, columns = self.random.choices(DIMENSIONS, k=2)
        match self.random.randrange(8):
            case 0:
                return Determinant(self.generate_matrix(rows, rows, depth - 1))
            case 1:
                return log(1 + Determinant(self.generate_matrix(rows, rows, depth - 1)) ** 2)
            case 2:
                return self.generate_matrix(rows, columns, depth - 1)[rows - 1, 0]
            case 3:
                return self.generate_scalar(depth - 1) * atan(self.generate_scalar(depth - 1))
            case 4:
                return Sum(self.generate_matrix(rows, columns, depth - 1)[k, 0] ** 2, (k, 0, rows - 1))
            case 5:
                composite = self.generate_composite(depth - 2)
                return Trace(MatMul(composite, Transpose(composite)))
        return Trace(self.generate_matrix(rows, rows, depth - 1))

    def generate_matrix(self, rows, columns, depth):
        if depth <= 0:
            return self.generate_leaf(rows, columns)

        def generate(*shape):
            return self.generate_matrix(*(shape or (rows, columns)), depth - 1)

        inner = self.random.choice(DIMENSIONS)
        builders = [
            lambda: MatAdd(generate(), generate()),
            lambda: MatMul(generate(rows, inner), generate(inner, columns)),
            lambda: MatMul(generate(rows, inner), generate(inner, inner), generate(inner, columns)),
            lambda: MatMul(self.generate_scalar(depth - 1), generate()),
            lambda: self.random.choice([Transpose, Adjoint])(generate(columns, rows)),
            lambda: HadamardProduct(generate(), generate()),
            lambda: HadamardPower(generate(), self.random.choice([2, 3, -1])),
        ]
        if rows == columns:
            builders += [
                lambda: Inverse(generate()),
                lambda: MatPow(generate(), self.random.choice([-2, 2, 3, p])),
                lambda: DiagMatrix(generate(rows, S.One)),
            ]
        if columns == 1:
            builders.append(lambda: MatrixSlice(generate(rows, inner), (0, rows, 1), (inner - 1, inner, 1)))
        return self.random.choice(builders)()

    def generate_leaf(self, rows, columns):
        choice = self.random.randrange(12)
        if choice == 0:
            return OneMatrix(rows, columns)
        if choice == 1:
            return (
                Identity(rows)
                if rows == columns
                else MatAdd(ZeroMatrix(rows, columns), SYMBOLS[rows, columns])
            )
        if choice < 6 and rows.is_Integer and columns.is_Integer:
            return ImmutableMatrix(rows, columns, lambda *_: self.generate_scalar(0))
        return SYMBOLS[rows, columns]

    def generate_point(self):
        """Each matrix is a tuple of row tuples."""
        point = {n: S(self.random.randint(1, 4)), p: S(self.random.randint(1, 3)), t: self.generate_entry()}
        for (rows, columns), symbol in SYMBOLS.items():
            point[symbol] = tuple(
                tuple(self.generate_entry() for _ in range(point.get(columns, columns)))
                for _ in range(point.get(rows, rows))
            )
        return point

    def generate_entry(self):
        return Rational(self.random.randint(-20, 20), self.random.randint(1, 5))
