"""Translate the operators that bind a variable: sums, products, integrals, limits and derivatives."""

import sympy
from sympy import Derivative, Expr, Integral, Limit, S, Symbol, oo

from poolproof.claims.domains import Interval, positive, real
from poolproof.ir.traversal import OPERATORS, contains_node, get_free_symbols
from poolproof.latex.errors import UnknownDependencyError, UnsupportedNotationError
from poolproof.latex.parsing import ast
from poolproof.latex.parsing.ast import AstNode
from poolproof.latex.parsing.identifiers import (
    CONSTANT_NAMES,
    Variable,
    collect_names,
    get_stem,
    match_identifier,
    match_variable,
)
from poolproof.latex.parsing.parse_tree import Brackets, NodeKind, ParseNode, make_factor, unwrap_node
from poolproof.latex.parsing.tokens import BigOperator, RelationOperator, TokenKind
from poolproof.latex.parsing.unparser import unparse_node
from poolproof.latex.semantics.builtins import find_builtin
from poolproof.latex.semantics.suppression import SuppressionRule
from poolproof.latex.semantics.symbol_table import DefinitionTarget
from poolproof.latex.translation.context import TranslationContext
from poolproof.latex.translation.environment import Environment, VectorIndex
from poolproof.latex.translation.implied_domains import infer_implied_intervals

REAL_SETS = {"Rbb": real, "Rbb_+": positive, "Rbb^+": positive, "Rbb_++": positive}
INTERVAL_BRACKETS = (Brackets.ROUND, Brackets.SQUARE, Brackets.LEFT_OPEN, Brackets.RIGHT_OPEN)
SQUARE = ParseNode(NodeKind.SUPERSCRIPT, "", (ParseNode(TokenKind.NUMBER, "2"),))


def translate_binder(context: TranslationContext, node: ast.Binder, environment: Environment) -> Expr:
    match node:
        case ast.Series():
            return _translate_series(context, node, environment)
        case ast.Integral():
            return _translate_integral(context, node, environment)
        case ast.Limit():
            return _translate_limit(context, node, environment)
        case ast.Derivative():
            return _translate_derivative(context, node, environment)
        case ast.Evaluation():
            return _translate_evaluation(context, node, environment)
    raise TypeError(f"no translation for {node!r}")


def get_positive_root(square: Expr) -> Expr:
    """σ, given σ². A scale parameter is positive, so the root of s² is s."""
    return square.base if square.is_Pow and square.exp == 2 and square.base.is_Symbol else sympy.sqrt(square)


def evaluate_at(body: Expr, symbol: Symbol, point: Expr) -> Expr:
    if point == symbol:
        return body
    if point.is_Symbol and point not in body.atoms(Symbol):
        return body.xreplace({symbol: point})
    return sympy.Subs(body, symbol, point)


def translate_interval(
    context: TranslationContext, node: ParseNode, environment: Environment
) -> Interval | None:
    """An interval that is written out, or a name that is defined as one."""
    if interval := REAL_SETS.get(unparse_node(node)):
        return interval
    if group := _match_interval(node):
        endpoints = map(context.ast_builder.build_expression, group.items)
        low, high = (_translate_endpoint(context, endpoint, environment) for endpoint in endpoints)
        return Interval(low, high, is_lower_closed=group.text[0] == "[", is_upper_closed=group.text[1] == "]")
    if identifier := match_identifier(node):
        use = DefinitionTarget(identifier)
        for candidate in context.find_candidates(use, use.key):
            if candidate.value.tree and _match_interval(candidate.value.tree):
                if candidate.index:
                    index_name, subscript = candidate.index
                    index = context.translate_tree(subscript, environment)
                    environment = environment.bind_value(index_name, index, is_index=True)
                return translate_interval(context, candidate.value.tree, environment)
    return None


def _match_interval(node: ParseNode) -> ParseNode | None:
    node = unwrap_node(node)
    is_pair = node.kind is NodeKind.GROUP and node.separators == [","]
    return node if is_pair and node.text in INTERVAL_BRACKETS else None


