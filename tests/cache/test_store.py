import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from poolproof.cache.store import Store


@pytest.fixture
def path(tmp_path):
    """A store with one entry."""
    with closing(Store(tmp_path / "results.sqlite3")) as store:
        store.write_payload(b"key", b"refuted")
    return tmp_path / "results.sqlite3"


def test_store_persists_entries(path):
    with closing(Store(path)) as store:
        assert store.read_payload(b"key") == b"refuted"
        assert store.read_payload(b"other") is None


def test_store_rejects_altered_payload(path):
    path.write_bytes(path.read_bytes().replace(b"refuted", b"proved!"))
    with closing(Store(path)) as store:
        assert store.read_payload(b"key") is None


@pytest.mark.parametrize("intact_size", [0, 120, 4096])
def test_store_replaces_corrupt_file(path, intact_size):
    path.write_bytes(path.read_bytes()[:intact_size].ljust(path.stat().st_size, b"\xff"))
    with closing(Store(path)) as store:
        assert store.read_payload(b"key") is None
        store.write_payload(b"key", b"new")
        assert store.read_payload(b"key") == b"new"


def test_store_tolerates_unwritable_directory(path):
    # Unlike a permission bit, a regular file as the parent also stops the superuser.
    with closing(Store(path / "cache" / "results.sqlite3")) as store:
        store.write_payload(b"key", b"value")
        assert store.read_payload(b"key") is None


def test_store_tolerates_lock(path, monkeypatch):
    monkeypatch.setattr("poolproof.cache.store.LOCK_TIMEOUT_SECONDS", 0)
    with closing(sqlite3.connect(path)) as other, closing(Store(path)) as store:
        other.execute("BEGIN IMMEDIATE")
        store.write_payload(b"key", b"new")
        assert store.read_payload(b"key") == b"refuted"


def test_store_keeps_concurrent_writes(path):
    def write_entries(keys):
        with closing(Store(path)) as store:
            for key in keys:
                store.write_payload(key, key * 100)

    batches = [[bytes([writer, index]) for index in range(30)] for writer in range(4)]
    with closing(Store(path)) as store, ThreadPoolExecutor(len(batches)) as executor:
        assert store.read_payload(b"key")
        list(executor.map(write_entries, batches))
        assert all(store.read_payload(key) == key * 100 for keys in batches for key in keys)


def test_store_evicts_oldest_entries(path):
    max_size_bytes, payload = 200_000, bytes(5000)
    with closing(Store(path, max_size_bytes)) as store:
        for index in range(200):
            store.write_payload(bytes([index]), payload)
        store.write_payload(b"oversized", bytes(max_size_bytes))
        assert store.read_payload(bytes([199])) == payload
        assert store.read_payload(bytes([0])) is None
        assert store.read_payload(b"oversized") is None
    assert path.stat().st_size < 1.1 * max_size_bytes
