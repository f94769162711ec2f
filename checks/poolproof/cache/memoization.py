"""Persistent memoization of the engine's entry points, keyed by claim and settings.

A document step depends on its context, so it has no entry of its own: it is translated on every run, and
only its engine calls are memoized. Outside `activate_cache`, every call runs the engine.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from time import perf_counter
from typing import Any

from poolproof.cache.digest import UncacheableError, compute_digest
from poolproof.cache.encoding import decode_value, encode_value
from poolproof.cache.store import get_store
from poolproof.claims.claim import Claim
from poolproof.claims.relations import CodeRelation
from poolproof.claims.results import ProofStep, ReasonCode, Result, StepKind, Verdict
from poolproof.engine.verdict import run_claim
from poolproof.settings import Settings

RESULT_CLASSES = (Result, Verdict, ReasonCode, ProofStep, StepKind)

type EngineFunction[T] = Callable[[Claim, Settings], T]


@dataclass(frozen=True)
class ResultCache:
    """A picklable handle. In its methods, `classes` is the value's class and then those of its parts."""

    path: Path
    fingerprint: str
    """A digest of the checker's source and of the versions of its dependencies."""

    def compute_key(self, classes: Sequence[type], claim: Claim, settings: Settings) -> bytes | None:
        """None if `claim` is malformed or involves user code."""
        if claim.error or isinstance(claim.relation, CodeRelation):
            return None
        try:
            return compute_digest((self.fingerprint, classes[0].__name__, claim, settings))
        except UncacheableError, RecursionError:
            return None

    def load_value(self, key: bytes | None, classes: Sequence[type]) -> Any | None:
        if key and (payload := get_store(self.path).read_payload(key)):
            with suppress(ValueError):
                if isinstance(value := decode_value(payload, classes), classes[0]):
                    return value
        return None

    def store_value(self, key: bytes | None, classes: Sequence[type], value: object) -> None:
        if key:
            with suppress(UncacheableError):
                get_store(self.path).write_payload(key, encode_value(value, classes))


@dataclass
class CacheSession:
    cache: ResultCache
    hit_count: int = 0
    miss_count: int = 0

    @property
    def has_only_hits(self) -> bool:
        return self.hit_count > 0 and self.miss_count == 0

    def record_lookup(self, *, is_hit: bool) -> None:
        self.hit_count += is_hit
        self.miss_count += not is_hit


_active_session = ContextVar[CacheSession | None]("active_cache_session", default=None)


@contextmanager
def activate_cache(cache: ResultCache) -> Iterator[CacheSession]:
    with _active_session.set(session := CacheSession(cache)):
        yield session


def memoize_calls[T](*classes: type) -> Callable[[EngineFunction[T]], EngineFunction[T]]:
    """Memoize the one deterministic function that returns `classes[0]`, whose parts have `classes[1:]`."""

    def decorate_function(function: EngineFunction[T]) -> EngineFunction[T]:
        @wraps(function)
        def call_function(claim: Claim, settings: Settings) -> T:
            if (session := _active_session.get()) is None:
                return function(claim, settings)
            key = session.cache.compute_key(classes, claim, settings)
            value: T | None = session.cache.load_value(key, classes)
            session.record_lookup(is_hit=value is not None)
            if value is None:
                value = function(claim, settings)
                session.cache.store_value(key, classes, value)
            return value

        return call_function

    return decorate_function


def run_cached_claim(claim: Claim, settings: Settings) -> Result:
    """`run_claim` through the active cache, if there is one."""
    if (session := _active_session.get()) is None:
        return run_claim(claim, settings)
    result = find_cached_result(session.cache, claim, settings)
    session.record_lookup(is_hit=result is not None)
    if result is None:
        result = run_claim(claim, settings)
        if not (result.reason_code.is_error or result.has_solver_timeout):
            key = session.cache.compute_key(RESULT_CLASSES, claim, settings)
            session.cache.store_value(key, RESULT_CLASSES, replace(result, statement="", latex=""))
    return result


def find_cached_result(cache: ResultCache, claim: Claim, settings: Settings) -> Result | None:
    """The printed statement is not part of the key, so it comes from `claim`."""
    start = perf_counter()
    result: Result | None = cache.load_value(
        cache.compute_key(RESULT_CLASSES, claim, settings), RESULT_CLASSES
    )
    if result is None:
        return None
    return replace(
        result, statement=repr(claim), latex=claim.latex, is_cached=True, seconds=perf_counter() - start
    )
