"""Joining a source's files to the roster on ids, so that nothing is lost or misplaced."""

import hashlib
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.intake import names
from grader.intake.layouts import Bundle
from grader.intake.records import Intake, SourceKind, Submission
from grader.intake.rosters import Roster
from grader.intake.shapes import bundles_in
from grader.intake.text import fold, nfc
from grader.model import GraderError, Limits, Student


def find(source: Path, limits: Limits, roster: Roster | None = None, *, id: str = "") -> Intake:
    """List the submissions without reading them. `id` helps to tell one student's zip."""
    if not source.exists():
        raise GraderError(f"There is no {source}. Name a file, a folder or an LMS's zip.")
    notes: list[str] = []
    source = source.resolve()
    kind, bundles = bundles_in(source, limits, roster, id, notes)
    if roster and {kind, roster.kind} == {"moodle", "canvas"}:
        raise GraderError(
            f"{source} is from {kind.title()}, but {roster.table.path} is from "
            f"{roster.kind.title()}. Their ids differ: give the roster from {kind.title()}."
        )
    join = _Join(kind, roster, bundles)
    matched: dict[tuple[str, ...], list[Submission]] = {}
    unmatched = []
    for bundle in bundles:
        known = join.known(bundle)
        if not any(known) and _is_spreadsheet(bundle):
            notes.append(f"{bundle.entries[0].path} is a spreadsheet, not a student's work.")
            continue
        submission = _submission(
            bundle, join.students(bundle, known), roster if any(known) else None
        )
        if any(known) or (bundle.lms and kind == "gradescope"):
            matched.setdefault(tuple(s.key for s in submission.students), []).append(submission)
        else:
            unmatched.append(submission)
    if not matched and not unmatched:
        raise GraderError(f"{source} holds no submissions.")
    submissions = [*map(pooled, matched.values()), *unmatched]
    enrolled = roster.members if roster else {}
    present = {key for keys in matched for key in keys}
    absent = [Submission(students=(m.student,)) for k, m in enrolled.items() if k not in present]
    everyone = _distinct([*submissions[: len(matched)], *absent, *unmatched], notes)
    missing = [s.students[0] for s in everyone[len(matched) : len(matched) + len(absent)]]
    submissions = everyone[: len(matched)] + everyone[len(matched) + len(absent) :]
    notes += _remarks(kind, submissions, roster)
    return Intake(
        kind=kind,
        submissions=tuple(sorted(submissions, key=lambda s: s.students[0].key)),
        missing=tuple(missing),
        notes=tuple(notes),
        rostered=roster is not None,
        doubts=roster.doubts if roster else (),
    )


def pooled(submissions: Sequence[Submission]) -> Submission:
    """Several hand-ins as one. Each keeps a folder of its own, and its files are candidates."""
    if len(submissions) == 1:
        return submissions[0]
    students = {student.key: student for one in submissions for student in one.students}
    return Submission(
        students=tuple(students.values()),
        entries=tuple(
            replace(
                entry,
                path=f"{number}/{entry.path}",
                modified=one.submitted_at.timestamp() if one.submitted_at else entry.modified,
            )
            for number, one in enumerate(submissions, 1)
            for entry in one.entries
        ),
        submitted_at=max(filter(None, (one.submitted_at for one in submissions)), default=None),
        late=any(one.late for one in submissions) or submissions[0].late,
        due=max(filter(None, (one.due for one in submissions)), default=None),
    )


