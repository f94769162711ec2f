"""Pickling of tasks and results between processes.

A claim may contain a lambda, which cannot be pickled. So an item is pickled as a persistent ID, and the
worker collects it again from its file.
"""

import io
import os
import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, override

from sympy import Add, Derivative, Function, MatrixBase, Max, Min, Mul, Pow

from poolproof.claims.relations import CodeRelation
from poolproof.collection.discovery import load_file
from poolproof.collection.items import CheckItem
from poolproof.errors import InvalidInput
from poolproof.ir.substitution import INERT_NODES, build_inert

OUTPUT_DESCRIPTORS = (1, 2)


class ItemMismatchError(InvalidInput):
    """Collecting a file again did not yield the item that the parent process collected."""


@dataclass(frozen=True)
class _ItemReference:
    file: str
    id: str
    fingerprint: str


@dataclass(frozen=True)
class SerializedTask:
    payload: bytes
    calls_user_code: bool


def serialize_task(task: Callable[[], object]) -> SerializedTask:
    buffer = io.BytesIO()
    pickler = _Pickler(buffer)
    pickler.dump(task)
    return SerializedTask(buffer.getvalue(), pickler.has_user_code)


def serialize_value(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


def deserialize_value(payload: bytes) -> Any:
    return _Unpickler(io.BytesIO(payload)).load()


class _Pickler(pickle.Pickler):
    has_user_code = False

    @override
    def persistent_id(self, value: object) -> _ItemReference | None:
        if not isinstance(value, CheckItem):
            return None
        self.has_user_code |= value.claim is not None and isinstance(value.claim.relation, CodeRelation)
        return _ItemReference(value.entry_file, value.id, _compute_fingerprint(value))

    @override
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, (*INERT_NODES, Derivative)) and not isinstance(value, MatrixBase):
            return build_inert, (type(value), *value.args)
        # By default SymPy evaluates when it unpickles, which would turn an unevaluated x/x into 1.
        if isinstance(value, Add | Mul | Pow | Function | Min | Max):
            return partial(value.func, evaluate=False), value.args
        return NotImplemented


class _Unpickler(pickle.Unpickler):
    @override
    def persistent_load(self, reference: _ItemReference) -> CheckItem:
        item = _collect_file(reference.file).get(reference.id)
        if item is None or _compute_fingerprint(item) != reference.fingerprint:
            raise ItemMismatchError(
                f"{reference.file}: {reference.id} differs when a worker process imports the file again. "
                "Build the same claims on every import: seed any random data."
            )
        return item


@cache
def _collect_file(file: str) -> dict[str, CheckItem]:
    try:
        # Reading a named pipe again would block.
        with _discard_output():
            items = load_file(Path(file)).items if Path(file).is_file() else []
    except (InvalidInput, OSError) as error:
        raise ItemMismatchError(f"A worker process cannot load {file} again: {error}") from None
    return {item.id: item for item in items}


@cache
def _compute_fingerprint(item: CheckItem) -> str:
    """Describe the statement of `item`, including the observed data that its printed form abbreviates."""
    domains = item.claim.over.values() if item.claim is not None else ()
    return repr((item.line, item.source, item.claim, [domain.fixed_value for domain in domains]))


@contextmanager
def _discard_output() -> Iterator[None]:
    """Redirect the file descriptors, not `sys.stderr`, which a logging handler would retain."""
    saved_descriptors = {descriptor: os.dup(descriptor) for descriptor in OUTPUT_DESCRIPTORS}
    with Path(os.devnull).open("wb") as null_device:
        for descriptor in OUTPUT_DESCRIPTORS:
            os.dup2(null_device.fileno(), descriptor)
    try:
        yield
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        for descriptor, saved_descriptor in saved_descriptors.items():
            os.dup2(saved_descriptor, descriptor)
            os.close(saved_descriptor)
