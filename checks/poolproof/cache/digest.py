"""Structural SHA-256 digests of claims and settings, computed bottom-up as in a Merkle tree.

Printed text is no substitute: it abbreviates data, and distinct `Dummy` symbols can share a name.
"""

import hashlib
import sys
from dataclasses import fields, is_dataclass
from enum import Enum
from functools import cache
from typing import Any

from sympy import Basic, Dummy

from poolproof.claims.abbreviations import Abbreviation
from poolproof.claims.claim import Claim

UNKEYED_CLAIM_FIELDS = frozenset(
    {"says", "citation", "label", "file", "line", "registry_index", "xfail", "generate_variants"}
)
"""The fields that no verdict depends on. Every other field is part of the digest."""
VERSIONED_PACKAGES = ("builtins", "poolproof", "sympy")
"""The packages whose code the cache's fingerprint covers. A class from any other package is user code."""


class UncacheableError(Exception):
    """A value has no exact representation in the cache."""


def compute_digest(value: object) -> bytes:
    """Raise `UncacheableError` if `value` contains a function or an instance of a user's class."""
    return _Hasher().hash_value(value)


class _Hasher:
    def __init__(self) -> None:
        self._dummy_numbers: dict[Dummy, int] = {}
        # Each entry retains its value, so that the id is not reused.
        self._digests_by_id: dict[int, tuple[object, bytes]] = {}

    def hash_value(self, value: Any) -> bytes:
        if entry := self._digests_by_id.get(id(value)):
            return entry[1]
        value_type: type = type(value)
        digest = hashlib.sha256(_hash_type(value_type) + self._serialize_content(value)).digest()
        self._digests_by_id[id(value)] = (value, digest)
        return digest

    def _serialize_content(self, value: Any) -> bytes:
        match value:
            case Enum():
                return value.name.encode()
            case None:
                return b""
            case str():
                return value.encode(errors="surrogatepass")
            case int():
                return hex(value).encode()
            case float():
                return value.hex().encode()
            case _:
                return b"".join(map(self.hash_value, self._get_children(value)))

    def _get_children(self, value: Any) -> tuple[Any, ...]:
        match value:
            case tuple():
                return value
            case dict():
                return tuple(value.items())
            case Dummy():
                # `dummy_index` is random in each process, so dummies are numbered by first occurrence.
                number = self._dummy_numbers.setdefault(value, len(self._dummy_numbers))
                return number, value.name, tuple(sorted(value.assumptions0.items()))
            case Basic() if not isinstance(value, Abbreviation):
                # `_hashable_content` adds the state outside `args`: names, assumptions and numbers.
                return value.args, value._hashable_content()
            case Claim():
                names = (field.name for field in fields(value) if field.name not in UNKEYED_CLAIM_FIELDS)
                return tuple(getattr(value, name) for name in names)
            case _ if is_dataclass(value):
                return tuple(getattr(value, field.name) for field in fields(value))
            case _:
                raise UncacheableError(f"{type(value)} has no structural digest")


@cache
def _hash_type(value_type: type) -> bytes:
    module, name = str(value_type.__module__), value_type.__qualname__
    # A class that is created at run time is not identified by its name.
    is_named = module == "builtins" or getattr(sys.modules.get(module), name, None) is value_type
    if module.partition(".")[0] not in VERSIONED_PACKAGES or not is_named:
        raise UncacheableError(f"{value_type} is not a class of {VERSIONED_PACKAGES}")
    return hashlib.sha256(f"{module}.{name}".encode()).digest()
