"""Scores kept between runs, in SQLite. Keys are hashes: the cache holds no text."""

import sqlite3
import time
import zlib
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from explain_audit.core.progress import announce

T = TypeVar("T")

#: The format's version is in the name, so that releases with different formats can share a folder.
FILE_NAME = "scores-v1.sqlite"

_SECONDS_BETWEEN_WRITES = 3
_KEYS_PER_QUERY = 900
_BUSY = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED)
_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)


class ScoreCache:
    """A map from a key to some numbers. It never fails a run: at worst it holds nothing.

    Every entry has a checksum, since SQLite notices damage to its structure but not to values.
    Any thread may use it, one at a time.
    """

    def __init__(self, folder: Path | None) -> None:
        self._path = folder / FILE_NAME if folder else None
        self._connection: sqlite3.Connection | None = None
        self._unwritten: dict[bytes, bytes] = {}
        self._written_at = time.monotonic()
        self._rebuilt = False

    def get(self, keys: Sequence[bytes]) -> dict[bytes, Sequence[float]]:
        return {key: array("d", value) for key, value in self.get_packed(keys).items()}

    def get_packed(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found = {key: self._unwritten[key] for key in keys if key in self._unwritten}
        for start in range(0, len(keys) if self._path else 0, _KEYS_PER_QUERY):
            found |= self._read(keys[start : start + _KEYS_PER_QUERY])
        return found

    def _read(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        query = (
            f"SELECT key, value, checksum FROM scores WHERE key IN ({','.join('?' * len(keys))})"
        )
        return {
            key: value
            for key, value, checksum in self._try(lambda db: db.execute(query, keys).fetchall())
            or ()
            if isinstance(key, bytes)
            and isinstance(value, bytes)
            and checksum == zlib.crc32(key + value)
        }

    def put(
        self, entries: Iterable[tuple[bytes, Sequence[float]]], *, at_once: bool = False
    ) -> None:
        packed = ((key, array("d", values).tobytes()) for key, values in entries)
        self.put_packed(packed, at_once=at_once)

    def put_packed(self, entries: Iterable[tuple[bytes, bytes]], *, at_once: bool = False) -> None:
        """For numbers that the caller has turned into bytes."""
        if self._path:
            self._unwritten.update(entries)
            if at_once or time.monotonic() - self._written_at > _SECONDS_BETWEEN_WRITES:
                self._write()

    def close(self) -> None:
        self._write()
        self._disconnect()

    def _write(self) -> None:
        entries = [(key, value, zlib.crc32(key + value)) for key, value in self._unwritten.items()]

        def insert(db: sqlite3.Connection) -> None:
            with db:
                db.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?)", entries)

        if entries:
            self._try(insert)
        self._unwritten.clear()
        self._written_at = time.monotonic()

    def _try(self, action: Callable[[sqlite3.Connection], T]) -> T | None:
        if self._path is None:
            return None
        try:
            return action(self._connection or self._connect(self._path))
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            self._disconnect()
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
            if code in _BUSY:  # another run holds it; this one loses a little reuse
                return None
            if code in _DAMAGED and not isinstance(error, OSError) and not self._rebuilt:
                announce(f"The score cache {self._path} is damaged; starting a new one.")
                self._rebuilt = True
                for suffix in ("", "-wal", "-shm"):
                    with suppress(OSError):
                        Path(f"{self._path}{suffix}").unlink()
                return self._try(action)
            announce(f"Cannot use the score cache {self._path} ({error}); going on without it.")
            self._path = None
            return None

    def _connect(self, path: Path) -> sqlite3.Connection:
        path.parent.mkdir(parents=True, exist_ok=True)
        db = self._connection = sqlite3.connect(
            path, timeout=30, isolation_level="IMMEDIATE", check_same_thread=False
        )
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -8000")
        db.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB UNIQUE, value BLOB, checksum INT)")
        return db

    def _disconnect(self) -> None:
        if self._connection is not None:
            with suppress(sqlite3.Error):
                self._connection.close()
            self._connection = None
