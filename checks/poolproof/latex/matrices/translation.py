"""Translate both sides of a step in two passes: the first infers the shapes, and the second uses them."""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import Expr, MatrixSymbol, Symbol

from poolproof.ir.traversal import get_free_symbols
from poolproof.latex.errors import UnsupportedNotationError
from poolproof.latex.matrices.definitions import Expansion
from poolproof.latex.matrices.dimensions import Dimensions
from poolproof.latex.matrices.names import NameTable, get_side_trees
from poolproof.latex.matrices.translator import Ambiguity, MatrixTranslator
from poolproof.latex.matrices.variables import Variable
from poolproof.latex.parsing.tokens import RelationOperator
from poolproof.latex.semantics.document import Document, Step


@dataclass(frozen=True)
class Translation:
    left: Expr
    right: Expr
    translator: MatrixTranslator

    @property
    def variables(self) -> list[Variable]:
        """Those that occur in a side."""
        symbols = get_free_symbols(self.left) | get_free_symbols(self.right)
        return [other for other in self.translator.table.variables.values() if other.symbol in symbols]

    @property
    def one_sided_variables(self) -> list[Variable]:
        """Except dimensions, and the variable of a gradient, which can vanish from one side."""
        symbols = get_free_symbols(self.left) ^ get_free_symbols(self.right)
        symbols -= self.translator.gradient_variables | self.translator.table.sizes
        return [variable for variable in self.variables if variable.symbol in symbols]


def translate_step(
    document: Document,
    step: Step,
    expansions: Mapping[str, Expansion],
    enabled: frozenset[Ambiguity],
    size: Symbol | None = None,
) -> Translation:
    """`size` is a scalar of the step that is to be its only unnamed dimension."""
    trees = get_side_trees(document, step)
    names = NameTable(document, step.statement, [*trees, *(other.tree for other in expansions.values())])
    dimensions = Dimensions()

    def translate_sides() -> Translation:
        translator = MatrixTranslator(names, dimensions, expansions, enabled)
        sides = translator.algebra.unify_shapes([translator.translate_expression(tree) for tree in trees])
        if sides[0].shape and step.relation.operator is not RelationOperator.EQUAL:
            raise UnsupportedNotationError(f"{step.relation.operator} between arrays is not supported")
        dimensions.solve_deferred()
        return Translation(sides[0].expr, sides[1].expr, translator)

    translate_sides()
    if size is not None:
        if len(unbound := dimensions.get_unbound_variables()) != 1:
            raise UnsupportedNotationError(f"it is unclear which dimension {size} is")
        dimensions.unify_sizes(unbound[0], size)
    translation = translate_sides()
    if size is not None:
        translation.translator.table.sizes.add(size)
    for variable in translation.translator.table.variables.values():
        # A 1×1 matrix commutes, so a step that forces one would pass without being tested.
        if (
            isinstance(variable.symbol, MatrixSymbol)
            and variable.symbol.shape[0] == variable.symbol.shape[1] == 1
        ):
            raise UnsupportedNotationError(f"the shapes match only if {variable.symbol} is a scalar")
    return translation
