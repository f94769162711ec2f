"""Collection of the claims of a Python module, from its claim registry."""

import ast
import inspect
import os
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from poolproof.cache.memoization import run_cached_claim
from poolproof.claims import REGISTRY_NAME, ClaimRegistry
from poolproof.claims.claim import Claim, is_used
from poolproof.claims.relations import CodeRelation
from poolproof.claims.results import Result
from poolproof.claims.validation import USE_RELATIONS
from poolproof.collection.bindings import Binding, find_bindings, find_parameter_claims
from poolproof.collection.importer import expose_modules, import_path
from poolproof.collection.items import CheckItem
from poolproof.errors import InvalidInput
from poolproof.settings import Settings

UNBOUND_CLAIM_ERROR = "This claim is built but never checked. Assign it to a name that is not rebound."


@dataclass(frozen=True, kw_only=True, eq=False)
class ModuleItem(CheckItem):
    claim: Claim
    marks: tuple[Any, ...] = ()
    """The marks of the `pytest.param` that holds the claim."""

    def run(self, settings: Settings) -> Result:
        if not isinstance(self.claim.relation, CodeRelation):
            return run_cached_claim(self.claim, settings)
        # The function may import a module beside it, or pickle one of its own for a process pool.
        with expose_modules(Path(self.file).resolve()):
            return run_cached_claim(self.claim, settings)


def has_poolproof_import(path: Path) -> bool:
    """Inspect the AST of `path`, so that an unrelated file is never executed."""
    source = path.read_bytes()
    if b"poolproof" not in source:
        return False
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except SyntaxError, ValueError:
        # Loading the file reports the error without executing any of it.
        return True
    module_names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    module_names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return any(name.partition(".")[0] == "poolproof" for name in module_names)


def load_module(path: Path) -> list[CheckItem]:
    try:
        module = import_path(path.resolve())
    except (Exception, SystemExit) as error:  # The user's code can raise anything.
        raise InvalidInput(_format_import_error(path, error)) from None
    return collect_claims(vars(module), path)


def _format_import_error(path: Path, error: BaseException) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if Path(frame.filename) == path.resolve()]
    line = lines[-1] if lines else getattr(error, "lineno", None)
    location = f"{path}:{line}" if line else path
    # SymPy raises a plain TypeError for `0 < x < 1`, so only its message identifies the mistake.
    hint = f" {USE_RELATIONS}" if "truth value of Relational" in str(error) else ""
    return f"{location}: the module fails to import: {type(error).__name__}: {error}.{hint}"


def collect_claims(namespace: Mapping[str, Any], path: Path) -> list[CheckItem]:
    """Return an item for each claim that the module built and that no other code checks.

    A claim that is not reachable from `namespace` is collected as a malformed claim.
    """
    registry: ClaimRegistry = namespace.get(REGISTRY_NAME, ClaimRegistry())
    if not registry.built:
        return []
    bindings = find_bindings(namespace)
    excluded_claims = registry.used | find_parameter_claims(namespace)
    items: list[CheckItem] = []
    for claim in registry.built:
        if claim in excluded_claims:
            continue
        binding = bindings.get(claim)
        if binding is None:
            malformed_claim = replace(claim, error=claim.error or UNBOUND_CLAIM_ERROR, xfail="")
            binding = Binding(f"line{claim.line}", malformed_claim)
        items.append(_create_item(binding, namespace, path, path))
    return items


def collect_imported_claims(namespace: Mapping[str, Any], path: Path) -> list[CheckItem]:
    """Return an item for each claim in `namespace` that another module built and that nothing uses."""
    registry: ClaimRegistry = namespace.get(REGISTRY_NAME, ClaimRegistry())
    candidates = [
        binding
        for claim, binding in find_bindings(namespace).items()
        if claim not in registry.built and not is_used(claim)
    ]
    if not candidates:
        return []
    referenced_names = _find_names_in_functions(path)
    referenced_values = {name: value for name, value in namespace.items() if name in referenced_names}
    excluded_claims = find_parameter_claims(namespace) | set(find_bindings(referenced_values))
    return [
        _create_item(binding, namespace, path, Path(os.path.relpath(binding.claim.file)))
        for binding in candidates
        if binding.claim not in excluded_claims
    ]


def _find_names_in_functions(path: Path) -> set[str]:
    """Return the identifiers that occur in the functions of the module at `path`."""
    nodes = ast.walk(ast.parse(path.read_bytes()))
    functions = [node for node in nodes if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)]
    return {node.id for function in functions for node in ast.walk(function) if isinstance(node, ast.Name)}


def _create_item(
    binding: Binding, namespace: Mapping[str, Any], module_path: Path, source_path: Path
) -> ModuleItem:
    docstring = namespace.get("__doc__")
    return ModuleItem(
        id=f"{module_path.stem}::{binding.name}",
        file=str(source_path),
        line=binding.claim.line,
        claim=binding.claim,
        module_name=module_path.stem,
        module_docstring=inspect.cleandoc(docstring) if isinstance(docstring, str) else "",
        marks=binding.marks,
    )
