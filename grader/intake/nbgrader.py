"""nbgrader's `submitted/` tree: STUDENT/ASSIGNMENT/, with the time in timestamp.txt."""

from dataclasses import replace
from datetime import UTC

from grader.lms.bundles import Bundle, SourceListing
from grader.model import GraderError, Student, Unreadable
from grader.program import names, sources
from grader.program.records import Entry
from grader.program.text import decode, listed, nfc, words
from grader.rosters import Calendar

_TOP = "submitted"
_TIMESTAMP = "timestamp.txt"
_LARGEST_TIMESTAMP = 200  # Bytes.


def recognise(listing: SourceListing, source: str, id: str, subfolder: str | None) -> list[Bundle]:
    """Each student's work on one assignment, if this is such a tree. `source` is its own name.

    The assignment's folder is `subfolder`, or the one named as `id`, or else the only one.
    """
    inside = [entry for entry in listing.entries if entry.path.startswith(f"{_TOP}/")]
    paths = [(entry, entry.path.removeprefix(f"{_TOP}/")) for entry in inside or listing.entries]
    work: dict[str, dict[str, list[tuple[Entry, str]]]] = {}  # By assignment, then by student.
    others = []
    for entry, path in paths:
        match path.split("/", 2):
            case [student, assignment, rest]:
                work.setdefault(assignment, {}).setdefault(student, []).append((entry, rest))
            case _ if names.is_program(path) or names.is_archive(path):
                others.append(path)
    folders = [files for students in work.values() for files in students.values()]
    timed = sum(any(path == _TIMESTAMP for _, path in files) for files in folders)
    # One student of a plain class may have copied their folder from nbgrader.
    mostly_timed = timed > (len(folders) + len(others)) / 2
    named = (inside or source == _TOP) and id in work and not others
    if not work or not (mostly_timed or named or subfolder):
        return []
    chosen = _assignment([*work], id, subfolder, listing.notes)
    if others:
        listing.notes.append(f"In no assignment's folder, and not graded: {listed(others)}.")
    if absent := {student for students in work.values() for student in students} - {*work[chosen]}:
        listing.notes.append(f"These have no folder {chosen}: {listed(sorted(absent), 40)}.")
    return [_bundle(student, files, listing.calendar) for student, files in work[chosen].items()]


def _assignment(folders: list[str], id: str, subfolder: str | None, notes: list[str]) -> str:
    wanted = subfolder or id
    if wanted in folders:
        return wanted
    fits = [
        name for name in folders if words(name).replace(" ", "") == words(wanted).replace(" ", "")
    ]
    if len(fits) == 1:
        return fits[0]
    if len(folders) == 1 and not subfolder:
        notes.append(f"Each student's folder holds only {folders[0]}, which was graded as {id}.")
        return folders[0]
    raise GraderError(
        f"The students' folders hold no one assignment called “{wanted}”. "
        f"Name it with --subfolder. There are: {listed(folders, 40)}."
    )


def _bundle(student: str, files: list[tuple[Entry, str]], calendar: Calendar) -> Bundle:
    bundle = Bundle([Student(key=student, ids=(nfc(student),))])
    for entry, path in files:
        if path != _TIMESTAMP:
            bundle.add(entry, path)
        elif entry.link or entry.refusal or entry.size > _LARGEST_TIMESTAMP:
            bundle.time_error = f"{entry.path} is a link, or holds more than a time."
        else:
            try:
                text = decode(sources.fetch(entry)).strip()
                # nbgrader takes a time that names no zone as UTC.
                own = calendar if text[-1:].isalpha() else replace(calendar, zone=UTC)
                bundle.submitted_at = own.moment(text, entry.path)
            except (GraderError, Unreadable) as error:
                bundle.time_error = str(error)
    return bundle
