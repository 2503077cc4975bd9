"""Who handed in what, and the program found in it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from grader.model.messages import Message


class Student(Struct, frozen=True, kw_only=True):
    key: str  # The LMS's id, or the file's or folder's name.
    name: str = ""
    ids: tuple[str, ...] = ()  # What the student knows themself by: number, login, email.
    group: str = ""
    group_id: str = ""  # What the LMS's download called their team.

    @property
    def label(self) -> str:
        """For the instructor's messages, such as `Ana Lima (4711)`."""
        return f"{self.name} ({self.key})" if self.name else self.key


class Lateness(Struct, frozen=True, kw_only=True):
    """What the course's policy makes of a hand-in time."""

    submitted_at: datetime | None = None
    seconds: float = 0
    penalty: float = 0  # The share of the raw mark that is taken off, from 0 to 1.
    file_ids: tuple[str, ...] = ()  # The LMS's, which tell this hand-in from a later one.


class Picture(Struct, frozen=True):
    """A picture of a Markdown cell."""

    address: str  # As the text names it: `attachment:a.png`, `a.png` or `data:image/png;base64,`.
    media_type: str
    content: bytes


class Cell(Struct, frozen=True):
    kind: Literal["code", "markdown"]
    source: str
    pictures: tuple[Picture, ...] = ()
    id: str = ""  # nbgrader's.


class WrittenAnswer(Struct, frozen=True, kw_only=True):
    """What a student gave for a task that a person marks."""

    text: str = ""
    cells: tuple[int, ...] = ()  # From 1: the notebook's cells that hold it, code among them.
    enclosures: tuple[str, ...] = ()  # Other files that may hold it, such as a PDF.
    attached: str = ""  # A digest of those files and of its pictures; empty if there are none.


class Program(Struct, frozen=True, kw_only=True):
    """What is run. A module is one code cell, so its line numbers are the file's."""

    filename: str
    notebook: bool
    cells: tuple[Cell, ...]
    files: dict[str, bytes] = {}  # Siblings, by safe relative POSIX path from the main file.
    notes: tuple[Message, ...] = ()
    written: dict[str, WrittenAnswer] = {}  # By task; absent if blank.
    places: tuple[int, ...] = ()  # Cells, by number, for which `Session.apart(at=...)` is quick.
    tested_at: dict[str, int] = {}  # By task: the cell after which its scenarios are played.
    seeding: str = ""  # Code that runs before each cell.
    answers: tuple[str, ...] = ()  # Names whose earlier values `Session.earlier` is to offer.
    given: int = 0  # So many cells at the top hold only the instructor's code.

    @classmethod
    def module(cls, source: str, filename: str = "solution.py") -> "Program":
        return cls(filename=filename, notebook=False, cells=(Cell("code", source),))
