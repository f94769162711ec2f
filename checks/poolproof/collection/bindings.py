"""Finds the claims that are reachable from a namespace: in variables, containers and pytest parameters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from poolproof.claims.claim import Claim

MAX_CONTAINER_DEPTH = 4


@dataclass(frozen=True)
class Binding:
    name: str
    claim: Claim
    marks: tuple[Any, ...] = ()
    """The marks of each `pytest.param` that holds the claim."""


def find_bindings(namespace: Mapping[str, Any]) -> dict[Claim, Binding]:
    """Name each reachable claim. A variable takes precedence over a container element."""
    bindings: dict[Claim, Binding] = {}
    for variable, value in sorted(namespace.items(), key=lambda pair: type(pair[1]) is not Claim):
        for binding in _find_claims(variable, value):
            first = bindings.get(binding.claim, Binding(binding.name, binding.claim))
            bindings[binding.claim] = replace(first, marks=first.marks + binding.marks)
    return bindings


def find_parameter_claims(namespace: Mapping[str, Any]) -> set[Claim]:
    """Return the claims that are parameters of a test or a fixture, and so are checked by a test."""
    parameters = _find_parameters(namespace, depth=0)
    return {binding.claim for value in parameters for binding in _find_claims("", value)}


def _find_parameters(attributes: Mapping[str, Any], depth: int) -> Iterator[object]:
    """Yield the mark arguments and fixture parameters of a module, class or function, and of its members."""
    marks = attributes.get("pytestmark", [])
    for mark in marks if isinstance(marks, list | tuple) else [marks]:
        yield from (*mark.args, *mark.kwargs.values())
    # pytest has no public accessor for the parameters of a fixture.
    if fixture_marker := attributes.get("_fixture_function_marker"):
        yield fixture_marker.params
    for value in attributes.values():
        member = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        if depth < MAX_CONTAINER_DEPTH and callable(member):
            yield from _find_parameters(getattr(member, "__dict__", {}), depth + 1)


def _find_claims(name: str, value: Any, depth: int = 0) -> Iterator[Binding]:
    # `isinstance` reads `value.__class__`, which evaluates lazy proxies and can raise.
    value_type = type(value)
    if value_type is Claim:
        yield Binding(name, value)
    if (
        depth >= MAX_CONTAINER_DEPTH
        or name.startswith("__")
        or not issubclass(value_type, dict | list | tuple)
    ):
        return
    # A `pytest.param` is recognized by its fields, so that `poolproof audit` does not import pytest.
    if getattr(value_type, "_fields", None) == ("values", "marks", "id"):
        for binding in _find_claims(name, value.values[0] if len(value.values) == 1 else value.values, depth):
            yield replace(binding, marks=(*binding.marks, *value.marks))
        return
    for key, element in value.items() if isinstance(value, dict) else enumerate(value):
        yield from _find_claims(f"{name}[{key}]", element, depth + 1)
