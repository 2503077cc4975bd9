"""The SQLite file: recognising it, transactions, and its failures in plain words."""

import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from grader.gradebook.migrations import MIGRATIONS
from grader.model import GraderError

APPLICATION_ID = int.from_bytes(b"GABA")
VERSION = 2
PATIENCE = 60.0  # Seconds to wait for another writer.

# Blobs are nearly all of the file, so each is checked against its digest when it is read.
_CHECKED_ON_OPENING = ("assignments", "students", "results", "steps", "store")
# How a write-ahead log fails where processes cannot share a file's memory: NFS, WSL's /mnt/c.
_NO_SHARED_MEMORY = (
    sqlite3.SQLITE_IOERR_SHMOPEN,
    sqlite3.SQLITE_IOERR_SHMMAP,
    sqlite3.SQLITE_IOERR_SHMLOCK,
    sqlite3.SQLITE_PROTOCOL,
)
_START_AFRESH = "It was left as it is. Restore a copy, move it away, or choose another --out."


class Damaged(Exception):
    """Raised inside a transaction when stored bytes are not what was written."""


class Database:
    """One connection, which threads take in turn."""

    def __init__(self, path: Path, upgrade: bool) -> None:
        self.path = path
        self._turn = threading.RLock()
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with self._explained():
                self._open(upgrade, log=True)
        except GraderError as error:
            if getattr(error.__cause__, "sqlite_errorcode", 0) not in _NO_SHARED_MEMORY:
                raise
            with self._explained():
                self._leave_log()
                self._open(upgrade, log=False)

    def _open(self, upgrade: bool, *, log: bool) -> None:
        """With `log`, a new file gets a write-ahead log. An old one keeps the journal it has."""
        self._sql = sqlite3.connect(
            self.path, timeout=PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            self._prepare(log)
            if upgrade and self._pragma("user_version") != VERSION:
                self._upgrade()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._turn:
            self._sql.close()

    @contextmanager
    def transaction(
        self, *, write: bool = False, precious: bool = False
    ) -> Iterator[sqlite3.Connection]:
        """All or nothing, on one view of the file. An inner transaction joins the outer one.

        A power cut may cost the last results, which a rerun makes again. What is `precious`
        cannot be made again, so its commit waits for the disk.
        """
        with self._turn, self._explained():
            if self._sql.in_transaction:
                yield self._sql
                return
            if write:
                self._sql.execute(f"PRAGMA synchronous = {'FULL' if precious else 'NORMAL'}")
            try:
                self._sql.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield self._sql
                self._sql.commit()
            except BaseException:
                self._sql.rollback()
                raise

    def _prepare(self, log: bool) -> None:
        with self.transaction():
            empty = self._is_empty()
            if not empty:
                self._recognise()
        if empty:
            if log:
                self._use_log()
            with self.transaction(write=True) as sql:
                if self._is_empty():  # Another run may have come first.
                    schema = Path(__file__).with_name("schema.sql").read_text("utf-8")
                    for statement in schema.split(";\n"):
                        sql.execute(statement)
                    sql.execute(f"PRAGMA application_id = {APPLICATION_ID}")
                    sql.execute(f"PRAGMA user_version = {VERSION}")
                self._recognise()

    def _upgrade(self) -> None:
        """All or nothing, so a kill leaves the old format whole."""
        with self.transaction(write=True, precious=True) as sql:
            # Read again under the lock: another run may have come first.
            for version in range(int(self._pragma("user_version")), VERSION):
                MIGRATIONS[version](sql)
            sql.execute(f"PRAGMA user_version = {VERSION}")

    def _pragma(self, name: str) -> int | str:
        value: int | str = self._sql.execute(f"PRAGMA {name}").fetchone()[0]
        return value

    def _is_empty(self) -> bool:
        return not any(map(self._pragma, ("schema_version", "application_id", "user_version")))

    def _recognise(self) -> None:
        if self._pragma("application_id") != APPLICATION_ID:
            raise GraderError(f"{self.path} is another program's database. {_START_AFRESH}")
        if (version := self._pragma("user_version")) not in (*MIGRATIONS, VERSION):
            raise GraderError(
                f"{self.path} was written by a newer Gabarito (format {version}; this one reads "
                f"format {VERSION}). It was left as it is. Upgrade Gabarito."
            )
        for table in _CHECKED_ON_OPENING:
            if self._pragma(f"quick_check({table})") != "ok":
                raise Damaged(f"its table of {table} is broken")

    def _use_log(self) -> None:
        """Switch to the write-ahead log, so that readers and the writer never block each other."""
        deadline = time.monotonic() + PATIENCE
        while True:
            try:
                self._pragma("journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                # SQLite does not wait here by itself when two runs switch at once.
                if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    def _leave_log(self) -> None:
        """Switch to the plain journal, which is slower but needs no shared memory."""
        with closing(sqlite3.connect(self.path, timeout=PATIENCE)) as self._sql:
            self._pragma("locking_mode = EXCLUSIVE")  # So the log can be read without it, too.
            if not self._is_empty():
                self._recognise()
            self._pragma("journal_mode = DELETE")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise  # Our own bug, not the file's.
        except (sqlite3.Error, Damaged, zlib.error, msgspec.DecodeError) as error:
            raise GraderError(f"{self.path} {_explain(error)}") from error


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _explain(error: Exception) -> str:
    again = "All that was saved before is kept: run the same command again."
    match _code(error):
        case sqlite3.SQLITE_FULL:
            return f"cannot grow: the disk is full. Free some space. {again}"
        case sqlite3.SQLITE_IOERR | sqlite3.SQLITE_PROTOCOL:
            return (
                f"cannot be used ({error}). See whether the disk or your quota is full. If it is "
                f"on a network drive, or on /mnt/c in WSL, choose an --out on a local disk. {again}"
            )
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return f"is locked by another program. Close that program. {again}"
        case sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_READONLY | sqlite3.SQLITE_PERM:
            return f"cannot be written ({error}). Check it and its folder, or choose another --out."
        case sqlite3.SQLITE_NOTADB:
            return f"is not a gradebook, or is damaged. {_START_AFRESH}"
    return f"is damaged ({error}). {_START_AFRESH}"
