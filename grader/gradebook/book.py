"""What is saved in the gradebook, and how it is read back."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

from msgspec import json, msgpack
from msgspec.structs import asdict, replace

from grader import lms
from grader.gradebook import blobs
from grader.gradebook.basis import Stored
from grader.gradebook.changes import Change, MarkingStep, rekeyed
from grader.gradebook.database import Database
from grader.gradebook.marking import Marking
from grader.gradebook.settling import settle
from grader.model import (
    Grade,
    GraderError,
    Lateness,
    Outline,
    Record,
    Result,
    Status,
    Student,
    Transcript,
)

_CHANGES = json.Decoder(list[Change])
_UNENROL = "DELETE FROM students WHERE assignment = ? AND key = ?"
# A pending row is known by these words in place of a fingerprint.
_PENDING = "not graded yet"
_STOP_WAITING = "DELETE FROM results WHERE assignment = ? AND key = ? AND fingerprint = ?"
_LATEST = """FROM results WHERE id IN (
    SELECT max(id) FROM results WHERE assignment = ? AND fingerprint IS NOT ? GROUP BY key
)"""


class GradedAssignment(Record, frozen=True, kw_only=True):
    """An assignment as it was last graded."""

    outline: Outline
    lang: str | None = None
    source_kind: str = "plain"
    digests: dict[str, str] = {}  # Of each task's sources: a result from others does not count.


class Gradebook:
    """Safe to share between threads, and to open from several processes at once."""

    def __init__(self, path: Path, *, upgrade: bool = True) -> None:
        """Without `upgrade`, an earlier format stays, and only `recall` and `students` work."""
        self._database = Database(path, upgrade)
        self._transaction = self._database.transaction

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def together(
        self, *, write: bool = False, precious: bool = True
    ) -> AbstractContextManager[object]:
        """Make several calls one transaction. Unless `precious`, it does not wait for the disk."""
        return self._transaction(write=write, precious=precious)

    def describe(
        self,
        outline: Outline,
        *,
        lang: str | None = None,
        source_kind: str = "plain",
        digests: Mapping[str, str] | None = None,
    ) -> None:
        """While it has rows from an LMS, a loose file does not change whose ids the keys are."""
        id = outline.id
        with self._transaction(write=True) as sql:
            before = self.description(id).source_kind if id in self.assignments() else "plain"
            old, new = lms.named(before), lms.named(source_kind)
            if old.own_keys and old is not new and self.students(id):
                if new.own_keys:
                    raise GraderError(
                        f"{id} has rows from {old.title}, and this work is from "
                        f"{new.title}, whose ids mean other people. If those rows "
                        f"are a mistake, run `grader drop {id} --all` first."
                    )
                source_kind = before
            description = GradedAssignment(
                outline=outline, lang=lang, source_kind=source_kind, digests=dict(digests or {})
            )
            sql.execute("REPLACE INTO assignments VALUES (?, ?)", (id, _json(description)))

    def assignments(self) -> list[str]:
        with self._transaction() as sql:
            return [id for (id,) in sql.execute("SELECT id FROM assignments ORDER BY id")]

    def description(self, id: str) -> GradedAssignment:
        with self._transaction() as sql:
            for (text,) in sql.execute("SELECT description FROM assignments WHERE id = ?", (id,)):
                return json.decode(text, type=GradedAssignment)
        raise GraderError(
            f"Nothing has been graded for {id!r} in {self._database.path} (it holds: "
            f"{', '.join(self.assignments()) or 'nothing'}). Run `grader grade {id} SOURCE` first."
        )

    def outline(self, id: str) -> Outline:
        return self.description(id).outline

    def enrol(self, id: str, students: Iterable[tuple[Student, Lateness | None]]) -> None:
        """Add or update. A lateness of None, or a student's empty field, changes nothing."""
        with self._transaction(write=True) as sql:
            known = self.students(id)
            for new, lateness in students:
                old, before = known.get(new.key, (new, Lateness()))
                student = replace(old, **{f: value for f, value in asdict(new).items() if value})
                now = (student, lateness or before)
                if known.get(new.key) != now:
                    row = (id, new.key, *map(_json, now))
                    sql.execute("REPLACE INTO students VALUES (?, ?, ?, ?)", row)

    def rekey(self, id: str, owners: Mapping[str, Sequence[Student]]) -> None:
        """Pass each old key's results and marks to the student, or the team, that it stood for."""
        if not owners:
            return
        keys = {old: [student.key for student in students] for old, students in owners.items()}
        with self._transaction(write=True, precious=True) as sql:
            known, latest = self.students(id), self.latest(id)
            own = self.latest(id, finished=True).keys() - owners.keys()
            sql.executemany(_UNENROL, [(id, old) for old in owners])
            for old, students in owners.items():
                self.enrol(id, [(s, None if s.key in own else known[old][1]) for s in students])
            # A team's other members have no result yet, so its files are run again for all.
            rows = sql.execute("SELECT id, key FROM results WHERE assignment = ?", (id,))
            moved = [(keys[key][0], row) for row, key in rows if key in keys]
            sql.executemany("UPDATE results SET key = ? WHERE id = ?", moved)
            others = {key for old in keys.keys() & latest.keys() for key in keys[old][1:]}
            self.set_pending(id, dict.fromkeys(others - own, True))
            rows = sql.execute("SELECT id, changes FROM steps WHERE assignment = ?", (id,))
            steps = [(_json(rekeyed(_CHANGES.decode(text), keys)), row) for row, text in rows]
            sql.executemany("UPDATE steps SET changes = ? WHERE id = ?", steps)

    def drop(self, id: str, keys: Iterable[str]) -> None:
        """Take rows off the list. Their marks count again if the same work is graded again."""
        with self._transaction(write=True, precious=True) as sql:
            latest = self.latest(id)
            for key in keys:
                if key in latest:  # Or a roster would bring the row back with this result.
                    self.save(id, key, "", Result(status=Status.MISSING))
                sql.execute(_UNENROL, (id, key))

    def students(self, id: str) -> dict[str, tuple[Student, Lateness]]:
        """All who are enrolled, by key and in its order."""
        query = "SELECT key, student, lateness FROM students WHERE assignment = ? ORDER BY key"
        with self._transaction() as sql:
            return {
                key: (json.decode(student, type=Student), json.decode(lateness, type=Lateness))
                for key, student, lateness in sql.execute(query, (id,))
            }

    def save(
        self, id: str, key: str, fingerprint: str, result: Result, transcript: Transcript = ()
    ) -> None:
        """Add a result in one transaction. It ends `pending`; earlier results stay."""
        packed = _packed(result)
        with self._transaction(write=True) as sql:
            sql.execute(_STOP_WAITING, (id, key, _PENDING))
            row = (fingerprint, blobs.put_transcript(sql, transcript), packed)
            if row == _newest(sql, "fingerprint, transcript, result", id, key):
                return
            sql.execute(
                "INSERT INTO results (assignment, key, fingerprint, transcript, result)"
                " VALUES (?, ?, ?, ?, ?)",
                (id, key, *row),
            )
            sql.execute(
                "INSERT OR IGNORE INTO students VALUES (?, ?, ?, '{}')",
                (id, key, _json(Student(key=key))),
            )

    def amend(self, id: str, change: Callable[[Result], Result]) -> None:
        """Rewrite each student's newest finished result in place. Only a migration does so."""
        with self._transaction(write=True, precious=True) as sql:
            for row, packed in sql.execute(
                f"SELECT id, result {_LATEST}", (id, _PENDING)
            ).fetchall():
                result = change(_stored("", packed, "").result)
                sql.execute("UPDATE results SET result = ? WHERE id = ?", (_packed(result), row))

    def set_pending(self, id: str, pending: Mapping[str, bool]) -> None:
        """Say, by key, whose work waits to be graded: `set_pending("lab", {"ana": True})`.

        While it waits, any earlier result is hidden. With False, that result counts again.
        """
        with self._transaction(write=True, precious=True) as sql:
            for key, waits in pending.items():
                if waits:
                    self.save(id, key, _PENDING, Result(status=Status.PENDING))
                else:
                    sql.execute(_STOP_WAITING, (id, key, _PENDING))

    def latest(self, id: str, *, finished: bool = False) -> dict[str, Stored]:
        """Each student's newest result, by key. With `finished`, the one before a `pending`."""
        query = f"SELECT key, fingerprint, result, saved_at {_LATEST}"
        with self._transaction() as sql:
            rows = sql.execute(query, (id, _PENDING if finished else None))
            return {key: _stored(*row) for key, *row in rows}

    def history(self, id: str, key: str) -> list[Stored]:
        """Every result of one student, newest first."""
        query = """
            SELECT fingerprint, result, saved_at FROM results
            WHERE assignment = ? AND key = ? ORDER BY id DESC
        """
        with self._transaction() as sql:
            return [_stored(*row) for row in sql.execute(query, (id, key))]

    def transcript(self, id: str, key: str) -> Transcript:
        with self._transaction() as sql:
            row = _newest(sql, "transcript", id, key)
            return blobs.get_transcript(sql, row[0]) if row else ()

    def keep_files(self, fingerprint: str, files: Mapping[str, bytes]) -> None:
        """Store what was handed in, by path, for the results that have this fingerprint."""
        with self._transaction(write=True) as sql:
            for path, content in files.items():
                row = (fingerprint, path, len(content), blobs.put(sql, content))
                sql.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row)

    def files(self, fingerprint: str) -> dict[str, int]:
        """The size of each file that was kept for a submission, in the order of their paths."""
        query = "SELECT path, size FROM files WHERE fingerprint = ? ORDER BY path"
        with self._transaction() as sql:
            return dict(sql.execute(query, (fingerprint,)))

    def file(self, fingerprint: str, path: str) -> bytes:
        """The content of one of a submission's `files`."""
        query = "SELECT digest FROM files WHERE fingerprint = ? AND path = ?"
        with self._transaction() as sql:
            return blobs.get(sql, sql.execute(query, (fingerprint, path)).fetchone()[0])

    def grades(self, id: str, latest: Mapping[str, Stored] | None = None) -> list[Grade]:
        """One for each enrolled student, by key. Give `latest` if it has just been read."""
        with self._transaction():
            described, students = self.description(id), self.students(id)
            latest, marking = latest or self.latest(id), self.marking(id)
        return [
            grade_of(
                described.outline, student, latest.get(key), marking, lateness, described.digests
            )
            for key, (student, lateness) in students.items()
        ]

    def marking(self, id: str) -> Marking:
        return Marking(self.steps(id))

    def steps(self, id: str) -> list[MarkingStep]:
        """What markers did and have not undone, oldest first."""
        query = """
            SELECT id, summary, marker, changes FROM steps
            WHERE assignment = ? AND undone = 0 ORDER BY id
        """
        with self._transaction() as sql:
            return [
                MarkingStep(
                    id=step, summary=summary, marker=marker, changes=_CHANGES.decode(changes)
                )
                for step, summary, marker, changes in sql.execute(query, (id,))
            ]

    def record(
        self, id: str, summary: str, changes: Sequence[Change], marker: str = ""
    ) -> MarkingStep:
        """Save a marker's changes as one step that can be undone."""
        query = "INSERT INTO steps (assignment, summary, marker, changes) VALUES (?, ?, ?, ?)"
        with self._transaction(write=True, precious=True) as sql:
            step = sql.execute(query, (id, summary, marker, _json(changes))).lastrowid or 0
        return MarkingStep(id=step, summary=summary, marker=marker, changes=changes)

    def set_undone(self, step: MarkingStep, undone: bool) -> None:
        """Take a step back, or let it count again. Nothing is deleted."""
        with self._transaction(write=True, precious=True) as sql:
            sql.execute("UPDATE steps SET undone = ? WHERE id = ?", (undone, step.id))

    def outside_writes(self) -> int:
        """A number that changes when another `Gradebook` has written to the file."""
        with self._transaction() as sql:
            return int(sql.execute("PRAGMA data_version").fetchone()[0])

    def remember(self, id: str, name: str, value: object) -> None:
        """Keep anything that msgspec can write as JSON, such as what was last pushed."""
        with self._transaction(write=True, precious=True) as sql:
            sql.execute("REPLACE INTO store VALUES (?, ?, ?)", (id, name, _json(value)))

    def recall(self, id: str, name: str, type: Any = Any) -> Any:
        """What was remembered under `name`, as `type`; None if nothing was."""
        query = "SELECT value FROM store WHERE assignment = ? AND name = ?"
        with self._transaction() as sql:
            row = sql.execute(query, (id, name)).fetchone()
            return None if row is None else json.decode(row[0], type=type)


def grade_of(
    outline: Outline,
    student: Student,
    stored: Stored | None,
    marking: Marking,
    lateness: Lateness,
    digests: Mapping[str, str] | None = None,
) -> Grade:
    """The grade that a result gives, saved or not, with the marks that bear on it."""
    result = stored.result if stored else None
    return settle(outline, student, result, marking.marks(student.key, stored), lateness, digests)


def _json(value: object) -> str:
    return json.encode(value).decode()


def _packed(result: Result) -> bytes:
    return zlib.compress(msgpack.encode(result), 1)


def _stored(fingerprint: str, packed: bytes, saved_at: str) -> Stored:
    result = msgpack.decode(zlib.decompress(packed), type=Result)
    return Stored(fingerprint=fingerprint, result=result, saved_at=saved_at)


def _newest(sql: sqlite3.Connection, columns: str, id: str, key: str) -> Any:
    query = f"SELECT {columns} FROM results WHERE assignment = ? AND key = ? ORDER BY id DESC"
    return sql.execute(f"{query} LIMIT 1", (id, key)).fetchone()
