"""Brightspace's zip of submissions: whose each file is, and when it was handed in."""

import re
from collections import Counter

from msgspec.structs import replace

from grader.lms.bundles import Bundle, SourceListing, last_attempts, plain_bundles
from grader.model import GraderError, Student
from grader.program.records import Intake
from grader.program.text import nfc, words
from grader.rosters import Calendar, Roster

UNJOINED = "d2l-"  # Before the number in a name, which must not pass for one of the roster's.
# `60412-88110 - Ana Lima - Mar 15, 2027 951 PM`, then `/hw.py` or ` - hw.py`. A colon is `_` here.
_PATH = re.compile(
    r"(?P<user>\d+)-\d+ - (?P<name>[^/]+?) - (?P<day>(?:(?! - )[^/])*\d{4}(?:(?! - )[^/])*?) "
    r"(?P<hour>\d\d?)[_h.]?(?P<minute>\d\d)(?P<half>\s?[AaPp]\.?[Mm]\.?)?(?:/| - )(?P<path>.*)",
    re.S,
)


def recognise(listing: SourceListing) -> list[Bundle]:
    """Each student's last attempt."""
    attempts: dict[tuple[str, str], Bundle] = {}
    strays = []
    for entry in listing.entries:
        if match := _PATH.fullmatch(entry.path):
            time = f"{match['day']} {match['hour']}:{match['minute']}{match['half'] or ''}"
            student = Student(key=UNJOINED + match["user"], name=nfc(match["name"]))
            attempt = attempts.setdefault((student.key, time), Bundle([student], named_by_lms=True))
            attempt.add(entry, match["path"])
        elif entry.path != "index.html":  # Its own table of contents.
            strays.append(entry)
    if not attempts:
        return []
    _read_times(attempts, listing.calendar)
    ordered = sorted(
        attempts.values(), key=lambda a: a.submitted_at.timestamp() if a.submitted_at else 0
    )
    return [*last_attempts(ordered, listing.notes), *plain_bundles(strays)]


def _read_times(attempts: dict[tuple[str, str], Bundle], calendar: Calendar) -> None:
    counts = Counter(key for key, _ in attempts)
    for (key, time), attempt in attempts.items():
        try:
            attempt.submitted_at = calendar.moment(time, attempt.students[0].name)
        except GraderError:
            attempt.time_error = (
                f"Cannot read “{time}” as the time of {attempt.students[0].name}'s attempt. "
                "Set your Brightspace account to English, and download the zip again."
            )
            if counts[key] > 1:  # Then which is the last is not known either.
                raise GraderError(attempt.time_error) from None


def join(bundles: list[Bundle], roster: Roster, notes: list[str]) -> list[Bundle]:
    """By a full name that is unique on both sides, unless the roster lists the download's key."""
    listed = {id: student for student in roster.students for id in student.ids}
    present = {bundle.students[0].key for bundle in bundles}
    enrolled: dict[tuple[str, ...], list[Student]] = {}
    for student in roster.students:
        if present.isdisjoint(student.ids):
            enrolled.setdefault(_name(student), []).append(student)
    uses = Counter(_name(b.students[0]) for b in bundles if b.students[0].key not in listed)
    joined, by_name, unsure = [], [], []
    for bundle in bundles:
        theirs = bundle.students[0]
        namesakes = enrolled.get(_name(theirs), [])
        if ours := listed.get(theirs.key):
            bundle = bundle.given_to([replace(ours, name=ours.name or theirs.name)])
        elif len(namesakes) == 1 and uses[_name(theirs)] == 1:
            ours = namesakes[0]
            bundle = bundle.given_to([replace(ours, ids=(*ours.ids, theirs.key))])
            by_name.append(f"{theirs.name} = {ours.key}")
        else:
            unsure.append(f"{theirs.key} ({theirs.name})")
        joined.append(bundle)
    if by_name:
        notes.append(f"Brightspace's zip has no ids. Joined by name: {'; '.join(by_name)}.")
    if unsure:
        notes.append(
            f"No one name in the roster is theirs alone: {'; '.join(unsure)}. Add a column "
            f"headed `id` to {roster.table.path.name}, and put each key in its student's row."
        )
    return joined


def new_owners(earlier: list[Student], found: Intake) -> dict[str, list[Student]]:
    """A student who has been joined keeps the download's key among their ids."""
    owners = {id: s for s in found.students for id in s.ids if id.startswith(UNJOINED)}
    return {old.key: [owners[old.key]] for old in earlier if old.key in owners}


def _name(student: Student) -> tuple[str, ...]:
    """The same whichever name comes first."""
    return tuple(sorted(words(student.name.replace("'", "").replace("’", "")).split()))