def _match_variable(node: AstNode) -> Variable | None:
    match node:
        case ast.Name(identifier):
            return Variable(identifier, is_squared=False)
        case ast.Power(ast.Name(identifier), ast.Number("2")):
            return Variable(identifier, is_squared=True)
    return None


def _require_variable(node: AstNode) -> Variable:
    if (variable := _match_variable(node)) is None:
        raise UnsupportedNotationError("a limit or a derivative must be taken with respect to a variable")
    return variable


def _translate_endpoint(context: TranslationContext, node: AstNode, environment: Environment) -> Expr:
    """After a change of variable an infinite endpoint may be written as (∞ - μ)/σ."""
    endpoint = context.translate_node(node, environment)
    if endpoint.has(oo, -oo) and not contains_node(endpoint, *OPERATORS):
        return endpoint.xreplace(dict.fromkeys(get_free_symbols(endpoint), S.One))
    return endpoint


def _translate_series(context: TranslationContext, node: ast.Series, environment: Environment) -> Expr:
    low, high = (_translate_endpoint(context, limit, environment) for limit in (node.low, node.high))
    if node.source[0].superscript is None and high != oo:
        rule = None if node.is_range_certain else SuppressionRule.IMPLICIT_SERIES_LIMITS
        context.add_note(f"{node.index_name} taken to run from {low} to {high}", rule)
    return build_series(context, node.operator, node.body, (node.index_name, low, high), environment)


def build_series(
    context: TranslationContext,
    operator: BigOperator,
    body: AstNode,
    limits: tuple[str, Expr, Expr],
    environment: Environment,
) -> Expr:
    index_name, low, high = limits
    index, inner = environment.bind_variable(index_name, is_index=True)
    if low.is_Integer and low >= 0 and high != oo and not environment.depends_on_bound_symbol(high):
        offset = 1 if low == 0 else 0
        inner = inner.bind_vector_index(index, VectorIndex(index + offset, high + offset))
    series = sympy.Sum if operator is BigOperator.SUM else sympy.Product
    return series(context.translate_node(body, inner), (index, low, high))


def _translate_integral(context: TranslationContext, node: ast.Integral, environment: Environment) -> Expr:
    limits = [_translate_endpoint(context, limit, environment) for limit in node.limits]
    subscript = node.source[0].subscript
    if not limits and subscript and (interval := translate_interval(context, subscript, environment)):
        limits = [interval.low, interval.high]
    variable = _match_variable(node.differential)
    name = variable.name if variable else _infer_integration_variable(context, node.differential)
    if variable and variable.is_squared:  # In ∫ f dσ² the limits are values of σ².
        limits = list(map(get_positive_root, limits))
    symbol, inner = environment.bind_variable(name)
    integrand = context.translate_node(node.body, inner)
    integrand *= context.translate_node(node.differential, inner).diff(symbol)
    if support := _find_support(node.body, name):
        if not limits:
            context.add_note(f"the integral over {name} taken over its density's support")
        limits = [_clamp_endpoint(limit, *support) for limit in limits or support]
    if not limits and (environment.bound_symbols or symbol.name != name or subscript):
        raise UnknownDependencyError
    return Integral(integrand, (symbol, *limits))


def _infer_integration_variable(context: TranslationContext, differential: AstNode) -> str:
    names = {unparse_node(node.identifier) for node in differential.walk() if isinstance(node, ast.Name)}
    candidates = names & context.symbol_types.integration_variables or names - CONSTANT_NAMES
    if len(candidates) != 1:
        raise UnsupportedNotationError("the variable of integration is ambiguous")
    return candidates.pop()


def _find_support(body: AstNode, name: str) -> tuple[Expr, Expr] | None:
    """The support of a built-in density in the variable `name` that is a factor of `body`."""
    factors = body.factors if isinstance(body, ast.Multiply) else (body,)
    for factor in factors:
        if isinstance(factor, ast.Call) and unparse_node(factor.arguments.items[0]) == name:
            density = find_builtin(factor.identifier, factor.arguments)
            if density and density.support:
                return density.support
    return None


