"""A source's files, gathered by whose they are."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime

from msgspec import structs

from grader.model import Student
from grader.program import names
from grader.program.records import Entry
from grader.program.text import listed, nfc, words
from grader.rosters import Calendar, Roster

CROWD = 5  # This many programs side by side are a class, not one student's drafts.


@dataclass(frozen=True)
class SourceListing:
    """The files at one level of a source, and what helps to read their names."""

    entries: list[Entry]
    keys: Container[str] = ()  # The roster's.
    calendar: Calendar = Calendar()
    notes: list[str] = field(default_factory=list)  # For the instructor, to be added to.


@dataclass
class Bundle:
    """The files that a source puts under one id or name."""

    students: list[Student]  # As far as the source alone tells, until it is joined to a roster.
    named_by_lms: bool = False  # The key is from an LMS, and not a name that someone chose.
    entries: list[Entry] = field(default_factory=list)
    submitted_at: datetime | None = None
    late: bool | None = None  # The LMS's own flag.
    file_ids: tuple[str, ...] = ()  # The LMS's, which tell one attempt's files from another's.
    time_error: str = ""  # Why its time could not be read.
    enrolled: tuple[str, ...] = ()  # The keys of those of its students whom the roster knows.

    def add(self, entry: Entry, path: str) -> None:
        """Take in a file, which has `path` within the student's work."""
        self.entries.append(structs.replace(entry, path=names.safe_path(path)))

    def given_to(self, members: list[Student]) -> "Bundle":
        """The same files, as those of these `members` of the roster."""
        return replace(self, students=members, enrolled=tuple(s.key for s in members))

    @property
    def holds_work(self) -> bool:
        """Whether a program, or an archive that may hold one, is among its files."""
        return any(
            not entry.refusal and (names.is_program(entry.path) or names.is_archive(entry.path))
            for entry in self.entries
        )


def plain_bundles(entries: list[Entry]) -> list[Bundle]:
    """Each top-level file or folder is a student's: `ana.py` and `ana/x.py` are both Ana's."""
    bundles: dict[str, Bundle] = {}
    for entry in entries:
        top, is_folder, rest = entry.path.partition("/")
        key = top if is_folder else names.stem(top)
        if key not in bundles:
            bundles[key] = Bundle([Student(key=key, ids=(nfc(key),))])
        bundles[key].add(entry, rest if is_folder else top)
    return [*bundles.values()]


def joined_by_any_id(bundle: Bundle, roster: Roster) -> Bundle:
    """For a bundle named by what students know themselves by: a number, a login or an email."""
    students, enrolled = [], []
    for theirs in bundle.students:
        ours = next(filter(None, map(roster.match, (theirs.key, *theirs.ids))), None)
        if ours is None:
            students.append(theirs)
            continue
        ids = tuple(dict.fromkeys(ours.ids + theirs.ids))
        name, group = ours.name or theirs.name, ours.group or theirs.group
        students.append(structs.replace(ours, name=name, ids=ids, group=group))
        enrolled.append(ours.key)
    return replace(bundle, students=students, enrolled=tuple(enrolled))


def joined_by_key(bundle: Bundle, roster: Roster) -> Bundle:
    """For a bundle named by an LMS's own number, which must be a key of the roster."""
    theirs = bundle.students[0]
    if theirs.key not in roster.members:
        return bundle
    ours = roster.members[theirs.key].student
    # A plain roster's student column then holds the LMS's number, which is no id of theirs.
    ids = ours.ids[1:] if roster.kind == "plain" and ours.ids[:1] == (ours.key,) else ours.ids
    return bundle.given_to([structs.replace(ours, name=ours.name or theirs.name, ids=ids)])


def last_attempts(attempts: Iterable[Bundle], notes: list[str]) -> list[Bundle]:
    """Each student's last attempt that holds a program. `attempts` come oldest first.

    A later one with only a report or a comment must not cost the student their code.
    """
    by_key: dict[str, list[Bundle]] = {}
    for attempt in attempts:
        by_key.setdefault(attempt.students[0].key, []).append(attempt)
    if several := [own[0].students[0] for own in by_key.values() if len(own) > 1]:
        who = listed([student.name or student.key for student in several], 40)
        notes.append(f"Of several attempts, the last that holds a program was graded for: {who}.")
    return [max(reversed(own), key=lambda attempt: attempt.holds_work) for own in by_key.values()]


def same_letters(name: str, other: str) -> bool:
    """Whether two names may be one: downloads drop punctuation, and may put the surname first."""
    return sorted(words(name).replace(" ", "")) == sorted(words(other).replace(" ", ""))
