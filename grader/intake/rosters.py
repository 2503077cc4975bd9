"""Who is in the class: Moodle's worksheet, Canvas's gradebook, or any CSV with a student column."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, tzinfo
from functools import cached_property
from pathlib import Path

from grader.intake.dates import Calendar, Order
from grader.intake.tables import IDENTIFYING, Table, read_table
from grader.model import GraderError, Student
from grader.program.records import SourceKind
from grader.program.text import fold, listed, nfc, words

_PARTICIPANT = re.compile(r"\D*?(\d+)")  # `Participant 4711`, `Participante4711`.
_DATE_IN_STATUS = re.compile(r": ([^:]*\b\d{4}\b.*?)(?: - |$)")  # An extension granted in Moodle.


@dataclass(frozen=True)
class Member:
    student: Student
    row: int  # In the roster's table.
    submitted_at: datetime | None = None
    due: datetime | None = None  # From an override or an extension in Moodle.
    draft: bool = False


class Directory:
    """Finds a student by key or by any id; never by name, and never one of two that fit."""

    def __init__(self, students: Iterable[Student], *, ids_first: bool = False) -> None:
        self._found: dict[tuple[int, bool, str], dict[str, Student]] = {}
        self._order = (False, True) if ids_first else (True, False)
        for student in students:
            for is_key, id in [(True, student.key), *((False, id) for id in student.ids)]:
                for level, form in enumerate(self._forms(id)):
                    self._found.setdefault((level, is_key, form), {})[student.key] = student

    @staticmethod
    def _forms(id: str) -> tuple[str, ...]:
        """From the strictest to the loosest. Spreadsheets drop a number's leading zeros."""
        loose = fold(as_id(id))
        return nfc(id), fold(id), loose.lstrip("0") if loose.isdigit() else loose

    def match(self, id: str) -> Student | None:
        for level, form in enumerate(self._forms(id.strip())):
            for is_key in self._order:
                if fits := self._found.get((level, is_key, form)):
                    return next(iter(fits.values())) if len(fits) == 1 else None
        return None


@dataclass(frozen=True)
class Roster:
    kind: SourceKind
    table: Table
    members: dict[str, Member]  # By key, in the file's order.
    doubts: tuple[str, ...] = ()  # Times that could not be read.

    @property
    def students(self) -> list[Student]:
        return [member.student for member in self.members.values()]

    @cached_property
    def _directory(self) -> Directory:
        # Students do not know their LMS's internal id, so a name that equals one is chance.
        return Directory(self.students, ids_first=self.kind != "plain")

    def match(self, id: str) -> Student | None:
        """The one student who has `id` as their key or among their ids."""
        return self._directory.match(id)


def read_roster(path: Path, timezone: tzinfo | None = None, dates: Order | None = None) -> Roster:
    """Times with no offset are in `timezone`, or else in this machine's."""
    table = read_table(path)
    kind = _kind(table)
    keys = _keys(table, kind)
    names, groups, statuses = _names(table, kind), table.values("group"), table.values("status")
    if kind == "canvas":
        known = [table.cells(table.column(h)) for h in ("SIS User ID", "SIS Login ID")]
    else:
        known = [table.values(role) for role in ("id", "login", "email")]
    known = [_ids(table, column) for column in known]
    if kind == "plain" and pulled_from(table) is None:
        known.insert(0, keys)
    doubts: list[str] = []

    def moments(cells: list[str]) -> list[datetime | None]:
        calendar = Calendar(timezone, dates).for_column(cells)
        found: list[datetime | None] = [None] * len(cells)
        for row, cell in enumerate(cells):
            if keys[row] and words(cell) not in ("", "n a", "na"):
                try:
                    found[row] = calendar.moment(cell, table.where(row))
                except GraderError as doubt:
                    doubts.append(str(doubt))
        return found

    times, dues = moments(table.values("submitted_at")), [moments(table.values("due"))]
    if kind == "moodle":
        dues.append(moments([m[1] if (m := _DATE_IN_STATUS.search(s)) else "" for s in statuses]))
    members: dict[str, Member] = {}
    for row, key in enumerate(keys):
        if not key:
            continue
        if key in members and table.rows[row] != table.rows[members[key].row]:
            raise GraderError(
                f"{table.where(row)}: student {key} is also on line "
                f"{table.lines[members[key].row]}. Keep one row for each student."
            )
        ids = tuple(dict.fromkeys(column[row] for column in known if column[row]))
        members[key] = Member(
            Student(key=key, name=nfc(names[row]), ids=ids, group=nfc(groups[row])),
            row,
            times[row],
            max(filter(None, (column[row] for column in dues)), default=None),
            draft=words(statuses[row]).startswith(("draft", "rascunho")),
        )
    if not members:
        raise GraderError(f"{path} lists no students.")
    return Roster(kind, table, members, tuple(doubts))


