"""Read a roster: an LMS's own list, or any CSV with a student column."""

from datetime import datetime, tzinfo
from pathlib import Path

from grader import lms
from grader.lms.base import Lms
from grader.model import GraderError, Student
from grader.program.text import nfc, words
from grader.rosters import Calendar, Columns, Member, Roster, Stage, Table, read_table
from grader.rosters.dates import DateOrder
from grader.rosters.ids import read_ids, student_column


def read_roster(
    path: Path, timezone: tzinfo | None = None, dates: DateOrder | None = None
) -> Roster:
    """The class that the file at `path` lists, as in `read_roster(Path("Grades.csv"))`.

    Times with no offset are in `timezone`, or else in this machine's. `dates` says whether
    01/02/2027 starts with the day or the month.
    """
    table = read_table(path)
    kind, columns = _recognised(table)
    rows = range(len(table.rows))
    ids = [read_ids(table, column) for column in columns.ids]
    groups = table.values("group")
    time_errors: list[str] = []

    def moments(cells: list[str]) -> list[datetime | None]:
        calendar = Calendar(timezone, dates).for_column(cells)
        found: list[datetime | None] = [None] * len(cells)
        for row, cell in enumerate(cells):
            if columns.keys[row] and words(cell) not in ("", "n a", "na"):
                try:
                    found[row] = calendar.moment(cell, table.where(row))
                except GraderError as error:
                    time_errors.append(str(error))
        return found

    times, dues = moments(table.values("submitted_at")), moments(table.values("due"))
    extensions = moments([columns.extensions.get(row, "") for row in rows])
    members: dict[str, Member] = {}
    for row, key in enumerate(columns.keys):
        if not key:
            continue
        if key in members and table.rows[row] != table.rows[members[key].row]:
            raise GraderError(
                f"{table.where(row)}: student {key} is also on line "
                f"{table.lines[members[key].row]}. Keep one row for each student."
            )
        student = Student(
            key=key,
            name=nfc(columns.names[row]),
            ids=tuple(dict.fromkeys(column[row] for column in ids if column[row])),
            group=nfc(groups[row]),
        )
        due = max(filter(None, (dues[row], extensions[row])), default=None)
        stage = columns.stages.get(row)
        time = None if stage is Stage.REOPENED else times[row]
        members[key] = Member(student, row, time, due, stage)
    if not members:
        raise GraderError(f"{path} lists no students.")
    return Roster(kind, table, members, tuple(time_errors))


def pulled_from(table: Table) -> Lms | None:
    """The LMS, if this is the roster that `grader pull` leaves beside the submissions."""
    named = set(table.cells(table.column("lms")))
    return next((lms.named(name) for name in lms.NAMES if named == {name}), None)


def _recognised(table: Table) -> tuple[str, Columns]:
    for system in lms.every():
        if columns := system.read_roster(table):
            return system.name, columns
    keys = student_column(table)
    ids = [table.values(role) for role in ("id", "login", "email")]
    # A pulled roster's keys are the LMS's numbers, which no student knows.
    return "plain", Columns(keys, table.full_names(), ids if pulled_from(table) else [keys, *ids])
