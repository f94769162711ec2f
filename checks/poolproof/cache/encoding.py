"""Results as tagged JSON. Decoding evaluates no text, and instantiates only the classes that it is given."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields
from enum import Enum
from typing import Any

from flint import arb, fmpq
from sympy import ImmutableMatrix, Rational

from poolproof.cache.digest import UncacheableError

NON_FINITE_BALLS = ("+inf", "-inf")


def encode_value(value: object, classes: Sequence[type]) -> bytes:
    """`classes` are the permitted dataclasses and enums. Raise `UncacheableError` for other objects."""
    return json.dumps(_encode_node(value, classes), separators=(",", ":")).encode()


def decode_value(payload: bytes, classes: Sequence[type]) -> Any:
    """Raise `ValueError` if `payload` is not the output of `encode_value`."""
    try:
        return _decode_node(json.loads(payload), {cls.__name__: cls for cls in classes})
    except (TypeError, LookupError, ArithmeticError) as error:
        raise ValueError(f"malformed cache payload: {error}") from error


def _encode_node(value: Any, classes: Sequence[type]) -> Any:
    def encode_items(items: Any) -> list[Any]:
        return [_encode_node(item, classes) for item in items]

    match value:
        case Enum() if type(value) in classes:
            return ["enum", type(value).__name__, value.name]
        case _ if type(value) in classes:
            field_values = (getattr(value, field.name) for field in fields(value))
            names = [field.name for field in fields(value)]
            return ["dataclass", type(value).__name__, names, encode_items(field_values)]
        case None | bool() | int() | float() | str() if not isinstance(value, Enum):
            return value
        case tuple():
            return ["tuple", encode_items(value)]
        case list():
            return ["list", encode_items(value)]
        case dict():
            return ["dict", encode_items(value.items())]
        # Hexadecimal, since decimal conversion is limited by `sys.get_int_max_str_digits()`.
        case Rational():
            return ["rational", hex(value.p), hex(value.q)]
        case fmpq():
            return ["fmpq", hex(int(value.p)), hex(int(value.q))]
        case ImmutableMatrix():
            return ["matrix", *map(int, value.shape), encode_items(value.flat())]
        case arb():
            return _encode_ball(value)
        case _:
            raise UncacheableError(f"{type(value)} has no JSON encoding")


def _encode_ball(ball: arb) -> list[Any]:
    """Decoding restores the midpoint exactly. Arb rounds the radius up by one unit in its 30th bit."""
    if ball.is_finite():
        return ["ball", *([hex(int(n)) for n in part.man_exp()] for part in (ball.mid(), ball.rad()))]
    if ball.mid().is_nan():
        return ["nan"]
    for literal in NON_FINITE_BALLS:
        if ball == arb(literal):
            return ["infinity", literal]
    raise UncacheableError(f"the ball {ball} has an infinite radius")


def _decode_node(node: Any, classes: Mapping[str, Any]) -> Any:
    def decode_items(items: Any) -> list[Any]:
        return [_decode_node(item, classes) for item in items]

    match node:
        case None | bool() | int() | float() | str():
            return node
        case ["enum", class_name, name]:
            return classes[class_name][name]
        case ["dataclass", class_name, names, items]:
            return classes[class_name](**dict(zip(names, decode_items(items), strict=True)))
        case ["tuple", items]:
            return tuple(decode_items(items))
        case ["list", items]:
            return decode_items(items)
        case ["dict", items]:
            return dict(decode_items(items))
        case ["rational", numerator, denominator]:
            return Rational(int(numerator, 16), int(denominator, 16))
        case ["fmpq", numerator, denominator]:
            return fmpq(int(numerator, 16), int(denominator, 16))
        case ["matrix", int(row_count), int(column_count), items]:
            entries = decode_items(items)
            # The constructor would sympify a string.
            if not all(isinstance(entry, Rational) for entry in entries):
                raise ValueError("a matrix entry is not rational")
            return ImmutableMatrix(row_count, column_count, entries)
        case ["ball", midpoint, radius]:
            return arb(*(tuple(int(text, 16) for text in part) for part in (midpoint, radius)))
        case ["nan"]:
            return arb.nan()
        case ["infinity", literal] if literal in NON_FINITE_BALLS:
            return arb(literal)
        case _:
            raise ValueError("unknown tag in a cache payload")
