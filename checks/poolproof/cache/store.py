"""A key-value store in one SQLite file, with checksums and first-in, first-out eviction.

SQLite makes each write atomic across processes. A storage error is a miss, and is never raised.
"""

import atexit
import hashlib
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

MAX_SIZE_BYTES = 64 * 2**20
"""An entry has a few kilobytes, so this holds the results of many large projects."""
MAX_ENTRY_FRACTION = 1 / 16
"""Of the maximum size. A larger payload is not stored."""
LOCK_TIMEOUT_SECONDS = 1.0
MAX_ERROR_COUNT = 3
"""After this many errors a process stops using the store, so a locked file costs a bounded time."""
CORRUPTION_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
FILE_SUFFIXES = ("", "-wal", "-shm")

# A write lost in a power failure is a miss, and a torn one fails its checksum, so no write waits for fsync.
SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, checksum BLOB, payload BLOB);
"""
SELECT_ENTRY = "SELECT CAST(checksum AS BLOB), CAST(payload AS BLOB) FROM entries WHERE key = ?"
SELECT_SIZE = """
SELECT (page_count - freelist_count) * page_size
FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""
DELETE_OLDER_HALF = "DELETE FROM entries WHERE rowid <= (SELECT (min(rowid) + max(rowid)) / 2 FROM entries)"


class Store:
    def __init__(self, path: Path, max_size_bytes: int = MAX_SIZE_BYTES) -> None:
        self._path, self._max_size_bytes = path, max_size_bytes
        self._connection: sqlite3.Connection | None = None
        self._error_count = 0

    def read_payload(self, key: bytes) -> bytes | None:
        if self._error_count >= MAX_ERROR_COUNT:
            return None
        with self._handle_errors():
            match self._connect().execute(SELECT_ENTRY, (key,)).fetchall():
                case [(checksum, bytes(payload))] if checksum == _compute_checksum(key, payload):
                    return payload
        return None

    def write_payload(self, key: bytes, payload: bytes) -> None:
        if self._error_count >= MAX_ERROR_COUNT or len(payload) > MAX_ENTRY_FRACTION * self._max_size_bytes:
            return
        with self._handle_errors(), self._connect() as connection:
            row = (key, _compute_checksum(key, payload), payload)
            connection.execute("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", row)
            if connection.execute(SELECT_SIZE).fetchone()[0] > self._max_size_bytes:
                connection.execute(DELETE_OLDER_HALF)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    def _connect(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path, timeout=LOCK_TIMEOUT_SECONDS)
            self._connection.executescript(SCHEMA)
        return self._connection

    @contextmanager
    def _handle_errors(self) -> Iterator[None]:
        """Suppress a storage error, and delete the database if it is corrupt."""
        try:
            yield
        # SQLite's message about a corrupt schema quotes it, and so may not be UTF-8.
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            logging.getLogger("poolproof").debug("The result cache failed", exc_info=error)
            self._error_count += 1
            self.close()
            error_code = getattr(error, "sqlite_errorcode", None)
            if error_code in CORRUPTION_CODES or isinstance(error, UnicodeDecodeError):
                for suffix in FILE_SUFFIXES:
                    with suppress(OSError):
                        Path(f"{self._path}{suffix}").unlink()


@cache
def get_store(path: Path) -> Store:
    """Return this process's store for `path`."""
    store = Store(path)
    atexit.register(store.close)
    return store


def _compute_checksum(key: bytes, payload: bytes) -> bytes:
    return hashlib.sha256(key + payload).digest()
