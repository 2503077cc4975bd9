"""What a source holds, before and after its files are read."""

from datetime import datetime

from msgspec import Struct

from grader.model import Message, Student


class Entry(Struct, frozen=True, kw_only=True):
    """A file that has been listed but not read."""

    path: str  # Relative, POSIX and safe to write. Ends with "/" for a folder.
    size: int = 0
    modified: float = 0
    location: str = ""  # On disk: the file itself, or the zip that holds it.
    member: int | None = None  # Its index in that zip.
    version: tuple[int, int] = (0, 0)  # That zip's size and time when it was listed.
    link: bool = False  # A link, pipe or device on disk: never opened.
    refusal: Message | None = None  # Why the submission that holds it is refused.


class Submission(Struct, frozen=True, kw_only=True):
    students: tuple[Student, ...]  # One, or a team's members.
    entries: tuple[Entry, ...] = ()
    submitted_at: datetime | None = None
    late: bool | None = None  # The LMS's own flag.
    due: datetime | None = None  # These students' own deadline: an extension or an override.
    file_ids: dict[str, tuple[str, ...]] = {}  # The LMS's, by the key of who uploaded them.


class Intake(Struct, frozen=True, kw_only=True):
    kind: str  # The name of the LMS that it came from, or "plain".
    submissions: tuple[Submission, ...]
    missing: tuple[Student, ...] = ()
    awaited: tuple[str, ...] = ()  # Keys of the missing whose work is in the LMS, but not here.
    notes: tuple[str, ...] = ()  # For the instructor.
    rostered: bool = False  # A roster was given, so every student of the class is here.
    time_errors: tuple[str, ...] = ()  # Unreadable times. They matter only if there is a deadline.

    @property
    def students(self) -> list[Student]:
        return [s for submission in self.submissions for s in submission.students] + [*self.missing]


class SubmittedFile(Struct, frozen=True):
    content: bytes
    modified: float = 0


class Files(Struct, frozen=True):
    """One submission in memory, with its archives opened."""

    by_path: dict[str, SubmittedFile]
    faults: tuple[Message, ...] = ()  # Files that could not be read, and may have held the work.
