"""nbgrader's `submitted/` tree: STUDENT/ASSIGNMENT/, with the time in timestamp.txt."""

from dataclasses import replace
from datetime import UTC

from grader.lms.bundles import Bundle, Listing
from grader.model import GraderError, Student, Unreadable
from grader.program import sources
from grader.program.records import Entry
from grader.program.text import decode, listed, nfc, words
from grader.rosters import Calendar

_TOP = "submitted"
_TIMESTAMP = "timestamp.txt"
_LARGEST_TIMESTAMP = 200  # Bytes.


def recognise(listing: Listing, source: str, id: str, subfolder: str | None) -> list[Bundle]:
    """Each student's work on one assignment, if this is such a tree. `source` is its own name.

    The assignment's folder is `subfolder`, or the one named as `id`, or else the only one.
    """
    inside = [entry for entry in listing.entries if entry.path.startswith(f"{_TOP}/")]
    paths = [(entry, entry.path.removeprefix(f"{_TOP}/")) for entry in inside or listing.entries]
    work: dict[str, dict[str, list[tuple[Entry, str]]]] = {}  # By assignment, then by student.
    loose = timed = False
    for entry, path in paths:
        match path.split("/", 2):
            case [student, assignment, rest]:
                work.setdefault(assignment, {}).setdefault(student, []).append((entry, rest))
                timed = timed or rest == _TIMESTAMP
            case [_, name] if name:
                loose = True
    named = bool(inside) or source == _TOP
    if not work or not (timed or subfolder or (named and not loose)):
        return []
    chosen = _assignment([*work], id, subfolder, listing.notes)
    if others := [path for _, path in paths if path.count("/") < 2 and path[-1:] not in ("", "/")]:
        listing.notes.append(f"Not in an assignment's folder, so not graded: {listed(others)}.")
    return [_bundle(student, files, listing.calendar) for student, files in work[chosen].items()]


def _assignment(names: list[str], id: str, subfolder: str | None, notes: list[str]) -> str:
    wanted = subfolder or id
    if wanted in names:
        return wanted
    fits = [
        name for name in names if words(name).replace(" ", "") == words(wanted).replace(" ", "")
    ]
    if len(fits) == 1:
        return fits[0]
    if len(names) == 1 and not subfolder:
        notes.append(f"Each student's folder holds only {names[0]}, which was graded as {id}.")
        return names[0]
    raise GraderError(
        f"The students' folders hold no one assignment called “{wanted}”. "
        f"Name it with --subfolder. There are: {listed(names, 40)}."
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
