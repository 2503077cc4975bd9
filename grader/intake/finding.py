"""All the submissions in a source, each under a key of its own. Nothing is dropped."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from grader import lms
from grader.intake.joining import join, submission_of
from grader.intake.rosters import pulled_from, read_roster
from grader.intake.unwrapping import Hints, bundles_in
from grader.lms.base import Lms
from grader.lms.bundles import Bundle, plain_bundles
from grader.model import GraderError, Limits, Student
from grader.program import names, sources
from grader.program.records import Intake, Submission
from grader.program.text import fold, nfc
from grader.rosters import Roster, Stage


def find(
    source: Path, limits: Limits, roster: Roster | None = None, hints: Hints | None = None
) -> Intake:
    """List the submissions in `source` without reading them, as in `find(zip, Limits())`.

    With a `roster`, they get its keys, and its other students are missing.
    """
    if not source.exists():
        raise GraderError(f"There is no {source}. Name a file, a folder or an LMS's zip.")
    notes: list[str] = []
    source = source.resolve()
    if pulled := _pulled(source):
        if roster and roster.table.path.resolve() != pulled[1].table.path:
            notes.append(f"{roster.table.path} was not used: a pulled folder has its own roster.")
        system, roster = pulled
        entries = sources.list_folder(source, limits)
        bundles = plain_bundles([e for e in entries if e.path != roster.table.path.name])
        for bundle in bundles:
            bundle.named_by_lms = bundle.students[0].key in roster.members
    else:
        system, bundles = bundles_in(source, limits, roster, hints or Hints(), notes)
    listed_by = lms.named(roster.kind) if roster else system
    if roster and listed_by is not system and listed_by.own_keys and system.own_keys:
        raise GraderError(
            f"{source} is from {system.title}, but {roster.table.path} is from "
            f"{listed_by.title}. Their ids differ: give the roster from {system.title}."
        )
    submissions, missing = _joined(system, bundles, roster, notes)
    if not submissions:
        raise GraderError(f"{source} holds no submissions.")
    members = roster.members if roster else {}
    reopened = [s for s in missing if s.key in members and members[s.key].stage is Stage.REOPENED]
    if reopened:
        notes.append(
            "The download has no earlier attempt of those who were reopened: "
            f"{', '.join(student.label for student in reopened)}. `grader pull` fetches it."
        )
    time_errors = [bundle.time_error for bundle in bundles if bundle.time_error]
    return Intake(
        kind=system.name,
        submissions=tuple(sorted(submissions, key=lambda one: one.students[0].key)),
        missing=tuple(missing),
        notes=tuple(notes),
        rostered=roster is not None,
        awaited=tuple(student.key for student in reopened),
        time_errors=(*time_errors, *(roster.time_errors if roster else ())),
    )


def submission_at(folder: Path, limits: Limits) -> Submission:
    """A folder that is known to be one student's."""
    entries = sources.list_folder(folder.resolve(), limits)
    return Submission(students=(Student(key=folder.name),), entries=tuple(entries))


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
        file_ids={key: ids for one in submissions for key, ids in one.file_ids.items()},
    )


def _pulled(source: Path) -> tuple[Lms, Roster] | None:
    path = source / "roster.csv"
    if path.is_file() and not path.is_symlink():
        with suppress(GraderError):  # Then it is somebody's own file, and no roster of ours.
            roster = read_roster(path)
            if system := pulled_from(roster.table):
                return system, roster
    return None


def _joined(
    system: Lms, bundles: list[Bundle], roster: Roster | None, notes: list[str]
) -> tuple[list[Submission], list[Student]]:
    sure: dict[tuple[str, ...], list[Submission]] = {}
    strays = []
    for bundle in join(system, bundles, roster, notes) if roster else bundles:
        submission = submission_of(bundle, roster)
        if bundle.enrolled or (bundle.named_by_lms and not system.own_keys):
            sure.setdefault(tuple(s.key for s in submission.students), []).append(submission)
        elif _is_spreadsheet(bundle):
            notes.append(f"{bundle.entries[0].path} is a spreadsheet, and was not graded.")
        else:
            strays.append((submission, bundle.named_by_lms))
    if roster and not sure and sum(named_by_lms for _, named_by_lms in strays) > 1:
        raise GraderError(
            f"None of the ids in this download from {system.title} is in {roster.table.path}. "
            f"Give --roster the list that {system.title} has for this same assignment."
        )
    enrolled = roster.members if roster else {}
    present = {key for keys in sure for key in keys}
    absent = [member.student for key, member in enrolled.items() if key not in present]
    # An LMS's own ids come before names, so that only the latter ever get a suffix.
    strays.sort(key=lambda stray: not stray[1])
    handed = [*map(pooled, sure.values())]
    everyone = [*(s for one in [*handed, *(one for one, _ in strays)] for s in one.students)]
    keys = _Keys([*everyone, *absent], notes)
    submissions = [keys.given(one) for one in handed]
    missing = [keys.own(student) for student in absent]
    for student in (student for one in handed for student in one.students):
        if student.key not in enrolled and roster:
            notes.append(f"{student.label} matches nobody in the roster, and was graded.")
        elif roster and enrolled[student.key].stage is Stage.DRAFT:
            notes.append(f"{student.label} left the work as a draft. It was graded.")
    for submission, named_by_lms in strays:
        submissions.append(keys.given(submission))
        who = submissions[-1].students[0].label
        if roster:
            notes.append(f"{who} matches nobody in the roster, and was graded.")
        elif system.name != "plain" and not named_by_lms:
            notes.append(f"{who} has no id from {system.title}, and was graded under that name.")
    return submissions, missing


def _is_spreadsheet(bundle: Bundle) -> bool:
    key = bundle.students[0].key
    loose = (names.is_spreadsheet(e.path) and names.stem(e.path) == key for e in bundle.entries)
    return not bundle.named_by_lms and bool(bundle.entries) and all(loose)


class _Keys:
    """Gives a suffix to keys that would share a row, or a page on a disk that ignores case."""

    def __init__(self, students: list[Student], notes: list[str]) -> None:
        self.notes, self.taken = notes, set[str]()
        self.spellings: dict[str, set[str]] = {}
        for student in students:
            self.spellings.setdefault(fold(student.key), set()).add(student.key)

    def given(self, submission: Submission) -> Submission:
        return replace(submission, students=tuple(map(self.own, submission.students)))

    def own(self, student: Student) -> Student:
        key, salt = nfc(student.key), student.key
        # Who keeps the bare key depends on spelling alone, so that reruns agree.
        clashes = len(self.spellings[fold(key)]) > 1 and student.key != fold(key)
        while clashes or fold(key) in self.taken:
            key = f"{nfc(student.key)}-{hashlib.sha256(salt.encode()).hexdigest()[:6]}"
            clashes, salt = False, salt + "+"
        if key != nfc(student.key):
            self.notes.append(f"{student.key} has the key {key}: another key is too like it.")
        self.taken.add(fold(key))
        return replace(student, key=key)