class _Join:
    def __init__(self, kind: SourceKind, roster: Roster | None, bundles: list[Bundle]) -> None:
        self.kind, self.roster = kind, roster
        self.teams: dict[str, list[Student]] = {}  # By their name in Moodle's zip.
        if roster and kind == "moodle":
            for student in roster.students:
                if student.group:
                    self.teams.setdefault(_moodle_name(student.group), []).append(student)
        self.uses = Counter(_moodle_name(bundle.students[0].name) for bundle in bundles)

    def known(self, bundle: Bundle) -> list[Student | None]:
        """The roster's students for a bundle: a team's members, or one for each of its own."""
        roster, first = self.roster, bundle.students[0]
        if roster is None:
            return [None] * len(bundle.students)
        if not bundle.lms or self.kind == "gradescope":
            return [
                next(filter(None, map(roster.match, (student.key, *student.ids))), None)
                for student in bundle.students
            ]
        member, name = roster.members.get(first.key), _moodle_name(first.name)
        if team := self.teams.get(name):
            # The number is a group's id, which the worksheet lacks. Only its name can be joined.
            unique = self.uses[name] == 1 and len({student.group for student in team}) == 1
            return [*team] if unique else [None]
        if member and self.teams and roster.kind == "moodle":
            group, own = _moodle_name(member.student.group), _moodle_name(member.student.name)
            if not (name == own or name.startswith(f"{group}-")):
                return [None]  # A team that the worksheet does not know, with a student's number.
        return [member.student if member else None]

    def students(self, bundle: Bundle, known: list[Student | None]) -> list[Student]:
        if len(known) != len(bundle.students):
            return [*filter(None, known)]
        return [
            replace(
                ours,
                name=ours.name or ("" if ours.group else theirs.name),
                ids=tuple(dict.fromkeys(ours.ids + theirs.ids)),
            )
            if ours
            else replace(
                theirs, key=f"team-{theirs.key}" if bundle.lms and self.teams else theirs.key
            )
            for ours, theirs in zip(known, bundle.students, strict=True)
        ]


def _moodle_name(name: str) -> str:
    """As Moodle writes it in a file name."""
    return " ".join(re.sub(r"""[&<>"`|':\\/]""", "", re.sub("[_*?]", " ", name)).split())


def _is_spreadsheet(bundle: Bundle) -> bool:
    key = bundle.students[0].key
    loose = (names.is_spreadsheet(e.path) and names.stem(e.path) == key for e in bundle.entries)
    return not bundle.lms and bool(bundle.entries) and all(loose)


def _submission(bundle: Bundle, students: list[Student], roster: Roster | None) -> Submission:
    members = [roster.members[s.key] for s in students if roster and s.key in roster.members]
    times = [member.submitted_at for member in members]
    return Submission(
        students=tuple(students),
        entries=tuple(bundle.entries),
        submitted_at=bundle.submitted_at or max(filter(None, times), default=None),
        late=bundle.late,
        due=max(filter(None, (member.due for member in members)), default=None),
    )


def _distinct(submissions: list[Submission], notes: list[str]) -> list[Submission]:
    """Give a suffix to keys that would share a row, or a page on a disk that ignores case."""
    spellings: dict[str, set[str]] = {}
    for student in (student for one in submissions for student in one.students):
        spellings.setdefault(fold(student.key), set()).add(student.key)
    taken: set[str] = set()

    def renamed(student: Student) -> Student:
        key = nfc(student.key)
        # Who keeps the plain key depends on spelling alone, so that reruns agree.
        clashes = len(spellings[fold(key)]) > 1 and student.key != fold(key)
        salt = student.key
        while clashes or fold(key) in taken:
            key = f"{nfc(student.key)}-{hashlib.sha256(salt.encode()).hexdigest()[:6]}"
            clashes, salt = False, salt + "+"
        if key != nfc(student.key):
            notes.append(f"{student.key} is graded as {key}: another key is too like it.")
        taken.add(fold(key))
        return replace(student, key=key)

    return [replace(one, students=tuple(map(renamed, one.students))) for one in submissions]


def _remarks(kind: SourceKind, submissions: list[Submission], roster: Roster | None) -> list[str]:
    notes = []
    for submission in submissions:
        for student in submission.students:
            who = f"{student.key} ({student.name})" if student.name else student.key
            member = roster.members.get(student.key) if roster else None
            if roster and not member:
                notes.append(f"{who} matches nobody in the roster, and was graded under that key.")
            elif member and member.draft:
                notes.append(f"{who} left the work as a draft in Moodle. It was graded.")
            elif (
                not roster
                and kind != "plain"
                and student.ids == (student.key,)
                and not student.name
            ):
                notes.append(f"{who} has no id from {kind.title()}, and was graded under that key.")
    return notes