def _clamp_endpoint(endpoint: Expr, low: Expr, high: Expr) -> Expr:
    if endpoint.is_number:
        return sympy.Min(sympy.Max(endpoint, low), high)
    if low != -oo:
        endpoint = sympy.Max(endpoint, low, evaluate=False)
    return endpoint if high == oo else sympy.Min(endpoint, high, evaluate=False)


def _translate_limit(context: TranslationContext, node: ast.Limit, environment: Environment) -> Expr:
    variable = _require_variable(node.variable)
    target = _translate_endpoint(context, node.target, environment)
    symbol, inner = environment.bind_variable(variable.name)
    body = context.translate_node(node.body, inner)
    if symbol not in get_free_symbols(body) and get_free_symbols(body):
        raise UnknownDependencyError
    if symbol in get_free_symbols(target):
        raise UnsupportedNotationError(f"the point that {symbol} tends to depends on {symbol}")
    if variable.is_squared:
        target = get_positive_root(target)
    if node.arrow is RelationOperator.DECREASES_TO or (variable.is_squared and target == 0):
        return Limit(body, symbol, target, "+")
    if node.arrow is RelationOperator.INCREASES_TO:
        return Limit(body, symbol, target, "-")
    # At an endpoint of the body's domain, the limit is one-sided.
    domain = infer_implied_intervals([body]).get(symbol, real)
    return Limit(body, symbol, target, {domain.high: "-", domain.low: "+"}.get(target, "+-"))


def _translate_derivative(
    context: TranslationContext, node: ast.Derivative, environment: Environment
) -> Expr:
    variables = list(map(_require_variable, node.variables))
    body, inner = node.body, environment
    symbols, points = {}, {}
    for variable in variables:
        if variable.name not in symbols:
            body, point = _extract_evaluation_point(body, variable)
            points[variable.name] = context.translate_node(ast.Name(point), environment)
            symbols[variable.name], inner = inner.bind_variable(variable.name)
    value = context.translate_node(body, inner)
    if not set(symbols.values()) <= get_free_symbols(value) and get_free_symbols(value):
        raise UnknownDependencyError  # In dy/dx, y is an unknown function of x.
    for variable in variables:
        symbol = symbols[variable.name]
        value = Derivative(value, symbol) / (2 * symbol if variable.is_squared else 1)
    for name, symbol in symbols.items():
        value = evaluate_at(value, symbol, points[name])
    return value


def _extract_evaluation_point(body: AstNode, variable: Variable) -> tuple[AstNode, ParseNode]:
    """df(λ̂)/dλ is the derivative of f(λ) at λ̂. Return the body to differentiate and the point."""
    if isinstance(body, ast.Call) and variable.name not in collect_names(body.arguments):
        children = list(body.arguments.children)
        for index in range(0, len(children), 2):
            point = match_variable(children[index])
            if point and get_stem(point.identifier) == get_stem(variable.identifier):
                exponents = [SQUARE] if point.is_squared else []
                children[index] = make_factor(*variable.identifier.children, *exponents)
                arguments = ParseNode(NodeKind.GROUP, Brackets.ROUND, tuple(children))
                return ast.Call(body.identifier, arguments), point.identifier
    return body, variable.identifier


def _translate_evaluation(
    context: TranslationContext, node: ast.Evaluation, environment: Environment
) -> Expr:
    symbol, inner = environment.bind_variable(node.variable_name)
    body = context.translate_node(node.body, inner)
    values = []
    for point_node, direction in zip(node.points, "+-", strict=False):
        point = _translate_endpoint(context, point_node, environment)
        if point in (oo, -oo):
            values.append(Limit(body, symbol, point))
        elif contains_node(body, Derivative):
            values.append(evaluate_at(body, symbol, point))
        else:
            value = context.translate_node(node.body, environment.bind_value(node.variable_name, point))
            needs_limit = value.has(sympy.nan, sympy.zoo) and symbol not in get_free_symbols(point)
            values.append(Limit(body, symbol, point, direction) if needs_limit else value)
    return values[1] - values[0] if len(values) == 2 else values[0]
