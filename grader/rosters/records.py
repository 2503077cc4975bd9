"""Who is in the class, once a table has been read as a roster."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from functools import cached_property

from grader.model import Student
from grader.rosters.ids import Directory
from grader.rosters.tables import Table


class Stage(Enum):
    """How far a student's work has got, where it is not simply handed in or absent."""

    DRAFT = auto()  # Uploaded, but never submitted for grading.
    REOPENED = auto()  # A new, empty attempt hides the earlier one, and its time is no hand-in's.


@dataclass(frozen=True)
class Columns:
    """What one kind of roster says of each row of its table. Each list has an item a row."""

    keys: list[str]  # Empty for a row that is no student's.
    names: list[str]
    ids: list[list[str]]  # Several columns of what students know themselves by.
    extensions: dict[int, str] = field(default_factory=dict)  # Dates as written, by row.
    stages: dict[int, Stage] = field(default_factory=dict)  # By row.


@dataclass(frozen=True)
class Member:
    """One student's row."""

    student: Student
    row: int  # In the roster's table.
    submitted_at: datetime | None = None
    due: datetime | None = None  # Their own deadline: an override or an extension.
    stage: Stage | None = None


@dataclass(frozen=True)
class Roster:
    """The class, and the table that lists it."""

    kind: str  # The name of the LMS that wrote it, or "plain".
    table: Table
    members: dict[str, Member]  # By key, in the file's order.
    time_errors: tuple[str, ...] = ()  # One for each time that could not be read.

    @property
    def students(self) -> list[Student]:
        """In the file's order."""
        return [member.student for member in self.members.values()]

    def match(self, id: str) -> Student | None:
        """The one student who has `id` as their key or among their ids."""
        return self._directory.match(id)

    @cached_property
    def _directory(self) -> Directory:
        return Directory(self.students, ids_first=self.kind != "plain")
