"""A source's files, gathered by whose they are."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from datetime import datetime

from msgspec import structs

from grader.model import Student
from grader.program import names
from grader.program.records import Entry
from grader.program.text import nfc
from grader.rosters import Calendar, Roster

CROWD = 5  # This many programs side by side are a class, not one student's drafts.


@dataclass(frozen=True)
class Listing:
    """The files at one level of a source, and what helps to read their names."""

    entries: list[Entry]
    keys: Container[str] = ()  # The roster's.
    calendar: Calendar = Calendar()


@dataclass
class Bundle:
    """The files that a source puts under one id or name."""

    students: list[Student]  # As far as the source alone tells, until it is joined to a roster.
    named_by_lms: bool = False  # The key is from an LMS, and not a name that someone chose.
    entries: list[Entry] = field(default_factory=list)
    submitted_at: datetime | None = None
    late: bool | None = None  # The LMS's own flag.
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