def pulled_from(table: Table) -> SourceKind | None:
    """The LMS, if this is the roster that `grader pull` leaves beside the submissions."""
    named = set(table.cells(table.column("lms")))
    return "moodle" if named == {"moodle"} else "canvas" if named == {"canvas"} else None


def as_id(cell: str) -> str:
    """Undo what spreadsheets do to a number, or what people do to stop them."""
    plain = unicodedata.normalize("NFKC", cell)
    if match := re.fullmatch(r"""'?(\d+)|="(.*)"|(\d+)[.,]00?""", plain):
        return "".join(match.groups(""))
    exponent = re.fullmatch(r"(\d[.,](\d+))[eE]\+?(\d+)", plain)
    if exponent and len(exponent[2]) == int(exponent[3]):
        return re.sub(r"\D", "", exponent[1])
    if re.fullmatch(r"\d{1,3}([ ,.]\d{3})+", plain):
        return re.sub(r"\D", "", plain)
    return "" if cell == "-" else nfc(cell)


def _ids(table: Table, cells: list[str]) -> list[str]:
    ids = [as_id(cell) for cell in cells]
    for row, id in enumerate(ids):
        if re.fullmatch(r"\d[.,]\d+[eE]\+\d+", id):
            raise GraderError(
                f"{table.where(row)}: a spreadsheet has rounded an id to {id}. "
                "Download the file again, or format the column as text and enter the ids again."
            )
    return ids


def student_column(table: Table) -> list[str]:
    """The ids in the column that says who each row is about. A row of totals gets none."""
    role = next((role for role in IDENTIFYING if table.has(role)), None)
    if role is None:
        raise GraderError(
            f"{table.path} has no student column. Its headings are: {listed([*table.header])}. "
            "Head the column of ids `student`."
        )
    ids = _ids(table, table.values(role))
    for row, id in enumerate(ids):
        if _is_remark(table, row):
            ids[row] = ""
        elif not id:
            raise GraderError(f"{table.where(row)}: the {role} column is empty. Fill it in.")
    return ids


def _is_remark(table: Table, row: int) -> bool:
    """A comment, a note under the table, or a row of totals."""
    first, *rest = (cell.strip() for cell in table.rows[row] if cell.strip())
    return (
        (first.startswith("#") and not first[1:].isalnum())
        or not any(map(words, table.rows[row]))
        or words(first) in ("total", "totals", "total geral", "grand total")
        or (not rest and len(table.header) > 1 and " " in first and table.has("name"))
    )


def _kind(table: Table) -> SourceKind:
    if table.has("identifier") and table.column("Grade", "Nota") is not None:
        return "moodle"
    canvas = [table.column("Student", "LastName"), table.column("ID"), table.column("Section")]
    return "plain" if None in canvas or table.has("name") else "canvas"


def _keys(table: Table, kind: SourceKind) -> list[str]:
    """One for each row; empty for a row that is not a student."""
    if kind == "plain":
        return student_column(table)
    cells = table.values("identifier") if kind == "moodle" else table.cells(table.column("ID"))
    keys = []
    for row, (cell, name) in enumerate(zip(cells, _names(table, kind), strict=True)):
        alone = sum(1 for text in table.rows[row] if text.strip()) == 1
        match = _PARTICIPANT.fullmatch(as_id(cell))
        # Canvas's rows of posting policies and of points possible have no id.
        heading = kind == "canvas" and not cell and words(name) in ("", "points possible")
        if heading or (alone and not cell.isdigit() and not words(cell).startswith("participant")):
            keys.append("")
        elif match:
            keys.append("" if name == "Student, Test" else match[1])
        elif _is_remark(table, row):
            keys.append("")
        else:
            raise GraderError(
                f"{table.where(row)}: “{cell}” is not an id from {kind.title()}. "
                "Download the file again."
            )
    return keys


def _names(table: Table, kind: SourceKind) -> list[str]:
    if kind == "canvas" and table.has("student"):
        return table.values("student")
    first = table.cells(table.column("First name", "FirstName"))
    last = table.cells(table.column("Last name", "LastName", "Surname", "Sobrenome"))
    parts = zip(table.values("name"), first, last, strict=True)
    return [
        " ".join(f"{name or a} {'' if name.endswith(b) else b}".split()) for name, a, b in parts
    ]
