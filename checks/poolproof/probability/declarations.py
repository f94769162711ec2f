"""Validation of a model's variables, plates and observations, with messages that name the fix."""

from collections.abc import Mapping
from typing import Any

from sympy import Expr, Indexed, IndexedBase, MatrixSymbol, S, Symbol

from poolproof.errors import InvalidInput
from poolproof.ir.matrix_shapes import get_shape, require_same_shapes
from poolproof.ir.traversal import get_free_symbols, get_subexpressions
from poolproof.probability.distribution import parse_expression
from poolproof.probability.joint import Joint
from poolproof.probability.multivariate import ConstantSumPrior
from poolproof.probability.multivariate_normal import MultivariateNormal, parse_column
from poolproof.probability.priors import Prior


def parse_plates(plates: Any) -> dict[Symbol, Expr]:
    if not isinstance(plates, Mapping) or not all(isinstance(index, Symbol) for index in plates):
        raise InvalidInput(f"plates must map each index symbol to a size, as in {{j: J}}, not {plates!r}.")
    return {index: parse_expression(size) for index, size in plates.items()}


def parse_variables(variables: Any, plates: Mapping[Symbol, Expr]) -> dict[Expr, Prior]:
    if not isinstance(variables, Mapping) or not variables:
        raise InvalidInput("Model takes a dict from symbols to distributions, as in {theta: Flat()}.")
    entries = [entry for key, prior in variables.items() for entry in _split_declaration(key, prior)]
    keys = {_get_variable(key): key for key, _ in entries}
    if len(set(map(str, keys))) < len(entries):
        raise InvalidInput("The model declares a variable twice. Give each one its own name.")
    if random := [size for size in plates.values() if get_free_symbols(size) & keys.keys()]:
        raise InvalidInput(f"The size {random[0]} of a plate is random. Use a symbol of over.")
    if random := [key for key in keys if get_free_symbols(key) & keys.keys() - {key}]:
        raise InvalidInput(f"The dimension of {random[0]} is random. Use a symbol of over.")
    undeclared = set(keys)
    for key, prior in entries:
        if isinstance(key, Indexed) and key.indices[0] not in plates:
            raise InvalidInput(f"The index of {key} has no plate. Add plates={{{key.indices[0]}: size}}.")
        for expr in prior.expressions:
            if early := sorted(map(str, get_free_symbols(expr) & undeclared)):
                raise InvalidInput(f"{key} uses {early[0]} before it is declared. List {early[0]} earlier.")
            _validate_indices(key, expr, keys, plates)
        undeclared.remove(_get_variable(key))
    return dict(entries)


def _get_variable(key: Expr) -> Symbol | IndexedBase:
    return key.base if isinstance(key, Indexed) else key


def _split_declaration(key: Any, prior: Any) -> list[tuple[Expr, Prior]]:
    if isinstance(key, MatrixSymbol) != isinstance(prior, MultivariateNormal):
        raise InvalidInput(
            f"A column MatrixSymbol and MultivariateNormal go together, not {key} and {prior!r}."
        )
    if isinstance(prior, MultivariateNormal):
        require_same_shapes([get_shape(key), (prior.size, S.One)], f"{key} and its mean")
        return [(key, prior)]
    symbols = key if isinstance(key, tuple) else (key,)
    if not all(isinstance(parse_expression(symbol), Symbol | Indexed) for symbol in symbols):
        raise InvalidInput(f"A model's key must be a symbol, theta[j] or a tuple of them, not {key!r}.")
    if isinstance(prior, ConstantSumPrior):
        if len(symbols) != len(prior.parameters):
            raise InvalidInput(f"{prior} needs a tuple of {len(prior.parameters)} symbols, not {key}.")
        return list(zip(symbols, prior.split_entries(symbols), strict=True))
    if not isinstance(prior, Prior) or isinstance(key, tuple):
        raise InvalidInput(
            f"{key} needs a distribution of its size from poolproof.distributions, not {prior!r}."
        )
    return [(key, prior)]


def _validate_indices(key: Expr, expr: Expr, keys: Mapping[Any, Expr], plates: Mapping[Symbol, Expr]) -> None:
    """A member of a plate may use only its own members of other variables, so that the plate factorises."""
    own_indices = set(key.indices) if isinstance(key, Indexed) else set()
    if foreign := sorted(map(str, get_free_symbols(expr) & plates.keys() - own_indices)):
        raise InvalidInput(
            f"{key} uses the index {foreign[0]}, but is not in that plate. Write its key with it."
        )
    for part in get_subexpressions(expr) if own_indices else ():
        if isinstance(part, Indexed) and part.base in keys:
            is_own = part == keys[part.base] and set(part.indices) == own_indices <= get_free_symbols(expr)
            if not is_own:
                raise InvalidInput(f"{key} uses {part}. A plate's members must be independent of each other.")


def parse_observations(observations: Any, joint: Joint) -> dict[Expr, Expr]:
    if not isinstance(observations, Mapping):
        raise InvalidInput(f"condition() takes a dict, as in {{y: 0}}, not {observations!r}.")
    variables, values = list(map(_get_variable, joint.variables)), {}
    for keys, entries in observations.items():
        if isinstance(keys, tuple) and not (isinstance(entries, tuple | list) and len(entries) == len(keys)):
            raise InvalidInput(f"{keys} needs {len(keys)} values, not {entries!r}.")
        for key, value in zip(keys, entries, strict=True) if isinstance(keys, tuple) else [(keys, entries)]:
            if key not in variables:
                names = ", ".join(map(str, variables))
                raise InvalidInput(f"{key!r} is not a variable of the model. Condition on any of {names}.")
            if key in joint.observations or key in values:
                raise InvalidInput(f"{key} is observed already. Condition the original model instead.")
            if isinstance(key, IndexedBase) and not isinstance(value, IndexedBase):
                raise InvalidInput(
                    f"{key} is a plate, so its value must be an IndexedBase with a domain in over."
                )
            if isinstance(key, MatrixSymbol):
                values[key] = parse_column(value, f"The value of {key}")
                require_same_shapes([get_shape(key), get_shape(values[key])], f"{key} and its value")
            else:
                values[key] = value if isinstance(key, IndexedBase) else parse_expression(value)
    return values
